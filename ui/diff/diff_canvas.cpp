#include "ui/diff/diff_canvas.h"

#include "core/analysis/flame/view_request.h"
#include "core/report/diff_svg.h"
#include "core/report/tables/diff_tables.h"
#include "ui/common/strings.h"

#include <algorithm>

namespace ringfire::ui {
namespace {

QString diffTipRow(const QString& title, const std::vector<std::string>& cells)
{
    QString row = "<tr><td><nobr>" + title + "</nobr></td>";
    for (const std::string& cell : cells)
        row += "<td align=right><nobr>" + html(cell) + "</nobr></td>";
    return row + "</tr>";
}

QString diffTipRow(const QString& title, const Change& change, Unit unit)
{
    return diffTipRow(title,
                      {formatWeight(change.base, unit), formatWeight(change.candidate, unit),
                       differenceText(change, unit), relativeText(change)});
}

} // namespace

DiffCanvas::DiffCanvas(Session& session)
    : BoxCanvas(session)
{
    setAccessibleName(tr("Differential flame graph"));
    connect(&session, &Session::viewChanged, this, &DiffCanvas::followView);
}

void DiffCanvas::setDiff(std::shared_ptr<const Diff> diff, std::shared_ptr<const Search> search)
{
    m_diff = std::move(diff);
    m_search = std::move(search);
    if (!m_diff)
        return showGraph({}, kRootBox, {});
    showGraph({{m_diff->graph, &m_diff->graph->flame()}, {m_diff->pairing, &m_diff->pairing->merged.frames}},
              zoomInView(), selectionInView());
}

BoxId DiffCanvas::zoomInView() const
{
    return boxAt(m_diff->graph->flame(), m_diff->pairing->merged.frames, session().view().diff.zoom);
}

std::optional<BoxId> DiffCanvas::selectionInView() const
{
    const std::optional<WrittenStack>& path = session().view().diff.selection;
    if (!path)
        return std::nullopt;
    const BoxId box = boxAt(m_diff->graph->flame(), m_diff->pairing->merged.frames, *path);
    return m_diff->graph->flame().depth(box) == path->size() ? std::optional(box) : std::nullopt;
}

void DiffCanvas::followView()
{
    if (!m_diff)
        return;
    if (const BoxId box = zoomInView(); box != zoomed())
        showZoom(box);
    if (const std::optional<BoxId> box = selectionInView(); box != selected())
        showSelection(box);
}

void DiffCanvas::zoomTo(BoxId box)
{
    if (!m_diff)
        return;
    session().change([path = pathOf(box)](ViewState& view) { view.diff.zoom = path; });
    showZoom(box);
}

void DiffCanvas::select(std::optional<BoxId> box)
{
    if (!m_diff)
        return;
    session().record([&](ViewState& view) { view.diff.selection = box ? std::optional(pathOf(*box)) : std::nullopt; });
    showSelection(box);
}

BoxPainter::Colouring DiffCanvas::colouring() const
{
    return [this, theme = session().look().theme](const Tile& tile) {
        const Change change = m_diff->graph->between(tile.firstStack, tile.endStack);
        BoxPaint paint{changeColor(change, theme)};
        if (differenceOf(change) != 0 && tile.right - tile.left > 3 * lineHeight())
            paint.figure = qs(differenceText(change, m_diff->unit()));
        const auto isFound = [this](FrameId frame) { return m_search->matches[toIndex(frame)] != 0; };
        if (m_search && std::ranges::none_of(graph().framesOf(tile), isFound))
            paint.emphasis = BoxPaint::Emphasis::Dimmed;
        return paint;
    };
}

QString DiffCanvas::tipOf(const Tile& tile) const
{
    constexpr std::size_t kMostDomains = 6;
    QString rows =
        diffTipRow(m_diff->perStep ? tr("Per step") : QString(), {"Baseline", "Candidate", "Difference", "Change"})
        + diffTipRow(tr("Total"), m_diff->graph->between(tile.firstStack, tile.endStack), m_diff->unit());
    const std::vector<DomainChange> domains = m_diff->domainsBetween(tile.firstStack, tile.endStack);
    for (const DomainChange& domain : std::span(domains).first(std::min(domains.size(), kMostDomains))) {
        const Rgb color = m_diff->request.rules->colorOf(domain.name, session().look().theme);
        rows += diffTipRow(htmlSwatch(color) + ' ' + html(domain.name, 40), domain.weight, m_diff->unit());
    }
    if (domains.size() > kMostDomains)
        rows += "<tr><td>" + htmlDim(tr("and %1 more").arg(domains.size() - kMostDomains)) + "</td></tr>";
    return "<table cellspacing=0 cellpadding=3>" + rows + "</table>";
}

QString DiffCanvas::figuresOf(BoxId box) const
{
    const Change change = m_diff->graph->total(box);
    return tr("from %1 to %2")
        .arg(qs(formatWeight(change.base, m_diff->unit())), qs(formatWeight(change.candidate, m_diff->unit())));
}

QString DiffCanvas::rootName() const
{
    return m_diff->request.domain ? qs(printable(*m_diff->request.domain)) : tr("All");
}

QString DiffCanvas::whenEmpty() const
{
    return tr("Neither side has anything to show here.");
}

} // namespace ringfire::ui
