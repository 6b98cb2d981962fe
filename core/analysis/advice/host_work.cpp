// Data loading, checkpoints, garbage collection and compilation: the host's work that a domain of the rules marks.

#include "core/analysis/advice/detectors.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

/// Work on the host that a domain of the rules marks, and that a step need not wait for.
struct HostWork {
    std::string_view domain;
    std::string_view title; ///< "Data loading"
    std::string_view singular, plural; ///< "waits for data", "wait for data"
    std::string_view remedy;
    std::string_view whyUnseen; ///< why a capture without any such frame cannot show it; empty if it can
    bool hasGpuWork = false; ///< what it launches goes with it
    std::vector<std::string_view> exceptions = {}; ///< parts of the names of frames that the remedy does not help
};

NodeId outermostIn(const CallTree& tree, const NodeSet& nodes, NodeId node)
{
    while (nodes[toIndex(tree.parent(node))])
        node = tree.parent(node);
    return node;
}

/// What the work calls is part of it, whatever rule wins that. Waits and the other kinds of host work are not.
void addCallees(const AdviceContext& context, NodeSet& nodes)
{
    constexpr auto kSeparate = std::to_array<std::string_view>(
        {"NET", "SYNC", kDataDomain, kCheckpointDomain, kCollectorDomain, kCompileDomain});
    for (std::size_t index = 1; index < nodes.size(); ++index) {
        const auto node = toId<NodeId>(index);
        if (!nodes[index] && nodes[toIndex(context.capture.tree.parent(node))])
            nodes[index] =
                std::ranges::count(kSeparate, context.verdicts.domainName(context.verdicts.winner(node))) == 0;
    }
}

std::optional<NodeSet> nodesOfHostWork(const AdviceContext& context, const HostWork& work)
{
    std::optional<NodeSet> nodes = context.nodesOf(work.domain);
    if (nodes)
        addCallees(context, *nodes);
    if (!nodes || work.exceptions.empty())
        return nodes;
    std::vector<bool> frames(context.capture.frames.size());
    for (std::size_t frame = 0; frame < frames.size(); ++frame) {
        const std::string_view name = context.capture.frames[toId<FrameId>(frame)].name;
        frames[frame] =
            std::ranges::any_of(work.exceptions, [&](std::string_view part) { return contains(name, part); });
    }
    const NodeSet excepted = nodesUnder(context.capture.tree, frames);
    for (std::size_t node = 0; node < excepted.size(); ++node)
        (*nodes)[node] = (*nodes)[node] && !excepted[node];
    return nodes;
}

/// Nothing if they are too many for one pattern.
std::optional<std::string> patternOfFrames(const Capture& capture, const std::set<FrameId>& frames)
{
    constexpr std::size_t kLongestPattern = 8000;
    std::vector<std::string> patterns;
    patterns.reserve(frames.size());
    for (const FrameId frame : frames)
        patterns.push_back(patternOfFrame(capture.frames[frame]));
    const std::string pattern = join(patterns, "|");
    return pattern.size() > kLongestPattern ? std::nullopt : std::optional(pattern);
}

/// By its outermost frames, which leaves the domain's kernels alone. A rule that depends on callers can give a frame
/// the domain in only some stacks, and then the change names the domain itself.
WhatIf removalOf(const AdviceContext& context, const HostWork& work, const NodeSet& nodes)
{
    const CallTree& tree = context.capture.tree;
    std::set<FrameId> frames;
    NodeSet within(nodes.size());
    for (std::size_t index = 1; index < nodes.size(); ++index) {
        const auto node = toId<NodeId>(index);
        const bool isOutermost = nodes[index] && !within[toIndex(tree.parent(node))];
        within[index] = nodes[index] || within[toIndex(tree.parent(node))];
        if (isOutermost && !isGpuWork(context.capture.frames[tree.frame(node)].kind))
            frames.insert(tree.frame(node));
    }
    bool isExact = true;
    for (std::size_t index = 1; index < nodes.size(); ++index)
        isExact = isExact && (within[index] || !frames.contains(tree.frame(toId<NodeId>(index))));
    const std::optional<std::string> pattern = isExact ? patternOfFrames(context.capture, frames) : std::nullopt;
    if (!pattern)
        return {WhatIf::Target::Domain, std::string(work.domain), 0, {}, std::string(work.title)};
    return {work.hasGpuWork ? WhatIf::Target::FramesWithGpuWork : WhatIf::Target::Frames,
            *pattern,
            0,
            {},
            std::string(work.title)};
}

std::string describeHostWork(const AdviceContext& context, const std::vector<Nanos>& times,
                             const std::vector<std::uint32_t>& ranks, NodeId outermost, NodeId heaviest)
{
    std::vector<Nanos> own;
    std::vector<Nanos> others;
    for (std::uint32_t rank = 0; rank < times.size(); ++rank) {
        if (hasTimedWork(context.capture.ranks[rank]))
            (std::ranges::binary_search(ranks, rank) ? own : others).push_back(times[rank]);
    }
    const auto [least, most] = std::ranges::minmax(own);
    const std::string amount =
        most - least > most / 10 ? formatTime(least) + " to " + formatTime(most) : formatTime(medianOf(own));
    std::string text = fmt::format("{} spends {} of {} in {}", ranks.size() == 1 ? "It" : "Each", amount,
                                   context.period(), frameWords(context.capture, outermost));
    if (!others.empty())
        text += medianOf(others) == 0 ? ", and the other ranks none"
                                      : ", where the other ranks spend " + formatTime(medianOf(others));
    if (context.capture.tree.frame(heaviest) != context.capture.tree.frame(outermost))
        text += ". The largest part is " + frameWords(context.capture, heaviest);
    return text + '.';
}

Detection detectHostWork(const AdviceContext& context, const HostWork& work)
{
    const std::optional<NodeSet> nodes = nodesOfHostWork(context, work);
    if (!nodes)
        return {.whyNotChecked =
                    fmt::format("the rules have no domain {}. Use rules that extend pytorch.", work.domain)};
    const std::vector<Nanos> times = context.timeIn(*nodes, false);
    const std::uint32_t worst = worstRankOf(times);
    if (times[worst] == 0)
        return {.whyNotChecked = std::string(work.whyUnseen)};

    const std::vector<std::uint32_t> ranks = ranksAbove(times, times[worst] / 4);
    const Capture& capture = context.capture;
    const NodeId heaviest = context.heaviestIn(*nodes, worst, false);
    const NodeId outermost = outermostIn(capture.tree, *nodes, heaviest);
    Candidate candidate{.mostGain = times[worst], .canComeNext = true};
    if (work.hasGpuWork)
        candidate.mostGain += context.timeIn(*nodes, true)[worst];
    Cause& cause = candidate.cause;
    cause.finding.headline = fmt::format("{} {}.", subjectWords(capture, ranks),
                                         isSingularSubject(capture, ranks) ? work.singular : work.plural);
    cause.finding.detail = describeHostWork(context, times, ranks, outermost, heaviest);
    cause.finding.evidence = context.evidenceOf(Metric::CpuTime, worst, outermost);
    cause.frame = capture.frames[capture.tree.frame(outermost)].name;
    cause.source = usersFrameAt(capture, heaviest);
    cause.remedy = work.remedy;
    cause.changes = {removalOf(context, work, *nodes)};
    cause.changes[0].ranks = context.numbersOf(ranks);
    setRanksOf(cause, capture, ranks);
    return {{std::move(candidate)}};
}

} // namespace

Detection detectDataLoading(const AdviceContext& context)
{
    HostWork work{kDataDomain,
                  "Data loading",
                  "waits for data",
                  "wait for data",
                  "Load batches ahead of the step: give the DataLoader more num_workers, with "
                  "persistent_workers=True and pin_memory=True, and decode or tokenise beforehand.",
                  "no loader has the domain DATA. Profile with with_stack=True, and give your loader a rule."};
    // TorchRec sends a batch that it already has to the ranks that hold its tables.
    work.exceptions = {"data_dist", "all2all_data"};
    return detectHostWork(context, work);
}

Detection detectCheckpoints(const AdviceContext& context)
{
    return detectHostWork(context,
                          {kCheckpointDomain, "Saving a checkpoint", "stops to save a checkpoint",
                           "stop to save a checkpoint",
                           "Save less often, or in the background with torch.distributed.checkpoint.async_save.",
                           context.hasPythonStacks ? "" : "profile with with_stack=True.", true});
}

Detection detectGarbageCollection(const AdviceContext& context)
{
    return detectHostWork(context,
                          {kCollectorDomain, "Garbage collection", "stops for Python's garbage collector",
                           "stop for Python's garbage collector",
                           "Call gc.freeze() after set-up. Or call gc.disable(), and collect on all ranks together "
                           "every few hundred steps.",
                           context.hasPythonStacks ? "" : "profile with with_stack=True."});
}

Detection detectCompilation(const AdviceContext& context)
{
    return detectHostWork(
        context,
        {kCompileDomain, "Compilation", "compiles during the step", "compile during the step",
         "Run with TORCH_LOGS=recompiles to see which guard fails. If a size changes, pad it or "
         "mark it with torch._dynamo.mark_dynamic. If these are the first steps, profile later ones."});
}

} // namespace ringfire
