#include "core/load/source_set.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/import/pack/pack_database.h"
#include "core/load/archives.h"
#include "core/load/packs.h"
#include "core/remote/remote_copy.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

namespace ringfire {
namespace {

namespace fs = std::filesystem;

/// Lists the files under a folder. Each folder is entered once, and by its own name rather than a link's.
class FolderWalk {
public:
    FolderWalk(SourceSet& set, const Progress& progress, const SearchEnd& isEnough)
        : m_set(set)
        , m_progress(progress)
        , m_isEnough(isEnough)
    {
    }

    void walk(const fs::path& root)
    {
        std::error_code ignored;
        m_root = fs::canonical(root, ignored);
        walkTree(root, SIZE_MAX);
        for (; !m_links.empty() && !m_hasEnough; m_links.pop_front())
            followLink(m_links.front());
        std::erase_if(m_set.sources,
                      [this](const std::shared_ptr<const Source>& source) { return isSecondName(*source); });
    }

    [[nodiscard]] bool hasEnough() const { return m_hasEnough; }

private:
    /// A link such as `latest` to a file that is listed under its own name, which tells its rank.
    [[nodiscard]] bool isSecondName(const Source& source) const
    {
        std::error_code ignored;
        if (!fs::is_symlink(source.name(), ignored))
            return false;
        const fs::path target = fs::canonical(source.name(), ignored);
        return m_entered.contains(target.parent_path()) && !target.filename().string().starts_with('.');
    }

    void followLink(const fs::path& link)
    {
        constexpr std::int64_t kMostLinkedFiles = 100'000;
        std::error_code ignored;
        const fs::path target = fs::canonical(link, ignored);
        const bool leadsBackUp = std::ranges::mismatch(target, m_root).in1 == target.end();
        if (leadsBackUp)
            return;
        const std::size_t filesBefore = m_set.sources.size();
        const std::size_t linksBefore = m_links.size();
        if (walkTree(link, filesBefore + kMostLinkedFiles))
            return;
        // Jobs link to their data sets.
        m_set.sources.resize(filesBefore);
        m_links.resize(linksBefore);
        report(link,
               fmt::format("the link leads to more than {} files. To read them, open it by its own path",
                           formatCount(kMostLinkedFiles)));
    }

    /// False if that would make more than `mostFiles` in all.
    bool walkTree(const fs::path& top, std::size_t mostFiles)
    {
        for (std::deque folders{top}; !folders.empty() && !m_hasEnough; folders.pop_front()) {
            std::error_code error;
            const fs::path real = fs::canonical(folders.front(), error);
            if (!error && !m_entered.insert(real).second)
                continue;
            fs::directory_iterator entry(folders.front(), error);
            for (; !error && entry != fs::end(entry) && !m_hasEnough; entry.increment(error)) {
                m_progress.throwIfCancelled();
                add(*entry, folders);
                if (m_set.sources.size() > mostFiles)
                    return false;
            }
            if (error && folders.front() == m_set.name)
                m_set.whyEmpty = "the folder cannot be read: " + error.message();
            else if (error)
                report(folders.front(), "the folder cannot be read: " + error.message());
        }
        return true;
    }

    void add(const fs::directory_entry& entry, std::deque<fs::path>& folders)
    {
        if (entry.path().filename().string().starts_with('.'))
            return;
        std::error_code ignored;
        std::error_code error;
        const bool isLink = entry.is_symlink(ignored);
        if (entry.is_regular_file(error)) {
            m_set.sources.push_back(localSource(entry.path()));
            m_hasEnough = m_isEnough && m_isEnough(m_set.sources.back());
        } else if (error && isLink) {
            const std::string target = fs::read_symlink(entry.path(), ignored).string();
            report(entry.path(), fmt::format("the link to {} cannot be followed: {}", target, error.message()));
        } else if (error) {
            report(entry.path(), "cannot be opened: " + error.message());
        } else if (entry.is_directory(ignored)) {
            (isLink ? m_links : folders).push_back(entry.path());
        }
    }

    void report(const fs::path& path, std::string cause)
    {
        m_set.unread.push_back({ProblemKind::RefusedFile, path.string(), 1, {}, std::move(cause)});
    }

    SourceSet& m_set;
    const Progress& m_progress;
    const SearchEnd& m_isEnough;
    fs::path m_root;
    std::set<fs::path> m_entered;
    std::deque<fs::path> m_links; ///< to folders
    bool m_hasEnough = false;
};

using Sources = std::vector<std::shared_ptr<const Source>>;

Sources takeSourcesIf(SourceSet& set, const std::function<bool(const std::shared_ptr<const Source>&)>& isTaken)
{
    const auto taken = std::ranges::stable_partition(set.sources, std::not_fn(isTaken));
    Sources sources(taken.begin(), taken.end());
    set.sources.erase(taken.begin(), taken.end());
    return sources;
}

void openPacksOf(SourceSet& set, const Progress& progress)
{
    const auto isNamedPack = [](const auto& source) { return hasPackName(source->name()) && isPack(source); };
    addPackedFiles(takeSourcesIf(set, isNamedPack), set, progress);
}

/// Loose files stay first, since an archive or a pack beside them is often their copy.
void openContainersOf(SourceSet& set, Progress& progress, const SearchEnd& isEnough)
{
    const auto isNamedArchive = [](const auto& source) { return hasArchiveName(source->name()) && isArchive(source); };
    for (const std::shared_ptr<const Source>& archive : takeSourcesIf(set, isNamedArchive)) {
        try {
            if (!unpackArchive(archive, set, progress, isEnough))
                return;
        } catch (const Error& error) {
            set.unread.push_back({ProblemKind::RefusedFile, archive->name(), 1, {}, error.what()});
        }
    }
    openPacksOf(set, progress);
}

SourceSet sourcesInFolder(const fs::path& folder, Progress& progress, const SearchEnd& isEnough)
{
    SourceSet set{folder.string(), {}, true};
    FolderWalk walk(set, progress, isEnough);
    walk.walk(folder);
    std::ranges::sort(set.sources, naturalLess, &Source::name);
    std::ranges::sort(set.unread, naturalLess, &Problem::file);
    if (!walk.hasEnough())
        openContainersOf(set, progress, isEnough);
    return set;
}

SourceSet sourcesInPack(const std::shared_ptr<const Source>& pack, const Progress& progress)
{
    SourceSet set{pack->name(), {}, true, "the pack holds no file"};
    addPackedFiles({pack}, set, progress);
    if (set.sources.empty() && !set.unread.empty())
        set.whyEmpty = std::exchange(set.unread, {}).back().example;
    return set;
}

SourceSet sourcesInFile(const std::shared_ptr<const Source>& source, Progress& progress, const SearchEnd& isEnough)
{
    if (!isArchive(source)) {
        const bool hasEnough = isEnough && isEnough(source);
        return !hasEnough && isPack(source) ? sourcesInPack(source, progress) : SourceSet{source->name(), {source}};
    }
    SourceSet set{source->name(), {}, true, "the archive is empty"};
    try {
        if (unpackArchive(source, set, progress, isEnough))
            openPacksOf(set, progress);
    } catch (const Error& error) {
        set.whyEmpty = error.what();
    }
    return set;
}

SourceSet sourcesOnHost(const RemotePath& remote, Progress& progress)
{
    SourceSet set{remote.text(), {}, true};
    RemoteCopy copy;
    try {
        copy = fetchRemote(remote, progress);
    } catch (const Error& error) {
        set.whyEmpty = error.what();
        return set;
    }
    if (copy.pack) {
        addPackedFiles({copy.pack}, set, progress);
    } else if (!copy.isFolder) {
        return sourcesInFile(copy.files.at(0), progress, {});
    } else {
        set.sources = std::move(copy.files);
        std::ranges::sort(set.sources, naturalLess, &Source::name);
        openContainersOf(set, progress, {});
    }
    std::ranges::move(copy.unread, std::back_inserter(set.unread));
    return set;
}

/// A shell's pattern gives the parts of a pack one by one, and none of them knows that the others are there.
bool isPartOfPack(const fs::path& path)
{
    std::error_code ignored;
    return hasPackName(path.string()) && path.filename().string().starts_with(kPartPrefix)
        && fs::is_regular_file(path, ignored) && isPack(localSource(path));
}

} // namespace

SourceSet sourcesAt(const fs::path& path, Progress& progress, const SearchEnd& isEnough)
{
    if (const std::optional<RemotePath> remote = remotePathOf(path))
        return sourcesOnHost(*remote, progress);
    if (std::error_code ignored; path != kStandardStream && fs::is_directory(path, ignored))
        return sourcesInFolder(path, progress, isEnough);
    return sourcesInFile(localSource(path), progress, isEnough);
}

std::vector<SourceSet> sourcesAtEach(const Paths& paths, Progress& progress)
{
    std::vector<SourceSet> sets;
    Sources parts;
    for (const fs::path& path : paths) {
        if (paths.size() > 1 && isPartOfPack(path))
            parts.push_back(localSource(path));
        else
            sets.push_back(sourcesAt(path, progress));
    }
    if (!parts.empty())
        addPackedFiles(parts, sets.emplace_back(SourceSet{parts[0]->name(), {}, true, "the parts hold no file"}),
                       progress);
    return sets;
}

std::string patternOfName(const std::string& name)
{
    static const RE2 kNumber(R"(\d+)", RE2::Latin1);
    std::string pattern(baseName(name));
    RE2::GlobalReplace(&pattern, kNumber, "#");
    return pattern;
}

} // namespace ringfire
