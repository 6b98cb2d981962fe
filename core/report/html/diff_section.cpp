#include "core/base/text.h"
#include "core/report/described_graphs.h"
#include "core/report/diff_report.h"
#include "core/report/html/graph_markup.h"
#include "core/report/html/sections.h"
#include "core/report/html/table_markup.h"
#include "core/report/tables/diff_tables.h"

#include <fmt/core.h>

namespace ringfire::page {
namespace {

Html diffVerdictBlock(const Diff& diff)
{
    constexpr std::array kClasses{"headline good", "headline bad", "headline", "headline"}; // by StepVerdict
    const auto& [base, candidate] = diff.steps.times;
    const bool hasSteps = base && candidate;
    std::vector<KeyFigure> figures{{"Baseline", diff.request.sides.base.describe()},
                                   {"Candidate", diff.request.sides.candidate.describe()}};
    if (hasSteps) {
        const std::string spread = "The median step time ± its median absolute deviation";
        const Change steps{base->median, candidate->median};
        const std::string change = fmt::format("{} ({})", differenceText(steps, Unit::Time), relativeText(steps));
        figures.push_back({"Baseline step", base->describe(), spread});
        figures.push_back({"Candidate step", candidate->describe(), spread});
        figures.push_back({"Change", differenceOf(steps) == 0 ? "none" : change,
                           fmt::format("It counts if it is over {}%, and more than either side's steps vary",
                                       StepChange::kLeastPercent)});
    }
    // That a side has no steps is a caveat, and no result.
    return element("p", kClasses.at(toIndex(diff.steps.verdict())),
                   hasSteps ? verdictHeadline(diff) : diffHeadline(diff))
        + figureRow(figures) + remark(hasSteps ? stepVerdictCaveat(diff) : stepHeadline(diff))
        + remark(join(diff.notes, " "));
}

Html diffTables(const std::shared_ptr<const Diff>& diff)
{
    constexpr std::string_view kMore = "ringfire-cli diff --csv lists them all.";
    const RuleSet& rules = *diff->request.rules;
    const std::vector<FrameChange> frames = diff->graph->mostChanged(&FrameChange::self, SIZE_MAX);
    Html html = tableHtml(domainChangeTable(diff), rules, kMore);
    html += disclosure({"Frames that changed, without their callees", formatCount(frames.size(), "frame")},
                       tableHtml(frameChangeTable(diff, frames, &FrameChange::self), rules, kMore));
    if (diff->operators)
        html += disclosure({"Operators that changed", "GPU time by shape"},
                           tableHtml(operatorChangeTable(*diff), rules, kMore));
    if (diff->collectives)
        html += disclosure({"Collectives", "calls, and the sizes that changed"},
                           tableHtml(callChangeTable(*diff), rules, kMore));
    return html;
}

} // namespace

Html diffSection(DiffRequest request, const Progress& progress)
{
    request.domain.reset();
    request.flame = {.frames = fairFrameView(request.sides, request.metric)};
    const auto diff = std::make_shared<const Diff>(buildDiff(request, progress));
    Html html = diffVerdictBlock(*diff);
    // Beside the time of one step, a sum over steps and ranks must say that it is one.
    const std::string sum = describeDiffSum(*diff);
    html += heading({diffHeadline(*diff), (sum.empty() ? "" : sum + "; ") + "a box is as wide as both sides together"});
    if (diff->graph->flame().stackCount() > 0)
        html +=
            graphHtml(diffGraphOf(*diff, Theme::Light), diffGraphOf(*diff, Theme::Dark), SearchTells::Frames, progress);
    return html + diffTables(diff);
}

} // namespace ringfire::page
