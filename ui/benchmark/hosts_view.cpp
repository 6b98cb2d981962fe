#include "ui/benchmark/hosts_view.h"

#include "core/report/runs/hosts_report.h"
#include "ui/benchmark/host_map.h"
#include "ui/common/layouts.h"
#include "ui/widgets/fitted_table.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {

HostsView::HostsView(View& owner)
    : SweepPage(owner, "Hosts", tr("Sweep"))
    , m_mapPane(new QWidget)
    , m_map(new HostMap)
    , m_legend(new ChartLegend("HostsLegend"))
    , m_groups(new FittedTable("HostGroups", tr("Groups, from the worst")))
{
    layOutColumn(m_mapPane, {}, kTight, {{m_map, 1}, m_legend});
    QSplitter* panes = splitter(Qt::Horizontal, {m_mapPane, m_groups});
    panes->setSizes({5200, 4800});
    setBody(panes);
    addReportExports("hosts", [this] { return [survey = m_survey] { return hostsReport(survey, false); }; });

    connect(m_groups, &TableView::currentRowChanged, this, [this] {
        const std::optional<std::size_t> row = m_groups->currentRow();
        m_map->setChosen(row && !m_mapPane->isHidden() ? std::optional(m_groupOfRow[*row]) : std::nullopt);
    });
    connect(m_map, &HostMap::pairClicked, this, [this](std::size_t pair) {
        m_groups->setCurrentRow(static_cast<std::size_t>(std::ranges::find(m_groupOfRow, pair) - m_groupOfRow.begin()));
    });
}

void HostsView::setSurvey(std::shared_ptr<const HostSurvey> survey)
{
    m_survey = std::move(survey);
    const std::vector<HostSweep>& sweeps = m_survey->sweeps;
    std::vector<std::string> titles;
    std::ranges::transform(sweeps, std::back_inserter(titles), sweepTitle);
    const auto first = std::ranges::max_element(sweeps, {}, [](const HostSweep& sweep) {
        return std::pair(sweep.groups.size() > 1, sweep.count(GroupVerdict::Fine) < sweep.groups.size());
    });
    offer(titles, static_cast<std::size_t>(first - sweeps.begin()));
}

void HostsView::showChoice(std::size_t choice)
{
    const HostSweep& sweep = m_survey->sweeps[choice];
    say(sweepHeadline(sweep), sweepFindings(sweep), surveyNotes(*m_survey));
    m_mapPane->setVisible(sweep.isOfPairs());
    m_map->setSweep(sweep.isOfPairs() ? std::shared_ptr<const HostSweep>(m_survey, &sweep) : nullptr);
    m_legend->setEntries(m_map->legend());
    const QSignalBlocker quiet(m_groups);
    m_groupOfRow = worstGroupsFirst(sweep);
    Table table = groupTable(m_survey, choice, m_groupOfRow);
    // Beside the map there is little room, and its tooltips have the rest.
    if (sweep.isOfPairs()) {
        table.column("Verdict").tip = table.column("Remark").tip;
        table = table.select({"Pair", "Bus GB/s", "Verdict"});
    }
    m_groups->setTable(table, {.centresTextAfterNumbers = true});
    m_groups->fitNames({sweep.isOfPairs() ? 0 : m_groups->header()->count() - 1});
}

} // namespace ringfire::ui
