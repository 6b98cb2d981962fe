#include "core/base/text.h"
#include "tests/bench/bench_process.h"

#include <QStandardPaths>
#include <sys/resource.h>

#include <csignal>

using namespace ringfire;
using namespace ringfire::test;

/// Real processes, which talk over loopback.
class GlooTest : public QObject {
    Q_OBJECT

    /// Its first row comes soon, and its last would take hours.
    static constexpr const char* kEndless = "--device cpu -b 4 -e 64M -f 2 -n 100 -d all --op all";

    static QStringList mpirun(int ranks)
    {
        return {"mpirun",
                "--allow-run-as-root",
                "--oversubscribe",
                "--bind-to",
                "none",
                "--mca",
                "oob_tcp_if_include",
                "lo",
                "--mca",
                "plm",
                "isolated",
                "-np",
                QString::number(ranks)};
    }

    static bool allGone(const std::vector<int>& pids)
    {
        return QTest::qWaitFor([&] { return std::ranges::none_of(pids, isAlive); }, 10'000);
    }

private slots:
    void initTestCase()
    {
        BenchProcess probe("--probe");
        if (probe.finish() == 0 && contains(probe.out, "lacks Gloo"))
            QSKIP("This build lacks Gloo");
    }

    void everyKindIsRightOnOneToFourRanks()
    {
        for (int ranks = 1; ranks <= 4; ++ranks) {
            BenchProcess bench(QString("--device cpu --ranks %1 --op all -b 100 -e 100K -f 1000 -n 2 -w 1").arg(ranks));
            QVERIFY2(bench.finish() == 0, bench.err.c_str());
            QCOMPARE(faultsOf(bench.run()), ""s);
            QCOMPARE(bench.run().rows.size(), std::size_t{19});
            QCOMPARE(bench.leftovers(), 0);
        }
    }

    void everyTypeSumsOnSeveralCommunicatorsAtOnce()
    {
        BenchProcess bench("--device cpu --ranks 3 --op all_reduce,reduce_scatter -d all -b 20K -e 20K -w 0 -G 2 "
                           "--per-graph 2 --concurrent 2",
                           {}, {"NCCL_ALGO=Ring", "API_TOKEN=secret"});
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        QCOMPARE(faultsOf(bench.run()), ""s);
        VERIFY_CONTAINS(bench.out, "Gloo has no graphs");
        QCOMPARE(bench.run().settings.at("NCCL_ALGO"), "Ring"s);
        QVERIFY(!contains(writeRun(bench.run()), "secret"));
    }

    void aPlanFileRunsAndFlagsOverrideIt()
    {
        const Scratch scratch;
        const Path plan =
            scratch.write("plan.json", R"({"ringfire_plan": 1, "device": "cpu", "ranks": 3, "iterations": 2,
            "items": [{"kind": "all_gather", "bytes": 1000, "dtype": "half"}]})");
        BenchProcess bench("--ranks 2 --plan " + QString::fromStdString(plan));
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        QCOMPARE(bench.run().ranks(), 2);
        QCOMPARE(bench.run().rows.at(0).perReplay, 2);
        QCOMPARE(bench.run().rows.at(0).bytes, 992);
    }

    void aKilledRankIsNamedAndTheRowsAreKept()
    {
        BenchProcess bench(kEndless + QString(" --ranks 3"));
        bench.awaitRow();
        const std::vector<int> pids = bench.rankPids();
        kill(pids.at(1), SIGKILL);
        QCOMPARE(bench.finish(), 1);
        VERIFY_CONTAINS(bench.err, "ringfire-bench: rank 1 died of signal 9");
        QVERIFY(!contains(bench.out, "0 OK"));
        QVERIFY(bench.run().outcome == Outcome::Failed && !bench.run().rows.empty());
        QVERIFY(std::ranges::none_of(pids, isAlive));
    }

    void aStalledRankIsNamedWithTheCollectiveThatWaitsForIt()
    {
        BenchProcess bench(kEndless + QString(" --ranks 3 --timeout 4"));
        bench.awaitRow();
        const std::vector<int> pids = bench.rankPids();
        kill(pids.at(2), SIGSTOP);
        QCOMPARE(bench.finish(), 1);
        VERIFY_CONTAINS(bench.run().ending, "rank 2 did not answer");
        VERIFY_CONTAINS(bench.run().ending, "all_reduce of");
        QVERIFY(std::ranges::none_of(pids, isAlive));
    }

    void ctrlCKeepsTheRowsAndLeavesNothing()
    {
        BenchProcess bench(kEndless);
        bench.awaitRow();
        const std::vector<int> pids = bench.rankPids();
        kill(bench.pid(), SIGINT);
        QCOMPARE(bench.finish(), 1);
        QCOMPARE(bench.run().ending, "stopped by Ctrl+C"s);
        QVERIFY(bench.run().outcome == Outcome::Stopped && !bench.run().rows.empty());
        QVERIFY(pids.size() == 2 && std::ranges::none_of(pids, isAlive));
        QCOMPARE(bench.leftovers(), 0);
    }

    void aFullDiskKeepsTheRowsThatWereSaved()
    {
        BenchProcess bench(kEndless);
        bench.awaitRow();
        const std::vector<int> pids = bench.rankPids();
        const rlimit noRoom{};
        QCOMPARE(prlimit(bench.pid(), RLIMIT_FSIZE, &noRoom, nullptr), 0);
        QCOMPARE(bench.finish(), 1);
        VERIFY_CONTAINS(bench.err, "run.json: cannot be written");
        QVERIFY(bench.run().outcome == Outcome::Unfinished && !bench.run().rows.empty());
        QVERIFY(pids.size() == 2 && allGone(pids));
        QCOMPARE(bench.leftovers(), 0);
    }

    void ranksDieWithTheirLauncher()
    {
        BenchProcess bench(kEndless);
        bench.awaitRow();
        const std::vector<int> pids = bench.rankPids();
        kill(bench.pid(), SIGKILL);
        QVERIFY(pids.size() == 2 && allGone(pids));
        QVERIFY(bench.run().outcome == Outcome::Unfinished && !bench.run().rows.empty());
    }

    void whatCannotRunIsRefused()
    {
        for (const auto& [arguments, status, cause] : std::vector<std::tuple<const char*, int, const char*>>{
                 {"--device cuda", 1, "nccl cannot run"},
                 {"--device cpu --overhead", 1, "needs a GPU"},
                 {"--device cpu -b 1T", 1, "does not fit"},
                 {"--device cpu --op all_gather -b 8 -e 8", 1, "rounds down to nothing"},
                 {"--op allreduce", 2, "takes all_reduce,"},
                 {"-b 2M -e 1M", 2, "from 2M to 1M"},
                 {"-g 8", 2, "Use --ranks 8"},
                 {"-n 0", 2, "iterations is 0"}}) {
            BenchProcess bench(arguments, {}, {"CUDA_VISIBLE_DEVICES="});
            QCOMPARE(bench.finish(), status);
            VERIFY_CONTAINS(bench.err, cause);
        }
    }

    void ranksOfMpirunMeetInAFolder()
    {
        if (QStandardPaths::findExecutable("mpirun").isEmpty())
            QSKIP("Open MPI is not installed");
        BenchProcess bench("--device cpu --op all_reduce,scatter -b 1K -e 4K -n 2", mpirun(3));
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        QCOMPARE(faultsOf(bench.run()), ""s);
        QCOMPARE(bench.run().ranks(), 3);

        BenchProcess doomed(kEndless, mpirun(3));
        doomed.awaitRow();
        const std::vector<int> pids = doomed.rankPids();
        kill(pids.at(2), SIGKILL);
        QVERIFY(doomed.finish() != 0 && allGone(pids));
        VERIFY_CONTAINS(doomed.run().ending, "2 did not answer");
    }

    void ranksOfTorchrunAndSlurmThatDisagreeAreRefused()
    {
        const Scratch shared;
        shared.write("meet/ringfire-hello.1", "left by an earlier run");
        shared.write("meet/ringfire-welcome.1", "left by an earlier run, with its folder");
        const QString common = "--device cpu -e 1K --meet " + QString::fromStdString(shared.path("meet"));
        BenchProcess first(common, {}, {"RANK=0", "WORLD_SIZE=2", "LOCAL_RANK=0"});
        BenchProcess second(common + " -n 7", {}, {"SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2", "SLURM_LOCALID=1"});
        QCOMPARE(first.finish(), 1);
        QCOMPARE(second.finish(), 1);
        VERIFY_CONTAINS(first.err, "rank 1 failed: its options");
        QVERIFY(is_directory(shared.path("meet")) && is_empty(shared.path("meet")));
    }

    void aRankSpeaksForItselfWhenRankZeroDies()
    {
        const Scratch shared;
        const QString common = kEndless + QString(" --timeout 5 --meet ") + QString::fromStdString(shared.path());
        const BenchProcess first(common, {}, {"RANK=0", "WORLD_SIZE=2", "LOCAL_RANK=0"});
        BenchProcess second(common, {}, {"RANK=1", "WORLD_SIZE=2", "LOCAL_RANK=1"});
        first.awaitRow();
        kill(first.pid(), SIGKILL);
        QCOMPARE(second.finish(), 1);
        VERIFY_CONTAINS(second.err, "rank 0 does not answer");
    }

    void nohupOutlivesItsTerminal()
    {
        BenchProcess bench("--device cpu -e 64K -n 2", {"nohup"});
        bench.awaitRow();
        kill(bench.pid(), SIGHUP);
        QCOMPARE(bench.finish(), 0);
    }
};

RINGFIRE_TEST(GlooTest);
#include "gloo_test.moc"
#include <sys/resource.h>
