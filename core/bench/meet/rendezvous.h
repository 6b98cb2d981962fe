#pragma once

#include "core/base/units.h"
#include "core/bench/meet/wire.h"

namespace ringfire::bench {

// How the ranks of a run talk outside the backend, which works before that is up and after it has failed. They send
// letters to the recorder, and share values by key with it and with each other.

/// A rank's end. Any thread may use it.
class Rendezvous {
public:
    enum class State : std::uint8_t {
        Open,
        Closed, ///< the recorder has finished
        Broken,
    };

    virtual ~Rendezvous() = default;

    /// A rank's letters arrive in order.
    virtual void send(const Fields& letter) = 0;
    virtual void put(const std::string& key, const std::string& value) = 0;
    /// The newest value that is known here, which may lag behind. It does not wait.
    virtual std::optional<std::string> peek(const std::string& key) = 0;
    /// Waits a moment at most, so call it in a loop.
    virtual std::optional<std::string> await(const std::string& key) = 0;
    virtual State state() = 0;
    /// That by which this rank reached another host. Empty if it has not.
    [[nodiscard]] virtual std::string ownAddress() const { return {}; }
};

struct Letter {
    int rank = 0;
    Fields fields; ///< none if the rank's connection has closed
};

/// The recorder's end, for one thread. Destroying it closes the rendezvous.
class Hub {
public:
    virtual ~Hub() = default;

    /// Serves the ranks, and waits a moment at most. Call it in a loop.
    virtual std::vector<Letter> receive() = 0;
    virtual void put(const std::string& key, const std::string& value) = 0;
    virtual void eraseAll(const std::string& prefix) = 0;
    /// That by which other hosts reached this one. Empty if none has.
    [[nodiscard]] virtual std::string ownAddress() const { return {}; }
};

/// 16 hexadecimal digits.
std::string randomName();

} // namespace ringfire::bench
