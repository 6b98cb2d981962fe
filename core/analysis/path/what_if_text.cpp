#include "core/analysis/path/what_if_text.h"

#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/path/host_blocks.h"
#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

double parseFactor(std::string_view text, std::string_view flag)
{
    const double factor = parseReal(trimmed(text)).value_or(-1);
    checkFactor(factor, text, flag);
    return factor;
}

std::string quotedForShell(std::string_view word)
{
    return '\'' + replaceAll(word, "'", R"('\'')") + '\'';
}

std::string flagOf(const WhatIf& change)
{
    std::vector<std::string> ranks(change.ranks.size());
    std::ranges::transform(change.ranks, ranks.begin(), [](int rank) { return std::to_string(rank); });
    const std::string factor = fmt::format("{}{}{}", change.factor, ranks.empty() ? "" : "@", join(ranks, ","));
    const std::string both = quotedForShell(change.pattern + '=' + factor);
    switch (change.target) {
    case WhatIf::Target::Frames: return "--scale " + both;
    case WhatIf::Target::FramesWithGpuWork: return "--scale-with-gpu " + both;
    case WhatIf::Target::Domain: return "--scale-domain " + both;
    case WhatIf::Target::Transfers: return "--scale-transfer " + (change.pattern.empty() ? factor : both);
    case WhatIf::Target::Work: return "--scale-work " + factor;
    case WhatIf::Target::Launching: return "--scale-launching " + factor;
    case WhatIf::Target::Operator: return "--scale-operator " + both;
    case WhatIf::Target::Waits:
    case WhatIf::Target::WaitsOfKind: break;
    }
    const std::string flag = change.target == WhatIf::Target::Waits ? "--skip-sync " : "--skip-waits ";
    return change.factor == 0 ? flag + quotedForShell(change.pattern) : "";
}

} // namespace

WhatIf parseWhatIf(WhatIf::Target target, std::string_view text, std::string_view flag)
{
    using Target = WhatIf::Target;
    const bool takesPattern = target != Target::Work && target != Target::Launching;
    const std::size_t equals = takesPattern ? text.rfind('=') : std::string_view::npos;
    const bool hasPattern = equals != std::string_view::npos;
    if (equals == 0 || (!hasPattern && takesPattern && target != Target::Transfers)) {
        throw Error(fmt::format("{}: \"{}\" must be a name, an equals sign and a factor, as in {}=0.5", flag,
                                printable(text), target == Target::Domain ? "BACKWARD" : "gemm"));
    }
    const std::string_view amount = hasPattern ? text.substr(equals + 1) : text;
    const std::size_t at = amount.find('@');
    WhatIf change{target, std::string(text.substr(0, hasPattern ? equals : 0)),
                  parseFactor(amount.substr(0, at), flag)};
    if (at != std::string_view::npos)
        change.ranks = parseRankList(amount.substr(at + 1), flag);
    return change;
}

std::vector<int> parseRankList(std::string_view text, std::string_view flag)
{
    const auto refusal = [&] {
        return Error(fmt::format("{}: \"{}\" is not a list of ranks, such as 0,4-7", flag, printable(text)));
    };
    std::vector<int> ranks;
    for (const std::string_view item : split(text, ',')) {
        const std::size_t dash = item.find('-');
        const std::optional<int> first = parseInteger<int>(trimmed(item.substr(0, dash)));
        const std::optional<int> last =
            dash == std::string_view::npos ? first : parseInteger<int>(trimmed(item.substr(dash + 1)));
        if (!first || !last || *last < *first || *last >= limits::kMostRanks || ranks.size() > limits::kMostRanks)
            throw refusal();
        for (int rank = *first; rank <= *last; ++rank)
            ranks.push_back(rank);
    }
    if (ranks.empty())
        throw refusal();
    return ranks;
}

void checkFactor(double factor, std::string_view spelled, std::string_view flag)
{
    if (std::isnan(factor) || factor < 0 || factor > WhatIf::kLargestFactor) {
        throw Error(fmt::format("{}: the factor \"{}\" must be a number from 0 to {}. For twice as fast, give 0.5",
                                flag, printable(spelled), formatCount(std::int64_t{1'000'000})));
    }
}

std::string flagsOf(const std::vector<WhatIf>& changes)
{
    std::vector<std::string> flags(changes.size());
    std::ranges::transform(changes, flags.begin(), flagOf);
    std::erase(flags, "");
    return join(flags, " ");
}

std::string describeTarget(const WhatIf& change)
{
    std::string text = change.label.empty() ? change.pattern : change.label;
    if (change.label.empty() && change.target == WhatIf::Target::Transfers)
        text = change.pattern.empty() ? "Every transfer" : "The transfer of " + change.pattern;
    else if (change.label.empty() && change.target == WhatIf::Target::Work)
        text = "All work";
    else if (change.label.empty() && change.target == WhatIf::Target::Launching)
        text = "Launching kernels";
    else if (change.label.empty() && change.target == WhatIf::Target::WaitsOfKind)
        text = change.pattern == kBlockKindNames[toIndex(BlockKind::Sync)] ? "Every host sync" : "Every pageable copy";
    return change.ranks.empty() ? text : text + " on " + describeRanks(change.ranks);
}

std::string describeFactor(const WhatIf& change)
{
    if (change.isSwitch())
        return change.factor == 0 ? "does not wait for the GPU" : "waits for the GPU, as recorded";
    if (change.factor == 0)
        return "takes no time";
    return change.factor == 1 ? "is as recorded" : fmt::format("takes {:.6g}% of its time", 100 * change.factor);
}

} // namespace ringfire
