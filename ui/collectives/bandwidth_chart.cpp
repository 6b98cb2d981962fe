#include "ui/collectives/bandwidth_chart.h"

#include "ui/common/layouts.h"
#include "ui/common/line_chart.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/chart_legend.h"

namespace ringfire::ui {
namespace {

using RowSpeed = std::optional<double> CollectiveRow::*;

/// Bus bandwidth, unless most rows lack the size of their group.
RowSpeed speedToChart(const std::vector<CollectiveRow>& rows)
{
    const auto countKnown = [&](RowSpeed speed) {
        return std::ranges::count_if(rows, [&](const CollectiveRow& row) { return (row.*speed).has_value(); });
    };
    const bool onBus = 2 * countKnown(&CollectiveRow::busBandwidth) >= countKnown(&CollectiveRow::algorithmBandwidth);
    return onBus ? &CollectiveRow::busBandwidth : &CollectiveRow::algorithmBandwidth;
}

} // namespace

BandwidthChart::BandwidthChart()
    : m_chart(new LineChart("BandwidthBySize", ChartAxis::sizes(), ChartAxis::bandwidths(ChartAxis::Scale::FromZero)))
    , m_legend(new ChartLegend("BandwidthLegend"))
{
    layOutColumn(this, {}, 0, {{m_chart, 1}, m_legend});
    connect(m_chart, &LineChart::pointClicked, this,
            [this](qsizetype line, qsizetype point) { emit rowChosen(m_rows[line][point]); });
}

void BandwidthChart::showRows(const std::vector<CollectiveRow>& rows, Theme theme)
{
    constexpr std::size_t kMostPoints = 400; // more paint slowly
    const RowSpeed speed = speedToChart(rows);
    std::map<CollectiveKind, QList<std::size_t>> byKind;
    std::size_t drawn = 0;
    for (std::size_t i = 0; i < rows.size() && drawn < kMostPoints; ++i) {
        if (rows[i].*speed && rows[i].kind && rows[i].bytes > 0) {
            byKind[*rows[i].kind] << i;
            ++drawn;
        }
    }
    LineChart::Contents contents{.title = speed == &CollectiveRow::busBandwidth ? tr("Bus bandwidth")
                                                                                : tr("Algorithm bandwidth"),
                                 .note = tr("GB/s, by size"),
                                 .whenEmpty = tr("No call has both a size and a time.")};
    QList<ChartLegend::Entry> legend;
    m_rows.clear();
    for (const auto& [kind, places] : byKind) {
        LineChart::Line line{qs(collectiveName(kind)), chartColor(toIndex(kind), theme), LineChart::Stroke::None};
        for (const std::size_t i : places)
            line.points << QPointF(static_cast<double>(*rows[i].bytes), *(rows[i].*speed));
        contents.lines << line;
        legend << ChartLegend::Entry{line.name, line.color};
        m_rows << places;
    }
    if (drawn > 0 && drawn < rows.size())
        legend << ChartLegend::Entry{
            tr("%1 left out").arg(qs(formatCount(rows.size() - drawn, "row"))), {}, ChartLegend::Key::None};
    m_chart->setContents(contents, theme);
    m_legend->setEntries(legend);
}

void BandwidthChart::markRow(std::optional<std::size_t> row)
{
    m_chart->setChosen({});
    for (qsizetype line = 0; row && line < m_rows.size(); ++line) {
        if (const qsizetype point = m_rows[line].indexOf(*row); point >= 0)
            m_chart->setChosen(m_chart->lines()[line].points[point]);
    }
}

} // namespace ringfire::ui
