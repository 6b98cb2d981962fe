// What libFuzzer calls. It passes over arguments that start with two hyphens, so --target=NAME is ours.

#include "tests/fuzz/targets.h"

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>

namespace {
const ringfire::fuzz::Target* chosenTarget = nullptr;
} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv)
{
    for (const ringfire::fuzz::Target& target : ringfire::fuzz::targets()) {
        for (const char* argument : std::span(*argv, *argc)) {
            if (argument == fmt::format("--target={}", target.name))
                chosenTarget = &target;
        }
    }
    if (chosenTarget)
        return 0;
    for (const ringfire::fuzz::Target& target : ringfire::fuzz::targets())
        fmt::print(stderr, "--target={}\n", target.name);
    fmt::print(stderr, "Give one of these.\n");
    std::exit(2);
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    chosenTarget->run({reinterpret_cast<const char*>(data), size});
    return 0;
}
