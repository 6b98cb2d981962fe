#pragma once

#include "core/analysis/timeline/path_route.h"
#include "ui/timeline/timeline_store.h"

namespace ringfire::ui {

/// The critical path on the timeline, worked out while the view asks for it.
class TimelinePath : public QObject {
    Q_OBJECT
public:
    TimelinePath(Session& session, AnalysisStore& jobs, TimelineStore& store, QObject* parent);

    /// Null while it is not shown, or not yet known.
    [[nodiscard]] const std::shared_ptr<const PathRoute>& route() const { return m_route; }
    void setShown(bool shown);
    /// Selects the longest event of the next leg, or of the one before. It goes on from the selection, or else from the
    /// edge of the times in view.
    void follow(int direction, TimeRange inView);

signals:
    void changed();
    void noticed(const QString& text);

private:
    void refresh();

    Session& m_session;
    AnalysisStore& m_jobs;
    TimelineStore& m_store;
    std::shared_ptr<const Timeline> m_timeline; ///< of the newest route that was started
    std::shared_ptr<const PathRoute> m_route;
    std::optional<std::size_t> m_leg;
    std::function<void()> m_onceKnown;
    BackgroundTask m_task{this};
};

} // namespace ringfire::ui
