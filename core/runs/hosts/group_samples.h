#pragma once

#include "core/base/progress.h"
#include "core/model/recording.h"

namespace ringfire {

enum class GroupShape : std::uint8_t { HostPair, GpuPair, Host, Other };

/// What one communicator showed in one run, at its largest size. It points into the recording.
struct GroupSample {
    const RecordedRun* run = nullptr; ///< null if only the name of a file tells of it
    GroupShape shape = GroupShape::Other;
    std::vector<std::string> members; ///< hosts or GPUs, sorted
    std::string name; ///< tells it from other groups on the same hosts; empty if there are none
    const RecordedRow* row = nullptr; ///< null if it has no time
    double nanos = 0; ///< the median of the row's repeats
    std::string failure;
    std::string_view file;
};

/// Says in `notes` what it leaves out.
std::vector<GroupSample> groupSamplesOf(const Recording& recording, std::vector<std::string>& notes,
                                        const Progress& progress);

} // namespace ringfire
