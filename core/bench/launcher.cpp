#include "core/bench/launcher.h"

#include "core/bench/rank.h"
#include "core/bench/rank_processes.h"
#include "core/bench/recorder.h"
#include "core/bench/signals.h"
#include "core/model/run_file.h"

#include <fmt/core.h>

#include <csignal>
#include <thread>

namespace ringfire::bench {
namespace {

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

/// The work is never destroyed, for its thread may never end. It keeps its own Meeting for the same reason.
int liveAsRank(const Plan& plan, const Placement& place, const Meeting& meeting)
{
    static RankWork* const work = new RankWork(plan, place, *new Meeting(meeting));
    const bool done = work->watch().how == RankEnding::How::Done;
    // NCCL can be aborted. Gloo cannot, and its peers notice nothing until the process ends.
    std::ignore = work->awaitTeardown(done || plan.device == DeviceKind::Cuda ? 2'000'000'000 : 0);
    return done ? 0 : 1;
}

struct AtExit {
    std::function<void()> action;
    ~AtExit() { action(); }
};

} // namespace

int launchRanks(const Plan& plan, const std::filesystem::path& output)
{
    const Plan resolved = resolve(plan);
    catchStopSignals();
    const Meeting meeting(Meeting::makeFolder(std::filesystem::temp_directory_path()), 0, *resolved.ranks);
    const AtExit tidy{[&] {
        std::error_code ignored;
        std::filesystem::remove_all(meeting.folder(), ignored);
    }};
    meeting.put("plan", writePlan(resolved));
    Recorder recorder(resolved, meeting, output, showText);
    RankProcesses processes(meeting);
    return reportOutcome(recorder.record([&](std::vector<RankFate>& fates) {
        processes.reap(fates);
        return stopReason();
    }));
}

int runLaunchedRank(const Placement& place)
{
    catchStopSignals();
    return liveAsRank(readPlanFile(place.meeting / "plan"), place, Meeting(place.meeting, place.rank, place.ranks));
}

int runJoiningRank(Plan plan, const Placement& place, const std::filesystem::path& shared,
                   const std::filesystem::path& output)
{
    if (plan.ranks && plan.ranks != place.ranks)
        throw Error(
            fmt::format("{} ranks were asked for, but {} says that a launcher started {}. Drop --ranks, or unset it",
                        *plan.ranks, place.source, place.ranks));
    plan.ranks = place.ranks;
    try {
        plan = resolve(plan, place.knowsLocalRanks ? place.localRanks : 1);
    } catch (const Error& error) {
        throw Error(fmt::format("rank {}: {}", place.rank, error.what()));
    }
    Lobby lobby(shared, place.rank, place.ranks);
    if (place.rank > 0) {
        const Meeting meeting(lobby.enter(static_cast<Nanos>(plan.timeoutSeconds * 1e9) + kTimeToSetUp), place.rank,
                              place.ranks);
        catchStopSignals();
        const int status = liveAsRank(plan, place, meeting);
        // The launcher ends every rank when one fails, so wait until rank 0 has written the run and tidied up.
        for (int turn = 0; status != 0 && turn < 100 && meeting.peek("agreed-plan"); ++turn)
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
        if (const auto own = meeting.peek(Meeting::keyOf(kEndingTopic, place.rank)); own && status != 0)
            fmt::print(stderr, "ringfire-bench: rank 0 does not answer, and may be hung or dead. On rank {}: {}.\n",
                       place.rank, RankEnding::parse(*own).message);
        return status;
    }
    catchStopSignals();
    const Meeting meeting(Meeting::makeFolder(shared), 0, place.ranks);
    const AtExit tidy{[&] { lobby.clear(meeting); }};
    Recorder recorder(plan, meeting, output, showText);
    const std::jthread rank([&] { liveAsRank(plan, place, meeting); });
    const AtExit release{[&] {
        // If the recorder fails, this lets the ranks end.
        if (std::uncaught_exceptions() > 0)
            std::raise(SIGTERM);
    }};
    return reportOutcome(recorder.record([&](std::vector<RankFate>&) {
        if (!meeting.peek("hosts"))
            lobby.welcomeTo(meeting);
        return std::string();
    }));
}

} // namespace ringfire::bench
