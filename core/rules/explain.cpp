#include "core/rules/explain.h"

#include "core/model/frame_text.h"
#include "core/model/short_name.h"
#include "core/rules/patterns.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

Explanation explain(const Verdicts& verdicts, const CallTree& tree, NodeId node)
{
    const RuleIndex winner = verdicts.winner(node);
    Explanation result{tree.stack(node), {}, verdicts.domainName(winner), {}};
    result.rulesByDepth.resize(result.stack.size());
    for (std::size_t depth = result.stack.size(); depth-- > 0; node = tree.parent(node)) {
        std::ranges::copy_if(verdicts.rulesMatching(tree.frame(node)), std::back_inserter(result.rulesByDepth[depth]),
                             [&](RuleIndex rule) { return verdicts.hasCallers(rule, node); });
    }
    std::map<RuleIndex, std::size_t> depths;
    for (std::size_t depth = 0; depth < result.stack.size(); ++depth) {
        for (const RuleIndex rule : result.rulesByDepth[depth])
            depths[rule] = depth;
    }
    const bool firstRule = verdicts.rules().precedence == Precedence::FirstRule;
    for (const auto& [rule, depth] : depths) {
        std::string reason;
        if (rule == winner)
            reason = depths.size() == 1 ? "the only rule that matches"
                : firstRule             ? "the earliest rule that matches"
                                        : "the earliest rule on the innermost frame that matches";
        else if (firstRule || depth == depths[winner])
            reason = fmt::format("comes after {}", verdicts.rules().rules[winner].id);
        else
            reason = fmt::format("{} matches a deeper frame", verdicts.rules().rules[winner].id);
        result.matches.push_back({rule, depth, std::move(reason)});
    }
    std::ranges::stable_partition(result.matches,
                                  [&](const Explanation::Match& match) { return match.rule == winner; });
    return result;
}

WrittenStacks::WrittenStacks(const std::vector<std::string>& stacks, std::shared_ptr<const RuleSet> rules)
{
    TreeBuilder builder;
    std::vector<NodeId> nodes;
    nodes.reserve(stacks.size());
    for (const std::string& stack : stacks)
        nodes.push_back(addWrittenStack(toUtf8(stack), frames, builder));
    const auto [tree, newIds] = builder.finish();
    verdicts.emplace(std::move(rules), frames, tree, Progress());
    for (const NodeId node : nodes)
        explanations.push_back(explain(*verdicts, tree, newIds[toIndex(node)]));
}

std::vector<FailedExample> failingExamples(const std::shared_ptr<const RuleSet>& rules)
{
    if (rules->examples.empty())
        return {};
    std::vector<std::string> stacks;
    for (const Example& example : rules->examples)
        stacks.push_back(example.stack);
    const WrittenStacks written(stacks, rules);
    std::vector<FailedExample> failures;
    for (std::size_t i = 0; i < stacks.size(); ++i) {
        const Explanation& got = written.explanations[i];
        if (got.domain != rules->examples[i].domain) {
            const std::string why =
                got.matches.empty() ? "as no rule matches" : "by rule " + rules->rules[got.matches[0].rule].id;
            const std::string verdict = printable(got.domain + ", " + why);
            failures.push_back({i, verdict, fmt::format("should be {} but is {}", rules->examples[i].domain, verdict)});
        }
    }
    return failures;
}

std::vector<MatchedText> matchedText(const Rule& rule, const std::vector<Frame>& frames)
{
    std::vector<std::string_view> texts;
    for (const Frame& frame : frames)
        texts.insert(texts.end(), {frame.name, frame.file, functionName(frame.name)});
    std::vector<MatchedText> matched(frames.size());
    for (const Condition& condition : rule.conditions) {
        const auto found = findMatches(condition, texts);
        for (std::size_t i = 0; i < frames.size(); ++i) {
            if (!matched[i].name && (condition.field == Field::Name || condition.field == Field::Any))
                matched[i].name = found[3 * i];
            if (!matched[i].file && (condition.field == Field::File || condition.field == Field::Any))
                matched[i].file = found[3 * i + 1];
            if (!matched[i].name && condition.field == Field::Function && found[3 * i + 2]) {
                matched[i].name = found[3 * i + 2];
                matched[i].name->start += static_cast<std::size_t>(texts[3 * i + 2].data() - frames[i].name.data());
            }
        }
    }
    return matched;
}

} // namespace ringfire
