#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/model/run_file.h"
#include "core/report/comparison_report.h"
#include "core/report/runs_report.h"
#include "core/runs/recording_file.h"
#include "core/runs/replay.h"

#include <fmt/core.h>

namespace ringfire::cli {
namespace {

void addOpOption(CLI::App& command, std::string& op)
{
    command.add_option("--op", op, "The collective of logs that do not name theirs")
        ->check(CLI::IsMember(std::vector<std::string>(kCollectiveNames.begin(), kCollectiveNames.end())))
        ->type_name("");
}

std::vector<SourceSet> setsAt(const std::vector<std::string>& paths)
{
    Progress progress;
    return sourcesAtEach({paths.begin(), paths.end()}, progress);
}

Recording openRecording(const std::vector<SourceSet>& sets, const std::string& op, bool needsKind,
                        const ReadChoices& choices)
{
    Progress progress;
    Recording recording = readRecordingFrom(sets, collectiveNamed(op), progress, choices);
    for (const std::string& remark : remarksOn(recording))
        warn(remark);
    for (const RecordedRun& run : recording.runs) {
        if (run.possibleKinds.empty() || run.rows.empty())
            continue;
        const std::string request = printable(run.file) + ": say which collective this is, with --op";
        if (needsKind)
            throw Error(request);
        warn(request);
    }
    return recording;
}

} // namespace

void addRuns(CLI::App& app)
{
    struct Options : OutputForm {
        std::vector<std::string> paths;
        std::string op;
        ReadChoices reading;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("runs", "The timed collectives in benchmark results, logs and traces");
    command->footer("Example:\n  ringfire-cli runs all_reduce_perf.log --json");
    command->add_option("PATH", options->paths, "Files, folders or archives")->required()->type_name("");
    addOpOption(*command, options->op);
    addReadOptions(*command, options->reading);
    options->addTo(*command);
    command->callback([options] {
        // The ranks of one job belong together, whether they left logs or traces.
        std::vector<SourceSet> logs;
        std::vector<SourceSet> traces;
        for (const SourceSet& set : setsAt(options->paths))
            (holdsRecordedRuns(set, Progress()) ? logs : traces).push_back(set);
        std::vector<Recording> recordings;
        for (const auto* sets : {&logs, &traces}) {
            if (!sets->empty())
                recordings.push_back(openRecording(*sets, options->op, false, options->reading));
        }
        options->printReport(runsReport(std::move(recordings)));
    });
}

void addPlan(CLI::App& app)
{
    struct Options {
        std::vector<std::string> paths;
        std::string op;
        ReadChoices reading;
        std::string output;
        std::optional<int> groupSize;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("plan", "Write a benchmark plan with a job's own collectives");
    command->footer(
        "Example:\n  ringfire-cli plan traces/ -o plan.json\n  ringfire-bench --plan plan.json -o run.json\n"
        "  ringfire-cli compare traces/ run.json");
    command->add_option("TRACE", options->paths, "A job's traces, or any recorded run")->required()->type_name("");
    command->add_option("-o,--output", options->output, "The plan to write, or - to print it")
        ->required()
        ->type_name("PLAN.json");
    command
        ->add_option("--group-size", options->groupSize,
                     "Replay one group of this size; by default all groups, on all ranks")
        ->type_name("N");
    addOpOption(*command, options->op);
    addReadOptions(*command, options->reading);
    command->callback([options] {
        checkOutputOption(options->output, options->paths);
        const Recording recording = openRecording(setsAt(options->paths), options->op, true, options->reading);
        const std::vector<Plan> plans = options->groupSize ? plansFor(recording) : plansOnGroupsFor(recording);
        const auto chosen =
            options->groupSize ? std::ranges::find(plans, options->groupSize, &Plan::ranks) : plans.begin();
        std::vector<std::string> others;
        for (auto plan = plans.begin(); plan != plans.end(); ++plan) {
            if (plan != chosen)
                others.push_back(
                    fmt::format("{}{}", *plan->ranks, plan->device == DeviceKind::Cpu ? " (on CPUs)" : ""));
        }
        if (chosen == plans.end())
            throw Error(
                fmt::format("no group has {} ranks. The sizes are: {}", *options->groupSize, join(others, ", ")));
        if (!others.empty())
            warn(
                fmt::format("a plan has one number of ranks. Groups of {} need plans of their own, from --group-size N",
                            join(others, ", ")));
        const std::string buckets = noteOnBuckets(recording, *chosen);
        if (options->output == kStandardStream && !buckets.empty())
            warn(buckets);
        if (options->output == kStandardStream)
            return print(writePlan(*chosen));
        writeOutput(options->output, writePlan(*chosen));
        print(fmt::format("Wrote {}: {} on {}.\n", printable(options->output),
                          formatCount(chosen->items.size(), "collective"),
                          formatCount(static_cast<std::size_t>(*chosen->ranks), "rank")));
        for (const Grouping& grouping : chosen->groupings)
            print(fmt::format("  {}: {} of {}\n", printable(grouping.name),
                              formatCount(grouping.groups.size(), "group"),
                              formatCount(grouping.groups[0].size(), "rank")));
        if (!chosen->groupings.empty() && std::cmp_less(recording.steps->ranks, *chosen->ranks))
            print("Only the groups of the ranks that were traced are known.\n");
        if (!buckets.empty())
            print(buckets + '\n');
    });
}

void addCompare(CLI::App& app)
{
    struct Options : OutputForm, CompareOptions {
        std::string base;
        std::vector<std::string> candidates;
        std::string op;
        ReadChoices reading;
        std::optional<double> threshold;
        std::optional<double> failAbove;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("compare", "Set recorded runs or a job's collectives against a baseline");
    command->footer("Example:\n  ringfire-cli compare accepted.log tonight.json --fail-above 10");
    command->add_option("BASE", options->base, "A recorded run or a job's traces, as a file or a folder")
        ->required()
        ->type_name("");
    command->add_option("CANDIDATE", options->candidates, "One or more of the same")->required()->type_name("");
    command->add_option("--threshold", options->threshold, "The least change that is slower or faster; 5 unless given")
        ->check(finiteAmount())
        ->type_name("PERCENT");
    command
        ->add_option("--fail-above", options->failAbove,
                     "Exit with 3 if a row is slower by more, or a candidate failed")
        ->check(finiteAmount())
        ->type_name("PERCENT");
    command->add_option("--link-gb-s", options->linkGigabytes, "The link's speed, as the ceiling of bus bandwidth")
        ->check(finiteAmount())
        ->check(CLI::Range(1e-6, 1e9).description(""))
        ->type_name("GB/S");
    addOpOption(*command, options->op);
    addReadOptions(*command, options->reading);
    options->addTo(*command);
    options->addMarkdownTo(*command, "Print Markdown");
    command->callback([options] {
        const double usual = options->thresholdPercent;
        options->thresholdPercent = options->threshold.value_or(std::min(usual, options->failAbove.value_or(usual)));
        const auto open = [&](const std::string& path) {
            return std::make_shared<const Recording>(
                openRecording(setsAt({path}), options->op, true, options->reading));
        };
        const auto base = open(options->base);
        std::vector<Comparison> all;
        all.reserve(options->candidates.size());
        for (const std::string& path : options->candidates)
            all.push_back(compareRecordings(base, open(path), *options, Progress()));
        options->printReport(comparisonReport(all));
        bool failed = false;
        for (std::size_t i = 0; options->failAbove && i < all.size(); ++i) {
            for (const std::string& failure : all[i].failuresAbove(*options->failAbove)) {
                printAside(fmt::format("{}: {}\n", all[i].candidate->name, failure));
                failed = true;
            }
        }
        if (failed)
            throw CheckDidNotHold();
    });
}

} // namespace ringfire::cli
