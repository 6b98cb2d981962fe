#include "app/cli/command.h"

#include "core/base/memory_guard.h"
#include "core/base/text.h"
#include "core/model/logs/job_log.h"
#include "core/remote/remote_copy.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <future>

namespace ringfire::cli {
namespace {

std::size_t fileCountOf(const Capture& capture)
{
    return capture.holdsOnlyLogs() ? capture.log->files.size() : capture.ranks.size();
}

std::shared_ptr<const Capture> chooseCapture(const Loaded& loaded, std::optional<std::size_t> wanted)
{
    const std::vector<std::shared_ptr<const Capture>>& captures = loaded.captures;
    std::string list;
    for (std::size_t i = 0; i < captures.size(); ++i)
        list +=
            fmt::format("\n  {}  {} ({})", i + 1, captures[i]->name, formatCount(fileCountOf(*captures[i]), "file"));
    if (wanted && (*wanted == 0 || *wanted > captures.size()))
        throw Error(fmt::format("there is no capture {}. The paths hold:{}", *wanted, list));
    if (!wanted && captures.size() > 1)
        warn(fmt::format("the paths hold {} captures, which are never summed. This is {}; --capture N picks another:{}",
                         captures.size(),
                         loaded.richest == 0 ? "the first"
                                             : fmt::format("number {}, which holds the most", loaded.richest + 1),
                         list));
    return captures[wanted ? *wanted - 1 : loaded.richest];
}

std::size_t chooseRank(const Capture& capture, int number)
{
    std::vector<std::string> labels;
    for (const Rank& rank : capture.ranks) {
        if (rank.number == number)
            return labels.size();
        labels.push_back(rank.number ? std::to_string(*rank.number) : "one file of unknown rank");
    }
    throw Error(fmt::format("{}: there is no rank {}. It has: {}", capture.name, number, join(labels, ", ")));
}

Metric chooseMetric(const Capture& capture, std::optional<std::size_t> rank, const std::string& name)
{
    std::vector<std::string> recorded;
    for (const Metric metric : metricsOf(capture)) {
        if (rank && !infoOf(metric).isRecorded(capture.ranks[*rank]))
            continue;
        if (name.empty() || name == infoOf(metric).name)
            return metric;
        recorded.emplace_back(infoOf(metric).name);
    }
    if (recorded.empty())
        throw Error(fmt::format("{}: {} recorded nothing for any metric. Choose another rank, or leave out --rank",
                                capture.name, capture.ranks.at(rank.value_or(0)).label()));
    throw Error(fmt::format("{}: it has no {}, only {}. To get it, {}", capture.name, name, join(recorded, " and "),
                            infoOf(*metricNamed(name)).howToRecord));
}

void checkFilter(const SceneRequest& request)
{
    const auto refuse = [&](std::string_view what, const std::string& wanted, const std::vector<std::string>& known) {
        if (std::ranges::count(known, wanted) == 0) {
            throw Error(fmt::format("{}: there is no {} \"{}\". It has: {}", request.capture->name, what,
                                    printable(wanted), known.empty() ? "none" : elideMiddle(join(known, ", "), 400)));
        }
    };
    if (request.filter.track)
        refuse("thread or stream", *request.filter.track, trackLabels(*request.capture, request.metric));
    if (request.filter.step) {
        std::vector<std::string> steps;
        for (const std::int64_t step : stepNumbers(*request.capture))
            steps.push_back(std::to_string(step));
        refuse("step", std::to_string(*request.filter.step), steps);
    }
}

} // namespace

void OutputForm::addTo(CLI::App& command)
{
    CLI::Option* asJson = command.add_flag("--json", json, "Print one JSON document");
    command.add_flag("--csv", csv, "Print comma-separated rows")->excludes(asJson);
}

void OutputForm::addMarkdownTo(CLI::App& command, const std::string& help)
{
    command.add_flag("--markdown", markdown, help)->excludes("--json")->excludes("--csv");
}

Form OutputForm::form() const
{
    if (json)
        return Form::Json;
    if (csv)
        return Form::Csv;
    return markdown ? Form::Markdown : Form::Text;
}

void OutputForm::printReport(const Report& report) const
{
    print(writeReport(report, form()));
}

CLI::Validator finiteAmount()
{
    const auto check = [](const std::string& text) {
        double value = -1;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        return end == text.data() + text.size() && value >= 0 && value <= 1e9 ? "" : "must be a number from 0 up";
    };
    return {check, ""};
}

void checkDomain(const RuleSet& rules, const std::optional<std::string>& domain)
{
    if (domain && std::ranges::count(rules.domainNames(), *domain) == 0)
        throw Error("the rules have no such domain. They have " + join(rules.domainNames(), ", "));
}

void addRulesOption(CLI::App& command, std::string& rules)
{
    command.add_option("--rules", rules, "pytorch (the default), kernels, mosaic, or a rule file")->type_name("SET");
}

void addReadOptions(CLI::App& command, ReadChoices& choices)
{
    const auto setGraphs = [&choices](const std::vector<std::string>& paths) {
        choices.graphs.assign(paths.begin(), paths.end());
    };
    command
        .add_option_function<std::vector<std::string>>("--graphs", setGraphs,
                                                       "A trace recorded while the CUDA graphs were captured, or a "
                                                       "folder of such traces; it gives their kernels stacks")
        ->allow_extra_args(false)
        ->type_name("TRACE");
    command.add_option("--step-frame", choices.stepFrame, "Start a step at each call of this function or annotation")
        ->type_name("NAME");
}

void CaptureOptions::addTo(CLI::App& command)
{
    command.add_option("PATH", paths, "Files, folders, archives or packs, here or at HOST:PATH; - is standard input")
        ->required()
        ->type_name("");
    addRulesOption(command, rules);
    command.add_option("--rank", rank, "One rank, instead of the sum of all")->type_name("N");
    command
        .add_option("--capture", capture, "Which job or recording to open, counted from 1, if the paths hold several")
        ->type_name("N");
    addReadOptions(command, reading);
}

void CaptureOptions::addMetricTo(CLI::App& command)
{
    std::vector<std::string> names;
    for (const MetricInfo& info : allMetrics())
        names.emplace_back(info.name);
    command.add_option("--metric", metric, "What to measure; the default is the first that the capture has")
        ->check(CLI::IsMember(names))
        ->type_name("");
    command.add_option("--step", step, "Only this step")->type_name("N");
    command.add_option("--thread", thread, R"(One thread or stream, such as "main thread" or "stream 7")")
        ->type_name("NAME");
    memory.addTo(command);
}

SceneRequest CaptureOptions::open() const
{
    auto set = openRules(rules).set;
    SceneRequest request = select(load());
    request.rules = std::move(set);
    return request;
}

std::shared_ptr<const Capture> CaptureOptions::load(const FileDigester& digest) const
{
    auto loaded = chooseCapture(loadAll(paths, digest, reading), capture);
    if (loaded->holdsOnlyLogs() && !takesLogsAlone)
        throw Error(fmt::format("{}: logs hold no stacks or times. Use ringfire-cli advise or, for a recorded run of "
                                "collectives, runs or compare",
                                loaded->name));
    const auto hasStepFrame = [](const Rank& own) { return own.stepSource == StepSource::NamedFrame; };
    const bool namesProfiler =
        reading.stepFrame == kStepFrame && std::ranges::any_of(loaded->ranks, &Rank::hasProfilerSteps);
    if (!reading.stepFrame.empty() && !namesProfiler && std::ranges::none_of(loaded->ranks, hasStepFrame))
        throw Error(
            fmt::format("{}: no thread has a frame named \"{}\". Give --step-frame the name of a function or an "
                        "annotation, as the flame graph shows it",
                        loaded->name, printable(reading.stepFrame)));
    printProblems(*loaded);
    return loaded;
}

SceneRequest CaptureOptions::select(std::shared_ptr<const Capture> loaded) const
{
    SceneRequest request;
    request.capture = std::move(loaded);
    if (rank)
        request.filter.rank = chooseRank(*request.capture, *rank);
    request.filter.track = thread;
    request.filter.step = step;
    request.metric =
        chooseMetric(*request.capture, request.filter.rank, metric.empty() ? memory.impliedMetric() : metric);
    memory.applyTo(request);
    checkFilter(request);
    return request;
}

void runWithProgress(ProgressForm form, const std::function<void(Progress&)>& work)
{
    Progress progress;
    auto working = std::async(std::launch::async | std::launch::deferred, [&] {
        const MemoryGuard guard;
        work(progress);
    });
    const bool isWatched = form == ProgressForm::Lines || isatty(STDERR_FILENO);
    bool hasOpenLine = false;
    while (isWatched && working.wait_for(std::chrono::milliseconds(250)) == std::future_status::timeout) {
        const std::uint64_t read = progress.bytesRead;
        const std::uint64_t total = progress.bytesTotal;
        if (form == ProgressForm::Lines) {
            // If the reader has gone, this ends the process.
            printAside(fmt::format("{}{} {}\n", kProgressWord, read, total));
        } else if (total > 0 || read > 0) {
            // Before there is anything to read, ssh may be asking for a password.
            printAside(fmt::format("\rReading {} of {}\x1b[K", formatWeight(read, Unit::Size),
                                   formatWeight(total, Unit::Size)));
            hasOpenLine = true;
        }
    }
    if (hasOpenLine)
        printAside("\r\x1b[K");
    working.get();
}

Loaded loadAll(const std::vector<std::string>& paths, const FileDigester& digest, const ReadChoices& choices)
{
    Loaded loaded;
    runWithProgress(ProgressForm::Terminal, [&](Progress& progress) {
        loaded = loadCaptures({paths.begin(), paths.end()}, progress, {usableCores()}, digest, choices);
    });
    std::vector<std::string> refusals;
    refusals.reserve(loaded.refusals.size());
    for (const Problem& refusal : loaded.refusals)
        refusals.push_back(printable(refusal.file + ": " + refusal.example));
    if (!refusals.empty())
        throw Error(join(refusals, "\n  "));
    return loaded;
}

void printProblems(const Capture& capture)
{
    for (const Problem& problem : capture.problems)
        printAside(fmt::format("{}: {}\n", isDamage(problem.kind) ? "warning" : "note", problem.message()));
}

void print(std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
    if (std::ferror(stdout) != 0)
        throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

void printAside(std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stderr);
}

void checkOutputOption(const std::string& output, const std::vector<std::string>& inputs, OutputFormat format)
{
    if (remotePathOf(output))
        warn(fmt::format("{} will be a local file: nothing is written to other hosts", printable(output)));
    if (output != kStandardStream)
        checkOutput(output, format, {inputs.begin(), inputs.end()});
}

void warn(std::string_view text)
{
    printAside(fmt::format("warning: {}\n", text));
}

} // namespace ringfire::cli
