#include "core/analysis/flame/scene.h"

#include "core/analysis/metrics/declared_communication.h"
#include "core/analysis/metrics/memory_metrics.h"
#include "core/analysis/path/critical_time.h"
#include "core/base/parallel.h"
#include "core/base/time_range.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

Weights isolate(const Scene& scene)
{
    Weights weights = *scene.weights;
    const std::vector<std::string>& domains = scene.verdicts->domains();
    const auto wanted =
        static_cast<std::size_t>(std::ranges::find(domains, *scene.request.isolatedDomain) - domains.begin());
    for (std::size_t node = 0; node < weights.size(); ++node) {
        if (scene.verdicts->domainOf(scene.verdicts->winner(toId<NodeId>(node))) != wanted)
            weights[node] = 0;
    }
    return weights;
}

Restacking stacksInForce(const SceneRequest& request)
{
    if (infoOf(request.metric).unit != Unit::Time)
        return {};
    const bool byModule = request.flame.frames == FrameView::Modules;
    // A path holds no wait.
    const bool splitsWait = request.stacks.splitWait && request.metric != Metric::CriticalTime;
    return {{request.stacks.backwardByLayer && !byModule, splitsWait}, byModule};
}

/// A scene with only the capture as the rules declare it. Most edits declare nothing new, and cost nothing here.
Scene declaredScene(const SceneRequest& request, const Progress& progress, const Scene* earlier)
{
    const bool sameCapture = earlier && earlier->request.capture == request.capture;
    const Declarations declarations = declarationsOf(request.rules.get());
    Scene scene;
    if (sameCapture && declarations == declarationsOf(earlier->request.rules.get()))
        scene.declaredKernels = earlier->declaredKernels;
    else
        scene.declaredKernels = declaredKernels(*request.capture, declarations, progress);
    if (sameCapture && scene.declaredKernels == earlier->declaredKernels)
        scene.declared = earlier->declared;
    else
        scene.declared = withDeclaredKernels(request.capture, scene.declaredKernels, progress);
    return scene;
}

} // namespace

Weights Scene::weightsFor(const Filter& filter, const Progress& progress) const
{
    if (request.metric == Metric::CriticalTime)
        return criticalTimeOf(*path, *shown, filter, progress);
    return weigh(*shown, request.metric, filter, progress);
}

ShownNodeId Scene::shownNodeOf(NodeId recorded) const
{
    return toId<ShownNodeId>(toIndex(shownNodes ? (*shownNodes)[toIndex(recorded)] : recorded));
}

ShownNodeId Scene::heaviestStack(BoxId box, RuleIndex rule) const
{
    return toId<ShownNodeId>(toIndex(mix->heaviestStack(box, rule)));
}

std::vector<FrameId> Scene::stackOf(ShownNodeId node) const
{
    return shown->tree.stack(toId<NodeId>(toIndex(node)));
}

Explanation Scene::explanationOf(ShownNodeId node) const
{
    return explain(*verdicts, shown->tree, toId<NodeId>(toIndex(node)));
}

std::string Scene::withShare(Weight weight) const
{
    return fmt::format("{} ({})", formatWeight(weight, unit()), formatShare(weight, totals->total));
}

std::string Scene::describe() const
{
    std::string text(infoOf(request.metric).title);
    const Filter& filter = request.filter;
    if (filter.rank)
        text += ", " + capture().ranks[*filter.rank].label();
    else if (capture().ranks.size() > 1)
        text += ", " + formatCount(capture().ranks.size(), "rank");
    if (filter.track)
        text += ", " + *filter.track;
    if (filter.step)
        text += fmt::format(", step {}", *filter.step);
    if (filter.times && request.metric != Metric::Samples)
        text += ", " + describeRange(filter.times->range);
    if (unit() == Unit::Size)
        text += describeMemoryFilter(capture(), request.metric, filter);
    return text;
}

Scene buildScene(const SceneRequest& request, const Progress& progress, const Scene* earlier)
{
    const Restacking stacks = stacksInForce(request);
    Scene scene = declaredScene(request, progress, earlier);
    const bool sameTree = earlier && earlier->declared == scene.declared && stacksInForce(earlier->request) == stacks;
    if (sameTree) {
        std::vector<NodeId> kernels = std::move(scene.declaredKernels);
        scene = *earlier;
        scene.declaredKernels = std::move(kernels);
    }
    const SceneRequest was = std::exchange(scene.request, request);
    if (!sameTree && stacks == Restacking()) {
        scene.shown = scene.declared;
    } else if (!sameTree) {
        Restacked restacked = restack(*scene.declared, stacks, progress);
        scene.shown = std::make_shared<const Capture>(std::move(restacked.capture));
        scene.shownNodes = std::make_shared<const std::vector<NodeId>>(std::move(restacked.shownNodes));
    }
    const Capture& capture = *scene.shown;

    const bool newWeights = !scene.weights || was.metric != request.metric || was.filter != request.filter;
    if (earlier && earlier->declared == scene.declared)
        scene.path = earlier->path;
    if (!scene.path && request.metric == Metric::CriticalTime)
        scene.path = findJobPath(scene.declared, progress);
    if (newWeights)
        scene.weights = std::make_shared<const Weights>(scene.weightsFor(request.filter, progress));
    const bool isTimed = scene.unit() == Unit::Time;
    if (!scene.nodeCalls || was.filter != request.filter || isTimed == scene.nodeCalls->empty()) {
        scene.nodeCalls = std::make_shared<const std::vector<Calls>>(
            isTimed ? callsByNode(capture, request.filter, progress) : std::vector<Calls>());
    }
    const bool newVerdicts = was.rules != request.rules;
    if (newVerdicts) {
        const auto judge = [&](const Capture& judged, const Verdicts* before) {
            return std::make_shared<const Verdicts>(request.rules, judged.frames, judged.tree, progress, before);
        };
        scene.verdicts = judge(capture, scene.verdicts.get());
        scene.recordedVerdicts =
            scene.shown == scene.declared ? scene.verdicts : judge(*request.capture, scene.recordedVerdicts.get());
    }
    const bool newFlame = newWeights || was.flame != request.flame || was.isolatedDomain != request.isolatedDomain
        || (request.isolatedDomain && newVerdicts);
    if (newFlame) {
        scene.flame = std::make_shared<const Flame>(capture, request.isolatedDomain ? isolate(scene) : *scene.weights,
                                                    request.flame, progress);
        scene.frameTotals = std::make_shared<const FrameTotals>(*scene.flame, capture.frames.size());
        scene.frameCalls =
            std::make_shared<const std::vector<Calls>>(callsByFrame(capture, *scene.flame, *scene.nodeCalls));
    }
    // Each takes a pass over the tree, which is most of what an edit to the rules costs.
    parallelFor(2, usableCores(), [&](std::size_t part) {
        if (part == 0 && (newWeights || newVerdicts))
            scene.totals = std::make_shared<const Totals>(sumTotals(capture.tree, *scene.weights, *scene.verdicts));
        if (part == 1 && (newWeights || newVerdicts))
            scene.advice = adviceOnUnknown(capture, request.metric, *scene.weights, *scene.verdicts);
        if (part == 1 && (newFlame || newVerdicts))
            scene.mix = std::make_shared<const MixIndex>(scene.flame, *scene.verdicts);
    });
    if (newFlame || was.search != request.search)
        scene.search =
            std::make_shared<const Search>(request.search, capture.frames, *scene.flame, *scene.frameTotals, progress);
    return scene;
}

} // namespace ringfire
