#pragma once

#include "core/analysis/metrics/metrics.h"
#include "core/rules/verdicts.h"

namespace ringfire {

struct DomainTotal {
    std::string name;
    Weight weight = 0;
};

struct RuleTotal {
    Weight matched = 0; ///< of all stacks that the rule matches
    Weight won = 0; ///< of the stacks that it decides

    [[nodiscard]] bool isShadowed() const { return matched > 0 && won == 0; }
};

struct Totals {
    Weight total = 0;
    /// Those with weight, heaviest first. UNKNOWN is always there, and last. They add up to the total.
    std::vector<DomainTotal> domains;
    std::vector<RuleTotal> rules; ///< by RuleIndex

    [[nodiscard]] Weight unknown() const { return domains.back().weight; }
};

Totals sumTotals(const CallTree& tree, const Weights& weights, const Verdicts& verdicts);
/// The same without `rules`, at the cost of only the nodes that have weight.
Totals sumDomains(std::span<const Sample> weights, const Verdicts& verdicts);

struct RuleWeight {
    RuleIndex rule;
    Weight weight;
};

/// The rules that win stacks which `rule` matches, the heaviest first.
std::vector<RuleWeight> takersOf(RuleIndex rule, const CallTree& tree, const Weights& weights,
                                 const Verdicts& verdicts);

/// What to record or do so that less is UNKNOWN, and which rules suit a capture with no backward pass. Empty when
/// neither applies.
std::string adviceOnUnknown(const Capture& capture, Metric metric, const Weights& weights, const Verdicts& verdicts);

} // namespace ringfire
