#pragma once

#include "ui/rules/rule_table_model.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QToolButton;
class QTreeView;

namespace ringfire::ui {

class Banner;

/// The Rules dock: the ordered table, the actions on its rows, and what the last edit did.
class RuleTable : public QWidget {
    Q_OBJECT
public:
    RuleTable(Session& session, RuleStore& store, const RuleFindings& findings, QWidget* parent = nullptr);

    /// Add, duplicate, delete and move.
    [[nodiscard]] const QList<QAction*>& rowActions() const { return m_rowActions; }
    [[nodiscard]] Banner& banner() const { return *m_banner; }
    /// The button that names the set, for a menu of files.
    [[nodiscard]] QToolButton& setButton() const { return *m_setButton; }

signals:
    void addRequested();
    void examplesRequested();

private:
    void buildActions();
    QLayout* buildBar();
    void moveChosen(int rows);
    void moveAboveShadow();
    void followChoice();
    void refreshNotes();

    Session& m_session;
    RuleStore& m_store;
    const RuleFindings& m_findings;
    Banner* m_banner;
    QToolButton* m_setButton;
    QTreeView* m_view;
    QLabel* m_state;
    QPushButton* m_moveAbove;
    QLabel* m_moved;
    QLabel* m_failing;
    QList<QAction*> m_rowActions;
    bool m_following = false;
};

} // namespace ringfire::ui
