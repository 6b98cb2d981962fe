#pragma once

#include "core/base/progress.h"
#include "core/io/input_file.h"
#include "core/model/recording.h"
#include "core/model/run.h"

namespace ringfire {

// A reader for each format of recorded run. Their Errors do not name the file.

/// Bounds that keep a damaged figure from overflowing what is worked out from it.
constexpr Bytes kLargestRecordedSize = Bytes{1} << 50;
constexpr double kLongestRecordedMicros = 1e12;
constexpr int kMostRecordedRanks = 1 << 24;

/// The ending of a run whose closing line on bandwidth says FAILED.
constexpr std::string_view kBelowLeastBandwidth = "Its check failed, with a mean bus bandwidth below NCCL_TESTS_MIN_BW";

/// Notes whose times a run has, unless they are the mean over its ranks. `average` is the number given to -a.
void noteAverage(RecordedRun& run, int average);

/// What may settle the collective of a log that does not name it.
struct KindHints {
    std::string_view fileName;
    std::optional<CollectiveKind> asked; ///< the user's word, which beats all clues
};

std::vector<RecordedRun> readNcclTestsText(std::string_view text, const KindHints& hints, const Progress& progress);
std::vector<RecordedRun> readNcclTestsText(InputFile& input, const KindHints& hints);
std::vector<RecordedRun> readNcclTestsJson(std::string_view text, const KindHints& hints);
/// The report that rccl-tests writes with -x, as CSV or as JSON.
std::vector<RecordedRun> readRcclReport(std::string_view text, const Progress& progress);
/// A run for each collective, size of group and tuning.
std::vector<RecordedRun> runsOf(const Run& run);

/// Single calls that a job logged, from any number of its ranks' files.
class CallLog {
public:
    // Each returns what it had to pass over, in words.
    std::vector<std::string> readInspector(std::string_view text, const Progress& progress);
    std::vector<std::string> readCollTrace(std::string_view text, const Progress& progress);
    /// Inspector's output for Prometheus, which has means over ranges of sizes.
    std::vector<std::string> readInspectorMetrics(std::string_view text, const Progress& progress);
    /// A collective that several ranks logged counts once, with the shortest of their times.
    [[nodiscard]] std::vector<RecordedRun> runs() const;

    struct Call {
        std::string_view format;
        CollectiveKind kind = CollectiveKind::AllReduce;
        int ranks = 1;
        Bytes bytes = 0;
        std::string dtype;
        std::string identity; ///< the same on every rank; empty if unknown
        Nanos time = 0;
        std::optional<int> nodes;
        std::optional<Bytes> likelyBytes; ///< if this is a mean over calls, of which `bytes` is the least size
    };

private:
    std::vector<Call> m_calls;
};

} // namespace ringfire
