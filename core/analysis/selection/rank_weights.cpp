#include "core/analysis/selection/rank_weights.h"

#include "core/table/table_of.h"

namespace ringfire {

std::vector<std::optional<Weight>> weightsByRank(const Scene& scene, BoxId box, const Progress& progress)
{
    const Capture& capture = scene.capture();
    std::vector<std::optional<Weight>> byRank(capture.ranks.size());
    Filter filter = scene.request.filter;
    for (std::size_t rank = 0; rank < byRank.size(); ++rank) {
        progress.throwIfCancelled();
        if (!infoOf(scene.request.metric).isRecorded(capture.ranks[rank]))
            continue;
        filter.rank = rank;
        const Weights weights = scene.weightsFor(filter, progress);
        Weight sum = 0;
        for (std::size_t stack = scene.flame->firstStack(box); stack < scene.flame->endStack(box); ++stack)
            sum += weights[toIndex(scene.flame->stackNode(stack))];
        byRank[rank] = sum;
    }
    return byRank;
}

Table rankWeightTable(const Scene& scene, const std::vector<std::optional<Weight>>& weights)
{
    struct Row {
        std::string rank;
        std::optional<Weight> weight;
    };
    std::vector<Row> rows(weights.size());
    Weight most = 0;
    for (std::size_t rank = 0; rank < rows.size(); ++rank) {
        rows[rank] = {scene.capture().ranks[rank].label(), weights[rank]};
        most = std::max(most, weights[rank].value_or(0));
    }
    TableOf<Row> table("ranks", std::move(rows));
    table.addShown("Rank", Quantity::Text, &Row::rank);
    table.addShown(std::string(infoOf(scene.request.metric).title), quantityOf(scene.unit()), &Row::weight)
        .unknown("not recorded")
        .bar([most](const Row& row) {
            return most > 0 ? static_cast<double>(row.weight.value_or(0)) / static_cast<double>(most) : 0.0;
        });
    return table;
}

} // namespace ringfire
