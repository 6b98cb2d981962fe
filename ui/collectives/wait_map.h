#pragma once

#include "core/analysis/job/wait_grid.h"

#include <QWidget>

namespace ringfire::ui {

/// A heat map of wait: a row for each rank and a column for each collective, under the steps they are in.
class WaitMap : public QWidget {
    Q_OBJECT
public:
    WaitMap();

    void showGrid(std::shared_ptr<const JobAnalysis> job, WaitGrid grid);
    /// What the cells are.
    [[nodiscard]] QString caption() const;
    [[nodiscard]] QRect rectOf(std::size_t rank, std::size_t column) const;

signals:
    void callChosen(ringfire::CallId call);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Spot {
        std::size_t rank = 0;
        std::size_t column = 0;
    };

    [[nodiscard]] QRect area() const;
    [[nodiscard]] std::optional<Spot> spotAt(QPoint point) const;
    [[nodiscard]] std::string describe(Spot spot) const;
    /// The call of the first rank that takes part.
    [[nodiscard]] const Collective& callIn(std::size_t column) const;
    [[nodiscard]] bool marksTheLast() const;
    void paintNothing(QPainter& painter) const;
    void paintCells(QPainter& painter) const;
    void paintRanks(QPainter& painter) const;
    void paintColumns(QPainter& painter) const;
    void paintSteps(QPainter& painter) const;
    void paintScale(QPainter& painter) const;
    void choose(Spot spot);

    std::shared_ptr<const JobAnalysis> m_job;
    WaitGrid m_grid;
    Spot m_cursor;
};

} // namespace ringfire::ui
