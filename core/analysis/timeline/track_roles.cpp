#include "core/analysis/timeline/track_roles.h"

#include "core/base/text.h"
#include "core/import/common/engine_markers.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace ringfire {
namespace {

constexpr std::string_view kMainThread = "main thread";

constexpr std::uint8_t kSignOfSteps = 1;
constexpr std::uint8_t kSignOfAutograd = 2;
constexpr std::uint8_t kSignOfData = 4;

std::uint8_t signsOf(const Frame& frame)
{
    if (frame.name == kStepFrame || isMarkerFrame(frame))
        return kSignOfSteps;
    if (frame.name.starts_with("autograd::engine::"))
        return kSignOfAutograd;
    const bool loadsData = frame.name.starts_with("enumerate(DataLoader)") || frame.name == "aten::_pin_memory"
        || contains(frame.file, "utils/data/_utils/");
    return loadsData ? kSignOfData : 0;
}

/// The collectives that ran on a track.
struct CarriedCalls {
    std::set<std::optional<CollectiveKind>> kinds;
    std::set<StringId> backends;
};

/// By whether the track is a stream, and its index.
using CallsByTrack = std::map<std::pair<bool, std::uint32_t>, CarriedCalls>;

CallsByTrack callsByTrack(const Rank& rank)
{
    CallsByTrack carried;
    for (const Collective& call : rank.collectives.calls) {
        if (!call.work || (!call.work->onGpu && call.call && call.call->track == call.work->track))
            continue;
        CarriedCalls& calls = carried[{call.work->onGpu, call.work->track}];
        calls.kinds.insert(call.kind);
        calls.backends.insert(call.backend);
    }
    return carried;
}

/// Empty if it is unknown, or if there are several.
std::string libraryOf(const Rank& rank, const CarriedCalls& calls)
{
    if (calls.backends.size() != 1 || *calls.backends.begin() == kNoText)
        return {};
    std::string name = printable(rank.collectives.text[*calls.backends.begin()]);
    if (name == "gloo")
        return "Gloo";
    for (char& letter : name)
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    return name;
}

/// "NCCL all-to-all".
std::string nameOfCarrier(const Rank& rank, const CarriedCalls& calls)
{
    constexpr std::array<std::string_view, kCollectiveNames.size()> kSpoken{
        "all-reduce", "all-gather", "reduce-scatter", "all-to-all",       "broadcast",
        "reduce",     "gather",     "scatter",        "send and receive", "barrier"};
    const std::string library = libraryOf(rank, calls);
    if (library.empty())
        return "Communication";
    const std::optional<CollectiveKind> kind = calls.kinds.size() == 1 ? *calls.kinds.begin() : std::nullopt;
    return fmt::format("{} {}", library, kind ? kSpoken[toIndex(*kind)] : "collectives");
}

/// By GpuWork.
struct StreamLoad {
    std::array<std::size_t, 3> counts{};
    std::array<double, 3> times{};

    [[nodiscard]] std::size_t count(GpuWork work) const { return counts[toIndex(work)]; }
    [[nodiscard]] double share(GpuWork work) const
    {
        return times[toIndex(work)] / std::max(times[0] + times[1] + times[2], 1.0);
    }
};

StreamLoad loadOf(const GpuTrack& stream, const Progress& progress)
{
    StreamLoad load;
    for (std::size_t row = 0; row < stream.works.size(); ++row) {
        progress.throwIfCancelled(row);
        ++load.counts[toIndex(stream.works[row])];
        load.times[toIndex(stream.works[row])] += static_cast<double>(stream.ends[row] - stream.starts[row]);
    }
    return load;
}

/// A collective that waits for a late rank can take nearly all the time of the stream that runs the model, so time
/// alone does not make that one a stream of communication.
TrackTitle titleOfStream(const Rank& rank, const StreamLoad& load, const CarriedCalls& calls, bool runsTheModel)
{
    constexpr double kShareWorthNaming = 0.1;
    const double communication = load.share(GpuWork::Communication);
    const std::size_t kernels = load.count(GpuWork::Compute);
    if (load.count(GpuWork::Communication) > 0 && !runsTheModel && (communication >= 0.5 || kernels == 0))
        return {TrackRole::Communication, nameOfCarrier(rank, calls)};
    if (kernels < load.count(GpuWork::Copy) && load.share(GpuWork::Copy) > 0.5 && !runsTheModel)
        return {TrackRole::Copies, "Copies"};
    if (communication < kShareWorthNaming)
        return {TrackRole::Compute, "Compute"};
    const std::string library = libraryOf(rank, calls);
    return {TrackRole::Compute, "Compute and " + (library.empty() ? "communication" : library)};
}

std::vector<TrackTitle> titlesOfStreams(const Rank& rank, CallsByTrack& carried, const Progress& progress)
{
    std::vector<StreamLoad> loads;
    std::map<GpuKey, std::size_t> mostKernels;
    for (const GpuTrack& stream : rank.streams) {
        loads.push_back(loadOf(stream, progress));
        mostKernels[stream.gpu()] = std::max(mostKernels[stream.gpu()], loads.back().count(GpuWork::Compute));
    }
    std::vector<TrackTitle> titles;
    for (std::uint32_t index = 0; index < rank.streams.size(); ++index) {
        const GpuTrack& stream = rank.streams[index];
        const std::size_t kernels = loads[index].count(GpuWork::Compute);
        const bool runsTheModel = kernels > 0 && kernels == mostKernels[stream.gpu()];
        TrackTitle& title =
            titles.emplace_back(titleOfStream(rank, loads[index], carried[{true, index}], runsTheModel));
        if (!stream.givenName.empty() && stream.givenName != stream.label)
            title.name = stream.givenName;
        title.detail = mostKernels.size() > 1 ? fmt::format("GPU {} {}", stream.device, stream.label) : stream.label;
    }
    return titles;
}

/// The system's name for a thread, which the profiler writes as "thread 963 (pt_autograd_0)".
std::optional<std::string_view> systemNameOf(const Track& thread)
{
    const std::string_view name = thread.givenName;
    const std::size_t open = name.find(" (");
    if (!name.starts_with("thread ") || open == std::string_view::npos || !name.ends_with(')'))
        return std::nullopt;
    return name.substr(open + 2, name.size() - open - 3);
}

/// The profiler files the stacks of threads that it does not know under process 0 and thread 0, which are equal too.
bool isFirstThread(const Track& thread)
{
    return thread.label == kMainThread && !thread.givenName.starts_with("thread 0 ");
}

TrackRole roleOfThread(const Track& thread, std::uint8_t signs, bool rankHasMain)
{
    const std::string_view system = systemNameOf(thread).value_or("");
    if (isFirstThread(thread) || (!rankHasMain && (signs & kSignOfSteps) != 0))
        return TrackRole::Main;
    if (system.starts_with("pt_autograd") || (signs & (kSignOfAutograd | kSignOfSteps)) == kSignOfAutograd)
        return TrackRole::Autograd;
    if (system.starts_with("pt_data") || (signs & (kSignOfData | kSignOfSteps)) == kSignOfData)
        return TrackRole::DataLoader;
    return TrackRole::Other;
}

std::string nameOfThread(const Rank& rank, const Track& thread, TrackRole role, const CarriedCalls& calls)
{
    const std::optional<std::string_view> system = systemNameOf(thread);
    if (!system && !thread.givenName.empty() && !thread.givenName.starts_with("thread "))
        return thread.givenName;
    if (role == TrackRole::Main)
        return "Main thread";
    // A thread that nobody has named has the name of the one that started it.
    const bool isItsOwn = system && !system->empty() && !system->starts_with("python") && !system->starts_with("pt_")
        && std::ranges::count(rank.threads, system, systemNameOf) == 1;
    if (isItsOwn)
        return std::string(*system);
    if (role == TrackRole::Autograd)
        return "Autograd thread";
    if (role == TrackRole::DataLoader)
        return "Data loader";
    if (role == TrackRole::Worker)
        return nameOfCarrier(rank, calls);
    const std::string& name = system ? thread.givenName : thread.label;
    return name.starts_with("thread ") ? "T" + name.substr(1) : name;
}

void numberNamesakes(std::span<TrackTitle> titles)
{
    std::map<std::string, std::size_t> counts;
    for (const TrackTitle& title : titles)
        ++counts[title.text()];
    std::map<std::string, std::size_t> seen;
    for (TrackTitle& title : titles) {
        if (const std::string text = title.text(); counts[text] > 1)
            title.detail = fmt::format("{} of {}", ++seen[text], counts[text]);
    }
}

} // namespace

TrackRoles::TrackRoles(const Capture& capture, const Progress& progress)
    : m_signs(capture.tree.size())
{
    std::vector<std::uint8_t> byFrame(capture.frames.size());
    for (std::size_t frame = 1; frame < byFrame.size(); ++frame) {
        progress.throwIfCancelled(frame);
        byFrame[frame] = signsOf(capture.frames[toId<FrameId>(frame)]);
    }
    for (std::size_t node = 1; node < m_signs.size(); ++node)
        m_signs[node] = byFrame[toIndex(capture.tree.frame(toId<NodeId>(node)))];
}

std::vector<TrackTitle> TrackRoles::titlesOf(const Rank& rank, const Progress& progress) const
{
    CallsByTrack carried = callsByTrack(rank);
    std::vector<TrackTitle> titles = titlesOfStreams(rank, carried, progress);
    const bool hasMain = std::ranges::any_of(rank.threads, isFirstThread);
    for (std::uint32_t index = 0; index < rank.threads.size(); ++index) {
        progress.throwIfCancelled();
        const Track& thread = rank.threads[index];
        std::uint8_t signs = 0;
        for (const NodeId node : thread.nodes)
            signs |= m_signs[toIndex(node)];
        const CarriedCalls& calls = carried[{false, index}];
        TrackRole role = roleOfThread(thread, signs, hasMain);
        if (role == TrackRole::Other && !calls.kinds.empty())
            role = TrackRole::Worker;
        titles.push_back({role, nameOfThread(rank, thread, role, calls), rank.format.holdsAllWork ? "" : thread.label});
    }
    numberNamesakes(std::span(titles).subspan(rank.streams.size()));
    return titles;
}

} // namespace ringfire
