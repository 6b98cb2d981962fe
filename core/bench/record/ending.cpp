#include "core/bench/record/ending.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace ringfire::bench {
namespace {

using How = RankEnding::How;

/// "rank 2", "ranks 2 (n1), 5 (n2)".
std::string nameRanks(const std::vector<RankFate>& fates, const std::vector<std::size_t>& ranks)
{
    constexpr std::size_t kMostNamed = 8;
    std::vector<std::string> numbers;
    for (std::size_t i = 0; i < std::min(ranks.size(), kMostNamed); ++i)
        numbers.push_back(fates[ranks[i]].label.empty() ? std::to_string(ranks[i]) : fates[ranks[i]].label);
    return fmt::format("rank{} {}{}", ranks.size() > 1 ? "s" : "", join(numbers, ", "),
                       ranks.size() > kMostNamed ? fmt::format(" and {} more", ranks.size() - kMostNamed) : "");
}

std::vector<std::size_t> ranksWhere(const std::vector<RankFate>& ranks, auto holds)
{
    std::vector<std::size_t> found;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        if (holds(ranks[rank]))
            found.push_back(rank);
    }
    return found;
}

std::string furthestBehind(const std::vector<RankFate>& ranks)
{
    const auto least = std::ranges::min(ranks, {}, [](const RankFate& fate) { return fate.ending->progress; });
    const auto behind =
        ranksWhere(ranks, [&](const RankFate& fate) { return fate.ending->progress == least.ending->progress; });
    if (behind.size() == ranks.size())
        return ". All ranks had reached the same point";
    return fmt::format(". Furthest behind: {}{}", nameRanks(ranks, behind),
                       least.ending->how == How::Followed ? ", in " + least.ending->message : "");
}

} // namespace

std::string labelOfRank(int rank, const RunDevice& device)
{
    if (device.host.empty())
        return std::to_string(rank);
    const std::string gpu = device.gpu ? fmt::format(", GPU {} at {}", *device.gpu, device.busId) : "";
    return printable(fmt::format("{} ({}{})", rank, device.host, gpu));
}

std::string nameOfRank(int rank, const RunDevice& device)
{
    return "rank " + labelOfRank(rank, device);
}

std::string RankEnding::write() const
{
    return fmt::format("{} {} {} {} {}", static_cast<int>(how), when, progress.first, progress.second, message);
}

RankEnding RankEnding::parse(const std::string& text)
{
    RankEnding ending;
    std::istringstream words(text);
    int how = 0;
    words >> how >> ending.when >> ending.progress.first >> ending.progress.second >> std::ws;
    std::getline(words, ending.message, '\0');
    ending.how = static_cast<How>(how);
    return ending;
}

std::pair<Outcome, std::string> diagnose(const std::vector<RankFate>& ranks)
{
    auto witnesses = ranksWhere(ranks, [](const RankFate& fate) {
        return fate.ending && fate.ending->how != How::Done && fate.ending->how != How::Followed;
    });
    std::ranges::sort(witnesses, {}, [&](std::size_t rank) { return std::pair(ranks[rank].ending->when, rank); });
    const RankEnding* first = witnesses.empty() ? nullptr : &*ranks[witnesses[0]].ending;
    const std::string report = first ? fmt::format("{} {} {}", nameRanks(ranks, {witnesses[0]}),
                                                   first->how == How::Failed ? "failed:" : "was", first->message)
                                     : "";

    if (const auto unfit =
            ranksWhere(ranks, [](const RankFate& fate) { return fate.ending && fate.ending->isAtStart(); });
        !unfit.empty())
        return {Outcome::Failed,
                fmt::format("{} cannot start{}: {}", nameRanks(ranks, unfit), unfit.size() > 1 ? ". On the first" : "",
                            ranks[unfit[0]].ending->message)};

    const auto dead = ranksWhere(ranks, [](const RankFate& fate) { return !fate.ending && !fate.exit.empty(); });
    const auto silent = ranksWhere(ranks, [](const RankFate& fate) { return !fate.ending; });
    if (!dead.empty()) {
        const auto other = std::ranges::find_if(
            ranks, [](const RankFate& fate) { return fate.ending && fate.ending->how == How::Followed; });
        return {Outcome::Failed,
                fmt::format("{} {}{}", nameRanks(ranks, dead), ranks[dead[0]].exit,
                            first                      ? ". Then " + report
                                : other != ranks.end() ? ", during " + other->ending->message
                                                       : "")};
    }
    if (!silent.empty())
        return {Outcome::Failed,
                fmt::format("{} did not answer, and may be hung, dead or never started{}", nameRanks(ranks, silent),
                            first ? ". Meanwhile " + report : "")};
    if (!first)
        return {Outcome::Done, {}};
    if (first->how == How::Stuck)
        return {Outcome::Failed, report + (ranks.size() > 1 ? furthestBehind(ranks) : "")};
    return {first->how == How::Signalled ? Outcome::Stopped : Outcome::Failed, report};
}

} // namespace ringfire::bench
