#include "app/cli/command.h"
#include "core/report/html/html_report.h"

namespace ringfire::cli {
namespace {

struct ReportOptions : CaptureOptions, PeakOptions {
    std::string output;
    std::vector<std::string> baseline;
    std::optional<std::size_t> baselineCapture;
};

/// The rank, the step and the other choices hold for both sides, as in a diff.
DiffRequest diffWithBaseline(const ReportOptions& options, const SceneRequest& candidate)
{
    CaptureOptions side = options;
    side.paths = options.baseline;
    side.capture = options.baselineCapture;
    side.takesLogsAlone = false;
    const SceneRequest base = side.select(side.load());
    DiffRequest diff{.sides = {{base.capture, base.filter}, {candidate.capture, candidate.filter}},
                     .rules = candidate.rules};
    const bool namesMetric = !options.metric.empty() || !options.memory.impliedMetric().empty();
    diff.metric = chooseSharedMetric(diff.sides, namesMetric ? std::optional(candidate.metric) : std::nullopt);
    return diff;
}

} // namespace

void addReport(CLI::App& app)
{
    const auto options = std::make_shared<ReportOptions>();
    CLI::App* command =
        app.add_subcommand("report", "Write the findings, a flame graph and the tables as one HTML file");
    command->footer("Examples:\n  ringfire-cli report traces/ -o report.html\n"
                    "  ringfire-cli report after/ --baseline before/ -o report.html");
    options->takesLogsAlone = true;
    options->CaptureOptions::addTo(*command);
    command->add_option("-o,--output", options->output, "The file to write, or - to print it")
        ->required()
        ->type_name("OUT");
    options->addMetricTo(*command);
    CLI::Option* baseline =
        command->add_option("--baseline", options->baseline, "Also compare with this earlier capture")
            ->allow_extra_args(false)
            ->type_name("PATH");
    command->add_option("--baseline-capture", options->baselineCapture, "As --capture, for the baseline")
        ->needs(baseline)
        ->type_name("N");
    options->PeakOptions::addTo(*command);
    command->callback([options] {
        std::vector<std::string> inputs = options->paths;
        inputs.insert(inputs.end(), options->baseline.begin(), options->baseline.end());
        checkOutputOption(options->output, inputs);
        HtmlReportRequest request{.peaks = options->peaks()};
        request.shown = options->open();
        if (!options->baseline.empty())
            request.diff = diffWithBaseline(*options, request.shown);
        Progress progress;
        writeCheckedOutput(options->output, writeHtmlReport(request, progress));
    });
}

} // namespace ringfire::cli
