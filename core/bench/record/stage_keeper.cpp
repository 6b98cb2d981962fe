#include "core/bench/record/stage_keeper.h"

#include "core/bench/letters.h"
#include "core/model/run_file.h"

#include <algorithm>
#include <utility>

namespace ringfire::bench {

StageKeeper::StageKeeper(const Stage& stage, std::size_t serial, Hub& hub, RunBook& book, const Run& run)
    : m_stage(stage)
    , m_serial(serial)
    , m_hub(hub)
    , m_book(book)
    , m_run(run)
    , m_groupOf(stage.groupOfEach(run.ranks()))
{
    hub.put(beginKey(serial), {});
}

void StageKeeper::addStep(int rank, std::int64_t number, const std::string& share)
{
    if (const int group = m_groupOf[static_cast<std::size_t>(rank)]; group < 0 || m_failedAt.contains(group))
        return;
    m_numbers[rank] = number;
    if (!share.empty())
        m_shares[rank] = parseRun(share, "its share of a row");
}

void StageKeeper::addLeaving(int rank, const RankEnding& ending)
{
    m_left[rank] = ending;
    const int group = m_groupOf[static_cast<std::size_t>(rank)];
    if (ending.how == RankEnding::How::Done || group < 0
        || !m_failedAt.try_emplace(group, m_book.rowsOfStageDone()).second)
        return;
    m_hub.put(dropKey(m_serial, group), {});
    for (const int member : (*m_stage.groups)[static_cast<std::size_t>(group)]) {
        m_numbers.erase(member);
        m_shares.erase(member);
    }
}

bool StageKeeper::completeStep()
{
    const std::size_t expected = (m_stage.groups->size() - m_failedAt.size()) * m_stage.groups->front().size();
    if (expected == 0 || m_numbers.size() < expected)
        return false;
    if (!m_shares.empty())
        m_book.addShares(std::exchange(m_shares, {}));
    return true;
}

void StageKeeper::release()
{
    const std::int64_t largest =
        std::ranges::max_element(m_numbers, {}, [](const auto& entry) { return entry.second; })->second;
    m_numbers.clear();
    if (m_steps > 0)
        m_hub.eraseAll(stepKey(m_serial, m_steps - 1));
    m_hub.put(stepKey(m_serial, m_steps++), std::to_string(largest));
}

bool StageKeeper::complete()
{
    if (m_left.size() < m_groupOf.size())
        return false;
    for (const auto& [group, row] : m_failedAt) {
        const std::vector<int>& members = (*m_stage.groups)[static_cast<std::size_t>(group)];
        std::vector<RankFate> fates;
        fates.reserve(members.size());
        for (const int rank : members)
            fates.push_back({m_left[rank], {}, labelOfRank(rank, m_run.devices[static_cast<std::size_t>(rank)])});
        const auto refusal =
            std::ranges::find(fates, RankEnding::How::Refused, [](const RankFate& fate) { return fate.ending->how; });
        const bool isRefusal = refusal != fates.end();
        m_book.addFailure(members, row, isRefusal ? refusal->ending->message : diagnose(fates).second, isRefusal);
    }
    m_book.endStage();
    m_hub.eraseAll(stagePrefix(m_serial));
    return true;
}

} // namespace ringfire::bench
