#pragma once

#include "core/import/common/importer.h"
#include "core/import/pack/rows.h"

// What a pack holds of each type. docs/architecture.md says how to change it.

namespace ringfire {

struct FlightRecord;

namespace pack {

/// Fails to compile if a value was put before the last one, which would change what stored numbers mean.
template <auto Last, std::size_t Count>
    requires(toIndex(Last) + 1 == Count)
constexpr std::size_t kEndingWith = Count;

template <>
inline constexpr std::size_t kValueCount<ProblemKind> = kEndingWith<ProblemKind::MissingParts, 23>;
template <>
inline constexpr std::size_t kValueCount<Place::Measure> = kEndingWith<Place::Measure::Line, 3>;
template <>
inline constexpr std::size_t kValueCount<FrameKind> = kEndingWith<FrameKind::Memset, 10>;
template <>
inline constexpr std::size_t kValueCount<Evidence> = kEndingWith<Evidence::StackDump, 6>;
template <>
inline constexpr std::size_t kValueCount<StepSource> = kEndingWith<StepSource::NamedFrame, 4>;
template <>
inline constexpr std::size_t kValueCount<BatchPhase> = kEndingWith<BatchPhase::Mixed, 3>;
template <>
inline constexpr std::size_t kValueCount<GpuWork> = kEndingWith<GpuWork::Copy, 3>;
template <>
inline constexpr std::size_t kValueCount<EdgeKind> = kEndingWith<EdgeKind::HostWait, 2>;
template <>
inline constexpr std::size_t kValueCount<Phase> = kEndingWith<Phase::Unknown, 5>;
template <>
inline constexpr std::size_t kValueCount<CollectiveKind> = kEndingWith<CollectiveKind::Barrier, 10>;
template <>
inline constexpr std::size_t kValueCount<PeerRole> = kEndingWith<PeerRole::Receive, 3>;
template <>
inline constexpr std::size_t kValueCount<Metric> = kEndingWith<Metric::CriticalTime, 9>;

void describe(const Rows<TimeRange>& rows);
void describe(const Rows<EventPlace>& rows);
void describe(const Rows<Problem>& rows);
void describe(const Rows<Sample>& rows);
void describe(const Rows<TextTable>& rows);
void describe(const Rows<FrameTable>& rows);
void describe(const Rows<TreeBuilder>& rows);
void describe(const Rows<ArgsPool>& rows);
void describe(const Rows<RankCollectives>& rows);
void describe(const Rows<RankMemory>& rows);
void describe(const Rows<FlightRecord>& rows);
void describe(const Rows<RankDigest>& rows);
void describe(const Rows<LogRecords>& rows);

/// All of one process but its events, with the digest of those if it has one.
void transferHead(Section& section, ImportedFile& file);
/// The columns of tracks that are already there, and what points into them. The count of nodes must be set.
void transferEvents(Section& section, Rank& rank);

/// Transfers an object that may be absent, and that others share.
template <typename Value>
void transferShared(Section& section, const std::string& name, std::shared_ptr<Value>& shared)
{
    using Mutable = std::remove_const_t<Value>;
    bool isPresent = shared != nullptr;
    transfer(section, name + ".present", isPresent);
    if (!isPresent)
        return;
    if (section.isReading())
        shared = std::make_shared<Mutable>();
    transfer(section, name, const_cast<Mutable&>(*shared));
}

} // namespace pack
} // namespace ringfire
