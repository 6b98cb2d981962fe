// Taking paths to the views that open them, and closing captures again.

#include "core/analysis/overview/contents.h"
#include "core/model/run_file.h"
#include "core/remote/remote_path.h"
#include "core/runs/recording_file.h"
#include "ui/benchmark/benchmark_tab.h"
#include "ui/common/banner.h"
#include "ui/common/strings.h"
#include "ui/overview/overview.h"
#include "ui/shell/examples.h"
#include "ui/window/main_window.h"

#include <QtWidgets>

#include <ranges>

namespace ringfire::ui {

struct MainWindow::SortedPaths {
    Paths captures;
    Paths ruleFiles;
    Paths runs;
    Paths views;
    bool isOneOwnRun = false;
    std::optional<SavedView> view; ///< the first of `views`
};

void MainWindow::open(const Paths& paths)
{
    m_banner->hide();
    if (paths.empty())
        return;
    // Even a look at the start of each file takes seconds, if they are many or far away.
    auto* job = new BackgroundTask(this);
    job->start([this, paths](Progress& progress) {
        SortedPaths sorted;
        for (const std::filesystem::path& given : paths) {
            progress.throwIfCancelled();
            // A look would take a connection of its own, and perhaps a password.
            if (remotePathOf(given)) {
                sorted.captures.push_back(given);
                continue;
            }
            const std::filesystem::path whole =
                given.is_absolute() || given == kStandardStream ? given : std::filesystem::current_path() / given;
            const std::filesystem::path path = whole.has_filename() ? whole : whole.parent_path();
            if (looksLikeSavedView(path))
                sorted.views.push_back(path);
            else if (holdsRecordedRuns(path, progress))
                sorted.runs.push_back(path);
            else if (looksLikeRuleFile(path))
                sorted.ruleFiles.push_back(path);
            else
                sorted.captures.push_back(path);
        }
        sorted.isOneOwnRun = sorted.runs.size() == 1 && looksLikeRunFile(sorted.runs[0]);
        if (!sorted.views.empty())
            sorted.view = readSavedView(sorted.views[0]);
        return [this, sorted] { openSorted(sorted); };
    });
    connect(job, &BackgroundTask::failed, this, &MainWindow::complain);
    connect(job, &BackgroundTask::runningChanged, job, &QObject::deleteLater);
}

void MainWindow::openSorted(const SortedPaths& paths)
{
    if (paths.view) {
        if (paths.views.size() > 1 || !paths.captures.empty() || !paths.runs.empty() || !paths.ruleFiles.empty())
            complain(tr("A saved view brings its own files, so only %1 was opened.")
                         .arg(pathText(paths.views[0].filename())));
        if (paths.views[0] != lastViewPath())
            m_recent.add({paths.views[0]});
        refreshRecent();
        return openSavedView(*paths.view);
    }
    const bool keepsTab = m_keepsFirstTab;
    m_keepsFirstTab = keepsTab && !paths.captures.empty();
    if (!paths.runs.empty()) {
        m_benchmark->openRecordings(paths.runs);
        if (!keepsTab && (m_session.view().tab != Tab::Timeline || !paths.isOneOwnRun))
            m_session.showTab(Tab::Benchmark);
        // A capture that came with runs is there to be compared with them.
        m_keepsFirstTab = !paths.captures.empty();
    }
    m_captures.open(paths.captures, std::exchange(m_firstChoices, {}));
    if (paths.ruleFiles.size() > 1)
        complain(tr("One rule file is used at a time, and you gave %1. Open just one.").arg(paths.ruleFiles.size()));
    else if (!paths.ruleFiles.empty())
        m_rules.files().open(paths.ruleFiles[0]);
}

void MainWindow::openRuns(const Paths& paths)
{
    openSorted({.runs = paths});
}

void MainWindow::askForRemotePath()
{
    QString last;
    for (const Paths& paths : m_recent.all() | std::views::reverse)
        last = parseRemotePath(paths[0].string()) ? pathText(paths[0]) : last;
    const QString question = tr("A file or a folder on a host that your ssh reaches, as in login1:/scratch/job/traces");
    const QString text = QInputDialog::getText(this, tr("Open remote"), question, QLineEdit::Normal, last).trimmed();
    if (parseRemotePath(text.toStdString()))
        open({toPath(text)});
    else if (!text.isEmpty())
        complain(tr("%1 was not opened: write it as HOST:PATH or USER@HOST:PATH.").arg(text));
}

void MainWindow::onOpened(const Paths& paths, const std::shared_ptr<const Capture>& capture)
{
    m_recent.add(paths);
    refreshRecent();

    // Whoever opens a capture on the diff wants to compare it.
    const bool isComparing = m_session.view().tab == Tab::Diff && m_session.request().capture;
    const bool keepsTab = std::exchange(m_keepsFirstTab, false) || isComparing;
    m_session.show(capture, {}, keepsTab ? m_session.view().tab : firstViewOf(*capture));
    if (const auto metric = std::exchange(m_firstMetric, {})) {
        if (std::ranges::count(metricsOf(*capture), *metric) > 0)
            m_session.amend([&](ViewState& view) { view.metric = infoOf(*metric).name; });
        else
            complain(tr("%1 has no %2. To get it, %3.")
                         .arg(qs(capture->name), qs(infoOf(*metric).name), qs(infoOf(*metric).howToRecord)));
    }
    m_pages->currentWidget()->setFocus();
}

void MainWindow::closeCapture(const std::shared_ptr<const Capture>& capture)
{
    if (!settleNotes({capture}))
        return;
    m_savedNotes.erase(m_session.keyOf(capture));
    m_session.forget(capture);
    m_captures.close(capture);
    if (!m_session.request().capture && !m_captures.captures().empty())
        m_session.show(m_captures.captures().back());
}

void MainWindow::readAgain(const ReadChoices& choices)
{
    const CaptureOrigin* origin = m_captures.originOf(m_session.request().capture);
    if (!origin || origin->choices == choices)
        return;
    const auto replace = [this,
                          replaced = std::weak_ptr(m_session.request().capture)](const CaptureStore::Captures& read) {
        const std::shared_ptr<const Capture> old = replaced.lock();
        if (!read[0] || !old)
            return;
        const std::vector<Note> notes = m_session.notesOf(m_session.keyOf(old));
        m_session.show(read[0]);
        m_session.setNotes(notes);
        m_savedNotes.erase(m_session.keyOf(old));
        m_session.forget(old);
        m_captures.close(old);
    };
    m_captures.reopen({{origin->paths, origin->index, choices}}, replace);
}

void MainWindow::introduceExample()
{
    const CaptureOrigin* origin = m_captures.originOf(m_session.request().capture);
    QString introduction;
    for (const BundledExample& example : bundledExamples()) {
        if (origin && origin->paths == Paths{example.path})
            introduction = example.introduction
                + tr(" Click “Show me” for the evidence of a finding, or drop your own files anywhere on the window.");
    }
    m_overview->setIntroduction(introduction);
}

} // namespace ringfire::ui
