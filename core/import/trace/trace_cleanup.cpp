#include "core/import/trace/trace_cleanup.h"

#include "core/base/sort.h"

#include <list>
#include <unordered_map>

namespace ringfire {
namespace {

/// The begins of one track that have not yet ended.
class OpenBegins {
public:
    using List = std::list<const BeginEndEvent*>;

    explicit OpenBegins(const FrameTable& frames)
        : m_frames(frames)
    {
    }

    void add(const BeginEndEvent& begin)
    {
        m_byName[nameOf(begin)].push_back(m_all.insert(m_all.end(), &begin));
        limits::kStackDepth.check(m_all.size());
    }

    /// An end closes the innermost begin of its name or, if there is none, the innermost of all. One must be open.
    const BeginEndEvent& close(const BeginEndEvent& end)
    {
        const bool hasNamesake = !m_byName[nameOf(end)].empty();
        std::vector<List::iterator>& namesakes = m_byName[nameOf(hasNamesake ? end : *m_all.back())];
        const BeginEndEvent& begin = **namesakes.back();
        m_all.erase(namesakes.back());
        namesakes.pop_back();
        return begin;
    }

    /// The outermost first.
    [[nodiscard]] const List& all() const { return m_all; }

private:
    [[nodiscard]] StringId nameOf(const BeginEndEvent& mark) const
    {
        return m_frames.rows()[toIndex(mark.event.frame)].name;
    }

    const FrameTable& m_frames;
    List m_all;
    std::unordered_map<StringId, std::vector<List::iterator>> m_byName;
};

void pairEdges(RawTrack& track, const FrameTable& frames, ProblemLog& problems, const Progress& progress)
{
    sortRuns(
        track.beginsAndEnds,
        [](const BeginEndEvent& a, const BeginEndEvent& b) { return a.event.start < b.event.start; }, progress);
    const auto drop = [&](const BeginEndEvent& mark) {
        problems.report(ProblemKind::UnmatchedBeginEnd, mark.place, mark.named ? frames[mark.event.frame].name : "");
    };
    OpenBegins open(frames);
    std::int64_t begun = 0;
    for (BeginEndEvent& mark : track.beginsAndEnds) {
        progress.throwIfCancelled();
        if (mark.begins) {
            // Of two that begin and end together, the one begun first is the caller.
            const Frame frame = frames[mark.event.frame];
            if (mark.event.link == RawEvent::kNoLink && frame.kind != FrameKind::Runtime && !track.onGpu
                && frame.name != kStepFrame)
                mark.event.link = pythonLink(begun++, -1);
            open.add(mark);
            continue;
        }
        if (open.all().empty()) {
            drop(mark);
            continue;
        }
        const BeginEndEvent& partner = open.close(mark);
        if (mark.event.start - partner.event.start > limits::kLongestEventNs)
            problems.report(ProblemKind::BadTime, mark.place, frames[partner.event.frame].name);
        else
            track.events.emplace_back(partner.event).end = mark.event.start;
    }
    for (const BeginEndEvent* mark : open.all())
        drop(*mark);
    track.beginsAndEnds = std::vector<BeginEndEvent>();
}

/// The profiler ends a frame whose return it missed at the end of the trace.
void clipPythonFrames(RawTrack& track, const FrameTable& frames, ProblemLog& problems, const Progress& progress)
{
    struct Entry {
        std::uint32_t id;
        std::uint32_t index;
    };
    std::vector<Entry> byId;
    for (std::size_t i = 0; i < track.events.size(); ++i) {
        progress.throwIfCancelled(i);
        const RawEvent& event = track.events[i];
        if (event.link != RawEvent::kNoLink && frames.rows()[toIndex(event.frame)].kind == FrameKind::Python)
            byId.push_back({static_cast<std::uint32_t>(event.link >> 32), static_cast<std::uint32_t>(i)});
    }
    sortRuns(byId, [](Entry a, Entry b) { return a.id < b.id; }, progress);
    // A caller has the lower id, so it has been clipped by the time its callees are.
    for (auto entry = byId.begin(); entry != byId.end(); ++entry) {
        progress.throwIfCancelled(entry->index);
        RawEvent& event = track.events[entry->index];
        const auto parentId = static_cast<std::uint32_t>(event.link);
        if (parentId == 0 || parentId >= entry->id)
            continue;
        const auto nearest = entry - std::min<std::ptrdiff_t>(entry - byId.begin(), entry->id - parentId);
        const auto parent =
            nearest->id == parentId ? nearest : std::ranges::lower_bound(nearest, entry, parentId, {}, &Entry::id);
        if (parent->id != parentId)
            continue;
        const RawEvent& caller = track.events[parent->index];
        if (event.end > caller.end && event.start <= caller.end) {
            problems.report(ProblemKind::ClippedPythonFrame, {}, frames[event.frame].name);
            event.end = caller.end;
        }
    }
}

/// Of events with the same start and end, the lower is the caller.
int nestingOrder(FrameKind kind)
{
    switch (kind) {
    case FrameKind::Python: return 0;
    case FrameKind::Annotation: return 1;
    default: return 2;
    }
}

} // namespace

void tidyTrack(RawTrack& track, const FrameTable& frames, ProblemLog& problems, const Progress& progress)
{
    pairEdges(track, frames, problems, progress);
    clipPythonFrames(track, frames, problems, progress);
    const auto before = [&](const RawEvent& a, const RawEvent& b) {
        progress.throwIfCancelled();
        if (a.start != b.start)
            return a.start < b.start;
        const auto key = [&](const RawEvent& event) {
            const Frame frame = frames[event.frame];
            // Runtime calls have a clock of their own, and can seem to outlast the op that made them.
            return std::tuple(frame.kind == FrameKind::Runtime, -event.end, nestingOrder(frame.kind), event.link,
                              frame.name, frame.file, frame.kind);
        };
        return key(a) < key(b);
    };
    sortRuns(track.events, before, progress);
}

} // namespace ringfire
