#include "core/sql/sql_source.h"

#include "core/analysis/job/job_analysis.h"
#include "core/analysis/metrics/declared_communication.h"

namespace ringfire {

SqlSource::SqlSource(SqlInputs inputs)
    : m_inputs(std::move(inputs))
{
}

const std::shared_ptr<const Slices>& SqlSource::slices()
{
    if (!m_slices)
        m_slices = std::make_shared<const Slices>(m_inputs.capture);
    return m_slices;
}

const SliceNesting& SqlSource::nesting(const Progress& progress)
{
    if (!m_nesting)
        m_nesting.emplace(*slices(), progress);
    return *m_nesting;
}

const std::vector<Nanos>& SqlSource::selfTimes(const Progress& progress)
{
    if (!m_selfTimes)
        m_selfTimes = selfTimesOf(*slices(), progress);
    return *m_selfTimes;
}

const std::vector<std::uint32_t>& SqlSource::operatorSlices(const Progress& progress)
{
    if (!m_operatorSlices)
        m_operatorSlices = operatorSlicesOf(*slices(), nesting(progress), progress);
    return *m_operatorSlices;
}

const std::shared_ptr<const Verdicts>& SqlSource::verdicts(const Progress& progress)
{
    const Capture& capture = *m_inputs.capture;
    if (!m_verdicts)
        m_verdicts = std::make_shared<const Verdicts>(m_inputs.rules, capture.frames, capture.tree, progress);
    return m_verdicts;
}

const std::shared_ptr<const Capture>& SqlSource::declared(const Progress& progress)
{
    if (!m_declared)
        m_declared = withDeclaredKernels(m_inputs.capture, m_inputs.rules.get(), progress);
    return m_declared;
}

const std::shared_ptr<const JobAnalysis>& SqlSource::job(const Progress& progress)
{
    if (!m_job)
        m_job = std::make_shared<const JobAnalysis>(analyseJob(declared(progress), progress));
    return m_job;
}

} // namespace ringfire
