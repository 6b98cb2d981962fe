#include "core/report/rule_report.h"

#include "core/rules/inheritance.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

Cell conditionsJson(const Rule& rule)
{
    std::vector<JsonField> fields;
    fields.reserve(rule.conditions.size());
    for (const Condition& condition : rule.conditions)
        fields.emplace_back(condition.key(), jsonArrayOf(condition.patterns));
    return jsonObject(fields);
}

Table ruleListTable(const RuleSet& set)
{
    TableOf<Rule> table("rules", std::vector(set.rules));
    table.add("id", "Rule", Quantity::Text, &Rule::id);
    table.add("domain", "Domain", Quantity::Text, &Rule::domain);
    table.addShown("Matches a frame whose", Quantity::Text, [](const Rule& rule) {
        return (rule.enabled ? "" : "(off) ") + rule.describe() + (rule.communication ? " (communication)" : "");
    });
    table.addData("conditions", conditionsJson);
    table.addData("note", &Rule::note);
    table.addData("enabled", &Rule::enabled);
    table.columns.push_back({.key = "inherited", .read = [set](std::size_t row) { return isInherited(set, row); }});
    table.addData("communication", &Rule::communication);
    return table;
}

Table ruleSetsTable(std::vector<RuleSet> sets)
{
    TableOf<RuleSet> table("sets", std::move(sets));
    table.add("name", "Set", Quantity::Text, &RuleSet::name);
    table.addShown("Rules", Quantity::Number, [](const RuleSet& set) { return set.rules.size(); });
    table.add("precedence", "Precedence", Quantity::Text,
              [](const RuleSet& set) { return kPrecedenceNames[toIndex(set.precedence)]; });
    table.addShown("Domains", Quantity::Text, [](const RuleSet& set) { return join(set.domainNames(), " "); });
    table.addData("domains", [](const RuleSet& set) { return jsonArrayOf(set.domainNames()); });
    table.addData("rules", [](const RuleSet& set) { return jsonRows(ruleListTable(set)); });
    return table;
}

std::vector<std::string> takerIds(const RuleCheck& check, std::size_t rule)
{
    std::vector<std::string> ids;
    for (const RuleIndex taker : check.audit->rules[rule].takers)
        ids.push_back(check.set->rules[taker].id);
    return ids;
}

Table ruleFaultTable(const RuleCheck& check)
{
    struct Fault {
        std::string kind, where, why;
    };
    std::vector<Fault> faults;
    for (const FailedExample& failure : check.failures) {
        const std::string stack = elideMiddle(check.set->examples[failure.index].stack, 100);
        faults.push_back({"failing", fmt::format("example {}", failure.index + 1), failure.message + ": " + stack});
    }
    for (const std::size_t rule : check.idleRules()) {
        const std::string& id = check.set->rules[rule].id;
        if (check.audit->rules[rule].matches)
            faults.push_back({"shadowed", id, "always loses to " + join(takerIds(check, rule), ", ")});
        else
            faults.push_back({"dead", id, "matches nothing"});
    }
    TableOf<Fault> table("findings", std::move(faults));
    table.addShown("Finding", Quantity::Text, &Fault::kind);
    table.addShown("Where", Quantity::Text, &Fault::where);
    table.addShown("Why", Quantity::Text, &Fault::why);
    return table;
}

Cell ruleCheckJson(const RuleCheck& check)
{
    const RuleSet& set = *check.set;
    TableOf<FailedExample> failing("failing_examples", std::vector(check.failures), check.set);
    failing.addData("index", &FailedExample::index);
    failing.addData("stack", [&set](const FailedExample& failure) { return set.examples[failure.index].stack; });
    failing.addData("domain", [&set](const FailedExample& failure) { return set.examples[failure.index].domain; });
    failing.addData("message", &FailedExample::message);
    std::vector<Cell> dead;
    std::vector<Cell> shadowed;
    for (const std::size_t rule : check.idleRules()) {
        if (check.audit->rules[rule].matches)
            shadowed.push_back(jsonObject({{"id", set.rules[rule].id}, {"by", jsonArrayOf(takerIds(check, rule))}}));
        else
            dead.emplace_back(set.rules[rule].id);
    }
    return jsonObject({{"name", set.name},
                       {"rules", set.ownRules},
                       {"examples", set.examples.size()},
                       failing,
                       {"dead", check.audit ? jsonArray(dead) : Cell()},
                       {"shadowed", check.audit ? jsonArray(shadowed) : Cell()}});
}

} // namespace

Report ruleSetReport(const RuleSet& set)
{
    const Table rules = ruleListTable(set);
    Report report{.csv = rules.keyedByTitles()};
    report.add(rules);
    report.json = [sets = ruleSetsTable({set})] { return jsonObject(jsonFields(sets, 0)); };
    return report;
}

Report ruleSetsReport(std::vector<RuleSet> sets)
{
    const Table table = ruleSetsTable(std::move(sets));
    Report report{.csv = table.keyedByTitles()};
    report.add(table);
    report.json = [table] { return jsonObject({table}); };
    return report;
}

std::vector<std::size_t> RuleCheck::idleRules() const
{
    std::vector<std::size_t> idle;
    for (std::size_t rule = 0; audit && rule < set->rules.size(); ++rule) {
        if (set->rules[rule].enabled && hasOwnConditions(*set, rule) && !audit->rules[rule].wins)
            idle.push_back(rule);
    }
    return idle;
}

Report ruleCheckReport(const RuleCheck& check)
{
    const RuleSet& set = *check.set;
    std::string headline = fmt::format("{}: {}", set.name, formatCount(set.ownRules, "valid rule"));
    if (!set.examples.empty())
        headline += fmt::format("; {} of {} passed", set.examples.size() - check.failures.size(),
                                formatCount(set.examples.size(), "example"));
    if (check.audit)
        headline += fmt::format("; {} dead or shadowed", check.idleRules().size());
    const Table faults = ruleFaultTable(check);

    Report report{.csv = faults.keyedByTitles()};
    report.say({headline});
    if (faults.rowCount > 0)
        report.add(faults);
    report.json = [check] { return ruleCheckJson(check); };
    return report;
}

} // namespace ringfire
