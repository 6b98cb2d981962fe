#include "ui/session/analysis_store.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/metrics/declared_communication.h"
#include "core/analysis/metrics/metrics.h"

namespace ringfire::ui {

AnalysisStore::AnalysisStore(Session& session, QObject* parent)
    : QObject(parent)
    , m_session(session)
{
    connect(&session, &Session::requestChanged, this, [this] {
        if (!m_capture || m_capture == m_session.request().capture)
            return;
        m_work.cancel();
        m_capture.reset();
        m_declared.reset();
        m_job.reset();
        m_wantsPath = false;
        forgetPath();
        emit changed();
        emit pathChanged();
    });
    connect(&m_finding, &BackgroundTask::failed, this, &AnalysisStore::pathChanged);
    session.watch(m_finding, {Tab::Overview, Tab::Timeline});
    connect(&session, &Session::sceneChanged, this, &AnalysisStore::follow);
    session.watch(m_work, {Tab::Overview, Tab::Timeline, Tab::Collectives});
}

std::shared_ptr<const JobAnalysis> AnalysisStore::job()
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    if (m_capture == capture)
        return m_job;
    m_capture = capture;
    m_job.reset();
    m_declared.reset();
    m_work.cancel();
    forgetPath();
    follow();
    return nullptr;
}

std::shared_ptr<const JobPath> AnalysisStore::path()
{
    job();
    if (!std::exchange(m_wantsPath, true))
        findPath();
    return m_path;
}

bool AnalysisStore::lacksEvents() const
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    return capture && std::ranges::any_of(capture->ranks, &Rank::hasStoredEvents);
}

void AnalysisStore::forgetPath()
{
    m_finding.cancel();
    m_path.reset();
}

void AnalysisStore::findPath()
{
    if (!m_wantsPath || !m_job || !hasCriticalPath(*m_job->capture) || lacksEvents())
        return;
    m_finding.start([this, job = m_job](Progress& progress) {
        return [this, path = std::make_shared<const JobPath>(job->capture, job->matching, progress)] {
            m_path = path;
            emit pathChanged();
        };
    });
}

void AnalysisStore::follow()
{
    if (!m_capture)
        return;
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    const bool hasScene = scene && scene->request.capture == m_capture;
    // Where rules declare kernels, the scene makes the capture to analyse.
    if (!hasScene && !declarationsOf(m_session.request().rules.get()).empty())
        return;
    const std::shared_ptr<const Capture>& declared = hasScene ? scene->declared : m_capture;
    if (declared == m_declared)
        return;
    m_declared = declared;
    m_work.start([this, recorded = m_capture, capture = m_declared](Progress& progress) {
        const auto job = std::make_shared<JobAnalysis>(analyseJob(capture, progress));
        job->recorded = recorded;
        return [this, job] {
            m_job = job;
            forgetPath();
            findPath();
            emit changed();
            emit pathChanged();
        };
    });
}

void AnalysisStore::showCall(CallId call, std::optional<std::size_t> rank)
{
    if (!m_job)
        return;
    const Filter& chosen = m_session.request().filter;
    const Filter filter{.rank = rank, .step = chosen.step, .times = chosen.times};
    m_session.lookUpEvidence([job = m_job, call, filter] { return callEvidence(*job->capture, call, filter); });
}

} // namespace ringfire::ui
