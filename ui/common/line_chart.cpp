#include "ui/common/line_chart.h"

#include "ui/common/smooth_line.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QAreaSeries>
#include <QHelpEvent>
#include <QLineSeries>
#include <QScatterSeries>
#include <QToolTip>

namespace ringfire::ui {
namespace {

/// A line with more points than this has no marks, and is thin.
constexpr qsizetype kMostMarksOnALine = 60;

QLineSeries* seriesThrough(const QList<QPointF>& places, QObject* owner = nullptr)
{
    auto* series = new QLineSeries(owner);
    series->replace(places);
    return series;
}

} // namespace

LineChart::LineChart(const char* name, ChartAxis x, ChartAxis y)
    : m_x(std::move(x))
    , m_y(std::move(y))
{
    setObjectName(name);
    setRenderHint(QPainter::Antialiasing);
}

void LineChart::setContents(Contents contents, Theme theme)
{
    m_contents = std::move(contents);
    m_contents.lines.removeIf([](const Line& line) { return line.points.empty(); });
    m_chosen.reset();
    setAccessibleName(m_contents.title);
    setAccessibleDescription(lines().empty() ? m_contents.whenEmpty : m_contents.note);
    redraw(theme);
}

void LineChart::setChosen(std::optional<QPointF> point)
{
    m_chosen = point;
    viewport()->update();
}

QPointF LineChart::placeOf(const QPointF& point) const
{
    return {m_x.placeOf(point.x()), m_y.placeOf(point.y())};
}

QList<QPointF> LineChart::placesOf(const QList<QPointF>& points) const
{
    QList<QPointF> places;
    for (const QPointF& point : points)
        places << placeOf(point);
    return places;
}

QList<QPointF> LineChart::curveOf(const QList<QPointF>& points) const
{
    constexpr double kOctavesApart = 0.4;
    const bool isAlongSizes = m_x.scale == ChartAxis::Scale::PowersOfTwo;
    return isAlongSizes ? smoothLine(placesOf(points), kOctavesApart) : placesOf(points);
}

void LineChart::resizeEvent(QResizeEvent* event)
{
    StyledChart::resizeEvent(event);
    redraw(theme());
}

void LineChart::redraw(Theme theme)
{
    restart(theme, rowHeight() + kGap);
    viewport()->update();
    if (lines().empty())
        return;
    fitAxes();
    for (const auto add : {&LineChart::addSpread, &LineChart::addStroke, &LineChart::addMarks}) {
        for (const Line& line : lines())
            (this->*add)(line);
    }
}

void LineChart::fitAxes()
{
    QPolygonF all;
    for (const Line& line : lines())
        all << placesOf(line.points) << placesOf(line.lows) << placesOf(line.highs);
    for (const double x : std::as_const(m_contents.awaited))
        all << QPointF(m_x.placeOf(x), all.first().y());
    const QRectF bounds = all.boundingRect();
    setAxes(AxisTicks::around(m_x, bounds.left(), bounds.right(), ticksAcross()),
            AxisTicks::around(m_y, bounds.top(), bounds.bottom(), ticksDown()));
}

void LineChart::addSpread(const Line& line)
{
    if (line.lows == line.highs)
        return;
    QColor fill = line.color;
    fill.setAlphaF(0.2F);
    if (const QList<QPointF> lows = curveOf(line.lows); lows.size() > 1) {
        auto* band = new QAreaSeries;
        band->setUpperSeries(seriesThrough(curveOf(line.highs), band));
        band->setLowerSeries(seriesThrough(lows, band));
        band->setBrush(fill);
        band->setPen(Qt::NoPen);
        return addSeries(band);
    }
    // Sizes too close together for a line get a bar each.
    for (qsizetype i = 0; i < std::min(line.lows.size(), kMostMarksOnALine); ++i) {
        QLineSeries* bar = seriesThrough(placesOf({line.lows[i], line.highs[i]}));
        bar->setPen(QPen(fill, kGap, Qt::SolidLine, Qt::RoundCap));
        addSeries(bar);
    }
}

void LineChart::addStroke(const Line& line)
{
    if (line.stroke == Stroke::None || line.stroke == Stroke::Guide)
        return;
    QLineSeries* series = seriesThrough(curveOf(line.points));
    series->setName(line.name);
    series->setPen(QPen(line.color, line.points.size() <= kMostMarksOnALine ? 2 : 1,
                        line.stroke == Stroke::Dashed ? Qt::DashLine : Qt::SolidLine));
    addSeries(series);
}

void LineChart::addMarks(const Line& line)
{
    const bool standsAlone = line.stroke == Stroke::None;
    if (line.mark == Mark::None || (!standsAlone && line.points.size() > kMostMarksOnALine))
        return;
    const bool isHollow = line.mark == Mark::Ring || line.mark == Mark::Diamond;
    const QColor page = colorOf(Ink::Page, theme());
    auto* marks = new QScatterSeries;
    marks->setName(line.name);
    marks->setMarkerShape(line.mark == Mark::Diamond ? QScatterSeries::MarkerShapeRotatedRectangle
                                                     : QScatterSeries::MarkerShapeCircle);
    marks->setMarkerSize(standsAlone && !isHollow ? 11 : 8);
    marks->setBrush(isHollow ? page : line.color);
    marks->setPen(isHollow ? QPen(line.color, 1.5) : QPen(page, 1));
    marks->replace(placesOf(line.points));
    addSeries(marks);
}

void LineChart::drawForeground(QPainter* painter, const QRectF&)
{
    drawHeading(*painter, m_contents.title, m_contents.note);
    if (lines().empty())
        return drawEmptyPlot(*painter, m_contents.whenEmpty);
    for (const Line& line : lines()) {
        if (line.stroke != Stroke::Guide)
            continue;
        const double y = pointOf(placeOf(line.points.first())).y();
        painter->setPen(QPen(line.color, 1, Qt::DotLine));
        painter->drawLine(QPointF(plot().left(), y), QPointF(plot().right(), y));
    }
    if (m_chosen) {
        painter->setPen(QPen(colorOf(Ink::Text, theme()), 1.5));
        painter->drawEllipse(pointOf(placeOf(*m_chosen)), kGap, kGap);
    }
}

std::optional<std::pair<qsizetype, qsizetype>> LineChart::pointNear(const QPointF& position) const
{
    double nearest = kWide;
    std::optional<std::pair<qsizetype, qsizetype>> found;
    for (qsizetype line = 0; line < lines().size(); ++line) {
        const QList<QPointF>& points = lines()[line].points;
        for (qsizetype point = 0; lines()[line].stroke != Stroke::Guide && point < points.size(); ++point) {
            if (const double distance = QLineF(pointOf(placeOf(points[point])), position).length();
                distance <= nearest) {
                nearest = distance;
                found = {line, point};
            }
        }
    }
    return found;
}

bool LineChart::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return StyledChart::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString tip;
    if (const auto found = pointNear(help->pos())) {
        const Line& line = lines()[found->first];
        const QPointF point = line.points[found->second];
        tip = QString("%1, %2: %3").arg(line.name, m_x.describe(point.x()), m_y.describe(point.y()));
    } else if (help->pos().y() < rowHeight() && !m_contents.note.isEmpty()) {
        tip = m_contents.title + ": " + m_contents.note;
    }
    QToolTip::showText(help->globalPos(), tip.isEmpty() ? tip : plainTip(tip.toStdString()), this);
    return true;
}

void LineChart::mousePressEvent(QMouseEvent* event)
{
    const auto found = pointNear(event->position());
    if (!found || event->button() != Qt::LeftButton)
        return event->ignore();
    emit pointClicked(found->first, found->second);
}

} // namespace ringfire::ui
