#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/report/diff_report.h"

#include <fmt/core.h>

namespace ringfire::cli {
namespace {

struct DiffOptions : OutputForm {
    CaptureOptions both;
    Sides<CaptureOptions> sides;
    std::optional<std::string> domain;
    std::optional<std::size_t> top;
    std::optional<double> failAbove;
    bool wholeTotals = false;
    bool perRank = false;
};

void addDiffSideOptions(CLI::App& command, const std::string& prefix, const std::string& whose, CaptureOptions& side)
{
    command.add_option(prefix + "rank", side.rank, "One rank of " + whose)->type_name("N");
    command.add_option(prefix + "step", side.step, "One step of " + whose)->type_name("N");
    command.add_option(prefix + "capture", side.capture, "As --capture, for " + whose)->type_name("N");
    command
        .add_option_function<std::string>(
            prefix + "graphs", [&side](const std::string& path) { side.reading.graphs = {path}; },
            "As --graphs, for " + whose)
        ->type_name("TRACE");
}

/// A side's own choices come before those made for both.
CaptureOptions withSharedChoices(const CaptureOptions& side, CaptureOptions options)
{
    options.paths = side.paths;
    options.rank = side.rank ? side.rank : options.rank;
    options.step = side.step ? side.step : options.step;
    options.capture = side.capture ? side.capture : options.capture;
    if (!side.reading.graphs.empty())
        options.reading.graphs = side.reading.graphs;
    return options;
}

DiffRequest openDiff(const DiffOptions& options)
{
    CaptureOptions base = withSharedChoices(options.sides.base, options.both);
    CaptureOptions candidate = withSharedChoices(options.sides.candidate, options.both);
    if (candidate.paths.empty()) {
        if (base.rank == candidate.rank && base.step == candidate.step && base.capture == candidate.capture)
            throw CLI::ValidationError(
                "give a CANDIDATE, or two parts of BASE, as with --base-rank 0 --candidate-rank 1");
        candidate.paths = base.paths;
    }
    DiffRequest request;
    request.rules = openRules(options.both.rules).set;
    request.domain = options.domain;
    request.wholeTotals = options.wholeTotals;
    request.perRank = options.perRank;
    checkDomain(*request.rules, options.domain);

    const auto first = base.load();
    const bool isSame =
        candidate.paths == base.paths && candidate.capture == base.capture && candidate.reading == base.reading;
    const auto second = isSame ? first : candidate.load();
    const auto select = [&] {
        const SceneRequest chosen = base.select(first);
        request.sides = {{first, chosen.filter}, {second, candidate.select(second).filter}};
        request.metric = chosen.metric;
    };
    select();
    if (base.metric.empty() && base.memory.impliedMetric().empty()) {
        base.metric = candidate.metric = infoOf(chooseSharedMetric(request.sides, {})).name;
        select();
    }
    request.flame.frames = fairFrameView(request.sides, request.metric);
    return request;
}

/// A check that cannot be made does not hold.
void checkStepTime(const Diff& diff, double percent)
{
    const StepVerdict verdict = diff.steps.verdict(percent);
    if (verdict == StepVerdict::Unknown)
        printAside("--fail-above needs steps on both sides\n");
    else if (verdict == StepVerdict::Slower)
        printAside(fmt::format("a step is slower by more than {}%\n", percent));
    else
        return;
    throw CheckDidNotHold();
}

} // namespace

void addDiff(CLI::App& app)
{
    const auto options = std::make_shared<DiffOptions>();
    CLI::App* command = app.add_subcommand("diff", "What changed between two captures, or two ranks or steps of one");
    command->footer("Examples:\n  ringfire-cli diff before/ after/\n"
                    "  ringfire-cli diff traces/ --base-rank 0 --candidate-rank 3 --metric cpu-time");
    const auto pathOf = [](CaptureOptions& side) { return [&side](const std::string& path) { side.paths = {path}; }; };
    command
        ->add_option_function<std::string>("BASE", pathOf(options->sides.base),
                                           "The baseline: a file, or a folder of ranks")
        ->required()
        ->type_name("");
    command
        ->add_option_function<std::string>("CANDIDATE", pathOf(options->sides.candidate),
                                           "The capture to compare with it; the default is BASE again")
        ->type_name("");
    addRulesOption(*command, options->both.rules);
    options->both.addMetricTo(*command);
    command->get_option("--metric")->description("What to measure; the default is the first that both sides have");
    command->add_option("--rank", options->both.rank, "One rank of each side, instead of the sum of all")
        ->type_name("N");
    command
        ->add_option("--capture", options->both.capture,
                     "Which job or recording to open, counted from 1, if the paths hold several")
        ->type_name("N");
    addReadOptions(*command, options->both.reading);
    addDiffSideOptions(*command, "--base-", "the baseline", options->sides.base);
    addDiffSideOptions(*command, "--candidate-", "the candidate", options->sides.candidate);
    command->add_flag("--totals", options->wholeTotals,
                      "Compare whole totals, even if the sides have different numbers of steps");
    command->add_flag("--per-rank", options->perRank, "The mean of each side's ranks, instead of their sum");
    command->add_option("--domain", options->domain, "List only the frames of one domain")->type_name("NAME");
    command
        ->add_option("--top", options->top,
                     "How many frames and operators to list; the default is 20, or all with --csv")
        ->type_name("N");
    addPercentOption(*command, "--fail-above", options->failAbove,
                     "Exit with 3 if a step is slower by more than this, or a side has no steps");
    options->addWithMarkdownTo(*command);
    command->callback([options] {
        const auto diff = std::make_shared<const Diff>(buildDiff(openDiff(*options), Progress()));
        if (options->csv) {
            for (const std::string& note : diff->notes)
                warn(note);
        }
        // For people, the report itself begins with this.
        if ((options->csv || options->json) && diff->steps.verdict() == StepVerdict::Unknown
            && diff->unit() == Unit::Time)
            warn(stepHeadline(*diff));
        options->printReport(diffReport(diff, options->top.value_or(options->csv ? SIZE_MAX : 20)));
        if (options->failAbove)
            checkStepTime(*diff, *options->failAbove);
    });
}

} // namespace ringfire::cli
