#include "core/analysis/flame/view_request.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/memory/memory_view.h"
#include "core/model/frame_text.h"
#include "core/model/frame_view.h"

#include <algorithm>

namespace ringfire {
namespace {

Metric metricInForce(const Capture& capture, const ViewState& view)
{
    const std::vector<Metric> recorded = metricsOf(capture);
    const std::optional<Metric> named = metricNamed(view.metric);
    return named && std::ranges::count(recorded, *named) > 0 ? *named : recorded.front();
}

std::optional<TimeSelection> timesInForce(const Capture& capture, const ViewState& view)
{
    if (!view.range)
        return std::nullopt;
    TimeSelection times{*view.range};
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
        const auto shift = view.rangeShifts.find(rankNumber(capture, rank).value_or(0));
        if (shift == view.rangeShifts.end())
            return std::nullopt;
        times.shifts.push_back(shift->second);
    }
    return times;
}

/// The timeline turns to a step that was newly chosen.
void leaveTimesForAStep(const ViewState& before, ViewState& view)
{
    if (!view.step || view.step == before.step)
        return;
    view.visibleTimes.reset();
    view.slice.reset();
}

void weighBytesOnOneRank(SceneRequest& request)
{
    const std::vector<DeviceView> devices = deviceViews(request.capture, nullptr, request.filter);
    if (devices.empty())
        return;
    if (infoOf(request.metric).unit != Unit::Size)
        request.metric = Metric::PeakBytes;
    if (request.capture->ranks.size() > 1)
        request.filter.rank = mostPressed(devices).rankIndex;
}

} // namespace

std::optional<std::size_t> rankIndex(const Capture& capture, std::optional<int> number)
{
    for (std::size_t rank = 0; number && rank < capture.ranks.size(); ++rank) {
        if (rankNumber(capture, rank) == number)
            return rank;
    }
    return std::nullopt;
}

std::string_view whyNoFrameView(const Capture& capture, Metric metric, FrameView view)
{
    const FrameTable& frames = capture.frames;
    const auto hasPython = [&] { return capture.frames.hasAny(FrameKind::Python); };
    const auto hasLayers = [&] {
        return std::ranges::any_of(frames.rows(), [&](const FrameTable::Row& row) {
            return !layerClassOf({frames.names()[row.name], {}, row.kind}).empty();
        });
    };
    constexpr std::string_view kNoPython = "This capture has no Python stacks. Profile with with_stack=True.";
    switch (view) {
    case FrameView::Modules:
        if (infoOf(metric).unit != Unit::Time)
            return "Modules are known only for the time in a profiler's trace.";
        return hasLayers() ? "" : "This trace names no modules. Profile with with_stack=True.";
    case FrameView::MyCode:
        if (hasUsersCode(frames))
            return {};
        return hasPython() ? "Every Python frame of this capture belongs to a library." : kNoPython;
    case FrameView::PythonOnly:
    case FrameView::NoPython: return hasPython() ? "" : kNoPython;
    case FrameView::Tidy:
    case FrameView::All: break;
    }
    return {};
}

SceneRequest requestOf(const ViewState& view, const std::shared_ptr<const Capture>& capture,
                       std::shared_ptr<const RuleSet> rules)
{
    SceneRequest request{.capture = capture,
                         .rules = std::move(rules),
                         .flame = view.flame,
                         .stacks = view.stacks,
                         .search = view.search};
    if (!capture)
        return request;
    request.metric = metricInForce(*capture, view);
    request.filter = {.rank = rankIndex(*capture, view.rank),
                      .step = view.step,
                      .device = view.device,
                      .times = timesInForce(*capture, view)};
    if (view.tab == Tab::Memory)
        weighBytesOnOneRank(request);
    if (!whyNoFrameView(*capture, request.metric, request.flame.frames).empty())
        request.flame.frames = FrameView::Tidy;
    if (infoOf(request.metric).unit != Unit::Size)
        request.filter.track = view.track;
    if (request.metric == Metric::LiveBytes)
        request.filter.moment = view.moment;
    if (view.domain && std::ranges::count(request.rules->domainNames(), *view.domain) > 0)
        request.isolatedDomain = view.domain;
    return request;
}

void dropStaleChoices(const Capture& capture, const ViewState& before, ViewState& view)
{
    if (view.device && std::ranges::count(deviceNumbers(capture, rankIndex(capture, view.rank)), *view.device) == 0)
        view.device.reset();

    if (!view.range)
        view.rangeShifts.clear();

    const auto part = [](const ViewState& of) { return std::tie(of.rank, of.device, of.step, of.range); };
    const bool momentStayedBehind = part(view) != part(before) && view.moment == before.moment;
    if (metricNamed(view.metric) != Metric::LiveBytes || momentStayedBehind)
        view.moment.reset();

    leaveTimesForAStep(before, view);
    if (view.rank != before.rank)
        view.linesScrolled = 0;

    const auto drawing = [](const ViewState& of) { return std::tie(of.flame.direction, of.flame.frames, of.stacks); };
    if (drawing(view) != drawing(before)) {
        view.zoom.clear();
        view.selection.reset();
        view.unfolded.clear();
    }
    if (view.flame.direction != before.flame.direction || view.flame.frames != before.flame.frames) {
        view.diff.zoom.clear();
        view.diff.selection.reset();
    }
}

WrittenStack asDrawn(WrittenStack stack, const FlameOptions& options)
{
    std::erase_if(stack, [&](const std::string& frame) { return !isShown(parseFrame(frame), options.frames); });
    if (options.collapseRecursion)
        stack.erase(std::unique(stack.begin(), stack.end()), stack.end());
    if (options.direction == Direction::BottomUp && !stack.empty())
        return {stack.back()};
    return stack;
}

BoxId boxAt(const Flame& flame, const FrameTable& frames, const WrittenStack& path)
{
    const BoxTree& tree = flame.tree();
    BoxId box = kRootBox;
    for (const std::string& frame : path) {
        const std::vector<BoxId> children = tree.children(box);
        const auto next =
            std::ranges::find(children, frame, [&](BoxId child) { return writeFrame(frames[tree.frame(child)]); });
        if (next == children.end())
            break;
        box = *next;
    }
    return box;
}

BoxId boxAt(const Scene& scene, const WrittenStack& path)
{
    return boxAt(*scene.flame, scene.capture().frames, path);
}

ViewState turnedTo(const ViewState& view, const ViewState& evidence)
{
    if (evidence.slice) {
        // The timeline hides only other ranks, so the other filters can stay.
        ViewState next = view;
        next.rank = view.rank ? evidence.slice->rank : std::nullopt;
        next.tab = evidence.tab;
        next.slice = evidence.slice;
        next.visibleTimes = evidence.visibleTimes;
        return next;
    }
    ViewState next = evidence;
    next.capture = view.capture;
    next.search = view.search;
    next.flame = view.flame;
    next.stacks = view.stacks;
    next.foldsChains = view.foldsChains;
    next.unfolded = view.unfolded;
    next.slice = view.slice;
    next.visibleTimes = view.visibleTimes;
    next.linesScrolled = next.rank == view.rank ? view.linesScrolled : 0;
    next.base = view.base;
    next.candidate = view.candidate;
    next.whatIfs = view.whatIfs;
    next.timeline = view.timeline;
    next.timeline.showsCriticalPath = view.timeline.showsCriticalPath || evidence.timeline.showsCriticalPath;
    next.operators = view.operators;
    next.diff = view.diff;
    next.query = view.query;
    leaveTimesForAStep(view, next);
    if (next.metric.empty())
        next.metric = view.metric;
    if (next.selection) {
        // These two hide most frames, and so perhaps the one that is meant.
        if (next.flame.frames == FrameView::Modules || next.flame.frames == FrameView::MyCode)
            next.flame.frames = evidence.flame.frames;
        next.selection = asDrawn(*next.selection, next.flame);
        // Layers would stand in the middle of a stack that was written without them.
        next.stacks.backwardByLayer = evidence.stacks.backwardByLayer;
    }
    return next;
}

} // namespace ringfire
