#include "ui/operators/operators_tab.h"

#include "core/analysis/flame/evidence.h"
#include "core/report/operator_report.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/operators/peaks_dialog.h"
#include "ui/operators/roofline_chart.h"
#include "ui/operators/row_details.h"
#include "ui/session/peaks_with.h"
#include "ui/widgets/buttons.h"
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

constexpr const char* kRecordOperators = R"(activities = [ProfilerActivity.CPU, ProfilerActivity.CUDA]
with profile(activities=activities, record_shapes=True) as profiler:
    train()
profiler.export_chrome_trace("trace.json"))";

} // namespace

OperatorsTab::OperatorsTab(Session& session)
    : m_session(session)
    , m_states(new QStackedWidget)
    , m_nothing(new Placeholder("NoOperators"))
    , m_grouping(new Segmented("OperatorsBy", tr("What a row is"), {tr("Operators"), tr("Kernels"), tr("Modules")}))
    , m_slowest(textButton("SlowestCall", tr("Slowest call")))
    , m_figures(new FigureRow("OperatorFigures"))
    , m_rows(new FittedTable("OperatorRows", tr("GPU work by operator, kernel or module")))
    , m_chart(new RooflineChart)
    , m_legend(new ChartLegend("RooflineLegend"))
    , m_details(new RowDetails(session))
    , m_notes(styledLabel("OperatorNotes", TextStyle::Small, Ink::Dim))
{
    auto* filled = new QWidget;
    layOutColumn(filled, {}, 0, {buildBar(), {buildBody(), 1}});
    m_states->addWidget(m_nothing);
    m_states->addWidget(filled);
    layOutColumn(this, {}, kGap, {m_states});
    m_exportCsv =
        exportAction(*this, tr("Operators as CSV…"), "operators.csv", [this](const QString& path) { exportTo(path); });
    showNothing(false);

    connect(&session, &Session::viewChanged, this, &OperatorsTab::refresh);
    connect(&session, &Session::sceneChanged, this, &OperatorsTab::refresh);
    connect(&session, &Session::lookChanged, this, &OperatorsTab::showChart);
    // The rows of another filter must not stand for this one.
    connect(&m_work, &BackgroundTask::failed, this, [this] { showNothing(false); });
    session.watch(m_work, {Tab::Operators});
}

QWidget* OperatorsTab::buildBar()
{
    connect(m_grouping, &Segmented::chosen, this, [this](int index) {
        m_session.change([&](ViewState& view) { view.operators.grouping = kOperatorGroupingNames.at(index); });
    });
    m_slowest->setToolTip(tr("Show the slowest call of the selected row on the timeline"));
    connect(m_slowest, &QToolButton::clicked, this, &OperatorsTab::showSlowestCall);
    QToolButton* peaks = textButton("Peaks", tr("Peaks…"));
    peaks->setToolTip(tr("Set the GPU's peak TFLOP/s and memory bandwidth"));
    connect(peaks, &QToolButton::clicked, this, [this] {
        if (const auto choices = askForPeaks(*this, m_session.view().operators))
            m_session.change([&](ViewState& view) { view.operators = *choices; });
    });
    auto* bar = new ViewBar;
    for (QWidget* control : QList<QWidget*>{m_grouping, m_slowest, peaks})
        bar->add(control);
    m_allColumns = bar->options().addAction(tr("All columns"), this, [this](bool on) {
        m_session.change([&](ViewState& view) { view.operators.showsAllColumns = on; });
    });
    m_allColumns->setCheckable(true);
    m_allColumns->setToolTip(tr("Adds p95, the FLOPs and bytes of a call, and what bounds it"));
    return bar;
}

QWidget* OperatorsTab::buildBody()
{
    m_rows->setSortingEnabled(true);
    connect(m_rows, &TableView::currentRowChanged, this, &OperatorsTab::followRow);
    connect(m_rows, &TableView::followed, &m_session, &Session::lookUpEvidence);
    connect(m_chart, &RooflineChart::rowChosen, m_rows, &TableView::setCurrentRow);

    auto* lower = new QWidget;
    auto* grid = new QGridLayout(lower);
    grid->setContentsMargins(0, kGap, 0, 0);
    grid->setHorizontalSpacing(kMargin);
    grid->setVerticalSpacing(0);
    grid->addWidget(m_chart, 0, 0);
    grid->addWidget(m_legend, 1, 0);
    grid->addWidget(m_details, 0, 1, 2, 1);
    grid->setRowStretch(0, 1);
    grid->setColumnStretch(0, 4);
    grid->setColumnStretch(1, 5);
    QSplitter* panes = splitter(Qt::Vertical, {m_rows, lower});
    panes->setSizes({1000, 1000});

    auto* body = new QWidget;
    layOutColumn(body, {kMargin, kTight, kMargin, kGap}, kGap, {m_figures, {panes, 1}, m_notes});
    return body;
}

QList<View::Gesture> OperatorsTab::gestures() const
{
    return {{tr("Double-click a row, or Return"), tr("Show the stack of its slowest call in the flame graph")},
            {tr("Double-click a kernel"), tr("Show its longest run in the timeline")},
            {tr("Click a point"), tr("Choose its row")}};
}

void OperatorsTab::showEvent(QShowEvent*)
{
    refresh();
}

void OperatorsTab::refresh()
{
    const SceneRequest& request = m_session.request();
    // A hidden view keeps its place, but lets go of a capture that is no longer shown.
    if (m_wanted.recorded && m_wanted.recorded != request.capture) {
        m_work.cancel();
        m_wanted = {};
        showNothing(false);
    }
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    if (!isVisible() || !scene || scene->request.capture != request.capture)
        return;
    const OperatorsChoices& choices = m_session.view().operators;
    const Filter& filter = request.filter;
    const Wanted wanted{request.capture,
                        scene->declared,
                        {.rank = filter.rank, .track = filter.track, .step = filter.step, .times = filter.times},
                        operatorGroupingNamed(choices.grouping),
                        peakIfSensible(choices.peakTeraflops),
                        peakIfSensible(choices.peakGigabytesPerSecond),
                        choices.showsAllColumns};
    m_grouping->setCurrent(static_cast<int>(wanted.grouping));
    m_allColumns->setChecked(wanted.allColumns);
    if (m_wanted == wanted)
        return;
    m_wanted = wanted;
    if (std::ranges::none_of(request.capture->ranks, infoOf(Metric::GpuTime).isRecorded))
        return showNothing(true);
    m_work.start([this, wanted](Progress& progress) {
        const Peaks peaks = peaksWith(wanted.teraflops, wanted.gigabytesPerSecond);
        const auto listing =
            std::make_shared<const OperatorListing>(wanted.declared, wanted.filter, wanted.grouping, peaks, progress);
        return [this, listing, table = operatorTable(listing, wanted.allColumns),
                notes = join(operatorNotes(*listing), " ")] { showListing(listing, table, qs(printable(notes))); };
    });
}

void OperatorsTab::showNothing(bool lacksGpuWork)
{
    m_listing = nullptr;
    m_rows->clear();
    showChart();
    followRow();
    m_exportCsv->setEnabled(false);
    if (lacksGpuWork)
        m_nothing->explain(tr("This capture holds no GPU work"),
                           tr("Profile the GPU too, and record the shapes of operators."), kRecordOperators);
    else
        m_nothing->explain({});
    m_states->setCurrentIndex(0);
    setFocusProxy(nullptr);
}

void OperatorsTab::showListing(std::shared_ptr<const OperatorListing> listing, const Table& table, const QString& notes)
{
    m_rows->clear();
    m_listing = std::move(listing);
    m_rows->setTable(table, {.centresTextAfterNumbers = true});
    // The user's own order lasts while the columns do.
    const bool hasRoofline = !m_listing->rows.empty() && m_listing->rows[0].hasRoofline();
    // The last column is then the possible saving.
    const auto first =
        hasRoofline ? table.columns.end() - 1 : std::ranges::find(table.columns, "Total", &Column::title);
    const auto column = static_cast<int>(first - table.columns.begin());
    if (std::exchange(m_defaultOrder, {m_listing->grouping, column}) != std::pair(m_listing->grouping, column))
        m_rows->sortByColumn(column, Qt::DescendingOrder);
    m_rows->fitNames(table.columns[1].title == "Inputs" ? QList{0, 1} : QList{0});
    showFigures();
    showText(*m_notes, notes);
    showChart();
    m_rows->setCurrentIndex(m_rows->model()->index(0, 0));
    followRow();
    m_exportCsv->setEnabled(true);
    m_states->setCurrentIndex(1);
    setFocusProxy(m_rows);
}

void OperatorsTab::showFigures()
{
    const PeakShare& share = m_listing->share;
    const bool isSum = !m_listing->filter.rank && m_listing->capture->ranks.size() > 1;
    QList<FigureRow::Figure> figures{{isSum ? tr("GPU time of all ranks") : tr("GPU time"),
                                      qs(formatTime(m_listing->time)),
                                      tr("Every figure here is summed over the chosen ranks and steps.")}};
    if (share.gpuTime > 0) {
        figures << FigureRow::Figure{
            tr("With a formula"), qs(formatShare(share.modelledTime, share.gpuTime)),
            tr("The share of the GPU time outside communication for which FLOPs or bytes are known")};
    }
    const QString atLeast = share.modelledTime < share.gpuTime ? "≥ " : "";
    if (const std::optional<double> teraflops = share.teraflops()) {
        figures << FigureRow::Figure{tr("TFLOP/s per GPU"), atLeast + qs(rateText(*teraflops)),
                                     tr("The counted FLOPs over the elapsed time, idle time included")};
    }
    if (const std::optional<double> ofPeak = share.shareOfPeakFlops()) {
        std::vector<std::string> roofs;
        roofs.reserve(m_listing->roofs.size());
        for (const Roof& roof : m_listing->roofs)
            roofs.push_back(printable(describeRoof(roof)));
        figures << FigureRow::Figure{tr("Of peak FLOP/s"), atLeast + qs(percentText(*ofPeak)), qs(join(roofs, "\n"))};
    }
    m_figures->setFigures(figures);
}

void OperatorsTab::showChart()
{
    m_chart->showListing(m_listing, m_session.look().theme);
    m_chart->markRow(m_rows->currentRow());
    m_legend->setEntries(m_chart->legend());
}

void OperatorsTab::followRow()
{
    m_chart->markRow(m_rows->currentRow());
    m_details->showRow(m_listing, m_rows->currentRow());
    m_slowest->setEnabled(m_listing && m_rows->currentRow());
}

void OperatorsTab::showSlowestCall()
{
    const std::optional<std::size_t> row = m_rows->currentRow();
    if (!m_listing || !row)
        return;
    const WorkPlace slowest = m_listing->rows[*row].slowest;
    m_session.showEvidence(sliceEvidence(*m_listing->capture, slowest.rank, slowest.place));
}

void OperatorsTab::exportTo(const QString& path)
{
    if (!m_listing)
        return;
    exportFile(path, [listing = m_listing] { return writeCsv(operatorDataTable(listing, Form::Csv)); });
}

} // namespace ringfire::ui
