#pragma once

#include "core/rules/rule_set.h"

namespace ringfire {

/// Reads one of Mosaic's custom profiles: a JSON object from category to regular expression, in order.
/// An Error starts with `origin:LINE:COLUMN:`.
RuleSet importMosaic(std::string_view json, const std::string& origin);

struct MosaicExport {
    std::string json;
    /// What the form cannot say, and so was left out or changed.
    std::vector<std::string> losses;
};
MosaicExport exportMosaic(const RuleSet& set);

} // namespace ringfire
