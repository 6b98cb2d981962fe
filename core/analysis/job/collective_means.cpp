#include "core/analysis/job/collective_means.h"

#include "core/analysis/metrics/gpu_breakdown.h"
#include "core/analysis/metrics/step_spans.h"
#include "core/base/text.h"
#include "core/base/time_range.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace ringfire {
namespace {

/// The steps of all ranks, each as a rank's index and its number.
using RankSteps = std::set<std::pair<std::size_t, std::int64_t>>;

struct CallSums {
    struct Part {
        Nanos sum = 0;
        std::size_t known = 0;

        void add(std::optional<Nanos> time)
        {
            sum += time.value_or(0);
            known += time ? 1 : 0;
        }
    };

    std::size_t count = 0;
    Part time, wait, exposed;

    void add(const JobAnalysis& job, CallId id, std::optional<Nanos> exposedTime)
    {
        ++count;
        time.add(callOf(*job.capture, id).duration);
        wait.add(job.matching.waitOf(*job.capture, id));
        exposed.add(exposedTime);
    }

    [[nodiscard]] MeanCalls over(std::size_t spans) const
    {
        const auto divisor = static_cast<double>(std::max<std::size_t>(spans, 1));
        const auto mean = [&](const Part& part) {
            if (part.known == 0 && count > 0)
                return Cell();
            Cell cell(std::llround(static_cast<double>(part.sum) / divisor));
            cell.certainty = part.known < count ? Certainty::LowerBound : Certainty::Exact;
            return cell;
        };
        return {static_cast<double>(count) / divisor, mean(time), mean(wait), mean(exposed)};
    }
};

RankSteps stepsPassing(const Capture& capture, const Filter& filter, const Progress& progress)
{
    RankSteps steps;
    for (std::size_t rank = 0; rank < capture.ranks.size(); ++rank) {
        if (filter.rank.value_or(rank) != rank)
            continue;
        for (const StepSpan& span : stepSpansOf(capture.ranks[rank], progress)) {
            if (filter.step.value_or(span.number) == span.number)
                steps.emplace(rank, span.number);
        }
    }
    return steps;
}

/// What ran on GPUs between the start and the finish of the chosen steps, as the Overview counts it. A GPU that lags
/// behind its CPU runs the calls of an earlier step at first, and a rank that starts early waits before the step
/// begins.
class GpuCallsInSteps {
public:
    GpuCallsInSteps(const JobAnalysis& job, const std::optional<Period>& period, const Progress& progress)
        : m_job(job)
        , m_period(period)
        , m_progress(progress)
    {
        for (std::size_t rank = 0; m_period && rank < job.capture->ranks.size(); ++rank)
            m_times.push_back(m_period->timesOn(rank));
    }

    [[nodiscard]] bool judges(CallId id) const
    {
        const std::optional<EventPlace>& work = callOf(*m_job.capture, id).work;
        const Rank& rank = m_job.capture->ranks[id.rank];
        return m_period && m_period->recorded[id.rank] > 0 && work && work->onGpu && rank.format.holdsAllWork
            && (!rank.digest || rank.hasStoredEvents());
    }

    [[nodiscard]] bool ranInThem(CallId id) const
    {
        const TimeRange run = callOf(*m_job.capture, id).run;
        bool ran = false;
        forEachOverlap(run, m_times[id.rank], [&](TimeRange) { ran = true; });
        return ran;
    }

    Nanos exposedOf(CallId id)
    {
        std::vector<Nanos>& byCall = m_exposed[id.rank];
        if (byCall.empty()) {
            const WholeRank rank(m_job.capture->ranks[id.rank], m_progress);
            byCall = breakDown(*m_job.capture, *rank, m_progress, m_times[id.rank]).exposedByCall;
        }
        return byCall[id.index];
    }

private:
    const JobAnalysis& m_job;
    std::optional<Period> m_period;
    const Progress& m_progress;
    std::vector<std::vector<TimeRange>> m_times; ///< by rank
    std::map<std::uint32_t, std::vector<Nanos>> m_exposed; ///< by rank and call
};

void countRanksAndSteps(const RankSteps& steps, CollectiveMeans& means)
{
    std::map<std::size_t, std::size_t> byRank;
    for (const auto& step : steps)
        means.steps = std::max(means.steps, ++byRank[step.first]);
    means.ranks = byRank.size();
}

} // namespace

std::string_view CollectiveMeans::within() const
{
    constexpr std::array<std::string_view, 3> kWords{"in a step", "in the range", "in the recording"};
    return kWords[toIndex(span)];
}

std::string CollectiveMeans::describe() const
{
    constexpr std::array<std::string_view, 3> kWords{"one step of one rank", "the range on one rank",
                                                     "the whole recording of one rank"};
    std::vector<std::string> over;
    if (ranks > 1)
        over.push_back(formatCount(ranks, "rank"));
    if (steps > 1)
        over.push_back(formatCount(steps, "step"));
    const std::string what(kWords[toIndex(span)]);
    return over.empty() ? what : fmt::format("{}, as the mean of {}", what, join(over, " and "));
}

CollectiveMeans meansOf(const JobAnalysis& job, const std::vector<CollectiveRow>& rows, const Filter& filter,
                        const Progress& progress)
{
    const Capture& capture = *job.capture;
    const RankSteps steps = filter.times ? RankSteps() : stepsPassing(capture, filter, progress);
    const auto isInStep = [&](CallId id) {
        const std::optional<std::int64_t> step = callOf(capture, id).step;
        return step && steps.contains({id.rank, *step});
    };
    const auto hasCallInStep = [&](const CollectiveRow& row) { return std::ranges::any_of(row.calls, isInStep); };

    CollectiveMeans means{.ranks = filter.rank ? 1 : capture.ranks.size()};
    if (filter.times)
        means.span = Period::Kind::Range;
    else if (!filter.step && std::ranges::none_of(rows, hasCallInStep))
        means.span = Period::Kind::Recording;
    // A step that was chosen counts even if it is the profiler's last stub.
    const bool dividesBySteps = means.span == Period::Kind::Steps && !steps.empty();
    const std::optional<Period> period = dividesBySteps ? periodOf(job, filter, progress) : std::nullopt;
    if (dividesBySteps)
        countRanksAndSteps(steps, means);
    if (period)
        means.stepTime = period->stepTime;
    const std::size_t spans = dividesBySteps ? steps.size() : means.ranks;

    GpuCallsInSteps onGpus(job, means.stepTime ? period : std::nullopt, progress);
    CallSums all;
    for (const CollectiveRow& row : rows) {
        progress.throwIfCancelled();
        CallSums own;
        for (const CallId id : row.calls) {
            const bool isCut = onGpus.judges(id);
            const bool counts = isCut ? onGpus.ranInThem(id) : !dividesBySteps || isInStep(id);
            if (!counts) {
                ++means.leftOut;
                continue;
            }
            const std::optional<Nanos> exposed = isCut ? onGpus.exposedOf(id) : job.exposedOf(id);
            own.add(job, id, exposed);
            all.add(job, id, exposed);
        }
        means.rows.push_back(own.over(spans));
    }
    means.all = all.over(spans);
    return means;
}

} // namespace ringfire
