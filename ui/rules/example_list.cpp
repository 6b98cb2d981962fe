#include "ui/rules/example_list.h"

#include "ui/common/icons.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/tables.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {

ExampleList::ExampleList(Session& session, RuleStore& store, const RuleFindings& findings)
    : m_session(session)
    , m_store(store)
    , m_findings(findings)
    , m_rows(new QTreeWidget)
    , m_detail(plainLabel("ExampleDetail"))
{
    m_rows->setObjectName("ExampleRows");
    m_rows->setHeaderLabels({tr("Stack"), tr("Expected"), tr("Result")});
    setUpTable(*m_rows, tr("Examples"), {0, 14, 7});
    m_rows->setTextElideMode(Qt::ElideLeft);
    QLabel* hint = plainLabel("ExampleHint");
    showText(*hint,
             tr("Select a frame and pin it as an example. Every edit then checks that its stack keeps its domain."));
    auto* expect = new QPushButton(tr("Expect…"));
    auto* remove = new QPushButton(tr("Remove"));
    remove->setObjectName("RemoveExample");
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(expect);
    buttons->addWidget(remove);
    buttons->addStretch();
    layOutColumn(this, {kMargin, 0, kMargin, kGap}, kGap, {hint, {m_rows, 1}, m_detail, buttons});

    const auto enable = [this, expect, remove] {
        expect->setEnabled(m_rows->currentItem() != nullptr);
        remove->setEnabled(m_rows->currentItem() != nullptr);
        describeChosen();
    };
    connect(m_rows, &QTreeWidget::currentItemChanged, this, enable);
    connect(m_rows, &QTreeWidget::itemDoubleClicked, this, &ExampleList::expectOther, Qt::QueuedConnection);
    connect(expect, &QPushButton::clicked, this, &ExampleList::expectOther);
    connect(remove, &QPushButton::clicked, this, [this] {
        const auto row = static_cast<std::size_t>(m_rows->currentIndex().row());
        m_store.apply({tr("remove example"), [&](RuleEdit& edit) { edit.removeExample(row); }});
    });
    connect(&store, &RuleStore::changed, this, &ExampleList::refresh);
    connect(&findings, &RuleFindings::changed, this, &ExampleList::refresh);
    connect(&session, &Session::lookChanged, this, &ExampleList::refresh);
    refresh();
    enable();
}

void ExampleList::refresh()
{
    const RuleSet& set = m_store.set();
    const RuleFindings::Found& found = m_findings.found();
    const bool checked = found.rules->examples == set.examples;
    const int current = m_rows->currentIndex().row();
    m_rows->clear();
    for (std::size_t i = 0; i < set.examples.size(); ++i) {
        const Example& example = set.examples[i];
        auto* item = new QTreeWidgetItem(
            m_rows, {qs(printable(example.stack)).right(300), qs(example.domain), checked ? tr("passes") : QString()});
        item->setToolTip(0, plainTip(example.stack));
        item->setIcon(1, swatchIcon(set.colorOf(example.domain, m_session.look().theme)));
        const auto failure = std::ranges::find(found.failures, i, &FailedExample::index);
        if (checked && failure != found.failures.end()) {
            item->setText(2, tr("fails"));
            item->setToolTip(2, plainTip(failure->message));
            item->setForeground(2, colorOf(Ink::Bad));
        }
    }
    const int firstFailing = checked && !found.failures.empty() ? static_cast<int>(found.failures[0].index) : -1;
    m_rows->setCurrentItem(
        m_rows->topLevelItem(std::min(current < 0 ? firstFailing : current, m_rows->topLevelItemCount() - 1)));
}

void ExampleList::describeChosen()
{
    const RuleFindings::Found& found = m_findings.found();
    const auto row = static_cast<std::size_t>(m_rows->indexOfTopLevelItem(m_rows->currentItem()));
    const auto failure = std::ranges::find(found.failures, row, &FailedExample::index);
    const bool fails = failure != found.failures.end() && found.rules->examples == m_store.set().examples;
    showFault(*m_detail, fails ? tr("It %1.").arg(qs(failure->message)) : QString(), m_session.look().theme);
}

void ExampleList::expectOther()
{
    if (!m_rows->currentItem())
        return;
    const auto row = static_cast<std::size_t>(m_rows->currentIndex().row());
    Example example = m_store.set().examples[row];
    QStringList domains;
    std::ranges::transform(m_store.set().domainNames(), std::back_inserter(domains), qs);
    bool accepted = false;
    example.domain = QInputDialog::getItem(this, tr("Example"), tr("The domain that this stack must get:"), domains,
                                           static_cast<int>(domains.indexOf(qs(example.domain))), true, &accepted)
                         .trimmed()
                         .toStdString();
    if (accepted)
        m_store.apply({tr("edit example"), [&](RuleEdit& edit) { edit.replaceExample(row, example); }});
}

} // namespace ringfire::ui
