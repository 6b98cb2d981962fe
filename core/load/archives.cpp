#include "core/load/archives.h"

#include "core/base/text.h"
#include "core/io/archive_reader.h"
#include "core/io/lines.h"
#include "core/io/pickle.h"
#include "core/io/spool.h"
#include "core/io/sqlite.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <deque>
#include <map>

namespace ringfire {
namespace {

constexpr Limit kArchiveMembers{"members of an archive", 100'000};
constexpr Limit kArchiveNesting{"levels of archives within each other", 3};
constexpr Limit kUnpackedBytes{"bytes of captures and text in an archive, once unpacked", std::size_t{128} << 30};
constexpr Limit kArchiveExpansion{"bytes unpacked for each byte of an archive", 1000};
/// So much may be unpacked from an archive of any size.
constexpr std::uint64_t kBytesBeforeExpansionCounts = std::uint64_t{256} << 20;

/// A member's name beneath its archive's, which it cannot leave. Empty for a hidden one.
std::string memberName(const std::string& archive, std::string_view written)
{
    std::string name = archive;
    const std::string withSlashes = replaceAll(written, "\\", "/");
    for (const std::string_view part : split(withSlashes, '/')) {
        if (part.empty() || part == "." || part == "..")
            continue;
        if (part.starts_with('.') || part == "__MACOSX")
            return {};
        name += fmt::format("/{}", part);
    }
    return name == archive ? archive + "/[no name]" : name;
}

/// Weights and pictures are not worth unpacking.
bool mayBeCapture(const std::string& name, std::string_view head)
{
    return looksLikeText(head) || isWrapped(head) || looksLikePickle(head) || looksLikeDatabase(head)
        || (looksLikeArchive(head) && hasArchiveName(name));
}

class Unpacker {
public:
    Unpacker(const std::shared_ptr<const Source>& archive, Progress& progress, const SearchEnd& isEnough)
        : m_progress(progress)
        , m_isEnough(isEnough)
        , m_stamp(archive->stamp())
        , m_waiting{{archive, 1}}
    {
    }

    /// False if the search ended early.
    bool unpack()
    {
        for (; !m_waiting.empty() && !m_hasEnough; m_waiting.pop_front())
            unpackOne(m_waiting.front());
        return !m_hasEnough;
    }

    void addTo(SourceSet& set)
    {
        const auto before = std::ssize(set.sources);
        for (const auto& [name, source] : m_files)
            set.sources.push_back(source);
        std::ranges::sort(set.sources.begin() + before, set.sources.end(), naturalLess, &Source::name);
        std::ranges::move(m_problems, std::back_inserter(set.unread));
    }

private:
    struct Archive {
        std::shared_ptr<const Source> source;
        std::size_t level = 0;
    };

    void unpackOne(const Archive& archive)
    {
        const std::string archiveName = archive.source->name();
        m_progress.bytesTotal += archive.source->stamp().value_or(FileStamp()).size;
        InputFile input(archive.source, m_progress);
        ArchiveReader reader(input);
        m_foreign = {};
        bool isDamaged = false;
        const auto noteDamage = [&](const std::string& name, const std::string& damage) {
            if (!damage.empty())
                m_problems.push_back({ProblemKind::DamagedCompression, name, 1, {}, damage});
            isDamaged = isDamaged || !damage.empty();
        };
        while (!m_hasEnough) {
            const std::optional<ArchiveMember> member = reader.next();
            if (!member)
                break;
            kArchiveMembers.check(++m_members);
            const std::string name = memberName(archiveName, member->name);
            if (member->isEncrypted)
                throw Error("the archive is encrypted. Unpack it with its password, and open the folder");
            if (member->type == ArchiveMember::Type::SymbolicLink && !name.empty())
                m_problems.push_back({ProblemKind::SkippedFile, name, 1, {}, "links in an archive are not followed"});
            readMember(reader, *member, name, archive.level);
            noteDamage(name.empty() ? archiveName : name, reader.takeDamage());
        }
        if (!isDamaged)
            noteDamage(archiveName, input.damage().empty() ? reader.takeDamage() : input.damage());
        if (!m_foreign.file.empty())
            m_problems.push_back(m_foreign);
    }

    void readMember(ArchiveReader& reader, const ArchiveMember& member, const std::string& name, std::size_t level)
    {
        checkExpansion(member.size.value_or(0));
        std::string_view block(m_block.data(), reader.read(m_block));
        const bool isFile = member.type == ArchiveMember::Type::File && !name.empty();
        const bool isWanted = isFile && mayBeCapture(name, block);
        if (isFile && !isWanted)
            noteForeign(name);
        if (isWanted)
            kUnpackedBytes.check(m_keptBytes + member.size.value_or(0));
        for (; !block.empty(); block = {m_block.data(), reader.read(m_block)}) {
            m_progress.throwIfCancelled();
            checkExpansion(block.size());
            m_allBytes += block.size();
            if (isWanted) {
                kUnpackedBytes.check(m_keptBytes += block.size());
                m_spool.append(block);
            }
        }
        if (isWanted)
            keep(m_spool.finishFile(name), level);
    }

    void checkExpansion(std::uint64_t moreBytes) const
    {
        const std::uint64_t bytes = m_allBytes + moreBytes;
        if (m_stamp && bytes > kBytesBeforeExpansionCounts)
            kArchiveExpansion.check(bytes / std::max<std::uintmax_t>(m_stamp->size, 1));
    }

    void noteForeign(const std::string& name)
    {
        if (m_foreign.file.empty())
            m_foreign = {ProblemKind::SkippedFile, name, 0, {}, "this file holds no capture that Ringfire reads"};
        ++m_foreign.count;
    }

    void keep(const std::shared_ptr<const Source>& source, std::size_t level)
    {
        if (hasArchiveName(source->name()) && isArchive(source)) {
            kArchiveNesting.check(level + 1);
            m_waiting.push_back({source, level + 1});
            return;
        }
        // Of two members with one name, the later is the newer.
        m_files[source->name()] = source;
        m_hasEnough = m_isEnough && m_isEnough(source);
    }

    Progress& m_progress;
    const SearchEnd& m_isEnough;
    std::optional<FileStamp> m_stamp; ///< of the outermost
    std::deque<Archive> m_waiting;
    Spool m_spool;
    std::vector<char> m_block = std::vector<char>(std::size_t{256} << 10);
    std::map<std::string, std::shared_ptr<const Source>> m_files;
    std::vector<Problem> m_problems;
    Problem m_foreign; ///< of the archive at hand
    std::size_t m_members = 0;
    std::uint64_t m_allBytes = 0;
    std::uint64_t m_keptBytes = 0;
    bool m_hasEnough = false;
};

} // namespace

bool isArchive(const std::shared_ptr<const Source>& source)
try {
    constexpr std::size_t kTarHeaderBytes = 512;
    Progress uncounted;
    return looksLikeArchive(InputFile(source, uncounted).peek(kTarHeaderBytes));
} catch (const Error&) {
    return false;
}

bool hasArchiveName(std::string_view name)
{
    static const RE2 kEnding(R"((?i)\.(?:zip|tar|tgz|txz|tbz2?|tzst)(?:\.\w{1,4})?$)", RE2::Latin1);
    return RE2::PartialMatch(re2::StringPiece(name.data(), name.size()), kEnding);
}

bool unpackArchive(const std::shared_ptr<const Source>& archive, SourceSet& set, Progress& progress,
                   const SearchEnd& isEnough)
{
    Unpacker unpacker(archive, progress, isEnough);
    const bool wentThrough = unpacker.unpack();
    unpacker.addTo(set);
    return wentThrough;
}

} // namespace ringfire
