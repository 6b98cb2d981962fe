#pragma once

#include "core/base/progress.h"
#include "core/model/capture.h"

namespace ringfire {

/// Something that the profiler recorded beside an event: its shapes, its grid.
struct Argument {
    std::string key;
    std::string value;
    bool operator==(const Argument&) const = default;
};

/// Gives the arguments of a rank's events on demand, so that they need not be held in memory. Safe on any thread.
class ArgumentSource {
public:
    virtual ~ArgumentSource() = default;
    /// Those of the event at `place`, whose frame is `frame`. Throws an Error if they can no longer be had.
    [[nodiscard]] virtual std::vector<Argument> read(const Rank& rank, EventPlace place, const Frame& frame,
                                                     Progress& progress) const = 0;
    /// The same for a run of rows from `first` on, one for each of `frames`.
    [[nodiscard]] virtual std::vector<std::vector<Argument>>
    readRows(const Rank& rank, EventPlace first, std::span<const Frame> frames, Progress& progress) const
    {
        std::vector<std::vector<Argument>> lists;
        for (EventPlace place = first; lists.size() < frames.size(); ++place.row)
            lists.push_back(read(rank, place, frames[lists.size()], progress));
        return lists;
    }
    /// False for a key that was left out, so that its absence says nothing about an event.
    [[nodiscard]] virtual bool keeps(std::string_view) const { return true; }
};

} // namespace ringfire
