// The algorithm and protocol of a run, from its settings or from the name of its file.

#include "core/base/text.h"
#include "core/runs/run_traits.h"
#include "core/runs/tuning/tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

namespace ringfire {
namespace {

/// Empty unless the word is one of the names, in any case.
std::string ncclSpelling(std::string_view word, std::span<const std::string_view> names)
{
    const auto found = std::ranges::find(names, lowerCase(trimmed(word)), lowerCase);
    return found == names.end() ? std::string() : std::string(*found);
}

/// What a name such as allreduce_ring_ll128.log says.
Tuning tuningInName(const RecordedRun& run)
{
    std::string name(baseName(run.file));
    for (const std::string& host : run.hosts())
        name = replaceAll(name, host, " ");
    std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
    name = replaceAll(replaceAll(lowerCase(name), "nvls tree", "nvlstree"), "collnet ", "collnet");
    const auto onlyOneOf = [&](std::span<const std::string_view> names) {
        std::set<std::string> found;
        for (const std::string_view word : split(name, ' '))
            found.insert(ncclSpelling(word, names));
        found.erase("");
        return found.size() == 1 ? *found.begin() : std::string();
    };
    return {onlyOneOf(kNcclAlgorithms), onlyOneOf(kNcclProtocols)};
}

} // namespace

Tuning tuningOf(const RecordedRun& run)
{
    const auto spelled = [&](const char* setting, std::span<const std::string_view> names) {
        const std::string name = ncclSpelling(run.setting(setting), names);
        return name.empty() ? run.setting(setting) : name;
    };
    return {spelled("NCCL_ALGO", kNcclAlgorithms), spelled("NCCL_PROTO", kNcclProtocols)};
}

void inferTuningFromNames(Recording& recording)
{
    std::vector<std::pair<RecordedRun*, Tuning>> named;
    std::set<Tuning> choices;
    std::set<std::string_view> filesThatSay;
    for (const RecordedRun& run : recording.runs) {
        if (!run.tuning().empty())
            filesThatSay.insert(run.file);
    }
    for (RecordedRun& run : recording.runs) {
        const bool isSilent = mayHideSettings(run) && !filesThatSay.contains(run.file);
        const Tuning& tuning = *choices.insert(isSilent ? tuningInName(run) : tuningOf(run)).first;
        if (isSilent && tuning.isForced())
            named.emplace_back(&run, tuning);
    }
    if (choices.size() < 2 || named.empty())
        return;
    for (const auto& [run, tuning] : named) {
        if (!tuning.algorithm.empty())
            run->settings["NCCL_ALGO"] = tuning.algorithm;
        if (!tuning.protocol.empty())
            run->settings["NCCL_PROTO"] = tuning.protocol;
    }
    recording.notes.push_back(fmt::format("The algorithm and protocol of {} are taken from the names of their files.",
                                          formatCount(named.size(), "run")));
}

} // namespace ringfire
