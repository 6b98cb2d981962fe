#include "core/report/tables/log_tables.h"

#include "core/base/text.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

namespace ringfire {
namespace {

const JobLog& logOf(const JobAnalysis& job)
{
    static const JobLog kNone;
    return job.capture->log ? *job.capture->log : kNone;
}

/// "0 to 7".
Cell rankListWords(const std::vector<int>& ranks)
{
    const std::string words = ranks.empty() ? "" : describeRanks(ranks);
    return textOrUnknown(words.substr(words.find(' ') + 1));
}

Cell setWords(const std::set<std::string>& words)
{
    return textOrUnknown(join({words.begin(), words.end()}, ", "));
}

struct HostRow {
    std::string host;
    std::vector<int> ranks;
    std::set<std::string> versions;
    std::set<std::string> transports;
};

void addTransports(const LoggedProcess& process, std::set<std::string>& transports)
{
    const std::string network = process.network.empty() ? "NET" : process.network;
    if (process.peerToPeer.count > 0)
        transports.insert("P2P");
    if (process.sharedMemory.count > 0 || process.isSharedMemoryPeer)
        transports.insert("SHM");
    if (process.socket.count > 0)
        transports.insert("Socket");
    if (process.withGpuDirect.count > 0)
        transports.insert(network + " with GPUDirect");
    if (process.withoutGpuDirect.count > 0)
        transports.insert(network + " without GPUDirect");
}

std::vector<HostRow> hostRowsOf(const JobLog& log)
{
    std::map<std::string, HostRow> byHost;
    for (const auto& [rank, host] : log.hosts)
        byHost[host].ranks.push_back(rank);
    for (const LoggedProcess& process : log.processes) {
        HostRow& row = byHost[process.host];
        if (!process.version.empty())
            row.versions.insert(process.version);
        else if (log.bareVersions.size() == 1 && process.rank == 0)
            row.versions.insert(*log.bareVersions.begin());
        addTransports(process, row.transports);
    }
    std::vector<HostRow> rows;
    rows.reserve(byHost.size());
    for (auto& [host, row] : byHost) {
        row.host = host;
        rows.push_back(std::move(row));
    }
    std::ranges::sort(rows, naturalLess, &HostRow::host);
    return rows;
}

struct TimeoutRow {
    const LoggedTimeout* first = nullptr;
    std::vector<int> ranks;
};

std::vector<TimeoutRow> timeoutRowsOf(const JobLog& log)
{
    std::vector<TimeoutRow> rows;
    std::map<std::tuple<std::string, std::optional<std::int64_t>, std::string>, std::size_t> places;
    for (const LoggedTimeout& timeout : log.timeouts) {
        const auto [place, isNew] = places.try_emplace({timeout.group, timeout.sequence, timeout.op}, rows.size());
        if (isNew)
            rows.push_back({&timeout});
        if (timeout.rank)
            rows[place->second].ranks.push_back(*timeout.rank);
    }
    for (TimeoutRow& row : rows)
        std::ranges::sort(row.ranks);
    return rows;
}

Cell versionsJson(const JobAnalysis& job)
{
    std::map<std::string, std::vector<int>> ranksByVersion;
    for (const std::string& version : logOf(job).bareVersions)
        ranksByVersion.try_emplace(version);
    for (const auto& [rank, version] : job.logs.versions)
        ranksByVersion[version].push_back(rank);
    std::vector<JsonField> fields;
    fields.reserve(ranksByVersion.size());
    for (const auto& [version, ranks] : ranksByVersion)
        fields.emplace_back(version, jsonArrayOf(ranks));
    return jsonObject(fields);
}

} // namespace

Table loggedHostTable(const std::shared_ptr<const JobAnalysis>& job)
{
    TableOf<HostRow> table("hosts", hostRowsOf(logOf(*job)));
    table.add("host", "Host", Quantity::Text, &HostRow::host).longest(40);
    table.addData("ranks", [](const HostRow& row) { return jsonArrayOf(row.ranks); });
    table.addData("versions", [](const HostRow& row) { return jsonArrayOf(row.versions); });
    table.addData("transports", [](const HostRow& row) { return jsonArrayOf(row.transports); });
    table.addShown("Ranks", Quantity::Text, [](const HostRow& row) { return rankListWords(row.ranks); });
    table.addShown("NCCL", Quantity::Text, [](const HostRow& row) { return setWords(row.versions); });
    table.addShown("Transports", Quantity::Text, [](const HostRow& row) { return setWords(row.transports); });
    return table;
}

Table loggedCallTable(const std::shared_ptr<const JobAnalysis>& job)
{
    std::vector<LoggedCalls> rows = logOf(*job).collectives;
    std::ranges::stable_sort(rows, std::greater(), [](const LoggedCalls& row) {
        return static_cast<double>(row.bytes.value_or(0)) * static_cast<double>(row.calls);
    });
    TableOf<LoggedCalls> table("collectives", std::move(rows));
    table.add("op", "Logged collective", Quantity::Text, &LoggedCalls::op);
    table.add("group_size", "Ranks", Quantity::Number, &LoggedCalls::groupSize);
    table.add("dtype", "Type", Quantity::Text, [](const LoggedCalls& row) { return textOrUnknown(row.dtype); });
    table.add("bytes", "Size", Quantity::Size, &LoggedCalls::bytes);
    table.add("calls", "Calls", Quantity::Count, &LoggedCalls::calls).help("Summed over the ranks");
    table.footnote = "Calls are summed over the ranks.";
    return table;
}

Table loggedTimeoutTable(const std::shared_ptr<const JobAnalysis>& job)
{
    TableOf<TimeoutRow> table("timeouts", timeoutRowsOf(logOf(*job)), job);
    table.add("op", "Timed out", Quantity::Text, [](const TimeoutRow& row) { return row.first->op; })
        .words([](const TimeoutRow& row) { return row.first->describeCall(); });
    table.add("group", "Group", Quantity::Text, [](const TimeoutRow& row) { return textOrUnknown(row.first->group); })
        .words(
            [](const TimeoutRow& row) { return ProcessGroup{row.first->group, row.first->groupDescription}.label(); });
    table.addData("sequence", [](const TimeoutRow& row) { return row.first->sequence; });
    table.addData("in_elements", [](const TimeoutRow& row) { return row.first->elementsIn; });
    table.addData("out_elements", [](const TimeoutRow& row) { return row.first->elementsOut; });
    table.addData("ranks", [](const TimeoutRow& row) { return jsonArrayOf(row.ranks); });
    table.addShown("Ranks", Quantity::Text, [](const TimeoutRow& row) { return rankListWords(row.ranks); });
    table.add("time", "First at", Quantity::Text,
              [](const TimeoutRow& row) { return row.first->time ? Cell(row.first->time->text()) : Cell(); });
    table.addData("log_line", [](const TimeoutRow& row) { return row.first->line.place(); });
    return table;
}

Table stackGroupTable(const std::shared_ptr<const JobAnalysis>& job)
{
    const auto framesOf = [](const StackGroup& group) {
        std::vector<std::string> frames(group.frames.size());
        std::ranges::transform(group.frames, frames.begin(), describeDumpedFrame);
        return frames;
    };
    TableOf<StackGroup> table("stacks", job->logs.stackGroups, job);
    table.addShown("Processes (py-spy)", Quantity::Text, &StackGroup::describeProcesses)
        .longest(50)
        .stress([](const StackGroup& group) { return group.isOdd ? Stress::Strong : Stress::None; });
    table.addShown("Main thread in", Quantity::Text, &StackGroup::describePlace)
        .tip([framesOf](const StackGroup& group) { return join(framesOf(group), "\n"); });
    table.addData("processes", [](const StackGroup& group) { return group.processes.size(); });
    table.addData("ranks", [](const StackGroup& group) { return jsonArrayOf(group.ranks()); });
    table.addData("hosts", [](const StackGroup& group) { return jsonArrayOf(group.hosts()); });
    table.addData("is_odd", &StackGroup::isOdd);
    table.addData("frames", [framesOf](const StackGroup& group) { return jsonArrayOf(framesOf(group)); });
    return table;
}

Cell logsJson(const std::shared_ptr<const JobAnalysis>& job)
{
    if (!job->capture->log)
        return {};
    const JobLog& log = logOf(*job);
    const bool hasRootCause = !log.exits.empty() && log.exits[0].isRootCause;
    return jsonObject({{"files", jsonArrayOf(log.files)},
                       loggedHostTable(job),
                       {"versions", versionsJson(*job)},
                       loggedCallTable(job),
                       loggedTimeoutTable(job),
                       {"first_to_fail", jsonArrayOf(job->logs.firstToFail)},
                       {"launcher_blames", hasRootCause ? Cell(log.exits[0].rank) : Cell()},
                       stackGroupTable(job)});
}

} // namespace ringfire
