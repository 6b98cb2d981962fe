#include "core/io/json_repair.h"

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/json_text.h"

#include <algorithm>
#include <array>
#include <deque>
#include <optional>

namespace ringfire {
namespace {

constexpr int kMostRetries = 4000;

std::size_t nextUnescapedQuote(std::string_view text, std::size_t at)
{
    for (; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
        if (text[at] == '"')
            return at;
    }
    return kNowhere;
}

bool isCleanString(std::string_view raw)
{
    return std::ranges::none_of(raw, [](char c) { return static_cast<unsigned char>(c) < 0x20; }) && isUtf8(raw);
}

bool isJsonScalar(std::string_view word)
{
    return word == "true" || word == "false" || word == "null"
        || (word.find_first_not_of("0123456789+-.eE") == kNowhere && isDigit(word.back()));
}

class ObjectRepairer {
public:
    ObjectRepairer(std::string_view text, std::size_t start, Expect expect)
        : m_text(text)
        , m_expect(expect)
    {
        m_state.at = start;
    }

    RepairedObject run() &&
    {
        Step step = Step::Continue;
        for (int retries = 0; step == Step::Continue || (step == Step::Wrong && retries++ < kMostRetries);) {
            if (step == Step::Wrong && m_choices.empty())
                break;
            step = step == Step::Wrong ? retryLastString() : readToken();
        }
        using enum RepairedObject::Outcome;
        m_result.outcome = step == Step::Done ? Read : step == Step::OutOfText ? Incomplete : Unreadable;
        m_result.end = m_state.at;
        return std::move(m_result);
    }

private:
    enum class Step : std::uint8_t { Continue, Done, Wrong, OutOfText };
    enum class Want : std::uint8_t { Member, Colon, Value };

    struct State {
        std::size_t at = 0;
        std::string closers; ///< of the open containers, innermost last
        Want want = Want::Value;
        bool needsComma = false;
        bool guessed = false;
        bool hasPhase = false;
        bool hasTime = false;
        bool atPhase = false;
    };

    /// A string whose end may have been misjudged, and all that is needed to read it again.
    struct Choice {
        State state;
        std::size_t jsonSize;
        std::size_t fixedCount;
        std::size_t searchFrom;
    };

    [[nodiscard]] char peek(std::size_t at) const { return at < m_text.size() ? m_text[at] : '\0'; }
    [[nodiscard]] bool inObject() const { return m_state.closers.ends_with('}'); }
    [[nodiscard]] bool wantsKey() const { return inObject() && m_state.want == Want::Member; }

    Step readToken()
    {
        m_state.at = skipSpace(m_text, m_state.at);
        if (m_state.at == m_text.size())
            return Step::OutOfText;
        const char c = m_text[m_state.at];
        if (m_state.want == Want::Colon) { // a key ends only where a colon follows
            ++m_state.at;
            m_result.json += ':';
            m_state.want = Want::Value;
            return Step::Continue;
        }
        if (c == ',' || c == '}' || c == ']')
            return readPunctuation(c);
        if (c == '"')
            return readString();
        if (wantsKey())
            return Step::Wrong;
        return c == '{' || c == '[' ? open(c) : readBareWord();
    }

    void startItem()
    {
        if (m_state.want == Want::Member && m_state.needsComma)
            m_result.json += ',';
    }

    void endValue()
    {
        m_state.want = Want::Member;
        m_state.needsComma = true;
    }

    Step open(char opener)
    {
        startItem();
        m_result.json += opener;
        m_state.closers += opener == '{' ? '}' : ']';
        limits::kNesting.check(m_state.closers.size());
        m_state.want = Want::Member;
        m_state.needsComma = false;
        ++m_state.at;
        return Step::Continue;
    }

    Step readPunctuation(char c)
    {
        if (m_state.want == Want::Value) {
            m_result.json += "null";
            endValue();
        }
        ++m_state.at;
        if (c == ',')
            return Step::Continue;
        if (!m_state.closers.ends_with(c))
            return Step::Wrong;
        m_result.json += c;
        m_state.closers.pop_back();
        endValue();
        if (!m_state.closers.empty())
            return Step::Continue;
        return isBelievable() ? Step::Done : Step::Wrong;
    }

    [[nodiscard]] bool isBelievable() const
    {
        std::size_t next = skipSpace(m_text, m_state.at);
        if (m_expect == Expect::AnyObject)
            return next == m_text.size() || peek(next) == ',' || peek(next) == '}';
        if (peek(next) == ',')
            next = skipSpace(m_text, next + 1);
        const bool followedWell = next == m_text.size() || peek(next) == '{' || peek(next) == ']' || peek(next) == ',';
        const bool complete = m_state.hasPhase && m_state.hasTime;
        return m_state.guessed ? followedWell && complete : followedWell || complete;
    }

    Step readBareWord()
    {
        const std::size_t end = m_text.find_first_of(",}]\"\n", m_state.at);
        if (end == kNowhere)
            return Step::OutOfText;
        const std::string_view word = trimmed(m_text.substr(m_state.at, end - m_state.at));
        const bool scalar = isJsonScalar(word);
        if (!scalar && (m_text[end] == '"' || word.starts_with(':')))
            return Step::Wrong;
        startItem();
        if (scalar)
            m_result.json += word;
        else
            appendJsonString(m_result.json, toUtf8(word));
        m_state.at = end;
        endValue();
        return Step::Continue;
    }

    Step readString()
    {
        const std::size_t content = m_state.at + 1;
        if (const std::size_t quote = nextUnescapedQuote(m_text, content); quote != kNowhere && mayEndAt(quote))
            return endString(quote, false);
        bool outOfText = false;
        const auto quote = guessEnd(content, outOfText);
        return quote ? endString(*quote, true) : outOfText ? Step::OutOfText : Step::Wrong;
    }

    Step retryLastString()
    {
        Choice choice = std::move(m_choices.back());
        m_choices.pop_back();
        m_state = std::move(choice.state);
        m_result.json.resize(choice.jsonSize);
        m_result.fixedStrings.resize(choice.fixedCount);
        bool outOfText = false;
        const auto quote = guessEnd(choice.searchFrom, outOfText);
        return quote ? endString(*quote, true) : Step::Wrong;
    }

    /// The next quote that could end the string, escaped or not: a Windows path can end in a backslash.
    /// A string never swallows an event's phase, so one bad event cannot take the next with it.
    std::optional<std::size_t> guessEnd(std::size_t from, bool& outOfText) const
    {
        for (std::size_t at = m_text.find('"', from); at != kNowhere; at = m_text.find('"', at + 1)) {
            if (m_text.substr(at, 4) == "\"ph\"" && peek(skipSpace(m_text, at + 4)) == ':')
                return std::nullopt;
            if (mayEndAt(at))
                return at;
        }
        outOfText = true;
        return std::nullopt;
    }

    [[nodiscard]] bool mayEndAt(std::size_t quote) const
    {
        std::size_t next = skipSpace(m_text, quote + 1);
        if (next == m_text.size())
            return true;
        if (wantsKey())
            return peek(next) == ':';
        const bool separated = peek(next) == ',' || contains(m_text.substr(quote, next - quote), "\n");
        while (peek(next) == ',')
            next = skipSpace(m_text, next + 1);
        if (next == m_text.size() || m_state.closers.ends_with(peek(next)))
            return true;
        if (!separated || !inObject())
            return separated;
        if (peek(next) != '"')
            return false;
        const std::size_t keyEnd = nextUnescapedQuote(m_text, next + 1);
        const std::size_t colon = keyEnd == kNowhere ? m_text.size() : skipSpace(m_text, keyEnd + 1);
        return colon == m_text.size() || peek(colon) == ':';
    }

    Step endString(std::size_t quote, bool guessed)
    {
        const bool isKey = wantsKey();
        if (std::ssize(m_choices) > kMostRetries) // none goes back further
            m_choices.pop_front();
        if (!isKey)
            m_choices.push_back({m_state, m_result.json.size(), m_result.fixedStrings.size(), quote + 1});
        const std::string_view raw = m_text.substr(m_state.at + 1, quote - m_state.at - 1);
        startItem();
        // The reader of events takes any backslash, and those of other objects do not.
        const bool badEscape = m_expect == Expect::AnyObject && contains(raw, "\\") && decodeJsonString(raw).repaired;
        if (!guessed && !badEscape && isCleanString(raw)) {
            m_result.json.append(m_text.substr(m_state.at, raw.size() + 2));
        } else {
            std::string text = decodeJsonString(raw).text;
            appendJsonString(m_result.json, text);
            m_result.fixedStrings.push_back({m_state.at, std::move(text)});
        }
        m_state.guessed |= guessed;
        m_state.at = quote + 1;
        if (isKey) {
            m_state.want = Want::Colon;
            return noteKey(raw);
        }
        m_state.hasTime |= m_state.atPhase && raw == "M"; // metadata needs none
        endValue();
        return Step::Continue;
    }

    Step noteKey(std::string_view key)
    {
        const bool outermost = m_state.closers.size() == 1;
        m_state.atPhase = outermost && key == "ph";
        if (m_state.atPhase && m_state.hasPhase && m_state.guessed)
            return Step::Wrong;
        m_state.hasPhase |= m_state.atPhase;
        m_state.hasTime |= outermost && key == "ts";
        return Step::Continue;
    }

    std::string_view m_text;
    Expect m_expect;
    State m_state;
    std::deque<Choice> m_choices;
    RepairedObject m_result;
};

} // namespace

RepairedObject repairObject(std::string_view text, std::size_t start, Expect expect)
{
    return ObjectRepairer(text, start, expect).run();
}

bool opensTraceEvent(std::string_view text, std::size_t at)
{
    static constexpr std::array kKeys{"\"ph\"",  "\"name\"", "\"cat\"", "\"pid\"", "\"tid\"", "\"ts\"",
                                      "\"dur\"", "\"args\"", "\"id\"",  "\"bp\"",  "\"s\"",   "\"tts\""};
    if (text[at] != '{')
        return false;
    const std::string_view rest = text.substr(skipSpace(text, at + 1));
    return rest.starts_with('"')
        && std::ranges::any_of(kKeys, [&](std::string_view key) { return rest.starts_with(key); });
}

} // namespace ringfire
