#pragma once

#include "core/base/paths.h"
#include "core/runs/hosts/host_survey.h"
#include "core/runs/tuning/tuning.h"
#include "ui/common/background_task.h"

namespace ringfire::ui {

/// What the runs that were opened or shown last say of hosts and of tuning. It reads them in the background.
class SweepStore : public QObject {
    Q_OBJECT
public:
    explicit SweepStore(QObject* parent);

    /// Reads them as one recording. The last result stays until then.
    void open(const Paths& paths);
    void setWinThreshold(double percent);

    [[nodiscard]] const Paths& paths() const { return m_paths; }
    [[nodiscard]] bool isBusy() const { return m_work.isRunning(); }
    /// Null unless a run was split, or some can be set against each other.
    [[nodiscard]] const std::shared_ptr<const HostSurvey>& hosts() const { return m_hosts; }
    /// Null unless some algorithms or protocols can.
    [[nodiscard]] const std::shared_ptr<const TuningSurvey>& tuning() const { return m_tuning; }

signals:
    void changed();

private:
    Paths m_paths;
    double m_winThreshold;
    std::shared_ptr<const HostSurvey> m_hosts;
    std::shared_ptr<const TuningSurvey> m_tuning;
    BackgroundTask m_work{this};
};

} // namespace ringfire::ui
