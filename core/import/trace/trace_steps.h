#pragma once

#include "core/import/common/importer.h"
#include "core/import/trace/trace_events.h"

namespace ringfire {

/// Finds the steps that the profiler does not mark. A frame that the user names goes first, then an engine's markers,
/// then the profiler's own steps, and last the optimizer.
class StepFinder {
public:
    /// The trace must be parsed to its end.
    StepFinder(const RawTrace& trace, std::string_view stepFrame);

    /// Each thread, once its events are sorted and it has its index.
    void noteThread(const RawTrack& raw, const Progress& progress);
    void finish(ImportedFile& out) const;

    /// Gives a file that has already been read the steps of a frame, as if that had been named at the start.
    static void findAgain(ImportedFile& file, std::string_view stepFrame);

private:
    enum class Role : std::uint8_t { None, Named, Marker, Optimizer, Backward };
    struct Call {
        TimeRange range;
        FrameId frame{};
        StringId remark = kNoText;
    };
    /// The outermost calls of each role, in order.
    struct ThreadCalls {
        std::uint32_t thread = 0;
        std::string_view process;
        std::vector<Call> named, markers, optimizers;
    };

    [[nodiscard]] Role roleOf(const Frame& frame) const;
    /// The thread with the most calls of one role. Null if none has any.
    [[nodiscard]] const ThreadCalls* busiestThread(std::vector<Call> ThreadCalls::* calls) const;
    [[nodiscard]] std::vector<Step> stepsOfMarkers(const Rank& rank) const;
    [[nodiscard]] static std::vector<Step> stepsOfNamedCalls(const std::vector<Call>& calls, const ImportedFile& file);
    /// The last call of an optimizer in each step.
    [[nodiscard]] std::vector<Call> closingCalls(const std::vector<Call>& calls) const;

    const RawTrace& m_trace;
    std::string_view m_stepFrame;
    std::vector<Role> m_roles; ///< by frame; empty if no frame tells of steps
    std::vector<ThreadCalls> m_threads;
    std::vector<Nanos> m_backwardStarts; ///< on any thread, sorted
};

} // namespace ringfire
