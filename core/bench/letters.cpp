#include "core/bench/letters.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/run_file.h"

#include <fmt/core.h>

#include <utility>

namespace ringfire::bench {

std::string stagePrefix(std::size_t stage)
{
    return fmt::format("stage{}.", stage);
}

std::string beginKey(std::size_t stage)
{
    return stagePrefix(stage) + "begin";
}

std::string stepKey(std::size_t stage, int step)
{
    return fmt::format("{}step{}.", stagePrefix(stage), step);
}

std::string dropKey(std::size_t stage, int group)
{
    return fmt::format("{}drop{}", stagePrefix(stage), group);
}

std::int64_t numberInField(const Fields& fields, std::size_t index)
{
    const auto number = index < fields.size() ? parseInteger<std::int64_t>(fields[index]) : std::nullopt;
    if (!number)
        throw Error("a message between ranks lacks a number");
    return *number;
}

Fields Hello::write() const
{
    return {kHelloLetter, writeRun(run),          planDigest, host.slurmName, host.machine,
            host.network, std::to_string(largest)};
}

Hello Hello::parse(const Fields& letter)
{
    const Bytes largest = numberInField(letter, 6);
    Hello hello{parseRun(letter[1], "its greeting"), letter[2], {{}, letter[3], {}, letter[4], letter[5]}, largest};
    if (hello.run.devices.size() != 1)
        throw Error("its greeting names no device");
    hello.host.name = hello.run.devices[0].host;
    return hello;
}

std::string Start::write() const
{
    Fields fields{firstAddress, isLoopback ? "1" : "0", std::to_string(largest)};
    for (const int host : hosts)
        fields.push_back(std::to_string(host));
    return packFields(fields);
}

Start Start::parse(const std::string& value, int ranks)
{
    const Fields fields = unpackFields(value);
    Start start{{}, numberInField(fields, 1) != 0, fields[0], numberInField(fields, 2)};
    for (std::size_t rank = 0; std::cmp_less(rank, ranks); ++rank)
        start.hosts.push_back(static_cast<int>(numberInField(fields, 3 + rank)));
    return start;
}

} // namespace ringfire::bench
