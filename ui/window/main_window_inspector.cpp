// The drawer, and the ways between its pages and the views.

#include "ui/common/strings.h"
#include "ui/flame/flame_view.h"
#include "ui/panels/inspector.h"
#include "ui/shell/drawer.h"
#include "ui/shell/scope_bar.h"
#include "ui/shell/status_line.h"
#include "ui/timeline/timeline_tab.h"
#include "ui/what_if/what_if_page.h"
#include "ui/window/main_window.h"

#include <QtWidgets>

namespace ringfire::ui {

void MainWindow::buildInspector()
{
    auto* inspector = new Inspector(m_session, *m_analysis);
    inspector->useSettings(m_settings);
    auto* whatIf = new WhatIfPage(m_session, *m_analysis);
    m_drawer = new Drawer(inspector, m_rules.page(), whatIf);
    connect(&m_session, &Session::whatIfWanted, whatIf, [this, whatIf] {
        m_drawer->hold(Drawer::Page::WhatIf);
        whatIf->focusNewest();
    });
    connect(inspector, &Inspector::whatIfRequested, this, &MainWindow::tryFrame);
    connect(&m_session, &Session::boxPicked, m_drawer, &Drawer::offerSelection);
    connect(m_drawer, &Drawer::pageChanged, this, [this] {
        if (!m_drawer->page())
            m_pages->currentWidget()->setFocus();
    });
    connect(inspector, &Inspector::newRuleRequested, &m_rules, &RuleEditor::addRuleFor);
    connect(inspector, &Inspector::pinRequested, &m_rules, &RuleEditor::pin);
    connect(inspector, &Inspector::ruleChosen, &m_rules, &RuleEditor::showRule);
    connect(inspector, &Inspector::timelineWanted, this, [this] {
        if (m_session.selected())
            m_longest.show(*m_session.selected());
    });

    TimelineStore* store = &m_timeline->store();
    const auto inspectSlice = [this, store, inspector] {
        const auto& slice = store->selected();
        if (!slice || !store->timeline() || m_session.view().tab != Tab::Timeline)
            return inspector->showSlice({});
        const Timeline& timeline = *store->timeline();
        inspector->showSlice(
            Inspector::Slice{timeline.job()->recorded, timeline.nodeOf(*slice),
                             store->links() ? describeSlice(timeline, *store->links()) : std::vector<Argument>(),
                             store->arguments(), store->argumentsNote(), slice});
    };
    connect(store, &TimelineStore::selectionChanged, inspector, inspectSlice);
    // A saved view can select its slice before the scene is there.
    connect(&m_session, &Session::sceneChanged, inspector, inspectSlice);
    connect(m_pages, &QStackedWidget::currentChanged, inspector, inspectSlice);
    connect(store, &TimelineStore::selectionChanged, m_drawer, [this, store] {
        // The links follow a moment later, and must not turn the drawer again.
        if (store->selected() && !store->links() && m_session.view().tab == Tab::Timeline)
            m_drawer->offerSelection();
    });
    connect(inspector, &Inspector::enclosingChosen, store, &TimelineStore::showEnclosing);
}

void MainWindow::connectRules()
{
    connect(&m_rules, &RuleEditor::pageWanted, m_drawer, [this] { m_drawer->setPage(Drawer::Page::Rules); });
    connect(&m_rules, &RuleEditor::noticed, this, &MainWindow::notice);
    connect(&m_rules.files(), &RuleFiles::failed, this, &MainWindow::complain);
    connect(m_flame, &FlameView::frameMenuOpening, &m_rules, &RuleEditor::extendFrameMenu);
    connect(m_timeline, &TimelineTab::sliceMenuOpening, &m_rules, &RuleEditor::extendSliceMenu);
    connect(m_status, &StatusLine::unknownStacksWanted, &m_rules, &RuleEditor::showUnknownStacks);

    QToolButton* button = &m_scope->rulesButton();
    const auto refresh = [this, button] {
        const bool isModified = m_rules.files().isModified();
        const QString name = buttonText(elideMiddle(m_rules.files().title().toStdString(), 22));
        button->setText(tr("Rules: %1").arg(name) + (isModified ? " •" : ""));
        button->setToolTip(isModified ? tr("The rules that colour the frames. They have edits that are not saved.")
                                      : tr("The rules that colour the frames"));
        button->setChecked(m_drawer->page() == Drawer::Page::Rules);
    };
    connect(&m_rules.files(), &RuleFiles::stateChanged, button, refresh);
    connect(m_drawer, &Drawer::pageChanged, button, refresh);
    connect(button, &QToolButton::clicked, m_drawer, [this] { m_drawer->toggle(Drawer::Page::Rules); });
    refresh();
}

void MainWindow::tryFrame(FrameId frame)
{
    const Scene& scene = *m_session.scene();
    WhatIf change = whatIfOfFrame(scene.request.capture->frames[frame], kFirstFactor);
    if (m_session.view().rank)
        change.ranks = {*m_session.view().rank};
    m_session.tryChanges({change});
}

void MainWindow::connectWhatIf()
{
    const auto offer = [this](QMenu* menu, FrameId frame) {
        const Capture& capture = *m_session.scene()->request.capture;
        if (toIndex(frame) < capture.frames.size() && hasCriticalPath(capture))
            menu->addAction(tr("What if…"), this, [this, frame] { tryFrame(frame); });
    };
    connect(m_flame, &FlameView::frameMenuOpening, this, offer);
    connect(m_timeline, &TimelineTab::sliceMenuOpening, this, [this, offer](QMenu* menu, NodeId node) {
        offer(menu, m_session.scene()->request.capture->tree.frame(node));
    });
}

void MainWindow::resetLayout()
{
    const int drawer = m_drawer->sizeHint().width();
    m_split->setSizes({std::max(m_split->width() - drawer, 1), drawer});
}

} // namespace ringfire::ui
