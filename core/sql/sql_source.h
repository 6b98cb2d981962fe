#pragma once

#include "core/analysis/operators/peaks.h"
#include "core/rules/verdicts.h"
#include "core/sql/slices.h"

namespace ringfire {

struct JobAnalysis;

/// All that the answer to a query depends on.
struct SqlInputs {
    std::shared_ptr<const Capture> capture;
    std::shared_ptr<const RuleSet> rules;
    std::function<Peaks()> peaks = installedPeaks;
};

/// What several tables need of a capture. Each part is worked out when it is first asked for, and then stays put.
class SqlSource {
public:
    explicit SqlSource(SqlInputs inputs);

    [[nodiscard]] const SqlInputs& inputs() const { return m_inputs; }
    const std::shared_ptr<const Slices>& slices();
    const SliceNesting& nesting(const Progress& progress);
    const std::vector<Nanos>& selfTimes(const Progress& progress);
    const std::vector<std::uint32_t>& operatorSlices(const Progress& progress);
    const std::shared_ptr<const Verdicts>& verdicts(const Progress& progress);
    /// The capture with the communication that the rules declare.
    const std::shared_ptr<const Capture>& declared(const Progress& progress);
    const std::shared_ptr<const JobAnalysis>& job(const Progress& progress);

private:
    SqlInputs m_inputs;
    std::shared_ptr<const Slices> m_slices;
    std::optional<SliceNesting> m_nesting;
    std::optional<std::vector<Nanos>> m_selfTimes;
    std::optional<std::vector<std::uint32_t>> m_operatorSlices;
    std::shared_ptr<const Verdicts> m_verdicts;
    std::shared_ptr<const Capture> m_declared;
    std::shared_ptr<const JobAnalysis> m_job;
};

} // namespace ringfire
