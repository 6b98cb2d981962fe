// QProcess starts a program by a clone() that shares the parent's memory. ThreadSanitizer takes that for a fork, and
// in the child marks the thread as one to ignore. The mark lands in the parent, whose locks then go unseen, and which
// is told of races that it does not have. A child with memory of its own keeps the mark to itself.
#ifdef __SANITIZE_THREAD__

#include <dlfcn.h>
#include <sched.h>

#include <cstdarg>

extern "C" int clone(int (*run)(void*), void* stack, int flags, void* argument, ...) noexcept
{
    std::va_list rest;
    va_start(rest, argument);
    int* pidFile = va_arg(rest, int*);
    va_end(rest);
    const auto next = reinterpret_cast<decltype(&clone)>(dlsym(RTLD_NEXT, "clone"));
    return next(run, stack, flags & ~CLONE_VM, argument, pidFile, nullptr, nullptr);
}

#endif
