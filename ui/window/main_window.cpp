#include "ui/window/main_window.h"

#include "ui/benchmark/benchmark_tab.h"
#include "ui/collectives/collectives_tab.h"
#include "ui/common/banner.h"
#include "ui/common/icons.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/diff/diff_tab.h"
#include "ui/flame/flame_view.h"
#include "ui/memory/memory_tab.h"
#include "ui/operators/operators_tab.h"
#include "ui/overview/overview.h"
#include "ui/query/query_view.h"
#include "ui/session/failure_banner.h"
#include "ui/shell/drawer.h"
#include "ui/shell/rail.h"
#include "ui/shell/scope_bar.h"
#include "ui/shell/search_field.h"
#include "ui/shell/status_line.h"
#include "ui/shell/welcome.h"
#include "ui/steps/steps_view.h"
#include "ui/timeline/timeline_tab.h"
#include "ui/widgets/sections.h"
#include "ui/window/drop_catcher.h"

#include <QtWidgets>

namespace ringfire::ui {

MainWindow::MainWindow(QSettings& settings)
    : m_settings(settings)
    , m_rules(m_session, settings, this)
{
    setWindowTitle("Ringfire");
    // Every figure has a decimal point, so those that are typed should too.
    setLocale(QLocale::c());
    setWindowIcon(applicationIcon());
    buildViews();
    buildInspector();
    buildShell();
    connectRules();
    connectWhatIf();
    connectSearch();
    buildMenus();

    connect(new DropCatcher(this), &DropCatcher::dropped, this, &MainWindow::open);
    connect(&m_captures, &CaptureStore::opened, this, &MainWindow::onOpened);
    connect(&m_captures, &CaptureStore::foundRuns, this, &MainWindow::openRuns);
    connect(&m_captures, &CaptureStore::refused, this, &MainWindow::complain);
    connect(&m_session, &Session::failed, this, &MainWindow::complained);
    connect(&m_session, &Session::viewChanged, this, &MainWindow::followView);
    connect(&m_longest, &LongestSlice::noticed, this, &MainWindow::notice);
    connect(&m_session, &Session::requestChanged, this, [this] {
        const auto& capture = m_session.request().capture;
        setWindowTitle(capture ? qs(capture->name) + " – Ringfire" : "Ringfire");
        introduceExample();
    });
    followView();

    resize(QSize(1600, 1000).boundedTo(screen()->availableSize() * 0.95));
    restoreGeometry(settings.value("window/geometry").toByteArray());
    resetLayout();
    m_split->restoreState(settings.value("window/inspector").toByteArray());
}

MainWindow::~MainWindow()
{
    // The widgets hold references to members, which go before QObject deletes the children.
    m_session.disconnect(this);
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete centralWidget();
}

void MainWindow::buildViews()
{
    m_pages = new QStackedWidget;
    // Otherwise the widest view, even while hidden, would set the least size of the window.
    m_pages->setMinimumSize(50 * fontMetrics().horizontalAdvance('0'), 18 * fontMetrics().height());

    m_analysis = new AnalysisStore(m_session, m_pages);
    m_overview = new Overview(m_session, *m_analysis);
    m_overview->useSettings(m_settings);
    m_flame = new FlameView(m_session, m_longest);
    m_timeline = new TimelineTab(m_session, *m_analysis);
    auto* collectives = new CollectivesTab(m_session, *m_analysis);
    auto* steps = new StepsView(m_session, m_captures);
    m_benchmark = new BenchmarkTab(m_session, m_captures, QFileInfo(m_settings.fileName()).dir().filePath("runs"));
    for (View* view : std::initializer_list<View*>{
             m_overview, m_flame, m_timeline, collectives, new MemoryTab(m_session), new OperatorsTab(m_session), steps,
             new DiffTab(m_session, m_captures), m_benchmark, new QueryView(m_session, m_settings)})
        addView(view);

    connect(steps, &StepsView::choicesMade, this, &MainWindow::readAgain);
    connect(collectives, &CollectivesTab::replayWanted, this, [this] {
        m_session.showTab(Tab::Benchmark);
        m_benchmark->replayCapture();
    });
    connect(m_benchmark, &BenchmarkTab::runOpened, this, [this] {
        if (m_session.view().tab == Tab::Timeline)
            m_benchmark->showRunInTimeline();
    });
}

void MainWindow::addView(View* view)
{
    const auto tab = toId<Tab>(m_views.size());
    m_views.push_back(view);
    view->setObjectName(qs(kTabNames[toIndex(tab)]));
    auto* page = new QWidget;
    layOutColumn(page, {}, 0, {new FailureBanner(m_session, tab), {view, 1}});
    page->setFocusProxy(view);
    m_pages->addWidget(page);

    connect(view, &View::noticed, this, &MainWindow::notice);
    connect(view, &View::exported, this, [this](const QString& path) { notice(tr("Wrote %1").arg(path)); });
    connect(view, &View::failed, this, &MainWindow::complain);
}

void MainWindow::buildShell()
{
    m_scope = new ScopeBar(m_session, m_captures);
    m_banner = new Banner;
    m_banner->setObjectName("Banner");
    m_status = new StatusLine(m_session, m_captures);
    auto* rail = new Rail(m_session);
    connect(rail, &Rail::chosen, this, &MainWindow::turnTo);
    connect(m_status, &StatusLine::problemsWanted, this, &MainWindow::showProblems);
    m_split = splitter(Qt::Horizontal, {m_pages, m_drawer});
    m_split->setStretchFactor(0, 1);

    auto* work = new QVBoxLayout;
    work->addWidget(m_banner);
    work->addWidget(m_split, 1);
    auto* middle = new QHBoxLayout;
    middle->addWidget(rail);
    middle->addWidget(separator(Qt::Vertical));
    middle->addLayout(work, 1);

    setCentralWidget(new QWidget);
    layOutColumn(centralWidget(), {}, 0,
                 {m_scope, separator(Qt::Horizontal), {middle, 1}, separator(Qt::Horizontal), m_status});
}

void MainWindow::connectSearch()
{
    SearchField* search = &m_scope->search();
    const auto showHits = [this, search] { search->showHits(currentView().hits()); };
    for (const View* view : m_views)
        connect(view, &View::hitsChanged, search, showHits);
    connect(&m_session, &Session::viewChanged, search, showHits);

    const auto turnToHits = [this] {
        if (m_session.request().capture && !currentView().searches())
            m_session.showTab(Tab::Flame);
    };
    connect(search, &SearchField::textEdited, this, turnToHits);
    connect(search, &SearchField::stepped, this, [this, turnToHits](int direction) {
        turnToHits();
        currentView().stepThroughHits(direction);
    });
    connect(search, &SearchField::left, this, [this] { m_pages->currentWidget()->setFocus(); });
    connect(search, &SearchField::commandsWanted, this, &MainWindow::showCommands);
}

View& MainWindow::currentView() const
{
    return *m_views[toIndex(m_session.view().tab)];
}

void MainWindow::turnTo(Tab tab)
{
    m_session.showTab(tab);
    m_pages->currentWidget()->setFocus();
}

void MainWindow::followView()
{
    const Tab tab = m_session.view().tab;
    const bool hasContent = m_session.request().capture || tab == Tab::Benchmark;
    QWidget* page = hasContent ? m_pages->widget(static_cast<int>(tab)) : m_welcome;
    if (page == m_pages->currentWidget())
        return;
    const bool isTyping = m_scope->search().hasFocus() && !m_scope->search().text().isEmpty();
    m_pages->setCurrentWidget(page);
    // A benchmark has no frames to select or to colour, and needs the width.
    m_drawer->setAside(tab == Tab::Benchmark);
    // Of the pages, only the rules apply to both sides of a diff.
    if (tab == Tab::Diff && m_drawer->page() != Drawer::Page::Rules)
        m_drawer->setAside(true);
    if (!isTyping)
        page->setFocus();
}

void MainWindow::setFirstTab(Tab tab)
{
    m_keepsFirstTab = true;
    m_session.showTab(tab);
}

void MainWindow::notice(const QString& text)
{
    m_status->notice(text);
}

void MainWindow::complain(const QString& message)
{
    // Several parts of a view may read the same faulty file.
    if (message == m_banner->text())
        return;
    m_banner->showMessage(message);
    emit complained(message);
}

void MainWindow::setTheme(Theme theme)
{
    applyTheme(theme);
    m_session.changeLook([&](Look& look) { look.theme = theme; });
}

bool MainWindow::isIdle() const
{
    const QList<BackgroundTask*> jobs = findChildren<BackgroundTask*>();
    return !m_session.isBusy() && !m_rules.hasPendingEdit() && !m_benchmark->isProbing() && m_captures.loads().empty()
        && !m_drawer->isOpening() && std::ranges::none_of(jobs, &BackgroundTask::isRunning);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    if (!settleNotes(m_captures.captures()) || !m_rules.files().settleAndClose())
        return event->ignore();
    keepLastView();
    m_settings.setValue("window/geometry", saveGeometry());
    m_settings.setValue("window/inspector", m_split->saveState());
    event->accept();
}

} // namespace ringfire::ui
