#pragma once

#include "core/runs/formats.h"

namespace ringfire {

/// What the row of an nccl-tests table with the highest bandwidth gives away.
struct TableClues {
    Bytes bytes = 0;
    Bytes count = 0;
    std::string dtype;
    double nanos = 0;
    double busBandwidth = 0; ///< as printed
    bool rooted = false;
    bool reduces = false;
    bool blankReduction = false; ///< the column is there, and empty
    bool noReduction = false; ///< the column is not there
    bool checked = false;
    std::optional<bool> checkedInPlace;
};

/// One line of a log's list of devices.
struct ListedDevice {
    RecordedDevice device;
    std::string group;
};

/// Sets the ranks, nodes, groups and devices of a run, as far as a list tells them that someone may have shortened.
/// Each line stands for `ranksEach` ranks.
void placeRun(RecordedRun& run, const std::vector<ListedDevice>& listed, int ranksEach = 1);

/// Fills in the kind and the ranks that a log does not state, if the clues leave one answer, and notes how. Ranks that
/// the figures show to be too few are dropped first.
void inferRun(RecordedRun& run, const std::optional<TableClues>& clues, const KindHints& hints);

} // namespace ringfire
