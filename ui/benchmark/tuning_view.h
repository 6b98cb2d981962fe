#pragma once

#include "core/runs/tuning/tuning.h"
#include "ui/benchmark/sweep_page.h"

namespace ringfire::ui {

class ChartLegend;
class FittedTable;
class LineChart;

/// Which algorithm and protocol wins at each size of one collective, and what it saves.
class TuningView : public SweepPage {
    Q_OBJECT
public:
    explicit TuningView(View& owner);

    /// It must have a series.
    void setSurvey(std::shared_ptr<const TuningSurvey> survey);

private:
    void showChoice(std::size_t choice) override;
    void drawCharts(const TunedSeries& series);

    std::shared_ptr<const TuningSurvey> m_survey;
    LineChart* m_gains;
    LineChart* m_times;
    ChartLegend* m_legend;
    FittedTable* m_winners;
};

} // namespace ringfire::ui
