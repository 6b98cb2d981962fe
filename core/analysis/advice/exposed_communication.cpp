#include "core/analysis/advice/detectors.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// The calls of one kind of collective on the path of a mean step.
struct ExposedCalls {
    Nanos time = 0;
    std::size_t count = 0;
    CallId longest;
    Nanos longestTime = 0;
    Nanos timeOfAllKinds = 0;
};

std::optional<ExposedCalls> mostExposedCalls(const AdviceContext& context)
{
    const JobPath& path = context.path;
    std::map<std::pair<std::uint32_t, EventPlace>, Nanos> onPath;
    for (const std::size_t step : context.steps) {
        for (const PathStretch& stretch : path.pathOf(path.unchanged(), step)) {
            if (stretch.part == PathPart::Communication)
                onPath[{stretch.rank, stretch.place}] += stretch.time;
        }
    }
    std::map<std::string, ExposedCalls> kinds;
    for (std::uint32_t rank = 0; rank < context.capture.ranks.size(); ++rank) {
        for (CallId id{rank, 0}; id.index < context.capture.ranks[rank].collectives.calls.size(); ++id.index) {
            const std::optional<EventPlace> work = callOf(context.capture, id).work;
            const auto exposed = work ? onPath.extract({rank, *work}) : decltype(onPath)::node_type();
            if (!exposed)
                continue;
            ExposedCalls& calls = kinds[nameOfTransfer(context.capture, id)];
            calls.time += exposed.mapped();
            ++calls.count;
            if (exposed.mapped() > calls.longestTime)
                calls = {calls.time, calls.count, id, exposed.mapped()};
        }
    }
    const auto most = std::ranges::max_element(kinds, {}, [](const auto& entry) { return entry.second.time; });
    if (most == kinds.end())
        return std::nullopt;
    ExposedCalls calls = most->second;
    for (const auto& [name, kind] : kinds)
        calls.timeOfAllKinds += kind.time;
    calls.time /= std::ssize(context.steps);
    calls.timeOfAllKinds /= std::ssize(context.steps);
    calls.count = (calls.count + context.steps.size() - 1) / context.steps.size();
    return calls;
}

std::string_view remedyForCollective(const Collective& call)
{
    constexpr Bytes kLatencyBound = Bytes{256} << 10;
    const std::optional<CollectiveKind> kind = call.kind;
    if (call.bytes && *call.bytes < kLatencyBound)
        return "A message this small is bound by latency, not bandwidth, so make fewer calls or overlap them.";
    if (kind == CollectiveKind::AllGather || kind == CollectiveKind::ReduceScatter)
        return "Prefetch further ahead, communicate in bf16, or shard within a node only.";
    if (kind == CollectiveKind::AllReduce)
        return "Reduce in bf16, accumulate gradients under no_sync(), or tune bucket_cap_mb so that less is left after "
               "backward.";
    return "Start it earlier with async_op=True and wait later, or send less.";
}

} // namespace

Detection detectExposedCommunication(const AdviceContext& context)
{
    const Capture& capture = context.capture;
    const std::vector<Transfer>& transfers = context.path.graph().transfers;
    if (transfers.empty())
        return {.whyNotChecked = "the trace has no timed collectives. On GPUs, profile with ProfilerActivity.CUDA."};
    const std::optional<ExposedCalls> calls = mostExposedCalls(context);
    if (!calls)
        return {.whyNotChecked = std::string(context.path.qualityOf(context.steps).isReliable() ? "" : kReplayInDoubt)};
    std::map<std::uint32_t, Nanos> times;
    for (const Transfer& transfer : transfers) {
        for (const auto& [rank, node] : transfer.members)
            times[rank] += transfer.duration / std::ssize(context.steps);
    }
    Candidate candidate;
    std::vector<std::uint32_t> ranks;
    for (const auto& [rank, time] : times) {
        ranks.push_back(rank);
        candidate.mostGain =
            context.job.pipelines.empty() ? std::max(candidate.mostGain, time) : candidate.mostGain + time;
    }
    const Collective& longest = callOf(capture, calls->longest);
    const std::string name = nameOfTransfer(capture, calls->longest);
    const bool isMatched = context.job.matching.matchOf(calls->longest) != nullptr;
    Cause& cause = candidate.cause;
    cause.finding.headline = "Communication is not hidden behind compute.";
    const std::string share = calls->time == calls->timeOfAllKinds ? "all" : formatTime(calls->time) + " of it";
    const std::string size = longest.bytes
        ? (calls->count == 1 ? " with " : ", the longest with ") + formatWeight(*longest.bytes, Unit::Size)
        : "";
    cause.finding.detail =
        fmt::format("{} waits {} for transfers, {} in {} of {}{}. The gain assumes that every transfer is hidden.",
                    withCapital(std::string(context.period())), formatTime(calls->timeOfAllKinds), share,
                    formatCount(calls->count, "call"), name, size);
    if (!isMatched)
        cause.finding.detail += " Without the other ranks' traces, that includes any wait for a slower rank.";
    const NodeId caller = longest.call
        ? capture.ranks[calls->longest.rank].trackOf(*longest.call).nodes[longest.call->row]
        : longest.node;
    cause.finding.evidence = context.evidenceOf(Metric::CriticalTime, std::nullopt, longest.node);
    cause.frame = capture.frames[capture.tree.frame(longest.node)].name;
    cause.source = usersFrameAt(capture, caller);
    cause.remedy = std::string(remedyForCollective(longest))
        + " A benchmark of the same sizes shows whether the network could be faster.";
    cause.changes = {{WhatIf::Target::Transfers, "", 0}};
    setRanksOf(cause, capture, ranks);
    return {{std::move(candidate)}};
}

} // namespace ringfire
