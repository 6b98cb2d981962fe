#include "core/runs/hosts/host_survey.h"

#include "core/base/ids.h"

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

/// Paths through a sound fabric differ by a tenth or so, however little noise there is.
constexpr double kSlowShareWithoutNoise = 0.8;
/// The deviation of the faster half is 0.4 σ of normal noise, so this is about 4 σ from the middle.
constexpr double kDeviationsThatAreNoise = 12;
constexpr double kCautionWithFewTimes = 3;
constexpr std::size_t kFewestTimesThatShowNoise = 6;
constexpr double kSlowShareOfFewTimes = 0.5;
constexpr double kSlowShareInAnyNoise = 0.25;

/// A fault only ever slows a group, so the faster half shows what is usual even if most groups have one.
void findUsualTime(HostSweep& sweep, std::optional<double> thresholdPercent)
{
    std::vector<double> times;
    for (const SurveyedGroup& group : sweep.groups) {
        if (group.verdict != GroupVerdict::Failed)
            times.push_back(*group.nanos);
    }
    const std::size_t count = times.size();
    if (count < 2)
        return;
    std::ranges::sort(times);
    times.resize((count + 1) / 2);
    const std::size_t middle = (times.size() - 1) / 2;
    const double usual = times[middle];
    for (double& time : times)
        time = std::abs(std::log(time / usual));
    // A few times often lie closer together than their noise would have them.
    const double caution = 1 + kCautionWithFewTimes / std::max(1.0, static_cast<double>(times.size() - 1));
    const double deviation = caution * medianNanos(std::move(times));
    sweep.usualNanos = usual;
    if (thresholdPercent)
        sweep.slowShare = 1 - *thresholdPercent / 100;
    else if (count < kFewestTimesThatShowNoise)
        sweep.slowShare = kSlowShareOfFewTimes;
    else
        sweep.slowShare =
            std::clamp(std::exp(-kDeviationsThatAreNoise * deviation), kSlowShareInAnyNoise, kSlowShareWithoutNoise);
}

/// Of the pairs that no member has been blamed for yet.
struct PairTally {
    std::size_t bad = 0;
    std::size_t all = 0;

    [[nodiscard]] double share() const { return all == 0 ? 0 : static_cast<double>(bad) / static_cast<double>(all); }
};

/// A bad member spoils every pair that it is in. One that spoils only most must also stand out from the others.
bool standsOut(const PairTally& own, const PairTally& whole)
{
    const PairTally others{whole.bad - own.bad, whole.all - own.all};
    if (own.bad < 2 || others.bad == others.all)
        return false;
    return own.bad == own.all || (own.bad > 2 && own.share() > 0.5 && own.share() > 3 * others.share());
}

/// Blames members for the pairs with this verdict, the worst first, so that its partners are not blamed too.
void blameMembers(HostSweep& sweep, GroupVerdict verdict)
{
    std::vector<std::vector<SurveyedGroup*>> pairsOf(sweep.members.size());
    std::vector<PairTally> tallies(sweep.members.size());
    PairTally whole;
    const auto counts = [&](const SurveyedGroup& pair) {
        return pair.cause != PairCause::Member
            && (verdict == GroupVerdict::Failed || pair.verdict != GroupVerdict::Failed);
    };
    const auto tally = [&](const SurveyedGroup& pair, auto change) {
        for (PairTally* each : {&tallies[pair.members[0]], &tallies[pair.members[1]], &whole}) {
            each->all = change(each->all, std::size_t{1});
            each->bad = change(each->bad, std::size_t{pair.verdict == verdict});
        }
    };
    for (SurveyedGroup& pair : sweep.groups) {
        if (!counts(pair))
            continue;
        tally(pair, std::plus());
        for (const std::size_t member : pair.members)
            pairsOf[member].push_back(&pair);
    }
    for (;;) {
        const auto worst = std::ranges::max_element(tallies, {}, [&](const PairTally& each) {
            return std::tuple(standsOut(each, whole), each.share(), each.bad);
        });
        if (!standsOut(*worst, whole))
            return;
        const auto member = static_cast<std::size_t>(worst - tallies.begin());
        sweep.members[member].verdict = verdict;
        for (SurveyedGroup*& pair : pairsOf[member]) {
            if (!pair)
                continue;
            tally(*pair, std::minus());
            if (pair->verdict == verdict)
                pair->cause = PairCause::Member;
            const std::size_t partner = pair->members[pair->members[0] == member ? 1 : 0];
            std::ranges::replace(pairsOf[partner], std::exchange(pair, nullptr), nullptr);
        }
    }
}

void findCauses(HostSweep& sweep)
{
    blameMembers(sweep, GroupVerdict::Failed);
    blameMembers(sweep, GroupVerdict::Slow);
    const auto doesWell = [&](std::size_t member) {
        return sweep.members[member].groups[toIndex(GroupVerdict::Fine)] > 0;
    };
    for (SurveyedGroup& pair : sweep.groups) {
        if (pair.verdict != GroupVerdict::Fine && pair.cause == PairCause::Unknown
            && std::ranges::all_of(pair.members, doesWell))
            pair.cause = PairCause::Link;
    }
}

} // namespace

void judgeSweep(HostSweep& sweep, std::optional<double> thresholdPercent)
{
    findUsualTime(sweep, thresholdPercent);
    for (SurveyedGroup& group : sweep.groups) {
        if (group.verdict != GroupVerdict::Failed && sweep.shareOf(group).value_or(1) < sweep.slowShare)
            group.verdict = GroupVerdict::Slow;
        for (const std::size_t member : group.members)
            ++sweep.members[member].groups[toIndex(group.verdict)];
        if (sweep.shape == GroupShape::Host)
            sweep.members[group.members[0]].verdict = group.verdict;
    }
    if (sweep.isOfPairs())
        findCauses(sweep);
}

} // namespace ringfire
