#pragma once

#include "core/io/source.h"
#include "core/remote/remote_listing.h"

namespace ringfire {

/// The local copies of what lies at one path on one host. A copy's name is a hash of the size and the time of change
/// of its original, so a host never chooses where anything is written.
class RemoteCache {
public:
    /// Removes the copies that the listing outdates, and those of paths that have long gone unused.
    RemoteCache(const std::string& host, const RemoteListing& listing);

    [[nodiscard]] std::filesystem::path pathOf(const RemoteFile& file) const;
    /// Of all the listed files together.
    [[nodiscard]] const std::filesystem::path& pathOfPack() const { return m_pack; }

private:
    std::filesystem::path m_folder;
    std::filesystem::path m_pack;
};

/// A copy, under the name of its original.
std::shared_ptr<const Source> cachedSource(const std::filesystem::path& copy, std::string name);

} // namespace ringfire
