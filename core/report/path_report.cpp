#include "core/report/path_report.h"

#include "core/analysis/job/step_time.h"
#include "core/base/text.h"
#include "core/base/time_range.h"
#include "core/model/frame_text.h"
#include "core/model/frame_view.h"
#include "core/model/short_name.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <numeric>

namespace ringfire {
namespace {

std::string usersCallerOf(const Capture& capture, NodeId node)
{
    const std::optional<FrameId> frame = usersFrameAt(capture, node);
    return frame ? shortName(capture.frames[*frame]) : "";
}

Table pathFrameTable(const std::shared_ptr<const JobPath>& path, std::vector<PathFrame> frames, Nanos whole)
{
    const Capture& capture = path->capture();
    const auto hasCaller = [&](const PathFrame& row) { return !usersCallerOf(capture, row.heaviestStack).empty(); };
    const bool showsCallers = std::ranges::any_of(frames, hasCaller);
    TableOf<PathFrame> table("frames", std::move(frames), path);
    table.add("name", "On the path", Quantity::Text, [&capture](const PathFrame& row) { return row.name(capture); })
        .words([&capture](const PathFrame& row) {
            return row.frame ? shortName(capture.frames[*row.frame]) : std::string(row.label);
        })
        .longest(60);
    table.add("rank", capture.ranks.size() > 1 ? "Rank" : "", Quantity::Number,
              [&capture](const PathFrame& row) { return capture.ranks[row.rank].number; });
    table.add("critical_ns", "Time", Quantity::Time, &PathFrame::time);
    table.addShare("Share", &PathFrame::time, whole);
    table.add("part", "Part", Quantity::Text, [](const PathFrame& row) { return kPathPartNames[toIndex(row.part)]; })
        .words([](const PathFrame& row) { return std::string(kPathPartTitles[toIndex(row.part)]); });
    table.addData("file", [&capture](const PathFrame& row) {
        return textOrUnknown(row.frame ? placeOf(capture.frames[*row.frame]) : "");
    });
    const auto caller = [&capture](const PathFrame& row) {
        return textOrUnknown(usersCallerOf(capture, row.heaviestStack));
    };
    table.add("your_code", showsCallers ? "In your code" : "", Quantity::Text, caller).unknown("").longest(50);
    return table;
}

Table pathRankTable(const std::shared_ptr<const JobPath>& path, const std::vector<PathFrame>& frames, Nanos whole)
{
    using Row = std::pair<std::uint32_t, Nanos>;
    std::map<std::uint32_t, Nanos> times;
    for (const PathFrame& frame : frames)
        times[frame.rank] += frame.time;
    std::vector<Row> rows(times.begin(), times.end());
    std::ranges::stable_sort(rows, std::greater(), &Row::second);
    const Capture& capture = path->capture();
    TableOf<Row> table("ranks", std::move(rows), path);
    table.add("rank", "Rank", Quantity::Number, [&capture](const Row& row) { return capture.ranks[row.first].number; });
    table.add("critical_ns", "On the path", Quantity::Time, &Row::second);
    table.addShare("Share", &Row::second, whole);
    return table;
}

Cell takeoverJson(const std::optional<Takeover>& takeover)
{
    if (!takeover)
        return {};
    return jsonObject({{"factor", takeover->factor},
                       {"gain_ns", takeover->factor ? Cell(takeover->gain) : Cell()},
                       {"next", textOrUnknown(takeover->next)},
                       {"most_gain_ns", takeover->mostGain}});
}

std::vector<std::string> openingOfPath(const PathQuestion& question, const ReplayQuality& quality)
{
    const JobPath& path = *question.path;
    const std::optional<std::int64_t> number = path.graph().steps[question.step].number;
    const std::string_view step = hasInferredSteps(path.capture()) ? "inferred step" : "step";
    const std::string subject = number ? fmt::format("{} {}", step, *number) : "the recording, which has no steps,";
    std::vector lines{fmt::format("{}: {} takes {}. {}", path.capture().name, subject, formatTime(quality.measured),
                                  quality.describeError())};
    if (!quality.isReliable())
        lines.push_back("This path is not reliable. " + join(quality.doubts, " "));
    if (const std::size_t steps = path.graph().steps.size(); steps > 1 && question.isDefaultStep)
        lines.push_back(fmt::format("This is the last of {} steps. Choose another with --step.", steps));
    return lines;
}

/// The parts of a path that have any time.
Table pathBoundTable(const PathBound& bound)
{
    std::vector<std::size_t> parts;
    for (std::size_t part = 0; part < bound.size(); ++part) {
        if (bound[part] > 0)
            parts.push_back(part);
    }
    const auto time = [bound](std::size_t part) { return bound[part]; };
    std::ranges::stable_sort(parts, std::greater(), time);
    TableOf<std::size_t> table("bound", std::move(parts));
    table.addShown("The step waits for", Quantity::Text, [](std::size_t part) { return kPathPartTitles[part]; });
    table.addShown("Time", Quantity::Time, time);
    table.addShare("Share", time, std::reduce(bound.begin(), bound.end()));
    return table;
}

} // namespace

std::string describePrediction(const ReplayQuality& quality, Nanos gain)
{
    const std::string amount = formatWeight(std::abs(gain), Unit::Time);
    if (!quality.isReliable()) {
        return fmt::format("The replay {}, but it is not reliable, so do not take this as a prediction.",
                           gain == 0 ? "does not change"
                                     : fmt::format("gets {} {}", amount, gain > 0 ? "shorter" : "longer"));
    }
    if (gain == 0)
        return "The step would take as long as it does now.";
    return fmt::format("The step would take {}, which is {} {} ({}).", formatTime(quality.replayed - gain), amount,
                       gain > 0 ? "less" : "more", formatShare(std::abs(gain), std::max<Nanos>(quality.replayed, 1)));
}

Report pathReport(const PathQuestion& question, const Progress& progress)
{
    const JobPath& path = *question.path;
    std::optional<GraphReplay> changed;
    if (!question.changes.empty())
        changed.emplace(path.graph(), question.scenario, progress);
    const GraphReplay& replay = changed ? *changed : path.unchanged();
    const ReplayQuality quality = path.qualityOf({question.step});
    const Nanos predicted = lengthOf(path.rangeOf(replay, question.step));
    const Nanos sustained = path.sustainedTimeOf(replay, question.step);
    const std::vector<PathStretch> stretches = path.pathOf(replay, question.step);
    const PathBound bound = boundOf(stretches);
    const std::vector<PathFrame> frames = framesOnPath(replay, stretches);
    const auto inferredHops = std::ranges::count(stretches, true, &PathStretch::inferred);
    const Table ranks = pathRankTable(question.path, frames, predicted);
    const Table frameTable = pathFrameTable(question.path, frames, predicted);

    std::vector<std::string> warnings = question.warnings;
    if (sustained > predicted + predicted / 100) {
        warnings.push_back(fmt::format("The path below takes only {}, because the GPU works off queued work in this "
                                       "step. Step after step, the CPU limits the job to {}.",
                                       formatTime(predicted), formatTime(sustained)));
    }
    warnings.insert(warnings.end(), quality.remarks.begin(), quality.remarks.end());
    warnings.insert(warnings.end(), path.graph().warnings.begin(), path.graph().warnings.end());

    Report report{.csv = frameTable};
    report.say(openingOfPath(question, quality));
    if (changed) {
        std::vector<std::string> points = question.changes;
        if (question.takeover && quality.isReliable())
            points.push_back(question.takeover->describe());
        report.add(Outline{describePrediction(quality, quality.replayed - sustained), std::move(points), false});
    }
    report.add(pathBoundTable(bound));
    if (path.capture().ranks.size() > 1)
        report.add(ranks.first(question.top));
    report.add(frameTable.first(question.top));
    report.say(warnings);

    warnings.insert(warnings.begin(), quality.doubts.begin(), quality.doubts.end());
    std::vector<JsonField> parts;
    parts.reserve(bound.size());
    for (std::size_t part = 0; part < bound.size(); ++part)
        parts.emplace_back(kPathPartNames[part], bound[part]);
    const std::vector<JsonField> fields{
        {"capture", path.capture().name},
        {"step", path.graph().steps[question.step].number},
        {"steps_inferred", hasInferredSteps(path.capture())},
        {"measured_ns", quality.measured},
        {"replayed_ns", quality.replayed},
        {"predicted_ns", predicted},
        {"gain_ns", quality.replayed - predicted},
        {"sustained_ns", sustained},
        {"reliable", quality.isReliable()},
        {"unexplained_ns", quality.unexplained},
        {"unrecorded_ns", quality.unrecorded},
        {"inferred_edges_on_path", inferredHops},
        {"changes", jsonArrayOf(question.changes)},
        {"takeover", takeoverJson(quality.isReliable() ? question.takeover : std::nullopt)},
        {"bound", jsonObject(parts)},
        {"problems", jsonArrayOf(warnings)}};
    report.json = [fields, ranks, frameTable] {
        std::vector<JsonField> all = fields;
        all.insert(all.end() - 1, {ranks, frameTable});
        return jsonObject(all);
    };
    return report;
}

} // namespace ringfire
