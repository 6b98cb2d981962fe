#include "core/report/tables/collective_tables.h"

#include "core/analysis/flame/evidence.h"
#include "core/model/frame_text.h"
#include "core/model/mesh.h"
#include "core/model/short_name.h"
#include "core/report/runs_report.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

/// The profiler's settings do nothing for a dump.
std::vector<std::string> adviceOnDumps(const std::vector<CollectiveRow>& rows)
{
    if (rows.empty() || std::ranges::any_of(rows, [](const CollectiveRow& row) { return row.timedCalls > 0; }))
        return {};
    return {rows[0].backend == "gloo" ? "Gloo's dumps have no times."
                                      : "For the times of finished calls, set TORCH_NCCL_ENABLE_TIMING=1."};
}

bool isUneven(const CollectiveRow& row)
{
    return row.imbalance >= 1.005F;
}

/// A sum over only some of a row's calls is a lower bound.
Cell sumOfCalls(std::optional<Nanos> sum, std::size_t covered, const CollectiveRow& row)
{
    Cell cell = sum;
    if (covered < row.calls.size())
        cell.certainty = Certainty::LowerBound;
    return cell;
}

void addWhatIsCalled(TableOf<CollectiveRow>& table)
{
    using Row = CollectiveRow;
    const auto op = [](const Row& row) { return std::string(row.op); };
    const auto backendAndDevice = [](const Row& row) {
        const std::string backend(row.backend.empty() ? "?" : row.backend);
        return row.device.empty() ? backend : fmt::format("{}, {}", backend, row.device);
    };
    const auto group = [](const Row& row) { return inferredIf(row.groupInferred, textOrUnknown(row.group->name)); };
    const auto groupLabel = [](const Row& row) { return labelInMesh(*row.group); };
    const auto groupSize = [](const Row& row) { return inferredIf(row.groupInferred, row.groupSize); };
    table.add("op", "Operator", Quantity::Text, [](const Row& row) { return textOrUnknown(row.op); })
        .longest(60)
        .tip(op)
        .help("The outermost operator or, failing that, the annotation or the kernel");
    table.addData("kind", [](const Row& row) { return kindCell(row.kind); });
    table.addData("recorded_name", [](const Row& row) { return textOrUnknown(row.recordedName); });
    table.addData("backend", [](const Row& row) { return textOrUnknown(row.backend); });
    table.addData("device", [](const Row& row) { return textOrUnknown(row.device); });
    table.addShown("Backend", Quantity::Text, backendAndDevice)
        .help("The backend and the device that the call was dispatched to");
    table.add("group", "Group", Quantity::Text, group)
        .words(groupLabel)
        .longest(24)
        .tip([](const Row& row) { return row.group->label(); })
        .help("The process group");
    table.add("group_size", "Ranks", Quantity::Number, groupSize).help("The size of the process group");
    table.addData("group_inferred", &Row::groupInferred);
    table.add("dtype", "Type", Quantity::Text, [](const Row& row) { return textOrUnknown(row.dtype); })
        .help("The dtype that is sent");
    table.add("bytes", "Size", Quantity::Size, [](const Row& row) { return inferredIf(row.bytesInferred, row.bytes); })
        .help("Of one call, as nccl-tests counts it");
    table.addData("bytes_inferred", &Row::bytesInferred);
    table.add("count", "Calls", Quantity::Count, [](const Row& row) { return row.calls.size(); })
        .help("Summed over the chosen ranks");
    table.addData("in_elements", &Row::elementsIn);
    table.addData("out_elements", &Row::elementsOut);
}

void addHowLongItTakes(TableOf<CollectiveRow>& table)
{
    using Row = CollectiveRow;
    const auto duration = [](Nanos TimeSpread::* part) {
        return [part](const Row& row) { return row.duration ? Cell((*row.duration).*part) : Cell(); };
    };
    table
        .add("time_ns", "Time", Quantity::Time,
             [](const Row& row) { return sumOfCalls(row.time, row.timedCalls, row); })
        .help("Of all the calls, on the GPU or on Gloo's thread");
    table.addData("transfer_ns", &Row::transfer);
    table
        .add("wait_ns", "Wait", Quantity::Time,
             [](const Row& row) { return sumOfCalls(row.wait, row.splitCalls, row); })
        .help(kWaitHelp);
    table.addData("timed_count", &Row::timedCalls);
    table.addData("split_count", &Row::splitCalls);
    table.add("median_ns", "Median", Quantity::Time, duration(&TimeSpread::median)).help("Of one call, with its wait");
    table.add("p95_ns", "p95", Quantity::Time, duration(&TimeSpread::p95))
        .help("The time that 95% of the calls do not exceed");
    table.addData("median_transfer_ns", &Row::medianTransfer);
    table.add("median_launch_delay_ns", "Launch latency", Quantity::Time, &Row::medianLaunchDelay)
        .help("The median time from launch to start");
    table.add("algbw_gb_s", "Alg GB/s", Quantity::Number, &Row::algorithmBandwidth)
        .words([](const Row& row) { return bandwidthText(*row.algorithmBandwidth); })
        .help("Algorithm bandwidth: the size divided by the median time, without the wait where that is known");
    table.add("busbw_gb_s", "Bus GB/s", Quantity::Number, &Row::busBandwidth)
        .words([](const Row& row) { return bandwidthText(*row.busBandwidth); })
        .help("Bus bandwidth, as in nccl-tests: the figure to compare with a link's speed");
    table.add("imbalance", "Imbalance", Quantity::Number, &Row::imbalance)
        .words([](const Row& row) { return isUneven(row) ? fmt::format("{:.2f}x", *row.imbalance) : ""; })
        .unknown("")
        .help("An all-to-all's largest split divided by its mean split");
    table
        .add("exposed_ns", "Exposed", Quantity::Time,
             [](const Row& row) { return sumOfCalls(row.exposed, row.timedCalls, row); })
        .help(kExposedHelp);
}

/// "send of 4.00 MiB to rank 3", or describeCall() for a call that has no one peer.
std::string describeWithPeer(const JobAnalysis& job, CallId id)
{
    const Capture& capture = *job.capture;
    const Collective& call = callOf(capture, id);
    if (call.role == PeerRole::None)
        return describeCall(capture, id);
    const bool sends = call.role == PeerRole::Send;
    std::string text = sends ? "send" : "receive";
    if (call.bytes > 0)
        text += " of " + formatWeight(*call.bytes, Unit::Size);
    if (const Match* match = job.matching.matchOf(id); match && match->calls.size() == 2) {
        const CallId other = match->calls[match->calls[0] == id ? 1 : 0];
        text += fmt::format(" {} {}", sends ? "to" : "from", capture.ranks[other.rank].label());
    }
    return text;
}

} // namespace

CollectiveListing::CollectiveListing(std::shared_ptr<const JobAnalysis> whole, Filter chosen, CountGrouping by,
                                     const Progress& progress, GroupsBy groups)
    : job(std::move(whole))
    , filter(std::move(chosen))
    , grouping(by)
    , calls(callsOf(*job->capture, filter))
    , rows(tabulate(*job, calls, progress, groups))
    , tree(countTree(*job, calls, grouping, progress))
    , advice(adviceOnCollectives(rows))
{
    std::ranges::stable_sort(rows, std::greater(), &CollectiveRow::exposed);
    if (job->flight) {
        if (std::ranges::all_of(calls, [&](CallId id) { return isFromDump(callOf(*job->capture, id)); }))
            advice = adviceOnDumps(rows);
        advice.insert(advice.begin(), job->flight->notes.begin(), job->flight->notes.end());
    }
    const auto hasModule = [&](CallId id) {
        const Collective& call = callOf(*job->capture, id);
        return call.module != kNoText || isFromDump(call);
    };
    if (grouping == CountGrouping::Module && !calls.empty() && std::ranges::none_of(calls, hasModule))
        advice.emplace_back(
            "No call has a module: profile with with_stack=True. DDP's buckets belong to no one module.");
}

Table collectiveRowTable(const std::shared_ptr<const CollectiveListing>& listing)
{
    TableOf<CollectiveRow> table("rows", listing->rows, listing);
    addWhatIsCalled(table);
    addHowLongItTakes(table);
    table.evidence = table.byRow([listing](const CollectiveRow& row) {
        return callEvidence(*listing->job->capture, row.longest, listing->filter);
    });
    return table;
}

Table collectiveCountTable(const std::shared_ptr<const CollectiveListing>& listing)
{
    const std::string title = listing->grouping == CountGrouping::Op
        ? "By operator"
        : fmt::format("By {}", kCountGroupingNames[toIndex(listing->grouping)]);
    TableOf<CountLine> table("tree", listing->tree, listing);
    table.addData("depth", &CountLine::depth);
    table.add("name", title, Quantity::Text, [](const CountLine& line) { return textOrUnknown(line.label); })
        .longest(60)
        .tip(&CountLine::label)
        .stress([](const CountLine& line) { return line.depth == 0 ? Stress::Strong : Stress::None; });
    table.addData("is_operator", &CountLine::isOperator);
    table.add("count", "Calls", Quantity::Count, &CountLine::count);
    table.add("bytes", "Size", Quantity::Size, &CountLine::bytes);
    table.add("time_ns", "Time", Quantity::Time, &CountLine::time);
    table.add("wait_ns", "Wait", Quantity::Time, &CountLine::wait);
    table.add("exposed_ns", "Exposed", Quantity::Time, &CountLine::exposed).help(kExposedHelp);
    table.depth = table.byRow(&CountLine::depth);
    table.evidence = table.byRow([listing](const CountLine& line) {
        return callEvidence(*listing->job->capture, line.longest, listing->filter);
    });
    return table;
}

Table collectiveCallTable(const std::shared_ptr<const CollectiveListing>& listing)
{
    const JobAnalysis& job = *listing->job;
    const Capture& capture = *job.capture;
    const auto field = [&capture](auto member) {
        return [&capture, member](CallId id) { return callOf(capture, id).*member; };
    };
    const auto text = [&capture](StringId Collective::* member) {
        return
            [&capture, member](CallId id) { return textOrUnknown(textOf(capture, id)[callOf(capture, id).*member]); };
    };
    TableOf<CallId> table("calls", listing->calls, listing);
    table.addData("rank", [&capture](CallId id) { return capture.ranks[id.rank].number; });
    table.addData("step", field(&Collective::step));
    table.addData("op", text(&Collective::op));
    table.addData("kind", [&capture](CallId id) { return kindCell(callOf(capture, id).kind); });
    table.addData("phase", [&capture](CallId id) { return kPhaseNames[toIndex(callOf(capture, id).phase)]; });
    table.addData("module", text(&Collective::module));
    table.addData("backend", text(&Collective::backend));
    table.addData("device", text(&Collective::device));
    table.addData("device_number", field(&Collective::deviceNumber));
    table.addData("group", [&capture](CallId id) { return textOrUnknown(groupOf(capture, id).name); });
    table.addData("group_size", field(&Collective::groupSize));
    table.addData("sequence", field(&Collective::sequence));
    table.addData("peer", field(&Collective::peer));
    table.addData("dtype", text(&Collective::dtype));
    table.addData("bytes", field(&Collective::bytes));
    table.addData("in_bytes", field(&Collective::bytesIn));
    table.addData("out_bytes", field(&Collective::bytesOut));
    table.addData("called_ns", field(&Collective::called));
    table.addData("launch_delay_ns", field(&Collective::launchDelay));
    table.addData("time_ns", field(&Collective::duration));
    table.addData("wait_ns", [&job](CallId id) { return job.matching.waitOf(*job.capture, id); });
    table.addData("group_inferred", field(&Collective::groupInferred));
    table.addData("bytes_inferred", field(&Collective::bytesInferred));
    table.addData("exposed_ns", [&job](CallId id) { return job.exposedOf(id); });
    return table;
}

std::string describeLateCalls(const JobAnalysis& job, const Straggler& straggler, const LateCalls& late)
{
    const Capture& capture = *job.capture;
    const std::string text = describeWithPeer(job, late.worst);
    bool groupsDiffer = false;
    bool operatorsDiffer = false;
    for (const LateCalls& other : straggler.calls) {
        if (describeWithPeer(job, other.worst) != text)
            continue;
        groupsDiffer |= callOf(capture, other.worst).group != callOf(capture, late.worst).group;
        operatorsDiffer |= callOf(capture, other.worst).op != callOf(capture, late.worst).op;
    }
    const std::string group = labelInMesh(groupOf(capture, late.worst));
    const std::string_view op = textOf(capture, late.worst)[callOf(capture, late.worst).op];
    return text + (groupsDiffer && !group.empty() ? " in group " + group : "")
        + (operatorsDiffer ? fmt::format(" by {}", op) : "");
}

Table lateCallTable(const std::shared_ptr<const JobAnalysis>& job, const Straggler& straggler)
{
    const Capture& capture = *job->capture;
    TableOf<LateCalls> table("collectives", straggler.calls, job);
    table.addShown(
        fmt::format("Where {} is late", capture.ranks[straggler.rank].label()), Quantity::Text,
        [&all = *job, &straggler](const LateCalls& late) { return describeLateCalls(all, straggler, late); });
    table.addData("op", [&capture](const LateCalls& late) {
        return textOrUnknown(textOf(capture, late.worst)[callOf(capture, late.worst).op]);
    });
    table.addData("bytes", [&capture](const LateCalls& late) { return callOf(capture, late.worst).bytes; });
    table.add("count", "Calls", Quantity::Number, &LateCalls::count);
    table.add("lateness_ns", "Late by", Quantity::Time, &LateCalls::lateness);
    return table;
}

Table meanwhileTable(const std::shared_ptr<const JobAnalysis>& job, const Straggler& straggler)
{
    const Capture& capture = *job->capture;
    const auto frameOf = [&capture](const ExcessFrame& excess) {
        return capture.frames[capture.tree.frame(excess.node)];
    };
    TableOf<ExcessFrame> table("meanwhile", straggler.meanwhile, job);
    table.addData("frame", [=](const ExcessFrame& excess) { return textOrUnknown(frameOf(excess).name); });
    table
        .addShown(straggler.onGpu ? "Extra time on its GPU" : "Extra time on its CPU", Quantity::Text,
                  [=](const ExcessFrame& excess) { return shortName(frameOf(excess)); })
        .longest(70);
    table.add("own_ns", "This rank", Quantity::Time, &ExcessFrame::own);
    table.add("others_ns", "Other ranks", Quantity::Time, &ExcessFrame::others);
    table.addData("stack", [&capture](const ExcessFrame& excess) {
        return textOrUnknown(writeStack(capture.tree.stack(excess.node), capture.frames));
    });
    return table;
}

Table flightWaitTable(const std::shared_ptr<const JobAnalysis>& job)
{
    TableOf<FlightWait> table("waits", job->flight->waits, job);
    table.addShown("Waiting", Quantity::Text, [](const FlightWait& wait) { return describeRanks(wait.ranks); });
    table.addShown("For", Quantity::Text, [](const FlightWait& wait) {
        return wait.waitsFor.empty() ? Cell() : Cell(describeRanks(wait.waitsFor));
    });
    table.addShown("In", Quantity::Text, [](const FlightWait& wait) { return wait.place.text(); });
    table.addShown("Hops to the cause", Quantity::Number, &FlightWait::steps)
        .help("1 if these ranks wait for the cause itself, 2 if they wait for ranks that do, and so on");
    table.evidence = table.byRow([&capture = *job->capture](const FlightWait& wait) -> std::optional<ViewState> {
        const std::optional<CallId> call = rowOf(capture, wait.place);
        return call ? std::optional(callEvidence(capture, *call, {.rank = call->rank})) : std::nullopt;
    });
    return table;
}

bool hasImbalance(const CollectiveListing& listing)
{
    return std::ranges::any_of(listing.rows, isUneven);
}

} // namespace ringfire
