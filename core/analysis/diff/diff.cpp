#include "core/analysis/diff/diff.h"

#include "core/analysis/metrics/declared_communication.h"
#include "core/analysis/path/critical_time.h"
#include "core/base/text.h"
#include "core/load/packs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace ringfire {
namespace {

struct DiffedRank {
    const Rank* rank;
    std::size_t steps;
};

/// The ranks of a side that have the metric and, if one is chosen, the step.
std::vector<DiffedRank> diffedRanks(const DiffSide& side, Metric metric)
{
    std::vector<DiffedRank> ranks;
    for (std::size_t index = 0; index < side.capture->ranks.size(); ++index) {
        const Rank& rank = side.capture->ranks[index];
        if (side.filter.rank.value_or(index) != index || !infoOf(metric).isRecorded(rank))
            continue;
        if (infoOf(metric).unit == Unit::Size && !rank.memory.device(side.filter.device))
            continue;
        std::set<std::int64_t> steps;
        for (const Step& step : rank.steps) {
            if (side.filter.step.value_or(step.number) == step.number)
                steps.insert(step.number);
        }
        if (!side.filter.step || !steps.empty())
            ranks.push_back({&rank, steps.size()});
    }
    return ranks;
}

std::string metricsOfSide(const DiffSide& side)
{
    std::vector<std::string> names;
    for (const Metric metric : sharedMetrics({side, side}))
        names.emplace_back(infoOf(metric).name);
    return fmt::format("{} has {}", side.describe(), names.empty() ? "nothing" : join(names, ", "));
}

DiffExtent extentOfRanks(const std::vector<DiffedRank>& ranks)
{
    const auto [fewest, most] = std::ranges::minmax(ranks, {}, &DiffedRank::steps);
    return {ranks.size(), fewest.steps, most.steps};
}

/// What a rank's figures are divided by.
std::size_t divisorOfRank(const DiffedRank& rank, std::size_t ranks, bool perStep, bool perRank)
{
    return (perStep ? rank.steps : 1) * (perRank ? ranks : 1);
}

Weights weighDiffSide(const Diff& diff, const DiffSide& side, const std::vector<DiffedRank>& ranks,
                      const Progress& progress)
{
    const std::size_t nodes = side.capture->tree.size();
    std::map<std::size_t, Weights> sums;
    if (diff.request.metric == Metric::CriticalTime) {
        // All ranks share one path, so it has no mean over them.
        const std::shared_ptr<const JobPath> path = findJobPath(side.capture, progress);
        const std::size_t steps = std::max<std::size_t>(path->stepsNumbered(side.filter.step).size(), 1);
        sums[diff.perStep ? steps : 1] = criticalTimeOf(*path, *side.capture, side.filter, progress);
    } else {
        for (const DiffedRank& rank : ranks) {
            const std::size_t divisor = divisorOfRank(rank, ranks.size(), diff.perStep, diff.request.perRank);
            infoOf(diff.request.metric)
                .accumulate(*rank.rank, side.filter, progress, sums.try_emplace(divisor, nodes).first->second);
        }
    }
    Weights weights(nodes);
    for (const auto& [divisor, sum] : sums) {
        const auto by = static_cast<Weight>(divisor);
        for (std::size_t node = 0; node < nodes; ++node) {
            // Rounding must not make a stack vanish.
            if (sum[node] > 0)
                weights[node] += std::max<Weight>(1, sum[node] / by + (2 * (sum[node] % by) >= by ? 1 : 0));
        }
    }
    return weights;
}

std::optional<std::vector<CollectiveChange>>
diffCollectives(const Diff& diff, const Sides<std::vector<DiffedRank>>& ranks, const Progress& progress)
{
    const auto isTraced = [](const DiffedRank& one) {
        return !one.rank->threads.empty() || !one.rank->streams.empty();
    };
    if (std::ranges::none_of(ranks.base, isTraced) || std::ranges::none_of(ranks.candidate, isTraced))
        return std::nullopt;
    using Size = std::pair<std::optional<Bytes>, std::string_view>;
    std::map<std::string_view, std::map<Size, CallChange>> tally;
    const auto count = [&](const std::vector<DiffedRank>& side, const Filter& filter, double CallChange::* calls) {
        for (const DiffedRank& rank : side) {
            progress.throwIfCancelled();
            const double share =
                1.0 / static_cast<double>(divisorOfRank(rank, side.size(), diff.callsPerStep, diff.request.perRank));
            const TextTable& text = rank.rank->collectives.text;
            for (const Collective& call : rank.rank->collectives.calls) {
                if (!filter.step || call.step == filter.step)
                    tally[text[call.op]][{call.bytes, text[call.dtype]}].*calls += share;
            }
        }
    };
    count(ranks.base, diff.request.sides.base.filter, &CallChange::base);
    count(ranks.candidate, diff.request.sides.candidate.filter, &CallChange::candidate);

    // Three thirds of a call are to equal one.
    const auto rounded = [](const CallChange& calls) {
        return CallChange{std::round(calls.base * 1e4) / 1e4, std::round(calls.candidate * 1e4) / 1e4};
    };
    std::vector<CollectiveChange> changes;
    for (const auto& [op, sizes] : tally) {
        CollectiveChange& change = changes.emplace_back();
        change.op = op;
        for (const auto& [size, calls] : sizes) {
            change.calls.base += calls.base;
            change.calls.candidate += calls.candidate;
            if (const CallChange shown = rounded(calls); shown.base != shown.candidate)
                change.sizes.push_back({std::string(size.second), size.first, shown});
        }
        change.calls = rounded(change.calls);
    }
    std::ranges::stable_sort(changes, std::greater(), [](const CollectiveChange& change) {
        return std::pair(std::abs(change.calls.candidate - change.calls.base), change.changed());
    });
    return changes;
}

OperatorSide operatorSideOf(const Diff& diff, const DiffSide& side, const std::vector<DiffedRank>& ranks)
{
    std::vector<std::size_t> divisors(side.capture->ranks.size());
    for (const DiffedRank& rank : ranks)
        divisors[rank.rank - side.capture->ranks.data()] =
            divisorOfRank(rank, ranks.size(), diff.perStep, diff.request.perRank);
    return {side.capture, side.filter, std::move(divisors)};
}

std::string stepsOfExtent(const DiffExtent& extent)
{
    const std::string most = formatCount(extent.mostSteps, "step");
    return extent.fewestSteps == extent.mostSteps ? most : fmt::format("{} to {}", extent.fewestSteps, most);
}

std::vector<std::string> notesOnDiff(const Diff& diff, bool addsUp)
{
    const auto& [base, candidate] = diff.extents;
    const std::string steps =
        fmt::format("The baseline has {} and the candidate {}", stepsOfExtent(base), stepsOfExtent(candidate));
    std::vector<std::string> notes;
    if (diff.perStep)
        notes.push_back(steps + ", so figures are per step.");
    else if (diff.callsPerStep && diff.collectives)
        notes.push_back(steps + ", so collectives are counted per step.");
    else if (addsUp && stepCountsDiffer(diff.request.sides, diff.request.metric))
        notes.push_back(steps + ", but these are whole totals.");
    else if (addsUp && (base.fewestSteps != candidate.fewestSteps || base.mostSteps != candidate.mostSteps))
        notes.push_back(
            steps + ". Without steps on both sides these are whole totals, which may cover different amounts of work.");
    if (base.ranks != candidate.ranks && diff.request.metric != Metric::CriticalTime) {
        notes.push_back(
            fmt::format("The baseline has {} and the candidate {}{}", formatCount(base.ranks, "rank"), candidate.ranks,
                        diff.request.perRank ? "; figures are the mean of a side's ranks."
                                             : ", and each side is their sum. Compare per rank to even that out."));
    }
    if (fairFrameView(diff.request.sides, diff.request.metric) == FrameView::NoPython)
        notes.emplace_back("Only one side has Python stacks, which cost CPU time and can change a stack's domain.");
    return notes;
}

void weighDiff(Diff& diff, const Progress& progress)
{
    DiffRequest request = diff.request;
    const Declarations declarations = declarationsOf(request.rules.get());
    for (std::shared_ptr<const Capture>* capture : {&request.sides.base.capture, &request.sides.candidate.capture})
        *capture = withDeclaredKernels(*capture, declaredKernels(**capture, declarations, progress), progress);
    const Sides<std::vector<DiffedRank>> ranks{diffedRanks(request.sides.base, request.metric),
                                               diffedRanks(request.sides.candidate, request.metric)};
    diff.extents = {extentOfRanks(ranks.base), extentOfRanks(ranks.candidate)};
    const bool addsUp = request.metric != Metric::PeakBytes && request.metric != Metric::LiveBytes;
    diff.callsPerStep = stepCountsDiffer(request.sides, request.metric) && !request.wholeTotals;
    diff.perStep = diff.callsPerStep && addsUp;
    diff.weights = {
        std::make_shared<const Weights>(weighDiffSide(diff, request.sides.base, ranks.base, progress)),
        std::make_shared<const Weights>(weighDiffSide(diff, request.sides.candidate, ranks.candidate, progress))};
    diff.collectives = diffCollectives(diff, ranks, progress);
    diff.operators = nullptr;
    if (request.metric == Metric::GpuTime) {
        diff.operators = std::make_shared<const std::vector<OperatorChange>>(
            diffOperators({operatorSideOf(diff, request.sides.base, ranks.base),
                           operatorSideOf(diff, request.sides.candidate, ranks.candidate)},
                          progress));
    }
    diff.notes = notesOnDiff(diff, addsUp);
}

std::vector<DomainChange> listDomainChanges(const Verdicts& verdicts, const std::vector<Change>& sums, bool withUnknown)
{
    std::vector<DomainChange> domains;
    for (std::size_t index = 0; index < sums.size(); ++index) {
        if (sums[index] != Change() || (withUnknown && verdicts.domains()[index] == kUnknownDomain))
            domains.push_back({verdicts.domains()[index], sums[index]});
    }
    std::ranges::stable_sort(domains, std::greater(), [](const DomainChange& domain) {
        return std::pair(std::abs(differenceOf(domain.weight)), domain.weight.candidate);
    });
    return domains;
}

/// Sums the domains, and returns the weights of the merged tree.
Sides<Weights> accumulateDiffDomains(Diff& diff)
{
    const std::size_t nodes = diff.pairing->merged.tree.size();
    std::vector<Change> sums(diff.verdicts.base->domains().size());
    diff.total = {};
    diff.winners.assign(nodes, diff.verdicts.base->noRule());
    const auto fold = [&](const Weights& weights, const Verdicts& verdicts, const std::vector<NodeId>& places,
                          Weight Change::* side) {
        Weights merged(nodes);
        for (std::size_t node = 0; node < weights.size(); ++node) {
            if (weights[node] == 0)
                continue;
            const RuleIndex rule = verdicts.winner(toId<NodeId>(node));
            sums[verdicts.domainOf(rule)].*side += weights[node];
            diff.total.*side += weights[node];
            if (!diff.request.domain || *diff.request.domain == verdicts.domainName(rule)) {
                merged[toIndex(places[node])] += weights[node];
                diff.winners[toIndex(places[node])] = rule;
            }
        }
        return merged;
    };
    Sides<Weights> merged{
        fold(*diff.weights.base, *diff.verdicts.base, diff.pairing->nodes.base, &Change::base),
        fold(*diff.weights.candidate, *diff.verdicts.candidate, diff.pairing->nodes.candidate, &Change::candidate)};
    diff.domains = listDomainChanges(*diff.verdicts.base, sums, true);
    return merged;
}

} // namespace

std::string DiffSide::describe() const
{
    std::string text = printable(nameWithPack(*capture));
    if (filter.rank)
        text += ", " + capture->ranks[*filter.rank].label();
    else if (capture->ranks.size() > 1)
        text += ", " + formatCount(capture->ranks.size(), "rank");
    if (filter.track)
        text += ", " + printable(*filter.track);
    if (filter.step)
        text += fmt::format(", step {}", *filter.step);
    if (filter.device)
        text += ", " + deviceLabel(*filter.device);
    return text;
}

std::vector<DomainChange> Diff::domainsBetween(std::size_t firstStack, std::size_t endStack) const
{
    std::vector<Change> sums(verdicts.base->domains().size());
    for (std::size_t stack = firstStack; stack < endStack; ++stack) {
        Change& sum = sums[verdicts.base->domainOf(winners[toIndex(graph->flame().stackNode(stack))])];
        const Change part = graph->between(stack, stack + 1);
        sum.base += part.base;
        sum.candidate += part.candidate;
    }
    return listDomainChanges(*verdicts.base, sums, false);
}

std::vector<Metric> sharedMetrics(const Sides<DiffSide>& sides)
{
    std::vector<Metric> metrics;
    for (const MetricInfo& info : allMetrics()) {
        if (!diffedRanks(sides.base, info.metric).empty() && !diffedRanks(sides.candidate, info.metric).empty())
            metrics.push_back(info.metric);
    }
    return metrics;
}

Metric chooseSharedMetric(const Sides<DiffSide>& sides, std::optional<Metric> wanted)
{
    for (const Metric metric : sharedMetrics(sides)) {
        if (wanted.value_or(metric) == metric)
            return metric;
    }
    throw Error(fmt::format("The two sides {}: {}; {}. Compare two traces, or two snapshots.",
                            wanted ? fmt::format("do not both have {}", infoOf(*wanted).name) : "share no metric",
                            metricsOfSide(sides.base), metricsOfSide(sides.candidate)));
}

bool stepCountsDiffer(const Sides<DiffSide>& sides, Metric metric)
{
    std::set<std::size_t> counts;
    for (const DiffSide* side : {&sides.base, &sides.candidate}) {
        for (const DiffedRank& rank : diffedRanks(*side, metric))
            counts.insert(rank.steps);
    }
    return counts.size() > 1 && !counts.contains(0);
}

FrameView fairFrameView(const Sides<DiffSide>& sides, Metric metric)
{
    const auto hasPython = [](const DiffSide& side) { return side.capture->frames.hasAny(FrameKind::Python); };
    const bool lopsided = infoOf(metric).unit == Unit::Time && hasPython(sides.base) != hasPython(sides.candidate);
    return lopsided ? FrameView::NoPython : FrameView::Tidy;
}

Diff buildDiff(const DiffRequest& request, const Progress& progress, const Diff* earlier)
{
    chooseSharedMetric(request.sides, request.metric);
    const Capture& base = *request.sides.base.capture;
    const Capture& candidate = *request.sides.candidate.capture;
    const bool samePair = earlier && earlier->request.sides.base.capture.get() == &base
        && earlier->request.sides.candidate.capture.get() == &candidate;
    Diff diff = samePair ? *earlier : Diff();
    const DiffRequest was = std::exchange(diff.request, request);
    if (!samePair)
        diff.pairing = std::make_shared<const Pairing>(pairCaptures(base, candidate, progress));

    if (was.sides != request.sides) {
        const Filter& baseFilter = request.sides.base.filter;
        const Filter& candidateFilter = request.sides.candidate.filter;
        const std::optional<StepChange> ofPhase = changeOfDecidingPhase(
            {stepTimesByPhase(base, baseFilter, progress), stepTimesByPhase(candidate, candidateFilter, progress)});
        diff.steps = ofPhase
            ? *ofPhase
            : StepChange{{stepTimeOf(base, baseFilter, progress), stepTimeOf(candidate, candidateFilter, progress)}};
    }
    const bool newWeights = was.sides != request.sides || was.metric != request.metric
        || was.wholeTotals != request.wholeTotals || was.perRank != request.perRank
        || declarationsOf(was.rules.get()) != declarationsOf(request.rules.get());
    if (newWeights)
        weighDiff(diff, progress);
    const bool newVerdicts = was.rules != request.rules;
    if (newVerdicts) {
        const auto judge = [&](const Capture& capture, const Verdicts* before) {
            return std::make_shared<const Verdicts>(request.rules, capture.frames, capture.tree, progress, before);
        };
        diff.verdicts.base = judge(base, diff.verdicts.base.get());
        diff.verdicts.candidate =
            &base == &candidate ? diff.verdicts.base : judge(candidate, diff.verdicts.candidate.get());
    }
    const Sides<Weights> merged = accumulateDiffDomains(diff);
    if (newWeights || was.flame != request.flame || was.domain != request.domain || (request.domain && newVerdicts))
        diff.graph = std::make_shared<const DiffGraph>(diff.pairing->merged, merged, request.flame, progress);
    return diff;
}

} // namespace ringfire
