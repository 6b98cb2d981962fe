#pragma once

#include "core/base/text.h"
#include "core/io/json_text.h"

namespace ringfire {

/// Steps through the items of a JSON list, or the keys and values of an object, without building anything.
class JsonItems {
public:
    explicit JsonItems(std::string_view text)
        : m_rest(text.starts_with('[') || text.starts_with('{') ? text.substr(1) : std::string_view())
    {
    }

    /// A string comes without its quotes.
    std::optional<std::string_view> next()
    {
        int depth = 0;
        std::size_t at = 0;
        for (; at < m_rest.size(); ++at) {
            const char c = m_rest[at];
            if (c == '"') {
                for (++at; at < m_rest.size() && m_rest[at] != '"'; ++at)
                    at += m_rest[at] == '\\' ? 1 : 0;
            } else if (c == '[' || c == '{') {
                ++depth;
            } else if (c == ']' || c == '}') {
                --depth;
                if (depth < 0)
                    break;
            } else if (depth == 0 && (c == ',' || c == ':')) {
                break;
            }
        }
        const std::string_view item = trimmed(m_rest.substr(0, at));
        m_rest = at < m_rest.size() && depth == 0 ? m_rest.substr(at + 1) : std::string_view();
        if (item.empty())
            return std::nullopt;
        return item.size() >= 2 && item[0] == '"' ? item.substr(1, item.size() - 2) : withoutZeroFraction(item);
    }

private:
    std::string_view m_rest;
};

} // namespace ringfire
