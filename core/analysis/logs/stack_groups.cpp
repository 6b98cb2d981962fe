// Ranks by the stack that py-spy found them in. In a hang most wait in one place, and the cause is elsewhere.

#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/logs/log_findings.h"
#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "core/model/frame_view.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

/// Native frames differ from moment to moment, even in a rank that only polls.
std::vector<DumpedFrame> pythonFramesOf(const DumpedThread& thread)
{
    std::vector<DumpedFrame> frames = thread.frames;
    std::erase_if(frames, [](const DumpedFrame& frame) { return kindImpliedBy(frame.file) != FrameKind::Python; });
    return frames;
}

bool isInCollective(const StackGroup& group)
{
    return !group.frames.empty() && contains(group.frames[0].file, "distributed_c10d.py");
}

/// `groups` has the largest first.
void markOddGroups(std::vector<StackGroup>& groups, std::size_t processCount)
{
    if (groups.size() < 2)
        return;
    std::size_t outsideCollectives = 0;
    for (const StackGroup& group : groups)
        outsideCollectives += isInCollective(group) ? 0 : group.processes.size();
    const bool haveOthersStayedAway = outsideCollectives > 0 && 2 * outsideCollectives <= processCount;
    const bool hasMajority = 2 * groups[0].processes.size() > processCount;
    for (StackGroup& group : groups)
        group.isOdd = haveOthersStayedAway ? !isInCollective(group) : hasMajority && &group != groups.data();
}

} // namespace

std::string describeDumpedFrame(const DumpedFrame& frame)
{
    return fmt::format("{} ({})", frame.name, placeOf({{}, baseName(frame.file), FrameKind::Python, frame.line}));
}

std::vector<int> StackGroup::ranks() const
{
    std::vector<int> numbers;
    for (const DumpedProcess* process : processes) {
        if (process->rank)
            numbers.push_back(*process->rank);
    }
    std::ranges::sort(numbers);
    return numbers;
}

std::vector<std::string> StackGroup::hosts() const
{
    std::set<std::string> names;
    for (const DumpedProcess* process : processes)
        names.insert(process->host);
    names.erase("");
    return {names.begin(), names.end()};
}

std::string StackGroup::describeProcesses() const
{
    const bool knowsHosts = std::ranges::none_of(processes, &std::string::empty, &DumpedProcess::host);
    if (const std::vector<int> numbers = ranks(); numbers.size() == processes.size())
        return describeRanks(numbers) + (knowsHosts ? " on " + listInWords(hosts()) : "");
    if (processes.size() > 2)
        return fmt::format("{} processes{}", processes.size(), knowsHosts ? " on " + listInWords(hosts()) : "");
    std::vector<std::string> names;
    for (const DumpedProcess* process : processes) {
        const std::string where = process->host.empty() ? "of " + process->file : "on " + process->host;
        names.push_back(process->pid ? fmt::format("process {} {}", *process->pid, where) : "a process " + where);
    }
    return listInWords(names);
}

const DumpedFrame* StackGroup::usersFrame() const
{
    const auto isUsers = [](const DumpedFrame& frame) {
        return isUsersCode({frame.name, frame.file, FrameKind::Python});
    };
    const auto found = std::ranges::find_if(frames, isUsers);
    return found == frames.end() ? nullptr : &*found;
}

std::string StackGroup::describePlace() const
{
    if (frames.empty())
        return "no Python code";
    const DumpedFrame* own = usersFrame();
    return describeDumpedFrame(frames[0]) + (own && own != frames.data() ? ", from " + describeDumpedFrame(*own) : "");
}

std::vector<StackGroup> groupByStack(const JobLog& log)
{
    std::vector<StackGroup> groups;
    std::map<std::vector<DumpedFrame>, std::size_t> places;
    for (const DumpedProcess& process : log.dumpedProcesses) {
        const auto [place, isNew] = places.try_emplace(pythonFramesOf(process.threads[0]), groups.size());
        if (isNew)
            groups.push_back({{}, place->first});
        groups[place->second].processes.push_back(&process);
    }
    std::ranges::stable_sort(groups, std::greater(), [](const StackGroup& group) { return group.processes.size(); });
    markOddGroups(groups, log.dumpedProcesses.size());
    std::ranges::stable_partition(groups, &StackGroup::isOdd);
    return groups;
}

std::optional<LogFinding> findOddStack(const std::vector<StackGroup>& groups)
{
    if (groups.empty() || !groups[0].isOdd)
        return std::nullopt;
    const auto verbOf = [](const StackGroup& group) { return group.processes.size() == 1 ? "is" : "are"; };
    const auto usual = std::ranges::find(groups, false, &StackGroup::isOdd);
    StackGroup odd;
    for (const StackGroup& group : std::ranges::subrange(groups.begin(), usual))
        odd.processes.insert(odd.processes.end(), group.processes.begin(), group.processes.end());
    const auto sentenceOn = [&](const StackGroup& group) {
        return withCapital(
            fmt::format("{} {} in {}.", group.describeProcesses(), verbOf(group), group.describePlace()));
    };
    const bool isOnePlace = usual == groups.begin() + 1;
    LogFinding found = logFinding(
        "hang",
        isOnePlace ? sentenceOn(groups[0]) : fmt::format("{} are not where the others wait.", odd.describeProcesses()),
        (isOnePlace ? "" : sentenceOn(groups[0]) + ' ') + "Meanwhile, " + usual->describeProcesses()
            + fmt::format(" {} in {}.", verbOf(*usual), usual->describePlace()));
    found.ranks = odd.ranks();
    found.hosts = odd.hosts();
    if (const DumpedFrame* own = groups[0].usersFrame())
        found.frame = describeDumpedFrame(*own);
    found.remedy = "A dump shows one moment. If a second one shows the same, the hang begins at this line.";
    return found;
}

} // namespace ringfire
