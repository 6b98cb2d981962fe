#include "app/cli/command.h"
#include "core/analysis/metrics/declared_communication.h"
#include "core/base/text.h"
#include "core/report/operator_report.h"

namespace ringfire::cli {
namespace {

CLI::Validator sensiblePeak()
{
    const auto check = [](const std::string& text) {
        double value = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        return end == text.data() + text.size() && isSensiblePeak(value) ? "" : "must be a number from 0.001 to 1e9";
    };
    return {check, ""};
}

} // namespace

void PeakOptions::addTo(CLI::App& command)
{
    command.add_option("--peak-tflops", teraflops, "The GPU's peak TFLOP/s, used for every precision")
        ->check(sensiblePeak())
        ->type_name("X");
    command.add_option("--peak-gb-s", gigabytesPerSecond, "The GPU's peak memory bandwidth in GB/s")
        ->check(sensiblePeak())
        ->type_name("X");
    command.add_option("--peaks", file, "A TOML file with the peaks of more GPUs")->type_name("FILE");
}

Peaks PeakOptions::peaks() const
{
    Peaks all = installedPeaks();
    if (file)
        all.addFile(*file);
    all.teraflops = teraflops;
    all.gigabytesPerSecond = gigabytesPerSecond;
    return all;
}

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
    command->add_option("--by", options->by, "What a row is; the default is an operator with its shapes")
        ->check(CLI::IsMember(std::vector<std::string>(kOperatorGroupingNames.begin(), kOperatorGroupingNames.end())))
        ->type_name("");
    options->PeakOptions::addTo(*command);
    command->add_option("--top", options->top, "How many rows a table lists; the default is 20. JSON and CSV have all")
        ->type_name("N");
    options->OutputForm::addTo(*command);
    options->addMarkdownTo(*command, "Print Markdown tables");
    command->callback([options] {
        const Peaks peaks = options->peaks();
        options->metric = infoOf(Metric::GpuTime).name;
        const SceneRequest request = options->open();
        const Progress progress;
        const auto listing = std::make_shared<const OperatorListing>(
            withDeclaredKernels(request.capture, request.rules.get(), progress), request.filter,
            operatorGroupingNamed(options->by), peaks, progress);
        if (options->csv) {
            for (const std::string& note : operatorNotes(*listing))
                warn(printable(note));
        }
        options->printReport(operatorReport(listing, options->top));
    });
}

} // namespace ringfire::cli
