#include "core/io/spool.h"

#include "core/base/error.h"
#include "core/io/descriptor.h"

#include <fmt/core.h>

#include <fcntl.h>

#include <algorithm>
#include <cstdlib>

namespace ringfire {

struct Spool::Storage : Descriptor {
    using Descriptor::Descriptor;
};

namespace {

[[noreturn]] void refuseSpooling(int cause)
{
    throw Error(fmt::format("it cannot be unpacked to a temporary file ({}). Unpack it yourself, or set TMPDIR",
                            std::generic_category().message(cause)));
}

/// A stretch of a spool.
struct SpooledRange {
    std::shared_ptr<const Spool::Storage> storage;
    std::uint64_t start = 0;
    std::uint64_t end = 0;
};

class SpooledBytes final : public ByteSource {
public:
    explicit SpooledBytes(SpooledRange range)
        : m_rest(std::move(range))
    {
    }

    std::size_t read(std::span<char> out) override
    {
        const std::size_t wanted = std::min<std::uint64_t>(out.size(), m_rest.end - m_rest.start);
        const ssize_t count = ::pread(m_rest.storage->number(), out.data(), wanted, static_cast<off_t>(m_rest.start));
        if (count < 0)
            throw Error("cannot be read: " + std::generic_category().message(errno));
        m_rest.start += static_cast<std::uint64_t>(count);
        return static_cast<std::size_t>(count);
    }

private:
    SpooledRange m_rest;
};

class SpooledSource final : public Source {
public:
    SpooledSource(std::string name, SpooledRange range)
        : m_name(std::move(name))
        , m_range(std::move(range))
    {
    }

    [[nodiscard]] std::string name() const override { return m_name; }
    [[nodiscard]] std::unique_ptr<ByteSource> open() const override { return openAt(0); }
    [[nodiscard]] std::unique_ptr<ByteSource> openAt(std::uint64_t offset) const override
    {
        const std::uint64_t start = std::min(m_range.start + offset, m_range.end);
        return std::make_unique<SpooledBytes>(SpooledRange{m_range.storage, start, m_range.end});
    }
    [[nodiscard]] std::optional<FileStamp> stamp() const override { return FileStamp{m_range.end - m_range.start}; }

private:
    std::string m_name;
    SpooledRange m_range;
};

} // namespace

Spool::Spool()
{
    std::error_code error;
    std::string pattern = (std::filesystem::temp_directory_path(error) / "ringfire-XXXXXX").string();
    if (error)
        refuseSpooling(error.value());
    m_storage = std::make_shared<Storage>(::mkostemp(pattern.data(), O_CLOEXEC));
    if (m_storage->number() < 0)
        refuseSpooling(errno);
    ::unlink(pattern.c_str());
}

void Spool::append(std::string_view bytes)
{
    if (!m_storage->writeAll(bytes, m_size))
        refuseSpooling(errno);
    m_size += bytes.size();
}

std::shared_ptr<const Source> Spool::finishFile(std::string name)
{
    const std::uint64_t start = std::exchange(m_fileStart, m_size);
    return std::make_shared<SpooledSource>(std::move(name), SpooledRange{m_storage, start, m_size});
}

} // namespace ringfire
