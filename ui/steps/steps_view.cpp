#include "ui/steps/steps_view.h"

#include "core/analysis/overview/contents.h"
#include "core/model/frame_text.h"
#include "core/report/tables/step_tables.h"
#include "core/table/report.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/steps/step_chart.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/chart_legend.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/figures.h"
#include "ui/widgets/fitted_table.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr const char* kRecordSteps =
    R"(with torch.profiler.profile(schedule=torch.profiler.schedule(wait=1, warmup=1, active=5)) as profiler:
    for batch in batches:
        train(batch)
        profiler.step())";

QList<FigureRow::Figure> figuresOfSteps(const StepListing& listing)
{
    const auto timeOf = [](Nanos time) { return qs(formatTime(time)); };
    QList<FigureRow::Figure> figures;
    if (listing.time && listing.phases.empty())
        figures << FigureRow::Figure{listing.time->inferred ? StepsView::tr("Inferred step") : StepsView::tr("Step"),
                                     timeOf(listing.time->median),
                                     StepsView::tr("The median: %1").arg(qs(listing.time->describe()))};
    for (const PhaseRow& phase : listing.phases) {
        QString caption = phase.phase ? StepsView::tr("%1 step").arg(qs(batchPhaseTitle(phase.phase)))
                                      : StepsView::tr("Step of unknown phase");
        caption[0] = caption[0].toUpper();
        figures << FigureRow::Figure{caption, timeOf(phase.time),
                                     StepsView::tr("The median of %1. The 95th percentile is %2.")
                                         .arg(qs(formatCount(phase.count, "step")), timeOf(phase.p95))};
    }
    if (std::ranges::any_of(listing.rows, [](const StepRow& row) { return row.usualTime.has_value(); }))
        figures << FigureRow::Figure{
            StepsView::tr("Slow steps"), QString::number(listing.slowCount()),
            StepsView::tr("Those that take over 1.5 times as long as their rank's steps of the same phase and size"),
            listing.slowCount() > 0 ? Ink::Bad : Ink::Text};
    if (const std::optional<KernelTally> matched = listing.graphs.matched(); matched && listing.graphs.all.count > 0)
        figures << FigureRow::Figure{
            StepsView::tr("CUDA graph time with stacks"), qs(formatShare(matched->time, listing.graphs.all.time)),
            qs(describeGraphCoverage(listing.graphs)), matched->count == 0 ? Ink::Warning : Ink::Text};
    return figures;
}

QString notesOnSteps(const StepListing& listing)
{
    QStringList notes{qs(printable(describeStepSource(listing))), qs(describeGraphCoverage(listing.graphs))};
    if (listing.graphs.all.count > 0 && !listing.graphs.matched())
        notes << StepsView::tr("Choose one under “Graph capture”.");
    for (const Problem& problem : listing.capture->problems) {
        if (problem.kind == ProblemKind::MissingStepFrame) {
            notes << StepsView::tr("No thread of %1 has a frame named “%2”.")
                         .arg(qs(printable(baseName(problem.file))), qs(printable(problem.example)));
            break;
        }
    }
    notes.removeAll(QString());
    return notes.join(' ');
}

} // namespace

StepsView::StepsView(Session& session, const CaptureStore& captures)
    : m_session(session)
    , m_captures(captures)
    , m_stepFrame(textButton("StepFrame", tr("Steps from a frame…")))
    , m_graphs(menuButton("GraphCapture", tr("Graph capture")))
    , m_sizeAxis(
          new Segmented("StepSizeAxis", tr("What the lower chart is by"), {tr("By batch size"), tr("By tokens")}))
    , m_states(new QStackedWidget)
    , m_nothing(new Placeholder("NoSteps"))
    , m_figures(new FigureRow("StepFigures"))
    , m_byStep(new StepChart("TimeByStep", StepChart::Across::Step))
    , m_bySize(new QStackedWidget)
    , m_charts{m_byStep, new StepChart("TimeByBatchSize", StepChart::Across::BatchSize),
               new StepChart("TimeByTokens", StepChart::Across::Tokens)}
    , m_legend(new ChartLegend("StepLegend"))
    , m_table(new FittedTable("StepRows", tr("Steps")))
    , m_notes(styledLabel("StepNotes", TextStyle::Small, Ink::Dim))
    , m_csv(exportAction(*this, tr("Steps as CSV…"), "steps.csv", [this](const QString& path) {
        if (!m_listing)
            return;
        exportFile(path, [listing = m_listing] { return writeCsv(stepTable(listing)); });
    }))
{
    m_states->addWidget(m_nothing);
    m_states->addWidget(buildBody());
    auto* content = layOutColumn(nullptr, {kMargin, kTight, kMargin, kGap}, kGap, {{m_states, 1}, m_notes});
    layOutColumn(this, {}, 0, {buildBar(), {content, 1}});
    showListing(nullptr, {});

    connect(&session, &Session::viewChanged, this, &StepsView::refresh);
    connect(&session, &Session::lookChanged, this, &StepsView::showCharts);
    session.watch(m_work, {Tab::Steps});
}

QWidget* StepsView::buildBar()
{
    m_stepFrame->setToolTip(tr("Read the traces again, starting a step at each call of a function or an annotation"));
    connect(m_stepFrame, &QToolButton::clicked, this, &StepsView::askForStepFrame);
    m_graphs->setToolTip(tr(
        "Give the kernels of CUDA graphs their stacks, from a trace that was recorded while the graphs were captured"));
    m_graphs->menu()->addAction(tr("Use a trace of the graph capture…"), this, [this] { askForGraphs(false); });
    m_graphs->menu()->addAction(tr("Use a folder of such traces…"), this, [this] { askForGraphs(true); });
    QAction* forget = m_graphs->menu()->addAction(tr("Use only those among the opened files"), this,
                                                  [this] { emit choicesMade({{}, choices().stepFrame}); });
    connect(m_graphs->menu(), &QMenu::aboutToShow, this,
            [this, forget] { forget->setEnabled(!choices().graphs.empty()); });
    m_sizeAxis->setCurrent(0);
    connect(m_sizeAxis, &Segmented::chosen, m_bySize, &QStackedWidget::setCurrentIndex);
    auto* bar = new ViewBar;
    for (QWidget* control : QList<QWidget*>{m_stepFrame, m_graphs, m_sizeAxis})
        bar->add(control);
    return bar;
}

QWidget* StepsView::buildBody()
{
    for (StepChart* chart : std::as_const(m_charts)) {
        connect(chart, &StepChart::rowChosen, m_table, &TableView::setCurrentRow);
        if (chart != m_byStep)
            m_bySize->addWidget(chart);
    }
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(-1, Qt::AscendingOrder);
    connect(m_table, &TableView::currentRowChanged, this, &StepsView::markCurrentRow);
    connect(m_table, &TableView::followed, &m_session, &Session::lookUpEvidence);

    auto* charts = new QWidget;
    layOutColumn(charts, {0, 0, kGap, 0}, 0, {{m_byStep, 1}, {m_bySize, 1}, m_legend});
    QSplitter* panes = splitter(Qt::Horizontal, {charts, m_table});
    panes->setSizes({900, 1100});
    auto* body = new QWidget;
    layOutColumn(body, {}, kGap, {m_figures, {panes, 1}});
    return body;
}

QList<View::Gesture> StepsView::gestures() const
{
    return {{tr("Double-click a row, or Return"), tr("Show that step in the flame graph")},
            {tr("Click a point"), tr("Choose its row")}};
}

ReadChoices StepsView::choices() const
{
    const CaptureOrigin* origin = m_captures.originOf(m_session.request().capture);
    return origin ? origin->choices : ReadChoices();
}

void StepsView::askForStepFrame()
{
    ReadChoices next = choices();
    std::string offered = next.stepFrame;
    if (const auto& selection = m_session.view().selection; offered.empty() && selection && !selection->empty())
        offered = parseFrame(selection->back()).name;
    bool accepted = false;
    const QString name = QInputDialog::getText(
        this, tr("Steps from a frame"),
        tr("A step starts with each call of this function or annotation.\nLeave it empty for the trace's own steps."),
        QLineEdit::Normal, qs(offered), &accepted);
    next.stepFrame = name.trimmed().toStdString();
    if (accepted)
        emit choicesMade(next);
}

void StepsView::askForGraphs(bool asFolder)
{
    const CaptureOrigin* origin = m_captures.originOf(m_session.request().capture);
    const QString beside = origin ? pathText(origin->paths[0].parent_path()) : QString();
    QStringList chosen = asFolder
        ? QStringList(QFileDialog::getExistingDirectory(this, tr("A folder of traces of the graph capture"), beside))
        : QFileDialog::getOpenFileNames(this, tr("Traces of the graph capture"), beside);
    chosen.removeAll(QString());
    ReadChoices next{{}, choices().stepFrame};
    std::ranges::transform(chosen, std::back_inserter(next.graphs), toPath);
    if (!next.graphs.empty())
        emit choicesMade(next);
}

void StepsView::showEvent(QShowEvent*)
{
    refresh();
}

void StepsView::refresh()
{
    const SceneRequest& request = m_session.request();
    // A hidden view lets go of a capture that is no longer shown.
    if (m_wantedCapture && m_wantedCapture != request.capture) {
        m_work.cancel();
        m_wantedCapture.reset();
        showListing(nullptr, {});
    }
    if (!isVisible() || !request.capture)
        return;
    const bool canReadAgain =
        m_captures.originOf(request.capture) && whatViewLacks(Tab::Timeline, *request.capture).empty();
    m_stepFrame->setEnabled(canReadAgain);
    m_graphs->setEnabled(canReadAgain);
    if (m_wantedCapture && m_wantedRank == request.filter.rank)
        return markChosenStep();
    m_wantedCapture = request.capture;
    m_wantedRank = request.filter.rank;
    m_work.start([this, capture = m_wantedCapture, rank = m_wantedRank](Progress& progress) {
        const auto listing = std::make_shared<const StepListing>(capture, rank, progress);
        return [this, listing, table = stepTable(listing).forPeople()] { showListing(listing, table); };
    });
}

void StepsView::showListing(std::shared_ptr<const StepListing> listing, const Table& table)
{
    m_listing = std::move(listing);
    const bool hasSteps = m_listing && !m_listing->rows.empty();
    const bool hasBatches = hasSteps && !m_listing->phases.empty();
    m_states->setCurrentIndex(hasSteps ? 1 : 0);
    m_sizeAxis->setVisible(hasBatches);
    m_bySize->setVisible(hasBatches);
    m_csv->setEnabled(hasSteps);
    m_notes->setText(m_listing ? notesOnSteps(*m_listing) : QString());
    if (hasSteps) {
        m_figures->setFigures(figuresOfSteps(*m_listing));
        m_table->setTable(table);
        m_table->fit();
    } else {
        m_table->clear();
    }
    if (!m_listing)
        m_nothing->explain({});
    else if (!hasSteps)
        m_nothing->explain(tr("No steps"),
                           tr("Call the profiler's step() after each step, or name a frame that starts one."),
                           kRecordSteps);
    showCharts();
    markChosenStep();
}

void StepsView::showCharts()
{
    for (StepChart* chart : std::as_const(m_charts))
        chart->showSteps(m_listing, m_session.look().theme);
    QList<ChartLegend::Entry> legend;
    for (const LineChart::Line& line : m_byStep->lines())
        legend << ChartLegend::Entry{line.name, line.color};
    m_legend->setEntries(legend);
    markCurrentRow();
}

void StepsView::markChosenStep()
{
    const std::optional<std::int64_t> step = m_session.request().filter.step;
    if (!m_listing || !step)
        return;
    const std::vector<StepRow>& rows = m_listing->rows;
    const auto chosen = std::ranges::find(rows, *step, &StepRow::number);
    const std::optional<std::size_t> current = m_table->currentRow();
    if (chosen != rows.end() && (!current || rows[*current].number != *step))
        m_table->setCurrentRow(static_cast<std::size_t>(chosen - rows.begin()));
}

void StepsView::markCurrentRow()
{
    for (StepChart* chart : std::as_const(m_charts))
        chart->markRow(m_table->currentRow());
}

} // namespace ringfire::ui
