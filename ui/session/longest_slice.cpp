#include "ui/session/longest_slice.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/flame/stored_events.h"
#include "core/analysis/timeline/longest_slice.h"

namespace ringfire::ui {

LongestSlice::LongestSlice(Session& session, QObject* parent)
    : QObject(parent)
    , m_session(session)
{
    connect(&m_task, &BackgroundTask::failed, this, &LongestSlice::noticed);
    // The same view of a copy with more events has the same boxes.
    connect(&session, &Session::sceneChanged, this, [this] {
        if (const auto find = std::exchange(m_waiting, {}); find && m_waitingView == m_session.view())
            showFound(find);
    });
}

void LongestSlice::show(BoxId box)
{
    showFound([box](const Scene& scene, const Progress& progress) { return longestSliceOf(scene, box, progress); });
}

void LongestSlice::show(FrameId frame)
{
    showFound([frame](const Scene& scene, const Progress& progress) { return longestSliceOf(scene, frame, progress); });
}

void LongestSlice::showFound(const Finder& find)
{
    const SceneRequest& request = m_session.request();
    if (!storedRanksOf(*request.capture, request.filter.rank).empty()) {
        m_waiting = find;
        m_waitingView = m_session.view();
        return m_session.wantEvents(request.filter.rank);
    }
    m_task.start([this, find, scene = m_session.scene()](Progress& progress) {
        return [this, capture = scene->request.capture, slice = find(*scene, progress)] {
            if (!slice)
                emit noticed(tr("This frame has no event on the timeline."));
            else if (capture == m_session.request().capture)
                m_session.showEvidence(sliceEvidence(*capture, slice->rank, slice->place));
        };
    });
}

} // namespace ringfire::ui
