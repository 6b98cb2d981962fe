#include "ui/overview/advice_list.h"

#include "core/report/advice_report.h"
#include "core/report/overview_words.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/table_view.h"
#include "ui/common/theme.h"
#include "ui/overview/finding_cards.h"
#include "ui/overview/log_sections.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {

AdviceList::AdviceList(Session& session, AnalysisStore& store)
    : m_session(session)
    , m_store(store)
    , m_heading(new Heading({}))
    , m_failures(new FindingCards("Failures"))
    , m_causes(new FindingCards("Findings"))
    , m_remark(styledLabel("Remark", TextStyle::Body, Ink::Dim))
    , m_loadEvents(new QPushButton(tr("Load all events")))
    , m_caveats(new FindingCards("Caveats"))
    , m_logs(new LogSections)
    , m_sites(new TableView("IdleSites", tr("Where the GPU is idle"), {13, 16, 0, 7, 10, 9}))
    , m_siteSection(new Section("SiteSection", tr("Where the GPU is idle"), m_sites))
    , m_unchecked(styledLabel("Unchecked", TextStyle::Body, Ink::Dim))
    , m_uncheckedSection(new Section("UncheckedSection", tr("What this capture cannot show"), m_unchecked))
{
    m_heading->setContentsMargins(0, kMargin, 0, 0);
    m_heading->setFixedHeight(rowHeight() + kMargin);
    m_unchecked->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_sites->followClicks();
    auto* column = layOutColumn(this, {}, kGap);
    for (QWidget* part : QList<QWidget*>{m_heading, m_failures, m_causes, m_remark, m_caveats, m_logs, m_siteSection,
                                         m_uncheckedSection})
        column->addWidget(part);
    m_loadEvents->setObjectName("LoadEvents");
    column->insertWidget(column->indexOf(m_remark) + 1, m_loadEvents, 0, Qt::AlignLeft);
    connect(m_loadEvents, &QPushButton::clicked, this, [this] { m_session.wantEvents(); });

    for (const FindingCards* cards : {m_failures, m_causes, m_caveats})
        connect(cards, &FindingCards::followed, &session, &Session::showEvidence);
    connect(m_sites, &TableView::followed, &session, &Session::lookUpEvidence);
    connect(m_causes, &FindingCards::changesWanted, &session, &Session::tryChanges);
    connect(&store, &AnalysisStore::pathChanged, this, &AdviceList::findAdvice);
    connect(&m_task, &BackgroundTask::failed, m_remark, &QWidget::hide);
    session.watch(m_task, {Tab::Overview});
}

void AdviceList::useSettings(QSettings& settings)
{
    m_failures->useSettings(settings);
    m_causes->useSettings(settings);
}

void AdviceList::showOverview(std::shared_ptr<const JobOverview> overview)
{
    const bool isOfSameJob = overview && m_overview && overview->job == m_overview->job;
    m_overview = std::move(overview);
    if (!isOfSameJob) {
        m_task.cancel();
        m_verdicts.reset();
        showFailuresAndCaveats();
        showAdvice(nullptr);
    }
    showHeading();
    findAdvice();
}

void AdviceList::showFailuresAndCaveats()
{
    m_failures->clear();
    m_caveats->clear();
    m_logs->showJob(m_overview ? m_overview->job : nullptr);
    if (!m_overview)
        return;
    const Capture& capture = *m_overview->job->capture;
    for (const Cause& failure : m_overview->findings->failures)
        m_failures->add(capture, failure);
    // Until the gains are known, the ranks' collectives are all that tells of a cause.
    for (const Finding& finding : m_overview->job->findings) {
        if (m_store.lacksEvents() && finding.kind == "straggler")
            m_caveats->add(capture, {finding});
    }
    for (const Finding& caveat : m_overview->findings->caveats)
        m_caveats->add(capture, {caveat});
}

void AdviceList::findAdvice()
{
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    if (!m_overview || !scene || m_overview->job != m_store.job()
        || scene->request.capture != m_overview->job->recorded)
        return;
    const std::shared_ptr<const JobPath> path = m_store.path();
    const bool awaitsPath = !path && hasCriticalPath(scene->capture());
    if (awaitsPath && !m_store.pathFailure().isEmpty())
        m_remark->hide();
    if (awaitsPath || (m_verdicts && m_verdicts->rules() == scene->rules()))
        return;
    m_verdicts = scene->recordedVerdicts;
    m_task.start([this, job = m_overview->job, path, verdicts = m_verdicts](Progress& progress) {
        return [this, advice = std::make_shared<const Advice>(adviseOn(job, path.get(), *verdicts, progress))] {
            showAdvice(advice);
        };
    });
}

void AdviceList::showAdvice(std::shared_ptr<const Advice> advice)
{
    constexpr int kMostSitesInSight = 8;
    m_advice = std::move(advice);
    m_causes->clear();
    m_sites->clear();
    m_siteSection->setVisible(m_advice && !m_advice->sites.empty());
    m_uncheckedSection->setVisible(m_advice && !m_advice->unchecked.empty());
    m_loadEvents->setVisible(m_store.lacksEvents());
    if (!m_advice) {
        showText(*m_remark,
                 m_store.lacksEvents() ? tr("This large pack opened without its events. To find the causes of a slow "
                                            "step and their gains, Ringfire needs them all in memory.")
                                       : tr("Working out what each fix would gain…"));
        return emit adviceChanged();
    }
    const Advice& all = *m_advice;
    for (const Cause& cause : all.causes) {
        if (!cause.isFailure)
            m_causes->add(*all.job->capture, cause, all.quality ? all.quality->measured : 0,
                          all.hasSteps ? tr("a step") : tr("it"));
    }
    showText(*m_remark, qs(printable(remarksOnAdvice(all))));

    Table sites = idleSiteTable(m_advice);
    sites.columns[0].title = tr("Kind").toStdString();
    m_sites->setTable(sites);
    m_sites->fitHeightToRows(kMostSitesInSight);
    m_siteSection->setNote(qs(formatCount(all.sites.size(), "place"))
                           + (all.hasSteps ? tr(", with the times of one step") : ""));
    m_unchecked->setText(qs(join(all.describeUnchecked(), "\n")));
    showHeading();
    emit adviceChanged();
}

void AdviceList::showHeading()
{
    QStringList notes;
    if (!m_causes->isHidden() && m_advice->quality)
        notes << (m_advice->quality->isReliable() ? tr("by predicted gain; the gains cannot be added")
                                                  : tr("by the upper bound of each gain"));
    if (m_overview && (m_overview->filter.rank || m_overview->filter.step || m_overview->filter.times))
        notes << tr("over all ranks and steps");
    m_heading->setTitle(tr("What to fix"), notes.join("; "));
}

} // namespace ringfire::ui
