#include "core/runs/tuning/tuner_file.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

/// By kNcclAlgorithms.
constexpr std::array<std::string_view, 7> kTunerAlgorithms{
    "tree", "ring", "collnet_direct", "collnet_chain", "nvls", "nvls_tree", "pat"};

/// The tuner takes any other collective for an all-reduce, and any other name for Ring or Simple.
bool tunerKnows(CollectiveKind kind, const Tuning& tuning)
{
    using enum CollectiveKind;
    return std::ranges::count(std::array{AllReduce, AllGather, ReduceScatter, Broadcast, Reduce}, kind) > 0
        && std::ranges::count(kNcclAlgorithms, tuning.algorithm) > 0
        && std::ranges::count(kNcclProtocols, tuning.protocol) > 0;
}

/// A rule knows no type and no way of launching, so its choice must be known to cost none of them more than noise.
std::optional<Tuning> commonWinner(CollectiveKind kind, const std::vector<const TunedSize*>& series,
                                   double thresholdPercent)
{
    const auto isHarmless = [&](const Tuning& tuning) {
        return std::ranges::all_of(series, [&](const TunedSize* size) {
            const auto forced = std::ranges::find(size->forced, tuning, &TunedTime::tuning);
            return size->own && forced != size->forced.end()
                && forced->time.nanos <= size->own->nanos * (1 + thresholdPercent / 100);
        });
    };
    for (const TunedSize* size : series) {
        for (std::size_t place = 0; place < size->winners; ++place) {
            const Tuning& tuning = size->forced[place].tuning;
            if (tunerKnows(kind, tuning) && isHarmless(tuning))
                return tuning;
        }
    }
    return std::nullopt;
}

/// The last size that belongs to the lower of two.
Bytes borderBetween(Bytes lower, Bytes upper)
{
    const auto middle = static_cast<Bytes>(std::sqrt(static_cast<double>(lower) * static_cast<double>(upper)));
    return std::clamp(middle, lower, upper - 1);
}

} // namespace

TunerFile tunerFileOf(const TuningSurvey& survey)
{
    std::map<std::tuple<CollectiveKind, int, std::optional<int>>, std::map<Bytes, std::vector<const TunedSize*>>>
        scopes;
    for (const TunedSeries& series : survey.series) {
        for (const TunedSize& size : series.sizes)
            scopes[{*series.run->kind, *series.run->ranks, series.run->nodes}][size.bytes].push_back(&size);
    }
    TunerFile file;
    for (const auto& [scope, sizes] : scopes) {
        const auto& [kind, ranks, nodes] = scope;
        const std::size_t first = file.rules.size();
        for (auto size = sizes.begin(); size != sizes.end(); ++size) {
            const Bytes bytes = size->first;
            const std::optional<Tuning> winner = commonWinner(kind, size->second, survey.thresholdPercent);
            if (!winner) {
                file.winsLeftOut += std::ranges::any_of(size->second, &TunedSize::winners) ? 1 : 0;
                continue;
            }
            // A benchmark rounds a job's size down to whole chunks.
            const Bytes rounding = hasChunkPerRank(kind) ? Bytes{16} * ranks - 1 : 0;
            const Bytes least =
                size == sizes.begin() ? bytes : std::max(bytes / 2, borderBetween(std::prev(size)->first, bytes)) + 1;
            const Bytes most = std::next(size) == sizes.end()
                ? bytes + rounding
                : std::min(bytes * 2, borderBetween(bytes, std::next(size)->first));
            if (file.rules.size() > first && file.rules.back().tuning == *winner && file.rules.back().most + 1 == least)
                file.rules.back().most = most;
            else
                file.rules.push_back({kind, least, most, *winner, nodes, ranks});
        }
    }
    return file;
}

std::string TunerFile::text() const
{
    // The tuner reads at most 255 characters of a line.
    std::string text =
        fmt::format("# For NCCL's example tuner, as NCCL_TUNER_CONFIG_FILE. Written by Ringfire.\n# {}\n"
                    "# 0 channels leaves their number to NCCL.\n"
                    "# collective,min_bytes,max_bytes,algorithm,protocol,channels,nNodes,nRanks,numPipeOps,regBuff\n",
                    kTunerChannelWarning);
    for (const TunerRule& rule : rules) {
        const auto algorithm = std::ranges::find(kNcclAlgorithms, rule.tuning.algorithm) - kNcclAlgorithms.begin();
        text += fmt::format("{},{},{},{},{},0,{},{},-1,-1\n", replaceAll(collectiveName(rule.kind), "_", ""),
                            rule.least, rule.most, kTunerAlgorithms[static_cast<std::size_t>(algorithm)],
                            lowerCase(rule.tuning.protocol), rule.nodes.value_or(-1), rule.ranks);
    }
    return text;
}

} // namespace ringfire
