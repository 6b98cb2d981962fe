// The Benchmark tab needs no capture, and none of the panels that go with one.

#include "ui/benchmark/benchmark_tab.h"
#include "ui/window/empty_state.h"
#include "ui/window/main_window.h"

#include <QtWidgets>

namespace ringfire::ui {

void MainWindow::addBenchmarkTab()
{
    m_benchmark = new BenchmarkTab(m_session, QFileInfo(m_settings.fileName()).dir().filePath("runs"));
    m_benchmark->setObjectName("benchmark");
    m_tabs->addTab(m_benchmark, tr("Benchmark"));
    connect(m_tabs, &QTabWidget::currentChanged, this, &MainWindow::fitToTab);
}

void MainWindow::fitToTab()
{
    const bool onBenchmark = m_tabs->currentWidget() == m_benchmark;
    m_pages->setCurrentWidget(onBenchmark || m_session.request().capture ? static_cast<QWidget*>(m_tabs) : m_empty);
    if (onBenchmark && m_hiddenPanels.isEmpty()) {
        m_hiddenPanels = saveState();
        for (QDockWidget* dock : std::as_const(m_docks))
            dock->hide();
    } else if (!onBenchmark && !m_hiddenPanels.isEmpty()) {
        restoreState(std::exchange(m_hiddenPanels, {}));
    }
}

} // namespace ringfire::ui
