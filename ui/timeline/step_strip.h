#pragma once

#include "ui/timeline/timeline_canvas.h"

namespace ringfire::ui {

/// A bar for each step, as high as the step is long, on an axis of their numbers. Those in view are marked, and a
/// click zooms to one.
class StepStrip : public QWidget {
    Q_OBJECT
public:
    explicit StepStrip(TimelineCanvas& canvas);

    /// Zooms to the step after or before the one in the middle of the view.
    void showNext(int direction);
    /// Where a bar can reach. With more steps than room, a bar stands for the longest of several.
    [[nodiscard]] QRectF slotOf(std::size_t bar) const;

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] QRectF plot() const;
    [[nodiscard]] std::size_t barCount() const;
    [[nodiscard]] std::span<const JobStep> stepsOfBar(std::size_t bar) const;
    [[nodiscard]] const JobStep* stepAt(double x) const;
    [[nodiscard]] QString caption() const;

    TimelineCanvas& m_canvas;
};

} // namespace ringfire::ui
