#include "core/bench/stage_work.h"

#include "core/base/text.h"
#include "core/bench/runner.h"

#include <fmt/core.h>

namespace ringfire::bench {

StageWork::StageWork(Rendezvous& rendezvous, const GroupLink::Seat& seat, Nanos timeout,
                     const std::function<Membership(GroupLink&, const Progress&)>& join, Connect connector)
    : m_watch(timeout)
    , m_link(rendezvous, m_progress, seat)
    , m_membership(join(m_link, m_progress))
{
    m_watch.begin("the making of the communicators", kTimeToSetUp);
    m_thread = std::jthread([this, connector = std::move(connector)] { work(connector); });
}

void StageWork::work(const Connect& connector)
{
    // It outlives the handlers, so that a failure is reported before a teardown that may hang.
    std::unique_ptr<Backend> backend;
    try {
        backend = connector(m_membership);
        Runner(m_membership, *backend, m_watch).run();
        end(RankEnding::How::Done, {});
    } catch (const TuningRefused& refusal) {
        end(RankEnding::How::Refused, printable(refusal.what()));
    } catch (const std::bad_alloc&) {
        end(RankEnding::How::Failed, "the host ran out of memory in " + m_watch.describe());
    } catch (const std::exception& error) {
        end(RankEnding::How::Failed, fmt::format("{}, in {}", printable(error.what()), m_watch.describe()));
    }
    // The rings go with the backend.
    m_watch.begin("the teardown");
    backend.reset();
    m_tornDown = true;
}

void StageWork::end(RankEnding::How how, std::string message)
{
    const std::scoped_lock lock(m_mutex);
    if (!m_ending)
        m_ending = {how, epochNow(), m_watch.progress(), std::move(message)};
    m_progress.cancelled = true;
}

std::optional<RankEnding> StageWork::poll()
{
    if (auto stuck = m_watch.poll())
        end(RankEnding::How::Stuck, std::move(*stuck));
    const std::scoped_lock lock(m_mutex);
    return m_ending;
}

bool StageWork::awaitTeardown(Nanos patience) const
{
    for (const Nanos start = steadyNow(); !m_tornDown && steadyNow() - start < patience;)
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    return m_tornDown;
}

} // namespace ringfire::bench
