#pragma once

#include "tests/support/support.h"

namespace ringfire::test {

constexpr Bytes kMiB = Bytes{1} << 20;

/// Writes JSON as a pickle of protocol 2, sharing equal strings as Python does.
std::string pickleOf(const Json& document);

/// A synthetic snapshot, written event by event in PyTorch's layout. Stacks are written stacks, root first.
/// Addresses and sizes are in MiB.
class SyntheticSnapshot {
public:
    /// What follows is on this device.
    SyntheticSnapshot& on(int device);
    SyntheticSnapshot& event(std::string_view action, Bytes address, Bytes size, std::string_view stack = {});
    SyntheticSnapshot& alloc(Bytes address, Bytes size, std::string_view stack = {});
    /// Requests a free, and completes it.
    SyntheticSnapshot& free(Bytes address, Bytes size, std::string_view stack = {});
    SyntheticSnapshot& oom(Bytes size, Bytes deviceFree, std::string_view stack = {});
    /// `stage` is "START" or "END".
    SyntheticSnapshot& annotate(std::string_view stage, std::string_view name);

    /// A segment at the end of the history.
    SyntheticSnapshot& segment(Bytes address, Bytes size);
    /// The next block of the last segment.
    SyntheticSnapshot& block(Bytes size, std::string_view state = "active_allocated", std::string_view stack = {});
    /// Sets a key of the last event, segment or block.
    SyntheticSnapshot& with(const std::string& key, const Json& value);

    [[nodiscard]] const Json& json() const { return m_json; }
    [[nodiscard]] std::string pickle() const { return pickleOf(m_json); }
    [[nodiscard]] std::shared_ptr<const Capture> load() const { return loadText(pickle()); }

private:
    Json m_json{{"segments", Json::array()}, {"device_traces", Json::array()}, {"external_annotations", Json::array()}};
    Json::json_pointer m_last;
    int m_device = 0;
    std::int64_t m_microseconds = 1'700'000'000'000'000;
    Bytes m_nextBlock = 0;
};

} // namespace ringfire::test
