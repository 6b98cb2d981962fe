#include "ui/panels/histogram_plot.h"

#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {

HistogramPlot::HistogramPlot()
{
    setObjectName("Durations");
    setAccessibleName(tr("Histogram of the calls' durations"));
    setFont(fontOf(TextStyle::Small));
    setFixedHeight(2 * rowHeight() + 2 * kGap);
}

void HistogramPlot::setHistogram(Histogram histogram, std::optional<Nanos> marked)
{
    m_histogram = std::move(histogram);
    m_marked = marked;
    update();
}

QString HistogramPlot::describeBin(std::size_t bin) const
{
    return tr("%1 from %2 to %3")
        .arg(qs(formatCount(m_histogram.counts[bin], "call")), qs(formatTime(m_histogram.edges[bin])),
             qs(formatTime(m_histogram.edges[bin + 1])));
}

bool HistogramPlot::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip || m_histogram.counts.empty())
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto x = static_cast<std::size_t>(std::clamp(help->pos().x(), 0, width() - 1));
    QToolTip::showText(help->globalPos(),
                       describeBin(x * m_histogram.counts.size() / static_cast<std::size_t>(width())), this);
    return true;
}

void HistogramPlot::paintEvent(QPaintEvent*)
{
    constexpr double kLowestBar = 2;
    const std::vector<std::size_t>& counts = m_histogram.counts;
    if (counts.empty())
        return;
    QPainter painter(this);
    const QRect area = contentsRect();
    const int foot = area.bottom() - fontMetrics().height() - 1;
    const auto tallest = static_cast<double>(std::ranges::max(counts));
    const auto leftOf = [&](std::size_t bin) {
        return static_cast<int>(bin * static_cast<std::size_t>(width()) / counts.size());
    };
    painter.fillRect(0, foot, width(), 1, colorOf(Ink::Border));
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        if (counts[bin] == 0)
            continue;
        const int bar = qRound(std::max(kLowestBar, (foot - area.top()) * static_cast<double>(counts[bin]) / tallest));
        const bool isMarked = m_marked && m_histogram.binOf(*m_marked) == bin;
        painter.fillRect(leftOf(bin), foot - bar, leftOf(bin + 1) - leftOf(bin) - 1, bar,
                         colorOf(isMarked ? Ink::Accent : Ink::Compute));
    }
    painter.setPen(colorOf(Ink::Dim));
    painter.drawText(area, Qt::AlignBottom | Qt::AlignLeft, qs(formatWeight(m_histogram.edges.front(), Unit::Time)));
    painter.drawText(area, Qt::AlignBottom | Qt::AlignRight, qs(formatWeight(m_histogram.edges.back(), Unit::Time)));
    painter.drawText(area, Qt::AlignBottom | Qt::AlignHCenter,
                     m_histogram.isLogarithmic ? tr("calls by duration, log scale") : tr("calls by duration"));
}

} // namespace ringfire::ui
