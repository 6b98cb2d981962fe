#include "core/import/trace/trace_events.h"

#include "core/base/text.h"
#include "core/import/common/engine_markers.h"
#include "core/import/trace/trace_memory.h"
#include "core/import/trace/trace_scanner.h"
#include "core/io/json_text.h"
#include "core/model/frame_text.h"

#include <algorithm>
#include <deque>

namespace ringfire {
namespace {

/// What follows the accelerator's name in a category such as "gpu_memcpy" or "xpu_sync". Empty for any other.
std::string_view acceleratorActivity(std::string_view category)
{
    for (const std::string_view prefix : {"gpu_", "cuda_", "xpu_", "mtia_", "mlu_", "gcu_"}) {
        if (category.starts_with(prefix))
            return category.substr(prefix.size());
    }
    return {};
}

/// Nothing for categories that are no work of a thread or a stream.
std::optional<FrameKind> kindOfCategory(std::string_view written)
{
    const std::string category = lowerCase(written);
    const std::string_view activity = acceleratorActivity(category);
    if (category == "cpu_op" || category == "operator")
        return FrameKind::Op;
    if (category == "user_annotation")
        return FrameKind::Annotation;
    if (category == "python_function")
        return FrameKind::Python;
    if (category == "runtime" || category.ends_with("_runtime") || category.ends_with("_driver"))
        return FrameKind::Runtime;
    if (category == "kernel")
        return FrameKind::Kernel;
    if (category == "memcpy" || activity == "memcpy")
        return FrameKind::Memcpy;
    if (category == "memset" || activity == "memset")
        return FrameKind::Memset;
    // The rest of what an accelerator records is waits, ranges and counters, or does not tell work from those.
    if (!activity.empty() || category == "trace" || category == "overhead" || category == "collective_comm")
        return std::nullopt;
    return FrameKind::None;
}

std::int64_t linkIn(std::string_view number)
{
    return parseInteger<std::int64_t>(number).value_or(RawEvent::kNoLink);
}

/// Remembers what was worked out from a piece of text, up to a bound: names with addresses never repeat.
template <typename Value>
class TextCache {
public:
    template <typename Make>
    const Value& get(std::string_view text, Make make)
    {
        if (const auto known = m_values.find(asKey(text)); known != m_values.end())
            return known->second;
        if (m_values.size() >= kMostEntries) {
            m_values.clear();
            m_texts.clear();
        }
        return m_values.emplace(asKey(m_texts.emplace_back(text)), make()).first->second;
    }

private:
    static constexpr std::size_t kMostEntries = 100'000;
    std::deque<std::string> m_texts;
    absl::flat_hash_map<absl::string_view, Value> m_values;
};

class TraceParser final : public EventChunkParser {
public:
    explicit TraceParser(RawTrace& trace)
        : m_trace(trace)
    {
    }

    bool parse(const EventChunk& chunk) override
    {
        m_events.clear();
        m_beginsAndEnds.clear();
        m_memoryEvents.clear();
        m_calls.clear();
        m_flows.clear();
        m_waits.clear();
        m_threadNames.clear();
        m_sortIndices.clear();
        m_problems = {};
        m_eventCount = 0;
        return m_scanner.scan(chunk, [this](const EventFields& fields, Place place) { read(fields, place); });
    }

    void commit() override
    {
        for (const auto& [track, event] : m_events) {
            track->events.push_back(event);
            noteStart(*track, event.start);
        }
        for (const auto& [track, mark] : m_beginsAndEnds) {
            track->beginsAndEnds.push_back(mark);
            noteStart(*track, mark.event.start);
        }
        for (const auto& [track, event] : m_memoryEvents)
            track->memoryEvents.push_back(event);
        for (const auto& [track, call] : m_calls)
            track->calls.push_back(call);
        for (const auto& [track, flow] : m_flows)
            track->flows.push_back(flow);
        for (const auto& [track, name] : m_threadNames)
            track->threadName = name;
        for (const auto& [track, index] : m_sortIndices)
            track->sortIndex = index;
        m_trace.waits.insert(m_trace.waits.end(), m_waits.begin(), m_waits.end());
        m_trace.problems.append(m_problems);
        m_trace.eventCount += m_eventCount;
    }

private:
    struct Label {
        FrameId frame{};
        std::optional<std::int64_t> step;
        bool repaired = false;
        bool isCollective = false;
        bool isMarker = false;
    };

    void noteStart(RawTrack& track, Nanos start) const
    {
        if (track.stretches.empty() || track.stretches.back().firstOffset != m_firstOffset)
            track.stretches.push_back({m_firstOffset, m_lastOffset, start, start});
        FileStretch& stretch = track.stretches.back();
        stretch.earliest = std::min(stretch.earliest, start);
        stretch.latest = std::max(stretch.latest, start);
    }

    void read(const EventFields& fields, Place place)
    {
        m_eventCount += fields.phase.empty() ? 0 : 1;
        if (fields.phase == "X" || fields.phase == "B" || fields.phase == "E")
            readTimed(fields, place);
        else if (fields.phase == "s" || fields.phase == "f")
            readFlow(fields);
        else if (isMemoryEvent(fields))
            readMemory(fields, place);
        else if (fields.phase == "M" && fields.name == "thread_name")
            m_threadNames.emplace_back(trackOf(fields, false), decodeJsonString(fields.argumentName).text);
        else if (fields.phase == "M" && fields.name == "thread_sort_index")
            m_sortIndices.emplace_back(trackOf(fields, false), parseInteger<std::int64_t>(fields.sortIndex));
        else if (fields.phase.empty() && !fields.duration.empty())
            m_problems.report(ProblemKind::UnreadableEvent, place, fields.name);
    }

    void readFlow(const EventFields& fields)
    {
        const auto id = parseInteger<std::int64_t>(fields.flowId);
        if (const std::optional<Nanos> time = parseMicroseconds(fields.time); id && time)
            m_flows.emplace_back(trackOf(fields, false), RawFlow{*id, *time, fields.phase == "s"});
    }

    void readCall(const EventFields& fields, const RawEvent& event, RawTrack* track)
    {
        const auto keep = [this](std::string_view raw) {
            return m_keptText.get(raw, [&] {
                return m_trace.mutex.run([&] { return m_trace.text[m_trace.text.intern(decodeJsonString(raw).text)]; });
            });
        };
        m_calls.emplace_back(
            track, RawCall{event.start, event.frame, readCallArguments(fields.arguments, m_words[event.frame], keep)});
    }

    void readMemory(const EventFields& fields, Place place)
    {
        if (const std::optional<RawMemoryEvent> event = readMemoryEvent(fields, place))
            m_memoryEvents.emplace_back(trackOf(fields, false), *event);
        else if (fields.address.empty() && !fields.bytes.empty() && fields.totalAllocated.empty())
            m_problems.report(ProblemKind::UnaddressedMemory, place);
        else
            m_problems.report(ProblemKind::UnreadableRecord, place, fields.name);
    }

    void readSync(const EventFields& fields)
    {
        const std::optional<Nanos> time = parseMicroseconds(fields.time);
        if (!time)
            return;
        if (const std::optional<RawWait> wait = readWait(fields, *time))
            m_waits.push_back(*wait);
    }

    void readTimed(const EventFields& fields, Place place)
    {
        std::optional<FrameKind> kind = m_kinds.get(fields.category, [&] { return kindOfCategory(fields.category); });
        if (fields.category == "cuda_sync")
            readSync(fields);
        if (!kind)
            return;
        const bool complete = fields.phase == "X";
        const std::optional<Nanos> start = parseMicroseconds(fields.time);
        const std::optional<Nanos> duration = complete ? parseMicroseconds(fields.duration) : 0;
        if (!start || !duration || *duration > limits::kLongestEventNs)
            return m_problems.report(ProblemKind::BadTime, place, fields.name);
        // Clamping to zero would hide the damage inside totals that look right.
        if (*duration < 0)
            return m_problems.report(ProblemKind::NegativeDuration, place, fields.name);

        if (kind == FrameKind::Op && fields.forwardThread == "0" && linkIn(fields.sequenceNumber) >= 0)
            kind = FrameKind::ForwardOp;
        const Label label = labelOf(fields, *kind);
        if (label.repaired)
            m_problems.report(ProblemKind::RepairedString, place, fields.name);
        const RawEvent event{*start, *start + *duration, label.step ? *label.step : linkOf(fields, *kind), label.frame,
                             detailsOf(fields, label.isMarker ? fields.name : remarkOf(fields, *kind))};
        RawTrack* track = trackOf(fields, isGpuWork(*kind));
        if (label.isCollective && fields.phase != "E")
            readCall(fields, event, track);
        if (m_events.empty() && m_beginsAndEnds.empty())
            m_firstOffset = place.number;
        m_lastOffset = place.number;
        if (complete)
            m_events.emplace_back(track, event);
        else
            m_beginsAndEnds.emplace_back(track, BeginEndEvent{event, fields.phase == "B", !fields.name.empty(), place});
    }

    static std::int64_t linkOf(const EventFields& fields, FrameKind kind)
    {
        if (kind == FrameKind::Python)
            return pythonLink(linkIn(fields.pythonId), linkIn(fields.pythonParentId));
        if (kind == FrameKind::Runtime || isGpuWork(kind))
            return linkIn(fields.correlation);
        return fields.name == kStepFrame ? RawEvent::kNoLink : linkIn(fields.externalId);
    }

    static std::string_view remarkOf(const EventFields& fields, FrameKind kind)
    {
        // A graph annotation that is a dictionary is merged into the kernel's arguments.
        if (kind == FrameKind::Kernel)
            return fields.annotation.empty() ? fields.argumentName : fields.annotation;
        return kind == FrameKind::Runtime ? fields.kernel : std::string_view();
    }

    Label labelOf(const EventFields& fields, FrameKind kind)
    {
        if (kind != FrameKind::None || fields.file.empty())
            return m_labels[toIndex(kind)].get(fields.name, [&] { return makeLabel(fields, kind); });
        m_key.assign(fields.name).append(1, '\0').append(fields.file).append(1, '\0').append(fields.line);
        return m_labels[toIndex(kind)].get(m_key, [&] { return makeLabel(fields, kind); });
    }

    Label makeLabel(const EventFields& fields, FrameKind kind)
    {
        const DecodedString decoded = decodeJsonString(fields.name);
        const std::string name = decoded.text.empty() ? "[no name]" : withoutAddresses(decoded.text);
        const std::string file = decodeJsonString(fields.file).text;
        Label label{{}, {}, decoded.repaired};
        const std::optional<EngineMarker> marker = kind == FrameKind::Annotation ? engineMarkerOf(name) : std::nullopt;
        Frame frame = kind == FrameKind::Python ? splitPythonName(name) : Frame{name, {}, kind};
        if (kind == FrameKind::None && !file.empty()) {
            frame = {name, file, kindImpliedBy(file), parseInteger<std::uint32_t>(fields.line).value_or(0)};
        } else if (name.starts_with("ProfilerStep#") && !isGpuWork(kind) && kind != FrameKind::Python) {
            label.step = parseInteger<std::int64_t>(frame.name.substr(kStepFrame.size() + 1));
            if (label.step)
                frame = {kStepFrame, {}, FrameKind::Annotation};
        } else if (marker) {
            frame.name = marker->frame;
            label.isMarker = true;
        }
        const std::optional<CollectiveWord> word = collectiveWordOf(frame);
        label.frame = m_trace.mutex.run([&] { return m_trace.frames.intern(frame); });
        label.isCollective = word.has_value();
        if (word)
            m_words[label.frame] = *word;
        return label;
    }

    std::uint32_t detailsOf(const EventFields& fields, std::string_view remark)
    {
        const std::size_t length = fields.chosen.visitAll([](const auto&... parts) { return (parts.size() + ...); });
        if (length == 0 && fields.callStack.empty() && remark.empty())
            return 0;
        const std::uint32_t callStack = callStackOf(fields.callStack);
        m_key.assign(reinterpret_cast<const char*>(&callStack), sizeof(callStack));
        const auto addToKey = [&](std::string_view part) {
            if (!part.empty())
                m_key += part;
            m_key += '\0';
        };
        fields.chosen.visitAll([&](const auto&... parts) { (addToKey(parts), ...); });
        addToKey(remark);
        return m_details.get(m_key, [&] {
            const std::string remarkText = withoutAddresses(decodeJsonString(remark).text);
            return m_trace.mutex.run([&] {
                m_trace.details.push_back(
                    {callStack, readChosenArguments(fields.chosen, m_trace.text), m_trace.text.intern(remarkText)});
                return static_cast<std::uint32_t>(m_trace.details.size() - 1);
            });
        });
    }

    std::uint32_t callStackOf(std::string_view raw)
    {
        if (raw.empty())
            return 0;
        return m_callStacks.get(raw, [&]() -> std::uint32_t {
            const std::string text = withoutAddresses(decodeJsonString(raw).text);
            const std::vector<std::string_view> innermostFirst = split(text, ';');
            limits::kStackDepth.check(innermostFirst.size());
            // An annotation's stack is that of its __enter__, which has returned before its children run.
            if (innermostFirst.empty() || innermostFirst.front().ends_with(": __enter__"))
                return 0;
            return m_trace.mutex.run([&] {
                std::vector<FrameId>& stack = m_trace.callStacks.emplace_back();
                for (const std::string_view name : innermostFirst) {
                    if (!trimmed(name).empty())
                        stack.push_back(m_trace.frames.intern(splitPythonName(trimmed(name))));
                }
                std::ranges::reverse(stack);
                return m_trace.callStacks.size() - 1;
            });
        });
    }

    RawTrack* trackOf(const EventFields& fields, bool onGpu)
    {
        RawTrack*& last = m_lastTracks[onGpu ? 1 : 0];
        if (last && last->tid == fields.tid && last->pid == fields.pid)
            return last;
        return last = m_trace.mutex.run([&] {
            const auto [entry, added] =
                m_trace.tracks.try_emplace({onGpu, std::string(fields.pid), std::string(fields.tid)});
            if (added)
                std::tie(entry->second.onGpu, entry->second.pid, entry->second.tid) = entry->first;
            return &entry->second;
        });
    }

    RawTrace& m_trace;
    TraceScanner m_scanner;
    TextCache<std::optional<FrameKind>> m_kinds;
    std::array<TextCache<Label>, kKindNames.size()> m_labels;
    TextCache<std::uint32_t> m_callStacks;
    TextCache<std::uint32_t> m_details;
    TextCache<std::string_view> m_keptText;
    absl::flat_hash_map<FrameId, CollectiveWord> m_words;
    std::array<RawTrack*, 2> m_lastTracks{};
    std::string m_key;

    std::vector<std::pair<RawTrack*, RawEvent>> m_events;
    std::vector<std::pair<RawTrack*, BeginEndEvent>> m_beginsAndEnds;
    std::vector<std::pair<RawTrack*, RawMemoryEvent>> m_memoryEvents;
    std::vector<std::pair<RawTrack*, RawCall>> m_calls;
    std::vector<std::pair<RawTrack*, RawFlow>> m_flows;
    std::vector<std::pair<RawTrack*, std::string>> m_threadNames;
    std::vector<std::pair<RawTrack*, std::optional<std::int64_t>>> m_sortIndices;
    std::vector<RawWait> m_waits;
    ProblemLog m_problems;
    std::size_t m_eventCount = 0;
    // Of the chunk's timed events.
    std::uint64_t m_firstOffset = 0;
    std::uint64_t m_lastOffset = 0;
};

} // namespace

std::unique_ptr<EventChunkParser> makeTraceParser(RawTrace& trace)
{
    return std::make_unique<TraceParser>(trace);
}

} // namespace ringfire
