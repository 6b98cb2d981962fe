#pragma once

#include "core/rules/rule_writer.h"
#include "core/rules/toml_lines.h"

namespace ringfire {

/// The text of a rule file, changed a piece at a time so that a diff shows the edit and nothing else.
///
/// A table is known by its kind ("rule") and its place among those of that kind. Comments right above a
/// table belong to it; those set off by a blank line head a section, and stay where they are.
class RuleText {
public:
    explicit RuleText(std::string_view text);

    [[nodiscard]] std::size_t count(std::string_view kind) const;
    void changeHeader(const TomlEntries& before, const TomlEntries& after);
    void change(std::string_view kind, std::size_t index, const TomlEntries& before, const TomlEntries& after);
    void insert(std::string_view kind, std::size_t index, const TomlEntries& entries);
    void remove(std::string_view kind, std::size_t index);
    /// The table ends up at the place `to`.
    void move(std::string_view kind, std::size_t from, std::size_t to);

    [[nodiscard]] std::string text() const;
    /// Every comment, a line each.
    [[nodiscard]] std::string comments() const;

private:
    struct Block {
        std::string kind; ///< empty for the header, which is first, and for what trails the last table
        std::string gap; ///< blank lines and section comments before it
        std::vector<TomlLine> lines;
    };

    [[nodiscard]] std::size_t placeOf(std::string_view kind, std::size_t index) const;
    Block take(std::size_t place);
    void putBefore(std::size_t place, Block block);
    void putAfter(std::size_t place, Block block);

    std::vector<Block> m_blocks;
    bool m_windowsLines = false;
};

} // namespace ringfire
