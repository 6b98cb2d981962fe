#pragma once

#include "ui/common/table_view.h"
#include "ui/session/capture_store.h"
#include "ui/session/session.h"

namespace ringfire::ui {

/// What was refused, repaired or skipped. Its window title counts the rows.
class ProblemList : public TableView {
    Q_OBJECT
public:
    ProblemList(CaptureStore& store, Session& session);

private:
    void rebuild();

    CaptureStore& m_store;
    Session& m_session;
    std::weak_ptr<const Capture> m_shown;
};

} // namespace ringfire::ui
