#include "core/analysis/flame/evidence.h"
#include "core/remote/remote_path.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/common/zoom_canvas.h"
#include "ui/flame/flame_view.h"
#include "ui/shell/command_palette.h"
#include "ui/shell/drawer.h"
#include "ui/shell/examples.h"
#include "ui/shell/problem_list.h"
#include "ui/shell/rail.h"
#include "ui/shell/scope_bar.h"
#include "ui/shell/search_field.h"
#include "ui/shell/welcome.h"
#include "ui/timeline/timeline_tab.h"
#include "ui/window/help.h"
#include "ui/window/main_window.h"
#include "ui/window/manual.h"
#include "ui/window/menu_mirror.h"

#include <QtWidgets>

namespace ringfire::ui {

void MainWindow::buildMenus()
{
    m_commands = new CommandPalette(m_session, centralWidget());
    buildFileMenu();
    buildViewMenu();
    m_flame->addActionsTo(*menuBar()->addMenu(tr("&Graph")));
    m_timeline->addActionsTo(*menuBar()->addMenu(tr("&Timeline")));
    m_rules.fillMenu(*menuBar()->addMenu(tr("&Rules")));
    QMenu* help = menuBar()->addMenu(tr("&Help"));
    help->addAction(tr("&Manual"), Qt::Key_F1, this, [this] { showManual(*this); });
    help->addAction(tr("Mouse and &keys"), Qt::Key_Question, this,
                    [this] { showKeys(*this, currentView(), titleOf(m_session.view().tab)); });
    help->addAction(tr("&About Ringfire"), this, [this] { showAbout(this); });
    for (const QAction* title : menuBar()->actions())
        mirrorLocalActions(*title->menu());
    connect(&m_scope->shareMenu(), &QMenu::aboutToShow, this, &MainWindow::fillShareMenu);
    refreshRecent();
}

void MainWindow::buildFileMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    const auto lastFolder = [this] {
        const std::vector<Paths> recent = m_recent.all();
        return recent.empty() || remotePathOf(recent[0][0]) ? QString() : pathText(recent[0][0].parent_path());
    };
    QAction* files = menu->addAction(tr("&Open…"), QKeySequence::Open, this, [this, lastFolder] {
        Paths paths;
        std::ranges::transform(QFileDialog::getOpenFileNames(this, tr("Open captures"), lastFolder()),
                               std::back_inserter(paths), toPath);
        open(paths);
    });
    QAction* folder = menu->addAction(tr("Open &folder…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, this, [this, lastFolder] {
        const QString path = QFileDialog::getExistingDirectory(this, tr("Open a folder of ranks"), lastFolder());
        if (!path.isEmpty())
            open({toPath(path)});
    });
    QAction* remote = menu->addAction(tr("Open re&mote…"), this, &MainWindow::askForRemotePath);
    m_recentMenu = menu->addMenu(tr("Open &recent"));
    QMenu* examples = menu->addMenu(tr("Open an e&xample"));
    for (const BundledExample& example : bundledExamples())
        examples->addAction(example.title, this, [this, path = example.path] { open({path}); })
            ->setStatusTip(example.summary);
    m_restoreView = menu->addAction(tr("Restore the &last view"), this, &MainWindow::restoreLastView);
    m_restoreView->setEnabled(QFileInfo::exists(pathText(lastViewPath())));
    QAction* benchmark =
        menu->addAction(tr("Run a &benchmark"), Qt::CTRL | Qt::Key_R, this, [this] { turnTo(Tab::Benchmark); });
    menu->addSeparator();
    m_saveView = menu->addAction(tr("Save &view…"), Qt::CTRL | Qt::ALT | Qt::Key_S, this, &MainWindow::askToSaveView);
    QAction* save = menu->addAction(tr("&Export…"), Qt::CTRL | Qt::Key_E, this, [this] {
        const QList<QAction*> own = currentView().shareActions();
        (own.empty() ? m_flame->shareActions() : own).front()->trigger();
    });
    QAction* close = menu->addAction(tr("&Close capture"), Qt::CTRL | Qt::Key_W, this,
                                     [this] { closeCapture(std::shared_ptr(m_session.request().capture)); });
    menu->addSeparator();
    menu->addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close);

    const auto enable = [this, save, close] {
        const bool hasCapture = m_session.request().capture != nullptr;
        close->setEnabled(hasCapture);
        save->setEnabled(hasCapture || m_session.view().tab == Tab::Benchmark);
        m_saveView->setEnabled(hasCapture || m_session.view().tab == Tab::Benchmark);
    };
    connect(&m_session, &Session::viewChanged, this, enable);
    enable();

    m_scope->setCaptureActions({files, folder, remote, m_recentMenu->menuAction(), examples->menuAction(), close});
    m_welcome = new Welcome(m_captures, {{files, folder, benchmark}, examples->actions()});
    m_pages->addWidget(m_welcome);
}

void MainWindow::refreshRecent()
{
    for (QAction* action : m_recentMenu->actions()) {
        m_recentMenu->removeAction(action);
        action->deleteLater();
    }
    for (const Paths& paths : m_recent.all()) {
        const QFileInfo first(QDir::cleanPath(pathText(paths[0])));
        QString text = buttonText(elideMiddle(first.fileName().toStdString(), 50));
        if (paths.size() > 1)
            text += tr(" and %1 more").arg(paths.size() - 1);
        QAction* action = m_recentMenu->addAction(text, this, [this, paths] { open(paths); });
        action->setStatusTip(first.path());
        action->setToolTip(plainTip(first.filePath().toStdString()));
    }
    m_recentMenu->setToolTipsVisible(true);
    m_recentMenu->setEnabled(!m_recentMenu->isEmpty());
    m_welcome->setRecent((m_restoreView->isEnabled() ? QList{m_restoreView} : QList<QAction*>())
                         + m_recentMenu->actions());
}

void MainWindow::fillShareMenu()
{
    QMenu& menu = m_scope->shareMenu();
    menu.clear();
    menu.addAction(m_saveView);
    if (m_pages->currentWidget() == m_welcome)
        return;
    addPackAction(menu);
    addReportActions(menu);
    menu.addAction(tr("Copy a screenshot of this view"), this, [this] {
        QApplication::clipboard()->setPixmap(m_pages->currentWidget()->grab());
        notice(tr("The picture is on the clipboard."));
    });
    menu.addSeparator();
    menu.addActions(currentView().shareActions());
}

void MainWindow::buildViewMenu()
{
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    QAction* back = menu->addAction(tr("&Back"), Qt::ALT | Qt::Key_Left, &m_session, &Session::goBack);
    QAction* forward = menu->addAction(tr("&Forward"), Qt::ALT | Qt::Key_Right, &m_session, &Session::goForward);
    const auto enable = [this, back, forward] {
        back->setEnabled(m_session.canGoBack());
        forward->setEnabled(m_session.canGoForward());
    };
    connect(&m_session, &Session::viewChanged, this, enable);
    connect(&m_session, &Session::zoomChanged, this, enable);
    enable();

    menu->addAction(tr("&Search"), &m_scope->search(), &SearchField::takeFocus)
        ->setShortcuts({QKeySequence::Find, Qt::Key_Slash});
    menu->addAction(tr("Find a co&mmand…"), Qt::CTRL | Qt::Key_K, this, &MainWindow::showCommands);
    menu->addSeparator();
    for (const Tab tab : kRailOrder) {
        const QKeySequence key(tab == Tab::Query ? "Q" : QString::number(toIndex(tab) + 1));
        menu->addAction(titleOf(tab), key, this, [this, tab] { turnTo(tab); });
    }
    menu->addSeparator();
    menu->addAction(tr("&Captures"), Qt::CTRL | Qt::Key_B, m_scope, &ScopeBar::showCaptureMenu);
    menu->addAction(tr("&Inspector"), Qt::CTRL | Qt::Key_I, this,
                    [this] { m_drawer->toggle(m_drawer->page().value_or(Drawer::Page::Selection)); });
    menu->addAction(tr("R&ules"), Qt::CTRL | Qt::Key_L, this, [this] { m_drawer->toggle(Drawer::Page::Rules); });
    menu->addAction(tr("&What if…"), Qt::CTRL | Qt::Key_J, this, [this] { m_drawer->toggle(Drawer::Page::WhatIf); });
    menu->addAction(tr("&Problems"), this, &MainWindow::showProblems);
    menu->addAction(tr("&Reset layout"), this, &MainWindow::resetLayout);
    menu->addSeparator();
    addPreferences(*menu);
}

void MainWindow::addPreferences(QMenu& menu)
{
    QMenu* themes = menu.addMenu(tr("&Theme"));
    auto* group = new QActionGroup(this);
    setTheme(systemTheme());
    for (const auto& [text, key, theme] : {std::tuple(tr("&System"), "system", systemTheme()),
                                           {tr("&Light"), "light", Theme::Light},
                                           {tr("&Dark"), "dark", Theme::Dark}}) {
        QAction* action = group->addAction(themes->addAction(text, this, [this, name = key, chosen = theme] {
            m_settings.setValue("theme", name);
            setTheme(chosen);
        }));
        action->setCheckable(true);
        if (m_settings.value("theme", "system").toString() == key)
            action->trigger();
    }
    QAction* smooth = menu.addAction(tr("Smooth m&otion"));
    smooth->setCheckable(true);
    smooth->setChecked(true);
    connect(smooth, &QAction::toggled, this, [this](bool on) {
        m_settings.setValue("smooth", on);
        for (ZoomCanvas* canvas : findChildren<ZoomCanvas*>())
            canvas->setSmooth(on);
    });
    smooth->setChecked(m_settings.value("smooth", true).toBool());
}

void MainWindow::showCommands()
{
    std::vector<CommandPalette::Command> commands;
    const auto addMenu = [&](QMenu& menu, const QString& group) {
        // Some menus bring their actions up to date only as they open.
        emit menu.aboutToShow();
        for (CommandPalette::Command& command : CommandPalette::commandsOf(menu, group)) {
            const auto isSame = [&](const CommandPalette::Command& other) { return other.name == command.name; };
            if (std::ranges::none_of(commands, isSame))
                commands.push_back(std::move(command));
        }
    };
    for (const QAction* title : menuBar()->actions())
        addMenu(*title->menu(), title->text().remove('&'));
    addMenu(m_scope->shareMenu(), tr("Share"));
    for (const QToolButton* options : currentView().findChildren<QToolButton*>("Options")) {
        if (options->isVisible())
            addMenu(*options->menu(), tr("Options"));
    }
    for (const Rule& rule : m_rules.store().set().rules)
        commands.push_back({qs(printable(rule.id)), tr("Rule"), qs(printable(rule.domain)),
                            [this, id = qs(rule.id)] { m_rules.showRule(id); }});
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    for (std::size_t rank = 0; capture && capture->ranks.size() > 1 && rank < capture->ranks.size(); ++rank) {
        const auto choose = [this, number = rankNumber(*capture, rank)] {
            m_session.change([number](ViewState& view) { view.rank = number; });
        };
        commands.push_back({qs(printable(capture->ranks[rank].label())), tr("Rank"), {}, choose});
    }
    m_commands->open(std::move(commands));
}

void MainWindow::showProblems()
{
    auto* dialog = new QDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Problems in the files"));
    (new QVBoxLayout(dialog))->addWidget(new ProblemList(m_captures, m_session));
    dialog->resize(width() * 4 / 5, 14 * rowHeight());
    dialog->show();
}

} // namespace ringfire::ui
