#include "app/cli/command.h"
#include "core/analysis/metrics/declared_communication.h"
#include "core/analysis/path/what_if_text.h"
#include "core/base/text.h"
#include "core/report/path_report.h"
#include "core/runs/benchmark_transfers.h"
#include "core/runs/recording_file.h"

#include <fmt/core.h>

namespace ringfire::cli {
namespace {

struct PathOptions : CaptureOptions, OutputForm {
    std::vector<std::string> frames, framesWithGpuWork, domains, operators, transfers, work, launching, waits,
        kindsOfWait;
    std::optional<std::string> ranks, benchmark;
    bool findsTakeover = false;
    std::size_t top = 15;
};

std::vector<WhatIf> parseChanges(const PathOptions& options, const std::vector<int>& ranks)
{
    using Target = WhatIf::Target;
    std::vector<WhatIf> changes;
    const auto parseAll = [&](Target target, const std::vector<std::string>& texts, std::string_view flag) {
        for (const std::string& text : texts)
            changes.push_back(parseWhatIf(target, text, flag));
    };
    parseAll(Target::Frames, options.frames, "--scale");
    parseAll(Target::FramesWithGpuWork, options.framesWithGpuWork, "--scale-with-gpu");
    parseAll(Target::Domain, options.domains, "--scale-domain");
    parseAll(Target::Operator, options.operators, "--scale-operator");
    parseAll(Target::Transfers, options.transfers, "--scale-transfer");
    parseAll(Target::Work, options.work, "--scale-work");
    parseAll(Target::Launching, options.launching, "--scale-launching");
    for (const std::string& pattern : options.waits)
        changes.push_back({Target::Waits, pattern, 0});
    for (const std::string& kind : options.kindsOfWait)
        changes.push_back({Target::WaitsOfKind, kind, 0});
    for (WhatIf& change : changes) {
        if (change.ranks.empty())
            change.ranks = ranks;
    }
    return changes;
}

std::size_t chooseStep(const JobPath& path, std::optional<std::int64_t> number)
{
    const StepIndices steps = path.stepsNumbered(number);
    if (!steps.empty())
        return steps.back();
    std::vector<std::string> known;
    for (const GraphStep& step : path.graph().steps) {
        if (step.number)
            known.push_back(std::to_string(*step.number));
    }
    throw Error(fmt::format("{}: there is no step {} that all its ranks finished. It has: {}",
                            printable(path.capture().name), number.value_or(0),
                            known.empty() ? "none" : elideMiddle(join(known, ", "), 400)));
}

void addBenchmarkSpeed(const std::string& file, const std::vector<int>& ranks, PathQuestion& question)
{
    Progress progress;
    const Recording benchmark = readRecording({file}, std::nullopt, progress);
    const BenchmarkTransfers transfers = transfersAtBenchmarkSpeed(question.path->graph(), benchmark, ranks);
    question.scenario += transfers.scenario;
    question.changes.push_back("Transfers take as long as in " + benchmark.name + '.');
    if (!transfers.remark.empty())
        question.warnings.push_back(transfers.remark);
}

void runPath(const PathOptions& options)
{
    std::vector<int> ranks;
    std::vector<WhatIf> changes;
    try {
        ranks = options.ranks ? parseRankList(*options.ranks, "--on-ranks") : ranks;
        changes = parseChanges(options, ranks);
    } catch (const Error& error) {
        throw CLI::ValidationError(error.what());
    }
    if (options.findsTakeover && changes.size() != 1)
        throw CLI::ValidationError("--takeover needs exactly one change to vary, such as --scale gemm=0.5");

    const Progress progress;
    const std::shared_ptr<const RuleSet> rules = openRules(options.rules).set;
    const auto capture = withDeclaredKernels(options.load(), rules.get(), progress);
    std::optional<Verdicts> verdicts;
    if (!options.domains.empty() || !options.kindsOfWait.empty())
        verdicts.emplace(rules, capture->frames, capture->tree, progress);
    const Verdicts* byDomain = verdicts ? &*verdicts : nullptr;

    PathQuestion question{.path = findJobPath(capture, progress), .top = options.top};
    const JobPath& path = *question.path;
    question.step = chooseStep(path, options.step);
    question.isDefaultStep = !options.step;
    if (options.benchmark)
        addBenchmarkSpeed(*options.benchmark, ranks, question);
    if (options.findsTakeover)
        question.takeover = findTakeover(path, question.scenario, changes[0], byDomain, {question.step}, progress);
    question.scenario += scenarioOf(path.graph(), changes, byDomain);
    for (const WhatIf& change : changes)
        question.changes.push_back(fmt::format("{} {}.", describeTarget(change), describeFactor(change)));
    if (!options.transfers.empty() && path.graph().transfers.empty())
        question.warnings.emplace_back("The capture has no timed collective, so --scale-transfer changes nothing.");
    if (options.ranks && question.changes.empty())
        question.warnings.emplace_back("--on-ranks limits changes, and none was given.");
    if (options.csv) {
        for (const std::string& doubt : path.qualityOf({question.step}).doubts)
            warn("the replay is not reliable. " + printable(doubt));
    }
    options.printReport(pathReport(question, progress));
}

} // namespace

void addPath(CLI::App& app)
{
    const auto options = std::make_shared<PathOptions>();
    CLI::App* command =
        app.add_subcommand("path", "The critical path of a step across all ranks, and what a change would gain");
    command->footer("A factor multiplies a time, so 0.5 is twice as fast. 0.5@2,3 applies it only on ranks 2 and "
                    "3.\n\nExamples:\n  ringfire-cli path traces/\n"
                    "  ringfire-cli path traces/ --scale 'gemm=0.5' --takeover\n"
                    "  ringfire-cli path traces/ --scale-domain DATA=0 --on-ranks 5");
    options->CaptureOptions::addTo(*command);
    command->remove_option(command->get_option("--rank"));
    command->add_option("--step", options->step, "Which step; the default is the last")->type_name("N");
    const auto addRepeated = [&](const char* flag, std::vector<std::string>& texts, const char* form,
                                 const char* help) {
        command->add_option(flag, texts, help)->type_name(form)->allow_extra_args(false);
    };
    addRepeated("--scale", options->frames, "REGEX=F",
                "Scale the kernels whose names match, and the CPU time inside calls that match");
    addRepeated("--scale-with-gpu", options->framesWithGpuWork, "REGEX=F",
                "As --scale, and also scale the GPU work that those calls launch");
    addRepeated("--scale-domain", options->domains, "NAME=F", "Scale the time of a domain, such as DATA");
    addRepeated("--scale-operator", options->operators, "'NAME [SHAPES]'=F",
                "Scale the GPU work of an operator's calls");
    addRepeated("--scale-transfer", options->transfers, "[OP=]F", "Scale all transfers, or those of one collective");
    addRepeated("--skip-sync", options->waits, "REGEX", "Remove the waits for the GPU inside calls that match");
    addRepeated("--skip-waits", options->kindsOfWait, "KIND",
                "Remove all waits for the GPU of one kind: sync or pageable-copy");
    addRepeated("--scale-work", options->work, "F", "Scale everything but transfers");
    addRepeated("--scale-launching", options->launching, "F",
                "Scale launch overhead: the CPU time between launches less than 1 ms apart");
    command
        ->add_option("--transfers-from", options->benchmark,
                     "Give each transfer the time that a benchmark's run or log measured")
        ->type_name("RUN");
    command->add_option("--on-ranks", options->ranks, "Limit every change to some ranks, such as 0,4-7")
        ->type_name("LIST");
    command->add_flag("--takeover", options->findsTakeover,
                      "Find the factor at which another path becomes the critical one");
    command->add_option("--top", options->top, "How many rows a table lists; the default is 15")->type_name("N");
    options->addWithMarkdownTo(*command);
    command->callback([options] { runPath(*options); });
}

} // namespace ringfire::cli
