#include "ui/benchmark/compare_words.h"

#include "core/base/text.h"
#include "core/report/comparison_report.h"
#include "core/report/runs_report.h"
#include "ui/common/strings.h"

#include <fmt/core.h>

namespace ringfire::ui {
namespace {

/// Why a run of the recording failed. Empty if none did.
QStringList failureOf(const Recording& recording)
{
    const auto failed = std::ranges::find(recording.runs, true, &RecordedRun::failed);
    if (failed == recording.runs.end())
        return {};
    return {qs(printable(fmt::format("{}: {}", baseName(failed->file), failed->ending)))};
}

} // namespace

QString findingsText(const CompareStore::Result& result)
{
    QStringList sentences = failureOf(*result.base);
    for (const Comparison& comparison : result.comparisons)
        sentences << failureOf(*comparison.candidate);
    if (result.comparisons.empty()) {
        if (const std::optional<double> best = bestBusBandwidth(*result.base))
            sentences << QObject::tr("Its best bus bandwidth is %1 GB/s.").arg(qs(bandwidthText(*best)));
        sentences << QObject::tr(
            "To compare a run with it, click one under Runs, press Start, or drop another recording.");
    }
    for (const Comparison& comparison : result.comparisons) {
        if (result.comparisons.size() > 1)
            sentences << qs(comparisonHeadline(comparison));
        else if (comparison.step)
            sentences << qs(stepFinding(comparison)
                            + (comparison.prediction ? ' ' + predictionFinding(*comparison.prediction) : ""));
        else
            sentences << qs(join(comparisonFindings(comparison), " "));
    }
    return sentences.join('\n');
}

QString offerOfJob(const CompareStore& store)
{
    const auto job = std::ranges::find_if(store.sources(), [&](const CompareStore::Source& source) {
        return !source.capture.expired() && source.id != store.baseline();
    });
    if (job == store.sources().end() || !store.result().comparisons.empty())
        return {};
    return '\n' + QObject::tr("To compare the open job with it, choose %1 under Candidates.").arg(job->name);
}

QString headlineOfComparison(const CompareStore::Result& result)
{
    if (result.comparisons.size() == 1)
        return qs(printable(comparisonHeadline(result.comparisons[0])));
    const QString base = qs(printable(result.base->name));
    if (result.comparisons.empty())
        return QObject::tr("%1 is the baseline.").arg(base);
    return QObject::tr("%1 candidates against %2").arg(result.comparisons.size()).arg(base);
}

std::vector<std::string> notesOnComparison(const CompareStore::Result& result)
{
    std::vector<std::string> notes = remarksOn(*result.base);
    const std::string said = findingsText(result).toStdString();
    for (const Comparison& comparison : result.comparisons) {
        for (const std::string& finding : comparisonFindings(comparison)) {
            if (!contains(said, finding))
                notes.push_back(result.comparisons.size() > 1 ? comparison.candidate->name + ": " + finding : finding);
        }
        std::ranges::copy(remarksOn(*comparison.candidate), std::back_inserter(notes));
    }
    return notes;
}

} // namespace ringfire::ui
