#include "core/analysis/operators/peaks.h"

#include "core/base/error.h"
#include "core/base/ids.h"
#include "core/base/text.h"
#include "core/io/input_file.h"
#include "core/rules/toml_lines.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cstdlib>

namespace ringfire {
namespace {

constexpr Limit kPeaksFileBytes{"bytes in a file of peaks", std::size_t{1} << 20};

constexpr std::pair<std::string_view, std::string_view> kBuiltInPeaks[] = {
#include "built_in_peaks.inc"
};

class PeaksReader {
public:
    PeaksReader(const std::string& origin, Peaks& peaks)
        : m_origin(origin)
        , m_peaks(peaks)
    {
    }

    void read(std::string_view text)
    {
        if (const auto excess = findTomlExcess(text))
            fail({.begin = {excess->line, 1}},
                 fmt::format("the limit is {} {}", excess->limit.most, excess->limit.name));
        toml::table root;
        try {
            root = toml::parse(text);
        } catch (const toml::parse_error& error) {
            fail(error.source(), error.description());
        }
        for (const auto& [key, value] : root) {
            if (key.str() != "gpu" || !value.is_array_of_tables())
                fail(key.source(), "a file of peaks holds only [[gpu]] tables");
            for (const toml::node& gpu : *value.as_array())
                readGpu(*gpu.as_table());
        }
    }

private:
    [[noreturn]] void fail(const toml::source_region& where, std::string_view cause) const
    {
        throw Error(printable(fmt::format("{}:{}:{}: {}", m_origin, std::max(where.begin.line, 1U),
                                          std::max(where.begin.column, 1U), cause)));
    }

    void readGpu(const toml::table& table)
    {
        const toml::array* names = table["names"].as_array();
        if (!names || !names->is_homogeneous(toml::node_type::string))
            fail(table.source(), R"(a [[gpu]] needs its names, as in names = ["NVIDIA H200"])");
        for (const toml::node& name : *names) {
            GpuPeaks& gpu = m_peaks.gpus[name.as_string()->get()];
            for (const auto& [key, value] : table) {
                if (key.str() != "names")
                    figureOf(gpu, key) = readFigure(value);
            }
        }
    }

    std::optional<double>& figureOf(GpuPeaks& gpu, const toml::key& key) const
    {
        if (key.str() == "gb_s")
            return gpu.gigabytesPerSecond;
        const auto* precision = std::ranges::find(kPrecisionNames, key.str());
        if (precision == kPrecisionNames.end()) {
            fail(key.source(),
                 fmt::format("unknown key \"{}\". The keys here are names, {} and gb_s", key.str(),
                             join({kPrecisionNames.begin(), kPrecisionNames.end()}, ", ")));
        }
        return gpu.teraflops.at(precision - kPrecisionNames.begin());
    }

    [[nodiscard]] double readFigure(const toml::node& value) const
    {
        const double figure = value.is_number() ? value.value_or(0.0) : 0;
        if (!isSensiblePeak(figure))
            fail(value.source(), "a peak is a number from 0.001 to 1e9, in TFLOP/s or GB/s");
        return figure;
    }

    const std::string& m_origin;
    Peaks& m_peaks;
};

} // namespace

std::optional<Precision> precisionOf(std::string_view dtype)
{
    constexpr std::pair<std::string_view, Precision> kPrefixes[] = {
        {"float64", Precision::Fp64},  {"float32", Precision::Fp32}, {"float16", Precision::Fp16},
        {"bfloat16", Precision::Bf16}, {"float8", Precision::Fp8},   {"float4", Precision::Fp4}};
    const auto* found =
        std::ranges::find_if(kPrefixes, [&](const auto& each) { return dtype.starts_with(each.first); });
    return found == std::end(kPrefixes) ? std::nullopt : std::optional(found->second);
}

bool isTf32Kernel(std::string_view name)
{
    // CUTLASS and cuDNN name the tensor cores or their instruction. AMD calls the format XF32, and Tensile marks it X.
    constexpr std::array kMarks{"tf32", "xf32", "tensorop", "s1688", "_s_mx_"};
    const std::string lowered = lowerCase(name);
    return std::ranges::any_of(kMarks, [&](const char* mark) { return contains(lowered, mark); });
}

std::optional<double> Peaks::teraflopsOf(std::string_view gpu, std::optional<Precision> precision) const
{
    const auto found = gpus.find(gpu);
    if (teraflops || found == gpus.end() || !precision)
        return teraflops;
    return found->second.teraflops.at(toIndex(*precision));
}

std::optional<double> Peaks::bandwidthOf(std::string_view gpu) const
{
    const auto found = gpus.find(gpu);
    return gigabytesPerSecond || found == gpus.end() ? gigabytesPerSecond : found->second.gigabytesPerSecond;
}

void Peaks::add(std::string_view text, const std::string& origin)
{
    PeaksReader(origin, *this).read(text);
}

void Peaks::addFile(const std::filesystem::path& path)
{
    add(readWholeFile(path, kPeaksFileBytes), path.string());
}

Peaks builtInPeaks()
{
    Peaks peaks;
    for (const auto& [name, text] : kBuiltInPeaks)
        peaks.add(text, std::string(name));
    return peaks;
}

std::filesystem::path usersPeaksPath()
{
    if (const char* settings = std::getenv("XDG_CONFIG_HOME"); settings && *settings != '\0')
        return std::filesystem::path(settings) / "ringfire/peaks.toml";
    const char* home = std::getenv("HOME");
    return home ? std::filesystem::path(home) / ".config/ringfire/peaks.toml" : "";
}

Peaks installedPeaks()
{
    Peaks peaks = builtInPeaks();
    if (std::error_code ignored; std::filesystem::exists(usersPeaksPath(), ignored))
        peaks.addFile(usersPeaksPath());
    return peaks;
}

} // namespace ringfire
