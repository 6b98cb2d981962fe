#include "core/rules/patterns.h"

#include "core/base/limits.h"
#include "core/base/parallel.h"
#include "core/model/frames.h"

#include <fmt/core.h>
#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <cstring>

namespace ringfire {
namespace {

re2::StringPiece piece(std::string_view text)
{
    return {text.data(), text.size()};
}

RE2::Options regexOptions(std::int64_t memory = std::int64_t{32} << 20)
{
    RE2::Options options;
    options.set_log_errors(false);
    options.set_never_capture(true);
    options.set_max_mem(memory);
    return options;
}

/// Drops a `.*` at either end. It changes nothing in an unanchored search, but multiplies the states of a set.
std::string_view withoutWildEnds(std::string_view regex)
{
    if (regex.starts_with(".*?"))
        regex.remove_prefix(3);
    else if (regex.starts_with(".*"))
        regex.remove_prefix(2);
    if (regex.ends_with(".*") && !contains(regex, "\\Q")) {
        const std::string_view rest = regex.substr(0, regex.size() - 2);
        const std::size_t backslashes = rest.size() - (rest.find_last_not_of('\\') + 1);
        if (backslashes % 2 == 0)
            return rest;
    }
    return regex;
}

std::string regexOf(Operator op, std::string_view pattern)
{
    if (op == Operator::Regex)
        return std::string(withoutWildEnds(pattern));
    return (op == Operator::Contains ? "" : "^") + escapeRegex(pattern) + (op == Operator::Equals ? "$" : "");
}

/// A condition's patterns, tried one by one.
class Patterns {
public:
    explicit Patterns(const Condition& condition)
        : m_condition(condition)
    {
        for (const std::string& pattern : condition.patterns) {
            if (condition.op == Operator::Regex)
                m_regexes.push_back(std::make_unique<RE2>(regexOf(condition.op, pattern), regexOptions()));
        }
    }

    /// Finding out where a regular expression matched is slower than whether it did.
    [[nodiscard]] std::optional<TextSpan> find(std::string_view text, bool where) const
    {
        for (const auto& regex : m_regexes) {
            re2::StringPiece match = piece(text);
            if (regex->Match(piece(text), 0, text.size(), RE2::UNANCHORED, &match, where ? 1 : 0))
                return TextSpan{static_cast<std::size_t>(match.data() - text.data()), match.size()};
        }
        if (!m_regexes.empty())
            return std::nullopt;
        for (const std::string& pattern : m_condition.patterns) {
            if (m_condition.op == Operator::Contains) {
                if (const void* found = memmem(text.data(), text.size(), pattern.data(), pattern.size()))
                    return TextSpan{static_cast<std::size_t>(static_cast<const char*>(found) - text.data()),
                                    pattern.size()};
            } else if (m_condition.op == Operator::Prefix ? text.starts_with(pattern) : text == pattern) {
                return TextSpan{0, pattern.size()};
            }
        }
        return std::nullopt;
    }

private:
    const Condition& m_condition;
    std::vector<std::unique_ptr<RE2>> m_regexes;
};

/// The patterns of many conditions, tried in one pass.
class PatternSet {
public:
    explicit PatternSet(std::span<const Condition* const> conditions)
        : m_set(regexOptions(std::int64_t{128} << 20), RE2::UNANCHORED)
    {
        for (std::size_t owner = 0; owner < conditions.size(); ++owner) {
            for (const std::string& pattern : conditions[owner]->patterns) {
                if (m_set.Add(regexOf(conditions[owner]->op, pattern), nullptr) >= 0)
                    m_owners.push_back(owner);
            }
        }
        m_usable = m_set.Compile();
    }

    /// Calls `hit` with each condition that matches. False if RE2 ran out of memory, which it
    /// otherwise reports as no match.
    template <typename Hit>
    bool match(std::string_view text, Hit hit)
    {
        RE2::Set::ErrorInfo info{};
        m_usable = m_usable && (m_set.Match(piece(text), &m_hits, &info) || info.kind == RE2::Set::kNoError);
        if (!m_usable)
            return false;
        for (const int index : m_hits)
            hit(m_owners[static_cast<std::size_t>(index)]);
        return true;
    }

private:
    RE2::Set m_set;
    std::vector<std::size_t> m_owners;
    std::vector<int> m_hits;
    bool m_usable = false;
};

} // namespace

std::optional<std::string> patternFault(Field field, Operator op, const std::string& pattern)
{
    if (pattern.size() > limits::kPatternBytes.most)
        return fmt::format("the limit is {} {}", limits::kPatternBytes.most, limits::kPatternBytes.name);
    if (field == Field::Kind && op == Operator::Equals && !kindNamed(pattern) && pattern != kCollectiveKernelKind)
        return fmt::format("\"{}\" is not a kind of frame. The kinds are {} and {}", printable(pattern),
                           join({kKindNames.begin() + 1, kKindNames.end()}, ", "), kCollectiveKernelKind);
    if (pattern.empty() && op != Operator::Equals)
        return "an empty pattern would match every frame";
    if (op != Operator::Regex)
        return std::nullopt;
    const RE2 regex(pattern, regexOptions());
    if (regex.ok())
        return std::nullopt;
    static const RE2 kLookaround(R"(\(\?<?[=!])");
    static const RE2 kBackReference(R"(\\[1-9]|\(\?P=)");
    std::string fault = printable(regex.error());
    if (RE2::PartialMatch(pattern, kLookaround))
        fault += ". RE2 has no lookahead or lookbehind: add a second condition, or catch the exceptions with an "
                 "earlier rule";
    else if (RE2::PartialMatch(pattern, kBackReference))
        fault += ". RE2 has no back-references: list the alternatives instead";
    else if (contains(pattern, "\\Z"))
        fault += ". RE2 spells the end of the text $ or \\z";
    return fault;
}

std::string escapeRegex(std::string_view text)
{
    std::string regex;
    for (const char c : text) {
        if (contains(R"(\.^$|?*+()[]{})", {&c, 1}))
            regex += '\\';
        regex += c;
    }
    return regex;
}

std::string toRegex(const Condition& condition)
{
    std::vector<std::string> parts;
    for (const std::string& pattern : condition.patterns) {
        std::string regex = condition.op == Operator::Regex ? pattern : regexOf(condition.op, pattern);
        // Python takes flags for the whole expression only at its very start.
        static const RE2 kLeadingFlags(R"(^\(\?([imsU]+)\))");
        if (condition.patterns.size() > 1 && RE2::Replace(&regex, kLeadingFlags, R"((?\1:)"))
            regex += ')';
        parts.push_back(std::move(regex));
    }
    return join(parts, "|");
}

std::vector<std::optional<TextSpan>> findMatches(const Condition& condition, std::span<const std::string_view> texts)
{
    const Patterns patterns(condition);
    std::vector<std::optional<TextSpan>> found;
    for (const std::string_view text : texts)
        found.push_back(patterns.find(text, true));
    return found;
}

std::vector<std::vector<std::uint8_t>> matchAll(std::span<const Condition* const> conditions, const StringPool& pool,
                                                const Progress& progress)
{
    constexpr std::size_t kScansWorthASet = 4;
    constexpr std::size_t kStringsPerThread = 10'000;
    std::vector<std::vector<std::uint8_t>> matches(conditions.size(), std::vector<std::uint8_t>(pool.size()));
    std::size_t scans = 0;
    for (const Condition* condition : conditions)
        scans +=
            condition->op == Operator::Regex || condition->op == Operator::Contains ? condition->patterns.size() : 1;
    if (scans == 0)
        return matches;

    // Each thread compiles its own, for threads that share an automaton queue at its lock.
    const auto parts = static_cast<unsigned>(std::min<std::size_t>(usableCores(), pool.size() / kStringsPerThread + 1));
    parallelFor(parts, parts, [&](std::size_t part) {
        std::optional<PatternSet> set;
        if (scans >= kScansWorthASet && pool.size() > kKindNames.size())
            set.emplace(conditions);
        std::vector<Patterns> singles;
        for (std::size_t i = pool.size() * part / parts; i < pool.size() * (part + 1) / parts; ++i) {
            progress.throwIfCancelled();
            const std::string_view text = pool[toId<StringId>(i)];
            if (set && set->match(text, [&](std::size_t owner) { matches[owner][i] = 1; }))
                continue;
            for (std::size_t owner = 0; owner < conditions.size(); ++owner) {
                if (singles.size() == owner)
                    singles.emplace_back(*conditions[owner]);
                matches[owner][i] = singles[owner].find(text, false).has_value();
            }
        }
    });
    return matches;
}

} // namespace ringfire
