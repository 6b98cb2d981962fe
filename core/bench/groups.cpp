#include "core/bench/groups.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace ringfire::bench {
namespace {

/// As in C, and binary after 0b.
std::optional<int> formulaOperand(std::string_view text)
{
    if (text.starts_with("0x") || text.starts_with("0b"))
        return parseInteger<int>(text.substr(2), text[1] == 'x' ? 16 : 2);
    return parseInteger<int>(text, text.starts_with('0') ? 8 : 10);
}

Round groupsByColour(std::size_t ranks, auto colour)
{
    std::map<int, std::vector<int>> byColour;
    for (std::size_t rank = 0; rank < ranks; ++rank)
        byColour[colour(rank)].push_back(static_cast<int>(rank));
    Round groups;
    for (auto& entry : byColour)
        groups.push_back(std::move(entry.second));
    return groups;
}

/// A round-robin tournament. On an odd number of seats, those that add up to the round's number meet, and the one that
/// would meet itself rests or meets the last player.
std::vector<Round> allPairsOf(const Round& players)
{
    const std::size_t seats = players.size() % 2 == 1 ? players.size() : players.size() - 1;
    std::vector<Round> rounds(seats);
    for (std::size_t round = 0; round < seats; ++round) {
        for (std::size_t a = 0; a < seats; ++a) {
            const std::size_t opposite = (round + seats - a) % seats;
            const std::size_t b = opposite == a ? seats : opposite;
            if (b > a && b < players.size())
                std::ranges::merge(players[a], players[b], std::back_inserter(rounds[round].emplace_back()));
        }
    }
    return rounds;
}

} // namespace

int colourOf(std::string_view formula, int rank)
{
    const std::string text = lowerCase(trimmed(formula));
    const auto operandAfter = [&](std::string_view word, char sign) {
        const std::size_t length = text.starts_with(word) ? word.size() : text.starts_with(sign) ? 1 : 0;
        return length > 0 ? formulaOperand(trimmed(std::string_view(text).substr(length))) : std::nullopt;
    };
    if (const auto mask = operandAfter("and", '&'); mask >= 0)
        return rank & *mask;
    if (const auto mask = operandAfter("or", '|'); mask >= 0)
        return rank | *mask;
    if (const auto divisor = operandAfter("mod", '%'); divisor > 0)
        return rank % *divisor;
    if (const auto divisor = operandAfter("div", '/'); divisor > 0)
        return rank / *divisor;
    throw Error(fmt::format("the split is \"{}\", and must be node, rail, pairs, or AND, OR, MOD or DIV with a number",
                            printable(formula)));
}

std::vector<Round> roundsOf(const Plan& plan, const std::vector<int>& hosts)
{
    if (plan.split == Split::Formula)
        return {groupsByColour(hosts.size(),
                               [&](std::size_t rank) { return colourOf(plan.splitFormula, static_cast<int>(rank)); })};
    const Round nodes = groupsByColour(hosts.size(), [&](std::size_t rank) { return hosts[rank]; });
    if (plan.split == Split::Node) {
        if (nodes.size() == hosts.size())
            throw Error("--split node needs a host with several ranks, and each has one");
        return {nodes};
    }
    if (plan.split == Split::Rail) {
        if (nodes.size() == 1)
            throw Error("--split rail needs several hosts, and all ranks are on one");
        std::vector<int> seen(nodes.size());
        return {groupsByColour(hosts.size(),
                               [&](std::size_t rank) { return seen[static_cast<std::size_t>(hosts[rank])]++; })};
    }
    if (hosts.size() == 1)
        throw Error("--split pairs needs at least two ranks");
    return allPairsOf(nodes.size() > 1 ? nodes : groupsByColour(hosts.size(), [](std::size_t rank) {
        return static_cast<int>(rank);
    }));
}

} // namespace ringfire::bench
