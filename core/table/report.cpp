#include "core/table/report.h"

#include "core/base/text.h"
#include "core/table/json.h"

#include <fmt/core.h>

#include <cmath>

namespace ringfire {
namespace {

using TextGrid = std::vector<std::vector<std::string>>;

/// The titles and then each row, escaped. `indent` goes before a row once for each level of its depth.
TextGrid textGridOf(const Table& table, std::string (*escape)(std::string_view), std::string_view indent)
{
    TextGrid grid(table.rowCount + 1);
    for (const Column& column : table.columns) {
        grid[0].push_back(escape(column.title));
        for (std::size_t row = 0; row < table.rowCount; ++row)
            grid[row + 1].push_back(escape(elideMiddle(column.text(row), column.longest)));
    }
    for (std::size_t row = 0; table.depth && row < table.rowCount; ++row) {
        for (std::size_t level = table.depth(row); level > 0; --level)
            grid[row + 1][0].insert(0, indent);
    }
    return grid;
}

struct TextWriter {
    std::string operator()(const Paragraph& paragraph) const
    {
        std::string out;
        for (const std::string& line : paragraph.lines)
            out += printable(line) + '\n';
        return out;
    }

    std::string operator()(const Outline& outline) const
    {
        std::string out = printable(outline.headline) + '\n';
        for (const std::string& point : outline.points)
            out += "  " + printable(point) + '\n';
        return out;
    }

    std::string operator()(const Table& table) const
    {
        const TextGrid grid = textGridOf(table, printable, "  ");
        std::vector<std::size_t> widths(table.columns.size());
        for (const auto& row : grid) {
            for (std::size_t i = 0; i < row.size(); ++i)
                widths[i] = std::max(widths[i], utf8Length(row[i]));
        }
        std::string out;
        for (const auto& row : grid) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                const std::string padding(widths[i] - utf8Length(row[i]), ' ');
                out += table.columns[i].quantity == Quantity::Text ? row[i] + padding : padding + row[i];
                out += "  ";
            }
            out.erase(out.find_last_not_of(' ') + 1);
            out += '\n';
        }
        return table.footnote.empty() ? out : out + printable(table.footnote) + '\n';
    }
};

struct MarkdownWriter {
    static std::string escaped(std::string_view text)
    {
        std::string out;
        for (const char c : printable(text)) {
            if (contains("\\`*_[]<>|&~$!#@", std::string_view(&c, 1)))
                out += '\\';
            out += c;
        }
        return out;
    }

    std::string operator()(const Paragraph& paragraph) const
    {
        std::string out;
        for (const std::string& line : paragraph.lines)
            out += escaped(line) + '\n';
        return out;
    }

    std::string operator()(const Outline& outline) const
    {
        const std::string headline = escaped(outline.headline);
        std::string out = outline.isHeading ? fmt::format("## {}\n\n", headline) : fmt::format("**{}**\n\n", headline);
        for (const std::string& point : outline.points)
            out += "- " + escaped(point) + '\n';
        return out;
    }

    std::string operator()(const Table& table) const
    {
        const TextGrid grid = textGridOf(table, escaped, "&emsp;");
        std::string out = fmt::format("| {} |\n|", join(grid[0], " | "));
        for (const Column& column : table.columns)
            out += column.quantity == Quantity::Text ? "---|" : "--:|";
        out += '\n';
        for (std::size_t row = 1; row < grid.size(); ++row)
            out += fmt::format("| {} |\n", join(grid[row], " | "));
        return table.footnote.empty() ? out : out + '\n' + escaped(table.footnote) + '\n';
    }
};

std::string writeContent(const Report::Content& content, const auto& write)
{
    if (const auto* paragraph = std::get_if<Paragraph>(&content))
        return write(*paragraph);
    if (const auto* outline = std::get_if<Outline>(&content))
        return write(*outline);
    if (const auto* finding = std::get_if<Finding>(&content))
        return write(Outline{finding->headline, {finding->detail}});
    const auto& table = std::get<Table>(content);
    if (table.rowCount == 0 && !table.whenEmpty.empty())
        return write(Paragraph{{table.whenEmpty}});
    return write(table.forPeople());
}

std::string csvText(std::string_view text)
{
    std::string field = printable(text);
    if (trimmed(field).find_first_of("=+-@") == 0)
        field.insert(0, 1, '\'');
    if (field.find_first_of(",;\"") == std::string::npos)
        return field;
    return fmt::format("\"{}\"", replaceAll(field, "\"", "\"\""));
}

/// A number is spelled as in JSON, and is never guarded.
std::string csvField(const Cell& cell)
{
    if (const auto* text = std::get_if<std::string>(&cell.value))
        return csvText(*text);
    if (const auto* whole = std::get_if<std::int64_t>(&cell.value))
        return std::to_string(*whole);
    if (std::holds_alternative<std::shared_ptr<const JsonPart>>(cell.value))
        return csvText(writeJson(cell, true));
    if (!cell.isKnown() || !std::isfinite(cell.number().value_or(0)))
        return {};
    return writeJson(cell);
}

} // namespace

void Report::add(Content content, std::optional<Form> only)
{
    sections.push_back({std::move(content), only});
}

void Report::say(std::vector<std::string> lines, std::optional<Form> only)
{
    if (!lines.empty())
        add(Paragraph{std::move(lines)}, only);
}

std::string writeCsv(const Table& table)
{
    std::vector<const Column*> keyed;
    std::vector<std::string> fields;
    for (const Column& column : table.columns) {
        if (column.key.empty())
            continue;
        keyed.push_back(&column);
        fields.push_back(csvText(column.key));
    }
    std::string out = join(fields, ",") + '\n';
    for (std::size_t row = 0; row < table.rowCount; ++row) {
        for (std::size_t i = 0; i < keyed.size(); ++i)
            fields[i] = csvField(keyed[i]->read(row));
        out += join(fields, ",") + '\n';
    }
    return out;
}

std::string writeReport(const Report& report, Form form)
{
    if (form == Form::Csv)
        return writeCsv(report.csv);
    if (form == Form::Json)
        return writeJson(report.json()) + '\n';
    std::vector<std::string> parts;
    for (const auto& [content, only] : report.sections) {
        if (only.value_or(form) != form)
            continue;
        parts.push_back(form == Form::Text ? writeContent(content, TextWriter())
                                           : writeContent(content, MarkdownWriter()));
    }
    return join(parts, "\n");
}

} // namespace ringfire
