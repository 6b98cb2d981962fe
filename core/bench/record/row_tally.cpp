#include "core/bench/record/row_tally.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace ringfire::bench {
namespace {

void addDurations(std::vector<Nanos>& durations, const Measurement& share)
{
    for (const CollectiveRecords& records : share.records) {
        for (std::size_t i = 0; i < records.starts.size(); ++i) {
            if (records.starts[i] != CollectiveRecords::kLost)
                durations.push_back(records.ends[i] - records.starts[i]);
        }
    }
}

double averageOf(const std::vector<double>& times, Average average)
{
    switch (average) {
    case Average::FirstRank: return times[0];
    case Average::Least: return std::ranges::min(times);
    case Average::Most: return std::ranges::max(times);
    default: return std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
    }
}

/// Those of the group's fastest and slowest rank, and of its first ones.
void keepRecords(Measurement& total, const std::vector<const Measurement*>& shares)
{
    const auto [fastest, slowest] = std::ranges::minmax_element(shares, {}, &Measurement::nanos);
    std::set<std::ptrdiff_t> kept{fastest - shares.begin(), slowest - shares.begin()};
    for (std::ptrdiff_t i = 0; i < std::ssize(shares) && kept.size() < kMostRanksWithRecords; ++i)
        kept.insert(i);
    for (const std::ptrdiff_t i : kept) {
        const std::vector<CollectiveRecords>& records = shares[static_cast<std::size_t>(i)]->records;
        total.records.insert(total.records.end(), records.begin(), records.end());
    }
}

} // namespace

bool hasWrongResults(const RunRow& row)
{
    return row.outOfPlace.wrong > 0 || (row.inPlace && row.inPlace->wrong > 0);
}

bool hasFailedGroup(const RunRow& row)
{
    return !std::ranges::all_of(row.groups, &std::string::empty, &GroupResult::failure);
}

double RowTally::Mean::add(double value)
{
    sum += value;
    ++count;
    // More digits would only make the file larger.
    return std::round(sum / count * 100) / 100;
}

RowTally::RowTally(RunRow planned, int ranks, Average average)
    : m_row(std::move(planned))
    , m_ranks(static_cast<std::size_t>(ranks))
    , m_average(average)
{
}

double RowTally::addGroup(Measurement& total, Sums& sums, const std::vector<int>& group, const Shares& shares) const
{
    if (sums.ofGroups.count == 0) {
        sums.times.resize(m_ranks);
        sums.medians.resize(m_ranks);
        total.rankNanos.resize(m_ranks);
        total.rankMedians.resize(m_ranks);
        keepRecords(total, shares);
    }
    std::vector<double> times;
    for (std::size_t i = 0; i < group.size(); ++i) {
        const Measurement& share = *shares[i];
        const auto rank = static_cast<std::size_t>(group[i]);
        times.push_back(share.nanos);
        total.rankNanos[rank] = sums.times[rank].add(share.nanos);
        std::vector<Nanos> durations;
        addDurations(durations, share);
        if (const auto spread = spreadOf(std::move(durations)))
            total.rankMedians[rank] = sums.medians[rank].add(static_cast<double>(spread->median));
        if (share.wrong)
            total.wrong = total.wrong.value_or(0) + *share.wrong;
        total.lost += share.lost;
        total.clamped += share.clamped;
    }
    const double nanos = Mean().add(averageOf(times, m_average));
    total.nanos = sums.ofGroups.add(nanos);
    return nanos;
}

void RowTally::addRound(const Round& groups, int round, const std::map<int, RunRow>& shares)
{
    const RunRow& first = shares.begin()->second;
    const bool isFirst = m_rounds++ == 0;
    if (isFirst)
        m_row.replays = first.replays;
    if (first.inPlace && !m_row.inPlace)
        m_row.inPlace.emplace();
    std::vector<Nanos> outOfPlaceDurations;
    std::vector<Nanos> inPlaceDurations;
    for (const std::vector<int>& group : groups) {
        if (!shares.contains(group[0]))
            continue;
        GroupResult result{group, round};
        const auto addPlacement = [&](Measurement& total, Sums& sums, std::vector<Nanos>& durations, auto partOf) {
            Shares parts;
            for (const int rank : group) {
                const Measurement& part = *parts.emplace_back(&partOf(shares.at(rank)));
                addDurations(durations, part);
                if (part.wrong)
                    result.wrong = result.wrong.value_or(0) + *part.wrong;
            }
            return addGroup(total, sums, group, parts);
        };
        result.nanos = addPlacement(m_row.outOfPlace, m_outOfPlace, outOfPlaceDurations,
                                    [](const RunRow& share) -> auto& { return share.outOfPlace; });
        if (m_row.inPlace)
            result.inPlaceNanos = addPlacement(*m_row.inPlace, m_inPlace, inPlaceDurations,
                                               [](const RunRow& share) -> auto& { return share.inPlace.value(); });
        if (m_row.groupSize)
            m_row.groups.push_back(std::move(result));
    }
    // The calls of earlier rounds are not kept, so a spread over several is unknown.
    m_row.outOfPlace.traced = isFirst ? spreadOf(std::move(outOfPlaceDurations)) : std::nullopt;
    if (m_row.inPlace)
        m_row.inPlace->traced = isFirst ? spreadOf(std::move(inPlaceDurations)) : std::nullopt;
}

void RowTally::addFailure(const std::vector<int>& group, int round, const std::string& why)
{
    m_row.groups.push_back({.ranks = group, .round = round, .failure = why});
}

} // namespace ringfire::bench
