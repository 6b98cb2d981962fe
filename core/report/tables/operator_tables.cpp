#include "core/report/tables/operator_tables.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/operators/tensor_text.h"
#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "core/model/frame_view.h"
#include "core/model/short_name.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace ringfire {
namespace {

using SharedOperators = std::shared_ptr<const OperatorListing>;

std::string flopsText(std::int64_t flops)
{
    constexpr std::array kPrefixes{"", " k", " M", " G", " T", " P", " E"};
    auto scaled = static_cast<double>(flops);
    std::size_t prefix = 0;
    for (; scaled >= 999.5; ++prefix)
        scaled /= 1000;
    return prefix == 0 ? std::to_string(flops) : rateText(scaled) + kPrefixes.at(prefix);
}

Cell launchShapeText(const std::optional<LaunchShape>& shape)
{
    return shape ? Cell(fmt::format("{}×{}×{}", (*shape)[0], (*shape)[1], (*shape)[2])) : Cell();
}

Cell launchShapeData(const std::optional<LaunchShape>& shape, Form form)
{
    if (!shape)
        return {};
    return form == Form::Json ? jsonArrayOf(*shape) : fmt::format("[{},{},{}]", (*shape)[0], (*shape)[1], (*shape)[2]);
}

Frame frameOfWork(const Capture& capture, WorkPlace work)
{
    return capture.frames[capture.tree.frame(nodeOfWork(capture, work))];
}

/// The grid, block and registers that all runs of each row's kernel have.
std::shared_ptr<const std::vector<EventArgs>> sharedLaunchArgs(const OperatorListing& listing)
{
    auto rows = std::make_shared<std::vector<EventArgs>>();
    rows->reserve(listing.rows.size());
    for (const OperatorRow& row : listing.rows) {
        EventArgs& shared = rows->emplace_back(argsOfWork(*listing.capture, row.slowest));
        for (const WorkPlace& work : row.work) {
            const EventArgs& args = argsOfWork(*listing.capture, work);
            shared.grid = args.grid == shared.grid ? args.grid : std::nullopt;
            shared.block = args.block == shared.block ? args.block : std::nullopt;
            shared.registers = args.registers == shared.registers ? args.registers : std::nullopt;
        }
    }
    return rows;
}

void addLaunchColumns(Table& table, const SharedOperators& listing, std::optional<Form> data)
{
    const auto shared = sharedLaunchArgs(*listing);
    const auto add = [&](const char* key, const char* title, auto field, auto write) {
        const auto read = [=](std::size_t row) -> Cell {
            const bool isRecorded = (argsOfWork(*listing->capture, listing->rows[row].slowest).*field).has_value();
            return !data && isRecorded && !((*shared)[row].*field) ? Cell("various") : write((*shared)[row].*field);
        };
        table.columns.push_back(
            {.key = key, .title = title, .quantity = Quantity::Number, .read = read, .unknown = ""});
    };
    const auto writeShape = [data](const std::optional<LaunchShape>& shape) {
        return data ? launchShapeData(shape, *data) : launchShapeText(shape);
    };
    add("grid", "Grid", &EventArgs::grid, writeShape);
    add("block", "Block", &EventArgs::block, writeShape);
    add("registers", "Registers", &EventArgs::registers,
        [](std::optional<std::uint32_t> count) { return Cell(count); });
}

template <typename Choice, std::size_t N>
Cell nameOfChoice(std::optional<Choice> choice, const std::array<std::string_view, N>& names)
{
    return choice ? Cell(names.at(toIndex(*choice))) : Cell();
}

std::string tipOfOperatorRow(const OperatorRow& row)
{
    std::vector<std::string> lines{elideMiddle(row.name, 600)};
    if (const std::string inputs = describeTensors(row.shapes, row.types); !inputs.empty())
        lines.push_back(elideMiddle(inputs, 600));
    if (!row.transfer.empty())
        lines.push_back(elideMiddle(row.transfer, 600));
    if (!row.note.empty())
        lines.push_back("Note: " + row.note + '.');
    return join(lines, "\n");
}

void addOperatorTimes(TableOf<OperatorRow>& table, bool withP95)
{
    table
        .addShown("Calls", Quantity::Count,
                  [](const OperatorRow& row) { return inferredIf(row.hasInferredCalls, row.calls.size()); })
        .help("The calls that launched GPU work");
    table.addShown("Total", Quantity::Time, &OperatorRow::time).help("The sum of their kernels, copies and memsets");
    table.addShown("Mean", Quantity::Time,
                   [](const OperatorRow& row) { return inferredIf(row.hasInferredCalls, row.mean()); });
    if (withP95)
        table.addShown("p95", Quantity::Time,
                       [](const OperatorRow& row) { return inferredIf(row.hasInferredCalls, row.p95); });
}

void addOperatorAmounts(TableOf<OperatorRow>& table)
{
    table
        .addShown("FLOPs", Quantity::Number,
                  [](const OperatorRow& row) { return inferredIf(row.isEstimate, row.flops); })
        .words([](const OperatorRow& row) { return flopsText(row.flops.value_or(0)); })
        .unknown("")
        .help("Of one call");
    table
        .addShown("Bytes", Quantity::Size, [](const OperatorRow& row) { return inferredIf(row.isEstimate, row.bytes); })
        .unknown("")
        .help("Of one call: each input read once, and each result written once");
}

void addOperatorRates(TableOf<OperatorRow>& table, bool withBound)
{
    const auto addRate = [&](const char* title, std::optional<double> (OperatorRow::*figure)() const,
                             AmountInTime OperatorRow::* basis, auto words) {
        const auto read = [figure, basis](const OperatorRow& row) {
            // The rate of some of a module's or a kernel's calls is only a guess at that of all.
            const bool coversPart = (row.*basis).time < row.time;
            Cell cell = inferredIf(row.isEstimate || row.hasInferredCalls || coversPart, (row.*figure)());
            if (figure == &OperatorRow::shareOfPeak && !row.hasRoofline())
                cell.certainty = Certainty::LowerBound;
            return cell;
        };
        return table.addShown(title, Quantity::Number, read)
            .words([=](const OperatorRow& row) { return words((row.*figure)().value_or(0)); })
            .unknown("");
    };
    addRate("TFLOP/s", &OperatorRow::teraflops, &OperatorRow::allFlops, rateText);
    addRate("GB/s", &OperatorRow::gigabytesPerSecond, &OperatorRow::allBytes, rateText);
    addRate("Of peak", &OperatorRow::shareOfPeak, &OperatorRow::roofline, percentText)
        .help("The share of the GPU's peak FLOP/s or peak bandwidth, whichever limits the operator. Caches can take it "
              "past 100%");
    if (withBound)
        table
            .addShown("Bound", Quantity::Text,
                      [](const OperatorRow& row) { return nameOfChoice(row.bound(), kBoundNames); })
            .unknown("");
    table
        .addShown("Possible saving", Quantity::Time,
                  [](const OperatorRow& row) {
                      return inferredIf(row.isEstimate || row.hasInferredCalls, row.timeAboveRoofline());
                  })
        .unknown("")
        .help("What all its calls would save if they ran at the peak");
}

Cell launchesJson(const Capture& capture, const OperatorRow& row)
{
    return jsonArrayOf(launchesOfRow(capture, row, Progress()), [&](const WorkPart& launch) {
        const EventArgs& args = argsOfWork(capture, launch.longest);
        return jsonObject({{"name", frameOfWork(capture, launch.longest).name},
                           {"grid", launchShapeData(args.grid, Form::Json)},
                           {"block", launchShapeData(args.block, Form::Json)},
                           {"registers", args.registers},
                           {"count", launch.count},
                           {"gpu_ns", launch.time}});
    });
}

/// The innermost few frames that say where in a model some work comes from, the innermost first.
std::string placeInModel(const Capture& capture, NodeId work)
{
    constexpr std::size_t kMostFrames = 5;
    std::vector<std::string> names;
    for (NodeId node = capture.tree.parent(work); node != kRootNode && names.size() < kMostFrames;
         node = capture.tree.parent(node)) {
        const Frame frame = capture.frames[capture.tree.frame(node)];
        if (!moduleCalledBy(frame).empty())
            names.emplace_back(moduleCalledBy(frame));
        else if (isShown(frame, FrameView::MyCode) && (names.empty() || !frame.name.starts_with("aten::")))
            names.push_back(shortName(frame));
    }
    return names.empty() ? shortName(capture.frames[capture.tree.frame(capture.tree.parent(work))])
                         : join(names, " ‹ ");
}

} // namespace

std::string rateText(double rate)
{
    constexpr int kMostDecimals = 6;
    const int decimals =
        rate > 0 ? std::clamp(2 - static_cast<int>(std::floor(std::log10(rate * 1.0005))), 0, kMostDecimals) : 0;
    return fmt::format("{:.{}f}", rate, decimals);
}

std::string percentText(double share)
{
    return share > 0 && share < 0.0005 ? "<0.1%" : fmt::format("{:.1f}%", 100 * share);
}

std::string operatorRowName(const OperatorListing& listing, const OperatorRow& row)
{
    return listing.grouping == OperatorGrouping::Kernel ? shortName(frameOfWork(*listing.capture, row.slowest))
                                                        : row.name;
}

std::string operatorRowInputs(const OperatorRow& row)
{
    // These are the operands. Weights, statistics and seeds follow them.
    constexpr std::size_t kLeadingTensors = 3;
    const std::string tensors = describeTensors(row.shapes, row.types, kLeadingTensors);
    if (!row.transfer.empty())
        return tensors.empty() ? row.transfer : row.transfer + ", " + tensors;
    return row.precision == Precision::Tf32 ? tensors + ", as TF32" : tensors;
}

std::string describeOneCall(const OperatorRow& row)
{
    const char* mark = row.isEstimate ? "~" : "";
    std::vector<std::string> parts;
    if (row.flops)
        parts.push_back(mark + flopsText(*row.flops) + (*row.flops < 1000 ? " FLOP" : "FLOP"));
    if (row.bytes)
        parts.push_back(mark + formatWeight(*row.bytes, Unit::Size));
    if (const std::optional<Bound> bound = row.bound())
        parts.push_back(fmt::format("{}-bound", kBoundNames.at(toIndex(*bound))));
    parts.push_back(fmt::format("p95 {}, slowest {}", formatTime(row.p95), formatTime(row.slowestTime)));
    return "A call: " + join(parts, ", ") + (row.note.empty() ? "" : ". Note: " + row.note);
}

Table operatorTable(const SharedOperators& listing, bool allColumns)
{
    constexpr std::array kTitles{"Operator", "Kernel", "Module"};
    const OperatorGrouping grouping = listing->grouping;
    TableOf<OperatorRow> table("operators", listing->rows, listing);
    table
        .addShown(kTitles.at(toIndex(grouping)), Quantity::Text,
                  [listing](const OperatorRow& row) { return operatorRowName(*listing, row); })
        .longest(grouping == OperatorGrouping::Operator ? 36 : 60)
        .tip(tipOfOperatorRow);
    const auto hasInputs = [](const OperatorRow& row) { return !row.shapes.empty() || !row.transfer.empty(); };
    if (grouping == OperatorGrouping::Operator && std::ranges::any_of(listing->rows, hasInputs))
        table.addShown("Inputs", Quantity::Text, operatorRowInputs).longest(44).tip(tipOfOperatorRow);
    if (grouping == OperatorGrouping::Kernel)
        addLaunchColumns(table, listing, std::nullopt);
    const bool isModelled = listing->share.modelledTime > 0;
    addOperatorTimes(table, allColumns || !isModelled);
    if (grouping == OperatorGrouping::Operator && isModelled && allColumns)
        addOperatorAmounts(table);
    if (grouping != OperatorGrouping::Operator && isModelled) {
        const auto share = [](const OperatorRow& row) {
            return shareOf(std::max(row.allFlops.time, row.allBytes.time), row.time);
        };
        table.addShown("Known FLOPs/bytes", Quantity::Number, share)
            .words([share](const OperatorRow& row) { return percentText(share(row)); })
            .help("The share of its time for which FLOPs or bytes are known");
    }
    if (isModelled)
        addOperatorRates(table, allColumns);
    table.evidence = table.byRow([listing](const OperatorRow& row) {
        return flameEvidence(*listing->capture, Metric::GpuTime, listing->filter,
                             nodeOfWork(*listing->capture, row.slowest));
    });
    table.whenEmpty = "No GPU work was launched in this part of the capture.";
    return table;
}

Table operatorDataTable(const SharedOperators& listing, Form form)
{
    const auto list = [form](std::string_view text) {
        return form == Form::Json ? recordedJsonList(text) : textOrUnknown(text);
    };
    TableOf<OperatorRow> table("operators", listing->rows, listing);
    table.addData("name", &OperatorRow::name);
    table.addData("input_dims", [list](const OperatorRow& row) { return list(row.shapes); });
    table.addData("dtypes", [list](const OperatorRow& row) { return list(row.types); });
    table.addData("family", [](const OperatorRow& row) { return nameOfChoice(row.family, kOperatorFamilyNames); });
    table.addData("precision", [](const OperatorRow& row) { return nameOfChoice(row.precision, kPrecisionNames); });
    table.addData("count", [](const OperatorRow& row) { return row.calls.size(); });
    table.addData("gpu_ns", &OperatorRow::time);
    table.addData("mean_ns", &OperatorRow::mean);
    table.addData("p95_ns", &OperatorRow::p95);
    table.addData("max_ns", &OperatorRow::slowestTime);
    table.addData("flops", &OperatorRow::flops);
    table.addData("bytes", &OperatorRow::bytes);
    table.addData("tflops", &OperatorRow::teraflops);
    table.addData("gb_s", &OperatorRow::gigabytesPerSecond);
    table.addData("share_of_peak", &OperatorRow::shareOfPeak);
    table.addData("bound", [](const OperatorRow& row) { return nameOfChoice(row.bound(), kBoundNames); });
    table.addData("above_roofline_ns", &OperatorRow::timeAboveRoofline);
    table.addData("transfer", [](const OperatorRow& row) { return textOrUnknown(row.transfer); });
    table.addData("copy_bytes", &OperatorRow::copiedBytes);
    table.addData("copy_gb_s", [](const OperatorRow& row) { return row.allCopied.rate(); });
    table.addData("inferred", [](const OperatorRow& row) { return row.isEstimate || row.hasInferredCalls; });
    table.addData("note", [](const OperatorRow& row) { return textOrUnknown(row.note); });
    if (listing->grouping == OperatorGrouping::Kernel)
        addLaunchColumns(table, listing, form);
    if (form == Form::Json && listing->grouping != OperatorGrouping::Module)
        table.addData("launches", [listing](const OperatorRow& row) { return launchesJson(*listing->capture, row); });
    return table;
}

Table launchTable(const SharedOperators& listing, std::vector<WorkPart> launches)
{
    const Capture* capture = listing->capture.get();
    const auto argsOf = [capture](const WorkPart& part) { return argsOfWork(*capture, part.longest); };
    TableOf<WorkPart> table("launches", std::move(launches), listing);
    table
        .addShown("Kernel", Quantity::Text,
                  [=](const WorkPart& part) { return shortName(frameOfWork(*capture, part.longest)); })
        .tip([=](const WorkPart& part) { return elideMiddle(frameOfWork(*capture, part.longest).name, 600); });
    table.addShown("Grid", Quantity::Number, [=](const WorkPart& part) { return launchShapeText(argsOf(part).grid); })
        .unknown("");
    table.addShown("Block", Quantity::Number, [=](const WorkPart& part) { return launchShapeText(argsOf(part).block); })
        .unknown("");
    table.addShown("Registers", Quantity::Number, [=](const WorkPart& part) { return argsOf(part).registers; })
        .unknown("")
        .help("Registers for each thread");
    table.addShown("Calls", Quantity::Count, &WorkPart::count);
    table.addShown("Total", Quantity::Time, &WorkPart::time);
    table.evidence = table.byRow(
        [=](const WorkPart& part) { return sliceEvidence(*capture, part.longest.rank, part.longest.place); });
    return table;
}

Table workStackTable(const SharedOperators& listing, std::vector<WorkPart> stacks)
{
    const Capture* capture = listing->capture.get();
    const auto place = [=](const WorkPart& part) { return placeInModel(*capture, nodeOfWork(*capture, part.longest)); };
    // An operator that launches two kernels has two stacks, which differ in nothing else.
    const auto uses = std::make_shared<std::map<std::string, int>>();
    for (const WorkPart& part : stacks)
        ++(*uses)[place(part)];
    const auto label = [=](const WorkPart& part) {
        const std::string text = place(part);
        return uses->at(text) > 1 ? shortName(frameOfWork(*capture, part.longest)) + " ‹ " + text : text;
    };
    TableOf<WorkPart> table("stacks", std::move(stacks), listing);
    table.addShown("Stack, innermost first", Quantity::Text, label).tip([=](const WorkPart& part) {
        return shortName(frameOfWork(*capture, part.longest)) + '\n' + replaceAll(place(part), " ‹ ", "\n");
    });
    table.addShown("Calls", Quantity::Count, &WorkPart::count);
    table.addShown("Total", Quantity::Time, &WorkPart::time);
    table.evidence = table.byRow([=](const WorkPart& part) {
        return flameEvidence(*capture, Metric::GpuTime, listing->filter, nodeOfWork(*capture, part.longest));
    });
    return table;
}

} // namespace ringfire
