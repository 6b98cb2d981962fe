#include "core/runs/run_series.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {

std::string variantOf(const RunRow& row)
{
    std::string text;
    if (row.reduction != Reduction::Sum)
        text += fmt::format(", {}", kReductionNames[static_cast<std::size_t>(row.reduction)]);
    if (row.root != 0)
        text += fmt::format(", root {}", row.root);
    if (row.tuning.isForced())
        text += ", " + row.tuning.describe();
    if (!row.grouping.empty())
        text += ", " + row.grouping;
    if (row.groupSize)
        text += fmt::format(", groups of {}", *row.groupSize);
    return text;
}

std::vector<SizeSeries> seriesBySize(const Run& run, bool inPlace)
{
    std::vector<SizeSeries> all;
    for (const RunRow& row : run.rows) {
        const double nanos = inPlace && row.inPlace ? row.inPlace->nanos : row.outOfPlace.nanos;
        const auto bandwidth =
            run.ranks() > 1 ? row.busBandwidth(nanos, run.ranks()) : algorithmBandwidth(row.bytes, nanos);
        if (!bandwidth || row.tuning.isForced())
            continue;
        const std::string variant = variantOf(row);
        const auto known = std::ranges::find_if(all, [&](const SizeSeries& series) {
            return series.kind == row.kind && series.type == row.type && series.captured == row.captured
                && series.variant == variant;
        });
        SizeSeries& series =
            known == all.end() ? all.emplace_back(SizeSeries{row.kind, row.type, row.captured, {}, variant}) : *known;
        series.points.push_back({row.bytes, nanos, *bandwidth});
    }
    for (SizeSeries& series : all)
        std::ranges::stable_sort(series.points, {}, &SizeSeries::Point::bytes);
    return all;
}

std::vector<ReplayColumn> timesAcrossReplays(const Measurement& measurement, int perReplay, std::size_t columns)
{
    std::size_t count = 0;
    for (const CollectiveRecords& records : measurement.records)
        count = std::max(count, records.starts.size());
    const std::size_t each = std::max<std::size_t>((count + columns - 1) / columns, 1);
    std::vector<ReplayColumn> all;
    for (std::size_t first = 0; first < count; first += each)
        all.push_back({static_cast<double>(first) / perReplay, INT64_MAX, -1});
    for (const CollectiveRecords& records : measurement.records) {
        for (std::size_t i = 0; i < records.starts.size(); ++i) {
            if (records.starts[i] == CollectiveRecords::kLost)
                continue;
            ReplayColumn& column = all[i / each];
            column.least = std::min(column.least, records.ends[i] - records.starts[i]);
            column.most = std::max(column.most, records.ends[i] - records.starts[i]);
        }
    }
    std::erase_if(all, [](const ReplayColumn& column) { return column.most < 0; });
    return all;
}

} // namespace ringfire
