#include "core/runs/tuning/tuning.h"

#include "core/base/text.h"
#include "core/runs/run_traits.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

auto tunedSeriesKey(const RecordedRun& run, const RecordedRow& row)
{
    return std::tuple(run.kind, run.ranks, run.nodes, run.groupCount.value_or(1), run.aggregation.value_or(1), run.gpu,
                      run.onCpus(), run.sharesGpus, run.inPlace, row.dtype, unusualReduction(row),
                      row.graph.value_or(false));
}

using TunedSeriesKey = decltype(tunedSeriesKey(RecordedRun(), RecordedRow()));

Timing timingOfRepeats(const std::vector<Timing>& repeats)
{
    if (repeats.size() == 1)
        return repeats[0];
    std::vector<double> times;
    double low = repeats[0].low();
    double high = 0;
    for (const Timing& each : repeats) {
        times.push_back(each.nanos);
        low = std::min(low, each.low());
        high = std::max(high, each.high());
    }
    return Timing::within(medianNanos(std::move(times)), low, high);
}

TunedSize tunedSizeOf(Bytes bytes, const std::map<Tuning, std::vector<Timing>>& times, double thresholdPercent)
{
    TunedSize size{bytes};
    for (const auto& [tuning, repeats] : times) {
        if (tuning.isForced())
            size.forced.push_back({tuning, timingOfRepeats(repeats)});
        else
            size.own = timingOfRepeats(repeats);
    }
    std::ranges::stable_sort(size.forced, {}, [](const TunedTime& each) { return each.time.nanos; });
    size.winners = static_cast<std::size_t>(std::ranges::count_if(size.forced, [&](const TunedTime& each) {
        return size.own && each.time.nanos < std::min(size.own->nanos * (1 - thresholdPercent / 100), size.own->low());
    }));
    return size;
}

/// The other settings in which some runs differ, of those that record any.
std::vector<std::string> confoundingSettings(const Recording& recording)
{
    std::map<std::string, std::set<std::string>> values;
    for (const RecordedRun& run : recording.runs) {
        for (const auto& [name, value] : run.settings)
            values[name];
    }
    for (const RecordedRun& run : recording.runs) {
        for (auto& [name, seen] : values) {
            if (!mayHideSettings(run) || run.settings.contains(name))
                seen.insert(run.setting(name));
        }
    }
    std::vector<std::string> names;
    for (const auto& [name, seen] : values) {
        if (seen.size() > 1 && name != "NCCL_ALGO" && name != "NCCL_PROTO" && !name.starts_with("NCCL_DEBUG"))
            names.push_back(name);
    }
    return names;
}

/// All choices of one launch share its ending, so the one that hung is told by the rows that it lacks.
bool brokeOff(const RecordedRun& run, const Recording& recording)
{
    const auto hasFailed = [](const RecordedGroup& group) { return !group.failure.empty(); };
    if (std::ranges::any_of(run.groups, hasFailed) || (run.failed && !isFromRunFile(run)))
        return true;
    const auto wentFurther = [&](const RecordedRun& other) {
        return other.kind == run.kind && other.ranks == run.ranks && other.rows.size() > run.rows.size();
    };
    return run.complete == false && std::ranges::any_of(recording.runs, wentFurther);
}

} // namespace

std::optional<double> TunedSize::gain() const
{
    return own ? std::optional(1 - forced[0].time.nanos / own->nanos) : std::nullopt;
}

std::size_t TuningSurvey::wins() const
{
    std::size_t count = 0;
    for (const TunedSeries& each : series) {
        for (const TunedSize& size : each.sizes)
            count += size.winners > 0 ? 1 : 0;
    }
    return count;
}

TuningSurvey surveyTuning(std::shared_ptr<const Recording> recording, double thresholdPercent, const Progress& progress)
{
    struct Draft {
        TunedSeries series;
        std::map<Bytes, std::map<Tuning, std::vector<Timing>>> times;
    };
    TuningSurvey survey{std::move(recording), thresholdPercent};
    std::map<TunedSeriesKey, Draft> drafts;
    std::set<std::string> wrong;
    std::set<std::string> unfinished;
    for (const RecordedRun& run : survey.recording->runs) {
        progress.throwIfCancelled();
        if (!run.kind || !run.ranks || !run.flaw.empty())
            continue;
        const Tuning tuning = tuningOf(run);
        // A choice that was wrong at one size is not to be trusted at any.
        if (std::ranges::any_of(run.rows, [](const RecordedRow& row) { return row.wrong > 0; })) {
            wrong.insert(fmt::format("{} for {}", tuning.describe(), collectiveName(*run.kind)));
            continue;
        }
        if (tuning.isForced() && brokeOff(run, *survey.recording)) {
            unfinished.insert(fmt::format("{} for {}", tuning.describe(), collectiveName(*run.kind)));
            continue;
        }
        for (const RecordedRow& row : run.rows) {
            if (row.time && row.bytes > 0)
                drafts.try_emplace(tunedSeriesKey(run, row), Draft{{&run, &row}})
                    .first->second.times[row.bytes][tuning]
                    .push_back(*row.time);
        }
    }
    for (auto& [key, draft] : drafts) {
        for (const auto& [bytes, times] : draft.times) {
            if (times.size() > 1)
                draft.series.sizes.push_back(tunedSizeOf(bytes, times, thresholdPercent));
        }
        if (!draft.series.sizes.empty())
            survey.series.push_back(std::move(draft.series));
    }
    if (!wrong.empty())
        survey.notes.push_back(
            fmt::format("Left out for wrong results: {}.", join({wrong.begin(), wrong.end()}, ", ")));
    if (!unfinished.empty())
        survey.notes.push_back(fmt::format("Left out for failing or not finishing: {}.",
                                           join({unfinished.begin(), unfinished.end()}, ", ")));
    if (survey.series.empty())
        return survey;
    if (const std::vector<std::string> others = confoundingSettings(*survey.recording); !others.empty())
        survey.notes.push_back(fmt::format("The runs also differ in {}, which may be the cause of a gain.",
                                           elideMiddle(join(others, ", "), 300)));
    return survey;
}

Recording withWinners(const TuningSurvey& survey)
{
    std::map<std::pair<TunedSeriesKey, Bytes>, Timing> winners;
    for (const TunedSeries& series : survey.series) {
        for (const TunedSize& size : series.sizes) {
            if (size.winners > 0)
                winners.try_emplace({tunedSeriesKey(*series.run, *series.row), size.bytes}, size.forced[0].time);
        }
    }
    Recording tuned{survey.recording->name};
    for (const RecordedRun& own : survey.recording->runs) {
        if (tuningOf(own).isForced())
            continue;
        for (RecordedRow& row : tuned.runs.emplace_back(own).rows) {
            if (const auto winner = winners.find({tunedSeriesKey(own, row), row.bytes}); winner != winners.end())
                row.time = winner->second;
        }
    }
    return tuned;
}

} // namespace ringfire
