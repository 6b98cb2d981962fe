#include "core/bench/record/run_book.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ringfire::bench {

RunBook::RunBook(Run& run, std::function<void(const std::string&)> print, bool averagesGraphs)
    : m_run(run)
    , m_print(std::move(print))
    , m_averagesGraphs(averagesGraphs)
{
}

void RunBook::beginStage(const Stage& stage, bool isFirstCycle)
{
    m_stage = &stage;
    m_isFirstCycle = isFirstCycle;
    m_done = 0;
    if (!stage.isFirstRound)
        return;
    m_tallies.clear();
    m_refusal.clear();
    m_hasFailed = false;
    for (const RunRow& row : *stage.rows)
        m_tallies.emplace_back(row, m_run.ranks(), m_run.plan.average);
}

void RunBook::addShares(std::map<int, Run> shares)
{
    if (m_run.plan.overhead) {
        OverheadRow& row = m_run.overhead.emplace_back(shares.begin()->second.overhead.at(0));
        row.lost = 0;
        for (const auto& entry : shares)
            row.lost += entry.second.overhead.at(0).lost;
        return m_print(overheadLine(row));
    }
    std::map<int, RunRow> rows;
    for (auto& [rank, share] : shares)
        rows[rank] = std::move(share.rows.at(0));
    m_tallies.at(m_done).addRound(*m_stage->groups, m_stage->round, rows);
    if (m_isFirstCycle || m_stage->isLastRound)
        enter(m_done);
    if (m_stage->isLastRound)
        show(m_tallies[m_done].row());
    ++m_done;
}

void RunBook::addFailure(const std::vector<int>& group, std::size_t row, const std::string& why, bool isRefusal)
{
    m_refusal = why;
    if (!isRefusal) {
        m_hasFailed = true;
        const std::string failure = fmt::format("{}: {}", nameOfGroup(m_run, group), why);
        if (m_failures++ == 0)
            m_firstFailure = failure;
        m_print(fmt::format("# Failed on {}\n", failure));
    }
    for (; m_stage->hasGroups() && row < m_tallies.size(); ++row)
        m_tallies[row].addFailure(group, m_stage->round, why);
}

void RunBook::endStage()
{
    if (!m_stage->isLastRound)
        m_print(fmt::format("# Round {} has ended\n", m_stage->round));
    bool isRefused = false;
    for (std::size_t i = 0; i < m_tallies.size(); ++i) {
        const RunRow& row = m_tallies[i].row();
        if (m_tallies[i].hasTimes() || (m_hasFailed && m_stage->hasGroups())) {
            if (m_isFirstCycle || m_stage->isLastRound)
                enter(i);
            if (m_stage->isLastRound && i >= m_done)
                show(row);
        } else if (m_stage->isLastRound && m_isFirstCycle) {
            // An eager row and one in a graph each have an entry, as they have among the planned rows.
            m_run.refused.push_back({row.kind, row.type, row.bytes, row.groupSize, row.tuning, m_refusal});
            isRefused = true;
        }
    }
    if (isRefused && !m_hasFailed)
        m_print(fmt::format("# Refused: {} with {}. {}\n", collectiveName(m_run.refused.back().kind),
                            m_stage->tuning().describe(), m_refusal));
}

void RunBook::enter(std::size_t row)
{
    const auto [place, isNew] = m_places.try_emplace(m_stage->firstRow + row, m_run.rows.size());
    if (isNew)
        return m_run.rows.push_back(m_tallies[row].row());
    RunRow& entered = m_run.rows[place->second];
    if (m_isFirstCycle || (!hasWrongResults(entered) && !hasFailedGroup(entered)))
        entered = m_tallies[row].row();
}

void RunBook::show(const RunRow& row)
{
    if (std::string title = columnTitles(row); title != m_title)
        m_print(m_title = std::move(title));
    m_print(rowLine(row, m_run.ranks()));
    if (row.tuning.isForced() || row.captured != (m_averagesGraphs && m_run.plan.device == DeviceKind::Cuda))
        return;
    for (const double nanos : {row.outOfPlace.nanos, row.inPlace ? row.inPlace->nanos : 0}) {
        if (const auto bandwidth = row.busBandwidth(nanos, m_run.ranks()))
            m_bandwidths.push_back(*bandwidth);
    }
}

std::optional<double> RunBook::averageBandwidth() const
{
    if (m_bandwidths.empty() || m_run.rows.empty())
        return std::nullopt;
    const double mean =
        std::reduce(m_bandwidths.begin(), m_bandwidths.end()) / static_cast<double>(m_bandwidths.size());
    // nccl-tests counts a size that rounds to nothing as a bandwidth of 0, and its users' limits allow for that.
    const int ranks = m_run.ranksOf(m_run.rows.at(0));
    const auto roundsToNothing = [ranks](const PlanItem& item) {
        return item.kind != CollectiveKind::Barrier && item.grouping.empty() && item.countFor(ranks) == 0;
    };
    const std::vector<PlanItem>& items = m_run.plan.items;
    const auto empty = static_cast<double>(std::ranges::count_if(items, roundsToNothing));
    return mean * (1 - empty / static_cast<double>(items.size()));
}

std::string RunBook::failures() const
{
    if (m_failures == 0)
        return {};
    return fmt::format("{} failed{} on {}", formatCount(m_failures, "group"), m_failures > 1 ? ", the first" : "",
                       m_firstFailure);
}

} // namespace ringfire::bench
