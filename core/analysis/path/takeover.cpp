#include "core/analysis/path/takeover.h"

#include "core/base/text.h"
#include "core/base/time_range.h"
#include "core/model/frame_view.h"
#include "core/model/short_name.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

/// The frame that has grown most on the path of a step from one replay to another. Empty if none has.
std::string whatTookOver(const JobPath& path, const GraphReplay& before, const GraphReplay& after, std::size_t step)
{
    const Capture& capture = path.capture();
    std::map<std::pair<std::uint32_t, std::string_view>, Nanos> earlier;
    for (const PathFrame& frame : framesOnPath(before, path.pathOf(before, step)))
        earlier[{frame.rank, frame.name(capture)}] += frame.time;
    std::string name;
    Nanos mostGrowth = 0;
    for (const PathFrame& frame : framesOnPath(after, path.pathOf(after, step))) {
        const Nanos growth = frame.time - earlier[{frame.rank, frame.name(capture)}];
        if (growth <= mostGrowth)
            continue;
        mostGrowth = growth;
        name = elideMiddle(frame.frame ? shortName(capture.frames[*frame.frame]) : std::string(frame.label), 60);
        if (const std::optional<FrameId> caller = usersFrameAt(capture, frame.heaviestStack);
            caller && caller != frame.frame)
            name += " under " + elideMiddle(shortName(capture.frames[*caller]), 60);
        if (capture.ranks.size() > 1)
            name += " on " + capture.ranks[frame.rank].label();
    }
    return name;
}

} // namespace

std::string Takeover::describe() const
{
    const std::string most = formatTime(mostGain);
    if (mostGain <= 0)
        return "Making it faster gains nothing, because it is not on the critical path or another path is as long.";
    if (!factor)
        return fmt::format("It stays on the critical path however fast it gets, and can gain up to {}.", most);
    return fmt::format(
        "Another path takes over at {:.0f}% of its time, with {} gained{}. The most that it can gain is {}.",
        100 * *factor, formatTime(gain), next.empty() ? "" : ", through " + next, most);
}

Takeover findTakeover(const JobPath& path, const Scenario& others, WhatIf change, const Verdicts* verdicts,
                      const StepIndices& steps, const Progress& progress)
{
    const auto replayAt = [&](double factor) {
        change.factor = factor;
        Scenario scenario = others;
        scenario += scenarioOf(path.graph(), change, verdicts);
        return GraphReplay(path.graph(), scenario, progress);
    };
    const GraphReplay without = replayAt(1);
    const Nanos gainWithout = path.gainOf(without, steps);
    const auto gainAt = [&](double factor) { return path.gainOf(replayAt(factor), steps) - gainWithout; };
    const std::size_t typical = path.typicalStep(steps);
    const Nanos tolerance = lengthOf(path.rangeOf(without, typical)) / 200;

    const GraphReplay atZero = replayAt(0);
    Takeover takeover{std::max<Nanos>(0, path.gainOf(atZero, steps) - gainWithout)};
    if (takeover.mostGain <= tolerance || change.isSwitch())
        return takeover;

    // The gain grows along a straight line for as long as the path stays the same.
    constexpr double kFirstCut = 1.0 / 32;
    const double slope = static_cast<double>(gainAt(1 - kFirstCut)) / kFirstCut;
    const auto isOnLine = [&](double factor, Nanos gain) {
        return slope * (1 - factor) - static_cast<double>(gain) <= static_cast<double>(tolerance);
    };
    if (isOnLine(0, takeover.mostGain))
        return takeover;
    double off = 0;
    double on = 1 - kFirstCut;
    takeover.gain = static_cast<Nanos>(slope * kFirstCut);
    while (on - off > 0.01) {
        const double middle = (on + off) / 2;
        const Nanos gain = gainAt(middle);
        if (isOnLine(middle, gain)) {
            on = middle;
            takeover.gain = gain;
        } else {
            off = middle;
        }
    }
    takeover.factor = on;
    takeover.next = whatTookOver(path, without, atZero, typical);
    return takeover;
}

} // namespace ringfire
