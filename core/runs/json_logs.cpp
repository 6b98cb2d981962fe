// The formats that are JSON: nccl-tests' own, NCCL Inspector's and CollTrace's.

#include "core/base/limits.h"
#include "core/base/spread.h"
#include "core/base/text.h"
#include "core/io/bounded_text.h"
#include "core/runs/formats.h"
#include "core/runs/inference.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

using LogJson = nlohmann::json;

/// What came before a cut is kept. `fault` says what was wrong.
LogJson parseLogJson(std::string_view text, std::string& fault)
{
    checkJsonNesting(text);
    const auto parse = [](std::string_view whole) { return LogJson::parse(whole, nullptr, false); };
    if (LogJson json = parse(text); !json.is_discarded())
        return json;
    // Closes what is open after the last whole object or list.
    std::string open;
    std::string closers;
    std::size_t kept = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < text.size() && (kept == 0 || !open.empty()); ++i) {
        const char c = text[i];
        i += quoted && c == '\\' ? 1 : 0;
        quoted = quoted != (c == '"');
        if (!quoted && (c == '[' || c == '{')) {
            open += c == '[' ? ']' : '}';
            limits::kNesting.check(open.size());
        } else if (!quoted && !open.empty() && c == open.back()) {
            open.pop_back();
            closers.assign(open.rbegin(), open.rend());
            kept = i + 1;
        }
    }
    LogJson json = parse(std::string(text.substr(0, kept)) + closers);
    if (!json.is_discarded()) {
        fault = fmt::format("cut or damaged after byte {}", kept);
        return json;
    }
    try {
        json = LogJson::parse(text);
    } catch (const LogJson::exception& error) {
        const std::string_view cause = error.what();
        fault = fmt::format("no valid JSON ({})", elideMiddle(cause.substr(cause.find("] ") + 2), 200));
    }
    return {};
}

const LogJson& memberOf(const LogJson& object, const std::string& key)
{
    static const LogJson kNull;
    const auto found = object.find(key);
    return found == object.end() ? kNull : *found;
}

std::string textAt(const LogJson& object, const std::string& key)
{
    const LogJson& value = memberOf(object, key);
    return value.is_string() ? value.get<std::string>() : value.is_number() ? value.dump() : "";
}

/// Also one that is written as a string. Nothing if it is negative or above `most`.
std::optional<double> numberAt(const LogJson& object, const std::string& key, double most = kLargestRecordedSize)
{
    const LogJson& value = memberOf(object, key);
    double number = value.is_number() ? value.get<double>() : -1;
    if (value.is_string()) {
        const std::string_view text = trimmed(value.get_ref<const std::string&>());
        std::from_chars(text.data(), text.data() + text.size(), number);
    }
    return number >= 0 && number <= most ? std::optional(number) : std::nullopt;
}

int ranksAt(const LogJson& object, const std::string& key, int otherwise)
{
    return static_cast<int>(numberAt(object, key, kMostRecordedRanks).value_or(otherwise));
}

/// The number given to -a, or -1.
int averageInArguments(const LogJson& arguments)
{
    static const RE2 kAverage(R"( (?:-a ?|--average[ =])(\d) )", RE2::Latin1);
    std::string command;
    for (const LogJson& argument : arguments)
        command += (argument.is_string() ? argument.get<std::string>() : "") + ' ';
    int average = -1;
    RE2::PartialMatch(command, kAverage, &average);
    return average;
}

void readJsonHeader(const LogJson& json, RecordedRun& run)
{
    const LogJson& arguments = memberOf(json, "args");
    if (arguments.is_array() && !arguments.empty() && arguments[0].is_string())
        run.kind = collectiveSpelled(baseName(arguments[0].get_ref<const std::string&>()));
    run.kindInFile = run.kind.has_value();
    noteAverage(run, averageInArguments(arguments));
    for (const LogJson& entry : memberOf(json, "env")) {
        const std::string setting = entry.is_string() ? entry.get<std::string>() : "";
        if (const std::size_t equals = setting.find('='); setting.starts_with("NCCL_") && equals != std::string::npos)
            run.settings[setting.substr(0, equals)] = setting.substr(equals + 1);
    }
    if (const auto code = numberAt(json, "nccl_version", 1e8))
        run.version = ncclVersionText(static_cast<int>(*code));
    const LogJson& config = memberOf(json, "config");
    std::vector<ListedDevice> listed;
    const double ranksEach = 1.0 * ranksAt(config, "nthreads", 1) * ranksAt(config, "ngpus", 1);
    const int step = ranksEach <= kMostRecordedRanks ? static_cast<int>(ranksEach) : 0;
    for (const LogJson& device : memberOf(config, "devices")) {
        RecordedDevice where{ranksAt(device, "rank", 0), textAt(device, "hostname"), {}, textAt(device, "device_hex")};
        if (const int gpu = ranksAt(device, "device", -1); gpu >= 0)
            where.gpu = gpu;
        listed.push_back({std::move(where), textAt(device, "group")});
        if (const std::string name = textAt(device, "device_info"); !contains(run.gpu, name))
            run.gpu += (run.gpu.empty() ? "" : ", ") + name;
    }
    placeRun(run, listed, step);
    if (const int aggregation = ranksAt(config, "aggregated_iterations", 0); aggregation > 0)
        run.aggregation = aggregation;
}

void readJsonEnding(const LogJson& json, const std::string& fault, RecordedRun& run)
{
    run.complete = json.contains("out_of_bounds");
    if (run.complete == false)
        run.ending = fault.empty() ? "It has no closing summary" : "The file is " + fault;
    else if (!fault.empty())
        run.notes.push_back(fmt::format("The file is {}.", fault));
    const auto fail = [&](std::string why) {
        run.ending = std::move(why);
        run.failed = true;
    };
    if (memberOf(memberOf(json, "average_bus_bandwidth"), "okay") == false)
        fail(std::string(kBelowLeastBandwidth));
    if (const auto wrong = numberAt(memberOf(json, "out_of_bounds"), "count"); wrong > 0)
        fail(fmt::format("Its check failed, with {} values out of bounds", *wrong));
    // The list gets NCCL's last warning, however the run went.
    for (const LogJson& error : memberOf(json, "errors")) {
        const std::string text =
            error.is_string() ? elideMiddle(trimmed(error.get_ref<const std::string&>()), 200) : "";
        if (!text.empty() && run.complete == true)
            run.notes.push_back("NCCL's last warning: " + text);
        else if (!text.empty())
            fail("It failed: " + text);
    }
}

std::vector<std::string> passedOver(const std::map<std::string, std::size_t>& counts)
{
    std::vector<std::string> notes;
    notes.reserve(counts.size());
    for (const auto& [why, count] : counts)
        notes.push_back(fmt::format("Left out {}: {}.", why, formatCount(count, "record")));
    return notes;
}

/// A dump's values are JSON written as strings.
LogJson unwrapped(LogJson value, std::string& fault)
{
    const std::string_view text = value.is_string() ? trimmed(value.get_ref<const std::string&>()) : "";
    return text.starts_with('{') || text.starts_with('[') ? parseLogJson(text, fault) : std::move(value);
}

/// Returns why it is no call, if it is none.
std::string readCollTraceRecord(const LogJson& record, const LogJson& dump, CallLog::Call& call)
{
    const auto kind = collectiveSpelled(textAt(record, "opName"));
    if (!kind || record.contains("ranksInGroupedP2P"))
        return "as a grouped send and receive, or no collective that Ringfire compares";
    call = {"colltrace", *kind, ranksAt(record, "nRanks", ranksAt(dump, "nRanks", 0))};
    call.dtype = benchmarkTypeName(textAt(record, "dataType"));
    const double bytes = numberAt(record, "count").value_or(0)
        * static_cast<double>(benchmarkTypeSize(call.dtype).value_or(0)) * (hasChunkPerRank(*kind) ? call.ranks : 1);
    if (bytes <= 0 || bytes > kLargestRecordedSize || call.ranks < 1)
        return "for lack of a count, a type or a number of ranks";
    call.bytes = static_cast<Bytes>(bytes);
    const auto start = numberAt(record, "startTs", 1e17);
    const auto end = numberAt(record, "endTs", 1e17);
    const double micros = start && end ? *end - *start : numberAt(record, "latencyUs").value_or(0);
    if (start == 0 || micros <= 0 || micros > kLongestRecordedMicros)
        return "for lack of a start or an end";
    call.time = std::llround(micros * 1000);
    const std::string communicator = textAt(dump.contains("commHash") ? dump : record, "commHash");
    const std::string number = textAt(record, record.contains("collId") ? "collId" : "opCount");
    if (!communicator.empty() && !number.empty() && kind != CollectiveKind::SendRecv)
        call.identity = communicator + ' ' + number;
    return {};
}

} // namespace

std::vector<RecordedRun> readNcclTestsJson(std::string_view text, const KindHints& hints)
{
    std::string fault;
    const LogJson json = parseLogJson(withoutTitle(text), fault);
    if (json.is_null())
        throw Error("the file is " + fault);
    RecordedRun run{.format = "nccl-tests-json", .backend = "nccl"};
    readJsonHeader(json, run);
    const auto graph = numberAt(memberOf(json, "config"), "graph");
    std::optional<TableClues> clues;
    std::size_t broken = 0;
    for (const LogJson& result : memberOf(json, "results")) {
        const std::string side = result.contains("out_of_place") ? "out_of_place" : "in_place";
        const LogJson& measured = memberOf(result, side);
        const auto size = numberAt(result, "size");
        const auto micros =
            numberAt(measured, measured.contains("cpu_time") ? "cpu_time" : "time", kLongestRecordedMicros);
        if (!size || !micros) {
            ++broken;
            continue;
        }
        run.inPlace = side == "in_place";
        if (measured.contains("cpu_time"))
            run.flaw = "its times are those of enqueueing (cputime)";
        RecordedRow& row =
            run.rows.emplace_back(RecordedRow{static_cast<Bytes>(*size), benchmarkTypeName(textAt(result, "type"))});
        const double nanos = *micros * 1000;
        const LogJson& each = memberOf(result, side + "_per_iter");
        const auto low = numberAt(each, "min_us", kLongestRecordedMicros);
        const auto high = numberAt(each, "p95_us", kLongestRecordedMicros);
        if (nanos > 0)
            row.time = low && high ? Timing::within(nanos, *low * 1000, *high * 1000) : Timing{nanos};
        if (const auto wrong = numberAt(measured, "nwrong"))
            row.wrong = static_cast<std::int64_t>(*wrong);
        if (const auto wrong = numberAt(memberOf(result, "in_place"), "nwrong"); wrong > 0 && !run.inPlace)
            row.wrong = row.wrong.value_or(0) + static_cast<std::int64_t>(*wrong);
        row.graph = graph ? std::optional(*graph > 0) : std::nullopt;
        row.reduction = textAt(result, "redop");
        if (row.time && row.bytes > (clues ? clues->bytes : 0))
            clues = {row.bytes,
                     static_cast<Bytes>(numberAt(result, "count").value_or(0)),
                     row.dtype,
                     nanos,
                     numberAt(measured, "bus_bw").value_or(0),
                     numberAt(result, "root").has_value(),
                     !row.reduction.empty() && row.reduction != "none",
                     false,
                     false,
                     row.wrong.has_value(),
                     numberAt(memberOf(result, "in_place"), "nwrong").has_value()};
    }
    if (broken > 0)
        run.notes.push_back(fmt::format("Left out for lack of a size or a time: {}.", formatCount(broken, "row")));
    readJsonEnding(json, fault, run);
    inferRun(run, clues, hints);
    return {run};
}

std::vector<std::string> CallLog::readInspector(std::string_view text, const Progress& progress)
{
    std::map<std::string, std::size_t> skipped;
    std::string damaged;
    std::size_t onHost = 0;
    std::size_t number = 0;
    for (const std::string_view line : split(text, contains(text, "\n") ? '\n' : '\r')) {
        progress.throwIfCancelled();
        ++number;
        if (trimmed(line).empty())
            continue;
        std::string fault;
        const LogJson json = parseLogJson(line, fault);
        const std::string family = json.contains("p2p_perf") ? "p2p" : "coll";
        const LogJson& record = memberOf(json, family + "_perf");
        const LogJson& header = memberOf(json, "header");
        const auto kind = collectiveSpelled(textAt(record, family));
        const int ranks = ranksAt(header, "n_ranks", 0);
        const double bytes =
            numberAt(record, family + "_msg_size_bytes").value_or(-1) * (kind && hasChunkPerRank(*kind) ? ranks : 1);
        const auto micros = numberAt(record, family + "_exec_time_us", kLongestRecordedMicros);
        if (!fault.empty() || !kind || ranks < 1 || bytes < 0 || bytes > kLargestRecordedSize || !micros) {
            if (damaged.empty())
                damaged = fmt::format("as cut, damaged or of an unknown collective, from line {}", number);
            ++skipped[damaged];
            continue;
        }
        if (*micros == 0) {
            ++skipped["for lack of a time"];
            continue;
        }
        onHost += textAt(record, family + "_timing_source").ends_with("_cpu") ? 1 : 0;
        const bool joins = family == "coll" && record.contains("coll_sn");
        m_calls.push_back({"nccl-inspector",
                           *kind,
                           ranks,
                           static_cast<Bytes>(bytes),
                           {},
                           joins ? textAt(header, "id") + ' ' + textAt(record, "coll_sn") : "",
                           std::llround(*micros * 1000)});
        if (const int nodes = ranksAt(header, "nnodes", 0); nodes > 0)
            m_calls.back().nodes = nodes;
    }
    std::vector<std::string> notes = passedOver(skipped);
    if (onHost > 0)
        notes.push_back(fmt::format("Timed on the CPU, which is less exact: {}.", formatCount(onHost, "record")));
    return notes;
}

std::vector<std::string> CallLog::readCollTrace(std::string_view text, const Progress& progress)
{
    std::map<std::string, std::size_t> skipped;
    std::string fault;
    std::vector<LogJson> waiting;
    text = withoutTitle(text);
    waiting.push_back(parseLogJson(text, fault));
    if (!fault.empty() && contains(text, "}\n{")) {
        waiting.clear();
        fault.clear();
        for (const std::string_view line : split(trimmed(text), '\n'))
            waiting.push_back(parseLogJson(line, fault));
    }
    while (!waiting.empty()) {
        progress.throwIfCancelled();
        LogJson dump = std::move(waiting.back());
        waiting.pop_back();
        if (!dump.contains("CT_pastColls")) {
            for (auto child = dump.begin(); dump.is_structured() && child != dump.end(); ++child)
                waiting.push_back(unwrapped(std::move(*child), fault));
            continue;
        }
        for (const LogJson& entry : unwrapped(dump["CT_pastColls"], fault)) {
            Call call;
            if (const std::string why = readCollTraceRecord(unwrapped(entry, fault), dump, call); why.empty())
                m_calls.push_back(std::move(call));
            else
                ++skipped[why];
        }
        for (const char* key : {"CT_currentColls", "CT_currentColl", "CT_pendingColls"}) {
            const LogJson open = unwrapped(memberOf(dump, key), fault);
            if (open.is_structured() && !open.empty())
                skipped["as unfinished when the dump was taken"] += open.is_array() ? open.size() : 1;
        }
    }
    std::vector<std::string> notes = passedOver(skipped);
    if (!fault.empty())
        notes.push_back(fmt::format("The dump is {}.", fault));
    return notes;
}

std::vector<RecordedRun> CallLog::runs() const
{
    struct Times {
        std::map<std::string, Nanos> joined;
        std::vector<Nanos> all;
        std::size_t calls = 0;
        std::vector<Bytes> likelySizes;
    };
    using RunKey = std::tuple<std::string_view, CollectiveKind, int, std::optional<int>>;
    std::map<RunKey, std::map<std::pair<Bytes, std::string>, Times>> sorted;
    for (const Call& call : m_calls) {
        Times& times = sorted[{call.format, call.kind, call.ranks, call.nodes}][{call.bytes, call.dtype}];
        if (call.likelyBytes)
            times.likelySizes.push_back(*call.likelyBytes);
        else
            ++times.calls;
        if (call.identity.empty()) {
            times.all.push_back(call.time);
        } else {
            Nanos& shortest = times.joined.try_emplace(call.identity, call.time).first->second;
            shortest = std::min(shortest, call.time);
        }
    }
    std::vector<RecordedRun> runs;
    for (auto& [key, sizes] : sorted) {
        const auto& [format, kind, ranks, nodes] = key;
        RecordedRun& run = runs.emplace_back(RecordedRun{
            .format = std::string(format), .kind = kind, .ranks = ranks, .backend = "nccl", .nodes = nodes});
        for (auto& [size, times] : sizes) {
            for (const auto& [identity, time] : times.joined)
                times.all.push_back(time);
            run.rows.push_back({.bytes = times.likelySizes.empty() ? size.first : medianOf(times.likelySizes),
                                .dtype = size.second,
                                .time = Timing::ofCalls(times.all),
                                .calls = times.calls});
        }
        if (run.rows[0].calls == 0)
            run.notes.emplace_back("The metrics hold means over ranges of sizes, so each size is an estimate.");
    }
    return runs;
}

} // namespace ringfire
