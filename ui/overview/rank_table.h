#pragma once

#include "core/report/tables/rank_times.h"
#include "ui/common/table_view.h"
#include "ui/session/session.h"

namespace ringfire::ui {

/// For each rank, its time by domain and where its GPU's time went, with its steps beneath. A cell leads to
/// the flame graph of its figure.
class RankTable : public TableView {
    Q_OBJECT
public:
    enum Column : std::uint8_t {
        Name,
        StepTime,
        Domains,
        Compute,
        Overlapped,
        Blocking,
        NothingQueued,
        Copies,
        Idle,
        LaunchLatency,
        ColumnCount
    };

    explicit RankTable(Session& session);

    /// Whether the scene is one of time, and there is more to say than its totals do.
    static bool hasRows(const Scene& scene, const JobAnalysis& job);
    /// It fills itself once it can be seen.
    void showJob(const std::shared_ptr<const Scene>& scene, const std::shared_ptr<const JobAnalysis>& job);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void fill();
    void showTimes(const std::shared_ptr<const RankTimes>& times, const JobAnalysis& job);
    void fitHeight();

    Session& m_session;
    std::shared_ptr<const Scene> m_scene;
    std::shared_ptr<const JobAnalysis> m_job;
    BackgroundTask m_work{this};
};

} // namespace ringfire::ui
