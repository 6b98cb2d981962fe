#include "core/analysis/operators/call_model.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

/// No memory is this large, and no sum of such copies overflows.
constexpr Bytes kLargestCopy = Bytes{1} << 42;

void takeCost(const OperatorCost& cost, ModelledCall& call)
{
    call.family = cost.family;
    call.dtype = cost.dtype;
    call.note = cost.note;
    call.flops = cost.flops;
    call.bytes = cost.bytes;
    call.isEstimate = cost.isEstimate;
}

void takeStatedCost(const EventArgs& args, ModelledCall& call)
{
    if (args.statedFlops)
        call.flops = args.statedFlops;
    if (args.statedBytes) {
        call.bytes = args.statedBytes;
        call.isEstimate = false;
        call.note = {};
    }
}

void dropCost(OperatorFamily family, std::string_view note, ModelledCall& call)
{
    takeCost({.family = family, .dtype = call.dtype}, call);
    call.note = note;
}

} // namespace

std::optional<double> ModelledCall::rooflineTime() const
{
    if (!memoryTime || (!computeTime && (flops || countsFlops(family))))
        return std::nullopt;
    return std::max(computeTime.value_or(0), *memoryTime);
}

CallModeller::CallModeller(const Capture& capture, const StackOwners& owners, const Peaks& peaks)
    : m_capture(capture)
    , m_owners(owners)
    , m_peaks(peaks)
{
}

const OperatorCost& CallModeller::costOfCall(const Rank& rank, const OperatorCall& call)
{
    const EventArgs& args = rank.argsPool[call.args];
    const TextTable& text = rank.argsPool.text;
    const InputLists inputs{text[args.shapes], text[args.types], text[args.strides], text[args.concreteInputs]};
    const FrameId frame = m_capture.tree.frame(call.node);
    const OperatorCost*& cost = m_costsByText[{frame, inputs.shapes, inputs.types, inputs.strides, inputs.values}];
    if (!cost)
        cost = &m_costs.emplace_back(costOf(m_capture.frames[frame].name, inputs));
    return *cost;
}

CallModeller::WorkKind CallModeller::kindOf(FrameId frame)
{
    const auto [entry, added] = m_workKinds.try_emplace(frame);
    if (added) {
        const Frame work = m_capture.frames[frame];
        const bool staysOnGpu = contains(work.name, "DtoD") || contains(work.name, "DeviceToDevice");
        entry->second = {isTf32Kernel(work.name), work.kind == FrameKind::Memcpy && !staysOnGpu};
    }
    return entry->second;
}

ModelledCall CallModeller::model(const Rank& rank, const OperatorCall& call, std::span<const EventPlace> work)
{
    ModelledCall modelled;
    if (call.node != kRootNode) {
        modelled.name = m_capture.frames[m_capture.tree.frame(call.node)].name;
        modelled.shapes = rank.argsPool.text[rank.argsPool[call.args].shapes];
        modelled.types = rank.argsPool.text[rank.argsPool[call.args].types];
        takeCost(costOfCall(rank, call), modelled);
    } else if (m_owners.isInGraph[toIndex(rank.trackOf(work[0]).nodes[work[0].row])]) {
        modelled.name = kGraphWorkName;
    } else {
        modelled.name = rank.launchOf(work[0]) ? kNoOperatorName : kNoLaunchFrame;
    }

    bool ranKernel = false;
    bool ranAsTf32 = false;
    bool communicates = false;
    std::optional<Bytes> traffic = 0; // of its copies and memsets in the GPU's memory
    for (const EventPlace place : work) {
        const GpuTrack& stream = rank.streams[place.track];
        const FrameId frame = m_capture.tree.frame(stream.nodes[place.row]);
        const FrameKind kind = m_capture.frames.rows()[toIndex(frame)].kind;
        const WorkKind told = kindOf(frame);
        const Nanos time = stream.ends[place.row] - stream.starts[place.row];
        const std::optional<Bytes> size = rank.argsOf(place).bytes;
        modelled.time += time;
        if (stream.works[place.row] == GpuWork::Communication) {
            communicates = true;
            modelled.communicationTime += time;
        }
        if (told.isTransfer)
            modelled.transfer = m_capture.frames[frame].name;
        if (kind == FrameKind::Kernel) {
            ranKernel = true;
            ranAsTf32 = ranAsTf32 || told.isTf32;
        } else if (size && *size <= kLargestCopy - modelled.copiedBytes && traffic) {
            modelled.copiedBytes += *size;
            modelled.copyTime += time;
            *traffic += kind == FrameKind::Memcpy && !told.isTransfer ? 2 * *size : *size;
        } else {
            traffic.reset();
        }
    }

    if (communicates) {
        dropCost(OperatorFamily::Communication, {}, modelled);
    } else if (!ranKernel) {
        // What was copied is recorded, and so is surer than any formula.
        const bool keepsFormula =
            !traffic && modelled.transfer.empty() && modelled.family == OperatorFamily::Elementwise;
        const std::optional<Bytes> bytes = keepsFormula ? modelled.bytes : traffic;
        dropCost(OperatorFamily::Copy, {}, modelled);
        modelled.bytes = bytes;
    } else if (modelled.family == OperatorFamily::Triton) {
        takeStatedCost(rank.argsOf(work[0]), modelled);
        takeStatedCost(rank.argsPool[call.args], modelled);
    }
    // A few bytes from the host do not make a matrix product a transfer.
    if (modelled.flops)
        modelled.transfer = {};
    setAgainstPeaks(rank, ranAsTf32, modelled);
    return modelled;
}

void CallModeller::setAgainstPeaks(const Rank& rank, bool ranAsTf32, ModelledCall& call) const
{
    constexpr double kFlopsInNanosecond = 1e3; // at 1 TFLOP/s
    if (call.flops) {
        call.precision = precisionOf(call.dtype);
        if (call.precision == Precision::Fp32 && ranAsTf32)
            call.precision = Precision::Tf32;
        // Inductor's templates multiply matrices, and their names do not say how.
        if (call.precision == Precision::Fp32 && call.name.starts_with("triton_tem"))
            call.precision.reset();
        if (const std::optional<double> peak = m_peaks.teraflopsOf(rank.gpu, call.precision))
            call.computeTime = static_cast<double>(*call.flops) / (*peak * kFlopsInNanosecond);
    }
    if (const std::optional<double> peak = m_peaks.bandwidthOf(rank.gpu); peak && call.bytes && call.transfer.empty())
        call.memoryTime = static_cast<double>(*call.bytes) / *peak;
}

} // namespace ringfire
