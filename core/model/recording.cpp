#include "core/model/recording.h"

#include "core/base/text.h"
#include "core/model/data_type.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

Timing Timing::within(double nanos, double low, double high)
{
    return {nanos, std::pair(low > 0 ? std::min(low, nanos) : nanos, std::max(high, nanos))};
}

std::optional<Timing> Timing::ofCalls(std::vector<Nanos> times)
{
    std::ranges::sort(times);
    const std::size_t count = times.size();
    const auto at = [&](std::size_t index) { return static_cast<double>(times[index]); };
    const double median = count == 0 ? 0 : (at((count - 1) / 2) + at(count / 2)) / 2;
    if (median <= 0)
        return std::nullopt;
    return count == 1 ? Timing{median} : within(median, at(0), at((count * 95 + 99) / 100 - 1));
}

std::optional<double> RecordedRun::busBandwidth(Bytes bytes, double nanos) const
{
    const auto bandwidth = algorithmBandwidth(bytes, nanos);
    return bandwidth && kind && ranks ? std::optional(*bandwidth * busFactor(*kind, *ranks)) : std::nullopt;
}

std::string RecordedRun::label() const
{
    return fmt::format("{} on {}", kind ? collectiveName(*kind) : "an unknown collective",
                       ranks ? formatCount(static_cast<std::size_t>(*ranks), "rank") : "an unknown number of ranks");
}

std::string RecordedRun::setting(const std::string& name) const
{
    const auto found = settings.find(name);
    return found == settings.end() ? std::string() : found->second;
}

std::string RecordedRun::tuning() const
{
    std::vector<std::string> parts{setting("NCCL_ALGO"), setting("NCCL_PROTO")};
    std::erase(parts, "");
    return join(parts, "/");
}

std::vector<std::string> RecordedRun::hosts() const
{
    return hostsOf(devices);
}

double medianNanos(std::vector<double> times)
{
    std::ranges::sort(times);
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

std::vector<std::string> hostsOf(const std::vector<RecordedDevice>& devices)
{
    std::vector<std::string> hosts;
    for (const RecordedDevice& device : devices) {
        if (!device.host.empty() && (hosts.empty() || hosts.back() != device.host))
            hosts.push_back(device.host);
    }
    std::ranges::sort(hosts, naturalLess);
    hosts.erase(std::unique(hosts.begin(), hosts.end()), hosts.end());
    return hosts;
}

std::string ncclVersionText(int code)
{
    const int major = code < 10'000 ? 1000 : 10'000;
    return fmt::format("{}.{}.{}", code / major, code % major / 100, code % 100);
}

std::optional<CollectiveKind> collectiveSpelled(std::string_view spelling)
{
    const std::string word = replaceAll(lowerCase(spelling.substr(0, spelling.find("_perf"))), "_", "");
    if (word == "send" || word == "recv")
        return CollectiveKind::SendRecv;
    for (const std::string_view name : kCollectiveNames) {
        if (replaceAll(name, "_", "") == word)
            return collectiveNamed(name);
    }
    return std::nullopt;
}

std::string benchmarkTypeName(std::string_view spelling)
{
    const bool prefixed = spelling.starts_with("comm") || spelling.starts_with("nccl");
    std::string name = lowerCase(spelling.substr(prefixed ? 4 : 0));
    for (const auto& [other, own] : {std::pair("float32", "float"),
                                     {"float16", "half"},
                                     {"float64", "double"},
                                     {"int", "int32"},
                                     {"char", "int8"}}) {
        if (name == other)
            return own;
    }
    return name;
}

std::string torchTypeName(std::string_view benchmarkName)
{
    for (const auto& [own, torch] : {std::pair("float", "float32"), {"half", "float16"}, {"double", "float64"}}) {
        if (benchmarkName == own)
            return torch;
    }
    return std::string(benchmarkName);
}

std::optional<Bytes> benchmarkTypeSize(std::string_view name)
{
    if (const auto type = dataTypeNamed(name))
        return static_cast<Bytes>(elementSize(*type));
    if (name.starts_with("f8") || name.starts_with("fp8") || name.starts_with("float8"))
        return 1;
    return std::nullopt;
}

} // namespace ringfire
