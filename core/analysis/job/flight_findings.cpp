#include "core/analysis/hangs/flight_groups.h"
#include "core/analysis/job/job_analysis.h"

#include <fmt/core.h>

#include <set>

namespace ringfire {
namespace {

void addFlightCauses(const FlightDiagnosis& flight, std::vector<Finding>& findings)
{
    constexpr std::size_t kMostCauses = 5;
    std::set<int> rest;
    for (std::size_t i = 0; i < flight.causes.size(); ++i) {
        const FlightCause& cause = flight.causes[i];
        if (i < kMostCauses)
            findings.push_back({std::string(kFlightFaultNames[toIndex(cause.fault)]), cause.headline, cause.detail});
        else
            rest.insert(cause.ranks.begin(), cause.ranks.end());
    }
    if (flight.causes.size() > kMostCauses)
        findings.push_back(
            {"more-causes",
             fmt::format("The dumps show {}.", formatCount(flight.causes.size() - kMostCauses, "more fault")),
             rest.empty() ? "They do not show which ranks are at fault."
                          : "The ranks at fault: " + describeRanks({rest.begin(), rest.end()}) + '.'});
}

void addFlightVictims(const FlightDiagnosis& flight, std::vector<Finding>& findings)
{
    std::vector<int> direct;
    std::vector<int> indirect;
    for (const FlightWait& wait : flight.waits) {
        std::vector<int>& ranks = wait.steps == 1 ? direct : indirect;
        ranks.insert(ranks.end(), wait.ranks.begin(), wait.ranks.end());
    }
    const std::size_t count = direct.size() + indirect.size();
    if (count == 0 || flight.dumps == 1)
        return;
    std::string detail =
        fmt::format("{} {} held up directly", ranksAsSubject(direct), direct.size() == 1 ? "is" : "are");
    if (!indirect.empty())
        detail += fmt::format(", and the hang spreads from there to {}", describeRanks(indirect));
    findings.push_back(
        {"victims", fmt::format("{} only {} as a result.", formatCount(count, "rank"), count == 1 ? "waits" : "wait"),
         detail + '.'});
}

} // namespace

std::vector<Finding> flightFindings(const FlightDiagnosis& flight)
{
    std::vector<Finding> findings;
    if (!flight.doubtfulRanks.empty())
        findings.push_back({"doubtful-ranks", "The numbers in the file names are not the ranks.",
                            fmt::format("The dumps taken for {} list groups without those ranks. Name each file by its "
                                        "rank, or what follows may blame the wrong one.",
                                        describeRanks(flight.doubtfulRanks))});
    addFlightCauses(flight, findings);
    addFlightVictims(flight, findings);
    const auto namesAllMissing = [&](const FlightCause& cause) { return cause.ranks == flight.missingDumps; };
    if (!flight.missingDumps.empty() && std::ranges::none_of(flight.causes, namesAllMissing))
        findings.push_back({"missing-dumps",
                            fmt::format("{} {} here.", ranksAsSubject(flight.missingDumps),
                                        flight.wordsOnMissing(flight.missingDumps)),
                            "A rank that crashed or was killed writes none, so it may be the cause."});
    if (!flight.offsets.empty()) {
        const FlightOffset& first = flight.offsets[0];
        findings.push_back(
            {"buffer-starts", "The buffers start at different points.",
             fmt::format("In group {}, the earliest starts at collective #{} and that of {} at #{}.{} That is not a "
                         "fault: each collective is compared on the ranks that still hold it. To keep more, raise "
                         "TORCH_FR_BUFFER_SIZE.",
                         first.group->label(), first.earliest, describeRanks(first.latestRanks), first.latest,
                         flight.offsets.size() > 1 ? fmt::format(" They differ in {} too.",
                                                                 formatCount(flight.offsets.size() - 1, "other group"))
                                                   : "")});
    }
    return findings;
}

} // namespace ringfire
