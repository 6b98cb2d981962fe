#pragma once

#include "ui/rules/rule_files.h"
#include "ui/rules/rule_findings.h"

class QMenu;

namespace ringfire::ui {

class RuleForm;
class RuleTable;

/// The parts of the rule editor, tied together. The window takes over its panels, and must delete them first.
class RuleEditor : public QObject {
    Q_OBJECT
public:
    RuleEditor(Session& session, QSettings& settings, QObject* parent = nullptr);

    struct Panels {
        QWidget* table;
        QWidget* form;
        QWidget* unknown;
        QWidget* examples;
        QWidget* domains;
    };
    [[nodiscard]] const Panels& panels() const { return m_panels; }
    [[nodiscard]] RuleStore& store() { return m_store; }
    [[nodiscard]] RuleFiles& files() { return m_files; }
    [[nodiscard]] bool hasPendingEdit() const;

    void fillMenu(QMenu& menu);
    /// Adds the ways to make a rule or an example from a frame of the session's scene.
    void extendFrameMenu(QMenu* menu, FrameId frame);
    /// The same for a slice, by its node of the recorded tree.
    void extendSliceMenu(QMenu* menu, NodeId node);
    void addRuleFor(FrameId frame);
    void pinSelection();

signals:
    void panelWanted(QWidget* panel);
    void noticed(const QString& message);

private:
    void addRule(const Rule& rule, std::size_t place);
    void addNewRuleActions(QMenu& menu, FrameId frame);
    void pin(const Example& example);
    void addFileActions(QMenu& menu);
    void addPrecedenceActions(QMenu& menu);
    void askExport();

    Session& m_session;
    RuleStore m_store;
    RuleFindings m_findings;
    RuleTable* m_table;
    RuleForm* m_form;
    RuleFiles m_files;
    Panels m_panels;
};

} // namespace ringfire::ui
