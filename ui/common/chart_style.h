#pragma once

#include "core/rules/palette.h"

#include <QChartView>

#include <functional>

// What all charts share: their colours, their axes and the words on them.

namespace ringfire::ui {

/// For a numbered series that is no domain. The first few can be told apart by the colour-blind too.
QColor chartColor(std::size_t index, Theme theme);

/// How the values of one quantity are spread along an axis, and how they are written.
struct ChartAxis {
    enum class Scale : std::uint8_t { FromZero, PowersOfTwo, PowersOfTen };

    static ChartAxis sizes();
    static ChartAxis times(Scale scale);
    /// In GB/s, which the chart's title has to say.
    static ChartAxis bandwidths(Scale scale);
    static ChartAxis ratios();
    /// Whole numbers of `noun`.
    static ChartAxis counts(const QString& noun);

    /// Qt's own logarithmic axis prints bare numbers, so values are placed by hand on a labelled linear one.
    [[nodiscard]] double placeOf(double value) const;

    Scale scale = Scale::FromZero;
    std::function<QString(double)> tick; ///< for a round value: "4 KiB"
    std::function<QString(double)> describe; ///< as tables write it: "4.00 KiB"
    double leastStep = 0; ///< between ticks, from zero
    bool showsZero = true; ///< if not, an even scale starts at the last tick before the values
};

/// The stretch of places that an axis shows, and its labels.
struct AxisTicks {
    double from = 0;
    double to = 1;
    QList<std::pair<double, QString>> labels;

    /// Widens a stretch of places to about `count` round values.
    static AxisTicks around(const ChartAxis& axis, double least, double most, int count);
    /// Keeps a stretch as it is, and labels at most about `count` round multiples of `unit` in it.
    static AxisTicks within(double from, double to, double unit, const QString& unitName, int count);
};

/// A chart whose plot stays where it is, whatever it comes to show.
class StyledChart : public QChartView {
public:
    StyledChart();

    /// Where a pair of places is drawn, in the viewport.
    [[nodiscard]] QPointF pointOf(const QPointF& place) const;

protected:
    void drawBackground(QPainter* painter, const QRectF& rect) override;

    /// Removes the series and the axes. The plot takes all but `above` pixels at the top and the room for the labels.
    void restart(Theme theme, double above);
    /// How many labels have room along each side of the plot.
    [[nodiscard]] int ticksAcross() const;
    [[nodiscard]] int ticksDown() const;
    void setAxes(const AxisTicks& x, const AxisTicks& y);
    /// After the axes are set.
    void addSeries(QAbstractSeries* series);
    /// The row above the plot. The note may be empty.
    void drawHeading(QPainter& painter, const QString& title, const QString& note) const;
    /// A frame in the plot's place, which says why there is nothing to draw.
    void drawEmptyPlot(QPainter& painter, const QString& why) const;

    [[nodiscard]] const QRectF& plot() const { return m_plot; }
    [[nodiscard]] Theme theme() const { return m_theme; }

private:
    Theme m_theme = Theme::Light;
    QRectF m_plot;
    AxisTicks m_across;
    AxisTicks m_down;
};

} // namespace ringfire::ui
