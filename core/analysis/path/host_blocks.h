#pragma once

#include "core/analysis/path/call_roles.h"
#include "core/rules/verdicts.h"

// The calls in which a thread stops for the GPU, and the host's work that is a cause of its own.

namespace ringfire {

constexpr std::string_view kDataDomain = "DATA";
constexpr std::string_view kCheckpointDomain = "CHECKPOINT";
constexpr std::string_view kCollectorDomain = "GC";
constexpr std::string_view kCompileDomain = "COMPILE";

/// By node: whether it is in one of those domains, or beneath a stack that is.
std::vector<bool> nodesInHostWork(const CallTree& tree, const Verdicts& verdicts);

enum class BlockKind : std::uint8_t { Sync, PageableCopy };
constexpr std::array<std::string_view, 2> kBlockKindNames{"sync", "pageable-copy"};

struct HostBlock {
    BlockKind kind{};
    NodeId site{}; ///< the operator that the user called, such as aten::item, or else the call itself
};

/// Nothing unless the node is a call that waits for the GPU. Freeing memory does, and is the allocator's concern.
std::optional<HostBlock> hostBlockAt(const Capture& capture, NodeId call, CallRole role);

} // namespace ringfire
