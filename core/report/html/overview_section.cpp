#include "core/analysis/advice/advice_words.h"
#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "core/model/logs/job_log.h"
#include "core/model/mesh.h"
#include "core/report/advice_report.h"
#include "core/report/html/sections.h"
#include "core/report/html/table_markup.h"
#include "core/report/tables/overview_tables.h"

#include <fmt/core.h>

#include <numeric>

namespace ringfire::page {
namespace {

constexpr std::string_view kAdviseListsAll = "ringfire-cli advise --json lists them all.";

struct TimePart {
    std::string_view name;
    Nanos time = 0;
    std::string_view ink; ///< a class of the style sheet
};
using TimeParts = std::vector<TimePart>;

TimeParts timePartsOf(const StepParts& parts, bool onGpus)
{
    const std::array inks{onGpus ? "compute" : "idle", "communication", "copy", "idle"};
    TimeParts all;
    for (std::size_t part = 0; part < parts.size(); ++part)
        all.push_back({partName(toId<StepPart>(part), onGpus), parts[part], inks[part]});
    return all;
}

TimeParts timePartsOf(const PathBound& bound)
{
    constexpr std::array kInks{"idle", "compute", "copy", "communication", "launch"};
    TimeParts all;
    for (std::size_t part = 0; part < bound.size(); ++part)
        all.push_back({kPathPartTitles[part], bound[part], kInks[part]});
    return all;
}

/// Its width stands for the sum of the parts, or for `whole` if that is more.
Html barOfParts(const TimeParts& parts, Nanos whole = 0)
{
    constexpr double kRoomForShare = 0.14;
    constexpr double kRoomForName = 0.55;
    const Nanos sum = std::transform_reduce(parts.begin(), parts.end(), Nanos{0}, std::plus(),
                                            [](const TimePart& part) { return part.time; });
    Html pieces;
    for (const TimePart& part : parts) {
        if (part.time == 0)
            continue;
        const double width = shareOf(part.time, std::max(sum, whole));
        const std::string share = formatShare(part.time, sum);
        std::string label = width < kRoomForShare ? "" : share;
        if (width >= kRoomForName)
            label = fmt::format("{} {}", part.name, share);
        pieces += element("div", part.ink, elementIfAny("span", {}, label),
                          {{"style", widthStyle(width)},
                           {"title", fmt::format("{} {} ({})", part.name, formatTime(part.time), share)}});
    }
    return element("div", "parts", pieces);
}

Html legendOfParts(const TimeParts& parts)
{
    Html keys;
    for (const TimePart& part : parts) {
        if (part.time > 0)
            keys += element("li", {},
                            element("i", fmt::format("swatch {}", part.ink), {})
                                + fmt::format("{} {}", part.name, formatTime(part.time)));
    }
    return element("ul", "legend", keys);
}

Html pathBlock(const Subject& subject)
{
    if (!subject.path || subject.filter().times)
        return {};
    const JobPath& path = *subject.path;
    const StepIndices steps = path.stepsNumbered(subject.filter().step);
    if (steps.empty())
        return heading({"What a step waits for"}) + remark("Not all ranks recorded this step whole.");
    const ReplayQuality quality = path.qualityOf(steps);
    const TimeParts parts = timePartsOf(path.boundOf(path.unchanged(), steps));
    // What the replay leaves out of a step stays empty.
    return heading(pathCaption(path, quality, steps.size()))
        + barOfParts(parts, quality.isReliable() ? 0 : quality.measured) + legendOfParts(parts)
        + elementIfAny("p", "small warning", doubtsOnPath(quality));
}

Html cardOfCause(const Advice& advice, const Cause& cause)
{
    const Nanos step = advice.quality ? advice.quality->measured : 0;
    Html left = element("div", "mark", cause.isFailure ? "!" : "i");
    if (const std::optional<GainWords> gain = gainWordsOf(cause, step, advice.hasSteps ? "a step" : "it"))
        left = element("div", "gain",
                       element("b", gain->isSure ? "good" : "dim", gain->amount)
                           + element("span", "small dim", gain->note),
                       {{"title", gain->method}});
    Html words = element("h4", {}, cause.finding.headline) + remark(cause.finding.detail);
    if (cause.source) {
        const Frame frame = advice.job->capture->frames[*cause.source];
        words += element("p", {}, element("code", {}, placeOf(frame)) + ", in " + element("code", {}, frame.name));
    }
    words += elementIfAny("p", "small dim", shortQuoteOf(cause.logLine)) + elementIfAny("p", {}, cause.remedy);
    return element("article", cause.isFailure ? "card failure" : "card", left + element("div", "words", words));
}

Html cardsOfCauses(const Advice& advice, const std::vector<Cause>& causes)
{
    const std::size_t shown = std::min(causes.size(), kMostRows);
    Html cards;
    for (const Cause& cause : std::span(causes).first(shown))
        cards += cardOfCause(advice, cause);
    return cards + omittedRows(shown, causes.size(), "finding", kAdviseListsAll);
}

Caption findingsCaption(const Subject& subject)
{
    const Advice& advice = *subject.advice;
    const Filter& filter = subject.filter();
    std::vector<std::string> notes;
    if (advice.quality && !std::ranges::all_of(advice.causes, &Cause::isFailure))
        notes.emplace_back(advice.quality->isReliable() ? "by predicted gain; gains do not simply add up"
                                                        : "by the most that each could gain");
    if (filter.rank || filter.step || filter.times)
        notes.emplace_back("over all ranks and steps");
    return {"What to fix", join(notes, "; ")};
}

Html findingsColumn(const Subject& subject, const JobOverview& overview)
{
    const Advice& advice = *subject.advice;
    std::vector<Cause> caveats;
    for (const Finding& caveat : overview.findings->caveats)
        caveats.push_back({caveat});
    Html found =
        cardsOfCauses(advice, advice.causes) + remark(remarksOnAdvice(advice)) + cardsOfCauses(advice, caveats);
    if (found.empty())
        found = remark("This capture holds nothing that Ringfire can check.");
    Html column = heading(findingsCaption(subject)) + found;
    if (!advice.sites.empty()) {
        Table sites = idleSiteTable(subject.advice);
        sites.columns[0].title = "Kind";
        column += disclosure({"Where the GPU is idle", formatCount(advice.sites.size(), "place")},
                             tableHtml(sites, subject.rules(), kAdviseListsAll));
    }
    Html unchecked;
    for (const std::string& line : advice.describeUnchecked())
        unchecked += remark(line);
    if (!unchecked.empty())
        column += disclosure({"What this capture cannot show"}, unchecked);
    return column;
}

Html rankBarsBlock(const Subject& subject, const RankParts& parts)
{
    constexpr std::size_t kMostBars = 12;
    if (parts.ranks.size() < 2 || !parts.of({}))
        return {};
    const auto standsOut = [&](std::size_t rank) { return subject.standsOut(rank); };
    const RowIndices ranks = keepRows(rowsWhere(parts.ranks.size(), {}), kMostBars, standsOut);
    Html bars;
    for (const std::size_t rank : ranks) {
        const Rank& own = subject.job->capture->ranks[rank];
        const bool isLate = std::ranges::count(subject.job->skew.stragglers, rank, &Straggler::rank) > 0;
        bars += element("span", isLate ? "strong warning" : "", elideMiddle(own.label(), 24),
                        {{"title", labelInMesh(own) + (isLate ? " is a straggler" : "")}});
        bars += parts.ranks[rank] ? barOfParts(timePartsOf(*parts.ranks[rank], parts.onGpus))
                                  : element("span", "dim", "unknown");
    }
    return heading({parts.onGpus ? "Each rank's GPU" : "Each rank"}) + element("div", "ranks", bars)
        + omittedRows(ranks.size(), parts.ranks.size(), "rank", "Stragglers are listed before any other.");
}

Html timeColumn(const Subject& subject, const JobOverview& overview, const Progress& progress)
{
    Html column;
    if (const auto own = overview.period ? overview.parts.of(overview.filter.rank) : std::nullopt) {
        const TimeParts parts = timePartsOf(*own, overview.parts.onGpus);
        column += heading(partsCaption(overview, *own)) + barOfParts(parts) + legendOfParts(parts);
    }
    column += rankBarsBlock(subject, overview.parts);
    const Scene& scene = *subject.scene;
    const Totals totals = overviewTotals(scene, overview, progress);
    if (domainsSayAnything(scene, overview, totals)) {
        const Html table =
            tableHtml(domainShareTable(subject.scene, totals), subject.rules(), "ringfire-cli summary lists them all.");
        column += heading(domainsCaption(scene, overview)) + element("div", "domains", table);
    }
    return column + elementIfAny("p", "small dim", remarksOnDomains(scene, overview, totals));
}

} // namespace

Html overviewSection(const Subject& subject, const Peaks& peaks, const Progress& progress)
{
    JobOverview overview = overviewOf(subject.job, subject.filter(), progress);
    std::ranges::move(peakFiguresOf(*subject.job->capture, subject.filter(), peaks, progress),
                      std::back_inserter(overview.figures));
    const Html columns = element("div", {}, findingsColumn(subject, overview))
        + elementIfAny("div", {}, timeColumn(subject, overview, progress));
    return element("p", "headline", overviewHeadline(overview, subject.advice.get())) + figureRow(overview.figures)
        + pathBlock(subject) + element("div", "columns", columns);
}

} // namespace ringfire::page
