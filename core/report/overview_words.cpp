#include "core/report/overview_words.h"

#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

std::string joinSentences(std::vector<std::string> sentences)
{
    std::erase(sentences, "");
    return join(sentences, " ");
}

bool weighsPeriod(const Scene& scene, const JobOverview& overview)
{
    return scene.unit() == Unit::Time && overview.period;
}

} // namespace

std::string overviewHeadline(const JobOverview& overview, const Advice* advice)
{
    const Filter& filter = overview.filter;
    const bool isOfWholeJob = !overview.headlineIsFailure && !filter.rank && !filter.step && !filter.times;
    return joinSentences({overview.headline, advice && isOfWholeJob ? advice->describePotential() : ""});
}

std::optional<GainWords> gainWordsOf(const Cause& cause, Nanos step, std::string_view period)
{
    const std::optional<Nanos> gain = cause.laterGain ? cause.laterGain : cause.finding.gain;
    if (!gain)
        return std::nullopt;
    const std::string time = formatTime(*gain);
    if (cause.gainIsBound)
        return GainWords{"≤ " + time, "at most",
                         "The replay is not reliable, so this is only the most that a fix could gain."};
    if (cause.laterGain)
        return GainWords{"−" + time, "after the other fixes",
                         "Another cause hides this one, so fixing it alone gains little."};
    return GainWords{"−" + time, fmt::format("{} of {}", formatShare(*gain, std::max(step, *gain)), period),
                     "How much shorter a step would be with only this fix, according to a replay of the job. Gains do "
                     "not simply add up.",
                     true};
}

std::string remarksOnAdvice(const Advice& advice)
{
    std::vector<std::string> remarks;
    if (advice.job->flight && advice.job->flight->causes.empty())
        remarks.push_back(advice.job->flight->allClear());
    if (advice.causes.empty() && advice.quality && advice.quality->isReliable())
        remarks.emplace_back("Nothing that Ringfire checks for would gain 2% of a step.");
    remarks.insert(remarks.end(), advice.remarks.begin(), advice.remarks.end());
    remarks.push_back(advice.describeChecked());
    return joinSentences(remarks);
}

Caption pathCaption(const JobPath& path, const ReplayQuality& quality, std::size_t steps)
{
    std::string note = fmt::format("replay error {}, the critical path",
                                   formatShare(quality.error, std::max<Nanos>(quality.measured, 1)));
    if (path.capture().ranks.size() > 1)
        note += " across all ranks";
    if (steps > 1)
        note += fmt::format(", mean of {} steps", steps);
    return {path.graph().steps[0].number ? "What a step waits for" : "What the recording waits for", note};
}

std::string doubtsOnPath(const ReplayQuality& quality)
{
    return joinSentences({quality.isReliable() ? "" : "This path is not reliable.", join(quality.doubts, " "),
                          join(quality.remarks, " ")});
}

Caption partsCaption(const JobOverview& overview, const StepParts& parts)
{
    const std::string period = overview.periodName();
    const std::string length = formatWeight(lengthOfParts(parts), Unit::Time);
    return {overview.parts.onGpus ? "What a GPU does in " + period : fmt::format("Where {} goes", period),
            overview.basis().empty() ? length : length + " on average"};
}

Caption domainsCaption(const Scene& scene, const JobOverview& overview)
{
    const SceneRequest& request = scene.request;
    const std::string title = fmt::format("{} by domain", infoOf(request.metric).title);
    if (!weighsPeriod(scene, overview)) {
        const std::size_t ranks = request.capture->ranks.size();
        return {title, ranks > 1 && !request.filter.rank ? fmt::format("sum of {} ranks", ranks) : ""};
    }
    Caption caption{title + ", in " + overview.periodName()};
    if (request.metric != Metric::CriticalTime)
        caption.note = request.metric == Metric::CpuTime ? "summed over threads" : "summed over streams";
    return caption;
}

Totals overviewTotals(const Scene& scene, const JobOverview& overview, const Progress& progress)
{
    return weighsPeriod(scene, overview) ? totalsInPeriod(scene, *overview.period, progress) : *scene.totals;
}

bool countsDumps(const Scene& scene, const JobAnalysis& job)
{
    return scene.request.metric == Metric::Samples && (job.flight || !job.logs.stackGroups.empty());
}

bool domainsSayAnything(const Scene& scene, const JobOverview& overview, const Totals& totals)
{
    return totals.total > 0 && !countsDumps(scene, *overview.job);
}

std::string remarksOnDomains(const Scene& scene, const JobOverview& overview, const Totals& totals)
{
    return joinSentences({weighsPeriod(scene, overview) ? remarkOnTimeOutside(scene, *overview.period, totals) : "",
                          domainsSayAnything(scene, overview, totals) && totals.unknown() > 0 ? scene.advice : ""});
}

} // namespace ringfire
