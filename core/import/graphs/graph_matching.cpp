#include "core/import/graphs/graph_matching.h"

#include <algorithm>

namespace ringfire {
namespace {

/// Profilers lose kernels, such as the last of each replay.
constexpr std::size_t kLeastReplayedPercent = 95;

std::optional<std::vector<LaunchRange>> alignByCount(const ReplayedNames& replay, const RecordedNames& recording)
{
    if (!replay.onOneStream || recording.forks || replay.names.size() != recording.names.size())
        return std::nullopt;
    std::vector<LaunchRange> ranges(replay.names.size());
    for (std::uint32_t i = 0; i < ranges.size(); ++i)
        ranges[i] = {i, i};
    return ranges;
}

} // namespace

std::optional<std::vector<LaunchRange>> alignReplay(const ReplayedNames& replay, const RecordedNames& recording)
{
    if (!recording.isNamed)
        return alignByCount(replay, recording);
    const std::vector<FrameId>& replayed = replay.names;
    const std::vector<FrameId>& recorded = recording.names;
    if (replayed.size() > recorded.size() || replayed.size() * 100 < recorded.size() * kLeastReplayedPercent)
        return std::nullopt;
    std::vector<LaunchRange> ranges(replayed.size());
    auto forward = recorded.begin();
    for (std::size_t i = 0; i < replayed.size(); ++i, ++forward) {
        forward = std::find(forward, recorded.end(), replayed[i]);
        if (forward == recorded.end())
            return std::nullopt;
        ranges[i].first = static_cast<std::uint32_t>(forward - recorded.begin());
    }
    auto backward = recorded.rbegin();
    for (std::size_t i = replayed.size(); i > 0; --i, ++backward) {
        backward = std::find(backward, recorded.rend(), replayed[i - 1]);
        ranges[i - 1].last = static_cast<std::uint32_t>(recorded.rend() - backward - 1);
    }
    return ranges;
}

const RecordingChooser::Choice& RecordingChooser::fitting(const ReplayedNames* replay)
{
    const auto [entry, added] = m_fitting.try_emplace(replay);
    for (std::uint32_t index = 0; added && index < m_recordings.size(); ++index) {
        if (alignReplay(*replay, m_recordings[index]))
            entry->second.push_back(index);
    }
    return entry->second;
}

RecordingChooser::Choice RecordingChooser::runsFitting(std::span<const ReplayedNames* const> replays)
{
    Choice firsts = fitting(replays.front());
    for (std::uint32_t offset = 1; offset < replays.size() && !firsts.empty(); ++offset) {
        const Choice& next = fitting(replays[offset]);
        std::erase_if(firsts, [&](std::uint32_t first) {
            return !std::ranges::binary_search(next, first + offset)
                || m_recordings[first + offset].file != m_recordings[first].file;
        });
    }
    return firsts;
}

RecordingChooser::Choice RecordingChooser::smallestHolding(Choice choice, std::optional<std::int64_t> tokens) const
{
    std::optional<std::int64_t> smallest;
    for (const std::uint32_t index : choice) {
        const std::optional<std::int64_t> size = m_recordings[index].tokens;
        if (tokens && size >= tokens && (!smallest || size < smallest))
            smallest = size;
    }
    // One of unknown size may be the smallest too.
    if (smallest) {
        std::erase_if(choice, [&](std::uint32_t index) {
            return m_recordings[index].tokens && m_recordings[index].tokens != smallest;
        });
    }
    return choice;
}

std::vector<RecordingChooser::Choice> RecordingChooser::choose(std::span<const ReplayedNames* const> replays,
                                                               std::optional<std::int64_t> tokens,
                                                               const Progress& progress)
{
    const Choice runs = smallestHolding(runsFitting(replays), tokens);
    std::vector<Choice> choices;
    choices.reserve(replays.size());
    for (std::uint32_t offset = 0; offset < replays.size(); ++offset) {
        progress.throwIfCancelled();
        choices.push_back(runs.size() == 1 ? Choice{runs[0] + offset}
                                           : smallestHolding(fitting(replays[offset]), tokens));
    }
    return choices;
}

} // namespace ringfire
