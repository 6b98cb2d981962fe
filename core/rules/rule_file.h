#pragma once

#include "core/rules/rule_set.h"

#include <filesystem>
#include <memory>

namespace ringfire {

constexpr std::string_view kDefaultRules = "pytorch";

/// A rule set together with its TOML, which holds what the set does not: comments and layout.
struct RuleSource {
    enum class From : std::uint8_t { BuiltIn, TomlFile, MosaicFile, Draft };
    From from = From::BuiltIn;
    std::string origin; ///< the path, or the name of a built-in set or a draft
    std::string text;
    std::shared_ptr<const RuleSet> set;
};

/// Opens a built-in set by name, or a file of TOML or of Mosaic's JSON.
RuleSource openRules(const std::string& nameOrPath);

/// Whether a file that was dropped among captures holds rules, valid or not.
bool looksLikeRuleFile(const std::filesystem::path& path);

/// Writes TOML or, if `path` ends in .json, Mosaic's form. Returns what that form could not hold.
std::vector<std::string> exportRules(const RuleSource& source, const std::filesystem::path& path);

} // namespace ringfire
