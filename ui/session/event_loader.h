#pragma once

#include "core/analysis/flame/stored_events.h"
#include "ui/session/capture_store.h"
#include "ui/session/session.h"

namespace ringfire::ui {

/// Takes from a pack the events that a view needs, before the session turns to that view.
class EventLoader : public QObject {
public:
    EventLoader(Session& session, CaptureStore& captures);

private:
    using Needs = std::map<std::shared_ptr<const Capture>, RankIndices>;

    bool admits(const ViewState& view, const SceneRequest& request);
    /// False if nothing is needed.
    bool load(Needs needs);
    void adopt(const std::map<std::shared_ptr<const Capture>, std::shared_ptr<const Capture>>& copies);

    Session& m_session;
    CaptureStore& m_captures;
    Needs m_loading;
    BackgroundTask* m_task = nullptr; ///< that loads them
};

} // namespace ringfire::ui
