#include "core/rules/mosaic_json.h"

#include "core/base/limits.h"
#include "core/base/units.h"
#include "core/rules/patterns.h"
#include "core/rules/rule_parser.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <unordered_map>
#include <unordered_set>

namespace ringfire {
namespace {

[[noreturn]] void failAt(std::string_view json, std::size_t offset, const std::string& origin, std::string_view cause)
{
    const std::string_view before = json.substr(0, offset == std::string_view::npos ? 0 : offset);
    throw Error(printable(fmt::format("{}:{}:{}: {}", origin, std::ranges::count(before, '\n') + 1,
                                      utf8Length(before.substr(before.rfind('\n') + 1)) + 1, cause)));
}

/// Keys are unique, so a domain that comes back later in the order is written "NET #2".
std::string domainOfKey(const std::string& key)
{
    const std::size_t mark = key.rfind(" #");
    return mark != std::string::npos && mark > 0 && parseInteger<unsigned>(std::string_view(key).substr(mark + 2))
        ? key.substr(0, mark)
        : key;
}

/// Gives out the keys that domainOfKey() reads.
class MosaicKeys {
public:
    std::string next(const std::string& domain)
    {
        int& number = m_lastNumbers.try_emplace(domain, 1).first->second;
        std::string key = domain;
        while (!m_used.insert(key).second)
            key = fmt::format("{} #{}", domain, ++number);
        return key;
    }

private:
    std::unordered_set<std::string> m_used;
    std::unordered_map<std::string, int> m_lastNumbers; ///< by domain
};

} // namespace

RuleSet importMosaic(std::string_view json, const std::string& origin)
{
    RuleSet set;
    set.name = std::filesystem::path(origin).stem().string();
    std::unordered_set<std::string> keys;
    std::string key;
    std::size_t keyOffset = 0;
    using Event = nlohmann::json::parse_event_t;
    // Watching the parser keeps the order, sees a repeated key, and stops at once on a file of another kind.
    const auto watch = [&](int depth, Event event, nlohmann::json& value) {
        if (event == Event::key) {
            key = value.get<std::string>();
            keyOffset = std::min(json.find(value.dump(), keyOffset + 1), json.size());
            if (const auto fault = !keys.insert(key).second ? "is repeated" : nameFault(key))
                failAt(json, keyOffset, origin, fmt::format("the category \"{}\" {}", key, *fault));
        } else if (event == Event::value && depth == 1 && value.is_string()) {
            const std::string pattern = value.get<std::string>().empty() ? ".*" : value.get<std::string>();
            if (const auto fault = patternFault(Field::Any, Operator::Regex, pattern))
                failAt(json, keyOffset, origin, fmt::format("bad pattern for \"{}\": {}", key, *fault));
            if (set.rules.size() == limits::kRules.most)
                failAt(json, keyOffset, origin,
                       fmt::format("the limit is {} {}", limits::kRules.most, limits::kRules.name));
            set.rules.push_back({key, domainOfKey(key), {{Field::Any, Operator::Regex, {pattern}}}});
        } else if (depth > 0 || (event != Event::object_start && event != Event::object_end)) {
            failAt(json, keyOffset, origin,
                   R"(a Mosaic profile maps each category to one regular expression, as in {"NET": "nccl"})");
        }
        return true;
    };
    try {
        std::ignore = nlohmann::json::parse(json, watch);
    } catch (const nlohmann::json::parse_error& error) {
        const std::string_view text = error.what();
        failAt(json, error.byte - 1, origin, text.substr(text.find(": ") + 2));
    } catch (const nlohmann::json::exception& error) {
        failAt(json, keyOffset, origin, error.what());
    }
    set.ownRules = set.rules.size();
    return set;
}

MosaicExport exportMosaic(const RuleSet& set)
{
    MosaicExport result;
    std::vector<std::pair<std::string, Condition>> runs; // neighbours of one domain share a key
    std::size_t widened = 0;
    for (const Rule& rule : set.rules) {
        const auto leaveOut = [&](std::string_view why) {
            result.losses.push_back(fmt::format("left out {}: {}", rule.id, why));
        };
        if (rule.enabled && rule.communication)
            result.losses.push_back(fmt::format("left out that the kernels of {} are communication", rule.id));
        if (!rule.enabled) {
            leaveOut("it is switched off");
        } else if (rule.conditions.size() > 1) {
            leaveOut("it has several conditions");
        } else if (rule.conditions[0].field == Field::Kind) {
            leaveOut("it asks for a kind of frame");
        } else if (rule.conditions[0].field == Field::Function) {
            leaveOut("it asks for a function's own name");
        } else if (rule.conditions[0].field == Field::Caller) {
            leaveOut("it asks for a caller");
        } else {
            widened += rule.conditions[0].field == Field::Any ? 0 : 1;
            if (runs.empty() || runs.back().first != rule.domain)
                runs.emplace_back(rule.domain, Condition{Field::Any, Operator::Regex, {}});
            runs.back().second.patterns.push_back(toRegex(rule.conditions[0]));
        }
    }
    MosaicKeys keys;
    nlohmann::ordered_json::object_t profile;
    profile.reserve(runs.size());
    for (const auto& [domain, condition] : runs) {
        const std::string key = keys.next(domain);
        if (key != domain)
            result.losses.push_back(
                fmt::format("{} comes up again further down, so Mosaic will list \"{}\" apart", domain, key));
        const std::string regex = toRegex(condition);
        for (const std::string_view syntax : {"\\Q", "\\p", "\\P", "\\z", "\\C", "[[:"}) {
            if (contains(replaceAll(regex, "\\\\", ""), syntax))
                result.losses.push_back(fmt::format("{} uses {}, which Python does not read as RE2 does", key, syntax));
        }
        profile.emplace_back(key, regex); // a lookup would scan every key so far
    }
    if (widened > 0)
        result.losses.push_back(fmt::format("Mosaic tries every pattern on both name and file, which widens {}",
                                            formatCount(widened, "rule")));
    if (set.precedence != Precedence::FirstRule)
        result.losses.emplace_back("Mosaic has no innermost-frame precedence: its first matching pattern wins");
    if (!set.examples.empty() || !set.domains.empty()
        || std::ranges::any_of(set.rules, [](const Rule& r) { return !r.note.empty(); }))
        result.losses.emplace_back("left out notes, colours and examples");
    result.json = nlohmann::ordered_json(std::move(profile)).dump(2) + '\n';
    return result;
}

} // namespace ringfire
