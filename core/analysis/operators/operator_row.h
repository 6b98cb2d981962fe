#pragma once

#include "core/analysis/operators/call_model.h"

namespace ringfire {

/// A kernel, copy or memset of a capture.
struct WorkPlace {
    std::uint32_t rank = 0; ///< index into Capture::ranks
    EventPlace place;
};

struct CallTime {
    std::uint32_t rank = 0;
    Nanos time = 0;
};

/// An amount that some of a row's calls are known to do, and the time that those took.
struct AmountInTime {
    double amount = 0;
    Nanos time = 0;
    std::size_t calls = 0;

    void add(double more, Nanos taken);
    /// In a nanosecond. Nothing without any time.
    [[nodiscard]] std::optional<double> rate() const;
};

enum class Bound : std::uint8_t { Compute, Memory };
constexpr std::array<std::string_view, 2> kBoundNames{"compute", "memory"};

/// The calls of one operator with the same shapes, types and FLOPs, or the runs of one kernel, or all the calls in one
/// module. A rate covers the calls that have its figure.
struct OperatorRow {
    std::string name;

    // These hold for every call of the row. Where calls differ, they are empty.
    std::string shapes, types; ///< JSON lists, as they were recorded
    std::string transfer; ///< as in ModelledCall
    std::string_view dtype;
    std::string note;
    std::optional<OperatorFamily> family;
    std::optional<Precision> precision;
    std::optional<std::int64_t> flops;
    std::optional<Bytes> bytes, copiedBytes;

    bool isEstimate = false; ///< its FLOPs or bytes
    bool hasInferredCalls = false;
    Nanos time = 0;
    Nanos p95 = 0;
    std::vector<CallTime> calls;
    std::vector<WorkPlace> work;
    WorkPlace slowest; ///< the longest work of the slowest call
    Nanos slowestTime = 0; ///< of that call

    AmountInTime allFlops, allBytes, allCopied;
    /// Nanoseconds on the roofline, and at the peak rate for the calls that have no roofline.
    AmountInTime roofline, computeAlone;
    Nanos computeBoundTime = 0;
    /// Of the calls that have both.
    double flopsWithBytes = 0, bytesWithFlops = 0;

    void add(const ModelledCall& call, const Rank& rank, std::uint32_t rankIndex, std::span<const EventPlace> places);

    [[nodiscard]] Nanos mean() const;
    [[nodiscard]] std::optional<double> teraflops() const;
    [[nodiscard]] std::optional<double> gigabytesPerSecond() const { return allBytes.rate(); }
    /// FLOPs for each byte.
    [[nodiscard]] std::optional<double> intensity() const;
    /// It can exceed 1. If the bytes or the bandwidth are unknown, it is that of the peak rate, and so a lower bound.
    [[nodiscard]] std::optional<double> shareOfPeak() const;
    [[nodiscard]] bool hasRoofline() const { return roofline.calls > 0; }
    [[nodiscard]] std::optional<Bound> bound() const;
    /// What the calls would save if they ran on the roofline. It is never below 0.
    [[nodiscard]] std::optional<Nanos> timeAboveRoofline() const;
};

} // namespace ringfire
