#include "core/sql/thread_tables.h"

#include "core/base/text.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

constexpr std::string_view kMainThreadLabel = "main thread";

struct SqlProcess {
    std::size_t upid = 0;
    std::optional<std::int64_t> pid;
    std::string name;
    std::string host;
};

struct SqlThread {
    std::uint32_t utid = 0;
    std::optional<std::int64_t> tid;
    std::string name;
    bool isMain = false;
    SqlProcess process;
};

/// The id that the system or the driver gave it, if its name holds that.
std::optional<std::int64_t> threadIdOf(const Track& track)
{
    for (const std::string& name : {track.label, track.givenName}) {
        const std::vector<std::string_view> words = split(name, ' ');
        if (words.size() < 2 || (words[0] != "thread" && words[0] != "stream"))
            continue;
        if (const auto id = parseInteger<std::int64_t>(words[1]))
            return id;
    }
    return std::nullopt;
}

/// A main thread has the id of its process. A merged trace has several, and does not say whose the others are.
std::optional<std::int64_t> processIdOf(const Rank& rank)
{
    if (std::ranges::count(rank.threads, kMainThreadLabel, &Track::label) != 1)
        return std::nullopt;
    return threadIdOf(*std::ranges::find(rank.threads, kMainThreadLabel, &Track::label));
}

std::vector<SqlThread> sqlThreadsOf(const Slices& slices)
{
    std::map<std::pair<std::uint32_t, std::optional<GpuKey>>, SqlProcess> processes;
    std::vector<SqlThread> threads;
    for (const SliceTrack& track : slices.tracks()) {
        const Rank& rank = *track.rank;
        const auto gpu = track.start.onGpu ? std::optional(rank.streams[track.start.track].gpu()) : std::nullopt;
        const auto [entry, added] = processes.try_emplace({track.rankIndex, gpu});
        if (added) {
            entry->second = {processes.size() - 1, gpu ? gpu->second : processIdOf(rank),
                             gpu ? fmt::format("{}, GPU {}", rank.label(), gpu->second) : rank.label(), rank.host};
        }
        const Track& events = *track.events;
        threads.push_back({track.id, threadIdOf(events), events.givenName.empty() ? events.label : events.givenName,
                           events.label == kMainThreadLabel, entry->second});
    }
    return threads;
}

SqlTable numberedByFirstColumn(const Table& table, const Progress& progress)
{
    SqlTable numbered = sqlTableOf(table, progress);
    numbered.columns.front().isRowNumber = true;
    return numbered;
}

} // namespace

SqlTable threadTrackSqlTable(SqlSource& source, const Progress& progress)
{
    TableOf<SliceTrack> table("thread_track", source.slices()->tracks(), source.slices());
    table.addData("id", &SliceTrack::id);
    table.addData("utid", &SliceTrack::id);
    table.addData("name", [](const SliceTrack& track) { return track.events->label; });
    return numberedByFirstColumn(table, progress);
}

SqlTable threadSqlTable(SqlSource& source, const Progress& progress)
{
    TableOf<SqlThread> table("thread", sqlThreadsOf(*source.slices()));
    table.addData("utid", &SqlThread::utid);
    table.addData("tid", &SqlThread::tid);
    table.addData("name", &SqlThread::name);
    table.addData("upid", [](const SqlThread& thread) { return thread.process.upid; });
    table.addData("is_main_thread", &SqlThread::isMain);
    return numberedByFirstColumn(table, progress);
}

SqlTable processSqlTable(SqlSource& source, const Progress& progress)
{
    std::vector<SqlProcess> processes;
    for (const SqlThread& thread : sqlThreadsOf(*source.slices())) {
        if (thread.process.upid == processes.size())
            processes.push_back(thread.process);
    }
    TableOf<SqlProcess> table("process", std::move(processes));
    table.addData("upid", &SqlProcess::upid);
    table.addData("pid", &SqlProcess::pid);
    table.addData("name", &SqlProcess::name);
    table.addData("host", &SqlProcess::host);
    return numberedByFirstColumn(table, progress);
}

SqlTable threadDetailsSqlTable(SqlSource& source, const Progress& progress)
{
    TableOf<SqlThread> table("details", sqlThreadsOf(*source.slices()));
    table.addData("utid", &SqlThread::utid);
    table.addData("tid", &SqlThread::tid);
    table.addData("thread_name", &SqlThread::name);
    table.addData("is_main_thread", &SqlThread::isMain);
    table.addData("upid", [](const SqlThread& thread) { return thread.process.upid; });
    table.addData("pid", [](const SqlThread& thread) { return thread.process.pid; });
    table.addData("process_name", [](const SqlThread& thread) { return thread.process.name; });
    return sqlTableOf(table, progress);
}

} // namespace ringfire
