#pragma once

#include "core/import/common/importer.h"
#include "core/import/trace/trace_events.h"

#include <absl/container/flat_hash_set.h>

namespace ringfire {

/// Gathers what a trace says about CUDA graphs: the launches that went into them, and their kernels' annotations.
class GraphLog {
public:
    /// The trace must be parsed to its end.
    explicit GraphLog(const RawTrace& trace);

    /// Each track, once its events are sorted and it has its index. The threads come first.
    void noteThread(const RawTrack& raw, const Progress& progress);
    void noteStream(const RawTrack& raw, const GpuTrack& stream, const ImportedFile& file);
    /// Sets what the file captures and whether it replays, and puts annotated kernels under their annotations.
    void finish(const Progress& progress, ImportedFile& out);

private:
    enum class Role : std::uint8_t { None, Operator, Begin, End, Launch, Wait };
    struct Call {
        Nanos time = 0;
        Role role = Role::None;
        EventPlace place;
        std::int64_t correlation = 0;
        StringId kernel = kNoText;
        std::optional<std::uint32_t> operatorRow; ///< of the innermost around it
    };

    static Role roleOf(const Frame& frame);
    void annotateKernels(const Progress& progress, ImportedFile& out) const;
    void addRecording(std::span<const Call> calls, const ImportedFile& file, GraphCapture& capture) const;

    const RawTrace& m_trace;
    bool m_replays = false;
    std::vector<Role> m_roles; ///< by frame; empty if nothing is captured
    std::vector<Call> m_calls;
    absl::flat_hash_set<std::int64_t> m_ran; ///< the correlation ids of GPU work
    std::vector<std::pair<EventPlace, StringId>> m_annotations;
};

} // namespace ringfire
