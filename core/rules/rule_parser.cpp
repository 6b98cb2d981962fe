#include "core/rules/rule_parser.h"

#include "core/base/limits.h"
#include "core/rules/inheritance.h"
#include "core/rules/patterns.h"
#include "core/rules/toml_lines.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

namespace ringfire {
namespace {

constexpr Limit kDomainsInSet{"declared domains in one set", 10'000};
constexpr Limit kExamplesInSet{"examples in one set", 10'000};
constexpr Limit kPatternsInSet{"patterns in one set", 100'000};
/// The keys of a [[rule]] whose values are names.
constexpr std::array<std::string_view, 5> kRuleNameKeys{"id", "domain", "replaces", "before", "after"};

struct BuiltIn {
    std::string_view name;
    std::string_view text;
};

constexpr BuiltIn kBuiltIns[] = {
#include "built_in_rules.inc"
};

template <std::size_t N>
std::optional<std::size_t> indexIn(const std::array<std::string_view, N>& names, std::string_view name)
{
    const auto* found = std::ranges::find(names, name);
    return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

/// toml++ sorts keys; errors and conditions should follow the file.
std::vector<std::pair<const toml::key*, const toml::node*>> inFileOrder(const toml::table& table)
{
    std::vector<std::pair<const toml::key*, const toml::node*>> entries;
    for (const auto& [key, value] : table)
        entries.emplace_back(&key, &value);
    std::ranges::sort(entries,
                      [](const auto& a, const auto& b) { return a.first->source().begin < b.first->source().begin; });
    return entries;
}

// A set that extends another parses that one. Built-in sets extend nothing, so it goes no deeper.
// NOLINTBEGIN(misc-no-recursion)
class RuleParser {
public:
    explicit RuleParser(const std::string& origin)
        : m_origin(origin)
    {
    }

    RuleSet parse(std::string_view text)
    {
        if (const auto excess = findTomlExcess(text))
            failPast({.begin = {excess->line, 1}}, excess->limit);
        toml::table root;
        try {
            root = toml::parse(text);
        } catch (const toml::parse_error& error) {
            const bool escape = contains(error.description(), "escape");
            fail(error.source(),
                 std::string(error.description())
                     + (escape ? ". Put a pattern with backslashes in 'single quotes'" : ""));
        }
        readFormat(root);
        readExtends(root);
        m_set.name = std::filesystem::path(m_origin).stem().string();
        for (const auto& [key, value] : inFileOrder(root))
            readTopLevel(*key, *value);
        m_set.ownRules = m_set.rules.size();
        return std::move(m_set);
    }

private:
    [[noreturn]] void fail(const toml::source_region& where, std::string_view cause) const
    {
        throw Error(printable(fmt::format("{}:{}:{}: {}", m_origin, std::max(where.begin.line, 1U),
                                          std::max(where.begin.column, 1U), cause)));
    }

    [[noreturn]] void failPast(const toml::source_region& where, const Limit& limit) const
    {
        fail(where, fmt::format("the limit is {} {}", limit.most, limit.name));
    }

    [[noreturn]] void failUnknown(const toml::key& key, std::string_view known) const
    {
        fail(key.source(), fmt::format("unknown key \"{}\". The keys here are {}", key.str(), known));
    }

    [[nodiscard]] std::string string(const toml::node& node, std::string_view key) const
    {
        if (!node.is_string())
            fail(node.source(), fmt::format("{} must be text in quotes", key));
        return node.as_string()->get();
    }

    [[nodiscard]] bool boolean(const toml::node& node, std::string_view key) const
    {
        if (!node.is_boolean())
            fail(node.source(), fmt::format("{} must be true or false", key));
        return node.as_boolean()->get();
    }

    [[nodiscard]] std::string requiredName(const toml::table& table, std::string_view key, std::string_view owner) const
    {
        if (!table.contains(key))
            fail(table.source(), fmt::format("this {} has no {}", owner, key));
        std::string name = string(*table.get(key), key);
        if (const auto fault = nameFault(name))
            fail(table.get(key)->source(), fmt::format("the {} {}", key, *fault));
        return name;
    }

    void readFormat(const toml::table& root) const
    {
        const toml::node* format = root.get("format");
        if (!format)
            fail({}, "this is not a rule file: it must start with format = 1");
        if (!format->is_integer() || format->as_integer()->get() < 1)
            fail(format->source(), "format must be a whole number, as in format = 1");
        if (format->as_integer()->get() > kRuleFormat)
            fail(format->source(),
                 fmt::format("format {} is newer than this Ringfire reads ({}). Update Ringfire",
                             format->as_integer()->get(), kRuleFormat));
    }

    void readExtends(const toml::table& root)
    {
        const toml::node* extends = root.get("extends");
        if (!extends)
            return;
        m_set.extends = string(*extends, "extends");
        if (!builtInText(m_set.extends))
            fail(extends->source(), "extends must name a built-in set: " + join(builtInNames(), ", "));
    }

    [[nodiscard]] std::string inheritedId(const toml::node& node, std::string_view key) const
    {
        if (m_set.extends.empty())
            fail(node.source(), fmt::format("{} names an inherited rule, but this file extends no set", key));
        std::string id = string(node, key);
        if (!builtInRule(m_set, id))
            fail(node.source(), fmt::format("{} has no rule \"{}\"", m_set.extends, id));
        return id;
    }

    /// The id of an inherited rule that is left out or replaced, which can be done to it once.
    std::string withdrawnId(const toml::node& node, std::string_view key)
    {
        std::string id = inheritedId(node, key);
        if (!m_withdrawn.insert(id).second)
            fail(node.source(), fmt::format("the rule \"{}\" is already left out or replaced", id));
        return id;
    }

    void readWithout(const toml::node& node)
    {
        if (!node.is_array())
            return m_set.without.push_back(withdrawnId(node, "without"));
        for (const toml::node& id : *node.as_array())
            m_set.without.push_back(withdrawnId(id, "without"));
    }

    void readTopLevel(const toml::key& key, const toml::node& value)
    {
        if (key == "name") {
            if (std::string name = string(value, "name"); !name.empty())
                m_set.name = std::move(name);
        } else if (key == "without") {
            readWithout(value);
        } else if (key == "precedence") {
            const auto index = indexIn(kPrecedenceNames, string(value, "precedence"));
            if (!index)
                fail(value.source(), R"(precedence must be "first-rule" or "innermost-frame")");
            m_set.precedence = toId<Precedence>(*index);
        } else if (key == "rule" || key == "domain" || key == "example") {
            if (!value.is_array() || !(value.is_array_of_tables() || value.as_array()->empty()))
                fail(key.source(), fmt::format("each {0} must start with [[{0}]]", key.str()));
            const auto read = key == "rule" ? &RuleParser::readRule
                : key == "domain"           ? &RuleParser::readDomain
                                            : &RuleParser::readExample;
            for (const toml::node& entry : *value.as_array())
                (this->*read)(*entry.as_table());
        } else if (key != "format" && key != "extends") {
            failUnknown(key, "format, name, extends, without, precedence, [[domain]], [[rule]] and [[example]]");
        }
    }

    void readDomain(const toml::table& table)
    {
        if (m_set.domains.size() == kDomainsInSet.most)
            failPast(table.source(), kDomainsInSet);
        for (const auto& [key, value] : inFileOrder(table)) {
            if (*key != "name" && *key != "color")
                failUnknown(*key, "name and color");
        }
        DomainSpec domain{requiredName(table, "name", "domain"), {}};
        if (std::ranges::count(m_set.domains, domain.name, &DomainSpec::name) > 0)
            fail(table.get("name")->source(), fmt::format("the domain \"{}\" is declared twice", domain.name));
        if (const toml::node* color = table.get("color")) {
            domain.color = parseColor(string(*color, "color"));
            if (!domain.color)
                fail(color->source(), "color must be # and six hexadecimal digits, as in \"#1491A0\"");
        }
        m_set.domains.push_back(std::move(domain));
    }

    void readExample(const toml::table& table)
    {
        if (m_set.examples.size() == kExamplesInSet.most)
            failPast(table.source(), kExamplesInSet);
        for (const auto& [key, value] : inFileOrder(table)) {
            if (*key != "stack" && *key != "domain")
                failUnknown(*key, "stack and domain");
        }
        if (!table.contains("stack"))
            fail(table.source(), "this example has no stack");
        m_set.examples.push_back({string(*table.get("stack"), "stack"), requiredName(table, "domain", "example")});
        if (std::cmp_greater(std::ranges::count(m_set.examples.back().stack, ';'), limits::kStackDepth.most))
            failPast(table.source(), limits::kStackDepth);
    }

    Lineage readLineage(const toml::table& table)
    {
        Lineage lineage{m_set.rules.size()};
        if (const toml::node* replaced = table.get("replaces"))
            lineage.builtIn = withdrawnId(*replaced, "replaces");
        if (const toml::node* before = table.get("before"))
            lineage.before = inheritedId(*before, "before");
        if (const toml::node* after = table.get("after")) {
            if (!lineage.before.empty())
                fail(after->source(), "a rule can have before or after, but not both");
            lineage.after = inheritedId(*after, "after");
        }
        return lineage;
    }

    void readRule(const toml::table& table)
    {
        if (m_set.rules.size() == limits::kRules.most)
            failPast(table.source(), limits::kRules);
        m_set.lineage.push_back(readLineage(table));
        const Rule* original = originalOf(m_set, m_set.rules.size());
        Rule rule = original ? *original : Rule();
        rule.conditions.clear();
        for (const auto& [key, value] : inFileOrder(table)) {
            if (const auto field = indexIn(kFieldNames, key->str())) {
                readConditions(toId<Field>(*field), *value, rule);
            } else if (*key == "note") {
                rule.note = string(*value, "note");
            } else if (*key == "enabled") {
                rule.enabled = boolean(*value, "enabled");
            } else if (*key == "communication") {
                rule.communication = boolean(*value, "communication");
            } else if (!indexIn(kRuleNameKeys, key->str())) {
                failUnknown(*key,
                            "id, domain, name, file, any, kind, function, caller, communication, note, enabled, "
                            "replaces, before and after");
            }
        }
        if (!original || table.contains("id"))
            rule.id = requiredName(table, "id", "rule");
        if (!original || table.contains("domain"))
            rule.domain = requiredName(table, "domain", "rule");
        const toml::source_region& idPlace = table.get(table.contains("id") ? "id" : "replaces")->source();
        if (const auto [first, added] = m_idLines.try_emplace(rule.id, idPlace.begin.line); !added)
            fail(idPlace,
                 fmt::format("the id \"{}\" is repeated; it is first used on line {}", rule.id, first->second));
        if (original && rule.conditions.empty())
            rule.conditions = original->conditions;
        if (rule.conditions.empty())
            fail(table.source(),
                 fmt::format("the rule \"{}\" has no condition, such as name.contains = \"forward\"", rule.id));
        std::ranges::sort(rule.conditions);
        m_set.rules.push_back(std::move(rule));
    }

    void readConditions(Field field, const toml::node& node, Rule& rule)
    {
        if (field == Field::Kind && !node.is_table())
            return rule.conditions.push_back(readCondition(field, Operator::Equals, node));
        if (!node.is_table())
            fail(node.source(),
                 fmt::format("{0} needs an operator: {0}.equals, {0}.prefix, {0}.contains or {0}.regex",
                             kFieldNames[toIndex(field)]));
        for (const auto& [key, value] : inFileOrder(*node.as_table())) {
            const auto op = indexIn(kOperatorNames, key->str());
            if (!op)
                failUnknown(*key, "equals, prefix, contains and regex");
            rule.conditions.push_back(readCondition(field, toId<Operator>(*op), *value));
        }
    }

    [[nodiscard]] Condition readCondition(Field field, Operator op, const toml::node& node)
    {
        Condition condition{field, op, {}};
        const auto add = [&](const toml::node& pattern) {
            ++m_patterns;
            if (m_patterns > kPatternsInSet.most)
                failPast(pattern.source(), kPatternsInSet);
            condition.patterns.push_back(string(pattern, "a pattern"));
            if (const auto fault = patternFault(field, op, condition.patterns.back()))
                fail(pattern.source(), "bad pattern: " + *fault);
        };
        if (node.is_array())
            std::ranges::for_each(node.as_array()->begin(), node.as_array()->end(), add);
        else
            add(node);
        if (condition.patterns.empty())
            fail(node.source(), "the list of patterns is empty");
        return condition;
    }

    const std::string& m_origin;
    RuleSet m_set;
    std::size_t m_patterns = 0;
    std::map<std::string, std::uint32_t> m_idLines;
    std::set<std::string> m_withdrawn;
};

} // namespace

const std::vector<Rule>& builtInRules(const std::string& name)
{
    static std::mutex mutex;
    static std::map<std::string, std::vector<Rule>> parsed;
    const std::scoped_lock lock(mutex);
    if (!parsed.contains(name))
        parsed[name] = RuleParser(name).parse(*builtInText(name)).rules;
    return parsed[name];
}
// NOLINTEND(misc-no-recursion)

RuleSet parseRules(std::string_view text, const std::string& origin)
{
    RuleSet set = RuleParser(origin).parse(text);
    inheritRules(set);
    return set;
}

std::optional<std::string> nameFault(std::string_view name)
{
    if (trimmed(name).empty())
        return "is empty";
    if (printable(name) != name)
        return "holds a control character";
    return std::nullopt;
}

std::vector<std::string> builtInNames()
{
    std::vector<std::string> names;
    for (const BuiltIn& set : kBuiltIns)
        names.emplace_back(set.name);
    return names;
}

std::optional<std::string_view> builtInText(std::string_view name)
{
    const auto* found = std::ranges::find(kBuiltIns, name, &BuiltIn::name);
    return found == std::end(kBuiltIns) ? std::nullopt : std::optional(found->text);
}

} // namespace ringfire
