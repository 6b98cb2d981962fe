#include "core/load/capture_builder.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/word_lists.h"
#include "core/load/file_times.h"
#include "core/load/folders.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>

namespace ringfire {
namespace {

constexpr std::array<std::string_view, 4> kEvidenceNames{"traces", "snapshots", "stacks", "dumps"};

bool holdsEvidence(const JobFiles& job, Evidence evidence)
{
    return std::ranges::count(job, evidence, evidenceOf) > 0;
}

std::optional<Problem> mismatchIn(const FileGroup& group, const std::string& name)
{
    const std::optional<TimeRange> times = recordedTimesOf(*group[0]);
    for (const ImportedFile* file : std::span(group).subspan(1)) {
        std::string difference;
        if (!isDump(*file) && file->worldSize != group[0]->worldSize)
            difference = "differ in world size";
        else if (!sameSteps(*file, *group[0]))
            difference = "differ in their steps";
        else if (const Nanos gap = gapBetween(times, recordedTimesOf(*file)); gap > kMostClockSkew)
            difference = fmt::format("lie {} apart by their clocks", formatTime(gap));
        else
            continue;
        return Problem{ProblemKind::MismatchedRanks,
                       name,
                       1,
                       {},
                       fmt::format("{} and {} {}", group[0]->rank.label(), file->rank.label(), difference)};
    }
    return std::nullopt;
}

FileGroup filesOfJob(const JobFiles& job)
{
    FileGroup files;
    for (const FileGroup& group : job)
        files.insert(files.end(), group.begin(), group.end());
    return files;
}

/// Gives `capture` the frames and stacks of all files, and points their rows at these.
void mergeTrees(const FileGroup& files, const StackPool& pool, const Progress& progress, Capture& capture)
{
    StackPool::Merger merger(pool, capture.frames);
    for (const ImportedFile* file : files)
        merger.add(file->pooled, progress);
    capture.tree = merger.finish();
    for (ImportedFile* file : files) {
        progress.throwIfCancelled();
        file->rank.renumberNodes(merger.nodesOf(file->pooled));
    }
}

/// Rows that another format has too would count twice. This goes by the job, so that all ranks are weighed alike.
void dropRepeatedRows(const JobFiles& job)
{
    const bool hasEvents = holdsEvidence(job, Evidence::Events);
    const bool hasStacks = holdsEvidence(job, Evidence::Stacks);
    for (const FileGroup& group : job) {
        const Evidence evidence = evidenceOf(group);
        for (ImportedFile* file : group) {
            if (hasEvents && evidence != Evidence::Events) {
                file->rank.threads = {};
                file->rank.collectives = {};
            }
            if (hasStacks && evidence == Evidence::Dump)
                file->rank.samples = {};
        }
    }
}

/// A snapshot's times count from the epoch, and must meet the steps of the rank's trace.
void moveToClock(RankMemory& memory, Nanos clockBase)
{
    const auto shift = [&](Nanos& time) {
        if (Nanos moved = 0; time != INT64_MIN && time != INT64_MAX && !__builtin_sub_overflow(time, clockBase, &moved))
            time = moved;
    };
    for (DeviceMemory& device : memory.devices)
        std::ranges::for_each(device.times, shift);
    for (MemoryAnnotation& annotation : memory.annotations) {
        shift(annotation.range.start);
        shift(annotation.range.end);
    }
}

void absorbRank(Rank& rank, Rank& other)
{
    rank.otherFiles.push_back(other.file);
    if (!rank.number)
        rank.number = other.number;
    if (rank.host.empty())
        rank.host = other.host;
    if (rank.gpu.empty())
        rank.gpu = other.gpu;
    if (!other.memory.devices.empty()) {
        rank.memory = std::move(other.memory);
        moveToClock(rank.memory, rank.clockBase);
    }
    if (!other.threads.empty())
        rank.threads = std::move(other.threads);
    if (!other.samples.empty())
        rank.samples = std::move(other.samples);
    if (!other.collectives.calls.empty() || !other.collectives.groups.empty())
        rank.collectives = std::move(other.collectives);
    if (other.flight)
        rank.flight = std::move(other.flight);
}

/// ", without ranks 2 and 6". Empty if some file's rank is unknown.
std::string wordsOnAbsentRanks(const FileGroup& group, std::int64_t world)
{
    std::vector<int> present;
    for (const ImportedFile* file : group) {
        if (!file->rank.number || *file->rank.number >= world || world > limits::kMostRanks)
            return {};
        present.push_back(*file->rank.number);
    }
    std::vector<int> absent;
    std::ranges::sort(present);
    std::ranges::set_difference(std::views::iota(0, static_cast<int>(world)), present, std::back_inserter(absent));
    return ", without " + describeRanks(std::move(absent));
}

std::vector<Rank> takeRanks(const FileGroup& files, bool isOneProcess)
{
    std::vector<Rank> ranks;
    std::map<int, std::size_t> places;
    for (ImportedFile* file : files) {
        const std::optional<int> number = isOneProcess ? 0 : file->rank.number;
        const std::size_t place = number ? places.try_emplace(*number, ranks.size()).first->second : ranks.size();
        if (place < ranks.size())
            absorbRank(ranks[place], file->rank);
        else
            ranks.push_back(std::move(file->rank));
    }
    std::ranges::stable_sort(ranks, {}, [](const Rank& rank) { return rank.number.value_or(INT32_MAX); });
    return ranks;
}

} // namespace

std::vector<std::string> captureNamesOf(const std::vector<JobFiles>& jobs)
{
    std::map<std::filesystem::path, std::size_t> jobsByFolder;
    for (const JobFiles& job : jobs)
        ++jobsByFolder[folderAround(filesOfJob(job))];
    std::vector<std::string> names;
    names.reserve(jobs.size());
    for (const JobFiles& job : jobs) {
        const FileGroup files = filesOfJob(job);
        const ImportedFile& first = *files[0];
        const std::filesystem::path folder = folderAround(files);
        const bool isOneFile =
            std::ranges::all_of(files, [&](const ImportedFile* file) { return file->rank.file == first.rank.file; });
        const bool standsForFolder = first.foundInFolder && jobsByFolder[folder] == 1;
        names.push_back(isOneFile && !standsForFolder ? printable(baseName(first.rank.file)) : captureNameOf(folder));
    }
    return names;
}

Capture mergeJob(const JobFiles& job, std::string name, const StackPool& pool, const Progress& progress)
{
    Capture capture{.name = std::move(name)};
    const FileGroup files = filesOfJob(job);
    std::vector<Evidence> evidence;
    evidence.reserve(job.size());
    for (const FileGroup& group : job) {
        evidence.push_back(evidenceOf(group));
        capture.worldSize = std::max(capture.worldSize, worldSizeOf(group));
    }
    for (const FileGroup& group : job) {
        if (const auto mismatch = mismatchIn(group, capture.name))
            capture.problems.push_back(*mismatch);
    }
    std::optional<int> highest;
    bool differ = false;
    for (const ImportedFile* file : files) {
        std::ranges::move(file->problems.list(file->rank.file), std::back_inserter(capture.problems));
        differ = differ || (highest && file->rank.number && highest != file->rank.number);
        highest = std::max(highest, file->rank.number);
    }
    dropRepeatedRows(job);
    mergeTrees(files, pool, progress, capture);
    capture.ranks = takeRanks(files, files.size() == job.size() && !differ);

    const auto numbered =
        std::ranges::count_if(capture.ranks, [](const Rank& rank) { return rank.number.has_value(); });
    const std::int64_t world = std::max<std::int64_t>(capture.worldSize.value_or(0), numbered);
    for (std::size_t i = 0; i < job.size() && capture.ranks.size() > 1; ++i) {
        if (std::cmp_less(job[i].size(), world)) {
            const std::string kind = job.size() > 1 ? fmt::format("{} of ", kEvidenceNames[toIndex(evidence[i])]) : "";
            const bool hidesDumps = evidence[i] == Evidence::Stacks && holdsEvidence(job, Evidence::Dump);
            capture.problems.push_back(
                {ProblemKind::MissingRanks,
                 capture.name,
                 1,
                 {},
                 fmt::format("{}{} of {}{}{}", kind, job[i].size(), world, wordsOnAbsentRanks(job[i], world),
                             hidesDumps ? ". Their stacks are shown in place of those in the Flight Recorder dumps"
                                        : "")});
        }
    }
    return capture;
}

} // namespace ringfire
