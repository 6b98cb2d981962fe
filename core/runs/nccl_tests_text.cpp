#include "core/base/text.h"
#include "core/io/lines.h"
#include "core/runs/formats.h"
#include "core/runs/log_lines.h"
#include "core/runs/log_run.h"
#include "core/runs/run_traits.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <cmath>

namespace ringfire {
namespace {

constexpr std::size_t kLongestLogRow = 1000;

class LogReader {
public:
    explicit LogReader(const KindHints& hints)
        : m_hints(hints)
    {
    }

    void read(std::string_view line, std::uint64_t number)
    {
        m_line = number;
        std::string plain;
        if (hasDecoration(line))
            line = plain = withoutDecoration(line);
        if (hasInnerTag(line))
            line = plain = withoutInnerTags(line);
        const std::optional<NcclMessage> message = findNcclMessage(line);
        if (message)
            readMessage(message->text);
        const LogRecord record = m_records.find(line, message);
        if (record.type == LogRecord::Type::Row) {
            endRow();
            m_row = record.text;
            m_rowLine = m_line;
        } else if (record.type == LogRecord::Type::Comment) {
            endRow();
            readComment(std::string(record.text), logWordsOf(record.text));
        } else if (continuesRow(record.text)) {
            m_row += fmt::format(" {}", record.text);
        } else if (!message) {
            readOther(line);
        }
    }

    std::vector<RecordedRun> finish()
    {
        endRow();
        endRun();
        return finishLogRuns(std::move(m_runs), m_hints);
    }

private:
    /// NCCL's own lines can land in the middle of a row.
    [[nodiscard]] bool continuesRow(std::string_view text) const
    {
        return !m_row.empty() && m_row.size() < kLongestLogRow && isFigure(text.substr(0, text.find_first_of(" \t")))
            && lacksFigures();
    }

    void readMessage(std::string_view message)
    {
        static const RE2 kSetting(R"(^(NCCL_\w+) set by environment to (.*?)\.?$)", RE2::Latin1);
        const re2::StringPiece text(message.data(), message.size());
        if (std::string key, value; message.starts_with("NCCL_") && RE2::PartialMatch(text, kSetting, &key, &value))
            m_now.run.settings[key] = value;
        readOther(message);
    }

    void readOther(std::string_view line)
    {
        static const RE2 kVersion(R"(([NR])CCL version\s*:? (\d+\.\d+\.\d+))", RE2::Latin1);
        static const RE2 kFailure(R"((Test (?:\w+ failure|timeout|failure).*))", RE2::Latin1);
        const re2::StringPiece text(line.data(), line.size());
        std::string first;
        const bool hasVersion = contains(line, "CCL version") && RE2::PartialMatch(text, kVersion, &first, &m_version);
        if (contains(line, "rccl-tests") || (hasVersion && first == "R"))
            m_isRccl = true;
        if (!m_now.run.failed && contains(line, "Test ") && RE2::PartialMatch(text, kFailure, &first))
            fail(fmt::format("It failed at line {}: {}", m_line, elideMiddle(trimmed(first), 200)));
    }

    void fail(std::string why)
    {
        m_now.run.ending = std::move(why);
        m_now.run.failed = true;
    }

    void reach(LogStage stage)
    {
        const bool repeats = stage == LogStage::Devices || stage == LogStage::Rows;
        if (stage < m_now.stage || (stage == m_now.stage && !repeats)) {
            const LogRun last = m_now;
            endRun();
            // Ringfire prints a table for each collective, under one header.
            if (stage == LogStage::Titles && isFromOwnTable(last.run)) {
                m_now.run = last.run;
                m_now.run.rows.clear();
                m_now.devices = last.devices;
                m_runs.back().run.complete = true;
                m_runs.back().run.ending.clear();
                m_runs.back().run.failed = false;
            }
        }
        m_now.stage = stage;
    }

    void readComment(const std::string& line, const LogWords& words)
    {
        static const RE2 kLibrary(R"(ccl-library=(\d+))");
        static const RE2 kOwn(R"(^# ringfire-bench \S+ (\w+) on ([1-9]\d{0,5}) rank)");
        static const RE2 kOperation(R"(Collective test starting: (\S+))", RE2::Latin1);
        static const RE2 kGraph(R"(graph: (\d+))");
        static const RE2 kAggregation(R"(agg iters: (\d+))");
        static const RE2 kDevice(
            R"(^#?\s*Rank\s+(\d+)\s+(?:Group\s+(\d+)\s+)?(?:Pid\s+\d+\s+)?on\s+(\S+)\s+device\s+(\d+)\s*(?:\[([^\]]*)\])?\s*(.*))",
            RE2::Latin1);
        static const RE2 kSummary(R"(Out of bounds values\s*:\s*(\d+))");
        RecordedRun& run = m_now.run;
        std::array<std::string, 5> parts;
        int number = 0;
        if (contains(line, "ccl-tests version")) {
            reach(LogStage::Version);
            readOther(line);
            if (RE2::PartialMatch(line, kLibrary, &number))
                run.version = ncclVersionText(number);
        } else if (RE2::PartialMatch(line, kOwn, parts.data(), &number)) {
            reach(LogStage::Version);
            run.format = kOwnTextFormat;
            run.backend = parts[0];
            run.aggregation = 1;
            m_own = {.ranks = number};
            run.ranks = number;
        } else if (isFromOwnTable(run) && readOwnComment(line)) {
            return;
        } else if (RE2::PartialMatch(line, kOperation, parts.data())) {
            reach(LogStage::Operation);
            run.kindInFile = true;
            run.kind = collectiveSpelled(parts[0]);
            if (!run.kind)
                run.flaw = fmt::format("{} is not a collective that Ringfire compares", parts[0]);
        } else if (contains(line, "nThread") && contains(line, "minBytes")) {
            reach(LogStage::Settings);
            m_now.graph = RE2::PartialMatch(line, kGraph, &number) && number > 0;
            m_now.settingsLine = line;
            if (RE2::PartialMatch(line, kAggregation, &number) && number > 0)
                run.aggregation = number;
        } else if (RE2::PartialMatch(line, kDevice, &number, parts.data(), &parts[1], &parts[2], &parts[3],
                                     &parts[4])) {
            reach(LogStage::Devices);
            m_records.addHost(parts[1]);
            m_now.devices.try_emplace(
                number, ListedDevice{{number, parts[1], parseInteger<int>(parts[2]), parts[3]}, parts[0]});
            if (!contains(run.gpu, parts[4]))
                run.gpu += (run.gpu.empty() ? "" : ", ") + parts[4];
        } else if (contains(line, "in-place") || contains(line, "out-of-place")) {
            reach(LogStage::Titles);
            run.inPlace = !contains(line, "out-of-place");
            if (isFromOwnTable(run))
                startOwnTable();
            if (words.size() > 1 && collectiveNamed(words[1])) {
                run.kind = collectiveNamed(words[1]);
                run.kindInFile = true;
            }
        } else if (contains(line, "algbw") && contains(line, "busbw")) {
            reach(LogStage::Columns);
            m_now.columns.assign(words.begin(), words.end());
            if (m_now.has("cputime"))
                run.flaw = "its times are those of enqueueing (cputime)";
        } else if (RE2::PartialMatch(line, kSummary, parts.data()) && m_now.stage != LogStage::Nothing) {
            m_now.stage = LogStage::Summary;
            run.complete = true;
            ++m_now.summaries;
            if (contains(line, "FAILED"))
                fail(fmt::format("Its check failed, with {} values out of bounds", parts[0]));
        } else if (contains(line, "Avg bus bandwidth") && contains(line, "FAILED") && !run.failed) {
            fail(std::string(kBelowLeastBandwidth));
        } else {
            readOther(line);
        }
    }

    /// The lines that only ringfire-bench prints.
    bool readOwnComment(const std::string& line)
    {
        static const RE2 kAverage(R"(^# average: (\d)$)");
        static const RE2 kGroups(R"(^# In groups of ([1-9]\d{0,5})\b)");
        static const RE2 kForced(R"(^# Forced to (?:(LL|LL128|Simple)|(\w+)(?:/(\w+))?)$)");
        static const RE2 kAggregation(R"(^# agg iters: ([1-9]\d{0,8})$)");
        int number = 0;
        if (RE2::PartialMatch(line, kGroups, &number)) {
            m_own.groupSize = number;
        } else if (RE2::PartialMatch(line, kAggregation, &number)) {
            m_now.run.aggregation = number;
        } else if (RE2::PartialMatch(line, kAverage, &number)) {
            noteAverage(m_now.run, number);
        } else if (std::string alone;
                   RE2::PartialMatch(line, kForced, &alone, &m_own.tuning.algorithm, &m_own.tuning.protocol)) {
            m_own.tuning.protocol += alone;
        } else if (line.starts_with("# Failed on ")) {
            fail(fmt::format("It failed on {}", elideMiddle(textAfter(line, "# Failed on "), 200)));
        } else {
            return false;
        }
        return true;
    }

    void startOwnTable()
    {
        RecordedRun& run = m_now.run;
        run.ranks = m_own.groupSize.value_or(m_own.ranks);
        run.groupCount = m_own.groupSize ? std::nullopt : std::optional(1);
        for (const auto& [name, forced] :
             {std::pair("NCCL_ALGO", m_own.tuning.algorithm), {"NCCL_PROTO", m_own.tuning.protocol}}) {
            if (!forced.empty())
                run.settings[name] = forced;
            else if (m_own.wasForced)
                run.settings.erase(name);
        }
        m_own = {.ranks = m_own.ranks, .wasForced = m_own.tuning.isForced()};
    }

    [[nodiscard]] bool lacksFigures() const
    {
        const LogWords words = logWordsOf(m_row);
        const std::ptrdiff_t halves = m_now.columns.empty() ? 2 : std::ranges::count(m_now.columns, "algbw");
        return std::ranges::count_if(words, isFigure)
            < 2 + (m_now.has("root") ? 1 : 0) + halves * (m_now.has("i_min") ? 8 : 4);
    }

    void endRow()
    {
        if (m_row.empty())
            return;
        reach(LogStage::Rows);
        // The label of MPICH's launcher.
        static const RE2 kLabel(R"(\[\d+\] )", RE2::Latin1);
        if (contains(m_row, "] "))
            RE2::GlobalReplace(&m_row, kLabel, "");
        if (!addRow(logWordsOf(m_row))) {
            static const RE2 kComma(R"(\d,\d)");
            m_now.brokenLines.push_back(m_rowLine);
            m_now.hasCommas |= RE2::PartialMatch(m_row, kComma);
        }
        m_row.clear();
    }

    bool addRow(const LogWords& words)
    {
        // Taking labels out of a line can leave less than what made it look like a row.
        if (words.size() < 3 || !parseInteger<Bytes>(words[0]) || !parseInteger<Bytes>(words[1]))
            return false;
        RecordedRow row{*parseInteger<Bytes>(words[0]), benchmarkTypeName(words[2])};
        auto next = words.begin() + 3;
        if (next != words.end() && !isFigure(*next))
            row.reduction = *next++;
        LogWords figures(next, std::find_if_not(next, words.end(), isFigure));
        std::optional<int> root;
        if (!figures.empty()
            && (m_now.columns.empty() ? figures.size() % 4 == 1 || figures[0] == "-1" : m_now.has("root"))) {
            root = parseInteger<int>(figures[0]);
            figures.erase(figures.begin());
            if (!root)
                return false;
        }
        const std::size_t half = m_now.has("i_min") || (m_now.columns.empty() && figures.size() == 16) ? 8 : 4;
        const Bytes count = *parseInteger<Bytes>(words[1]);
        if (figures.size() < half || std::max(row.bytes, count) > kLargestRecordedSize)
            return false;
        // The first layout has its times in milliseconds. Without the titles, the bandwidth tells.
        const double printed = parseReal(figures[0]).value_or(0);
        const double bandwidth = parseReal(figures[1]).value_or(0);
        const bool inMillis = m_now.columns.empty()
            ? m_now.inMillis || (bandwidth > 0 && fitsBandwidth(row.bytes, printed * 1e6, bandwidth))
            : m_now.has("res");
        if (inMillis && !std::exchange(m_now.inMillis, true))
            rescaleToMillis();
        const auto nanosAt = [&](std::size_t at) {
            const double value = parseReal(figures[at]).value_or(-1) * (inMillis ? 1000 : 1);
            return value >= 0 && value < kLongestRecordedMicros ? value * 1000 : -1;
        };
        const double nanos = nanosAt(0);
        if (nanos < 0)
            return false;
        if (nanos > 0)
            row.time = half == 8 ? Timing::within(nanos, nanosAt(4), nanosAt(6)) : Timing{nanos};
        // The older `error` is a largest difference, and no count.
        double wrong = parseReal(figures[3]).value_or(-1);
        // A wrong result in place spoils the row as much.
        if (const double inPlace = figures.size() >= half + 4 ? parseReal(figures[half + 3]).value_or(0) : 0;
            inPlace > 0)
            wrong = std::max(wrong, 0.0) + inPlace;
        const bool counts = m_now.columns.empty() ? root && !row.reduction.empty() : m_now.has("#wrong");
        if (counts && wrong >= 0 && wrong < 9e18 && wrong == std::floor(wrong))
            row.wrong = static_cast<std::int64_t>(wrong);
        row.graph = m_now.has("launch") ? std::ranges::count(words, "graph") > 0 : m_now.graph;

        const std::optional<TableClues>& best = m_now.clues;
        if (row.bytes > 0 && nanos > 0
            && (!best || static_cast<double>(row.bytes) / nanos > static_cast<double>(best->bytes) / best->nanos)) {
            const double bus = parseReal(figures[2]).value_or(0);
            m_now.clues = {row.bytes,
                           count,
                           row.dtype,
                           nanos,
                           bus >= 0 ? bus : 0,
                           root >= 0,
                           !row.reduction.empty() && row.reduction != "none",
                           row.reduction.empty() && m_now.has("redop"),
                           !m_now.columns.empty() && !m_now.has("redop") && !m_now.has("op"),
                           figures[3] != "N/A",
                           figures.size() >= half + 4 ? std::optional(figures[half + 3] != "N/A") : std::nullopt};
        }
        m_now.isConsistent.push_back(nanos == 0 || fitsBandwidth(row.bytes, nanos, bandwidth));
        m_now.run.rows.push_back(std::move(row));
        return true;
    }

    static bool fitsBandwidth(Bytes bytes, double nanos, double printed)
    {
        const double expected = static_cast<double>(bytes) / nanos;
        return nanos > 0 && std::abs(expected - printed) <= 0.006 + expected / 10;
    }

    /// For the first rows of a bare table, whose bandwidths are too small to tell the unit.
    void rescaleToMillis()
    {
        for (RecordedRow& row : m_now.run.rows) {
            if (row.time)
                row.time = Timing{std::min(row.time->nanos, kLongestRecordedMicros) * 1000};
        }
        m_now.clues.reset();
    }

    void endRun()
    {
        LogRun done = std::exchange(m_now, {});
        RecordedRun& run = done.run;
        if (done.stage == LogStage::Nothing) {
            m_now.run.settings = run.settings;
            return;
        }
        if (m_isRccl)
            run.backend = "rccl";
        if (run.version.empty())
            run.version = m_version;
        m_runs.push_back(std::move(done));
    }

    KindHints m_hints;
    std::size_t m_line = 0;
    std::string m_row; ///< which later lines may continue
    std::size_t m_rowLine = 0;
    RecordFinder m_records;
    std::string m_version;
    bool m_isRccl = false;
    /// What ringfire-bench has said of its next table.
    struct {
        int ranks = 0;
        std::optional<int> groupSize;
        Tuning tuning;
        bool wasForced = false; ///< the last one
    } m_own;
    LogRun m_now;
    std::vector<LogRun> m_runs;
};

} // namespace

std::vector<RecordedRun> readNcclTestsText(std::string_view text, const KindHints& hints, const Progress& progress)
{
    LogReader reader(hints);
    forEachLine(text, [&](std::string_view line, std::uint64_t number) {
        progress.throwIfCancelled();
        reader.read(line, number);
    });
    return reader.finish();
}

std::vector<RecordedRun> readNcclTestsText(InputFile& input, const KindHints& hints)
{
    LogReader reader(hints);
    forEachLine(input, limits::kLogBytes, std::bind_front(&LogReader::read, &reader));
    return reader.finish();
}

} // namespace ringfire
