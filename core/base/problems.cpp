#include "core/base/problems.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <fmt/core.h>

namespace ringfire {
namespace {

struct Wording {
    std::string_view name;
    std::string_view explanation;
    bool damage = true;
};

Wording wording(ProblemKind kind)
{
    using enum ProblemKind;
    switch (kind) {
    case RefusedFile: return {"refused-file", "not opened"};
    case DamagedCompression:
        return {"damaged-compression", "the compressed data is damaged; what came before was read"};
    case Truncated: return {"truncated", "the file stops early; every complete event was kept"};
    case UnreadableEvent: return {"unreadable-event", "text that is not a valid event was skipped"};
    case RepairedString: return {"repaired-string", "a string that was not valid was repaired, and its event kept"};
    case BadTime: return {"bad-time", "an event with no usable time or duration was dropped"};
    case NegativeDuration: return {"negative-duration", "an event with a negative duration was dropped"};
    case UnmatchedBeginEnd: return {"unmatched-begin-end", "a begin or end event with no partner was dropped"};
    case UnreadableLine: return {"unreadable-line", "a line that does not end in a weight was skipped"};
    case RoundedWeight: return {"rounded-weight", "a weight with a fraction was rounded to a whole number"};
    case UnreadableRecord:
        return {"unreadable-record", "a memory record with no usable action, address or size was skipped"};
    case MissingFree:
        return {"missing-free", "an address was allocated again with no free between, which ended its first use"};
    case UnrecordedMemory:
        return {"unrecorded-memory", "some allocations were not recorded, so the true peak is higher"};
    case MismatchedRanks: return {"mismatched-ranks", "these ranks are summed, but may come from different recordings"};
    case UnaddressedMemory:
        return {"unaddressed-memory",
                "memory events were left out, because this old version of PyTorch records no addresses in them", false};
    case RepeatedRank: return {"repeated-rank", "a rank has several files, which open as separate captures", false};
    case MissingRanks: return {"missing-ranks", "totals cover only some of the job's ranks", false};
    case ClippedPythonFrame:
        return {"clipped-python-frame", "a Python frame that outlasts its caller was clipped to it", false};
    case BorrowedStacks:
        return {"borrowed-stacks", "kernels in CUDA graphs have stacks from a trace of the graph capture", false};
    case UnmatchedGraphs: return {"unmatched-graphs", "no kernel was matched with a captured CUDA graph", false};
    case MissingStepFrame: return {"missing-step-frame", "no frame has the name that was given for steps", false};
    case MissingParts: return {"missing-parts", "the pack lacks some of its parts"};
    case SkippedFile: break;
    }
    return {"skipped-file", "skipped", false};
}

} // namespace

std::string_view problemName(ProblemKind kind)
{
    return wording(kind).name;
}

bool isDamage(ProblemKind kind)
{
    return wording(kind).damage;
}

std::string Place::text() const
{
    return measure == Measure::Nowhere ? "" : fmt::format("{} {}", measure == Measure::Byte ? "byte" : "line", number);
}

std::string Problem::explanation() const
{
    return fmt::format("{}{}{}", wording(kind).explanation, example.empty() ? "" : ": ", printable(example));
}

std::string Problem::message() const
{
    const std::string place = first.text();
    return fmt::format("{}: {}{}{}{}", printable(file), place, place.empty() ? "" : ": ", explanation(),
                       count > 1 ? fmt::format(" (and {} more)", formatCount(static_cast<std::int64_t>(count - 1)))
                                 : "");
}

void ProblemLog::report(ProblemKind kind, Place place, std::string_view example, std::size_t count)
{
    constexpr std::size_t kExampleLength = 120;
    const auto [entry, added] = m_problems.try_emplace(kind, Problem{kind, {}, 0, place, {}});
    Problem& problem = entry->second;
    problem.count += count;
    if (added || place.number < problem.first.number) {
        problem.first = place;
        problem.example = elideMiddle(toUtf8(example), kExampleLength);
    }
}

void ProblemLog::append(const ProblemLog& later)
{
    for (const auto& [kind, problem] : later.m_problems)
        report(kind, problem.first, problem.example, problem.count);
}

std::vector<Problem> ProblemLog::list(const std::string& file) const
{
    std::vector<Problem> problems;
    for (const auto& entry : m_problems)
        problems.emplace_back(entry.second).file = file;
    return problems;
}

} // namespace ringfire
