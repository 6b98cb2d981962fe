#include "core/base/text.h"
#include "core/import/nsys/nsys_names.h"
#include "core/import/nsys/nsys_waits.h"
#include "core/import/trace/trace_cleanup.h"
#include "core/import/trace/trace_stacks.h"
#include "core/io/database.h"
#include "core/model/arguments.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// Launches repeat, so each distinct list of arguments is held once, and an event costs four bytes.
class SharedArguments final : public ArgumentSource {
public:
    SharedArguments() { m_lists.intern(""); }

    /// `lines` holds a key and a value in turn, each ending in a line break.
    std::uint32_t intern(std::string_view lines) { return toIndex(m_lists.intern(lines)); }
    void addTrack(bool onGpu, std::vector<std::uint32_t> lists) { m_tracks[onGpu ? 1 : 0].push_back(std::move(lists)); }

    [[nodiscard]] std::vector<Argument> read(const Rank&, EventPlace place, const Frame&, Progress&) const override
    {
        const std::uint32_t list = m_tracks[place.onGpu ? 1 : 0].at(place.track).at(place.row);
        const std::vector<std::string_view> lines = split(m_lists[toId<StringId>(list)], '\n');
        std::vector<Argument> arguments;
        arguments.reserve(lines.size() / 2);
        for (std::size_t i = 0; i + 1 < lines.size(); i += 2)
            arguments.push_back({std::string(lines[i]), std::string(lines[i + 1])});
        return arguments;
    }

private:
    StringPool m_lists;
    std::array<std::vector<std::vector<std::uint32_t>>, 2> m_tracks;
};

/// An id of a thread has the machine in its top bits, then 24 bits of process and 24 of thread.
constexpr int kThreadBits = 24;
constexpr std::int64_t kThreadMask = (std::int64_t{1} << kThreadBits) - 1;
constexpr Limit kNsysProcesses{"processes in an Nsight Systems export", 10'000};

struct NsysProcess {
    ImportedFile file;
    RawTrace trace{file.frames};
    std::shared_ptr<SharedArguments> arguments = std::make_shared<SharedArguments>();
    absl::flat_hash_map<std::tuple<bool, std::int64_t, std::int64_t>, RawTrack*> tracks;
    absl::flat_hash_map<std::pair<FrameKind, std::int64_t>, FrameId> framesByString;
    std::vector<bool> isCollective; ///< by frame
    std::map<std::int64_t, std::size_t> workByDevice;
    Nanos lastTime = -kFarthestNsysTime;

    RawTrack& track(bool onGpu, std::int64_t owner, std::int64_t id)
    {
        RawTrack*& known = tracks[{onGpu, owner, id}];
        if (!known) {
            const std::tuple key(onGpu, std::to_string(owner), std::to_string(id));
            known = &trace.tracks[key];
            std::tie(known->onGpu, known->pid, known->tid) = key;
        }
        return *known;
    }

    /// An event's RawEvent::details is also the number of its list of arguments, from which `chosen` must follow.
    std::uint32_t detailsOf(std::string_view lines, const auto& chosen)
    {
        const std::uint32_t list = arguments->intern(lines);
        if (list == trace.details.size())
            trace.details.push_back({.args = chosen()});
        return list;
    }

    void add(RawTrack& to, const RawEvent& event)
    {
        while (isCollective.size() <= toIndex(event.frame))
            isCollective.push_back(collectiveWordOf(file.frames[toId<FrameId>(isCollective.size())]).has_value());
        if (isCollective[toIndex(event.frame)])
            to.calls.push_back({event.start, event.frame, {}});
        to.events.push_back(event);
        lastTime = std::max(lastTime, event.end);
    }

    [[nodiscard]] std::int64_t busiestDevice() const
    {
        const auto busiest = std::ranges::max_element(workByDevice, {}, [](const auto& entry) { return entry.second; });
        return busiest == workByDevice.end() ? 0 : busiest->first;
    }

    void finish(std::string_view stepFrame, const Progress& progress)
    {
        for (auto& [key, raw] : trace.tracks) {
            tidyTrack(raw, file.frames, file.problems, progress);
            std::vector<std::uint32_t> lists;
            lists.reserve(raw.events.size());
            for (const RawEvent& event : raw.events)
                lists.push_back(event.details);
            arguments->addTrack(raw.onGpu, std::move(lists));
        }
        buildStacks(trace, stepFrame, progress, file);
        file.rank.arguments = arguments;
    }
};

/// A recording starts and stops by the clock, so each rank may have a few collectives at either end that the others
/// lack. The kernels of one collective overlap in time; what ran outside the time that all ranks cover gets a group
/// with no key, which is matched with nothing.
void setRaggedEndsApart(const std::vector<NsysProcess*>& processes)
{
    std::map<std::string, TimeRange> shared;
    for (const NsysProcess* process : processes) {
        const RankCollectives& table = process->file.rank.collectives;
        std::map<std::uint32_t, TimeRange> own;
        for (const Collective& call : table.calls) {
            if (call.call && call.work)
                own.try_emplace(call.group, call.run).first->second.end = call.run.end;
        }
        for (const auto& [group, times] : own) {
            TimeRange& all = shared.try_emplace(table.groups[group].key, times).first->second;
            all = {std::max(all.start, times.start), std::min(all.end, times.end)};
        }
    }
    for (NsysProcess* process : processes) {
        RankCollectives& table = process->file.rank.collectives;
        const auto apart = static_cast<std::uint32_t>(table.groups.size());
        bool isAtEnd = true;
        for (auto call = table.calls.rbegin(); call != table.calls.rend(); ++call) {
            const auto all = shared.find(table.groups[call->group].key);
            isAtEnd = isAtEnd && !call->work;
            if (all == shared.end())
                continue;
            if (call->work ? call->run.end < all->second.start || call->run.start > all->second.end : isAtEnd) {
                table.groups.resize(apart + 1);
                call->group = apart;
            }
        }
    }
}

/// The export also holds the job's environment, command line and output. So strings are fetched one by one, as events
/// name them, and no table is read but those named here.
class NsysReader {
public:
    NsysReader(const Database& database, const Progress& progress)
        : m_database(database)
        , m_progress(progress)
        , m_strings(database.select("StringIds", {"value"}, "id"))
    {
    }

    void readWork(std::string_view table, FrameKind kind)
    {
        TableRows rows = m_database.select(table,
                                           {"start",
                                            "end",
                                            "globalPid",
                                            "deviceId",
                                            "streamId",
                                            "correlationId",
                                            "demangledName",
                                            "shortName",
                                            "name",
                                            "gridX",
                                            "gridY",
                                            "gridZ",
                                            "blockX",
                                            "blockY",
                                            "blockZ",
                                            "registersPerThread",
                                            "staticSharedMemory",
                                            "dynamicSharedMemory",
                                            "bytes",
                                            "copyKind",
                                            "srcKind",
                                            "dstKind",
                                            "memKind",
                                            "graphId"});
        while (rows.next()) {
            const std::optional<TimeRange> times = timesOf(rows.integer("start"), rows.integer("end"), table);
            if (!times)
                continue;
            NsysProcess& process = processOf(rows.integer("globalPid").value_or(0));
            const std::int64_t device = rows.integer("deviceId").value_or(0);
            ++process.workByDevice[device];
            const std::uint32_t details = process.detailsOf(workArguments(rows), [&] { return chosenOf(rows); });
            process.add(process.track(true, device, rows.integer("streamId").value_or(0)),
                        {times->start, times->end, rows.integer("correlationId").value_or(RawEvent::kNoLink),
                         workFrame(process, rows, kind), details});
        }
    }

    void readCalls(std::string_view table)
    {
        TableRows rows = m_database.select(table, {"start", "end", "globalTid", "correlationId", "nameId"});
        while (rows.next()) {
            const std::optional<TimeRange> times = timesOf(rows.integer("start"), rows.integer("end"), table);
            if (!times)
                continue;
            const std::int64_t thread = rows.integer("globalTid").value_or(0);
            NsysProcess& process = processOf(thread);
            process.add(threadOf(process, thread),
                        {times->start, times->end, rows.integer("correlationId").value_or(RawEvent::kNoLink),
                         namedFrame(process, rows.integer("nameId"), FrameKind::Runtime)});
        }
    }

    void readRanges()
    {
        // Ranges that are pushed and popped, or started and ended; then the same from a text file.
        constexpr std::array<std::int64_t, 4> kRangeTypes{59, 60, 70, 71};
        constexpr std::string_view kTable = "NVTX_EVENTS";
        TableRows rows = m_database.select(kTable, {"start", "end", "eventType", "globalTid", "text", "textId"});
        std::vector<std::pair<NsysProcess*, std::pair<RawTrack*, std::size_t>>> unfinished;
        while (rows.next()) {
            if (std::ranges::count(kRangeTypes, rows.integer("eventType").value_or(0)) == 0)
                continue;
            const std::optional<std::int64_t> end = rows.integer("end");
            const std::optional<TimeRange> times =
                timesOf(rows.integer("start"), end ? end : rows.integer("start"), kTable);
            if (!times)
                continue;
            const std::int64_t thread = rows.integer("globalTid").value_or(0);
            NsysProcess& process = processOf(thread);
            RawTrack& track = threadOf(process, thread);
            const std::string text =
                rows.text("text").empty() ? stringOf(rows.integer("textId")) : mended(rows.text("text"));
            addRange(process, track, readNvtxName(text), *times);
            if (!end)
                unfinished.push_back({&process, {&track, track.events.size() - 1}});
        }
        // These were still open when the recording stopped.
        for (const auto& [process, place] : unfinished) {
            RawEvent& event = place.first->events[place.second];
            event.end = std::min(process->lastTime, event.start + limits::kLongestEventNs);
        }
    }

    void readWaits()
    {
        for (const auto& [globalPid, wait] : readNsysWaits(m_database)) {
            if (const auto process = m_processes.find(globalPid >> kThreadBits); process != m_processes.end())
                process->second.trace.waits.push_back(wait);
        }
    }

    void finish(std::string_view stepFrame, ImportedFile& out)
    {
        nameThreads();
        const std::vector<NsysProcess*> ranks = chooseRanks();
        if (ranks.empty())
            refuseEmpty();
        Rank shared;
        if (TableRows rows = m_database.select("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}); rows.next())
            shared.clockBase = std::clamp<Nanos>(rows.integer("utcEpochNs").value_or(0), 0, 2 * kFarthestNsysTime);
        if (TableRows rows = m_database.select("TARGET_INFO_SYSTEM_ENV", {"value"}, "name"); rows.find("Hostname"))
            shared.host = printable(rows.text("value"));
        if (TableRows rows = m_database.select("TARGET_INFO_GPU", {"name"}); rows.next())
            shared.gpu = printable(rows.text("name"));
        shared.file = out.rank.file;
        shared.format = out.rank.format;
        for (NsysProcess* process : ranks) {
            process->file.rank = shared;
            process->finish(stepFrame, m_progress);
        }
        setRaggedEndsApart(ranks);
        out = std::move(ranks[0]->file);
        out.problems.append(m_problems);
        for (std::size_t i = 1; i < ranks.size(); ++i)
            out.otherProcesses.push_back(std::move(ranks[i]->file));
    }

private:
    NsysProcess& processOf(std::int64_t globalId)
    {
        NsysProcess& process = m_processes[globalId >> kThreadBits];
        kNsysProcesses.check(m_processes.size());
        return process;
    }

    static RawTrack& threadOf(NsysProcess& process, std::int64_t globalId)
    {
        return process.track(false, (globalId >> kThreadBits) & kThreadMask, globalId & kThreadMask);
    }

    std::optional<TimeRange> timesOf(std::optional<Nanos> start, std::optional<Nanos> end, std::string_view table)
    {
        const auto isNear = [](Nanos time) { return time > -kFarthestNsysTime && time < kFarthestNsysTime; };
        if (!start || !end || !isNear(*start) || !isNear(*end) || *end - *start > limits::kLongestEventNs)
            m_problems.report(ProblemKind::BadTime, {}, fmt::format("a row of {}", table));
        else if (*end < *start)
            m_problems.report(ProblemKind::NegativeDuration, {}, fmt::format("a row of {}", table));
        else
            return TimeRange{*start, *end};
        return std::nullopt;
    }

    std::string mended(std::string_view text)
    {
        if (isUtf8(text))
            return std::string(text);
        m_problems.report(ProblemKind::RepairedString, {}, text);
        return toUtf8(text);
    }

    std::string stringOf(std::optional<std::int64_t> id)
    {
        return id && m_strings.find(*id) ? mended(m_strings.text("value")) : std::string();
    }

    FrameId namedFrame(NsysProcess& process, std::optional<std::int64_t> id, FrameKind kind)
    {
        FrameId& frame = process.framesByString[{kind, id.value_or(-1)}];
        if (frame == kRootFrame) {
            const std::string text = stringOf(id);
            const std::string_view name = kind == FrameKind::Runtime ? withoutApiVersion(text) : text;
            frame = process.file.frames.intern({name.empty() ? "[no name]" : name, {}, kind});
        }
        return frame;
    }

    FrameId workFrame(NsysProcess& process, const TableRows& row, FrameKind kind)
    {
        FrameTable& frames = process.file.frames;
        if (kind == FrameKind::Memcpy)
            return frames.intern(
                {memcpyName(row.integer("copyKind"), row.integer("srcKind"), row.integer("dstKind")), {}, kind});
        if (kind == FrameKind::Memset)
            return frames.intern({memsetName(row.integer("memKind")), {}, kind});
        for (const std::string_view column : {"demangledName", "shortName", "name"}) {
            if (const std::optional<std::int64_t> id = row.integer(column))
                return namedFrame(process, id, kind);
        }
        return frames.intern({row.integer("graphId") ? "[whole CUDA graph]" : "[no name]", {}, kind});
    }

    static std::string workArguments(const TableRows& row)
    {
        std::string lines;
        const auto addShape = [&](std::string_view key, std::string_view x, std::string_view y, std::string_view z) {
            if (const std::optional<std::int64_t> first = row.integer(x))
                lines += fmt::format("{}\n[{}, {}, {}]\n", key, *first, row.integer(y).value_or(1),
                                     row.integer(z).value_or(1));
        };
        const auto addNumber = [&](std::string_view key, std::string_view column) {
            if (const std::optional<std::int64_t> value = row.integer(column))
                lines += fmt::format("{}\n{}\n", key, *value);
        };
        addShape("grid", "gridX", "gridY", "gridZ");
        addShape("block", "blockX", "blockY", "blockZ");
        addNumber("registers per thread", "registersPerThread");
        addNumber("static shared memory", "staticSharedMemory");
        addNumber("dynamic shared memory", "dynamicSharedMemory");
        addNumber("bytes", "bytes");
        addNumber("graph", "graphId");
        addNumber("device", "deviceId");
        addNumber("stream", "streamId");
        return lines;
    }

    static EventArgs chosenOf(const TableRows& row)
    {
        const auto count = [&](std::string_view column) -> std::optional<std::uint32_t> {
            const std::optional<std::int64_t> value = row.integer(column);
            return value >= 0 && value <= UINT32_MAX ? value : std::nullopt;
        };
        const auto shape = [&](std::string_view x, std::string_view y, std::string_view z) {
            const std::optional<std::uint32_t> first = count(x);
            return first ? std::optional(LaunchShape{*first, count(y).value_or(1), count(z).value_or(1)})
                         : std::nullopt;
        };
        EventArgs args{.grid = shape("gridX", "gridY", "gridZ"),
                       .block = shape("blockX", "blockY", "blockZ"),
                       .registers = count("registersPerThread")};
        const std::optional<Bytes> fixed = count("staticSharedMemory");
        const std::optional<Bytes> dynamic = count("dynamicSharedMemory");
        if (fixed && dynamic)
            args.sharedMemory = *fixed + *dynamic;
        if (row.integer("bytes") >= 0)
            args.bytes = row.integer("bytes");
        return args;
    }

    static void addRange(NsysProcess& process, RawTrack& track, const NvtxName& name, TimeRange times)
    {
        RawEvent event{times.start, times.end, RawEvent::kNoLink, process.file.frames.intern(name.frame)};
        event.link = (name.frame.name == kStepFrame ? name.step : name.operatorId).value_or(RawEvent::kNoLink);
        if (!name.sizes.empty()) {
            const std::string sizes = printable(name.sizes);
            event.details = process.detailsOf(fmt::format("sizes\n{}\n", sizes), [&] {
                return readChosenArguments({.shapes = sizes}, process.trace.text);
            });
        }
        if (name.sequence && (name.isAutogradNode || name.frame.kind == FrameKind::ForwardOp))
            track.flows.push_back({*name.sequence, times.start, !name.isAutogradNode});
        process.add(track, event);
    }

    void nameThreads()
    {
        TableRows rows = m_database.select("ThreadNames", {"nameId", "globalTid"});
        while (rows.next()) {
            const std::int64_t id = rows.integer("globalTid").value_or(0);
            const auto process = m_processes.find(id >> kThreadBits);
            if (process == m_processes.end())
                continue;
            const auto track =
                process->second.tracks.find(std::tuple(false, (id >> kThreadBits) & kThreadMask, id & kThreadMask));
            if (track == process->second.tracks.end())
                continue;
            if (const std::string name = stringOf(rows.integer("nameId")); !name.empty())
                track->second->threadName = fmt::format("thread {} ({})", id & kThreadMask, name);
        }
    }

    /// Launchers and loaders of data are no ranks. A launcher gives out its GPUs in the order of the ranks.
    std::vector<NsysProcess*> chooseRanks()
    {
        const bool anyWork =
            std::ranges::any_of(m_processes, [](const auto& entry) { return !entry.second.workByDevice.empty(); });
        std::vector<NsysProcess*> ranks;
        for (auto& [id, process] : m_processes) {
            if (!anyWork || !process.workByDevice.empty())
                ranks.push_back(&process);
            else
                m_problems.report(ProblemKind::SkippedFile, {},
                                  fmt::format("process {}, which ran nothing on a GPU", id & kThreadMask));
        }
        std::ranges::stable_sort(ranks, {}, &NsysProcess::busiestDevice);
        return ranks;
    }

    [[noreturn]] void refuseEmpty() const
    {
        if (const std::vector<Problem> problems = m_problems.list({}); !problems.empty())
            throw Error("the export holds no usable event (" + problems[0].explanation() + "). Export it again");
        if (m_database.select("StringIds", {"id"}).next())
            throw Error("the export holds no CUDA or NVTX events. Record with nsys profile --trace=cuda,nvtx");
        throw NotACapture("this SQLite database is not an export of Nsight Systems. Open the file that "
                          "nsys export --type sqlite wrote");
    }

    const Database& m_database;
    const Progress& m_progress;
    TableRows m_strings;
    std::map<std::int64_t, NsysProcess> m_processes;
    ProblemLog m_problems;
};

} // namespace

void importNsys(InputFile& input, const ImportOptions& options, const Progress& progress, ImportedFile& out)
{
    const Database database(input, progress);
    NsysReader reader(database, progress);
    reader.readWork("CUPTI_ACTIVITY_KIND_KERNEL", FrameKind::Kernel);
    reader.readWork("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", FrameKind::Kernel);
    reader.readWork("CUPTI_ACTIVITY_KIND_MEMCPY", FrameKind::Memcpy);
    reader.readWork("CUPTI_ACTIVITY_KIND_MEMSET", FrameKind::Memset);
    reader.readCalls("CUPTI_ACTIVITY_KIND_RUNTIME");
    reader.readRanges();
    reader.readWaits();
    reader.finish(options.stepFrame, out);
}

} // namespace ringfire
