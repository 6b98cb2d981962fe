#include "core/io/input_file.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

/// Lets a source's next bytes be looked at before they are read.
class Lookahead final : public ByteSource {
public:
    explicit Lookahead(std::unique_ptr<ByteSource> source)
        : m_source(std::move(source))
    {
    }

    std::string_view peek(std::size_t count)
    {
        if (m_ahead.size() - m_taken < count) {
            m_ahead.erase(0, m_taken);
            m_taken = 0;
            std::size_t filled = m_ahead.size();
            m_ahead.resize(count);
            for (std::size_t got = 1; got > 0 && filled < count; filled += got)
                got = m_source->read(std::span(m_ahead).subspan(filled));
            m_ahead.resize(filled);
        }
        return std::string_view(m_ahead).substr(m_taken, count);
    }

    void skip(std::size_t count) { m_taken += count; }

    std::size_t read(std::span<char> out) override
    {
        if (m_taken == m_ahead.size())
            return m_source->read(out);
        const std::size_t count = m_ahead.copy(out.data(), out.size(), m_taken);
        m_taken += count;
        return count;
    }

private:
    std::unique_ptr<ByteSource> m_source;
    std::string m_ahead;
    std::size_t m_taken = 0;
};

namespace {

class CountedBytes final : public ByteSource {
public:
    CountedBytes(std::unique_ptr<ByteSource> bytes, Progress& progress)
        : m_bytes(std::move(bytes))
        , m_progress(progress)
    {
    }

    std::size_t read(std::span<char> out) override
    {
        m_progress.throwIfCancelled();
        const std::size_t count = m_bytes->read(out);
        m_progress.bytesRead += count;
        return count;
    }

private:
    std::unique_ptr<ByteSource> m_bytes;
    Progress& m_progress;
};

class BytesBeforeMark final : public ByteSource {
public:
    BytesBeforeMark(std::unique_ptr<Lookahead> bytes, std::string_view mark)
        : m_bytes(std::move(bytes))
        , m_mark(mark)
    {
    }

    std::size_t read(std::span<char> out) override
    {
        const std::string_view ahead = m_bytes->peek(out.size() + m_mark.size());
        const std::size_t count = ahead.substr(0, ahead.find(m_mark)).copy(out.data(), out.size());
        m_bytes->skip(count);
        return count;
    }

private:
    std::unique_ptr<Lookahead> m_bytes;
    std::string_view m_mark;
};

constexpr std::size_t kLongestMagic = 10;

bool isZstd(std::string_view magic)
{
    const bool skippableFrame = magic.size() == 4 && (magic[0] & 0xF0) == 0x50 && magic.substr(1) == "\x2A\x4D\x18";
    return magic == "\x28\xB5\x2F\xFD" || skippableFrame;
}

bool isGzip(std::string_view magic)
{
    return magic.starts_with("\x1F\x8B");
}

bool isXzOrBzip2(std::string_view magic)
{
    const bool isBzip2 = magic.size() >= kLongestMagic && magic.starts_with("BZh")
        && (magic.substr(4).starts_with("1AY&SY") || magic.substr(4).starts_with("\x17\x72\x45\x38\x50\x90"));
    return isBzip2 || magic.starts_with("\xFD\x37zXZ");
}

bool isUtf16(std::string_view magic)
{
    return magic.starts_with("\xFE\xFF") || magic.starts_with("\xFF\xFE");
}

} // namespace

bool isWrapped(std::string_view head)
{
    return isGzip(head) || isZstd(head.substr(0, 4)) || isXzOrBzip2(head) || isUtf16(head);
}

InputFile::InputFile(std::shared_ptr<const Source> source, Progress& progress)
    : m_source(std::move(source))
    , m_progress(progress)
{
    if (const std::optional<FileStamp> stamp = m_source->stamp())
        m_noted = std::make_shared<SeekIndex>(SeekIndex{m_source, *stamp});
    unwrap();
}

InputFile::InputFile(const std::filesystem::path& path, Progress& progress)
    : InputFile(localSource(path), progress)
{
}

InputFile::InputFile(std::shared_ptr<const SeekIndex> index, Progress& progress)
    : m_source(index->source)
    , m_index(std::move(index))
    , m_progress(progress)
{
    unwrap();
    if (m_source->stamp() != m_index->stamp)
        throw Error("it has changed since it was opened. Open it again");
}

std::unique_ptr<ByteSource> InputFile::bytesFrom(std::uint64_t offset) const
{
    return std::make_unique<CountedBytes>(offset == 0 ? m_source->open() : m_source->openAt(offset), m_progress);
}

void InputFile::unwrap()
{
    m_content = std::make_unique<Lookahead>(bytesFrom(0));
    m_position = 0;
    auto wrapping = SeekIndex::Wrapping::None;
    const auto wrap = [&](std::unique_ptr<ByteSource> decoder, SeekIndex::Wrapping kind) {
        m_content = std::make_unique<Lookahead>(std::move(decoder));
        wrapping = wrapping == SeekIndex::Wrapping::None ? kind : SeekIndex::Wrapping::Other;
    };
    constexpr int kMostLayers = 3; // downloads are sometimes compressed once more on the way
    for (int layer = 0; layer < kMostLayers; ++layer) {
        if (isGzip(peek(2)))
            wrap(decodeGzip(std::move(m_content), m_damage, m_noted && layer == 0 ? &m_noted->points : nullptr),
                 SeekIndex::Wrapping::Gzip);
        else if (isZstd(peek(4)))
            wrap(decodeZstd(std::move(m_content), m_damage), SeekIndex::Wrapping::Other);
        else if (isXzOrBzip2(peek(kLongestMagic)))
            wrap(decodeXzOrBzip2(std::move(m_content), m_damage), SeekIndex::Wrapping::Other);
    }
    if (const bool bigEndian = peek(2) == "\xFE\xFF"; isUtf16(peek(2)))
        wrap(decodeUtf16(std::move(m_content), bigEndian), SeekIndex::Wrapping::Other);
    if (peek(3) == "\xEF\xBB\xBF")
        skip(3);
    if (m_noted)
        m_noted->wrapping = wrapping;
}

void InputFile::seek(std::uint64_t position)
{
    const auto after = std::ranges::upper_bound(m_index->points, position, {}, &GzipPoint::contentOffset);
    if (m_index->wrapping == SeekIndex::Wrapping::None) {
        m_content = std::make_unique<Lookahead>(bytesFrom(position));
        m_position = position;
    } else if (m_index->wrapping == SeekIndex::Wrapping::Gzip && after != m_index->points.begin()
               && (after[-1].contentOffset > m_position || position < m_position)) {
        m_content = std::make_unique<Lookahead>(resumeGzip(bytesFrom(after[-1].fileOffset), m_damage, after[-1]));
        m_position = after[-1].contentOffset;
    } else if (position < m_position) {
        unwrap();
    }
    std::string passed(std::size_t{256} << 10, ' ');
    for (std::size_t got = 1; got > 0 && m_position < position;)
        got = read(std::span(passed).first(std::min<std::uint64_t>(passed.size(), position - m_position)));
}

InputFile::~InputFile() = default;

std::string_view InputFile::peek(std::size_t count)
{
    m_progress.throwIfCancelled();
    return m_content->peek(count);
}

void InputFile::skip(std::size_t count)
{
    m_content->skip(count);
    m_position += count;
}

void InputFile::endAt(std::string_view mark)
{
    m_content = std::make_unique<Lookahead>(std::make_unique<BytesBeforeMark>(std::move(m_content), mark));
}

std::size_t InputFile::read(std::span<char> out)
{
    m_progress.throwIfCancelled();
    std::size_t filled = 0;
    for (std::size_t got = 1; got > 0 && filled < out.size(); filled += got)
        got = m_content->read(out.subspan(filled));
    m_position += filled;
    return filled;
}

std::string readWholeFile(const std::filesystem::path& path, const Limit& size)
{
    constexpr std::size_t kBlockBytes = 65536;
    try {
        Progress progress;
        InputFile input(path, progress);
        std::string text;
        for (std::string_view block; !(block = input.peek(kBlockBytes)).empty(); input.skip(block.size()))
            size.check(text.append(block).size());
        if (!input.damage().empty())
            throw Error(input.damage());
        return text;
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", printable(path.string()), error.what()));
    }
}

} // namespace ringfire
