#pragma once

#include "core/analysis/job/job_analysis.h"
#include "core/analysis/path/job_path.h"
#include "ui/session/session.h"

namespace ringfire::ui {

/// The JobAnalysis and the critical path of the session's capture, for the views that share them.
class AnalysisStore : public QObject {
    Q_OBJECT
public:
    AnalysisStore(Session& session, QObject* parent);

    /// Null until it is worked out, which the first call starts. After an edit that changes what is
    /// communication, the old one stays until the new one is done.
    std::shared_ptr<const JobAnalysis> job();

    /// The path of job(). It is null until it is worked out, which the first call starts, and if the capture has none.
    std::shared_ptr<const JobPath> path();
    /// Why the path could not be worked out. Empty if it could, or is yet to be.
    [[nodiscard]] const QString& pathFailure() const { return m_finding.failure(); }

    /// Whether there is no path because some events are still in a pack.
    [[nodiscard]] bool lacksEvents() const;

    void showCall(CallId call, std::optional<std::size_t> rank);

signals:
    /// The analysis is done, or is gone.
    void changed();
    /// The path is done, has failed, or is gone.
    void pathChanged();

private:
    void follow();
    void findPath();
    void forgetPath();

    Session& m_session;
    std::shared_ptr<const Capture> m_capture;
    std::shared_ptr<const Capture> m_declared; ///< of the newest analysis that was started
    std::shared_ptr<const JobAnalysis> m_job;
    bool m_wantsPath = false;
    std::shared_ptr<const JobPath> m_path;
    BackgroundTask m_work{this};
    BackgroundTask m_finding{this};
};

} // namespace ringfire::ui
