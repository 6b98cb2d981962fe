#include "core/analysis/flame/restack.h"

#include "core/analysis/collectives/collective_match.h"
#include "core/analysis/flame/module_stacks.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

namespace ringfire {
namespace {

/// How long each of some rows of a track waited.
using WaitsByRow = std::map<std::uint32_t, Nanos>;

/// The first and the last new row of an event. They differ if it was cut in two.
struct Pieces {
    std::uint32_t first = 0, last = 0;
};

/// Points a rank's launches and edges at the new rows of one track.
void followRows(Rank& rank, bool onGpu, std::uint32_t track, const std::vector<Pieces>& pieces)
{
    const auto isOnTrack = [&](EventPlace place) { return place.onGpu == onGpu && place.track == track; };
    for (Edge& edge : rank.edges) {
        if (isOnTrack(edge.from))
            edge.from.row = pieces[edge.from.row].last;
        if (isOnTrack(edge.to))
            edge.to.row = pieces[edge.to.row].first;
    }
    if (onGpu)
        return;
    for (GpuTrack& stream : rank.streams) {
        for (std::size_t row = 0; row < stream.launchRows.size(); ++row) {
            if (stream.launchThreads[row] == track)
                stream.launchRows[row] = pieces[stream.launchRows[row]].first;
        }
    }
}

class Restacker {
public:
    Restacker(const Capture& recorded, const Progress& progress)
        : m_recorded(recorded)
        , m_progress(progress)
    {
        m_result.name = recorded.name;
        m_result.worldSize = recorded.worldSize;
        m_result.problems = recorded.problems;
        m_result.log = recorded.log;
        m_result.ranks = recorded.ranks;
        for (std::size_t frame = 1; frame < recorded.frames.size(); ++frame)
            m_result.frames.intern(recorded.frames[toId<FrameId>(frame)]);
        m_result.frames.beginSyntheticFrames();
        // Added in order, every recorded node has its old id until finish().
        for (std::size_t node = 1; node < recorded.tree.size(); ++node)
            m_tree.child(recorded.tree.parent(toId<NodeId>(node)), recorded.tree.frame(toId<NodeId>(node)));
        for (std::size_t node = 0; node < recorded.tree.size(); ++node)
            m_places.push_back(toId<NodeId>(node));
    }

    void addLayers()
    {
        for (Rank& rank : m_result.ranks) {
            const auto move = [&](NodeId& node, std::uint32_t thread, Nanos time) {
                const BackwardLink* link = rank.backwardLinkAt(thread, time);
                if (link && link->backward <= node && node < m_recorded.tree.subtreeEnd(link->backward))
                    node = underLayers(node, *link);
            };
            for (std::uint32_t index = 0; index < rank.threads.size(); ++index) {
                Track& thread = rank.threads[index];
                for (std::size_t row = 0; row < thread.nodes.size(); ++row) {
                    m_progress.throwIfCancelled(row);
                    move(thread.nodes[row], index, thread.starts[row]);
                }
            }
            for (GpuTrack& stream : rank.streams) {
                for (std::size_t row = 0; row < stream.nodes.size(); ++row) {
                    m_progress.throwIfCancelled(row);
                    move(stream.nodes[row], stream.launchThreads[row], stream.launchTimes[row]);
                }
            }
        }
    }

    void addModules()
    {
        ModuleStacks stacks(m_recorded, m_result.frames, m_tree, m_progress);
        for (Rank& rank : m_result.ranks)
            stacks.move(rank);
        m_places = stacks.places();
    }

    void splitWaits()
    {
        const Matching matching = matchCollectives(m_recorded, m_progress);
        for (std::uint32_t index = 0; index < m_result.ranks.size(); ++index) {
            Rank& rank = m_result.ranks[index];
            std::map<std::pair<bool, std::uint32_t>, WaitsByRow> waits;
            for (CallId id{index, 0}; id.index < rank.collectives.calls.size(); ++id.index) {
                // The call of a dump may have a wait, but has no event to cut. An open send holds other events.
                const std::optional<EventPlace> work = callOf(m_recorded, id).work;
                const std::optional<Nanos> wait = matching.waitOf(m_recorded, id);
                // The calls of a batch each have a share of their kernel's wait.
                if (work && wait && !staysOpenOnCaller(callOf(m_recorded, id)))
                    waits[{work->onGpu, work->track}][work->row] += *wait;
            }
            for (const auto& [place, rows] : waits) {
                m_progress.throwIfCancelled();
                const auto [onGpu, track] = place;
                const std::vector<Pieces> pieces =
                    onGpu ? split(rank.streams[track], rows) : split(rank.threads[track], rows);
                followRows(rank, onGpu, track, pieces);
            }
            std::ranges::sort(rank.edges);
        }
    }

    Restacked finish()
    {
        TreeBuilder::Finished finished = m_tree.finish();
        m_result.tree = std::move(finished.tree);
        for (Rank& rank : m_result.ranks) {
            rank.collectives = {}; // their rows have moved
            rank.renumberNodes(finished.newIds);
        }
        for (NodeId& place : m_places)
            place = finished.newIds[toIndex(place)];
        return {std::move(m_result), std::move(m_places)};
    }

private:
    FrameId synthetic(std::string_view name) { return m_result.frames.intern({name, {}}); }

    const std::vector<FrameId>& layersOf(NodeId forward)
    {
        const auto [entry, added] = m_layers.try_emplace(forward);
        if (!added)
            return entry->second;
        std::vector<FrameId> annotations;
        for (const FrameId id : m_recorded.tree.stack(forward)) {
            const Frame frame = m_recorded.frames[id];
            if (!moduleCalledBy(frame).empty())
                entry->second.push_back(synthetic('[' + std::string(moduleCalledBy(frame)) + ']'));
            else if (frame.kind == FrameKind::Annotation && frame.name != kStepFrame)
                annotations.push_back(synthetic('[' + std::string(frame.name) + ']'));
        }
        if (entry->second.empty())
            entry->second = std::move(annotations);
        return entry->second;
    }

    NodeId underLayers(NodeId node, const BackwardLink& link)
    {
        const auto [entry, added] = m_moved.try_emplace({node, link.backward, link.forward});
        if (!added)
            return entry->second;
        const CallTree& tree = m_recorded.tree;
        NodeId moved = tree.parent(link.backward);
        std::vector<FrameId> below;
        for (; node != moved; node = tree.parent(node))
            below.push_back(tree.frame(node));
        for (const FrameId layer : layersOf(link.forward))
            moved = m_tree.child(moved, layer);
        for (const FrameId frame : std::views::reverse(below))
            moved = m_tree.child(moved, frame);
        return entry->second = moved;
    }

    /// Cuts events in two, the wait first. Returns the pieces of each old row.
    std::vector<Pieces> split(auto& track, const WaitsByRow& waits)
    {
        const auto rowCount = static_cast<std::uint32_t>(track.starts.size());
        std::vector<std::uint32_t> sources(rowCount);
        std::iota(sources.begin(), sources.end(), 0);
        for (const auto& [row, wait] : waits)
            sources.push_back(row);
        selectRows(track, sources);
        for (std::uint32_t copy = rowCount; copy < sources.size(); ++copy) {
            const std::uint32_t row = sources[copy];
            const NodeId node = track.nodes[row];
            const Nanos middle = std::min(track.starts[row] + waits.at(row), track.ends[row]);
            track.ends[row] = middle;
            track.nodes[row] = m_tree.child(node, synthetic(kWaitFrame));
            track.starts[copy] = middle;
            track.nodes[copy] = m_tree.child(node, synthetic(kTransferFrame));
        }
        std::vector<std::uint32_t> order(sources.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {},
                          [&](std::uint32_t row) { return std::tuple(track.starts[row], sources[row], row); });
        selectRows(track, order);

        std::vector<Pieces> pieces(rowCount);
        for (std::uint32_t row = 0; row < order.size(); ++row) {
            Pieces& own = pieces[sources[order[row]]];
            if (order[row] < rowCount)
                own.first = row;
            own.last = row;
        }
        return pieces;
    }

    const Capture& m_recorded;
    const Progress& m_progress;
    Capture m_result;
    TreeBuilder m_tree;
    std::vector<NodeId> m_places; ///< by recorded node
    std::map<NodeId, std::vector<FrameId>> m_layers;
    absl::flat_hash_map<std::tuple<NodeId, NodeId, NodeId>, NodeId> m_moved;
};

} // namespace

Restacked restack(const Capture& capture, Restacking restacking, const Progress& progress)
{
    Restacker restacker(capture, progress);
    if (restacking.byModule)
        restacker.addModules();
    else if (restacking.options.backwardByLayer)
        restacker.addLayers();
    if (restacking.options.splitWait)
        restacker.splitWaits();
    return restacker.finish();
}

} // namespace ringfire
