#include "core/report/html/graph_markup.h"

#include "core/analysis/flame/box_labels.h"
#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "core/table/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ringfire::page {
namespace {

constexpr std::size_t kMostBoxes = 20'000;
constexpr std::size_t kMostNameBytes = 1'000'000;
constexpr std::size_t kLongestName = 10'000;
constexpr std::size_t kLongestLabel = 160;

/// By box. No box outweighs its parent or comes before it, so a box is kept only with all its callers.
std::vector<bool> heaviestBoxes(const Flame& flame, const FrameTable& frames)
{
    std::vector<std::uint32_t> order(flame.tree().size());
    std::iota(order.begin(), order.end(), 0);
    const std::size_t most = std::min(order.size(), kMostBoxes);
    std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(most), {},
                              [&](std::uint32_t box) { return std::pair(-flame.total(toId<BoxId>(box)), box); });
    std::vector<bool> isKept(order.size());
    std::vector<bool> isNamed(frames.size());
    std::size_t nameBytes = 0;
    for (std::size_t place = 0; place < most && nameBytes < kMostNameBytes; ++place) {
        isKept[order[place]] = true;
        const FrameId id = flame.tree().frame(toId<BoxId>(order[place]));
        if (!isNamed[toIndex(id)])
            nameBytes +=
                std::min(frames[id].name.size(), kLongestName) + std::min(frames[id].file.size(), kLongestName);
        isNamed[toIndex(id)] = true;
    }
    return isKept;
}

/// In the order of the boxes: a tile for each that is kept, and one for each run of siblings that are not.
std::vector<Tile> tilesOfKept(const Flame& flame, const std::vector<bool>& isKept)
{
    const BoxTree& tree = flame.tree();
    std::vector<Tile> tiles;
    for (BoxId box = kRootBox; toIndex(box) < tree.size();) {
        const bool kept = isKept[toIndex(box)];
        const bool continuesRun =
            !kept && !isKept[toIndex(tiles.back().box)] && tree.parent(tiles.back().box) == tree.parent(box);
        if (continuesRun) {
            ++tiles.back().merged;
            tiles.back().endStack = flame.endStack(box);
        } else {
            tiles.push_back({box, 1, flame.firstStack(box), flame.endStack(box), flame.depth(box)});
        }
        box = kept ? toId<BoxId>(toIndex(box) + 1) : tree.subtreeEnd(box);
    }
    return tiles;
}

/// A JSON array that holds each distinct item once.
class JsonPool {
public:
    std::size_t placeOf(const Cell& item)
    {
        const auto [entry, isNew] = m_places.try_emplace(writeJson(item, true), m_items.size());
        if (isNew)
            m_items.push_back(entry->first);
        return entry->second;
    }
    [[nodiscard]] std::string text() const { return '[' + join(m_items, ",") + ']'; }

private:
    std::map<std::string, std::size_t> m_places;
    std::vector<std::string> m_items;
};

/// What resources/report/script.js reads. Its first comment gives the layout.
class GraphData {
public:
    GraphData(const SvgGraph& light, const SvgGraph& dark, const Progress& progress)
        : m_light(light)
        , m_dark(dark)
        , m_isKept(heaviestBoxes(light.flame, light.frames))
        , m_tiles(tilesOfKept(light.flame, m_isKept))
    {
        for (std::size_t place = 0; place < m_tiles.size(); ++place) {
            progress.throwIfCancelled(place);
            m_boxes.push_back(boxText(m_tiles[place]));
        }
    }

    [[nodiscard]] std::string json(SearchTells tells) const
    {
        const std::string text =
            fmt::format(R"({{"isWhole":{},"tellsShare":{},"frames":{},"paints":{},"lines":{},"boxes":[{}]}})",
                        describeCuts().empty(), tells == SearchTells::FramesAndShare, m_frames.text(), m_paints.text(),
                        m_lines.text(), join(m_boxes, ","));
        // Without this sign, no name can end the element or open a comment in it.
        return replaceAll(text, "<", "\\u003c");
    }

    [[nodiscard]] std::string describeCuts() const
    {
        std::vector<std::string> cuts;
        const auto kept = static_cast<std::size_t>(std::ranges::count(m_isKept, true));
        if (kept < m_isKept.size())
            cuts.push_back(fmt::format("This shows the heaviest {} of {}. The others keep their weight in boxes of "
                                       "“small frames”, where a search cannot find them.",
                                       formatCount(static_cast<std::int64_t>(kept)),
                                       formatCount(std::ssize(m_isKept)) + " boxes"));
        if (m_cutsNames)
            cuts.push_back(fmt::format("Names of over {} characters are shortened in the middle.",
                                       formatCount(static_cast<std::int64_t>(kLongestName))));
        return join(cuts, " ");
    }

private:
    std::string nameText(std::string_view name)
    {
        m_cutsNames = m_cutsNames || utf8Length(name) > kLongestName;
        return printable(elideMiddle(name, kLongestName));
    }

    std::size_t placeOfFrame(const Tile& tile)
    {
        if (tile.box == kRootBox)
            return m_frames.placeOf(jsonArray({"All"}));
        if (!m_isKept[toIndex(tile.box)])
            return m_frames.placeOf(jsonArray({formatCount(tile.merged, "small frame")}));
        const FrameId id = m_light.flame.tree().frame(tile.box);
        const auto [entry, isNew] = m_placesOfFrames.try_emplace(id);
        if (isNew) {
            const Frame frame = m_light.frames[id];
            entry->second = m_frames.placeOf(jsonArray({printable(elideMiddle(boxNameOf(frame), kLongestLabel)),
                                                        nameText(frame.name), nameText(frame.file), frame.line}));
        }
        return entry->second;
    }

    std::size_t placeOfPaint(const Paint& paint)
    {
        const auto [entry, isNew] = m_placesOfPaints.try_emplace(paint);
        if (isNew)
            entry->second =
                m_paints.placeOf(fmt::format("{}--on-light:{};--on-dark:{};", paint.style(),
                                             colorText(labelColor(paint.light)), colorText(labelColor(paint.dark))));
        return entry->second;
    }

    /// The tile in which a chain that starts at this one ends, or 0.
    [[nodiscard]] std::ptrdiff_t endOfChain(const Tile& tile) const
    {
        const Chain* chain = m_light.flame.chainFrom(tile.box);
        if (!chain || !m_isKept[toIndex(chain->last)])
            return 0;
        return std::ranges::lower_bound(m_tiles, chain->last, {}, &Tile::box) - m_tiles.begin();
    }

    std::string boxText(const Tile& tile)
    {
        const SvgGraph::Box light = m_light.describe(tile);
        const SvgGraph::Box dark = m_dark.describe(tile);
        std::vector<std::string> lines;
        for (const std::string_view line : split(light.figures, '\n'))
            lines.push_back(std::to_string(m_lines.placeOf(printable(line))));
        std::vector<std::string> foot;
        foot.reserve(light.foot.size());
        for (std::size_t part = 0; part < light.foot.size(); ++part)
            foot.push_back(fmt::format("[{},{:.3f}]", placeOfPaint({light.foot[part].color, dark.foot[part].color}),
                                       light.foot[part].share));
        const Weight weight = m_light.flame.weightBefore(tile.endStack) - m_light.flame.weightBefore(tile.firstStack);
        const std::size_t paint = placeOfPaint({light.fill, dark.fill});
        return fmt::format("[{},{},{},{},{},[{}],[{}]]", tile.row, placeOfFrame(tile), weight, paint, endOfChain(tile),
                           join(lines, ","), join(foot, ","));
    }

    const SvgGraph& m_light;
    const SvgGraph& m_dark;
    std::vector<bool> m_isKept;
    std::vector<Tile> m_tiles;
    JsonPool m_frames, m_paints, m_lines;
    std::map<FrameId, std::size_t> m_placesOfFrames;
    std::map<Paint, std::size_t> m_placesOfPaints;
    std::vector<std::string> m_boxes;
    bool m_cutsNames = false;
};

constexpr const char* kGraphControls = R"(<div class="controls">
<input type="search" placeholder="Search frames" aria-label="Search frames" spellcheck="false">
<output class="hits"></output>
<label title="A run of frames that only call the next takes one row"><input type="checkbox" checked> Fold chains</label>
<button type="button">Zoom out</button></div>)";

} // namespace

Html graphHtml(const SvgGraph& light, const SvgGraph& dark, SearchTells tells, const Progress& progress)
{
    const GraphData data(light, dark, progress);
    Html legend;
    for (std::size_t key = 0; key < light.legend.size(); ++key)
        legend +=
            element("li", {}, swatch({light.legend[key].color, dark.legend[key].color}) + light.legend[key].label);
    return element("div", "graph",
                   Html::verbatim(kGraphControls) + element("ul", "legend", legend) + element("div", "boxes", {})
                       + element("noscript", {}, "The graph is drawn by a script, which this viewer does not run.")
                       + element("p", "hint small dim",
                                 "Click a box to zoom to it, and one above it to go back. Enter goes to the next hit.")
                       + omission(data.describeCuts())
                       + element("script", {}, Html::verbatim(data.json(tells)), {{"type", "application/json"}}));
}

} // namespace ringfire::page
