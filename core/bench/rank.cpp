#include "core/bench/rank.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/bench/signals.h"
#include "core/model/run_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire::bench {
namespace {

/// Of an ending outside a stage. Only a rank that could not start has come less far.
constexpr std::pair<std::uint64_t, std::uint64_t> kBetweenStages{1, 0};

/// As in nccl-tests, a sixteenth of a GPU's memory, up to 4 GiB, and one more are left to CUDA and NCCL.
Bytes largestSizeOn(Bytes memory, const Plan& plan, int localRanks)
{
    constexpr Bytes kGibibyte = Bytes{1} << 30;
    const Bytes usable = memory / (plan.shareGpus ? localRanks : 1) - std::min(memory / 16, 4 * kGibibyte) - kGibibyte;
    return std::max<Bytes>(usable, 0) / 2 / plan.concurrent;
}

} // namespace

RunDevice deviceOf(const Placement& place, const Probe& found)
{
    const HostFacts host = thisHost();
    RunDevice device{place.rank, host.slurmName.empty() ? host.name : host.slurmName, host.system};
    if (!found.gpus.empty()) {
        device.gpu = place.localRank % static_cast<int>(found.gpus.size());
        device.name = found.gpus[static_cast<std::size_t>(*device.gpu)].name;
        device.busId = found.gpus[static_cast<std::size_t>(*device.gpu)].busId;
    }
    return device;
}

RankWork::RankWork(Plan plan, Placement place, Probe found, Rendezvous& rendezvous, Connect connector)
    : m_plan(std::move(plan))
    , m_place(std::move(place))
    , m_found(std::move(found))
    , m_rendezvous(rendezvous)
    , m_connect(std::move(connector))
{
}

Hello RankWork::hello() const
{
    Hello greeting{{}, digestOf(RINGFIRE_VERSION + writePlan(m_plan)), thisHost()};
    RunDevice& device = greeting.run.devices.emplace_back(deviceOf(m_place, m_found));
    device.host = greeting.host.name;
    greeting.run.settings = communicationSettings();
    greeting.run.versions = {{"ringfire", RINGFIRE_VERSION}, {m_found.backend, m_found.version}};
    std::erase_if(greeting.run.versions, [](const auto& entry) { return entry.second.empty(); });
    greeting.run.ending = m_found.fault;
    if (m_place.rank == 0 && usableCores() == 1)
        greeting.run.notes.emplace_back(
            "Rank 0 is bound to one core, which its threads and those of the backend must share.");
    if (device.gpu)
        greeting.largest =
            largestSizeOn(m_found.gpus[static_cast<std::size_t>(*device.gpu)].memory, m_plan, m_place.localRanks);
    return greeting;
}

RankEnding RankWork::live()
{
    try {
        m_rendezvous.send(hello().write());
        if (m_found.fault.empty())
            goThroughStages();
        else
            m_ending = {RankEnding::How::Failed, epochNow(), {}, m_found.fault};
    } catch (const std::exception& error) {
        m_ending = {RankEnding::How::Failed, epochNow(), kBetweenStages, printable(error.what())};
    }
    RankEnding ending = m_ending.value_or(RankEnding());
    try {
        m_rendezvous.send({kEndingLetter, ending.write()});
    } catch (const Error& error) {
        fmt::print(stderr, "rank {}: {}; {}\n", m_place.rank, ending.message, error.what());
    }
    if (!m_works.empty()) {
        m_works.back().end(RankEnding::How::Followed, {});
        // NCCL can be aborted. Gloo cannot, and its peers notice nothing until the process ends.
        std::ignore = m_works.back().awaitTeardown(m_plan.device == DeviceKind::Cuda ? 2'000'000'000 : 0);
    }
    return ending;
}

void RankWork::goThroughStages()
{
    const auto start = await(kStartKey, "the wait for every rank to start", timeout() + kTimeToSetUp);
    if (!start)
        return;
    m_start = Start::parse(*start, m_place.ranks);
    dropWhatDoesNotFit(m_plan, m_start.largest);
    m_stages = stagesOf(m_plan, m_start.hosts);
    const std::size_t total = m_stages.size() * static_cast<std::size_t>(m_plan.cycles);
    for (std::size_t serial = 0; !m_ending && (total == 0 || serial < total); ++serial) {
        if (await(beginKey(serial), "the wait for the other ranks", kNoDeadline))
            takePart(m_stages[serial % m_stages.size()], serial);
    }
    // A launcher may not wait long for the others once one rank has ended.
    await(beginKey(total), "the wait for every rank to finish", kNoDeadline);
}

StageWork& RankWork::startWork(const Stage& stage, const GroupLink::Seat& seat)
{
    const auto join = [&](GroupLink& link, const Progress& progress) {
        const std::string address = m_rendezvous.ownAddress();
        const bool isBesideFirst = m_start.hosts[static_cast<std::size_t>(m_place.rank)] == m_start.hosts[0];
        return Membership{m_plan,
                          stage,
                          link,
                          progress,
                          m_place.rank,
                          m_place.localRank,
                          m_place.localRanks,
                          m_start.isLoopback,
                          address.empty() && isBesideFirst ? m_start.firstAddress : address};
    };
    return m_works.emplace_back(m_rendezvous, seat, timeout(), join, [this](const Membership& membership) {
        std::unique_ptr<Backend> backend = m_connect(membership);
        if (!m_hasDescribed.exchange(true)) {
            Run description;
            description.devices = {{m_place.rank}};
            backend->describe(description);
            m_rendezvous.send({kDeviceLetter, writeRun(description)});
        }
        return backend;
    });
}

void RankWork::takePart(const Stage& stage, std::size_t serial)
{
    const int group = stage.groupOfEach(m_place.ranks)[static_cast<std::size_t>(m_place.rank)];
    if (group < 0)
        return m_rendezvous.send({kLeftLetter, std::to_string(serial), RankEnding().write()});
    const std::vector<int>& members = (*stage.groups)[static_cast<std::size_t>(group)];
    const auto place = static_cast<int>(std::ranges::find(members, m_place.rank) - members.begin());
    StageWork& work = startWork(stage, {serial, group, place, static_cast<int>(members.size())});

    constexpr int kTurnsPerLook = 40;
    const bool endsRun = !stage.mayFail();
    std::optional<RankEnding> ending;
    for (int turn = 1; !(ending = work.poll()); ++turn) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        if (auto reason = interruption([&] { return work.describe(); })) {
            work.end(reason->first, reason->second);
            m_ending = {reason->first, epochNow(), work.poll()->progress, reason->second};
            return;
        }
        if (!endsRun && turn % kTurnsPerLook == 0 && m_rendezvous.peek(dropKey(serial, group)))
            work.end(RankEnding::How::Followed, work.describe());
    }
    const bool isDone = ending->how == RankEnding::How::Done;
    if (endsRun && !isDone) {
        m_ending = std::move(ending);
        return;
    }
    m_rendezvous.send({kLeftLetter, std::to_string(serial), ending->write()});
    // A thread that does not come back is left where it is. One of Gloo's will not, unless its peers hang up.
    if (work.awaitTeardown(isDone || m_plan.device == DeviceKind::Cuda ? 15'000'000'000 : 200'000'000))
        m_works.pop_back();
}

std::optional<std::string> RankWork::await(const std::string& key, const std::string& activity, Nanos patience)
{
    for (const Nanos start = steadyNow(); !m_ending;) {
        if (auto value = m_rendezvous.await(key))
            return value;
        if (auto reason = interruption([&] { return activity; }))
            m_ending = {reason->first, epochNow(), kBetweenStages, std::move(reason->second)};
        else if (steadyNow() - start > patience)
            m_ending = {RankEnding::How::Stuck, epochNow(), kBetweenStages,
                        fmt::format("stuck for {} in {}", formatTime(patience), activity)};
    }
    return std::nullopt;
}

std::optional<std::pair<RankEnding::How, std::string>>
RankWork::interruption(const std::function<std::string()>& activity)
{
    using enum RankEnding::How;
    constexpr Nanos kTimeBetweenLooks = 200'000'000;
    if (const std::string reason = stopReason(); !reason.empty())
        return std::pair(Signalled, reason + ", in " + activity());
    if (steadyNow() < m_nextLook)
        return std::nullopt;
    m_nextLook = steadyNow() + kTimeBetweenLooks;
    if (m_rendezvous.peek(kAbortKey))
        return std::pair(Followed, activity());
    if (auto pulse = m_rendezvous.peek(kPulseKey); pulse && pulse != m_pulse) {
        m_pulse = std::move(pulse);
        m_lastPulse = steadyNow();
        m_rendezvous.send({kAliveLetter});
    }
    if (m_rendezvous.state() != Rendezvous::State::Open || steadyNow() - m_lastPulse > timeout() + kTimeToSetUp)
        return std::pair(Failed, "the link to rank 0 was lost, in " + activity());
    return std::nullopt;
}

} // namespace ringfire::bench
