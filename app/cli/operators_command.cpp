#include "app/cli/command.h"
#include "core/analysis/metrics/declared_communication.h"
#include "core/base/text.h"
#include "core/report/operator_report.h"

namespace ringfire::cli {

void addOperators(CLI::App& app)
{
    struct Options : CaptureOptions, PeakOptions, OutputForm {
        std::string by;
        std::size_t top = 20;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command =
        app.add_subcommand("operators", "Which operators and kernels are slow, by shape and against the GPU's peaks");
    command->footer("Example:\n  ringfire-cli operators traces/ --rank 0 --by kernel");
    options->CaptureOptions::addTo(*command);
    command->add_option("--step", options->step, "Only this step")->type_name("N");
    addChoiceOption(*command, "--by", options->by, kOperatorGroupingNames,
                    "What a row is; the default is an operator with its shapes");
    options->PeakOptions::addTo(*command);
    command->add_option("--top", options->top, "How many rows a table lists; the default is 20. JSON and CSV have all")
        ->type_name("N");
    options->addWithMarkdownTo(*command);
    command->callback([options] {
        const Peaks peaks = options->peaks();
        const std::shared_ptr<const RuleSet> rules = openRules(options->rules).set;
        const std::shared_ptr<const Capture> capture = options->load();
        if (std::ranges::none_of(capture->ranks, infoOf(Metric::GpuTime).isRecorded))
            throw Error(capture->name
                        + ": it has no GPU work. Profile with ProfilerActivity.CUDA, or run ringfire-cli summary for "
                          "where the CPU's time goes");
        options->metric = infoOf(Metric::GpuTime).name;
        const SceneRequest request = options->select(capture);
        const Progress progress;
        const auto listing =
            std::make_shared<const OperatorListing>(withDeclaredKernels(capture, rules.get(), progress), request.filter,
                                                    operatorGroupingNamed(options->by), peaks, progress);
        if (options->csv) {
            for (const std::string& note : operatorNotes(*listing))
                warn(printable(note));
        }
        options->printReport(operatorReport(listing, options->top));
    });
}

} // namespace ringfire::cli
