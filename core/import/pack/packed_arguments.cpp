#include "core/import/pack/packed_arguments.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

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
    list.add("kernel_flop", args.statedFlops);
}

void addCallArgs(const RankCollectives& table, const Collective& call, ArgumentList& list)
{
    const ProcessGroup& group = table.groups[call.group];
    list.add("Collective name", table.text[call.recordedName]);
    list.add("dtype", table.text[call.dtype]);
    list.add("In msg nelems", call.elementsIn);
    list.add("Out msg nelems", call.elementsOut);
    list.add("Group size", call.groupSize);
    list.add("Process Group Name", group.name);
    list.add("Process Group Description", group.description);
}

class PackedArguments final : public ArgumentSource {
public:
    [[nodiscard]] std::vector<Argument> read(const Rank& rank, EventPlace place, const Frame&, Progress&) const override
    {
        ArgumentList list;
        addEventArgs(rank, place, list);
        const auto isOwn = [place](const Collective& call) { return call.call == place || call.work == place; };
        if (const auto call = std::ranges::find_if(rank.collectives.calls, isOwn); call != rank.collectives.calls.end())
            addCallArgs(rank.collectives, *call, list);
        return list.take();
    }
};

} // namespace

std::shared_ptr<const ArgumentSource> packedArguments()
{
    static const auto kArguments = std::make_shared<const PackedArguments>();
    return kArguments;
}

} // namespace ringfire
