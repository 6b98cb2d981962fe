#include "core/analysis/overview/contents.h"

#include "core/base/text.h"
#include "core/model/logs/job_log.h"

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

bool hasTrace(const Rank& rank)
{
    return rank.eventCount() > 0;
}

/// Only a snapshot knows the static bytes.
bool hasSnapshot(const Rank& rank)
{
    return std::ranges::any_of(rank.memory.devices,
                               [](const DeviceMemory& device) { return device.staticBytes || device.isCutShort; });
}

bool hasDump(const Rank& rank)
{
    return rank.flight != nullptr;
}

/// Dumps have a sample for each call or thread, and logs one that weighs nothing.
bool hasSamples(const Rank& rank)
{
    const Evidence evidence = rank.format.evidence;
    return !rank.samples.empty() && !hasDump(rank) && evidence != Evidence::Log && evidence != Evidence::StackDump;
}

} // namespace

std::size_t eventCountOf(const Capture& capture)
{
    std::size_t events = 0;
    for (const Rank& rank : capture.ranks)
        events += rank.eventCount();
    return events;
}

std::string describeContents(const Capture& capture)
{
    std::set<std::string> gpus;
    for (const Rank& rank : capture.ranks) {
        if (!rank.gpu.empty())
            gpus.insert(rank.gpu);
    }
    std::vector<std::string> parts{formatCount(capture.ranks.size(), "rank")};
    if (!gpus.empty())
        parts[0] += " on " + join({gpus.begin(), gpus.end()}, " and ");

    std::vector<std::string> files;
    for (const auto& [noun, holds] : {std::pair("trace", &hasTrace),
                                      {"snapshot", &hasSnapshot},
                                      {"dump", &hasDump},
                                      {"sampled profile", &hasSamples}}) {
        if (const auto count = std::ranges::count_if(capture.ranks, holds); count > 0)
            files.push_back(formatCount(static_cast<std::size_t>(count), noun));
    }
    if (capture.log && !capture.log->dumpedProcesses.empty())
        files.push_back(formatCount(capture.log->dumpedProcesses.size(), "stack dump"));
    if (capture.log && capture.log->logCount > 0)
        files.push_back(formatCount(capture.log->logCount, "log"));
    if (!files.empty())
        parts.push_back(join(files, ", "));
    if (const std::size_t events = eventCountOf(capture); events > 0)
        parts.push_back(formatCount(events, "event"));
    return join(parts, " · ");
}

std::string describeSum(const Capture& capture, Metric metric, const Filter& filter)
{
    std::vector<std::string> parts;
    if (!filter.rank && capture.ranks.size() > 1 && metric != Metric::CriticalTime)
        parts.push_back(formatCount(capture.ranks.size(), "rank"));
    if (infoOf(metric).unit == Unit::Time && !filter.step && !filter.times && stepNumbers(capture).size() > 1)
        parts.emplace_back("all steps");
    return parts.empty() ? "" : "Sum of " + join(parts, " and ");
}

std::string describeProblems(const std::vector<Problem>& problems)
{
    std::set<std::string> refused;
    std::set<std::string> damaged;
    bool lacksParts = false;
    for (const Problem& problem : problems) {
        if (problem.kind == ProblemKind::RefusedFile)
            refused.insert(problem.file);
        else if (problem.kind == ProblemKind::MissingParts)
            lacksParts = true;
        else if (isDamage(problem.kind))
            damaged.insert(problem.file);
    }
    std::vector<std::string> parts;
    if (!refused.empty())
        parts.push_back(formatCount(refused.size(), "file") + (refused.size() == 1 ? " was" : " were") + " not opened");
    if (!damaged.empty())
        parts.push_back(formatCount(damaged.size(), "file") + (damaged.size() == 1 ? " has" : " have") + " warnings");
    if (lacksParts)
        parts.emplace_back("parts of the pack are missing");
    if (parts.empty() && !problems.empty())
        return formatCount(problems.size(), "note");
    return join(parts, ", ");
}

std::string_view whatViewLacks(Tab tab, const Capture& capture)
{
    const auto anyRank = [&](auto holds) { return std::ranges::any_of(capture.ranks, holds); };
    if (tab == Tab::Flame && capture.holdsOnlyLogs())
        return "Logs hold no stacks. Record a trace with torch.profiler, or take py-spy dump of each rank.";
    if (tab == Tab::Timeline && !anyRank(hasTrace))
        return "This capture has no timed events. Record a trace with torch.profiler or Nsight Systems.";
    if (tab == Tab::Collectives
        && !anyRank([](const Rank& rank) { return hasDump(rank) || !rank.collectives.calls.empty(); }))
        return "This capture has no collectives. Record a trace or a Flight Recorder dump on each rank of a "
               "distributed job.";
    if (tab == Tab::Memory && !anyRank([](const Rank& rank) { return !rank.memory.devices.empty(); }))
        return "This capture has no memory events. Record a snapshot with torch.cuda.memory._record_memory_history(), "
               "or pass profile_memory=True to the profiler.";
    if (tab == Tab::Operators && !anyRank([](const Rank& rank) { return !rank.streams.empty(); }))
        return "This capture has no GPU work. Profile with ProfilerActivity.CUDA and record_shapes=True.";
    if (tab == Tab::Steps && !anyRank([](const Rank& rank) { return !rank.steps.empty(); }))
        return "This capture has no steps. Call the profiler's step() after each, or name a frame that starts one.";
    return {};
}

Tab firstViewOf(const Capture& capture)
{
    const auto isOnlyStacks = [](const Rank& rank) {
        return rank.streams.empty() && rank.steps.empty() && rank.collectives.calls.empty() && !hasDump(rank)
            && rank.memory.devices.empty();
    };
    return !capture.log && std::ranges::all_of(capture.ranks, isOnlyStacks) ? Tab::Flame : Tab::Overview;
}

} // namespace ringfire
