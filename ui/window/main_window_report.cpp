#include "core/analysis/diff/diff_view.h"
#include "core/analysis/flame/stored_events.h"
#include "core/load/output_file.h"
#include "core/report/html/html_report.h"
#include "ui/common/strings.h"
#include "ui/diff/diff_bar.h"
#include "ui/session/analysis_store.h"
#include "ui/window/main_window.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

/// The Diff view always has two sides. They count once the user has picked them, or while that view is shown.
std::optional<DiffRequest> diffToReport(const Session& session, const Sides<DiffSide>& sides)
{
    const ViewState& view = session.view();
    const std::shared_ptr<const Capture>& capture = session.request().capture;
    const auto isOpen = [&](const std::optional<WrittenSide>& side) {
        return side && session.captureOf(side->capture);
    };
    const bool isChosen = view.tab == Tab::Diff || (isOpen(view.base) && isOpen(view.candidate));
    const bool isOfCapture = capture && (sides.base.capture == capture || sides.candidate.capture == capture);
    if (!isChosen || !isOfCapture || sides.base == sides.candidate || sharedMetrics(sides).empty())
        return std::nullopt;
    return diffRequestOf(view, sides, session.request().rules);
}

KnownAnalyses analysesAtHand(const Session& session, AnalysisStore& store)
{
    return {session.scene(), store.job(), store.path()};
}

/// Gains and operators need them all.
void restoreAllEvents(std::shared_ptr<const Capture>& capture, Progress& progress)
{
    capture = withRestoredEvents(capture, storedRanksOf(*capture), progress);
}

/// Shows how far a running task is, and lets the user cancel it. It blocks nothing, and goes when the task ends.
void showProgressOf(BackgroundTask& task, const QString& text, QWidget& parent)
{
    constexpr int kQuietMilliseconds = 300;
    auto* dialog = new QProgressDialog(text, QObject::tr("Cancel"), 0, 0, &parent);
    dialog->setObjectName("ShareProgress");
    dialog->setWindowTitle(QObject::tr("Share"));
    dialog->setAutoReset(false);
    dialog->setMinimumDuration(kQuietMilliseconds);
    dialog->setValue(0);
    auto* timer = new QTimer(dialog);
    timer->callOnTimeout(dialog, [dialog, &task] {
        if (const Progress* progress = task.progress()) {
            const std::uint64_t total = progress->bytesTotal;
            dialog->setMaximum(total > 0 ? 100 : 0);
            dialog->setValue(static_cast<int>(100 * progress->bytesRead / std::max<std::uint64_t>(total, 1)));
        }
    });
    timer->start(kQuietMilliseconds / 3);
    QObject::connect(dialog, &QProgressDialog::canceled, &task, &BackgroundTask::cancel);
    QObject::connect(&task, &BackgroundTask::runningChanged, dialog, &QObject::deleteLater);
}

} // namespace

void MainWindow::addReportActions(QMenu& menu)
{
    const bool hasCapture = m_session.request().capture != nullptr;
    const bool hasDiff = diffToReport(m_session, findChild<DiffBar*>()->request().sides).has_value();
    menu.addAction(hasDiff ? tr("Report, with the diff…") : tr("Report…"), this, &MainWindow::askToWriteReport)
        ->setEnabled(hasCapture && !m_writingReport.isRunning());
    menu.addAction(tr("Copy findings as Markdown"), this, &MainWindow::copyFindings)
        ->setEnabled(hasCapture && !m_copyingFindings.isRunning());
    for (const BackgroundTask* task : {&m_writingReport, &m_copyingFindings})
        connect(task, &BackgroundTask::failed, this, &MainWindow::complain, Qt::UniqueConnection);
}

void MainWindow::askToWriteReport()
{
    QFileDialog dialog(this, tr("Write a report"), {}, tr("Web page (*.html)"));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("html");
    dialog.selectFile("report.html");
    if (dialog.exec() != QDialog::Accepted || !m_session.request().capture)
        return;
    const HtmlReportRequest wanted{.shown = m_session.request(),
                                   .diff = diffToReport(m_session, findChild<DiffBar*>()->request().sides),
                                   .refusals = m_captures.problemsBeside(nullptr),
                                   .known = analysesAtHand(m_session, *m_analysis)};
    const QString path = dialog.selectedFiles().value(0);
    m_writingReport.start([this, wanted, path, choices = m_session.view().operators](Progress& progress) {
        checkOutput(toPath(path), OutputFormat::Other, inputsOf(*wanted.shown.capture));
        HtmlReportRequest request = wanted;
        restoreAllEvents(request.shown.capture, progress);
        if (request.diff) {
            for (DiffSide* side : {&request.diff->sides.base, &request.diff->sides.candidate}) {
                if (side->capture == wanted.shown.capture)
                    side->capture = request.shown.capture;
                restoreAllEvents(side->capture, progress);
            }
        }
        request.peaks = installedPeaks();
        request.peaks.teraflops = peakIfSensible(choices.peakTeraflops);
        request.peaks.gigabytesPerSecond = peakIfSensible(choices.peakGigabytesPerSecond);
        writeOutput(toPath(path), writeHtmlReport(request, progress));
        return [this, path] { notice(tr("Wrote %1").arg(path)); };
    });
    showProgressOf(m_writingReport, tr("Writing the report…"), *this);
}

void MainWindow::copyFindings()
{
    if (!m_session.request().capture)
        return;
    m_copyingFindings.start(
        [this, shown = m_session.request(), known = analysesAtHand(m_session, *m_analysis)](Progress& progress) {
            SceneRequest whole = shown;
            restoreAllEvents(whole.capture, progress);
            return [this, text = qs(writeFindingsAsMarkdown(whole, known, progress))] {
                QApplication::clipboard()->setText(text);
                notice(tr("The findings are on the clipboard."));
            };
        });
    showProgressOf(m_copyingFindings, tr("Working out the findings…"), *this);
}

} // namespace ringfire::ui
