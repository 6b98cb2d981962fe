#pragma once

#include "core/runs/hosts/group_samples.h"

namespace ringfire {

enum class GroupVerdict : std::uint8_t { Fine, Slow, Failed };
constexpr std::array<std::string_view, 3> kGroupVerdictNames{"fine", "slow", "failed"};

/// What is at fault in a pair that is not fine. It is unknown if an end does well with no other partner.
enum class PairCause : std::uint8_t { Unknown, Link, Member };

/// A host or a GPU, within one sweep.
struct SurveyedMember {
    std::string name;
    GroupVerdict verdict = GroupVerdict::Fine;
    std::array<std::size_t, 3> groups{}; ///< that it is in, by GroupVerdict
};

struct SurveyedGroup {
    std::vector<std::size_t> members; ///< places in the sweep's, rising
    std::string name; ///< only if other groups have the same members
    std::optional<double> nanos; ///< the median of its runs
    GroupVerdict verdict = GroupVerdict::Fine;
    PairCause cause = PairCause::Unknown;
    std::string remark;
    std::string_view file;
    bool membersInferred = false; ///< from the name of its file
};

/// Groups that ran the same collective of the same size in the same way, and so can be set against each other.
struct HostSweep {
    const RecordedRun* run = nullptr; ///< one of theirs
    const RecordedRow* row = nullptr; ///< likewise; null if all failed
    GroupShape shape = GroupShape::Other;
    std::vector<SurveyedMember> members; ///< in natural order
    std::vector<SurveyedGroup> groups; ///< in the order of their members
    std::optional<double> usualNanos; ///< unknown with fewer than two times
    double slowShare = 0; ///< of the usual bandwidth, below which a group is slow

    [[nodiscard]] bool isOfPairs() const { return shape == GroupShape::HostPair || shape == GroupShape::GpuPair; }
    /// Its bandwidth over the usual one.
    [[nodiscard]] std::optional<double> shareOf(const SurveyedGroup& group) const;
    /// In GB/s.
    [[nodiscard]] std::optional<double> busBandwidth(std::optional<double> nanos) const;
    [[nodiscard]] std::size_t count(GroupVerdict verdict) const;
    [[nodiscard]] std::vector<std::string> namesOf(const SurveyedGroup& group) const;
};

/// Which hosts, GPUs and links of a recording are slow or fail. The sweeps point into the recording.
struct HostSurvey {
    std::shared_ptr<const Recording> recording;
    std::vector<HostSweep> sweeps; ///< those of pairs first
    std::vector<std::string> notes;
    std::vector<std::string> doubts; ///< why a fault could have escaped the verdicts

    /// The hosts or GPUs that have this verdict in any sweep, sorted.
    [[nodiscard]] std::vector<std::string> membersThatAre(GroupVerdict verdict) const;
    [[nodiscard]] bool isAllFine() const;
    /// Some run failed or did not finish, whether or not a group is to blame.
    [[nodiscard]] bool hasBrokenRun() const;
};

/// `thresholdPercent` is how far below the usual bandwidth a group is slow. By default that follows the noise.
HostSurvey surveyHosts(std::shared_ptr<const Recording> recording, std::optional<double> thresholdPercent,
                       const Progress& progress);

/// Sets the verdicts of a sweep whose groups have their times, or have failed.
void judgeSweep(HostSweep& sweep, std::optional<double> thresholdPercent);

} // namespace ringfire
