#pragma once

#include "ui/rules/listed_rules.h"
#include "ui/rules/rule_table_model.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QToolButton;
class QTreeView;

namespace ringfire::ui {

/// The ordered table, with the rules that match nothing folded, the actions on its rows, and what the last edit did.
class RuleTable : public QWidget {
    Q_OBJECT
public:
    RuleTable(Session& session, RuleStore& store, const RuleFindings& findings);

    /// Add, and then those on the chosen rule.
    [[nodiscard]] const QList<QAction*>& rowActions() const { return m_rowActions; }
    /// Move, duplicate and delete.
    [[nodiscard]] QList<QAction*> actionsOnChosen() const { return m_rowActions.mid(1); }
    /// The mouse's button is down on a row.
    [[nodiscard]] bool isPressed() const;
    void keepChosenInSight();

signals:
    void addRequested();
    void examplesRequested();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void buildActions();
    void duplicateChosen();
    void deleteChosen();
    /// The nearest row above or below the chosen one that is not folded.
    [[nodiscard]] std::optional<std::size_t> neighbour(int direction) const;
    void moveChosen(int direction);
    void moveAboveShadow();
    void foldRows();
    void followChoice();
    void refreshNotes();

    Session& m_session;
    RuleStore& m_store;
    const RuleFindings& m_findings;
    QTreeView* m_view;
    QToolButton* m_fold;
    QLabel* m_state;
    QPushButton* m_moveAbove;
    QLabel* m_moved;
    QLabel* m_failing;
    QList<QAction*> m_rowActions;
    ListedRules m_listed;
    bool m_showsAll = false;
    bool m_following = false;
};

} // namespace ringfire::ui
