#include "core/runs/run_capture.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

class RunConverter {
public:
    RunConverter(const Run& run, const std::string& name)
        : m_run(run)
        , m_onGpu(run.backend != "gloo")
    {
        m_capture.name = printable(name);
        m_capture.worldSize = run.ranks();
    }

    void add(const RunRow& row, const Measurement& measurement, std::string_view placement, const Progress& progress)
    {
        if (measurement.records.empty())
            return;
        const std::string op = fmt::format("{}:{}", m_onGpu ? "nccl" : "gloo", collectiveName(row.kind));
        const std::string size = row.bytes > 0 ? " " + formatWeight(row.bytes, Unit::Size) : "";
        NodeId node = kRootNode;
        for (const std::string& name :
             {row.describe(), fmt::format("{}{}", row.captured ? "graph" : "eager", placement), op + size})
            node =
                m_tree.child(node,
                             m_capture.frames.intern(
                                 {name, {}, m_onGpu && name == op + size ? FrameKind::Kernel : FrameKind::Annotation}));

        Collective call;
        call.op = m_text.intern(op);
        call.kind = row.kind;
        call.groupSize = m_run.ranksOf(row);
        call.dtype = m_text.intern(dataTypeName(row.type));
        call.bytes = row.bytes;
        call.backend = m_text.intern(m_onGpu ? "nccl" : "gloo");
        call.device = m_text.intern(m_onGpu ? "GPU" : "CPU");
        call.node = node;
        const auto perReplay = static_cast<std::size_t>(std::max(row.perReplay, 1));
        std::size_t most = 0;
        for (const CollectiveRecords& records : measurement.records) {
            most = std::max(most, records.starts.size());
            const Communicator communicator{records.communicator, groupOf(row, records.rank), m_run.ranksOf(row)};
            for (std::size_t i = 0; i < std::min(records.starts.size(), records.ends.size()); ++i) {
                progress.throwIfCancelled(i);
                call.sequence = m_sequence + i;
                call.step = m_replays + i / perReplay;
                addCall(call, communicator, records, i);
            }
        }
        m_sequence += most;
        m_replays += (most + perReplay - 1) / perReplay;
    }

    Capture finish() &&
    {
        if (m_calls.empty())
            throw Error("This run has no traced collective, so there is nothing to put on a timeline.");
        const NodeId noCpuWork =
            m_onGpu ? m_tree.child(kRootNode, m_capture.frames.intern({kNoCpuWorkFrame, {}})) : kRootNode;
        TreeBuilder::Finished finished = m_tree.finish();
        m_capture.tree = std::move(finished.tree);
        for (auto& [number, communicators] : m_calls) {
            Rank& rank = m_capture.ranks.emplace_back(rankOf(number, communicators));
            rank.noCpuWork = noCpuWork;
            rank.renumberNodes(finished.newIds);
        }
        if (m_lost > 0)
            m_capture.problems.push_back(
                {ProblemKind::BadTime, m_capture.name, m_lost, {}, "a collective without a timestamp"});
        return std::move(m_capture);
    }

private:
    struct Communicator {
        int number = 0;
        std::string group;
        int size = 0;

        auto operator<=>(const Communicator&) const = default;
    };
    using Communicators = std::map<Communicator, std::vector<Collective>>;

    /// Words that the ranks of one group share, and no others. The records of a rank that was in several do not say
    /// which is which, and so match nobody's.
    static std::string groupOf(const RunRow& row, int rank)
    {
        if (!row.groupSize)
            return {};
        const auto holdsRank = [rank](const GroupResult& group) { return std::ranges::count(group.ranks, rank) > 0; };
        if (std::ranges::count_if(row.groups, holdsRank) != 1)
            return fmt::format(" of the groups of rank {}", rank);
        return fmt::format(" of {}{} ranks from rank {}", row.grouping.empty() ? "" : row.grouping + ", ",
                           *row.groupSize, std::ranges::find_if(row.groups, holdsRank)->ranks[0]);
    }

    void addCall(Collective call, const Communicator& communicator, const CollectiveRecords& records, std::size_t i)
    {
        const auto isTime = [](Nanos time) { return time >= 0 && time <= limits::kLongestEventNs; };
        if (!isTime(records.starts[i]) || !isTime(records.ends[i]) || records.ends[i] < records.starts[i]
            || records.base < 0 || records.base > INT64_MAX / 2) {
            ++m_lost;
            return;
        }
        call.run = {records.base + records.starts[i], records.base + records.ends[i]};
        call.called = call.run.start;
        call.duration = records.ends[i] - records.starts[i];
        m_calls[records.rank][communicator].push_back(call);
    }

    [[nodiscard]] Rank rankOf(int number, Communicators& communicators) const
    {
        Rank rank{number, m_capture.name};
        if (const auto device = std::ranges::find(m_run.devices, number, &RunDevice::rank);
            device != m_run.devices.end()) {
            rank.host = device->host;
            rank.gpu = m_onGpu ? device->name : "";
        }
        rank.format = {.name = "run", .holdsAllWork = false};
        rank.collectives.text = m_text;
        std::map<std::int64_t, TimeRange> replays;
        for (auto& [communicator, calls] : communicators) {
            const auto index = static_cast<std::uint32_t>(rank.collectives.groups.size());
            const std::string name = std::to_string(communicator.number) + communicator.group;
            rank.collectives.groups.push_back({name, "communicator", {}, communicator.size, {}, name});
            Track& track = m_onGpu ? rank.streams.emplace_back() : rank.threads.emplace_back();
            track.label = "communicator " + name;
            std::ranges::stable_sort(calls, {}, &Collective::called);
            for (Collective& call : calls) {
                call.group = index;
                call.work = {m_onGpu, index, static_cast<std::uint32_t>(track.starts.size())};
                track.starts.push_back(call.run.start);
                track.ends.push_back(call.run.end);
                track.nodes.push_back(call.node);
                TimeRange& replay = replays.try_emplace(*call.step, call.run).first->second;
                replay = {std::min(replay.start, call.run.start), std::max(replay.end, call.run.end)};
                rank.collectives.calls.push_back(call);
            }
        }
        for (GpuTrack& stream : rank.streams) {
            stream.works.assign(stream.starts.size(), GpuWork::Communication);
            stream.launchTimes = stream.starts;
            stream.launchThreads.assign(stream.starts.size(), GpuTrack::kNoThread);
            stream.launchRows.assign(stream.starts.size(), 0);
        }
        for (const auto& [replay, range] : replays)
            rank.steps.push_back({replay, range});
        std::ranges::stable_sort(rank.steps, {}, [](const Step& step) { return step.range.start; });
        std::ranges::stable_sort(rank.collectives.calls, {}, &Collective::called);
        return rank;
    }

    const Run& m_run;
    bool m_onGpu;
    Capture m_capture;
    TreeBuilder m_tree;
    TextTable m_text;
    std::map<int, Communicators> m_calls; ///< by rank
    std::size_t m_sequence = 1;
    std::size_t m_replays = 1;
    std::size_t m_lost = 0;
};

} // namespace

Capture captureOfRun(const Run& run, const std::string& name, const Progress& progress)
{
    RunConverter converter(run, name);
    for (const RunRow& row : run.rows) {
        converter.add(row, row.outOfPlace, row.inPlace ? ", out of place" : "", progress);
        if (row.inPlace)
            converter.add(row, *row.inPlace, ", in place", progress);
    }
    return std::move(converter).finish();
}

} // namespace ringfire
