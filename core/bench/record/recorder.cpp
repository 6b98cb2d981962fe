#include "core/bench/record/recorder.h"

#include "core/base/text.h"
#include "core/bench/runner.h"
#include "core/bench/signals.h"
#include "core/io/atomic_file.h"
#include "core/model/run_file.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <utility>

namespace ringfire::bench {
namespace {

bool hasAnyTime(const Run& run)
{
    return !run.overhead.empty()
        || std::ranges::any_of(run.rows, [](const RunRow& row) { return row.outOfPlace.nanos > 0; });
}

/// Anything there but a run that measured nothing.
bool isWorthSparing(const std::filesystem::path& path)
try {
    constexpr std::uintmax_t kLargestEmptyRun = 4 << 20;
    std::error_code absent;
    return is_regular_file(path, absent) && file_size(path) > 0
        && (file_size(path) > kLargestEmptyRun || hasAnyTime(readRunFile(path)));
} catch (const std::runtime_error&) {
    return true;
}

void notePlan(Run& run, const std::vector<Stage>& stages)
{
    const Plan& plan = run.plan;
    if (plan.concurrent > 1)
        run.notes.push_back(
            fmt::format("{} communicators run at once. Times and bandwidths are those of each.", plan.concurrent));
    if (plan.replays == 0 && plan.perGraph)
        run.notes.emplace_back("There are no graphs, so --per-graph has no effect.");
    if (plan.aggregation > 1)
        run.notes.emplace_back("Aggregated calls have no times of their own, so nothing is traced.");
    if (std::ranges::any_of(stages, &Stage::hasGroups))
        run.notes.emplace_back(
            "The time of a row with groups is the mean over them, and its bandwidth is that of one.");
    const auto isEmpty = [&](const PlanItem& item) {
        const Grouping* grouping = plan.groupingOf(item);
        const std::size_t ranks = grouping ? grouping->groups[0].size()
            : plan.split == Split::None    ? run.devices.size()
                                           : stages[0].groups->front().size();
        return item.kind != CollectiveKind::Barrier && item.countFor(static_cast<int>(ranks)) == 0;
    };
    if (const auto empty = std::ranges::count_if(plan.items, isEmpty))
        run.notes.push_back(fmt::format("Left out, as they round down to nothing: {}.",
                                        formatCount(static_cast<std::size_t>(empty), "size")));
}

} // namespace

Recorder::Recorder(const Plan& plan, Hub& hub, Options options)
    : m_hub(hub)
    , m_options(std::move(options))
    , m_run{plan, fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))),
            plan.device == DeviceKind::Cuda ? "nccl" : "gloo"}
    , m_rollCall(m_run)
    , m_book(
          m_run, [this](const std::string& text) { printOnceHeaded(text); }, m_options.averagesGraphs)
    , m_fates(static_cast<std::size_t>(m_run.ranks()))
    , m_lastHeard(m_fates.size())
    , m_sparesEarlierRun(isWorthSparing(m_options.output))
{
    m_run.ending = "the run is under way, or ringfire-bench was killed";
    save();
}

const Run& Recorder::record(const Attend& attend)
{
    // A rank that lives answers within a tenth of this, unless the machine is badly overloaded.
    constexpr Nanos kTimeToAnswer = 3'000'000'000;
    std::string stopReason;
    std::optional<Nanos> deadline;
    for (;;) {
        if (std::string reason = attend(m_fates); !deadline)
            stopReason = std::move(reason);
        const std::vector<Letter> letters = m_hub.receive();
        for (const Letter& letter : letters)
            read(letter);
        if (m_stages.empty() && !deadline && m_rollCall.isComplete() && m_rollCall.areAllFit())
            start();
        advance();
        // The letters of a process that has ended may still be on their way.
        const auto hasEnded = [&](const RankFate& fate) {
            return fate.ending || (!fate.exit.empty() && letters.empty());
        };
        if (std::ranges::all_of(m_fates, hasEnded) || (deadline && steadyNow() > *deadline))
            break;
        keepPulse();
        if (!deadline && (isInTrouble() || !stopReason.empty())) {
            m_hub.put(kAbortKey, {});
            const bool awaitsLatecomers = !m_rollCall.isComplete() && !m_rollCall.areAllFit();
            deadline = steadyNow() + (awaitsLatecomers ? kTimeForLatecomers : kTimeToAnswer);
            m_nextSave = 0;
        }
        // mpirun and srun kill every rank a second after they have signalled it, so be quick, and say what is known
        // as it comes.
        if (deadline && stopReason.empty() && !bench::stopReason().empty())
            deadline = std::min(*deadline, steadyNow() + kTimeToAnswer / 5);
        if (deadline)
            conclude(stopReason);
        if (deadline && m_changed && steadyNow() >= m_nextSave)
            save();
    }
    conclude(stopReason);
    if (m_isHeaded)
        m_options.print(runFooter(m_run, m_isFinished, m_book.averageBandwidth()));
    save();
    if (m_sparesEarlierRun)
        m_run.ending += fmt::format(". Nothing was measured, so {} is as it was", printable(m_options.output.string()));
    return m_run;
}

void Recorder::read(const Letter& letter)
try {
    const auto rank = static_cast<std::size_t>(letter.rank);
    const Fields& fields = letter.fields;
    m_lastHeard[rank] = steadyNow();
    if (fields.empty()) {
        if (!m_options.seesExits)
            m_fates[rank].exit = "went away without a word, and may have been killed";
    } else if (fields[0] == kHelloLetter) {
        m_rollCall.add(letter.rank, Hello::parse(fields));
    } else if (fields[0] == kDeviceLetter) {
        m_rollCall.addDescription(letter.rank, parseRun(fields.at(1), "its device"));
    } else if (fields[0] == kEndingLetter) {
        m_fates[rank].ending = RankEnding::parse(fields.at(1));
    } else if (fields[0] == kAliveLetter || !m_keeper
               || std::cmp_not_equal(numberInField(fields, 1), m_keeper->serial())) {
        return;
    } else if (fields[0] == kStepLetter) {
        m_keeper->addStep(letter.rank, numberInField(fields, 2), fields.at(3));
    } else if (fields[0] == kLeftLetter) {
        m_keeper->addLeaving(letter.rank, RankEnding::parse(fields.at(2)));
    }
} catch (const std::exception& error) {
    m_fault = fmt::format("{} sent what rank 0 cannot read: {}",
                          nameOfRank(letter.rank, m_run.devices[static_cast<std::size_t>(letter.rank)]), error.what());
}

void Recorder::start()
{
    Start start;
    try {
        start = m_rollCall.settle();
        if (const std::size_t dropped = dropWhatDoesNotFit(m_run.plan, start.largest))
            m_run.notes.push_back(fmt::format("Left out, as the GPUs have room for no more than {}: {}.",
                                              formatWeight(start.largest, Unit::Size), formatCount(dropped, "size")));
        m_stages = stagesOf(m_run.plan, start.hosts);
    } catch (const Error& error) {
        m_fault = error.what();
        return;
    }
    m_run.plannedRows =
        m_run.plan.overhead ? kOverheadCases.size() : m_stages.back().firstRow + m_stages.back().rows->size();
    notePlan(m_run, m_stages);
    start.firstAddress = m_hub.ownAddress();
    m_hub.put(kStartKey, start.write());
    beginStage(0);
    m_changed = true;
}

void Recorder::beginStage(std::size_t serial)
{
    const Stage& stage = m_stages[serial % m_stages.size()];
    m_book.beginStage(stage, serial < m_stages.size());
    m_keeper.emplace(stage, serial, m_hub, m_book, m_run);
}

void Recorder::advance()
{
    if (!m_keeper)
        return;
    if (const std::size_t before = m_book.rowsOfStageDone() + m_run.overhead.size(); m_keeper->completeStep()) {
        printOnceHeaded({});
        m_changed |= m_book.rowsOfStageDone() + m_run.overhead.size() > before;
        // While the ranks wait, so that no time suffers.
        if (m_changed && steadyNow() >= m_nextSave)
            save();
        m_keeper->release();
    }
    if (!m_keeper->complete())
        return;
    m_changed = true;
    const std::size_t next = m_keeper->serial() + 1;
    m_keeper.reset();
    m_isFinished = next == m_stages.size() * static_cast<std::size_t>(m_run.plan.cycles);
    if (m_isFinished)
        m_hub.put(beginKey(next), {});
    else
        beginStage(next);
}

/// A rank that waits for another group has no deadline, so one that has frozen must be noticed here.
void Recorder::keepPulse()
{
    constexpr Nanos kTimeBetweenPulses = 5'000'000'000;
    const Nanos now = steadyNow();
    if (now < m_nextPulse)
        return;
    m_nextPulse = now + kTimeBetweenPulses;
    m_hub.put(kPulseKey, std::to_string(now));
    const Nanos patience = static_cast<Nanos>(m_run.plan.timeoutSeconds * 1e9) + kTimeToSetUp;
    for (std::size_t rank = 0; rank < m_fates.size(); ++rank)
        m_hasSilentRank |= m_lastHeard[rank] > 0 && !m_fates[rank].ending && now - m_lastHeard[rank] > patience;
}

void Recorder::printOnceHeaded(const std::string& text)
{
    if (!std::exchange(m_isHeaded, true)) {
        m_rollCall.noteVersions();
        m_options.print(runHeader(m_run));
    }
    m_options.print(text);
}

bool Recorder::isInTrouble() const
{
    return !m_fault.empty() || m_hasSilentRank || std::ranges::any_of(m_fates, [](const RankFate& fate) {
        return fate.ending ? fate.ending->how != RankEnding::How::Done : !fate.exit.empty();
    });
}

void Recorder::conclude(const std::string& stopReason)
{
    for (std::size_t rank = 0; rank < m_fates.size(); ++rank)
        m_fates[rank].label = labelOfRank(static_cast<int>(rank), m_run.devices[rank]);
    auto verdict = diagnose(m_fates);
    if (!m_fault.empty())
        verdict = {Outcome::Failed, m_fault};
    if (!stopReason.empty() && !m_isFinished)
        verdict = {Outcome::Stopped, stopReason};
    if (verdict.first == Outcome::Done && !m_isFinished)
        verdict = {Outcome::Failed, "the ranks ended before the run did"};

    // A run without an end can only be stopped.
    const bool hasRunItsCourse =
        verdict.first == Outcome::Done || (verdict.first == Outcome::Stopped && m_run.plan.cycles == 0);
    const auto wrong = std::ranges::find_if(m_run.rows, hasWrongResults);
    if (hasRunItsCourse && wrong != m_run.rows.end())
        verdict = {Outcome::Wrong, "results were wrong, first in " + wrong->describe()};
    else if (hasRunItsCourse && !m_book.failures().empty())
        verdict = {Outcome::Failed, m_book.failures()};
    else if (verdict.first == Outcome::Done && isBelowLeastBandwidth(m_run.plan, m_book.averageBandwidth()))
        verdict = {Outcome::Failed,
                   fmt::format("the average bus bandwidth is below 90% of NCCL_TESTS_MIN_BW, {} GB/s",
                               *m_run.plan.leastBandwidth)};
    m_changed |= m_run.ending != verdict.second;
    std::tie(m_run.outcome, m_run.ending) = std::move(verdict);
}

void Recorder::save()
{
    const Nanos start = steadyNow();
    m_sparesEarlierRun = m_sparesEarlierRun && !hasAnyTime(m_run);
    if (!m_options.output.empty() && !m_sparesEarlierRun)
        writeFileAtomically(m_options.output, writeRun(m_run));
    // The file is written whole, so a large one is written less often.
    m_nextSave = steadyNow() + 10 * (steadyNow() - start);
    m_changed = false;
}

} // namespace ringfire::bench
