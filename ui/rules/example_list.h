#pragma once

#include "ui/rules/rule_findings.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace ringfire::ui {

/// The set's examples, and whether each gets its domain.
class ExampleList : public QWidget {
    Q_OBJECT
public:
    ExampleList(Session& session, RuleStore& store, const RuleFindings& findings);

private:
    void refresh();
    void describeChosen();
    void expectOther();

    Session& m_session;
    RuleStore& m_store;
    const RuleFindings& m_findings;
    QTreeWidget* m_rows;
    QLabel* m_detail;
};

} // namespace ringfire::ui
