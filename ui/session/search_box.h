#pragma once

#include "ui/session/session.h"

#include <QLineEdit>

namespace ringfire::ui {

/// The field of the session's search. `/` on the canvas comes here, and Esc goes back.
class SearchBox : public QLineEdit {
    Q_OBJECT
public:
    SearchBox(Session& session, QWidget* canvas);

    void takeFocus();

signals:
    /// 1 for the next hit, -1 for the one before.
    void stepped(int direction);
};

} // namespace ringfire::ui
