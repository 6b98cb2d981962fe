#pragma once

#include "core/base/ids.h"
#include "core/base/progress.h"

#include <map>
#include <optional>
#include <span>
#include <vector>

// Which captured launch a replayed kernel is, by names and their order alone.

namespace ringfire {

/// The kernels of one graph launch, by their start.
struct ReplayedNames {
    std::vector<FrameId> names;
    bool onOneStream = true;
    auto operator<=>(const ReplayedNames&) const = default;
};

struct RecordedNames {
    std::vector<FrameId> names; ///< with the ids of the replays
    bool isNamed = true; ///< if not, only the number of names counts
    bool forks = false;
    std::optional<std::int64_t> tokens;
    std::size_t file = 0;
};

/// For one replayed kernel, the first and the last launch of a recording that it can be.
struct LaunchRange {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
};

/// A range for each kernel, or nothing if the recording does not fit.
std::optional<std::vector<LaunchRange>> alignReplay(const ReplayedNames& replay, const RecordedNames& recording);

/// Chooses the recordings that each replay of a step can be.
class RecordingChooser {
public:
    using Choice = std::vector<std::uint32_t>; ///< rising indices of recordings

    explicit RecordingChooser(std::span<const RecordedNames> recordings)
        : m_recordings(recordings)
    {
    }

    /// A choice for each replay. The replays must outlast this, and equal ones should be one object.
    std::vector<Choice> choose(std::span<const ReplayedNames* const> replays, std::optional<std::int64_t> tokens,
                               const Progress& progress);

private:
    const Choice& fitting(const ReplayedNames* replay);
    /// The first recording of each run of consecutive ones that fits the replays in order.
    Choice runsFitting(std::span<const ReplayedNames* const> replays);
    [[nodiscard]] Choice smallestHolding(Choice choice, std::optional<std::int64_t> tokens) const;

    std::span<const RecordedNames> m_recordings;
    std::map<const ReplayedNames*, Choice> m_fitting;
};

} // namespace ringfire
