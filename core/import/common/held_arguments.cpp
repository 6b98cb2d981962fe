#include "core/import/common/held_arguments.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

constexpr auto kHeldKeys = std::to_array<std::string_view>(
    {"Input Dims", "Input type", "Input Strides", "Concrete Inputs", "grid", "block", "registers per thread",
     "shared memory", "bytes", "device", "Collective name", "In msg nelems", "Out msg nelems", "dtype", "Group size",
     "Seq", "Process Group Name", "Process Group Description"});

class ArgumentList {
public:
    void add(std::string_view key, std::string_view text)
    {
        if (!text.empty())
            m_arguments.push_back({std::string(key), std::string(text)});
    }
    void add(std::string_view key, std::optional<std::int64_t> number)
    {
        if (number)
            add(key, std::to_string(*number));
    }
    void add(std::string_view key, const std::optional<LaunchShape>& shape)
    {
        if (shape)
            add(key, fmt::format("[{},{},{}]", (*shape)[0], (*shape)[1], (*shape)[2]));
    }
    std::vector<Argument> take() { return std::move(m_arguments); }

private:
    std::vector<Argument> m_arguments;
};

void addEventArgs(const Rank& rank, EventPlace place, ArgumentList& list)
{
    const EventArgs& args = rank.argsOf(place);
    const TextTable& text = rank.argsPool.text;
    list.add("Input Dims", text[args.shapes]);
    list.add("Input type", text[args.types]);
    list.add("Input Strides", text[args.strides]);
    list.add("Concrete Inputs", text[args.concreteInputs]);
    list.add("grid", args.grid);
    list.add("block", args.block);
    list.add("registers per thread", args.registers);
    list.add("shared memory", args.sharedMemory);
    list.add("bytes", args.bytes);
    if (place.onGpu)
        list.add("device", rank.streams[place.track].device);
}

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

class HeldArguments final : public ArgumentSource {
public:
    [[nodiscard]] std::vector<Argument> read(const Rank& rank, EventPlace place, const Frame& frame,
                                             Progress&) const override
    {
        ArgumentList list;
        addEventArgs(rank, place, list);
        std::vector<Argument> arguments = list.take();
        const std::vector<Collective>& calls = rank.collectives.calls;
        const auto isOwn = [&](const Collective& call) {
            return call.call == place || call.work == place
                || (call.call && isOnlyChildOfItsKind(rank, place, *call.call));
        };
        // A kernel that several calls share has the arguments of none.
        if (carriesCallArguments(frame) && std::ranges::count_if(calls, isOwn) == 1)
            std::ranges::move(recordedArgumentsOf(*std::ranges::find_if(calls, isOwn), rank.collectives),
                              std::back_inserter(arguments));
        return arguments;
    }

    [[nodiscard]] bool keeps(std::string_view key) const override { return std::ranges::count(kHeldKeys, key) > 0; }
};

} // namespace

bool carriesCallArguments(const Frame& frame)
{
    const std::optional<CollectiveWord> word = collectiveWordOf(frame);
    return word && (word->layer == CollectiveLayer::Record || word->layer == CollectiveLayer::Kernel);
}

std::vector<Argument> recordedArgumentsOf(const Collective& call, const RankCollectives& table)
{
    if (call.recordedName == kNoText)
        return {};
    const bool hasRecordedSizes = call.parts == 0 && call.kind != CollectiveKind::Barrier;
    ArgumentList list;
    list.add("Collective name", table.text[call.recordedName]);
    if (hasRecordedSizes && call.role != PeerRole::Receive)
        list.add("In msg nelems", call.elementsIn);
    if (hasRecordedSizes && call.role != PeerRole::Send)
        list.add("Out msg nelems", call.elementsOut);
    list.add("dtype", scalarTypeNameOf(table.text[call.dtype]));
    list.add("Group size", call.groupSize);
    list.add("Seq", call.sequence);
    if (!call.groupInferred) {
        list.add("Process Group Name", table.groups[call.group].name);
        list.add("Process Group Description", table.groups[call.group].description);
    }
    return list.take();
}

std::shared_ptr<const ArgumentSource> heldArguments()
{
    static const auto kArguments = std::make_shared<const HeldArguments>();
    return kArguments;
}

} // namespace ringfire
