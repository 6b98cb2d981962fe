#include "core/analysis/advice/advice.h"

#include "core/analysis/advice/detectors.h"
#include "core/analysis/advice/failures.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

struct Detector {
    std::string_view kind;
    std::string_view title; ///< in a list of what was checked
    Detection (*detect)(const AdviceContext&); ///< null for a failure, and for what only logs show
};

constexpr std::array kDetectors{
    Detector{"hang", "hangs", nullptr},
    Detector{"out-of-memory", "running out of memory", nullptr},
    Detector{"leak", "leaks", nullptr},
    Detector{"link-fault", "link faults", nullptr},
    Detector{"version-mismatch", "NCCL versions", nullptr},
    Detector{"socket-transport", "socket transport", nullptr},
    Detector{"shm-transport", "shared-memory transport", nullptr},
    Detector{"gdr-off", "GPUDirect RDMA", nullptr},
    Detector{"data-loading", "data loading", detectDataLoading},
    Detector{"checkpoint", "checkpoints", detectCheckpoints},
    Detector{"garbage-collection", "recorded garbage collection", detectGarbageCollection},
    Detector{"compilation", "compilation", detectCompilation},
    Detector{"host-sync", "host syncs", detectHostSyncs},
    Detector{"pageable-copy", "pageable copies", detectPageableCopies},
    Detector{"allocator", "allocator calls", detectAllocatorCalls},
    Detector{"launch-bound", "launch overhead", detectLaunchBound},
    Detector{"slow-rank", "slow ranks", detectSlowRanks},
    Detector{"pipeline-bubble", "pipeline bubbles", detectPipelineBubble},
    Detector{"exposed-communication", "exposed communication", detectExposedCommunication},
    Detector{"slow-operator", "slow operators", detectSlowOperators},
    Detector{"recomputation", "recomputation", detectRecomputation},
};

std::string titleOfKind(std::string_view kind)
{
    return std::string(std::ranges::find(kDetectors, kind, &Detector::kind)->title);
}

/// Replays the candidates, and keeps those that are worth fixing.
class CauseRanker {
public:
    CauseRanker(const AdviceContext& context, Advice& advice)
        : m_context(context)
        , m_path(context.path)
        , m_advice(advice)
        , m_isReliable(advice.quality->isReliable())
    {
    }

    void weigh(Candidate candidate)
    {
        if (candidate.gainBesideReplay) {
            candidate.cause.finding.gain = candidate.gainBesideReplay;
            candidate.cause.gainIsBound = !m_isReliable;
            if (m_context.matters(*candidate.gainBesideReplay)) {
                m_gainBesideReplay += *candidate.gainBesideReplay;
                m_listed.push_back(std::move(candidate.cause));
            }
            return;
        }
        candidate.scenario = scenarioOf(m_path.graph(), candidate.cause.changes, &m_context.verdicts);
        const GraphReplay replay(m_path.graph(), candidate.scenario, m_context.progress);
        const Nanos gain = m_path.gainOf(replay, m_context.steps);
        candidate.cause.finding.gain = gain;
        if (!m_context.matters(gain)) {
            remarkOnOddStep(candidate, replay);
            if (m_context.matters(candidate.mostGain))
                m_hidden.push_back(std::move(candidate));
            return;
        }
        if (candidate.hidesHostWork && !gainsBeyondHostWork(candidate))
            return;
        if (candidate.canComeNext)
            m_hostFixes += candidate.scenario;
        if (!m_isReliable) {
            candidate.cause.finding.gain = std::min(std::max(gain, candidate.mostGain), m_context.step);
            candidate.cause.gainIsBound = true;
        }
        m_fixes += candidate.scenario;
        m_listed.push_back(std::move(candidate.cause));
    }

    void finish()
    {
        std::ranges::stable_sort(m_listed, std::greater(), [](const Cause& cause) { return cause.finding.gain; });
        if (!m_isReliable) {
            doubtHiddenCauses();
        } else {
            addHiddenCauses();
            const Nanos gain = m_listed.empty() ? 0 : gainOf(m_fixes) + m_gainBesideReplay;
            m_advice.predicted = std::max<Nanos>(0, m_context.step - gain);
        }
        std::ranges::move(m_listed, std::back_inserter(m_advice.causes));
    }

private:
    [[nodiscard]] Nanos gainOf(const Scenario& scenario) const
    {
        return m_path.gainOf(scenario, m_context.steps, m_context.progress);
    }

    [[nodiscard]] bool gainsBeyondHostWork(const Candidate& candidate) const
    {
        if (m_hostFixes.stacks.empty())
            return true;
        Scenario both = m_hostFixes;
        both += candidate.scenario;
        return m_context.matters(gainOf(both) - gainOf(m_hostFixes));
    }

    /// A checkpoint or a compilation in one step of many leaves the median as it is.
    void remarkOnOddStep(const Candidate& candidate, const GraphReplay& replay)
    {
        const Cause& cause = candidate.cause;
        const auto gainIn = [&](std::size_t step) { return m_path.gainOf(replay, {step}); };
        const std::size_t worst = std::ranges::max(m_context.steps, {}, gainIn);
        const std::optional<std::int64_t> number = m_path.graph().steps[worst].number;
        // Work that every step has may show in the first alone, before the GPU has a backlog.
        const bool isRare = gainIn(worst) > candidate.mostGain + candidate.mostGain / 2;
        if (m_isReliable && number && isRare && gainIn(worst) > m_context.step / 5) {
            std::erase(m_advice.checked, cause.finding.kind);
            m_advice.remarks.push_back(fmt::format("Step {} loses {} to {}, but most steps do not.", *number,
                                                   formatTime(gainIn(worst)), titleOfKind(cause.finding.kind)));
        }
    }

    /// A replay that is not reliable may miss a gain, and so cannot call these fine.
    void doubtHiddenCauses()
    {
        for (const Candidate& candidate : m_hidden) {
            const std::string& kind = candidate.cause.finding.kind;
            const auto isOfKind = [&](const Cause& cause) { return cause.finding.kind == kind; };
            if (std::ranges::none_of(m_listed, isOfKind) && std::erase(m_advice.checked, kind) > 0)
                m_advice.unchecked.push_back({kind, std::string(kReplayInDoubt)});
        }
    }

    /// Those that the path turns to once the listed causes are fixed, or that only gain together.
    void addHiddenCauses()
    {
        std::erase_if(m_hidden, [](const Candidate& candidate) { return !candidate.canComeNext; });
        if (m_hidden.empty())
            return;
        const auto gainWithout = [&](const Candidate* left) {
            Scenario scenario = m_fixes;
            for (const Candidate& candidate : m_hidden) {
                if (&candidate != left)
                    scenario += candidate.scenario;
            }
            return gainOf(scenario);
        };
        const Nanos gainOfAll = gainWithout(nullptr);
        for (Candidate& candidate : m_hidden)
            candidate.cause.laterGain = gainOfAll - gainWithout(&candidate);
        std::ranges::stable_sort(m_hidden, std::greater(), [](const Candidate& one) { return one.cause.laterGain; });
        std::vector<WhatIf> firstChanges;
        for (const Cause& cause : m_listed)
            firstChanges.insert(firstChanges.end(), cause.changes.begin(), cause.changes.end());
        for (Candidate& candidate : m_hidden) {
            if (!m_context.matters(candidate.cause.laterGain.value_or(0)))
                continue;
            candidate.cause.changes.insert(candidate.cause.changes.end(), firstChanges.begin(), firstChanges.end());
            m_fixes += candidate.scenario;
            m_listed.push_back(std::move(candidate.cause));
        }
    }

    const AdviceContext& m_context;
    const JobPath& m_path;
    Advice& m_advice;
    bool m_isReliable;
    std::vector<Cause> m_listed;
    std::vector<Candidate> m_hidden;
    Scenario m_fixes; ///< of the listed causes
    Scenario m_hostFixes; ///< of those among them that are faults in any job
    Nanos m_gainBesideReplay = 0;
};

/// Empty if finding no gain means that there is none.
std::string_view whyNothingIsFine(const Advice& advice)
{
    if (advice.quality && advice.quality->error > advice.quality->measured / 20)
        return "the replay differs too much from the recorded step time.";
    const std::optional<std::size_t> rank = advice.job->pacingRank;
    return rank && advice.job->lacksGpuEvents(*rank)
        ? "the GPU has events in less than half of the recording. If some are missing, record whole steps."
        : "";
}

void addCausesOfSlowness(const JobPath& path, const Verdicts& verdicts, const Progress& progress, Advice& advice)
{
    const AdviceContext context(*advice.job, path, verdicts, progress);
    advice.quality = path.qualityOf(context.steps);
    advice.hasSteps = context.hasSteps;
    advice.sites = context.sites;
    // Any operator is held up for a millisecond now and then.
    std::erase_if(advice.sites,
                  [&](const IdleSite& site) { return site.kind == SiteKind::Gap && site.idle < context.step / 100; });
    CauseRanker ranker(context, advice);
    for (const Detector& detector : kDetectors) {
        Detection detection = detector.detect ? detector.detect(context) : Detection();
        if (!detection.whyNotChecked.empty())
            advice.unchecked.push_back({std::string(detector.kind), std::move(detection.whyNotChecked)});
        for (Candidate& candidate : detection.candidates) {
            candidate.cause.finding.kind = detector.kind;
            ranker.weigh(std::move(candidate));
        }
    }
    ranker.finish();
    const auto untraced = std::ranges::find(context.sites, kRootNode, &IdleSite::node);
    if (untraced != context.sites.end() && context.matters(untraced->idle) && !context.hasPythonStacks) {
        advice.remarks.push_back(fmt::format("For {} of {} the GPU is idle while the CPU runs code that the trace does "
                                             "not show. To see it, profile with with_stack=True.",
                                             formatTime(untraced->idle), context.period()));
    }
}

} // namespace

std::string Advice::describePotential() const
{
    if (!predicted || !quality || *predicted >= quality->measured)
        return {};
    return fmt::format("It could take {}.", formatTime(*predicted));
}

std::string Advice::describeChecked() const
{
    std::vector<std::string> titles(checked.size());
    std::ranges::transform(checked, titles.begin(), titleOfKind);
    return titles.empty() ? "" : "Checked and fine: " + join(titles, ", ") + '.';
}

std::vector<std::string> Advice::describeUnchecked() const
{
    std::vector<std::pair<std::string_view, std::vector<std::string>>> byReason;
    for (const Unchecked& kind : unchecked) {
        auto group = std::ranges::find(byReason, kind.reason, [](const auto& entry) { return entry.first; });
        if (group == byReason.end())
            group = byReason.insert(group, {kind.reason, {}});
        group->second.push_back(titleOfKind(kind.kind));
    }
    std::vector<std::string> lines;
    lines.reserve(byReason.size());
    for (const auto& [reason, titles] : byReason)
        lines.push_back(fmt::format("{}: {}", withCapital(join(titles, ", ")), reason));
    return lines;
}

Advice adviseOn(std::shared_ptr<const JobAnalysis> job, const JobPath* path, const Verdicts& verdicts,
                const Progress& progress)
{
    Advice advice{std::move(job)};
    advice.causes = failuresOf(*advice.job, progress);
    advice.unchecked = failuresOutOfSight(*advice.job);
    for (const Detector& detector : kDetectors) {
        advice.checked.emplace_back(detector.kind);
        if (!path && detector.detect)
            advice.unchecked.push_back({std::string(detector.kind), "record a trace with torch.profiler."});
    }
    if (path)
        addCausesOfSlowness(*path, verdicts, progress, advice);
    std::ranges::move(transportCausesOf(*advice.job), std::back_inserter(advice.causes));
    std::ranges::copy(advice.job->logs.remarks, std::back_inserter(advice.remarks));
    for (const std::string_view kind : kindsInDoubt(*advice.job))
        std::erase(advice.checked, kind);
    for (const Cause& cause : advice.causes) {
        std::erase(advice.checked, cause.finding.kind);
        if (cause.isFailure)
            std::erase_if(advice.unchecked, [&](const Unchecked& kind) { return kind.kind == cause.finding.kind; });
    }
    for (const Unchecked& kind : advice.unchecked)
        std::erase(advice.checked, kind.kind);
    if (const std::string_view reason = whyNothingIsFine(advice); !reason.empty()) {
        for (const Detector& detector : kDetectors) {
            if (detector.detect && std::erase(advice.checked, detector.kind) > 0)
                advice.unchecked.push_back({std::string(detector.kind), std::string(reason)});
        }
    }
    return advice;
}

Advice adviseOn(const std::shared_ptr<const JobAnalysis>& job, const Verdicts& verdicts, const Progress& progress)
{
    if (!hasCriticalPath(*job->capture))
        return adviseOn(job, nullptr, verdicts, progress);
    const JobPath path(job->capture, job->matching, progress);
    return adviseOn(job, &path, verdicts, progress);
}

} // namespace ringfire
