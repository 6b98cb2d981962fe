#include "core/analysis/hangs/flight_diagnosis.h"

#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/hangs/flight_groups.h"
#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

std::string flightCallName(const FlightCall& call)
{
    if (call.role != PeerRole::None)
        return call.role == PeerRole::Send ? "send" : "recv";
    return std::string(call.kind ? collectiveName(*call.kind) : call.op);
}

/// Rings wrap at different points if ranks make different numbers of calls.
std::vector<FlightOffset> offsetsIn(const JoinedDumps& dumps)
{
    std::vector<FlightOffset> offsets;
    for (const JoinedGroup& group : dumps.groups) {
        std::map<std::int64_t, std::vector<int>> starts;
        for (const auto& [rank, member] : group.members) {
            if (!member.collectives.empty() && !dumps.ranks.at(rank).record->onlyUnfinished)
                starts[member.collectives[0].call->sequence].push_back(rank);
        }
        if (group.comparable && starts.size() > 1)
            offsets.push_back({group.shown, starts.begin()->first, starts.rbegin()->first, starts.rbegin()->second});
    }
    return offsets;
}

/// A guessed number alone would send the reader to the wrong machine.
void nameGuessedFiles(const Capture& capture, const JoinedDumps& dumps, FlightDiagnosis& out)
{
    constexpr std::size_t kMostFiles = 8;
    for (const auto& [number, rank] : dumps.ranks) {
        if (rank.isGuessed)
            out.guessedRanks.emplace_back(number, capture.ranks[rank.index].label());
    }
    if (out.guessedRanks.empty())
        return;
    out.notes.emplace_back(
        "Ranks are guessed from the order of the files, since neither the dumps nor their names tell "
        "them. Put the rank in each name, as in rank_0.");
    for (FlightCause& cause : out.causes) {
        std::vector<std::string> files;
        for (const auto& [number, file] : out.guessedRanks) {
            if (files.size() < kMostFiles && std::ranges::count(cause.ranks, number) > 0)
                files.push_back(fmt::format("rank {} stands for {}", number, file));
        }
        if (!files.empty())
            cause.detail += fmt::format(" The numbers are a guess: {}.", join(files, ", "));
    }
}

std::optional<FlightPlace> doubtfulEndOf(const JoinedDumps& dumps)
{
    std::optional<FlightPlace> end;
    for (const auto& [number, rank] : dumps.ranks) {
        const FlightRecord& record = *rank.record;
        if (dumps.missing.empty() || record.finishedMeansSuccess || record.calls.empty())
            continue;
        if (const FlightCall& last = record.calls.back(); !end || last.created > end->call->created)
            end = {rank.index, &last, &record.groups[last.group]};
    }
    return end;
}

void addFlightNotes(const JoinedDumps& dumps, FlightDiagnosis& out)
{
    bool hasCalls = false;
    bool hasHistory = false;
    for (const auto& [number, rank] : dumps.ranks) {
        const std::vector<int>& possible = rank.record->possibleRanks;
        hasCalls |= !rank.record->calls.empty();
        hasHistory |= !rank.record->onlyUnfinished;
        if (number == JoinedDumps::kUnknownRank) {
            out.notes.emplace_back("Neither the dump nor its name tells its rank. Put the rank in the name of each "
                                   "file, as in rank_0, and open them together.");
        } else if (!rank.isGuessed && possible.size() != 1) {
            out.ranksFromNames.push_back(number);
            if (!possible.empty() && !std::ranges::binary_search(possible, number))
                out.doubtfulRanks.push_back(number);
        }
    }
    if (!out.ranksFromNames.empty())
        out.notes.push_back(
            fmt::format("{} inferred from file names, since the dumps do not say.",
                        ranksAsSubject(out.ranksFromNames) + (out.ranksFromNames.size() == 1 ? " is" : " are")));
    if (!hasCalls)
        out.notes.emplace_back("No dump has an entry. Either nothing was unfinished, or the recorder was off: set "
                               "TORCH_FR_BUFFER_SIZE=2000 before the job starts.");
    else if (!hasHistory)
        out.notes.emplace_back("The dumps hold only unfinished calls, so the counts are not those of a step.");
    if (!out.earlyDumps.empty())
        out.notes.push_back(
            fmt::format("{} kept running after the dump: others completed later collectives. Such a dump "
                        "does not show where its rank ended.",
                        ranksAsSubject(out.earlyDumps)));
    const auto loose = std::ranges::find(dumps.groups, false, &JoinedGroup::comparable);
    if (loose != dumps.groups.end())
        out.notes.push_back(
            fmt::format("Some collectives of group {} are not compared, since its ranks may number them differently.",
                        loose->shown->label()));
}

} // namespace

std::string FlightPlace::text() const
{
    return fmt::format("{} #{} of group {}", flightCallName(*call), call->sequence, group->label());
}

std::string describeFlightCall(const FlightCall& call)
{
    // Of a gather, what each rank gives.
    const bool gathers = call.kind == CollectiveKind::AllGather || call.kind == CollectiveKind::Gather;
    const std::optional<std::int64_t> count =
        call.role == PeerRole::Receive || call.kind == CollectiveKind::Scatter ? call.elementsOut : call.elementsIn;
    if (!count)
        return flightCallName(call);
    return fmt::format("{} of {} {}{}", flightCallName(call), formatCount(*count),
                       call.dtype.empty() ? "elements" : call.dtype,
                       gathers && call.elementsOut ? " into " + formatCount(*call.elementsOut) : "");
}

std::string describeSite(const FlightCall& call)
{
    return call.site.empty() ? "" : " from " + std::string(call.site);
}

std::string ranksAsSubject(const std::vector<int>& ranks)
{
    return ranks == std::vector{JoinedDumps::kUnknownRank} ? "This rank" : 'R' + describeRanks(ranks).substr(1);
}

std::string_view FlightDiagnosis::wordsOnMissing(const std::vector<int>& ranks) const
{
    const auto isCut = [this](int rank) { return std::ranges::binary_search(cutDumps, rank); };
    return std::ranges::any_of(ranks, isCut) ? "left no complete dump" : "left no dump";
}

std::string FlightDiagnosis::allClear() const
{
    if (dumps == 0)
        return "No dump is complete, so none shows where its rank stopped.";
    if (doubtfulEnd)
        return fmt::format("The dumps show no fault, but cannot rule out a hang: Gloo marks a call that timed out as "
                           "finished. The last is {}, which may have waited for {}.",
                           doubtfulEnd->text(), describeRanks(missingDumps));
    if (compared > 0)
        return fmt::format("The {} show no fault: the ranks agree on the {} that they share, and none hangs.",
                           formatCount(dumps, "dump"), formatCount(compared, "collective"));
    return dumps > 1 ? "No rank hangs, and the dumps share no collective to compare."
                     : "Nothing is unfinished in this dump. To compare ranks, open the dumps of all together.";
}

std::optional<FlightDiagnosis> diagnoseFlight(const Capture& capture, const Progress& progress)
{
    if (!hasFlightRecords(capture))
        return std::nullopt;
    const JoinedDumps dumps(capture, progress);
    FlightDiagnosis diagnosis;
    diagnosis.dumps = dumps.ranks.size();
    diagnosis.missingDumps = dumps.missing;
    for (const Rank& rank : capture.ranks) {
        if (rank.number && rank.flight && rank.flight->isCutShort)
            diagnosis.cutDumps.push_back(*rank.number);
    }
    diagnosis.doubtfulEnd = doubtfulEndOf(dumps);
    diagnosis.offsets = offsetsIn(dumps);
    traceWaits(dumps, findMismatches(dumps, diagnosis.compared, progress), diagnosis, progress);
    nameGuessedFiles(capture, dumps, diagnosis);
    placeCauses(capture, diagnosis);
    if (diagnosis.dumps > 0)
        addFlightNotes(dumps, diagnosis);
    return diagnosis;
}

} // namespace ringfire
