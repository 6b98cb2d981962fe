// What NCCL Inspector writes for Prometheus: a line with the bandwidth of a range of sizes, and one with its time.

#include "core/base/text.h"
#include "core/io/lines.h"
#include "core/runs/formats.h"
#include "core/runs/log_lines.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

using MetricLabels = std::map<std::string, std::string>;

MetricLabels metricLabelsOf(const std::string& text)
{
    static const RE2 kLabel(R"re((\w+)\s*=\s*"((?:[^"\\]|\\.)*)")re", RE2::Latin1);
    MetricLabels labels;
    re2::StringPiece rest(text);
    for (std::string name, value; RE2::FindAndConsume(&rest, kLabel, &name, &value);)
        labels[name] = value;
    return labels;
}

/// Reads "64-65MB", whose units are powers of 1024.
std::optional<std::pair<double, double>> sizeRangeOf(const std::string& text)
{
    static const RE2 kRange(R"((\d+(?:\.\d+)?)(?:-(\d+))? ?([KMGT]?)B)");
    double low = 0;
    std::string high;
    std::string unit;
    if (!RE2::FullMatch(text, kRange, &low, &high, &unit))
        return std::nullopt;
    const double scale = unit.empty() ? 1 : std::pow(1024.0, 1 + std::string_view("KMGT").find(unit));
    return std::pair(low * scale, std::max(low, parseReal(high).value_or(low)) * scale);
}

std::optional<CallLog::Call> meanCallOf(MetricLabels labels, double micros, std::optional<double> busBandwidth)
{
    const auto kind = collectiveSpelled(labels[labels.contains("collective") ? "collective" : "p2p_operation"]);
    const int ranks = parseInteger<int>(labels["nranks"]).value_or(0);
    const auto range = sizeRangeOf(labels["message_size"]);
    const bool isTime = micros > 0 && micros < kLongestRecordedMicros;
    if (!kind || ranks < 1 || ranks > kMostRecordedRanks || !range || !isTime)
        return std::nullopt;
    const double chunks = hasChunkPerRank(*kind) ? ranks : 1;
    const double least = range->first * chunks;
    const double most = range->second * chunks;
    if (most > kLargestRecordedSize)
        return std::nullopt;
    // The bandwidth tells where in the range the calls were.
    const double factor = busFactor(*kind, ranks);
    const double implied = busBandwidth > 0 && factor > 0 ? *busBandwidth / factor * micros * 1000 : least;
    const double likely = implied < least * 1.01 ? least : std::min(implied, most);
    CallLog::Call call{"nccl-inspector-metrics", *kind, ranks, static_cast<Bytes>(least)};
    call.time = std::llround(micros * 1000);
    call.likelyBytes = static_cast<Bytes>(likely);
    if (const auto nodes = parseInteger<int>(labels["n_nodes"]); nodes > 0)
        call.nodes = nodes;
    return call;
}

} // namespace

std::vector<std::string> CallLog::readInspectorMetrics(std::string_view text, const Progress& progress)
{
    static const RE2 kSample(R"(nccl_(?:p2p_|collective_)?(bus_bandwidth_gbs|exec_time_microseconds)\{(.*)\}\s+(\S+))",
                             RE2::Latin1);
    std::map<std::string, std::optional<double>> bandwidths;
    std::vector<std::tuple<std::string, double, std::uint64_t>> times;
    std::vector<std::uint64_t> broken;
    forEachLine(text, [&](std::string_view line, std::uint64_t number) {
        progress.throwIfCancelled();
        std::string metric;
        std::string labels;
        std::string value;
        if (!RE2::PartialMatch(re2::StringPiece(line.data(), line.size()), kSample, &metric, &labels, &value)) {
            if (contains(line, "_exec_time_microseconds{"))
                broken.push_back(number);
        } else if (metric == "bus_bandwidth_gbs") {
            bandwidths[labels] = parseReal(value);
        } else {
            times.emplace_back(labels, parseReal(value).value_or(0), number);
        }
    });
    for (const auto& [labels, micros, number] : times) {
        if (std::optional<Call> call = meanCallOf(metricLabelsOf(labels), micros, bandwidths[labels]))
            m_calls.push_back(std::move(*call));
        else
            broken.push_back(number);
    }
    if (broken.empty())
        return {};
    return {fmt::format("Left out as cut, damaged or of an unknown collective, from line {}: {}.",
                        std::ranges::min(broken), formatCount(broken.size(), "record"))};
}

} // namespace ringfire
