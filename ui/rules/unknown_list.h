#pragma once

#include "ui/rules/rule_findings.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace ringfire::ui {

class TableView;

/// The heaviest UNKNOWN stacks, under the frames that would cover them.
class UnknownList : public QWidget {
    Q_OBJECT
public:
    UnknownList(Session& session, const RuleFindings& findings);

signals:
    /// The frame is one of the findings' scene.
    void ruleRequested(ringfire::FrameId frame);

private:
    void refresh();
    void showInGraph();
    [[nodiscard]] const UnknownGroup* chosenGroup() const;

    Session& m_session;
    const RuleFindings& m_findings;
    QLabel* m_summary;
    QPushButton* m_make;
    TableView* m_rows;
};

} // namespace ringfire::ui
