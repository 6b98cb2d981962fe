// What the Benchmark tab does with recordings: it opens them, fills in its form from them, and replays them.

#include "core/load/output_file.h"
#include "core/model/run_file.h"
#include "core/runs/replay.h"
#include "ui/benchmark/bench_form.h"
#include "ui/benchmark/benchmark_tab.h"
#include "ui/benchmark/compare_view.h"
#include "ui/benchmark/hosts_view.h"
#include "ui/benchmark/sweep_store.h"
#include "ui/benchmark/tuning_view.h"
#include "ui/common/banner.h"
#include "ui/common/strings.h"
#include "ui/widgets/segmented.h"

#include <QtWidgets>

namespace ringfire::ui {

void BenchmarkTab::connectComparison()
{
    connect(m_store, &CompareStore::failed, this, &BenchmarkTab::failed);
    connect(m_store, &CompareStore::resultChanged, this, &BenchmarkTab::runAgainIfReady, Qt::QueuedConnection);
    connect(&m_probe, &BenchJob::finished, this, &BenchmarkTab::runAgainIfReady, Qt::QueuedConnection);
    connect(m_sweeps, &SweepStore::changed, this, &BenchmarkTab::showSweeps);
    connect(m_store, &CompareStore::resultChanged, this,
            [this] { m_sweeps->setWinThreshold(m_store->options().thresholdPercent); });
    connect(m_compare, &CompareView::runAgainWanted, this, [this] {
        m_runsAgain = true;
        runAgainIfReady();
    });
}

void BenchmarkTab::openRecordings(const Paths& paths)
{
    // The list of runs knows its files by their names as text.
    const bool isLoneRun = paths.size() == 1 && isUtf8(paths[0].native()) && looksLikeRunFile(paths[0]);
    for (const std::filesystem::path& path : paths)
        m_store->open(path);
    const auto& sources = m_store->sources();
    const auto base = std::ranges::find(sources, m_store->baseline(), &CompareStore::Source::id);
    showPage(isLoneRun && base->paths == paths ? Page::Run : Page::Compare);
    if (isLoneRun)
        showRun(qs(paths[0].native()));
    else
        m_sweeps->open(paths);
    // Two runs are there to be compared, and so is a sweep of algorithms beside a baseline.
    m_awaitedPages.clear();
    if (paths.size() != 2)
        m_awaitedPages << Page::Hosts;
    if (paths.size() != 2 && base->paths == Paths{paths[0]})
        m_awaitedPages << Page::Tuning;
}

void BenchmarkTab::showSweeps()
{
    const auto hasContents = [this](Page page) {
        return page == Page::Hosts ? m_sweeps->hosts() != nullptr : page != Page::Tuning || m_sweeps->tuning();
    };
    if (m_sweeps->hosts())
        m_hosts->setSurvey(m_sweeps->hosts());
    if (m_sweeps->tuning())
        m_tuning->setSurvey(m_sweeps->tuning());
    for (const Page page : {Page::Hosts, Page::Tuning})
        m_pages->setOptionVisible(static_cast<int>(page), hasContents(page));
    if (const auto awaited = std::ranges::find_if(m_awaitedPages, hasContents); awaited != m_awaitedPages.end()) {
        showPage(*awaited);
        m_awaitedPages.clear();
    } else if (!hasContents(toId<Page>(m_pages->current()))) {
        showPage(Page::Run);
    }
}

Paths BenchmarkTab::shownRecordings() const
{
    if (toId<Page>(m_pages->current()) == Page::Run)
        return m_shownPath.isEmpty() ? Paths() : Paths{toPath(m_shownPath)};
    if (toId<Page>(m_pages->current()) != Page::Compare)
        return m_sweeps->paths();
    Paths paths;
    for (const CompareStore::Source& source : m_store->sources()) {
        const bool isBaseline = source.id == m_store->baseline();
        if (isBaseline || source.isCandidate)
            paths.insert(isBaseline ? paths.begin() : paths.end(), source.paths.begin(), source.paths.end());
    }
    return paths;
}

void BenchmarkTab::replayCapture()
{
    m_runsAgain = m_store->startFromCapture();
    showPage(Page::Compare);
}

void BenchmarkTab::runAgainIfReady()
{
    if (!m_runsAgain || m_probe.isRunning() || m_store->isBusy())
        return;
    m_runsAgain = false;
    const std::shared_ptr<const Recording> base = m_store->result().base;
    if (!base)
        return;
    if (m_bench.isRunning())
        return m_banner->showMessage(tr("A run is under way. Stop it, or wait for it, and then try again."));
    m_banner->hide();
    try {
        std::vector<Plan> plans = plansFor(*base);
        QStringList caveats;
        for (Plan& plan : plans) {
            caveats << qs(noteOnBuckets(*base, plan));
            caveats << qs(fitToMachine(plan, m_gpus));
        }
        caveats.removeAll({});
        caveats.removeDuplicates();
        const bool isJob = std::ranges::any_of(
            base->runs, [](const RecordedRun& run) { return !run.rows.empty() && run.rows[0].calls > 0; });
        if (isJob) {
            startReplay(plans);
        } else {
            m_form->setSweep(sweepLike(*base, plans[0]), plans[0]);
            m_start->setFocus();
        }
        if (!caveats.empty())
            m_banner->showMessage(caveats.join('\n'));
    } catch (const Error& error) {
        m_banner->showMessage(qs(error.what()));
    }
}

void BenchmarkTab::startReplay(const std::vector<Plan>& plans)
{
    m_history.mkpath("plans");
    QList<QStringList> queue;
    QStringList paths;
    for (const Plan& plan : plans) {
        paths << freshRunPath(
            QString("%1%2-replay").arg(*plan.ranks).arg(plan.device == DeviceKind::Cpu ? "cpu" : "gpu"), paths);
        const QString file = m_history.filePath("plans/" + QFileInfo(paths.last()).fileName());
        writeOutput(toPath(file), writePlan(plan));
        queue << QStringList{"--plan", file, "-o", paths.last()};
    }
    m_replayPaths = paths;
    m_queue = queue;
    m_log->clear();
    launch(m_queue.takeFirst());
}

void BenchmarkTab::compareShownRun()
{
    if (m_replayPaths.contains(m_shownPath))
        m_store->follow(m_replayPaths, tr("This machine"));
    else
        m_store->follow(m_shownPath.isEmpty() ? QStringList() : QStringList{m_shownPath}, runTitle(m_shownPath));
}

} // namespace ringfire::ui
