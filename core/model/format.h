#pragma once

#include <cstdint>
#include <string>

namespace ringfire {

/// What a file brings to a job, which has room for one of each of the first four.
enum class Evidence : std::uint8_t { Events, Memory, Stacks, Dump, Log, StackDump };

/// What the files of one format supply. Code asks for these properties, and never for the name.
struct Format {
    std::string name; ///< "trace", "nsys"
    /// A file of events that turns out to hold samples counts as stacks.
    Evidence evidence = Evidence::Events;
    /// It has a place for the sizes and groups of collectives.
    bool describesCollectives = true;
    /// It holds the work between the collectives too.
    bool holdsAllWork = true;
    /// Its processes do not know their ranks, so those that ran together are counted through.
    bool countsProcesses = false;

    bool operator==(const Format&) const = default;
};

} // namespace ringfire
