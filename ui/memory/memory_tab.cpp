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
    const std::optional<Metric> metric = std::exchange(m_metricBefore, {});
    const std::optional<std::size_t> rank = std::exchange(m_rankImposed, {});
    const SceneRequest& request = m_session.request();
    if (!request.capture || request.capture != m_capture.lock() || request.metric == Metric::LiveBytes)
        return;
    m_session.change([&](SceneRequest& r) {
        if (r.metric == Metric::PeakBytes)
            r.metric = metric.value_or(r.metric);
        if (r.filter.rank == rank)
            r.filter.rank.reset();
    });
}

void MemoryTab::weighBytes()
{
    const SceneRequest& request = m_session.request();
    if (!isVisible() || !request.capture || request.capture != m_capture.lock())
        return;
    const std::vector<DeviceView> views = deviceViews(request.capture, nullptr, request.filter);
    if (views.empty())
        return;
    m_session.change([&](SceneRequest& r) {
        if (infoOf(r.metric).unit != Unit::Size)
            m_metricBefore = std::exchange(r.metric, Metric::PeakBytes);
        if (!r.filter.rank && r.capture->ranks.size() > 1)
            m_rankImposed = r.filter.rank = mostPressed(views).rankIndex;
    });
}

void MemoryTab::refresh()
{
    const std::shared_ptr<const Scene> scene = m_session.scene();
    const bool newCapture = !scene || scene->request.capture != m_capture.lock();
    if (newCapture) {
        m_capture = scene ? scene->request.capture : nullptr;
        m_metricBefore.reset();
        m_rankImposed.reset();
        if (m_panel)
            m_panel->clear();
    }
    if (!isVisible() || !scene)
        return;
    const std::vector<DeviceView> views =
        deviceViews(scene->request.capture, scene->recordedVerdicts, scene->request.filter);
    if (views.empty())
        return setCurrentIndex(0);
    if (!m_panel) {
        addWidget(m_panel = new MemoryPanel(m_session));
        setFocusProxy(m_panel);
        connect(m_panel, &MemoryPanel::flameWanted, this, [this] {
            m_metricBefore.reset();
            m_rankImposed.reset();
            emit flameWanted();
        });
    }
    setCurrentWidget(m_panel);
    m_panel->showDevice(mostPressed(views));
    if (newCapture)
        weighBytes();
}

} // namespace ringfire::ui
