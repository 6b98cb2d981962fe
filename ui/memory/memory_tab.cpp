#include "ui/memory/memory_tab.h"

#include "core/analysis/metrics/memory_metrics.h"
#include "core/table/report.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/flame_parts/flame_canvas.h"
#include "ui/memory/live_pane.h"
#include "ui/memory/memory_panel.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/placeholder.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr const char* kRecordMemory = R"(torch.cuda.memory._record_memory_history(stacks="all")
train()
torch.cuda.memory._dump_snapshot(f"rank{rank}.pickle"))";

} // namespace

MemoryTab::MemoryTab(Session& session)
    : m_session(session)
    , m_pages(new QStackedWidget)
    , m_nothing(new Placeholder("NoMemory"))
{
    m_pages->addWidget(m_nothing);
    layOutColumn(this, {}, kGap, {m_pages});
    for (const auto& [what, title, file] : {std::tuple(Export::Picture, tr("The chart as PNG…"), "memory.png"),
                                            {Export::Csv, tr("What is live as CSV…"), "live-memory.csv"}}) {
        m_exports << exportAction(*this, title, file,
                                  [this, form = what](const QString& path) { exportTo(form, path); });
    }
    showPage(m_nothing);
    connect(&session, &Session::sceneChanged, this, &MemoryTab::refresh);
    connect(&session, &Session::selectionChanged, this, &View::hitsChanged);
}

QList<View::Gesture> MemoryTab::gestures() const
{
    return {{tr("Click"), tr("List what is live at that moment")},
            {tr("Left, Right, Home, End"), tr("Move the moment")},
            {tr("Double-click, or Return"), tr("Open that moment in the flame graph")},
            {tr("Drag"), tr("Zoom to a range")},
            {tr("Double-click an annotation"), tr("Zoom to it")},
            {tr("W, S, or Ctrl+wheel"), tr("Zoom in and out")},
            {tr("A, D, wheel, or Shift+drag"), tr("Pan")},
            {tr("0, or Esc"), tr("Show the whole history")}};
}

FlameCanvas* MemoryTab::shownCanvas() const
{
    return m_pages->currentWidget() == m_panel ? m_panel->livePane().shownCanvas() : nullptr;
}

QString MemoryTab::hits() const
{
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    return searches() && scene && !scene->request.search.empty() ? shownCanvas()->placeAmong(scene->search->hits)
                                                                 : QString();
}

void MemoryTab::stepThroughHits(int direction)
{
    if (const auto& scene = m_session.scene(); searches() && scene && !scene->request.search.empty())
        shownCanvas()->stepThrough(scene->search->hits, direction);
}

void MemoryTab::showEvent(QShowEvent*)
{
    refresh();
}

void MemoryTab::showPage(QWidget* page)
{
    m_pages->setCurrentWidget(page);
    setFocusProxy(page);
    for (QAction* action : std::as_const(m_exports))
        action->setEnabled(page == m_panel);
    emit hitsChanged();
}

void MemoryTab::refresh()
{
    const std::shared_ptr<const Scene> scene = m_session.scene();
    const bool newCapture = !scene || scene->request.capture != m_capture.lock();
    if (newCapture) {
        m_capture = scene ? scene->request.capture : nullptr;
        if (m_panel)
            m_panel->clear();
    }
    if (!isVisible() || !scene)
        return;
    const std::vector<DeviceView> views =
        deviceViews(scene->request.capture, scene->recordedVerdicts, scene->request.filter);
    if (views.empty())
        return explainAbsence(*scene);
    if (!m_panel) {
        m_pages->addWidget(m_panel = new MemoryPanel(m_session));
        connect(&m_panel->livePane(), &LivePane::pageChanged, this, &View::hitsChanged);
    }
    showPage(m_panel);
    m_panel->showDevice(mostPressed(views));
}

void MemoryTab::explainAbsence(const Scene& scene)
{
    if (std::ranges::any_of(scene.request.capture->ranks, hasMemory))
        m_nothing->explain(tr("This rank has no memory events"), tr("Others have. Choose one of them, or all ranks."));
    else
        m_nothing->explain(
            tr("This capture holds no memory events"),
            tr("Record a snapshot, starting before the model is built. Or pass profile_memory=True to the profiler."),
            kRecordMemory);
    showPage(m_nothing);
}

void MemoryTab::exportTo(Export what, const QString& path)
{
    if (!m_panel || !m_panel->listing())
        return;
    const QImage image = what == Export::Picture ? m_panel->picture() : QImage();
    exportFile(path, [what, image, listing = m_panel->listing()] {
        return what == Export::Csv ? writeCsv(liveGroupTable(listing)) : pngBytes(image);
    });
}

} // namespace ringfire::ui
