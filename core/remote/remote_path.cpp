#include "core/remote/remote_path.h"

#include <re2/re2.h>

namespace ringfire {

std::optional<RemotePath> parseRemotePath(const std::string& text)
{
    static const RE2 kForm(R"((?s)((?:\w[\w.+@-]*@)?(?:\w[\w.+-]*|\[[0-9A-Fa-f:.]+\])):([^\x00]*))", RE2::Latin1);
    RemotePath remote;
    const bool isRemote = RE2::FullMatch(text, kForm, &remote.host, &remote.path);
    const bool isUrl = remote.path.starts_with("//");
    return isRemote && !isUrl ? std::optional(remote) : std::nullopt;
}

std::optional<RemotePath> remotePathOf(const std::filesystem::path& path)
{
    const std::optional<RemotePath> remote = parseRemotePath(path.string());
    std::error_code ignored;
    return remote && !exists(symlink_status(path, ignored)) ? remote : std::nullopt;
}

} // namespace ringfire
