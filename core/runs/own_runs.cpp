// A run of ringfire-bench as recorded runs.

#include "core/base/text.h"
#include "core/runs/formats.h"
#include "core/runs/run_traits.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

RecordedRun recordedHeaderOf(const Run& run)
{
    RecordedRun header{.format = kOwnRunFormat, .ranks = run.ranks(), .backend = run.backend, .notes = run.notes};
    if (!header.onCpus()) {
        header.gpu = run.devices.empty() ? "" : run.devices[0].name;
        header.version = run.versions.contains("nccl") ? run.versions.at("nccl") : "";
        header.settings = run.settings;
        std::erase_if(header.settings, [](const auto& entry) { return !entry.first.starts_with("NCCL_"); });
        header.sharesGpus = run.plan.shareGpus && run.ranks() > 1;
    }
    if (run.plan.concurrent > 1)
        header.notes.push_back(fmt::format("{} communicators ran at once.", run.plan.concurrent));
    noteAverage(header, static_cast<int>(run.plan.average));
    header.complete = run.outcome == Outcome::Done || run.outcome == Outcome::Wrong;
    header.failed = run.outcome == Outcome::Wrong || run.outcome == Outcome::Failed;
    if (run.outcome != Outcome::Done)
        header.ending =
            fmt::format("It has {} of its {} rows: {}", run.rows.size() + run.refused.size(), run.plannedRows,
                        run.outcome == Outcome::Unfinished ? "it is unfinished" : run.ending);
    if (std::cmp_equal(run.devices.size(), run.ranks())) {
        for (const RunDevice& device : run.devices)
            header.devices.push_back({device.rank, device.host, device.gpu, device.busId});
    }
    header.aggregation = run.plan.aggregation;
    return header;
}

std::optional<Timing> believableTime(std::optional<double> nanos)
{
    return nanos > 0 && nanos < kLongestRecordedMicros * 1000 ? std::optional(Timing{*nanos}) : std::nullopt;
}

RecordedRow recordedRowOf(const RunRow& row)
{
    const Measurement& measured = row.outOfPlace;
    RecordedRow recorded{row.bytes, std::string(dataTypeName(row.type)), believableTime(measured.nanos), measured.wrong,
                         row.captured};
    if (row.inPlace && row.inPlace->wrong > 0)
        recorded.wrong = recorded.wrong.value_or(0) + *row.inPlace->wrong;
    if (recorded.time && measured.traced)
        recorded.time = Timing::within(measured.nanos, static_cast<double>(measured.traced->least),
                                       static_cast<double>(measured.traced->p95));
    if (row.reduction != Reduction::Sum)
        recorded.reduction = kReductionNames[static_cast<std::size_t>(row.reduction)];
    return recorded;
}

/// Gathers the rows of one collective, size of group, grouping and tuning.
class OwnRunDraft {
public:
    OwnRunDraft(RecordedRun header, const Run& run, const RunRow& first)
        : m_run(std::move(header))
    {
        m_run.kind = first.kind;
        m_run.ranks = run.ranksOf(first);
        if (!first.tuning.algorithm.empty())
            m_run.settings["NCCL_ALGO"] = first.tuning.algorithm;
        if (!first.tuning.protocol.empty())
            m_run.settings["NCCL_PROTO"] = first.tuning.protocol;
        std::vector<RecordedDevice> together = first.groups.empty() ? m_run.devices : std::vector<RecordedDevice>();
        for (const int rank : first.groups.empty() ? std::vector<int>() : first.groups[0].ranks) {
            if (rank >= 0 && rank < std::ssize(m_run.devices))
                together.push_back(m_run.devices[static_cast<std::size_t>(rank)]);
        }
        if (const std::size_t hosts = hostsOf(together).size(); hosts > 0)
            m_run.nodes = static_cast<int>(hosts);
        m_run.groupCount = first.groups.empty()
            ? 1
            : static_cast<int>(std::ranges::count(first.groups, first.groups[0].round, &GroupResult::round));
    }

    void add(const RunRow& row)
    {
        RecordedRow recorded = recordedRowOf(row);
        for (const GroupResult& result : row.groups) {
            const auto [place, isNew] = m_places.try_emplace(result.ranks, m_run.groups.size());
            RecordedGroup& group =
                isNew ? m_run.groups.emplace_back(RecordedGroup{result.ranks}) : m_run.groups[place->second];
            RecordedRow& own = group.rows.emplace_back(recorded);
            own.time = believableTime(result.nanos);
            own.wrong = result.wrong;
            if (group.failure.empty())
                group.failure = result.failure;
        }
        recorded.rankNanos = row.outOfPlace.rankNanos;
        m_run.rows.push_back(std::move(recorded));
    }

    RecordedRun take() { return std::move(m_run); }

private:
    RecordedRun m_run;
    std::map<std::vector<int>, std::size_t> m_places;
};

} // namespace

std::vector<RecordedRun> runsOf(const Run& run)
{
    RecordedRun header = recordedHeaderOf(run);
    std::vector<OwnRunDraft> drafts;
    std::map<std::tuple<CollectiveKind, int, std::string, Tuning>, std::size_t> places;
    for (const RunRow& row : run.rows) {
        const auto [place, isNew] =
            places.try_emplace({row.kind, run.ranksOf(row), row.grouping, row.tuning}, drafts.size());
        if (isNew)
            drafts.emplace_back(header, run, row);
        drafts[place->second].add(row);
    }
    std::vector<RecordedRun> runs;
    runs.reserve(drafts.size());
    for (OwnRunDraft& draft : drafts)
        runs.push_back(draft.take());
    if (run.plan.split == Split::None && run.plan.groupings.empty() && !header.hosts().empty()) {
        header.nodes = static_cast<int>(header.hosts().size());
        header.groupCount = 1;
    }
    for (const PlanItem& item : run.plan.items) {
        header.kind = item.kind;
        if (std::ranges::count(runs, header.kind, &RecordedRun::kind) == 0)
            runs.push_back(header);
    }
    if (runs.empty()) {
        header.flaw = "it measures only the cost of tracing";
        runs.push_back(header);
    }
    return runs;
}

} // namespace ringfire
