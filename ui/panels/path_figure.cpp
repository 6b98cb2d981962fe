#include "ui/panels/path_figure.h"

#include "core/analysis/path/critical_time.h"
#include "ui/common/strings.h"

namespace ringfire::ui {

PathFigure::PathFigure(Session& session, AnalysisStore& store)
    : TextBlock("PathFigure", tr("Time on the critical path"))
    , m_session(session)
    , m_store(store)
{
    connect(&store, &AnalysisStore::pathChanged, this, &PathFigure::refresh);
}

void PathFigure::showFrame(std::optional<FrameId> frame)
{
    m_frame = frame;
    refresh();
}

void PathFigure::refresh()
{
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    const bool hasPath = m_frame && scene && scene->request.capture == m_session.request().capture
        && scene->unit() == Unit::Time && hasCriticalPath(scene->capture()) && !m_store.lacksEvents();
    const std::shared_ptr<const JobPath> path = hasPath ? m_store.path() : nullptr;
    const Filter filter{.rank = m_session.request().filter.rank, .step = m_session.request().filter.step};
    const std::tuple wanted(hasPath ? m_frame : std::nullopt, path.get(), filter);
    if (std::exchange(m_shown, wanted) == wanted && path)
        return;
    m_task.cancel();
    const QString title = htmlDim(tr("On the critical path")) + "&nbsp; ";
    setRich(hasPath && m_store.pathFailure().isEmpty() ? title + htmlDim("…") : QString());
    if (!path)
        return;
    m_task.start([this, title, path, filter, frame = *m_frame](Progress& progress) {
        return
            [this, title, text = describeTimeOnPath(*path, frame, filter, progress)] { setRich(title + html(text)); };
    });
}

} // namespace ringfire::ui
