// How the Benchmark view is laid out: the form and the history at the left, the results beside them, and the command
// beneath both.

#include "core/load/output_file.h"
#include "core/model/run_file.h"
#include "ui/benchmark/bench_form.h"
#include "ui/benchmark/benchmark_tab.h"
#include "ui/benchmark/compare_view.h"
#include "ui/benchmark/hosts_view.h"
#include "ui/benchmark/run_view.h"
#include "ui/benchmark/tuning_view.h"
#include "ui/common/banner.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>

namespace ringfire::ui {

QWidget* BenchmarkTab::buildControls()
{
    m_start->setObjectName("Start");
    m_start->setDefault(true);
    m_stop->setObjectName("Stop");
    m_stop->setEnabled(false);
    QSizePolicy keepsItsPlace = m_progress->sizePolicy();
    keepsItsPlace.setRetainSizeWhenHidden(true);
    m_progress->setSizePolicy(keepsItsPlace);
    m_progress->setTextVisible(false);
    m_progress->setFixedHeight(kGap);
    m_progress->hide();
    m_progressText->setForegroundRole(QPalette::PlaceholderText);
    m_progressText->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_runs->setObjectName("History");
    m_runs->setAccessibleName(tr("Runs"));
    m_runs->setFrameShape(QFrame::NoFrame);
    m_runs->setContextMenuPolicy(Qt::CustomContextMenu);
    m_runs->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_runs->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_runs->setMinimumHeight(3 * rowHeight());

    auto* buttons = layOutRow(nullptr, {}, kGap, {m_start, m_stop});
    auto* history = new QHBoxLayout;
    history->addWidget(new Heading(tr("Runs")));
    history->addWidget(m_progressText, 1);
    auto* controls = new QWidget;
    layOutColumn(controls, {kMargin, kGap + 2, kMargin, kGap}, kTight,
                 {new Heading(tr("New run")), m_form, buttons, m_progress, history, {m_runs, 1}, m_devices});
    QScrollArea* area = scrolled(controls);
    // With room for the scroll bar that opening More can bring.
    area->setFixedWidth(32 * fontMetrics().horizontalAdvance('0') + kMargin);
    return area;
}

QWidget* BenchmarkTab::buildResults()
{
    m_banner->setObjectName("RunBanner");
    m_log->setAccessibleName(tr("Log"));
    m_log->setReadOnly(true);
    m_log->setFrameShape(QFrame::NoFrame);
    m_log->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_log->setMaximumBlockCount(20'000);
    m_log->setFont(fontOf(TextStyle::Code));
    auto* nothing = new Placeholder("NoRun");
    nothing->explain(
        tr("Measure this machine's collectives"),
        tr("Press Start, and the time and bandwidth of each size appear as they are measured. Or choose an "
           "earlier run, or drop a run file, a log of nccl-tests, or a folder with a log for each pair of hosts."));
    for (QWidget* page : QList<QWidget*>{m_view, m_compare, m_hosts, m_tuning, nothing})
        m_views->addWidget(page);
    m_views->setContentsMargins(kMargin, 0, kMargin, kTight);
    connect(m_pages, &Segmented::chosen, this, [this](int index) {
        m_awaitedPages.clear();
        showPage(toId<Page>(index));
    });

    auto* bar = new ViewBar;
    bar->add(m_pages);
    m_view->addControlsTo(*bar);
    m_compare->addControlsTo(*bar);
    m_hosts->addControlsTo(*bar);
    m_tuning->addControlsTo(*bar);
    m_options = qobject_cast<QWidget*>(bar->options().parent());
    auto* results = new QWidget;
    layOutColumn(results, {}, 0, {bar, {m_views, 1}});
    // It scrolls where the inspector leaves it too little room.
    QScrollArea* area = scrolled(results);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAsNeeded);
    // The banner is beneath the results, so that it moves none of them, and is never scrolled out of sight.
    auto* pane = new QWidget;
    layOutColumn(pane, {}, 0, {{area, 1}, m_banner});
    return pane;
}

QWidget* BenchmarkTab::buildCommand()
{
    // One line that scrolls, since wrapping would break it inside a flag or a path.
    m_command->setObjectName("Command");
    m_command->setAccessibleName(tr("The command that Start runs"));
    m_command->setReadOnly(true);
    m_command->setFrame(false);
    m_command->setFont(fontOf(TextStyle::Code));
    QLabel* caption = styledLabel("CommandCaption", TextStyle::Body, Ink::Dim, tr("Command"));
    caption->setWordWrap(false);
    QToolButton* copy = iconButton("CopyCommand", "copy", tr("Copy the command"));
    connect(copy, &QToolButton::clicked, this, [this] {
        QApplication::clipboard()->setText(m_command->text());
        emit noticed(tr("Copied the command"));
    });
    auto* strip = new QWidget;
    layOutRow(strip, {kMargin, kTight, kGap, kTight}, kGap, {caption, {m_command, 1}, copy});
    return strip;
}

void BenchmarkTab::addExports()
{
    m_runExports << exportAction(*this, tr("The charts as PNG…"), "benchmark.png", [this](const QString& path) {
        exportFile(path, [image = m_view->picture()] { return pngBytes(image); });
    });
    m_runExports << exportAction(*this, tr("The run as JSON…"), "run.json", [this](const QString& path) {
        if (const std::shared_ptr<const Run> run = m_view->run())
            exportWith(path, [path, run](Progress&) { writeOutput(toPath(path), writeRun(*run), OutputFormat::Run); });
    });
    for (QAction* action : std::as_const(m_runExports))
        action->setEnabled(false);
}

QList<QAction*> BenchmarkTab::shareActions() const
{
    return std::array{m_runExports, m_compare->exports(), m_hosts->exports(),
                      m_tuning->exports()}[static_cast<std::size_t>(m_pages->current())];
}

QList<View::Gesture> BenchmarkTab::gestures() const
{
    return {{tr("Click a row"), tr("Chart its collective")},
            {tr("Wheel over the heat map"), tr("Magnify it. Drag to pan, and double-click to see all")},
            {tr("Right-click a run"), tr("Compare it, copy its path, or move it to the trash")}};
}

void BenchmarkTab::showPage(Page page)
{
    constexpr int kPlaceholder = 4;
    m_pages->setCurrent(static_cast<int>(page));
    m_views->setCurrentIndex(page == Page::Run && m_shownPath.isEmpty() ? kPlaceholder : static_cast<int>(page));
    m_view->showControls(page == Page::Run);
    m_compare->showControls(page == Page::Compare);
    m_hosts->showControls(page == Page::Hosts);
    m_tuning->showControls(page == Page::Tuning);
    m_options->setVisible(page == Page::Run || page == Page::Compare);
}

void BenchmarkTab::showCommand(const QStringList& arguments)
{
    m_command->setText(shellCommand(QStringList{BenchJob::program()} + arguments));
    m_command->setCursorPosition(0);
    m_command->setToolTip(plainTip(m_command->text().toStdString()));
}

void BenchmarkTab::showProgress(std::size_t rows, std::size_t planned)
{
    m_progress->setRange(0, static_cast<int>(planned));
    m_progress->setValue(static_cast<int>(rows));
    m_progress->show();
    m_progressText->setText(planned == 0 ? tr("starting…") : tr("%1 of %2 rows").arg(rows).arg(planned));
}

} // namespace ringfire::ui
