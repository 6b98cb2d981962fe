#include "ui/diff/diff_tab.h"

#include "core/load/output_file.h"
#include "core/report/diff_report.h"
#include "core/report/diff_svg.h"
#include "core/report/tables/diff_tables.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/table_view.h"
#include "ui/common/theme.h"
#include "ui/diff/diff_bar.h"
#include "ui/diff/diff_canvas.h"
#include "ui/diff/diff_legend.h"
#include "ui/diff/diff_summary.h"
#include "ui/flame_parts/breadcrumb.h"
#include "ui/flame_parts/graph_export.h"
#include "ui/session/choice_named.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"

#include <QtWidgets>

#include <algorithm>

namespace ringfire::ui {
namespace {

constexpr std::size_t kMostDiffFrames = 200;
/// As DiffChoices::page spells them. The first is the default.
constexpr std::array<std::string_view, 5> kDiffPages{"", "frames-self", "frames-total", "collectives", "operators"};

} // namespace

DiffTab::DiffTab(Session& session, const CaptureStore& captures)
    : m_session(session)
    , m_bar(new DiffBar(session, captures))
    , m_summary(new DiffSummary)
    , m_legend(new DiffLegend)
    , m_canvas(new DiffCanvas(session))
    , m_placeholder(new Placeholder("DiffPlaceholder"))
    , m_body(new QStackedWidget)
{
    m_body->addWidget(m_placeholder);
    m_body->addWidget(buildComparison());
    layOutColumn(this, {}, 0, {m_bar, {m_body, 1}});
    buildShareActions();

    connect(m_bar, &DiffBar::changed, this, &DiffTab::rebuild);
    connect(&session, &Session::viewChanged, this, &DiffTab::followPage);
    connect(&session, &Session::lookChanged, this, &DiffTab::refresh);
    connect(m_canvas, &BoxCanvas::selectionShown, this, &View::hitsChanged);
    connect(&m_task, &BackgroundTask::failed, this, [this] { showNothing(tr("The sides could not be compared")); });
    session.watch(m_task, {Tab::Diff});
    refresh();
}

QWidget* DiffTab::buildComparison()
{
    auto* graph = new QWidget;
    layOutColumn(graph, {kMargin, 0, kMargin, 0}, 0, {m_legend, {m_canvas, 1}, new Breadcrumb(*m_canvas)});
    QSplitter* panes = splitter(Qt::Vertical, {graph, buildTables()});
    panes->setSizes({6400, 3600});

    auto* comparison = new QWidget;
    layOutColumn(comparison, {}, 0, {m_summary, {panes, 1}});
    return comparison;
}

QWidget* DiffTab::buildTables()
{
    const QStringList titles{tr("Domains"), tr("Frames (self)"), tr("Frames (total)"), tr("Collectives"),
                             tr("Operators")};
    m_pages = new Segmented("DiffPages", tr("Tables"), titles, Segmented::Shape::Tabs);
    m_tables = new QStackedWidget;
    const auto add = [&](const char* name, const QString& tip, const QList<int>& more = {}) {
        auto* table = new TableView(name, titles[m_tables->count()], QList{0, 10, 10, 18, 9} + more);
        table->setItemsExpandable(false);
        m_pages->describe(m_tables->addWidget(table), tip);
        return table;
    };
    const auto onRow = [this](TableView* table, const std::function<void(std::size_t)>& act) {
        connect(table, &TableView::activated, this, [act](const QModelIndex& index) { act(TableModel::rowOf(index)); });
    };
    const QString frameTip = tr("The %1 that changed most. Double-click one to zoom to it.").arg(kMostDiffFrames);
    m_domains = add("DiffDomains", tr("Double-click one to see it alone, or all again."));
    m_bySelf = add("DiffSelf", frameTip);
    m_byTotal = add("DiffTotal", frameTip);
    m_collectives = add("DiffCollectives", tr("Calls, and the sizes that changed"));
    m_operators = add("DiffOperators", tr("GPU time by operator and shape"), {12, 19});
    onRow(m_domains, [this](std::size_t row) {
        m_session.change([name = m_shown.diff->domains[row].name](ViewState& view) {
            view.diff.domain = view.diff.domain == name ? std::nullopt : std::optional(name);
        });
    });
    const auto zoomAndSelect = [this](BoxId box) {
        m_canvas->zoomTo(box);
        m_canvas->select(box);
    };
    onRow(m_bySelf, [this, zoomAndSelect](std::size_t row) { zoomAndSelect(m_shown.bySelf[row].box); });
    onRow(m_byTotal, [this, zoomAndSelect](std::size_t row) { zoomAndSelect(m_shown.byTotal[row].box); });
    connect(m_pages, &Segmented::chosen, this, [this](int index) {
        m_session.amend([index](ViewState& view) { view.diff.page = kDiffPages.at(index); });
    });

    auto* pane = new QWidget;
    layOutColumn(pane, {kGap, 0, kTight, 0}, 0, {m_pages, {m_tables, 1}});
    return pane;
}

void DiffTab::followPage()
{
    const int index = choiceNamed(kDiffPages, m_session.view().diff.page, 0);
    m_pages->setCurrent(index);
    m_tables->setCurrentIndex(index);
}

void DiffTab::buildShareActions()
{
    const auto write = [this](const QString& path) { exportTo(path); };
    QAction* copy = copyPictureAction(*this, [this] { return picture(); });
    const QList<FileKind> pictures{{tr("PNG picture (*.png)"), ".png"}, {tr("SVG picture (*.svg)"), ".svg"}};
    m_shareActions = {exportAction(*this, tr("Export picture…"), "diff", write, pictures), copy,
                      exportAction(*this, tr("Export as CSV…"), "diff.csv", write),
                      exportAction(*this, tr("Export as Markdown…"), "diff.md", write)};
}

QList<View::Gesture> DiffTab::gestures() const
{
    return BoxCanvas::gestures()
        + QList<Gesture>{{tr("F"), tr("Zoom to the selection")},
                         {tr("+, -, 0"), tr("Zoom in, out, and to everything")},
                         {tr("Enter, Shift+Enter"), tr("Next and previous hit")}};
}

QString DiffTab::hits() const
{
    return m_shown.search ? m_canvas->placeAmong(m_shown.search->hits) : QString();
}

void DiffTab::stepThroughHits(int direction)
{
    if (m_shown.search)
        m_canvas->stepThrough(m_shown.search->hits, direction);
}

void DiffTab::keyPressEvent(QKeyEvent* event)
{
    if (!m_canvas->hasFocus() || (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter))
        return View::keyPressEvent(event);
    stepThroughHits(event->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
}

QImage DiffTab::picture()
{
    const Diff& shown = *m_shown.diff;
    const bool hasVerdict = shown.steps.verdict() != StepVerdict::Unknown;
    return titledPicture(qs((hasVerdict ? stepHeadline(shown) + '\n' : "") + diffPictureTitle(shown)), *m_legend,
                         *m_canvas);
}

void DiffTab::exportTo(const QString& path)
{
    constexpr std::size_t kFramesInMarkdown = 20;
    if (!m_shown.diff)
        return;
    const auto endsWith = [path](const char* ending) { return path.endsWith(ending, Qt::CaseInsensitive); };
    exportWith(path,
               [path, endsWith, shown = m_shown.diff, theme = m_session.look().theme, top = m_canvas->zoomed(),
                image = endsWith(".png") ? picture() : QImage()](Progress&) {
                   std::string content;
                   if (endsWith(".png"))
                       content = pngBytes(image);
                   else if (endsWith(".svg"))
                       content = diffSvg(*shown, theme, top);
                   else if (endsWith(".md"))
                       content = writeReport(diffReport(shown, kFramesInMarkdown), Form::Markdown);
                   else
                       content = writeReport(diffReport(shown, SIZE_MAX), Form::Csv);
                   writeOutput(toPath(path), content);
               });
}

void DiffTab::showEvent(QShowEvent*)
{
    rebuild();
}

DiffTab::Shown DiffTab::compare(const DiffRequest& request, const std::string& search, const Diff* earlier,
                                const Progress& progress)
{
    Shown shown{std::make_shared<const Diff>(buildDiff(request, progress, earlier))};
    if (!search.empty())
        shown.search = std::make_shared<const Search>(searchDiff(*shown.diff, search, progress));
    const auto mostChanged = [&](Change FrameChange::* figure) {
        std::vector<FrameChange> rows = shown.diff->graph->mostChanged(figure, SIZE_MAX);
        std::erase_if(rows, [&](const FrameChange& row) {
            return shown.search && shown.search->matches[toIndex(row.frame)] == 0;
        });
        rows.resize(std::min(rows.size(), kMostDiffFrames));
        return rows;
    };
    shown.bySelf = mostChanged(&FrameChange::self);
    shown.byTotal = mostChanged(&FrameChange::total);
    return shown;
}

void DiffTab::rebuild()
{
    const std::pair wanted(m_bar->request(), m_session.view().search);
    const Sides<DiffSide>& sides = wanted.first.sides;
    // A capture that was closed must not live on in a hidden tab.
    if (m_started && !isVisible() && m_started->first.sides != sides) {
        m_started.reset();
        m_task.cancel();
        showNothing({});
    }
    if (!isVisible() || m_started == wanted)
        return;
    m_started = wanted;
    if (sides.base == sides.candidate) {
        m_task.cancel();
        return showNothing(tr("Nothing to compare yet"),
                           tr("Both sides are the same. Open another capture, or choose two ranks or steps."));
    }
    if (!m_shown.diff)
        showNothing(tr("Comparing…"));
    m_task.start([this, wanted, earlier = m_shown.diff](Progress& progress) -> BackgroundTask::Publication {
        try {
            chooseSharedMetric(wanted.first.sides, {});
        } catch (const Error& refusal) {
            // Trying again would not help. The refusal says what each side has.
            return [this, why = qs(refusal.what())] { showNothing(tr("These two cannot be compared"), why); };
        }
        return [this, shown = compare(wanted.first, wanted.second, earlier.get(), progress)] {
            m_shown = shown;
            refresh();
        };
    });
}

void DiffTab::showNothing(const QString& title, const QString& text)
{
    m_shown = {};
    m_placeholder->explain(title, text);
    refresh();
}

void DiffTab::refresh()
{
    const bool hadFocus = hasFocus();
    m_canvas->setDiff(m_shown.diff, m_shown.search);
    m_body->setCurrentIndex(m_shown.diff ? 1 : 0);
    setFocusProxy(m_shown.diff ? static_cast<QWidget*>(m_canvas) : m_placeholder);
    if (hadFocus)
        setFocus();
    for (QAction* action : std::as_const(m_shareActions))
        action->setEnabled(m_shown.diff != nullptr);
    if (!m_shown.diff) {
        for (TableView* table : {m_domains, m_bySelf, m_byTotal, m_collectives, m_operators})
            table->clear();
        return;
    }
    const Diff& shown = *m_shown.diff;
    m_summary->describe(shown);
    m_domains->setTable(domainChangeTable(m_shown.diff), {shown.request.rules, m_session.look().theme});
    for (std::size_t row = 0; row < shown.domains.size(); ++row) {
        if (shown.domains[row].name == shown.request.domain)
            m_domains->setCurrentRow(row);
    }
    m_bySelf->setTable(frameChangeTable(m_shown.diff, m_shown.bySelf, &FrameChange::self));
    m_byTotal->setTable(frameChangeTable(m_shown.diff, m_shown.byTotal, &FrameChange::total));
    m_collectives->setTable(callChangeTable(shown));
    m_collectives->expandAll();
    m_operators->setTable(operatorChangeTable(shown));
}

} // namespace ringfire::ui
