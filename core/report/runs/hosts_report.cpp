#include "core/report/runs/hosts_report.h"

#include "core/analysis/hangs/rank_hosts.h"
#include "core/base/ids.h"
#include "core/base/text.h"
#include "core/report/runs_report.h"
#include "core/runs/recording_file.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace ringfire {
namespace {

struct GroupOfSweep {
    const HostSweep* sweep = nullptr;
    const SurveyedGroup* group = nullptr;
    std::size_t sweepNumber = 0;

    [[nodiscard]] std::optional<double> busBandwidth() const { return sweep->busBandwidth(group->nanos); }
    [[nodiscard]] std::optional<double> share() const { return sweep->shareOf(*group); }
    [[nodiscard]] std::vector<std::string> sortedNames() const
    {
        std::vector<std::string> names = sweep->namesOf(*group);
        std::ranges::sort(names);
        return names;
    }
};

const char* memberNoun(const HostSweep& sweep)
{
    return sweep.shape != GroupShape::GpuPair ? "host" : sweep.run->onCpus() || sweep.run->sharesGpus ? "rank" : "GPU";
}

const char* groupNoun(const HostSweep& sweep)
{
    return sweep.isOfPairs() ? "pair" : sweep.shape == GroupShape::Host ? "host" : "group";
}

std::string wholePercentText(double share)
{
    return fmt::format("{:.0f}%", 100 * share);
}

Cell causeCell(GroupOfSweep at)
{
    const PairCause cause = at.group->cause;
    return cause == PairCause::Unknown ? Cell()
                                       : Cell(cause == PairCause::Link                     ? "link"
                                                  : at.sweep->shape == GroupShape::GpuPair ? "gpu"
                                                                                           : "host");
}

void addSweepColumns(TableOf<GroupOfSweep>& table)
{
    table.addData("sweep", &GroupOfSweep::sweepNumber);
    table.addData("kind", [](GroupOfSweep at) { return kindCell(at.sweep->run->kind); });
    table.addData("ranks", [](GroupOfSweep at) { return at.sweep->run->ranks; });
    table.addData("bytes", [](GroupOfSweep at) { return at.sweep->row ? Cell(at.sweep->row->bytes) : Cell(); });
}

/// CSV has no lists.
Table surveyedGroupTable(const char* key, std::vector<GroupOfSweep> rows, const std::shared_ptr<const void>& owner,
                         bool isFlat)
{
    TableOf<GroupOfSweep> table(key, std::move(rows), owner);
    table.addData("hosts", [isFlat](GroupOfSweep at) {
        return isFlat ? Cell(join(at.sortedNames(), ";")) : jsonArrayOf(at.sortedNames());
    });
    table.addData("name", [](GroupOfSweep at) { return textOrUnknown(at.group->name); });
    addSweepColumns(table);
    table.addData("time_ns", [](GroupOfSweep at) { return wholeNanos(at.group->nanos); });
    table.addData("busbw_gb_s", &GroupOfSweep::busBandwidth);
    table.addData("share_of_usual", &GroupOfSweep::share);
    table.addData("verdict", [](GroupOfSweep at) { return kGroupVerdictNames[toIndex(at.group->verdict)]; });
    table.addData("cause", causeCell);
    table.addData("hosts_inferred", [](GroupOfSweep at) { return at.group->membersInferred; });
    table.addData("remark", [](GroupOfSweep at) { return textOrUnknown(at.group->remark); });
    table.addData("file", [](GroupOfSweep at) { return at.group->file; });
    return table;
}

Table surveyedSweepTable(const std::shared_ptr<const HostSurvey>& survey)
{
    std::vector<GroupOfSweep> rows;
    for (const HostSweep& sweep : survey->sweeps)
        rows.push_back({&sweep, nullptr, rows.size()});
    const auto memberJson = [](const SurveyedMember& member) {
        std::vector<JsonField> fields{{"name", member.name}, {"verdict", kGroupVerdictNames[toIndex(member.verdict)]}};
        for (std::size_t verdict = 0; verdict < member.groups.size(); ++verdict)
            fields.emplace_back(kGroupVerdictNames[verdict], member.groups[verdict]);
        return jsonObject(fields);
    };
    TableOf<GroupOfSweep> table("sweeps", std::move(rows), survey);
    addSweepColumns(table);
    table.addData("of", [](GroupOfSweep at) {
        return std::array{"host-pairs", "gpu-pairs", "hosts", "groups"}[toIndex(at.sweep->shape)];
    });
    table.addData("usual_busbw_gb_s", [](GroupOfSweep at) { return at.sweep->busBandwidth(at.sweep->usualNanos); });
    table.addData("slow_below_share",
                  [](GroupOfSweep at) { return at.sweep->usualNanos ? Cell(at.sweep->slowShare) : Cell(); });
    table.addData("headline", [](GroupOfSweep at) { return sweepHeadline(*at.sweep); });
    table.addData("hosts", [=](GroupOfSweep at) { return jsonArrayOf(at.sweep->members, memberJson); });
    return table;
}

struct RankOfRun {
    const HostSweep* sweep = nullptr;
    const RecordedDevice* device = nullptr;
    double nanos = 0;
};

/// Of a sweep that is one run of all ranks together.
Table rankTimeTable(const std::shared_ptr<const HostSurvey>& survey, std::optional<std::size_t> only)
{
    std::vector<RankOfRun> rows;
    for (std::size_t at = 0; at < survey->sweeps.size(); ++at) {
        const HostSweep& sweep = survey->sweeps[at];
        if (only.value_or(at) != at || !sweep.row || sweep.groups.size() != 1)
            continue;
        for (std::size_t rank = 0; rank < std::min(sweep.row->rankNanos.size(), sweep.run->devices.size()); ++rank) {
            if (const std::optional<double> nanos = sweep.row->rankNanos[rank])
                rows.push_back({&sweep, &sweep.run->devices[rank], *nanos});
        }
    }
    TableOf<RankOfRun> table("rank_times", std::move(rows), survey);
    table.addData("sweep", [first = survey->sweeps.data()](RankOfRun at) { return at.sweep - first; });
    table.add("rank", "Rank", Quantity::Number, [](RankOfRun at) { return at.device->rank; });
    table.add("host", "Host", Quantity::Text, [](RankOfRun at) { return at.device->host; });
    table.add("gpu", "GPU", Quantity::Number, [](RankOfRun at) { return at.device->gpu; }).unknown("");
    table.add("time_ns", "Time", Quantity::Time, [](RankOfRun at) { return wholeNanos(at.nanos); });
    return table;
}

/// The many pairs of a bad host would bury the bad links.
bool needsItsOwnRow(const SurveyedGroup& group)
{
    return group.verdict != GroupVerdict::Fine && group.cause != PairCause::Member;
}

/// The group's own remark or, for a pair that a host or GPU spoils, which end that is.
Cell groupRemarkCell(GroupOfSweep at)
{
    if (at.group->cause != PairCause::Member || !at.group->remark.empty())
        return textOrUnknown(at.group->remark);
    std::vector<std::string> names;
    for (const std::size_t member : at.group->members) {
        if (at.sweep->members[member].verdict == at.group->verdict)
            names.push_back(at.sweep->members[member].name);
    }
    return names.empty() ? Cell()
                         : Cell(fmt::format("{} {} at fault", listInWords(names), names.size() == 1 ? "is" : "are"));
}

std::string blameWords(const HostSweep& sweep)
{
    std::vector<std::string> sentences;
    for (const GroupVerdict verdict : {GroupVerdict::Failed, GroupVerdict::Slow}) {
        std::vector<std::string> names;
        for (const SurveyedMember& member : sweep.members) {
            if (member.verdict == verdict)
                names.push_back(member.name);
        }
        if (!names.empty())
            sentences.push_back(fmt::format("{} {}{}: {}.", verdict == GroupVerdict::Slow ? "Slow" : "Failing",
                                            memberNoun(sweep), names.size() > 1 ? "s" : "", listInWords(names)));
    }
    const auto links =
        static_cast<std::size_t>(std::ranges::count(sweep.groups, PairCause::Link, &SurveyedGroup::cause));
    const auto unknown = std::ranges::count_if(sweep.groups, [&](const SurveyedGroup& pair) {
        return sweep.isOfPairs() && pair.verdict != GroupVerdict::Fine && pair.cause == PairCause::Unknown;
    });
    if (links > 0)
        sentences.push_back(fmt::format("{} {} at fault{}.", formatCount(links, "link"), links == 1 ? "is" : "are",
                                        !sentences.empty() ? " too"
                                            : unknown > 0  ? ""
                                                           : fmt::format(", and no {}", memberNoun(sweep))));
    if (unknown > 0)
        sentences.push_back(fmt::format("For {} the sweep cannot tell a {} from a link.",
                                        formatCount(static_cast<std::size_t>(unknown), "pair"), memberNoun(sweep)));
    return join(sentences, " ");
}

std::string surveyConclusion(const HostSurvey& survey)
{
    if (survey.isAllFine())
        return "In all sweeps, nothing is slow and nothing failed.";
    std::string text;
    for (const auto& [verdict, word] : {std::pair(GroupVerdict::Slow, "Slow"), {GroupVerdict::Failed, "Failing"}}) {
        if (const std::vector<std::string> names = survey.membersThatAre(verdict); !names.empty())
            text += fmt::format(" {}: {}.", word, listInWords(names));
    }
    if (text.empty())
        return "Not all is fine, but no single host or GPU is at fault in any sweep.";
    return "These hosts or GPUs are at fault in some sweep." + text;
}

} // namespace

std::string sweepTitle(const HostSweep& sweep)
{
    const RecordedRun& run = *sweep.run;
    std::string title = run.kind ? std::string(collectiveName(*run.kind)) : "An unknown collective";
    if (sweep.row)
        title += fmt::format(" of {}", formatWeight(sweep.row->bytes, Unit::Size));
    title += fmt::format(" on {}", formatCount(static_cast<std::size_t>(run.ranks.value_or(0)), "rank"));
    if (sweep.isOfPairs())
        title += fmt::format(", pairs among {} {}s", sweep.members.size(), memberNoun(sweep));
    else
        title += fmt::format(", {} {}", sweep.shape == GroupShape::Host ? "within" : "across",
                             formatCount(sweep.members.size(), "host"));
    if (sweep.row)
        title += ", " + typeText(*sweep.row);
    return run.tuning().empty() ? title : title + ", " + run.tuning();
}

std::string sweepHeadline(const HostSweep& sweep)
{
    const std::size_t slow = sweep.count(GroupVerdict::Slow);
    const std::size_t failed = sweep.count(GroupVerdict::Failed);
    const std::string all = formatCount(sweep.groups.size(), groupNoun(sweep));
    if (slow + failed == 0)
        return sweep.usualNanos ? fmt::format("{} fine.",
                                              sweep.groups.size() == 2 ? fmt::format("Both {}s are", groupNoun(sweep))
                                                                       : fmt::format("All {} are", all))
                                : fmt::format("One {} ran, with nothing to compare it with.", groupNoun(sweep));
    std::vector<std::string> counts;
    if (slow > 0)
        counts.push_back(fmt::format("{} {} slow", slow, slow == 1 ? "is" : "are"));
    if (failed > 0)
        counts.push_back(fmt::format("{} failed", failed));
    const std::string text = fmt::format("Of {}, {}.", all, join(counts, " and "));
    return sweep.shape == GroupShape::Other ? text : text + ' ' + blameWords(sweep);
}

std::vector<std::string> sweepFindings(const HostSweep& sweep)
{
    std::vector<std::string> findings;
    if (const std::optional<double> usual = sweep.busBandwidth(sweep.usualNanos))
        findings.push_back(
            fmt::format("The usual bus bandwidth is {} GB/s, and anything below {} of that counts as a slow {}.",
                        bandwidthText(*usual), wholePercentText(sweep.slowShare), groupNoun(sweep)));
    else if (sweep.groups.size() == 1)
        findings.emplace_back(
            "To find a slow host, GPU or link, run ringfire-bench --split pairs, or give a log of each pair.");
    if (3 * sweep.count(GroupVerdict::Slow) > sweep.groups.size()
        && std::ranges::count(sweep.members, GroupVerdict::Slow, &SurveyedMember::verdict) == 0
        && sweep.groups.size() > 3)
        findings.emplace_back("With so many slow, the network may have two kinds of route, or pairs that ran at the "
                              "same time may have shared a link.");
    const std::size_t possible = sweep.members.size() * (sweep.members.size() - 1) / 2;
    if (sweep.isOfPairs() && possible > sweep.groups.size())
        findings.push_back(fmt::format("Not measured: {}.", formatCount(possible - sweep.groups.size(), "pair")));
    return findings;
}

std::string groupTitle(const HostSweep& sweep, const SurveyedGroup& group)
{
    const std::string members = (group.membersInferred ? "~" : "") + listInWords(sweep.namesOf(group));
    return group.name.empty() ? members : fmt::format("{} on {}", group.name, members);
}

std::string groupVerdictText(const HostSweep& sweep, const SurveyedGroup& group)
{
    if (group.verdict == GroupVerdict::Fine)
        return sweep.usualNanos ? "fine" : "ran";
    std::string verdict(kGroupVerdictNames[toIndex(group.verdict)]);
    if (group.cause == PairCause::Unknown)
        return verdict;
    return fmt::format("{} {}", verdict, group.cause == PairCause::Link ? "link" : memberNoun(sweep));
}

std::vector<std::string> surveyNotes(const HostSurvey& survey)
{
    constexpr std::size_t kMostNotesOnFiles = 5;
    std::vector<std::string> notes;
    for (const std::string& note : survey.recording->notes) {
        if (note != kSeveralFilesNote)
            notes.push_back(note);
    }
    if (notes.size() > kMostNotesOnFiles) {
        const std::size_t more = notes.size() - (kMostNotesOnFiles - 1);
        notes.resize(kMostNotesOnFiles);
        notes.back() = fmt::format("ringfire-cli runs lists {} more notes on the files.", more);
    }
    notes.insert(notes.begin(), survey.doubts.begin(), survey.doubts.end());
    notes.insert(notes.end(), survey.notes.begin(), survey.notes.end());
    return notes;
}

std::vector<std::size_t> worstGroupsFirst(const HostSweep& sweep)
{
    std::vector<std::size_t> places(sweep.groups.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::stable_sort(places, std::greater(), [&](std::size_t place) {
        const SurveyedGroup& group = sweep.groups[place];
        return std::tuple(needsItsOwnRow(group), group.verdict,
                          group.verdict == GroupVerdict::Failed ? 0 : *group.nanos);
    });
    return places;
}

Table groupTable(const std::shared_ptr<const HostSurvey>& survey, std::size_t sweep,
                 const std::vector<std::size_t>& groups)
{
    const HostSweep& shown = survey->sweeps[sweep];
    std::vector<GroupOfSweep> rows;
    rows.reserve(groups.size());
    for (const std::size_t group : groups)
        rows.push_back({&shown, &shown.groups[group]});
    const auto title = [](GroupOfSweep at) { return groupTitle(*at.sweep, *at.group); };
    TableOf<GroupOfSweep> table("groups", std::move(rows), survey);
    table.addShown(withCapital(groupNoun(shown)), Quantity::Text, title).tip(title);
    table.addShown("Bus GB/s", Quantity::Number, &GroupOfSweep::busBandwidth)
        .words([](GroupOfSweep at) { return bandwidthText(*at.busBandwidth()); })
        .unknown("");
    table.addShown("Share of usual", Quantity::Number, &GroupOfSweep::share)
        .words([](GroupOfSweep at) { return wholePercentText(*at.share()); })
        .unknown("");
    table.addShown("Verdict", Quantity::Text, [](GroupOfSweep at) { return groupVerdictText(*at.sweep, *at.group); })
        .stress(
            [](GroupOfSweep at) { return at.group->verdict == GroupVerdict::Fine ? Stress::None : Stress::Strong; });
    table.addShown("Remark", Quantity::Text, groupRemarkCell).unknown("").longest(100).tip([](GroupOfSweep at) {
        return fmt::format("{}\n{}", at.group->file, at.group->remark);
    });
    return table;
}

Report hostsReport(const std::shared_ptr<const HostSurvey>& survey, bool listsAll)
{
    constexpr std::size_t kShortSweep = 15;
    const auto isIdle = [](const HostSweep& sweep) {
        return !sweep.usualNanos && sweep.count(GroupVerdict::Failed) == 0;
    };
    const auto idle = static_cast<std::size_t>(std::ranges::count_if(survey->sweeps, isIdle));
    const bool listsIdle = listsAll || idle == survey->sweeps.size();
    Report report;
    std::vector<GroupOfSweep> pairs;
    std::vector<GroupOfSweep> others;
    for (std::size_t at = 0; at < survey->sweeps.size(); ++at) {
        const HostSweep& sweep = survey->sweeps[at];
        for (const SurveyedGroup& group : sweep.groups)
            (sweep.isOfPairs() ? pairs : others).push_back({&sweep, &group, at});
        if (isIdle(sweep) && !listsIdle)
            continue;
        Outline outline{sweepTitle(sweep), sweepFindings(sweep)};
        outline.points.insert(outline.points.begin(), sweepHeadline(sweep));
        report.add(outline);
        std::vector<std::size_t> listed = worstGroupsFirst(sweep);
        if (!listsAll && listed.size() > kShortSweep)
            listed.resize(static_cast<std::size_t>(std::ranges::count_if(sweep.groups, needsItsOwnRow)));
        for (const Table& table : {groupTable(survey, at, listed), rankTimeTable(survey, at)}) {
            if (table.rowCount > 0)
                report.add(table);
        }
    }
    if (idle > 0 && !listsIdle)
        report.say({fmt::format("The list leaves out {} with nothing similar to compare with. --all shows everything.",
                                formatCount(idle, "result"))});
    if (survey->sweeps.size() - idle > 1)
        report.say({surveyConclusion(*survey)});
    if (!survey->doubts.empty())
        report.say({"These verdicts may miss a fault. " + printable(join(survey->doubts, " "))});
    report.say(surveyNotes(*survey), Form::Markdown);
    std::vector<GroupOfSweep> all = pairs;
    all.insert(all.end(), others.begin(), others.end());
    report.csv = surveyedGroupTable("groups", std::move(all), survey, true);
    report.json = [survey, pairTable = surveyedGroupTable("pairs", std::move(pairs), survey, false),
                   otherTable = surveyedGroupTable("groups", std::move(others), survey, false)] {
        return jsonObject({{"slow_hosts", jsonArrayOf(survey->membersThatAre(GroupVerdict::Slow))},
                           {"failed_hosts", jsonArrayOf(survey->membersThatAre(GroupVerdict::Failed))},
                           surveyedSweepTable(survey),
                           pairTable,
                           otherTable,
                           rankTimeTable(survey, std::nullopt),
                           {"doubts", jsonArrayOf(survey->doubts)},
                           {"notes", jsonArrayOf(surveyNotes(*survey))}});
    };
    return report;
}

} // namespace ringfire
