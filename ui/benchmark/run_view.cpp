#include "ui/benchmark/run_view.h"

#include "core/report/tables/run_tables.h"
#include "ui/benchmark/run_charts.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/fitted_table.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

QString setupOfRun(const Run& run)
{
    std::vector<std::string> about{run.backend + " on " + formatCount(static_cast<std::size_t>(run.ranks()), "rank")};
    if (!run.devices.empty())
        about.insert(about.end(), {run.devices[0].name, run.devices[0].link});
    for (const auto& [name, version] : run.versions)
        about.push_back(join(std::vector{name, version}, " "));
    std::erase(about, "");
    return qs(printable(join(about, " · ")));
}

} // namespace

RunView::RunView(QWidget* log)
    : m_picture(new QWidget)
    , m_headline(elidedLabel("RunHeadline"))
    , m_setup(elidedLabel("RunSetup"))
    , m_notes(elidedLabel("RunNotes"))
    , m_inPlace(new QAction(tr("In place"), this))
    , m_timeline(textButton("RunTimeline", tr("Timeline")))
    , m_charts(new RunCharts)
    , m_rows(new FittedTable("RunRows", tr("Results")))
{
    m_headline->setFont(fontOf(TextStyle::Headline));
    m_setup->setForegroundRole(QPalette::PlaceholderText);
    m_inPlace->setCheckable(true);
    m_inPlace->setToolTip(tr("Shows the calls whose input and output are one buffer"));
    m_timeline->setToolTip(tr("Shows each traced collective of each replay, on every rank"));
    m_picture->setAutoFillBackground(true);
    layOutColumn(m_picture, {}, 2, {m_headline, m_setup, m_notes, {m_charts, 1}});

    auto* pages = new QStackedWidget;
    pages->addWidget(m_rows);
    pages->addWidget(log);
    auto* tabs = new Segmented("RunPages", tr("Results or log"), {tr("Results"), tr("Log")}, Segmented::Shape::Tabs);
    auto* lower = new QWidget;
    layOutColumn(lower, {}, 0, {tabs, {pages, 1}});
    QSplitter* panes = splitter(Qt::Vertical, {m_picture, lower});
    panes->setSizes({6000, 4000});
    layOutColumn(this, {}, kGap, {panes});

    connect(tabs, &Segmented::chosen, pages, &QStackedWidget::setCurrentIndex);
    connect(m_timeline, &QToolButton::clicked, this, &RunView::timelineClicked);
    connect(m_rows, &TableView::currentRowChanged, this, &RunView::drawCharts);
    connect(m_inPlace, &QAction::toggled, this, [this] { setRun(m_run); });
    setRun(nullptr);
}

void RunView::addControlsTo(ViewBar& bar)
{
    bar.add(m_timeline);
    bar.options().addAction(m_inPlace);
}

void RunView::showControls(bool shown)
{
    m_timeline->setVisible(shown);
    m_inPlace->setVisible(shown);
}

void RunView::setTheme(Theme theme)
{
    m_theme = theme;
    QPalette warning;
    warning.setColor(QPalette::WindowText, colorOf(Ink::Warning, theme));
    m_notes->setPalette(warning);
    drawCharts();
}

QImage RunView::picture() const
{
    return m_picture->grab().toImage();
}

void RunView::setRun(std::shared_ptr<const Run> run)
{
    const bool same = run && m_run && run->started == m_run->started && run->plan == m_run->plan;
    m_run = std::move(run);
    const bool isOverhead = m_run && m_run->plan.overhead;
    m_headline->setText(qs(runHeadline(m_run ? *m_run : Run(), m_inPlace->isChecked())));
    m_setup->setText(m_run ? setupOfRun(*m_run) : " ");
    // Both lines keep their room while they have nothing to say.
    m_notes->setText(m_run && !m_run->notes.empty() ? qs(printable(join(m_run->notes, " "))) : " ");
    m_charts->setVisible(!isOverhead);
    m_picture->setMaximumHeight(isOverhead ? 4 * rowHeight() : QWIDGETSIZE_MAX);
    m_inPlace->setEnabled(!isOverhead);
    m_timeline->setEnabled(m_run && !m_run->rows.empty());
    fillRows(same);
    drawCharts();
}

void RunView::fillRows(bool keepChoice)
{
    const QSignalBlocker quiet(m_rows);
    const int chosen = m_rows->currentIndex().row();
    const bool follows = !keepChoice || chosen < 0 || chosen + 1 == m_rows->topRowCount();
    const int scroll = m_rows->verticalScrollBar()->value();
    m_rows->setTable(runTable(m_run ? m_run : std::make_shared<const Run>(), m_inPlace->isChecked()));
    m_rows->fitAtLeast(m_run && m_run->plan.overhead
                           ? QStringList()
                           : QStringList{"reduce_scatter", "bfloat16", "graph", "00.0 MiB", "0.00 ms", "<0.001",
                                         "<0.001", "0.00 ms", "0.00 ms", "0.00 ms"});
    if (!m_run || m_run->plan.overhead)
        return;
    m_rows->setCurrentIndex(m_rows->model()->index(follows ? m_rows->topRowCount() - 1 : chosen, 0));
    if (!follows)
        m_rows->verticalScrollBar()->setValue(scroll);
}

void RunView::drawCharts()
{
    const std::optional<std::size_t> row = m_rows->currentRow();
    if (!m_run)
        m_charts->draw({}, nullptr, false, m_theme);
    else if (!m_run->plan.overhead)
        m_charts->draw(*m_run, row ? &m_run->rows[*row] : nullptr, m_inPlace->isChecked(), m_theme);
}

} // namespace ringfire::ui
