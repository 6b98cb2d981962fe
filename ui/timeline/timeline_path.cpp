#include "ui/timeline/timeline_path.h"

#include "ui/common/strings.h"

namespace ringfire::ui {

TimelinePath::TimelinePath(Session& session, AnalysisStore& jobs, TimelineStore& store, QObject* parent)
    : QObject(parent)
    , m_session(session)
    , m_jobs(jobs)
    , m_store(store)
{
    connect(&session, &Session::viewChanged, this, &TimelinePath::refresh);
    connect(&store, &TimelineStore::timelineChanged, this, &TimelinePath::refresh);
    connect(&jobs, &AnalysisStore::pathChanged, this, &TimelinePath::refresh);
    session.watch(m_task, {Tab::Timeline});
}

void TimelinePath::setShown(bool shown)
{
    m_session.amend([shown](ViewState& view) { view.timeline.showsCriticalPath = shown; });
}

void TimelinePath::refresh()
{
    const bool isWanted = m_session.view().timeline.showsCriticalPath && m_store.timeline() && m_store.isCurrent();
    const std::shared_ptr<const JobPath> path = isWanted ? m_jobs.path() : nullptr;
    const std::shared_ptr<const Timeline> timeline = path ? m_store.timeline() : nullptr;
    if (!isWanted)
        m_onceKnown = nullptr;
    if (std::exchange(m_timeline, timeline) == timeline)
        return;
    m_task.cancel();
    m_route.reset();
    m_leg.reset();
    emit changed();
    if (!timeline)
        return;
    m_task.start([this, path, timeline](Progress& progress) {
        return [this, route = std::make_shared<const PathRoute>(routeOf(*path, *timeline, progress))] {
            m_route = route;
            emit changed();
            if (const std::function<void()> action = std::exchange(m_onceKnown, nullptr))
                action();
        };
    });
}

void TimelinePath::follow(int direction, TimeRange inView)
{
    if (!m_route) {
        setShown(true);
        m_onceKnown = [this, direction, inView] { follow(direction, inView); };
        return;
    }
    const std::shared_ptr<const PathRoute> route = m_route;
    const std::optional<SliceId>& selected = m_store.selected();
    if (m_leg && route->legs[*m_leg].longest != selected)
        m_leg.reset();
    const Nanos from = selected ? m_timeline->rangeOf(*selected).start : direction > 0 ? inView.start : inView.end;
    const std::optional<std::size_t> next = route->nextLeg(m_leg, from, direction, m_store.onlyRank());
    if (!next)
        return emit noticed(direction > 0 ? tr("The critical path ends here") : tr("The critical path starts here"));
    m_leg = next;
    const QString text = qs(printable(route->describe(*next, *m_timeline)));
    m_store.show(*route->legs[*next].longest);
    emit noticed(text);
}

} // namespace ringfire::ui
