#include "core/import/pack/pack_database.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <isa-l/crc.h>
#include <sqlite3.h>

namespace ringfire {
namespace {

constexpr SectionId kContentsSection = 0;
constexpr std::uint32_t kPackApplicationId = 0x52'46'50'4B; // "RFPK"
// Where SQLite's header has them.
constexpr std::size_t kUserVersionOffset = 60;
constexpr std::size_t kApplicationIdOffset = 68;
constexpr std::size_t kPackHeaderBytes = 100;

std::uint32_t headerNumberAt(std::string_view head, std::size_t offset)
{
    std::uint32_t number = 0;
    for (const char byte : head.substr(offset, sizeof number))
        number = (number << 8) | static_cast<unsigned char>(byte);
    return number;
}

/// It covers the place of a piece too, so that none can pass for another.
std::int64_t checksumOfPiece(SectionId section, std::string_view column, std::size_t piece, std::string_view data)
{
    const std::string place = fmt::format("{} {} {}", section, column, piece);
    std::uint32_t checksum = 0;
    for (const std::string_view bytes : {std::string_view(place), data})
        checksum = crc32_gzip_refl(checksum, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    return checksum;
}

void checkPackWriting(int status)
{
    if (status == SQLITE_NOMEM)
        throw std::bad_alloc();
    if (status != SQLITE_OK && status != SQLITE_DONE)
        throw Error(fmt::format("the pack cannot be built in a temporary file ({}). Set TMPDIR to a folder with room",
                                sqlite3_errstr(status)));
}

} // namespace

bool looksLikePack(std::string_view head)
{
    return looksLikeDatabase(head) && head.size() >= kApplicationIdOffset
        && headerNumberAt(head, kApplicationIdOffset) == kPackApplicationId;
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
        throw Error("this is no pack");
    const std::uint32_t version = headerNumberAt(head, kUserVersionOffset);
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
{
    execute(fmt::format("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
                        "PRAGMA application_id = {}; PRAGMA user_version = {}; BEGIN; "
                        "CREATE TABLE pieces(section INTEGER, name TEXT, piece INTEGER, checksum INTEGER, data BLOB); "
                        "CREATE INDEX pieces_by_section ON pieces(section)",
                        kPackApplicationId, kPackVersion));
}

void PackWriter::execute(const std::string& sql)
{
    checkPackWriting(sqlite3_exec(m_database.connection.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

void PackWriter::insert(SectionId id, const pack::Pieces& pieces)
{
    sqlite3_stmt* row = nullptr;
    checkPackWriting(sqlite3_prepare_v2(m_database.connection.get(), "INSERT INTO pieces VALUES (?, ?, ?, ?, ?)", -1,
                                        &row, nullptr));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(row, sqlite3_finalize);
    for (const auto& [column, own] : pieces) {
        for (std::size_t piece = 0; piece < own.size(); ++piece) {
            sqlite3_reset(row);
            sqlite3_bind_int64(row, 1, id);
            sqlite3_bind_text(row, 2, column.c_str(), -1, nullptr);
            sqlite3_bind_int64(row, 3, static_cast<std::int64_t>(piece));
            sqlite3_bind_int64(row, 4, checksumOfPiece(id, column, piece, own[piece]));
            sqlite3_bind_blob64(row, 5, own[piece].data(), own[piece].size(), nullptr);
            checkPackWriting(sqlite3_step(row));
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
    execute("COMMIT");

    std::string block(std::size_t{1} << 20, '\0');
    for (std::uint64_t size = 0;;) {
        progress.throwIfCancelled();
        const ssize_t count = ::pread(m_database.file->number(), block.data(), block.size(), static_cast<off_t>(size));
        if (count < 0)
            checkPackWriting(SQLITE_IOERR);
        if (count == 0)
            return size;
        sink(std::string_view(block).substr(0, count));
        size += count;
    }
}

} // namespace ringfire
