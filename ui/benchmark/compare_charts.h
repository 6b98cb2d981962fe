#pragma once

#include "ui/benchmark/compare_store.h"

#include <QWidget>

namespace ringfire::ui {

class ChartLegend;
class LineChart;

/// Time, bus bandwidth and ratio by size, for one collective of the baseline and its candidates.
class CompareCharts : public QWidget {
public:
    CompareCharts();
    void draw(const CompareStore::Result& result, const CompareOptions& options, std::optional<CollectiveKind> kind,
              Theme theme);

private:
    LineChart* m_latency;
    LineChart* m_bandwidth;
    LineChart* m_ratio;
    ChartLegend* m_legend;
};

} // namespace ringfire::ui
