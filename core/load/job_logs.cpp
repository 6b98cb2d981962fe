#include "core/load/job_logs.h"

#include "core/base/text.h"
#include "core/import/common/importer.h"
#include "core/import/logs/job_log_builder.h"
#include "core/import/logs/log_reader.h"
#include "core/import/logs/stack_dump_reader.h"
#include "core/io/bounded_text.h"
#include "core/io/lines.h"
#include "core/load/folders.h"
#include "core/model/flight.h"
#include "core/model/frame_text.h"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

namespace ringfire {
namespace {

constexpr Limit kStackDumpJsonBytes{"bytes in a dump of py-spy in JSON", std::size_t{64} << 20};

/// Data sets are text too, and can be far larger than the job.
bool hasNameOfLog(const std::string& name)
{
    static const RE2 kName(R"((?i)log|out|err|\.txt(?:\.\w+)?$|\.[oe]\d+$|^[^.]*$)", RE2::Latin1);
    return RE2::PartialMatch(std::string(baseName(name)), kName);
}

/// Whether a file whose start has no record may have one later.
bool mayBecomeLog(const Source& source, std::string_view head, bool foundInFolder)
{
    if (!looksLikeText(head) || looksLikeTrace(head) || surelyHoldsFoldedStacks(head))
        return false;
    // What is read of a pipe is lost to the reader of folded stacks.
    if (!source.stamp())
        return !looksLikeFolded(head);
    return !foundInFolder || hasNameOfLog(source.name());
}

/// An export of a flame graph beside a log is not its job.
std::vector<std::size_t> capturesThatTakeLogs(const std::vector<Capture>& captures)
{
    const auto isOnlyStacks = [](const Rank& rank) { return !rank.samples.empty() && !rank.flight; };
    std::vector<std::size_t> all;
    std::vector<std::size_t> jobs;
    for (std::size_t index = 0; index < captures.size(); ++index) {
        all.push_back(index);
        if (!std::ranges::all_of(captures[index].ranks, isOnlyStacks))
            jobs.push_back(index);
    }
    return jobs.empty() ? all : jobs;
}

/// Since the epoch. A snapshot is left out: its history may be days long.
std::optional<Nanos> recordedTimeOf(const Capture& capture)
{
    for (const Rank& rank : capture.ranks) {
        Nanos time = 0;
        if (rank.flight && !rank.flight->calls.empty())
            time = rank.flight->calls.back().created;
        else if (const std::optional<TimeRange> span = rank.cpuSpan();
                 !span || __builtin_add_overflow(span->end, rank.clockBase, &time))
            continue;
        if (time > kSeptember2001)
            return time;
    }
    return std::nullopt;
}

bool areOfOneJob(const Capture& capture, const JobLog& log)
{
    if (log.isOfAnotherTime || (capture.worldSize && log.worldSize && capture.worldSize != log.worldSize))
        return false;
    return std::ranges::none_of(capture.ranks, [&](const Rank& rank) {
        const auto logged = log.hosts.find(rank.number.value_or(-1));
        return logged != log.hosts.end() && !rank.host.empty()
            && shortHostName(rank.host) != shortHostName(logged->second);
    });
}

void giveLog(Capture& capture, const std::shared_ptr<const JobLog>& log)
{
    capture.log = log;
    for (Rank& rank : capture.ranks) {
        const auto logged = log->hosts.find(rank.number.value_or(-1));
        if (rank.host.empty() && logged != log->hosts.end())
            rank.host = printable(logged->second);
    }
}

/// A sample for each thread.
Rank rankOfDump(const DumpedProcess& process, FrameTable& frames, TreeBuilder& tree)
{
    Rank rank{.number = process.rank, .file = process.file, .host = printable(process.host)};
    rank.format = {.name = "py-spy-dump", .evidence = Evidence::StackDump};
    for (const DumpedThread& thread : process.threads) {
        const std::string title = "thread: " + (thread.name.empty() ? "[no name]" : thread.name);
        NodeId node = tree.child(kRootNode, frames.intern({title, {}}));
        for (const DumpedFrame& frame : std::views::reverse(thread.frames)) {
            const std::string_view name = frame.name.empty() ? "[no name]" : std::string_view(frame.name);
            node = tree.child(node, frames.intern({name, frame.file, kindImpliedBy(frame.file), frame.line}));
        }
        rank.samples.push_back({node, 1});
    }
    return rank;
}

/// Every capture has a rank and a metric, so each of these has a sample that weighs nothing.
std::vector<Rank> ranksWithoutRows(const JobLog& log, FrameTable& frames, TreeBuilder& tree)
{
    Rank blank{.file = log.files[0]};
    blank.format = {.name = "log", .evidence = Evidence::Log};
    blank.samples.push_back({tree.child(kRootNode, frames.intern({"[logs hold no stacks]", {}})), 0});
    std::vector<Rank> ranks(std::max<std::size_t>(log.ranks.size(), 1), blank);
    auto rank = ranks.begin();
    for (const int number : log.ranks)
        rank++->number = number;
    return ranks;
}

Capture captureOfLogs(const std::shared_ptr<const JobLog>& log)
{
    Capture capture{.worldSize = log->worldSize};
    const std::filesystem::path named =
        log->files.size() == 1 ? std::filesystem::path(log->files[0]) : folderAround(log->files, std::identity());
    capture.name = captureNameOf(named);
    TreeBuilder tree;
    for (const DumpedProcess& process : log->dumpedProcesses)
        capture.ranks.push_back(rankOfDump(process, capture.frames, tree));
    if (capture.ranks.empty())
        capture.ranks = ranksWithoutRows(*log, capture.frames, tree);
    TreeBuilder::Finished finished = tree.finish();
    for (Rank& rank : capture.ranks)
        rank.renumberNodes(finished.newIds);
    capture.tree = std::move(finished.tree);
    giveLog(capture, log);
    return capture;
}

/// For each set of logs, by their indices, the captures that they are nearest to.
std::map<std::vector<std::size_t>, std::vector<std::size_t>> logsByNearness(const std::vector<const LogRecords*>& logs,
                                                                            const std::vector<Capture>& captures)
{
    std::map<std::size_t, std::filesystem::path> folders;
    for (const std::size_t capture : capturesThatTakeLogs(captures))
        folders[capture] = folderAround(captures[capture].ranks, &Rank::file);
    std::map<std::size_t, std::vector<std::size_t>> logsOfCaptures;
    for (std::size_t log = 0; log < logs.size(); ++log) {
        const std::filesystem::path own = folderOfFile(*logs[log]->file);
        std::map<std::ptrdiff_t, std::vector<std::size_t>> byDepth;
        for (const auto& [capture, folder] : folders)
            byDepth[sharedDepth(own, folder)].push_back(capture);
        for (const std::size_t capture : byDepth.empty() ? std::vector<std::size_t>() : byDepth.rbegin()->second)
            logsOfCaptures[capture].push_back(log);
    }
    std::map<std::vector<std::size_t>, std::vector<std::size_t>> capturesOfLogs;
    for (const auto& [capture, own] : logsOfCaptures)
        capturesOfLogs[own].push_back(capture);
    return capturesOfLogs;
}

} // namespace

std::optional<LogRecords> readIfLog(const std::shared_ptr<const Source>& source, std::string_view head,
                                    bool foundInFolder, Progress& progress, ProblemLog& problems)
{
    const bool isJson = looksLikeStackDumpJson(withoutTitle(head));
    const bool isSure = isJson || !readLog(head, {}).isEmpty();
    if (!isSure && !mayBecomeLog(*source, head, foundInFolder))
        return std::nullopt;
    LogRecords records{std::make_shared<const std::string>(source->name())};
    InputFile input(source, progress);
    try {
        if (isJson)
            readStackDumpJson(std::string(withoutTitle(readBoundedText(input, kStackDumpJsonBytes, progress))),
                              records);
        else
            records = readLog(input);
    } catch (const Error&) {
        if (isSure)
            throw;
    }
    if (records.isEmpty())
        return std::nullopt;
    if (!input.damage().empty())
        problems.report(ProblemKind::DamagedCompression, Place::byte(input.position()), input.damage());
    return records;
}

std::vector<std::size_t> attachLogs(const std::vector<const LogRecords*>& logs, std::vector<Capture>& captures)
{
    if (logs.empty())
        return {};
    const auto joined = [&](const std::vector<std::size_t>& indices, std::optional<Nanos> recordedAt) {
        std::vector<const LogRecords*> files(indices.size());
        std::ranges::transform(indices, files.begin(), [&](std::size_t index) { return logs[index]; });
        return std::make_shared<const JobLog>(joinLogs(files, recordedAt));
    };
    const std::size_t ownCapture = captures.size();
    std::vector<std::size_t> homes(logs.size(), ownCapture);
    for (const auto& [indices, nearest] : logsByNearness(logs, captures)) {
        const std::shared_ptr<const JobLog> log = joined(indices, recordedTimeOf(captures[nearest.back()]));
        for (const std::size_t capture : nearest) {
            if (!areOfOneJob(captures[capture], *log))
                continue;
            giveLog(captures[capture], log);
            for (const std::size_t index : indices)
                homes[index] = std::min(homes[index], capture);
        }
    }
    std::vector<std::size_t> homeless;
    for (std::size_t index = 0; index < logs.size(); ++index) {
        if (homes[index] == ownCapture)
            homeless.push_back(index);
    }
    if (!homeless.empty())
        captures.push_back(captureOfLogs(joined(homeless, std::nullopt)));
    return homes;
}

} // namespace ringfire
