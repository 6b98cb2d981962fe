#include "core/model/capture.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

/// Has a case for each type that holds nodes.
struct NodeRenumberer {
    std::span<const NodeId> newIds;

    void operator()(NodeId& node) const { node = newIds[toIndex(node)]; }
    void operator()(Track& track) const { track.forEachColumn(*this); }
    void operator()(GpuTrack& track) const { track.forEachColumn(*this); }
    void operator()(Sample& sample) const { (*this)(sample.node); }
    void operator()(NodeCalls& calls) const { (*this)(calls.node); }
    void operator()(Site& site) const { (*this)(site.node); }
    void operator()(RankMemory& memory) const { (*this)(memory.sites); }
    void operator()(Collective& call) const { (*this)(call.node); }
    void operator()(RankCollectives& table) const { (*this)(table.calls); }
    void operator()(DigestedWeights& weights) const { (*this)(weights.rows); }
    void operator()(BackwardLink& link) const
    {
        (*this)(link.backward);
        (*this)(link.forward);
    }
    void operator()(std::optional<RankDigest>& digest) const
    {
        if (!digest)
            return;
        (*this)(digest->weights);
        (*this)(digest->calls);
        (*this)(digest->storedNodes);
    }
    template <typename Row>
    void operator()(std::vector<Row>& rows) const
    {
        if constexpr (std::is_class_v<Row> || std::is_same_v<Row, NodeId>) {
            for (Row& row : rows)
                (*this)(row);
        }
    }
    void operator()(const auto&) const {}
};

std::optional<TimeRange> spanOfTracks(const auto& tracks)
{
    std::optional<TimeRange> span;
    for (const Track& track : tracks) {
        if (track.starts.empty())
            continue;
        const TimeRange own{track.starts.front(), std::ranges::max(track.ends)};
        const TimeRange others = span.value_or(own);
        span = {std::min(own.start, others.start), std::max(own.end, others.end)};
    }
    return span;
}

} // namespace

void Rank::renumberNodes(std::span<const NodeId> newIds)
{
    forEachField(NodeRenumberer{newIds});
}

std::optional<TimeRange> Rank::cpuSpan() const
{
    return digest ? digest->cpuSpan : spanOfTracks(threads);
}

std::optional<TimeRange> Rank::gpuSpan() const
{
    return digest ? digest->gpuSpan : spanOfTracks(streams);
}

std::optional<TimeRange> Rank::span() const
{
    const std::optional<TimeRange> onCpu = cpuSpan();
    const std::optional<TimeRange> onGpu = gpuSpan();
    if (!onCpu || !onGpu)
        return onCpu ? onCpu : onGpu;
    return TimeRange{std::min(onCpu->start, onGpu->start), std::max(onCpu->end, onGpu->end)};
}

std::size_t Rank::eventCount() const
{
    if (digest)
        return digest->eventCount;
    std::size_t events = 0;
    for (const Track& thread : threads)
        events += thread.starts.size();
    for (const Track& stream : streams)
        events += stream.starts.size();
    return events;
}

std::optional<std::int64_t> Rank::stepAt(Nanos time) const
{
    const auto after = std::ranges::upper_bound(steps, time, {}, [](const Step& step) { return step.range.start; });
    return after != steps.begin() && after[-1].range.contains(time) ? std::optional(after[-1].number) : std::nullopt;
}

const BackwardLink* Rank::backwardLinkAt(std::uint32_t thread, Nanos time) const
{
    const auto after =
        std::ranges::upper_bound(backwardLinks, std::pair(thread, time), {},
                                 [](const BackwardLink& link) { return std::pair(link.thread, link.range.start); });
    const bool found = after != backwardLinks.begin() && after[-1].thread == thread && after[-1].range.contains(time);
    return found ? &after[-1] : nullptr;
}

std::string Rank::label() const
{
    return number ? "rank " + std::to_string(*number) : printable(baseName(file));
}

Capture Capture::withoutRanks() const
{
    Capture copy{name, FrameTable(), tree, {}, worldSize, problems, log};
    for (std::size_t frame = 1; frame < frames.size(); ++frame)
        copy.frames.intern(frames[toId<FrameId>(frame)]);
    return copy;
}

void restoreEvents(Rank& rank, const Progress& progress)
{
    if (!rank.hasStoredEvents())
        return;
    Rank stored = rank.digest->store->read(rank, progress);
    stored.renumberNodes(rank.digest->storedNodes);
    rank.threads = std::move(stored.threads);
    rank.streams = std::move(stored.streams);
    rank.argsPool = std::move(stored.argsPool);
    rank.arguments = std::move(stored.arguments);
    rank.edges = std::move(stored.edges);
    rank.backwardLinks = std::move(stored.backwardLinks);
    rank.digest.reset();
}

WholeRank::WholeRank(const Rank& rank, const Progress& progress)
    : m_rank(rank)
{
    if (rank.hasStoredEvents())
        restoreEvents(m_restored.emplace(rank), progress);
}

} // namespace ringfire
