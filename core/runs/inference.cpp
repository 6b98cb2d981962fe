#include "core/runs/inference.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ringfire {
namespace {

/// The size over that of the count, which is the number of ranks where each has a chunk.
std::optional<int> chunksIn(const TableClues& clues)
{
    const Bytes chunk = clues.count * benchmarkTypeSize(clues.dtype).value_or(0);
    if (chunk <= 0 || clues.bytes % chunk != 0 || clues.bytes / chunk > kMostRecordedRanks)
        return std::nullopt;
    return static_cast<int>(clues.bytes / chunk);
}

/// Whether the printed bus bandwidth is that of this collective, as far as the digits go.
bool bandwidthFits(const TableClues& clues, CollectiveKind kind, int ranks, double share)
{
    const double expected = static_cast<double>(clues.bytes) / clues.nanos * busFactor(kind, ranks);
    return std::abs(expected - clues.busBandwidth) <= 0.006 + expected * (share + 50 / clues.nanos);
}

bool cluesAllow(const TableClues& clues, CollectiveKind kind, std::optional<int> ranks)
{
    using enum CollectiveKind;
    const bool rooted = kind == Broadcast || kind == Reduce || kind == Gather || kind == Scatter;
    const bool reduces = kind == AllReduce || kind == ReduceScatter || kind == Reduce;
    const bool uncheckable = kind == AllToAll || kind == SendRecv;
    if (rooted != clues.rooted || (kind != SendRecv && reduces != clues.reduces))
        return false;
    // Before August 2022 the column was blank for an all-to-all, and absent for an all-gather.
    if ((clues.blankReduction && kind == AllGather) || (clues.noReduction && kind == AllToAll))
        return false;
    if (clues.checked && clues.checkedInPlace == uncheckable)
        return false;
    const std::optional<int> chunks = chunksIn(clues);
    if (chunks && ranks != 1 && hasChunkPerRank(kind) != (*chunks > 1))
        return false;
    if (!ranks && (kind == AllReduce || hasChunkPerRank(kind)))
        return true;
    return bandwidthFits(clues, kind, ranks.value_or(2), 0.01);
}

std::optional<int> ranksFromClues(const TableClues& clues, CollectiveKind kind)
{
    if (hasChunkPerRank(kind))
        return chunksIn(clues);
    const double factor = clues.busBandwidth * clues.nanos / static_cast<double>(clues.bytes);
    if (kind != CollectiveKind::AllReduce || factor > 1.9999)
        return std::nullopt;
    const int ranks = std::max(1, static_cast<int>(std::lround(2 / (2 - factor))));
    const auto fits = [&](int count) { return count > 0 && bandwidthFits(clues, kind, count, 3e-5); };
    return fits(ranks) && !fits(ranks - 1) && !fits(ranks + 1) ? std::optional(ranks) : std::nullopt;
}

/// Whether the figures are those of more ranks than the run has.
bool needsMoreRanks(const TableClues& clues, const RecordedRun& run)
{
    if (const std::optional<int> chunks = chunksIn(clues); chunks > 1)
        return *chunks > *run.ranks;
    // Of the collectives without chunks, only an all-reduce has a factor that depends on the ranks.
    const double factor = clues.busBandwidth * clues.nanos / static_cast<double>(clues.bytes);
    const bool isAllReduce = run.kindInFile ? run.kind == CollectiveKind::AllReduce : clues.reduces && factor > 1.2;
    return isAllReduce && factor < 2.02 && factor > busFactor(CollectiveKind::AllReduce, *run.ranks)
        && !bandwidthFits(clues, CollectiveKind::AllReduce, *run.ranks, 0.002);
}

void forgetPlacement(RecordedRun& run)
{
    run.devices.clear();
    run.nodes.reset();
    run.groupCount.reset();
    run.sharesGpus = false;
    run.notes.emplace_back("Its list of devices is incomplete.");
}

/// The one collective that a file's name spells.
std::optional<CollectiveKind> kindInName(std::string_view fileName)
{
    using enum CollectiveKind;
    std::string name = lowerCase(fileName);
    std::erase_if(name, [](char c) { return c == '_' || c == '-' || c == ' '; });
    name = replaceAll(name, "all2all", "alltoall");
    std::vector<CollectiveKind> found;
    // Those whose names hold another's come first.
    for (const auto kind :
         {ReduceScatter, AllReduce, AllGather, AllToAll, Broadcast, SendRecv, Reduce, Gather, Scatter}) {
        if (const std::string word = replaceAll(collectiveName(kind), "_", ""); contains(name, word)) {
            found.push_back(kind);
            name = replaceAll(name, word, " ");
        }
    }
    return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

} // namespace

void noteAverage(RecordedRun& run, int average)
{
    constexpr std::array kWhose{"first", "", "fastest", "slowest"}; // by Average
    if (average >= 0 && average < std::ssize(kWhose) && average != static_cast<int>(Average::Mean))
        run.notes.push_back(fmt::format("Its times are those of the {} rank (-a {}), and not the mean over the ranks.",
                                        kWhose[static_cast<std::size_t>(average)], average));
}

void placeRun(RecordedRun& run, const std::vector<ListedDevice>& listed, int ranksEach)
{
    if (listed.empty() || ranksEach < 1)
        return;
    std::set<std::string_view> groups;
    std::vector<RecordedDevice> firstGroup;
    std::int64_t highest = 0;
    for (const ListedDevice& line : listed) {
        groups.insert(line.group);
        highest = std::max<std::int64_t>(highest, line.device.rank);
        run.devices.push_back(line.device);
        if (line.group == listed[0].group)
            firstGroup.push_back(line.device);
    }
    const std::int64_t all = std::max(highest + ranksEach, std::ssize(listed) * ranksEach);
    const bool hasGaps = all > std::ssize(listed) * ranksEach;
    if (hasGaps || all > kMostRecordedRanks) {
        forgetPlacement(run);
        // Ranks are numbered across all groups.
        if (groups.size() == 1 && listed[0].group.find_first_not_of('0') == std::string::npos
            && all <= kMostRecordedRanks)
            run.ranks = static_cast<int>(all);
        run.ranksInferred = run.ranks.has_value();
        return;
    }
    run.ranks = static_cast<int>(firstGroup.size()) * ranksEach;
    run.groupCount = static_cast<int>(groups.size());
    if (const std::size_t hosts = hostsOf(firstGroup).size(); hosts > 0)
        run.nodes = static_cast<int>(hosts);
}

void inferRun(RecordedRun& run, const std::optional<TableClues>& clues, const KindHints& hints)
{
    const bool listsDevices = run.ranks.has_value();
    if (run.ranks && clues && needsMoreRanks(*clues, run)) {
        if (!run.ranksInferred)
            forgetPlacement(run);
        run.ranks.reset();
    }
    if (!run.kindInFile) {
        std::vector<CollectiveKind> all(static_cast<std::size_t>(CollectiveKind::Barrier));
        for (std::size_t i = 0; i < all.size(); ++i)
            all[i] = static_cast<CollectiveKind>(i);
        std::vector<CollectiveKind> possible = all;
        std::erase_if(possible, [&](CollectiveKind kind) { return clues && !cluesAllow(*clues, kind, run.ranks); });
        if (possible.empty())
            possible = all;
        const std::optional<CollectiveKind> named = kindInName(hints.fileName);
        if (possible.size() == 1)
            run.kind = possible[0];
        else if (named && std::ranges::count(possible, *named) > 0)
            run.kind = named;
        if (hints.asked) {
            run.kind = hints.asked;
            if (std::ranges::count(possible, *run.kind) == 0)
                run.notes.push_back(fmt::format("It is read as {} as asked, though it does not look like one.",
                                                collectiveName(*run.kind)));
        } else if (run.kind) {
            run.notes.push_back(fmt::format("The log does not name its collective. It is assumed to be {}, from {}.",
                                            collectiveName(*run.kind),
                                            possible.size() == 1 ? "its columns and bandwidths" : "the file's name"));
        } else {
            run.possibleKinds = std::move(possible);
        }
    }
    if (!run.ranks && clues) {
        run.ranks = run.kind       ? ranksFromClues(*clues, *run.kind)
            : chunksIn(*clues) > 1 ? chunksIn(*clues)
                                   : std::nullopt;
        run.ranksInferred = run.ranks.has_value();
        if (run.ranks)
            run.notes.push_back(fmt::format("{}Its figures are those of {}.",
                                            listsDevices ? "" : "The log lists no devices. ",
                                            formatCount(static_cast<std::size_t>(*run.ranks), "rank")));
    }
}

} // namespace ringfire
