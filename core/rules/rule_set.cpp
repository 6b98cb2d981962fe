#include "core/rules/rule_set.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {

std::string Condition::key() const
{
    return fmt::format("{}.{}", kFieldNames[toIndex(field)], kOperatorNames[toIndex(op)]);
}

std::string Rule::describe() const
{
    constexpr std::array kVerbs{"is", "starts with", "contains", "matches"};
    std::vector<std::string> parts;
    parts.reserve(conditions.size());
    for (const Condition& condition : conditions) {
        parts.push_back(fmt::format(
            "{} {} \"{}\"", condition.field == Field::Any ? "name or file" : kFieldNames[toIndex(condition.field)],
            kVerbs[toIndex(condition.op)], join(condition.patterns, "\" or \"")));
    }
    return printable(join(parts, ", and "));
}

Rgb RuleSet::colorOf(std::string_view domain, Theme theme) const
{
    const auto declared = std::ranges::find(domains, domain, &DomainSpec::name);
    if (declared != domains.end() && declared->color)
        return *declared->color;
    return builtInColor(domain, theme).value_or(colorFromName(domain));
}

std::optional<std::size_t> RuleSet::find(std::string_view id) const
{
    const auto found = std::ranges::find(rules, id, &Rule::id);
    return found == rules.end() ? std::nullopt : std::optional<std::size_t>(found - rules.begin());
}

std::vector<std::string> RuleSet::domainNames() const
{
    std::vector<std::string> names;
    std::set<std::string_view> seen{kUnknownDomain};
    const auto add = [&](const std::string& domain) {
        if (seen.insert(domain).second)
            names.push_back(domain);
    };
    for (const DomainSpec& domain : domains)
        add(domain.name);
    for (const Rule& rule : rules)
        add(rule.domain);
    names.emplace_back(kUnknownDomain);
    return names;
}

} // namespace ringfire
