#pragma once

#include "core/model/call_tree.h"
#include "core/model/collective_words.h"
#include "core/model/track.h"

namespace ringfire {

enum class Phase : std::uint8_t { Forward, Backward, Optimizer, Other, Unknown };
constexpr std::array<std::string_view, 5> kPhaseNames{"forward", "backward", "optimizer", "other", "unknown"};

/// Stands between the names in Collective::module.
constexpr char kModuleSeparator = '/';

/// The ranks of a process group, in the group's order. Every rank holds its own groups, so those with an even stride,
/// such as the world and the axes of a mesh, take no memory by their size.
class GroupRanks {
public:
    /// 0 to `size` - 1.
    static GroupRanks ofWorld(int size) { return ofStride(0, 1, size); }
    static GroupRanks ofStride(int first, int stride, int size);
    /// `rank` must not be negative.
    void append(int rank);

    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] bool empty() const { return m_size == 0; }
    [[nodiscard]] int operator[](std::size_t place) const;
    /// By how much the ranks rise, if they do so evenly.
    [[nodiscard]] std::optional<int> stride() const
    {
        return m_listed.empty() ? std::optional(m_stride) : std::nullopt;
    }
    /// A rank's number within the group, if it is a member.
    [[nodiscard]] std::optional<std::size_t> placeOf(int rank) const;
    /// The group must not be empty.
    [[nodiscard]] int lowest() const;

private:
    std::size_t m_size = 0;
    int m_first = 0;
    int m_stride = 1;
    std::vector<int> m_listed; ///< empty while the ranks rise by `m_stride`
};

struct ProcessGroup {
    std::string name; ///< PyTorch's, such as "0". Empty for calls that are only known to belong together
    std::string description; ///< "default_pg", "mesh_tp"
    std::string backends; ///< "cpu:gloo,cuda:nccl"
    std::optional<int> size;
    GroupRanks ranks; ///< empty if unknown
    /// Names the same group on each of its ranks. Empty for the calls of which nothing is known.
    std::string key;

    /// "0 (default_pg)". Empty if the group has no name.
    [[nodiscard]] std::string label() const
    {
        return name.empty() || description.empty() ? name : name + " (" + description + ")";
    }
};

/// One logical collective on one rank, however many events it left. Its text is in RankCollectives::text, and
/// kNoText where it is unknown.
struct Collective {
    StringId op = kNoText; ///< the outermost operator or, failing that, the annotation or the kernel
    StringId recordedName = kNoText; ///< its `Collective name`
    std::optional<CollectiveKind> kind;
    PeerRole role = PeerRole::None;
    std::optional<int> peer; ///< of a send or a receive, as a rank of the group

    std::uint32_t group = 0; ///< index into RankCollectives::groups
    std::optional<int> groupSize;
    bool groupInferred = false; ///< the call itself does not name its group
    std::optional<std::int64_t> sequence;

    StringId dtype = kNoText;
    std::optional<std::int64_t> elementsIn, elementsOut;
    std::optional<Bytes> bytesIn, bytesOut;
    std::optional<Bytes> bytes; ///< by the convention of nccl-tests
    bool bytesInferred = false; ///< from one rank's chunk and the size of the group
    /// If a gather or a scatter ran as a call for each rank's chunk, how many were seen. Its whole is then their sum.
    std::uint32_t parts = 0;
    std::optional<float> imbalance; ///< of an all-to-all: its largest split over the mean

    StringId backend = kNoText; ///< "nccl", "rccl", "gloo"
    StringId device = kNoText; ///< "GPU" or "CPU"
    std::optional<int> deviceNumber;

    std::optional<std::int64_t> step;
    Phase phase = Phase::Unknown;
    StringId module = kNoText; ///< from the outermost in

    Nanos called = 0; ///< or, if the call is not in the trace, when it started to run
    std::optional<EventPlace> call; ///< its innermost operator, or the launch of its graph
    std::optional<EventPlace> work; ///< its longest kernel, or the event on Gloo's thread
    std::vector<EventPlace> otherKernels; ///< beside `work`
    NodeId node{}; ///< of the work, or else of the call
    /// On the device or Gloo's thread. Calls that share a kernel share its time evenly.
    std::optional<Nanos> duration;
    TimeRange run; ///< from the start of its first work to the end of its last
    std::optional<Nanos> launchDelay;
};

/// From the counts of elements, once the size of the group is settled.
void setCollectiveBytes(Collective& call, const TextTable& text);

struct RankCollectives {
    TextTable text;
    std::vector<ProcessGroup> groups;
    std::vector<Collective> calls; ///< in the order they were called
};

/// Ties the evaluation of one autograd node to the forward operator that made it.
struct BackwardLink {
    std::uint32_t thread = 0;
    TimeRange range;
    NodeId backward{};
    NodeId forward{};
};

/// The class and number in the frame of a module's call, "Linear_3". Empty for any other frame.
constexpr std::string_view moduleCalledBy(const Frame& frame)
{
    constexpr std::string_view kPrefix = "nn.Module: ";
    return frame.name.starts_with(kPrefix) ? frame.name.substr(kPrefix.size()) : std::string_view();
}

} // namespace ringfire
