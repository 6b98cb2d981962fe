#include "core/remote/remote_listing.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/remote/remote_shell.h"

#include <algorithm>

namespace ringfire {
namespace {

constexpr Limit kRemoteFiles{"files in a folder on another host", 100'000};

// Whatever the host's login scripts print comes before the first NUL.
constexpr std::string_view kListingCommands = R"sh(
printf '\0'
[ -e "$path" ] || { printf 'absent\0'; exit; }
if [ -d "$path" ]; then
    kind=folder top=. depth=1
    cd "$path" 2>/dev/null || { printf 'unreadable\0'; exit; }
else
    kind=file top=./${path##*/} depth=0
    cd "${path%/*}/" || exit
fi
printf '%s\0%s\0' "$kind" "$PWD"
find / -maxdepth 0 -printf '' </dev/null 2>/dev/null || { printf 'no-find\0'; exit; }
find -L "$top" -mindepth $depth -name '.*' ! -path "$top" -prune -o \( -type l -o ! -readable \) \
    -printf 'closed\0%p\0' -prune -o -type f -printf 'file\0%p\0%s\0%T@\0' </dev/null 2>/dev/null
printf 'end\0'
)sh";

/// It starts with a slash or a dot, so that no command takes it for an option.
std::string pathFromHome(std::string_view path)
{
    if (path == "~" || path.starts_with("~/"))
        path.remove_prefix(std::min<std::size_t>(path.size(), 2));
    return (path.starts_with('/') ? "" : "./") + std::string(path);
}

[[noreturn]] void refuseListing(std::string_view word)
{
    if (word == "absent")
        throw Error("there is no such file or folder on the host. Patterns such as * are not expanded there");
    if (word == "unreadable")
        throw Error("the folder cannot be read");
    if (word == "no-find")
        throw Error("the host lacks GNU find. Copy the files with scp, and open the copies");
    throw Error("the host's reply could not be understood");
}

} // namespace

std::string commandsToList(const std::string& path)
{
    return "path=" + quotedForShell(pathFromHome(path)) + std::string(kListingCommands);
}

RemoteListing readListing(const std::function<std::string()>& nextField)
{
    nextField();
    const std::string kind = nextField();
    if (kind != "folder" && kind != "file")
        refuseListing(kind);
    RemoteListing listing{kind == "folder", nextField()};
    for (std::string word = nextField(); word != "end"; word = nextField()) {
        kRemoteFiles.check(listing.files.size() + listing.unreadable.size() + 1);
        if (word == "closed") {
            listing.unreadable.push_back(nextField());
            continue;
        }
        if (word != "file")
            refuseListing(word);
        RemoteFile& file = listing.files.emplace_back(RemoteFile{nextField()});
        const std::optional<std::uint64_t> size = parseInteger<std::uint64_t>(nextField());
        if (!size || !file.name.starts_with("./"))
            refuseListing({});
        file.size = *size;
        file.written = nextField();
    }
    if (!listing.isFolder && listing.files.size() != 1)
        throw Error("it cannot be read, or is not a plain file");
    std::ranges::sort(listing.files, {}, &RemoteFile::name);
    return listing;
}

} // namespace ringfire
