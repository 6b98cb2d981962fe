#include "core/import/trace/trace_arguments.h"

#include "core/base/text.h"
#include "core/import/common/engine_markers.h"
#include "core/import/trace/trace_scanner.h"
#include "core/io/json_repair.h"
#include "core/io/json_text.h"
#include "core/model/frame_text.h"

#include <nlohmann/json.hpp>

namespace ringfire {
namespace {

struct TrackInFile {
    std::string pid;
    std::string tid;
    std::vector<FileStretch> stretches;
};

/// A run of a track's rows.
struct SoughtEvents {
    const TrackInFile& track;
    std::span<const Nanos> starts, ends;
    std::span<const Frame> frames;
};

struct Sighting {
    std::size_t event = 0; ///< its place among those that are sought
    int likeness = 0;
    std::int64_t link = 0;
    std::string arguments;
    std::string marker; ///< the name of an engine's marker, whose numbers its frame lacks
};

/// Ends the reading of a list of events.
class PassedStretch : public std::exception {};

class EventSeeker final : public EventChunkParser {
public:
    EventSeeker(const SoughtEvents& sought, std::uint64_t lastOffset, std::vector<Sighting>& found)
        : m_sought(sought)
        , m_lastOffset(lastOffset)
        , m_found(found)
    {
    }

    bool parse(const EventChunk& chunk) override
    {
        m_seen.clear();
        m_passed = false;
        return m_scanner.scan(chunk, [this](const EventFields& fields, Place place) {
            m_passed = m_passed || place.number >= m_lastOffset;
            if (place.number <= m_lastOffset)
                consider(fields);
        });
    }

    void commit() override
    {
        m_found.insert(m_found.end(), m_seen.begin(), m_seen.end());
        if (m_passed)
            throw PassedStretch();
    }

private:
    void consider(const EventFields& fields)
    {
        if ((fields.phase != "X" && fields.phase != "B") || fields.tid != m_sought.track.tid
            || fields.pid != m_sought.track.pid)
            return;
        const std::optional<Nanos> start = parseMicroseconds(fields.time);
        if (!start)
            return;
        for (const Nanos& sought : std::ranges::equal_range(m_sought.starts, *start))
            compare(fields, static_cast<std::size_t>(&sought - m_sought.starts.data()));
    }

    void compare(const EventFields& fields, std::size_t event)
    {
        const std::string_view frame = m_sought.frames[event].name;
        // A frame's name may be a part of the event's, and a Python frame may have been clipped.
        const std::string name = withoutAddresses(decodeJsonString(fields.name).text);
        const std::optional<EngineMarker> marker = engineMarkerOf(name);
        const bool isMarker = marker && marker->frame == frame;
        if (!name.empty() && !isMarker && !contains(name, frame))
            return;
        const bool sameLength = parseMicroseconds(fields.duration) == m_sought.ends[event] - m_sought.starts[event];
        const std::string_view link = fields.correlation.empty() ? fields.externalId : fields.correlation;
        Sighting& sighting = m_seen.emplace_back();
        sighting.event = event;
        sighting.likeness = (sameLength ? 2 : 0) + (name == frame ? 1 : 0);
        sighting.marker = isMarker ? name : "";
        sighting.link = parseInteger<std::int64_t>(link).value_or(0);
        if (fields.arguments.starts_with('{'))
            sighting.arguments = repairObject(fields.arguments, 0, Expect::AnyObject).json;
    }

    const SoughtEvents& m_sought;
    std::uint64_t m_lastOffset;
    std::vector<Sighting>& m_found;
    TraceScanner m_scanner;
    std::vector<Sighting> m_seen;
    bool m_passed = false;
};

constexpr std::size_t kSeekChunkBytes = std::size_t{64} << 10;

/// Neighbours are joined, since reading one runs on into the next.
std::vector<FileStretch> stretchesHolding(const TrackInFile& track, std::span<const Nanos> starts)
{
    std::vector<FileStretch> holding;
    for (const FileStretch& stretch : track.stretches) {
        if (starts.back() < stretch.earliest || starts.front() > stretch.latest)
            continue;
        if (!holding.empty() && stretch.firstOffset < holding.back().lastOffset + 4 * kSeekChunkBytes)
            holding.back().lastOffset = stretch.lastOffset;
        else
            holding.push_back(stretch);
    }
    return holding;
}

/// Events that last no time can be alike in all that a track holds. They stand in the order of their ids.
std::size_t twinsBefore(const Track& track, std::size_t row)
{
    std::size_t twins = 0;
    for (std::size_t after = row; after > 0 && track.starts[after - 1] == track.starts[row]; --after)
        twins += track.ends[after - 1] == track.ends[row] && track.nodes[after - 1] == track.nodes[row] ? 1 : 0;
    return twins;
}

/// What is beyond repair is shown as text.
std::vector<Argument> listArguments(const std::string& json)
{
    if (json.empty())
        return {};
    const auto object = nlohmann::ordered_json::parse(json, nullptr, false);
    if (!object.is_object())
        return {{"args", json}};
    std::vector<Argument> arguments;
    arguments.reserve(object.size());
    for (const auto& [key, value] : object.items())
        arguments.push_back({key, value.is_string() ? value.get<std::string>() : value.dump()});
    return arguments;
}

std::vector<Argument> argumentsOfBest(std::span<Sighting> found, std::size_t twins)
{
    if (found.empty())
        throw Error("the event is no longer in it");
    std::ranges::stable_sort(found, {}, [](const Sighting& seen) { return std::pair(-seen.likeness, seen.link); });
    const auto best = static_cast<std::size_t>(std::ranges::count(found, found[0].likeness, &Sighting::likeness));
    const Sighting& chosen = found[std::min(twins, best - 1)];
    std::vector<Argument> arguments = listArguments(chosen.arguments);
    if (!chosen.marker.empty())
        arguments.insert(arguments.begin(), {"marker", chosen.marker});
    return arguments;
}

class TraceArguments final : public ArgumentSource {
public:
    TraceArguments(RawTrace& trace, std::shared_ptr<const SeekIndex> file)
        : m_file(std::move(file))
    {
        for (auto& [key, raw] : trace.tracks) {
            if (raw.index)
                m_tracks[{raw.onGpu, *raw.index}] = {raw.pid, raw.tid, std::move(raw.stretches)};
        }
    }

    [[nodiscard]] std::vector<Argument> read(const Rank& rank, EventPlace place, const Frame& frame,
                                             Progress& progress) const override
    {
        return readRows(rank, place, {&frame, 1}, progress).front();
    }

    [[nodiscard]] std::vector<std::vector<Argument>>
    readRows(const Rank& rank, EventPlace first, std::span<const Frame> frames, Progress& progress) const override
    {
        std::vector<std::vector<Argument>> lists(frames.size());
        const auto inFile = m_tracks.find({first.onGpu, first.track});
        if (inFile == m_tracks.end() || frames.empty())
            return lists;
        const Track& track = rank.trackOf(first);
        const auto runOf = [&](std::span<const Nanos> times) { return times.subspan(first.row, frames.size()); };
        try {
            std::vector<Sighting> found =
                seek({inFile->second, runOf(track.starts), runOf(track.ends), frames}, progress);
            std::ranges::stable_sort(found, {}, &Sighting::event);
            for (std::size_t event = 0; event < lists.size(); ++event) {
                const auto own = std::ranges::equal_range(found, event, {}, &Sighting::event);
                lists[event] = argumentsOfBest({own.begin(), own.end()}, twinsBefore(track, first.row + event));
            }
        } catch (const Error& error) {
            throw Error(printable(m_file->source->name()) + ": " + error.what());
        }
        return lists;
    }

private:
    std::vector<Sighting> seek(const SoughtEvents& sought, Progress& progress) const
    {
        std::vector<Sighting> found;
        InputFile input(m_file, progress);
        for (const FileStretch& stretch : stretchesHolding(sought.track, sought.starts)) {
            input.seek(stretch.firstOffset);
            ProblemLog reportedBefore;
            try {
                readEventList(
                    input, {1, kSeekChunkBytes},
                    [&] { return std::make_unique<EventSeeker>(sought, stretch.lastOffset, found); }, reportedBefore);
            } catch (const PassedStretch&) {
                continue;
            }
        }
        return found;
    }

    std::shared_ptr<const SeekIndex> m_file;
    std::map<std::pair<bool, std::uint32_t>, TrackInFile> m_tracks;
};

} // namespace

std::shared_ptr<const ArgumentSource> makeTraceArguments(RawTrace& trace, std::shared_ptr<const SeekIndex> file)
{
    return std::make_shared<TraceArguments>(trace, std::move(file));
}

} // namespace ringfire
