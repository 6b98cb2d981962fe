#include "core/analysis/path/prediction.h"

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
