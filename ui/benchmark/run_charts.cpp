#include "ui/benchmark/run_charts.h"

#include "core/model/recording.h"
#include "core/runs/run_series.h"
#include "ui/common/line_chart.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/chart_legend.h"

#include <QGridLayout>

namespace ringfire::ui {
namespace {

using AxisScale = ChartAxis::Scale;
using KindAndType = std::pair<CollectiveKind, DataType>;

QString nameOfSeries(KindAndType series)
{
    return qs(collectiveName(series.first)) + ", " + qs(torchTypeName(dataTypeName(series.second)));
}

/// By the plan, so that colours and legend are settled before the rows arrive.
QList<KindAndType> seriesOfRun(const Run& run)
{
    QList<KindAndType> all;
    const auto add = [&](const auto& item) {
        if (item.bytes > 0 && !all.contains(KindAndType(item.kind, item.type)))
            all.emplace_back(item.kind, item.type);
    };
    std::ranges::for_each(run.plan.items, add);
    std::ranges::for_each(run.rows, add);
    return all;
}

QList<double> plannedSizes(const Run& run)
{
    QList<double> sizes;
    for (const PlanItem& item : run.plan.items) {
        if (item.bytes > 0)
            sizes << static_cast<double>(item.bytes);
    }
    return sizes;
}

} // namespace

RunCharts::RunCharts()
    : m_grid(new QGridLayout(this))
    , m_latency(new LineChart("Latency", ChartAxis::sizes(), ChartAxis::times(AxisScale::PowersOfTen)))
    , m_bandwidth(new LineChart("RunBandwidth", ChartAxis::sizes(), ChartAxis::bandwidths(AxisScale::FromZero)))
    , m_calls(new LineChart("AcrossReplays", ChartAxis::counts(tr("number")), ChartAxis::times(AxisScale::FromZero)))
    , m_legend(new ChartLegend("RunLegend"))
    , m_callLegend(new ChartLegend("CallLegend"))
{
    m_grid->setContentsMargins(0, 0, 0, kGap);
    m_grid->setSpacing(0);
    m_grid->addWidget(m_latency, 0, 0);
    m_grid->addWidget(m_bandwidth, 0, 1);
    m_grid->addWidget(m_legend, 1, 0, 1, 2, Qt::AlignTop);
    m_grid->setRowStretch(0, 3);
    m_grid->setColumnStretch(0, 1);
    m_grid->setColumnStretch(1, 1);
    arrange(false);
    // Either arrangement must be able to give way to the other.
    setMinimumSize(2 * m_latency->minimumWidth(), m_latency->minimumHeight() + 2 * rowHeight());
}

void RunCharts::arrange(bool inTwoRows)
{
    m_inTwoRows = inTwoRows;
    m_grid->removeWidget(m_calls);
    m_grid->removeWidget(m_callLegend);
    m_grid->addWidget(m_calls, inTwoRows ? 3 : 0, inTwoRows ? 0 : 2, 1, inTwoRows ? 2 : 1);
    m_grid->addWidget(m_callLegend, inTwoRows ? 4 : 1, inTwoRows ? 0 : 2, 1, inTwoRows ? 2 : 1, Qt::AlignTop);
    m_grid->setRowMinimumHeight(2, inTwoRows ? kMargin : 0);
    m_grid->setRowStretch(3, inTwoRows ? 2 : 0);
    m_grid->setColumnStretch(2, inTwoRows ? 0 : 1);
}

void RunCharts::resizeEvent(QResizeEvent*)
{
    if (const bool isTall = height() >= 17 * rowHeight(); isTall != m_inTwoRows)
        arrange(isTall);
}

void RunCharts::draw(const Run& run, const RunRow* row, bool inPlace, Theme theme)
{
    drawSizes(run, row, inPlace, theme);
    drawCalls(row, inPlace, theme);
}

void RunCharts::drawSizes(const Run& run, const RunRow* row, bool inPlace, Theme theme)
{
    // With more than this, only the chosen row's collective and type are drawn.
    constexpr qsizetype kMostSeries = 8;
    QList<KindAndType> drawn = seriesOfRun(run);
    const bool tooMany = drawn.size() > kMostSeries;
    if (tooMany)
        drawn = {row && row->bytes > 0 ? KindAndType(row->kind, row->type) : drawn.first()};

    const QString waiting =
        run.outcome == Outcome::Unfinished ? tr("No size is measured yet.") : tr("No size was measured.");
    LineChart::Contents latency{tr("Time of one call"), tr("by size"), waiting, {}, plannedSizes(run)};
    LineChart::Contents bandwidth{run.ranks() == 1 && !run.rows.empty() ? tr("Algorithm bandwidth")
                                                                        : tr("Bus bandwidth"),
                                  tr("GB/s"),
                                  waiting,
                                  {},
                                  latency.awaited};
    for (const SizeSeries& series : seriesBySize(run, inPlace)) {
        const qsizetype index = drawn.indexOf(KindAndType(series.kind, series.type));
        if (index < 0)
            continue;
        latency.lines << LineChart::Line{nameOfSeries(drawn[index]) + qs(series.variant)
                                             + (series.captured ? tr(", graph") : ""),
                                         chartColor(static_cast<std::size_t>(index), theme),
                                         series.captured ? LineChart::Stroke::Dashed : LineChart::Stroke::Solid};
        bandwidth.lines << latency.lines.last();
        for (const SizeSeries::Point& point : series.points) {
            latency.lines.last().points << QPointF(static_cast<double>(point.bytes), point.nanos);
            bandwidth.lines.last().points << QPointF(static_cast<double>(point.bytes), point.bandwidth);
        }
    }
    m_latency->setContents(latency, theme);
    m_bandwidth->setContents(bandwidth, theme);

    QList<ChartLegend::Entry> legend;
    for (const KindAndType& series : std::as_const(drawn))
        legend << ChartLegend::Entry{nameOfSeries(series), chartColor(static_cast<std::size_t>(legend.size()), theme)};
    if (run.plan.replays > 0)
        legend << ChartLegend::Entry{tr("eager"), {}, ChartLegend::Key::Line}
               << ChartLegend::Entry{tr("in a CUDA graph"), {}, ChartLegend::Key::Dashed};
    if (tooMany)
        legend << ChartLegend::Entry{tr("Choose a row to see another."), {}, ChartLegend::Key::None};
    m_legend->setEntries(legend);
}

void RunCharts::drawCalls(const RunRow* row, bool inPlace, Theme theme)
{
    constexpr std::size_t kReplayColumns = 1000;
    LineChart::Line fastest{tr("fastest rank"), blend(colorOf(Ink::Compute, theme), colorOf(Ink::Page, theme), 0.5F)};
    LineChart::Line slowest{tr("slowest rank"), blend(colorOf(Ink::Compute, theme), colorOf(Ink::Text, theme), 0.4F)};
    m_callLegend->setEntries({{slowest.name, slowest.color}, {fastest.name, fastest.color}});
    if (!row)
        return m_calls->setContents({tr("Each call"), {}, tr("No call is traced yet.")}, theme);
    for (const ReplayColumn& column : timesAcrossReplays(inPlace && row->inPlace ? *row->inPlace : row->outOfPlace,
                                                         row->captured ? row->perReplay : 1, kReplayColumns)) {
        fastest.points << QPointF(column.replay, static_cast<double>(column.least));
        slowest.points << QPointF(column.replay, static_cast<double>(column.most));
    }
    const QString size = row->bytes > 0 ? qs(formatWeight(row->bytes, Unit::Size)) + ' ' : QString();
    m_calls->setContents({row->captured ? tr("Each call, by replay") : tr("Each call"),
                          size + qs(collectiveName(row->kind)),
                          tr("No call of this row was traced."),
                          {fastest, slowest}},
                         theme);
}

} // namespace ringfire::ui
