#include "core/base/text.h"
#include "core/import/snapshot/snapshot_segments.h"
#include "core/import/snapshot/snapshot_stacks.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace ringfire {
namespace {

/// A block that is in use at the end of the snapshot.
struct ActiveBlock {
    std::uint64_t address;
    Bytes size;
    Bytes requested;
    bool awaitsFree;
    PickleValue frames;
};

struct DeviceSource {
    std::span<const PickleValue> events;
    std::vector<Segment> segments;
    std::vector<ActiveBlock> blocks;
    bool lacksLastEvents = false; ///< the file stops within its history
};

/// The strings that every event is compared with.
struct EventWords {
    const Pickle& pickle;
    PickleValue action = pickle.string("action");
    PickleValue address = pickle.string("addr");
    PickleValue size = pickle.string("size");
    PickleValue time = pickle.string("time_us");
    PickleValue frames = pickle.string("frames");
    PickleValue context = pickle.string("compile_context");
    PickleValue alloc = pickle.string("alloc");
    PickleValue freeRequested = pickle.string("free_requested");
    PickleValue freeCompleted = pickle.string("free_completed");
    PickleValue free = pickle.string("free"); ///< of old layouts, which have only the one
};

class SnapshotReader {
public:
    SnapshotReader(const Pickle& pickle, const Progress& progress, ImportedFile& out)
        : m_pickle(pickle)
        , m_words{pickle}
        , m_progress(progress)
        , m_out(out)
        , m_sites(out)
        , m_stacks(pickle, m_sites, out.frames)
    {
    }

    void read()
    {
        const PickleValue root = m_pickle.root();
        const PickleValue segments = root.isList() ? root : m_pickle.get(root, "segments");
        const PickleValue histories = m_pickle.get(root, "device_traces");
        const auto isSegment = [&](PickleValue value) { return m_pickle.get(value, "blocks").isList(); };
        const bool listsSegments = segments.isList()
            && (m_pickle.items(segments).empty() || std::ranges::any_of(m_pickle.items(segments), isSegment));
        if (!listsSegments && !histories.isList() && !m_pickle.isTruncated())
            throw NotACapture("this pickle has no segments or device_traces, so it is not a memory snapshot. Open the "
                              "file that torch.cuda.memory._dump_snapshot() wrote");

        std::size_t index = 0;
        for (const PickleValue segment : rows(segments))
            readSegment(segment, index++);
        int number = 0;
        for (const PickleValue history : rows(histories)) {
            if (!m_pickle.items(history).empty()) {
                m_sources[number].events = rows(history);
                m_sources[number].lacksLastEvents = m_pickle.isUnfinished(history);
            }
            ++number;
        }
        const bool hasAllSegments = isComplete(segments);
        const bool hasAllHistories = isComplete(histories);
        for (const auto& [device, source] : m_sources) {
            const bool mayLackHistory = source.events.empty() && !hasAllHistories;
            const bool isWhole = hasAllSegments && !source.lacksLastEvents && !mayLackHistory;
            m_out.rank.memory.devices.push_back(isWhole ? readDevice(device, source) : salvageDevice(device, source));
        }
        if (m_sources.empty() && m_pickle.isTruncated())
            throw Error(truncatedBeforeAnyRecord(m_pickle.bytes()));
        if (m_pickle.isTruncated()) {
            m_out.problems.report(ProblemKind::Truncated, Place::byte(m_pickle.bytes()),
                                  hasAllSegments && hasAllHistories
                                      ? "only annotations and settings are lost"
                                      : "the true peak may be higher, and an OOM may be lost");
        }
        if (m_sources.empty())
            throw Error("the snapshot is empty: it has no segment and no event. Dump it from the process that uses "
                        "the GPU, after its first allocation");
        readAnnotations(rows(m_pickle.get(root, "external_annotations")));
        sortMemory(m_out.rank.memory);
        if (const std::vector<Nanos>& times = m_out.rank.memory.devices[0].times; !times.empty())
            m_out.historyTimes = {times.front(), times.back()};
    }

private:
    [[nodiscard]] bool isComplete(PickleValue list) const
    {
        return !m_pickle.isTruncated() || (list.isList() && !m_pickle.isUnfinished(list));
    }

    /// The items of a list that is about to be read. Each takes up bytes of its own, unless lists are shared.
    std::span<const PickleValue> rows(PickleValue list)
    {
        m_rows += m_pickle.items(list).size();
        if (m_rows > m_pickle.bytes())
            throw Error("the same lists of events or blocks are shared over and over, which none in a snapshot are");
        return m_pickle.items(list);
    }

    [[nodiscard]] std::optional<Bytes> bytesOf(PickleValue value) const
    {
        const std::optional<Bytes> bytes = m_pickle.integer(value);
        return bytes >= 0 && bytes <= kLargestAllocation ? bytes : std::nullopt;
    }

    [[nodiscard]] std::optional<Nanos> timeOf(PickleValue record) const
    {
        const std::optional<std::int64_t> microseconds = m_pickle.integer(m_pickle.get(record, m_words.time));
        return microseconds > 0 && microseconds < INT64_MAX / 2000 ? std::optional(*microseconds * 1000) : std::nullopt;
    }

    [[nodiscard]] bool isPrivatePool(PickleValue id) const
    {
        return std::ranges::any_of(m_pickle.items(id), [&](PickleValue part) { return m_pickle.integer(part) > 0; });
    }

    void skip(const std::string& what) { m_out.problems.report(ProblemKind::UnreadableRecord, {}, what); }

    void readSegment(PickleValue record, std::size_t index)
    {
        const auto field = [&](std::string_view key) { return m_pickle.get(record, key); };
        const std::int64_t device = m_pickle.integer(field("device")).value_or(0);
        if (!field("blocks").isList() || device < 0 || device > INT32_MAX)
            return skip(fmt::format("segment {}", index + 1));
        DeviceSource& source = m_sources[static_cast<int>(device)];
        const auto start = static_cast<std::uint64_t>(m_pickle.integer(field("address")).value_or(0));
        std::uint64_t address = start;
        for (const PickleValue block : rows(field("blocks"))) {
            m_progress.throwIfCancelled(++m_blockCount);
            const std::optional<Bytes> size = bytesOf(m_pickle.get(block, m_words.size));
            if (!size) {
                skip(fmt::format("a block of segment {}", index + 1));
                continue;
            }
            address = m_pickle.integer(m_pickle.get(block, "address")).value_or(address);
            if (const std::string_view state = m_pickle.text(m_pickle.get(block, "state")); state.starts_with("active"))
                source.blocks.push_back(readBlock(block, address, *size, state != "active_allocated"));
            address += *size;
        }
        Segment& segment = source.segments.emplace_back();
        segment.address = start;
        segment.size =
            bytesOf(field("total_size")).value_or(std::min<std::uint64_t>(address - start, kLargestAllocation));
        segment.expandable = m_pickle.integer(field("is_expandable")) > 0;
        segment.privatePool = isPrivatePool(field("segment_pool_id"));
    }

    [[nodiscard]] ActiveBlock readBlock(PickleValue block, std::uint64_t address, Bytes size, bool awaitsFree) const
    {
        PickleValue frames = m_pickle.get(block, m_words.frames);
        PickleValue requested = m_pickle.get(block, "requested_size");
        // Before PyTorch 2.1 a block listed its allocations, the newest first.
        if (const auto history = m_pickle.items(m_pickle.get(block, "history")); !history.empty()) {
            frames = frames.isMissing() ? m_pickle.get(history[0], m_words.frames) : frames;
            requested = requested.isMissing() ? m_pickle.get(history[0], "real_size") : requested;
        }
        const Bytes asked = bytesOf(requested).value_or(0);
        return {address, size, asked > 0 ? asked : size, awaitsFree, frames};
    }

    DeviceMemory readDevice(int number, const DeviceSource& source)
    {
        HistoryBuilder history(number, source.events.size(), m_sites, m_out.problems);
        m_segmentEvents.clear();
        m_freeingStacks.clear();
        m_requestsEndBlocks = !recordsCompletedFrees(source);
        m_pendingRequests = m_requestsEndBlocks ? pendingRequestsIn(source) : absl::flat_hash_set<Moment>();
        for (const PickleValue event : source.events) {
            const Moment moment = history.nextEvent(timeOf(event));
            m_progress.throwIfCancelled(moment);
            if (!readEvent(event, moment, history))
                skip(fmt::format("{}, event {}", deviceLabel(number), moment));
        }
        addOlderBlocks(source, history);
        rebuildSegments(source.segments, m_segmentEvents, history.device());
        describeBlocks(source, history.device());
        return history.finish();
    }

    /// A history that stops early does not lead to the final blocks: those allocated since would pass for older than
    /// it. Either alone gives a lower bound of the peak, so the one with the higher is kept.
    DeviceMemory salvageDevice(int number, const DeviceSource& source)
    {
        DeviceMemory atEnd = readDevice(number, {{}, source.segments, source.blocks});
        DeviceMemory history = readDevice(number, {source.events});
        for (DeviceMemory* device : {&atEnd, &history}) {
            device->isCutShort = true;
            device->staticBytes.reset();
        }
        if (source.events.empty() || (history.ooms.empty() && atEnd.live[atEnd.peak] > history.live[history.peak]))
            return atEnd;
        // Segments are traced back from the final ones.
        history.segments.clear();
        history.reserved.clear();
        return history;
    }

    /// `skip_actions` may have left them out.
    [[nodiscard]] bool recordsCompletedFrees(const DeviceSource& source) const
    {
        return std::ranges::any_of(source.events, [&](PickleValue event) {
            const PickleValue action = m_pickle.get(event, m_words.action);
            return action == m_words.freeCompleted || action == m_words.free;
        });
    }

    /// The moments of the requests whose blocks still await their free at the end.
    [[nodiscard]] absl::flat_hash_set<Moment> pendingRequestsIn(const DeviceSource& source) const
    {
        absl::flat_hash_set<std::uint64_t> awaiting;
        for (const ActiveBlock& block : source.blocks) {
            if (block.awaitsFree)
                awaiting.insert(block.address);
        }
        absl::flat_hash_set<Moment> moments;
        for (std::size_t moment = source.events.size(); moment > 0 && !awaiting.empty(); --moment) {
            const PickleValue event = source.events[moment - 1];
            const std::optional<std::int64_t> address = m_pickle.integer(m_pickle.get(event, m_words.address));
            if (m_pickle.get(event, m_words.action) != m_words.freeRequested || !address
                || !awaiting.contains(*address))
                continue;
            awaiting.erase(*address);
            moments.insert(static_cast<Moment>(moment));
        }
        return moments;
    }

    void describeBlocks(const DeviceSource& source, DeviceMemory& device) const
    {
        device.finalBlocks.reserve(source.blocks.size());
        for (const ActiveBlock& block : source.blocks)
            device.finalBlocks.push_back({block.address, block.size});
        std::ranges::sort(device.finalBlocks, {}, &Lease::address);

        const PickleValue settings = m_pickle.get(m_pickle.root(), "allocator_settings");
        const PickleValue divisionsByMebibytes = m_pickle.get(settings, "roundup_power2_divisions");
        for (std::size_t interval = 0; interval < device.rounding.divisions.size(); ++interval) {
            const PickleValue divisions = m_pickle.get(divisionsByMebibytes, std::to_string(1U << interval));
            device.rounding.divisions[interval] = static_cast<std::uint32_t>(
                std::clamp<std::int64_t>(m_pickle.integer(divisions).value_or(0), 0, UINT32_MAX));
        }
    }

    /// False if the event lacks what its action needs.
    bool readEvent(PickleValue event, Moment moment, HistoryBuilder& history)
    {
        const PickleValue action = m_pickle.get(event, m_words.action);
        const std::optional<std::int64_t> address = m_pickle.integer(m_pickle.get(event, m_words.address));
        const auto size = [&] { return bytesOf(m_pickle.get(event, m_words.size)); };
        const auto stack = [&] { return m_stacks.siteOf(m_pickle.get(event, m_words.frames)); };
        if (action == m_words.alloc) {
            const std::optional<Bytes> bytes = size();
            if (address && bytes)
                history.allocate(*address, *bytes, stack(), contextOf(m_pickle.get(event, m_words.context)));
            return address && bytes;
        }
        const bool isRequest = action == m_words.freeRequested;
        if (isRequest && (!m_requestsEndBlocks || m_pendingRequests.contains(moment))) {
            // A free that has to wait for another stream completes under the stack of some later allocation.
            if (address && !history.isLive(*address))
                m_freeingStacks[*address] = stack();
            return address.has_value();
        }
        const std::string_view name = isRequest || action == m_words.freeCompleted ? "free" : m_pickle.text(action);
        if (name == "free") {
            if (address && history.free(*address))
                return true;
            if (!address || !size())
                return false;
            const auto requested = m_freeingStacks.extract(*address);
            history.freeOlder(*address, *size(), m_sites.inferred(requested ? requested.mapped() : stack()));
        } else if (name == "oom") {
            // What was asked for may be absurd: that is often why it failed.
            const std::optional<Bytes> asked = m_pickle.integer(m_pickle.get(event, m_words.size));
            history.device().ooms.push_back(
                {moment, asked >= 0 ? asked : std::nullopt, bytesOf(m_pickle.get(event, "device_free")), stack()});
        } else if (name == "segment_alloc" || name == "segment_free" || name == "segment_map"
                   || name == "segment_unmap") {
            if (!address || !size())
                return false;
            const Segment segment{{static_cast<std::uint64_t>(*address), *size()},
                                  name.ends_with("map"),
                                  isPrivatePool(m_pickle.get(event, "pool_id"))};
            m_segmentEvents.push_back({segment, moment, name == "segment_alloc" || name == "segment_map"});
        }
        return !name.empty();
    }

    void addOlderBlocks(const DeviceSource& source, HistoryBuilder& history)
    {
        absl::flat_hash_set<std::uint64_t> addresses;
        for (const ActiveBlock& block : source.blocks)
            addresses.insert(block.address);
        const absl::flat_hash_set<std::uint64_t> touched = history.touched(addresses);
        const bool hasHistory = !history.device().allocations.empty() || history.olderBytes() > 0;
        Bytes staticBytes = 0;
        for (const ActiveBlock& block : source.blocks) {
            if (touched.contains(block.address))
                continue;
            SiteId site = m_stacks.siteOf(block.frames);
            if (site == kRootSite) {
                const auto freeing = m_freeingStacks.find(block.address);
                site = m_sites.inferred(freeing == m_freeingStacks.end() ? kRootSite : freeing->second);
            } else if (hasHistory) {
                site = m_sites.older(site);
            }
            history.keepOlder(block.address, block.requested, site);
            staticBytes = std::min(staticBytes + (block.awaitsFree ? 0 : block.size), Bytes{1} << 56);
        }
        history.device().staticBytes = staticBytes;
    }

    std::uint32_t contextOf(PickleValue value)
    {
        const std::string_view text = m_pickle.text(value);
        if (text.empty() || text == "N/A")
            return 0;
        std::vector<std::string>& contexts = m_out.rank.memory.contexts;
        const auto [entry, added] = m_contexts.try_emplace(value.index(), contexts.size());
        if (added)
            contexts.push_back(labelOf(text));
        return entry->second;
    }

    static std::string labelOf(std::string_view text)
    {
        constexpr std::size_t kLongest = 500;
        return printable(text.substr(0, kLongest));
    }

    void readAnnotations(std::span<const PickleValue> records)
    {
        std::vector<MemoryAnnotation>& annotations = m_out.rank.memory.annotations;
        std::unordered_map<const char*, std::vector<std::size_t>> open;
        for (const PickleValue record : records) {
            const std::string_view name = m_pickle.text(m_pickle.get(record, "name"));
            const std::string_view stage = m_pickle.text(m_pickle.get(record, "stage"));
            const std::optional<Nanos> time = timeOf(record);
            if (!time || name.empty() || (stage != "START" && stage != "END"))
                continue;
            std::vector<std::size_t>& namesakes = open[name.data()];
            if (stage == "START") {
                namesakes.push_back(annotations.size());
                annotations.push_back({labelOf(name), {*time, INT64_MAX}});
            } else if (namesakes.empty()) {
                annotations.push_back({labelOf(name), {INT64_MIN, *time}});
            } else {
                TimeRange& range = annotations[namesakes.back()].range;
                range.end = std::max(*time, range.start);
                namesakes.pop_back();
            }
        }
    }

    const Pickle& m_pickle;
    const EventWords m_words;
    const Progress& m_progress;
    ImportedFile& m_out;
    SiteBuilder m_sites;
    SnapshotStacks m_stacks;
    std::map<int, DeviceSource> m_sources;
    absl::flat_hash_map<std::uint32_t, std::uint32_t> m_contexts;
    std::uint64_t m_rows = 0;
    std::size_t m_blockCount = 0;

    // Of the device being read:
    std::vector<SegmentEvent> m_segmentEvents;
    absl::flat_hash_map<std::uint64_t, SiteId> m_freeingStacks;
    bool m_requestsEndBlocks = false;
    absl::flat_hash_set<Moment> m_pendingRequests;
};

} // namespace

bool looksLikeSnapshot(std::string_view head)
{
    return looksLikePickle(head);
}

void importSnapshot(InputFile& input, const ImportOptions&, const Progress& progress, ImportedFile& out)
{
    try {
        const Pickle pickle = readPickle(input);
        SnapshotReader(pickle, progress, out).read();
    } catch (const PickleHoldsCode& error) {
        // Checkpoints lie in the same folders.
        throw NotACapture(error.what());
    }
}

} // namespace ringfire
