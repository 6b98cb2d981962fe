#pragma once

#include "core/import/pack/pack_contents.h"
#include "core/import/pack/section.h"
#include "core/io/atomic_file.h"
#include "core/io/database.h"

#include <mutex>

// A pack is an SQLite file with one table, which has a row for each piece of each column of each section.

namespace ringfire {

bool looksLikePack(std::string_view head);
/// By its content. False if it cannot be read.
bool isPack(const std::shared_ptr<const Source>& source);

/// A pack that cannot be used. Its text names the pack, and it ends a load: a part of a job is not to pass for all.
class BrokenPack : public Error {
public:
    using Error::Error;
};

/// An open pack. Safe on any thread.
class PackReader {
public:
    /// Throws an Error that does not name the pack.
    explicit PackReader(const std::shared_ptr<const Source>& source);

    [[nodiscard]] const std::string& name() const { return m_name; }
    [[nodiscard]] const PackContents& contents() const { return m_contents; }
    /// Those of all files that this part's task was to share with others. Throws a BrokenPack.
    [[nodiscard]] std::vector<std::string> namesOfAllFiles() const;

    /// Throws a BrokenPack, also if `use` finds damage.
    void readSection(SectionId id, unsigned threads, const Progress& progress,
                     const std::function<void(pack::Section&)>& use) const;
    /// Throws an Error that does not name the pack.
    [[nodiscard]] pack::Pieces piecesOf(SectionId id) const;

private:
    [[nodiscard]] std::string describeDamage(std::string_view cause) const;

    std::string m_name;
    Progress m_uncounted;
    mutable std::mutex m_mutex;
    std::optional<Database> m_database;
    mutable TableRows m_rows;
    PackContents m_contents;
};

/// Builds a pack in a temporary file. Its Errors name no file.
class PackWriter {
public:
    PackWriter();

    /// Safe on any thread.
    SectionId add(const pack::Pieces& pieces);
    SectionId addFileNames(std::vector<std::string> names);
    /// Hands the whole pack to `sink`, and returns its size.
    std::uint64_t finish(PackContents contents, const TextSink& sink, const Progress& progress);

private:
    void insert(SectionId id, const pack::Pieces& pieces);

    std::mutex m_mutex;
    TemporaryDatabase m_temporary{SqliteAccess::Write};
    SqliteWriter m_writer;
    SectionId m_lastSection = 0;
};

namespace pack {
void transferContents(Section& section, PackContents& contents);
void transferFileNames(Section& section, std::vector<std::string>& names);
} // namespace pack

} // namespace ringfire
