// Takes each file under FOLDER/TARGET through that target, without libFuzzer.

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
            target.run(std::string(std::istreambuf_iterator<char>(file), {}));
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
