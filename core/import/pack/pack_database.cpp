#include "core/import/pack/pack_database.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <isa-l/crc.h>
#include <sqlite3.h>

namespace ringfire {
namespace {

constexpr SectionId kContentsSection = 0;
constexpr std::string_view kPackApplicationId = "RFPK";
constexpr std::size_t kPackHeaderBytes = 100;

/// It covers the place of a piece too, so that none can pass for another.
std::int64_t checksumOfPiece(SectionId section, std::string_view column, std::size_t piece, std::string_view data)
{
    const std::string place = fmt::format("{} {} {}", section, column, piece);
    std::uint32_t checksum = 0;
    for (const std::string_view bytes : {std::string_view(place), data})
        checksum = crc32_gzip_refl(checksum, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    return checksum;
}

std::string describeFailedPacking(std::string_view cause)
{
    return fmt::format("the pack cannot be built in a temporary file ({}). Set TMPDIR to a folder with room", cause);
}

} // namespace

bool looksLikePack(std::string_view head)
{
    return applicationIdOf(head) == kPackApplicationId;
}

bool isPack(const std::shared_ptr<const Source>& source)
try {
    Progress uncounted;
    return looksLikePack(InputFile(source, uncounted).peek(kPackHeaderBytes));
} catch (const Error&) {
    return false;
}

PackReader::PackReader(const std::shared_ptr<const Source>& source)
    : m_name(source->name())
{
    InputFile input(source, m_uncounted);
    const std::string_view head = input.peek(kPackHeaderBytes);
    if (!looksLikePack(head))
        throw Error("this is not a pack");
    const std::uint32_t version = userVersionOf(head);
    if (version > kPackVersion)
        throw Error(fmt::format("this pack has format {}, and this Ringfire reads only up to {}. Open it with a newer "
                                "Ringfire",
                                version, kPackVersion));
    try {
        expectOfPack(version > 0, "it has no version");
        m_database.emplace(input, m_uncounted);
        m_rows = m_database->select("pieces", {"name", "checksum", "data"}, "section");
        pack::Section section(piecesOf(kContentsSection), 1, m_uncounted);
        pack::transferContents(section, m_contents);
        for (const PackedFile& file : m_contents.files)
            expectOfPack(file.refusal != FileRefusal::None || !file.processes.empty(), "a file has no sections");
    } catch (const DamagedDatabase& damage) {
        throw Error(describeDamage(damage.cause()));
    } catch (const PackDamage& damage) {
        throw Error(describeDamage(damage.what()));
    }
}

std::string PackReader::describeDamage(std::string_view cause) const
{
    return fmt::format("the pack is damaged or cut short ({}). Copy it again, or {}", printable(cause),
                       m_contents.part ? "delete this part and run the same pack command" : "pack its files again");
}

pack::Pieces PackReader::piecesOf(SectionId id) const
try {
    const std::scoped_lock lock(m_mutex);
    pack::Pieces pieces;
    for (bool hasRow = m_rows.find(id); hasRow; hasRow = m_rows.next()) {
        const std::string_view column = m_rows.text("name");
        const std::string_view data = m_rows.blob("data");
        std::vector<std::string>& own = pieces[std::string(column)];
        expectOfPack(m_rows.integer("checksum") == checksumOfPiece(id, column, own.size(), data),
                     "a checksum is wrong");
        own.emplace_back(data);
    }
    m_database->dropCache();
    return pieces;
} catch (const DamagedDatabase& damage) {
    throw PackDamage(damage.cause());
}

void PackReader::readSection(SectionId id, unsigned threads, const Progress& progress,
                             const std::function<void(pack::Section&)>& use) const
try {
    pack::Section section(piecesOf(id), threads, progress);
    use(section);
} catch (const Error& damage) {
    throw BrokenPack(printable(m_name) + ": " + describeDamage(damage.what()));
}

std::vector<std::string> PackReader::namesOfAllFiles() const
{
    std::vector<std::string> names;
    if (m_contents.part) {
        readSection(m_contents.part->fileNames, 1, m_uncounted,
                    [&](pack::Section& section) { pack::transferFileNames(section, names); });
    }
    return names;
}

PackWriter::PackWriter()
    : m_writer(std::move(m_temporary.connection), kPackApplicationId, kPackVersion, describeFailedPacking)
{
    m_writer.run("CREATE TABLE pieces(section INTEGER, name TEXT, piece INTEGER, checksum INTEGER, data BLOB); "
                 "CREATE INDEX pieces_by_section ON pieces(section)");
}

void PackWriter::insert(SectionId id, const pack::Pieces& pieces)
{
    const SqliteStatement statement = m_writer.prepare("INSERT INTO pieces VALUES (?, ?, ?, ?, ?)");
    sqlite3_stmt* row = statement.get();
    for (const auto& [column, own] : pieces) {
        for (std::size_t piece = 0; piece < own.size(); ++piece) {
            sqlite3_bind_int64(row, 1, id);
            sqlite3_bind_text(row, 2, column.c_str(), -1, nullptr);
            sqlite3_bind_int64(row, 3, static_cast<std::int64_t>(piece));
            sqlite3_bind_int64(row, 4, checksumOfPiece(id, column, piece, own[piece]));
            sqlite3_bind_blob64(row, 5, own[piece].data(), own[piece].size(), nullptr);
            m_writer.insert(row);
        }
    }
}

SectionId PackWriter::add(const pack::Pieces& pieces)
{
    const std::scoped_lock lock(m_mutex);
    insert(++m_lastSection, pieces);
    return m_lastSection;
}

SectionId PackWriter::addFileNames(std::vector<std::string> names)
{
    const Progress progress;
    pack::Section section(1, progress);
    pack::transferFileNames(section, names);
    return add(section.takePieces());
}

std::uint64_t PackWriter::finish(PackContents contents, const TextSink& sink, const Progress& progress)
{
    pack::Section section(1, progress);
    pack::transferContents(section, contents);
    insert(kContentsSection, section.takePieces());
    m_writer.run("COMMIT");

    std::string block(std::size_t{1} << 20, '\0');
    for (std::uint64_t size = 0;;) {
        progress.throwIfCancelled();
        const ssize_t count = ::pread(m_temporary.file->number(), block.data(), block.size(), static_cast<off_t>(size));
        if (count < 0)
            m_writer.check(SQLITE_IOERR);
        if (count == 0)
            return size;
        sink(std::string_view(block).substr(0, count));
        size += count;
    }
}

} // namespace ringfire
