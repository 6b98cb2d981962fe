#include "core/io/archive_reader.h"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <functional>
#include <utility>

namespace ringfire {
namespace {

/// libarchive gives names in the thread's encoding, and none at all where that cannot spell them.
class Utf8Locale {
public:
    Utf8Locale()
        : m_own(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr))
        , m_before(::uselocale(m_own))
    {
    }
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale()
    {
        ::uselocale(m_before);
        if (m_own)
            ::freelocale(m_own);
    }

private:
    locale_t m_own;
    locale_t m_before;
};

} // namespace

/// A handle of libarchive over some bytes. What reading them throws is kept from libarchive, and thrown again after it.
class ArchiveStream {
public:
    using Read = std::function<std::size_t(std::span<char>)>;
    using Support = int (*)(archive*);

    ArchiveStream(Read read, std::initializer_list<Support> supported)
        : m_read(std::move(read))
    {
        if (!m_handle)
            throw std::bad_alloc();
        for (const Support support : supported)
            support(m_handle.get());
        m_hasEnded = !succeeded(archive_read_open(m_handle.get(), this, nullptr, supply, nullptr));
    }

    /// Null at the end.
    archive_entry* nextEntry()
    {
        if (m_hasEnded)
            return nullptr;
        const Utf8Locale locale;
        archive_entry* entry = nullptr;
        const int status = archive_read_next_header(m_handle.get(), &entry);
        // A warning here concerns only the spelling of a name.
        m_hasEnded = status == ARCHIVE_EOF || !succeeded(status == ARCHIVE_WARN ? ARCHIVE_OK : status);
        m_entryHasEnded = m_hasEnded;
        if (m_hasEnded)
            return nullptr;
        const char* name = archive_entry_pathname(entry);
        m_name = name ? name : "";
        return entry;
    }

    [[nodiscard]] const std::string& entryName() const { return m_name; }

    std::size_t read(std::span<char> out)
    {
        // A call that fails loses what it had decoded, so each takes one block.
        while (m_block.empty() && !m_entryHasEnded) {
            const void* bytes = nullptr;
            std::size_t count = 0;
            la_int64_t offset = 0;
            const int status = archive_read_data_block(m_handle.get(), &bytes, &count, &offset);
            m_entryHasEnded = status == ARCHIVE_EOF || !succeeded(status);
            m_hasEnded = status == ARCHIVE_FATAL;
            if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
                m_block = {static_cast<const char*>(bytes), count};
        }
        const std::size_t count = m_block.copy(out.data(), out.size());
        m_block.remove_prefix(count);
        return count;
    }

    void dropBlock() { m_block = {}; }
    std::string takeDamage() { return std::exchange(m_damage, {}); }

private:
    static la_ssize_t supply(archive*, void* context, const void** bytes) noexcept
    {
        auto& self = *static_cast<ArchiveStream*>(context);
        try {
            *bytes = self.m_input.data();
            return static_cast<la_ssize_t>(self.m_read(self.m_input));
        } catch (...) {
            self.m_thrown = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    bool succeeded(int status)
    {
        if (m_thrown)
            std::rethrow_exception(std::exchange(m_thrown, nullptr));
        if (status != ARCHIVE_OK) {
            const char* cause = archive_error_string(m_handle.get());
            m_damage = cause ? cause : "it cannot be decoded";
        }
        return status == ARCHIVE_OK;
    }

    Read m_read;
    std::vector<char> m_input = std::vector<char>(std::size_t{256} << 10);
    std::unique_ptr<archive, decltype(&archive_read_free)> m_handle{archive_read_new(), archive_read_free};
    std::exception_ptr m_thrown;
    std::string m_name;
    std::string_view m_block;
    std::string m_damage;
    bool m_hasEnded = false;
    bool m_entryHasEnded = true;
};

namespace {

class XzOrBzip2Decoder final : public ByteSource {
public:
    XzOrBzip2Decoder(std::unique_ptr<ByteSource> source, std::string& damage)
        : m_source(std::move(source))
        , m_damage(damage)
        , m_stream([this](std::span<char> out) { return m_source->read(out); },
                   {archive_read_support_filter_xz, archive_read_support_filter_bzip2, archive_read_support_format_raw,
                    archive_read_support_format_empty})
    {
        m_stream.nextEntry();
    }

    std::size_t read(std::span<char> out) override
    {
        const std::size_t count = m_stream.read(out);
        if (std::string damage = m_stream.takeDamage(); !damage.empty())
            m_damage = std::move(damage);
        return count;
    }

private:
    std::unique_ptr<ByteSource> m_source;
    std::string& m_damage;
    ArchiveStream m_stream;
};

ArchiveMember::Type typeOfEntry(archive_entry* entry)
{
    if (archive_entry_filetype(entry) == AE_IFLNK)
        return ArchiveMember::Type::SymbolicLink;
    // A hard link is a second name of an earlier member.
    const bool isFile = archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry);
    return isFile ? ArchiveMember::Type::File : ArchiveMember::Type::Other;
}

} // namespace

std::unique_ptr<ByteSource> decodeXzOrBzip2(std::unique_ptr<ByteSource> source, std::string& damage)
{
    return std::make_unique<XzOrBzip2Decoder>(std::move(source), damage);
}

bool looksLikeArchive(std::string_view head)
{
    constexpr std::size_t kTarMagicAt = 257;
    const bool isZip = head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06");
    // Text may have the word there too, but no tar header is without a zero.
    const bool isTar =
        head.size() > kTarMagicAt && head.substr(kTarMagicAt).starts_with("ustar") && head.find('\0') < kTarMagicAt;
    return isZip || isTar;
}

ArchiveReader::ArchiveReader(InputFile& input)
    : m_stream(std::make_unique<ArchiveStream>(
          [&input](std::span<char> out) { return input.read(out); },
          std::initializer_list<ArchiveStream::Support>{archive_read_support_format_tar,
                                                        archive_read_support_format_zip_streamable}))
{
}

ArchiveReader::~ArchiveReader() = default;

std::optional<ArchiveMember> ArchiveReader::next()
{
    m_stream->dropBlock();
    archive_entry* entry = m_stream->nextEntry();
    if (!entry)
        return std::nullopt;
    ArchiveMember member{m_stream->entryName(), typeOfEntry(entry)};
    if (archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) > 0)
        member.size = static_cast<std::uint64_t>(archive_entry_size(entry));
    member.isEncrypted = archive_entry_is_encrypted(entry) != 0;
    return member;
}

std::size_t ArchiveReader::read(std::span<char> out)
{
    std::size_t filled = 0;
    for (std::size_t got = 1; got > 0 && filled < out.size(); filled += got)
        got = m_stream->read(out.subspan(filled));
    return filled;
}

std::string ArchiveReader::takeDamage()
{
    return m_stream->takeDamage();
}

} // namespace ringfire
