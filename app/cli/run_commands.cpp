#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/model/run_file.h"
#include "core/report/comparison_report.h"
#include "core/report/runs/hosts_report.h"
#include "core/report/runs/tuning_report.h"
#include "core/report/runs_report.h"
#include "core/runs/benchmark_transfers.h"
#include "core/runs/recording_file.h"
#include "core/runs/replay.h"
#include "core/runs/tuning/tuner_file.h"

#include <fmt/core.h>

namespace ringfire::cli {
namespace {

void addOpOption(CLI::App& command, std::string& op)
{
    addChoiceOption(command, "--op", op, kCollectiveNames,
                    "The collective that a log measured, if the log does not say");
}

std::vector<SourceSet> setsAt(const std::vector<std::string>& paths)
{
    Progress progress;
    return sourcesAtEach({paths.begin(), paths.end()}, progress);
}

void askForKinds(const Recording& recording, bool needsKind)
{
    for (const RecordedRun& run : recording.runs) {
        if (run.possibleKinds.empty() || run.rows.empty())
            continue;
        const std::string request = printable(run.file) + ": say which collective this is, with --op";
        if (needsKind)
            throw Error(request);
        warn(request);
    }
}

Recording openRecording(const std::vector<SourceSet>& sets, const std::string& op, bool needsKind,
                        const ReadChoices& choices)
{
    Progress progress;
    Recording recording = readRecordingFrom(sets, collectiveNamed(op), progress, choices);
    for (const std::string& remark : remarksOn(recording))
        warn(remark);
    askForKinds(recording, needsKind);
    return recording;
}

/// Of files that are to be set against each other, and so without the remarks on each.
std::shared_ptr<const Recording> openSweep(const std::vector<std::string>& paths, const std::string& op)
{
    Progress progress;
    Recording recording = readRecordingFrom(setsAt(paths), collectiveNamed(op), progress);
    if (recording.steps)
        throw Error(printable(paths[0]) + ": these are traces. Give runs of ringfire-bench or logs of nccl-tests");
    askForKinds(recording, true);
    return std::make_shared<const Recording>(std::move(recording));
}

std::string describeWrittenPlan(const std::string& output, const Plan& plan, const Recording& recording)
{
    std::string text =
        fmt::format("Wrote {}: {} on {}.\n", printable(output), formatCount(plan.items.size(), "collective"),
                    formatCount(static_cast<std::size_t>(*plan.ranks), "rank"));
    for (const Grouping& grouping : plan.groupings)
        text += fmt::format("  {}: {} of {}\n", printable(grouping.name), formatCount(grouping.groups.size(), "group"),
                            formatCount(grouping.groups[0].size(), "rank"));
    if (!plan.groupings.empty() && std::cmp_less(recording.steps->ranks, *plan.ranks))
        text += "Only the groups of the ranks that were traced are known.\n";
    return text;
}

void writeTunerFile(const TuningSurvey& survey, const std::string& output)
{
    const TunerFile file = tunerFileOf(survey);
    writeCheckedOutput(output, file.text());
    if (output != kStandardStream)
        printAside(fmt::format("Wrote {}: {}.\n", printable(output), formatCount(file.rules.size(), "rule")));
    if (file.winsLeftOut > 0)
        warn(fmt::format("the file leaves out the winners of {}. A rule needs both an algorithm and a protocol, and "
                         "must not slow another dtype or launch mode at that size.",
                         formatCount(file.winsLeftOut, "size")));
    warn(kTunerChannelWarning);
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
    CLI::App* command =
        app.add_subcommand("runs", "List the time and bandwidth of collectives in benchmark results, logs or traces");
    command->footer("Example:\n  ringfire-cli runs all_reduce_perf.log --json");
    addPathsOption(*command, options->paths, "Files, folders or archives");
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
                     "Plan for one process group of this size; by default the plan has all groups, on all ranks")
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
        writeCheckedOutput(options->output, writePlan(*chosen));
        const std::string buckets = noteOnBuckets(recording, *chosen);
        if (options->output != kStandardStream)
            print(describeWrittenPlan(options->output, *chosen, recording) + (buckets.empty() ? "" : buckets + '\n'));
        else if (!buckets.empty())
            warn(buckets);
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
    CLI::App* command = app.add_subcommand(
        "compare", "Compare benchmark runs with each other, or a job's collectives with a benchmark");
    command->footer("Example:\n  ringfire-cli compare accepted.log tonight.json --fail-above 10");
    command->add_option("BASE", options->base, "A recorded run or a job's traces, as a file or a folder")
        ->required()
        ->type_name("");
    command->add_option("CANDIDATE", options->candidates, "One or more runs or jobs to compare with it")
        ->required()
        ->type_name("");
    addPercentOption(*command, "--threshold", options->threshold,
                     "The smallest change that counts as slower or faster; the default is 5");
    addPercentOption(*command, "--fail-above", options->failAbove,
                     "Exit with 3 if a row is slower by more than this, or a candidate failed");
    command
        ->add_option("--link-gb-s", options->linkGigabytes,
                     "The link's speed in gigabytes a second (400 Gb/s is 50), to compare the bus bandwidth with")
        ->check(finiteAmount())
        ->check(CLI::Range(1e-6, 1e9).description(""))
        ->type_name("GB/S");
    addOpOption(*command, options->op);
    addReadOptions(*command, options->reading);
    options->addWithMarkdownTo(*command);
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
        std::shared_ptr<const JobPath> jobPath;
        for (Comparison& comparison : all) {
            if (const Recording* job = comparison.job())
                predictStep(comparison, job->capture, jobPath, Progress());
        }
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

void addHosts(CLI::App& app)
{
    struct Options : OutputForm {
        std::vector<std::string> paths;
        std::string op;
        std::optional<double> threshold;
        bool listsAll = false;
        bool isStrict = false;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("hosts", "Find the slow or failing hosts, GPUs and links of a cluster");
    command->footer("Examples:\n  ringfire-bench --split pairs -o pairs.json\n  ringfire-cli hosts pairs.json\n"
                    "  ringfire-cli hosts pairwise-logs/ --strict");
    addPathsOption(*command, options->paths, "Runs, or logs of nccl-tests, as files, folders or archives");
    addPercentOption(*command, "--threshold", options->threshold,
                     "How far below the usual bandwidth counts as slow; the default is 20, or more if the times are "
                     "noisy or few")
        ->check(CLI::Range(0.0, 100.0).description(""));
    command->add_flag("--all", options->listsAll, "List every pair, and not only the links at fault");
    command->add_flag("--strict", options->isStrict, "Exit with 3 if anything is slow or failed");
    addOpOption(*command, options->op);
    options->addWithMarkdownTo(*command);
    command->callback([options] {
        const auto survey = std::make_shared<const HostSurvey>(
            surveyHosts(openSweep(options->paths, options->op), options->threshold, Progress()));
        for (const std::string& note : surveyNotes(*survey))
            warn(printable(note));
        if (survey->sweeps.empty())
            throw Error(printable(options->paths[0])
                        + ": no run here has figures of known hosts. Give a run of "
                          "ringfire-bench --split pairs, or logs of nccl-tests with their lists of devices");
        options->printReport(hostsReport(survey, options->listsAll));
        if (options->isStrict && (!survey->isAllFine() || survey->hasBrokenRun()))
            throw CheckDidNotHold();
    });
}

void addTune(CLI::App& app)
{
    struct Options : OutputForm {
        std::vector<std::string> paths;
        std::string op;
        std::string output;
        std::optional<double> threshold;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command =
        app.add_subcommand("tune", "Which algorithm and protocol wins at each size, and a file for NCCL's tuner");
    command->footer("Example:\n  ringfire-cli tune sweep.json -o nccl_tuner.conf");
    addPathsOption(*command, options->paths, "A sweep's run, or runs and logs with different NCCL_ALGO and NCCL_PROTO");
    command->add_option("-o,--output", options->output, "The file for NCCL's example tuner, or - to print only that")
        ->type_name("FILE");
    addPercentOption(*command, "--threshold", options->threshold,
                     "The smallest gain that counts as a win; the default is 5");
    addOpOption(*command, options->op);
    options->addWithMarkdownTo(*command);
    command->callback([options] {
        if (!options->output.empty())
            checkOutputOption(options->output, options->paths);
        const double threshold = options->threshold.value_or(CompareOptions().thresholdPercent);
        const auto survey = std::make_shared<const TuningSurvey>(
            surveyTuning(openSweep(options->paths, options->op), threshold, Progress()));
        for (const std::string& note : tuningNotes(*survey))
            warn(printable(note));
        if (survey->series.empty())
            throw Error(
                printable(options->paths[0])
                + ": no size was measured with two algorithms or protocols. Give a "
                  "sweep of ringfire-bench, or runs with different NCCL_ALGO and NCCL_PROTO and one with neither");
        if (options->output != kStandardStream)
            options->printReport(tuningReport(survey));
        if (!options->output.empty())
            writeTunerFile(*survey, options->output);
    });
}

} // namespace ringfire::cli
