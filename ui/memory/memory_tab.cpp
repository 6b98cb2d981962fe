#include "ui/memory/memory_tab.h"

#include "ui/memory/memory_panel.h"

#include <QtWidgets>

namespace ringfire::ui {

MemoryTab::MemoryTab(Session& session, QWidget* parent)
    : QStackedWidget(parent)
    , m_session(session)
{
    auto* missing = new QLabel(tr("<h3>This capture holds no memory events</h3>"
                                  "<p>Record a snapshot, starting before the model is built:</p>"
                                  "<pre>torch.cuda.memory._record_memory_history(stacks=\"all\")\n"
                                  "train()\n"
                                  "torch.cuda.memory._dump_snapshot(f\"rank{rank}.pickle\")</pre>"
                                  "<p>Or pass <tt>profile_memory=True</tt> to the profiler.</p>"));
    missing->setObjectName("NoMemory");
    missing->setTextInteractionFlags(Qt::TextSelectableByMouse);
    missing->setMinimumWidth(80);
    addWidget(new QWidget);
    (new QVBoxLayout(widget(0)))->addWidget(missing, 0, Qt::AlignCenter);
    connect(&session, &Session::sceneChanged, this, &MemoryTab::refresh);
}

void MemoryTab::showEvent(QShowEvent* event)
{
    refresh();
    if (!event->spontaneous())
        weighBytes();
}

void MemoryTab::hideEvent(QHideEvent* event)
{
    if (event->spontaneous())
        return;
    const std::optional<Metric> before = std::exchange(m_metricBefore, {});
    const SceneRequest& request = m_session.request();
    if (before && request.capture && request.capture == m_capture.lock() && request.metric == Metric::PeakBytes)
        m_session.change([&](SceneRequest& r) { r.metric = *before; });
}

void MemoryTab::weighBytes()
{
    const SceneRequest& request = m_session.request();
    if (!isVisible() || currentWidget() != m_panel || request.capture != m_capture.lock() || !request.capture
        || infoOf(request.metric).unit == Unit::Size)
        return;
    m_metricBefore = request.metric;
    m_session.change([](SceneRequest& r) { r.metric = Metric::PeakBytes; });
}

void MemoryTab::refresh()
{
    const std::shared_ptr<const Scene> scene = m_session.scene();
    const bool newCapture = !scene || scene->request.capture != m_capture.lock();
    if (newCapture) {
        m_capture = scene ? scene->request.capture : nullptr;
        m_metricBefore.reset();
        if (m_panel)
            m_panel->clear();
    }
    if (!isVisible() || !scene)
        return;
    const std::vector<DeviceView> views = deviceViews(scene->request.capture, scene->verdicts, scene->request.filter);
    if (views.empty())
        return setCurrentIndex(0);
    if (!m_panel) {
        addWidget(m_panel = new MemoryPanel(m_session));
        setFocusProxy(m_panel);
        connect(m_panel, &MemoryPanel::flameWanted, this, [this] {
            m_metricBefore.reset();
            emit flameWanted();
        });
    }
    setCurrentWidget(m_panel);
    m_panel->showDevice(mostPressed(views));
    if (newCapture)
        weighBytes();
}

} // namespace ringfire::ui
