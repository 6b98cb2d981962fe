#include "core/import/flight_importer.h"

namespace ringfire {

bool looksLikeFlightDump(std::string_view head)
{
    return head.find("pg_config") != std::string_view::npos && head.find("pg_status") != std::string_view::npos
        && head.find("traceEvents") == std::string_view::npos;
}

void importFlightDump(InputFile&, const ImportOptions&, const Progress&, ImportedFile&)
{
    throw NotACapture("this is a Flight Recorder dump, which Ringfire does not read");
}

} // namespace ringfire
