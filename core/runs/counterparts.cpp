#include "core/runs/counterparts.h"
#include "core/runs/run_traits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

namespace ringfire {
namespace {

bool hasFigure(const RecordedRun& run, const RecordedRow& row)
{
    return row.time && (row.bytes > 0 || run.kind == CollectiveKind::Barrier);
}

/// nccl-tests rounds a size down to an element, or to chunks of 16 bytes.
Bytes grainOf(const RecordedRun& own, const RecordedRun& other)
{
    return hasChunkPerRank(*own.kind) ? Bytes{16} * std::max({own.ranks.value_or(1), other.ranks.value_or(1), 1}) : 8;
}

/// What a benchmark measures when a job's plan asks it for `wanted`.
Bytes replayedSize(Bytes wanted, Bytes grain)
{
    return std::max(grain, wanted - wanted % grain);
}

/// Whether two sizes can be one request.
bool isSameSize(Bytes wanted, Bytes measured, const RecordedRun& own, Bytes grain)
{
    const Bytes gap = std::abs(wanted - measured);
    if (gap >= grain)
        return false;
    // A job's small sizes cannot be benchmarked more closely.
    const bool isReplayed = isFromTrace(own) && hasChunkPerRank(*own.kind) && measured == replayedSize(wanted, grain);
    return isReplayed || gap * 100 <= wanted;
}

Timing interpolateTiming(const RecordedRow& below, const RecordedRow& above, Bytes bytes)
{
    // A latency plus the size over a bandwidth is a straight line.
    const double share = static_cast<double>(bytes - below.bytes) / static_cast<double>(above.bytes - below.bytes);
    const Timing& from = *below.time;
    const Timing& to = *above.time;
    const double nanos = std::lerp(from.nanos, to.nanos, share);
    if (!from.spread && !to.spread)
        return {nanos};
    return Timing::within(nanos, std::lerp(from.low(), to.low(), share), std::lerp(from.high(), to.high(), share));
}

} // namespace

std::string obstacleBetween(const RecordedRun& base, const RecordedRun& candidate)
{
    if (!base.flaw.empty() || !candidate.flaw.empty())
        return base.flaw.empty() ? "candidate: " + candidate.flaw : "baseline: " + base.flaw;
    if (!base.ranks || !candidate.ranks)
        return "the number of ranks is unknown";
    if (base.ranks != candidate.ranks)
        return fmt::format("{} ranks against {}", *base.ranks, *candidate.ranks);
    if (!base.backend.empty() && !candidate.backend.empty() && base.onCpus() != candidate.onCpus())
        return "only one side ran on GPUs";
    if (base.sharesGpus == candidate.sharesGpus)
        return {};
    return base.sharesGpus ? "the baseline's ranks share a GPU" : "the candidate's ranks share a GPU";
}

CounterpartIndex::CounterpartIndex(const Recording& recording)
{
    for (const RecordedRun& run : recording.runs) {
        if (run.kind)
            addRun(run, m_setups[*run.kind].try_emplace(setupKeyOf(run), Setup{&run}).first->second);
    }
    for (auto& [kind, setups] : m_setups) {
        for (auto& [setupKey, setup] : setups) {
            for (auto& [seriesKey, series] : setup.series)
                findBridges(series);
        }
    }
}

CounterpartIndex::SeriesKey CounterpartIndex::seriesKeyOf(const RecordedRow& row)
{
    return {row.dtype, row.reduction, row.graph.value_or(false)};
}

CounterpartIndex::SetupKey CounterpartIndex::setupKeyOf(const RecordedRun& run)
{
    return {run.ranks, run.flaw.empty(), run.backend.empty(), run.onCpus(), run.sharesGpus, run.nodes, run.tuning()};
}

void CounterpartIndex::addRun(const RecordedRun& run, Setup& setup)
{
    std::map<SeriesKey, std::map<Bytes, const RecordedRow*>> firstRows;
    for (const RecordedRow& row : run.rows) {
        if (hasFigure(run, row))
            firstRows[seriesKeyOf(row)].try_emplace(row.bytes, &row);
    }
    for (const RecordedRow& row : run.rows) {
        if (!hasFigure(run, row))
            continue;
        const std::map<Bytes, const RecordedRow*>& sizes = firstRows[seriesKeyOf(row)];
        const auto first = sizes.find(row.bytes);
        const auto next = std::next(first);
        const RecordedRow* above = first->second == &row && next != sizes.end() ? next->second : nullptr;
        setup.series[seriesKeyOf(row)][row.bytes].figures.push_back({&run, &row, above});
    }
}

void CounterpartIndex::findBridges(Series& series)
{
    std::vector<Figure> below; // the nearest last, and of one size the earliest
    for (auto& [bytes, size] : series) {
        below.insert(below.end(), size.figures.rbegin(), size.figures.rend());
        while (!below.empty() && !below.back().reachesPast(bytes))
            below.pop_back();
        if (!below.empty())
            size.bridge = below.back();
    }
}

/// Only the nearest size on each side can be the best, or else the one that a replay measures.
std::vector<ComparedSide> CounterpartIndex::measuredNear(const Series& series, const RecordedRun& own, Bytes bytes)
{
    const Bytes grain = grainOf(own, *series.begin()->second.figures[0].run);
    const auto above = series.lower_bound(bytes);
    const auto below = above == series.begin() ? series.end() : std::prev(above);
    std::vector<ComparedSide> sides;
    for (const auto near : {below, above, series.find(replayedSize(bytes, grain))}) {
        if (near == series.end() || !isSameSize(bytes, near->first, own, grain))
            continue;
        const Size& size = near->second;
        const Figure& figure = size.figures[size.firstFree < size.figures.size() ? size.firstFree : 0];
        sides.push_back({figure.run, figure.row, figure.row->time});
    }
    return sides;
}

/// Both ends are rows of one run. A size that the series has measured needs none.
std::optional<ComparedSide> CounterpartIndex::interpolatedAt(const Series& series, Bytes bytes) const
{
    const auto next = series.lower_bound(bytes);
    if (next == series.begin() || next == series.end() || next->first == bytes)
        return std::nullopt;
    const std::optional<Figure>& bridge = std::prev(next)->second.bridge;
    if (!bridge)
        return std::nullopt;
    const Size& size = series.at(bridge->row->bytes);
    const std::span<const Figure> free = std::span(size.figures).subspan(size.firstFree);
    const auto reachesPast = [&](const Figure& figure) { return figure.reachesPast(bytes); };
    const auto other = isTaken(*bridge->row) ? std::ranges::find_if(free, reachesPast) : free.end();
    const Figure& from = other == free.end() ? *bridge : *other;
    return ComparedSide{from.run, from.row, interpolateTiming(*from.row, *from.above, bytes), true};
}

ComparedSide CounterpartIndex::counterpartOf(const RecordedRun& own, const RecordedRow& row) const
{
    const auto setups = own.kind ? m_setups.find(*own.kind) : m_setups.end();
    if (setups == m_setups.end())
        return {};
    std::vector<ComparedSide> offers;
    for (const auto& [setupKey, setup] : setups->second) {
        offers.push_back({setup.firstRun});
        for (const auto& [seriesKey, series] : setup.series) {
            std::ranges::copy(measuredNear(series, own, row.bytes), std::back_inserter(offers));
            if (const std::optional<ComparedSide> side = interpolatedAt(series, row.bytes))
                offers.push_back(*side);
        }
    }
    const std::string tuning = own.tuning();
    return std::ranges::min(offers, {}, [&](const ComparedSide& side) {
        const RecordedRow& like = side.row ? *side.row : row;
        const std::tuple faults(!obstacleBetween(own, *side.run).empty(), own.ranks != side.run->ranks, !side.time,
                                own.nodes && own.nodes != side.run->nodes, tuning != side.run->tuning(),
                                like.graph.value_or(false) != row.graph.value_or(false), side.interpolated,
                                like.dtype != row.dtype, like.reduction != row.reduction,
                                std::abs(like.bytes - row.bytes), m_taken.contains(side.row));
        return std::tuple(faults, side.run, side.interpolated ? nullptr : side.row);
    });
}

void CounterpartIndex::take(const ComparedSide& side)
{
    if (!side.row || side.interpolated)
        return;
    m_taken.insert(side.row);
    Setup& setup = m_setups.at(*side.run->kind).at(setupKeyOf(*side.run));
    Size& size = setup.series.at(seriesKeyOf(*side.row)).at(side.row->bytes);
    while (size.firstFree < size.figures.size() && isTaken(*size.figures[size.firstFree].row))
        ++size.firstFree;
}

} // namespace ringfire
