#include "app/cli/command.h"
#include "core/report/memory_report.h"

namespace ringfire::cli {

void addMemory(CLI::App& app)
{
    struct Options : CaptureOptions, OutputForm {
        std::string by = "line";
        std::optional<std::size_t> top;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("memory", "What holds memory at the peak, with OOMs and leaks");
    command->footer("Example:\n  ringfire-cli memory snapshot.pickle --at oom");
    options->CaptureOptions::addTo(*command);
    options->memory.addTo(*command);
    addChoiceOption(*command, "--by", options->by, kLiveGroupingNames,
                    "How to group what is live; the default is line");
    command
        ->add_option("--top", options->top, "How many groups to list; the default is 15, or all with --json and --csv")
        ->type_name("N");
    options->OutputForm::addTo(*command);
    command->callback([options] {
        constexpr std::size_t kTableRows = 15;
        if (options->memory.at.empty())
            options->metric = infoOf(Metric::PeakBytes).name;
        const auto grouping =
            toId<LiveGrouping>(std::ranges::find(kLiveGroupingNames, options->by) - kLiveGroupingNames.begin());
        const std::size_t rows = options->top.value_or(options->json || options->csv ? SIZE_MAX : kTableRows);
        options->printReport(memoryReport(options->open(), grouping, rows, Progress()));
    });
}

} // namespace ringfire::cli
