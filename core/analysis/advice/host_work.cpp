#include "core/analysis/advice/host_work.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

NodeId outermostIn(const CallTree& tree, const NodeSet& nodes, NodeId node)
{
    while (nodes[toIndex(tree.parent(node))])
        node = tree.parent(node);
    return node;
}

std::optional<NodeSet> nodesOfHostWork(const AdviceContext& context, const HostWork& work)
{
    std::optional<NodeSet> nodes = context.nodesOf(work.domain);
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
        most - least > most / 10 ? timeWords(least) + " to " + timeWords(most) : timeWords(medianOf(own));
    std::string text = fmt::format("{} spends {} of {} in {}", ranks.size() == 1 ? "It" : "Each", amount,
                                   context.period(), frameWords(context.capture, outermost));
    if (!others.empty())
        text += medianOf(others) == 0 ? ", and the other ranks none"
                                      : ", where the other ranks spend " + timeWords(medianOf(others));
    if (context.capture.tree.frame(heaviest) != context.capture.tree.frame(outermost))
        text += ". The largest part is " + frameWords(context.capture, heaviest);
    return text + '.';
}

} // namespace

Detection detectHostWork(const AdviceContext& context, const HostWork& work)
{
    const std::optional<NodeSet> nodes = nodesOfHostWork(context, work);
    if (!nodes)
        return {.whyNotChecked =
                    fmt::format("the rules have no domain {}. Use rules that extend pytorch.", work.domain)};
    const std::vector<Nanos> times = context.timeIn(*nodes, false);
    const auto worst = static_cast<std::uint32_t>(std::ranges::max_element(times) - times.begin());
    if (times[worst] == 0)
        return {.whyNotChecked = std::string(work.whyUnseen)};

    std::vector<std::uint32_t> ranks;
    for (std::uint32_t rank = 0; rank < times.size(); ++rank) {
        if (times[rank] > times[worst] / 4)
            ranks.push_back(rank);
    }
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

std::optional<Candidate> candidateOfSites(const AdviceContext& context, SiteKind kind)
{
    const Capture& capture = context.capture;
    const IdleSite* worst = nullptr;
    std::size_t places = 0;
    std::size_t calls = 0;
    Nanos blocked = 0;
    for (const IdleSite& site : context.sites) {
        if (site.kind != kind || context.claimed[toIndex(site.node)])
            continue;
        worst = worst ? worst : &site;
        calls += site.count;
        blocked += site.blocked;
        ++places;
    }
    if (!worst)
        return std::nullopt;
    const std::vector<std::uint32_t> ranks = context.gpuRanks();
    Candidate candidate{.hidesHostWork = true};
    for (const std::uint32_t rank : ranks)
        candidate.mostGain = std::max(candidate.mostGain, std::min(blocked, context.starvedTimeOf(rank)));
    Cause& cause = candidate.cause;
    const std::size_t perStep = std::max<std::size_t>(
        1, (calls + ranks.size() * context.steps.size() / 2) / (ranks.size() * context.steps.size()));
    const std::string name = frameWords(capture, worst->node);
    cause.finding.detail = fmt::format("In {} the CPU waits for the GPU {}{}. After {} the GPU is idle for {}.",
                                       context.period(), perStep == 1 ? "once" : fmt::format("{} times", perStep),
                                       places > 1 ? fmt::format(", in {} places", places) : "",
                                       places > 1 ? "the worst, " + name + ',' : name, timeWords(worst->idle));
    cause.finding.evidence = context.evidenceOf(Metric::CpuTime, std::nullopt, worst->node);
    cause.frame = capture.frames[capture.tree.frame(worst->node)].name;
    cause.source = usersFrameAt(capture, worst->node);
    cause.changes = {{WhatIf::Target::WaitsOfKind, std::string(kSiteKindNames[toIndex(kind)]), 0}};
    setRanksOf(cause, capture, ranks);
    return candidate;
}

} // namespace ringfire
