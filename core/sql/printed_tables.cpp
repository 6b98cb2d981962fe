#include "core/sql/printed_tables.h"

#include "core/analysis/memory/memory_view.h"
#include "core/analysis/timeline/slice_links.h"
#include "core/report/advice_report.h"
#include "core/report/tables/collective_tables.h"
#include "core/report/tables/operator_tables.h"
#include "core/report/tables/step_tables.h"
#include "core/table/table_of.h"

namespace ringfire {
namespace {

struct AllocatingDevice {
    DeviceView view;
    SourceLines lines;
};

struct DeviceAllocation : Allocation {
    const AllocatingDevice* owner = nullptr;

    [[nodiscard]] const DeviceMemory& device() const { return *owner->view.device; }
    [[nodiscard]] std::optional<Moment> made() const { return start == 0 ? std::nullopt : std::optional(start); }
    [[nodiscard]] std::optional<Moment> freed() const { return end == kNever ? std::nullopt : std::optional(end); }
    [[nodiscard]] Cell timeOf(std::optional<Moment> moment) const
    {
        return moment && !device().times.empty() ? Cell(device().times[*moment]) : Cell();
    }
};

Table deviceAllocationTable(const std::vector<AllocatingDevice>& devices)
{
    std::vector<DeviceAllocation> rows;
    for (const AllocatingDevice& device : devices) {
        for (const Allocation& allocation : device.view.device->allocations)
            rows.push_back({allocation, &device});
    }
    using Row = DeviceAllocation;
    TableOf<Row> table("allocation", std::move(rows));
    table.addData("rank", [](const Row& row) { return row.owner->view.rank().number; });
    table.addData("device", [](const Row& row) { return row.device().number; });
    table.addData("address", [](const Row& row) { return row.address == 0 ? Cell() : Cell(row.address); });
    table.addData("bytes", &Row::size);
    table.addData("start_event", &Row::made);
    table.addData("end_event", &Row::freed);
    table.addData("start_ns", [](const Row& row) { return row.timeOf(row.made()); });
    table.addData("end_ns", [](const Row& row) { return row.timeOf(row.freed()); });
    table.addData("at_peak", [](const Row& row) { return row.isLiveAt(row.device().peak); });
    table.addData("line", [](const Row& row) { return row.owner->lines.label(row.site); });
    table.addData("domain", [](const Row& row) {
        const DeviceView& view = row.owner->view;
        return view.verdicts->domains()[view.domainOf(row.site)];
    });
    return table;
}

} // namespace

SqlTable collectiveSqlTable(SqlSource& source, const Progress& progress)
{
    const auto listing =
        std::make_shared<const CollectiveListing>(source.job(progress), Filter(), CountGrouping::Op, progress);
    Table calls = collectiveCallTable(listing);
    const auto sliceId = [&listing, &slices = *source.slices()](std::size_t row) {
        const std::optional<SliceId> slice = sliceOfCall(*listing->job->capture, listing->calls[row]);
        return slice ? Cell(slices.idOf(slice->rank, slice->place)) : Cell();
    };
    calls.columns.push_back({.key = "slice_id", .read = sliceId});
    SqlTable table = sqlTableOf(calls, progress);
    table.columns.back().holdsSlices = true;
    return table;
}

SqlTable operatorSqlTable(SqlSource& source, const Progress& progress)
{
    const auto listing = std::make_shared<const OperatorListing>(
        source.declared(progress), Filter(), OperatorGrouping::Operator, source.inputs().peaks(), progress);
    return sqlTableOf(operatorDataTable(listing, Form::Csv), progress);
}

SqlTable stepSqlTable(SqlSource& source, const Progress& progress)
{
    return sqlTableOf(stepTable(std::make_shared<const StepListing>(source.inputs().capture, std::nullopt, progress)),
                      progress);
}

SqlTable allocationSqlTable(SqlSource& source, const Progress& progress)
{
    const std::shared_ptr<const Capture>& capture = source.inputs().capture;
    std::vector<AllocatingDevice> devices;
    for (std::size_t rank = 0; rank < capture->ranks.size(); ++rank) {
        for (const DeviceMemory& device : capture->ranks[rank].memory.devices) {
            progress.throwIfCancelled();
            const DeviceView view{capture, source.verdicts(progress), rank, &device};
            devices.push_back({view, SourceLines(view)});
        }
    }
    return sqlTableOf(deviceAllocationTable(devices), progress);
}

SqlTable findingSqlTable(SqlSource& source, const Progress& progress)
{
    const auto advice =
        std::make_shared<const Advice>(adviseOn(source.job(progress), *source.verdicts(progress), progress));
    return sqlTableOf(adviceReport(advice).csv, progress);
}

} // namespace ringfire
