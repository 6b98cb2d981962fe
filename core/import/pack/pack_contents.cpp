#include "core/import/pack/pack_contents.h"

#include "core/import/pack/pack_database.h"
#include "core/import/pack/schema.h"

#include <chrono>

namespace ringfire {

FileStamp PackedFile::stamp() const
{
    // The clock of files has an epoch of its own, from which not every time can be counted.
    constexpr Nanos kLatest = Nanos{1} << 62;
    const std::chrono::sys_time time(std::chrono::nanoseconds(std::clamp<Nanos>(written, 0, kLatest)));
    return {size, std::chrono::file_clock::from_sys(time)};
}

void PackedFile::setStamp(FileStamp stamp)
{
    size = stamp.size;
    written = std::chrono::nanoseconds(std::chrono::file_clock::to_sys(stamp.written).time_since_epoch()).count();
}

namespace pack {

template <>
inline constexpr std::size_t kValueCount<FileRefusal> = kEndingWith<FileRefusal::LacksContent, 5>;

void describe(const Rows<PackedProcess>& rows)
{
    transferFields(rows, field("head", &PackedProcess::head), field("events", &PackedProcess::events));
}

void describe(const Rows<PackedFile>& rows)
{
    transferFields(rows, field("name", &PackedFile::name), field("size", &PackedFile::size),
                   field("written", &PackedFile::written), field("was_in_folder", &PackedFile::wasInFolder),
                   field("is_log", &PackedFile::isLog), field("refusal", &PackedFile::refusal),
                   field("cause", &PackedFile::cause), field("processes", &PackedFile::processes));
}

void describe(const Rows<PackPart>& rows)
{
    transferFields(rows, field("node", &PackPart::node), field("nodes", &PackPart::nodes),
                   field("file_count", &PackPart::fileCount), field("file_names", &PackPart::fileNames),
                   field("choices", &PackPart::choices));
}

void describe(const Rows<PackContents>& rows)
{
    transferFields(rows, field("files", &PackContents::files), field("unread", &PackContents::unread),
                   field("part", &PackContents::part), field("digest_revision", &PackContents::digestRevision));
}

void transferContents(Section& section, PackContents& contents)
{
    transfer(section, "", contents);
}

void transferFileNames(Section& section, std::vector<std::string>& names)
{
    transfer(section, "names", names);
}

} // namespace pack
} // namespace ringfire
