#include "core/sql/scan_plan.h"

#include <sqlite3.h>

#include <algorithm>

namespace ringfire {
namespace {

/// The usable constraints on one column, by their place in the request.
struct ColumnConstraints {
    std::optional<int> equal, lower, upper;

    [[nodiscard]] int bounds() const { return (lower ? 1 : 0) + (upper ? 1 : 0); }
};

/// By column. A function's argument comes after the last.
std::vector<ColumnConstraints> constraintsOn(const SqlTable& table, sqlite3_index_info& request)
{
    std::vector<ColumnConstraints> found(table.columns.size() + 1);
    for (int place = 0; place < request.nConstraint; ++place) {
        const auto& constraint = request.aConstraint[place];
        if (constraint.usable == 0 || constraint.iColumn < 0)
            continue;
        const auto index = static_cast<std::size_t>(constraint.iColumn);
        const SqlColumn& column = table.columns[index < table.columns.size() ? index : 0];
        if (constraint.op == SQLITE_INDEX_CONSTRAINT_EQ) {
            const bool isBinary = sqlite3_stricmp(sqlite3_vtab_collation(&request, place), "BINARY") == 0;
            if (isBinary && column.type != SqlType::Real)
                found[index].equal = place;
            continue;
        }
        // A constant bound costs one pass at most, which is not worth the order that a grouping wants.
        sqlite3_value* constant = nullptr;
        const bool isConstant = sqlite3_vtab_rhs_value(&request, place, &constant) == SQLITE_OK;
        if (column.type != SqlType::Integer || (isConstant && request.nOrderBy > 0))
            continue;
        if (constraint.op == SQLITE_INDEX_CONSTRAINT_GT || constraint.op == SQLITE_INDEX_CONSTRAINT_GE)
            found[index].lower = place;
        if (constraint.op == SQLITE_INDEX_CONSTRAINT_LT || constraint.op == SQLITE_INDEX_CONSTRAINT_LE)
            found[index].upper = place;
    }
    return found;
}

/// What is left of the order that SQLite asks for, once the plan has fixed some columns. Nothing if it is by rowid.
std::optional<std::vector<SortColumn>> wantedOrder(const ScanPlan& plan, const sqlite3_index_info& request)
{
    std::vector<SortColumn> wanted;
    for (const auto& term : std::span(request.aOrderBy, static_cast<std::size_t>(request.nOrderBy))) {
        if (term.iColumn < 0)
            return std::nullopt;
        const auto column = static_cast<std::size_t>(term.iColumn);
        if (std::ranges::count(std::span(plan.order).first(plan.equalities), column, &SortColumn::column) == 0)
            wanted.push_back({column, term.desc != 0});
    }
    return wanted;
}

void estimateScan(double rows, sqlite3_index_info& request)
{
    constexpr double kSearchCost = 5;
    request.estimatedRows = static_cast<sqlite3_int64>(std::max(rows, 1.0));
    request.estimatedCost = rows + kSearchCost;
}

} // namespace

std::optional<ScanPlan> planScan(const SqlTable& table, sqlite3_index_info& request)
{
    std::vector<ColumnConstraints> constraints = constraintsOn(table, request);
    int arguments = 0;
    const auto pass = [&](int constraint) { request.aConstraintUsage[constraint].argvIndex = ++arguments; };
    if (table.rowsFor) {
        constexpr double kUsualRelatives = 20;
        const std::optional<int> argument = constraints.back().equal;
        if (!argument)
            return std::nullopt;
        pass(*argument);
        request.aConstraintUsage[*argument].omit = 1;
        estimateScan(kUsualRelatives, request);
        return ScanPlan();
    }
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (constraints[column].equal && table.columns[column].isRowNumber) {
            pass(*constraints[column].equal);
            estimateScan(0, request);
            return ScanPlan{{{column}}, 1};
        }
    }

    ScanPlan plan;
    double rows = table.rowCount;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (!constraints[column].equal)
            continue;
        pass(*constraints[column].equal);
        plan.order.push_back({column});
        rows /= static_cast<double>(std::max<std::size_t>(table.columns[column].distinct, 2));
        constraints[column] = {};
    }
    plan.equalities = plan.order.size();

    const std::optional<std::vector<SortColumn>> wanted = wantedOrder(plan, request);
    const auto bounded = std::ranges::max_element(constraints, {}, &ColumnConstraints::bounds);
    const SortColumn boundedColumn{static_cast<std::size_t>(bounded - constraints.begin())};
    const bool givesOrder =
        wanted && (bounded->bounds() == 0 || (!wanted->empty() && wanted->front() == boundedColumn));
    if (givesOrder)
        plan.order.insert(plan.order.end(), wanted->begin(), wanted->end());
    else if (bounded->bounds() > 0)
        plan.order.push_back(boundedColumn);
    request.orderByConsumed = givesOrder && request.nOrderBy > 0 ? 1 : 0;
    for (const std::optional<int> bound : {bounded->lower, bounded->upper}) {
        constexpr double kShareWithinBound = 0.2;
        if (bound) {
            pass(*bound);
            rows *= kShareWithinBound;
        }
    }
    plan.hasLower = bounded->lower.has_value();
    plan.hasUpper = bounded->upper.has_value();
    estimateScan(rows, request);
    return plan;
}

} // namespace ringfire
