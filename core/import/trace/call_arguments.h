#pragma once

#include "core/model/collectives.h"

#include <functional>

namespace ringfire {

/// What the "args" of one event say about its collective. Text that they lack is empty.
struct CallArguments {
    std::optional<std::int64_t> elementsIn, elementsOut, sequence;
    std::optional<int> groupSize, peer;
    std::optional<float> imbalance;
    std::uint32_t inputTensors = 0;
    std::string_view dtype, recordedName, groupName, groupDescription, groupRanks;
};

/// `text` starts at the object and may run on past it. `keep` turns the inside of a JSON string into a
/// view that outlasts the text. A value that makes no sense is unknown.
CallArguments readCallArguments(std::string_view text, const CollectiveWord& word,
                                const std::function<std::string_view(std::string_view)>& keep);

/// Reads "[0, 2, 4]". Empty unless it lists all of `size` ranks: the profiler cuts long lists short.
GroupRanks readGroupRanks(std::string_view list, std::optional<int> size);

} // namespace ringfire
