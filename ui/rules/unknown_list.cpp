#include "ui/rules/unknown_list.h"

#include "core/report/tables/scene_tables.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/table_view.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {

UnknownList::UnknownList(Session& session, const RuleFindings& findings)
    : m_session(session)
    , m_findings(findings)
    , m_summary(plainLabel("UnknownSummary"))
    , m_make(new QPushButton(tr("Make a rule")))
    , m_rows(new TableView("UnknownRows", tr("Unknown stacks"), {0, 16}))
{
    m_make->setObjectName("MakeRule");
    m_rows->setRootIsDecorated(true);
    m_rows->setTextElideMode(Qt::ElideRight);
    auto* layout = layOutColumn(this, {kMargin, 0, kMargin, kGap}, kGap, {m_summary});
    layout->addWidget(m_make, 0, Qt::AlignLeft);
    layout->addWidget(m_rows, 1);

    connect(&findings, &RuleFindings::changed, this, &UnknownList::refresh);
    connect(m_rows, &TableView::currentRowChanged, this, &UnknownList::showInGraph);
    connect(m_make, &QPushButton::clicked, this, [this] { emit ruleRequested(chosenGroup()->frame); });
    refresh();
}

const UnknownGroup* UnknownList::chosenGroup() const
{
    const QModelIndex current = m_rows->currentIndex();
    const int row = std::max(current.parent().isValid() ? current.parent().row() : current.row(), 0);
    const std::vector<UnknownGroup>& groups = m_findings.found().unknown;
    return groups.empty() ? nullptr : &groups[static_cast<std::size_t>(row)];
}

void UnknownList::refresh()
{
    const QSignalBlocker quiet(m_rows);
    m_rows->clear();
    const RuleFindings::Found& found = m_findings.found();
    m_make->setVisible(!found.unknown.empty());
    if (found.unknown.empty())
        return showText(*m_summary,
                        found.scene ? tr("No stack is unknown: each one in view is matched by a rule.")
                                    : tr("No capture is open."));
    const Scene& scene = *found.scene;
    showText(
        *m_summary,
        tr("No rule matches %1. ").arg(qs(scene.withShare(scene.totals->unknown())))
            + (found.unknown[0].isLastResort
                   ? tr("The frames below are also on other stacks, so a rule for one may match more than you want.")
                   : tr("A rule for the first frame would cover the most.")));
    m_rows->setTable(unknownStackTree(found.scene, found.unknown));
    m_rows->setCurrentRow(0);
}

void UnknownList::showInGraph()
{
    const auto& scene = m_session.scene();
    const QModelIndex current = m_rows->currentIndex();
    if (!current.isValid() || !scene || scene->shown != m_findings.found().scene->shown)
        return;
    const UnknownGroup& group = *chosenGroup();
    const bool isStack = current.parent().isValid();
    const auto child = static_cast<std::size_t>(isStack ? current.row() : 0);
    const std::vector<FrameId> stack = scene->stackOf(group.stacks[child]);
    const auto frame = isStack ? stack.end() - 1 : std::ranges::find(stack, group.frame);
    m_session.select(
        scene->flame->boxOf(stack, static_cast<std::size_t>(frame - stack.begin()), scene->capture().frames));
}

} // namespace ringfire::ui
