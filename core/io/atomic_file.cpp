#include "core/io/atomic_file.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/descriptor.h"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <csignal>
#include <random>

namespace ringfire {
namespace {

[[noreturn]] void refuseWriting(const std::filesystem::path& path, const std::string& cause)
{
    throw Error(fmt::format("{}: cannot be written: {}", printable(path.string()), cause));
}

void checkSystemCall(bool succeeded, const std::filesystem::path& path)
{
    if (!succeeded)
        refuseWriting(path, std::generic_category().message(errno));
}

/// Where a chain of symbolic links ends.
std::filesystem::path targetOf(const std::filesystem::path& path)
{
    constexpr int kMostLinks = 40;
    std::filesystem::path target = path;
    std::error_code ignored;
    for (int links = 0; is_symlink(target, ignored); ++links) {
        if (links == kMostLinks)
            refuseWriting(path, std::generic_category().message(ELOOP));
        target = target.parent_path() / read_symlink(target, ignored);
    }
    return target;
}

/// The names of the scratch files that exist, where a signal handler can find them.
std::array<std::atomic<const char*>, 8> scratchNames;

void exchangeScratchName(const char* old, const char* name)
{
    for (std::atomic<const char*>& slot : scratchNames) {
        if (const char* expected = old; slot.compare_exchange_strong(expected, name))
            return;
    }
}

void removeScratchFilesAndEnd(int signal)
{
    for (const std::atomic<const char*>& slot : scratchNames) {
        if (const char* name = slot.load())
            ::unlink(name);
    }
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

/// A file beside its target, which is removed unless it has taken the target's place.
class ScratchFile {
public:
    explicit ScratchFile(const std::filesystem::path& path)
        : m_path(path)
        , m_target(targetOf(path))
        , m_scratch(m_target.parent_path() / fmt::format(".ringfire-{:08x}.tmp", std::random_device()()))
        , m_file(::open(m_scratch.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666))
    {
        checkSystemCall(m_file.number() >= 0, m_path);
        exchangeScratchName(nullptr, m_scratch.c_str());
        if (struct stat before{}; ::stat(m_target.c_str(), &before) == 0)
            ::fchmod(m_file.number(), before.st_mode & 07777);
    }
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile()
    {
        ::unlink(m_scratch.c_str());
        exchangeScratchName(m_scratch.c_str(), nullptr);
    }

    [[nodiscard]] const std::filesystem::path& name() const { return m_scratch; }

    void append(std::string_view bytes)
    {
        constexpr std::size_t kBufferBytes = std::size_t{256} << 10;
        if (m_buffer.size() + bytes.size() < kBufferBytes) {
            m_buffer += bytes;
            return;
        }
        write(m_buffer);
        m_buffer.clear();
        write(bytes);
    }

    void replaceTarget()
    {
        write(m_buffer);
        checkSystemCall(::fsync(m_file.number()) == 0, m_path);
        checkSystemCall(m_file.close(), m_path);
        checkSystemCall(::rename(m_scratch.c_str(), m_target.c_str()) == 0, m_path);
    }

private:
    void write(std::string_view bytes)
    {
        checkSystemCall(m_file.writeAll(bytes, m_size), m_path);
        m_size += bytes.size();
    }

    std::filesystem::path m_path; ///< as the user gave it
    std::filesystem::path m_target;
    std::filesystem::path m_scratch;
    Descriptor m_file;
    std::string m_buffer;
    std::uint64_t m_size = 0;
};

} // namespace

void removeScratchFilesOnSignals()
{
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) {
        if (std::signal(signal, removeScratchFilesAndEnd) == SIG_IGN)
            std::signal(signal, SIG_IGN);
    }
}

void checkWritable(const std::filesystem::path& path)
{
    const std::filesystem::path target = targetOf(path);
    if (struct stat before{}; ::stat(path.c_str(), &before) == 0) {
        if (!S_ISREG(before.st_mode))
            refuseWriting(path, "it is not a plain file");
        checkSystemCall(::access(target.c_str(), W_OK) == 0, path);
    }
    const std::filesystem::path folder = target.parent_path() / ".";
    checkSystemCall(::access(folder.c_str(), W_OK | X_OK) == 0, path);
}

void writeFileAtomically(const std::filesystem::path& path, std::string_view content)
{
    streamFileAtomically(path, [content](const TextSink& sink) { sink(content); });
}

void streamFileAtomically(const std::filesystem::path& path, const DocumentWriter& write)
{
    checkWritable(path);
    ScratchFile file(path);
    write([&file](std::string_view bytes) { file.append(bytes); });
    file.replaceTarget();
}

void buildFileAtomically(const std::filesystem::path& path,
                         const std::function<void(const std::filesystem::path&)>& build)
{
    checkWritable(path);
    ScratchFile file(path);
    build(file.name());
    file.replaceTarget();
}

} // namespace ringfire
