#include "ui/widgets/parts_bar.h"

#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/chart_legend.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

Nanos sumOfBarParts(const QList<BarPart>& parts)
{
    Nanos sum = 0;
    for (const BarPart& part : parts)
        sum += part.time;
    return std::max<Nanos>(sum, 1);
}

} // namespace

QList<QRectF> drawBarParts(QPainter& painter, const QRectF& bar, const QList<BarPart>& parts, Nanos whole)
{
    const Nanos sum = sumOfBarParts(parts);
    const double scale = bar.width() / static_cast<double>(std::max(sum, whole));
    QPainterPath outline;
    outline.addRoundedRect(QRectF(bar.topLeft(), QSizeF(static_cast<double>(sum) * scale, bar.height())), kTight,
                           kTight);
    QList<QRectF> places;
    double left = bar.left();
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    for (const BarPart& part : parts) {
        const double right = left + static_cast<double>(part.time) * scale;
        const QRectF place(std::round(left), bar.top(), std::round(right) - std::round(left), bar.height());
        QPainterPath piece;
        piece.addRect(place.adjusted(0, 0, place.width() > 2 ? -1 : 0, 0));
        painter.fillPath(outline.intersected(piece), colorOf(part.ink));
        places << place;
        left = right;
    }
    painter.restore();
    return places;
}

QString barPartsTip(const QList<BarPart>& parts)
{
    QString rows;
    for (const BarPart& part : parts) {
        if (part.time == 0)
            continue;
        rows += QString("<tr><td>%1 %2</td><td align=right>&nbsp;&nbsp;%3</td><td align=right>&nbsp;&nbsp;%4</td></tr>")
                    .arg(htmlSwatch(colorOf(part.ink).rgb()), part.name.toHtmlEscaped(), html(formatTime(part.time)),
                         htmlDim(html(formatShare(part.time, sumOfBarParts(parts)))));
    }
    return "<table style='white-space:nowrap'>" + rows + "</table>";
}

PartsBar::PartsBar(const char* name, const QString& accessibleName)
    : m_key(new ChartLegend("PartsKey"))
{
    setObjectName(name);
    setAccessibleName(accessibleName);
    layOutColumn(this, {0, controlHeight() + kTight, 0, 0}, kGap, {m_key});
}

void PartsBar::setParts(QList<BarPart> parts, Nanos whole)
{
    m_parts = std::move(parts);
    m_whole = whole;
    m_pending.clear();
    describe();
}

void PartsBar::showPending(const QString& text)
{
    m_parts.clear();
    m_pending = text;
    describe();
}

void PartsBar::describe()
{
    QList<ChartLegend::Entry> entries;
    QStringList labels;
    for (const BarPart& part : m_parts) {
        if (part.time == 0)
            continue;
        labels << part.name + ' ' + qs(formatTime(part.time));
        entries.push_back({labels.last(), colorOf(part.ink)});
    }
    // The key keeps its line while there is nothing in it.
    if (entries.empty())
        entries.push_back({" ", {}, ChartLegend::Key::None});
    m_key->setEntries(entries);
    setAccessibleDescription(m_parts.empty() ? m_pending : labels.join(", "));
    setToolTip(m_parts.empty() ? QString() : barPartsTip(m_parts));
    update();
}

void PartsBar::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    const QRectF bar(0, 0, width(), controlHeight());
    if (m_parts.empty()) {
        m_places.clear();
        drawBarParts(painter, bar, {{{}, 1, Ink::Hover}});
        painter.setPen(colorOf(Ink::Dim));
        painter.drawText(bar.adjusted(kGap, 0, -kGap, 0), Qt::AlignVCenter, m_pending);
        return;
    }
    m_places = drawBarParts(painter, bar, m_parts, m_whole);
    for (qsizetype i = 0; i < m_parts.size(); ++i) {
        const QRectF room = m_places[i].adjusted(kGap, 0, -kGap, 0);
        const QString share = qs(formatShare(m_parts[i].time, sumOfBarParts(m_parts)));
        const QString named = m_parts[i].name + ' ' + share;
        painter.setPen(QColor(labelColor(colorOf(m_parts[i].ink).rgb() & RGB_MASK)));
        if (fontMetrics().horizontalAdvance(named) <= room.width())
            painter.drawText(room, Qt::AlignVCenter, named);
        else if (fontMetrics().horizontalAdvance(share) <= room.width())
            painter.drawText(room, Qt::AlignVCenter, share);
    }
}

void PartsBar::mouseReleaseEvent(QMouseEvent* event)
{
    for (int part = 0; part < m_places.size(); ++part) {
        if (event->button() == Qt::LeftButton && m_places[part].contains(event->position()))
            return emit chosen(part);
    }
}

void PartsBar::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange)
        describe();
}

} // namespace ringfire::ui
