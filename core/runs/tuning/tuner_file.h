#pragma once

#include "core/runs/tuning/tuning.h"

namespace ringfire {

/// One line of the file that NCCL's example tuner reads.
struct TunerRule {
    CollectiveKind kind = CollectiveKind::AllReduce;
    Bytes least = 0;
    Bytes most = 0; ///< inclusive
    Tuning tuning;
    std::optional<int> nodes;
    int ranks = 0;
};

struct TunerFile {
    std::vector<TunerRule> rules;
    std::size_t winsLeftOut = 0; ///< sizes whose winner no rule can give

    [[nodiscard]] std::string text() const;
};

/// A rule for each stretch of sizes with one winner. It reaches halfway to the next size measured, on a scale of
/// powers, and never past half or twice a size that won.
TunerFile tunerFileOf(const TuningSurvey& survey);

/// What whoever uses the file must know.
constexpr std::string_view kTunerChannelWarning =
    "NCCL's example tuner gives one channel to every call that no line matches. Remove \"*nChannels = 1;\" from it "
    "before you build it.";

} // namespace ringfire
