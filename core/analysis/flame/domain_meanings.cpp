#include "core/analysis/flame/domain_meanings.h"

#include <algorithm>
#include <array>

namespace ringfire {

std::string_view meaningOfDomain(std::string_view domain)
{
    struct Meaning {
        std::string_view domain, words;
    };
    static constexpr auto kMeanings = std::to_array<Meaning>({
        {"NET", "communication between ranks"},
        {"NET_SETUP", "setting up process groups and communicators"},
        {"FSDP", "the work of sharding, by FSDP or ZeRO, apart from its collectives"},
        {"EMBEDDING", "embedding tables and lookups in them"},
        {"ACTIVATION", "the forward pass"},
        {"PARAMETER", "creating and loading the model's weights"},
        {"BACKWARD", "the backward pass"},
        {"RECOMPUTE", "forward work that activation checkpointing runs again"},
        {"OPTIMIZER", "the optimizer's step and its state"},
        {"COMPILE", "compiling, by torch.compile"},
        {"DATA", "loading and preparing batches"},
        {"MEMCPY", "copies between host and device memory, or within either"},
        {"SYNC", "a thread waiting for the GPU"},
        {"STATS", "computing metrics"},
        {"CHECKPOINT", "saving the model or the optimizer's state"},
        {"GC", "Python's garbage collector"},
        {"GEMM", "matrix products"},
        {"ATTENTION", "attention kernels"},
        {"CONV", "convolutions"},
        {"NORM", "normalisation layers"},
        {"ELEMENTWISE", "kernels that work element by element"},
        {"REDUCE", "reductions, such as sums"},
        {"MOE", "the routing and experts of a mixture of experts"},
        {"QUANTISE", "converting to and from low precision"},
        {"UNKNOWN", "stacks that no rule matches"},
    });
    const auto* found = std::ranges::find(kMeanings, domain, &Meaning::domain);
    return found == kMeanings.end() ? std::string_view() : found->words;
}

} // namespace ringfire
