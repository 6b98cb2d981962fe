#pragma once

#include "core/import/common/held_arguments.h"
#include "core/sql/slices.h"
#include "core/table/cell.h"

#include <map>

namespace ringfire {

/// Answers EXTRACT_ARG: from the model where that holds the argument, and else from the rank's file.
class SliceArguments {
public:
    SliceArguments(const Slices& slices, Progress& progress);

    /// `key` is Perfetto's, such as "args.grid" or "args.Input Dims[0][1]". A list is JSON text.
    Cell valueOf(std::uint32_t id, std::string_view key);

private:
    Cell wholeValueOf(std::uint32_t id, std::string_view name);
    /// Nothing if only the file can tell.
    std::optional<Cell> collectiveValueOf(std::uint32_t id, std::string_view name);
    Cell valueInFile(std::uint32_t id, std::string_view name);
    /// Keeps every argument that has been asked for so far.
    void readRunsFrom(std::uint32_t firstId, bool followsRun);
    [[nodiscard]] std::vector<std::vector<Argument>> readRun(std::uint32_t firstId) const;

    const Slices& m_slices;
    Progress& m_progress;
    std::vector<bool> m_isCollective, m_carriesCallArguments; ///< by frame
    std::map<std::uint32_t, CallArgumentIndex> m_calls; ///< by the index of the rank
    /// By name, and then by the first slice of each run of rows that has been read.
    std::map<std::string, std::map<std::uint32_t, std::vector<Cell>>, std::less<>> m_read;
};

} // namespace ringfire
