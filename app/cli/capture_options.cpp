// The options that choose a capture and a part of it, and the loading of what they choose.

#include "app/cli/command.h"

#include "core/base/text.h"
#include "core/model/logs/job_log.h"

#include <fmt/core.h>

#include <cmath>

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
    throw Error(fmt::format("{}: it has no {}, only {}. To get it, {}", capture.name, name, join(recorded, ", "),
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

/// Seconds, as in "1.5s" or "20ms".
std::optional<double> parseSeconds(std::string_view text)
{
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    const std::string_view unit(end, text.data() + text.size());
    if (error != std::errc() || (unit != "s" && unit != "ms") || !(number >= 0))
        return std::nullopt;
    return unit == "s" ? number : number / 1000;
}

Moment chooseMoment(const DeviceMemory& device, const std::string& text)
{
    if (text == "peak")
        return device.peak;
    if (text == "end")
        return device.lastMoment();
    if (text == "oom") {
        if (device.ooms.empty())
            throw Error("the history of this rank and device holds no OOM");
        return device.ooms.back().moment;
    }
    if (const std::optional<Moment> moment = parseInteger<Moment>(text)) {
        if (*moment > device.lastMoment())
            throw Error("the history has only " + formatCount(device.lastMoment(), "event"));
        return *moment;
    }
    if (device.times.empty())
        throw Error("the history has no times. Give --at the number of an event");
    const double time = *parseSeconds(text) * 1e9;
    const Nanos length = device.times.back() - device.times[0];
    if (time > static_cast<double>(length))
        throw Error("the history lasts only " + formatTime(length));
    return device.momentAt(device.times[0] + std::llround(time));
}

CLI::Validator sensiblePeak()
{
    const auto check = [](const std::string& text) {
        return isSensiblePeak(parseReal(text).value_or(0)) ? "" : "must be a number from 0.001 to 1e9";
    };
    return {check, ""};
}

} // namespace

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
    addPathsOption(command, paths, "Files, folders, archives or packs, here or at HOST:PATH; - is standard input");
    addRulesOption(command, rules);
    command.add_option("--rank", rank, "One rank, instead of the sum of all")->type_name("N");
    command
        .add_option("--capture", capture, "Which job or recording to open, counted from 1, if the paths hold several")
        ->type_name("N");
    addReadOptions(command, reading);
}

void CaptureOptions::addMetricTo(CLI::App& command)
{
    std::vector<std::string_view> names;
    for (const MetricInfo& info : allMetrics())
        names.emplace_back(info.name);
    addChoiceOption(command, "--metric", metric, names,
                    "What to measure; the default is the first that the capture has");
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

std::string MemoryOptions::impliedMetric() const
{
    if (!at.empty())
        return "live-bytes";
    return device.empty() ? "" : "peak-bytes";
}

void MemoryOptions::addTo(CLI::App& command)
{
    const auto checkDevice = [](const std::string& text) {
        return text == "cpu" || parseInteger<int>(text) >= kCpuDevice ? "" : "give a number, or cpu";
    };
    const auto checkMoment = [](const std::string& text) {
        const bool known =
            text == "peak" || text == "end" || text == "oom" || parseInteger<Moment>(text) || parseSeconds(text);
        return known ? "" : "give peak, end, oom, the number of an event, or a time such as 1.5s or 20ms";
    };
    command
        .add_option("--device", device,
                    "Which device: a GPU number, or cpu. The default is one that ran out, or the fullest")
        ->check(checkDevice)
        ->type_name("N");
    command
        .add_option("--at", at,
                    "List what is live at this moment: peak, end, oom, the number of an event, or a time such as 1.5s")
        ->check(checkMoment)
        ->type_name("MOMENT");
}

void MemoryOptions::applyTo(SceneRequest& request) const
{
    const Capture& capture = *request.capture;
    Filter& filter = request.filter;
    try {
        if (!device.empty()) {
            if (infoOf(request.metric).unit != Unit::Size)
                throw Error("--device goes with a metric in bytes, such as --metric peak-bytes");
            filter.device = parseInteger<int>(device).value_or(kCpuDevice);
            const std::vector<int> known = deviceNumbers(capture, filter.rank);
            std::vector<std::string> labels;
            std::ranges::transform(known, std::back_inserter(labels), deviceLabel);
            if (std::ranges::count(known, *filter.device) == 0)
                throw Error(
                    fmt::format("it has no memory on {}, only on {}", deviceLabel(*filter.device), join(labels, ", ")));
        }
        if (at.empty())
            return;
        if (request.metric != Metric::LiveBytes)
            throw Error("--at goes with --metric live-bytes");
        if (!filter.rank && capture.ranks.size() > 1)
            throw Error("each rank has its own memory history, so --at needs --rank");
        filter.moment = chooseMoment(*capture.ranks[filter.rank.value_or(0)].memory.device(filter.device), at);
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", capture.name, error.what()));
    }
}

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

} // namespace ringfire::cli
