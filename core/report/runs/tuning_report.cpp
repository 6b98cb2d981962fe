#include "core/report/runs/tuning_report.h"

#include "core/base/text.h"
#include "core/report/runs_report.h"
#include "core/runs/recording_file.h"
#include "core/runs/tuning/tuner_file.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

struct SizeOfSeries {
    const TunedSeries* series = nullptr;
    const TunedSize* size = nullptr;

    [[nodiscard]] const TunedTime& fastest() const { return size->forced[0]; }
    [[nodiscard]] Cell winner() const
    {
        return !size->own ? Cell() : Cell(size->winners > 0 ? fastest().tuning.describe() : Tuning().describe());
    }
};

std::string gainText(double gain)
{
    return fmt::format("{:.1f}%", 100 * gain);
}

void appendSizesOf(const TunedSeries& series, std::vector<SizeOfSeries>& rows)
{
    for (const TunedSize& size : series.sizes)
        rows.push_back({&series, &size});
}

TableOf<SizeOfSeries> tunedSizeTable(std::vector<SizeOfSeries> rows, const std::shared_ptr<const void>& owner)
{
    TableOf<SizeOfSeries> table("rows", std::move(rows), owner);
    table.addData("kind", [](SizeOfSeries at) { return kindCell(at.series->run->kind); });
    table.addData("ranks", [](SizeOfSeries at) { return at.series->run->ranks; });
    table.addData("nodes", [](SizeOfSeries at) { return at.series->run->nodes; });
    table.addData("dtype", [](SizeOfSeries at) { return textOrUnknown(at.series->row->dtype); });
    table.addData("graph", [](SizeOfSeries at) { return at.series->row->graph; });
    table.add("bytes", "Size", Quantity::Size, [](SizeOfSeries at) { return at.size->bytes; });
    table.add("own_ns", "NCCL's choice", Quantity::Time, [](SizeOfSeries at) { return middleOf(at.size->own); });
    table.addData("algorithm", [](SizeOfSeries at) { return textOrUnknown(at.fastest().tuning.algorithm); });
    table.addData("protocol", [](SizeOfSeries at) { return textOrUnknown(at.fastest().tuning.protocol); });
    table.addShown("Fastest forced", Quantity::Text, [](SizeOfSeries at) { return at.fastest().tuning.describe(); });
    table.add("fastest_ns", "Forced time", Quantity::Time,
              [](SizeOfSeries at) { return wholeNanos(at.fastest().time.nanos); });
    table.add("gain", "Saves", Quantity::Number, [](SizeOfSeries at) { return at.size->gain(); })
        .words([](SizeOfSeries at) { return gainText(*at.size->gain()); });
    table.addData("wins", [](SizeOfSeries at) { return at.size->own ? Cell(at.size->winners > 0) : Cell(); });
    table.addShown("Winner", Quantity::Text, &SizeOfSeries::winner).stress([](SizeOfSeries at) {
        return at.size->winners > 0 ? Stress::Strong : Stress::Faint;
    });
    return table;
}

Cell tunedTimeJson(const TunedTime& each)
{
    return jsonObject({{"algorithm", textOrUnknown(each.tuning.algorithm)},
                       {"protocol", textOrUnknown(each.tuning.protocol)},
                       {"time_ns", wholeNanos(each.time.nanos)}});
}

Cell tunerRuleJson(const TunerRule& rule)
{
    return jsonObject({{"kind", collectiveName(rule.kind)},
                       {"min_bytes", rule.least},
                       {"max_bytes", rule.most},
                       {"algorithm", rule.tuning.algorithm},
                       {"protocol", rule.tuning.protocol},
                       {"nodes", rule.nodes},
                       {"ranks", rule.ranks}});
}

} // namespace

std::string tunedSeriesTitle(const TunedSeries& series)
{
    const std::optional<int> nodes = series.run->nodes;
    return fmt::format("{}{}, {}", series.run->label(),
                       nodes ? " in " + formatCount(static_cast<std::size_t>(*nodes), "node") : "",
                       typeText(*series.row));
}

std::string tunedSeriesHeadline(const TunedSeries& series)
{
    const auto judged = static_cast<std::size_t>(
        std::ranges::count_if(series.sizes, [](const TunedSize& size) { return size.own.has_value(); }));
    const auto wins = std::ranges::count_if(series.sizes, &TunedSize::winners);
    if (judged == 0)
        return "No run leaves the choice to NCCL, so no gain is known.";
    if (wins == 0)
        return fmt::format("Nothing beats NCCL's choice at {}.",
                           judged == 1 ? "this size" : fmt::format("any of {} sizes", judged));
    const TunedSize& best = *std::ranges::max_element(
        series.sizes, {}, [](const TunedSize& size) { return size.winners > 0 ? *size.gain() : 0; });
    return fmt::format("NCCL's choice is beaten at {} of {}. {} saves the most, {} at {}.", wins,
                       formatCount(judged, "size"), best.forced[0].tuning.describe(), gainText(*best.gain()),
                       formatWeight(best.bytes, Unit::Size));
}

std::string winRule(const TuningSurvey& survey)
{
    return fmt::format(
        "A forced choice wins if it saves more than {}% and beats the fastest measurement of NCCL's own choice.",
        survey.thresholdPercent);
}

std::vector<std::string> tuningNotes(const TuningSurvey& survey)
{
    std::vector<std::string> notes = remarksOn(*survey.recording);
    std::erase_if(notes, [](const std::string& note) { return note.ends_with(kSeveralFilesNote); });
    notes.insert(notes.end(), survey.notes.begin(), survey.notes.end());
    return notes;
}

Table winnerTable(const std::shared_ptr<const TuningSurvey>& survey, std::size_t series)
{
    std::vector<SizeOfSeries> rows;
    appendSizesOf(survey->series[series], rows);
    return tunedSizeTable(std::move(rows), survey).forPeople();
}

Report tuningReport(const std::shared_ptr<const TuningSurvey>& survey)
{
    Report report;
    std::vector<SizeOfSeries> rows;
    for (std::size_t at = 0; at < survey->series.size(); ++at) {
        const TunedSeries& series = survey->series[at];
        appendSizesOf(series, rows);
        report.add(Outline{tunedSeriesTitle(series), {tunedSeriesHeadline(series)}});
        report.add(winnerTable(survey, at));
    }
    report.say({winRule(*survey)});
    report.say(tuningNotes(*survey), Form::Markdown);
    TableOf<SizeOfSeries> table = tunedSizeTable(std::move(rows), survey);
    report.csv = table;
    table.addData("forced", [](SizeOfSeries at) { return jsonArrayOf(at.size->forced, tunedTimeJson); });
    report.json = [survey, sizes = Table(table)] {
        return jsonObject({{"threshold_percent", survey->thresholdPercent},
                           sizes,
                           {"rules", jsonArrayOf(tunerFileOf(*survey).rules, tunerRuleJson)},
                           {"notes", jsonArrayOf(tuningNotes(*survey))}});
    };
    return report;
}

} // namespace ringfire
