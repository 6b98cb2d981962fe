#include "core/analysis/collectives/group_match.h"

#include "core/analysis/collectives/call_alignment.h"
#include "core/analysis/collectives/majority.h"
#include "core/base/text.h"
#include "core/model/flight.h"

#include <fmt/core.h>

#include <set>

namespace ringfire {
namespace {

/// For each rank that should have a collective, its row if it has.
using Attendance = std::vector<std::pair<std::uint32_t, std::optional<std::uint32_t>>>;

/// The files that lost events to damage.
std::set<std::string_view> damagedFilesOf(const Capture& capture)
{
    using enum ProblemKind;
    std::set<std::string_view> files;
    for (const Problem& problem : capture.problems) {
        if (problem.kind == Truncated || problem.kind == DamagedCompression || problem.kind == UnreadableEvent)
            files.insert(problem.file);
    }
    return files;
}

class GroupMatcher {
public:
    GroupMatcher(const Capture& capture, const std::vector<MemberFacts>& members, const GroupCalls& calls,
                 const Progress& progress, Matching& out)
        : m_capture(capture)
        , m_members(members)
        , m_calls(calls)
        , m_group(groupOf(capture, {calls.begin()->first, calls.begin()->second[0]}))
        , m_progress(progress)
        , m_out(out)
    {
    }

    void run()
    {
        const bool numbered = std::ranges::all_of(m_calls, [&](const auto& entry) {
            return std::ranges::all_of(entry.second,
                                       [&](std::uint32_t row) { return at(entry.first, row).sequence.has_value(); });
        });
        if (numbered && !countsSendsToo())
            matchBySequence();
        else
            matchByOrder();
    }

private:
    [[nodiscard]] const Collective& at(std::uint32_t rank, std::uint32_t row) const
    {
        return callOf(m_capture, {rank, row});
    }

    /// Some versions of PyTorch number sends and receives with the collectives, and so differently on each rank.
    [[nodiscard]] bool countsSendsToo() const
    {
        return std::ranges::any_of(m_calls, [&](const auto& entry) {
            return m_members[entry.first].groupsWithSends.contains(at(entry.first, entry.second[0]).group);
        });
    }

    /// Ranks may begin and end their recordings at different numbers.
    void matchBySequence()
    {
        std::map<std::pair<std::int64_t, int>, std::map<std::uint32_t, std::uint32_t>> slots;
        std::map<std::uint32_t, std::pair<std::int64_t, std::int64_t>> spans;
        for (const auto& [rank, rows] : m_calls) {
            m_progress.throwIfCancelled();
            std::map<std::int64_t, int> repeats;
            for (const std::uint32_t row : rows)
                slots[{*at(rank, row).sequence, repeats[*at(rank, row).sequence]++}][rank] = row;
            spans[rank] = {repeats.begin()->first, repeats.rbegin()->first};
        }
        // Dumps have a diagnosis of their own, which knows what their buffers leave out.
        bool sound = !isFromDump(at(m_calls.begin()->first, m_calls.begin()->second[0]));
        for (const auto& [key, rows] : slots) {
            Attendance attendance;
            for (const auto& [rank, span] : spans) {
                if (rows.contains(rank))
                    attendance.emplace_back(rank, rows.at(rank));
                else if (span.first < key.first && key.first < span.second)
                    attendance.emplace_back(rank, std::nullopt);
            }
            sound = settle(attendance, key.first, sound) && sound;
        }
    }

    void matchByOrder()
    {
        // Steps that each rank counts for itself may begin at different calls.
        std::map<std::optional<std::int64_t>, GroupCalls> steps;
        for (const auto& [rank, rows] : m_calls) {
            for (const std::uint32_t row : rows)
                steps[m_capture.ranks[rank].hasProfilerSteps() ? at(rank, row).step : std::nullopt][rank].push_back(
                    row);
        }
        addSilentMembers(steps);
        std::int64_t before = 0;
        for (const auto& [step, calls] : steps) {
            std::size_t longest = 0;
            for (const auto& [rank, rows] : calls)
                longest = std::max(longest, rows.size());
            if (!step)
                matchByTime(calls, before);
            // After a disagreement the order means nothing until the next step.
            for (std::size_t place = 0; step && place < longest; ++place) {
                Attendance attendance;
                for (const auto& [rank, rows] : calls)
                    attendance.emplace_back(rank, place < rows.size() ? std::optional(rows[place]) : std::nullopt);
                if (!settle(attendance, before + static_cast<std::int64_t>(place) + 1, true))
                    break;
            }
            before += static_cast<std::int64_t>(longest);
        }
    }

    /// Outside steps, each rank's recording begins and ends at a collective of its own.
    void matchByTime(const GroupCalls& calls, std::int64_t before)
    {
        const auto& reference =
            *std::ranges::max_element(calls, {}, [](const auto& entry) { return entry.second.size(); });
        std::map<std::uint32_t, CallAlignment> alignments;
        std::ptrdiff_t first = 0;
        std::ptrdiff_t end = 0;
        for (const auto& entry : calls) {
            m_progress.throwIfCancelled();
            const std::optional<CallAlignment> alignment =
                &entry == &reference ? CallAlignment() : alignKnownPeers(m_capture, reference, entry);
            if (!alignment)
                continue;
            alignments[entry.first] = *alignment;
            first = std::min(first, alignment->shift);
            end = std::max(end, alignment->shift + std::ssize(entry.second));
        }
        for (std::ptrdiff_t place = first; place < end; ++place) {
            Attendance attendance;
            for (const auto& [rank, alignment] : alignments) {
                const std::vector<std::uint32_t>& rows = calls.at(rank);
                const std::ptrdiff_t own = place - alignment.shift;
                if (own >= 0 && own < std::ssize(rows))
                    attendance.emplace_back(rank, rows[own]);
                else if (own >= 0 && recordedPast(rank, alignment, reference, place))
                    attendance.emplace_back(rank, std::nullopt);
            }
            if (!attendance.empty() && !settle(attendance, before + place - first + 1, true))
                return;
        }
    }

    /// Whether a rank's threads were still being recorded once a collective had ended on the reference rank.
    [[nodiscard]] bool recordedPast(std::uint32_t rank, const CallAlignment& alignment, const RankCalls& reference,
                                    std::ptrdiff_t place) const
    {
        if (place < 0 || place >= std::ssize(reference.second))
            return false;
        const Collective& call = at(reference.first, reference.second[place]);
        const std::optional<TimeRange> recorded = m_members[rank].cpuSpan;
        if (!call.work || !allMustEnter(call.kind) || !recorded)
            return false;
        const Nanos ended = m_capture.ranks[reference.first].clockBase + call.run.end + alignment.offset;
        return m_capture.ranks[rank].clockBase + recorded->end > ended + kClockSlack;
    }

    /// The ranks that recorded a step and surely belong to the group, although they called nothing in it.
    void addSilentMembers(std::map<std::optional<std::int64_t>, GroupCalls>& steps) const
    {
        std::set<std::uint32_t> members;
        for (const auto& [index, rows] : m_calls)
            members.insert(index);
        for (std::size_t place = 0; place < m_group.ranks.size(); ++place) {
            const std::optional<std::uint32_t> rank = indexOfRank(m_capture, m_group.ranks[place]);
            // A call whose group is unknown may be one of this group.
            if (rank && m_members[*rank].namesAllGroups)
                members.insert(*rank);
        }
        for (auto& [step, calls] : steps) {
            for (const std::uint32_t index : members) {
                if (step && m_members[index].profilerSteps.contains(*step))
                    calls.try_emplace(index);
            }
        }
    }

    /// Adds a match if the ranks agree, or else a fault.
    bool settle(const Attendance& attendance, std::int64_t sequence, bool reportFault)
    {
        m_progress.throwIfCancelled();
        std::vector<Attendance> camps;
        for (const auto& entry : attendance) {
            const auto camp = std::ranges::find_if(camps, [&](const Attendance& other) {
                const auto& first = other[0];
                return entry.second && first.second
                    ? callsAgree(m_capture, {entry.first, *entry.second}, {first.first, *first.second})
                    : !entry.second && !first.second;
            });
            (camp == camps.end() ? camps.emplace_back() : *camp).push_back(entry);
        }
        const bool agreed = camps.size() == 1;
        if (agreed && attendance.size() > 1)
            addMatch(attendance);
        const auto isDamaged = [&](const auto& entry) { return m_members[entry.first].lostEvents; };
        if (!agreed && reportFault && std::ranges::none_of(attendance, isDamaged))
            addFault(std::move(camps), sequence);
        return agreed;
    }

    void addMatch(const Attendance& attendance)
    {
        Match& match = m_out.matches.emplace_back();
        for (const auto& [rank, row] : attendance)
            match.calls.push_back({rank, *row});
    }

    /// The minority is at fault. In a tie, those that called nothing are, or else all.
    void addFault(std::vector<Attendance> camps, std::int64_t sequence)
    {
        const auto strength = [](const Attendance& camp) { return std::pair(camp.size(), camp[0].second.has_value()); };
        std::ranges::stable_sort(camps, std::greater(), strength);
        const Attendance* majority = majorityOf(camps, strength);
        CollectiveFault fault{m_group.name, sequence};
        std::vector<std::string> parts;
        for (const Attendance& camp : camps) {
            std::vector<std::uint32_t> ranks;
            for (const auto& entry : camp)
                ranks.push_back(entry.first);
            if (&camp != majority)
                fault.ranks.insert(fault.ranks.end(), ranks.begin(), ranks.end());
            std::string called = "nothing";
            if (camp[0].second) {
                const CallId id{camp[0].first, *camp[0].second};
                const Collective& call = callOf(m_capture, id);
                called = describeCall(m_capture, id);
                if (call.elementsIn && call.dtype != kNoText)
                    called += fmt::format(" ({} {})", formatCount(*call.elementsIn), textOf(m_capture, id)[call.dtype]);
                fault.step = call.step;
            }
            parts.insert(parts.begin(), describeRanks(m_capture, ranks) + " called " + called);
        }
        std::ranges::sort(fault.ranks);
        fault.what = join(parts, ", where ");
        m_out.faults.push_back(std::move(fault));
    }

    const Capture& m_capture;
    const std::vector<MemberFacts>& m_members;
    const GroupCalls& m_calls;
    const ProcessGroup& m_group;
    const Progress& m_progress;
    Matching& m_out;
};

} // namespace

std::vector<MemberFacts> memberFactsOf(const Capture& capture, const Progress& progress)
{
    const std::set<std::string_view> damagedFiles = damagedFilesOf(capture);
    std::vector<MemberFacts> members;
    members.reserve(capture.ranks.size());
    for (const Rank& rank : capture.ranks) {
        progress.throwIfCancelled();
        MemberFacts& member = members.emplace_back();
        member.lostEvents = damagedFiles.contains(rank.file);
        member.namesAllGroups = std::ranges::none_of(rank.collectives.groups, &std::string::empty, &ProcessGroup::name);
        member.cpuSpan = rank.cpuSpan();
        for (const Collective& call : rank.collectives.calls) {
            if (call.role != PeerRole::None && !isFromDump(call))
                member.groupsWithSends.insert(call.group);
        }
        if (!rank.hasProfilerSteps())
            continue;
        for (const Step& step : rank.steps)
            member.profilerSteps.insert(step.number);
    }
    return members;
}

void matchGroup(const Capture& capture, const std::vector<MemberFacts>& members, const GroupCalls& calls,
                const Progress& progress, Matching& out)
{
    GroupMatcher(capture, members, calls, progress, out).run();
}

} // namespace ringfire
