#pragma once

#include "core/analysis/operators/formulas.h"
#include "core/analysis/operators/operator_calls.h"
#include "core/analysis/operators/peaks.h"

#include <absl/container/flat_hash_map.h>

#include <deque>

namespace ringfire {

// The names of GPU work that has no operator. kNoLaunchFrame is a third.
constexpr std::string_view kGraphWorkName = "[in a CUDA graph]";
constexpr std::string_view kNoOperatorName = "[no operator]";

/// One call, set against the peaks of its GPU. Its texts last as long as the capture and the CallModeller.
struct ModelledCall {
    std::string_view name, shapes, types;
    OperatorFamily family = OperatorFamily::Other;
    std::string_view dtype, note;
    std::optional<Precision> precision; ///< of a call with FLOPs
    std::optional<std::int64_t> flops;
    std::optional<Bytes> bytes;
    bool isEstimate = false;

    Nanos time = 0;
    Nanos communicationTime = 0;
    /// Of its copies and memsets that have a recorded size.
    Bytes copiedBytes = 0;
    Nanos copyTime = 0;
    /// The name of its copy to or from the host or another GPU, whose speed the GPU's memory does not limit.
    std::string_view transfer;

    // Nanoseconds at the peak rate, and at the peak bandwidth.
    std::optional<double> computeTime, memoryTime;

    /// The larger of those, if all that could limit the call is known.
    [[nodiscard]] std::optional<double> rooflineTime() const;
};

/// Works out the cost of each distinct operator and inputs once.
class CallModeller {
public:
    CallModeller(const Capture& capture, const StackOwners& owners, const Peaks& peaks);

    ModelledCall model(const Rank& rank, const OperatorCall& call, std::span<const EventPlace> work);

private:
    struct WorkKind {
        bool isTf32 = false;
        bool isTransfer = false;
    };
    using InputsKey = std::tuple<FrameId, std::string_view, std::string_view, std::string_view, std::string_view>;

    const OperatorCost& costOfCall(const Rank& rank, const OperatorCall& call);
    WorkKind kindOf(FrameId frame);
    void setAgainstPeaks(const Rank& rank, bool ranAsTf32, ModelledCall& call) const;

    const Capture& m_capture;
    const StackOwners& m_owners;
    const Peaks& m_peaks;
    std::deque<OperatorCost> m_costs;
    absl::flat_hash_map<InputsKey, const OperatorCost*> m_costsByText;
    absl::flat_hash_map<FrameId, WorkKind> m_workKinds;
};

} // namespace ringfire
