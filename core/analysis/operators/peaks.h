#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace ringfire {

/// The arithmetic for which a GPU has a peak rate.
enum class Precision : std::uint8_t { Fp64, Fp32, Tf32, Fp16, Bf16, Fp8, Fp4 };
/// As files of peaks spell them, by Precision.
constexpr std::array<std::string_view, 7> kPrecisionNames{"fp64", "fp32", "tf32", "fp16", "bf16", "fp8", "fp4"};

/// Of tensors of a dtype such as "bfloat16". Only the kernel tells whether float32 runs as TF32.
std::optional<Precision> precisionOf(std::string_view dtype);
bool isTf32Kernel(std::string_view name);

struct GpuPeaks {
    std::array<std::optional<double>, kPrecisionNames.size()> teraflops; ///< dense, by Precision
    std::optional<double> gigabytesPerSecond;
    bool operator==(const GpuPeaks&) const = default;
};

struct Peaks {
    std::map<std::string, GpuPeaks, std::less<>>
        gpus; ///< by the whole of Rank::gpu, since a like name may be another card
    // The user's own figures, for every GPU and precision.
    std::optional<double> teraflops, gigabytesPerSecond;

    [[nodiscard]] std::optional<double> teraflopsOf(std::string_view gpu, std::optional<Precision> precision) const;
    [[nodiscard]] std::optional<double> bandwidthOf(std::string_view gpu) const;
    /// Takes in a TOML file's figures, in place of those that it had. An Error names `origin`, the place and the cause.
    void add(std::string_view text, const std::string& origin);
    void addFile(const std::filesystem::path& path);
    bool operator==(const Peaks&) const = default;
};

/// Whether a number can be a peak, in either unit.
constexpr bool isSensiblePeak(double value)
{
    return value >= 1e-3 && value <= 1e9;
}

/// For a figure from a saved view, which may hold any number.
constexpr std::optional<double> peakIfSensible(std::optional<double> peak)
{
    return peak && isSensiblePeak(*peak) ? peak : std::nullopt;
}

Peaks builtInPeaks();
/// ringfire/peaks.toml among the user's settings. It need not exist.
std::filesystem::path usersPeaksPath();
/// The built-in peaks and those of that file. Throws an Error if it is faulty.
Peaks installedPeaks();

} // namespace ringfire
