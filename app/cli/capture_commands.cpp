#include "app/cli/command.h"
#include "core/analysis/flame/view_request.h"
#include "core/analysis/job/digesters.h"
#include "core/report/explanation.h"
#include "core/report/flame_export.h"
#include "core/report/summary.h"

namespace ringfire::cli {
namespace {

constexpr std::array<std::string_view, 2> kThemeChoices{"light", "dark"};

OutputFormat flameFormatFor(const std::string& path)
{
    if (path.ends_with(".svg"))
        return OutputFormat::Other;
    return path.ends_with(".json") ? OutputFormat::Speedscope : OutputFormat::Folded;
}

} // namespace

void addSummary(CLI::App& app)
{
    struct Options : CaptureOptions, OutputForm {};
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("summary", "Totals by domain and by rule, and the heaviest frames");
    command->footer("Example:\n  ringfire-cli summary traces/ --rank 3 --metric cpu-time");
    options->CaptureOptions::addTo(*command);
    options->addMetricTo(*command);
    options->OutputForm::addTo(*command);
    command->callback([options] {
        const MemoryOptions& memory = options->memory;
        const bool impliesBytes = options->metric.empty() && (!memory.at.empty() || !memory.device.empty());
        const std::shared_ptr<const RuleSet> rules = openRules(options->rules).set;
        SummaryDigester digester(impliesBytes ? Metric::PeakBytes : metricNamed(options->metric),
                                 {{}, options->thread, options->step}, declarationsOf(rules.get()));
        SceneRequest request = options->select(options->load(std::bind_front(&SummaryDigester::digest, &digester)));
        request.rules = rules;
        options->printReport(summaryReport(std::make_shared<const Scene>(buildScene(request, Progress()))));
    });
}

void addExplain(CLI::App& app)
{
    struct Options : OutputForm {
        std::string stack;
        std::string rules{kDefaultRules};
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = app.add_subcommand("explain", "Which rule gives a stack its domain, and why");
    command->footer("Example:\n  ringfire-cli explain 'train;backward (torch/_tensor.py:12);c10d::allreduce_'");
    command->add_option("STACK", options->stack, "Frames from the root inwards, with semicolons between")
        ->required()
        ->type_name("");
    addRulesOption(*command, options->rules);
    options->addTo(*command);
    command->callback(
        [options] { options->printReport(explanationReport(options->stack, openRules(options->rules).set)); });
}

void addFlame(CLI::App& app)
{
    struct Options : CaptureOptions {
        std::string output;
        std::optional<std::string> domain;
        std::string theme = "light";
        bool bottomUp = false;
        bool modules = false;
        bool myCode = false;
        StackOptions stacks;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command =
        app.add_subcommand("flame", "Write a flame graph as SVG, folded stacks or a speedscope profile");
    command->footer("Example:\n  ringfire-cli flame traces/ -o step.svg");
    options->addTo(*command);
    options->addMetricTo(*command);
    const auto checkEnding = [](const std::string& path) -> std::string {
        const bool known = path.ends_with(".svg") || path.ends_with(".folded") || path.ends_with(".speedscope.json")
            || path == kStandardStream;
        return known ? "" : "the name must end in .svg, .folded or .speedscope.json";
    };
    command
        ->add_option("-o,--output", options->output,
                     "A name that ends in .svg, .folded or .speedscope.json, or - to print folded stacks")
        ->required()
        ->check(checkEnding)
        ->type_name("OUT");
    command->add_option("--domain", options->domain, "Only the stacks of one domain")->type_name("NAME");
    command->add_flag("--bottom-up", options->bottomUp, "In an SVG, put the innermost frames on top");
    CLI::Option* modules =
        command->add_flag("--modules", options->modules, "In an SVG, show only modules, operators and kernels");
    command->add_flag("--my-code", options->myCode, "In an SVG, hide libraries and the interpreter")->excludes(modules);
    command->add_flag("--by-layer", options->stacks.backwardByLayer,
                      "Put backward work under the modules of its forward pass");
    command->add_flag("--split-wait", options->stacks.splitWait, "Show each collective's wait apart from its transfer");
    addChoiceOption(*command, "--theme", options->theme, kThemeChoices, "The colours of an SVG");
    command->callback([options] {
        const OutputFormat format = flameFormatFor(options->output);
        checkOutputOption(options->output, options->paths, format);
        SceneRequest request = options->open();
        request.flame.direction = options->bottomUp ? Direction::BottomUp : Direction::TopDown;
        if (options->modules || options->myCode)
            request.flame.frames = options->modules ? FrameView::Modules : FrameView::MyCode;
        if (const auto why = whyNoFrameView(*request.capture, request.metric, request.flame.frames); !why.empty())
            throw Error(std::string(why));
        request.stacks = options->stacks;
        request.isolatedDomain = options->domain;
        checkDomain(*request.rules, options->domain);
        const Scene scene = buildScene(request, Progress());
        if (scene.flame->stackCount() == 0)
            warn("nothing was recorded in this part of the capture, so the graph is empty");
        const Theme theme = options->theme == "dark" ? Theme::Dark : Theme::Light;
        if (options->output == kStandardStream)
            writeFolded(scene, print);
        else if (format == OutputFormat::Other)
            writeCheckedOutput(options->output, flameSvg(scene, theme));
        else
            exportStacks(scene, format, options->output);
    });
}

} // namespace ringfire::cli
