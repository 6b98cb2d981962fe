#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <string_view>
#include <utility>

namespace ringfire {

/// Owns a file descriptor, which is negative if opening failed. What returns false has set errno.
class Descriptor {
public:
    explicit Descriptor(int number)
        : m_number(number)
    {
    }
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(); }

    [[nodiscard]] int number() const { return m_number; }
    bool close() { return m_number < 0 || ::close(std::exchange(m_number, -1)) == 0; }

    /// Appends to a file that has `size` bytes so far.
    [[nodiscard]] bool writeAll(std::string_view bytes, std::uint64_t size) const
    {
        // A write past `ulimit -f` would end the process.
        if (rlimit most{}; ::getrlimit(RLIMIT_FSIZE, &most) == 0 && size + bytes.size() > most.rlim_cur) {
            errno = EFBIG;
            return false;
        }
        while (!bytes.empty()) {
            const ssize_t count = ::write(m_number, bytes.data(), bytes.size());
            if (count < 0 && errno != EINTR)
                return false;
            bytes.remove_prefix(count < 0 ? 0 : static_cast<std::size_t>(count));
        }
        return true;
    }

private:
    int m_number;
};

} // namespace ringfire
