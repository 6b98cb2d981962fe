#include "core/analysis/collectives/peer_pairs.h"

#include "core/analysis/collectives/call_alignment.h"
#include "core/model/flight.h"

#include <algorithm>

namespace ringfire {
namespace {

/// The rank at the other end, if the capture has it.
std::optional<std::uint32_t> otherEndOf(const Capture& capture, CallId id)
{
    const GroupRanks& members = groupOf(capture, id).ranks;
    const std::optional<int> own = capture.ranks[id.rank].number;
    const std::optional<int> peer = callOf(capture, id).peer;
    if (members.size() == 2 && (members[0] == own || members[1] == own))
        return indexOfRank(capture, members[0] == own ? members[1] : members[0]);
    if (peer && *peer < std::ssize(members))
        return indexOfRank(capture, members[*peer]);
    return std::nullopt;
}

/// What one rank sends to another in one group and step.
struct Channel {
    std::string_view group;
    std::uint32_t sender, receiver;
    std::optional<std::int64_t> step;
    auto operator<=>(const Channel&) const = default;
};

struct ChannelRows {
    std::vector<std::uint32_t> sends, receives;
};

void pairChannel(const Capture& capture, const Channel& channel, ChannelRows rows, Matching& out)
{
    const RankCalls sends(channel.sender, std::move(rows.sends));
    const RankCalls receives(channel.receiver, std::move(rows.receives));
    // A step holds whole exchanges. A recording without steps may begin between a send and its receive.
    std::optional<CallAlignment> alignment = CallAlignment();
    if (!channel.step || sends.second.size() != receives.second.size())
        alignment = alignKnownPeers(capture, sends, receives);
    for (std::ptrdiff_t i = 0; alignment && i < std::ssize(receives.second); ++i) {
        const std::ptrdiff_t sent = i + alignment->shift;
        if (sent < 0 || sent >= std::ssize(sends.second))
            continue;
        const CallId send{channel.sender, sends.second[sent]};
        const CallId receive{channel.receiver, receives.second[i]};
        if (!callsAgree(capture, send, receive))
            return;
        out.matches.push_back({{std::min(send, receive), std::max(send, receive)}});
    }
}

} // namespace

void pairSendsWithReceives(const Capture& capture, const Progress& progress, Matching& out)
{
    std::map<Channel, ChannelRows> channels;
    for (std::uint32_t rank = 0; rank < capture.ranks.size(); ++rank) {
        for (CallId id{rank, 0}; id.index < capture.ranks[rank].collectives.calls.size(); ++id.index) {
            progress.throwIfCancelled(id.index);
            const Collective& call = callOf(capture, id);
            // Dumps have a diagnosis of their own.
            if (call.kind != CollectiveKind::SendRecv || call.role == PeerRole::None || isFromDump(call))
                continue;
            const std::optional<std::uint32_t> other = otherEndOf(capture, id);
            if (!other || *other == rank)
                continue;
            const std::string_view group = groupOf(capture, id).key;
            const std::optional<std::int64_t> step = capture.ranks[rank].hasProfilerSteps() ? call.step : std::nullopt;
            if (call.role == PeerRole::Send)
                channels[{group, rank, *other, step}].sends.push_back(id.index);
            else
                channels[{group, *other, rank, step}].receives.push_back(id.index);
        }
    }
    for (auto& [channel, rows] : channels) {
        progress.throwIfCancelled();
        if (!rows.sends.empty() && !rows.receives.empty())
            pairChannel(capture, channel, std::move(rows), out);
    }
}

} // namespace ringfire
