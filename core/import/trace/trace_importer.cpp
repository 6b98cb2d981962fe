#include "core/base/text.h"
#include "core/import/trace/trace_arguments.h"
#include "core/import/trace/trace_stacks.h"
#include "core/io/json_repair.h"
#include "core/io/json_text.h"

#include <nlohmann/json.hpp>

namespace ringfire {
namespace {

constexpr std::size_t kAbsent = std::string_view::npos;

/// Where the value of the first `"key":` starts, if it starts with `opener`. This searches the text, for
/// a header may be invalid JSON.
std::size_t findValue(std::string_view text, std::string_view key, char opener)
{
    for (std::size_t at = text.find(key); at != kAbsent; at = text.find(key, at + 1)) {
        const std::size_t colon = skipSpace(text, at + key.size());
        const std::size_t value = colon < text.size() && text[colon] == ':' ? skipSpace(text, colon + 1) : text.size();
        if (value < text.size() && text[value] == opener)
            return value;
    }
    return kAbsent;
}

/// Takes everything up to the opening bracket of the events, and returns it.
std::string readHeader(InputFile& input)
{
    constexpr Limit kHeaderBytes{"bytes before a trace's events", std::size_t{64} << 20};
    constexpr std::size_t kFirstBytes = std::size_t{64} << 10;
    for (std::size_t bytes = kFirstBytes;; bytes *= 4) {
        kHeaderBytes.check(bytes);
        const std::string_view text = input.peek(bytes);
        const std::size_t first = skipSpace(text, 0);
        const std::size_t bracket = text[first] == '[' ? first : findValue(text, "\"traceEvents\"", '[');
        if (bracket != kAbsent) {
            std::string header(text.substr(0, bracket));
            input.skip(bracket + 1);
            return header;
        }
        if (text.size() < bytes)
            break;
    }
    throw NotACapture("this JSON has no traceEvents list, so it is not a profiler trace. Open the file that "
                      "torch.profiler's export_chrome_trace() wrote");
}

ProcessGroup readGroup(const nlohmann::json& entry)
{
    const auto text = [&](const char* key) {
        if (!entry.contains(key))
            return std::string();
        return entry[key].is_string() ? entry[key].get<std::string>()
                                      : std::string(withoutZeroFraction(entry[key].dump()));
    };
    ProcessGroup group{text("pg_name"), text("pg_desc"), text("backend_config"), parseInteger<int>(text("pg_size"))};
    if (group.size <= 0)
        group.size.reset();
    group.ranks = readGroupRanks(text("ranks"), group.size);
    return group;
}

std::string textOfKey(std::string_view text, std::string_view key)
{
    const std::size_t quote = findValue(text, key, '"');
    return quote == kAbsent ? "" : printable(text.substr(quote + 1, text.find('"', quote + 1) - quote - 1));
}

/// Some versions write the base although their times already count from the epoch.
Nanos clockBaseOf(std::string_view text, const Rank& rank)
{
    constexpr std::string_view kKey = "\"baseTimeNanoseconds\"";
    const std::size_t key = text.find(kKey);
    const std::size_t first = key == kAbsent ? kAbsent : text.find_first_not_of(" \t\r\n:\"", key + kKey.size());
    if (first == kAbsent)
        return 0;
    const Nanos base =
        parseInteger<Nanos>(text.substr(first, text.find_first_not_of("0123456789", first) - first)).value_or(0);
    const auto isAbsolute = [](const Track& track) { return track.starts.back() > kSeptember2001; };
    const bool absolute =
        std::ranges::any_of(rank.threads, isAbsolute) || std::ranges::any_of(rank.streams, isAbsolute);
    return absolute || base > 3 * kSeptember2001 ? 0 : base;
}

std::string firstGpuName(std::string_view text)
{
    const std::size_t list = findValue(text, "\"deviceProperties\"", '[');
    const std::string_view devices = list == kAbsent ? "" : text.substr(list, text.find(']', list) - list);
    return textOfKey(devices, "\"name\"");
}

/// The profiler's own rows have a name or -1 in its place.
std::optional<std::int64_t> processIdOf(const RawTrace& trace)
{
    for (const auto& [key, track] : trace.tracks) {
        if (const auto id = parseInteger<std::int64_t>(track.pid); id > 0 && !track.onGpu && track.index)
            return id;
    }
    return std::nullopt;
}

void readDistributedInfo(std::string_view text, ImportedFile& out)
{
    const std::size_t start = findValue(text, "\"distributedInfo\"", '{');
    if (start == kAbsent)
        return;
    const auto info = nlohmann::json::parse(repairObject(text, start, Expect::AnyObject).json, nullptr, false);
    const auto number = [&](const char* key) -> std::optional<int> {
        if (!info.contains(key))
            return std::nullopt;
        const std::string written = info[key].is_string() ? info[key].get<std::string>() : info[key].dump();
        const auto value = parseInteger<int>(withoutZeroFraction(written));
        return value >= 0 ? value : std::nullopt;
    };
    out.rank.number = number("rank");
    out.worldSize = number("world_size");
    if (info.contains("pg_config") && info["pg_config"].is_array())
        std::ranges::transform(info["pg_config"], std::back_inserter(out.rank.collectives.groups), readGroup);
}

} // namespace

bool looksLikeTrace(std::string_view head)
{
    const std::size_t first = skipSpace(head, 0);
    const std::size_t second = first < head.size() ? skipSpace(head, first + 1) : first;
    if (second >= head.size())
        return false;
    return (head[first] == '{' && (head[second] == '"' || head[second] == '}'))
        || (head[first] == '[' && (head[second] == '{' || head[second] == ']'));
}

void importTrace(InputFile& input, const ImportOptions& options, const Progress& progress, ImportedFile& out)
{
    const std::string header = readHeader(input);
    RawTrace trace(out.frames);
    const std::string trailer =
        readEventList(input, options.chunks, [&] { return makeTraceParser(trace); }, out.problems);
    if (findValue(trailer, "\"ph\"", '"') != kAbsent)
        out.problems.report(ProblemKind::UnreadableEvent, Place::byte(input.position() - trailer.size()),
                            "events after the end of the list");
    out.problems.append(trace.problems);
    const std::string outside = header + trailer;
    readDistributedInfo(outside, out);
    out.rank.gpu = firstGpuName(outside);
    out.rank.host = textOfKey(outside, "\"host_name\"");
    buildStacks(trace, options.stepFrame, progress, out);
    out.rank.clockBase = clockBaseOf(outside, out.rank);
    out.processId = processIdOf(trace);
    if (input.seekIndex())
        out.rank.arguments = makeTraceArguments(trace, input.seekIndex());

    if (!out.rank.threads.empty() || !out.rank.streams.empty() || !out.rank.memory.devices.empty())
        return;
    if (trace.eventCount == 0 && trimmed(header).empty())
        throw NotACapture("this JSON list holds no trace events, and there is no traceEvents list. Open the file that "
                          "torch.profiler's export_chrome_trace() wrote");
    const std::vector<Problem> problems = out.problems.list({});
    if (problems.empty())
        throw Error(
            "the trace is empty: it holds no timed event. Check that the profiler's schedule reached an active step");
    throw Error(problems.front().first.text() + ": the trace holds no usable event (" + problems.front().explanation()
                + "). Record or copy it again");
}

} // namespace ringfire
