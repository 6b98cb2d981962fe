#include "ui/flame_parts/box_canvas.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/flame/view_request.h"
#include "core/model/short_name.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/frame_html.h"

#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>

namespace ringfire::ui {

BoxCanvas::BoxCanvas(Session& session)
    : m_session(session)
{
    setFrameShape(QFrame::NoFrame);
    setMinimumHeight(4 * BoxPainter::rowHeight(font()));
    connect(&session, &Session::lookChanged, this, &BoxCanvas::invalidate);
    connect(&session, &Session::viewChanged, this, &BoxCanvas::followFolds);
}

void BoxCanvas::showGraph(BoxGraph graph, BoxId zoomed, std::optional<BoxId> selected)
{
    const BoxGraph before = std::exchange(m_graph, std::move(graph));
    const BoxId zoomedBefore = std::exchange(m_zoomed, zoomed);
    m_selected = selected;
    invalidate();
    if (before.flame != m_graph.flame) {
        m_pressed.reset();
        m_endRows.clear();
    }
    followFolds();
    if (!m_graph.flame) {
        emit zoomShown();
    } else if (before.flame != m_graph.flame || zoomedBefore != zoomed) {
        const bool isSamePlace = before.frames == m_graph.frames
            && before.flame->tree().stack(zoomedBefore) == m_graph.flame->tree().stack(zoomed);
        const int scroll = verticalScrollBar()->value();
        showZoom(zoomed);
        if (isSamePlace)
            verticalScrollBar()->setValue(scroll);
    }
    emit selectionShown();
}

void BoxCanvas::showZoom(BoxId box)
{
    constexpr int kRowsAbove = 2;
    const Flame& flame = *m_graph.flame;
    const auto whole = static_cast<double>(std::max<Weight>(flame.total(kRootBox), 1));
    m_zoomed = box;
    followFolds();
    setRange(static_cast<double>(flame.offset(box)) / whole,
             box == kRootBox ? 1 : static_cast<double>(flame.total(box)) / whole);
    verticalScrollBar()->setValue((static_cast<int>(m_folds.rowOf(flame, box)) - kRowsAbove) * lineHeight());
    emit zoomShown();
}

void BoxCanvas::showSelection(std::optional<BoxId> box)
{
    m_selected = box;
    setAccessibleDescription(box ? qs(shortName(m_graph.frameOf(*box))) + ", " + figuresOf(*box) : QString());
    followFolds();
    reveal();
    viewport()->update();
    emit selectionShown();
}

WrittenStack BoxCanvas::pathOf(BoxId box) const
{
    return writeFrames(m_graph.flame->tree().stack(box), *m_graph.frames);
}

Folds BoxCanvas::foldsInForce() const
{
    if (!m_graph.flame || !m_session.view().foldsChains)
        return {};
    const Flame& flame = *m_graph.flame;
    std::vector<BoxId> open;
    for (const WrittenStack& path : m_session.view().unfolded) {
        if (const BoxId box = boxAt(flame, *m_graph.frames, path); flame.depth(box) == path.size())
            open.push_back(box);
    }
    for (const Chain& chain : chainsOver(flame, m_selected.value_or(kRootBox)))
        open.push_back(chain.first);
    for (const Chain& chain : chainsOver(flame, m_zoomed)) {
        const bool isLink = chain.last < flame.tree().subtreeEnd(m_zoomed) && m_zoomed <= chain.last;
        if (!isLink)
            open.push_back(chain.first);
    }
    return Folds(std::move(open));
}

void BoxCanvas::followFolds()
{
    Folds folds = foldsInForce();
    if (folds == m_folds)
        return;
    m_folds = std::move(folds);
    m_endRows.clear();
    updateScrollRange();
    invalidate();
}

void BoxCanvas::setFolded(Chain chain, bool folded)
{
    const auto hidesSelection = [&] {
        return std::ranges::count(chainsOver(*m_graph.flame, *m_selected), chain.first, &Chain::first) > 0;
    };
    if (folded && m_selected && hidesSelection())
        select({});
    m_session.amend([path = pathOf(chain.first), folded](ViewState& view) {
        std::erase(view.unfolded, path);
        if (!folded)
            view.unfolded.push_back(path);
    });
}

void BoxCanvas::pick(std::optional<BoxId> box)
{
    for (const Chain& chain : chainsOver(*m_graph.flame, m_folds.isOn() ? m_selected.value_or(kRootBox) : kRootBox)) {
        m_session.record([path = pathOf(chain.first)](ViewState& view) {
            if (std::ranges::count(view.unfolded, path) == 0)
                view.unfolded.push_back(path);
        });
    }
    const QScopedValueRollback picking(m_isPicking, true);
    select(box);
}

void BoxCanvas::stepThrough(const std::vector<BoxId>& hits, int direction)
{
    if (hits.empty())
        return;
    const std::ptrdiff_t count = std::ssize(hits);
    const std::ptrdiff_t at = std::find(hits.begin(), hits.end(), m_selected) - hits.begin();
    select(hits[static_cast<std::size_t>(at == count ? 0 : (at + direction + count) % count)]);
}

QString BoxCanvas::placeAmong(const std::vector<BoxId>& hits) const
{
    if (hits.empty())
        return tr("No match");
    const auto at = std::find(hits.begin(), hits.end(), m_selected);
    return at == hits.end()
        ? qs(formatCount(hits.size(), "hit"))
        : tr("%1 of %2").arg(qs(formatCount(at - hits.begin() + 1)), qs(formatCount(std::ssize(hits))));
}

void BoxCanvas::reveal()
{
    if (!m_selected || m_graph.flame->total(*m_selected) == 0)
        return;
    const Flame& flame = *m_graph.flame;
    const auto whole = static_cast<double>(flame.total(kRootBox));
    const double start = static_cast<double>(flame.offset(*m_selected)) / whole;
    const double width = static_cast<double>(flame.total(*m_selected)) / whole;
    // A box that was chosen elsewhere must be wide enough to find. One that the user points at is found already.
    const double leastWidth = m_isPicking ? kNarrowestTile : lineHeight();
    const double wanted = width / span() * viewport()->width() < leastWidth ? 10 * width : span();
    if (wanted != span() || start + width <= from() || start >= from() + span())
        setRange(start + (width - wanted) / 2, wanted);
    const int top = static_cast<int>(m_folds.rowOf(flame, *m_selected)) * lineHeight();
    QScrollBar* bar = verticalScrollBar();
    if (top + lineHeight() <= bar->value() || top >= bar->value() + viewport()->height())
        bar->setValue(top - viewport()->height() / lineHeight() / 2 * lineHeight());
}

int BoxCanvas::contentHeight() const
{
    if (!m_graph.flame)
        return 0;
    const Flame& flame = *m_graph.flame;
    const Viewport seen = view();
    const bool seesOnlyZoomed = seen.to - seen.from <= static_cast<double>(flame.total(m_zoomed)) * 1.001
        && std::abs(seen.from - static_cast<double>(flame.offset(m_zoomed))) < 1;
    const auto [entry, added] = m_endRows.try_emplace(seesOnlyZoomed ? m_zoomed : kRootBox);
    if (added)
        entry->second = m_folds.endRow(flame, entry->first);
    return static_cast<int>(entry->second) * lineHeight();
}

BoxPainter::Canvas BoxCanvas::canvas() const
{
    return {viewport()->size(), devicePixelRatioF(), verticalScrollBar()->value(), font()};
}

Viewport BoxCanvas::view() const
{
    const auto whole = static_cast<double>(m_graph.flame->total(kRootBox));
    const int scroll = verticalScrollBar()->value();
    return {from() * whole, (from() + span()) * whole, static_cast<double>(viewport()->width()),
            static_cast<std::size_t>(scroll / lineHeight()),
            static_cast<std::size_t>((scroll + viewport()->height()) / lineHeight() + 1)};
}

void BoxCanvas::invalidate()
{
    m_picture = {};
    m_tiles.clear();
    viewport()->update();
}

void BoxCanvas::refresh()
{
    if (!m_graph.flame || (!m_picture.isNull() && m_picture.devicePixelRatio() == devicePixelRatioF()))
        return;
    m_tiles = layOut(*m_graph.flame, view(), m_folds);
    m_picture = m_painter.paint(m_graph, m_tiles, canvas(), rootName(), colouring());
}

QImage BoxCanvas::picture()
{
    constexpr int kMostPixels = 16'000;
    Viewport all = view();
    all.firstRow = 0;
    all.endRow = static_cast<std::size_t>(kMostPixels / lineHeight());
    const std::vector<Tile> tiles = layOut(*m_graph.flame, all, m_folds);
    const int rows = tiles.empty() ? 1 : static_cast<int>(std::ranges::max(tiles, {}, &Tile::row).row) + 1;
    return m_painter.paint(m_graph, tiles, {{viewport()->width(), rows * lineHeight()}, devicePixelRatioF(), 0, font()},
                           rootName(), colouring());
}

QRectF BoxCanvas::rectOf(BoxId box)
{
    refresh();
    const auto tile = std::ranges::lower_bound(m_tiles, box, {}, &Tile::box);
    return tile == m_tiles.end() || tile->box != box ? QRectF() : BoxPainter::rectOf(*tile, canvas());
}

std::optional<Tile> BoxCanvas::tileAt(const QPointF& position)
{
    refresh();
    const auto row =
        static_cast<std::size_t>(std::max(0.0, position.y() + verticalScrollBar()->value()) / lineHeight());
    const auto tile = std::ranges::find_if(
        m_tiles, [&](const Tile& t) { return t.row == row && t.left <= position.x() && position.x() < t.right; });
    return tile == m_tiles.end() ? std::nullopt : std::optional(*tile);
}

QString BoxCanvas::headingOf(const Tile& tile) const
{
    constexpr std::size_t kListedAtEachEnd = 5;
    if (tile.merged > 1)
        return tr("<b>%1 frames, each too narrow to draw</b><br>Double-click to zoom in.").arg(tile.merged);
    if (tile.box == kRootBox)
        return "<b>" + html(rootName().toStdString()) + "</b>";
    if (!tile.isFolded)
        return htmlFrame(m_graph.frameOf(tile.box));
    const std::vector<FrameId> frames = m_graph.framesOf(tile);
    QString heading = tr("<b>%1 frames</b>, which a click opens").arg(frames.size());
    for (std::size_t index = frames.size(); index-- > 0;) {
        if (index < kListedAtEachEnd || index + kListedAtEachEnd >= frames.size())
            heading += "<br><nobr>" + htmlDim(html(shortName((*m_graph.frames)[frames[index]]), 80)) + "</nobr>";
        else if (index == kListedAtEachEnd)
            heading += "<br>" + htmlDim("…");
    }
    return heading;
}

ZoomCanvas::Tip BoxCanvas::tipAt(const QPointF& position)
{
    const auto tile = tileAt(position);
    return tile ? Tip{"<qt>" + headingOf(*tile) + tipOf(*tile) + "</qt>", BoxPainter::rectOf(*tile, canvas())} : Tip();
}

void BoxCanvas::paintEvent(QPaintEvent*)
{
    refresh();
    QPainter painter(viewport());
    if (m_tiles.empty()) {
        painter.fillRect(viewport()->rect(), colorOf(Ink::Page));
        painter.setPen(colorOf(Ink::Dim));
        if (m_graph.flame && m_graph.flame->stackCount() == 0)
            painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, whenEmpty());
        return;
    }
    painter.drawImage(0, 0, m_picture);
    if (const auto hovered = pointer() ? tileAt(*pointer()) : std::nullopt) {
        painter.setPen(colorOf(Ink::Text));
        painter.drawRect(BoxPainter::rectOf(*hovered, canvas()).adjusted(0, 0, -1, -1));
    }
    if (const QRectF rect = m_selected ? rectOf(*m_selected) : QRectF(); !rect.isEmpty())
        drawSelection(painter, rect);
}

} // namespace ringfire::ui
