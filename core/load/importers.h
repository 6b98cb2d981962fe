#pragma once

#include "core/import/common/importer.h"

namespace ringfire {

/// A row in the table of formats.
struct Importer {
    Format format;
    std::string_view description; ///< of a file, as in "it holds a trace"
    bool (*recognises)(std::string_view head);
    void (*read)(InputFile&, const ImportOptions&, const Progress&, ImportedFile&);
    /// A stricter test, where `recognises` also passes ordinary JSON or text.
    bool (*isSure)(std::string_view head) = recognises;
};

/// The first that recognises a file by its start. Null if none does.
const Importer* importerOf(std::string_view head);
/// The same by the stricter tests, for a file that the user has not asked to open.
const Importer* sureImporterOf(std::string_view head);

/// JSON that the loader must not take for a trace.
bool holdsSavedView(std::string_view head);

} // namespace ringfire
