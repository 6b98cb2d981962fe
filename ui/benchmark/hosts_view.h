#pragma once

#include "core/runs/hosts/host_survey.h"
#include "ui/benchmark/sweep_page.h"

namespace ringfire::ui {

class ChartLegend;
class FittedTable;
class HostMap;

/// One sweep over hosts or GPUs: its heat map, if it is of pairs, and its groups from the worst.
class HostsView : public SweepPage {
    Q_OBJECT
public:
    explicit HostsView(View& owner);

    /// It must have a sweep.
    void setSurvey(std::shared_ptr<const HostSurvey> survey);

private:
    void showChoice(std::size_t choice) override;

    std::shared_ptr<const HostSurvey> m_survey;
    std::vector<std::size_t> m_groupOfRow;
    QWidget* m_mapPane;
    HostMap* m_map;
    ChartLegend* m_legend;
    FittedTable* m_groups;
};

} // namespace ringfire::ui
