#include "core/import/common/held_arguments.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

std::string argumentText(std::optional<std::int64_t> number)
{
    return number ? std::to_string(*number) : "";
}

std::string argumentText(const std::optional<LaunchShape>& shape)
{
    return shape ? fmt::format("[{},{},{}]", (*shape)[0], (*shape)[1], (*shape)[2]) : "";
}

void addIfKnown(std::vector<Argument>& list, std::string_view key, std::string_view text)
{
    if (!text.empty())
        list.push_back({std::string(key), std::string(text)});
}

constexpr auto kEventKeys =
    std::to_array<std::string_view>({"Input Dims", "Input type", "Input Strides", "Concrete Inputs", "grid", "block",
                                     "registers per thread", "shared memory", "bytes", "device"});
constexpr auto kCallKeys =
    std::to_array<std::string_view>({"Collective name", "In msg nelems", "Out msg nelems", "dtype", "Group size", "Seq",
                                     "Process Group Name", "Process Group Description"});

/// The model says "float32" where a collective's record says "Float".
std::string scalarTypeNameOf(std::string_view dtype)
{
    for (const char* spelling : {"Float", "BFloat16", "Half", "Double", "Long", "Int", "Short", "Char", "Byte",
                                 "UInt16", "UInt32", "UInt64", "ComplexHalf", "ComplexFloat", "ComplexDouble"}) {
        if (elementTypeNamed(spelling)->name == dtype)
            return spelling;
    }
    return withCapital(std::string(dtype));
}

/// Whether an event lies directly within an operator, which holds no other of its stack. So the record of a call does.
bool isOnlyChildOfItsKind(const Rank& rank, EventPlace child, EventPlace parent)
{
    if (child.onGpu || child.track != parent.track || child.row <= parent.row)
        return false;
    const Track& thread = rank.threads[child.track];
    const Nanos end = thread.ends[parent.row];
    if (thread.starts[child.row] >= end)
        return false;
    for (std::size_t row = parent.row + 1; row < thread.starts.size() && thread.starts[row] < end; ++row) {
        const bool enclosesIt = row < child.row && thread.ends[row] > thread.starts[child.row];
        if (enclosesIt || (row != child.row && thread.nodes[row] == thread.nodes[child.row]))
            return false;
    }
    return true;
}

std::vector<Argument> recordedArgumentsOf(const Collective& call, const RankCollectives& table)
{
    if (call.recordedName == kNoText)
        return {};
    const bool hasRecordedSizes = call.parts == 0 && call.kind != CollectiveKind::Barrier;
    std::vector<Argument> list;
    addIfKnown(list, "Collective name", table.text[call.recordedName]);
    if (hasRecordedSizes && call.role != PeerRole::Receive)
        addIfKnown(list, "In msg nelems", argumentText(call.elementsIn));
    if (hasRecordedSizes && call.role != PeerRole::Send)
        addIfKnown(list, "Out msg nelems", argumentText(call.elementsOut));
    addIfKnown(list, "dtype", scalarTypeNameOf(table.text[call.dtype]));
    addIfKnown(list, "Group size", argumentText(call.groupSize));
    addIfKnown(list, "Seq", argumentText(call.sequence));
    if (!call.groupInferred) {
        addIfKnown(list, "Process Group Name", table.groups[call.group].name);
        addIfKnown(list, "Process Group Description", table.groups[call.group].description);
    }
    return list;
}

class HeldArguments final : public ArgumentSource {
public:
    [[nodiscard]] std::vector<Argument> read(const Rank& rank, EventPlace place, const Frame& frame,
                                             Progress& progress) const override
    {
        return readRows(rank, place, {&frame, 1}, progress).front();
    }

    [[nodiscard]] std::vector<std::vector<Argument>> readRows(const Rank& rank, EventPlace first,
                                                              std::span<const Frame> frames, Progress&) const override
    {
        std::optional<CallArgumentIndex> calls;
        std::vector<std::vector<Argument>> lists;
        for (EventPlace place = first; lists.size() < frames.size(); ++place.row) {
            const bool isOfCall = carriesCallArguments(frames[lists.size()]);
            std::vector<Argument>& list = lists.emplace_back();
            for (const std::string_view key : kEventKeys)
                addIfKnown(list, key, heldArgumentOf(rank, place, key).value_or(""));
            if (!isOfCall)
                continue;
            if (!calls)
                calls.emplace(rank);
            std::ranges::move(calls->argumentsAt(place), std::back_inserter(list));
        }
        return lists;
    }

    [[nodiscard]] bool keeps(std::string_view key) const override
    {
        return std::ranges::count(kEventKeys, key) > 0 || std::ranges::count(kCallKeys, key) > 0;
    }
};

} // namespace

std::optional<std::string> heldArgumentOf(const Rank& rank, EventPlace place, std::string_view key)
{
    const EventArgs& args = rank.argsOf(place);
    const TextTable& text = rank.argsPool.text;
    if (key == "Input Dims" || key == "Input dims")
        return std::string(text[args.shapes]);
    if (key == "Input type")
        return std::string(text[args.types]);
    if (key == "Input Strides")
        return std::string(text[args.strides]);
    if (key == "Concrete Inputs")
        return std::string(text[args.concreteInputs]);
    if (key == "grid")
        return argumentText(args.grid);
    if (key == "block")
        return argumentText(args.block);
    if (key == "registers per thread")
        return argumentText(args.registers);
    if (key == "shared memory")
        return argumentText(args.sharedMemory);
    if (key == "bytes")
        return argumentText(args.bytes);
    if (key == "device" && place.onGpu)
        return std::to_string(rank.streams[place.track].device);
    return std::nullopt;
}

bool carriesCallArguments(const Frame& frame)
{
    const std::optional<CollectiveWord> word = collectiveWordOf(frame);
    return word && (word->layer == CollectiveLayer::Record || word->layer == CollectiveLayer::Kernel);
}

CallArgumentIndex::CallArgumentIndex(const Rank& rank)
    : m_rank(rank)
{
    const auto add = [this](EventPlace place, const Collective& call) {
        if (const Collective*& owner = m_calls.try_emplace(place, &call).first->second; owner != &call)
            owner = nullptr;
    };
    for (const Collective& call : rank.collectives.calls) {
        if (call.call)
            add(*call.call, call);
        if (call.work)
            add(*call.work, call);
    }
}

const Collective* CallArgumentIndex::callAt(EventPlace place) const
{
    const auto after = m_calls.upper_bound(place);
    if (after == m_calls.begin())
        return nullptr;
    const auto& [nearest, call] = *std::prev(after);
    if (nearest == place || !call)
        return call;
    // Only an operator is named like "c10d.allreduce_". Any other call is its own record, and may hold that of a wait.
    const bool isOperator = call->call == nearest && contains(m_rank.collectives.text[call->op], ".");
    return isOperator && isOnlyChildOfItsKind(m_rank, place, nearest) ? call : nullptr;
}

std::vector<Argument> CallArgumentIndex::argumentsAt(EventPlace place) const
{
    const Collective* call = callAt(place);
    return call ? recordedArgumentsOf(*call, m_rank.collectives) : std::vector<Argument>();
}

std::shared_ptr<const ArgumentSource> heldArguments()
{
    static const auto kArguments = std::make_shared<const HeldArguments>();
    return kArguments;
}

} // namespace ringfire
