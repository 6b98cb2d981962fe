#include "app/cli/command.h"
#include "core/report/steps_report.h"

namespace ringfire::cli {

void addSteps(CLI::App& app)
{
    struct Options : CaptureOptions, OutputForm {
        std::size_t top = 40;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("steps", "Each step's time, phase, batch, GPU work and host gap");
    command->footer("Example:\n  ringfire-cli steps decode.json.gz --graphs capture_traces/");
    options->CaptureOptions::addTo(*command);
    command->remove_option(command->get_option("--rules"));
    command->get_option("--rank")->description("One rank, instead of all");
    command->add_option("--top", options->top, "How many steps the table lists, slow ones first; the default is 40")
        ->type_name("N");
    options->OutputForm::addTo(*command);
    command->callback([options] {
        const SceneRequest request = options->select(options->load());
        const auto listing = std::make_shared<const StepListing>(request.capture, request.filter.rank, Progress());
        options->printReport(stepsReport(listing, options->top));
    });
}

} // namespace ringfire::cli
