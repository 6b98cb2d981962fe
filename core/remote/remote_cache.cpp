#include "core/remote/remote_cache.h"

#include "core/base/error.h"

#include <fmt/core.h>

#include <set>

namespace ringfire {
namespace {

constexpr std::chrono::days kLongestUnused{14};

std::string hashedName(const std::string& identity)
{
    return fmt::format("{:016x}", std::hash<std::string>()(identity));
}

std::string identityOfFile(const RemoteFile& file)
{
    return fmt::format("{} {} {}", file.size, file.written, file.name) + '\0';
}

std::filesystem::path remoteCacheFolder()
{
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache == '/')
        return std::filesystem::path(cache) / "ringfire/remote";
    if (const char* home = std::getenv("HOME"); home && *home == '/')
        return std::filesystem::path(home) / ".cache/ringfire/remote";
    throw Error("there is no folder for its copy. Set HOME or XDG_CACHE_HOME");
}

bool isUnusedFor(const std::filesystem::path& path, std::chrono::days time)
{
    std::error_code error;
    const std::filesystem::file_time_type written = last_write_time(path, error);
    return !error && written < std::chrono::file_clock::now() - time;
}

void removeEntriesIf(const std::filesystem::path& folder,
                     const std::function<bool(const std::filesystem::path&)>& isStale)
{
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error); !error && entry != end(entry);
         entry.increment(error)) {
        if (std::error_code ignored; isStale(entry->path()))
            remove_all(entry->path(), ignored);
    }
}

class CachedSource final : public Source {
public:
    CachedSource(const std::filesystem::path& copy, std::string name)
        : m_copy(localSource(copy))
        , m_name(std::move(name))
    {
    }

    [[nodiscard]] std::string name() const override { return m_name; }
    [[nodiscard]] std::unique_ptr<ByteSource> open() const override { return m_copy->open(); }
    [[nodiscard]] std::unique_ptr<ByteSource> openAt(std::uint64_t offset) const override
    {
        return m_copy->openAt(offset);
    }
    [[nodiscard]] std::optional<FileStamp> stamp() const override { return m_copy->stamp(); }
    [[nodiscard]] std::optional<std::filesystem::path> localPath() const override { return m_copy->localPath(); }

private:
    std::shared_ptr<const Source> m_copy;
    std::string m_name;
};

} // namespace

RemoteCache::RemoteCache(const std::string& host, const RemoteListing& listing)
{
    const std::filesystem::path all = remoteCacheFolder();
    m_folder =
        all / hashedName(fmt::format("{}:{}/{}", host, listing.folder, listing.isFolder ? "" : listing.files[0].name));
    std::error_code error;
    create_directories(m_folder, error);
    if (!error)
        permissions(all, std::filesystem::perms::owner_all, error);
    if (!error)
        last_write_time(m_folder, std::chrono::file_clock::now(), error);
    if (error)
        throw Error(fmt::format("its copy cannot be kept in {}: {}", all.string(), error.message()));

    std::string identityOfAll = "pack ";
    std::set<std::filesystem::path> current;
    for (const RemoteFile& file : listing.files) {
        identityOfAll += identityOfFile(file);
        current.insert(pathOf(file));
    }
    m_pack = m_folder / hashedName(identityOfAll);
    current.insert(m_pack);
    removeEntriesIf(all, [](const std::filesystem::path& folder) { return isUnusedFor(folder, kLongestUnused); });
    removeEntriesIf(m_folder, [&](const std::filesystem::path& copy) {
        // Another process may be writing to a hidden one.
        const bool isHidden = copy.filename().string().starts_with('.');
        return isHidden ? isUnusedFor(copy, std::chrono::days(1)) : !current.contains(copy);
    });
}

std::filesystem::path RemoteCache::pathOf(const RemoteFile& file) const
{
    return m_folder / hashedName(identityOfFile(file));
}

std::shared_ptr<const Source> cachedSource(const std::filesystem::path& copy, std::string name)
{
    return std::make_shared<CachedSource>(copy, std::move(name));
}

} // namespace ringfire
