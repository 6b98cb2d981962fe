#include "core/analysis/collectives/call_alignment.h"

#include "core/base/spread.h"
#include "core/base/time_range.h"

#include <set>

namespace ringfire {
namespace {

/// How well the calls go together under one shift, judged on a sample of the pairs.
struct ShiftFit {
    CallAlignment alignment;
    std::ptrdiff_t pairs = 0;
    bool coversHalf = false; ///< of the shorter list
    std::size_t sampled = 0, disagreeing = 0, timed = 0;
    bool simultaneous = false; ///< most pairs end together as the clocks stand
    bool steady = false; ///< they do once the offset is taken off
    Nanos scatter = 0; ///< the median distance of a pair's ends from the offset
};

class ShiftSearch {
public:
    ShiftSearch(const Capture& capture, const RankCalls& reference, const RankCalls& other)
        : m_capture(capture)
        , m_reference(reference)
        , m_other(other)
    {
    }

    /// The best fit that `accepts` takes, among the shifts within `reach` of none and of what the clocks suggest.
    [[nodiscard]] std::optional<ShiftFit> best(std::ptrdiff_t reach, auto accepts) const
    {
        std::set<std::ptrdiff_t> shifts;
        for (const std::ptrdiff_t centre : {std::ptrdiff_t{0}, shiftByClocks()}) {
            const std::ptrdiff_t last = std::min(centre + reach, std::ssize(m_reference.second) - 1);
            for (std::ptrdiff_t shift = std::max(centre - reach, 1 - std::ssize(m_other.second)); shift <= last;
                 ++shift)
                shifts.insert(shift);
        }
        std::optional<ShiftFit> found;
        for (const std::ptrdiff_t shift : shifts) {
            const ShiftFit fit = fitOf(shift);
            if (accepts(fit) && (!found || merit(fit) > merit(*found)))
                found = fit;
        }
        return found;
    }

private:
    /// Every iteration of a steady job fits alike. Its small irregularities, which all ranks share, tell them apart.
    static std::tuple<bool, Nanos, bool, std::ptrdiff_t, Nanos> merit(const ShiftFit& fit)
    {
        constexpr Nanos kFinestScatter = 5'000;
        // One or two pairs always lie close to their own median.
        const Nanos scatter = fit.timed > 2 ? std::max(fit.scatter, kFinestScatter) : INT64_MAX;
        return {fit.coversHalf, -scatter, fit.simultaneous, fit.pairs, -std::abs(fit.alignment.offset)};
    }

    [[nodiscard]] Nanos endOf(const RankCalls& calls, std::uint32_t row) const
    {
        const Collective& call = callOf(m_capture, {calls.first, row});
        return m_capture.ranks[calls.first].clockBase + (call.duration ? call.run.end : call.called);
    }

    [[nodiscard]] std::ptrdiff_t shiftByClocks() const
    {
        const auto endedBefore = [&](const RankCalls& calls, const RankCalls& first) {
            const Nanos time = endOf(first, first.second[0]);
            return std::ranges::count_if(calls.second, [&](std::uint32_t row) { return endOf(calls, row) < time; });
        };
        return endedBefore(m_reference, m_other) - endedBefore(m_other, m_reference);
    }

    [[nodiscard]] ShiftFit fitOf(std::ptrdiff_t shift) const
    {
        constexpr std::ptrdiff_t kMostSamples = 32;
        const std::ptrdiff_t first = std::max<std::ptrdiff_t>(0, -shift);
        const std::ptrdiff_t end = std::min(std::ssize(m_other.second), std::ssize(m_reference.second) - shift);
        ShiftFit fit{.alignment = {shift}, .pairs = end - first};
        fit.coversHalf = 2 * fit.pairs >= std::min(std::ssize(m_other.second), std::ssize(m_reference.second));

        std::vector<Nanos> gaps;
        std::vector<Nanos> allowances;
        const std::ptrdiff_t samples = std::min(fit.pairs, kMostSamples);
        for (std::ptrdiff_t sample = 0; sample < samples; ++sample) {
            // Neighbours are taken in twos, so that the samples cannot all fall on one call of each iteration.
            const std::ptrdiff_t place =
                first + std::min((sample - sample % 2) * fit.pairs / samples + sample % 2, fit.pairs - 1);
            const CallId a{m_reference.first, m_reference.second[place + shift]};
            const CallId b{m_other.first, m_other.second[place]};
            const Collective& callA = callOf(m_capture, a);
            const Collective& callB = callOf(m_capture, b);
            ++fit.sampled;
            if (!callsAgree(m_capture, a, b) || (callA.step && callB.step && callA.step != callB.step))
                ++fit.disagreeing;
            if (!callA.duration || !callB.duration)
                continue;
            gaps.push_back(endOf(m_other, b.index) - endOf(m_reference, a.index));
            allowances.push_back(allowanceOf(callA, callB));
        }
        fit.timed = gaps.size();
        fit.alignment.offset = medianOf(gaps);
        const auto mostEndTogether = [&](Nanos offset) {
            std::size_t together = 0;
            for (std::size_t i = 0; i < gaps.size(); ++i)
                together += std::abs(gaps[i] - offset) <= allowances[i] ? 1 : 0;
            return 4 * together >= 3 * gaps.size();
        };
        fit.simultaneous = mostEndTogether(0);
        fit.steady = fit.simultaneous || mostEndTogether(fit.alignment.offset);
        fit.scatter = deviationOf(std::move(gaps), fit.alignment.offset);
        return fit;
    }

    /// How far apart the ends of one collective can lie. The root of one may leave early, and Gloo's threads are late
    /// whenever they have no core.
    static Nanos allowanceOf(const Collective& a, const Collective& b)
    {
        const bool endsSharply = allMustEnter(a.kind) && a.work && a.work->onGpu;
        const Nanos lengthA = runTimeOf(a);
        const Nanos lengthB = runTimeOf(b);
        return kClockSlack + (endsSharply ? std::min(lengthA, lengthB) : std::max(lengthA, lengthB));
    }

    const Capture& m_capture;
    const RankCalls& m_reference;
    const RankCalls& m_other;
};

constexpr std::ptrdiff_t kNearShifts = 4;
constexpr std::ptrdiff_t kFarShifts = 512;

bool agreesAndIsSimultaneous(const ShiftFit& fit)
{
    return fit.disagreeing == 0 && fit.simultaneous && (fit.timed > 0 || fit.alignment.shift == 0);
}

std::optional<CallAlignment> alignmentOf(const std::optional<ShiftFit>& fit)
{
    return fit ? std::optional(fit->alignment) : std::nullopt;
}

} // namespace

std::optional<CallAlignment> alignKnownPeers(const Capture& capture, const RankCalls& reference, const RankCalls& other)
{
    constexpr Nanos kSharpEnds = 20'000;
    const ShiftSearch search(capture, reference, other);
    const bool oneClock = shareAClock(capture.ranks[reference.first], capture.ranks[other.first]);
    const std::optional<ShiftFit> near = search.best(kNearShifts, agreesAndIsSimultaneous);
    const std::ptrdiff_t enough = std::min({std::ssize(reference.second), std::ssize(other.second), std::ptrdiff_t{2}});
    if (near && near->pairs >= enough && (oneClock || (near->coversHalf && near->scatter <= kSharpEnds)))
        return near->alignment;
    // A disagreement is believed only if no pairing without one fits the times.
    if (!oneClock) {
        const auto agrees = [&](const ShiftFit& fit) {
            return fit.disagreeing == 0 && fit.steady && fit.pairs >= enough;
        };
        if (const std::optional<ShiftFit> far = search.best(kFarShifts, agrees))
            return far->alignment;
    }
    const auto mostlyAgrees = [&](const ShiftFit& fit) {
        return fit.simultaneous && fit.timed > 0 && fit.pairs >= enough
            && (2 * fit.disagreeing <= fit.sampled || (oneClock && fit.scatter <= kSharpEnds));
    };
    const std::optional<ShiftFit> faulty = search.best(kNearShifts, mostlyAgrees);
    return alignmentOf(faulty ? faulty : near);
}

std::optional<CallAlignment> alignSimultaneous(const Capture& capture, const RankCalls& reference,
                                               const RankCalls& other)
{
    // Two ranks of different groups can end one call together by chance, where a recording begins or ends.
    const auto fits = [](const ShiftFit& fit) {
        return agreesAndIsSimultaneous(fit) && (fit.coversHalf || fit.timed > 2);
    };
    return alignmentOf(ShiftSearch(capture, reference, other).best(kNearShifts, fits));
}

std::optional<CallAlignment> alignAcrossClocks(const Capture& capture, const RankCalls& reference,
                                               const RankCalls& other)
{
    if (shareAClock(capture.ranks[reference.first], capture.ranks[other.first]))
        return std::nullopt;
    const auto fits = [](const ShiftFit& fit) {
        return fit.disagreeing == 0 && fit.steady && fit.coversHalf && fit.timed > 2;
    };
    return alignmentOf(ShiftSearch(capture, reference, other).best(kFarShifts, fits));
}

} // namespace ringfire
