#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/report/memory_report.h"

#include <fmt/core.h>

#include <cmath>

namespace ringfire::cli {
namespace {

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
            throw Error("the history holds no OOM");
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
        throw Error("the history lasts only " + formatWeight(length, Unit::Time));
    return device.momentAt(device.times[0] + std::llround(time));
}

} // namespace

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
    command->add_option("--by", options->by, "How to group what is live; the default is line")
        ->check(CLI::IsMember(std::vector<std::string>(kLiveGroupingNames.begin(), kLiveGroupingNames.end())))
        ->type_name("");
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
