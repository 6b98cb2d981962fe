#pragma once

#include "core/base/ids.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>

namespace ringfire {

/// Older Abseil has a string view of its own, and its maps take no other.
inline absl::string_view asKey(std::string_view text)
{
    return {text.data(), text.size()};
}

/// Holds each distinct string once. Ids count up from 0, and views stay valid as long as the pool does.
class StringPool {
public:
    StringPool() = default;
    StringPool(StringPool&&) = default; // NOLINT(performance-noexcept-move-constructor): a deque allocates
    StringPool& operator=(StringPool&&) = default;

    StringId intern(std::string_view text)
    {
        if (const auto known = m_ids.find(asKey(text)); known != m_ids.end())
            return known->second;
        const auto id = toId<StringId>(m_strings.size());
        m_ids.emplace(m_strings.emplace_back(text), id);
        return id;
    }
    [[nodiscard]] std::optional<StringId> find(std::string_view text) const
    {
        const auto known = m_ids.find(asKey(text));
        return known == m_ids.end() ? std::nullopt : std::optional(known->second);
    }
    [[nodiscard]] std::string_view operator[](StringId id) const { return m_strings[toIndex(id)]; }
    [[nodiscard]] std::size_t size() const { return m_strings.size(); }

private:
    std::deque<std::string> m_strings;
    absl::flat_hash_map<absl::string_view, StringId> m_ids;
};

} // namespace ringfire
