#pragma once

#include "core/base/progress.h"
#include "core/model/recording.h"
#include "core/model/run.h"

namespace ringfire {

/// The time of one algorithm and protocol at one size. That of repeats is their median, and its spread holds them all.
struct TunedTime {
    Tuning tuning;
    Timing time;
};

struct TunedSize {
    Bytes bytes = 0;
    std::optional<Timing> own; ///< with NCCL's own choice
    std::vector<TunedTime> forced; ///< the fastest first
    std::size_t winners = 0; ///< how many of those beat NCCL's own choice by more than noise

    /// The share of its own time that the fastest forced choice saves NCCL. It may be negative.
    [[nodiscard]] std::optional<double> gain() const;
};

/// The sizes of one collective, type and way of launching, on one number of ranks and nodes.
struct TunedSeries {
    const RecordedRun* run = nullptr; ///< one of theirs
    const RecordedRow* row = nullptr;
    std::vector<TunedSize> sizes; ///< rising; each has a forced time
};

/// Which algorithm and protocol is fastest where. The series point into the recording.
struct TuningSurvey {
    std::shared_ptr<const Recording> recording;
    double thresholdPercent = 0;
    std::vector<TunedSeries> series; ///< none unless two choices were measured at some size
    std::vector<std::string> notes;

    /// The sizes that have a winner.
    [[nodiscard]] std::size_t wins() const;
};

/// A win saves more than the threshold, and lies below the spread of NCCL's own choice.
TuningSurvey surveyTuning(std::shared_ptr<const Recording> recording, double thresholdPercent,
                          const Progress& progress);

/// The runs with NCCL's own choice, in which each size that has a winner takes the winner's time.
Recording withWinners(const TuningSurvey& survey);

/// In NCCL's spelling. A list, such as ^LL128, stays as it is.
Tuning tuningOf(const RecordedRun& run);
/// Gives runs that may hide their settings the choice that their files' names spell, if the recording then has
/// several, and notes that.
void inferTuningFromNames(Recording& recording);

/// As NCCL spells them.
constexpr std::array<std::string_view, 7> kNcclAlgorithms{"Tree",     "Ring", "CollNetDirect", "CollNetChain", "NVLS",
                                                          "NVLSTree", "PAT"};
constexpr std::array<std::string_view, 3> kNcclProtocols{"LL", "LL128", "Simple"};

} // namespace ringfire
