#include "app/cli/command.h"
#include "core/analysis/metrics/declared_communication.h"
#include "core/base/text.h"
#include "core/report/advice_report.h"

#include <fmt/core.h>

namespace ringfire::cli {
namespace {

Advice adviceOnPaths(const CaptureOptions& options)
{
    const Progress progress;
    const std::shared_ptr<const RuleSet> rules = openRules(options.rules).set;
    const auto capture = withDeclaredKernels(options.load(), rules.get(), progress);
    const auto job = std::make_shared<const JobAnalysis>(analyseJob(capture, progress));
    return adviseOn(job, Verdicts(rules, capture->frames, capture->tree, progress), progress);
}

} // namespace

void addAdvise(CLI::App& app)
{
    struct Options : CaptureOptions, OutputForm {
        std::optional<double> failAbove;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("advise", "What to fix, and what each fix would gain");
    command->footer("Examples:\n  ringfire-cli advise traces/\n  ringfire-cli advise traces/ --fail-above 10");
    options->takesLogsAlone = true;
    options->CaptureOptions::addTo(*command);
    command->remove_option(command->get_option("--rank"));
    addPercentOption(*command, "--fail-above", options->failAbove,
                     "Exit with 3 if the job failed, or a fix would gain more than this share of a step");
    options->addWithMarkdownTo(*command);
    command->callback([options] {
        const auto advice = std::make_shared<const Advice>(adviceOnPaths(*options));
        options->printReport(adviceReport(advice));
        const std::vector<std::string> failures =
            options->failAbove ? failuresAbove(*advice, *options->failAbove) : std::vector<std::string>();
        for (const std::string& failure : failures)
            printAside(fmt::format("{}\n", printable(failure)));
        if (!failures.empty())
            throw CheckDidNotHold();
    });
}

} // namespace ringfire::cli
