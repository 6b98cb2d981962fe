#pragma once

#include "core/base/problems.h"
#include "core/io/input_file.h"

#include <functional>
#include <memory>
#include <span>
#include <string>

namespace ringfire {

/// Readable bytes that follow each EventChunk, for parsers that load whole vectors.
constexpr std::size_t kChunkPadding = 128;

/// Some of a file's events as a JSON array of their own.
struct EventChunk {
    std::string_view json;
    std::uint64_t fileOffset = 0; ///< of `json`, if it is the file's own text
    /// Where each event stood in the file, if the text has been through repair and so is valid.
    std::span<const std::uint64_t> repairedOffsets;

    [[nodiscard]] bool isRepaired() const { return !repairedOffsets.empty(); }
    [[nodiscard]] Place placeOf(std::size_t index, const char* text) const
    {
        return Place::byte(isRepaired() ? repairedOffsets[index]
                                        : fileOffset + static_cast<std::uint64_t>(text - json.data()));
    }
};

/// One thread's parser.
class EventChunkParser {
public:
    virtual ~EventChunkParser() = default;
    /// Reads a chunk, forgetting whatever was read before. False if the chunk is not valid JSON.
    virtual bool parse(const EventChunk& chunk) = 0;
    /// Keeps what was read last. Called on one parser at a time, in the order of the file.
    virtual void commit() = 0;
};

struct ChunkOptions {
    unsigned threads = 1;
    std::size_t chunkBytes = std::size_t{256} << 10;
};

/// Streams the list of trace events whose opening bracket `input` has just passed, in bounded chunks on
/// several threads, and returns the text that follows the list.
///
/// A stray quote flips string parity for the rest of a file, so chunk ends cannot be found by counting.
/// They are guessed, between `}` and `{`, and a chunk that parses confirms its end. One that does not
/// is repaired; what is then left of it joins the next chunk, which is read again.
std::string readEventList(InputFile& input, const ChunkOptions& options,
                          const std::function<std::unique_ptr<EventChunkParser>()>& makeParser, ProblemLog& problems);

} // namespace ringfire
