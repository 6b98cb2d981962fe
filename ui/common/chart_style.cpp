#include "ui/common/chart_style.h"

#include "core/report/runs_report.h"
#include "ui/common/labels.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QAbstractSeries>
#include <QGraphicsLayout>
#include <QLocale>
#include <QRegularExpression>
#include <QValueAxis>

#include <cmath>

namespace ringfire::ui {
namespace {

/// The least of 1, 2 and 5 times a power of ten that is at least `rough`.
double roundStep(double rough)
{
    const double decade = std::pow(10, std::floor(std::log10(rough)));
    for (const double factor : {1, 2, 5}) {
        if (rough <= factor * decade)
            return factor * decade;
    }
    return 10 * decade;
}

ChartAxis axisOfUnit(ChartAxis::Scale scale, Unit unit)
{
    const auto exact = [unit](double value) { return qs(formatWeight(std::llround(value), unit)); };
    const auto round = [exact](double value) {
        static const QRegularExpression kIdleZeros(R"((\.\d*?[1-9])0+(?= )|\.0+(?= ))");
        return value == 0 ? QString("0") : exact(value).replace(kIdleZeros, "\\1");
    };
    return {scale, round, exact, 1};
}

QString plainNumber(double value)
{
    constexpr int kDigits = 6;
    return QLocale::c().toString(QString::number(value, 'g', kDigits).toDouble(), 'f', QLocale::FloatingPointShortest);
}

double valueOn(const ChartAxis& axis, double place)
{
    if (axis.scale == ChartAxis::Scale::FromZero)
        return place;
    return std::pow(axis.scale == ChartAxis::Scale::PowersOfTwo ? 2 : 10, place);
}

/// Labels at `factors` times the powers of ten, for values that lie within a decade or two.
AxisTicks ticksInDecades(const ChartAxis& axis, double least, double most, const QList<double>& factors)
{
    AxisTicks ticks;
    const auto isComplete = [&] { return ticks.labels.size() >= 2 && ticks.to >= most; };
    for (int power = static_cast<int>(std::floor(least)); !isComplete(); ++power) {
        for (qsizetype i = 0; i < factors.size() && !isComplete(); ++i) {
            const double value = factors[i] * std::pow(10, power);
            ticks.to = axis.placeOf(value);
            if (ticks.to <= least)
                ticks.labels.clear();
            ticks.labels.emplace_back(ticks.to, axis.tick(value));
        }
    }
    ticks.from = ticks.labels.first().first;
    return ticks;
}

/// The finest that have room.
std::optional<AxisTicks> ticksBetweenPowers(const ChartAxis& axis, double least, double most, int count)
{
    if (axis.scale != ChartAxis::Scale::PowersOfTen)
        return std::nullopt;
    // The labels of the first are as little as 0.08 of a decade apart, and those of the second 0.3.
    for (const auto& [factors, closest] : {std::pair(QList<double>{1, 1.2, 1.5, 2, 3, 5, 8}, 0.08), {{1, 2, 5}, 0.3}}) {
        AxisTicks ticks = ticksInDecades(axis, least, most, factors);
        if (ticks.to - ticks.from <= 1.2 * closest * count)
            return ticks;
    }
    return std::nullopt;
}

AxisTicks evenTicks(const ChartAxis& axis, double least, double most, int count)
{
    const bool isLinear = axis.scale == ChartAxis::Scale::FromZero;
    const double lowest = isLinear && axis.showsZero ? 0 : std::floor(least);
    const double step = isLinear ? roundStep(std::max({(most - lowest) / count, axis.leastStep, 1e-9}))
                                 : std::max(1.0, std::ceil((std::ceil(most) - lowest) / count));
    const double from = isLinear ? std::floor(lowest / step) * step : lowest;
    // An axis of powers ends on a label only if that leaves little of it empty.
    const double labelled = from + std::ceil((most - from) / step) * step;
    const double end = isLinear || labelled - most <= (labelled - from) / 6 ? labelled : std::ceil(most);
    AxisTicks ticks{from, std::max(end, from + step)};
    for (int i = 0; i * step <= ticks.to - from + step / 1000; ++i)
        ticks.labels.emplace_back(from + i * step, axis.tick(valueOn(axis, from + i * step)));
    return ticks;
}

QFontMetrics tickMetrics()
{
    return QFontMetrics(fontOf(TextStyle::Small));
}

} // namespace

QColor chartColor(std::size_t index, Theme theme)
{
    constexpr std::array kLenders{"NET",     "ACTIVATION", "MEMCPY", "OPTIMIZER", "PARAMETER",
                                  "COMPILE", "EMBEDDING",  "STATS",  "BACKWARD",  "DATA"};
    return index < kLenders.size() ? *builtInColor(kLenders[index], theme) : seriesColor(index);
}

ChartAxis ChartAxis::sizes()
{
    return axisOfUnit(Scale::PowersOfTwo, Unit::Size);
}

ChartAxis ChartAxis::times(Scale scale)
{
    return axisOfUnit(scale, Unit::Time);
}

ChartAxis ChartAxis::bandwidths(Scale scale)
{
    return {scale, plainNumber, [](double gigabytes) { return qs(bandwidthText(gigabytes) + " GB/s"); }};
}

ChartAxis ChartAxis::ratios()
{
    const auto times = [](double ratio) { return plainNumber(QString::number(ratio, 'g', 3).toDouble()) + "×"; };
    return {Scale::PowersOfTen, times, times};
}

ChartAxis ChartAxis::counts(const QString& noun)
{
    return {Scale::FromZero, plainNumber, [noun](double count) { return noun + ' ' + plainNumber(std::floor(count)); },
            1};
}

double ChartAxis::placeOf(double value) const
{
    if (scale == Scale::FromZero)
        return value;
    return scale == Scale::PowersOfTwo ? std::log2(value) : std::log10(value);
}

AxisTicks AxisTicks::around(const ChartAxis& axis, double least, double most, int count)
{
    AxisTicks ticks = ticksBetweenPowers(axis, least, most, count).value_or(evenTicks(axis, least, most, count));
    // Marks at the very ends must be whole.
    const double margin = (ticks.to - ticks.from) / 40;
    ticks.from -= margin;
    ticks.to += margin;
    return ticks;
}

AxisTicks AxisTicks::within(double from, double to, double unit, const QString& unitName, int count)
{
    const double step = roundStep(std::max(1.0, (to - from) / std::max(count, 1)) / unit);
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
    AxisTicks ticks{from, to};
    for (auto i = std::llround(std::ceil(from / unit / step)); static_cast<double>(i) * step * unit <= to; ++i) {
        const double value = static_cast<double>(i) * step;
        const QString number = QLocale(QLocale::English).toString(value, 'f', decimals);
        ticks.labels.emplace_back(value * unit, i == 0 ? "0" : (number + ' ' + unitName).trimmed());
    }
    return ticks;
}

StyledChart::StyledChart()
{
    setAcceptDrops(false);
    viewport()->setAcceptDrops(false);
    setFrameShape(QFrame::NoFrame);
    setViewportUpdateMode(FullViewportUpdate);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMinimumSize(8 * kWide, 6 * rowHeight());
    // Its own legend cuts names short instead of wrapping.
    chart()->legend()->hide();
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    chart()->setMargins({});
    chart()->setBackgroundVisible(false);
    restart(currentTheme(), 0);
}

void StyledChart::restart(Theme theme, double above)
{
    m_theme = theme;
    m_across = m_down = {};
    chart()->removeAllSeries();
    for (QAbstractAxis* axis : chart()->axes()) {
        chart()->removeAxis(axis);
        delete axis;
    }
    const int left = tickMetrics().horizontalAdvance("000 MiB") + kMargin + kTight;
    m_plot = QRectF(viewport()->rect()).adjusted(left, above, -kWide - kTight, -tickMetrics().height() - kMargin);
    chart()->setPlotArea(m_plot);
}

int StyledChart::ticksAcross() const
{
    return std::clamp(static_cast<int>(m_plot.width()) / tickMetrics().horizontalAdvance("000 MiB0"), 2, 10);
}

int StyledChart::ticksDown() const
{
    return std::clamp(static_cast<int>(m_plot.height()) / (tickMetrics().height() + kMargin + kTight), 2, 7);
}

void StyledChart::setAxes(const AxisTicks& x, const AxisTicks& y)
{
    m_across = x;
    m_down = y;
    for (const auto& [ticks, side] : {std::pair(&x, Qt::AlignBottom), {&y, Qt::AlignLeft}}) {
        auto* axis = new QValueAxis;
        axis->setRange(ticks->from, ticks->to);
        // Its own grid has a line at each end, and its labels stay away until the chart is next resized.
        axis->setVisible(false);
        chart()->addAxis(axis, side);
    }
}

void StyledChart::drawHeading(QPainter& painter, const QString& title, const QString& note) const
{
    drawTitleAndNote(painter, {0, 0, viewport()->width() - kGap, rowHeight()}, title, note);
}

void StyledChart::drawEmptyPlot(QPainter& painter, const QString& why) const
{
    const QRectF empty(QPointF(0.5, m_plot.top()), m_plot.bottomRight());
    painter.setFont(fontOf(TextStyle::Body));
    painter.setPen(colorOf(Ink::Dim, m_theme));
    painter.drawText(empty.adjusted(kMargin, 0, -kMargin, 0), Qt::AlignCenter | Qt::TextWordWrap, why);
    painter.setPen(colorOf(Ink::Border, m_theme));
    painter.drawRoundedRect(empty, kRadius, kRadius);
}

void StyledChart::addSeries(QAbstractSeries* series)
{
    chart()->addSeries(series);
    for (QAbstractAxis* axis : chart()->axes())
        series->attachAxis(axis);
}

QPointF StyledChart::pointOf(const QPointF& place) const
{
    const auto share = [](double at, const AxisTicks& axis) { return (at - axis.from) / (axis.to - axis.from); };
    return {m_plot.left() + share(place.x(), m_across) * m_plot.width(),
            m_plot.bottom() - share(place.y(), m_down) * m_plot.height()};
}

void StyledChart::drawBackground(QPainter* painter, const QRectF& rect)
{
    painter->fillRect(rect, colorOf(Ink::Page, m_theme));
    const QRect area = m_plot.toRect();
    const QColor border = colorOf(Ink::Border, m_theme);
    const QColor faint = blend(border, colorOf(Ink::Page, m_theme), 0.55F);
    const int line = tickMetrics().height();
    painter->setFont(fontOf(TextStyle::Small));
    painter->setPen(colorOf(Ink::Dim, m_theme));
    for (const auto& [place, label] : std::as_const(m_across.labels)) {
        const auto x = static_cast<int>(pointOf({place, 0}).x());
        painter->fillRect(x, area.top(), 1, area.height(), faint);
        painter->drawText(QRect(x - 1, area.bottom() + kTight + 2, 2, line), Qt::AlignCenter | Qt::TextDontClip, label);
    }
    for (const auto& [place, label] : std::as_const(m_down.labels)) {
        const auto y = static_cast<int>(pointOf({0, place}).y());
        painter->fillRect(area.left(), y, area.width(), 1, border);
        painter->drawText(QRect(0, y - line / 2, area.left() - kGap, line),
                          Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, label);
    }
}

} // namespace ringfire::ui
