#include "core/analysis/diff/diff_view.h"
#include "core/analysis/flame/stored_events.h"
#include "core/load/output_file.h"
#include "core/report/html/html_report.h"
#include "ui/common/strings.h"
#include "ui/diff/diff_bar.h"
#include "ui/session/analysis_store.h"
#include "ui/session/peaks_with.h"
#include "ui/widgets/export_action.h"
#include "ui/window/main_window.h"

#include <QFileInfo>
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

} // namespace

void MainWindow::addReportActions(QMenu& menu)
{
    const bool hasCapture = m_session.request().capture != nullptr;
    const bool hasDiff = diffToReport(m_session, findChild<DiffBar*>()->request().sides).has_value();
    // Each of these can hold all the events of a pack, so only one runs at a time.
    const bool canStart = hasCapture && !(m_reporting && m_reporting->isRunning());
    menu.addAction(hasDiff ? tr("Report, with the diff…") : tr("Report…"), this, &MainWindow::askToWriteReport)
        ->setEnabled(canStart);
    menu.addAction(tr("Copy findings as Markdown"), this, &MainWindow::copyFindings)->setEnabled(canStart);
}

void MainWindow::askToWriteReport()
{
    const QString path = askWhereToSave(*this, tr("Write a report"), "report.html");
    if (path.isEmpty() || !m_session.request().capture)
        return;
    const HtmlReportRequest wanted{.shown = m_session.request(),
                                   .diff = diffToReport(m_session, findChild<DiffBar*>()->request().sides),
                                   .refusals = m_captures.problemsBeside(nullptr),
                                   .known = analysesAtHand(m_session, *m_analysis)};

    m_reporting = &m_captures.addWork(tr("Writing %1").arg(QFileInfo(path).fileName()), false);
    m_reporting->start([this, wanted, path, choices = m_session.view().operators](Progress& progress) {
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
        request.peaks = peaksWith(choices.peakTeraflops, choices.peakGigabytesPerSecond);
        writeOutput(toPath(path), writeHtmlReport(request, progress));
        return [this, path] { notice(tr("Wrote %1").arg(path)); };
    });
}

void MainWindow::copyFindings()
{
    if (!m_session.request().capture)
        return;
    m_reporting = &m_captures.addWork(tr("Working out the findings"), false);
    m_reporting->start(
        [this, shown = m_session.request(), known = analysesAtHand(m_session, *m_analysis)](Progress& progress) {
            SceneRequest whole = shown;
            restoreAllEvents(whole.capture, progress);
            return [this, text = qs(writeFindingsAsMarkdown(whole, known, progress))] {
                QApplication::clipboard()->setText(text);
                notice(tr("The findings are on the clipboard."));
            };
        });
}

} // namespace ringfire::ui
