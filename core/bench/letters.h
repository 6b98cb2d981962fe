#pragma once

#include "core/bench/meet/wire.h"
#include "core/bench/this_host.h"
#include "core/model/run.h"

namespace ringfire::bench {

// What ranks and the recorder tell each other. A letter's first field is its kind. A stage is named by its serial
// number, which goes on rising through the cycles.

constexpr const char* kHelloLetter = "hello"; ///< a Hello
constexpr const char* kDeviceLetter = "device"; ///< a Run with what the backend says of itself
constexpr const char* kStepLetter = "step"; ///< the stage, a number, and a Run with a share of a row, or nothing
constexpr const char* kLeftLetter = "left"; ///< the stage, and the RankEnding of the rank's part in it
constexpr const char* kEndingLetter = "ending"; ///< a RankEnding
constexpr const char* kAliveLetter = "alive";

constexpr const char* kStartKey = "start"; ///< a Start
/// Tells every rank that the run is over.
constexpr const char* kAbortKey = "abort";
/// It changes every few seconds, and each rank answers that it is alive.
constexpr const char* kPulseKey = "pulse";

/// Of all keys of a stage.
std::string stagePrefix(std::size_t stage);
/// Every rank has left the stage before. After the last one, that is the end.
std::string beginKey(std::size_t stage);
/// Every rank that takes part has come to this step. The value is the largest of their numbers.
std::string stepKey(std::size_t stage, int step);
/// A rank of the group has failed, and the others should give up.
std::string dropKey(std::size_t stage, int group);

/// A rank's first letter, before any backend is up.
struct Hello {
    Run run; ///< its device, settings and versions and, as the ending, why it cannot start
    std::string planDigest;
    HostFacts host;
    Bytes largest = 0; ///< that it has room for; 0 if unknown

    [[nodiscard]] Fields write() const;
    static Hello parse(const Fields& letter);
};

/// The recorder's answer to them all.
struct Start {
    std::vector<int> hosts; ///< by rank, a number for each
    bool isLoopback = true; ///< all ranks reach each other that way
    std::string firstAddress; ///< by which other hosts reached that of rank 0; empty if unknown
    Bytes largest = 0;

    [[nodiscard]] std::string write() const;
    static Start parse(const std::string& value, int ranks);
};

/// Throws an Error if there is no such field, or it is no whole number.
std::int64_t numberInField(const Fields& fields, std::size_t index);

} // namespace ringfire::bench
