#pragma once

#include "ui/session/session.h"

#include <QWidget>

class QLabel;

namespace ringfire::ui {

class TableView;

/// The frames that one rule matches, with the matched text marked. Activating one selects it in the graph.
class MatchList : public QWidget {
    Q_OBJECT
public:
    explicit MatchList(Session& session);

    void setRule(const std::string& id);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    Session& m_session;
    std::string m_rule;
    QLabel* m_count;
    TableView* m_rows;
    std::vector<FrameId> m_frames; ///< by row
};

} // namespace ringfire::ui
