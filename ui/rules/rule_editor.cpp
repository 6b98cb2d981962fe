#include "ui/rules/rule_editor.h"

#include "core/analysis/coverage/rule_suggestions.h"
#include "core/rules/rule_parser.h"
#include "ui/common/strings.h"
#include "ui/rules/rule_form.h"
#include "ui/rules/rule_table.h"
#include "ui/widgets/export_action.h"

#include <QtWidgets>

namespace ringfire::ui {

RuleEditor::RuleEditor(Session& session, QSettings& settings, QObject* parent)
    : QObject(parent)
    , m_session(session)
    , m_store(session)
    , m_findings(session, m_store, this)
    , m_page(new RulePage(session, m_store, m_findings))
    , m_files(m_store, m_page->banner(), settings)
{
    connect(m_page, &RulePage::coverRequested, this, [this](FrameId frame) {
        // Last, so that it takes nothing from the rules that the user already has.
        const auto rules = suggestRules(m_findings.found().scene->capture(), frame, m_store.set());
        if (!rules.empty())
            addRule(rules.front(), m_store.set().rules.size());
    });
    connect(&m_page->table(), &RuleTable::addRequested, this, [this] {
        showPart(RulePage::Part::Rules);
        m_page->form().startDraft(m_store.chosen().value_or(0));
    });
    connect(m_page, &RulePage::saveRequested, &m_files, &RuleFiles::save);
    connect(&m_store, &RuleStore::picked, this, [this] { showPart(RulePage::Part::Rules); });
    connect(&m_store, &RuleStore::refused, this, &RuleEditor::pageWanted);
    connect(&m_files, &RuleFiles::asked, this, &RuleEditor::pageWanted);
    connect(&m_store, &RuleStore::noticed, this, &RuleEditor::noticed);
    connect(&m_files, &RuleFiles::noticed, this, &RuleEditor::noticed);

    const auto showSet = [this] { m_page->showSet(m_files.title(), m_store.source().origin, m_files.isModified()); };
    connect(&m_files, &RuleFiles::stateChanged, this, showSet);
    showSet();
    buildMenus();
}

bool RuleEditor::hasPendingEdit() const
{
    return m_page->form().hasPendingEdit();
}

void RuleEditor::showPart(RulePage::Part part)
{
    m_page->showPart(part);
    emit pageWanted();
}

void RuleEditor::showUnknownStacks()
{
    showPart(RulePage::Part::Unknown);
}

void RuleEditor::showRule(const QString& id)
{
    m_store.choose(id.toStdString());
}

void RuleEditor::buildMenus()
{
    QMenu& menu = m_page->setMenu();
    addFileActions(menu);
    menu.addSeparator();
    QAction* undo = m_store.history().createUndoAction(this, tr("Undo"));
    undo->setShortcut(QKeySequence::Undo);
    QAction* redo = m_store.history().createRedoAction(this, tr("Redo"));
    redo->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
    menu.addActions({undo, redo});
    menu.addSeparator();
    addPrecedenceActions(*menu.addMenu(tr("Pre&cedence")));
}

void RuleEditor::fillMenu(QMenu& menu)
{
    menu.addActions(m_page->setMenu().actions());
    menu.addSeparator();
    menu.addActions(m_page->table().rowActions());
}

void RuleEditor::addFileActions(QMenu& menu)
{
    for (const std::string& name : builtInNames())
        menu.addAction(tr("Use %1").arg(qs(name)), this, [this, name] { m_files.open(name); });
    menu.addSeparator();
    menu.addAction(tr("&New rules"), &m_files, &RuleFiles::openNew)->setShortcut(QKeySequence::New);
    menu.addAction(tr("&Open rules…"), this, [this] {
        const QString path =
            QFileDialog::getOpenFileName(m_page, tr("Open rules"), QFileInfo(m_files.suggestedPath({})).path(),
                                         tr("Rule files and Mosaic profiles (*.toml *.json);;All files (*)"));
        if (!path.isEmpty())
            m_files.open(toPath(path));
    });
    menu.addAction(tr("&Save rules"), &m_files, &RuleFiles::save)->setShortcut(QKeySequence::Save);
    menu.addAction(tr("Sa&ve rules as…"), &m_files, &RuleFiles::saveAs)->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_S);
    menu.addAction(tr("&Export rules…"), this, &RuleEditor::askExport);
}

void RuleEditor::addPrecedenceActions(QMenu& menu)
{
    auto* group = new QActionGroup(this);
    for (const auto& [text, precedence] : {std::pair(tr("The &first rule that matches wins"), Precedence::FirstRule),
                                           {tr("The &innermost matched frame wins"), Precedence::InnermostFrame}}) {
        QAction* action = group->addAction(menu.addAction(text, this, [this, chosen = precedence] {
            m_store.apply({tr("change precedence"), [&](RuleEdit& edit) { edit.setPrecedence(chosen); }});
        }));
        action->setCheckable(true);
        const auto follow = [this, action, own = precedence] { action->setChecked(m_store.set().precedence == own); };
        connect(&m_store, &RuleStore::changed, action, follow);
        follow();
    }
}

void RuleEditor::askExport()
{
    const QList<FileKind> kinds{{tr("Rule file (*.toml)"), ".toml"}, {tr("Mosaic profile (*.json)"), ".json"}};
    if (const QString path = askWhereToSave(*m_page, tr("Export rules"), m_files.suggestedPath({}), kinds);
        !path.isEmpty())
        m_files.exportTo(path);
}

void RuleEditor::addNewRuleActions(QMenu& menu, FrameId frame)
{
    menu.addSeparator();
    for (const Rule& rule : suggestRules(m_session.scene()->capture(), frame, m_store.set()))
        menu.addAction(tr("New rule: %1").arg(buttonText(elideMiddle(rule.describe(), 90))), this,
                       [this, rule] { addRule(rule, 0); });
}

void RuleEditor::extendFrameMenu(QMenu* menu, FrameId frame)
{
    addNewRuleActions(*menu, frame);
    menu->addAction(tr("Pin as an example"), this, &RuleEditor::pinSelection);
}

void RuleEditor::extendSliceMenu(QMenu* menu, NodeId node)
{
    const std::shared_ptr<const Scene> scene = m_session.scene();
    addNewRuleActions(*menu, scene->request.capture->tree.frame(node));
    menu->addAction(tr("Pin as an example"), this, [this, scene, node] {
        pin(exampleOf(*scene->request.capture, *scene->recordedVerdicts, scene->request.rules, node));
    });
}

void RuleEditor::addRuleFor(FrameId frame)
{
    if (const auto rules = suggestRules(m_session.scene()->capture(), frame, m_store.set()); !rules.empty())
        addRule(rules.front(), 0);
}

void RuleEditor::addRule(const Rule& rule, std::size_t place)
{
    // Naming its domain, which comes next, is part of the same step.
    m_store.apply({tr("add rule"), [&](RuleEdit& edit) { edit.insertRule(place, rule); }, rule.id, "domain", true});
    showPart(RulePage::Part::Rules);
    m_page->form().focusDomain();
}

void RuleEditor::pinSelection()
{
    const auto box = m_session.selected();
    if (box && m_session.scene()->flame->total(*box) != 0)
        pin(exampleOf(*m_session.scene(), *box));
}

void RuleEditor::pin(const Example& example)
{
    m_store.apply({tr("pin example"), [&](RuleEdit& edit) { edit.addExample(example); }});
    showPart(RulePage::Part::Examples);
}

} // namespace ringfire::ui
