#include "core/bench/launch/launcher.h"

#include "core/bench/launch/rank_processes.h"
#include "core/bench/rank.h"
#include "core/bench/record/recorder.h"
#include "core/bench/signals.h"
#include "core/model/run_file.h"

#include <fmt/core.h>

#include <thread>
#include <utility>

namespace ringfire::bench {
namespace {

constexpr const char* kPlanKey = "plan";

/// Whoever reads the table may be gone, and the run file still matters.
void showText(const std::string& text)
{
    std::fputs(text.c_str(), stdout);
    std::fflush(stdout);
}

int reportOutcome(const Run& run)
{
    if (run.outcome == Outcome::Done)
        return 0;
    std::fprintf(stderr, "ringfire-bench: %s.\n", run.ending.c_str());
    return run.outcome == Outcome::Wrong ? 3 : 1;
}

Nanos timeToMeet(const Plan& plan)
{
    return static_cast<Nanos>(plan.timeoutSeconds * 1e9) + kTimeToSetUp;
}

/// The work is never destroyed, for its threads may never end.
RankEnding liveAsRank(const Plan& plan, const Placement& place, const Probe& found, Rendezvous& rendezvous)
{
    static RankWork* const work = new RankWork(plan, place, found, rendezvous);
    return work->live();
}

/// Launchers end every rank when one fails, so a rank stays until rank 0 has written the run.
bool awaitClosing(Rendezvous& rendezvous, Nanos patience)
{
    for (const Nanos start = steadyNow();
         rendezvous.state() == Rendezvous::State::Open && steadyNow() - start < patience;)
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return rendezvous.state() == Rendezvous::State::Closed;
}

int joinAsOtherRank(const Plan& plan, const Placement& place, const Probe& found, const Meeting& meeting)
{
    const std::string self = nameOfRank(place.rank, deviceOf(place, found));
    // Rank 0 may never hear of it.
    if (!found.fault.empty())
        fmt::print(stderr, "ringfire-bench: {} cannot start: {}.\n", self, found.fault);
    static Rendezvous* const rendezvous = meeting.enter().release();
    const RankEnding ending = liveAsRank(plan, place, found, *rendezvous);
    const bool isDone = ending.how == RankEnding::How::Done;
    const bool isClosed =
        awaitClosing(*rendezvous, stopReason().empty() ? 2 * kTimeForLatecomers : kTimeForLatecomers / 2);
    if (!isClosed && !isDone && (place.localRank == 0 || place.rank == 1))
        fmt::print(stderr, "ringfire-bench: rank 0 does not answer, and may be hung or dead. On {}: {}.\n", self,
                   ending.message);
    return isDone ? 0 : 1;
}

int recordAsFirstRank(const Plan& plan, const Placement& place, const Probe& found, const Meeting& meeting,
                      Recorder::Options options)
{
    Meeting::Opened opened = meeting.open();
    // The rank ends when the hub closes, so that must be destroyed first.
    std::jthread rank;
    const std::unique_ptr<Hub> hub = std::move(opened.hub);
    Recorder recorder(plan, *hub, std::move(options));
    static Rendezvous* const rendezvous = opened.own.release();
    rank = std::jthread([&] { liveAsRank(plan, place, found, *rendezvous); });
    return reportOutcome(recorder.record([](std::vector<RankFate>&) { return std::string(); }));
}

} // namespace

int launchRanks(const Plan& plan, const std::filesystem::path& output, bool isLaunched)
{
    const Plan resolved = resolve(plan, chooseBackend(plan, !isLaunched));
    catchStopSignals();
    const Placement all{.ranks = *resolved.ranks, .localRanks = *resolved.ranks, .job = randomName()};
    const std::unique_ptr<Hub> hub = Meeting(all, {}, 0).open().hub;
    hub->put(kPlanKey, writePlan(resolved));
    Recorder recorder(resolved, *hub, {output, showText, plan.replays > 0, true});
    RankProcesses processes(all.job, all.ranks);
    return reportOutcome(recorder.record([&](std::vector<RankFate>& fates) {
        processes.reap(fates);
        return stopReason();
    }));
}

int runLaunchedRank(const Placement& place)
{
    catchStopSignals();
    static Rendezvous* const rendezvous = Meeting(place, {}, kTimeToSetUp).enter().release();
    std::optional<std::string> text;
    while (!text && rendezvous->state() == Rendezvous::State::Open)
        text = rendezvous->await(kPlanKey);
    if (!text)
        return 1;
    const Plan plan = parsePlan(*text, "the launcher's plan");
    return liveAsRank(plan, place, probe(plan.device), *rendezvous).how == RankEnding::How::Done ? 0 : 1;
}

int runJoiningRank(const Plan& asked, const Placement& place, const MeetingOptions& where, std::filesystem::path output,
                   const std::function<void()>& checkOutput)
{
    if (asked.ranks && asked.ranks != place.ranks)
        throw Error(
            fmt::format("{} ranks were asked for, but {} says that a launcher started {}. Drop --ranks, or unset it",
                        *asked.ranks, place.ranksVariable, place.ranks));
    Plan plan = asked;
    plan.ranks = place.ranks;
    // A rank that cannot run joins all the same, so that the others learn why.
    Probe found = chooseBackend(plan, false);
    plan.device = found.device;
    try {
        if (place.rank == 0) {
            // A file that is refused must not get the record of that refusal.
            std::filesystem::path wanted = std::exchange(output, {});
            checkOutput();
            output = std::move(wanted);
        }
        plan = resolve(plan, found, place.knowsLocalRanks ? place.localRanks : 1);
    } catch (const Error& error) {
        found.fault = error.what();
    }
    try {
        const Meeting meeting(place, where, timeToMeet(plan));
        catchStopSignals();
        if (place.rank > 0)
            return joinAsOtherRank(plan, place, found, meeting);
        return recordAsFirstRank(plan, place, found, meeting, {output, showText, asked.replays > 0});
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", nameOfRank(place.rank, deviceOf(place, found)), error.what()));
    }
}

} // namespace ringfire::bench
