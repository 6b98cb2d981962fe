// What was read from a log. Its other lines, and the variables that it prints, are not kept.

#include "core/import/logs/log_records.h"
#include "core/import/pack/schema.h"

namespace ringfire::pack {

void describe(const Rows<LogLine>& rows)
{
    transferFields(rows, apart(&LogLine::file), field("number", &LogLine::number), field("text", &LogLine::text));
    const auto load = [&](bool hasFile, LogLine& line) { line.file = hasFile ? rows.section.fileName : nullptr; };
    transferAs<bool>(rows, "has_file", [](const LogLine& line) { return line.file != nullptr; }, load);
}

void describe(const Rows<LogTime>& rows)
{
    transferFields(rows, field("month", &LogTime::month), field("day", &LogTime::day),
                   field("second", &LogTime::second));
    for (const LogTime* time : rows.rows)
        expectOfPack(!rows.isReading() || (time->month >= 1 && time->month <= 12), "there is no such month");
}

void describe(const Rows<LoggedChannels>& rows)
{
    transferFields(rows, field("count", &LoggedChannels::count), field("first", &LoggedChannels::first));
}

void describe(const Rows<LoggedWarning>& rows)
{
    transferFields(rows, field("line", &LoggedWarning::line), field("time", &LoggedWarning::time));
}

void describe(const Rows<LoggedLinkFault>& rows)
{
    transferFields(rows, BaseFields<LoggedWarning>(), field("peer_address", &LoggedLinkFault::peerAddress),
                   field("peer_host", &LoggedLinkFault::peerHost));
}

void describe(const Rows<LoggedProcess>& rows)
{
    transferFields(rows, field("host", &LoggedProcess::host), field("pid", &LoggedProcess::pid),
                   field("rank", &LoggedProcess::rank), field("version", &LoggedProcess::version),
                   field("version_line", &LoggedProcess::versionLine), field("network", &LoggedProcess::network),
                   apart(&LoggedProcess::settings), field("found_no_adapter", &LoggedProcess::foundNoAdapter),
                   field("socket", &LoggedProcess::socket), field("shared_memory", &LoggedProcess::sharedMemory),
                   field("with_gpu_direct", &LoggedProcess::withGpuDirect),
                   field("without_gpu_direct", &LoggedProcess::withoutGpuDirect),
                   field("peer_to_peer", &LoggedProcess::peerToPeer),
                   field("receives_without_gpu_direct", &LoggedProcess::receivesWithoutGpuDirect),
                   field("has_tcp_provider", &LoggedProcess::hasTcpProvider),
                   field("has_network_warning", &LoggedProcess::hasNetworkWarning),
                   field("is_shared_memory_peer", &LoggedProcess::isSharedMemoryPeer),
                   field("first_warning", &LoggedProcess::firstWarning),
                   field("link_fault", &LoggedProcess::linkFault));
}

void describe(const Rows<LoggedCommunicator>& rows)
{
    transferFields(rows, field("rank", &LoggedCommunicator::rank), field("size", &LoggedCommunicator::size),
                   field("id", &LoggedCommunicator::id), field("is_split", &LoggedCommunicator::isSplit),
                   field("line", &LoggedCommunicator::line));
}

void describe(const Rows<CallSize>& rows)
{
    transferFields(rows, apart(&CallSize::op), field("count", &CallSize::count),
                   field("group_size", &CallSize::groupSize), field("data_type", &CallSize::dataType));
    const auto load = [](const std::string& op, CallSize& size) {
        const auto* known = std::ranges::find(kLoggedOps, op);
        expectOfPack(known != kLoggedOps.end(), "there is no such collective");
        size.op = *known;
    };
    transferAs<std::string>(rows, "op", [](const CallSize& size) { return std::string(size.op); }, load);
}

void describe(const Rows<CallTally>& rows)
{
    transferFields(rows, field("calls", &CallTally::calls), field("first_line", &CallTally::firstLine));
}

void describe(const Rows<ProcessRecords>& rows)
{
    transferFields(rows, BaseFields<LoggedProcess>(), field("first", &ProcessRecords::first),
                   field("device", &ProcessRecords::device), field("bus_id", &ProcessRecords::busId),
                   field("host_device", &ProcessRecords::hostDevice), field("addresses", &ProcessRecords::addresses),
                   field("communicators", &ProcessRecords::communicators),
                   field("shared_memory_peers", &ProcessRecords::sharedMemoryPeers),
                   field("peer_versions", &ProcessRecords::peerVersions), field("calls", &ProcessRecords::calls));
}

void describe(const Rows<WatchdogRank>& rows)
{
    transferFields(rows, field("global", &WatchdogRank::global), field("in_group", &WatchdogRank::inGroup));
}

void describe(const Rows<LoggedTimeout>& rows)
{
    transferFields(rows, field("rank", &LoggedTimeout::rank), field("group", &LoggedTimeout::group),
                   field("group_description", &LoggedTimeout::groupDescription),
                   field("sequence", &LoggedTimeout::sequence), field("op", &LoggedTimeout::op),
                   field("elements_in", &LoggedTimeout::elementsIn), field("elements_out", &LoggedTimeout::elementsOut),
                   field("waited_milliseconds", &LoggedTimeout::waitedMilliseconds),
                   field("time", &LoggedTimeout::time), field("line", &LoggedTimeout::line));
}

void describe(const Rows<TimeoutRecord>& rows)
{
    transferFields(rows, BaseFields<LoggedTimeout>(), field("who", &TimeoutRecord::who));
}

void describe(const Rows<LoggedProgress>& rows)
{
    transferFields(rows, field("rank", &LoggedProgress::rank), field("group", &LoggedProgress::group),
                   field("group_description", &LoggedProgress::groupDescription),
                   field("last_enqueued", &LoggedProgress::lastEnqueued), field("failed_at", &LoggedProgress::failedAt),
                   field("time", &LoggedProgress::time), field("line", &LoggedProgress::line));
}

void describe(const Rows<ProgressRecord>& rows)
{
    transferFields(rows, BaseFields<LoggedProgress>(), field("who", &ProgressRecord::who));
}

void describe(const Rows<LoggedExit>& rows)
{
    transferFields(rows, field("rank", &LoggedExit::rank), field("host", &LoggedExit::host),
                   field("pid", &LoggedExit::pid), field("code", &LoggedExit::code),
                   field("is_root_cause", &LoggedExit::isRootCause), field("time", &LoggedExit::time),
                   field("line", &LoggedExit::line));
}

void describe(const Rows<LoggedException>& rows)
{
    transferFields(rows, field("rank", &LoggedException::rank), field("line", &LoggedException::line));
}

void describe(const Rows<LostHost>& rows)
{
    transferFields(rows, field("host", &LostHost::host), field("line", &LostHost::line));
}

void describe(const Rows<DumpedFrame>& rows)
{
    transferFields(rows, field("name", &DumpedFrame::name), field("file", &DumpedFrame::file),
                   field("line", &DumpedFrame::line));
}

void describe(const Rows<DumpedThread>& rows)
{
    transferFields(rows, field("name", &DumpedThread::name), field("id", &DumpedThread::id),
                   field("frames", &DumpedThread::frames));
}

void describe(const Rows<DumpedProcess>& rows)
{
    transferFields(rows, apart(&DumpedProcess::file), field("host", &DumpedProcess::host),
                   field("pid", &DumpedProcess::pid), field("rank", &DumpedProcess::rank),
                   field("threads", &DumpedProcess::threads));
    for (std::size_t i = 0; rows.isReading() && i < rows.rows.size(); ++i)
        rows.rows[i]->file = *rows.section.fileName;
}

void describe(const Rows<DumpRecord>& rows)
{
    transferFields(rows, BaseFields<DumpedProcess>(), field("label", &DumpRecord::label));
}

void describe(const Rows<LogRecords>& rows)
{
    transferFields(rows, apart(&LogRecords::file), field("rank_in_name", &LogRecords::rankInName),
                   field("number_in_name", &LogRecords::numberInName), field("processes", &LogRecords::processes),
                   field("bare_versions", &LogRecords::bareVersions),
                   field("unlisted_calls", &LogRecords::unlistedCalls), field("ranks", &LogRecords::ranks),
                   field("timeouts", &LogRecords::timeouts), field("progress", &LogRecords::progress),
                   field("exits", &LogRecords::exits), field("exceptions", &LogRecords::exceptions),
                   field("lost_hosts", &LogRecords::lostHosts), field("dumps", &LogRecords::dumps),
                   field("size", &LogRecords::size));
    if (rows.isReading())
        rows.rows.at(0)->file = rows.section.fileName;
}

} // namespace ringfire::pack
