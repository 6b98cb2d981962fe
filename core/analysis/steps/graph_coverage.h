#pragma once

#include "core/base/progress.h"
#include "core/import/graphs/graph_frames.h"
#include "core/model/capture.h"

#include <map>

namespace ringfire {

struct KernelTally {
    std::int64_t count = 0;
    Nanos time = 0;

    KernelTally& operator+=(const KernelTally& other);
};

/// How many kernels of replayed graphs have stacks of their own.
struct GraphCoverage {
    std::int64_t launches = 0;
    KernelTally all;
    std::array<KernelTally, kGraphOriginFrames.size()> byOrigin;
    /// Of the matched kernels, by the innermost borrowed operator. The root stands for none.
    std::map<FrameId, KernelTally> byOperator;
    bool hadCapture = false;

    [[nodiscard]] const KernelTally& of(GraphOrigin origin) const { return byOrigin[toIndex(origin)]; }
    /// With one captured launch, or annotated. Unknown if there was nothing to match them with.
    [[nodiscard]] std::optional<KernelTally> matched() const;
};

/// Tells of a node of a capture's tree whether it is a kernel of a graph, and what it has borrowed.
class GraphKernelIndex {
public:
    struct Entry {
        bool isGraphKernel = false;
        std::optional<GraphOrigin> origin;
        FrameId borrowedOperator = kRootFrame;

        [[nodiscard]] bool isMatched() const
        {
            return origin == GraphOrigin::Matched || origin == GraphOrigin::Annotated;
        }
    };

    explicit GraphKernelIndex(const Capture& capture)
        : m_capture(capture)
    {
    }

    Entry operator[](NodeId node);

private:
    const Capture& m_capture;
    absl::flat_hash_map<NodeId, Entry> m_entries;
};

/// Of one rank or of all, within steps or not.
GraphCoverage graphCoverageOf(const Capture& capture, std::optional<std::size_t> rank, const Progress& progress);

} // namespace ringfire
