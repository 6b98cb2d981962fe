#include "core/import/stacks/speedscope_file.h"

#include "core/base/problems.h"
#include "core/base/text.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <istream>

namespace ringfire {
namespace {

constexpr Limit kSpeedscopeBytes{"bytes in a speedscope file", std::size_t{4} << 30};

class SpeedscopeParser final : public nlohmann::json::json_sax_t, public std::streambuf {
public:
    SpeedscopeParser(InputFile& input, SpeedscopeFile& file)
        : m_input(input)
        , m_file(file)
    {
    }

    bool null() override { return number(NAN); }
    bool boolean(bool) override { return number(NAN); }
    bool number_integer(number_integer_t value) override { return number(static_cast<double>(value)); }
    bool number_unsigned(number_unsigned_t value) override { return number(static_cast<double>(value)); }
    bool number_float(number_float_t value, const string_t&) override { return number(value); }
    bool binary(binary_t&) override { return true; }
    bool start_object(std::size_t) override { return enter(true); }
    bool start_array(std::size_t) override { return enter(false); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }

    bool key(string_t& text) override
    {
        m_key = text;
        return true;
    }

    bool string(string_t& text) override
    {
        const Part part = m_open.back();
        if (part == Part::Document && m_key == "exporter")
            m_file.exporter = text;
        else if (part == Part::Profile && (m_key == "name" || m_key == "unit"))
            (m_key == "name" ? profile().name : profile().unit) = text;
        else if (part == Part::Frame && (m_key == "name" || m_key == "file"))
            (m_key == "name" ? m_file.frames.back().name : m_file.frames.back().file) = text;
        else if (part == Part::Frame && m_key == "kind")
            m_file.frames.back().kind = text;
        else if (part == Part::Event && m_key == "type" && (text == "O" || text == "C"))
            profile().events.back().opens = text == "O";
        else
            return number(parseReal(text).value_or(NAN));
        return true;
    }

    bool parse_error(std::size_t position, const std::string&, const nlohmann::json::exception&) override
    {
        throw Error(Place::byte(position - 1).text()
                    + (m_ended ? ": this speedscope file stops early" : ": this speedscope file is not valid JSON")
                    + ". Record or copy it again");
    }

protected:
    int_type underflow() override
    {
        const std::size_t count = m_input.read(m_block);
        kSpeedscopeBytes.check(m_input.position());
        limits::kEventBytes.check(m_input.position() - m_lastValue);
        setg(m_block.data(), m_block.data(), m_block.data() + count);
        m_ended = count == 0;
        return m_ended ? traits_type::eof() : traits_type::to_int_type(m_block[0]);
    }

private:
    enum class Part : std::uint8_t {
        Outside,
        Document,
        Shared,
        Frames,
        Frame,
        Profiles,
        Profile,
        Samples,
        Sample,
        Weights,
        Events,
        Event,
        Other
    };

    static std::optional<std::uint32_t> asIndex(double value)
    {
        return value >= 0 && value < UINT32_MAX && value == std::floor(value)
            ? std::optional(static_cast<std::uint32_t>(value))
            : std::nullopt;
    }

    SpeedscopeFile::Profile& profile() { return m_file.profiles.back(); }
    [[nodiscard]] std::uint64_t offset() const { return m_input.position() - (egptr() - gptr()) - 1; }

    [[nodiscard]] Part partOpened(bool isObject) const
    {
        struct Nesting {
            Part outer;
            std::string_view key;
            bool isObject;
            Part inner;
        };
        using enum Part;
        static constexpr auto kLayout = std::to_array<Nesting>({{Samples, "", false, Sample},
                                                                {Events, "", true, Event},
                                                                {Frames, "", true, Frame},
                                                                {Outside, "", true, Document},
                                                                {Document, "shared", true, Shared},
                                                                {Shared, "frames", false, Frames},
                                                                {Document, "profiles", false, Profiles},
                                                                {Profiles, "", true, Profile},
                                                                {Profile, "samples", false, Samples},
                                                                {Profile, "weights", false, Weights},
                                                                {Profile, "events", false, Events}});
        for (const Nesting& row : kLayout) {
            if (row.outer == m_open.back() && row.isObject == isObject && (row.key.empty() || row.key == m_key))
                return row.inner;
        }
        return Other;
    }

    bool enter(bool isObject)
    {
        const Part part = partOpened(isObject);
        if (part == Part::Other) {
            number(NAN);
        } else if (part == Part::Frame) {
            m_file.frames.emplace_back();
        } else if (part == Part::Profile) {
            m_file.profiles.emplace_back().offset = offset();
        } else if (part == Part::Event) {
            profile().events.emplace_back().offset = offset();
        } else if (part == Part::Sample) {
            profile().samples.push_back(kRootNode);
            m_depth = 0;
        }
        m_open.push_back(part);
        limits::kNesting.check(m_open.size());
        return true;
    }

    bool leave()
    {
        m_open.pop_back();
        return true;
    }

    /// Also takes, as NaN, whatever stands where it does not belong, so that lists keep their places.
    bool number(double value)
    {
        constexpr auto kNoSuchFrame = FrameId{UINT32_MAX};
        m_lastValue = m_input.position();
        const std::optional<std::uint32_t> index = asIndex(value);
        const Part part = m_open.back();
        if (part == Part::Sample) {
            limits::kStackDepth.check(++m_depth);
            NodeId& node = profile().samples.back();
            node = m_file.stacks.child(node, index ? FrameId{*index} : kNoSuchFrame);
        } else if (part == Part::Samples) {
            profile().samples.push_back(m_file.stacks.child(kRootNode, kNoSuchFrame));
        } else if (part == Part::Weights) {
            profile().weights.push_back(value);
        } else if (part == Part::Frames) {
            m_file.frames.emplace_back();
        } else if (part == Part::Frame && m_key == "line") {
            m_file.frames.back().line = index.value_or(0);
        } else if (part == Part::Event && m_key == "frame" && index) {
            profile().events.back().frame = FrameId{*index};
        } else if (std::isfinite(value)) {
            if (part == Part::Event && m_key == "at")
                profile().events.back().at = value;
            else if (part == Part::Profile && m_key == "startValue")
                profile().start = value;
            else if (part == Part::Profile && m_key == "endValue")
                profile().end = value;
        }
        return true;
    }

    InputFile& m_input;
    SpeedscopeFile& m_file;
    std::vector<char> m_block = std::vector<char>(std::size_t{256} << 10);
    std::vector<Part> m_open{Part::Outside};
    std::string m_key;
    std::size_t m_depth = 0;
    std::uint64_t m_lastValue = 0;
    bool m_ended = false;
};

} // namespace

SpeedscopeFile readSpeedscopeFile(InputFile& input)
{
    SpeedscopeFile file;
    SpeedscopeParser parser(input, file);
    std::istream stream(&parser);
    nlohmann::json::sax_parse(stream, &parser);
    return file;
}

} // namespace ringfire
