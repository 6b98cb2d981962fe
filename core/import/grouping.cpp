#include "core/import/grouping.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace ringfire {
namespace {

std::filesystem::path folderOf(const ImportedFile& file)
{
    std::error_code ignored;
    return std::filesystem::absolute(file.rank.file, ignored).lexically_normal().parent_path();
}

bool isDump(const ImportedFile& file)
{
    return file.format == "flight";
}

bool canJoin(const ImportedFile& file, const FileGroup& group)
{
    return std::ranges::all_of(group, [&](const ImportedFile* member) {
        if (!file.rank.number || !member->rank.number)
            return isDump(file) && isDump(*member) && folderOf(file) == folderOf(*member);
        return file.rank.number != member->rank.number && file.format == member->format
            && (!file.worldSize || !member->worldSize || file.worldSize == member->worldSize);
    });
}

bool sameSteps(const ImportedFile& a, const ImportedFile& b)
{
    return std::ranges::equal(a.rank.steps, b.rank.steps, {}, &Step::number, &Step::number);
}

/// Adds `files` to the first group that has room for all of them, preferring one of the same steps.
void place(const FileGroup& files, std::vector<FileGroup>& groups)
{
    FileGroup* chosen = nullptr;
    for (FileGroup& group : groups) {
        const bool fits = std::ranges::all_of(files, [&](const ImportedFile* file) { return canJoin(*file, group); });
        if (fits && (!chosen || (!sameSteps(*chosen->front(), *files[0]) && sameSteps(*group[0], *files[0]))))
            chosen = &group;
    }
    FileGroup& group = chosen ? *chosen : groups.emplace_back();
    group.insert(group.end(), files.begin(), files.end());
}

/// Bare numbers in the names of a folder's files are ranks only if they run from 0 without a gap.
void adoptNumbersInNames(const std::vector<ImportedFile*>& files)
{
    std::map<std::pair<std::filesystem::path, std::string_view>, std::map<int, FileGroup>> numbered;
    for (ImportedFile* file : files) {
        if (file->numberInName && !isDump(*file))
            numbered[{folderOf(*file), file->format}][*file->numberInName].push_back(file);
    }
    for (const auto& [where, byNumber] : numbered) {
        const FileGroup& last = byNumber.rbegin()->second;
        if (std::cmp_not_equal(byNumber.rbegin()->first + 1, byNumber.size())
            || !sameSteps(*last[0], *byNumber.begin()->second[0]))
            continue;
        for (const auto& [number, group] : byNumber) {
            for (ImportedFile* file : group)
                file->rank.number = number;
        }
    }
}

std::vector<std::string> digitRunsOf(const ImportedFile& file)
{
    std::vector<std::string> runs;
    bool inRun = false;
    for (const char c : baseName(file.rank.file)) {
        if (isDigit(c))
            (inRun ? runs.back() : runs.emplace_back()) += c;
        inRun = isDigit(c);
    }
    return runs;
}

/// For each file, the one number in which the names differ. Nothing if there are several, or it is too large a rank.
std::vector<int> differingNumbers(const FileGroup& files)
{
    constexpr std::size_t kRankDigits = 6;
    const std::vector<std::string> first = digitRunsOf(*files[0]);
    std::optional<std::size_t> differing;
    for (const ImportedFile* file : files) {
        const std::vector<std::string> runs = digitRunsOf(*file);
        if (runs.size() != first.size())
            return {};
        for (std::size_t i = 0; i < runs.size(); ++i) {
            if (runs[i] != first[i] && std::exchange(differing, i).value_or(i) != i)
                return {};
        }
    }
    if (!differing)
        return {};
    std::vector<int> numbers;
    numbers.reserve(files.size());
    for (const ImportedFile* file : files) {
        const std::string run = digitRunsOf(*file)[*differing];
        if (run.size() > kRankDigits)
            return {};
        numbers.push_back(parseInteger<int>(run).value_or(0));
    }
    return numbers;
}

/// A dump's name is any prefix and its rank. Ranks that died write none, so there may be gaps.
void numberDumps(const std::vector<ImportedFile*>& files)
{
    std::map<std::filesystem::path, FileGroup> byFolder;
    for (ImportedFile* file : files) {
        if (isDump(*file))
            byFolder[folderOf(*file)].push_back(file);
    }
    for (const auto& [folder, dumps] : byFolder) {
        const std::vector<int> numbers = differingNumbers(dumps);
        for (std::size_t i = 0; i < dumps.size(); ++i) {
            if (!dumps[i]->rank.number)
                dumps[i]->rank.number = numbers.empty() ? dumps[i]->numberInName : numbers[i];
        }
    }
}

std::optional<Problem> mismatchIn(const FileGroup& group, const std::string& name)
{
    for (const ImportedFile* file : group) {
        const bool sameWorld = file->worldSize == group[0]->worldSize;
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

std::string nameOf(const FileGroup& group)
{
    if (group.size() == 1)
        return printable(baseName(group[0]->rank.file));
    std::filesystem::path common = folderOf(*group[0]);
    for (const ImportedFile* file : group) {
        while (common.has_relative_path() && !(folderOf(*file).string() + '/').starts_with(common.string() + '/'))
            common = common.parent_path();
    }
    return printable(common.has_filename() ? common.filename().string() : common.string());
}

} // namespace

std::vector<FileGroup> groupRanks(const std::vector<ImportedFile*>& files)
{
    adoptNumbersInNames(files);
    numberDumps(files);
    // Folder by folder first, so that two runs side by side never trade ranks.
    std::vector<std::filesystem::path> folders;
    std::map<std::filesystem::path, std::vector<FileGroup>> byFolder;
    for (ImportedFile* file : files) {
        const auto [entry, added] = byFolder.try_emplace(folderOf(*file));
        if (added)
            folders.push_back(entry->first);
        place({file}, entry->second);
    }
    std::vector<FileGroup> groups;
    for (const auto& folder : folders) {
        for (const FileGroup& group : byFolder[folder])
            place(group, groups);
    }
    for (FileGroup& group : groups)
        std::ranges::stable_sort(group, {}, [](const ImportedFile* file) { return file->rank.number; });
    return groups;
}

Capture mergeRanks(const FileGroup& group, const Progress& progress)
{
    Capture capture;
    capture.name = nameOf(group);
    if (const auto mismatch = mismatchIn(group, capture.name))
        capture.problems.push_back(*mismatch);
    capture.worldSize = group[0]->worldSize;
    TreeBuilder tree;
    std::vector<std::vector<NodeId>> mergedIds;
    for (const ImportedFile* file : group) {
        std::vector<FrameId> frames(file->frames.size(), kRootFrame);
        std::vector<NodeId>& nodes = mergedIds.emplace_back(file->tree.size(), kRootNode);
        for (std::size_t index = 1; index < nodes.size(); ++index) {
            progress.throwIfCancelled(index);
            const auto node = toId<NodeId>(index);
            FrameId& frame = frames[toIndex(file->tree.frame(node))];
            if (frame == kRootFrame)
                frame = capture.frames.intern(file->frames[file->tree.frame(node)]);
            nodes[index] = tree.child(nodes[toIndex(file->tree.parent(node))], frame);
        }
    }
    TreeBuilder::Finished finished = tree.finish();
    capture.tree = std::move(finished.tree);
    for (std::size_t i = 0; i < group.size(); ++i) {
        progress.throwIfCancelled();
        for (NodeId& node : mergedIds[i])
            node = finished.newIds[toIndex(node)];
        std::ranges::move(group[i]->problems.list(group[i]->rank.file), std::back_inserter(capture.problems));
        capture.ranks.emplace_back(std::move(group[i]->rank)).renumberNodes(mergedIds[i]);
    }
    if (const auto world = group[0]->worldSize; world && group.size() > 1 && std::cmp_less(group.size(), *world))
        capture.problems.push_back(
            {ProblemKind::MissingRanks, capture.name, 1, {}, fmt::format("{} of {}", group.size(), *world)});
    return capture;
}

} // namespace ringfire
