#include "ui/diff/diff_canvas.h"

#include "core/analysis/short_name.h"
#include "core/model/frame_text.h"
#include "core/report/diff_report.h"
#include "ui/common/strings.h"
#include "ui/diff/diff_colors.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ringfire::ui {
namespace {

constexpr double kNarrowestDiffSpan = 1e-13;

QString diffTipRow(const QString& title, const DiffLine& line)
{
    QString row = "<tr><td><nobr>" + title + "</nobr></td>";
    for (const std::string* cell : {&line.base, &line.candidate, &line.difference, &line.relative})
        row += "<td align=right><nobr>" + html(*cell) + "</nobr></td>";
    return row + "</tr>";
}

} // namespace

DiffCanvas::DiffCanvas(QWidget* parent)
    : QAbstractScrollArea(parent)
{
    setAccessibleName(tr("Differential flame graph"));
    setFocusPolicy(Qt::StrongFocus);
    setMinimumHeight(80);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setMouseTracking(true);
}

void DiffCanvas::setDiff(std::shared_ptr<const Diff> diff)
{
    const auto before = std::exchange(m_diff, std::move(diff));
    if (before && m_diff && before->graph == m_diff->graph)
        return invalidate();
    const bool samePair = before && m_diff && before->pairing == m_diff->pairing;
    if (!samePair)
        m_names.clear();
    if (!m_diff)
        return invalidate();
    const bool sameStacks = samePair && before->request.flame == m_diff->request.flame;
    zoomTo(sameStacks ? m_diff->graph->flame().follow(before->graph->flame().tree().stack(m_zoomed)) : kRootNode);
}

void DiffCanvas::setTheme(Theme theme)
{
    m_theme = theme;
    invalidate();
}

void DiffCanvas::zoomTo(NodeId box)
{
    if (!m_diff)
        return;
    m_zoomed = box;
    const Flame& flame = m_diff->graph->flame();
    const auto whole = static_cast<double>(std::max<Weight>(flame.total(kRootNode), 1));
    m_rows = static_cast<int>(flame.deepest(kRootNode)) + 1;
    setRange(static_cast<double>(flame.offset(box)) / whole,
             box == kRootNode ? 1 : static_cast<double>(flame.total(box)) / whole);
    verticalScrollBar()->setValue((static_cast<int>(flame.depth(box)) - 2) * FlamePainter::rowHeight(font()));
    const DiffLine line =
        diffLine(shortName(m_diff->frame(flame.tree().frame(box))), m_diff->graph->total(box), m_diff->unit());
    setAccessibleDescription(tr("%1, from %2 to %3").arg(qs(line.name), qs(line.base), qs(line.candidate)));
}

void DiffCanvas::setRange(double from, double span)
{
    m_span = std::clamp(span, kNarrowestDiffSpan, 1.0);
    m_from = std::clamp(from, 0.0, 1 - m_span);
    const int height = FlamePainter::rowHeight(font());
    verticalScrollBar()->setRange(0, std::max(0, m_rows * height - viewport()->height()));
    verticalScrollBar()->setSingleStep(height);
    verticalScrollBar()->setPageStep(viewport()->height());
    invalidate();
    emit zoomChanged(m_span < 1);
}

void DiffCanvas::zoomBy(double factor)
{
    const double anchor = m_pointer ? m_pointer->x() / viewport()->width() : 0.5;
    const double span = std::clamp(m_span / factor, kNarrowestDiffSpan, 1.0);
    setRange(m_from + anchor * (m_span - span), span);
}

void DiffCanvas::walk(int key)
{
    const CallTree& tree = m_diff->graph->flame().tree();
    if (key == Qt::Key_Up)
        return zoomTo(tree.parent(m_zoomed));
    const bool down = key == Qt::Key_Down;
    const std::vector<NodeId> row = tree.children(down ? m_zoomed : tree.parent(m_zoomed));
    const std::ptrdiff_t next =
        down ? 0 : std::ranges::find(row, m_zoomed) - row.begin() + (key == Qt::Key_Left ? -1 : 1);
    if (next >= 0 && next < std::ssize(row) && (down || m_zoomed != kRootNode))
        zoomTo(row[static_cast<std::size_t>(next)]);
}

FlamePainter::Canvas DiffCanvas::canvas() const
{
    return {viewport()->size(), devicePixelRatioF(), verticalScrollBar()->value(), font()};
}

void DiffCanvas::invalidate()
{
    m_picture = {};
    m_tiles.clear();
    viewport()->update();
}

QString DiffCanvas::labelOf(const Tile& tile, int room)
{
    const FrameId frame = m_diff->graph->flame().tree().frame(tile.box);
    QString name;
    if (tile.merged > 1) {
        name = qs(formatCount(tile.merged, "small frame"));
    } else if (tile.box == kRootNode) {
        name = qs(printable(m_diff->request.domain.value_or("All")));
    } else {
        QString& known = m_names[frame];
        if (known.isNull())
            known = qs(elideMiddle(shortName(m_diff->frame(frame)), 200));
        name = known;
    }
    const QFontMetrics metrics = fontMetrics();
    const Change change = m_diff->graph->between(tile.firstStack, tile.endStack);
    const QString moved =
        differenceOf(change) == 0 ? QString() : "   " + qs(diffLine({}, change, m_diff->unit()).difference);
    // The file, which follows two spaces, is the first to go.
    if (tile.merged == 1 && !m_diff->frame(frame).file.empty() && metrics.horizontalAdvance(name + moved) > room)
        name = name.left(name.lastIndexOf("  "));
    if (metrics.horizontalAdvance(name + moved) <= room)
        return name + moved;
    const QString cut = metrics.elidedText(name, Qt::ElideMiddle, room);
    return cut == name || cut.size() > 3 ? cut : QString();
}

void DiffCanvas::refresh()
{
    constexpr int kInset = 4;
    if (!m_diff || viewport()->size().isEmpty()
        || (!m_picture.isNull() && m_picture.devicePixelRatio() == devicePixelRatioF()))
        return;
    const FlamePainter::Canvas area = canvas();
    const auto whole = static_cast<double>(m_diff->graph->flame().total(kRootNode));
    const int height = FlamePainter::rowHeight(font());
    m_tiles = layOut(m_diff->graph->flame(),
                     {m_from * whole, (m_from + m_span) * whole, static_cast<double>(area.size.width()),
                      static_cast<std::size_t>(area.scroll / height),
                      static_cast<std::size_t>((area.scroll + area.size.height()) / height + 1)});
    m_picture = QImage(area.size * area.ratio, QImage::Format_RGB32);
    m_picture.setDevicePixelRatio(area.ratio);
    m_picture.fill(QColor(canvasColor(m_theme)));
    QPainter painter(&m_picture);
    painter.setFont(font());
    const int narrowestLabel = 4 * fontMetrics().averageCharWidth();
    for (const Tile& tile : m_tiles) {
        const Rgb fill = changeColor(m_diff->graph->between(tile.firstStack, tile.endStack), m_theme);
        const QRectF rect = FlamePainter::rectOf(tile, area);
        painter.fillRect(rect, QColor(fill));
        if (const int room = static_cast<int>(rect.width()) - 2 * kInset; room >= narrowestLabel) {
            painter.setPen(QColor(labelColor(fill)));
            painter.drawText(rect.adjusted(kInset, 0, 0, 0), Qt::AlignVCenter | Qt::TextSingleLine,
                             labelOf(tile, room));
        }
    }
}

QRectF DiffCanvas::rectOf(NodeId box)
{
    refresh();
    const auto tile = std::ranges::find(m_tiles, box, &Tile::box);
    return tile == m_tiles.end() ? QRectF() : FlamePainter::rectOf(*tile, canvas());
}

std::optional<Tile> DiffCanvas::tileAt(const QPointF& position)
{
    refresh();
    return FlamePainter::tileAt(m_tiles, position, canvas());
}

QString DiffCanvas::tipAt(const QPointF& position)
{
    constexpr std::size_t kMostDomains = 6;
    const auto tile = tileAt(position);
    if (!tile)
        return {};
    const Frame frame = m_diff->frame(m_diff->graph->flame().tree().frame(tile->box));
    QString tip;
    if (tile->merged > 1) {
        tip = tr("<b>%1 frames, each too narrow to draw</b><br>Double-click to zoom in.").arg(tile->merged);
    } else {
        const std::string name = shortName({frame.name, {}, frame.kind});
        tip = "<b>" + html(name, 160) + "</b> " + htmlDim(qs(kindName(frame.kind)));
        if (name != frame.name)
            tip += "<br>" + htmlDim(html(frame.name, 240));
        if (!frame.file.empty())
            tip += "<br>" + htmlDim(html(placeOf(frame), 160));
    }
    tip += "<table cellspacing=0 cellpadding=3>"
        + diffTipRow(m_diff->perStep ? tr("Per step") : QString(),
                     {{}, "Baseline", "Candidate", "Difference", "Change"})
        + diffTipRow(tr("Total"),
                     diffLine({}, m_diff->graph->between(tile->firstStack, tile->endStack), m_diff->unit()));
    const std::vector<DomainChange> domains = m_diff->domainsBetween(tile->firstStack, tile->endStack);
    for (const DomainChange& domain : std::span(domains).first(std::min(domains.size(), kMostDomains))) {
        tip +=
            diffTipRow(htmlSwatch(m_diff->request.rules->colorOf(domain.name, m_theme)) + ' ' + html(domain.name, 40),
                       diffLine({}, domain.weight, m_diff->unit()));
    }
    if (domains.size() > kMostDomains)
        tip += "<tr><td>" + htmlDim(tr("and %1 more").arg(domains.size() - kMostDomains)) + "</td></tr>";
    return "<qt>" + tip + "</table></qt>";
}

bool DiffCanvas::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        if (const auto tile = tileAt(help->pos()))
            QToolTip::showText(help->globalPos(), tipAt(help->pos()), viewport(),
                               FlamePainter::rectOf(*tile, canvas()).toAlignedRect());
        else
            QToolTip::hideText();
        return true;
    }
    if (event->type() == QEvent::Leave) {
        m_pointer.reset();
        viewport()->update();
    }
    if (event->type() == QEvent::FontChange)
        invalidate();
    return QAbstractScrollArea::viewportEvent(event);
}

void DiffCanvas::paintEvent(QPaintEvent*)
{
    refresh();
    QPainter painter(viewport());
    if (m_tiles.empty()) {
        painter.fillRect(viewport()->rect(), QColor(canvasColor(m_theme)));
        painter.setPen(palette().color(QPalette::PlaceholderText));
        if (m_diff && m_diff->graph->flame().stackCount() == 0)
            painter.drawText(viewport()->rect(), Qt::AlignCenter, tr("Neither side has any weight here."));
        return;
    }
    painter.drawImage(0, 0, m_picture);
    painter.setPen(palette().color(QPalette::Text));
    if (const auto hovered = m_pointer ? tileAt(*m_pointer) : std::nullopt)
        painter.drawRect(FlamePainter::rectOf(*hovered, canvas()).adjusted(0, 0, -1, -1));
    if (const QRectF rect = m_zoomed == kRootNode ? QRectF() : rectOf(m_zoomed); !rect.isEmpty()) {
        painter.setPen(QPen(Qt::black, 2, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
        painter.drawRect(rect);
        painter.setPen(Qt::white);
        painter.drawRect(rect.adjusted(1, 1, -2, -2));
    }
}

void DiffCanvas::resizeEvent(QResizeEvent*)
{
    setRange(m_from, m_span);
}

void DiffCanvas::scrollContentsBy(int, int)
{
    invalidate();
}

void DiffCanvas::mousePressEvent(QMouseEvent* event)
{
    m_pointer = event->position();
}

void DiffCanvas::mouseMoveEvent(QMouseEvent* event)
{
    if (event->buttons() != Qt::NoButton && m_pointer) {
        const QPointF moved = event->position() - *m_pointer;
        setRange(m_from - m_span * moved.x() / viewport()->width(), m_span);
        verticalScrollBar()->setValue(verticalScrollBar()->value() - static_cast<int>(moved.y()));
    }
    m_pointer = event->position();
    viewport()->update();
}

void DiffCanvas::mouseDoubleClickEvent(QMouseEvent* event)
{
    const auto tile = tileAt(event->position());
    if (!tile || event->button() != Qt::LeftButton)
        return;
    if (tile->merged == 1)
        return zoomTo(tile->box);
    const double share = m_span / viewport()->width();
    setRange(m_from + tile->left * share, (tile->right - tile->left) * share);
}

void DiffCanvas::wheelEvent(QWheelEvent* event)
{
    m_pointer = event->position();
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomBy(std::pow(1.3, notches.y()));
    else if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(notches.x()) > std::abs(notches.y()))
        setRange(m_from - 0.1 * m_span * (notches.x() + notches.y()), m_span);
    else
        QAbstractScrollArea::wheelEvent(event);
}

void DiffCanvas::keyPressEvent(QKeyEvent* event)
{
    if (!m_diff || (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)))
        return event->ignore();
    switch (event->key()) {
    case Qt::Key_W:
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoomBy(1.4);
    case Qt::Key_S:
    case Qt::Key_Minus: return zoomBy(1 / 1.4);
    case Qt::Key_A: return setRange(m_from - 0.15 * m_span, m_span);
    case Qt::Key_D: return setRange(m_from + 0.15 * m_span, m_span);
    case Qt::Key_0:
    case Qt::Key_Escape: return zoomTo(kRootNode);
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_Left:
    case Qt::Key_Right: return walk(event->key());
    default: QAbstractScrollArea::keyPressEvent(event);
    }
}

} // namespace ringfire::ui
