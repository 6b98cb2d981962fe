#include "core/analysis/path/scenario.h"

#include "core/analysis/metrics/metrics.h"
#include "core/analysis/operators/operator_calls.h"
#include "core/analysis/path/host_blocks.h"
#include "core/analysis/path/what_if_text.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/model/frame_view.h"
#include "core/model/short_name.h"
#include "core/rules/patterns.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

std::vector<std::uint32_t> indicesOfRanks(const Capture& capture, const std::vector<int>& numbers)
{
    std::vector<std::uint32_t> indices;
    for (const int number : numbers) {
        const bool isUnnumbered = number < 0 && -1 - number < std::ssize(capture.ranks);
        const bool isTheOnlyOne = number == 0 && capture.ranks.size() == 1 && !capture.ranks[0].number;
        if (const std::optional<std::uint32_t> index = indexOfRank(capture, number))
            indices.push_back(*index);
        else if (isUnnumbered || isTheOnlyOne)
            indices.push_back(isUnnumbered ? static_cast<std::uint32_t>(-1 - number) : 0);
        else
            throw Error(fmt::format("{}: there is no rank {}", printable(capture.name), number));
    }
    std::ranges::sort(indices);
    return indices;
}

/// A Python frame is tried by its function, and as the profiler spells it: `train.py(12): step`.
std::vector<bool> framesMatchingRegex(const Capture& capture, const std::string& regex)
{
    if (const std::optional<std::string> fault = patternFault(Field::Name, Operator::Regex, regex))
        throw Error(fmt::format("the pattern \"{}\" cannot be used: {}", printable(regex), *fault));
    std::vector<std::string> spelled;
    std::vector<std::size_t> owners;
    std::vector<std::string_view> texts;
    for (std::size_t index = 0; index < capture.frames.size(); ++index) {
        const Frame frame = capture.frames[toId<FrameId>(index)];
        texts.push_back(frame.name);
        if (!frame.file.empty()) {
            spelled.push_back(fmt::format("{}({}): {}", frame.file, frame.line, frame.name));
            owners.push_back(index);
        }
    }
    texts.insert(texts.end(), spelled.begin(), spelled.end());
    const auto found = findMatches({Field::Name, Operator::Regex, {regex}}, texts);
    std::vector<bool> matches(capture.frames.size());
    for (std::size_t i = 1; i < found.size(); ++i) {
        if (found[i])
            matches[i < matches.size() ? i : owners[i - matches.size()]] = true;
    }
    if (std::ranges::count(matches, true) == 0) {
        throw Error(fmt::format("{}: the pattern \"{}\" matches no frame. It is a regular expression, and case matters",
                                printable(capture.name), printable(regex)));
    }
    return matches;
}

std::vector<bool> nodesOfPattern(const Capture& capture, const WhatIf& change)
{
    const std::vector<bool> matches = framesMatchingRegex(capture, change.pattern);
    // An open send of Gloo lies above work that is no part of it.
    std::vector<bool> enclosing = matches;
    for (std::size_t frame = 0; frame < matches.size(); ++frame)
        enclosing[frame] = matches[frame] && !capture.frames[toId<FrameId>(frame)].name.starts_with("gloo:");
    std::vector<bool> nodes = nodesUnder(capture.tree, enclosing);
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const FrameId frame = capture.tree.frame(toId<NodeId>(node));
        const Frame own = capture.frames[frame];
        const bool isWork = isGpuWork(own.kind) || own.name.starts_with("gloo:");
        if (matches[toIndex(frame)] || (isWork && change.target == WhatIf::Target::Frames))
            nodes[node] = matches[toIndex(frame)];
    }
    return nodes;
}

std::vector<bool> nodesOfDomain(const Capture& capture, const std::string& domain, const Verdicts& verdicts)
{
    if (std::ranges::count(verdicts.domains(), domain) == 0) {
        throw Error(fmt::format("the rules have no domain \"{}\". They have {}", printable(domain),
                                join(verdicts.domains(), ", ")));
    }
    std::vector<bool> nodes(capture.tree.size());
    for (std::size_t node = 0; node < nodes.size(); ++node)
        nodes[node] = verdicts.domainName(verdicts.winner(toId<NodeId>(node))) == domain;
    if (std::ranges::count(nodes, true) == 0)
        throw Error(fmt::format("{}: no stack has the domain {}", printable(capture.name), printable(domain)));
    return nodes;
}

/// The waits of a loader or of a checkpoint go with those.
std::vector<bool> nodesOfBlocks(const Capture& capture, const std::string& kind, const Verdicts& verdicts)
{
    if (std::ranges::count(kBlockKindNames, kind) == 0)
        throw Error(fmt::format("\"{}\" is not a kind of wait. Give sync or pageable-copy", printable(kind)));
    const std::vector<CallRole> roles = callRolesOf(capture);
    const std::vector<bool> inHostWork = nodesInHostWork(capture.tree, verdicts);
    std::vector<bool> nodes(roles.size());
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const std::optional<HostBlock> block = hostBlockAt(capture, toId<NodeId>(node), roles[node]);
        nodes[node] = block && !inHostWork[node] && kBlockKindNames[toIndex(block->kind)] == kind;
    }
    return nodes;
}

/// The ends of the GPU work of one rank's calls whose name and shapes start with `wanted`.
std::vector<PointId> workEndsOfOperator(const DependencyGraph& graph, const StackOwners& owners, std::uint32_t index,
                                        std::string_view wanted, const Progress& progress)
{
    const Capture& capture = *graph.capture;
    const Rank& rank = capture.ranks[index];
    const auto matches = [&](const OperatorCall& call) {
        const std::string_view name = capture.frames[capture.tree.frame(call.node)].name;
        if (call.node == kRootNode || !wanted.starts_with(name))
            return false;
        const EventArgs& args = rank.argsPool[call.args];
        return (patternOfOperator(name, rank.argsPool.text[args.shapes], rank.argsPool.text[args.types]) + ' ')
            .starts_with(wanted);
    };
    const OperatorCalls calls = operatorCallsOf(capture, owners, index, {}, progress);
    std::vector<PointId> ends;
    for (const OperatorCall& call : calls.calls) {
        if (!matches(call))
            continue;
        for (const EventPlace work : calls.workOf(call)) {
            if (rank.streams[work.track].works[work.row] != GpuWork::Communication)
                ends.push_back(graph.endOf(index, work));
        }
    }
    return ends;
}

void scaleOperator(const DependencyGraph& graph, const WhatIf& change, const Scenario::ByNode<double>& where,
                   const Progress& progress, Scenario& scenario)
{
    const Capture& capture = *graph.capture;
    const StackOwners owners(capture, progress);
    std::vector<std::vector<PointId>> endsByRank(capture.ranks.size());
    parallelFor(endsByRank.size(), usableCores(), [&](std::size_t index) {
        const auto rank = static_cast<std::uint32_t>(index);
        if (where.reaches(rank) && hasTimedWork(capture.ranks[rank]))
            endsByRank[rank] = workEndsOfOperator(graph, owners, rank, change.pattern + ' ', progress);
    });
    for (const std::vector<PointId>& ends : endsByRank) {
        for (const PointId end : ends)
            scenario.works.emplace_back(end, change.factor);
    }
    if (scenario.works.empty()) {
        throw Error(fmt::format(
            "{}: no call of \"{}\" has GPU work. Give a name and shapes as ringfire-cli operators lists them",
            printable(capture.name), printable(change.pattern)));
    }
}

bool isOfCollective(const Capture& capture, const Transfer& transfer, const std::string& name)
{
    return std::ranges::any_of(transfer.calls, [&](CallId id) {
        return nameOfTransfer(capture, id) == name || textOf(capture, id)[callOf(capture, id).op] == name;
    });
}

void scaleTransfers(const DependencyGraph& graph, double factor, auto isScaled, Scenario& scenario)
{
    for (std::uint32_t index = 0; index < graph.transfers.size(); ++index) {
        const Transfer& transfer = graph.transfers[index];
        const auto picks = [&](const auto& member) { return isScaled(transfer, member.first, member.second); };
        if (std::ranges::any_of(transfer.members, picks))
            scenario.transfers.emplace_back(index, factor);
    }
}

/// `factor` for the marked nodes, and 1 for the others.
std::shared_ptr<const std::vector<double>> factorsFor(const std::vector<bool>& nodes, double factor)
{
    std::vector<double> factors(nodes.size());
    std::ranges::transform(nodes, factors.begin(), [&](bool isMarked) { return isMarked ? factor : 1; });
    return std::make_shared<const std::vector<double>>(std::move(factors));
}

} // namespace

Scenario& Scenario::operator+=(const Scenario& other)
{
    const auto append = [](auto& own, const auto& more) { own.insert(own.end(), more.begin(), more.end()); };
    append(stacks, other.stacks);
    append(skippedWaits, other.skippedWaits);
    append(launching, other.launching);
    append(transfers, other.transfers);
    append(works, other.works);
    return *this;
}

std::vector<bool> nodesUnder(const CallTree& tree, const std::vector<bool>& frames)
{
    std::vector<bool> nodes(tree.size());
    for (std::size_t index = 1; index < nodes.size(); ++index) {
        const auto node = toId<NodeId>(index);
        nodes[index] = frames[toIndex(tree.frame(node))] || nodes[toIndex(tree.parent(node))];
    }
    return nodes;
}

void addAutogradThread(const DependencyGraph& graph, std::vector<bool>& nodes)
{
    const Capture& capture = *graph.capture;
    std::ptrdiff_t balance = 0;
    for (const Dependency& dependency : graph.dependencies) {
        if (dependency.kind != Dependency::Kind::Handoff)
            continue;
        const Point& main = graph[dependency.from];
        const std::optional<std::uint32_t> row = graph.threadOf(main.rank, main.track)->index.pieceAt(main.time).row;
        balance += row && nodes[toIndex(capture.ranks[main.rank].threads[main.track].nodes[*row])] ? 1 : -1;
    }
    if (balance <= 0)
        return;
    for (const NodeId top : capture.tree.children(kRootNode)) {
        if (evaluatesAutogradNode(capture.frames[capture.tree.frame(top)])) {
            for (std::size_t node = toIndex(top); node < toIndex(capture.tree.subtreeEnd(top)); ++node)
                nodes[node] = true;
        }
    }
}

Scenario scenarioOf(const DependencyGraph& graph, const WhatIf& change, const Verdicts* verdicts)
{
    const Capture& capture = *graph.capture;
    checkFactor(change.factor, fmt::format("{}", change.factor), describeTarget(change));
    Scenario::ByNode<double> scale{nullptr, indicesOfRanks(capture, change.ranks)};
    Scenario scenario;
    if (change.target == WhatIf::Target::Transfers) {
        const auto isScaled = [&](const Transfer& transfer, std::uint32_t rank, NodeId) {
            return scale.reaches(rank) && (change.pattern.empty() || isOfCollective(capture, transfer, change.pattern));
        };
        scaleTransfers(graph, change.factor, isScaled, scenario);
        if (scenario.transfers.empty() && !change.pattern.empty())
            throw Error(fmt::format("{}: it has no timed {}", printable(capture.name), printable(change.pattern)));
        return scenario;
    }

    if (change.target == WhatIf::Target::Launching) {
        for (std::uint32_t rank = 0; rank < capture.ranks.size(); ++rank) {
            if (scale.reaches(rank) && !capture.ranks[rank].streams.empty())
                scenario.launching.emplace_back(rank, change.factor);
        }
        return scenario;
    }

    if (change.target == WhatIf::Target::Operator) {
        scaleOperator(graph, change, scale, Progress(), scenario);
        return scenario;
    }

    std::vector<bool> nodes;
    if (change.target == WhatIf::Target::WaitsOfKind)
        nodes = nodesOfBlocks(capture, change.pattern, *verdicts);
    else if (change.target == WhatIf::Target::Work)
        nodes.assign(capture.tree.size(), true);
    else if (change.target == WhatIf::Target::Domain)
        nodes = nodesOfDomain(capture, change.pattern, *verdicts);
    else
        nodes = nodesOfPattern(capture, change);
    if (change.target == WhatIf::Target::FramesWithGpuWork)
        addAutogradThread(graph, nodes);
    if (change.isSwitch()) {
        if (change.factor == 0)
            scenario.skippedWaits.push_back({std::make_shared<const std::vector<bool>>(std::move(nodes)), scale.ranks});
        return scenario;
    }
    const auto isScaled = [&](const Transfer&, std::uint32_t rank, NodeId node) {
        return change.target != WhatIf::Target::Work && scale.reaches(rank) && nodes[toIndex(node)];
    };
    scaleTransfers(graph, change.factor, isScaled, scenario);
    scale.values = factorsFor(nodes, change.factor);
    scenario.stacks.push_back(std::move(scale));
    return scenario;
}

Scenario scenarioOf(const DependencyGraph& graph, const std::vector<WhatIf>& changes, const Verdicts* verdicts)
{
    Scenario scenario;
    for (const WhatIf& change : changes)
        scenario += scenarioOf(graph, change, verdicts);
    return scenario;
}

std::string nameOfTransfer(const Capture& capture, CallId call)
{
    const Collective& row = callOf(capture, call);
    return std::string(row.kind ? collectiveName(*row.kind) : textOf(capture, call)[row.op]);
}

std::string patternOfFrame(const Frame& frame)
{
    // The names of templated kernels can be longer than a pattern may be.
    constexpr std::size_t kLongestName = 4000;
    const std::string place = frame.file.empty() ? "" : escapeRegex(frame.file) + R"(\(\d+\): )";
    const bool isCut = frame.name.size() > kLongestName;
    return '^' + place + escapeRegex(frame.name.substr(0, kLongestName)) + (isCut ? "" : "$");
}

std::string patternOfOperator(std::string_view name, std::string_view shapes, std::string_view types)
{
    return std::string(trimmed(fmt::format("{} {} {}", name, shapes, types)));
}

WhatIf whatIfOfFrame(const Frame& frame, double factor)
{
    return {WhatIf::Target::FramesWithGpuWork, patternOfFrame(frame), factor, {}, shortName(frame)};
}

} // namespace ringfire
