#include "core/analysis/path/prediction.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

bool haveOneTarget(const WhatIf& a, const WhatIf& b)
{
    return a.target == b.target && a.pattern == b.pattern && a.ranks == b.ranks;
}

/// A saved change may name what the capture or the rules no longer have.
std::vector<Scenario> scenariosOf(const PredictionRequest& request, std::vector<std::string>& faults)
{
    std::vector<Scenario> scenarios(request.changes.size());
    faults.resize(scenarios.size());
    for (std::size_t i = 0; i < scenarios.size(); ++i) {
        try {
            scenarios[i] = scenarioOf(request.path->graph(), request.changes[i], request.verdicts.get());
        } catch (const Error& error) {
            faults[i] = std::string("This change is left out: ") + error.what() + '.';
        }
    }
    return scenarios;
}

std::string quotedForShell(std::string_view word)
{
    return '\'' + replaceAll(word, "'", R"('\'')") + '\'';
}

std::string flagOf(const WhatIf& change)
{
    const std::string factor = fmt::format("{}", change.factor);
    const std::string both = quotedForShell(change.pattern + '=' + factor);
    switch (change.target) {
    case WhatIf::Target::Frames: return "--scale " + both;
    case WhatIf::Target::FramesWithGpuWork: return "--scale-with-gpu " + both;
    case WhatIf::Target::Domain: return "--scale-domain " + both;
    case WhatIf::Target::Transfers: return "--scale-transfer " + (change.pattern.empty() ? factor : both);
    case WhatIf::Target::Work: return "--scale-work " + factor;
    case WhatIf::Target::Launching: return "--scale-launching " + factor;
    case WhatIf::Target::Waits: break;
    }
    return change.factor == 0 ? "--skip-sync " + quotedForShell(change.pattern) : "";
}

} // namespace

bool PredictionRequest::differsOnlyInFactors(const PredictionRequest& other) const
{
    return path == other.path && verdicts == other.verdicts && step == other.step
        && std::ranges::equal(changes, other.changes, haveOneTarget);
}

Prediction predict(const PredictionRequest& request, const Progress& progress)
{
    const JobPath& path = *request.path;
    const StepIndices steps = path.stepsNumbered(request.step);
    if (steps.empty())
        return {};
    Prediction prediction{steps.size(), path.graph().steps[0].number.has_value(), path.qualityOf(steps)};
    Scenario all;
    for (const Scenario& scenario : scenariosOf(request, prediction.faults))
        all += scenario;
    const GraphReplay replay(path.graph(), all, progress);
    prediction.gain = path.gainOf(replay, steps);
    prediction.bound = path.boundOf(replay, steps);
    return prediction;
}

std::vector<std::optional<Takeover>> takeoversOf(const PredictionRequest& request, const Progress& progress)
{
    const StepIndices steps = request.path->stepsNumbered(request.step);
    std::vector<std::optional<Takeover>> takeovers(request.changes.size());
    if (steps.empty() || takeovers.empty() || !request.path->qualityOf(steps).isReliable())
        return takeovers;
    std::vector<std::string> faults;
    const std::vector<Scenario> scenarios = scenariosOf(request, faults);
    for (std::size_t i = 0; i < scenarios.size(); ++i) {
        Scenario others;
        for (std::size_t other = 0; other < scenarios.size(); ++other) {
            if (other != i)
                others += scenarios[other];
        }
        if (faults[i].empty())
            takeovers[i] =
                findTakeover(*request.path, others, request.changes[i], request.verdicts.get(), steps, progress);
    }
    return takeovers;
}

void putChangesFirst(std::vector<WhatIf>& changes, const std::vector<WhatIf>& added)
{
    for (const WhatIf& change : added)
        std::erase_if(changes, [&](const WhatIf& old) { return haveOneTarget(old, change); });
    changes.insert(changes.begin(), added.begin(), added.end());
}

std::string flagsOf(const std::vector<WhatIf>& changes)
{
    std::map<std::vector<int>, std::vector<std::string>> byRanks;
    for (const WhatIf& change : changes) {
        if (std::string flag = flagOf(change); !flag.empty())
            byRanks[change.ranks].push_back(std::move(flag));
    }
    std::vector<std::string> lines;
    for (const auto& [ranks, flags] : byRanks) {
        std::vector<std::string> numbers(ranks.size());
        std::ranges::transform(ranks, numbers.begin(), [](int rank) { return std::to_string(rank); });
        lines.push_back(join(flags, " ") + (ranks.empty() ? "" : " --on-ranks " + join(numbers, ",")));
    }
    return join(lines, "\n");
}

std::vector<std::string> domainsIn(const Capture& capture, const Verdicts& verdicts)
{
    std::vector<bool> isPresent(verdicts.domains().size());
    for (std::size_t node = 1; node < capture.tree.size(); ++node)
        isPresent[verdicts.domainOf(verdicts.winner(toId<NodeId>(node)))] = true;
    std::vector<std::string> domains;
    for (std::size_t domain = 0; domain < isPresent.size(); ++domain) {
        if (isPresent[domain])
            domains.push_back(verdicts.domains()[domain]);
    }
    return domains;
}

std::vector<std::string> collectivesIn(const DependencyGraph& graph)
{
    std::set<std::string> names;
    for (const Transfer& transfer : graph.transfers) {
        for (const CallId id : transfer.calls)
            names.insert(nameOfTransfer(*graph.capture, id));
    }
    return {names.begin(), names.end()};
}

} // namespace ringfire
