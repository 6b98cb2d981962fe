#include "ui/rules/rule_page.h"

#include "ui/common/banner.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/rules/domain_list.h"
#include "ui/rules/example_list.h"
#include "ui/rules/rule_form.h"
#include "ui/rules/rule_table.h"
#include "ui/rules/unknown_list.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"

#include <QtWidgets>

namespace ringfire::ui {

RulePage::RulePage(Session& session, RuleStore& store, const RuleFindings& findings)
    : m_banner(new Banner)
    , m_setButton(menuButton("RuleSet", {}))
    , m_save(textButton("SaveRules", tr("Save")))
    , m_switch(new Segmented("RuleParts", tr("Part of the rule editor"),
                             {tr("Rules"), tr("Unknown"), tr("Examples"), tr("Domains")}))
    , m_parts(new QStackedWidget)
    , m_table(new RuleTable(session, store, findings))
    , m_form(new RuleForm(session, store, m_table->actionsOnChosen()))
    , m_panes(splitter(Qt::Vertical, {m_table, m_form}))
{
    setObjectName("RulePage");
    setWindowTitle(tr("Rules"));
    m_banner->setObjectName("RuleBanner");
    m_form->hide();
    m_switch->describe(static_cast<int>(Part::Rules), tr("The rules, in the order in which they are tried"));
    m_switch->describe(static_cast<int>(Part::Unknown), tr("The heaviest stacks that no rule matches"));
    m_switch->describe(static_cast<int>(Part::Examples), tr("Pinned stacks, which every edit checks again"));
    m_switch->describe(static_cast<int>(Part::Domains), tr("The names and colours that rules give"));
    auto* unknown = new UnknownList(session, findings);
    m_parts->addWidget(m_panes);
    m_parts->addWidget(unknown);
    m_parts->addWidget(new ExampleList(session, store, findings));
    m_parts->addWidget(new DomainList(session, store));

    auto* head = layOutColumn(nullptr, {kMargin, kGap, kMargin, 0}, kGap, {buildBar()});
    head->addWidget(m_switch, 0, Qt::AlignLeft);
    layOutColumn(this, {}, kGap, {head, m_banner, {m_parts, 1}});

    connect(m_switch, &Segmented::chosen, m_parts, &QStackedWidget::setCurrentIndex);
    connect(m_form, &RuleForm::contentChanged, this, &RulePage::fitForm);
    connect(m_table, &RuleTable::examplesRequested, this, [this] { showPart(Part::Examples); });
    connect(unknown, &UnknownList::ruleRequested, this, &RulePage::coverRequested);
    connect(m_save, &QToolButton::clicked, this, &RulePage::saveRequested);
    connect(&store, &RuleStore::refused, m_banner, [this](const QString& reason) { m_banner->showMessage(reason); });
    showPart(Part::Rules);
}

QLayout* RulePage::buildBar()
{
    m_setButton->setAccessibleName(tr("Rule set"));
    m_save->setToolTip(tr("Save the rules (Ctrl+S)"));
    m_save->setFont(fontOf(TextStyle::Strong));
    m_save->setForegroundRole(QPalette::Link);
    QToolButton* add = textButton("AddRule", {});
    add->setDefaultAction(m_table->rowActions().front());
    auto* bar = layOutRow(nullptr, {}, kGap, {m_setButton, m_save});
    bar->addStretch();
    bar->addWidget(add);
    return bar;
}

QMenu& RulePage::setMenu() const
{
    return *m_setButton->menu();
}

void RulePage::showPart(Part part)
{
    m_switch->setCurrent(static_cast<int>(part));
    m_parts->setCurrentIndex(static_cast<int>(part));
}

void RulePage::showSet(const QString& title, std::string_view origin, bool isModified)
{
    constexpr std::size_t kLongestTitle = 18;
    m_setButton->setText(buttonText(elideMiddle(title.toStdString(), kLongestTitle)));
    m_setButton->setToolTip(plainTip(origin));
    m_save->setVisible(isModified);
}

void RulePage::fitForm()
{
    constexpr int kRetryMs = 30;
    if (m_form->hasRule() != m_form->isHidden())
        return;
    // The form takes its room from the list, whose rows must stay put while one may be about to be dragged.
    if (m_form->hasRule() && m_table->isPressed())
        return QTimer::singleShot(kRetryMs, this, &RulePage::fitForm);
    m_form->setVisible(m_form->hasRule());
    if (!std::exchange(m_panesAreSized, true))
        m_panes->setSizes({4000, 6000});
    m_table->keepChosenInSight();
}

} // namespace ringfire::ui
