#include "ui/common/latest_job.h"

#include "core/base/memory_guard.h"

namespace ringfire::ui {

LatestJob::LatestJob(QObject* parent)
    : QObject(parent)
{
    // One for the newest job, and one for a cancelled job that has not yet noticed.
    m_pool.setMaxThreadCount(2);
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
    m_pool.start([this, progress = m_progress, work = std::move(work)] {
        Landing landing;
        try {
            const MemoryGuard guard;
            progress->throwIfCancelled();
            landing = work(*progress);
        } catch (const Cancelled&) {
            return;
        } catch (const std::bad_alloc&) {
            landing = [this] { emit failed(tr("There is not enough memory. Close a capture, or choose one rank.")); };
        } catch (const std::exception& error) {
            landing = [this, message = QString::fromUtf8(error.what())] { emit failed(message); };
        }
        QMetaObject::invokeMethod(
            this,
            [this, progress, landing = std::move(landing)] {
                if (progress != m_progress)
                    return;
                m_progress.reset();
                landing();
                emit runningChanged();
            },
            Qt::QueuedConnection);
    });
    emit runningChanged();
}

void LatestJob::cancel()
{
    if (!m_progress)
        return;
    std::exchange(m_progress, nullptr)->cancelled = true;
    emit runningChanged();
}

} // namespace ringfire::ui
