#pragma once

#include "ui/session/analysis_store.h"

#include <QWidget>

class QLabel;

namespace ringfire::ui {

class Heading;
class PartsBar;

/// What a step waits for: the parts of its critical path as one bar, with the replay's error.
class PathSummary : public QWidget {
    Q_OBJECT
public:
    PathSummary(Session& session, AnalysisStore& store);

    /// The owner calls it whenever its own figures change. It hides itself if the capture or the filter has no path.
    void refresh();

private:
    void showPath(const PathBound& bound, const ReplayQuality& quality, std::size_t steps);

    Session& m_session;
    AnalysisStore& m_store;
    std::pair<std::weak_ptr<const JobPath>, std::optional<std::int64_t>> m_shown;
    Heading* m_heading;
    PartsBar* m_bar;
    QLabel* m_doubts;
    BackgroundTask m_task{this};
};

} // namespace ringfire::ui
