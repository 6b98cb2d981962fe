#include "core/analysis/flame/box_calls.h"

#include "core/model/frame_view.h"

#include <algorithm>
#include <map>

namespace ringfire {
namespace {

/// Finds the nodes of the capture's tree whose frames one box shows.
class BoxNodes {
public:
    BoxNodes(const Scene& scene, BoxId box)
        : m_capture(scene.capture())
        , m_flame(*scene.flame)
        , m_box(box)
        , m_shown(m_capture.frames.size())
    {
    }

    /// A mark for each node.
    std::vector<std::uint8_t> find()
    {
        const CallTree& tree = m_capture.tree;
        const FrameId frame = m_flame.tree().frame(m_box);
        const std::size_t depth = m_flame.depth(m_box);
        std::vector<std::uint8_t> marks(tree.size());
        std::vector<std::uint8_t> seen(tree.size());
        for (std::size_t stack = m_flame.firstStack(m_box); depth > 0 && stack < m_flame.endStack(m_box); ++stack) {
            NodeId node = m_flame.stackNode(stack);
            if (m_flame.options().direction == Direction::BottomUp) {
                marks[toIndex(climb(node, depth).node)] = 1;
                continue;
            }
            for (; seen[toIndex(node)] == 0; node = tree.parent(node)) {
                seen[toIndex(node)] = 1;
                if (tree.frame(node) == frame && climb(node, SIZE_MAX).boxes == depth && !repeatsItsCaller(node))
                    marks[toIndex(node)] = 1;
            }
        }
        return marks;
    }

private:
    struct Climbed {
        NodeId node;
        std::size_t boxes = 0;
    };

    bool hasBox(FrameId frame)
    {
        std::optional<bool>& shown = m_shown[toIndex(frame)];
        if (!shown)
            shown = isShown(m_capture.frames[frame], m_flame.options().frames);
        return *shown;
    }

    /// Goes towards the root until it has come to `most` boxes.
    Climbed climb(NodeId node, std::size_t most)
    {
        Climbed climbed{node};
        FrameId last = kRootFrame;
        for (; node != kRootNode && climbed.boxes < most; node = m_capture.tree.parent(node)) {
            const FrameId frame = m_capture.tree.frame(node);
            if (!hasBox(frame) || (m_flame.options().collapseRecursion && frame == last))
                continue;
            last = frame;
            climbed = {node, climbed.boxes + 1};
        }
        return climbed;
    }

    /// Where recursion is collapsed, only the outermost call counts.
    bool repeatsItsCaller(NodeId node)
    {
        const CallTree& tree = m_capture.tree;
        const Climbed caller = climb(tree.parent(node), 1);
        return m_flame.options().collapseRecursion && caller.boxes > 0 && tree.frame(caller.node) == tree.frame(node);
    }

    const Capture& m_capture;
    const Flame& m_flame;
    BoxId m_box;
    std::vector<std::optional<bool>> m_shown; ///< by frame
};

/// Finds the innermost operator around the launch of some GPU work.
class LaunchingOperators {
public:
    explicit LaunchingOperators(const Capture& capture)
        : m_capture(capture)
    {
    }

    std::optional<EventPlace> of(const Rank& rank, EventPlace work)
    {
        const std::optional<EventPlace> launch = rank.launchOf(work);
        if (!launch)
            return std::nullopt;
        const Track& thread = rank.trackOf(*launch);
        NodeId caller = thread.nodes[launch->row];
        while (caller != kRootNode && !isOperator(caller))
            caller = m_capture.tree.parent(caller);
        if (caller == kRootNode)
            return std::nullopt;
        const auto encloses = [&](std::uint32_t row) {
            return m_capture.tree.frame(thread.nodes[row]) == m_capture.tree.frame(caller)
                && thread.ends[row] > thread.starts[launch->row];
        };
        for (std::uint32_t row = launch->row; row-- > 0;) {
            // An operator may launch thousands of kernels, and none of them is to search past the one before.
            if (&thread == m_thread && row == m_launchRow && encloses(m_operatorRow))
                row = m_operatorRow;
            if (encloses(row)) {
                m_thread = &thread;
                m_launchRow = launch->row;
                m_operatorRow = row;
                return EventPlace{false, launch->track, row};
            }
        }
        return std::nullopt;
    }

private:
    [[nodiscard]] bool isOperator(NodeId node) const
    {
        return ringfire::isOperator(m_capture.frames[m_capture.tree.frame(node)].kind);
    }

    const Capture& m_capture;
    const Track* m_thread = nullptr;
    std::uint32_t m_launchRow = 0;
    std::uint32_t m_operatorRow = 0;
};

CallDetails detailsOfMarked(const Capture& capture, const Filter& filter, const std::vector<std::uint8_t>& marks,
                            const Progress& progress)
{
    CallDetails details;
    const auto add = [](Calls& calls, Nanos duration) {
        ++calls.count;
        calls.time += duration;
    };
    std::map<std::size_t, LaunchingOperators> operatorsByRank;
    StringPool inputsSeen;
    std::map<std::pair<std::string_view, std::string_view>, Calls> byInputs;
    const auto note = [&](const TimedCall& call) {
        LaunchingOperators& operators = operatorsByRank.try_emplace(call.rankIndex, capture).first->second;
        add(details.calls, call.duration);
        details.durations.push_back(call.duration);
        const std::optional<EventPlace> holder = call.place.onGpu ? operators.of(call.rank, call.place) : call.place;
        if (!holder)
            return;
        const auto kept = [&](StringId text) { return inputsSeen[inputsSeen.intern(call.rank.argsPool.text[text])]; };
        if (const EventArgs& args = call.rank.argsOf(*holder); args.shapes != kNoText)
            add(byInputs[{kept(args.shapes), kept(args.types)}], call.duration);
    };
    forEachCall(capture, filter, marks, progress, note);

    std::ranges::sort(details.durations);
    for (const auto& [inputs, calls] : byInputs)
        details.inputs.push_back({std::string(inputs.first), std::string(inputs.second), calls});
    std::ranges::stable_sort(details.inputs, std::greater(), [](const CallInputs& seen) { return seen.calls.time; });
    return details;
}

} // namespace

Calls callsOf(const Scene& scene, BoxId box)
{
    Calls calls;
    if (scene.nodeCalls->empty())
        return calls;
    const std::vector<std::uint8_t> marks = BoxNodes(scene, box).find();
    for (std::size_t node = 0; node < marks.size(); ++node) {
        if (marks[node] != 0) {
            calls.count += (*scene.nodeCalls)[node].count;
            calls.time += (*scene.nodeCalls)[node].time;
        }
    }
    return calls;
}

CallDetails callDetailsOf(const Scene& scene, BoxId box, const Progress& progress)
{
    if (scene.nodeCalls->empty())
        return {};
    return detailsOfMarked(scene.capture(), scene.request.filter, BoxNodes(scene, box).find(), progress);
}

CallDetails callDetailsOf(const Capture& capture, const Filter& filter, NodeId node, const Progress& progress)
{
    std::vector<std::uint8_t> marks(capture.tree.size());
    marks[toIndex(node)] = 1;
    return detailsOfMarked(capture, filter, marks, progress);
}

std::optional<CallInputs> inputsOf(const Capture& capture, const Rank& rank, EventPlace place)
{
    const std::optional<EventPlace> holder = place.onGpu ? LaunchingOperators(capture).of(rank, place) : place;
    if (!holder || rank.argsOf(*holder).shapes == kNoText)
        return std::nullopt;
    const EventArgs& args = rank.argsOf(*holder);
    return CallInputs{std::string(rank.argsPool.text[args.shapes]), std::string(rank.argsPool.text[args.types]), {}};
}

} // namespace ringfire
