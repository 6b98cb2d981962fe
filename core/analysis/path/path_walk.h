#pragma once

#include "core/analysis/path/graph_replay.h"

#include <functional>

namespace ringfire {

enum class PathPart : std::uint8_t { Cpu, GpuCompute, GpuMemory, Communication, Launch };
constexpr std::array<std::string_view, 5> kPathPartNames{"cpu", "gpu_compute", "gpu_memory", "communication", "launch"};
constexpr std::array<std::string_view, 5> kPathPartTitles{"CPU", "GPU compute", "GPU copies", "Transfers",
                                                          "Launch gaps"};
/// By PathPart.
using PathBound = std::array<Nanos, kPathPartNames.size()>;

/// One dependency on a critical path.
struct PathStretch {
    Dependency::Kind kind{};
    PathPart part{};
    bool onThread = false; ///< it may then span many events, and `place` has no row
    bool inferred = false; ///< the path came here by an inferred dependency
    std::uint32_t rank = 0;
    EventPlace place; ///< for a lag, the work after it
    TimeRange recorded; ///< by the rank's clock
    Nanos time = 0; ///< in the replay
    Nanos cut = 0; ///< what came before the step's start in the replay
};

/// The path that ends at `finish`, from its beginning, as far as it lies after `start`. The times add up to the whole.
std::vector<PathStretch> walkPath(const GraphReplay& replay, PointId finish, Nanos start);
PathBound boundOf(const std::vector<PathStretch>& path);

/// Time on a path that belongs to one event, or to none.
struct PathShare {
    std::optional<EventPlace> event;
    std::string_view label; ///< "[launch]". If set, the time is not the event's own
    TimeRange recorded;
    Nanos time = 0;
};

/// A thread's time goes to its innermost event. The times add up to that of the stretch.
void forEachShare(const GraphReplay& replay, const PathStretch& stretch,
                  const std::function<void(const PathShare&)>& visit);

struct PathFrame {
    std::uint32_t rank = 0;
    std::optional<FrameId> frame;
    std::string_view label; ///< if there is no frame
    PathPart part{};
    Nanos time = 0;
    NodeId heaviestStack{};

    [[nodiscard]] std::string_view name(const Capture& capture) const
    {
        return frame ? capture.frames[*frame].name : label;
    }
};

/// By frame and rank, the largest first.
std::vector<PathFrame> framesOnPath(const GraphReplay& replay, const std::vector<PathStretch>& path);

} // namespace ringfire
