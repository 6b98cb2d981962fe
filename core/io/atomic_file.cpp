#include "core/io/atomic_file.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>

namespace ringfire {
namespace {

bool writeAll(int descriptor, std::string_view content)
{
    while (!content.empty()) {
        const ssize_t count = ::write(descriptor, content.data(), content.size());
        if (count < 0 && errno != EINTR)
            return false;
        content.remove_prefix(count < 0 ? 0 : static_cast<std::size_t>(count));
    }
    return true;
}

[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& cause)
{
    throw Error(fmt::format("{}: cannot be written: {}", printable(path.string()), cause));
}

} // namespace

void writeFileAtomically(const std::filesystem::path& path, std::string_view content)
{
    std::error_code unresolved;
    std::filesystem::path target = std::filesystem::canonical(path, unresolved);
    if (unresolved)
        target = path;
    struct stat before{};
    const bool exists = ::stat(target.c_str(), &before) == 0;
    if (exists && !S_ISREG(before.st_mode))
        refuse(path, "it is not a plain file");
    if (exists && ::access(target.c_str(), W_OK) != 0)
        refuse(path, std::generic_category().message(errno));

    // A write past `ulimit -f` would end the process.
    if (rlimit most{}; ::getrlimit(RLIMIT_FSIZE, &most) == 0 && content.size() > most.rlim_cur)
        refuse(path, std::generic_category().message(EFBIG));

    const auto scratch = target.parent_path() / fmt::format(".ringfire-{:08x}.tmp", std::random_device()());
    const int descriptor = ::open(scratch.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        refuse(path, std::generic_category().message(errno));
    if (exists)
        ::fchmod(descriptor, before.st_mode & 07777);
    int failure = writeAll(descriptor, content) && ::fsync(descriptor) == 0 ? 0 : errno;
    if (::close(descriptor) != 0 && failure == 0)
        failure = errno;
    if (failure == 0 && ::rename(scratch.c_str(), target.c_str()) != 0)
        failure = errno;
    if (failure != 0) {
        ::unlink(scratch.c_str());
        refuse(path, std::generic_category().message(failure));
    }
}

} // namespace ringfire
