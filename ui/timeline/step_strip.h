#pragma once

#include "ui/timeline/timeline_canvas.h"

namespace ringfire::ui {

/// A bar for each step, as high as the step is long. Those in view are marked, and a click zooms to one.
class StepStrip : public QWidget {
    Q_OBJECT
public:
    StepStrip(const TimelineStore& store, TimelineCanvas& canvas, QWidget* parent = nullptr);

    /// Zooms to the step after or before the one in the middle of the view.
    void showNext(int direction);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    [[nodiscard]] std::span<const JobStep> steps() const;
    [[nodiscard]] QRectF plot() const;
    /// With more steps than room, a bar stands for the longest of several.
    [[nodiscard]] std::size_t barCount() const;
    [[nodiscard]] std::span<const JobStep> stepsOfBar(std::size_t bar) const;
    [[nodiscard]] const JobStep* stepAt(double x) const;

    const TimelineStore& m_store;
    TimelineCanvas& m_canvas;
};

} // namespace ringfire::ui
