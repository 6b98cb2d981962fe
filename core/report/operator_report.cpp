#include "core/report/operator_report.h"

#include "core/base/text.h"
#include "core/report/summary.h"
#include "core/report/tables/shown_rows.h"
#include "core/table/json.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

namespace ringfire {
namespace {

Cell roofJson(const Roof& roof)
{
    return jsonObject({{"gpu", textOrUnknown(roof.gpu)},
                       {"precision", roof.precision ? Cell(kPrecisionNames[toIndex(*roof.precision)]) : Cell()},
                       {"tflops", roof.teraflops},
                       {"gb_s", roof.gigabytesPerSecond}});
}

Cell operatorsJson(const std::shared_ptr<const OperatorListing>& listing)
{
    const Capture& capture = *listing->capture;
    const Filter& filter = listing->filter;
    return jsonObject({{"capture", capture.name},
                       {"rank", filter.rank ? capture.ranks[*filter.rank].number : std::nullopt},
                       {"step", filter.step},
                       {"by", kOperatorGroupingNames[toIndex(listing->grouping)]},
                       {"gpu_ns", listing->time},
                       {"modelled_share", listing->share.modelledShare()},
                       {"tflops", listing->share.teraflops()},
                       {"share_of_peak_flops", listing->share.shareOfPeakFlops()},
                       {"peaks", jsonArrayOf(listing->roofs, roofJson)},
                       operatorDataTable(listing, Form::Json),
                       {"notes", jsonArrayOf(operatorNotes(*listing))},
                       problemTable(capture.problems)});
}

std::vector<std::string> operatorsOpening(const OperatorListing& listing)
{
    const Capture& capture = *listing.capture;
    std::string part = capture.name;
    if (listing.filter.rank)
        part += ", " + capture.ranks[*listing.filter.rank].label();
    else if (capture.ranks.size() > 1)
        part += ", summed over " + formatCount(capture.ranks.size(), "rank");
    if (listing.filter.step)
        part += fmt::format(", step {}", *listing.filter.step);
    std::vector lines{fmt::format("{}: {} of GPU time", part, formatTime(listing.time))};
    const PeakShare& share = listing.share;
    if (share.modelledTime > 0)
        lines.push_back(fmt::format("FLOPs or bytes are known for {} of the GPU time outside communication.",
                                    formatShare(share.modelledTime, share.gpuTime)));
    if (const std::optional<double> teraflops = share.teraflops()) {
        const std::optional<double> ofPeak = share.shareOfPeakFlops();
        const char* atLeast = share.modelledTime < share.gpuTime ? "at least " : "";
        lines.push_back(fmt::format("Idle time included, a GPU achieves {}{} TFLOP/s{}.", atLeast, rateText(*teraflops),
                                    ofPeak ? fmt::format(", or {} of its peak", percentText(*ofPeak)) : ""));
    }
    for (const Roof& roof : listing.roofs)
        lines.push_back("Peak of " + describeRoof(roof));
    return lines;
}

/// `count` rows from `first` on.
Table stretchOfTable(const Table& table, std::size_t first, std::size_t count, std::size_t most)
{
    Table part = table.first(std::min(count, most));
    for (Column& column : part.columns) {
        column.read = [read = column.read, first](std::size_t row) { return read(first + row); };
        if (column.words)
            column.words = [words = column.words, first](std::size_t row) { return words(first + row); };
    }
    if (count > most)
        part.footnote = moreRowsNote(count - most, "--top");
    std::vector<std::size_t> rows(part.rowCount);
    std::iota(rows.begin(), rows.end(), 0);
    return withoutBlankColumns(std::move(part), rows);
}

} // namespace

std::string describeRoof(const Roof& roof)
{
    std::string text(roof.precision ? kPrecisionNames[toIndex(*roof.precision)] : "any precision");
    if (!roof.gpu.empty())
        text += " on " + roof.gpu;
    text += fmt::format(": {:g} TFLOP/s", roof.teraflops.value_or(0));
    return roof.gigabytesPerSecond ? fmt::format("{}, {:g} GB/s", text, *roof.gigabytesPerSecond) : text;
}

std::vector<std::string> operatorNotes(const OperatorListing& listing)
{
    constexpr std::size_t kMostReasons = 3;
    struct Lack {
        const OperatorRow* heaviest = nullptr;
        std::size_t rows = 0;
        Nanos time = 0;
    };
    std::map<std::string_view, Lack> byReason;
    for (const OperatorRow& row : listing.rows) {
        if (row.note.empty() || row.isEstimate)
            continue;
        Lack& lack = byReason[row.note];
        lack = {lack.heaviest && lack.heaviest->time >= row.time ? lack.heaviest : &row, lack.rows + 1,
                lack.time + row.time};
    }
    std::vector<Lack> lacks;
    lacks.reserve(byReason.size());
    for (const auto& [reason, lack] : byReason)
        lacks.push_back(lack);
    std::ranges::stable_sort(lacks, std::greater(), &Lack::time);
    lacks.resize(std::min(lacks.size(), kMostReasons));

    std::vector<std::string> notes = listing.advice;
    for (const Lack& lack : lacks) {
        notes.push_back(fmt::format("Some figures of {} are unknown because {}{}.",
                                    elideMiddle(operatorRowName(listing, *lack.heaviest), 60), lack.heaviest->note,
                                    lack.rows > 1 ? fmt::format(" ({} in all)", formatCount(lack.rows, "row")) : ""));
    }
    return notes;
}

Report operatorReport(const std::shared_ptr<const OperatorListing>& listing, std::size_t mostRows)
{
    Report report{.csv = operatorDataTable(listing, Form::Csv), .json = [listing] { return operatorsJson(listing); }};
    report.say(operatorsOpening(*listing));
    const Table table = operatorTable(listing, true);
    const auto onRoofline = static_cast<std::size_t>(std::ranges::count_if(listing->rows, &OperatorRow::hasRoofline));
    if (listing->rows.empty())
        report.add(table);
    if (onRoofline > 0 && mostRows > 0)
        report.add(stretchOfTable(table, 0, onRoofline, mostRows));
    if (onRoofline < listing->rows.size() && mostRows > 0) {
        Table rest = stretchOfTable(table, onRoofline, listing->rows.size() - onRoofline, mostRows);
        if (onRoofline > 0)
            rest.columns[0].title = "Without a roofline";
        report.add(rest);
    }
    report.say(operatorNotes(*listing));
    return report;
}

} // namespace ringfire
