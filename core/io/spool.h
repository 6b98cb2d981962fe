#pragma once

#include "core/io/source.h"

namespace ringfire {

/// A temporary file with no name, which holds other files end to end. It goes away with the last of their sources.
/// Its Errors name no file.
class Spool {
public:
    Spool();

    void append(std::string_view bytes);
    /// Ends the file that was being appended to.
    std::shared_ptr<const Source> finishFile(std::string name);

    struct Storage;

private:
    std::shared_ptr<Storage> m_storage;
    std::uint64_t m_fileStart = 0;
    std::uint64_t m_size = 0;
};

} // namespace ringfire
