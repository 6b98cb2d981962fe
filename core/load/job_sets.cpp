#include "core/load/job_sets.h"

#include "core/load/folders.h"

#include <algorithm>
#include <utility>

namespace ringfire {
namespace {

/// Sets that were opened by different paths belong together only if they lie side by side.
bool areNeighbours(const FileGroup& a, const FileGroup& b)
{
    const std::filesystem::path first = folderAround(a);
    const std::filesystem::path second = folderAround(b);
    return a[0]->set == b[0]->set
        || std::max(std::ranges::distance(first), std::ranges::distance(second)) <= sharedDepth(first, second) + 1;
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

} // namespace

Evidence evidenceOf(const FileGroup& group)
{
    const ImportedFile& file = *group[0];
    if (holdsTimedEvents(file))
        return Evidence::Events;
    const Evidence declared = file.rank.format.evidence;
    return declared == Evidence::Events ? Evidence::Stacks : declared;
}

std::optional<int> worldSizeOf(const FileGroup& group)
{
    return std::ranges::max(group, {}, &ImportedFile::worldSize)->worldSize;
}

std::filesystem::path folderAround(const FileGroup& files)
{
    return folderAround(files, [](const ImportedFile* file) { return file->rank.file; });
}

bool holdsTimedEvents(const ImportedFile& file)
{
    return file.rank.format.evidence == Evidence::Events && file.rank.samples.empty();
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
                pairs.emplace_back(-sharedDepth(firstFolder, secondFolder), first, second);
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

} // namespace ringfire
