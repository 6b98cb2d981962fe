#pragma once

#include "core/import/common/importer.h"
#include "core/import/pack/pack_database.h"

namespace ringfire {

/// A file that was read once, and now lies in a pack.
class PackedSource final : public Source {
public:
    PackedSource(std::shared_ptr<const PackReader> pack, std::size_t file, std::string name);

    [[nodiscard]] std::string name() const override { return m_name; }
    /// Its bytes are gone, so this throws.
    [[nodiscard]] std::unique_ptr<ByteSource> open() const override;
    [[nodiscard]] std::optional<FileStamp> stamp() const override { return entry().stamp(); }

    [[nodiscard]] const PackedFile& entry() const { return m_pack->contents().files[m_file]; }
    /// What importFile() made of the file, or the Error that it threw. The events stay in the pack if there is a
    /// digest of them, and the options change nothing. Damage is a BrokenPack.
    [[nodiscard]] ImportedFile import(const ImportOptions& options, Progress& progress) const;

private:
    [[nodiscard]] ImportedFile importProcess(PackedProcess sections, const ImportOptions& options,
                                             const Progress& progress) const;

    std::shared_ptr<const PackReader> m_pack;
    std::size_t m_file;
    std::string m_name;
};

/// Writes the sections of one process, which has its events and may have a digest beside them.
PackedProcess packProcess(ImportedFile& process, PackWriter& writer, unsigned threads, const Progress& progress);

} // namespace ringfire
