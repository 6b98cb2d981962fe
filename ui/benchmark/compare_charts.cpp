#include "ui/benchmark/compare_charts.h"

#include "core/report/runs_report.h"
#include "ui/common/layouts.h"
#include "ui/common/line_chart.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/chart_legend.h"

#include <QtWidgets>

#include <algorithm>

namespace ringfire::ui {
namespace {

using ChartLine = LineChart::Line;
/// By the colour of their side, and their names. Those with hollow marks come last, and so lie on top.
using ChartLines = std::map<std::tuple<LineChart::Mark, QRgb, QString>, ChartLine>;

ChartLine styleOfRow(const Recording& side, const RecordedRun& run, const RecordedRow& row, const QColor& color)
{
    const std::string variant = runVariant(run);
    const QString name = qs(side.name + ", " + run.label() + (variant.empty() ? "" : ", " + variant)
                            + (row.dtype.empty() ? "" : ", " + typeText(row)));
    return {name, color, row.graph == true ? LineChart::Stroke::Dashed : LineChart::Stroke::Solid};
}

ChartLine& lineLike(ChartLines& lines, const ChartLine& style)
{
    return lines.try_emplace({style.mark, style.color.rgb(), style.name}, style).first->second;
}

void addMeasurements(const Recording& side, std::optional<CollectiveKind> kind, const QColor& color,
                     ChartLines& latency, ChartLines& bandwidth)
{
    for (const RecordedRun& run : side.runs) {
        for (const RecordedRow& row : run.rows) {
            if (run.kind != kind || !row.time || row.bytes <= 0)
                continue;
            const auto add = [&](ChartLines& lines, const auto& figure) {
                ChartLine& line = lineLike(lines, styleOfRow(side, run, row, color));
                line.points << QPointF(static_cast<double>(row.bytes), figure(row.time->nanos));
                line.lows << QPointF(static_cast<double>(row.bytes), figure(row.time->low()));
                line.highs << QPointF(static_cast<double>(row.bytes), figure(row.time->high()));
            };
            add(latency, [](double nanos) { return nanos; });
            if (run.busBandwidth(row.bytes, row.time->nanos) > 0)
                add(bandwidth, [&](double nanos) { return *run.busBandwidth(row.bytes, nanos); });
        }
    }
}

void addRatios(const Comparison& comparison, std::optional<CollectiveKind> kind, const QColor& color, ChartLines& lines)
{
    for (const ComparedRow& row : comparison.rows) {
        if (row.run->kind != kind || !row.ratio || row.row->bytes <= 0)
            continue;
        const QPointF point(static_cast<double>(row.row->bytes), *row.ratio);
        const ChartLine style = styleOfRow(*comparison.candidate, *row.run, *row.row, color);
        const auto mark = [&](LineChart::Mark hollow, const QString& why) {
            lineLike(lines, {style.name + " (" + why + ')', color, LineChart::Stroke::None, hollow}).points << point;
        };
        if (row.verdict == SpeedVerdict::NotComparable) {
            mark(LineChart::Mark::Diamond, qs(row.remark));
            continue;
        }
        lineLike(lines, style).points << point;
        if (row.base.interpolated || row.candidate.interpolated)
            mark(LineChart::Mark::Ring, QObject::tr("interpolated"));
    }
}

/// `guides` are levels to draw across them.
QList<ChartLine> finishedLines(const ChartLines& lines, const QList<std::pair<QString, double>>& guides, Theme theme)
{
    QList<ChartLine> list;
    for (const auto& [key, line] : lines) {
        list << line;
        for (QList<QPointF>* points : {&list.last().points, &list.last().lows, &list.last().highs})
            std::ranges::stable_sort(*points, {}, &QPointF::x);
    }
    for (const auto& [name, level] : guides) {
        if (!list.empty() && level > 0)
            list << ChartLine{name,
                              colorOf(Ink::Dim, theme),
                              LineChart::Stroke::Guide,
                              LineChart::Mark::None,
                              {{list.first().points.first().x(), level}}};
    }
    return list;
}

/// Only for what is drawn.
QList<ChartLegend::Entry> keysOfStrokes(const QList<ChartLine>& lines, bool hasLink)
{
    using Key = ChartLegend::Key;
    QList<ChartLegend::Entry> keys;
    const auto add = [&](const QString& name, Key key, const auto& applies) {
        if (std::ranges::any_of(lines, applies))
            keys << ChartLegend::Entry{name, {}, key};
    };
    add(QObject::tr("in a CUDA graph"), Key::Dashed,
        [](const ChartLine& line) { return line.stroke == LineChart::Stroke::Dashed; });
    add(hasLink ? QObject::tr("link and threshold") : QObject::tr("threshold"), Key::Dotted,
        [](const ChartLine& line) { return line.stroke == LineChart::Stroke::Guide; });
    add(QObject::tr("interpolated"), Key::Ring,
        [](const ChartLine& line) { return line.mark == LineChart::Mark::Ring; });
    add(QObject::tr("not comparable"), Key::Diamond,
        [](const ChartLine& line) { return line.mark == LineChart::Mark::Diamond; });
    add(QObject::tr("shaded: fastest call to p95"), Key::None,
        [](const ChartLine& line) { return line.lows != line.highs; });
    return keys;
}

} // namespace

CompareCharts::CompareCharts()
    : m_latency(new LineChart("CompareLatency", ChartAxis::sizes(), ChartAxis::times(ChartAxis::Scale::PowersOfTen)))
    , m_bandwidth(
          new LineChart("CompareBandwidth", ChartAxis::sizes(), ChartAxis::bandwidths(ChartAxis::Scale::PowersOfTen)))
    , m_ratio(new LineChart("CompareRatio", ChartAxis::sizes(), ChartAxis::ratios()))
    , m_legend(new ChartLegend("CompareLegend"))
{
    auto* row = new QHBoxLayout;
    for (LineChart* chart : {m_latency, m_bandwidth, m_ratio})
        row->addWidget(chart, 1);
    layOutColumn(this, {0, 0, 0, kGap}, 0, {{row, 1}, m_legend});
}

void CompareCharts::draw(const CompareStore::Result& result, const CompareOptions& options,
                         std::optional<CollectiveKind> kind, Theme theme)
{
    ChartLines latency;
    ChartLines bandwidth;
    ChartLines ratio;
    QList<ChartLegend::Entry> legend;
    for (std::size_t index = 0; result.base && index <= result.comparisons.size(); ++index) {
        const Recording& side = index == 0 ? *result.base : *result.comparisons[index - 1].candidate;
        const QColor color = chartColor(index, theme);
        legend << ChartLegend::Entry{qs(elideMiddle(printable(side.name), 60)) + (index == 0 ? tr(" (baseline)") : ""),
                                     color};
        addMeasurements(side, kind, color, latency, bandwidth);
        if (index > 0)
            addRatios(result.comparisons[index - 1], kind, color, ratio);
    }
    const double share = options.thresholdPercent / 100;
    m_latency->setContents({tr("Time of one call"), kind ? qs(collectiveName(*kind)) : QString(),
                            tr("No size has a time."), finishedLines(latency, {}, theme)},
                           theme);
    m_bandwidth->setContents({tr("Bus bandwidth"), tr("GB/s"),
                              tr("This needs a known collective on at least two ranks."),
                              finishedLines(bandwidth, {{tr("link"), options.linkGigabytes.value_or(0)}}, theme)},
                             theme);
    m_ratio->setContents(
        {tr("Time relative to the baseline"),
         {},
         result.comparisons.empty() ? tr("There is no candidate yet.") : tr("No size has a time on both sides."),
         finishedLines(ratio, {{tr("slower above"), 1 + share}, {tr("faster below"), 1 - share}}, theme)},
        theme);
    m_legend->setEntries(legend
                         + keysOfStrokes(m_latency->lines() + m_bandwidth->lines() + m_ratio->lines(),
                                         options.linkGigabytes.has_value()));
}

} // namespace ringfire::ui
