#include "ui/benchmark/benchmark_tab.h"

#include "core/model/run_file.h"
#include "core/runs/run_capture.h"
#include "ui/benchmark/bench_form.h"
#include "ui/benchmark/compare_view.h"
#include "ui/benchmark/hosts_view.h"
#include "ui/benchmark/run_view.h"
#include "ui/benchmark/sweep_store.h"
#include "ui/benchmark/tuning_view.h"
#include "ui/common/banner.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/session/capture_store.h"
#include "ui/session/session.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr const char* kRunTimeFormat = "yyyyMMdd-HHmmss";

QString sentence(QString text)
{
    if (!text.startsWith("ringfire") && !text.startsWith("nccl"))
        text.replace(0, 1, text.left(1).toUpper());
    return text.endsWith('.') ? text : text + '.';
}

} // namespace

BenchmarkTab::BenchmarkTab(Session& session, CaptureStore& captures, const QString& historyFolder)
    : m_session(session)
    , m_captures(captures)
    , m_history(historyFolder)
    , m_devices(styledLabel("Devices", TextStyle::Small, Ink::Dim))
    , m_form(new BenchForm)
    , m_command(new QLineEdit)
    , m_start(new QPushButton(tr("Start")))
    , m_stop(new QPushButton(tr("Stop")))
    , m_progress(new QProgressBar)
    , m_progressText(elidedLabel("Progress"))
    , m_runs(new QListWidget)
    , m_banner(new Banner)
    , m_log(new QPlainTextEdit)
    , m_view(new RunView(m_log))
    , m_store(new CompareStore(session, this))
    , m_compare(new CompareView(*this, *m_store))
    , m_sweeps(new SweepStore(this))
    , m_hosts(new HostsView(*this))
    , m_tuning(new TuningView(*this))
    , m_pages(new Segmented("BenchmarkViews", tr("Page"), {tr("Run"), tr("Compare"), tr("Hosts"), tr("Tuning")}))
    , m_views(new QStackedWidget)
{
    auto* row = new QHBoxLayout;
    row->addWidget(buildControls());
    row->addWidget(separator(Qt::Vertical));
    row->addWidget(buildResults(), 1);
    layOutColumn(this, {}, 0, {{row, 1}, separator(Qt::Horizontal), buildCommand()});
    addExports();
    showPage(Page::Run);
    showSweeps();
    setFocusProxy(m_start);

    m_poll.setInterval(250);
    connectComparison();
    connect(&m_poll, &QTimer::timeout, this, [this] {
        if (!m_load.isRunning() && !m_sweeps->isBusy() && QFileInfo(m_shownPath).lastModified() != m_shownTime)
            loadShownRun();
    });
    connect(&m_probe, &BenchJob::printed, this, [this](const QString& text) { m_probed += text + '\n'; });
    connect(&m_probe, &BenchJob::finished, this, &BenchmarkTab::showDevices);
    connect(&m_bench, &BenchJob::printed, m_log, &QPlainTextEdit::appendPlainText);
    connect(&m_bench, &BenchJob::finished, this, &BenchmarkTab::onFinished);
    for (const BackgroundTask* task : {&m_load, &m_conversion})
        connect(task, &BackgroundTask::failed, this, &View::failed);
    connect(m_view, &RunView::timelineClicked, this, &BenchmarkTab::showRunInTimeline);
    connect(m_form, &BenchForm::changed, this, &BenchmarkTab::refreshCommand);
    connect(m_start, &QPushButton::clicked, this, &BenchmarkTab::start);
    connect(m_stop, &QPushButton::clicked, &m_bench, &BenchJob::stop);
    connect(m_runs, &QListWidget::itemSelectionChanged, this, [this] {
        if (const QListWidgetItem* item = m_runs->selectedItems().value(0))
            showRun(item->data(Qt::UserRole).toString());
    });
    connect(m_runs, &QWidget::customContextMenuRequested, this, &BenchmarkTab::showHistoryMenu);
    m_view->setTheme(session.look().theme);
    m_compare->setTheme(session.look().theme);
    connect(&session, &Session::lookChanged, this, [this, &session, theme = session.look().theme]() mutable {
        if (theme == session.look().theme)
            return;
        theme = session.look().theme;
        m_view->setTheme(theme);
        m_compare->setTheme(theme);
    });
}

void BenchmarkTab::showEvent(QShowEvent*)
{
    // Looking for GPUs wakes the driver, so it waits until someone wants a benchmark.
    if (m_devices->text().isEmpty()) {
        m_devices->setText(tr("Looking for devices…"));
        m_probe.start({"--probe", "--json"});
    }
    refreshCommand();
    listHistory();
}

void BenchmarkTab::showDevices(const QString& complaint)
{
    QStringList lines;
    // Libraries may have printed something first.
    const QJsonArray backends =
        QJsonDocument::fromJson(m_probed.mid(m_probed.indexOf("{\n")).toUtf8())["backends"].toArray();
    for (const auto& entry : backends) {
        const QJsonObject backend = entry.toObject();
        const bool isGpu = backend["device"] == "cuda";
        const QStringList devices = backend["devices"].toVariant().toStringList();
        const QString kind = isGpu ? tr("GPU") : tr("CPU");
        if (!backend["fault"].isNull())
            lines << tr("No %1 runs: %2.").arg(kind, backend["fault"].toString());
        else
            lines << kind + ": " + (devices.size() > 1 ? QString("%1 × ").arg(devices.size()) : "") + devices.value(0);
        if (isGpu && backend["fault"].isNull())
            m_gpus = static_cast<int>(devices.size());
    }
    if (!m_bench.isRunning())
        m_form->setGpus(m_gpus);
    m_devices->setText(lines.empty() ? tr("No devices were found. %1").arg(complaint) : lines.join('\n'));
}

void BenchmarkTab::refreshCommand()
{
    if (m_bench.isRunning())
        return;
    m_nextPath = freshRunPath(m_form->summary());
    showCommand(m_form->arguments() + QStringList{"-o", m_nextPath});
}

QString BenchmarkTab::freshRunPath(const QString& summary, const QStringList& taken) const
{
    const QString stem = QDateTime::currentDateTime().toString(kRunTimeFormat) + "-" + summary;
    QString path = m_history.filePath(stem + ".json");
    for (int copy = 2; QFile::exists(path) || taken.contains(path); ++copy)
        path = m_history.filePath(QString("%1-%2.json").arg(stem).arg(copy));
    return path;
}

QString BenchmarkTab::runTitle(const QString& path)
{
    const QString name = QFileInfo(path).completeBaseName();
    const auto length = static_cast<qsizetype>(qstrlen(kRunTimeFormat));
    const QDateTime time = QDateTime::fromString(name.left(length), kRunTimeFormat);
    return time.isValid() ? time.toString("MMM d HH:mm:ss  ") + name.mid(length + 1).replace('-', ' ') : name;
}

void BenchmarkTab::start()
{
    refreshCommand();
    m_log->clear();
    m_banner->hide();
    launch(m_form->arguments() + QStringList{"-o", m_nextPath});
    m_awaitedPages = {Page::Hosts, Page::Tuning};
}

void BenchmarkTab::launch(const QStringList& arguments)
{
    m_history.mkpath(".");
    m_runningPath = arguments.last();
    showCommand(arguments);
    m_log->appendPlainText("$ " + m_command->text());
    m_start->setEnabled(false);
    m_form->setEnabled(false);
    m_stop->setEnabled(true);
    m_stop->setFocus();
    showProgress(0, 0);
    showRun(m_runningPath);
    m_poll.start();
    m_bench.start(arguments);
}

void BenchmarkTab::onFinished(const QString& complaint)
{
    if (complaint.isEmpty() && !m_queue.empty())
        return launch(m_queue.takeFirst());
    m_queue.clear();
    m_poll.stop();
    m_start->setEnabled(true);
    m_form->setEnabled(true);
    m_stop->setEnabled(false);
    m_progress->hide();
    m_progressText->clear();
    m_complaint = {std::exchange(m_runningPath, {}), complaint};
    if (m_complaint.first == m_shownPath)
        loadShownRun();
    if (!complaint.isEmpty() && (m_complaint.first == m_shownPath || !QFile::exists(m_complaint.first)))
        m_banner->showMessage(sentence(complaint));
    refreshCommand();
    listHistory();
}

void BenchmarkTab::showRun(const QString& path)
{
    m_shownPath = path;
    m_awaitedPages.clear();
    if (path != m_runningPath)
        m_banner->hide();
    showPage(toId<Page>(m_pages->current()));
    m_load.cancel();
    m_view->setRun(nullptr);
    for (QAction* action : std::as_const(m_runExports))
        action->setEnabled(false);
    loadShownRun();
    QTimer::singleShot(0, this, &BenchmarkTab::listHistory);
}

void BenchmarkTab::loadShownRun()
{
    m_shownTime = QFileInfo(m_shownPath).lastModified();
    compareShownRun();
    const bool exists = QFile::exists(m_shownPath);
    m_sweeps->open(exists ? Paths{toPath(m_shownPath)} : Paths());
    if (!exists)
        return;
    m_load.start([this, path = m_shownPath](Progress&) {
        return [this, path, run = std::make_shared<const Run>(readRunFile(toPath(path)))] {
            m_view->setRun(run);
            for (QAction* action : std::as_const(m_runExports))
                action->setEnabled(true);
            const std::size_t rows = run->rows.size() + run->overhead.size() + run->refused.size();
            if (path == m_runningPath) {
                showProgress(rows, run->plannedRows);
            } else if (run->outcome != Outcome::Done) {
                const bool sawItDie = run->outcome == Outcome::Unfinished && path == m_complaint.first;
                m_banner->showMessage(sentence(sawItDie ? m_complaint.second : qs(run->ending))
                                      + tr(" The run has %1 of its %2 rows.").arg(rows).arg(run->plannedRows));
            }
            if (path != m_runningPath && path != m_complaint.first)
                emit runOpened();
        };
    });
}

void BenchmarkTab::showRunInTimeline()
{
    if (const auto capture = m_converted.second.lock(); capture && m_converted.first.lock() == m_view->run()) {
        showOnTimeline(capture);
        return;
    }
    m_conversion.start([this, run = m_view->run(), name = runTitle(m_shownPath).toStdString()](Progress& progress) {
        return [this, run, capture = std::make_shared<const Capture>(captureOfRun(*run, name, progress))] {
            m_converted = {run, capture};
            showOnTimeline(capture);
        };
    });
}

void BenchmarkTab::showOnTimeline(const std::shared_ptr<const Capture>& capture)
{
    m_captures.add(capture);
    m_session.show(capture, {}, Tab::Timeline);
}

void BenchmarkTab::listHistory()
{
    const QSignalBlocker quiet(m_runs);
    const int scroll = m_runs->verticalScrollBar()->value();
    m_runs->clear();
    QStringList paths;
    for (const QString& name : QDir(m_history.path()).entryList({"*.json"}, QDir::Files, QDir::Name | QDir::Reversed))
        paths << m_history.filePath(name);
    for (const QString& path : {m_runningPath, QFile::exists(m_shownPath) ? m_shownPath : QString()}) {
        if (!path.isEmpty() && !paths.contains(path))
            paths.prepend(path);
    }
    for (const QString& path : std::as_const(paths)) {
        auto* item = new QListWidgetItem(runTitle(path), m_runs);
        item->setSizeHint({0, rowHeight()});
        item->setData(Qt::UserRole, path);
        item->setToolTip(plainTip(path.toStdString()));
        if (path == m_shownPath)
            m_runs->setCurrentItem(item);
    }
    m_runs->verticalScrollBar()->setValue(scroll);
}

void BenchmarkTab::showHistoryMenu(const QPoint& position)
{
    const QListWidgetItem* item = m_runs->itemAt(position);
    if (!item)
        return;
    const QString path = item->data(Qt::UserRole).toString();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Compare"), this,
                    [this, path] {
                        m_store->open(toPath(path));
                        showPage(Page::Compare);
                    })
        ->setEnabled(path != m_runningPath);
    menu->addAction(tr("Copy path"), [path] { QApplication::clipboard()->setText(path); });
    menu->addAction(tr("Move to trash"), this,
                    [this, path] {
                        if (QFile::moveToTrash(path))
                            showRun({});
                        else
                            m_banner->showMessage(tr("%1 could not be moved to the trash.").arg(path));
                    })
        ->setEnabled(path != m_runningPath);
    menu->popup(m_runs->mapToGlobal(position));
}

} // namespace ringfire::ui
