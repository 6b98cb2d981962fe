#pragma once

#include "ui/common/table_view.h"
#include "ui/session/session.h"

class QMenu;

namespace ringfire::ui {

/// The heaviest frames that the search finds. Choosing a row selects the frame's heaviest box.
class TopFrames : public TableView {
    Q_OBJECT
public:
    explicit TopFrames(Session& session);

signals:
    void frameMenuOpening(QMenu* menu, ringfire::FrameId frame);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void refresh();
    void followSelection();

    Session& m_session;
    std::vector<FrameId> m_frames; ///< by row of the table
    bool m_following = false;
};

} // namespace ringfire::ui
