#pragma once

#include "core/bench/record/roll_call.h"
#include "core/bench/record/stage_keeper.h"

#include <filesystem>

namespace ringfire::bench {

/// After a rank has said that it cannot start, how long the others may take to come and say whether they can.
constexpr Nanos kTimeForLatecomers = 10'000'000'000;

/// Leads the ranks through the stages, prints what they measure, and keeps the run file up to date. It runs in the
/// launcher or, if someone else started the ranks, beside rank 0.
class Recorder {
public:
    struct Options {
        std::filesystem::path output;
        std::function<void(const std::string&)> print;
        bool averagesGraphs = false; ///< as for a RunBook
        bool seesExits = false; ///< whoever attends knows how a process ended, so a closed connection is no news
    };

    /// Writes the file at once, but an earlier run there stays until this one has a
    /// time.
    Recorder(const Plan& plan, Hub& hub, Options options);

    /// Called many times a second. It notes in `fates` the ranks whose process has ended, and returns why
    /// the run should stop, if it should.
    using Attend = std::function<std::string(std::vector<RankFate>& fates)>;

    /// Returns when every rank has had its last word, or a while after one has failed.
    const Run& record(const Attend& attend);

private:
    void read(const Letter& letter);
    void start();
    void beginStage(std::size_t serial);
    void advance();
    void keepPulse();
    void printOnceHeaded(const std::string& text);
    [[nodiscard]] bool isInTrouble() const;
    void conclude(const std::string& stopReason);
    void save();

    Hub& m_hub;
    Options m_options;
    Run m_run;
    RollCall m_rollCall;
    RunBook m_book;
    std::vector<RankFate> m_fates;
    std::vector<Nanos> m_lastHeard;
    std::vector<Stage> m_stages;
    std::optional<StageKeeper> m_keeper;
    std::string m_fault; ///< one that the recorder has found itself
    bool m_hasSilentRank = false;
    bool m_isFinished = false;
    bool m_isHeaded = false;
    bool m_sparesEarlierRun = false;
    bool m_changed = false;
    Nanos m_nextSave = 0;
    Nanos m_nextPulse = 0;
};

} // namespace ringfire::bench
