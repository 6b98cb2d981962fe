#pragma once

#include "core/io/input_file.h"

namespace ringfire {

/// A zip or tar archive, by its first bytes once any compression is off.
bool looksLikeArchive(std::string_view head);

struct ArchiveMember {
    enum class Type : std::uint8_t { File, SymbolicLink, Other };

    std::string name; ///< as the archive spells it, which may be any text
    Type type = Type::Other;
    std::optional<std::uint64_t> size; ///< if its header tells
    bool isEncrypted = false;
};

class ArchiveStream;

/// Goes once through the members of an archive. It writes nothing.
class ArchiveReader {
public:
    explicit ArchiveReader(InputFile& input);
    ArchiveReader(const ArchiveReader&) = delete;
    ArchiveReader& operator=(const ArchiveReader&) = delete;
    ~ArchiveReader();

    /// Nothing at the end, or where damage hides the rest.
    std::optional<ArchiveMember> next();
    /// Fills `out` from the current member, unless that ends first.
    std::size_t read(std::span<char> out);
    /// What went wrong since this was last called. Empty if nothing did.
    std::string takeDamage();

private:
    std::unique_ptr<ArchiveStream> m_stream;
};

} // namespace ringfire
