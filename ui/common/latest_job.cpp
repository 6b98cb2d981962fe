#include "ui/common/latest_job.h"

#include "core/base/memory_guard.h"

namespace ringfire::ui {

LatestJob::LatestJob(QObject* parent)
    : QObject(parent)
{
    // One for the newest job, and one for a cancelled job that has not yet noticed.
    m_pool.setMaxThreadCount(2);
    connect(this, &LatestJob::finished, this, &LatestJob::land, Qt::QueuedConnection);
}

LatestJob::~LatestJob()
{
    if (m_progress)
        m_progress->cancelled = true;
    m_pool.waitForDone();
}

void LatestJob::start(std::function<Landing(Progress&)> work)
{
    if (m_progress)
        m_progress->cancelled = true;
    m_progress = std::make_shared<Progress>();
    {
        const std::scoped_lock lock(m_mutex);
        m_waiting = {m_progress, std::move(work)};
    }
    m_pool.start([this] { runWaitingTask(); });
    emit runningChanged();
}

void LatestJob::runWaitingTask()
{
    std::unique_lock lock(m_mutex);
    const Task task = std::exchange(m_waiting, {});
    lock.unlock();
    if (!task.work)
        return;
    Landing landing;
    try {
        const MemoryGuard guard;
        task.progress->throwIfCancelled();
        landing = task.work(*task.progress);
    } catch (const Cancelled&) {
        return;
    } catch (const std::bad_alloc&) {
        landing = [this] { emit failed(tr("There is not enough memory. Close a capture, or choose one rank.")); };
    } catch (const std::exception& error) {
        landing = [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
    }
    lock.lock();
    m_results.push_back({task.progress, std::move(landing)});
    lock.unlock();
    emit finished(QPrivateSignal());
}

void LatestJob::land()
{
    std::vector<Result> results;
    {
        const std::scoped_lock lock(m_mutex);
        results.swap(m_results);
    }
    for (const Result& result : results) {
        if (result.progress != m_progress)
            continue;
        m_progress.reset();
        result.landing();
        emit runningChanged();
    }
}

void LatestJob::cancel()
{
    if (!m_progress)
        return;
    std::exchange(m_progress, nullptr)->cancelled = true;
    emit runningChanged();
}

} // namespace ringfire::ui
