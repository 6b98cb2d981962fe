#include "ui/session/event_loader.h"

namespace ringfire::ui {

EventLoader::EventLoader(Session& session, CaptureStore& captures)
    : m_session(session)
    , m_captures(captures)
{
    session.setGate(std::bind_front(&EventLoader::admits, this));
    connect(&session, &Session::eventsWanted, this, [this](std::optional<std::size_t> rank) {
        if (const std::shared_ptr<const Capture>& capture = m_session.request().capture)
            load({{capture, storedRanksOf(*capture, rank)}});
    });
}

bool EventLoader::admits(const ViewState& view, const SceneRequest& request)
{
    Needs needs{{request.capture, storedRanksNeededFor(view, request)}};
    // Any of them may be a side.
    if (view.tab == Tab::Diff) {
        for (const std::shared_ptr<const Capture>& capture : m_captures.captures())
            needs[capture] = storedRanksOf(*capture);
    }
    return !load(std::move(needs));
}

bool EventLoader::load(Needs needs)
{
    std::erase_if(needs, [](const auto& need) { return need.second.empty(); });
    if (needs.empty() || needs == m_loading)
        return !needs.empty();
    if (BackgroundTask* outdated = std::exchange(m_task, nullptr))
        outdated->cancel();
    m_loading = needs;
    std::size_t ranks = 0;
    for (const auto& [capture, own] : needs)
        ranks += own.size();

    m_task = &m_captures.addWork(
        QObject::tr("Loading the events of %1").arg(QString::fromStdString(formatCount(ranks, "rank"))));
    m_task->start([this, needs](Progress& progress) {
        std::map<std::shared_ptr<const Capture>, std::shared_ptr<const Capture>> copies;
        for (const auto& [capture, own] : needs)
            copies[capture] = withRestoredEvents(capture, own, progress);
        return [this, copies] { adopt(copies); };
    });
    // By the time that this is heard, a load that succeeded has been adopted.
    const auto giveUp = [this, task = m_task] {
        if (m_task != task || task->isRunning())
            return;
        m_task = nullptr;
        m_loading.clear();
        m_session.stopWaiting();
    };
    connect(m_task, &BackgroundTask::runningChanged, this, giveUp, Qt::QueuedConnection);
    return true;
}

void EventLoader::adopt(const std::map<std::shared_ptr<const Capture>, std::shared_ptr<const Capture>>& copies)
{
    m_task = nullptr;
    m_loading.clear();
    for (const auto& [old, copy] : copies) {
        if (std::ranges::count(m_captures.captures(), old) == 0)
            continue;
        m_session.replace(old, copy);
        m_captures.replace(old, copy);
    }
    m_session.resume();
    emit m_captures.changed();
}

} // namespace ringfire::ui
