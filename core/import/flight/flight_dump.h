#pragma once

#include "core/import/common/importer.h"
#include "core/model/flight.h"

#include <map>

namespace ringfire {

/// An entry as it is written, whether in a pickle or in JSON.
struct DumpEntry {
    struct Tensors {
        std::optional<std::int64_t> elements; ///< of all together
        std::string_view dtype; ///< of the first
    };
    std::optional<std::int64_t> recordId, groupId;
    std::string_view groupName, groupDescription;
    std::string_view name; ///< "nccl:send 0->3"
    std::int64_t collectiveSequence = 0, peerSequence = 0;
    Nanos created = 0;
    std::optional<Nanos> duration;
    Tensors input, output;
    NodeId stack = kRootNode;
    std::string_view site;
    bool isPeerToPeer = false, completed = false, retired = false;
    bool started = false; ///< the event before its kernel has fired. There is one only with timing
};

/// What a Flight Recorder dump says, before any of it is interpreted.
struct Dump {
    struct Status {
        std::optional<std::int64_t> enqueued, completed;
    };
    StringPool text; ///< owns what the entries' views point at
    std::vector<FlightGroup> configs; ///< from `pg_config`
    std::map<std::int64_t, Status> statuses; ///< by `pg_id`
    std::vector<DumpEntry> entries;
    std::string libraryVersion; ///< of NCCL; empty if unknown
    bool lacksNewestEntries = false;
};

/// Reads either form, and adds the entries' stacks to the file's tree.
Dump readDump(InputFile& input, const Progress& progress, ImportedFile& out);

} // namespace ringfire
