#include "core/report/tables/mean_table.h"

#include "core/base/text.h"
#include "core/model/mesh.h"
#include "core/table/table_of.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace ringfire {
namespace {

Table meanColumns(const std::shared_ptr<const CollectiveMeans>& means)
{
    double mostExposed = 0;
    for (const MeanCalls& row : means->rows)
        mostExposed = std::max(mostExposed, row.exposed.number().value_or(0));
    const auto exposedShare = [mostExposed](const MeanCalls& row) {
        return mostExposed > 0 ? row.exposed.number().value_or(0) / mostExposed : 0;
    };
    const std::string scope = "For " + means->describe();
    const std::string scopeLine = '\n' + scope;
    TableOf<MeanCalls> table("means", means->rows, means);
    table.addShown("Calls", Quantity::Number, &MeanCalls::count)
        .words([](const MeanCalls& row) { return meanCountText(row.count); })
        .help(scope);
    table.addShown("Exposed", Quantity::Time, &MeanCalls::exposed).bar(exposedShare).help(kExposedHelp + scopeLine);
    table.addShown("Time", Quantity::Time, &MeanCalls::time).help("On the GPU or on Gloo's thread" + scopeLine);
    table.addShown("Wait", Quantity::Time, &MeanCalls::wait).help(kWaitHelp + scopeLine);
    return table;
}

/// A row of an axis of the mesh goes by that, and its tip lists its groups.
void nameGroupsByAxis(Column& column, const std::shared_ptr<const CollectiveListing>& listing)
{
    column.read = [listing](std::size_t index) {
        const CollectiveRow& row = listing->rows[index];
        const std::string_view axis = meshAxisOf(*row.group);
        return inferredIf(row.groupInferred, textOrUnknown(axis.empty() ? row.group->label() : std::string(axis)));
    };
    column.words = nullptr;
    column.tip = [listing](std::size_t index) {
        constexpr std::size_t kLongest = 300;
        std::set<const ProcessGroup*> groups;
        for (const CallId id : listing->rows[index].calls)
            groups.insert(&groupOf(*listing->job->capture, id));
        std::set<std::string> labels;
        std::ranges::transform(groups, std::inserter(labels, labels.end()), &ProcessGroup::label);
        return elideMiddle(join(std::vector(labels.begin(), labels.end()), ", "), kLongest);
    };
    column.help = "The axis of the mesh, or else the process group";
}

void explainDoubtfulCells(Column& column)
{
    column.tip = [plain = column](std::size_t row) -> std::string {
        if (plain.text(row) == "?")
            return "The trace does not say.";
        if (plain.read(row).certainty == Certainty::Inferred)
            return "Inferred: the call itself does not record it.";
        if (plain.read(row).certainty == Certainty::LowerBound)
            return "At least this much: the trace lacks it for some of the calls.";
        return plain.tip ? plain.tip(row) : "";
    };
}

} // namespace

Table collectiveMeanTable(const std::shared_ptr<const CollectiveListing>& listing,
                          const std::shared_ptr<const CollectiveMeans>& means, bool allColumns)
{
    Table whole = collectiveRowTable(listing);
    for (const Column& column : meanColumns(means).columns)
        whole.column(column.title) = column;
    nameGroupsByAxis(whole.column("Group"), listing);
    std::vector<std::string_view> titles{"Operator", "Group", "Type", "Size",    "Calls",
                                         "Exposed",  "Time",  "Wait", "Bus GB/s"};
    if (hasImbalance(*listing))
        titles.emplace_back("Imbalance");
    if (allColumns)
        titles.insert(titles.end(), {"Alg GB/s", "Median", "p95", "Launch latency", "Ranks", "Backend"});
    Table table = whole.select(titles);
    std::ranges::for_each(table.columns, explainDoubtfulCells);
    table.whenEmpty = "No collective passes the filters.";
    return table;
}

std::string collectiveHeadline(const CollectiveMeans& means)
{
    const MeanCalls& all = means.all;
    if (all.count == 0)
        return "No collective passes the filters.";
    if (!all.exposed.isKnown())
        return fmt::format("On average, a rank calls {} collective{} {}.", meanCountText(all.count),
                           all.count == 1 ? "" : "s", means.within());
    const bool isPartial = all.exposed.certainty == Certainty::LowerBound;
    if (all.exposed.number() == 0 && !isPartial)
        return fmt::format("No communication is exposed {}.", means.within());
    const std::string exposed = formatWeight(std::llround(*all.exposed.number()), Unit::Time);
    if (means.span == Period::Kind::Range)
        return fmt::format("The calls that touch the range, counted whole, are exposed for {}{}.",
                           isPartial ? "at least " : "", exposed);
    return fmt::format("{}{} of communication is exposed {}.", isPartial ? "At least " : "", exposed, means.within());
}

std::string meanCountText(double count)
{
    if (count == std::round(count) || count >= 100)
        return formatCount(std::llround(count));
    return count < 0.01 ? "<0.01" : fmt::format("{:.{}f}", count, count < 1 ? 2 : 1);
}

} // namespace ringfire
