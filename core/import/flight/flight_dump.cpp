#include "core/import/flight/flight_dump.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/bounded_text.h"
#include "core/io/pickle.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <bit>
#include <cmath>

namespace ringfire {
namespace {

constexpr Limit kDumpJsonBytes{"bytes in a Flight Recorder dump in JSON", std::size_t{1} << 30};

/// The two forms of a dump behind one interface. Asking a value for what it is not gives nothing.
struct PickledDump {
    using Value = PickleValue;
    const Pickle& pickle;

    [[nodiscard]] Value get(Value dict, std::string_view key) const { return pickle.get(dict, key); }
    [[nodiscard]] std::string_view text(Value value) const { return pickle.text(value); }
    [[nodiscard]] std::optional<std::int64_t> integer(Value value) const { return pickle.integer(value); }
    [[nodiscard]] std::optional<double> real(Value value) const
    {
        if (value.type() != Value::Type::Float)
            return integer(value);
        // Floats and wide integers share one table.
        return std::bit_cast<double>(*integer({Value::Type::Integer, value.index()}));
    }
    [[nodiscard]] static bool isList(Value value) { return value.isList(); }
    [[nodiscard]] static bool isDict(Value value) { return value.isDict(); }
    [[nodiscard]] std::span<const Value> items(Value list) const { return pickle.items(list); }
    [[nodiscard]] std::vector<std::pair<std::string_view, Value>> fields(Value dict) const
    {
        std::vector<std::pair<std::string_view, Value>> pairs;
        const auto flat = dict.isDict() ? items({Value::Type::List, dict.index()}) : std::span<const Value>();
        for (std::size_t i = 0; i + 1 < flat.size(); i += 2)
            pairs.emplace_back(text(flat[i]), flat[i + 1]);
        return pairs;
    }
    /// The same for lists that are known to be equal; null if there is no telling.
    [[nodiscard]] const void* identity(Value list) const { return items(list).data(); }
};

struct JsonDump {
    using Value = std::optional<simdjson::dom::element>;

    template <typename Type>
    static std::optional<Type> as(const Value& value)
    {
        Type result{};
        return value && value->get(result) == simdjson::SUCCESS ? std::optional(result) : std::nullopt;
    }
    static Value get(const Value& dict, std::string_view key)
    {
        simdjson::dom::element found;
        return dict && dict->at_key(key).get(found) == simdjson::SUCCESS ? Value(found) : std::nullopt;
    }
    static std::string_view text(const Value& value) { return as<std::string_view>(value).value_or(""); }
    static std::optional<std::int64_t> integer(const Value& value)
    {
        const std::optional<bool> flag = as<bool>(value);
        return flag ? std::optional<std::int64_t>(*flag) : as<std::int64_t>(value);
    }
    static std::optional<double> real(const Value& value) { return as<double>(value); }
    static bool isList(const Value& value) { return value && value->is_array(); }
    static bool isDict(const Value& value) { return value && value->is_object(); }
    static std::vector<Value> items(const Value& list)
    {
        std::vector<Value> values;
        if (const auto array = as<simdjson::dom::array>(list)) {
            values.reserve(array->size());
            for (const simdjson::dom::element item : *array)
                values.emplace_back(item);
        }
        return values;
    }
    static std::vector<std::pair<std::string_view, Value>> fields(const Value& dict)
    {
        std::vector<std::pair<std::string_view, Value>> pairs;
        if (const auto object = as<simdjson::dom::object>(dict)) {
            pairs.reserve(object->size());
            for (const simdjson::dom::key_value_pair field : *object)
                pairs.emplace_back(field.key, field.value);
        }
        return pairs;
    }
    static const void* identity(const Value&) { return nullptr; }
};

template <typename Form>
class DumpReader {
public:
    using Value = typename Form::Value;

    DumpReader(Form form, ImportedFile& out)
        : m_form(form)
        , m_out(out)
    {
    }

    Dump read(const Value& root, const Progress& progress)
    {
        const Value entries = m_form.get(root, "entries");
        if (!m_form.isList(entries) && !m_form.isDict(m_form.get(root, "pg_config")))
            throw NotACapture("this is not a Flight Recorder dump: it has neither entries nor pg_config");
        for (const auto& [name, config] : m_form.fields(m_form.get(root, "pg_config")))
            m_dump.configs.push_back(
                {std::string(keep(name)), std::string(textAt(config, "desc")), ranksIn(m_form.get(config, "ranks"))});
        for (const auto& [key, status] : m_form.fields(m_form.get(root, "pg_status"))) {
            if (const auto id = parseInteger<std::int64_t>(key))
                m_dump.statuses[*id] = {countAt(status, "last_enqueued_collective"),
                                        countAt(status, "last_completed_collective")};
        }
        m_dump.libraryVersion = textAt(root, "comm_lib_version");
        if (m_dump.libraryVersion.empty())
            m_dump.libraryVersion = textAt(root, "nccl_version");
        std::size_t index = 0;
        for (const Value& entry : m_form.items(entries)) {
            progress.throwIfCancelled(index);
            if (!addEntry(entry))
                m_out.problems.report(ProblemKind::UnreadableEvent, {},
                                      fmt::format("entry {} has no profiling_name or no sequence number", index));
            ++index;
        }
        return std::move(m_dump);
    }

private:
    std::string_view keep(std::string_view text)
    {
        constexpr std::size_t kLongest = 500;
        if (const auto known = m_dump.text.find(text))
            return m_dump.text[*known];
        return m_dump.text[m_dump.text.intern(printable(text.substr(0, kLongest)))];
    }

    std::string_view textAt(const Value& dict, std::string_view key)
    {
        return keep(m_form.text(m_form.get(dict, key)));
    }

    /// JSON has some numbers as strings. PyTorch writes -1 for none.
    [[nodiscard]] std::optional<std::int64_t> countAt(const Value& dict, std::string_view key) const
    {
        constexpr std::int64_t kLargest = std::int64_t{1} << 62;
        const Value value = m_form.get(dict, key);
        std::optional<std::int64_t> number = m_form.integer(value);
        if (!number)
            number = parseInteger<std::int64_t>(m_form.text(value));
        return number >= 0 && number < kLargest ? number : std::nullopt;
    }

    /// A list, or mostly one written as a string. Empty if any of it is no rank.
    [[nodiscard]] std::vector<int> ranksIn(const Value& value) const
    {
        const auto items = m_form.items(value);
        std::vector<std::optional<std::int64_t>> written;
        written.reserve(items.size());
        for (const Value& item : items)
            written.push_back(m_form.integer(item));
        if (const std::string_view list = trimmed(m_form.text(value)); list.size() > 2) {
            for (const std::string_view item : split(list.substr(1, list.size() - 2), ','))
                written.push_back(parseInteger<std::int64_t>(trimmed(item)));
        }
        std::vector<int> ranks;
        ranks.reserve(written.size());
        for (const std::optional<std::int64_t>& rank : written) {
            if (!rank || *rank < 0 || *rank >= limits::kMostRanks)
                return {};
            ranks.push_back(static_cast<int>(*rank));
        }
        return ranks;
    }

    DumpEntry::Tensors tensorsAt(const Value& entry, std::string_view sizesKey, std::string_view typesKey)
    {
        constexpr std::int64_t kMostElements = std::int64_t{1} << 42;
        DumpEntry::Tensors tensors;
        if (const auto types = m_form.items(m_form.get(entry, typesKey)); !types.empty())
            tensors.dtype = keep(m_form.text(types[0]));
        for (const Value& shape : m_form.items(m_form.get(entry, sizesKey))) {
            std::int64_t product = 1;
            for (const Value& side : m_form.items(shape)) {
                const std::int64_t length = m_form.integer(side).value_or(-1);
                if (length < 0 || __builtin_mul_overflow(product, length, &product))
                    return {{}, tensors.dtype};
            }
            if (!m_form.isList(shape) || product > kMostElements - tensors.elements.value_or(0))
                return {{}, tensors.dtype};
            tensors.elements = tensors.elements.value_or(0) + product;
        }
        return tensors;
    }

    /// The node of a list of frames, which has the innermost first, and the place that made the call.
    std::pair<NodeId, std::string_view> stackOf(const Value& list)
    {
        const void* identity = m_form.identity(list);
        if (const auto known = m_stacks.find(identity); known != m_stacks.end())
            return known->second;
        const auto frames = m_form.items(list);
        limits::kStackDepth.check(frames.size());
        NodeId node = kRootNode;
        std::string site;
        for (std::size_t i = frames.size(); i-- > 0;) {
            const std::string name = toUtf8(m_form.text(m_form.get(frames[i], "name")));
            const std::string file = toUtf8(m_form.text(m_form.get(frames[i], "filename")));
            const std::int64_t written = countAt(frames[i], "line").value_or(0);
            const auto line = static_cast<std::uint32_t>(written <= INT32_MAX ? written : 0);
            const bool isPython = file.ends_with(".py") || file.ends_with(".ipynb") || file.starts_with('<');
            const Frame frame{name.empty() ? std::string_view("[no name]") : name,
                              file == "??" ? std::string_view() : file,
                              isPython ? FrameKind::Python : FrameKind::Native, line};
            node = m_out.tree.child(node, m_out.frames.intern(frame));
            if (isPython && !contains(file, "torch/distributed/") && !contains(file, "torch/_"))
                site = fmt::format("{} ({}:{})", name, baseName(file), line);
        }
        const std::pair result(node, keep(site));
        if (identity && !frames.empty())
            m_stacks.emplace(identity, result);
        return result;
    }

    bool addEntry(const Value& value)
    {
        DumpEntry entry;
        entry.name = textAt(value, "profiling_name");
        std::optional<std::int64_t> sequence = countAt(value, "collective_seq_id");
        if (!sequence)
            sequence = countAt(value, "seq_id"); // before PyTorch 2.4
        if (entry.name.empty() || !sequence)
            return false;
        entry.collectiveSequence = *sequence;
        entry.peerSequence = countAt(value, "p2p_seq_id").value_or(*sequence);
        entry.recordId = countAt(value, "record_id");
        entry.groupId = countAt(value, "pg_id");
        if (const auto group = m_form.items(m_form.get(value, "process_group")); !group.empty()) {
            entry.groupName = keep(m_form.text(group[0]));
            entry.groupDescription = group.size() > 1 ? keep(m_form.text(group[1])) : std::string_view();
        } else if (entry.groupId) {
            entry.groupName = keep(std::to_string(*entry.groupId));
        }
        entry.created = countAt(value, "time_created_ns").value_or(0);
        const double nanos = m_form.real(m_form.get(value, "duration_ms")).value_or(-1) * 1e6;
        if (nanos >= 0 && nanos < static_cast<double>(limits::kLongestEventNs))
            entry.duration = std::llround(nanos);
        entry.input = tensorsAt(value, "input_sizes", "input_dtypes");
        entry.output = tensorsAt(value, "output_sizes", "output_dtypes");
        std::tie(entry.stack, entry.site) = stackOf(m_form.get(value, "frames"));
        entry.isPeerToPeer = countAt(value, "is_p2p") > 0;
        entry.retired = countAt(value, "retired") > 0;
        const std::string_view state = m_form.text(m_form.get(value, "state"));
        entry.completed = state == "completed";
        entry.started = state == "started" || entry.duration || countAt(value, "time_discovered_started_ns") > 0;
        m_dump.entries.push_back(entry);
        return true;
    }

    Form m_form;
    ImportedFile& m_out;
    Dump m_dump;
    absl::flat_hash_map<const void*, std::pair<NodeId, std::string_view>> m_stacks;
};

void reportTruncation(std::uint64_t bytes, bool lacksEntries, Dump& dump, ImportedFile& out)
{
    dump.lacksNewestEntries = lacksEntries;
    out.problems.report(ProblemKind::Truncated, Place::byte(bytes),
                        lacksEntries ? "the newest calls are lost, so the dump does not show where its rank stopped"
                                     : "no call is lost");
}

Dump readJsonDump(InputFile& input, const Progress& progress, ImportedFile& out)
{
    std::string text = readBoundedText(input, kDumpJsonBytes, progress);
    checkJsonNesting(text);
    if (!isUtf8(text)) {
        text = toUtf8(text);
        out.problems.report(ProblemKind::RepairedString, {}, "bytes that are not UTF-8");
    }
    simdjson::dom::parser parser;
    simdjson::dom::element root;
    const simdjson::error_code error = parser.parse(text).get(root);
    if (!error)
        return DumpReader(JsonDump(), out).read(root, progress);
    const ClosedJson closed = closeTruncatedJson(text);
    if (parser.parse(closed.text).get(root) != simdjson::SUCCESS || !JsonDump::isList(JsonDump::get(root, "entries"))) {
        throw Error(
            trimmed(text).ends_with('}')
                ? fmt::format("this Flight Recorder dump is not valid JSON ({})", simdjson::error_message(error))
                : fmt::format("byte {}: this Flight Recorder dump stops early, before its first whole call",
                              input.position()));
    }
    Dump dump = DumpReader(JsonDump(), out).read(root, progress);
    reportTruncation(input.position(), closed.endsInList, dump, out);
    return dump;
}

} // namespace

Dump readDump(InputFile& input, const Progress& progress, ImportedFile& out)
{
    if (!looksLikePickle(input.peek(4096)))
        return readJsonDump(input, progress, out);
    const Pickle pickle = readPickle(input);
    const PickleValue entries = pickle.get(pickle.root(), "entries");
    if (pickle.isTruncated() && pickle.items(entries).empty())
        throw Error(truncatedBeforeAnyRecord(pickle.bytes()));
    Dump dump = DumpReader(PickledDump{pickle}, out).read(pickle.root(), progress);
    if (pickle.isTruncated())
        reportTruncation(pickle.bytes(), pickle.isUnfinished(entries), dump, out);
    return dump;
}

} // namespace ringfire
