#include "core/import/trace/trace_graphs.h"

#include "core/import/graphs/graph_capture.h"
#include "core/import/graphs/graph_frames.h"
#include "core/import/graphs/graph_stacks.h"

#include <re2/re2.h>

namespace ringfire {
namespace {

/// From the root inwards.
std::vector<FrameId> framesAround(EventPlace place, const ImportedFile& file)
{
    std::vector<FrameId> frames;
    for (NodeId node = file.rank.trackOf(place).nodes[place.row]; node != kRootNode; node = file.tree.parent(node))
        frames.push_back(file.tree.frame(node));
    std::ranges::reverse(frames);
    return frames;
}

/// Engines annotate a capture with its tokens, as "capture_32_DECODE", or name its file by its requests, as
/// "bs_32_rank0.json.gz".
void readSizeOfCapture(const std::vector<FrameId>& around, const ImportedFile& file, GraphRecording& recording)
{
    static const RE2 kAnnotation(R"(capture_(\d{1,9})(?:_.*)?)");
    static const RE2 kFile(R"((?:^|[^a-z])bs_?(\d{1,9})(?:\D|$))", RE2::Latin1);
    std::int64_t size = 0;
    const auto statesTokens = [&](FrameId id) {
        const Frame frame = file.frames[id];
        return frame.kind == FrameKind::Annotation && RE2::FullMatch(std::string(frame.name), kAnnotation, &size);
    };
    const bool isAnnotated = std::any_of(around.rbegin(), around.rend(), statesTokens);
    recording.countsRequests = !isAnnotated && RE2::PartialMatch(std::string(baseName(file.rank.file)), kFile, &size);
    if (isAnnotated || recording.countsRequests)
        recording.tokens = size;
}

} // namespace

GraphLog::GraphLog(const RawTrace& trace)
    : m_trace(trace)
{
    m_roles.reserve(trace.frames.size());
    for (std::size_t index = 0; index < trace.frames.size(); ++index) {
        const Frame frame = trace.frames[toId<FrameId>(index)];
        m_replays = m_replays || launchesGraph(frame);
        m_roles.push_back(roleOf(frame));
    }
    if (std::ranges::count(m_roles, Role::Begin) == 0)
        m_roles.clear();
}

GraphLog::Role GraphLog::roleOf(const Frame& frame)
{
    if (isOperator(frame.kind))
        return Role::Operator;
    const std::string_view call = gpuCallOf(frame);
    if (call.starts_with("StreamBeginCapture"))
        return Role::Begin;
    if (call.starts_with("StreamEndCapture"))
        return Role::End;
    if (call.starts_with("StreamWaitEvent"))
        return Role::Wait;
    return call.find("Kernel", call.find("Launch")) == std::string_view::npos ? Role::None : Role::Launch;
}

void GraphLog::noteThread(const RawTrack& raw, const Progress& progress)
{
    std::vector<std::uint32_t> operators;
    const RawEvent* lastLaunch = nullptr;
    for (std::uint32_t row = 0; !m_roles.empty() && row < raw.events.size(); ++row) {
        progress.throwIfCancelled(row);
        const RawEvent& event = raw.events[row];
        const Role role = m_roles[toIndex(event.frame)];
        while (!operators.empty() && raw.events[operators.back()].end <= event.start)
            operators.pop_back();
        if (role == Role::Operator)
            operators.push_back(row);
        // The runtime's launch may hold the driver's.
        const bool repeatsLaunch = role == Role::Launch && lastLaunch && event.start < lastLaunch->end
            && event.end <= lastLaunch->end && event.frame != lastLaunch->frame;
        if (role == Role::None || role == Role::Operator || repeatsLaunch)
            continue;
        if (role == Role::Launch)
            lastLaunch = &event;
        m_calls.push_back({event.start,
                           role,
                           {false, raw.index.value_or(0), row},
                           event.link,
                           m_trace.details[event.details].remark,
                           operators.empty() ? std::nullopt : std::optional(operators.back())});
    }
}

void GraphLog::noteStream(const RawTrack& raw, const GpuTrack& stream, const ImportedFile& file)
{
    if (!m_roles.empty()) {
        for (const RawEvent& event : raw.events)
            m_ran.insert(event.link);
    }
    for (std::uint32_t row = 0; m_replays && row < raw.events.size(); ++row) {
        const StringId annotation = m_trace.details[raw.events[row].details].remark;
        if (annotation != kNoText && launchesGraph(file.frames[file.tree.frame(file.tree.parent(stream.nodes[row]))]))
            m_annotations.push_back({{true, raw.index.value_or(0), row}, annotation});
    }
}

void GraphLog::annotateKernels(const Progress& progress, ImportedFile& out) const
{
    const FrameId mark = out.frames.intern({kGraphOriginFrames[toIndex(GraphOrigin::Annotated)], {}});
    for (const auto& [place, annotation] : m_annotations) {
        progress.throwIfCancelled(place.row);
        const std::string_view name = m_trace.text[annotation];
        const FrameId frame =
            out.frames.intern({name, {}, name.starts_with("aten::") ? FrameKind::Op : FrameKind::Annotation});
        NodeId& node = out.rank.streams[place.track].nodes[place.row];
        const NodeId marked = out.tree.child(out.tree.parent(node), mark);
        node = out.tree.child(out.tree.child(marked, frame), out.tree.frame(node));
    }
    followMovedKernels(out.rank);
}

/// `calls` run from the beginning of a capture to its end.
void GraphLog::addRecording(std::span<const Call> calls, const ImportedFile& file, GraphCapture& capture) const
{
    std::vector<FrameId> enclosing = framesAround(calls.front().place, file);
    GraphRecording& recording = capture.recordings.emplace_back();
    readSizeOfCapture(enclosing, file, recording);
    const std::vector<FrameId> atEnd = framesAround(calls.back().place, file);
    enclosing.erase(std::ranges::mismatch(enclosing, atEnd).in1, enclosing.end());
    std::map<EventPlace, std::uint32_t> operatorCalls;
    for (const Call& call : calls) {
        recording.forks = recording.forks || call.role == Role::Wait;
        if (call.role != Role::Launch || (call.correlation != RawEvent::kNoLink && m_ran.contains(call.correlation)))
            continue;
        CapturedLaunch& launch = recording.launches.emplace_back();
        if (call.kernel != kNoText)
            launch.kernel = capture.frames.intern({m_trace.text[call.kernel], {}, FrameKind::Kernel});
        const std::vector<FrameId> frames = framesAround(call.place, file);
        for (auto frame = std::ranges::mismatch(frames, enclosing).in1; frame != frames.end(); ++frame)
            launch.stack = capture.stacks.child(launch.stack, capture.frames.intern(file.frames[*frame]));
        if (!call.operatorRow)
            continue;
        // An operator around the whole recording lends no frame, and so no shapes.
        const Track& thread = file.rank.threads[call.place.track];
        if (thread.starts[*call.operatorRow] <= calls.front().time
            && thread.ends[*call.operatorRow] > calls.back().time)
            continue;
        launch.operatorArgs = thread.argsAt(*call.operatorRow);
        launch.operatorCall =
            operatorCalls.try_emplace({false, call.place.track, *call.operatorRow}, operatorCalls.size() + 1)
                .first->second;
    }
}

void GraphLog::finish(const Progress& progress, ImportedFile& out)
{
    out.replaysGraphs = m_replays;
    if (!m_annotations.empty())
        annotateKernels(progress, out);
    if (m_calls.empty())
        return;
    std::ranges::stable_sort(m_calls, {}, &Call::time);
    const auto capture = std::make_shared<GraphCapture>();
    capture->file = out.rank.file;
    const Call* begin = nullptr;
    for (const Call& call : m_calls) {
        progress.throwIfCancelled();
        if (call.role == Role::Begin)
            begin = &call;
        else if (call.role == Role::End && begin)
            addRecording({std::exchange(begin, nullptr), &call + 1}, out, *capture);
    }
    if (capture->recordings.empty())
        return;
    // Copies of a pool share their strings, and the file goes on adding to its own.
    capture->args.rows = out.rank.argsPool.rows;
    for (std::size_t id = 1; id < out.rank.argsPool.text.size(); ++id)
        capture->args.text.intern(out.rank.argsPool.text[toId<StringId>(id)]);
    out.capturedGraphs = capture;
}

} // namespace ringfire
