#pragma once

#include "core/analysis/operators/operator_listing.h"
#include "ui/common/chart_style.h"
#include "ui/widgets/chart_legend.h"

namespace ringfire::ui {

/// Each row's rate by its FLOPs for each byte, under the peaks of its GPU. A point's area follows its time.
class RooflineChart : public StyledChart {
    Q_OBJECT
public:
    RooflineChart();

    /// Null for nothing.
    void showListing(std::shared_ptr<const OperatorListing> listing, Theme theme);
    void markRow(std::optional<std::size_t> row);

    [[nodiscard]] QList<ChartLegend::Entry> legend() const;
    /// In the viewport. Nothing if the row has no point.
    [[nodiscard]] std::optional<QPointF> pointOfRow(std::size_t row) const;

signals:
    void rowChosen(std::size_t row);

protected:
    void drawForeground(QPainter* painter, const QRectF& rect) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct Point {
        std::size_t row = 0;
        QPointF place;
        int size = 0; ///< across, in pixels
        OperatorFamily family = OperatorFamily::Other;
    };

    void placePoints();
    void redraw(Theme theme);
    void addRoof(const Roof& roof);
    void addPoints();
    void labelRoofs(QPainter& painter) const;
    [[nodiscard]] const Point* pointNear(const QPointF& position) const;
    [[nodiscard]] QString whyEmpty() const;

    std::shared_ptr<const OperatorListing> m_listing;
    std::vector<Point> m_points; ///< the largest first
    std::vector<Roof> m_roofs; ///< those that a point lies under
    std::optional<std::size_t> m_marked;
    AxisTicks m_intensities;
    AxisTicks m_rates;
};

} // namespace ringfire::ui
