#include "core/report/tables/diff_tables.h"

#include "core/model/frame_text.h"
#include "core/model/short_name.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

std::string relativeChange(double base, double candidate)
{
    if (base == candidate)
        return "same";
    if (base == 0)
        return "new";
    if (candidate == 0)
        return "gone";
    const double percent = 100 * (candidate - base) / base;
    if (std::abs(percent) < 0.05)
        return "<0.1%";
    if (candidate / base > 1000)
        return ">1000x";
    if (percent >= 900)
        return fmt::format("{:.0f}x", candidate / base);
    return fmt::format("{:+.1f}%", std::max(percent, -99.9));
}

std::string signedText(const Cell& cell, Quantity quantity)
{
    return (cell.number() > 0 ? "+" : "") + formatCell(cell, quantity);
}

/// The two sides and their difference.
struct ChangeCells {
    Cell base, candidate, difference;
};

ChangeCells cellsOfChange(const Change& change)
{
    return {change.base, change.candidate, differenceOf(change)};
}

ChangeCells cellsOfChange(const CallChange& calls)
{
    const double difference = std::round((calls.candidate - calls.base) * 1e4) / 1e4;
    return {callsCell(calls.base), callsCell(calls.candidate), callsCell(difference)};
}

void addChangeColumns(Table& table, Quantity quantity, const ByRow<ChangeCells>& cells)
{
    const auto size = [cells](std::size_t row) { return std::abs(*cells(row).difference.number()); };
    double largest = 0;
    for (std::size_t row = 0; row < table.rowCount; ++row)
        largest = std::max(largest, size(row));
    const auto relative = [cells](std::size_t row) {
        const ChangeCells change = cells(row);
        return relativeChange(*change.base.number(), *change.candidate.number());
    };
    table.columns.push_back({{}, "Baseline", quantity, [cells](std::size_t row) { return cells(row).base; }});
    table.columns.push_back({{}, "Candidate", quantity, [cells](std::size_t row) { return cells(row).candidate; }});
    table.columns.push_back({.title = "Difference",
                             .quantity = quantity,
                             .read = [cells](std::size_t row) { return cells(row).difference; },
                             .words = [=](std::size_t row) { return signedText(cells(row).difference, quantity); },
                             .bar = [=](std::size_t row) { return largest > 0 ? size(row) / largest : 0; }});
    table.columns.push_back({{}, "Change", Quantity::Number, relative});
}

struct CallChangeRow {
    std::string name;
    CallChange calls;
    std::size_t depth = 0;
};

void appendCallChanges(std::vector<CallChangeRow>& rows, const CollectiveChange& change)
{
    constexpr std::size_t kMostSizes = 12;
    rows.push_back({change.op, change.calls});
    CallChange rest;
    for (std::size_t index = 0; index < change.sizes.size(); ++index) {
        const CollectiveSizeChange& size = change.sizes[index];
        if (index >= kMostSizes) {
            rest = {rest.base + size.calls.base, rest.candidate + size.calls.candidate};
            continue;
        }
        const std::string bytes = size.bytes ? formatWeight(*size.bytes, Unit::Size) : "unknown size";
        rows.push_back({size.dtype.empty() ? bytes : bytes + ", " + size.dtype, size.calls, 1});
    }
    if (change.sizes.size() > kMostSizes)
        rows.push_back({formatCount(change.sizes.size() - kMostSizes, "larger size"), rest, 1});
}

} // namespace

std::string differenceText(const Change& change, Unit unit)
{
    return signedText(differenceOf(change), quantityOf(unit));
}

std::string relativeText(const Change& change)
{
    return relativeChange(static_cast<double>(change.base), static_cast<double>(change.candidate));
}

Cell callsCell(double calls)
{
    return calls == std::round(calls) ? Cell(std::llround(calls)) : Cell(calls);
}

Table domainChangeTable(const std::shared_ptr<const Diff>& diff)
{
    TableOf<DomainChange> table("domains", diff->domains, diff);
    table.addShown("Domain", Quantity::Text, &DomainChange::name).swatch(&DomainChange::name).tip(&DomainChange::name);
    addChangeColumns(table, quantityOf(diff->unit()),
                     table.byRow([](const DomainChange& domain) { return cellsOfChange(domain.weight); }));
    return table;
}

Table frameChangeTable(const std::shared_ptr<const Diff>& diff, std::vector<FrameChange> frames,
                       Change FrameChange::* figure)
{
    TableOf<FrameChange> table("frames", std::move(frames));
    table
        .addShown("Frame", Quantity::Text, [diff](const FrameChange& row) { return shortName(diff->frame(row.frame)); })
        .longest(70)
        .tip([diff](const FrameChange& row) { return writeFrame(diff->frame(row.frame)); });
    addChangeColumns(table, quantityOf(diff->unit()),
                     table.byRow([figure](const FrameChange& row) { return cellsOfChange(row.*figure); }));
    table.whenEmpty = "No frame changed.";
    return table;
}

Table operatorChangeTable(const Diff& diff)
{
    std::vector<OperatorChange> rows;
    if (diff.operators)
        rows = *diff.operators;
    const auto label = [](const OperatorChange& row) {
        return row.tensors.empty() ? row.name : row.name + ' ' + row.tensors;
    };
    const auto fromTo = [](const std::string& base, const std::string& candidate) {
        return base == candidate ? base : base + " to " + candidate;
    };
    TableOf<OperatorChange> table("operators", std::move(rows));
    table.addShown("Operator", Quantity::Text, label).longest(70).tip(label);
    addChangeColumns(table, Quantity::Time,
                     table.byRow([](const OperatorChange& row) { return cellsOfChange(row.time); }));
    table.addShown("Calls", Quantity::Number, [=](const OperatorChange& row) {
        return fromTo(formatCell(callsCell(row.calls.base), Quantity::Count),
                      formatCell(callsCell(row.calls.candidate), Quantity::Count));
    });
    table.addShown("Mean call", Quantity::Number, [=](const OperatorChange& row) {
        const auto& [base, candidate] = row.mean;
        return fromTo(formatCell(base ? base : candidate, Quantity::Time),
                      formatCell(candidate ? candidate : base, Quantity::Time));
    });
    table.whenEmpty = diff.operators ? "No operator changed its GPU time." : "Operators are compared by GPU time.";
    return table;
}

Table callChangeTable(const Diff& diff)
{
    std::vector<CallChangeRow> rows;
    if (diff.collectives) {
        for (const CollectiveChange& change : *diff.collectives)
            appendCallChanges(rows, change);
    }
    TableOf<CallChangeRow> table("collectives", std::move(rows));
    table.addShown(diff.callsPerStep ? "Calls per step" : "Calls", Quantity::Text, &CallChangeRow::name)
        .tip(&CallChangeRow::name);
    addChangeColumns(table, Quantity::Count,
                     table.byRow([](const CallChangeRow& row) { return cellsOfChange(row.calls); }));
    table.depth = table.byRow(&CallChangeRow::depth);
    table.whenEmpty =
        diff.collectives ? "Neither side has collectives." : "Collectives are compared only between two traces.";
    return table;
}

} // namespace ringfire
