#include "ui/operators/roofline_chart.h"

#include "core/report/operator_report.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QHelpEvent>
#include <QLineSeries>
#include <QScatterSeries>
#include <QToolTip>

#include <cmath>
#include <map>
#include <set>

namespace ringfire::ui {
namespace {

/// More paint slowly.
constexpr std::size_t kMostRooflinePoints = 400;

/// The FLOPs for each byte at which a roof turns flat.
std::optional<double> ridgeOf(const Roof& roof)
{
    if (!roof.teraflops || !roof.gigabytesPerSecond)
        return std::nullopt;
    return *roof.teraflops * 1e3 / *roof.gigabytesPerSecond;
}

QColor familyColor(OperatorFamily family, Theme theme)
{
    return family == OperatorFamily::Other ? colorOf(Ink::Dim, theme) : chartColor(toIndex(family), theme);
}

} // namespace

RooflineChart::RooflineChart()
{
    setObjectName("Roofline");
    setAccessibleName(tr("Roofline"));
    setRenderHint(QPainter::Antialiasing);
}

void RooflineChart::showListing(std::shared_ptr<const OperatorListing> listing, Theme theme)
{
    m_listing = std::move(listing);
    m_marked.reset();
    placePoints();
    setAccessibleDescription(m_points.empty() ? whyEmpty() : qs(formatCount(m_points.size(), "point")));
    redraw(theme);
}

void RooflineChart::markRow(std::optional<std::size_t> row)
{
    m_marked = row;
    viewport()->update();
}

void RooflineChart::placePoints()
{
    m_points.clear();
    for (std::size_t index = 0; m_listing && index < m_listing->rows.size(); ++index) {
        const OperatorRow& row = m_listing->rows[index];
        const double intensity = row.intensity().value_or(0);
        const double rate = row.teraflops().value_or(0);
        if (intensity > 0 && rate > 0)
            m_points.push_back(
                {index, {std::log10(intensity), std::log10(rate)}, 0, row.family.value_or(OperatorFamily::Other)});
    }
    const auto timeOf = [this](const Point& point) { return m_listing->rows[point.row].allFlops.time; };
    std::ranges::stable_sort(m_points, std::greater(), timeOf);
    m_points.resize(std::min(m_points.size(), kMostRooflinePoints));
    // A speck far from the others would stretch the axes, and bring a roof that applies to nothing else.
    const Nanos leastTime = m_points.empty() ? 0 : timeOf(m_points[0]) / 500;
    std::erase_if(m_points, [&](const Point& point) { return timeOf(point) < leastTime; });
    m_roofs = m_listing ? m_listing->roofs : std::vector<Roof>();
    std::erase_if(m_roofs, [this](const Roof& roof) {
        return std::ranges::none_of(m_points, [&](const Point& point) {
            const std::optional<Precision> precision = m_listing->rows[point.row].precision;
            return !precision || precision == roof.precision;
        });
    });
    constexpr double kLargest = 26;
    constexpr int kSmallest = 6;
    for (Point& point : m_points) {
        const double across = kLargest * std::sqrt(shareOf(timeOf(point), timeOf(m_points[0])));
        point.size = std::max(kSmallest, 2 * static_cast<int>(std::lround(across / 2)));
    }
}

void RooflineChart::resizeEvent(QResizeEvent* event)
{
    StyledChart::resizeEvent(event);
    redraw(theme());
}

void RooflineChart::redraw(Theme theme)
{
    restart(theme, rowHeight() + kGap);
    viewport()->update();
    if (m_points.empty())
        return;
    QPolygonF all;
    for (const Point& point : m_points)
        all << point.place;
    // The room around a ridge shows that it is one, and holds its label.
    constexpr double kBeyond = 0.3;
    for (const Roof& roof : m_roofs) {
        const double x = ridgeOf(roof) ? std::log10(*ridgeOf(roof)) : all.first().x();
        const double y = std::log10(roof.teraflops.value_or(1));
        all << QPointF(x - kBeyond, y - kBeyond) << QPointF(x + 2 * kBeyond, y + kBeyond);
    }
    const QRectF bounds = all.boundingRect();
    const ChartAxis axis = ChartAxis::bandwidths(ChartAxis::Scale::PowersOfTen);
    m_intensities = AxisTicks::around(axis, bounds.left(), bounds.right(), ticksAcross());
    m_rates = AxisTicks::around(axis, bounds.top(), bounds.bottom(), ticksDown());
    // The largest point must be whole at an edge too.
    const auto makeRoom = [this](AxisTicks& ticks, double least, double pixels) {
        const double radius =
            m_points[0].size * (ticks.to - ticks.from) / std::max(1.0, 2 * pixels - 4 * m_points[0].size);
        ticks.from = std::min(ticks.from, least - radius);
    };
    makeRoom(m_intensities, bounds.left(), std::max(plot().width(), 4.0 * kWide));
    makeRoom(m_rates, bounds.top(), std::max(plot().height(), 4.0 * kWide));
    setAxes(m_intensities, m_rates);
    for (const Roof& roof : m_roofs)
        addRoof(roof);
    addPoints();
}

void RooflineChart::addRoof(const Roof& roof)
{
    const double top = std::log10(roof.teraflops.value_or(1));
    auto* line = new QLineSeries;
    if (const std::optional<double> ridge = ridgeOf(roof)) {
        const double corner = std::log10(*ridge);
        const double run = std::min(corner - m_intensities.from, top - m_rates.from);
        *line << QPointF(corner - run, top - run) << QPointF(corner, top);
    } else {
        *line << QPointF(m_intensities.from, top);
    }
    *line << QPointF(m_intensities.to, top);
    line->setPen(QPen(colorOf(Ink::Dim, theme()), 1.5));
    addSeries(line);
}

void RooflineChart::addPoints()
{
    // A series has one size of marker. The larger come first, and so lie beneath.
    std::map<std::pair<int, OperatorFamily>, QList<QPointF>, std::greater<>> alike;
    for (const Point& point : m_points)
        alike[{point.size, point.family}] << point.place;
    for (const auto& [look, places] : alike) {
        QColor fill = familyColor(look.second, theme());
        fill.setAlphaF(0.75F);
        auto* marks = new QScatterSeries;
        marks->setMarkerSize(look.first);
        marks->setBrush(fill);
        marks->setPen(QPen(colorOf(Ink::Page, theme()), 1));
        marks->replace(places);
        addSeries(marks);
    }
}

QList<ChartLegend::Entry> RooflineChart::legend() const
{
    std::set<OperatorFamily> families;
    for (const Point& point : m_points)
        families.insert(point.family);
    QList<ChartLegend::Entry> entries;
    for (const OperatorFamily family : families) {
        const QString name =
            family == OperatorFamily::Other ? tr("several kinds") : qs(kOperatorFamilyNames[toIndex(family)]);
        entries << ChartLegend::Entry{name, familyColor(family, theme())};
    }
    if (!m_points.empty() && m_points.size() < m_listing->rows.size())
        entries << ChartLegend::Entry{
            tr("%1 not drawn").arg(qs(formatCount(m_listing->rows.size() - m_points.size(), "row"))),
            {},
            ChartLegend::Key::None};
    return entries;
}

QString RooflineChart::whyEmpty() const
{
    if (m_listing && !m_listing->hasShapes)
        return tr("A roofline needs the shapes of operators. Profile with record_shapes=True.");
    return tr("No row has both FLOPs and bytes.");
}

void RooflineChart::drawForeground(QPainter* painter, const QRectF&)
{
    drawHeading(*painter, tr("Roofline"), tr("TFLOP/s by FLOPs per byte, sized by time"));
    if (m_points.empty())
        return drawEmptyPlot(*painter, whyEmpty());
    labelRoofs(*painter);
    if (const auto marked = std::ranges::find(m_points, m_marked, &Point::row); marked != m_points.end()) {
        const double radius = marked->size / 2.0 + 3;
        painter->setPen(QPen(colorOf(Ink::Text, theme()), 1.5));
        painter->drawEllipse(pointOf(marked->place), radius, radius);
    }
}

void RooflineChart::labelRoofs(QPainter& painter) const
{
    std::map<double, QStringList, std::greater<>> byRate;
    for (const Roof& roof : m_roofs) {
        QStringList& precisions = byRate[roof.teraflops.value_or(1)];
        if (roof.precision)
            precisions << qs(kPrecisionNames[toIndex(*roof.precision)]);
    }
    painter.setFont(fontOf(TextStyle::Small));
    painter.setPen(colorOf(Ink::Dim, theme()));
    const int height = painter.fontMetrics().height();
    QColor backing = colorOf(Ink::Page, theme());
    backing.setAlphaF(0.7F);
    double taken = -height;
    for (auto& [rate, precisions] : byRate) {
        precisions.removeDuplicates();
        const double top = std::max(taken, pointOf({0, std::log10(rate)}).y() - height - 1);
        const QString label = (precisions.join(", ") + tr(" peak, %1").arg(rate)).trimmed();
        const int width = painter.fontMetrics().horizontalAdvance(label) + kTight;
        const QRectF place(plot().right() - width, top, width, height);
        painter.fillRect(place.adjusted(0, 1, 0, -1), backing);
        painter.drawText(place, Qt::AlignCenter, label);
        taken = top + height;
    }
}

std::optional<QPointF> RooflineChart::pointOfRow(std::size_t row) const
{
    const auto found = std::ranges::find(m_points, row, &Point::row);
    return found == m_points.end() ? std::nullopt : std::optional(pointOf(found->place));
}

const RooflineChart::Point* RooflineChart::pointNear(const QPointF& position) const
{
    const auto distance = [&](const Point& point) { return QLineF(pointOf(point.place), position).length(); };
    const auto nearest = std::ranges::min_element(m_points, {}, distance);
    return nearest != m_points.end() && distance(*nearest) <= kWide ? &*nearest : nullptr;
}

bool RooflineChart::viewportEvent(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return StyledChart::viewportEvent(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString tip;
    if (const Point* point = pointNear(help->pos())) {
        const OperatorRow& row = m_listing->rows[point->row];
        tip = plainTip(elideMiddle(operatorRowName(*m_listing, row) + ' ' + operatorRowInputs(row), 300) + '\n'
                       + rateText(row.teraflops().value_or(0)) + " TFLOP/s at " + rateText(row.intensity().value_or(0))
                       + " FLOPs per byte\n" + formatTime(row.time) + " in " + formatCount(row.calls.size(), "call"));
    }
    QToolTip::showText(help->globalPos(), tip, this);
    return true;
}

void RooflineChart::mousePressEvent(QMouseEvent* event)
{
    const Point* point = pointNear(event->position());
    if (!point || event->button() != Qt::LeftButton)
        return event->ignore();
    emit rowChosen(point->row);
}

} // namespace ringfire::ui
