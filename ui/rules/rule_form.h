#pragma once

#include "ui/rules/rule_store.h"

#include <QScrollArea>
#include <QTimer>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QVBoxLayout;

namespace ringfire::ui {

class ConditionRow;
class Heading;
class MatchList;

/// The chosen rule, as fields. What is typed applies after a short pause as far as it is valid; a fault shows
/// in place, and that field stays as it last was.
class RuleForm : public QScrollArea {
    Q_OBJECT
public:
    /// `actions` act on the chosen rule, and get buttons beside its heading.
    RuleForm(Session& session, RuleStore& store, const QList<QAction*>& actions);

    /// A chosen one, or a draft.
    [[nodiscard]] bool hasRule() const { return m_shown || m_draftPlace; }

    /// Starts a rule that joins the table at `place` once it has a pattern.
    void startDraft(std::size_t place);
    void focusDomain();
    [[nodiscard]] bool hasPendingEdit() const { return m_pause.isActive(); }
    /// Applies what has been typed without waiting for the pause.
    void flush();

signals:
    /// It may have gained or lost its rule.
    void contentChanged();

private:
    QLayout* buildHead(const QList<QAction*>& actions);
    void addFields(QVBoxLayout& layout);
    void showPlace();
    void follow();
    void load(const Rule& rule);
    ConditionRow* addCondition(const Condition& condition);
    void tidyConditions();
    void onEdited(const QString& field);
    /// A field that is not valid keeps its last value, and sets `fault`.
    Rule typedRule(QString& fault);
    void apply();

    Session& m_session;
    RuleStore& m_store;
    Heading* m_heading;
    QLineEdit* m_id;
    QComboBox* m_domain;
    QVBoxLayout* m_conditionLayout;
    QList<ConditionRow*> m_conditions;
    QCheckBox* m_communication;
    QLineEdit* m_note;
    QLabel* m_fault;
    MatchList* m_matches;

    std::optional<Rule> m_shown; ///< the stored rule that the fields started from or last gave
    std::optional<std::size_t> m_draftPlace;
    QString m_editedField;
    QTimer m_pause;
    bool m_ownChange = false;
};

} // namespace ringfire::ui
