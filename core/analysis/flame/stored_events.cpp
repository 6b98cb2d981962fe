#include "core/analysis/flame/stored_events.h"

#include "core/analysis/metrics/declared_communication.h"
#include "core/base/memory_guard.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

/// About what an event takes in its columns.
constexpr std::size_t kBytesOfAnEvent = 32;

/// These are made of all ranks' events at once.
bool needsWholeJob(const ViewState& view, const SceneRequest& request)
{
    const bool restacks = request.stacks != StackOptions() || request.flame.frames == FrameView::Modules;
    const bool showsPath =
        request.metric == Metric::CriticalTime || (view.tab == Tab::Timeline && view.timeline.showsCriticalPath);
    return restacks || showsPath || !view.whatIfs.empty() || !declarationsOf(request.rules.get()).empty();
}

} // namespace

RankIndices storedRanksOf(const Capture& capture, std::optional<std::size_t> onlyRank)
{
    RankIndices ranks;
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
        if (onlyRank.value_or(rank) == rank && capture.ranks[rank].hasStoredEvents())
            ranks.push_back(rank);
    }
    return ranks;
}

RankIndices storedRanksNeededFor(const ViewState& view, const SceneRequest& request)
{
    if (!request.capture)
        return {};
    if (needsWholeJob(view, request))
        return storedRanksOf(*request.capture);
    switch (view.tab) {
    case Tab::Overview:
    case Tab::Flame:
    case Tab::Collectives:
    case Tab::Memory:
    case Tab::Steps:
    case Tab::Benchmark: return {};
    case Tab::Timeline:
    case Tab::Operators: return storedRanksOf(*request.capture, request.filter.rank);
    default: return storedRanksOf(*request.capture);
    }
}

std::shared_ptr<const Capture> withRestoredEvents(const std::shared_ptr<const Capture>& capture,
                                                  const RankIndices& ranks, Progress& progress)
{
    if (ranks.empty())
        return capture;
    const auto bytesOf = [&](std::size_t rank) { return capture->ranks[rank].eventCount() * kBytesOfAnEvent; };
    std::size_t bytes = 0;
    for (const std::size_t rank : ranks)
        bytes += bytesOf(rank);
    if (const std::optional<Bytes> left = memoryLeft(); left && std::cmp_greater(bytes, *left))
        throw Error(fmt::format("{}: the events of {} take about {}, and only {} of memory is free. Choose one rank",
                                printable(capture->name), formatCount(ranks.size(), "rank"),
                                formatWeight(static_cast<Bytes>(bytes), Unit::Size), formatWeight(*left, Unit::Size)));
    progress.bytesTotal += bytes;

    const auto copy = std::make_shared<Capture>(capture->withoutRanks());
    copy->ranks.resize(capture->ranks.size());
    parallelFor(copy->ranks.size(), usableCores(), [&](std::size_t rank) {
        progress.throwIfCancelled();
        copy->ranks[rank] = capture->ranks[rank];
        if (std::ranges::binary_search(ranks, rank)) {
            restoreEvents(copy->ranks[rank], progress);
            progress.bytesRead += bytesOf(rank);
        }
    });
    return copy;
}

} // namespace ringfire
