#include "core/rules/toml_lines.h"

#include "core/base/text.h"

#include <algorithm>
#include <utility>

namespace ringfire {
namespace {

/// The length of the string that `text` starts with, quotes and all.
std::size_t tomlStringLength(std::string_view text)
{
    const char quote = text[0];
    const std::string fence(text.starts_with(std::string(3, quote)) ? 3 : 1, quote);
    std::size_t at = fence.size();
    while (at < text.size() && !text.substr(at).starts_with(fence))
        at += quote == '"' && text[at] == '\\' ? 2 : 1;
    at = std::min(at + fence.size(), text.size());
    // A long string may end in quotes of its own.
    while (fence.size() > 1 && at < text.size() && text[at] == quote)
        ++at;
    return at;
}

class StatementReader {
public:
    explicit StatementReader(std::string_view text)
        : m_text(text)
    {
    }

    TomlLine read()
    {
        while (m_at < m_text.size() && (m_text[m_at] != '\n' || m_depth > 0)) {
            if (isSpace(m_text[m_at]))
                m_itemOnLine &= m_text[m_at++] != '\n';
            else if (m_text[m_at] == '#')
                readComment();
            else
                readToken();
        }
        m_line.text = std::string(m_text.substr(0, m_at)) + '\n';
        m_line.belowItems = m_above;
        if (m_line.key.empty())
            m_line.kind = m_line.comments.empty() ? TomlLine::Kind::Blank : TomlLine::Kind::Comment;
        else
            m_line.kind = m_inValue ? TomlLine::Kind::Entry : TomlLine::Kind::Table;
        return std::move(m_line);
    }

private:
    void readComment()
    {
        const std::string comment(m_text.substr(m_at, m_text.find('\n', m_at) - m_at));
        m_line.comments.push_back(comment);
        if (m_depth > 0 && m_itemOnLine)
            m_line.items.back().after =
                std::string(m_text.substr(0, m_at).substr(m_text.find_last_not_of(" \t", m_at - 1) + 1)) + comment;
        else if (m_depth > 0 && contains(m_text.substr(0, m_at), "\n"))
            m_above.push_back(comment);
        m_at += comment.size();
    }

    void readToken()
    {
        const char first = m_text[m_at];
        const bool isString = first == '"' || first == '\'';
        const std::string_view token = m_text.substr(m_at, isString ? tomlStringLength(m_text.substr(m_at)) : 1);
        if (m_inValue) {
            m_line.valueStart = m_line.valueEnd == 0 ? m_at : m_line.valueStart;
            m_line.valueEnd = m_at + token.size();
            m_depth += static_cast<int>(first == '[' || first == '{') - static_cast<int>(first == ']' || first == '}');
            if (isString) {
                m_line.items.push_back({std::string(token), std::exchange(m_above, {}), {}});
                m_itemOnLine = true;
            }
        } else if (first == '=') {
            m_inValue = true;
        } else {
            m_line.key += isString ? token.substr(1, token.size() - 2) : token;
        }
        m_at += token.size();
    }

    std::string_view m_text;
    std::size_t m_at = 0;
    int m_depth = 0;
    bool m_inValue = false;
    bool m_itemOnLine = false;
    std::vector<std::string> m_above;
    TomlLine m_line;
};

} // namespace

std::vector<TomlLine> splitToml(std::string_view text)
{
    std::vector<TomlLine> lines;
    while (!text.empty()) {
        lines.push_back(StatementReader(text).read());
        text.remove_prefix(std::min(lines.back().text.size(), text.size()));
    }
    return lines;
}

std::optional<TomlExcess> findTomlExcess(std::string_view text)
{
    constexpr Limit kKeyParts{"parts in one dotted key", 16};
    constexpr Limit kKeys{"keys and tables in a rule file", 200'000};
    std::size_t parts = 1;
    std::size_t keys = 0;
    for (std::size_t at = 0; at < text.size();) {
        const char c = text[at];
        parts = c == '\n' || c == '=' || c == ',' ? 1 : parts + (c == '.' ? 1 : 0);
        keys += c == '=' || (c == '[' && at > 0 && text[at - 1] != '[') ? 1 : 0;
        if (parts > kKeyParts.most || keys > kKeys.most)
            return TomlExcess{static_cast<std::uint32_t>(std::ranges::count(text.substr(0, at), '\n') + 1),
                              keys > kKeys.most ? kKeys : kKeyParts};
        at = c == '#' ? text.find('\n', at) : at + (c == '"' || c == '\'' ? tomlStringLength(text.substr(at)) : 1);
    }
    return std::nullopt;
}

} // namespace ringfire
