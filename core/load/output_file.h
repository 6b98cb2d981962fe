#pragma once

#include "core/base/paths.h"
#include "core/io/atomic_file.h"

// The files that a user asks for by name. A slip in that name must not cost a capture.

namespace ringfire {

struct Capture;

/// Of what Ringfire writes, the formats that look like captures or recorded runs.
enum class OutputFormat : std::uint8_t { Other, Folded, Speedscope, Run, Pack, SqlTables };

/// The application id in the header of a database that `sql -o` wrote.
constexpr std::string_view kSqlTablesMark = "RfSQ";

/// Throws an Error if `path` cannot be written, is one of the `inputs`, or holds a capture, a log or an archive that
/// is not of the same format.
void checkOutput(const std::filesystem::path& path, OutputFormat format = OutputFormat::Other,
                 const Paths& inputs = {});
/// The files that a capture was read from.
Paths inputsOf(const Capture& capture);

/// Checks, and then writes atomically.
void writeOutput(const std::filesystem::path& path, std::string_view content,
                 OutputFormat format = OutputFormat::Other);

} // namespace ringfire
