#include "core/analysis/operators/operator_listing.h"

#include "core/base/spread.h"
#include "core/base/text.h"
#include "core/import/graphs/graph_frames.h"
#include "core/model/frame_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

/// The modules around each node, as "Model/Block/Linear". Like layers have one path.
class ModulePaths {
public:
    ModulePaths(const Capture& capture, const Progress& progress)
        : m_byNode(capture.tree.size(), kNoText)
    {
        for (std::size_t node = 1; node < capture.tree.size(); ++node) {
            progress.throwIfCancelled(node);
            const Frame frame = capture.frames[capture.tree.frame(toId<NodeId>(node))];
            m_byNode[node] = m_byNode[toIndex(capture.tree.parent(toId<NodeId>(node)))];
            if (moduleCalledBy(frame).empty())
                continue;
            const std::string outer(m_paths[m_byNode[node]]);
            m_byNode[node] = m_paths.intern((outer.empty() ? outer : outer + kModuleSeparator) + layerClassOf(frame));
        }
    }

    /// Backward work counts for the module of its forward operator.
    [[nodiscard]] std::string_view of(const Rank& rank, EventPlace work) const
    {
        const GpuTrack& stream = rank.streams[work.track];
        StringId path = m_byNode[toIndex(stream.nodes[work.row])];
        const BackwardLink* link = rank.backwardLinkAt(stream.launchThreads[work.row], stream.launchTimes[work.row]);
        if (path == kNoText && link)
            path = m_byNode[toIndex(link->forward)];
        return path == kNoText ? kNoModuleName : m_paths[path];
    }

private:
    TextTable m_paths;
    std::vector<StringId> m_byNode;
};

/// A call as far as one of its kernels or copies goes. FLOPs and bytes cannot be shared among several kernels.
ModelledCall partOfCall(const ModelledCall& whole, ModelledCall alone, bool isOnlyKernel)
{
    if (!isOnlyKernel) {
        if (alone.family == OperatorFamily::Other)
            alone.family = whole.family;
        return alone;
    }
    ModelledCall part = whole;
    part.time = alone.time;
    part.copiedBytes = 0;
    return part;
}

class OperatorRowBuilder {
public:
    OperatorRowBuilder(OperatorListing& listing, const Peaks& peaks, const Progress& progress)
        : m_listing(listing)
        , m_capture(*listing.capture)
        , m_peaks(peaks)
        , m_progress(progress)
        , m_owners(m_capture, progress)
        , m_modeller(m_capture, m_owners, peaks)
    {
        if (listing.grouping == OperatorGrouping::Module)
            m_modules.emplace(m_capture, progress);
    }

    void addRank(std::uint32_t index)
    {
        const Rank& rank = m_capture.ranks[index];
        const OperatorCalls found = operatorCallsOf(m_capture, m_owners, index, m_listing.filter, m_progress);
        RankPeakShare share(rank, m_listing.filter);
        for (const OperatorCall& call : found.calls) {
            m_progress.throwIfCancelled();
            const std::span<const EventPlace> work = found.workOf(call);
            const ModelledCall modelled = m_modeller.model(rank, call, work);
            share.add(modelled, work);
            noteCall(rank, call, modelled);
            if (m_listing.grouping == OperatorGrouping::Kernel) {
                addKernels(index, modelled, work);
                continue;
            }
            OperatorRow& row =
                rowOf(m_modules ? RowKey(m_modules->of(rank, work[0]), {}, {}, {}, {}, {}) : keyOf(modelled));
            row.add(modelled, rank, index, work);
            row.hasInferredCalls = row.hasInferredCalls || call.isInferred;
        }
        m_listing.share.add(share.total());
    }

    [[nodiscard]] std::vector<std::string> advice() const
    {
        std::vector<std::string> lines;
        if (m_timeInOperators > m_borrowedTimeWithoutShapes && !m_listing.hasShapes)
            lines.emplace_back(
                "The trace has no shapes, so FLOPs and bytes are unknown. Profile with record_shapes=True.");
        if (m_borrowedTimeWithoutShapes > 0) {
            lines.push_back(fmt::format("{} of the GPU time has its operators from a graph's capture, but no shapes. "
                                        "The capture has none, or may be of a different batch size from the replay.",
                                        formatShare(m_borrowedTimeWithoutShapes, m_listing.time)));
        }
        if (m_timeMatchedByCount > 0) {
            lines.push_back(fmt::format(
                "{} of the GPU time has operators that are a guess: a graph's capture has the same number of launches, "
                "but no kernel names to confirm the match. If it is the wrong capture, these rows are wrong.",
                formatShare(m_timeMatchedByCount, m_listing.time)));
        }
        if (m_graphTime > 0) {
            lines.push_back(
                fmt::format("{} of the GPU time is in CUDA graphs, whose kernels have no operator. Group by kernel, or "
                            "give a trace of their capture with --graphs, or with Graph capture in the Steps view.",
                            formatShare(m_graphTime, m_listing.time)));
        } else if (m_timeInOperators == 0 && m_listing.time > 0) {
            lines.emplace_back("No GPU work was launched by a recorded operator. Group by kernel, or profile with "
                               "ProfilerActivity.CPU and record_shapes=True.");
        }
        if (m_modules && m_listing.rows.size() == 1 && m_listing.rows[0].name == kNoModuleName)
            lines.emplace_back("The trace names no modules. Profile with with_stack=True.");
        if (!m_lackedPeaks.empty()) {
            lines.push_back(
                fmt::format("No peak is known for {}, and none is guessed. Give your own with --peak-tflops and "
                            "--peak-gb-s, or with Peaks in the window.",
                            elideMiddle(join({m_lackedPeaks.begin(), m_lackedPeaks.end()}, ", or for "), 300)));
        }
        return lines;
    }

private:
    /// Name, shapes, types, transfer, FLOPs, and the size of a copy.
    using RowKey = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view,
                              std::optional<std::int64_t>, std::optional<Bytes>>;

    static RowKey keyOf(const ModelledCall& call)
    {
        return {call.name, call.shapes, call.types, call.transfer, call.flops, call.flops ? std::nullopt : call.bytes};
    }

    OperatorRow& rowOf(const RowKey& key)
    {
        const auto [entry, added] = m_rowsByKey.try_emplace(key, m_listing.rows.size());
        if (added)
            m_listing.rows.push_back({.name = std::string(std::get<0>(key))});
        return m_listing.rows[entry->second];
    }

    void addKernels(std::uint32_t index, const ModelledCall& whole, std::span<const EventPlace> work)
    {
        const Rank& rank = m_capture.ranks[index];
        const auto frameOf = [&](EventPlace place) {
            return m_capture.frames[m_capture.tree.frame(rank.trackOf(place).nodes[place.row])];
        };
        const auto isKernel = [&](EventPlace place) { return frameOf(place).kind == FrameKind::Kernel; };
        const bool hasOneKernel = std::ranges::count_if(work, isKernel) == 1;
        for (const EventPlace& place : work) {
            const ModelledCall alone = m_modeller.model(rank, {}, {&place, 1});
            rowOf({frameOf(place).name, {}, {}, {}, {}, {}})
                .add(partOfCall(whole, alone, hasOneKernel && isKernel(place)), rank, index, {&place, 1});
        }
    }

    [[nodiscard]] bool isMatchedByCount(NodeId node) const
    {
        for (; node != kRootNode; node = m_capture.tree.parent(node)) {
            if (const auto origin = graphOriginMarkedBy(m_capture.frames[m_capture.tree.frame(node)]))
                return origin == GraphOrigin::Inferred;
        }
        return false;
    }

    void noteCall(const Rank& rank, const OperatorCall& call, const ModelledCall& modelled)
    {
        m_listing.time += modelled.time;
        m_listing.hasShapes = m_listing.hasShapes || !modelled.shapes.empty();
        m_timeInOperators += call.node == kRootNode ? 0 : modelled.time;
        m_graphTime += modelled.name == kGraphWorkName ? modelled.time : 0;
        m_borrowedTimeWithoutShapes += call.isInferred && modelled.shapes.empty() ? modelled.time : 0;
        m_timeMatchedByCount += call.isInferred && isMatchedByCount(call.node) ? modelled.time : 0;
        const bool needsPeak = modelled.flops || (modelled.bytes && modelled.family != OperatorFamily::Copy);
        if (needsPeak && m_seenPeaks.emplace(rank.gpu, modelled.flops.has_value(), modelled.precision).second)
            notePeaks(rank.gpu, modelled);
    }

    void notePeaks(const std::string& gpu, const ModelledCall& call)
    {
        const Roof roof{gpu, call.precision, m_peaks.teraflopsOf(gpu, call.precision), m_peaks.bandwidthOf(gpu)};
        const std::string name = gpu.empty() ? "a GPU that the trace does not name" : '"' + printable(gpu) + '"';
        if (!m_peaks.gpus.contains(gpu) && !m_peaks.teraflops && !m_peaks.gigabytesPerSecond) {
            m_lackedPeaks.insert(name);
            return;
        }
        if (!roof.gigabytesPerSecond)
            m_lackedPeaks.insert("the memory of " + name);
        if (call.flops && !roof.teraflops) {
            const std::string_view arithmetic =
                call.precision ? kPrecisionNames[toIndex(*call.precision)] : "arithmetic of unknown precision";
            m_lackedPeaks.insert(fmt::format("{} on {}", arithmetic, name));
        }
        if (call.flops && roof.teraflops)
            m_listing.roofs.push_back(roof);
    }

    OperatorListing& m_listing;
    const Capture& m_capture;
    const Peaks& m_peaks;
    const Progress& m_progress;
    StackOwners m_owners;
    CallModeller m_modeller;
    std::optional<ModulePaths> m_modules;
    absl::flat_hash_map<RowKey, std::size_t> m_rowsByKey;
    Nanos m_timeInOperators = 0;
    Nanos m_graphTime = 0;
    Nanos m_borrowedTimeWithoutShapes = 0;
    Nanos m_timeMatchedByCount = 0;
    std::set<std::tuple<std::string_view, bool, std::optional<Precision>>> m_seenPeaks;
    std::set<std::string> m_lackedPeaks;
};

Nanos p95OfCalls(const std::vector<CallTime>& calls)
{
    std::vector<Nanos> times;
    times.reserve(calls.size());
    for (const CallTime& call : calls)
        times.push_back(call.time);
    return timeSpreadOf(std::move(times)).value_or(TimeSpread()).p95;
}

} // namespace

OperatorGrouping operatorGroupingNamed(std::string_view name)
{
    const auto* found = std::ranges::find(kOperatorGroupingNames, name);
    return toId<OperatorGrouping>(found == kOperatorGroupingNames.end() ? 0 : found - kOperatorGroupingNames.begin());
}

OperatorListing::OperatorListing(std::shared_ptr<const Capture> listed, Filter part, OperatorGrouping by,
                                 const Peaks& peaks, const Progress& progress)
    : capture(std::move(listed))
    , filter(std::move(part))
    , grouping(by)
{
    OperatorRowBuilder builder(*this, peaks, progress);
    for (std::uint32_t rank = 0; rank < capture->ranks.size(); ++rank) {
        if (filter.rank.value_or(rank) == rank)
            builder.addRank(rank);
    }
    advice = builder.advice();
    for (OperatorRow& row : rows) {
        progress.throwIfCancelled();
        row.p95 = p95OfCalls(row.calls);
        // What a module's few calls happen to share is not the module's own.
        if (by == OperatorGrouping::Module)
            row.shapes = row.types = row.transfer = row.note = {};
    }
    std::ranges::stable_sort(rows, std::greater(),
                             [](const OperatorRow& row) { return std::pair(row.timeAboveRoofline(), row.time); });
}

} // namespace ringfire
