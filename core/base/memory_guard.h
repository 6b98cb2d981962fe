#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define RINGFIRE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define RINGFIRE_SANITIZED
#endif
#endif

namespace ringfire {

/// Linux grants memory that it does not have, and kills the process that then uses it. While a guard lives,
/// `new` on its thread throws std::bad_alloc before it comes to that. parallelFor() hands the guard on.
///
/// Sanitizers bring their own `new`, so under them only claimMemory() is guarded.
class MemoryGuard {
public:
    explicit MemoryGuard(bool on = true);
    MemoryGuard(const MemoryGuard&) = delete;
    MemoryGuard& operator=(const MemoryGuard&) = delete;
    ~MemoryGuard();

    static bool isOn();

private:
    bool m_wasOn;
};

/// Tells the thread's guard, if it has one, of memory that is about to be taken by other means than `new`.
void claimMemory(std::size_t bytes);

/// The least of what the machine and each cgroup around this process have left, counting caches that can be
/// dropped. `root` holds `proc` and `sys`.
std::optional<std::int64_t> memoryLeft(const std::filesystem::path& root = "/");

/// Throws an Error if RINGFIRE_MEMORY_MIB is set to something other than a number.
void checkMemoryBudget();

/// Call before any thread starts. Under `ulimit -v`, a thread that finds no room for an arena of its own would
/// make a system call for every block, and take minutes to fail.
void fitHeapToAddressSpace();

} // namespace ringfire
