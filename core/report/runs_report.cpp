#include "core/report/runs_report.h"

#include "core/base/text.h"
#include "core/report/tables/shown_rows.h"
#include "core/runs/run_traits.h"
#include "core/table/json.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace ringfire {
namespace {

struct RowOfRun {
    const RecordedRun* run = nullptr;
    const RecordedRow* row = nullptr; ///< null where the run as a whole is meant

    [[nodiscard]] std::optional<double> busBandwidth() const
    {
        return run->busBandwidth(row->bytes, row->time ? row->time->nanos : 0);
    }
};

void appendRowsOf(std::vector<RowOfRun>& rows, const RecordedRun& run)
{
    for (const RecordedRow& row : run.rows)
        rows.push_back({&run, &row});
}

void addRunColumns(TableOf<RowOfRun>& table)
{
    table.addData("file", [](RowOfRun at) { return at.run->file; });
    table.addData("kind", [](RowOfRun at) { return kindCell(at.run->kind); });
    table.addData("ranks", [](RowOfRun at) { return at.run->ranks; });
    table.addData("backend", [](RowOfRun at) { return textOrUnknown(at.run->backend); });
}

void addRowColumns(TableOf<RowOfRun>& table)
{
    table.add("bytes", "Size", Quantity::Size, [](RowOfRun at) { return at.row->bytes; });
    table.addData("dtype", [](RowOfRun at) { return textOrUnknown(at.row->dtype); });
    table.addShown("Type", Quantity::Text, [](RowOfRun at) { return typeText(*at.row); });
    table.add("time_ns", "Time", Quantity::Time, [](RowOfRun at) { return middleOf(at.row->time); });
    table.add("time_low_ns", "Fastest", Quantity::Time, [](RowOfRun at) { return lowOf(at.row->time); });
    table.add("time_high_ns", "p95/p99", Quantity::Time, [](RowOfRun at) { return highOf(at.row->time); });
    table.add("busbw_gb_s", "Bus GB/s", Quantity::Number, &RowOfRun::busBandwidth).words([](RowOfRun at) {
        return bandwidthText(*at.busBandwidth());
    });
    table.add("wrong", "Wrong values", Quantity::Count, [](RowOfRun at) { return at.row->wrong; });
    table.addData("graph", [](RowOfRun at) { return at.row->graph; });
    table.addData("redop", [](RowOfRun at) { return textOrUnknown(at.row->reduction); });
    table.addData("calls", [](RowOfRun at) { return at.row->calls > 0 ? Cell(at.row->calls) : Cell(); });
}

Table recordedRowTable(const RecordedRun& run, const std::shared_ptr<const void>& owner)
{
    std::vector<RowOfRun> rows;
    appendRowsOf(rows, run);
    TableOf<RowOfRun> table("rows", std::move(rows), owner);
    addRowColumns(table);
    hideUnknownColumns(table);
    return table;
}

Table recordedRunTable(std::vector<RowOfRun> runs, const std::shared_ptr<const void>& owner)
{
    TableOf<RowOfRun> table("runs", std::move(runs), owner);
    addRunColumns(table);
    table.addData("format", [](RowOfRun at) { return at.run->format; });
    table.addData("kind_in_file", [](RowOfRun at) { return at.run->kindInFile; });
    table.addData("ranks_inferred", [](RowOfRun at) { return at.run->ranksInferred; });
    table.addData("gpu", [](RowOfRun at) { return textOrUnknown(at.run->gpu); });
    table.addData("nccl_version", [](RowOfRun at) { return textOrUnknown(at.run->version); });
    table.addData("settings", [](RowOfRun at) {
        std::vector<JsonField> settings;
        settings.reserve(at.run->settings.size());
        for (const auto& [name, value] : at.run->settings)
            settings.emplace_back(name, value);
        return jsonObject(settings);
    });
    table.addData("hosts", [](RowOfRun at) { return at.run->hosts().empty() ? Cell() : jsonArrayOf(at.run->hosts()); });
    table.addData("nodes", [](RowOfRun at) { return at.run->nodes; });
    table.addData("groups", [](RowOfRun at) { return at.run->groupCount; });
    table.addData("aggregation", [](RowOfRun at) { return at.run->aggregation; });
    table.addData("in_place", [](RowOfRun at) { return at.run->inPlace; });
    table.addData("complete", [](RowOfRun at) { return at.run->complete; });
    table.addData("failed", [](RowOfRun at) { return at.run->failed; });
    table.addData("ending", [](RowOfRun at) { return textOrUnknown(at.run->ending); });
    table.addData("notes", [](RowOfRun at) { return jsonArrayOf(at.run->notes); });
    table.addData("rows", [owner](RowOfRun at) { return jsonRows(recordedRowTable(*at.run, owner)); });
    return table;
}

std::string recordedRunHeadline(const RecordedRun& run)
{
    std::vector<std::string> about{run.label(), runVariant(run), std::string(trimmed(run.backend + ' ' + run.version)),
                                   run.gpu, run.inPlace ? "in place" : ""};
    std::erase(about, "");
    return fmt::format("{}: {}", baseName(run.file), join(about, ", "));
}

} // namespace

std::vector<std::string> remarksOn(const Recording& recording)
{
    std::vector<std::string> remarks;
    std::set<std::string> said;
    const auto add = [&](std::string_view file, std::string_view text) {
        const std::string remark =
            printable(fmt::format("{}: {}{}", baseName(file), text, text.ends_with('.') ? "" : "."));
        if (!text.empty() && said.insert(remark).second)
            remarks.push_back(remark);
    };
    for (const RecordedRun& run : recording.runs) {
        const std::string_view file = run.file;
        add(file, run.ending);
        for (const std::string& note : run.notes)
            add(file, note);
        std::vector<std::string> kinds;
        kinds.reserve(run.possibleKinds.size());
        for (const CollectiveKind kind : run.possibleKinds)
            kinds.emplace_back(collectiveName(kind));
        if (!kinds.empty())
            add(file, "The log does not name its collective, which could be " + join(kinds, " or "));
        if (!run.flaw.empty())
            add(file, "It gets no verdict, since " + run.flaw);
    }
    for (const std::string& note : recording.notes)
        add(recording.name, note.starts_with(recording.name + ": ") ? note.substr(recording.name.size() + 2) : note);
    return remarks;
}

Report runsReport(std::vector<Recording> recordings)
{
    const auto owner = std::make_shared<const std::vector<Recording>>(std::move(recordings));
    Report report;
    std::vector<RowOfRun> runs;
    std::vector<RowOfRun> rows;
    for (const Recording& recording : *owner) {
        for (const RecordedRun& run : recording.runs) {
            runs.push_back({&run});
            appendRowsOf(rows, run);
            if (run.rows.empty()) {
                report.say({recordedRunHeadline(run), "It has no rows."});
                continue;
            }
            report.say({recordedRunHeadline(run)});
            report.add(recordedRowTable(run, owner));
        }
    }
    TableOf<RowOfRun> allRows("rows", std::move(rows), owner);
    addRunColumns(allRows);
    addRowColumns(allRows);
    report.csv = allRows;
    report.json = [table = recordedRunTable(std::move(runs), owner)] { return jsonObject({table}); };
    return report;
}

std::string runVariant(const RecordedRun& run)
{
    std::vector<std::string> parts{run.nodes > 1 ? fmt::format("{} nodes", *run.nodes) : "",
                                   run.groupCount > 1 ? fmt::format("{} groups at once", *run.groupCount) : "",
                                   run.aggregation > 1 ? fmt::format("{} calls aggregated", *run.aggregation) : "",
                                   run.tuning()};
    std::erase(parts, "");
    return join(parts, ", ");
}

Cell wholeNanos(std::optional<double> nanos)
{
    return nanos ? Cell(std::llround(*nanos)) : Cell();
}

Cell middleOf(const std::optional<Timing>& time)
{
    return time ? wholeNanos(time->nanos) : Cell();
}

Cell lowOf(const std::optional<Timing>& time)
{
    return time && time->spread ? wholeNanos(time->low()) : Cell();
}

Cell highOf(const std::optional<Timing>& time)
{
    return time && time->spread ? wholeNanos(time->high()) : Cell();
}

Cell kindCell(std::optional<CollectiveKind> kind)
{
    return kind ? Cell(collectiveName(*kind)) : Cell();
}

std::string typeText(const RecordedRow& row)
{
    std::string text = row.dtype.empty() ? "?" : torchTypeName(row.dtype);
    if (const std::string reduction = unusualReduction(row); !reduction.empty())
        text += ' ' + reduction;
    if (row.graph == true)
        text += ", graph";
    return text;
}

std::string bandwidthText(double gigabytes)
{
    if (gigabytes > 0 && gigabytes < 0.001)
        return "<0.001";
    int decimals = 3;
    for (const double bound : {1, 10, 100})
        decimals -= gigabytes >= bound ? 1 : 0;
    return fmt::format("{:.{}f}", gigabytes, decimals);
}

} // namespace ringfire
