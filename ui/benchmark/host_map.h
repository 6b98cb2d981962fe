#pragma once

#include "core/runs/hosts/host_survey.h"
#include "ui/widgets/chart_legend.h"

namespace ringfire::ui {

/// The pairs of a sweep as a square of cells. A pair that is not fine stays in sight however small the cells are.
class HostMap : public QWidget {
    Q_OBJECT
public:
    HostMap();

    /// `sweep` is one of pairs, or null. The magnification stays while the number of members does.
    void setSweep(std::shared_ptr<const HostSweep> sweep);
    /// A place in the sweep's groups.
    void setChosen(std::optional<std::size_t> pair);
    [[nodiscard]] QList<ChartLegend::Entry> legend() const;
    /// Of two places in the sweep's members.
    [[nodiscard]] QRectF cellAt(std::size_t row, std::size_t column) const;
    /// Plain text; empty outside the cells.
    [[nodiscard]] QString tipAt(const QPointF& position) const;

signals:
    void pairClicked(std::size_t pair);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    using Place = std::pair<std::size_t, std::size_t>;

    void arrange();
    void moveTo(const QPointF& corner);
    [[nodiscard]] double cellSize() const;
    /// The members whose cells are in view along one side, from the first to past the last.
    [[nodiscard]] Place inView(double corner) const;
    [[nodiscard]] QRectF markAt(std::size_t row, std::size_t column) const;
    [[nodiscard]] std::optional<std::size_t> pairAt(const Place& place) const;
    [[nodiscard]] std::optional<Place> placeAt(const QPointF& position) const;
    void drawCells(QPainter& painter) const;
    void drawCell(QPainter& painter, const QRectF& cell, const SurveyedGroup* pair) const;
    void drawNames(QPainter& painter, Qt::Orientation side) const;

    std::shared_ptr<const HostSweep> m_sweep;
    std::vector<std::size_t> m_faults; ///< the pairs that are not fine, the failed ones last
    QStringList m_shortNames; ///< without what all names begin with
    std::optional<std::size_t> m_chosen;
    QRectF m_square;
    bool m_turnsNames = false;
    double m_magnification = 1;
    QPointF m_corner; ///< of the view, in cells
    QPointF m_grip;
};

} // namespace ringfire::ui
