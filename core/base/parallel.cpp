#include "core/base/parallel.h"

#include "core/base/memory_guard.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

namespace ringfire {

unsigned usableCores()
{
#ifdef __linux__
    if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return static_cast<unsigned>(CPU_COUNT(&allowed));
#endif
    return std::max(1U, std::thread::hardware_concurrency());
}

void parallelFor(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task)
{
    std::atomic<std::size_t> next = 0;
    std::exception_ptr failure;
    std::once_flag failed;
    const auto work = [&, guarded = MemoryGuard::isOn()] {
        const MemoryGuard guard(guarded);
        try {
            for (std::size_t index = next++; index < count; index = next++)
                task(index);
        } catch (...) {
            std::call_once(failed, [&] { failure = std::current_exception(); });
            next = count;
        }
    };
    {
        std::vector<std::jthread> helpers;
        try {
            for (std::size_t started = 1; started < std::min<std::size_t>(threads, count); ++started)
                helpers.emplace_back(work);
        } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch)
            // Under a ulimit there may be no room for another thread. Those that there are do all the work.
        }
        work();
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace ringfire
