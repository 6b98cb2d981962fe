#pragma once

#include "core/base/limits.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ringfire {

/// One statement of a TOML file, with all its spacing and comments. A value may take several lines.
struct TomlLine {
    enum class Kind : std::uint8_t { Blank, Comment, Table, Entry };

    /// A string in a list, with the comments that stand above it and after it.
    struct Item {
        std::string text;
        std::vector<std::string> above;
        std::string after; ///< with the spaces that lead up to it
    };

    Kind kind = Kind::Blank;
    std::string text; ///< ends in a newline
    /// Without quotes and spaces: "name.prefix", "[[rule]]".
    std::string key;
    std::size_t valueStart = 0;
    std::size_t valueEnd = 0;
    std::vector<std::string> comments; ///< all of them
    std::vector<Item> items;
    std::vector<std::string> belowItems; ///< comments between the last item and the end of the list

    [[nodiscard]] std::string_view value() const
    {
        return std::string_view(text).substr(valueStart, valueEnd - valueStart);
    }
};

/// Cuts valid TOML into statements that add up to it again. The TOML library keeps no comments or layout.
std::vector<TomlLine> splitToml(std::string_view text);

struct TomlExcess {
    std::uint32_t line = 0;
    Limit limit;
};

/// Where text, valid or not, first asks too much of the TOML library. That recurses for each part of a key, and
/// searches through all tables for each new one.
std::optional<TomlExcess> findTomlExcess(std::string_view text);

} // namespace ringfire
