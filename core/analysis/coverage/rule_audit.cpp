#include "core/analysis/coverage/rule_audit.h"

namespace ringfire {

RuleAudit auditRules(const std::shared_ptr<const RuleSet>& rules,
                     const std::vector<std::shared_ptr<const Capture>>& captures, const Progress& progress)
{
    RuleAudit audit{std::vector<RuleAudit::Entry>(rules->rules.size())};
    for (const auto& capture : captures) {
        const Verdicts verdicts(rules, capture->frames, capture->tree, progress);
        for (const Metric metric : metricsOf(*capture)) {
            // The path has no stack that CPU and GPU time lack.
            if (metric == Metric::CriticalTime)
                continue;
            const Weights weights = weigh(*capture, metric, {}, progress);
            const Totals totals = sumTotals(capture->tree, weights, verdicts);
            for (RuleIndex rule = 0; rule < verdicts.noRule(); ++rule) {
                RuleAudit::Entry& entry = audit.rules[rule];
                entry.matches = entry.matches || totals.rules[rule].matched > 0;
                entry.wins = entry.wins || totals.rules[rule].won > 0;
                if (entry.wins || !totals.rules[rule].isShadowed())
                    continue;
                for (const RuleWeight& taker : takersOf(rule, capture->tree, weights, verdicts))
                    entry.takers.insert(taker.rule);
            }
        }
    }
    return audit;
}

} // namespace ringfire
