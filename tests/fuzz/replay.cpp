// Takes each file under FOLDER/TARGET through that target, without libFuzzer: whole, and cut short.

#include "tests/fuzz/targets.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

int main(int argc, char** argv)
try {
    if (argc != 2)
        throw std::runtime_error("Usage: fuzz_replay FOLDER");
    for (const ringfire::fuzz::Target& target : ringfire::fuzz::targets()) {
        for (const auto& seed : std::filesystem::directory_iterator(std::filesystem::path(argv[1]) / target.name)) {
            fmt::print(stderr, "{}\n", seed.path().string());
            std::ifstream file(seed.path(), std::ios::binary);
            if (!file)
                throw std::runtime_error("It cannot be opened.");
            const std::string bytes(std::istreambuf_iterator<char>(file), {});
            target.run(bytes);
            // Small files are cut at every byte.
            constexpr std::size_t kMostCuts = 1000;
            for (std::size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / kMostCuts)
                target.run(bytes.substr(0, size));
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
