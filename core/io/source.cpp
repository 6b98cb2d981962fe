#include "core/io/source.h"

#include "core/base/error.h"
#include "core/io/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <system_error>

namespace ringfire {
namespace {

class OpenFile final : public ByteSource {
public:
    OpenFile(const std::filesystem::path& path, std::uint64_t offset)
        : m_descriptor(path == kStandardStream ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                               : ::open(path.c_str(), O_RDONLY | O_CLOEXEC))
    {
        if (m_descriptor.number() < 0)
            throw Error("cannot be opened: " + std::generic_category().message(errno));
        if (offset > 0)
            ::lseek(m_descriptor.number(), static_cast<off_t>(offset), SEEK_SET);
    }

    std::size_t read(std::span<char> out) override
    {
        for (;;) {
            const ssize_t count = ::read(m_descriptor.number(), out.data(), out.size());
            if (count >= 0)
                return static_cast<std::size_t>(count);
            if (errno != EINTR)
                throw Error("cannot be read: " + std::generic_category().message(errno));
        }
    }

private:
    Descriptor m_descriptor;
};

class LocalSource final : public Source {
public:
    explicit LocalSource(const std::filesystem::path& path)
        : m_name(path.string())
    {
        std::error_code error;
        m_path = std::filesystem::absolute(path, error);
        if (error)
            m_path = path;
    }

    [[nodiscard]] std::string name() const override { return m_name; }
    [[nodiscard]] std::unique_ptr<ByteSource> open() const override { return openAt(0); }
    [[nodiscard]] std::unique_ptr<ByteSource> openAt(std::uint64_t offset) const override
    {
        return std::make_unique<OpenFile>(m_path, offset);
    }
    [[nodiscard]] std::optional<FileStamp> stamp() const override
    {
        std::error_code noSize;
        std::error_code ignored;
        const FileStamp now{std::filesystem::file_size(m_path, noSize),
                            std::filesystem::last_write_time(m_path, ignored)};
        return noSize ? std::nullopt : std::optional(now);
    }
    [[nodiscard]] std::optional<std::filesystem::path> localPath() const override { return m_path; }

private:
    std::string m_name;
    std::filesystem::path m_path;
};

/// Keeps the start of what it has given, so that a pipe can be looked at and then opened again.
class Pipe {
public:
    explicit Pipe(std::filesystem::path path)
        : m_path(std::move(path))
    {
    }

    std::size_t readAt(std::uint64_t offset, std::span<char> out)
    {
        constexpr std::size_t kMostKeptBytes = std::size_t{8} << 20;
        const std::scoped_lock lock(m_mutex);
        if (offset < m_start.size())
            return m_start.copy(out.data(), out.size(), offset);
        if (offset != m_bytesRead)
            throw Error("a pipe can be read only once. Save it to a file, and open that");
        if (!m_file)
            m_file.emplace(m_path, 0);
        const std::size_t count = m_file->read(out);
        if (m_bytesRead < kMostKeptBytes)
            m_start.append(out.data(), count);
        m_bytesRead += count;
        return count;
    }

private:
    std::filesystem::path m_path;
    std::mutex m_mutex;
    std::optional<OpenFile> m_file;
    std::string m_start;
    std::uint64_t m_bytesRead = 0;
};

class PipeSource final : public Source {
public:
    explicit PipeSource(const std::filesystem::path& path)
        : m_name(path == kStandardStream ? "standard input" : path.string())
        , m_pipe(std::make_shared<Pipe>(path))
    {
    }

    [[nodiscard]] std::string name() const override { return m_name; }
    [[nodiscard]] std::unique_ptr<ByteSource> open() const override { return std::make_unique<Reader>(m_pipe); }
    [[nodiscard]] std::optional<FileStamp> stamp() const override { return std::nullopt; }

private:
    class Reader final : public ByteSource {
    public:
        explicit Reader(std::shared_ptr<Pipe> pipe)
            : m_pipe(std::move(pipe))
        {
        }

        std::size_t read(std::span<char> out) override
        {
            const std::size_t count = m_pipe->readAt(m_offset, out);
            m_offset += count;
            return count;
        }

    private:
        std::shared_ptr<Pipe> m_pipe;
        std::uint64_t m_offset = 0;
    };

    std::string m_name;
    std::shared_ptr<Pipe> m_pipe;
};

} // namespace

std::unique_ptr<ByteSource> Source::openAt(std::uint64_t offset) const
{
    std::unique_ptr<ByteSource> bytes = open();
    std::vector<char> passed(std::size_t{256} << 10);
    while (offset > 0) {
        const std::size_t count = bytes->read(std::span(passed).first(std::min<std::uint64_t>(passed.size(), offset)));
        if (count == 0)
            break;
        offset -= count;
    }
    return bytes;
}

bool isPipe(const std::filesystem::path& path)
{
    std::error_code ignored;
    return path == kStandardStream || std::filesystem::is_other(path, ignored);
}

std::shared_ptr<const Source> localSource(const std::filesystem::path& path)
{
    if (isPipe(path))
        return std::make_shared<PipeSource>(path);
    return std::make_shared<LocalSource>(path);
}

} // namespace ringfire
