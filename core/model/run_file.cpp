#include "core/model/run_file.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/bounded_text.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace ringfire {
namespace {

using Document = nlohmann::ordered_json;
/// Keeping the order of keys would make each a search through all the others.
using ReadDocument = nlohmann::json;

constexpr int kFirstFormat = 1;
/// Of runs whose times a reader of the first format would take for something else, such as those of all ranks.
constexpr int kGroupedFormat = 2;
constexpr Limit kPlanFileBytes{"bytes in a plan", std::size_t{16} << 20};

// Each type lists its keys once, in a function that a writer and a reader both go through. What is `unusual` is
// written only if it is not the default, so that a plan which an earlier release can run still opens there.

template <typename Io>
void keysOf(Io& io, PlanItem& item)
{
    io.named("kind", item.kind, kCollectiveNames);
    io.need("bytes", item.bytes);
    io.named("dtype", item.type, kDataTypeNames, false);
    io.unusual("reduction", item.reduction, Reduction::Sum, kReductionNames);
    io.unusual("root", item.root);
    io.unusual("grouping", item.grouping);
}

template <typename Io>
void keysOf(Io& io, Grouping& grouping)
{
    io.need("name", grouping.name);
    io.need("groups", grouping.groups);
}

template <typename Io>
void keysOf(Io& io, Plan& plan)
{
    io.named("device", plan.device, kDeviceNames, false);
    io("ranks", plan.ranks);
    io("iterations", plan.iterations);
    io("warmup", plan.warmup);
    io("replays", plan.replays);
    io("per_graph", plan.perGraph);
    io("concurrent", plan.concurrent);
    io("timeout_s", plan.timeoutSeconds);
    io("overhead", plan.overhead);
    io("stamps_in_line", plan.stampsInLine);
    io("share_gpus", plan.shareGpus);
    io.unusual("split", plan.split, Split::None, kSplitNames);
    io.unusual("split_formula", plan.splitFormula);
    io.unusual("algorithms", plan.algorithms);
    io.unusual("protocols", plan.protocols);
    io.unusual("aggregation", plan.aggregation, 1);
    io.unusual("allocator", plan.allocator, Allocator::Auto, kAllocatorNames);
    io.unusual("registration", plan.registration, Registration::None, kRegistrationNames);
    io.unusual("average", plan.average, Average::Mean, kAverageNames);
    io.unusual("checks", plan.checks, 1);
    io.unusual("cycles", plan.cycles, 1);
    io.unusual("row_s", plan.rowSeconds);
    io.unusual("min_busbw_gbps", plan.leastBandwidth);
    io.unusual("groupings", plan.groupings);
    io("items", plan.items);
}

template <typename Io>
void keysOf(Io& io, CollectiveRecords& records)
{
    io.need("rank", records.rank);
    io("communicator", records.communicator);
    io("base_ns", records.base);
    io.times("start_ns", records.starts);
    io.times("end_ns", records.ends);
    io.expect(records.starts.size() == records.ends.size(), "start_ns and end_ns differ in length");
}

template <typename Io>
void keysOf(Io& io, Spread& spread)
{
    io.need("min_ns", spread.least);
    io.need("median_ns", spread.median);
    io.need("p95_ns", spread.p95);
    io.need("max_ns", spread.most);
}

template <typename Io>
void keysOf(Io& io, Measurement& measurement)
{
    io.need("time_ns", measurement.nanos);
    io("wrong", measurement.wrong);
    io("traced", measurement.traced);
    io("lost", measurement.lost);
    io("clamped", measurement.clamped);
    io.unusual("rank_time_ns", measurement.rankNanos);
    io.unusual("rank_median_ns", measurement.rankMedians);
    io("records", measurement.records);
}

template <typename Io>
void keysOf(Io& io, GroupResult& group)
{
    io.need("ranks", group.ranks);
    io("round", group.round);
    io("time_ns", group.nanos);
    io("in_place_time_ns", group.inPlaceNanos);
    io("wrong", group.wrong);
    io.unusual("failure", group.failure);
}

template <typename Io>
void keysOf(Io& io, RefusedRow& row)
{
    io.named("kind", row.kind, kCollectiveNames);
    io.named("dtype", row.type, kDataTypeNames);
    io.need("bytes", row.bytes);
    io.unusual("group_size", row.groupSize);
    io("algorithm", row.tuning.algorithm);
    io("protocol", row.tuning.protocol);
    io("reason", row.reason);
}

template <typename Io>
void keysOf(Io& io, RunRow& row)
{
    io.named("kind", row.kind, kCollectiveNames);
    io.named("dtype", row.type, kDataTypeNames);
    io.need("bytes", row.bytes);
    io("count", row.count);
    io("graph", row.captured);
    io("per_replay", row.perReplay);
    io("replays", row.replays);
    io.unusual("reduction", row.reduction, Reduction::Sum, kReductionNames);
    io.unusual("root", row.root);
    io.unusual("algorithm", row.tuning.algorithm);
    io.unusual("protocol", row.tuning.protocol);
    io.unusual("grouping", row.grouping);
    io.unusual("group_size", row.groupSize);
    io.unusual("groups", row.groups);
    for (const GroupResult& group : row.groups)
        io.expect(std::ssize(group.ranks) == row.groupSize, "each group must have group_size ranks");
    io.expect(row.groupSize != 0, "group_size must be at least 1");
    io.need("out_of_place", row.outOfPlace);
    io("in_place", row.inPlace);
    io.expect(row.perReplay > 0 && row.replays > 0, "per_replay and replays must be at least 1");
}

template <typename Io>
void keysOf(Io& io, OverheadRow& row)
{
    io.need("per_graph", row.perGraph);
    io("bytes", row.bytes);
    io("replays", row.replays);
    io("untraced_ns", row.untracedNanos);
    io("traced_ns", row.tracedNanos);
    io("lost", row.lost);
    io.expect(!row.tracedNanos.empty() && row.tracedNanos.size() == row.untracedNanos.size(),
              "traced_ns and untraced_ns must hold a time for each batch");
}

template <typename Io>
void keysOf(Io& io, RunDevice& device)
{
    io.need("rank", device.rank);
    io("host", device.host);
    io("system", device.system);
    io("name", device.name);
    io("bus_id", device.busId);
    io("link", device.link);
    io("timer_step_ns", device.timerStep);
    io.unusual("gpu", device.gpu);
}

template <typename Io>
void keysOf(Io& io, Run& run)
{
    io.named("outcome", run.outcome, kOutcomeNames);
    io("ending", run.ending);
    io("started", run.started);
    io("backend", run.backend);
    io("planned_rows", run.plannedRows);
    io("versions", run.versions);
    io("settings", run.settings);
    io("notes", run.notes);
    io("devices", run.devices);
    io.need("plan", run.plan);
    io("overhead", run.overhead);
    io("rows", run.rows);
    io.unusual("refused", run.refused);
    io.expect(run.ranks() > 0, "plan.ranks must be at least 1");
    const auto isOfRun = [&](int rank) { return rank < run.ranks(); };
    for (const RunRow& row : run.rows) {
        for (const GroupResult& group : row.groups)
            io.expect(std::ranges::all_of(group.ranks, isOfRun), "a group has a rank that the run lacks");
    }
}

template <typename T>
constexpr bool kIsOptional = requires(T value) { value.has_value(); };
template <typename T>
constexpr bool kIsList = requires(T value) { value.emplace_back(); };
using TextMap = std::map<std::string, std::string>;

class KeyWriter {
public:
    Document json = Document::object();

    template <typename T>
    static Document write(T& value)
    {
        if constexpr (kIsOptional<T>) {
            return value ? write(*value) : Document();
        } else if constexpr (kIsList<T>) {
            Document list = Document::array();
            for (auto& element : value)
                list.push_back(write(element));
            return list;
        } else if constexpr (std::is_same_v<T, std::string>) {
            return value.empty() ? Document() : Document(value);
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, TextMap>) {
            return value;
        } else {
            KeyWriter writer;
            keysOf(writer, value);
            return std::move(writer.json);
        }
    }

    void operator()(const char* key, auto& value) { json[key] = write(value); }
    void need(const char* key, auto& value) { json[key] = write(value); }
    void named(const char* key, auto value, const auto& names, bool = true)
    {
        json[key] = names[static_cast<std::size_t>(value)];
    }
    template <typename T>
    void unusual(const char* key, T& value, const T& usual = {})
    {
        if (value != usual)
            json[key] = write(value);
    }
    void unusual(const char* key, auto value, auto usual, const auto& names)
    {
        if (value != usual)
            named(key, value, names);
    }
    void times(const char* key, const std::vector<Nanos>& values)
    {
        Document& list = json[key] = Document::array();
        for (const Nanos value : values)
            list.push_back(value == CollectiveRecords::kLost ? Document() : Document(value));
    }
    void expect(bool, std::string_view) {}
};

class KeyReader {
public:
    KeyReader(const ReadDocument& json, std::string path, bool strict)
        : m_json(json)
        , m_path(std::move(path))
        , m_strict(strict)
    {
    }

    template <typename T>
    void read(T& value)
    {
        if constexpr (kIsOptional<T>) {
            if (!m_json.is_null())
                read(value.emplace());
        } else if constexpr (kIsList<T>) {
            expect(m_json.is_array(), "must be a list");
            for (const ReadDocument& element : m_json)
                KeyReader(element, fmt::format("{}[{}]", m_path, value.size()), m_strict).read(value.emplace_back());
        } else if constexpr (std::is_same_v<T, TextMap>) {
            expect(m_json.is_object(), "must be an object");
            for (const auto& entry : m_json.items())
                (*this)(entry.key().c_str(), value[entry.key()]);
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
            readScalar(value);
        } else {
            expect(m_json.is_object(), "must be an object");
            keysOf(*this, value);
            for (const auto& entry : m_json.items()) {
                if (m_strict && !entry.key().starts_with("ringfire_") && std::ranges::count(m_known, entry.key()) == 0)
                    expect(false, fmt::format("unknown key \"{}\". The keys are {}", entry.key(), join(m_known, ", ")));
            }
        }
    }

    void operator()(const char* key, auto& value)
    {
        m_known.emplace_back(key);
        if (const auto found = m_json.find(key); found != m_json.end() && !found->is_null())
            KeyReader(*found, m_path.empty() ? key : m_path + "." + key, m_strict).read(value);
    }

    void need(const char* key, auto& value)
    {
        expect(m_json.contains(key) && !m_json[key].is_null(), fmt::format("{} is missing", key));
        (*this)(key, value);
    }

    template <typename Enum>
    void named(const char* key, Enum& value, const auto& names, bool required = true)
    {
        std::string name(names[static_cast<std::size_t>(value)]);
        required ? need(key, name) : (*this)(key, name);
        const auto* found = std::ranges::find(names, name);
        expect(found != names.end(),
               fmt::format("{} must be one of {}", key, join({names.begin(), names.end()}, ", ")));
        value = static_cast<Enum>(found - names.begin());
    }

    template <typename T>
    void unusual(const char* key, T& value, const T& = {})
    {
        (*this)(key, value);
    }

    void unusual(const char* key, auto& value, auto, const auto& names) { named(key, value, names, false); }

    void times(const char* key, std::vector<Nanos>& values)
    {
        expect(m_json.contains(key) && m_json[key].is_array(), fmt::format("{} must be a list", key));
        for (const ReadDocument& time : m_json[key]) {
            expect(time.is_null() || time.is_number_unsigned(), "a time must be a whole number, or null");
            values.push_back(time.is_null() ? CollectiveRecords::kLost : time.get<Nanos>());
        }
    }

    void expect(bool holds, std::string_view fault) const
    {
        if (!holds)
            throw Error(m_path.empty() ? std::string(fault) : fmt::format("{}: {}", m_path, fault));
    }

private:
    template <typename T>
    void readScalar(T& value) const
    {
        if constexpr (std::is_same_v<T, std::string>)
            expect(m_json.is_string(), "must be text");
        else if constexpr (std::is_same_v<T, bool>)
            expect(m_json.is_boolean(), "must be true or false");
        else if constexpr (std::is_integral_v<T>)
            expect(m_json.is_number_unsigned() && std::in_range<T>(m_json.get<std::uint64_t>()),
                   "must be a whole number that is not negative or too large");
        else
            expect(m_json.is_number(), "must be a number");
        value = m_json.get<T>();
    }

    const ReadDocument& m_json;
    std::string m_path;
    bool m_strict;
    std::vector<std::string> m_known;
};

template <typename T>
std::string writeDocument(const std::string& kind, T value, int format, int indent)
{
    KeyWriter writer;
    writer.json["ringfire_" + kind] = format;
    keysOf(writer, value);
    return writer.json.dump(indent, ' ', false, Document::error_handler_t::replace) + '\n';
}

/// People write plans, so a key that means nothing is an error there. A later release may add keys to a run.
template <typename T>
T parseDocument(const std::string& kind, std::string_view text, const std::string& origin)
try {
    if (trimmed(text).empty())
        throw Error("the file is empty");
    checkJsonNesting(text);
    const ReadDocument json = ReadDocument::parse(text);
    const std::string marker = "ringfire_" + kind;
    if (json.contains(marker) && !json[marker].is_number_unsigned())
        throw Error(fmt::format(R"("{}" must be a whole number without a point, such as {})", marker, kFirstFormat));
    if (!json.contains(marker))
        throw Error(fmt::format(R"(this is not a {}: it lacks "{}": {})", kind, marker, kFirstFormat));
    if (json[marker] > (std::is_same_v<T, Plan> ? kFirstFormat : kGroupedFormat))
        throw Error(fmt::format("format {} is newer than this Ringfire reads. Update Ringfire", json[marker].dump()));
    T value;
    KeyReader(json, {}, std::is_same_v<T, Plan>).read(value);
    if constexpr (std::is_same_v<T, Plan>)
        value.check();
    return value;
} catch (const ReadDocument::exception& error) {
    const std::string_view cause = error.what();
    throw Error(printable(fmt::format("{}: {}", origin, elideMiddle(cause.substr(cause.find("] ") + 2), 300))));
} catch (const Error& error) {
    throw Error(printable(fmt::format("{}: {}", origin, error.what())));
}

} // namespace

std::string writePlan(const Plan& plan)
{
    return writeDocument("plan", plan, kFirstFormat, 1);
}

Plan parsePlan(std::string_view text, const std::string& origin)
{
    return parseDocument<Plan>("plan", text, origin);
}

Plan readPlanFile(const std::filesystem::path& path)
{
    return parsePlan(readWholeFile(path, kPlanFileBytes), path.string());
}

bool looksLikeRunFile(const std::filesystem::path& path)
try {
    Progress progress;
    return is_regular_file(path) && contains(InputFile(path, progress).peek(256), "\"ringfire_run\"");
} catch (const std::runtime_error&) {
    return false;
}

std::string writeRun(const Run& run)
{
    const Plan& plan = run.plan;
    const bool isPlain = plan.split == Split::None && plan.groupings.empty() && plan.algorithms.empty()
        && plan.protocols.empty() && plan.aggregation == 1 && plan.average == Average::Mean
        && std::ranges::all_of(plan.items, [](const PlanItem& item) { return item.reduction == Reduction::Sum; });
    return writeDocument("run", run, isPlain ? kFirstFormat : kGroupedFormat, -1);
}

Run parseRun(std::string_view text, const std::string& origin)
{
    return parseDocument<Run>("run", text, origin);
}

Run readRunFile(const std::filesystem::path& path)
{
    return parseRun(readWholeFile(path, kRunFileBytes), path.string());
}

} // namespace ringfire
