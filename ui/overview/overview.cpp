#include "ui/overview/overview.h"

#include "core/analysis/flame/evidence.h"
#include "core/report/overview_words.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/overview/advice_list.h"
#include "ui/overview/domain_bars.h"
#include "ui/overview/path_summary.h"
#include "ui/overview/rank_bars.h"
#include "ui/overview/rank_table.h"
#include "ui/session/bar_parts.h"
#include "ui/session/peaks_with.h"
#include "ui/widgets/figures.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

/// Adds a heading with room above it, which goes when the heading is hidden.
void addHeading(QBoxLayout& column, Heading* heading)
{
    heading->setContentsMargins(0, kMargin, 0, 0);
    heading->setFixedHeight(rowHeight() + kMargin);
    column.addWidget(heading);
}

/// A faulty file of peaks is for the Operators view to report.
std::vector<KeyFigure> peakFiguresUnder(const OperatorsChoices& choices, const JobOverview& overview,
                                        const Progress& progress)
{
    Peaks peaks;
    try {
        peaks = peaksWith(choices.peakTeraflops, {});
    } catch (const Error&) {
        return {};
    }

    return peakFiguresOf(*overview.job->capture, overview.filter, peaks, progress);
}

} // namespace

Overview::Overview(Session& session, AnalysisStore& store)
    : m_session(session)
    , m_store(store)
    , m_pages(new QStackedLayout(this))
    , m_waiting(new Placeholder("OverviewWaiting"))
    , m_introductionText(styledLabel("Introduction", TextStyle::Body))
    , m_headline(styledLabel("Headline", TextStyle::Headline))
    , m_figures(new FigureRow("KeyFigures"))
    , m_path(new PathSummary(session, store))
    , m_barHeading(new Heading({}))
    , m_bar(new PartsBar("StepBar", tr("Where a step goes")))
    , m_findings(new AdviceList(session, store))
    , m_ranksHeading(new Heading({}))
    , m_ranks(new RankBars)
    , m_domainsHeading(new Heading({}))
    , m_domains(new DomainBars)
    , m_advice(styledLabel("Advice", TextStyle::Small, Ink::Dim))
    , m_rankTable(new RankTable(session))
    , m_rankSection(new Section("RankSection", tr("Every rank and step"), m_rankTable))
{
    m_pages->addWidget(m_waiting);
    m_pages->addWidget(scrolled(buildPage()));
    setFocusPolicy(Qt::ClickFocus);

    connect(m_findings, &AdviceList::adviceChanged, this, &Overview::showHeadline);
    connect(m_domains, &TableView::followed, this, [this](const EvidenceLookup& lookup) {
        if (isUpToDate())
            m_session.lookUpEvidence(lookup);
    });
    connect(m_bar, &PartsBar::chosen, this, [this](int part) { showPart(toId<StepPart>(part)); });
    connect(m_ranks, &RankBars::chosen, this, [this](std::size_t rank) {
        const std::optional<int> number = rankNumber(*m_overview->job->capture, rank);
        m_session.change([number](ViewState& view) { view.rank = view.rank == number ? std::nullopt : number; });
    });
    connect(&session, &Session::requestChanged, this, [this] {
        if (m_overview && m_overview->job->recorded != m_session.request().capture)
            refresh();
    });
    connect(&session, &Session::sceneChanged, this, &Overview::refresh);
    connect(&session, &Session::lookChanged, this, &Overview::refresh);
    connect(&store, &AnalysisStore::changed, this, &Overview::refresh);
    connect(&store, &AnalysisStore::pathChanged, this, [this] {
        if (m_overview)
            m_path->refresh();
    });
    connect(&session, &Session::failuresChanged, this, [this] {
        const bool failed = !m_session.failedTasks(Tab::Overview).empty();
        m_waiting->explain(failed ? tr("The overview could not be worked out.") : tr("Comparing the ranks…"));
    });
    session.watch(m_task, {Tab::Overview});
}

QWidget* Overview::buildPage()
{
    m_introduction = new Card(Ink::Accent);
    layOutColumn(m_introduction, {kMargin + 2, kGap, kMargin, kGap}, kGap, {m_introductionText});
    m_introduction->hide();
    m_headline->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_headline->setContentsMargins(0, kGap, 0, kGap);

    auto* page = new QWidget;
    auto* column = layOutColumn(page, {kWide + kTight, kMargin, kWide + kTight, kMargin}, kTight,
                                {m_introduction, m_headline, m_figures, m_path, buildColumns()});
    column->addSpacing(kGap);
    column->addWidget(m_rankSection);
    column->addStretch(1);
    return page;
}

QLayout* Overview::buildColumns()
{
    auto* left = layOutColumn(nullptr, {}, kTight, {m_findings});
    left->addStretch();

    auto* right = layOutColumn(nullptr, {}, kTight);
    addHeading(*right, m_barHeading);
    right->addWidget(m_bar);
    addHeading(*right, m_ranksHeading);
    right->addWidget(m_ranks);
    addHeading(*right, m_domainsHeading);
    right->addWidget(m_domains);
    right->addWidget(m_advice);
    right->addStretch();

    m_columns = new QHBoxLayout;
    m_columns->addLayout(left);
    m_columns->addLayout(right);
    return m_columns;
}

void Overview::resizeEvent(QResizeEvent*)
{
    arrangeColumns();
}

void Overview::arrangeColumns()
{
    // The bars of a pack are still to come.
    const bool hasBars = m_store.lacksEvents() || !m_bar->isHidden() || !m_ranks->isHidden() || !m_domains->isHidden();
    const bool sideBySide = hasBars && width() >= 110 * fontMetrics().horizontalAdvance('0');
    m_columns->setDirection(sideBySide ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
    m_columns->setSpacing(sideBySide ? kWide + kTight : 0);
    m_columns->setStretch(0, sideBySide ? 9 : 0);
    m_columns->setStretch(1, sideBySide ? 5 : 0);
}

void Overview::showEvent(QShowEvent*)
{
    refresh();
}

void Overview::useSettings(QSettings& settings)
{
    m_findings->useSettings(settings);
}

void Overview::setIntroduction(const QString& text)
{
    m_introductionText->setText(text);
    m_introduction->setVisible(!text.isEmpty());
}

void Overview::refresh()
{
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    if (m_overview && m_overview->job->recorded != m_session.request().capture) {
        m_task.cancel();
        showOverview(nullptr);
    }
    const bool isCurrent = scene && isVisible() && scene->request == m_session.request();
    const std::shared_ptr<const JobAnalysis> job = isCurrent ? m_store.job() : nullptr;
    if (!job)
        return;
    if (m_store.lacksEvents() && (!m_overview || m_overview->job != job))
        return showDigestsFirst(job, scene->request.filter);
    const OperatorsChoices choices = m_session.view().operators;
    const bool peaksChanged = m_peakTeraflops != choices.peakTeraflops;
    m_task.start([this, scene, job, choices, peaksChanged, earlier = m_overview](Progress& progress) {
        const Filter& filter = scene->request.filter;
        std::shared_ptr<const JobOverview> overview = earlier;
        if (!earlier || earlier->job != job || earlier->filter != filter || peaksChanged
            || earlier->depth != OverviewDepth::Whole) {
            JobOverview made = overviewOf(job, filter, progress, earlier.get());
            std::ranges::move(peakFiguresUnder(choices, made, progress), std::back_inserter(made.figures));
            overview = std::make_shared<const JobOverview>(std::move(made));
        }
        const Totals totals = overviewTotals(*scene, *overview, progress);
        return [this, scene, overview, totals, choices] {
            m_peakTeraflops = choices.peakTeraflops;
            showOverview(overview);
            showDomains(scene, totals);
        };
    });
}

void Overview::showDigestsFirst(const std::shared_ptr<const JobAnalysis>& job, const Filter& filter)
{
    m_task.start([this, job, filter](Progress& progress) {
        JobOverview made = overviewOf(job, filter, progress, nullptr, OverviewDepth::WithoutParts);
        return [this, overview = std::make_shared<const JobOverview>(std::move(made))] {
            showOverview(overview);
            for (QWidget* later : QList<QWidget*>{m_domainsHeading, m_domains, m_advice, m_rankSection})
                later->hide();
            arrangeColumns();
            refresh();
        };
    });
}

void Overview::showOverview(const std::shared_ptr<const JobOverview>& overview)
{
    m_overview = overview;
    m_pages->setCurrentIndex(overview ? 1 : 0);
    m_findings->showOverview(overview);
    m_ranks->showOverview(overview);
    if (overview)
        m_path->refresh();
    if (!overview) {
        m_domains->clear();
        return m_rankTable->showJob(nullptr, nullptr);
    }
    showHeadline();
    QList<FigureRow::Figure> figures;
    for (const KeyFigure& figure : overview->figures)
        figures.push_back({qs(figure.caption), qs(figure.value), qs(figure.method)});
    m_figures->setFigures(figures);
    m_figures->setVisible(!figures.empty());

    const bool onGpus = overview->parts.onGpus;
    const std::optional<StepParts> parts = overview->period ? overview->parts.of(overview->filter.rank) : std::nullopt;
    m_barHeading->setVisible(parts.has_value());
    m_bar->setVisible(parts.has_value());
    if (parts) {
        const Caption caption = partsCaption(*overview, *parts);
        m_barHeading->setTitle(qs(caption.title), qs(caption.note));
        m_bar->setParts(barPartsOf(*parts, onGpus));
    }

    const bool comparesRanks = overview->parts.ranks.size() > 1 && overview->parts.of({});
    m_ranksHeading->setTitle(onGpus ? tr("Each rank's GPU") : tr("Each rank"), m_ranks->note());
    m_ranksHeading->setVisible(comparesRanks);
    m_ranks->setVisible(comparesRanks);
}

void Overview::showHeadline()
{
    if (!m_overview)
        return;
    m_headline->setText(qs(printable(overviewHeadline(*m_overview, m_findings->advice().get()))));
}

void Overview::showDomains(const std::shared_ptr<const Scene>& scene, const Totals& totals)
{
    const Caption caption = domainsCaption(*scene, *m_overview);
    m_domainsHeading->setTitle(qs(caption.title), qs(caption.note));
    m_domains->showTotals(scene, totals, m_session.look().theme);
    const bool saysAnything = domainsSayAnything(*scene, *m_overview, totals);
    m_domainsHeading->setVisible(saysAnything);
    m_domains->setVisible(saysAnything);
    showText(*m_advice, qs(remarksOnDomains(*scene, *m_overview, totals)));
    m_rankSection->setVisible(RankTable::hasRows(*scene, *m_overview->job));
    m_rankTable->showJob(scene, m_overview->job);
    arrangeColumns();
}

void Overview::showPart(StepPart part)
{
    constexpr std::array kMetrics{Metric::GpuTime, Metric::ExposedComm, Metric::GpuTime,
                                  Metric::GpuIdle}; // by StepPart
    if (!m_overview->parts.onGpus && part == StepPart::Communication)
        return m_session.showTab(Tab::Collectives);
    const Metric metric = m_overview->parts.onGpus ? kMetrics[toIndex(part)] : Metric::CpuTime;
    if (isUpToDate())
        m_session.showEvidence(flameEvidence(*m_overview->job->recorded, metric, m_overview->filter));
}

bool Overview::isUpToDate() const
{
    return isVisible() && !m_task.isRunning() && !m_session.isBusy();
}

} // namespace ringfire::ui
