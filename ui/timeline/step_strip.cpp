#include "ui/timeline/step_strip.h"

#include "core/base/time_range.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace ringfire::ui {
namespace {

const JobStep& longestStepOf(std::span<const JobStep> steps)
{
    return *std::ranges::max_element(steps, {}, &JobStep::time);
}

} // namespace

StepStrip::StepStrip(TimelineCanvas& canvas)
    : m_canvas(canvas)
{
    setAccessibleName(tr("Steps"));
    setFont(TimelinePainter::font());
    connect(&canvas, &ZoomCanvas::rangeChanged, this, qOverload<>(&QWidget::update));
    connect(&canvas, &TimelineCanvas::tracksChanged, this, [this] {
        setFixedWidth(m_canvas.geometryOfView().gutter);
        setCursor(m_canvas.steps().empty() ? Qt::ArrowCursor : Qt::PointingHandCursor);
        setAccessibleDescription(caption());
        update();
    });
}

QString StepStrip::caption() const
{
    const std::span<const JobStep> steps = m_canvas.steps();
    if (steps.empty())
        return tr("No steps recorded");
    QString count = qs(formatCount(steps.size(), "step"));
    const std::optional<Nanos> longest = longestStepOf(steps).time;
    if (!longest)
        return count;
    return (steps.size() == 1 ? tr("%1 of %2") : tr("%1, up to %2")).arg(count, qs(formatTime(*longest)));
}

QRectF StepStrip::plot() const
{
    constexpr double kWidestBar = 2.0 * kMargin;
    QRectF area = QRectF(rect()).adjusted(kMargin, fontMetrics().height() + kTight, -kMargin, -kTight);
    area.setWidth(
        std::clamp(kWidestBar * static_cast<double>(m_canvas.steps().size()), 1.0, std::max(area.width(), 1.0)));
    return area;
}

std::size_t StepStrip::barCount() const
{
    return std::min(m_canvas.steps().size(), static_cast<std::size_t>(std::max(plot().width() / 2, 1.0)));
}

std::span<const JobStep> StepStrip::stepsOfBar(std::size_t bar) const
{
    const std::span<const JobStep> steps = m_canvas.steps();
    const std::size_t first = bar * steps.size() / barCount();
    return steps.subspan(first, (bar + 1) * steps.size() / barCount() - first);
}

QRectF StepStrip::slotOf(std::size_t bar) const
{
    const QRectF area = plot();
    const double width = area.width() / static_cast<double>(barCount());
    const double left = std::round(area.left() + static_cast<double>(bar) * width);
    const double right = std::round(area.left() + static_cast<double>(bar + 1) * width);
    const int gap = width >= kMargin ? 2 : static_cast<int>(width >= kTight);
    return {left, area.top(), right - left - gap, area.height()};
}

const JobStep* StepStrip::stepAt(double x) const
{
    const double share = (x - plot().left()) / plot().width();
    if (m_canvas.steps().empty() || share < 0 || share >= 1)
        return nullptr;
    return &longestStepOf(stepsOfBar(static_cast<std::size_t>(share * static_cast<double>(barCount()))));
}

void StepStrip::showNext(int direction)
{
    const std::span<const JobStep> steps = m_canvas.steps();
    if (steps.empty())
        return;
    // By the middles of the steps, since one whose GPU lags reaches far into the next.
    const TimeRange view = m_canvas.timesInView();
    const auto distance = [&](const JobStep& step) {
        return std::abs(step.range.start + step.finish - view.start - view.end);
    };
    const std::ptrdiff_t nearest = std::ranges::min_element(steps, {}, distance) - steps.begin();
    const std::ptrdiff_t next = m_canvas.span() == 1 ? (direction > 0 ? 0 : std::ssize(steps)) : nearest + direction;
    m_canvas.zoomTo(steps[static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(next, 0, std::ssize(steps) - 1))]);
}

void StepStrip::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setPen(colorOf(Ink::Dim));
    const int room = width() - kMargin - kTight;
    painter.drawText(QRect(kMargin, 0, room, fontMetrics().height()), Qt::AlignVCenter,
                     fontMetrics().elidedText(caption(), Qt::ElideRight, room));
    if (m_canvas.steps().empty())
        return;
    const auto longest = static_cast<double>(std::max<Nanos>(longestStepOf(m_canvas.steps()).time.value_or(0), 1));
    const TimeRange view = m_canvas.timesInView();
    for (std::size_t bar = 0; bar < barCount(); ++bar) {
        const std::span<const JobStep> own = stepsOfBar(bar);
        const JobStep& step = longestStepOf(own);
        // A step that only touches the margin of the view does not count as seen.
        const Nanos seen = lengthOf(overlapOf(view, {own.front().range.start, own.back().range.end}));
        const bool inView = seen > std::min(lengthOf(view), lengthOf(step.range)) / 4;
        const QColor color = colorOf(inView ? Ink::Compute : Ink::Idle);
        const QRectF slot = slotOf(bar);
        if (!step.time) {
            painter.setPen(QPen(color, 1, Qt::DotLine));
            painter.drawRect(slot.adjusted(0, 0, -1, -1));
            continue;
        }
        const double high = std::max(1.0, slot.height() * static_cast<double>(*step.time) / longest);
        painter.fillRect(slot.adjusted(0, slot.height() - high, 0, 0), color);
    }
}

void StepStrip::mousePressEvent(QMouseEvent* event)
{
    if (const JobStep* step = stepAt(event->position().x()))
        m_canvas.zoomTo(*step);
    m_canvas.setFocus();
}

bool StepStrip::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const JobStep* step = stepAt(help->x());
    QToolTip::showText(help->globalPos(), step ? tipOfStep(*step) : QString(), this);
    return true;
}

} // namespace ringfire::ui
