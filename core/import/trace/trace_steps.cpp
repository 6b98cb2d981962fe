#include "core/import/trace/trace_steps.h"

#include "core/base/text.h"
#include "core/base/time_range.h"
#include "core/import/common/engine_markers.h"
#include "core/model/frame_view.h"

namespace ringfire {
namespace {

/// A counter may follow the name, as in "iteration 12" or "train_step#12".
bool bearsStepName(std::string_view name, std::string_view wanted)
{
    if (wanted.empty() || !name.starts_with(wanted))
        return false;
    const std::string_view rest = name.substr(wanted.size());
    const std::size_t counter = rest.find_first_not_of(" #_-:=");
    return rest.empty()
        || (counter != std::string_view::npos && (counter > 0 || !isDigit(wanted.back()))
            && std::ranges::all_of(rest.substr(counter), isDigit));
}

bool isPythonRow(const ImportedFile& file, const Track& thread, std::size_t row)
{
    return file.frames.rows()[toIndex(file.tree.frame(thread.nodes[row]))].kind == FrameKind::Python;
}

/// Python frames also cover the time in which the profiler starts and stops.
Nanos firstStartBesidePython(const ImportedFile& file, const Track& thread)
{
    for (std::size_t row = 0; row < thread.starts.size(); ++row) {
        if (!isPythonRow(file, thread, row))
            return thread.starts[row];
    }
    return thread.starts.front();
}

Nanos lastEndBesidePython(const ImportedFile& file)
{
    Nanos last = INT64_MIN;
    for (const Track& thread : file.rank.threads) {
        for (std::size_t row = 0; row < thread.ends.size(); ++row)
            last = isPythonRow(file, thread, row) ? last : std::max(last, thread.ends[row]);
    }
    return last;
}

/// An engine's last step runs to the end of the trace, unless it would then be mostly a wait for the profiler to stop.
Nanos endOfLastEngineStep(const Rank& rank, TimeRange marker)
{
    const Nanos traceEnd = rank.cpuSpan().value_or(marker).end;
    std::optional<Nanos> workEnd;
    for (const GpuTrack& stream : rank.streams) {
        for (std::size_t row = 0; row < stream.ends.size(); ++row) {
            if (stream.launchThreads[row] != GpuTrack::kNoThread && stream.launchTimes[row] >= marker.start)
                workEnd = std::max({workEnd.value_or(marker.end), stream.ends[row], stream.launchTimes[row] + 1});
        }
    }
    return workEnd && traceEnd - *workEnd > *workEnd - marker.start ? *workEnd : traceEnd;
}

/// Each step lasts until the next one starts.
void appendStep(std::vector<Step>& steps, TimeRange range, const Batch& batch = {})
{
    if (!steps.empty())
        steps.back().range.end = range.start;
    steps.push_back({std::ssize(steps), range, batch});
}

} // namespace

StepFinder::StepFinder(const RawTrace& trace, std::string_view stepFrame)
    : m_trace(trace)
    , m_stepFrame(stepFrame)
{
    m_roles.reserve(trace.frames.size());
    for (std::size_t frame = 0; frame < trace.frames.size(); ++frame)
        m_roles.push_back(roleOf(trace.frames[toId<FrameId>(frame)]));
    const auto has = [&](Role role) { return std::ranges::count(m_roles, role) > 0; };
    const bool profilerMarksSteps = trace.frames.names().find(kStepFrame).has_value();
    if (!has(Role::Named) && !has(Role::Marker) && (profilerMarksSteps || !has(Role::Optimizer)))
        m_roles.clear();
}

StepFinder::Role StepFinder::roleOf(const Frame& frame) const
{
    if (m_stepFrame != kStepFrame && bearsStepName(frame.name, m_stepFrame))
        return Role::Named;
    if (isMarkerFrame(frame))
        return Role::Marker;
    if (frame.kind != FrameKind::Python && frame.name.starts_with("Optimizer.step#"))
        return Role::Optimizer;
    return evaluatesAutogradNode(frame) ? Role::Backward : Role::None;
}

void StepFinder::noteThread(const RawTrack& raw, const Progress& progress)
{
    if (m_roles.empty())
        return;
    ThreadCalls& calls = m_threads.emplace_back(ThreadCalls{raw.index.value_or(0), raw.pid});
    const auto earlierStarts = std::ssize(m_backwardStarts);
    Nanos backwardUntil = INT64_MIN;
    for (std::size_t row = 0; row < raw.events.size(); ++row) {
        progress.throwIfCancelled(row);
        const RawEvent& event = raw.events[row];
        const Role role = m_roles[toIndex(event.frame)];
        if (role == Role::None)
            continue;
        const Call call{{event.start, event.end}, event.frame, m_trace.details[event.details].remark};
        const auto addIfOutermost = [&](std::vector<Call>& list) {
            if (list.empty() || list.back().range.end <= event.start)
                list.push_back(call);
        };
        if (role == Role::Named) {
            addIfOutermost(calls.named);
        } else if (role == Role::Backward) {
            m_backwardStarts.push_back(event.start);
            backwardUntil = std::max(backwardUntil, event.end);
        } else if (role == Role::Marker && call.remark != kNoText) {
            addIfOutermost(calls.markers);
        } else if (role == Role::Optimizer && event.start >= backwardUntil) {
            // An optimizer inside backward runs once for each parameter.
            addIfOutermost(calls.optimizers);
        }
    }
    std::inplace_merge(m_backwardStarts.begin(), m_backwardStarts.begin() + earlierStarts, m_backwardStarts.end());
}

const StepFinder::ThreadCalls* StepFinder::busiestThread(std::vector<Call> ThreadCalls::* calls) const
{
    const auto busiest =
        std::ranges::max_element(m_threads, {}, [&](const ThreadCalls& thread) { return (thread.*calls).size(); });
    return busiest == m_threads.end() || ((*busiest).*calls).empty() ? nullptr : &*busiest;
}

std::vector<Step> StepFinder::stepsOfMarkers(const Rank& rank) const
{
    // In a file that merges several ranks, each process marks the same steps.
    const std::string_view process = busiestThread(&ThreadCalls::markers)->process;
    std::vector<Call> markers;
    for (const ThreadCalls& thread : m_threads) {
        if (thread.process == process)
            markers.insert(markers.end(), thread.markers.begin(), thread.markers.end());
    }
    std::ranges::stable_sort(markers, {}, [](const Call& call) { return call.range.start; });
    std::vector<Step> steps;
    for (const Call& marker : markers)
        appendStep(steps, marker.range, engineMarkerOf(m_trace.text[marker.remark]).value_or(EngineMarker()).batch);
    steps.back().range.end = endOfLastEngineStep(rank, steps.back().range);
    return steps;
}

std::vector<Step> StepFinder::stepsOfNamedCalls(const std::vector<Call>& calls, const ImportedFile& file)
{
    std::vector<Step> steps;
    Nanos covered = 0;
    for (const Call& call : calls) {
        appendStep(steps, call.range);
        covered += &call == &calls.back() ? 0 : lengthOf(call.range);
    }
    // A frame that only opens its steps does not say where the last one ends.
    const Nanos earlierSteps = calls.back().range.start - calls.front().range.start;
    if (covered < earlierSteps - earlierSteps / 10)
        steps.back().range.end = std::max(steps.back().range.end, lastEndBesidePython(file));
    return steps;
}

std::vector<StepFinder::Call> StepFinder::closingCalls(const std::vector<Call>& calls) const
{
    // Optimizers that follow one backward pass belong to one step.
    std::vector<Call> closing;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        const auto backward = std::ranges::lower_bound(m_backwardStarts, calls[i].range.start);
        if (i + 1 == calls.size() || m_backwardStarts.empty()
            || (backward != m_backwardStarts.end() && *backward < calls[i + 1].range.start))
            closing.push_back(calls[i]);
    }
    // Of optimizers that take turns, the rarest closes a step, or else the last to have its turn.
    std::map<FrameId, std::pair<std::size_t, std::ptrdiff_t>> turns;
    for (const Call& call : closing)
        ++turns.try_emplace(call.frame, 0, -std::ssize(turns)).first->second.first;
    const FrameId closer = std::ranges::min_element(turns, {}, [](const auto& turn) { return turn.second; })->first;
    std::erase_if(closing, [&](const Call& call) { return call.frame != closer; });
    return closing;
}

void StepFinder::findAgain(ImportedFile& file, std::string_view stepFrame)
{
    Rank& rank = file.rank;
    std::vector<bool> isNamed;
    isNamed.reserve(file.frames.size());
    for (std::size_t frame = 0; frame < file.frames.size(); ++frame)
        isNamed.push_back(bearsStepName(file.frames[toId<FrameId>(frame)].name, stepFrame));
    std::vector<Call> most;
    for (const Track& thread : rank.threads) {
        std::vector<Call> calls;
        for (std::size_t row = 0; row < thread.nodes.size(); ++row) {
            const bool isOutermost = calls.empty() || calls.back().range.end <= thread.starts[row];
            if (isOutermost && isNamed[toIndex(file.tree.frame(thread.nodes[row]))])
                calls.push_back({{thread.starts[row], thread.ends[row]}});
        }
        if (calls.size() > most.size())
            most = std::move(calls);
    }
    if (most.empty())
        return file.problems.report(ProblemKind::MissingStepFrame, {}, stepFrame);
    rank.steps = stepsOfNamedCalls(most, file);
    rank.stepSource = StepSource::NamedFrame;
    rank.stepFrame = stepFrame;
    for (Collective& call : rank.collectives.calls)
        call.step = rank.stepAt(call.called);
}

void StepFinder::finish(ImportedFile& out) const
{
    Rank& rank = out.rank;
    if (const ThreadCalls* thread = busiestThread(&ThreadCalls::named)) {
        rank.steps = stepsOfNamedCalls(thread->named, out);
        rank.stepSource = StepSource::NamedFrame;
        rank.stepFrame = m_stepFrame;
        return;
    }
    if (m_stepFrame == kStepFrame && !rank.steps.empty())
        return;
    if (!m_stepFrame.empty())
        out.problems.report(ProblemKind::MissingStepFrame, {}, m_stepFrame);
    if (busiestThread(&ThreadCalls::markers)) {
        rank.steps = stepsOfMarkers(rank);
        rank.stepSource = StepSource::Engine;
    } else if (const ThreadCalls* thread = busiestThread(&ThreadCalls::optimizers); thread && rank.steps.empty()) {
        const Track& track = rank.threads[thread->thread];
        Nanos start = firstStartBesidePython(out, track);
        for (const Call& call : closingCalls(thread->optimizers)) {
            appendStep(rank.steps, {std::min(start, call.range.start), call.range.end});
            const auto next = std::ranges::lower_bound(track.starts, call.range.end);
            start = next == track.starts.end() ? call.range.end : *next;
            rank.stepFrame = out.frames[call.frame].name;
        }
        rank.stepSource = StepSource::Optimizer;
    }
}

} // namespace ringfire
