#include "app/bench/options.h"

#include "app/help_format.h"
#include "core/base/text.h"
#include "core/bench/meet/folder_rendezvous.h"
#include "core/bench/stages.h"
#include "core/io/source.h"
#include "core/model/recording.h"
#include "core/model/run_file.h"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace ringfire::bench {
namespace {

/// A flag of nccl-tests for something that we do in one way only.
struct FixedFlag {
    const char* names;
    std::vector<std::string_view> accepted;
    const char* why; ///< no other value is
};

const std::vector<FixedFlag>& fixedFlags()
{
    static const std::vector<FixedFlag> flags{
        {"-p,--parallel_init", {"0", "1"}, "each rank makes its own communicator"},
        {"-I,--per_iter_timing", {"0", "1"}, "every call is traced"},
        {"-K,--per_iter_skip", {"0"}, "every call is traced"},
        {"-z,--blocking", {"0"}, "calls are timed back to back"},
        {"-y,--stream_null", {"0"}, "the default stream is never used"},
        {"-C,--report_cputime", {"0"}, "the time to enqueue is not measured"},
        {"-S,--report_timestamps", {"0"}, "only the run file has the time of day"},
        {"-M,--memory", {"0"}, "memory is not reported"},
        {"-u,--unalign", {"0"}, "buffers are always aligned"},
        {"-D,--device_implementation", {"0"}, "only NCCL's own kernels are measured"},
        {"-V,--device_cta_count", {}, "only NCCL's own kernels are measured"},
        {"-x,--cta_policy", {}, "NCCL_CTA_POLICY sets that"},
        {"-J,--output_file", {}, "the JSON of nccl-tests is not written. -o RUN.json writes a run file"},
    };
    return flags;
}

/// As they were typed. Those that are absent leave the plan as it is.
struct Flags {
    std::optional<std::string> device, split, algorithms, protocols, allocator;
    std::optional<int> registration, average;
    std::optional<double> timeout;
    std::string kinds;
    std::string types = "float";
    std::string first, last, step;
    std::optional<int> factor;
    std::string root = "0";
    std::vector<std::string> outputs;
    std::string planFile;
    std::string meet;
    int gpus = 1;
    int threads = 1;
    std::map<const FixedFlag*, std::optional<std::string>> fixed;
};

std::string listOf(const auto& names)
{
    return join({names.begin(), names.end()}, ", ");
}

void declareSweep(CLI::App& app, Flags& flags)
{
    auto* planFile = app.add_option("--plan", flags.planFile, "Measure what a plan file lists")->type_name("PLAN.json");
    for (CLI::Option* option : {
             app.add_option("--op", flags.kinds, "all, or any of " + listOf(kCollectiveNames))->type_name("KIND,..."),
             app.add_option("-d,--datatype", flags.types, "all, or any of " + listOf(kDataTypeNames))
                 ->type_name("TYPE,..."),
             app.add_option("-b,--minbytes", flags.first, "The first size; K, M and G are powers of 1024 (1K)")
                 ->type_name("SIZE"),
             app.add_option("-e,--maxbytes", flags.last, "The last size (32M)")->type_name("SIZE"),
             app.add_option("-f,--stepfactor", flags.factor, "Multiply each size by this to get the next (2)")
                 ->type_name("N"),
             app.add_option("-i,--stepbytes", flags.step, "Add this to each size instead; 1M with -f 1")
                 ->type_name("SIZE"),
             app.add_option("-r,--root", flags.root, "The root within a group, or all (0)")->type_name("RANK"),
         })
        option->excludes(planFile);
}

void declareMethod(CLI::App& app, Plan& plan, Flags& flags)
{
    app.add_option("-n,--iters", plan.iterations, "Timed calls of each size (20)")->type_name("N");
    app.add_option("-w,--warmup_iters", plan.warmup, "Untimed warm-up calls of each size (5)")->type_name("N");
    app.add_option("-G,--cudagraph", plan.replays, "Replays of each graph; 0 for none (10 on GPUs, 0 on CPUs)")
        ->type_name("N");
    app.add_option("--per-graph", plan.perGraph, "Collectives in a graph; by default as -n")->type_name("N");
    app.add_option("--row-time", plan.rowSeconds,
                   "Replay a graph fewer times if one size would take longer than this (1 without -G)")
        ->type_name("SECONDS");
    app.add_option("-m,--agg_iters", plan.aggregation, "Calls in one NCCL group (1)")->type_name("N");
    app.add_option("-c,--check", plan.checks, "Checks of each row's results (1)")->type_name("N");
    app.add_option("-N,--run_cycles", plan.cycles, "Passes over all sizes; 0 repeats until stopped (1)")
        ->type_name("N");
    app.add_option("-a,--average", flags.average,
                   "Which time to report: 0 the first rank, 1 the mean, 2 the fastest rank, 3 the slowest (1)")
        ->type_name("N");
    app.add_option("--split", flags.split, "Measure groups: node, rail, pairs, or a formula such as \"MOD 8\"")
        ->type_name("HOW");
    app.add_option("--algo", flags.algorithms,
                   "Also measure with each of these algorithms forced: all, or any of " + listOf(kAlgorithmNames))
        ->type_name("NAME,...");
    app.add_option("--proto", flags.protocols,
                   "Also measure with each of these protocols forced: all, or any of " + listOf(kProtocolNames))
        ->type_name("NAME,...");
    app.add_option("--alloc", flags.allocator,
                   "Allocate buffers with nccl or cuda; auto uses nccl where NCCL supports it")
        ->type_name("KIND");
    app.add_option("-R,--local_register", flags.registration, "Register buffers: 0 no, 1 locally, 2 symmetrically (0)")
        ->type_name("N");
    app.add_option("--concurrent", plan.concurrent, "Communicators that run at once (1)")->type_name("N");
    app.add_option("-T,--timeout", flags.timeout, "How long one collective may take; 0 for a day (60)")
        ->type_name("SECONDS");
    app.add_flag("--overhead", plan.overhead, "Measure what tracing costs, on GPUs");
    app.add_flag("--stamps-in-line", plan.stampsInLine, "Record every timestamp on the collectives' own stream");
    app.add_flag("--share-gpus", plan.shareGpus, "Let ranks share GPUs, to check results; the times mean nothing");
}

void declare(CLI::App& app, BenchRequest& request, Flags& flags)
{
    app.set_version_flag("--version", "ringfire-bench " RINGFIRE_VERSION);
    app.add_option("--device", flags.device, "auto, cuda (NCCL) or cpu (Gloo)")->type_name("KIND");
    app.add_option("--ranks", request.plan.ranks, "Processes to start; by default one for each GPU, or 2 on CPUs")
        ->type_name("N");
    app.add_option("-g,--ngpus", flags.gpus, "As --ranks, since a process has one GPU here")->type_name("N");
    app.add_option("-t,--nthreads", flags.threads, "Multiplies -g")->type_name("N");
    declareSweep(app, flags);
    declareMethod(app, request.plan, flags);
    auto* meet = app.add_option("--meet", flags.meet, "Under a launcher: meet in a folder that all nodes share")
                     ->type_name("FOLDER");
    app.add_option("--address", request.meeting.address,
                   "Under a launcher: the address of rank 0, if the launcher does not give it")
        ->type_name("HOST[:PORT]")
        ->excludes(meet);
    app.add_option("-o,--output", flags.outputs,
                   "The run file to write; or a reduction: all, " + listOf(kReductionNames))
        ->type_name("RUN.json")
        ->allow_extra_args(false);
    auto* probe =
        app.add_flag("--probe", request.probe, "List the backends and devices that work, and why others do not");
    app.add_flag("--json", request.json, "With --probe, print JSON")->needs(probe);
    for (const FixedFlag& flag : fixedFlags())
        app.add_option(flag.names, flags.fixed[&flag])->group("");
    app.footer("Exit status: 0 done, 1 failed or stopped, 2 wrong usage, 3 a result was wrong.\n\n"
               "Example:\n  ringfire-bench --op all_reduce,all_gather -b 8K -e 1G -f 4 -G 20 -o run.json");
}

template <typename Enum>
std::vector<Enum> parseNames(std::string_view flag, std::string_view text, const auto& names)
{
    std::vector<Enum> values;
    for (const std::string_view name : text == "all" ? std::vector(names.begin(), names.end()) : split(text, ',')) {
        const auto* found = std::ranges::find(names, lowerCase(trimmed(name)), lowerCase);
        if (found == names.end())
            throw Error(fmt::format("{} has \"{}\", and takes {}", flag, printable(name), listOf(names)));
        values.push_back(static_cast<Enum>(found - names.begin()));
    }
    if (values.empty())
        throw Error(fmt::format("{} takes {}", flag, listOf(names)));
    return values;
}

template <typename Enum>
Enum parseName(std::string_view flag, std::string_view text, const auto& names)
{
    const std::vector<Enum> values = parseNames<Enum>(flag, text, names);
    if (values.size() > 1)
        throw Error(fmt::format("{} takes one of {}", flag, listOf(names)));
    return values[0];
}

template <typename Enum>
Enum parseNumbered(std::string_view flag, int number, const auto& names)
{
    if (number < 0 || number >= std::ssize(names))
        throw Error(fmt::format("{} is {}, and must be from 0 to {}", flag, number, names.size() - 1));
    return static_cast<Enum>(number);
}

/// As NCCL spells them, and each once.
std::vector<std::string> parseSpellings(std::string_view flag, const std::string& text, const auto& names)
{
    std::vector<std::string> spellings;
    for (const std::size_t index :
         text.empty() ? std::vector<std::size_t>() : parseNames<std::size_t>(flag, text, names)) {
        if (std::ranges::count(spellings, names[index]) == 0)
            spellings.emplace_back(names[index]);
    }
    return spellings;
}

bool namesReduction(std::string_view text)
{
    return text == "mulsum" || std::ranges::count(kReductionNames, text) > 0;
}

/// In nccl-tests -o names a reduction, and here it also names the run file. Returns the reduction, if one is named.
std::string partOutputs(BenchRequest& request, Flags& flags, std::string_view program)
{
    const bool meansAllReductions = flags.kinds == "all" && collectiveSpelled(program);
    std::string reduction = meansAllReductions || namesReduction(flags.kinds) ? std::exchange(flags.kinds, {}) : "";
    for (const std::string& value : flags.outputs) {
        std::string& meant = value == "all" || namesReduction(value) ? reduction : request.output;
        if (!std::exchange(meant, value).empty())
            throw Error("-o takes one run file and one reduction at most");
    }
    if (std::error_code ignored; std::filesystem::equivalent(flags.planFile, request.output, ignored))
        throw Error("-o names the plan itself. Write the run to another file");
    if (request.output == kStandardStream)
        throw Error("-o needs a file here, since standard output has the table");
    if (!reduction.empty() && !flags.planFile.empty())
        throw Error("-o names a reduction, and a plan has its own");
    return reduction;
}

std::vector<int> parseRoots(const std::string& text, const Plan& plan)
{
    if (text != "all" && text != "-1") {
        const auto root = parseInteger<int>(text);
        if (!root)
            throw Error(fmt::format("-r is \"{}\", and must be a rank or all", printable(text)));
        return {*root};
    }
    const auto place = findPlacement();
    const auto ranks = plan.ranks ? plan.ranks : place && place->ranks > 1 ? std::optional(place->ranks) : std::nullopt;
    if (!(ranks > 0 && ranks <= 65'536) || plan.split != Split::None)
        throw Error("-r all needs the number of ranks, from --ranks or a launcher, and no split");
    std::vector<int> roots(static_cast<std::size_t>(*ranks));
    std::iota(roots.begin(), roots.end(), 0);
    return roots;
}

Sweep sweepOf(const Flags& flags, const Plan& plan, const std::string& reduction, std::string_view program)
{
    const auto size = [](std::string_view flag, const std::string& text) {
        const auto bytes = text.empty() ? std::nullopt : parseSize(text);
        if (!bytes && !text.empty())
            throw Error(
                fmt::format("{} is \"{}\", and must be a size of up to 1T, such as 64K", flag, printable(text)));
        return bytes;
    };
    Sweep sweep;
    // Under the name of one of nccl-tests' programs, it measures what that does.
    if (!flags.kinds.empty())
        sweep.kinds = parseNames<CollectiveKind>("--op", flags.kinds, kCollectiveNames);
    else if (const auto kind = collectiveSpelled(program))
        sweep.kinds = {*kind};
    else if (contains(program, "_perf"))
        throw Error(fmt::format("{} is not among the collectives: {}", printable(program), listOf(kCollectiveNames)));
    sweep.types = parseNames<DataType>("-d", flags.types, kDataTypeNames);
    if (!reduction.empty())
        sweep.reductions = parseNames<Reduction>("-o", reduction, kReductionNames);
    sweep.roots = parseRoots(flags.root, plan);
    const auto last = size("-e", flags.last);
    sweep.first = size("-b", flags.first).value_or(std::min(sweep.first, last.value_or(sweep.first)));
    sweep.last = last.value_or(std::max(sweep.last, sweep.first));
    sweep.factor = flags.factor.value_or(sweep.factor);
    if (const auto step = size("-i", flags.step); flags.factor == 1 || (step && !flags.factor)) {
        if (step == 0)
            throw Error("-i must be at least 1");
        sweep.step = step.value_or(Bytes{1} << 20);
    }
    return sweep;
}

/// The flag comes first, then the plan, then the variables of nccl-tests. Those part its processes, and with -g there
/// would be only one.
void chooseSplit(Plan& plan, std::optional<std::string> text, int gpusPerProcess)
{
    if (!text && plan.split == Split::None && gpusPerProcess == 1) {
        if (const char* mask = std::getenv("NCCL_TESTS_SPLIT_MASK"); mask && *mask)
            text = (lowerCase(mask).starts_with("0x") ? "AND " : "AND 0x") + std::string(mask);
        else if (const char* formula = std::getenv("NCCL_TESTS_SPLIT"); formula && *formula)
            text = formula;
    }
    if (text) {
        const auto* named = std::ranges::find(kSplitNames, *text);
        plan.split = named == kSplitNames.end() ? Split::Formula : static_cast<Split>(named - kSplitNames.begin());
        plan.splitFormula = plan.split == Split::Formula ? *text : "";
    }
    if (plan.split == Split::Formula)
        colourOf(plan.splitFormula, 0);
}

void takeLeastBandwidth(Plan& plan)
{
    const char* text = std::getenv("NCCL_TESTS_MIN_BW");
    if (!text || !*text)
        return;
    char* end = nullptr;
    plan.leastBandwidth = std::strtod(text, &end);
    if (*end)
        throw Error(fmt::format("NCCL_TESTS_MIN_BW is \"{}\", and must be a number of GB/s", printable(text)));
}

void refuseFixedFlags(const Flags& flags)
{
    for (const auto& [flag, value] : flags.fixed) {
        if (value && std::ranges::count(flag->accepted, *value) == 0)
            throw Error(fmt::format("{} {} of nccl-tests cannot be honoured: {}", replaceAll(flag->names, ",", " or "),
                                    printable(*value), flag->why));
    }
}

void applyFlags(BenchRequest& request, Flags& flags, std::string_view program)
{
    Plan& plan = request.plan;
    refuseFixedFlags(flags);
    if (flags.device)
        plan.device = parseName<DeviceKind>("--device", *flags.device, kDeviceNames);
    if (flags.allocator)
        plan.allocator = parseName<Allocator>("--alloc", *flags.allocator, kAllocatorNames);
    if (flags.registration)
        plan.registration = parseNumbered<Registration>("-R", *flags.registration, kRegistrationNames);
    if (flags.average)
        plan.average = parseNumbered<Average>("-a", *flags.average, kAverageNames);
    if (flags.timeout)
        plan.timeoutSeconds = flags.timeout == 0 ? 86'400 : *flags.timeout;
    plan.algorithms = parseSpellings("--algo", flags.algorithms.value_or(join(plan.algorithms, ",")), kAlgorithmNames);
    plan.protocols = parseSpellings("--proto", flags.protocols.value_or(join(plan.protocols, ",")), kProtocolNames);
    if (flags.gpus < 1 || flags.threads < 1 || flags.gpus > 4096 / flags.threads)
        throw Error("-g and -t must be at least 1, and give no more than 4096 ranks");
    request.gpusPerProcess = flags.gpus * flags.threads;
    if (request.gpusPerProcess > 1 && plan.ranks.value_or(request.gpusPerProcess) != request.gpusPerProcess)
        throw Error(fmt::format("-g and -t give {} ranks, but --ranks or the plan asks for {}", request.gpusPerProcess,
                                *plan.ranks));
    if (request.gpusPerProcess > 1)
        plan.ranks = request.gpusPerProcess;
    chooseSplit(plan, flags.split, request.gpusPerProcess);
    takeLeastBandwidth(plan);
    const std::string reduction = partOutputs(request, flags, program);
    if (flags.planFile.empty() && !plan.overhead)
        plan.items = sweepOf(flags, plan, reduction, program).items();
    if (plan.overhead
        && (plan.split != Split::None || plan.cycles != 1 || !plan.algorithms.empty() || !plan.protocols.empty()))
        throw Error("--overhead takes no split, cycles, algorithms or protocols");
    plan.check();
    request.meeting.insistsOnFolder = !flags.meet.empty();
    request.meeting.folder = flags.meet.empty() ? request.output + kOwnRendezvousSuffix : flags.meet;
}

} // namespace

BenchRequest parseBenchCommand(int argc, char** argv)
{
    BenchRequest request;
    Flags flags;
    CLI::App app("Times collectives on GPUs with NCCL, eagerly and under CUDA graph capture, or on CPUs with Gloo.",
                 "ringfire-bench");
    keepFootersAsWritten(app);
    declare(app, request, flags);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return {.status = app.exit(error) == 0 ? 0 : 2};
    }
    if (request.probe)
        return request;
    if (!flags.planFile.empty()) {
        // Flags override the file.
        request.plan = readPlanFile(flags.planFile);
        app.parse(argc, argv);
    }
    try {
        applyFlags(request, flags, baseName(argv[0]));
    } catch (const Error& error) {
        fmt::print(stderr, "ringfire-bench: {}.\n", error.what());
        request.status = 2;
    }
    return request;
}

} // namespace ringfire::bench
