#include "ui/collectives/collectives_tab.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/path/prediction.h"
#include "core/analysis/timeline/slice_links.h"
#include "core/load/output_file.h"
#include "core/report/tables/skew_tree.h"
#include "core/table/report.h"
#include "ui/collectives/bandwidth_chart.h"
#include "ui/collectives/collective_summary.h"
#include "ui/collectives/diagnosis_view.h"
#include "ui/collectives/wait_map.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/option_box.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/choice_named.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/fitted_table.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

/// As a ViewState spells them, by Page.
constexpr std::array<std::string_view, 4> kCollectivePageNames{"sizes", "counts", "stragglers", "flight-recorder"};

constexpr const char* kRecordCollectives = R"(with torch.profiler.profile(record_shapes=True) as profiler:
    train()
profiler.export_chrome_trace(f"rank{rank}.json"))";

int columnTitled(const Table& table, std::string_view title)
{
    return static_cast<int>(std::ranges::find(table.columns, title, &Column::title) - table.columns.begin());
}

/// Gives the whole width to each row that has no figures.
void spanRowsOfProse(QTreeView& tree)
{
    const QAbstractItemModel& model = *tree.model();
    const auto spanIfProse = [&](int row, const QModelIndex& parent) {
        QString figures;
        for (int column = 1; column < model.columnCount(); ++column)
            figures += model.index(row, column, parent).data().toString();
        tree.setFirstColumnSpanned(row, parent, figures.isEmpty());
    };
    for (int row = 0; row < model.rowCount(); ++row) {
        spanIfProse(row, {});
        if (const QModelIndex parent = model.index(row, 0); model.hasChildren(parent))
            spanIfProse(0, parent);
    }
}

QString skewTitle(const JobAnalysis& job)
{
    if (!job.matching.faults.empty())
        return CollectivesTab::tr("Disagreements (%1)").arg(job.matching.faults.size());
    if (!job.skew.stragglers.empty())
        return CollectivesTab::tr("Stragglers (%1)").arg(job.skew.stragglers.size());
    return CollectivesTab::tr("Stragglers");
}

CountGrouping countGroupingOf(const ViewState& view)
{
    return choiceNamed(kCountGroupingNames, view.collectives.grouping, CountGrouping::Op);
}

} // namespace

CollectivesTab::CollectivesTab(Session& session, AnalysisStore& store)
    : m_session(session)
    , m_store(store)
    , m_states(new QStackedWidget)
    , m_nothing(new Placeholder("NoCollectives"))
    , m_bodies(new QStackedWidget)
    , m_pages(new Segmented("CollectivePages", tr("Page"),
                            {tr("By size"), tr("Counts"), tr("Stragglers"), tr("Flight Recorder")}))
    , m_grouping(optionBox("CountBy", tr("How to count"), 18))
    , m_timeline(textButton("CollectiveTimeline", tr("Timeline")))
    , m_summary(new CollectiveSummary)
    , m_tableHeading(new Heading({}))
    , m_tables(new QStackedWidget)
    , m_rows(new FittedTable("CollectiveRows", tr("Collectives by operator and size")))
    , m_counts(new TableView("CollectiveCounts", tr("Counts of collectives"), {0, 8, 10, 10, 10, 10}))
    , m_skew(new TableView("Stragglers", tr("Stragglers and disagreements"), {0, 10, 10, 11}))
    , m_chart(new BandwidthChart)
    , m_mapHeading(new Heading(tr("Who waits")))
    , m_map(new WaitMap)
    , m_advice(styledLabel("CollectiveAdvice", TextStyle::Small, Ink::Dim))
    , m_diagnosis(new DiagnosisView(session, store))
{
    m_bodies->addWidget(buildMeasurements());
    m_bodies->addWidget(scrolled(m_diagnosis));
    auto* filled = new QWidget;
    layOutColumn(filled, {}, 0, {buildBar(), {m_bodies, 1}});
    m_states->addWidget(m_nothing);
    m_states->addWidget(filled);
    layOutColumn(this, {}, kGap, {m_states});
    addExports();
    showListing(nullptr, nullptr, {}, {});

    connect(&session, &Session::viewChanged, this, &CollectivesTab::refresh);
    connect(&store, &AnalysisStore::changed, this, &CollectivesTab::refresh);
    connect(&session, &Session::lookChanged, this, [this] {
        if (!m_listing)
            return;
        m_chart->showRows(m_listing->rows, m_session.look().theme);
        m_chart->markRow(m_rows->currentRow());
    });
    session.watch(m_work, {Tab::Collectives});
}

QWidget* CollectivesTab::buildBar()
{
    connect(m_pages, &Segmented::chosen, this, [this](int index) { turnTo(toId<Page>(index)); });
    m_grouping->addItems({tr("By operator"), tr("By module"), tr("By pass"), tr("By step"), tr("By group")});
    connect(m_grouping, &QComboBox::activated, this, [this](int index) {
        m_session.change([&](ViewState& view) { view.collectives.grouping = kCountGroupingNames.at(index); });
    });
    m_timeline->setToolTip(tr("Show the longest call of the selected row on the timeline"));
    connect(m_timeline, &QToolButton::clicked, this, &CollectivesTab::showInTimeline);
    m_benchmark = textButton("Replay", tr("Benchmark these"));
    m_benchmark->setToolTip(tr("Benchmark these collectives on this machine, and compare the job with the result"));
    connect(m_benchmark, &QToolButton::clicked, this, &CollectivesTab::replayWanted);

    m_whatIf = textButton("WhatIfCollective", tr("What if…"));
    m_whatIf->setToolTip(tr(
        "Predict what a step would gain if the selected collective were faster, or all of them if none is selected"));
    connect(m_whatIf, &QToolButton::clicked, this, &CollectivesTab::tryCollective);

    auto* bar = new ViewBar;
    for (QWidget* control : QList<QWidget*>{m_pages, m_benchmark, m_timeline, m_whatIf, m_grouping})
        bar->add(control);
    m_allColumns = bar->options().addAction(tr("All columns"), this, [this](bool on) {
        m_session.change([&](ViewState& view) {
            view.collectives.showsAllColumns = on;
            view.collectives.page = kCollectivePageNames[toIndex(Page::Sizes)];
        });
    });
    m_allColumns->setCheckable(true);
    m_allColumns->setToolTip(
        tr("Adds algorithm bandwidth, the spread of single calls, launch latency, ranks and backend"));
    return bar;
}

void CollectivesTab::tryCollective()
{
    const std::optional<std::size_t> row =
        m_listing && pageInForce() == Page::Sizes ? m_rows->currentRow() : std::nullopt;
    const std::string name = row ? nameOfTransfer(*m_listing->job->capture, m_listing->rows[*row].longest) : "";
    m_session.tryChanges({{WhatIf::Target::Transfers, name, kFirstFactor}});
}

QWidget* CollectivesTab::buildMeasurements()
{
    m_pictures = buildPictures();
    QSplitter* panes = splitter(Qt::Vertical, {buildTables(), m_pictures});
    panes->setSizes({1000, 1000});
    auto* body = new QWidget;
    layOutColumn(body, {kMargin, kTight, kMargin, kGap}, kGap, {m_summary, {panes, 1}, m_advice});
    return body;
}

QWidget* CollectivesTab::buildTables()
{
    m_rows->setSortingEnabled(true);
    connect(m_rows, &TableView::currentRowChanged, this, [this] { m_chart->markRow(m_rows->currentRow()); });
    for (TableView* tree : {m_counts, m_skew}) {
        tree->setRootIsDecorated(true);
        tree->setExpandsOnDoubleClick(false);
    }
    for (TableView* table : QList<TableView*>{m_rows, m_counts, m_skew}) {
        connect(table, &TableView::followed, &m_session, &Session::lookUpEvidence);
        m_tables->addWidget(table);
    }
    auto* pane = new QWidget;
    layOutColumn(pane, {}, 0, {m_tableHeading, {m_tables, 1}});
    return pane;
}

QWidget* CollectivesTab::buildPictures()
{
    auto* pane = new QWidget;
    auto* grid = new QGridLayout(pane);
    grid->setContentsMargins(0, kGap, 0, 0);
    grid->setHorizontalSpacing(kMargin);
    grid->setVerticalSpacing(0);
    grid->addWidget(m_chart, 0, 0, 2, 1);
    grid->addWidget(m_mapHeading, 0, 1);
    grid->addWidget(m_map, 1, 1);
    grid->setColumnStretch(0, 2);
    grid->setColumnStretch(1, 3);
    connect(m_chart, &BandwidthChart::rowChosen, this, [this](std::size_t row) {
        turnTo(Page::Sizes);
        m_rows->setCurrentRow(row);
    });
    connect(m_map, &WaitMap::callChosen, this, [this](CallId call) { m_store.showCall(call, call.rank); });
    return pane;
}

void CollectivesTab::addExports()
{
    for (const auto& [what, title, file] : {std::tuple(Csv::Rows, tr("Collectives by size as CSV…"), "collectives.csv"),
                                            {Csv::Counts, tr("Counts as CSV…"), "collective-counts.csv"},
                                            {Csv::Calls, tr("Every call as CSV…"), "collective-calls.csv"}}) {
        m_exports << exportAction(*this, title, file,
                                  [this, form = what](const QString& path) { exportTo(form, path); });
    }
}

QList<View::Gesture> CollectivesTab::gestures() const
{
    return {{tr("Double-click a row, or Return"), tr("Show its stack in the flame graph")},
            {tr("Click a point"), tr("Choose its row")},
            {tr("Click a cell of the map"), tr("Show that call on that rank")},
            {tr("Arrows in the map"), tr("Read its cells")}};
}

void CollectivesTab::showEvent(QShowEvent*)
{
    refresh();
}

void CollectivesTab::refresh()
{
    const SceneRequest& request = m_session.request();
    // A hidden view keeps its place, but lets go of a capture that is no longer shown.
    if (m_wanted.job && m_wanted.job->recorded != request.capture) {
        m_work.cancel();
        m_wanted = {};
        showListing(nullptr, nullptr, {}, {});
    }
    if (!isVisible())
        return;
    followChoices();
    const Wanted wanted{m_store.job(),
                        {.rank = request.filter.rank, .step = request.filter.step, .times = request.filter.times},
                        countGroupingOf(m_session.view())};
    if (!wanted.job || m_wanted == wanted)
        return;
    m_wanted = wanted;
    m_work.start([this, wanted](Progress& progress) {
        constexpr std::size_t kMostColumns = 300;
        constexpr std::size_t kMostCells = 40'000;
        const std::size_t columns =
            std::clamp<std::size_t>(kMostCells / wanted.job->capture->ranks.size(), 1, kMostColumns);
        const auto listing = std::make_shared<const CollectiveListing>(wanted.job, wanted.filter, wanted.grouping,
                                                                       progress, GroupsBy::MeshAxis);
        const auto means =
            std::make_shared<const CollectiveMeans>(meansOf(*wanted.job, listing->rows, wanted.filter, progress));
        return [this, listing, means, grid = waitGrid(*wanted.job, wanted.filter, columns),
                stragglers = skewTree(listing)] { showListing(listing, means, grid, stragglers); };
    });
}

void CollectivesTab::showListing(std::shared_ptr<const CollectiveListing> listing,
                                 std::shared_ptr<const CollectiveMeans> means, WaitGrid grid, const Table& stragglers)
{
    const auto hasNone = [](const Rank& rank) { return rank.collectives.calls.empty(); };
    const bool lacksCalls =
        listing && !listing->job->flight && std::ranges::all_of(listing->job->capture->ranks, hasNone);
    m_listing = lacksCalls ? nullptr : std::move(listing);
    m_means = std::move(means);
    for (TableView* table : QList<TableView*>{m_rows, m_counts, m_skew})
        table->clear();
    for (QAction* action : std::as_const(m_exports))
        action->setEnabled(m_listing != nullptr);
    m_map->showGrid(m_listing ? m_listing->job : nullptr, std::move(grid));
    m_diagnosis->showJob(m_listing ? m_listing->job : nullptr);
    if (lacksCalls)
        m_nothing->explain(tr("This capture holds no collectives"),
                           tr("Profile every rank of a distributed job, and open the traces together."),
                           kRecordCollectives);
    else
        m_nothing->explain({});
    m_states->setCurrentIndex(m_listing ? 1 : 0);
    if (!m_listing) {
        setFocusProxy(nullptr);
        return;
    }

    const Filter& filter = m_listing->filter;
    m_summary->showMeans(*m_listing->job, *m_means, filter.rank || filter.step || filter.times);
    std::vector<std::string> advice = m_listing->advice;
    if (m_means->leftOut > 0)
        advice.push_back("The figures of a step leave out " + formatCount(m_means->leftOut, "call")
                         + " outside the steps. The Counts page includes them.");
    showText(*m_advice, qs(join(advice, " ")));
    m_chart->showRows(m_listing->rows, m_session.look().theme);
    m_mapHeading->setTitle(tr("Who waits"), m_map->caption());
    m_pictures->setVisible(!isUntimed());
    m_whatIf->setEnabled(hasCriticalPath(*m_listing->job->capture));
    m_timeline->setEnabled(!std::ranges::all_of(m_listing->rows, &CollectiveRow::fromDump));
    showSizes();
    showCounts();
    showStragglers(stragglers);
    followChoices();
    setFocusProxy(m_bodies);
}

void CollectivesTab::showSizes()
{
    m_hasAllColumns = m_session.view().collectives.showsAllColumns;
    const Table sizes = collectiveMeanTable(m_listing, m_means, m_hasAllColumns);
    const int exposed = columnTitled(sizes, "Exposed");
    const bool needsOrder =
        m_rows->model()->columnCount() == 0 || m_rows->header()->sortIndicatorSection() >= std::ssize(sizes.columns);
    m_rows->setTable(sizes, {.centresTextAfterNumbers = true});
    if (needsOrder)
        m_rows->sortByColumn(exposed, Qt::DescendingOrder);
    m_rows->fit({exposed});
}

void CollectivesTab::showCounts()
{
    constexpr std::size_t kMostOpenLines = 200;
    m_counts->setTable(collectiveCountTable(m_listing));
    if (m_listing->tree.size() <= kMostOpenLines)
        m_counts->expandAll();
    else if (m_counts->topRowCount() == 1)
        m_counts->expandToDepth(1);
}

void CollectivesTab::showStragglers(const Table& stragglers)
{
    m_skew->setTable(stragglers);
    m_skew->expandAll();
    spanRowsOfProse(*m_skew);
    m_pages->setLabel(static_cast<int>(Page::Stragglers), skewTitle(*m_listing->job));
}

bool CollectivesTab::isUntimed() const
{
    const JobAnalysis& job = *m_listing->job;
    return job.flight && job.matching.faults.empty()
        && std::ranges::none_of(m_listing->rows, [](const CollectiveRow& row) { return row.timedCalls > 0; });
}

bool CollectivesTab::hasPage(Page page) const
{
    if (page == Page::FlightRecorder)
        return m_listing->job->flight.has_value();
    return page != Page::Stragglers || !isUntimed();
}

CollectivesTab::Page CollectivesTab::pageInForce() const
{
    const auto* named = std::ranges::find(kCollectivePageNames, m_session.view().collectives.page);
    const auto chosen = toId<Page>(named - kCollectivePageNames.begin());
    if (named != kCollectivePageNames.end() && hasPage(chosen))
        return chosen;
    const JobAnalysis& job = *m_listing->job;
    if (isUntimed() || (job.flight && !job.flight->causes.empty()))
        return Page::FlightRecorder;
    return job.matching.faults.empty() ? Page::Sizes : Page::Stragglers;
}

void CollectivesTab::followChoices()
{
    if (!m_listing)
        return;
    const ViewState& view = m_session.view();
    if (m_hasAllColumns != view.collectives.showsAllColumns)
        showSizes();
    m_allColumns->setChecked(m_hasAllColumns);
    m_grouping->setCurrentIndex(static_cast<int>(countGroupingOf(view)));

    const Page page = pageInForce();
    for (const Page each : {Page::Stragglers, Page::FlightRecorder})
        m_pages->setOptionVisible(static_cast<int>(each), hasPage(each));
    m_pages->setCurrent(static_cast<int>(page));
    m_timeline->setVisible(page == Page::Sizes);
    m_benchmark->setVisible(page != Page::FlightRecorder);
    m_whatIf->setVisible(page != Page::FlightRecorder);
    m_grouping->setVisible(page == Page::Counts);
    m_bodies->setCurrentIndex(page == Page::FlightRecorder ? 1 : 0);
    if (page != Page::FlightRecorder)
        m_tables->setCurrentIndex(static_cast<int>(page));
    m_bodies->setFocusProxy(page == Page::FlightRecorder ? m_bodies->currentWidget() : m_tables->currentWidget());
    if (page == Page::Sizes)
        m_tableHeading->setTitle(tr("By operator and size"), tr("for %1").arg(qs(m_means->describe())));
    else if (page == Page::Counts)
        m_tableHeading->setTitle(qs(formatCount(m_listing->calls.size(), "collective")),
                                 tr("summed over the chosen ranks and steps"));
    else
        m_tableHeading->setTitle(tr("Who is late, and why"), tr("summed over all steps"));
}

void CollectivesTab::turnTo(Page page)
{
    if (m_listing && page != pageInForce())
        m_session.change([&](ViewState& view) { view.collectives.page = kCollectivePageNames[toIndex(page)]; });
}

void CollectivesTab::showInTimeline()
{
    const QModelIndex index = m_rows->currentIndex().isValid() ? m_rows->currentIndex() : m_rows->model()->index(0, 0);
    if (!index.isValid())
        return;
    const std::shared_ptr<const Capture>& capture = m_listing->job->capture;
    if (const auto slice = sliceOfCall(*capture, m_listing->rows[TableModel::rowOf(index)].longest))
        m_session.lookUpEvidence([capture, slice] { return sliceEvidence(*capture, slice->rank, slice->place); });
    else
        emit noticed(tr("This collective has no event on the timeline."));
}

void CollectivesTab::exportTo(Csv what, const QString& path)
{
    if (!m_listing)
        return;
    exportWith(path, [what, path, shown = m_listing](Progress& progress) {
        // As the command line writes them: summed, and group by group.
        const auto listing =
            std::make_shared<const CollectiveListing>(shown->job, shown->filter, shown->grouping, progress);
        constexpr std::array kTables{collectiveRowTable, collectiveCountTable, collectiveCallTable};
        writeOutput(toPath(path), writeCsv(kTables.at(toIndex(what))(listing)));
    });
}

} // namespace ringfire::ui
