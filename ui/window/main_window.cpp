#include "ui/window/main_window.h"

#include "ui/common/banner.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/flame/flame_view.h"
#include "ui/panels/capture_list.h"
#include "ui/panels/inspector.h"
#include "ui/panels/problem_list.h"
#include "ui/panels/top_frames.h"
#include "ui/window/drop_catcher.h"
#include "ui/window/empty_state.h"

#include <QtWidgets>

namespace ringfire::ui {

MainWindow::MainWindow(QSettings& settings)
    : m_settings(settings)
{
    setWindowTitle("Ringfire");
    setWindowIcon(applicationIcon());
    buildViews();
    buildDocks();
    m_empty = new EmptyState(buildFileMenu());
    m_pages->insertWidget(0, m_empty);
    m_pages->setCurrentWidget(m_empty);
    buildViewMenu();
    m_flame->addActionsTo(*menuBar()->addMenu(tr("&Graph")));
    buildHelpMenu();
    refreshRecent();

    connect(new DropCatcher(this), &DropCatcher::dropped, this, &MainWindow::open);
    connect(&m_captures, &CaptureStore::opened, this, &MainWindow::onOpened);
    connect(&m_captures, &CaptureStore::refused, this, &MainWindow::complain);
    connect(&m_session, &Session::failed, this, &MainWindow::complain);
    connect(&m_session, &Session::requestChanged, this, [this] {
        const auto& capture = m_session.request().capture;
        m_pages->setCurrentWidget(capture ? static_cast<QWidget*>(m_tabs) : m_empty);
        setWindowTitle(capture ? qs(capture->name) + " – Ringfire" : "Ringfire");
    });

    // Most scenes are built before anyone could read a notice.
    auto* busy = new QLabel(tr("Working…"));
    auto* delay = new QTimer(this);
    delay->setSingleShot(true);
    statusBar()->addPermanentWidget(busy);
    busy->hide();
    connect(delay, &QTimer::timeout, busy, &QWidget::show);
    connect(&m_session, &Session::busyChanged, this, [this, busy, delay] {
        busy->hide();
        m_session.isBusy() ? delay->start(200) : delay->stop();
    });

    resize(QSize(1600, 1000).boundedTo(screen()->availableSize() * 0.95));
    restoreGeometry(settings.value("window/geometry").toByteArray());
    resetLayout();
    restoreState(settings.value("window/docks").toByteArray());
}

MainWindow::~MainWindow()
{
    // The views hold references to members, which go before QObject deletes the children.
    qDeleteAll(m_docks);
    delete centralWidget();
}

void MainWindow::buildViews()
{
    m_banner = new Banner;
    m_banner->setObjectName("Banner");
    m_flame = new FlameView(m_session);
    m_flame->setObjectName("flame");
    m_tabs = new QTabWidget;
    m_tabs->setDocumentMode(true);
    m_tabs->setTabBarAutoHide(true);
    m_tabs->addTab(m_flame, tr("Flame graph"));
    m_pages = new QStackedWidget;
    m_pages->addWidget(m_tabs);

    setCentralWidget(new QWidget);
    auto* layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_banner);
    layout->addWidget(m_pages, 1);
    connect(m_flame, &FlameView::failed, this, &MainWindow::complain);
    connect(m_flame, &FlameView::exported, this,
            [this](const QString& path) { statusBar()->showMessage(tr("Wrote %1").arg(path), 8000); });
}

QStringList MainWindow::viewNames()
{
    return {"flame"};
}

void MainWindow::showView(const QString& name)
{
    if (auto* view = m_tabs->findChild<QWidget*>(name))
        m_tabs->setCurrentWidget(view);
}

QDockWidget* MainWindow::addDock(QWidget* content, const char* name, Qt::DockWidgetArea area)
{
    auto* dock = new QDockWidget(content->windowTitle());
    dock->setObjectName(name);
    dock->setWidget(content);
    connect(content, &QWidget::windowTitleChanged, dock, &QWidget::setWindowTitle);
    addDockWidget(area, dock);
    return m_docks[name] = dock;
}

void MainWindow::buildDocks()
{
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCorner(Qt::BottomRightCorner, Qt::RightDockWidgetArea);
    auto* captures = new CaptureList(m_captures, m_session);
    captures->setWindowTitle(tr("Captures"));
    connect(captures, &CaptureList::closeRequested, this, &MainWindow::closeCapture);
    addDock(captures, "captures", Qt::LeftDockWidgetArea)->toggleViewAction()->setShortcut(Qt::CTRL | Qt::Key_B);
    addDock(new TopFrames(m_session), "frames", Qt::BottomDockWidgetArea);
    addDock(new ProblemList(m_captures, m_session), "problems", Qt::BottomDockWidgetArea);
    addDock(new Inspector(m_session), "inspector", Qt::RightDockWidgetArea);
    connect(&m_session, &Session::boxPicked, m_docks["inspector"], &QWidget::raise);
}

void MainWindow::resetLayout()
{
    const auto place = [&](Qt::DockWidgetArea area, const QStringList& tabs) {
        for (const QString& name : tabs) {
            m_docks[name]->setFloating(false);
            addDockWidget(area, m_docks[name]);
            m_docks[name]->show();
            if (name != tabs[0])
                tabifyDockWidget(m_docks[tabs[tabs.indexOf(name) - 1]], m_docks[name]);
        }
        m_docks[tabs[0]]->raise();
    };
    place(Qt::LeftDockWidgetArea, {"captures"});
    place(Qt::BottomDockWidgetArea, {"frames", "problems"});
    place(Qt::RightDockWidgetArea, {"inspector"});
    const int digit = fontMetrics().horizontalAdvance('0');
    resizeDocks({m_docks["captures"], m_docks["inspector"]}, {19 * digit, 56 * digit}, Qt::Horizontal);
    resizeDocks({m_docks["frames"]}, {15 * fontMetrics().height()}, Qt::Vertical);
}

QString MainWindow::examplePath()
{
    return QDir::cleanPath(QCoreApplication::applicationDirPath() + "/../share/ringfire/example/ddp-hook");
}

void MainWindow::open(const QStringList& paths)
{
    m_banner->hide();
    QStringList captures;
    for (const QString& path : paths)
        captures << QFileInfo(path).absoluteFilePath();
    m_captures.open(captures);
}

void MainWindow::onOpened(const QStringList& paths, const std::shared_ptr<const Capture>& capture)
{
    constexpr qsizetype kMostRecent = 10;
    QVariantList recent = m_settings.value("recent").toList();
    recent.removeIf([&](const QVariant& entry) { return entry.toStringList() == paths; });
    recent.prepend(QVariant(paths));
    m_settings.setValue("recent", recent.mid(0, kMostRecent));
    refreshRecent();

    m_session.show(capture);
    if (const auto metric = std::exchange(m_firstMetric, {})) {
        if (std::ranges::count(metricsOf(*capture), *metric) > 0)
            m_session.change([&](SceneRequest& request) { request.metric = *metric; });
        else
            complain(tr("%1 has no %2. To get it, %3.")
                         .arg(qs(capture->name), qs(infoOf(*metric).name), qs(infoOf(*metric).howToRecord)));
    }
    if (std::ranges::any_of(capture->problems, isDamage, &Problem::kind))
        m_docks["problems"]->raise();
    m_tabs->currentWidget()->setFocus();
}

void MainWindow::closeCapture(const std::shared_ptr<const Capture>& capture)
{

    m_session.forget(capture);
    m_captures.close(capture);
    if (!m_session.request().capture && !m_captures.captures().empty())
        m_session.show(m_captures.captures().back());
}

void MainWindow::complain(const QString& message)
{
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
    const QList<LatestJob*> jobs = findChildren<LatestJob*>();
    return !m_session.isBusy() && m_captures.loads().empty() && std::ranges::none_of(jobs, &LatestJob::isRunning);
}

void MainWindow::closeEvent(QCloseEvent* event)
{
    m_settings.setValue("window/geometry", saveGeometry());
    m_settings.setValue("window/docks", saveState());
    event->accept();
}

} // namespace ringfire::ui
