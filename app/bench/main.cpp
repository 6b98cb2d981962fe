#include "app/bench/options.h"
#include "core/bench/backends.h"
#include "core/bench/launch/launcher.h"
#include "core/bench/signals.h"
#include "core/load/output_file.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <unistd.h>

using namespace ringfire;
using namespace ringfire::bench;

namespace {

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
    if (const auto place = std::getenv(kJobVariable) ? findPlacement() : std::nullopt;
        place && place->launcher == Placement::Launcher::Own)
        return runLaunchedRank(*place);
    const BenchRequest request = parseBenchCommand(argc, argv);
    if (request.status)
        return *request.status;
    if (request.probe)
        return printProbes(request.json);
    const auto place = findPlacement();
    if (place && place->ranks > 1 && request.gpusPerProcess > 1) {
        fmt::print(stderr,
                   "ringfire-bench: a process has one GPU here. Drop -g and -t, and have the launcher start {} "
                   "times as many.\n",
                   request.gpusPerProcess);
        return 2;
    }
    const auto checkRunFile = [&] {
        if (std::error_code absent; std::filesystem::is_regular_file(request.output, absent))
            checkOutput(request.output, OutputFormat::Run);
        else if (!request.output.empty())
            checkWritable(request.output);
    };
    // A script may well end before the ranks that it started, and so may a shell in a step of one task.
    const bool isLoneTask = place && place->ranks == 1 && place->launcher == Placement::Launcher::Slurm;
    if (place && place->launcher != Placement::Launcher::Script && !isLoneTask)
        followLauncher(place->rankVariable);
    const bool startsOwnRanks = !place || isLoneTask || (place->ranks == 1 && request.plan.ranks > 1);
    if (!startsOwnRanks)
        return runJoiningRank(request.plan, *place, request.meeting, request.output, checkRunFile);
    checkRunFile();
    return launchRanks(request.plan, request.output, place.has_value());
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
