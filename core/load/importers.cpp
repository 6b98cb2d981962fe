#include "core/load/importers.h"

#include "core/base/text.h"
#include "core/import/flight/flight_importer.h"
#include "core/io/sqlite.h"
#include "core/load/run_format.h"

namespace ringfire {

namespace {

bool surelyHoldsTrace(std::string_view head)
{
    return runFormatOf(head) == RunFormat::Capture;
}

const Importer* firstImporterPassing(bool (*Importer::*test)(std::string_view), std::string_view head)
{
    static const std::vector<Importer> kImporters{
        {{.name = "nsys", .evidence = Evidence::Events, .describesCollectives = false, .countsProcesses = true},
         "an export of Nsight Systems or another database",
         looksLikeDatabase,
         importNsys},
        {{.name = "speedscope", .evidence = Evidence::Events},
         "a speedscope profile",
         looksLikeSpeedscope,
         importSpeedscope},
        {{.name = "flight", .evidence = Evidence::Dump},
         "a Flight Recorder dump",
         looksLikeFlightDump,
         importFlightDump},
        {{.name = "snapshot", .evidence = Evidence::Memory},
         "a snapshot or another pickle",
         looksLikeSnapshot,
         importSnapshot},
        {{.name = "trace", .evidence = Evidence::Events}, "a trace", looksLikeTrace, importTrace, surelyHoldsTrace},
        {{.name = "folded", .evidence = Evidence::Stacks},
         "folded stacks",
         looksLikeFolded,
         importFolded,
         surelyHoldsFoldedStacks},
    };
    const auto found = std::ranges::find_if(kImporters, [&](const Importer& row) { return (row.*test)(head); });
    return found == kImporters.end() ? nullptr : &*found;
}

} // namespace

const Importer* importerOf(std::string_view head)
{
    return firstImporterPassing(&Importer::recognises, head);
}

const Importer* sureImporterOf(std::string_view head)
{
    return firstImporterPassing(&Importer::isSure, head);
}

bool holdsSavedView(std::string_view head)
{
    return trimmed(head).starts_with('{') && contains(head, "\"ringfire_view\":") && !surelyHoldsTrace(head);
}

} // namespace ringfire
