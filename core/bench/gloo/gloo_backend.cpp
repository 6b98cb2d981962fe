#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/bench/backends.h"
#include "core/bench/gloo/gloo_calls.h"
#include "core/bench/watch.h"

#include <fmt/core.h>
#include <gloo/config.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/store.h>
#include <gloo/transport/tcp/device.h>

#include <cstring>
#include <fstream>

namespace ringfire::bench {
namespace {

std::string glooVersion()
{
    return fmt::format("{}.{}.{}", GLOO_VERSION_MAJOR, GLOO_VERSION_MINOR, GLOO_VERSION_PATCH);
}

/// What follows the colon on the first line of a file of /proc that starts with `key`.
std::string procValue(const char* path, std::string_view key)
{
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(key))
            return std::string(trimmed(std::string_view(line).substr(line.find(':') + 1)));
    }
    return {};
}

std::string processorName()
{
    const std::string name = procValue("/proc/cpuinfo", "model name");
    return name.empty() ? "CPU" : name;
}

/// The kernel grants memory that it does not have, and kills a process later.
void checkMemory(std::size_t wanted, int localRanks)
{
    const std::string text = procValue("/proc/meminfo", "MemAvailable");
    auto available = parseInteger<Bytes>(text.substr(0, text.find(' '))).value_or(INT64_MAX / 1024) * 1024;
    if (Bytes limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit)
        available = std::min(available, limit);
    if (static_cast<Bytes>(wanted) > available / localRanks)
        throw Error(fmt::format("the largest size does not fit: {} need {} each, and the host has {} free. Lower it",
                                formatCount(static_cast<std::size_t>(localRanks), "rank"),
                                formatWeight(static_cast<Bytes>(wanted), Unit::Size),
                                formatWeight(available, Unit::Size)));
}

/// Newer versions of Gloo take the store by pointer, under the same version number.
template <typename Context, typename Store>
void connectMesh(Context& context, const std::shared_ptr<Store>& store,
                 std::shared_ptr<gloo::transport::Device>& device)
{
    if constexpr (requires { context.connectFullMesh(store, device); })
        context.connectFullMesh(store, device);
    else
        context.connectFullMesh(*store, device);
}

/// Through which the ranks of one communicator tell each other their addresses.
class GlooStore final : public gloo::rendezvous::Store {
public:
    GlooStore(const GroupLink& link, std::size_t lane)
        : m_link(link)
        , m_prefix(fmt::format("gloo{}.", lane))
    {
    }

    void set(const std::string& key, const std::vector<char>& data) override
    {
        m_link.put(m_prefix + digestOf(key), {data.begin(), data.end()});
    }

    std::vector<char> get(const std::string& key) override
    {
        const std::string value = m_link.await(m_prefix + digestOf(key));
        return {value.begin(), value.end()};
    }

    using Store::wait;
    void wait(const std::vector<std::string>& keys) override
    {
        for (const std::string& key : keys)
            get(key);
    }

private:
    const GroupLink& m_link;
    std::string m_prefix;
};

/// Communicators take the interfaces of GLOO_SOCKET_IFNAME in turn. An empty address stands for the host's name.
gloo::transport::tcp::attr addressOfLane(const Membership& membership, std::size_t lane)
{
    gloo::transport::tcp::attr address;
    const char* interfaces = std::getenv("GLOO_SOCKET_IFNAME");
    if (membership.isLoopback) {
        address.hostname = "127.0.0.1";
    } else if (interfaces && *interfaces) {
        const std::vector<std::string_view> names = split(interfaces, ',');
        address.iface = names[lane % names.size()];
    } else {
        address.hostname = membership.address;
    }
    return address;
}

/// Gloo's text starts with a place in its source, and names a port rather than a rank.
std::string_view causeOfGloo(const gloo::Exception& error)
{
    const std::string_view text = error.what();
    return trimmed(text.substr(text.find("] ") + 1));
}

struct GlooLane {
    std::shared_ptr<gloo::Context> context;
    std::vector<std::byte> areas;
    std::vector<std::byte> scratch;
    std::vector<std::uint64_t> slots = std::vector<std::uint64_t>(kRingSlots);
};

class GlooBatch final : public Batch {
public:
    GlooBatch(std::vector<GlooLane>& lanes, const Schedule& schedule)
        : m_lanes(lanes)
        , m_schedule(schedule)
    {
    }

    void rewind() override
    {
        for (GlooLane& lane : m_lanes)
            StampRing(lane.slots).clear();
    }

    void run(int replays) override
    try {
        parallelFor(m_lanes.size(), static_cast<unsigned>(m_lanes.size()),
                    [&](std::size_t lane) { runLane(m_lanes[lane], replays); });
    } catch (const gloo::IoException& error) {
        throw Error(fmt::format("the connection to another rank broke ({})", causeOfGloo(error)));
    }

private:
    void runLane(GlooLane& lane, int replays) const
    {
        std::uint64_t sequence = 0;
        const auto stamp = [&] {
            if (m_schedule.traced)
                StampRing(lane.slots).write(sequence++, static_cast<std::uint64_t>(steadyNow()));
        };
        for (int replay = 0; replay < replays; ++replay) {
            stamp();
            for (int i = 0; i < m_schedule.perReplay; ++i) {
                const auto [send, receive] =
                    m_schedule.call.offsets(lane.areas.size() / 2, static_cast<std::size_t>(i));
                callGloo(lane.context, m_schedule.call, &lane.areas[send], &lane.areas[receive], lane.scratch);
                stamp();
            }
        }
    }

    std::vector<GlooLane>& m_lanes;
    Schedule m_schedule;
};

class GlooBackend final : public Backend {
public:
    explicit GlooBackend(const Membership& membership)
        : m_membership(membership)
        , m_lanes(static_cast<std::size_t>(membership.plan.concurrent))
    {
        for (std::size_t i = 0; i < m_lanes.size(); ++i) {
            auto device = gloo::transport::tcp::CreateDevice(addressOfLane(membership, i));
            const auto context =
                std::make_shared<gloo::rendezvous::Context>(membership.link.rank(), membership.link.ranks());
            // The watchdog knows what is stuck, and so should speak first.
            context->setTimeout(std::chrono::seconds(120 + static_cast<int>(membership.plan.timeoutSeconds)));
            connectMesh(*context, std::make_shared<GlooStore>(membership.link, i), device);
            m_lanes[i].context = context;
        }
    }

    void describe(Run& run) const override
    {
        run.devices[0].name = processorName();
        run.devices[0].link = m_membership.isLoopback ? "TCP on loopback" : "TCP";
        run.versions["gloo"] = glooVersion();
        if (m_membership.plan.replays > 0)
            run.notes.emplace_back("Gloo has no graphs: the same schedule of replays ran eagerly.");
    }

    [[nodiscard]] bool tracesForFree() const override { return true; }
    [[nodiscard]] Nanos firstUseAllowance() const override { return 0; }

    /// Up to one more area is scratch.
    void checkRoom(std::size_t areaBytes) const override
    {
        checkMemory(3 * areaBytes * m_lanes.size(), m_membership.localRanks);
    }

    void allocate(std::size_t areaBytes) override
    {
        for (GlooLane& lane : m_lanes)
            lane.areas.assign(2 * areaBytes, {});
    }

    void write(int communicator, std::size_t offset, std::span<const std::byte> bytes) override
    {
        std::memcpy(&m_lanes[static_cast<std::size_t>(communicator)].areas[offset], bytes.data(), bytes.size());
    }

    void read(int communicator, std::size_t offset, std::span<std::byte> bytes) override
    {
        std::memcpy(bytes.data(), &m_lanes[static_cast<std::size_t>(communicator)].areas[offset], bytes.size());
    }

    std::vector<StampRing> rings() override
    {
        std::vector<StampRing> all;
        all.reserve(m_lanes.size());
        for (GlooLane& lane : m_lanes)
            all.emplace_back(lane.slots);
        return all;
    }

    ClockPair readClocks() override { return {static_cast<std::uint64_t>(steadyNow()), epochNow()}; }

    std::unique_ptr<Batch> prepare(const Schedule& schedule) override
    {
        return std::make_unique<GlooBatch>(m_lanes, schedule);
    }

    void close() override { m_lanes.clear(); }

private:
    const Membership& m_membership;
    std::vector<GlooLane> m_lanes;
};

} // namespace

Probe probeGloo()
{
    return {DeviceKind::Cpu,
            "gloo",
            glooVersion(),
            {fmt::format("{}, {}", processorName(), formatCount(usableCores(), "core"))},
            {}};
}

std::unique_ptr<Backend> connectGloo(const Membership& membership)
try {
    return std::make_unique<GlooBackend>(membership);
} catch (const gloo::IoException& error) {
    throw Error(fmt::format("Gloo cannot reach another rank ({})", causeOfGloo(error)));
}

} // namespace ringfire::bench
