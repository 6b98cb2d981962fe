#include "core/runs/hosts/survey_doubts.h"

#include "core/base/ids.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

bool sweepHolds(const HostSweep& sweep, const std::string& member)
{
    return std::ranges::count(sweep.members, member, &SurveyedMember::name) > 0;
}

/// A host that differs in its number of GPUs, for example, has its pairs in a sweep of their own.
void addHostsApart(const HostSurvey& survey, std::set<std::string>& doubts)
{
    for (const HostSweep& sweep : survey.sweeps) {
        const auto isInEveryPair = [&](const SurveyedMember& member) {
            return member.groups[toIndex(GroupVerdict::Fine)] == sweep.groups.size();
        };
        const auto hub = std::ranges::find_if(sweep.members, isInEveryPair);
        if (!sweep.isOfPairs() || sweep.groups.size() < 2 || hub == sweep.members.end())
            continue;
        const auto isOfItsPartners = [&](const HostSweep& other) {
            const auto isThere = [&](const SurveyedMember& member) { return sweepHolds(other, member.name); };
            return other.shape == sweep.shape && other.run->kind == sweep.run->kind && !isThere(*hub)
                && std::ranges::count_if(sweep.members, isThere) >= 2;
        };
        if (std::ranges::any_of(survey.sweeps, isOfItsPartners))
            doubts.insert(
                fmt::format("The pairs of {} differ from the others in their ranks, GPU model, size or method, so it "
                            "is compared only with itself.",
                            hub->name));
    }
}

void addFastMinorities(const HostSurvey& survey, std::set<std::string>& doubts)
{
    constexpr double kFarFaster = 1.5;
    constexpr std::size_t kFewestFast = 3;
    for (const HostSweep& sweep : survey.sweeps) {
        const auto isFast = [&](const SurveyedGroup& group) { return sweep.shareOf(group) > kFarFaster; };
        const auto fast = static_cast<std::size_t>(std::ranges::count_if(sweep.groups, isFast));
        // In a sweep whose noise is as large, that says nothing.
        if (fast >= kFewestFast && sweep.slowShare > 1 / kFarFaster)
            doubts.insert(
                fmt::format("In {}, {} of {} have over {} times the usual bandwidth. All others may be slow, or "
                            "take another kind of path.",
                            sweep.run->label(), fast, sweep.groups.size(), kFarFaster));
    }
}

void addFailuresOfNoHost(const HostSurvey& survey, std::set<std::string>& doubts)
{
    std::set<std::string_view> placed;
    for (const HostSweep& sweep : survey.sweeps) {
        for (const SurveyedGroup& group : sweep.groups)
            placed.insert(group.file);
    }
    std::vector<const RecordedRun*> lost;
    for (const RecordedRun& run : survey.recording->runs) {
        const bool endedBadly = run.failed || (run.rows.empty() && run.complete == false);
        if (endedBadly && run.hosts().empty() && !placed.contains(run.file))
            lost.push_back(&run);
    }
    if (!lost.empty())
        doubts.insert(fmt::format(
            "{} ended before saying where all its ranks ran, so a host may be down. The first is in {}.",
            lost.size() == 1 ? "One run" : fmt::format("Each of {} runs", lost.size()), baseName(lost[0]->file)));
}

} // namespace

std::vector<std::string> doubtsOfSurvey(const HostSurvey& survey)
{
    std::set<std::string> doubts;
    addHostsApart(survey, doubts);
    addFastMinorities(survey, doubts);
    addFailuresOfNoHost(survey, doubts);
    return {doubts.begin(), doubts.end()};
}

} // namespace ringfire
