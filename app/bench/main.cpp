#include "core/base/text.h"
#include "core/bench/backends.h"
#include "core/bench/launcher.h"
#include "core/io/source.h"
#include "core/load/output_file.h"
#include "core/model/run_file.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <unistd.h>

using namespace ringfire;
using namespace ringfire::bench;

namespace {

struct Options {
    Plan plan;
    std::string device = "auto";
    std::string kinds = "all_reduce";
    std::string types = "float";
    std::string first;
    std::string last;
    int factor = Sweep().factor;
    std::string planFile;
    std::string output;
    std::string meet;
    int gpusPerProcess = 1;
    bool probe = false;
    bool json = false;
};

std::string listOf(const auto& names)
{
    return join({names.begin(), names.end()}, ", ");
}

void declare(CLI::App& app, Options& options)
{
    Plan& plan = options.plan;
    app.set_version_flag("--version", "ringfire-bench " RINGFIRE_VERSION);
    app.add_option("--device", options.device, "auto, cuda (NCCL) or cpu (Gloo)")->type_name("KIND");
    app.add_option("--ranks", plan.ranks, "Processes to start; by default one for each GPU, or 2 on CPUs")
        ->type_name("N");
    auto* planFile =
        app.add_option("--plan", options.planFile, "Measure what a plan file lists")->type_name("PLAN.json");
    for (CLI::Option* option : {
             app.add_option("--op", options.kinds, "all, or any of " + listOf(kCollectiveNames))->type_name("KIND,..."),
             app.add_option("-d,--datatype", options.types, "all, or any of " + listOf(kDataTypeNames))
                 ->type_name("TYPE,..."),
             app.add_option("-b,--minbytes", options.first, "The first size; K, M and G are powers of 1024 (1K)")
                 ->type_name("SIZE"),
             app.add_option("-e,--maxbytes", options.last, "The last size (32M)")->type_name("SIZE"),
             app.add_option("-f,--stepfactor", options.factor, "From one size to the next (2)")->type_name("N"),
         })
        option->excludes(planFile);
    app.add_option("-n,--iters", plan.iterations, "Timed calls of each size (20)")->type_name("N");
    app.add_option("-w,--warmup_iters", plan.warmup, "Calls before those (5)")->type_name("N");
    app.add_option("-G,--cudagraph", plan.replays, "Replays of each graph; 0 for none (10 on GPUs, 0 on CPUs)")
        ->type_name("N");
    app.add_option("-g,--ngpus", options.gpusPerProcess, "GPUs of one process, which must be 1")->type_name("N");
    app.add_option("--per-graph", plan.perGraph, "Collectives in a graph; by default as -n")->type_name("N");
    app.add_option("--concurrent", plan.concurrent, "Communicators that run at once (1)")->type_name("N");
    app.add_option("--timeout", plan.timeoutSeconds, "How long one collective may take (60)")->type_name("SECONDS");
    app.add_flag("--overhead", plan.overhead, "Measure what tracing costs, on GPUs");
    app.add_flag("--stamps-in-line", plan.stampsInLine, "Keep every stamp on the collectives' own stream");
    app.add_flag("--share-gpus", plan.shareGpus, "Let ranks share GPUs, to check results; the times mean nothing");
    app.add_option("--meet", options.meet,
                   "Under mpirun, srun or torchrun: a folder that all nodes share; by default beside the run file")
        ->type_name("FOLDER");
    app.add_option("-o,--output", options.output, "The run file to write")->type_name("RUN.json");
    auto* probe =
        app.add_flag("--probe", options.probe, "List the backends and devices that work, and why others do not");
    app.add_flag("--json", options.json, "With --probe, print JSON")->needs(probe);
    app.footer("Exit status: 0 done, 1 failed or stopped, 2 wrong usage, 3 a result was wrong.\n\n"
               "Example:\n  ringfire-bench --op all_reduce,all_gather -b 8K -e 1G -f 4 -G 20 -o run.json");
}

template <typename Enum>
std::vector<Enum> parseNames(std::string_view flag, std::string_view text, const auto& names)
{
    std::vector<Enum> values;
    for (const std::string_view name : text == "all" ? std::vector(names.begin(), names.end()) : split(text, ',')) {
        const auto* found = std::ranges::find(names, trimmed(name));
        if (found == names.end())
            throw Error(fmt::format("{} has \"{}\", and takes {}", flag, printable(name), listOf(names)));
        values.push_back(static_cast<Enum>(found - names.begin()));
    }
    if (values.empty())
        throw Error(fmt::format("{} takes {}", flag, listOf(names)));
    return values;
}

Sweep sweepOf(const Options& options)
{
    const auto size = [](std::string_view flag, const std::string& text) {
        const auto bytes = text.empty() ? std::nullopt : parseSize(text);
        if (!bytes && !text.empty())
            throw Error(
                fmt::format("{} is \"{}\", and must be a size of up to 1T, such as 64K", flag, printable(text)));
        return bytes;
    };
    Sweep sweep{parseNames<CollectiveKind>("--op", options.kinds, kCollectiveNames),
                parseNames<DataType>("-d", options.types, kDataTypeNames)};
    const auto last = size("-e", options.last);
    sweep.first = size("-b", options.first).value_or(std::min(sweep.first, last.value_or(sweep.first)));
    sweep.last = last.value_or(std::max(sweep.last, sweep.first));
    sweep.factor = options.factor;
    return sweep;
}

/// Slips of those who are used to nccl-tests, and one that would lose a plan.
void checkHabits(const Options& options)
{
    constexpr std::array<std::string_view, 7> kReductions{"sum", "prod", "min", "max", "avg", "mulsum", "all"};
    if (std::ranges::count(kReductions, options.output) > 0)
        throw Error("-o names the run file here, and every reduction is a sum");
    if (options.gpusPerProcess != 1)
        throw Error(
            fmt::format("a process has one GPU here. Use --ranks {0} instead of -g {0}", options.gpusPerProcess));
    if (std::error_code ignored; std::filesystem::equivalent(options.planFile, options.output, ignored))
        throw Error("-o names the plan itself. Write the run to another file");
    if (options.output == kStandardStream)
        throw Error("-o needs a file here, since standard output has the table");
}

int printProbes(bool asJson)
{
    auto all = nlohmann::ordered_json::array();
    for (const DeviceKind device : {DeviceKind::Cuda, DeviceKind::Cpu}) {
        const Probe found = probe(device);
        const std::string_view name = kDeviceNames[static_cast<std::size_t>(device)];
        const auto text = [](const std::string& value) {
            return value.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(value);
        };
        all.push_back({{"device", name},
                       {"backend", found.backend},
                       {"version", text(found.version)},
                       {"devices", found.devices},
                       {"fault", text(found.fault)}});
        if (asJson)
            continue;
        fmt::print("{}: {}{}{} {}\n", name, found.backend, found.version.empty() ? "" : " ", found.version,
                   found.fault.empty() ? "works" : "cannot run: " + found.fault);
        for (const std::string& each : found.devices)
            fmt::print("  {}\n", each);
    }
    if (asJson)
        fmt::print("{}\n", nlohmann::ordered_json{{"backends", all}}.dump(2));
    return 0;
}

int runBench(int argc, char** argv)
{
    if (const auto place = findPlacement(); place && !place->rendezvous.empty())
        return runLaunchedRank(*place);
    Options options;
    CLI::App app("Times collectives on GPUs with NCCL, eagerly and under CUDA graph capture, or on CPUs with Gloo.",
                 "ringfire-bench");
    declare(app, options);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    if (options.probe)
        return printProbes(options.json);
    if (!options.planFile.empty()) {
        // Flags override the file.
        options.plan = readPlanFile(options.planFile);
        options.device = kDeviceNames[static_cast<std::size_t>(options.plan.device)];
        app.parse(argc, argv);
    }
    Plan& plan = options.plan;
    try {
        const auto devices = parseNames<DeviceKind>("--device", options.device, kDeviceNames);
        if (devices.size() > 1)
            throw Error("--device takes one of " + listOf(kDeviceNames));
        plan.device = devices[0];
        checkHabits(options);
        if (options.planFile.empty() && !plan.overhead)
            plan.items = sweepOf(options).items();
        plan.check();
    } catch (const Error& error) {
        fmt::print(stderr, "ringfire-bench: {}.\n", error.what());
        return 2;
    }
    // One task of srun that asks for several ranks wants them started here.
    const auto place = findPlacement();
    // Every rank checks, so that none waits for another that has refused.
    if (std::error_code absent; std::filesystem::is_regular_file(options.output, absent))
        checkOutput(options.output, OutputFormat::Run);
    if (!place || (place->ranks == 1 && plan.ranks > 1))
        return launchRanks(plan, options.output);
    return runJoiningRank(plan, *place, options.meet.empty() ? options.output + kOwnRendezvousSuffix : options.meet,
                          options.output);
}

} // namespace

int main(int argc, char** argv)
{
    int status = 1;
    try {
        status = runBench(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "ringfire-bench: %s.\n", error.what());
    }
    std::fflush(nullptr);
    _exit(status);
}
