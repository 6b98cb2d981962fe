#include "core/analysis/flame/totals.h"

#include "core/analysis/memory/memory_advice.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ringfire {
namespace {

bool hasCpuOps(const Capture& capture)
{
    return capture.frames.hasAny(FrameKind::Op) || capture.frames.hasAny(FrameKind::ForwardOp);
}

/// Whether the rules look for a backward pass, in a capture that would show one, and find none.
bool lacksBackwardPass(const Capture& capture, const Verdicts& verdicts)
{
    bool looksForOne = false;
    for (RuleIndex rule = 0; rule < verdicts.noRule(); ++rule) {
        if (verdicts.domainName(rule) != "BACKWARD")
            continue;
        if (!verdicts.framesMatching(rule).empty())
            return false;
        looksForOne = true;
    }
    return looksForOne && capture.frames.hasAny(FrameKind::Kernel)
        && (hasCpuOps(capture) || capture.frames.hasAny(FrameKind::Python));
}

Weight unknownUnder(NodeId top, const CallTree& tree, const Weights& weights, const Verdicts& verdicts)
{
    Weight sum = 0;
    for (std::size_t node = toIndex(top); node < toIndex(tree.subtreeEnd(top)); ++node)
        sum += verdicts.winner(toId<NodeId>(node)) == verdicts.noRule() ? weights[node] : 0;
    return sum;
}

std::string remedyForUnknown(const Capture& capture, Metric metric, const Weights& weights, const Verdicts& verdicts,
                             std::string_view alternative)
{
    if (verdicts.rules().precedence == Precedence::FirstRule && infoOf(metric).unit == Unit::Time) {
        const Weight unknown = unknownUnder(kRootNode, capture.tree, weights, verdicts);
        for (const NodeId top : capture.tree.children(kRootNode)) {
            if (capture.frames[capture.tree.frame(top)].name == kNoLaunchFrame
                && unknownUnder(top, capture.tree, weights, verdicts) > unknown / 2)
                return fmt::format("Most UNKNOWN work has no recorded launch, so nothing says who called it. Call "
                                   "torch.cuda.synchronize() before profiling starts{}.",
                                   alternative);
        }
        if (!hasCpuOps(capture) && capture.frames.hasAny(FrameKind::Kernel))
            return fmt::format("The trace has no CPU ops. Profile with ProfilerActivity.CPU too{}.", alternative);
        if (!capture.frames.hasAny(FrameKind::Python))
            return fmt::format("The trace has no Python stacks. Profile with with_stack=True, or mark phases with "
                               "record_function(){}.",
                               alternative);
    }
    return "No rule matches the UNKNOWN stacks. Add rules for your own code.";
}

/// The last of `rules` stands for no rule.
std::vector<DomainTotal> domainTotalsOf(const std::vector<RuleTotal>& rules, const Verdicts& verdicts)
{
    std::vector<DomainTotal> domains;
    domains.reserve(verdicts.domains().size());
    for (const std::string& name : verdicts.domains())
        domains.push_back({name, 0});
    for (std::size_t rule = 0; rule < rules.size(); ++rule)
        domains[verdicts.domainOf(static_cast<RuleIndex>(rule))].weight += rules[rule].won;
    std::erase_if(domains,
                  [](const DomainTotal& domain) { return domain.weight == 0 && domain.name != kUnknownDomain; });
    std::stable_sort(domains.begin(), domains.end() - 1,
                     [](const auto& a, const auto& b) { return a.weight > b.weight; });
    return domains;
}

} // namespace

Totals sumTotals(const CallTree& tree, const Weights& weights, const Verdicts& verdicts)
{
    std::vector<Weight> before(tree.size() + 1);
    std::partial_sum(weights.begin(), weights.end(), before.begin() + 1);
    Totals totals{before.back(), {}, std::vector<RuleTotal>(verdicts.noRule() + 1)};

    // A rule matches a whole subtree at once, so matches inside one that is counted add nothing.
    std::vector<std::size_t> countedUntil(verdicts.noRule());
    for (std::size_t index = 0; index < tree.size(); ++index) {
        const auto node = toId<NodeId>(index);
        totals.rules[verdicts.winner(node)].won += weights[index];
        for (const RuleIndex rule : verdicts.rulesMatching(tree.frame(node))) {
            if (index >= countedUntil[rule] && verdicts.hasCallers(rule, node)) {
                countedUntil[rule] = toIndex(tree.subtreeEnd(node));
                totals.rules[rule].matched += before[countedUntil[rule]] - before[index];
            }
        }
    }

    totals.domains = domainTotalsOf(totals.rules, verdicts);
    totals.rules.pop_back();
    return totals;
}

Totals sumDomains(std::span<const Sample> weights, const Verdicts& verdicts)
{
    Weight total = 0;
    std::vector<RuleTotal> rules(verdicts.noRule() + 1);
    for (const Sample& sample : weights) {
        total += sample.weight;
        rules[verdicts.winner(sample.node)].won += sample.weight;
    }
    return {total, domainTotalsOf(rules, verdicts)};
}

std::vector<RuleWeight> takersOf(RuleIndex rule, const CallTree& tree, const Weights& weights, const Verdicts& verdicts)
{
    std::vector<Weight> taken(verdicts.noRule() + 1);
    std::size_t matchedUntil = 0;
    for (std::size_t index = 0; index < tree.size(); ++index) {
        const auto node = toId<NodeId>(index);
        if (index >= matchedUntil && std::ranges::binary_search(verdicts.rulesMatching(tree.frame(node)), rule)
            && verdicts.hasCallers(rule, node))
            matchedUntil = toIndex(tree.subtreeEnd(node));
        if (index < matchedUntil)
            taken[verdicts.winner(node)] += weights[index];
    }
    std::vector<RuleWeight> takers;
    for (RuleIndex other = 0; other < verdicts.noRule(); ++other) {
        if (other != rule && taken[other] > 0)
            takers.push_back({other, taken[other]});
    }
    std::ranges::stable_sort(takers, std::greater(), &RuleWeight::weight);
    return takers;
}

std::string adviceOnUnknown(const Capture& capture, Metric metric, const Weights& weights, const Verdicts& verdicts)
{
    if (infoOf(metric).unit == Unit::Size) {
        if (const std::vector<std::string> advice = adviceOnStacks(capture, weights); !advice.empty())
            return join(advice, " ");
    }
    const bool suitsKernels = metric == Metric::GpuTime && lacksBackwardPass(capture, verdicts);
    std::vector<std::string> advice;
    if (suitsKernels)
        advice.emplace_back("No rule finds a backward pass. For inference, use the \"kernels\" rules, which say what "
                            "kind of work each kernel does.");
    const Weight unknown = unknownUnder(kRootNode, capture.tree, weights, verdicts);
    if (unknown > std::reduce(weights.begin(), weights.end()) / 10) {
        const bool offersKernels = metric == Metric::GpuTime && !suitsKernels;
        advice.push_back(remedyForUnknown(capture, metric, weights, verdicts,
                                          offersKernels ? ", or use the \"kernels\" rules" : ""));
    }
    return join(advice, " ");
}

} // namespace ringfire
