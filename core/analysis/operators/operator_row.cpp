#include "core/analysis/operators/operator_row.h"

#include <algorithm>
#include <cmath>

namespace ringfire {

void AmountInTime::add(double more, Nanos taken)
{
    amount += more;
    time += taken;
    ++calls;
}

std::optional<double> AmountInTime::rate() const
{
    return time > 0 ? std::optional(amount / static_cast<double>(time)) : std::nullopt;
}

void OperatorRow::add(const ModelledCall& call, const Rank& rank, std::uint32_t rankIndex,
                      std::span<const EventPlace> places)
{
    const auto agree = [isFirst = calls.empty()]<typename Field>(Field& field, const auto& value) {
        if (isFirst)
            field = value;
        else if (field != value)
            field = Field();
    };
    agree(shapes, call.shapes);
    agree(types, call.types);
    agree(transfer, call.transfer);
    agree(dtype, call.dtype);
    agree(note, call.note);
    agree(family, call.family);
    agree(precision, call.precision);
    agree(flops, call.flops);
    agree(bytes, call.bytes);
    agree(copiedBytes, call.copiedBytes > 0 ? std::optional(call.copiedBytes) : std::nullopt);
    isEstimate = isEstimate || call.isEstimate;

    if (calls.empty() || call.time > slowestTime) {
        const auto lengthOfWork = [&](EventPlace place) {
            return rank.trackOf(place).ends[place.row] - rank.trackOf(place).starts[place.row];
        };
        slowest = {rankIndex, std::ranges::max(places, {}, lengthOfWork)};
        slowestTime = call.time;
    }
    time += call.time;
    calls.push_back({rankIndex, call.time});
    for (const EventPlace place : places)
        work.push_back({rankIndex, place});

    if (call.flops)
        allFlops.add(static_cast<double>(*call.flops), call.time);
    if (call.bytes)
        allBytes.add(static_cast<double>(*call.bytes), call.time);
    if (call.copiedBytes > 0)
        allCopied.add(static_cast<double>(call.copiedBytes), call.copyTime);
    if (call.flops && call.bytes) {
        flopsWithBytes += static_cast<double>(*call.flops);
        bytesWithFlops += static_cast<double>(*call.bytes);
    }
    if (const std::optional<double> least = call.rooflineTime()) {
        roofline.add(*least, call.time);
        computeBoundTime += call.computeTime > call.memoryTime ? call.time : 0;
    } else if (call.computeTime) {
        computeAlone.add(*call.computeTime, call.time);
    }
}

Nanos OperatorRow::mean() const
{
    return (time + std::ssize(calls) / 2) / std::max<Nanos>(1, std::ssize(calls));
}

std::optional<double> OperatorRow::teraflops() const
{
    const std::optional<double> gigaflops = allFlops.rate();
    return gigaflops ? std::optional(*gigaflops / 1e3) : std::nullopt;
}

std::optional<double> OperatorRow::intensity() const
{
    return bytesWithFlops > 0 ? std::optional(flopsWithBytes / bytesWithFlops) : std::nullopt;
}

std::optional<double> OperatorRow::shareOfPeak() const
{
    return hasRoofline() ? roofline.rate() : computeAlone.rate();
}

std::optional<Bound> OperatorRow::bound() const
{
    if (roofline.time == 0)
        return std::nullopt;
    return computeBoundTime > roofline.time / 2 ? Bound::Compute : Bound::Memory;
}

std::optional<Nanos> OperatorRow::timeAboveRoofline() const
{
    if (!hasRoofline())
        return std::nullopt;
    return std::llround(std::max(0.0, static_cast<double>(roofline.time) - roofline.amount));
}

} // namespace ringfire
