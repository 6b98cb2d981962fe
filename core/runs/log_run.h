#pragma once

#include "core/runs/inference.h"
#include "core/runs/run_traits.h"

#include <algorithm>

namespace ringfire {

/// The lines that open a run, in the order they are printed.
enum class LogStage : std::uint8_t { Nothing, Version, Operation, Settings, Devices, Titles, Columns, Rows, Summary };

/// A stretch of nccl-tests' text whose lines come in the order of one run's.
struct LogRun {
    RecordedRun run{.format = kNcclTestsTextFormat, .kindInFile = false, .backend = "nccl", .complete = false};
    LogStage stage = LogStage::Nothing;
    std::string settingsLine;
    std::size_t summaries = 0;
    std::vector<std::string> columns;
    std::optional<bool> graph;
    bool inMillis = false;
    std::map<int, ListedDevice> devices; ///< by rank, the first line of each
    std::optional<TableClues> clues;
    std::vector<bool> isConsistent; ///< by row: its size, time and bandwidth agree
    std::vector<std::size_t> brokenLines;
    bool hasCommas = false; ///< in the figures of a broken line
    std::size_t mixedRows = 0; ///< left out of processes that printed at once

    [[nodiscard]] bool has(std::string_view column) const { return std::ranges::count(columns, column) > 0; }
};

/// Joins the stretches of processes that printed at once, and works out what each run does not state.
std::vector<RecordedRun> finishLogRuns(std::vector<LogRun> stretches, const KindHints& hints);

} // namespace ringfire
