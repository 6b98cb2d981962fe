#pragma once

#include "core/rules/rule_set.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPlainTextEdit;
class QToolButton;

namespace ringfire::ui {

/// One condition of a rule: its field, its operator, and its patterns, a line each.
class ConditionRow : public QWidget {
    Q_OBJECT
public:
    explicit ConditionRow(const Condition& condition);

    /// Empty lines are no patterns.
    [[nodiscard]] Condition condition() const;
    /// Marks each bad pattern and says what is wrong with the first. True if there is none.
    bool check(Theme theme);
    void setRemovable(bool removable);

signals:
    void edited();
    void removeRequested();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitPatterns();

    std::vector<std::string> m_given; ///< kept until the text is touched, for a pattern can be empty or hold a newline
    QComboBox* m_field;
    QComboBox* m_operator;
    QPlainTextEdit* m_patterns;
    QToolButton* m_remove;
    QLabel* m_fault;
};

} // namespace ringfire::ui
