#include "ui/rules/rule_table.h"

#include "ui/common/icons.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/tables.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {

RuleTable::RuleTable(Session& session, RuleStore& store, const RuleFindings& findings)
    : m_session(session)
    , m_store(store)
    , m_findings(findings)
    , m_view(new QTreeView)
    , m_fold(linkButton("FoldRules", {}))
    , m_state(plainLabel("RuleState"))
    , m_moveAbove(new QPushButton)
    , m_moved(plainLabel("Moved"))
    , m_failing(plainLabel("Failing"))
{
    m_moveAbove->setObjectName("MoveAbove");
    m_moved->setForegroundRole(QPalette::PlaceholderText);
    m_failing->setTextFormat(Qt::RichText);
    m_failing->setWordWrap(false);
    m_view->setObjectName("RuleRows");
    m_view->setModel(new RuleTableModel(session, store, findings, this));
    setUpTable(*m_view, tr("Rules, in order"), {0, 13, 8, 8});
    m_view->setMinimumHeight(3 * rowHeight());
    m_view->setTextElideMode(Qt::ElideRight);
    m_view->setDragDropMode(QAbstractItemView::DragDrop);
    m_view->setDefaultDropAction(Qt::MoveAction);
    m_view->setContextMenuPolicy(Qt::ActionsContextMenu);
    buildActions();

    auto* foot = new QHBoxLayout;
    foot->addWidget(m_fold);
    foot->addStretch();
    foot->addWidget(m_failing);
    auto* state = new QHBoxLayout;
    state->addWidget(m_state, 1);
    state->addWidget(m_moveAbove);
    layOutColumn(this, {kMargin, 0, kMargin, kTight}, kTight, {{m_view, 1}, foot, state, m_moved});

    const auto chooseRow = [this](const QModelIndex& row) {
        if (!m_following)
            m_store.choose(row.siblingAtColumn(RuleTableModel::Id).data().toString().toStdString());
    };
    connect(m_view->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [chooseRow](const QItemSelection& rows) { chooseRow(rows.indexes().value(0)); });
    connect(m_view, &QTreeView::clicked, this, chooseRow);

    connect(&store, &RuleStore::opened, this, [this] { m_listed.forget(); });
    connect(&store, &RuleStore::changed, this, &RuleTable::followChoice);
    connect(&store, &RuleStore::choiceChanged, this, &RuleTable::followChoice);
    connect(&session, &Session::sceneChanged, this, &RuleTable::foldRows);
    connect(&findings, &RuleFindings::changed, this, &RuleTable::refreshNotes);
    connect(&session, &Session::lookChanged, this, &RuleTable::refreshNotes);
    connect(m_fold, &QToolButton::clicked, this, [this] {
        m_showsAll = !m_showsAll;
        foldRows();
    });
    connect(m_moveAbove, &QPushButton::clicked, this, &RuleTable::moveAboveShadow);
    connect(m_failing, &QLabel::linkActivated, this, &RuleTable::examplesRequested);
    followChoice();
}

void RuleTable::buildActions()
{
    const auto add = [&](const QString& text, std::string_view icon, const QKeySequence& keys, auto run) {
        auto* action = new QAction(icon.empty() ? QIcon() : iconNamed(icon), text, this);
        action->setIconVisibleInMenu(false);
        action->setShortcut(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
        action->setToolTip(QString(text).remove('&') + " (" + keys.toString(QKeySequence::NativeText) + ")");
        connect(action, &QAction::triggered, this, run);
        m_view->addAction(action);
        m_rowActions << action;
    };
    add(tr("&Add rule"), {}, Qt::Key_Insert, &RuleTable::addRequested);
    add(tr("Move rule u&p"), "up", Qt::CTRL | Qt::Key_Up, [this] { moveChosen(-1); });
    add(tr("Move rule do&wn"), "down", Qt::CTRL | Qt::Key_Down, [this] { moveChosen(1); });
    add(tr("D&uplicate rule"), "copy", Qt::CTRL | Qt::Key_D, &RuleTable::duplicateChosen);
    add(tr("&Delete rule"), "delete", Qt::Key_Delete, &RuleTable::deleteChosen);
}

bool RuleTable::isPressed() const
{
    return m_view->viewport()->underMouse() && QApplication::mouseButtons().testFlag(Qt::LeftButton);
}

void RuleTable::keepChosenInSight()
{
    constexpr int kAfterLayoutMs = 20;
    QTimer::singleShot(kAfterLayoutMs, m_view, [this] { m_view->scrollTo(m_view->currentIndex()); });
}

void RuleTable::resizeEvent(QResizeEvent* event)
{
    constexpr int kDigitsForAllColumns = 62;
    QWidget::resizeEvent(event);
    m_view->setColumnHidden(RuleTableModel::Matched,
                            width() < kDigitsForAllColumns * fontMetrics().horizontalAdvance('0'));
}

void RuleTable::duplicateChosen()
{
    const std::size_t index = *m_store.chosen();
    Rule copy = m_store.set().rules[index];
    copy.id = unusedId(m_store.set(), copy.id);
    m_store.apply({tr("duplicate rule"), [&](RuleEdit& edit) { edit.insertRule(index + 1, copy); }, copy.id});
}

void RuleTable::deleteChosen()
{
    const std::size_t index = *m_store.chosen();
    const auto next = neighbour(1);
    m_store.apply({tr("delete rule"), [&](RuleEdit& edit) { edit.removeRule(index); },
                   next ? m_store.set().rules[*next].id : ""});
}

std::optional<std::size_t> RuleTable::neighbour(int direction) const
{
    const auto chosen = m_store.chosen();
    if (!chosen)
        return std::nullopt;
    for (int row = static_cast<int>(*chosen) + direction; row >= 0 && row < m_view->model()->rowCount();
         row += direction) {
        if (!m_view->isRowHidden(row, {}))
            return static_cast<std::size_t>(row);
    }
    return std::nullopt;
}

void RuleTable::moveChosen(int direction)
{
    const auto to = neighbour(direction);
    if (!to)
        return;
    const std::size_t from = *m_store.chosen();
    m_store.apply({tr("move rule"), [&](RuleEdit& edit) { edit.moveRule(from, *to); }, {}, "move"});
}

void RuleTable::moveAboveShadow()
{
    const auto from = m_store.chosen();
    const auto taker = from ? m_findings.ruleToPass(m_store.set().rules[*from].id) : std::nullopt;
    if (const auto to = taker ? m_store.set().find(*taker) : std::nullopt; to && *to < *from)
        m_store.apply({tr("move rule"), [&](RuleEdit& edit) { edit.moveRule(*from, *to); }});
}

void RuleTable::foldRows()
{
    const std::vector<Rule>& rules = m_store.set().rules;
    const auto chosen = m_store.chosen();
    m_listed.update(m_store.source().set, chosen, m_session.scene().get());
    std::size_t idle = 0;
    bool hasShifted = false;
    for (int row = 0; row < m_view->model()->rowCount(); ++row) {
        const bool isListed = m_listed.lists(rules[static_cast<std::size_t>(row)]);
        idle += isListed ? 0 : 1;
        if (const bool hidden = !isListed && !m_showsAll; hidden != m_view->isRowHidden(row, {})) {
            m_view->setRowHidden(row, {}, hidden);
            hasShifted = true;
        }
    }
    if (hasShifted)
        keepChosenInSight();
    const QString count = idle == 1 ? tr("1 rule matches nothing") : tr("%1 rules match nothing").arg(idle);
    m_fold->setText(m_showsAll ? tr("%1: hide").arg(count) : tr("%1: show").arg(count));
    m_fold->setToolTip(tr("They match nothing with the current metric and filters, but they still apply."));
    m_fold->setVisible(idle > 0);

    const std::array enabled{true, neighbour(-1).has_value(), neighbour(1).has_value(), chosen.has_value(),
                             chosen.has_value()};
    for (std::size_t i = 0; i < enabled.size(); ++i)
        m_rowActions[static_cast<qsizetype>(i)]->setEnabled(enabled[i]);
}

void RuleTable::followChoice()
{
    const QScopedValueRollback following(m_following, true);
    foldRows();
    const auto chosen = m_store.chosen();
    m_view->setCurrentIndex(chosen ? m_view->model()->index(static_cast<int>(*chosen), 0) : QModelIndex());
    refreshNotes();
}

void RuleTable::refreshNotes()
{
    // The notes take their room from the table, and must not cover the chosen row.
    if (m_view->viewport()->rect().contains(m_view->visualRect(m_view->currentIndex()).center()))
        keepChosenInSight();
    const RuleFindings::Found& found = m_findings.found();
    const std::string id = m_store.chosen() ? m_store.set().rules[*m_store.chosen()].id : "";
    QString state = m_findings.shadowText(id);
    if (const auto rule = found.scene ? found.rules->find(id) : std::nullopt;
        rule && found.rules->rules[*rule].enabled && found.scene->totals->rules[*rule].matched == 0)
        state = tr("Matches nothing in %1.").arg(qs(found.scene->describe()));
    showText(*m_state, state);

    const auto taker = m_findings.ruleToPass(id);
    m_moveAbove->setVisible(taker.has_value());
    m_moveAbove->setText(tr("Move above it"));
    m_moveAbove->setToolTip(plainTip("Put this rule right above " + taker.value_or("")));
    showText(*m_moved,
             found.moves ? tr("The last change moved %1.").arg(qs(describeMoves(*found.moves, found.scene->unit())))
                         : QString());
    showText(*m_failing,
             found.failures.empty()
                 ? QString()
                 : tr("<a href='#' style='color:%1'>Failing: %2</a>")
                       .arg(colorOf(Ink::Bad).name(), qs(formatCount(found.failures.size(), "example"))));
}

} // namespace ringfire::ui
