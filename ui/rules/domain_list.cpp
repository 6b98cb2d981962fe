#include "ui/rules/domain_list.h"

#include "ui/common/flow_layout.h"
#include "ui/common/icons.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/tables.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {

DomainList::DomainList(Session& session, RuleStore& store)
    : m_session(session)
    , m_store(store)
    , m_rows(new QTreeWidget)
{
    m_rows->setObjectName("DomainRows");
    m_rows->setHeaderLabels({tr("Domain"), tr("Rules"), tr("Total")});
    setUpTable(*m_rows, tr("Domains"), {0, 6, 16});
    for (const int column : {1, 2})
        m_rows->headerItem()->setData(column, Qt::TextAlignmentRole, kAlignNumber);
    auto* buttons = new FlowLayout;
    const auto addButton = [&](const char* name, const QString& text, auto run) {
        QToolButton* button = textButton(name, text);
        connect(button, &QToolButton::clicked, this, run);
        buttons->addWidget(button);
    };
    addButton("AddDomain", tr("Add…"), &DomainList::add);
    addButton("RenameDomain", tr("Rename…"), &DomainList::rename);
    addButton("ColorDomain", tr("Colour…"), &DomainList::recolor);
    addButton("ResetDomain", tr("Default colour"), [this] {
        m_store.apply({tr("recolour domain"), [name = chosen()](RuleEdit& edit) { edit.recolorDomain(name, {}); }});
    });
    addButton("RemoveDomain", tr("Remove"), [this] {
        m_store.apply({tr("remove domain"), [name = chosen()](RuleEdit& edit) { edit.removeDomain(name); }});
    });
    layOutColumn(this, {kMargin, 0, kMargin, kGap}, kGap, {{m_rows, 1}, buttons});

    connect(m_rows, &QTreeWidget::itemDoubleClicked, this, &DomainList::rename, Qt::QueuedConnection);
    connect(&store, &RuleStore::changed, this, &DomainList::refresh);
    connect(&session, &Session::sceneChanged, this, &DomainList::refresh);
    connect(&session, &Session::lookChanged, this, &DomainList::refresh);
    refresh();
}

std::string DomainList::chosen() const
{
    return m_rows->currentItem() ? m_rows->currentItem()->text(0).toStdString() : "";
}

void DomainList::refresh()
{
    const RuleSet& set = m_store.set();
    const auto& scene = m_session.scene();
    const std::string current = chosen();
    const int scroll = m_rows->verticalScrollBar()->value();
    m_rows->clear();
    for (const std::string& name : set.domainNames()) {
        auto* item = new QTreeWidgetItem(
            m_rows, {qs(name), QString::number(std::ranges::count(set.rules, name, &Rule::domain))});
        item->setIcon(0, swatchIcon(set.colorOf(name, m_session.look().theme)));
        item->setData(1, Qt::TextAlignmentRole, kAlignNumber);
        item->setData(2, Qt::TextAlignmentRole, kAlignNumber);
        if (name == current || !m_rows->currentItem())
            m_rows->setCurrentItem(item);
        if (!scene)
            continue;
        const auto total = std::ranges::find(scene->totals->domains, name, &DomainTotal::name);
        if (total != scene->totals->domains.end() && total->weight > 0)
            item->setText(2, qs(scene->withShare(total->weight)));
    }
    m_rows->verticalScrollBar()->setValue(scroll);
}

void DomainList::add()
{
    const QString name = QInputDialog::getText(this, tr("Add domain"), tr("Name:")).trimmed();
    if (name.isEmpty())
        return;
    m_store.apply({tr("add domain"), [&](RuleEdit& edit) { edit.addDomain(name.toStdString()); }});
    m_rows->setCurrentItem(m_rows->findItems(name, Qt::MatchExactly).value(0, m_rows->currentItem()));
}

void DomainList::rename()
{
    const std::string from = chosen();
    const QString to = QInputDialog::getText(this, tr("Rename domain"), tr("New name:"), {}, qs(from)).trimmed();
    if (to.isEmpty())
        return;
    m_store.apply({tr("rename domain"), [&](RuleEdit& edit) { edit.renameDomain(from, to.toStdString()); }});
    m_rows->setCurrentItem(m_rows->findItems(to, Qt::MatchExactly).value(0, m_rows->currentItem()));
}

void DomainList::recolor()
{
    const std::string name = chosen();
    const QColor color = QColorDialog::getColor(m_store.set().colorOf(name, m_session.look().theme), this,
                                                tr("Colour of %1").arg(qs(name)));
    if (color.isValid())
        m_store.apply(
            {tr("recolour domain"), [&](RuleEdit& edit) { edit.recolorDomain(name, color.rgb() & RGB_MASK); }});
}

} // namespace ringfire::ui
