#pragma once

#include "core/model/arguments.h"

#include <map>

// The arguments that a rank itself holds, under Kineto's names and in its spelling.

namespace ringfire {

/// An argument that is no collective's. Empty if the event lacks it, and nothing if only the file can tell.
std::optional<std::string> heldArgumentOf(const Rank& rank, EventPlace place, std::string_view key);

/// Whether the profiler writes a collective's arguments beside an event of this frame.
bool carriesCallArguments(const Frame& frame);

/// Finds the collective that a record_param_comms or a kernel belongs to. The rank must outlive it.
class CallArgumentIndex {
public:
    explicit CallArgumentIndex(const Rank& rank);

    /// For an event that carries a call's arguments. There are none unless it belongs to exactly one call, so a kernel
    /// that several calls share has none. Those for which the model has a figure of its own are left out.
    [[nodiscard]] std::vector<Argument> argumentsAt(EventPlace place) const;

private:
    [[nodiscard]] const Collective* callAt(EventPlace place) const;

    const Rank& m_rank;
    std::map<EventPlace, const Collective*> m_calls; ///< by their operators and their work; null where those are shared
};

/// Gives all of them. They are what a pack keeps.
std::shared_ptr<const ArgumentSource> heldArguments();

} // namespace ringfire
