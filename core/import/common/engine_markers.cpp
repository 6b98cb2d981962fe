#include "core/import/common/engine_markers.h"

#include "core/base/text.h"

#include <re2/re2.h>

#include <map>

namespace ringfire {
namespace {

using MarkerCount = std::optional<std::int64_t>;

MarkerCount markerCountIn(std::string_view digits)
{
    constexpr std::int64_t kMost = 1'000'000'000'000;
    const MarkerCount count = parseInteger<std::int64_t>(digits);
    return count <= kMost ? count : std::nullopt;
}

MarkerCount sumOfCounts(MarkerCount a, MarkerCount b)
{
    return a && b ? MarkerCount(*a + *b) : std::nullopt;
}

EngineMarker markerNamed(const std::string& stem, std::string_view withoutPhase, const Batch& batch)
{
    return {stem + '[' + std::string(batch.phase ? kBatchPhaseNames[toIndex(*batch.phase)] : withoutPhase) + ']',
            batch};
}

std::optional<BatchPhase> phaseOfRequests(MarkerCount prefills, MarkerCount decodes)
{
    if (!prefills || !decodes || *prefills + *decodes == 0)
        return std::nullopt;
    if (*prefills > 0 && *decodes > 0)
        return BatchPhase::Mixed;
    return *prefills > 0 ? BatchPhase::Prefill : BatchPhase::Decode;
}

std::optional<EngineMarker> vllmMarkerOf(const std::string& name)
{
    static const RE2 kByPhase(
        R"(execute_(?:\d+_)?context_(\d+)\((?:sq)?(\d+)\w*\)_generation_(\d+)\((?:sq)?(\d+)\w*\))");
    static const RE2 kByAge(R"(execute_new_(\d+)_cached_(\d+))");
    std::string first;
    std::string second;
    std::string firstTokens;
    std::string secondTokens;
    Batch batch;
    if (RE2::FullMatch(name, kByPhase, &first, &firstTokens, &second, &secondTokens)) {
        batch.phase = phaseOfRequests(markerCountIn(first), markerCountIn(second));
        batch.tokens = sumOfCounts(markerCountIn(firstTokens), markerCountIn(secondTokens));
    } else if (!RE2::FullMatch(name, kByAge, &first, &second)) {
        return std::nullopt;
    } else if (markerCountIn(first) > 0 && markerCountIn(second) == 0) {
        // A cached request may be decoding, or still prefilling.
        batch.phase = BatchPhase::Prefill;
    }
    batch.requests = sumOfCounts(markerCountIn(first), markerCountIn(second));
    return markerNamed("execute", "unknown phase", batch);
}

std::optional<BatchPhase> phaseOfSglangMode(std::string_view mode)
{
    if (mode == "EXTEND" || mode == "SPLIT_PREFILL")
        return BatchPhase::Prefill;
    if (mode == "DECODE" || mode == "VERIFY" || mode == "TARGET_VERIFY")
        return BatchPhase::Decode;
    return mode == "MIXED" ? std::optional(BatchPhase::Mixed) : std::nullopt;
}

std::optional<EngineMarker> sglangMarkerOf(const std::string& name)
{
    static const RE2 kMarker(R"(step\[([A-Z_0-9]+) (\w+=\d+(?: \w+=\d+)*)\])");
    std::string mode;
    std::string pairs;
    if (!RE2::FullMatch(name, kMarker, &mode, &pairs))
        return std::nullopt;
    std::map<std::string_view, MarkerCount> counts;
    for (const std::string_view pair : split(pairs, ' '))
        counts[pair.substr(0, pair.find('='))] = markerCountIn(pair.substr(pair.find('=') + 1));
    if (!counts.contains("bs"))
        return std::nullopt;
    Batch batch{phaseOfSglangMode(mode), counts["bs"], mode == "DECODE" ? counts["bs"] : counts["toks"]};
    const auto countOrZero = [&](std::string_view key) { return counts.contains(key) ? counts[key] : MarkerCount(0); };
    if (counts.contains("c_sq") || counts.contains("g_sq"))
        batch.tokens = sumOfCounts(countOrZero("c_sq"), countOrZero("g_sq"));
    return markerNamed("step", mode, batch);
}

} // namespace

std::optional<EngineMarker> engineMarkerOf(std::string_view name)
{
    if (name.starts_with("execute_"))
        return vllmMarkerOf(std::string(name));
    return name.starts_with("step[") ? sglangMarkerOf(std::string(name)) : std::nullopt;
}

bool isMarkerFrame(const Frame& frame)
{
    return frame.kind == FrameKind::Annotation
        && (frame.name.starts_with("execute[") || frame.name.starts_with("step["));
}

} // namespace ringfire
