#pragma once

#include "core/base/problems.h"
#include "core/io/source.h"

namespace ringfire {

constexpr int kPackVersion = 1;
/// Raise this when a digest would come out differently. The events of older packs are then read in its place.
constexpr int kDigestRevision = 1;
constexpr std::string_view kPackEnding = ".ringfire";
constexpr std::string_view kPartPrefix = "part-";

/// Section 0 holds the PackContents.
using SectionId = std::int64_t;

/// How the reading of a file ended, by the class of its Error.
enum class FileRefusal : std::uint8_t { None, Error, NotACapture, NeedsConversion, LacksContent };

struct PackedProcess {
    SectionId head = 0;
    SectionId events = 0;
};

struct PackedFile {
    /// From the folder that holds all that was packed, as in "traces/rank0.json".
    std::string name;
    std::uint64_t size = 0;
    std::int64_t written = 0; ///< in nanoseconds since the Unix epoch
    bool wasInFolder = false;
    bool isLog = false;
    FileRefusal refusal = FileRefusal::None;
    std::string cause; ///< of that
    std::vector<PackedProcess> processes;

    [[nodiscard]] FileStamp stamp() const;
    void setStamp(FileStamp stamp);
};

/// What one task of a launcher knows of the other parts.
struct PackPart {
    std::string node; ///< whose own disk holds the files. Empty if all tasks see the same
    std::size_t nodes = 1; ///< how many have files of their own
    std::size_t fileCount = 0; ///< of all tasks that see the same files
    SectionId fileNames = 0; ///< of those
    std::string choices; ///< the ReadChoices in words, which all parts must share
};

struct PackContents {
    std::vector<PackedFile> files;
    std::vector<Problem> unread; ///< as in SourceSet
    std::optional<PackPart> part;
    int digestRevision = kDigestRevision;
};

} // namespace ringfire
