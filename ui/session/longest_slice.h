#pragma once

#include "core/analysis/timeline/timeline.h"
#include "ui/session/session.h"

namespace ringfire::ui {

/// Looks for the longest event behind a box or a frame, and turns to it on the timeline.
class LongestSlice : public QObject {
    Q_OBJECT
public:
    LongestSlice(Session& session, QObject* parent);

    void show(BoxId box);
    void show(FrameId frame);

signals:
    void noticed(const QString& text);

private:
    using Finder = std::function<std::optional<SliceId>(const Scene&, const Progress&)>;

    void showFound(const Finder& find);

    Session& m_session;
    Finder m_waiting; ///< for events that are still in a pack
    ViewState m_waitingView;
    BackgroundTask m_task{this};
};

} // namespace ringfire::ui
