#include "core/load/rank_names.h"

#include <re2/re2.h>

namespace ringfire {

namespace {

/// Of the numbers that a name calls a rank or a worker, the likeliest to be the rank in the whole job. A worker may be
/// a machine, and a rank may count within a machine or along one side of a mesh.
std::optional<int> likeliestRankIn(const std::string& name)
{
    static const RE2 kOtherRank(R"((?i)(^|[^a-z])(?:local|node|lora|[cdept]p)[-_. ]rank)", RE2::Latin1);
    static const RE2 kRank(R"((?i)(?:^|[^a-z])rank[-_=. ]?(\d{1,6})(?:\D|$))", RE2::Latin1);
    static const RE2 kWorker(R"((?i)(?:^|[^a-z])worker[-_=. ]?(\d{1,6})(?:\D|$))", RE2::Latin1);
    std::string withoutOtherRanks = name;
    RE2::GlobalReplace(&withoutOtherRanks, kOtherRank, R"(\1other)");
    int rank = 0;
    const bool found = RE2::PartialMatch(withoutOtherRanks, kRank, &rank) || RE2::PartialMatch(name, kRank, &rank)
        || RE2::PartialMatch(name, kWorker, &rank);
    return found ? std::optional(rank) : std::nullopt;
}

} // namespace

std::optional<int> rankInName(const std::filesystem::path& path)
{
    static const RE2 kFolderOfRank(R"((?i)rank[-_=. ]?\d+)", RE2::Latin1);
    const std::string file = path.filename().string();
    const std::string folder = path.parent_path().filename().string();
    // The name of any other folder may be that of an experiment, such as lora_rank16.
    if (RE2::FullMatch(folder, kFolderOfRank))
        return likeliestRankIn(file + '/' + folder);
    const std::optional<int> rank = likeliestRankIn(file);
    return rank ? rank : likeliestRankIn(folder);
}

std::optional<int> numberInName(const std::filesystem::path& path)
{
    static const RE2 kTrailing(
        R"((?i)^(?:(?:trace|profile|snapshot|memory|memory[-_]snapshot|gpu|r)[-_.]?)?(\d{1,4})\.[a-z.]+$)",
        RE2::Latin1);
    int rank = 0;
    return RE2::PartialMatch(path.filename().string(), kTrailing, &rank) ? std::optional(rank) : std::nullopt;
}

std::optional<int> numberInDumpName(const std::filesystem::path& path)
{
    static const RE2 kOnlyNumber(R"(\D*(\d{1,6})\D*)", RE2::Latin1);
    if (const std::optional<int> named = rankInName(path))
        return named;
    int rank = 0;
    return RE2::FullMatch(path.filename().string(), kOnlyNumber, &rank) ? std::optional(rank) : std::nullopt;
}

} // namespace ringfire
