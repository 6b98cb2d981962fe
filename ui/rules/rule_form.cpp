#include "ui/rules/rule_form.h"

#include "core/analysis/coverage/rule_suggestions.h"
#include "core/rules/inheritance.h"
#include "core/rules/rule_parser.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/rules/condition_row.h"
#include "ui/rules/match_list.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {

RuleForm::RuleForm(Session& session, RuleStore& store, const QList<QAction*>& actions)
    : m_session(session)
    , m_store(store)
    , m_heading(new Heading({}))
    , m_id(new QLineEdit)
    , m_domain(new QComboBox)
    , m_conditionLayout(new QVBoxLayout)
    , m_communication(new QCheckBox(tr("Communication")))
    , m_note(new QLineEdit)
    , m_fault(plainLabel("RuleFault"))
    , m_matches(new MatchList(session))
{
    setObjectName("RuleForm");
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* page = new QWidget;
    auto* layout = layOutColumn(page, {kMargin, kTight, kMargin, kTight}, kGap, {buildHead(actions)});
    addFields(*layout);
    setWidget(page);

    m_pause.setSingleShot(true);
    m_pause.setInterval(50);
    connect(&m_pause, &QTimer::timeout, this, &RuleForm::apply);
    connect(m_id, &QLineEdit::textEdited, this, [this] { onEdited("id"); });
    connect(m_domain, &QComboBox::currentTextChanged, this, [this] { onEdited("domain"); });
    connect(m_communication, &QCheckBox::clicked, this, [this] { onEdited("communication"); });
    connect(m_note, &QLineEdit::textEdited, this, [this] { onEdited("note"); });
    connect(&store, &RuleStore::aboutToChange, this, &RuleForm::flush);
    connect(&store, &RuleStore::changed, this, &RuleForm::follow);
    connect(&store, &RuleStore::choiceChanged, this, &RuleForm::follow);
    follow();
}

QLayout* RuleForm::buildHead(const QList<QAction*>& actions)
{
    auto* head = layOutRow(nullptr, {}, 0, {{m_heading, 1}});
    for (QAction* action : actions) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAccessibleName(action->text().remove('&'));
        button->setAutoRaise(true);
        button->setFocusPolicy(Qt::TabFocus);
        head->addWidget(button);
    }
    QToolButton* close = iconButton("CloseRule", "close", tr("Close the rule"));
    connect(close, &QToolButton::clicked, this, [this] {
        flush();
        m_draftPlace.reset();
        m_store.choose({});
    });
    head->addSpacing(kGap);
    head->addWidget(close);
    return head;
}

void RuleForm::addFields(QVBoxLayout& layout)
{
    m_id->setObjectName("RuleId");
    m_domain->setObjectName("RuleDomain");
    m_domain->setEditable(true);
    m_domain->setInsertPolicy(QComboBox::NoInsert);
    m_domain->setMaxVisibleItems(20);
    m_domain->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_domain->setMinimumContentsLength(8);
    m_domain->setToolTip(tr("Choose a domain, or type the name of a new one"));
    m_communication->setObjectName("RuleCommunication");
    m_communication->setToolTip(
        tr("Count the kernels that this rule matches as communication, in overlap, exposed time "
           "and the collectives"));
    m_note->setObjectName("RuleNote");
    m_note->setAccessibleName(tr("Note"));
    m_note->setPlaceholderText(tr("Note: why this rule exists"));
    QToolButton* more = linkButton("AddCondition", tr("Add condition"));
    more->setToolTip(tr("All conditions must hold on the same frame"));
    connect(more, &QToolButton::clicked, this, [this] {
        const bool hasFile =
            std::ranges::any_of(m_conditions, [](const auto* row) { return row->condition().field == Field::File; });
        addCondition({hasFile ? Field::Name : Field::File, Operator::Contains, {}})->setFocus();
    });

    auto* top = new QHBoxLayout;
    for (const auto& [text, field] : {std::pair<QString, QWidget*>(tr("Id"), m_id), {tr("Domain"), m_domain}}) {
        auto* label = new QLabel(text);
        label->setForegroundRole(QPalette::PlaceholderText);
        label->setBuddy(field);
        top->addWidget(label);
        top->addWidget(field, 1);
    }
    auto* bottom = new QHBoxLayout;
    bottom->addWidget(more);
    bottom->addStretch();
    bottom->addWidget(m_communication);
    layout.addLayout(top);
    layout.addLayout(m_conditionLayout);
    layout.addWidget(m_fault);
    layout.addLayout(bottom);
    layout.addWidget(m_note);
    layout.addWidget(m_matches, 1);
}

void RuleForm::showPlace()
{
    const auto chosen = m_store.chosen();
    if (!chosen)
        return m_heading->setTitle(tr("New rule"));
    const RuleSet& set = m_store.set();
    const QString origin = isInherited(set, *chosen) ? tr("from %1") : tr("changed from %1");
    m_heading->setTitle(tr("Rule %1 of %2").arg(*chosen + 1).arg(set.rules.size()),
                        originalOf(set, *chosen) ? origin.arg(qs(set.extends)) : QString());
}

void RuleForm::follow()
{
    showPlace();
    if (m_ownChange)
        return;
    const auto chosen = m_store.chosen();
    const std::optional<Rule> rule = chosen ? std::optional(m_store.set().rules[*chosen]) : std::nullopt;
    if (m_draftPlace && !rule) {
        m_draftPlace = std::min(*m_draftPlace, m_store.set().rules.size());
        return;
    }
    m_draftPlace.reset();
    if (!rule)
        m_store.setUnapplied({});
    const bool isOther = m_shown != rule;
    m_shown = rule;
    if (rule && isOther)
        load(*rule);
    emit contentChanged();
}

void RuleForm::startDraft(std::size_t place)
{
    m_store.choose({});
    m_draftPlace = place;
    load({unusedId(m_store.set(), "new-rule"), std::string(kNewDomain), {Condition()}});
    emit contentChanged();
    m_conditions[0]->setFocus();
}

void RuleForm::focusDomain()
{
    m_domain->setFocus();
    m_domain->lineEdit()->selectAll();
}

void RuleForm::load(const Rule& rule)
{
    m_id->setText(qs(rule.id));
    m_id->setCursorPosition(0);
    m_communication->setChecked(rule.communication);
    m_note->setText(qs(rule.note));
    m_note->setCursorPosition(0);
    m_note->setToolTip(rule.note.empty() ? QString() : plainTip(rule.note));
    QStringList domains;
    for (const auto& names : {m_store.set().domainNames(), builtInDomains()})
        std::ranges::transform(names, std::back_inserter(domains), qs);
    domains.removeDuplicates();
    domains.sort();
    m_domain->clear();
    m_domain->addItems(domains);
    m_domain->setCurrentIndex(static_cast<int>(domains.indexOf(qs(rule.domain))));
    m_domain->setEditText(qs(rule.domain));
    qDeleteAll(std::exchange(m_conditions, {}));
    for (const Condition& condition : rule.conditions)
        addCondition(condition);
    m_fault->hide();
    m_store.setUnapplied({});
    m_matches->setRule(rule.id);
    m_pause.stop();
}

ConditionRow* RuleForm::addCondition(const Condition& condition)
{
    auto* row = new ConditionRow(condition);
    m_conditions << row;
    m_conditionLayout->addWidget(row);
    connect(row, &ConditionRow::edited, this, [this] { onEdited("conditions"); });
    connect(row, &ConditionRow::removeRequested, this, [this, row] {
        m_conditions.removeOne(row);
        row->hide();
        row->deleteLater();
        tidyConditions();
        onEdited("removal");
    });
    tidyConditions();
    return row;
}

void RuleForm::tidyConditions()
{
    QWidget* last = m_domain;
    for (ConditionRow* row : std::as_const(m_conditions)) {
        row->setRemovable(m_conditions.size() > 1);
        for (QWidget* field : row->findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            if (field->focusPolicy() != Qt::NoFocus)
                setTabOrder(std::exchange(last, field), field);
        }
    }
}

void RuleForm::onEdited(const QString& field)
{
    m_editedField = field;
    m_pause.start();
}

void RuleForm::flush()
{
    if (m_pause.isActive())
        apply();
}

Rule RuleForm::typedRule(QString& fault)
{
    Rule rule = m_shown.value_or(Rule());
    const auto take = [&](std::string& field, std::string typed, const std::optional<std::string>& reason) {
        if (reason)
            fault = qs(*reason);
        else
            field = std::move(typed);
    };
    if (const std::string id = m_id->text().trimmed().toStdString(); m_id->isModified() || !m_shown)
        take(rule.id, id, idFault(m_store.set(), id, m_store.chosen()));
    const std::string domain = m_domain->currentText().trimmed().toStdString();
    take(rule.domain, domain, nameFault(domain) ? "The domain's name " + *nameFault(domain) + "." : nameFault(domain));
    rule.communication = m_communication->isChecked();
    if (m_note->isModified())
        rule.note = m_note->text().toStdString();

    std::vector<Condition> conditions;
    bool valid = true;
    for (ConditionRow* row : std::as_const(m_conditions)) {
        valid &= row->check(m_session.look().theme);
        if (Condition condition = row->condition(); !condition.patterns.empty())
            conditions.push_back(std::move(condition));
    }
    if (valid && !conditions.empty())
        rule.conditions = std::move(conditions);
    else
        fault = valid ? tr("A rule needs a pattern.") : tr("A pattern is not valid.");
    return rule;
}

void RuleForm::apply()
{
    m_pause.stop();
    const auto chosen = m_store.chosen();
    if (!chosen && !m_draftPlace)
        return;
    QString fault;
    const Rule rule = typedRule(fault);
    if (chosen || fault.isEmpty()) {
        const QScopedValueRollback own(m_ownChange, true);
        const QString refusal = m_store.tryStep(
            {chosen ? tr("edit rule") : tr("add rule"),
             [&](RuleEdit& edit) { chosen ? edit.replaceRule(*chosen, rule) : edit.insertRule(*m_draftPlace, rule); },
             rule.id, m_editedField});
        fault = refusal.isEmpty() ? fault : refusal;
    }
    if (const auto stored = m_store.chosen()) {
        m_draftPlace.reset();
        m_shown = m_store.set().rules[*stored];
        if (!chosen || m_editedField == "id")
            m_matches->setRule(m_shown->id);
    }
    if (!fault.isEmpty())
        fault += m_shown ? tr(" For now, %1 is %2 where %3.")
                               .arg(qs(m_shown->id), qs(m_shown->domain), qs(elideMiddle(m_shown->describe(), 160)))
                         : tr(" The new rule is not in the set.");
    showFault(*m_fault, fault, m_session.look().theme);
    m_store.setUnapplied(fault);
}

} // namespace ringfire::ui
