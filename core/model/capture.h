#pragma once

#include "core/base/problems.h"
#include "core/base/progress.h"
#include "core/base/units.h"
#include "core/model/call_tree.h"
#include "core/model/collectives.h"
#include "core/model/format.h"
#include "core/model/memory.h"
#include "core/model/rank_digest.h"
#include "core/model/track.h"

#include <span>

namespace ringfire {

/// The frame above GPU work whose launch the trace does not hold.
constexpr std::string_view kNoLaunchFrame = "[no recorded launch]";
/// Takes the idle time of a GPU during which the trace shows nothing on the thread that ended it, and such
/// time on the critical path.
constexpr std::string_view kNoCpuWorkFrame = "[no recorded CPU work]";
/// The frame above a copy call that waited for the GPU.
constexpr std::string_view kBlockingCopyFrame = "[blocking copy]";
constexpr std::string_view kStepFrame = "ProfilerStep";

/// What tells the steps of a rank. Only the profiler numbers them. The others are counted from 0 on each rank.
enum class StepSource : std::uint8_t { Profiler, Engine, Optimizer, NamedFrame };

enum class BatchPhase : std::uint8_t { Prefill, Decode, Mixed };
constexpr std::array<std::string_view, 3> kBatchPhaseNames{"prefill", "decode", "mixed"};

/// What a serving engine says of one step.
struct Batch {
    std::optional<BatchPhase> phase;
    std::optional<std::int64_t> requests; ///< without padding
    std::optional<std::int64_t> tokens;
};

struct Step {
    std::int64_t number = 0;
    TimeRange range;
    Batch batch;
};

class ArgumentSource;
struct FlightRecord;
struct JobLog;

/// The rows of one process, each pointing at a node.
struct Rank {
    std::optional<int> number;
    std::string file;
    std::vector<std::string> otherFiles; ///< of other formats, whose rows have joined those of `file`
    std::string host; ///< if the file names it
    /// Added to the times of the tracks, this gives those since the Unix epoch by the host's clock, as far as is known.
    Nanos clockBase = 0;
    std::string gpu; ///< the model, if the file names it
    std::vector<Track> threads;
    std::vector<GpuTrack> streams;
    std::vector<Step> steps;
    std::vector<Sample> samples;
    RankMemory memory;
    RankCollectives collectives;
    std::shared_ptr<const ArgumentSource> arguments; ///< null if events have none
    std::shared_ptr<const FlightRecord> flight; ///< null without a Flight Recorder dump
    std::vector<BackwardLink> backwardLinks; ///< by thread, then by start
    NodeId noCpuWork = kRootNode; ///< the node of kNoCpuWorkFrame, if there are timed events
    Format format; ///< of `file`
    ArgsPool argsPool;
    std::vector<Edge> edges; ///< the waits that the file records, sorted
    StepSource stepSource = StepSource::Profiler;
    std::string stepFrame; ///< what inferred steps were told by
    bool hadGraphCapture = false; ///< its replayed graphs were compared with a trace of their capture
    bool recordsWaits = false; ///< the file has records of waits, even if none of them had work to wait for
    /// Set if the events were dropped to save memory. The tracks then have their labels and no rows, and the places
    /// in `collectives` are those of the file.
    std::optional<RankDigest> digest;

    /// Calls `visit` with each field. One that is left out here fails to compile.
    void forEachField(auto visit) { visitFields(*this, visit); }
    void forEachField(auto visit) const { visitFields(*this, visit); }

    [[nodiscard]] const Track& trackOf(EventPlace place) const
    {
        return place.onGpu ? streams[place.track] : threads[place.track];
    }
    [[nodiscard]] const EventArgs& argsOf(EventPlace place) const { return argsPool[trackOf(place).argsAt(place.row)]; }
    /// The call that launched some GPU work, if the file holds it.
    [[nodiscard]] std::optional<EventPlace> launchOf(EventPlace work) const
    {
        const GpuTrack& stream = streams[work.track];
        if (stream.launchThreads[work.row] == GpuTrack::kNoThread)
            return std::nullopt;
        return EventPlace{false, stream.launchThreads[work.row], stream.launchRows[work.row]};
    }
    /// From the first start to the last end on any thread, or on any stream. Nothing if there is no such event.
    [[nodiscard]] std::optional<TimeRange> cpuSpan() const;
    [[nodiscard]] std::optional<TimeRange> gpuSpan() const;
    /// Over both.
    [[nodiscard]] std::optional<TimeRange> span() const;
    /// On its threads and streams, whether or not they are in memory.
    [[nodiscard]] std::size_t eventCount() const;
    [[nodiscard]] bool hasStoredEvents() const { return digest && digest->store; }
    [[nodiscard]] bool hasInferredSteps() const { return stepSource >= StepSource::Optimizer; }
    /// Whether a step's number means the same on every rank.
    [[nodiscard]] bool hasProfilerSteps() const { return stepSource == StepSource::Profiler && !steps.empty(); }
    [[nodiscard]] std::optional<std::int64_t> stepAt(Nanos time) const;
    /// The link of the autograd node that a thread was evaluating at some time; null if none.
    [[nodiscard]] const BackwardLink* backwardLinkAt(std::uint32_t thread, Nanos time) const;

    /// Points every row at `newIds[its node]`.
    void renumberNodes(std::span<const NodeId> newIds);
    /// "rank 3", or the file's name if the rank is unknown.
    [[nodiscard]] std::string label() const;

private:
    static void visitFields(auto& rank, auto& visit)
    {
        auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x] = rank;
        const auto visitAll = [&](auto&... fields) { (visit(fields), ...); };
        visitAll(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x);
    }
};

/// One recording of a job, with a call tree that its ranks share. Immutable once loaded.
struct Capture {
    std::string name;
    FrameTable frames;
    CallTree tree;
    std::vector<Rank> ranks; ///< by rising number
    std::optional<int> worldSize;
    std::vector<Problem> problems;
    std::shared_ptr<const JobLog> log; ///< null without logs or stack dumps

    /// Its ranks then have no rows.
    [[nodiscard]] bool holdsOnlyLogs() const { return !ranks.empty() && ranks[0].format.evidence == Evidence::Log; }
    /// A copy with the same frames and nodes, and no ranks.
    [[nodiscard]] Capture withoutRanks() const;
};

/// Holds the events of one rank outside memory. Safe on any thread.
class EventStore {
public:
    virtual ~EventStore() = default;
    /// A rank that has only its tracks, their arguments, its edges and its backward links. Throws an Error that names
    /// the file.
    [[nodiscard]] virtual Rank read(const Rank& digested, const Progress& progress) const = 0;
};

/// Puts the stored events of a rank, if it has any, in the place of its digest.
void restoreEvents(Rank& rank, const Progress& progress);

/// A rank with its events. If they are stored, this holds them for as long as it lives.
class WholeRank {
public:
    WholeRank(const Rank& rank, const Progress& progress);

    const Rank& operator*() const { return m_restored ? *m_restored : m_rank; }
    const Rank* operator->() const { return &**this; }

private:
    const Rank& m_rank;
    std::optional<Rank> m_restored;
};

} // namespace ringfire
