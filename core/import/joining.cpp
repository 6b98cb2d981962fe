#include "core/import/joining.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ringfire {
namespace {

/// What a format brings to a job, which has room for one of each.
enum class Evidence : std::uint8_t { Events, Memory, Stacks, Dump };
constexpr std::array<std::string_view, 4> kEvidenceNames{"traces", "snapshots", "stacks", "dumps"};

Evidence evidenceOf(const FileGroup& group)
{
    const ImportedFile& file = *group[0];
    if (holdsTimedEvents(file))
        return Evidence::Events;
    return isDump(file) ? Evidence::Dump : file.format == "snapshot" ? Evidence::Memory : Evidence::Stacks;
}

bool holdsEvidence(const JobFiles& job, Evidence evidence)
{
    return std::ranges::count(job, evidence, evidenceOf) > 0;
}

std::optional<int> worldSizeOf(const FileGroup& group)
{
    return std::ranges::max(group, {}, &ImportedFile::worldSize)->worldSize;
}

std::filesystem::path sharedFolder(const std::filesystem::path& a, const std::filesystem::path& b)
{
    std::filesystem::path shared;
    for (auto part = a.begin(), end = std::ranges::mismatch(a, b).in1; part != end; ++part)
        shared /= *part;
    return shared;
}

std::filesystem::path folderAround(const FileGroup& files)
{
    std::filesystem::path folder = folderOf(*files[0]);
    for (const ImportedFile* file : files)
        folder = sharedFolder(folder, folderOf(*file));
    return folder;
}

/// Sets that were opened by different paths belong together only if they lie side by side.
bool areNeighbours(const FileGroup& a, const FileGroup& b)
{
    const std::filesystem::path first = folderAround(a);
    const std::filesystem::path second = folderAround(b);
    return a[0]->source == b[0]->source
        || std::max(std::ranges::distance(first), std::ranges::distance(second))
        <= std::ranges::distance(sharedFolder(first, second)) + 1;
}

bool canShareJob(const FileGroup& a, const FileGroup& b)
{
    const auto isBeyond = [](const FileGroup& group, const FileGroup& other) {
        // A dump knows only the groups that its rank has used.
        const std::optional<int> world = isDump(*other[0]) ? std::nullopt : worldSizeOf(other);
        return world && (worldSizeOf(group) > world || group.back()->rank.number >= world);
    };
    return evidenceOf(a) != evidenceOf(b) && !isBeyond(a, b) && !isBeyond(b, a) && areNeighbours(a, b);
}

/// Nothing ties a file of no rank to a job but its being the only one of its kind in the folder that was opened.
/// Stacks of no rank are as likely an export of the job's own flame graph.
bool mayJoinOthers(const FileGroup& group, std::size_t groupsOfItsKind)
{
    return group.back()->rank.number
        || (group[0]->foundInFolder && groupsOfItsKind == 1 && evidenceOf(group) != Evidence::Stacks);
}

std::optional<Problem> mismatchIn(const FileGroup& group, const std::string& name)
{
    for (const ImportedFile* file : group) {
        const bool sameWorld = isDump(*file) || file->worldSize == group[0]->worldSize;
        if (!sameWorld || !sameSteps(*file, *group[0]))
            return Problem{ProblemKind::MismatchedRanks,
                           name,
                           1,
                           {},
                           fmt::format("{} and {} differ in {}", group[0]->rank.label(), file->rank.label(),
                                       sameWorld ? "their steps" : "world size")};
    }
    return std::nullopt;
}

std::string nameOf(const FileGroup& files)
{
    if (std::ranges::all_of(files, [&](const ImportedFile* file) { return file->rank.file == files[0]->rank.file; }))
        return printable(baseName(files[0]->rank.file));
    const std::filesystem::path folder = folderAround(files);
    return printable(folder.has_filename() ? folder.filename().string() : folder.string());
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
        const std::vector<NodeId> nodes = merger.nodesOf(file->pooled);
        file->rank.renumberNodes(nodes);
        if (file->foldedRows) {
            for (Sample& row : *file->foldedRows)
                row.node = nodes[toIndex(row.node)];
        }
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

bool holdsTimedEvents(const ImportedFile& file)
{
    return !isDump(file) && file.format != "snapshot" && file.rank.samples.empty();
}

std::vector<JobFiles> joinFormats(const std::vector<FileGroup>& groups)
{
    std::map<Evidence, std::size_t> counts;
    for (const FileGroup& group : groups)
        ++counts[evidenceOf(group)];
    std::vector<JobFiles> jobs;
    std::vector<std::size_t> jobOf;
    std::vector<std::pair<std::size_t, std::filesystem::path>> joiners;
    jobs.reserve(groups.size());
    jobOf.reserve(groups.size());
    for (const FileGroup& group : groups) {
        if (mayJoinOthers(group, counts[evidenceOf(group)]))
            joiners.emplace_back(jobs.size(), folderAround(group));
        jobOf.push_back(jobs.size());
        jobs.push_back({group});
    }

    // The nearest folders first, so that two runs side by side never trade files.
    std::vector<std::tuple<std::ptrdiff_t, std::size_t, std::size_t>> pairs;
    for (const auto& [first, firstFolder] : joiners) {
        for (const auto& [second, secondFolder] : joiners) {
            if (first < second && evidenceOf(groups[first]) != evidenceOf(groups[second]))
                pairs.emplace_back(-std::ranges::distance(sharedFolder(firstFolder, secondFolder)), first, second);
        }
    }
    std::ranges::sort(pairs);
    for (const auto& [nearness, first, second] : pairs) {
        const std::size_t kept = std::min(jobOf[first], jobOf[second]);
        const std::size_t ended = std::max(jobOf[first], jobOf[second]);
        const auto fits = [&](const FileGroup& a) {
            return std::ranges::all_of(jobs[kept], [&](const FileGroup& b) { return canShareJob(a, b); });
        };
        if (!std::ranges::all_of(jobs[ended], fits))
            continue;
        std::ranges::copy(std::exchange(jobs[ended], {}), std::back_inserter(jobs[kept]));
        std::ranges::replace(jobOf, ended, kept);
    }
    std::erase(jobs, JobFiles());
    for (JobFiles& job : jobs)
        std::ranges::sort(job, {}, evidenceOf);
    return jobs;
}

Capture mergeJob(const JobFiles& job, const StackPool& pool, const Progress& progress)
{
    Capture capture;
    FileGroup files;
    std::vector<Evidence> evidence;
    evidence.reserve(job.size());
    for (const FileGroup& group : job) {
        files.insert(files.end(), group.begin(), group.end());
        evidence.push_back(evidenceOf(group));
        capture.worldSize = std::max(capture.worldSize, worldSizeOf(group));
    }
    capture.name = nameOf(files);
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
            const bool ousts = evidence[i] == Evidence::Stacks && holdsEvidence(job, Evidence::Dump);
            capture.problems.push_back({ProblemKind::MissingRanks,
                                        capture.name,
                                        1,
                                        {},
                                        fmt::format("{}{} of {}{}", kind, job[i].size(), world,
                                                    ousts ? ", in place of those of all dumps" : "")});
        }
    }
    return capture;
}

} // namespace ringfire
