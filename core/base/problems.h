#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ringfire {

/// Packs hold these by number, so a new one goes last.
enum class ProblemKind : std::uint8_t {
    RefusedFile,
    DamagedCompression,
    Truncated,
    UnreadableEvent,
    RepairedString,
    BadTime,
    NegativeDuration,
    UnmatchedBeginEnd,
    UnreadableLine,
    RoundedWeight,
    UnreadableRecord,
    MissingFree,
    UnrecordedMemory,
    MismatchedRanks,
    UnaddressedMemory,
    RepeatedRank,
    MissingRanks,
    ClippedPythonFrame,
    BorrowedStacks,
    UnmatchedGraphs,
    MissingStepFrame,
    SkippedFile,
    MissingParts,
};

/// The stable name that scripts see, such as "negative-duration".
std::string_view problemName(ProblemKind kind);
/// Damage is a warning; the other kinds are notes.
bool isDamage(ProblemKind kind);

/// Where in a file something is. Bytes are counted after decompression.
struct Place {
    enum class Measure : std::uint8_t { Nowhere, Byte, Line };
    Measure measure = Measure::Nowhere;
    std::uint64_t number = 0;

    static Place byte(std::uint64_t offset) { return {Measure::Byte, offset}; }
    static Place line(std::uint64_t line) { return {Measure::Line, line}; }
    /// "byte 12", "line 3" or nothing.
    [[nodiscard]] std::string text() const;
};

/// Every occurrence of one kind of problem in one file, with the first as its example.
struct Problem {
    ProblemKind kind{};
    std::string file;
    std::size_t count = 1;
    Place first;
    std::string example;

    /// What was found and what was done about it.
    [[nodiscard]] std::string explanation() const;
    /// One line with the file, the place, the explanation and the count.
    [[nodiscard]] std::string message() const;
};

/// Counts the problems of one file by kind.
class ProblemLog {
public:
    void report(ProblemKind kind, Place place, std::string_view example = {}, std::size_t count = 1);
    void append(const ProblemLog& later);
    [[nodiscard]] std::vector<Problem> list(const std::string& file) const;

private:
    std::map<ProblemKind, Problem> m_problems;
};

} // namespace ringfire
