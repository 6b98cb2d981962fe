#include "core/runs/hosts/group_samples.h"

#include "core/analysis/hangs/rank_hosts.h"
#include "core/base/text.h"
#include "core/runs/run_traits.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

struct PlacedSample {
    GroupSample sample;
    std::vector<RecordedDevice> devices;
};

/// The first at the largest size that has a time.
const RecordedRow* largestTimedRow(const std::vector<RecordedRow>& rows)
{
    const RecordedRow* largest = nullptr;
    for (const RecordedRow& row : rows) {
        if (row.time && row.bytes > (largest ? largest->bytes : 0))
            largest = &row;
    }
    return largest;
}

GroupSample sampleOfRows(const RecordedRun& run, const std::vector<RecordedRow>& rows)
{
    GroupSample sample{.run = &run, .row = largestTimedRow(rows), .file = run.file};
    std::vector<double> repeats;
    for (const RecordedRow& row : rows) {
        const RecordedRow* chosen = sample.row;
        if (row.wrong > 0)
            sample.failure = "Its results were wrong";
        if (chosen && row.time
            && std::tie(row.bytes, row.dtype, row.reduction, row.graph)
                == std::tie(chosen->bytes, chosen->dtype, chosen->reduction, chosen->graph))
            repeats.push_back(row.time->nanos);
    }
    sample.nanos = repeats.empty() ? 0 : medianNanos(std::move(repeats));
    return sample;
}

std::string nameOfGroup(const std::vector<RecordedDevice>& devices, std::size_t hosts)
{
    const auto isLikeFirst = [&](const RecordedDevice& device) { return device.gpu == devices[0].gpu; };
    std::vector<std::string> ranks;
    ranks.reserve(devices.size());
    for (const RecordedDevice& device : devices)
        ranks.push_back(std::to_string(device.rank));
    const bool isRail = devices[0].gpu && hosts == devices.size() && std::ranges::all_of(devices, isLikeFirst);
    return fmt::format("{}ranks {}", isRail ? fmt::format("GPU {}, ", *devices[0].gpu) : "", listInWords(ranks));
}

void addSplitSamples(const RecordedRun& run, std::vector<PlacedSample>& all)
{
    const RecordedRow* largest = largestTimedRow(run.rows);
    const std::size_t first = all.size();
    std::map<std::vector<std::string>, int> groupsOnHosts;
    for (const RecordedGroup& group : run.groups) {
        PlacedSample placed{sampleOfRows(run, group.rows)};
        GroupSample& sample = placed.sample;
        for (const int rank : group.ranks) {
            if (rank >= 0 && rank < std::ssize(run.devices))
                placed.devices.push_back(run.devices[static_cast<std::size_t>(rank)]);
        }
        if (!group.failure.empty())
            sample.failure = withCapital(group.failure);
        // A run that is under way, or was stopped, has not taken every group that far.
        const bool isMeasured = sample.row && largest && sample.row->bytes == largest->bytes;
        sample.members = hostsOf(placed.devices);
        ++groupsOnHosts[sample.members];
        if (!sample.members.empty() && (isMeasured || !sample.failure.empty()))
            all.push_back(std::move(placed));
    }
    for (std::size_t at = first; at < all.size(); ++at) {
        GroupSample& sample = all[at].sample;
        if (groupsOnHosts[sample.members] > 1)
            sample.name = nameOfGroup(all[at].devices, sample.members.size());
    }
}

/// Why a run says nothing of its hosts. Empty if it does.
std::string whyNotOfHosts(const RecordedRun& run)
{
    if (!run.flaw.empty())
        return run.flaw;
    if (run.hosts().empty())
        return "it does not say where all its ranks ran";
    if (run.groupCount > 1 && run.groups.empty())
        return "its figures are means over several groups";
    if (run.ranks == 1)
        return "one rank communicates nothing";
    return !run.kind && !run.rows.empty() ? "its collective is unknown" : "";
}

/// Tells the GPUs of one host apart across runs, although a process numbers only those that it sees.
class GpuNames {
public:
    void add(const PlacedSample& placed)
    {
        Host& host = m_hosts[placed.sample.members[0]];
        std::set<std::string> pair;
        for (const RecordedDevice& device : placed.devices) {
            const std::string identity = identityOf(placed, device);
            const bool numberHolds = device.gpu
                && host.numbers.try_emplace(identity, *device.gpu).first->second == device.gpu
                && host.identities.try_emplace(*device.gpu, identity).first->second == identity;
            host.hasNumbers = host.hasNumbers && numberHolds;
            pair.insert(identity);
        }
        host.pairs.insert(std::move(pair));
    }

    /// With only one pair of its GPUs, it is the host that was measured.
    [[nodiscard]] bool hasSeveralPairs(const std::string& host) const { return m_hosts.at(host).pairs.size() > 1; }

    [[nodiscard]] std::string nameOf(const PlacedSample& placed, const RecordedDevice& device) const
    {
        return m_hosts.at(placed.sample.members[0]).hasNumbers
            ? fmt::format("{} GPU {}", device.host, *device.gpu)
            : fmt::format("{} {}", device.host, identityOf(placed, device));
    }

private:
    static std::string identityOf(const PlacedSample& placed, const RecordedDevice& device)
    {
        const RecordedRun& run = *placed.sample.run;
        if (run.onCpus() || run.sharesGpus || (device.busId.empty() && !device.gpu))
            return fmt::format("rank {}", device.rank);
        return device.busId.empty() ? fmt::format("GPU {}", *device.gpu) : "GPU " + device.busId;
    }

    struct Host {
        std::map<std::string, int> numbers;
        std::map<int, std::string> identities;
        std::set<std::set<std::string>> pairs;
        bool hasNumbers = true;
    };
    std::map<std::string, Host> m_hosts;
};

bool isPairOnOneHost(const PlacedSample& placed)
{
    return placed.sample.members.size() == 1 && placed.sample.run->ranks == 2 && placed.devices.size() == 2;
}

std::vector<GroupSample> withShapes(std::vector<PlacedSample> all)
{
    GpuNames gpus;
    for (const PlacedSample& placed : all) {
        if (isPairOnOneHost(placed))
            gpus.add(placed);
    }
    std::vector<GroupSample> samples;
    for (PlacedSample& placed : all) {
        GroupSample& sample = placed.sample;
        if (isPairOnOneHost(placed) && gpus.hasSeveralPairs(sample.members[0])) {
            sample.members = {gpus.nameOf(placed, placed.devices[0]), gpus.nameOf(placed, placed.devices[1])};
            sample.shape = sample.members[0] == sample.members[1] ? GroupShape::Other : GroupShape::GpuPair;
            sample.name.clear();
        } else if (sample.name.empty() && sample.members.size() <= 2) {
            sample.shape = sample.members.size() == 2 ? GroupShape::HostPair : GroupShape::Host;
        }
        std::ranges::sort(sample.members);
        samples.push_back(std::move(sample));
    }
    return samples;
}

} // namespace

std::vector<GroupSample> groupSamplesOf(const Recording& recording, std::vector<std::string>& notes,
                                        const Progress& progress)
{
    // Where no log has its closing lines, they are excerpts.
    const bool areExcerpts = std::ranges::count(recording.runs, true, &RecordedRun::complete) == 0;
    std::map<std::string, std::pair<std::size_t, std::string_view>> leftOut;
    std::vector<PlacedSample> all;
    for (const RecordedRun& run : recording.runs) {
        progress.throwIfCancelled();
        if (run.kind == CollectiveKind::Barrier)
            continue;
        if (const std::string why = whyNotOfHosts(run); !why.empty()) {
            ++leftOut.try_emplace(why, 0, run.file).first->second.first;
            continue;
        }
        if (!run.groups.empty()) {
            addSplitSamples(run, all);
            continue;
        }
        GroupSample sample = sampleOfRows(run, run.rows);
        sample.members = run.hosts();
        const bool wasCut = run.complete == false && !isFromRunFile(run) && (!areExcerpts || !sample.row);
        if (run.failed || wasCut)
            sample.failure = run.ending;
        // A split run that failed before its first row does not say which group did.
        if (run.groupCount && (sample.row || !sample.failure.empty()))
            all.push_back({std::move(sample), run.devices});
    }
    for (const auto& [why, runs] : leftOut)
        notes.push_back(fmt::format("Left out since {}: {}, the first in {}.", why, formatCount(runs.first, "run"),
                                    baseName(runs.second)));
    return withShapes(std::move(all));
}

} // namespace ringfire
