#include "core/runs/log_run.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <span>

namespace ringfire {
namespace {

/// For each stretch, the earliest one whose header its summaries close, as brackets do.
std::vector<std::size_t> openersOf(const std::vector<LogRun>& stretches)
{
    std::vector<std::size_t> openers;
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < stretches.size(); ++at) {
        const LogRun& stretch = stretches[at];
        if (!stretch.settingsLine.empty()) {
            if (!open.empty() && stretches[open.back()].settingsLine != stretch.settingsLine)
                open.clear();
            open.push_back(at);
        }
        openers.push_back(at);
        for (std::size_t closed = 0; closed < stretch.summaries && !open.empty(); ++closed) {
            openers.back() = open.back();
            open.pop_back();
        }
        if (stretch.run.failed && stretch.summaries == 0)
            open.clear();
    }
    return openers;
}

std::size_t processesIn(std::span<const LogRun> stretches)
{
    std::size_t headers = 0;
    std::size_t summaries = 0;
    for (const LogRun& stretch : stretches) {
        headers += stretch.settingsLine.empty() ? 0 : 1;
        summaries += stretch.summaries;
    }
    return std::min(headers, summaries);
}

void appendStretch(LogRun& whole, LogRun& part)
{
    RecordedRun& run = whole.run;
    // Pieces of two processes' rows can meet in one line.
    for (std::size_t row = 0; row < part.run.rows.size(); ++row) {
        if (part.isConsistent[row])
            run.rows.push_back(std::move(part.run.rows[row]));
        else
            ++whole.mixedRows;
    }
    whole.mixedRows += part.brokenLines.size();
    if (whole.devices.empty()) {
        whole.devices = std::move(part.devices);
        run.gpu = part.run.gpu;
    }
    if (!whole.clues)
        whole.clues = part.clues;
    if (part.run.kindInFile) {
        run.kind = part.run.kind;
        run.kindInFile = true;
    }
    if (part.run.failed) {
        run.ending = part.run.ending;
        run.failed = true;
    }
    whole.graph = std::max(whole.graph, part.graph);
    run.aggregation = std::max(run.aggregation, part.run.aggregation);
    run.inPlace = run.inPlace || part.run.inPlace;
    run.flaw = std::max(run.flaw, part.run.flaw);
    run.version = std::max(run.version, part.run.version);
    run.backend = part.run.backend;
    run.settings.merge(part.run.settings);
}

LogRun joinStretches(std::span<LogRun> stretches)
{
    LogRun whole;
    for (LogRun& part : stretches)
        appendStretch(whole, part);
    for (RecordedRow& row : whole.run.rows)
        row.graph = whole.graph;
    whole.run.complete = true;
    return whole;
}

void noteProcesses(RecordedRun& run, std::size_t processes)
{
    run.notes.push_back(
        run.nodes > 1 ? fmt::format("{} runs printed into one stream, and the rows are those of all.", processes)
                      : fmt::format("{} processes each ran alone, so nothing crossed the network between them, and the "
                                    "rows are those of all. Under a launcher, nccl-tests must be built with MPI=1.",
                                    processes));
    // No row says which process it is from.
    run.devices.clear();
    run.groupCount = static_cast<int>(processes);
}

RecordedRun finishLogRun(LogRun done, std::size_t processes, const KindHints& hints)
{
    RecordedRun& run = done.run;
    std::vector<ListedDevice> listed;
    listed.reserve(done.devices.size());
    for (auto& [rank, line] : done.devices)
        listed.push_back(std::move(line));
    placeRun(run, listed);
    // Long host names are cut short, so only a log of one host and one GPU is sure to share it.
    run.sharesGpus =
        run.ranks > 1 && run.devices.size() > 1 && std::ranges::all_of(run.devices, [&](const RecordedDevice& device) {
            const RecordedDevice& first = run.devices[0];
            return device.host == first.host && device.gpu == first.gpu && device.busId == first.busId;
        });
    if (run.complete == false && run.ending.empty())
        run.ending = "It has no closing summary, so the run hung or was killed, or the log is truncated";
    if (!done.brokenLines.empty())
        run.notes.push_back(fmt::format("Left out as cut or damaged: {}, the first at line {}.",
                                        formatCount(done.brokenLines.size(), "row"), done.brokenLines[0]));
    if (done.mixedRows > 0)
        run.notes.push_back(fmt::format("Left out because the output of two processes is mixed in them: {}.",
                                        formatCount(done.mixedRows, "row")));
    if (done.hasCommas)
        run.notes.emplace_back(
            "Figures hold commas, which nccl-tests never prints. Write 1234.5 for 1234,5 or 1,234.5.");
    inferRun(run, done.clues, hints);
    if (processes > 1)
        noteProcesses(run, processes);
    return std::move(run);
}

} // namespace

std::vector<RecordedRun> finishLogRuns(std::vector<LogRun> stretches, const KindHints& hints)
{
    const std::vector<std::size_t> openers = openersOf(stretches);
    std::vector<RecordedRun> runs;
    for (std::size_t end = stretches.size(); end > 0;) {
        std::size_t first = end - 1;
        for (std::size_t at = end; at > first; --at)
            first = std::min(first, openers[at - 1]);
        const std::size_t processes = processesIn(std::span(stretches).subspan(first, end - first));
        if (processes > 1) {
            while (first > 0 && stretches[first - 1].stage < LogStage::Settings)
                --first;
            runs.push_back(
                finishLogRun(joinStretches(std::span(stretches).subspan(first, end - first)), processes, hints));
            end = first;
        }
        while (end > first)
            runs.push_back(finishLogRun(std::move(stretches[--end]), 1, hints));
    }
    std::ranges::reverse(runs);
    return runs;
}

} // namespace ringfire
