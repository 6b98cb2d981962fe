#include "tests/support/synthetic_snapshot.h"

#include "core/base/text.h"
#include "core/model/frame_text.h"

namespace ringfire::test {
namespace {

template <typename Number>
std::string littleEndian(Number number)
{
    return {reinterpret_cast<const char*>(&number), sizeof number};
}

Json snapshotFrames(std::string_view stack)
{
    Json frames = Json::array();
    for (const std::string_view text : split(stack, ';')) {
        const Frame frame = parseFrame(text);
        if (!text.empty())
            frames.insert(
                frames.begin(),
                Json{{"name", frame.name}, {"filename", frame.file.empty() ? "??" : frame.file}, {"line", frame.line}});
    }
    return frames;
}

} // namespace

std::string pickleOf(const Json& document)
{
    std::string out = "\x80\x02";
    std::map<std::string, std::uint32_t> memo;
    const auto write = [&](const std::string& text) {
        const auto [entry, added] = memo.try_emplace(text, memo.size());
        if (added)
            out += 'X' + littleEndian(static_cast<std::uint32_t>(text.size())) + text;
        out += (added ? 'r' : 'j') + littleEndian(entry->second);
    };
    std::vector<std::pair<const Json*, Json::const_iterator>> open;
    for (const Json* value = &document; value;) {
        if (value->is_structured()) {
            out += value->is_array() ? "](" : "}(";
            open.emplace_back(value, value->begin());
        } else if (value->is_string()) {
            write(value->get<std::string>());
        } else if (value->is_number()) {
            out += "\x8a\x08" + littleEndian(value->get<std::int64_t>());
        } else {
            out += value->is_null() ? 'N' : value->get<bool>() ? '\x88' : '\x89';
        }
        for (; !open.empty() && open.back().second == open.back().first->end(); open.pop_back())
            out += open.back().first->is_array() ? 'e' : 'u';
        if (!open.empty() && open.back().first->is_object())
            write(open.back().second.key());
        value = open.empty() ? nullptr : &*open.back().second++;
    }
    return out + '.';
}

SyntheticSnapshot& SyntheticSnapshot::on(int device)
{
    m_device = device;
    return *this;
}

SyntheticSnapshot& SyntheticSnapshot::event(std::string_view action, Bytes address, Bytes size, std::string_view stack)
{
    Json& histories = m_json["device_traces"];
    while (std::cmp_less_equal(histories.size(), m_device))
        histories.push_back(Json::array());
    m_last = Json::json_pointer("/device_traces") / m_device / histories[m_device].size();
    histories[m_device].push_back({{"action", action},
                                   {action == "oom" ? "device_free" : "addr", address * kMiB},
                                   {"size", size * kMiB},
                                   {"stream", 0},
                                   {"time_us", m_microseconds += 1000},
                                   {"frames", snapshotFrames(stack)}});
    return *this;
}

SyntheticSnapshot& SyntheticSnapshot::alloc(Bytes address, Bytes size, std::string_view stack)
{
    return event("alloc", address, size, stack);
}

SyntheticSnapshot& SyntheticSnapshot::free(Bytes address, Bytes size, std::string_view stack)
{
    return event("free_requested", address, size, stack).event("free_completed", address, size, stack);
}

SyntheticSnapshot& SyntheticSnapshot::oom(Bytes size, Bytes deviceFree, std::string_view stack)
{
    return event("oom", deviceFree, size, stack);
}

SyntheticSnapshot& SyntheticSnapshot::annotate(std::string_view stage, std::string_view name)
{
    m_json["external_annotations"].push_back(
        {{"stage", stage}, {"name", name}, {"device", m_device}, {"time_us", ++m_microseconds}});
    return *this;
}

SyntheticSnapshot& SyntheticSnapshot::segment(Bytes address, Bytes size)
{
    m_last = Json::json_pointer("/segments") / m_json["segments"].size();
    m_nextBlock = address;
    m_json["segments"].push_back(
        {{"device", m_device}, {"address", address * kMiB}, {"total_size", size * kMiB}, {"blocks", Json::array()}});
    return *this;
}

SyntheticSnapshot& SyntheticSnapshot::block(Bytes size, std::string_view state, std::string_view stack)
{
    Json& blocks = m_json["segments"].back()["blocks"];
    m_last = Json::json_pointer("/segments") / (m_json["segments"].size() - 1) / "blocks" / blocks.size();
    blocks.push_back({{"address", std::exchange(m_nextBlock, m_nextBlock + size) * kMiB},
                      {"size", size * kMiB},
                      {"requested_size", size * kMiB},
                      {"state", state},
                      {"frames", snapshotFrames(stack)}});
    return *this;
}

SyntheticSnapshot& SyntheticSnapshot::with(const std::string& key, const Json& value)
{
    m_json[m_last][key] = value;
    return *this;
}

} // namespace ringfire::test
