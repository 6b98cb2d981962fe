#include "core/report/tables/breakdown_table.h"

namespace ringfire {

void addBreakdownColumns(TableOf<BreakdownRow>& table)
{
    const auto addPart = [&table](const char* key, const char* title, Nanos GpuBreakdown::* part, const char* help) {
        const auto time = [part](const BreakdownRow& row) { return row.hasGpu ? Cell(row.step.gpu.*part) : Cell(); };
        const auto share = [part](const BreakdownRow& row) {
            return shareOf(row.step.gpu.*part, row.step.gpu.total());
        };
        const auto percentage = [part](const BreakdownRow& row) {
            return row.hasGpu ? formatShare(row.step.gpu.*part, row.step.gpu.total()) : "";
        };
        table.add(key, title, Quantity::Time, time).bar(share).tip(percentage).help(help);
    };
    const auto delay = [](Nanos TimeSpread::* part) {
        return [part](const BreakdownRow& row) {
            return row.step.launchDelay ? Cell((*row.step.launchDelay).*part) : Cell();
        };
    };
    const auto delayTip = [](const BreakdownRow& row) {
        return row.step.launchDelay ? "p95: " + formatTime(row.step.launchDelay->p95) : "";
    };
    table.add("step_ns", {}, Quantity::Time, [](const BreakdownRow& row) { return row.step.duration; })
        .help("On the CPU. For a rank, the sum of its steps");
    addPart("compute_ns", "Compute", &GpuBreakdown::compute, "The GPU computes, and does not communicate");
    addPart("overlapped_ns", "Overlapped", &GpuBreakdown::overlapped, "The GPU communicates while it computes");
    table.addData("exposed_ns",
                  [](const BreakdownRow& row) { return row.hasGpu ? Cell(row.step.gpu.exposed()) : Cell(); });
    addPart("exposed_blocking_ns", "Exposed, blocking", &GpuBreakdown::blocking,
            "The GPU only communicates, and queued work or a synchronising thread waits for that");
    addPart("exposed_unqueued_ns", "Exposed, nothing queued", &GpuBreakdown::unqueued,
            "The GPU only communicates, but has no other work queued, so a faster network would leave it idle");
    addPart("copies_ns", "Copies", &GpuBreakdown::copies, "The GPU runs only copies and memsets");
    addPart("idle_ns", "Idle", &GpuBreakdown::idle, "The GPU runs nothing");
    table.add("median_launch_delay_ns", "Launch latency", Quantity::Time, delay(&TimeSpread::median))
        .tip(delayTip)
        .help("The median time from a launch to the start of its work");
    table.addData("p95_launch_delay_ns", delay(&TimeSpread::p95));
}

} // namespace ringfire
