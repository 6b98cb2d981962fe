#include "core/analysis/metrics/declared_communication.h"

#include "core/base/sort.h"
#include "core/base/time_range.h"
#include "core/import/trace/collective_places.h"
#include "core/rules/verdicts.h"

#include <algorithm>
#include <map>

namespace ringfire {
namespace {

/// The events of those kernels that do not yet count as communication.
std::vector<EventPlace> undeclaredEvents(const Rank& rank, const std::vector<NodeId>& kernels, const Progress& progress)
{
    std::vector<EventPlace> places;
    for (std::uint32_t index = 0; !kernels.empty() && index < rank.streams.size(); ++index) {
        const GpuTrack& stream = rank.streams[index];
        for (std::uint32_t row = 0; row < stream.nodes.size(); ++row) {
            progress.throwIfCancelled(row);
            if (stream.works[row] != GpuWork::Communication && std::ranges::binary_search(kernels, stream.nodes[row]))
                places.push_back({true, index, row});
        }
    }
    return places;
}

/// Copies of a table share its strings, and other threads may be reading them.
TextTable unshared(const TextTable& text)
{
    TextTable copy;
    for (std::size_t id = 1; id < text.size(); ++id)
        copy.intern(text[toId<StringId>(id)]);
    return copy;
}

class KernelDeclarer {
public:
    KernelDeclarer(const Capture& capture, Rank& rank)
        : m_capture(capture)
        , m_rank(rank)
        , m_table(rank.collectives)
    {
        m_table.text = unshared(m_table.text);
        for (std::size_t i = 0; i < m_table.calls.size(); ++i) {
            const Collective& call = m_table.calls[i];
            // A call that is only a kernel has its launch in the place of an operator.
            if (call.call && (!call.work || call.work->onGpu) && frameAt(*call.call).kind != FrameKind::Runtime)
                m_operators[*call.call] = i;
        }
    }

    void declare(EventPlace kernel)
    {
        m_rank.streams[kernel.track].works[kernel.row] = GpuWork::Communication;
        const std::optional<EventPlace> launch = m_rank.launchOf(kernel);
        Collective* caller = launch ? callAround(*launch) : nullptr;
        Collective& call = caller ? *caller : m_table.calls.emplace_back(callOfItsOwn(kernel, launch));
        addWork(call, kernel);
    }

private:
    [[nodiscard]] Frame frameAt(EventPlace place) const
    {
        return m_capture.frames[m_capture.tree.frame(m_rank.trackOf(place).nodes[place.row])];
    }

    [[nodiscard]] TimeRange rangeAt(EventPlace place) const
    {
        const Track& track = m_rank.trackOf(place);
        return {track.starts[place.row], track.ends[place.row]};
    }

    Collective* callAround(EventPlace launch)
    {
        const auto after = m_operators.upper_bound(launch);
        if (after == m_operators.begin())
            return nullptr;
        const auto [place, index] = *std::prev(after);
        const bool encloses = place.track == launch.track && rangeAt(launch).start <= rangeAt(place).end;
        return encloses ? &m_table.calls[index] : nullptr;
    }

    Collective callOfItsOwn(EventPlace kernel, std::optional<EventPlace> launch)
    {
        const auto [entry, added] =
            m_firstCalls.try_emplace(m_capture.tree.frame(m_rank.streams[kernel.track].nodes[kernel.row]));
        if (added)
            entry->second = callNamed(collectiveOperator(frameAt(kernel), CollectiveLayer::Kernel));
        Collective call = entry->second;
        call.call = launch;
        call.called = m_rank.streams[kernel.track].launchTimes[kernel.row];
        return call;
    }

    Collective callNamed(const std::string& name)
    {
        using enum CollectiveKind;
        Collective call;
        call.op = m_table.text.intern(name);
        call.kind = collectiveWordIn(name).value_or(CollectiveWord()).kind;
        call.groupInferred = true;
        // Only where the name says that every rank takes part can the calls be matched across the ranks.
        const bool joinsAll =
            call.kind == AllReduce || call.kind == AllGather || call.kind == ReduceScatter || call.kind == AllToAll;
        const std::string key = joinsAll ? "?kernel " + name : "";
        std::vector<ProcessGroup>& groups = m_table.groups;
        const auto isIts = [&](const ProcessGroup& group) { return group.name.empty() && group.key == key; };
        call.group = std::ranges::find_if(groups, isIts) - groups.begin();
        if (call.group == groups.size())
            groups.push_back({.key = key});
        return call;
    }

    void addWork(Collective& call, EventPlace kernel)
    {
        const GpuTrack& stream = m_rank.streams[kernel.track];
        const TimeRange range = rangeAt(kernel);
        if (!call.work || range.start < call.run.start) {
            if (stream.launchThreads[kernel.row] != GpuTrack::kNoThread)
                call.launchDelay = std::max<Nanos>(range.start - stream.launchTimes[kernel.row], 0);
        }
        const TimeRange others = call.work ? call.run : range;
        call.run = {std::min(others.start, range.start), std::max(others.end, range.end)};
        call.duration = call.duration.value_or(0) + lengthOf(range);
        const bool isLongest = !call.work || lengthOf(range) > lengthOf(rangeAt(*call.work));
        if (call.work)
            call.otherKernels.push_back(isLongest ? *call.work : kernel);
        if (isLongest) {
            call.work = kernel;
            call.node = stream.nodes[kernel.row];
            call.deviceNumber = stream.device;
        }
        call.device = m_table.text.intern("GPU");
        if (call.backend == kNoText)
            call.backend = m_table.text.intern("custom");
    }

    const Capture& m_capture;
    Rank& m_rank;
    RankCollectives& m_table;
    std::map<EventPlace, std::size_t> m_operators; ///< the call of each
    std::map<FrameId, Collective> m_firstCalls; ///< what the calls of one kernel have in common
};

} // namespace

Declarations declarationsOf(const RuleSet* rules)
{
    if (!rules)
        return {};
    Declarations declarations;
    for (const Rule& rule : rules->rules) {
        if (rule.enabled && rule.communication)
            declarations.push_back(rule.conditions);
    }
    return declarations;
}

std::vector<NodeId> declaredKernels(const Capture& capture, const Declarations& declarations, const Progress& progress)
{
    if (declarations.empty())
        return {};
    const auto rules = std::make_shared<RuleSet>();
    for (const std::vector<Condition>& conditions : declarations)
        rules->rules.push_back({{}, "NET", conditions});
    const Verdicts verdicts(rules, capture.frames, capture.tree, progress);
    std::vector<NodeId> kernels;
    for (std::size_t index = 1; index < capture.tree.size(); ++index) {
        const auto node = toId<NodeId>(index);
        if (verdicts.winner(node) != verdicts.noRule()
            && capture.frames[capture.tree.frame(node)].kind == FrameKind::Kernel)
            kernels.push_back(node);
    }
    return kernels;
}

void declareKernels(const Capture& capture, const std::vector<NodeId>& kernels, Rank& rank, const Progress& progress)
{
    std::vector<EventPlace> places = undeclaredEvents(rank, kernels, progress);
    if (places.empty())
        return;
    const auto startsEarlier = [&](EventPlace a, EventPlace b) {
        return rank.streams[a.track].starts[a.row] < rank.streams[b.track].starts[b.row];
    };
    sortRuns(places, startsEarlier, progress);
    std::vector<Collective>& calls = rank.collectives.calls;
    const std::size_t recorded = calls.size();
    KernelDeclarer declarer(capture, rank);
    for (std::size_t i = 0; i < places.size(); ++i) {
        progress.throwIfCancelled(i);
        declarer.declare(places[i]);
    }
    placeCollectives(capture.frames, capture.tree, rank, std::span(calls).subspan(recorded), progress);
    sortRuns(calls, [](const Collective& a, const Collective& b) { return a.called < b.called; }, progress);
}

std::shared_ptr<const Capture> withDeclaredKernels(const std::shared_ptr<const Capture>& capture,
                                                   const std::vector<NodeId>& kernels, const Progress& progress)
{
    const auto isUnchanged = [&](const Rank& rank) { return undeclaredEvents(rank, kernels, progress).empty(); };
    if (std::ranges::all_of(capture->ranks, isUnchanged))
        return capture;
    auto copy = std::make_shared<Capture>(capture->withoutRanks());
    for (const Rank& rank : capture->ranks)
        declareKernels(*copy, kernels, copy->ranks.emplace_back(rank), progress);
    return copy;
}

std::shared_ptr<const Capture> withDeclaredKernels(const std::shared_ptr<const Capture>& capture, const RuleSet* rules,
                                                   const Progress& progress)
{
    return withDeclaredKernels(capture, declaredKernels(*capture, declarationsOf(rules), progress), progress);
}

} // namespace ringfire
