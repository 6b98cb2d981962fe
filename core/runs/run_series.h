#pragma once

#include "core/model/run.h"

namespace ringfire {

/// The rows of one operation, type, variant and way of launching, by rising size.
struct SizeSeries {
    CollectiveKind kind;
    DataType type;
    bool captured;

    struct Point {
        Bytes bytes;
        double nanos;
        /// Bus bandwidth in GB/s or, with one rank, where that is nothing, algorithm bandwidth.
        double bandwidth;
    };
    std::vector<Point> points;
    std::string variant;
};

/// What a row has that is not the default, after a comma each: ", max, Ring/LL, tp, groups of 8".
std::string variantOf(const RunRow& row);

/// A barrier has no size, and so gives no series. Nor does a forced algorithm or protocol.
std::vector<SizeSeries> seriesBySize(const Run& run, bool inPlace);

/// The times of some neighbouring collectives of a batch, over all ranks and communicators.
struct ReplayColumn {
    double replay; ///< where the first of them is: 2.5 is half way through replay 2
    Nanos least;
    Nanos most;
};

/// One column for each collective, or for each of at most `columns` runs of them. Lost ones give none.
std::vector<ReplayColumn> timesAcrossReplays(const Measurement& measurement, int perReplay, std::size_t columns);

} // namespace ringfire
