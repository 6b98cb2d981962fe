#pragma once

#include "core/analysis/collectives/stragglers.h"
#include "core/analysis/hangs/flight_diagnosis.h"
#include "core/analysis/job/pipelines.h"
#include "core/analysis/job/step_time.h"
#include "core/analysis/logs/log_findings.h"
#include "core/analysis/metrics/gpu_breakdown.h"
#include "core/table/finding.h"

namespace ringfire {

enum class Bottleneck : std::uint8_t { Cpu, Compute, Communication, Copies };
constexpr std::array<std::string_view, 4> kBottleneckNames{"cpu", "compute", "communication", "copies"};

/// What the ranks of a capture say together. It depends on no filter, and on rules only through the capture that
/// withDeclaredKernels() makes.
struct JobAnalysis {
    std::shared_ptr<const Capture> capture;
    Matching matching;
    Skew skew;
    std::vector<Pipeline> pipelines;
    std::vector<RankBreakdown> breakdowns; ///< by rank
    std::optional<StepTime> stepTime;
    /// The rank that spends the least time in communication, and so the one that the others wait for.
    std::optional<std::size_t> pacingRank;
    /// The largest part of the time of that rank's busiest GPU. It is the CPU, and not compute, if the GPU lacks work
    /// for a third of the time.
    std::optional<Bottleneck> bottleneck;
    std::vector<Finding> findings; ///< the most important first
    std::optional<FlightDiagnosis> flight; ///< if there are Flight Recorder dumps
    LogAnalysis logs;
    /// The capture as it was loaded, which has the same nodes and events. Whoever declared kernels in it sets this.
    std::shared_ptr<const Capture> recorded;

    /// The part of a call's time in which nothing was computed beside it. Unknown if the trace lacks its work.
    [[nodiscard]] std::optional<Nanos> exposedOf(CallId id) const;
    /// How long a rank was recorded: its steps or, without any, from its first event on the CPU to its last.
    [[nodiscard]] Nanos recordedTime(std::size_t rank) const;
    /// Whether the GPU's events stretch over so little of that time that they say nothing about the job.
    [[nodiscard]] bool lacksGpuEvents(std::size_t rank) const;
};

/// `readAgain` gives the events of ranks that have only a digest, and no stored events.
JobAnalysis analyseJob(std::shared_ptr<const Capture> capture, const Progress& progress,
                       const ReadRankAgain& readAgain = {});

/// Further stragglers share one finding.
constexpr std::size_t kMostFindingsOfAKind = 4;

/// Puts the rest of a JobAnalysis into words.
std::vector<Finding> findingsOf(const JobAnalysis& job);
/// The part of those that comes from dumps: the causes, then their victims, then what the dumps lack.
std::vector<Finding> flightFindings(const FlightDiagnosis& flight);

/// The row of a dump's call. There is none if the rank's rows are those of a trace.
std::optional<CallId> rowOf(const Capture& capture, const FlightPlace& place);

} // namespace ringfire
