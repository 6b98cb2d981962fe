#include "core/runs/formats.h"
#include "core/runs/recording_file.h"
#include "tests/support/log_prefixes.h"
#include "tests/support/support.h"
#include "tests/support/synthetic_log.h"

using namespace ringfire;
using namespace ringfire::test;

class RunLogTest : public QObject {
    Q_OBJECT

    /// "8 10000 4", for the size, the time and the ranks of each row.
    static std::string rowsOf(const std::vector<RecordedRun>& runs)
    {
        std::string rows;
        for (const RecordedRun& run : runs) {
            for (const RecordedRow& row : run.rows)
                rows += fmt::format("{} {} {}\n", row.bytes, row.time->nanos, run.ranks.value_or(0));
        }
        return rows;
    }

private slots:
    void recordsAreFoundUnderAnyPrefix()
    {
        const std::string whole = allReduceLog(4, {{8, 10}, {1024, 20}, {2048, 30}});
        const std::string message = ":7:8 [0] NCCL INFO Connected all rings\n";
        std::string broken = replaceAll(whole, "256 float sum -1", "256 float sum -1gpu7" + message + "gpu9" + message);
        broken = replaceAll(broken, "512 float sum -1", "512 float sum -1[2026-02-03 04:05:06] gpu7" + message);
        for (const std::string_view prefix : kLogPrefixes) {
            for (const std::string& log : {whole, broken}) {
                const std::vector<RecordedRun> runs = readNcclTestsText(withPrefix(prefix, log), {}, Progress());
                QCOMPARE(std::string(prefix) + rowsOf(runs),
                         std::string(prefix) + "8 10000 4\n1024 20000 4\n2048 30000 4\n");
                QCOMPARE(runs[0].complete, true);
            }
        }
    }

    void theHeaderMayComeLate()
    {
        std::string log;
        for (int line = 0; line < 40'000; ++line)
            log += "gpu7:10:11 [0] NCCL INFO Channel 00/0 : 0[0] -> 1[1] via P2P/CUMEM\n";
        const Scratch folder;
        Progress progress;
        const Path path = folder.write("a.log", log + allReduceLog(2, {{8, 10}}));
        QCOMPARE(rowsOf(readRecording({path}, {}, progress).runs), "8 10000 2\n");
        VERIFY_CONTAINS(runShell(folder.path(), "cat a.log | cli runs -").out, "all_reduce on 2 ranks");
    }
};

RINGFIRE_TEST(RunLogTest);
#include "run_log_test.moc"
