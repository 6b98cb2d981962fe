#include "core/load/rank_sets.h"

#include "core/base/text.h"
#include "core/load/file_times.h"
#include "core/load/folders.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace ringfire {
namespace {

/// Files that stay together, and what tells which recording they are of.
struct Piece {
    FileGroup files;
    std::optional<TimeRange> times; ///< of the first
    std::size_t recordings = 0; ///< how many pieces of its format hold the rank of its first file
    std::size_t mostRecordings = 0; ///< the same for the rank that most of them hold
};

void countRecordings(std::vector<Piece>& pieces)
{
    std::map<std::string_view, std::map<int, std::size_t>> byRank;
    std::map<std::string_view, std::size_t> most;
    for (const Piece& piece : pieces) {
        for (const ImportedFile* file : piece.files) {
            if (!file->rank.number)
                continue;
            const std::string_view format = file->rank.format.name;
            const std::size_t count = ++byRank[format][*file->rank.number];
            most[format] = std::max(most[format], count);
        }
    }
    for (Piece& piece : pieces) {
        const Rank& first = piece.files[0]->rank;
        piece.recordings = first.number ? byRank[first.format.name][*first.number] : 0;
        piece.mostRecordings = most[first.format.name];
    }
}

bool shareNoStep(const Rank& a, const Rank& b)
{
    if (!a.hasProfilerSteps() || !b.hasProfilerSteps())
        return false;
    return a.steps.back().number < b.steps.front().number || b.steps.back().number < a.steps.front().number;
}

/// Where some rank was recorded twice, steps or times alone tell recordings apart. Elsewhere a wrong clock or an odd
/// count of steps is the likelier cause, so it takes both, or times by one clock.
bool areOfDifferentRecordings(const Piece& piece, const Rank& other, std::optional<TimeRange> otherTimes)
{
    constexpr Nanos kMostGapOnOneHost = 1'000'000'000;
    const Rank& rank = piece.files[0]->rank;
    const bool shareHost = !rank.host.empty() && rank.host == other.host;
    const Nanos gap = gapBetween(piece.times, otherTimes);
    if (piece.mostRecordings > 1)
        return shareNoStep(rank, other) || gap > (shareHost ? kMostGapOnOneHost : kMostClockSkew);
    return gap > kMostClockSkew && (shareHost || shareNoStep(rank, other));
}

/// Files of one format, and all that decides whether another can join them, so that none is looked at twice.
class GrowingGroup {
public:
    explicit GrowingGroup(const Piece& first)
        : m_times(first.times)
    {
        add(first);
    }

    [[nodiscard]] Piece piece() const { return {m_files, m_times}; }

    /// The lower, the better it fits; nothing if it does not. A rank that lacks no recording goes by their order,
    /// which no skew of clocks upsets, and any other by the nearest end.
    [[nodiscard]] std::optional<std::pair<bool, Nanos>> misfitOf(const Piece& piece) const
    {
        if (areOfDifferentRecordings(piece, m_files[0]->rank, m_times)
            || !std::ranges::all_of(piece.files, [&](const ImportedFile* file) { return admits(*file); }))
            return std::nullopt;
        const bool goesByTime = piece.recordings < piece.mostRecordings && piece.times && m_times;
        return std::pair(!sameSteps(*m_files[0], *piece.files[0]),
                         goesByTime ? std::abs(piece.times->end - m_times->end) : 0);
    }

    void add(const Piece& piece)
    {
        for (ImportedFile* file : piece.files)
            add(file);
    }

private:
    [[nodiscard]] bool admits(const ImportedFile& file) const
    {
        if (file.rank.format != m_files[0]->rank.format || (file.rank.number && m_numbers.contains(*file.rank.number)))
            return false;
        const auto holdsOnly = [](const auto& values, const auto& value) {
            return values.size() == values.count(value);
        };
        if (isDump(file))
            return holdsOnly(file.rank.number ? m_foldersOfUnnumbered : m_folders, folderOf(file));
        return file.rank.number && m_foldersOfUnnumbered.empty()
            && (!file.worldSize || holdsOnly(m_worldSizes, *file.worldSize));
    }

    void add(ImportedFile* file)
    {
        m_files.push_back(file);
        m_folders.insert(folderOf(*file));
        if (file->rank.number)
            m_numbers.insert(*file->rank.number);
        else
            m_foldersOfUnnumbered.insert(folderOf(*file));
        if (file->worldSize)
            m_worldSizes.insert(*file->worldSize);
    }

    FileGroup m_files;
    std::optional<TimeRange> m_times; ///< of the first
    std::set<int> m_numbers;
    std::set<int> m_worldSizes;
    std::set<std::filesystem::path> m_folders;
    std::set<std::filesystem::path> m_foldersOfUnnumbered;
};

/// Adds each piece to the first of the groups that it fits best. The ranks with the most recordings go first, so that
/// the group of each recording is there when a rank that lacks some must choose.
std::vector<Piece> joinPieces(std::vector<Piece> pieces)
{
    countRecordings(pieces);
    std::ranges::stable_sort(pieces, std::greater(),
                             [](const Piece& piece) { return isDump(*piece.files[0]) ? 0 : piece.recordings; });
    std::vector<GrowingGroup> groups;
    for (const Piece& piece : pieces) {
        GrowingGroup* chosen = nullptr;
        std::pair<bool, Nanos> least;
        for (GrowingGroup& group : groups) {
            if (const auto misfit = group.misfitOf(piece); misfit && (!chosen || *misfit < least)) {
                chosen = &group;
                least = *misfit;
            }
        }
        if (chosen)
            chosen->add(piece);
        else
            groups.emplace_back(piece);
    }
    std::vector<Piece> joined(groups.size());
    std::ranges::transform(groups, joined.begin(), &GrowingGroup::piece);
    return joined;
}

/// Bare numbers in the names of a folder's files are ranks only if they run from 0 without a gap, and the files were
/// recorded side by side.
void adoptNumbersInNames(const std::vector<ImportedFile*>& files)
{
    std::map<std::pair<std::filesystem::path, std::string_view>, std::map<int, FileGroup>> numbered;
    for (ImportedFile* file : files) {
        if (file->numberInName && !isDump(*file))
            numbered[{folderOf(*file), file->rank.format.name}][*file->numberInName].push_back(file);
    }
    for (const auto& [where, byNumber] : numbered) {
        std::vector<const ImportedFile*> firsts;
        firsts.reserve(byNumber.size());
        for (const auto& [number, group] : byNumber)
            firsts.push_back(group[0]);
        if (std::cmp_not_equal(byNumber.rbegin()->first + 1, byNumber.size())
            || !sameSteps(*firsts.back(), *firsts.front()) || followInTime(firsts))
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
            if (runs[i] == first[i])
                continue;
            if (differing && differing != i)
                return {};
            differing = i;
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

/// The files as they lie on the disk: the processes of one export stay together.
std::vector<FileGroup> byPath(const std::vector<ImportedFile*>& files)
{
    std::vector<FileGroup> paths;
    for (ImportedFile* file : files) {
        if (paths.empty() || paths.back()[0]->rank.file != file->rank.file)
            paths.emplace_back();
        paths.back().push_back(file);
    }
    return paths;
}

/// Since the epoch.
TimeRange activeTimesOf(const FileGroup& processes)
{
    TimeRange times{INT64_MAX, INT64_MIN};
    for (const ImportedFile* process : processes) {
        if (const std::optional<TimeRange> span = process->rank.gpuSpan()) {
            times.start = std::min(times.start, process->rank.clockBase + span->start);
            times.end = std::max(times.end, process->rank.clockBase + span->end);
        }
    }
    return times;
}

/// An export of Nsight Systems does not say which rank a process is. Those of one folder that ran at the same time
/// are of one job, and are counted through. Returns `paths` with these joined.
std::vector<FileGroup> numberProcesses(const std::vector<FileGroup>& paths)
{
    const auto isUnnumbered = [](const FileGroup& group) {
        return group[0]->rank.format.countsProcesses && !group[0]->rank.number;
    };
    const auto ranTogether = [&](const FileGroup& a, const FileGroup& b) {
        const auto isSameSession = [&](const ImportedFile* file) {
            return file->rank.host == b[0]->rank.host && file->rank.clockBase == b[0]->rank.clockBase;
        };
        return isUnnumbered(a) && a[0]->rank.clockBase != 0 && folderOf(*a[0]) == folderOf(*b[0])
            && std::ranges::none_of(a, isSameSession) && activeTimesOf(a).start < activeTimesOf(b).end
            && activeTimesOf(b).start < activeTimesOf(a).end;
    };
    std::vector<FileGroup> joined;
    for (const FileGroup& path : paths) {
        const auto job = isUnnumbered(path)
            ? std::ranges::find_if(joined, [&](const FileGroup& other) { return ranTogether(other, path); })
            : joined.end();
        std::ranges::copy(path, std::back_inserter(job == joined.end() ? joined.emplace_back() : *job));
    }
    for (const FileGroup& job : joined) {
        for (std::size_t i = 0; job.size() > 1 && i < job.size(); ++i)
            job[i]->rank.number = static_cast<int>(i);
    }
    return joined;
}

/// Puts each group in the order of its ranks, and the groups in that of their first files among `files`.
std::vector<FileGroup> inOrderOf(const FileGroup& files, const std::vector<Piece>& pieces)
{
    std::map<const ImportedFile*, std::size_t> pieceOf;
    for (std::size_t index = 0; index < pieces.size(); ++index) {
        for (const ImportedFile* file : pieces[index].files)
            pieceOf[file] = index;
    }
    std::vector<FileGroup> groups;
    std::map<std::size_t, std::size_t> groupOfPiece;
    for (ImportedFile* file : files) {
        const auto [group, added] = groupOfPiece.try_emplace(pieceOf[file], groups.size());
        if (added)
            groups.emplace_back();
        groups[group->second].push_back(file);
    }
    for (FileGroup& group : groups)
        std::ranges::stable_sort(group, {}, [](const ImportedFile* file) { return file->rank.number; });
    return groups;
}

} // namespace

std::filesystem::path folderOf(const ImportedFile& file)
{
    return folderOfFile(file.rank.file);
}

bool isDump(const ImportedFile& file)
{
    return file.rank.format.evidence == Evidence::Dump;
}

bool sameSteps(const ImportedFile& a, const ImportedFile& b)
{
    if (!a.rank.hasProfilerSteps() && !b.rank.hasProfilerSteps())
        return true;
    return std::ranges::equal(a.rank.steps, b.rank.steps, {}, &Step::number, &Step::number);
}

std::vector<FileGroup> groupRanks(const std::vector<ImportedFile*>& files)
{
    adoptNumbersInNames(files);
    numberDumps(files);
    // Folder by folder first, so that two runs side by side never trade ranks.
    std::vector<std::filesystem::path> folders;
    std::map<std::filesystem::path, std::vector<Piece>> byFolder;
    for (const FileGroup& together : numberProcesses(byPath(files))) {
        const auto [entry, added] = byFolder.try_emplace(folderOf(*together[0]));
        if (added)
            folders.push_back(entry->first);
        entry->second.push_back({together, recordedTimesOf(*together[0])});
    }
    std::vector<Piece> ofAllFolders;
    for (const auto& folder : folders) {
        std::vector<Piece>& pieces = byFolder[folder];
        std::ranges::stable_sort(pieces, {}, [](const Piece& piece) { return piece.times ? piece.times->end : 0; });
        std::ranges::move(joinPieces(std::move(pieces)), std::back_inserter(ofAllFolders));
    }
    return inOrderOf(files, joinPieces(std::move(ofAllFolders)));
}

} // namespace ringfire
