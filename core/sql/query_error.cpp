#include "core/sql/query_error.h"

#include "core/base/text.h"
#include "core/sql/sql_catalog.h"

#include <fmt/core.h>
#include <re2/re2.h>

namespace ringfire {
namespace {

std::string placeInQuery(std::string_view query, std::optional<std::size_t> at)
{
    if (!at)
        return "query";
    const std::string_view before = query.substr(0, *at);
    return fmt::format("query:{}:{}", std::ranges::count(before, '\n') + 1,
                       utf8Length(before.substr(before.rfind('\n') + 1)) + 1);
}

std::optional<std::size_t> findInQuery(std::string_view query, const std::string& pattern)
{
    const RE2 whole("(?i)\\b(" + pattern + ")\\b", RE2::Quiet);
    re2::StringPiece found;
    if (!RE2::PartialMatch({query.data(), query.size()}, whole, &found))
        return std::nullopt;
    return static_cast<std::size_t>(found.data() - query.data());
}

std::string listOfSqlTables()
{
    std::vector<std::string> names;
    for (const SqlTableInfo& info : allSqlTables())
        names.push_back(fmt::format("{}{}", info.name, info.kind == SqlTableKind::Function ? "(id)" : ""));
    return join(names, ", ");
}

std::string nextStepAfter(std::string_view message)
{
    if (message == "no such table: args")
        return "Read an argument with EXTRACT_ARG(arg_set_id, 'args.NAME')";
    if (message.starts_with("no such table"))
        return "There are " + listOfSqlTables();
    if (message.starts_with("no such column"))
        return "PRAGMA table_info(slice) lists the columns of a table";
    if (message.starts_with("no such function"))
        return "There are SQLite's own functions, and EXTRACT_ARG";
    if (message.starts_with("ambiguous column name"))
        return "Put its table before it, as in slice.name";
    if (message == "no query solution")
        return "Give ancestor_slice and descendant_slice the id of a slice, from a table that is joined before them";
    if (contains(lowerCase(message), "near \"group\""))
        return "The column of that name needs double quotes";
    return {};
}

} // namespace

QueryError::QueryError(std::string_view query, std::optional<std::size_t> at, std::string_view cause)
    : Error(fmt::format("{}: {}", placeInQuery(query, at), printable(elideMiddle(cause, 600))))
    , offset(at)
{
}

QueryError explainQueryFault(std::string_view query, std::optional<std::size_t> at, std::string_view message,
                             bool wasRefused)
{
    if (const auto found = findInQuery(query, R"(include\s+perfetto)")) {
        return {query, found,
                "INCLUDE PERFETTO MODULE does not carry over, since Perfetto's standard library is not here. Remove "
                "it: thread_slice, ancestor_slice and descendant_slice need no module"};
    }
    if (const auto found = findInQuery(query, "span_(?:left_|outer_)?join")) {
        return {query, found,
                "SPAN_JOIN does not carry over from Perfetto. Join the spans that overlap, with "
                "a.ts < b.ts + b.dur AND b.ts < a.ts + a.dur"};
    }
    if (const auto found = findInQuery(query, R"(create\s+(?:or\s+replace\s+)?perfetto)"))
        return {query, found, "CREATE PERFETTO does not carry over. Name a subquery with WITH"};
    if (wasRefused || contains(message, "may not be ")) {
        return {query, at ? at : findInQuery(query, R"(\w+)"),
                "a query can only read the capture's tables: it cannot create or change one, change a setting, or "
                "reach another file. Name a subquery with WITH"};
    }
    if (message == "incomplete input")
        at = query.size();
    if (!at && message.starts_with("no such "))
        at = findInQuery(query, RE2::QuoteMeta(std::string(textAfter(message, ": "))));
    const std::string next = nextStepAfter(message);
    return {query, at, next.empty() ? std::string(message) : fmt::format("{}. {}", message, next)};
}

} // namespace ringfire
