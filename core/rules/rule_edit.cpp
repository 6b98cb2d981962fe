#include "core/rules/rule_edit.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/rules/inheritance.h"
#include "core/rules/rule_parser.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

template <typename T>
auto iteratorAt(std::vector<T>& items, std::size_t index)
{
    return items.begin() + static_cast<std::ptrdiff_t>(index);
}

template <typename T>
void moveItem(std::vector<T>& items, std::size_t from, std::size_t to)
{
    T item = std::move(items.at(from));
    items.erase(iteratorAt(items, from));
    items.insert(iteratorAt(items, to), std::move(item));
}

void checkDomainName(const std::string& name)
{
    if (const auto fault = nameFault(name))
        throw Error("The domain's name " + *fault + ".");
}

} // namespace

RuleEdit::RuleEdit(const RuleSource& source)
    : m_source(source)
    , m_set(*source.set)
    , m_text(source.text)
{
    if (source.from == RuleSource::From::BuiltIn)
        extendBuiltIn();
    // Tables written inline, as in rule = [{...}], have no lines of their own to change.
    if (m_text.count("rule") != m_set.ownRules || m_text.count("domain") != m_set.domains.size()
        || m_text.count("example") != m_set.examples.size())
        m_text = RuleText(m_text.comments() + writeRules(m_set));
}

void RuleEdit::extendBuiltIn()
{
    // With no name of its own, the draft is named after the file it is saved in.
    const std::string text =
        writeRules({.extends = m_source.origin, .precedence = m_set.precedence, .domains = m_set.domains});
    m_builtInExamples = m_set.examples;
    m_source.from = RuleSource::From::Draft;
    m_source.origin = draftNameOf(m_source.origin);
    m_text = RuleText(text);
    m_set = parseRules(text, m_source.origin);
}

void RuleEdit::changeHeader(const std::function<void()>& change)
{
    const TomlEntries before = headerEntries(m_set);
    change();
    m_text.changeHeader(before, headerEntries(m_set));
}

std::size_t RuleEdit::tableFor(std::size_t index) const
{
    std::size_t table = 0;
    for (std::size_t above = index; above-- > 0 && table == 0;)
        table = m_set.lineage[above].table ? *m_set.lineage[above].table + 1 : 0;
    // A file that was written by hand may have its rules in any order, but within a slot that order decides.
    const bool sharesSlot = index + 1 < m_set.rules.size()
        && slotOf(m_set, m_set.lineage[index + 1]) == slotOf(m_set, m_set.lineage[index]);
    return sharesSlot ? std::min(table, *m_set.lineage[index + 1].table) : table;
}

void RuleEdit::claimTable(std::size_t index, std::size_t table)
{
    for (Lineage& other : m_set.lineage) {
        if (other.table >= table)
            ++*other.table;
    }
    m_set.lineage[index].table = table;
    ++m_set.ownRules;
}

std::optional<std::size_t> RuleEdit::releaseTable(std::size_t index)
{
    const std::optional<std::size_t> table = std::exchange(m_set.lineage[index].table, std::nullopt);
    if (!table)
        return table;
    for (Lineage& other : m_set.lineage) {
        if (other.table > table)
            --*other.table;
    }
    --m_set.ownRules;
    return table;
}

void RuleEdit::rewriteRule(std::size_t index, const TomlEntries& before)
{
    const TomlEntries entries = entriesOf(m_set, index);
    const bool isAsInherited = originalOf(m_set, index) && entries.size() == 1;
    const std::optional<std::size_t> table = m_set.lineage[index].table;
    if (table && isAsInherited) {
        m_text.remove("rule", *releaseTable(index));
    } else if (table) {
        m_text.change("rule", *table, before, entries);
    } else if (!isAsInherited) {
        claimTable(index, tableFor(index));
        m_text.insert("rule", *m_set.lineage[index].table, entries);
    }
}

void RuleEdit::prepare(Rule& rule, std::optional<std::size_t> replaced) const
{
    if (const auto fault = idFault(m_set, rule.id, replaced))
        throw Error(*fault);
    checkDomainName(rule.domain);
    std::ranges::sort(rule.conditions);
    if (const auto twice = std::ranges::adjacent_find(rule.conditions, {}, &Condition::key);
        twice != rule.conditions.end())
        throw Error(fmt::format("A rule can have only one {} condition. To require both texts, use a regular "
                                "expression for the second.",
                                twice->key()));
}

void RuleEdit::insertRule(std::size_t index, Rule rule)
{
    prepare(rule, {});
    m_set.rules.insert(iteratorAt(m_set.rules, index), std::move(rule));
    m_set.lineage.emplace(iteratorAt(m_set.lineage, index));
    anchorRule(m_set, index);
    rewriteRule(index, {});
}

void RuleEdit::replaceRule(std::size_t index, Rule rule)
{
    prepare(rule, index);
    if (rule == m_set.rules.at(index))
        return;
    const TomlEntries before = entriesOf(m_set, index);
    m_set.rules[index] = std::move(rule);
    rewriteRule(index, before);
}

void RuleEdit::removeRule(std::size_t index)
{
    if (const Rule* original = originalOf(m_set, index))
        changeHeader([&] { m_set.without.push_back(original->id); });
    if (const auto table = releaseTable(index))
        m_text.remove("rule", *table);
    m_set.rules.erase(iteratorAt(m_set.rules, index));
    m_set.lineage.erase(iteratorAt(m_set.lineage, index));
}

void RuleEdit::moveRule(std::size_t from, std::size_t to)
{
    bool passesOnlyWrittenRules = true;
    for (std::size_t passed = std::min(from, to); passed <= std::max(from, to); ++passed)
        passesOnlyWrittenRules &= passed == from || !isInherited(m_set, passed);
    if (from != to && !(isInherited(m_set, from) && passesOnlyWrittenRules))
        return shiftRule(from, to);
    // The text stays shorter if the rules that it already has make way.
    for (; from > to; --from)
        shiftRule(from - 1, from);
    for (; from < to; ++from)
        shiftRule(from + 1, from);
}

void RuleEdit::shiftRule(std::size_t from, std::size_t to)
{
    const TomlEntries before = entriesOf(m_set, from);
    const std::optional<std::size_t> table = releaseTable(from);
    moveItem(m_set.rules, from, to);
    moveItem(m_set.lineage, from, to);
    anchorRule(m_set, to);
    if (table) {
        claimTable(to, tableFor(to));
        m_text.move("rule", *table, *m_set.lineage[to].table);
    }
    rewriteRule(to, before);
}

void RuleEdit::makeWhole()
{
    for (std::size_t index = 0; index < m_set.rules.size(); ++index) {
        const TomlEntries before = entriesOf(m_set, index);
        const std::optional<std::size_t> table = releaseTable(index);
        m_set.lineage[index] = {};
        claimTable(index, index);
        if (table) {
            m_text.move("rule", *table, index);
            rewriteRule(index, before);
        } else {
            m_text.insert("rule", index, entriesOf(m_set, index));
        }
    }
    changeHeader([&] {
        m_set.extends.clear();
        m_set.without.clear();
    });
}

void RuleEdit::setPrecedence(Precedence precedence)
{
    changeHeader([&] { m_set.precedence = precedence; });
}

/// Adds, replaces or, without `domain`, removes the [[domain]] of this name.
void RuleEdit::declare(const std::string& name, const std::optional<DomainSpec>& domain)
{
    const auto old = std::ranges::find(m_set.domains, name, &DomainSpec::name);
    const auto index = static_cast<std::size_t>(old - m_set.domains.begin());
    if (old != m_set.domains.end() && domain) {
        m_text.change("domain", index, entriesOf(*old), entriesOf(*domain));
        *old = *domain;
    } else if (old != m_set.domains.end()) {
        m_text.remove("domain", index);
        m_set.domains.erase(old);
    } else if (domain) {
        m_text.insert("domain", index, entriesOf(*domain));
        m_set.domains.push_back(*domain);
    }
}

void RuleEdit::addDomain(const std::string& name)
{
    checkDomainName(name);
    if (std::ranges::count(m_set.domainNames(), name) > 0)
        throw Error(fmt::format("There already is a domain {}.", name));
    declare(name, DomainSpec{name, {}});
}

void RuleEdit::renameDomain(const std::string& from, const std::string& to)
{
    checkDomainName(to);
    if (from == to)
        return;
    if (from == kUnknownDomain)
        throw Error("UNKNOWN is what no rule matches, and keeps its name.");
    const bool merges = std::ranges::count(m_set.domainNames(), to) > 0;
    declare(from, merges ? std::nullopt : std::optional(DomainSpec{to, m_set.colorOf(from, Theme::Light)}));
    for (std::size_t i = 0; i < m_set.rules.size(); ++i) {
        if (m_set.rules[i].domain != from)
            continue;
        Rule rule = m_set.rules[i];
        rule.domain = to;
        replaceRule(i, std::move(rule));
    }
    for (std::size_t i = 0; i < m_set.examples.size(); ++i) {
        if (m_set.examples[i].domain == from)
            replaceExample(i, {m_set.examples[i].stack, to});
    }
}

void RuleEdit::recolorDomain(const std::string& name, std::optional<Rgb> color)
{
    if (color || std::ranges::count(m_set.domains, name, &DomainSpec::name) > 0)
        declare(name, DomainSpec{name, color});
}

void RuleEdit::removeDomain(const std::string& name)
{
    if (const auto user = std::ranges::find(m_set.rules, name, &Rule::domain); user != m_set.rules.end())
        throw Error(fmt::format("The rule {} uses {}. Give it another domain first.", user->id, name));
    declare(name, {});
}

void RuleEdit::takeOverExamples()
{
    for (const Example& example : std::exchange(m_builtInExamples, {})) {
        m_text.insert("example", m_set.examples.size(), entriesOf(example));
        m_set.examples.push_back(example);
    }
}

void RuleEdit::addExample(const Example& example)
{
    checkDomainName(example.domain);
    const auto same = std::ranges::find(m_set.examples, example.stack, &Example::stack);
    if (same != m_set.examples.end())
        return replaceExample(static_cast<std::size_t>(same - m_set.examples.begin()), example);
    m_text.insert("example", m_set.examples.size(), entriesOf(example));
    m_set.examples.push_back(example);
}

void RuleEdit::replaceExample(std::size_t index, const Example& example)
{
    checkDomainName(example.domain);
    takeOverExamples();
    m_text.change("example", index, entriesOf(m_set.examples.at(index)), entriesOf(example));
    m_set.examples[index] = example;
}

void RuleEdit::removeExample(std::size_t index)
{
    takeOverExamples();
    m_text.remove("example", index);
    m_set.examples.erase(iteratorAt(m_set.examples, index));
}

RuleSource RuleEdit::result() const
{
    // The set is read from the text, so that what the user sees is what a saved file gives.
    RuleSource source = m_source;
    source.text = m_text.text();
    source.set = std::make_shared<const RuleSet>(parseRules(source.text, toUtf8(source.origin)));
    return source;
}

std::string draftNameOf(const std::string& builtIn)
{
    return builtIn + "-edited";
}

RuleSource wholeRules(const RuleSource& source)
{
    if (source.set->extends.empty())
        return source;
    RuleEdit edit(source);
    edit.makeWhole();
    return edit.result();
}

RuleSource newRules()
{
    RuleSet empty;
    empty.extends = kDefaultRules;
    RuleSource source{RuleSource::From::Draft, "untitled", writeRules(empty), {}};
    source.set = std::make_shared<const RuleSet>(parseRules(source.text, source.origin));
    return source;
}

std::optional<std::string> idFault(const RuleSet& set, const std::string& id, std::optional<std::size_t> self)
{
    if (const auto fault = nameFault(id))
        return "The id " + *fault + ".";
    if (const auto holder = set.find(id); holder && holder != self)
        return fmt::format("Another rule has the id {}.", id);
    return std::nullopt;
}

std::string unusedId(const RuleSet& set, const std::string& wanted)
{
    std::string id = wanted;
    for (int number = 2; set.find(id); ++number)
        id = fmt::format("{}-{}", wanted, number);
    return id;
}

} // namespace ringfire
