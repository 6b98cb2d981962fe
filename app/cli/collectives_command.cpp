#include "app/cli/command.h"
#include "core/analysis/job/digesters.h"
#include "core/report/collective_report.h"

namespace ringfire::cli {

void addCollectives(CLI::App& app)
{
    struct Options : CaptureOptions, OutputForm {
        std::string by;
        std::size_t top = 20;
        bool calls = false;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("collectives", "Which communication a job does, and which rank holds it up");
    command->footer("Example:\n  ringfire-cli collectives traces/ --by module");
    options->takesLogsAlone = true;
    options->CaptureOptions::addTo(*command);
    command->add_option("--step", options->step, "Only this step")->type_name("N");
    CLI::Option* by = addChoiceOption(*command, "--by", options->by, kCountGroupingNames,
                                      "How to group the counts; the default is op. With --csv, print these counts");
    command->add_option("--top", options->top, "How many rows the table lists; the default is 20")->type_name("N");
    options->OutputForm::addTo(*command);
    command->add_flag("--calls", options->calls, "With --csv, a line for each call")->needs("--csv")->excludes(by);
    command->callback([options] {
        JobDigester digester(JobDigester::kSparedEvents, declarationsOf(openRules(options->rules).set.get()));
        const SceneRequest request = options->select(options->load(std::bind_front(&JobDigester::digest, &digester)));
        const Progress progress;
        const auto grouping = options->by.empty()
            ? CountGrouping::Op
            : toId<CountGrouping>(std::ranges::find(kCountGroupingNames, options->by) - kCountGroupingNames.begin());
        const auto job = std::make_shared<const JobAnalysis>(digester.job(request.capture, progress));
        const auto listing = std::make_shared<const CollectiveListing>(job, request.filter, grouping, progress);
        Report report = collectiveReport(listing, options->top);
        if (options->calls)
            report.csv = collectiveCallTable(listing);
        else if (!options->by.empty())
            report.csv = collectiveCountTable(listing);
        options->printReport(report);
    });
}

} // namespace ringfire::cli
