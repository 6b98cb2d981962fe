#include "core/load/source_set.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/load/archives.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <set>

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

SourceSet sourcesInFolder(const fs::path& folder, Progress& progress, const SearchEnd& isEnough)
{
    SourceSet set{folder.string(), {}, true};
    FolderWalk walk(set, progress, isEnough);
    walk.walk(folder);
    std::ranges::sort(set.sources, naturalLess, &Source::name);
    std::ranges::sort(set.unread, naturalLess, &Problem::file);
    // Loose files come first, since an archive beside them is often their copy.
    const auto isLoose = [&](const std::shared_ptr<const Source>& source) {
        return walk.hasEnough() || !hasArchiveName(source->name()) || !isArchive(source);
    };
    const auto packed = std::ranges::stable_partition(set.sources, isLoose);
    const std::vector archives(packed.begin(), packed.end());
    set.sources.erase(packed.begin(), packed.end());
    for (const std::shared_ptr<const Source>& archive : archives) {
        try {
            if (!unpackArchive(archive, set, progress, isEnough))
                break;
        } catch (const Error& error) {
            set.unread.push_back({ProblemKind::RefusedFile, archive->name(), 1, {}, error.what()});
        }
    }
    return set;
}

} // namespace

SourceSet sourcesAt(const fs::path& path, Progress& progress, const SearchEnd& isEnough)
{
    if (std::error_code ignored; path != kStandardStream && fs::is_directory(path, ignored))
        return sourcesInFolder(path, progress, isEnough);
    const std::shared_ptr<const Source> source = localSource(path);
    if (!isArchive(source)) {
        if (isEnough)
            isEnough(source);
        return {source->name(), {source}};
    }
    SourceSet set{source->name(), {}, true, "the archive is empty"};
    try {
        unpackArchive(source, set, progress, isEnough);
    } catch (const Error& error) {
        set.whyEmpty = error.what();
    }
    return set;
}

std::vector<SourceSet> sourcesAtEach(const Paths& paths, Progress& progress)
{
    std::vector<SourceSet> sets;
    sets.reserve(paths.size());
    for (const fs::path& path : paths)
        sets.push_back(sourcesAt(path, progress));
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
