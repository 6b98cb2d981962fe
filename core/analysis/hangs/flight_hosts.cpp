// Telling a hang by host and by the clock, since a host is what one drains and a time is what one looks up.

#include "core/analysis/hangs/flight_groups.h"
#include "core/analysis/hangs/rank_hosts.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <chrono>

namespace ringfire {
namespace {

/// Whether its ranks have stopped, as those of a lost host do, and have not made wrong calls.
bool isStop(const FlightCause& cause)
{
    using enum FlightFault;
    const FlightFault fault = cause.fault;
    return !cause.ranks.empty()
        && (fault == NeverJoined || fault == Stalled || fault == NeverStarted || fault == MissingDump);
}

/// Whether sorted ranks are numbered as those of whole hosts usually are.
bool areLikeWholeHosts(const std::vector<int>& ranks)
{
    constexpr int kFewestOnHost = 4;
    const auto count = static_cast<int>(ranks.size());
    return count > 0 && count % kFewestOnHost == 0 && ranks[0] % kFewestOnHost == 0
        && ranks.back() - ranks[0] + 1 == count;
}

std::vector<int> ranksOfCauses(const std::vector<FlightCause>& causes, const std::vector<std::size_t>& indices)
{
    std::set<int> ranks;
    for (const std::size_t index : indices)
        ranks.insert(causes[index].ranks.begin(), causes[index].ranks.end());
    return {ranks.begin(), ranks.end()};
}

/// The causes that are one, by their indices and in the order of their first.
std::vector<std::vector<std::size_t>> causesByHost(const std::vector<FlightCause>& causes, const RankHosts& hosts)
{
    std::vector<std::vector<std::size_t>> sets;
    std::map<std::string, std::vector<std::size_t>> onHost;
    std::vector<std::size_t> missing;
    std::vector<std::size_t> unplaced;
    for (std::size_t index = 0; index < causes.size(); ++index) {
        const FlightCause& cause = causes[index];
        const std::vector<std::string> own = hosts.of(cause.ranks);
        if (isStop(cause) && own.size() == 1 && !hosts.wordsOn(cause.ranks).empty())
            onHost[own[0]].push_back(index);
        else if (cause.fault == FlightFault::MissingDump)
            missing.push_back(index);
        else if (isStop(cause) && own.empty())
            unplaced.push_back(index);
        else
            sets.push_back({index});
    }
    for (const auto& [host, indices] : onHost)
        sets.push_back(indices);
    if (!missing.empty())
        sets.push_back(missing);
    if (areLikeWholeHosts(ranksOfCauses(causes, unplaced))) {
        sets.push_back(unplaced);
    } else {
        for (const std::size_t index : unplaced)
            sets.push_back({index});
    }
    std::ranges::sort(sets);
    return sets;
}

FlightCause oneCauseOf(const FlightDiagnosis& diagnosis, const std::vector<std::size_t>& indices)
{
    const FlightCause& first = diagnosis.causes[indices[0]];
    if (indices.size() == 1)
        return first;
    FlightCause cause{first.fault, ranksOfCauses(diagnosis.causes, indices), first.place};
    const std::string subject = ranksAsSubject(cause.ranks);
    const auto isMissing = [&](std::size_t index) { return diagnosis.causes[index].fault == FlightFault::MissingDump; };
    if (std::ranges::all_of(indices, isMissing)) {
        cause.headline = fmt::format("{} {}, and may be what {} calls wait for.", subject,
                                     diagnosis.wordsOnMissing(cause.ranks), indices.size());
        cause.detail = fmt::format("The first is {}. {}", first.place.text(), first.detail);
    } else {
        cause.headline = fmt::format("{} stopped together, and hold up {} calls.", subject, indices.size());
        cause.detail = fmt::format("For example, r{} {}", first.headline.substr(1), first.detail);
    }
    return cause;
}

/// The other ranks of a lost host left no dump either, though no call may be seen to wait for them.
void addMissingNeighbours(FlightCause& cause, const FlightDiagnosis& diagnosis, const RankHosts& hosts)
{
    const std::vector<std::string> own = hosts.of(cause.ranks);
    const std::string before = ranksAsSubject(cause.ranks);
    std::set<int> ranks(cause.ranks.begin(), cause.ranks.end());
    for (const int rank : diagnosis.missingDumps) {
        if (std::ranges::binary_search(own, hosts.of(rank)))
            ranks.insert(rank);
    }
    cause.ranks = {ranks.begin(), ranks.end()};
    cause.headline.replace(0, before.size(), ranksAsSubject(cause.ranks));
}

/// Empty for a clock that does not count from the epoch.
std::string sentenceOnWhen(const FlightPlace& place)
{
    const FlightCall& call = *place.call;
    using namespace std::chrono;
    if (call.created < kSeptember2001)
        return {};
    const sys_seconds time = floor<seconds>(sys_time<nanoseconds>(nanoseconds(call.created)));
    const year_month_day date(floor<days>(time));
    const hh_mm_ss clock(time - floor<days>(time));
    return fmt::format(" The call to {} was made at {}-{:02}-{:02} {:02}:{:02}:{:02} UTC.", place.text(),
                       static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                       static_cast<unsigned>(date.day()), clock.hours().count(), clock.minutes().count(),
                       clock.seconds().count());
}

void addHostsAndTime(FlightCause& cause, const Capture& capture, const RankHosts& hosts)
{
    cause.hosts = hosts.of(cause.ranks);
    if (const std::string subject = ranksAsSubject(cause.ranks); cause.headline.starts_with(subject))
        cause.headline.insert(subject.size(), hosts.wordsOn(cause.ranks));
    cause.detail += sentenceOnWhen(cause.place);
    if (!isStop(cause))
        return;
    if (const std::optional<LastWords> words = capture.log ? lastWordsOf(*capture.log, cause.ranks) : std::nullopt) {
        cause.detail += fmt::format(" {}", words->sentence);
        cause.logLine = words->line;
    } else if (cause.fault == FlightFault::MissingDump) {
        cause.detail += capture.log && capture.log->logCount > 0
            ? " The logs show no error there, so look at the host itself."
            : " Put the job's logs beside the dumps, to see its host and how it ended.";
    }
}

} // namespace

void placeCauses(const Capture& capture, FlightDiagnosis& out)
{
    // A guessed rank would lead to the wrong host.
    const Capture unplaced;
    const Capture& known = out.guessedRanks.empty() ? capture : unplaced;
    const RankHosts hosts(known);
    std::vector<FlightCause> causes;
    std::vector<std::size_t> newIndices(out.causes.size());
    for (const std::vector<std::size_t>& indices : causesByHost(out.causes, hosts)) {
        for (const std::size_t index : indices)
            newIndices[index] = causes.size();
        FlightCause& cause = causes.emplace_back(oneCauseOf(out, indices));
        if (cause.fault == FlightFault::MissingDump)
            addMissingNeighbours(cause, out, hosts);
        addHostsAndTime(cause, known, hosts);
    }
    out.causes = std::move(causes);
    for (FlightWait& wait : out.waits)
        wait.cause = newIndices[wait.cause];
}

} // namespace ringfire
