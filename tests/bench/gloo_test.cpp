#include "core/base/text.h"
#include "core/bench/meet/socket_rendezvous.h"
#include "core/bench/this_host.h"
#include "tests/bench/bench_process.h"

#include <QStandardPaths>
#include <sys/resource.h>

#include <csignal>

using namespace ringfire;
using namespace ringfire::bench;
using namespace ringfire::test;

/// Real processes, which talk over loopback.
class GlooTest : public QObject {
    Q_OBJECT

    /// Its first row comes soon, and its last would take hours.
    static constexpr const char* kEndless = "--device cpu -b 4 -e 64M -f 2 -n 100 -d all --op all";

    static QStringList mpirun(int ranks)
    {
        return {"mpirun.openmpi",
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

    /// On one host, where they meet at a local socket.
    static QStringList rankOfTwo(int rank, const QString& job)
    {
        const QString number = QString::number(rank);
        return {"RANK=" + number, "LOCAL_RANK=" + number, "WORLD_SIZE=2", "LOCAL_WORLD_SIZE=2", "MASTER_PORT=" + job};
    }

    static bool allGone(const std::vector<int>& pids)
    {
        return QTest::qWaitFor([&] { return std::ranges::none_of(pids, isAlive); }, 30'000);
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
        VERIFY_CONTAINS(bench.err, fmt::format("ringfire-bench: rank 1 ({}) died of signal 9", thisHost().name));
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
        VERIFY_CONTAINS(bench.run().ending, fmt::format("rank 2 ({}) did not answer", thisHost().name));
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
                 {"-g 8 --ranks 2", 2, "give 8 ranks"},
                 {"-z 1", 2, "-z or --blocking 1 of nccl-tests cannot be honoured"},
                 {"-J out.json", 2, "-J or --output_file"},
                 {"-o mulsum", 2, "-o has \"mulsum\""},
                 {"-d f8e4m3", 2, "-d has \"f8e4m3\""},
                 {"--split rails", 2, "must be node, rail"},
                 {"--device cpu --split rail", 1, "needs several hosts"},
                 {"--device cpu --op reduce -r 2", 1, "the root is 2"},
                 {"--device cpu --algo Ring", 1, "needs a GPU"},
                 {"-n 0", 2, "iterations is 0"}}) {
            BenchProcess bench(arguments, {}, {"CUDA_VISIBLE_DEVICES="});
            QCOMPARE(bench.finish(), status);
            VERIFY_CONTAINS(bench.err, cause);
        }
    }

    void ranksOfMpirunMeetAndOneThatIsKilledIsNamed()
    {
        if (QStandardPaths::findExecutable("mpirun.openmpi").isEmpty())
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
        VERIFY_CONTAINS(doomed.run().ending, fmt::format("rank 2 ({}) went away", thisHost().name));
    }

    void ranksOfTorchrunAndSlurmThatDisagreeAreRefused()
    {
        const Scratch shared;
        for (const char* name : {"open", "hello.1", "welcome.1"})
            shared.write(fmt::format("meet/ringfire-{}.{}", Ticket{"", 2}.digest(), name), "left by an earlier run");
        const QString common = "--device cpu -e 1K --meet " + QString::fromStdString(shared.path("meet"));
        BenchProcess first(common, {}, {"RANK=0", "WORLD_SIZE=2", "LOCAL_RANK=0"});
        BenchProcess second(common + " -n 7", {}, {"SLURM_PROCID=1", "SLURM_STEP_NUM_TASKS=2", "SLURM_LOCALID=1"});
        QCOMPARE(first.finish(), 1);
        QCOMPARE(second.finish(), 1);
        VERIFY_CONTAINS(first.err, ") failed: its options");
        QVERIFY(is_directory(shared.path("meet")) && is_empty(shared.path("meet")));
    }

    void twoJobsMeetInOneFolderWithoutJoining()
    {
        const Scratch shared;
        const QString common = "--device cpu -e 2K --meet " + QString::fromStdString(shared.path());
        BenchProcess first(common + " -n 2", {}, rankOfTwo(0, "100"));
        BenchProcess otherSecond(common + " -n 3", {}, rankOfTwo(1, "200"));
        BenchProcess otherFirst(common + " -n 3", {}, rankOfTwo(0, "200"));
        BenchProcess second(common + " -n 2", {}, rankOfTwo(1, "100"));
        for (BenchProcess* rank : {&first, &second, &otherFirst, &otherSecond})
            QVERIFY2(rank->finish() == 0, rank->err.c_str());
        QCOMPARE(faultsOf(first.run()) + faultsOf(otherFirst.run()), ""s);
        QVERIFY(is_empty(shared.path()));
    }

    void aRankWithoutItsGpuIsNamedAndTheLastRunIsKept()
    {
        BenchProcess good("--device cpu -e 1K -n 1");
        QCOMPARE(good.finish(), 0);
        const Scratch scratch;
        const Path kept = scratch.write("run.json", writeRun(good.run()));
        const QString job = QString::fromStdString(randomName());
        QProcess first;
        first.start("env",
                    rankOfTwo(0, job) + QStringList{BenchProcess::program(), "--device", "cpu", "-o", kept.c_str()});
        BenchProcess second("-n 20", {}, rankOfTwo(1, job) + QStringList{"CUDA_VISIBLE_DEVICES="});
        QCOMPARE(second.finish(), 1);
        QVERIFY(first.state() == QProcess::NotRunning || first.waitForFinished(120'000));
        QCOMPARE(first.exitCode(), 1);
        const std::string complaint = first.readAllStandardError().toStdString();
        VERIFY_CONTAINS(complaint, fmt::format("rank 1 ({}) cannot start: nccl cannot run", thisHost().name));
        VERIFY_CONTAINS(complaint, "run.json is as it was");
        QVERIFY(readRunFile(kept) == good.run());
    }

    void aPathThatRankZeroCannotWriteEndsEveryRank()
    {
        const QString job = QString::fromStdString(randomName());
        const Scratch scratch;
        QProcess first;
        first.start(
            "env",
            rankOfTwo(0, job)
                + QStringList{BenchProcess::program(), "--device", "cpu", "-o", scratch.path("no/run.json").c_str()});
        BenchProcess second("--device cpu", {}, rankOfTwo(1, job));
        QCOMPARE(second.finish(), 1);
        QCOMPARE(second.err, ""s);
        QVERIFY(first.state() == QProcess::NotRunning || first.waitForFinished(120'000));
        VERIFY_CONTAINS(first.readAllStandardError().toStdString(), "no/run.json");
    }

    void ranksEndWhenSomeoneElsesLauncherIsKilled()
    {
        const QString ranks =
            "for r in 0 1; do RANK=$r LOCAL_RANK=$r WORLD_SIZE=2 LOCAL_WORLD_SIZE=2 TORCHELASTIC_RUN_ID="
            + QString::fromStdString(randomName()) + " $0 $@ & done; wait";
        BenchProcess bench(kEndless, {"sh", "-c", ranks});
        bench.awaitRow();
        const std::vector<int> pids = bench.rankPids();
        kill(bench.pid(), SIGKILL);
        QVERIFY(pids.size() == 2 && allGone(pids));
        VERIFY_CONTAINS(bench.run().ending, "its launcher is gone");
    }

    void everyReductionAndRootIsRight()
    {
        BenchProcess reductions("--device cpu -g 3 --op all_reduce,reduce_scatter -o all -d all -b 2K -e 2K -n 1 -w 0");
        QVERIFY2(reductions.finish() == 0, reductions.err.c_str());
        QCOMPARE(faultsOf(reductions.run()), ""s);
        QCOMPARE(reductions.run().rows.size(), std::size_t{100});
        BenchProcess roots("--device cpu --ranks 3 --op broadcast,reduce,gather,scatter -r all -o avg -e 1K -n 1");
        QVERIFY2(roots.finish() == 0, roots.err.c_str());
        QCOMPARE(faultsOf(roots.run()), ""s);
        QCOMPARE(roots.run().rows.at(11).root, 2);
    }

    void aCommandOfNcclTestsWorksAsItIs()
    {
        BenchProcess bench("--device cpu -b 8 -e 2K -i 1K --ranks 4 -c 0 -T 0 -a 3 -N 2 -n 2 -z 0 -p 1 -o sum", {},
                           {"NCCL_TESTS_SPLIT_MASK=0x1", "NCCL_TESTS_MIN_BW=0"});
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        const Run run = bench.run();
        QVERIFY(run.rows.size() == 2 && run.rows[1].bytes == 1032 && !run.rows[1].outOfPlace.wrong);
        QCOMPARE(groupsOf(run.rows[1]), "0+2 1+3"s);
        const auto& times = run.rows[1].outOfPlace.rankNanos;
        QCOMPARE(run.rows[1].groups[0].nanos, std::max(times[0], times[2]));
        QCOMPARE(QString::fromStdString(bench.out).count(" 1032 "), 2);

        // In nccl-tests these ranks are one process, which no mask parts. Of the three sizes, two round to nothing.
        BenchProcess whole("--device cpu --op all_gather -b 16 -e 64 -g 2 -t 2 -n 2", {},
                           {"NCCL_TESTS_SPLIT_MASK=0x3"});
        QVERIFY2(whole.finish() == 0, whole.err.c_str());
        QCOMPARE(whole.run().rows.size(), 1U);
        const RunRow only = whole.run().rows[0];
        QVERIFY(only.groups.empty());
        const double sum = *only.busBandwidth(only.outOfPlace.nanos, 4) + *only.busBandwidth(only.inPlace->nanos, 4);
        const double printed = std::stod(std::string(textAfter(whole.out, "# Avg bus bandwidth    : ")));
        QVERIFY(std::abs(printed / (sum / 6) - 1) < 1e-3);

        BenchProcess slow("--device cpu -b 1K -e 1K -n 2", {}, {"NCCL_TESTS_MIN_BW=1000"});
        QCOMPARE(slow.finish(), 1);
        const RunRow row = slow.run().rows.at(0);
        const double mean = (*row.busBandwidth(row.outOfPlace.nanos, 2) + *row.busBandwidth(row.inPlace->nanos, 2)) / 2;
        VERIFY_CONTAINS(slow.out, fmt::format("# Avg bus bandwidth    : {:g} FAILED\n", mean));
    }

    void aJobIsReplayedOnItsOwnGroups()
    {
        const Scratch scratch;
        for (int rank = 0; rank < 4; ++rank) {
            Json trace{{"distributedInfo", {{"backend", "gloo"}, {"rank", rank}, {"world_size", 4}}}};
            const auto addCall = [&](const std::string& name, const char* description, const Json& ranks,
                                     int elements) {
                const Json args{{"Collective name", "allreduce"},
                                {"dtype", "Float"},
                                {"In msg nelems", elements},
                                {"Out msg nelems", elements},
                                {"Group size", ranks.size()},
                                {"Process Group Name", name},
                                {"Process Group Description", description},
                                {"Process Group Ranks", ranks.dump()}};
                trace["traceEvents"].push_back({{"ph", "X"},
                                                {"cat", "cpu_op"},
                                                {"name", "record_param_comms"},
                                                {"pid", 1},
                                                {"tid", 1},
                                                {"ts", elements},
                                                {"dur", 50},
                                                {"args", args}});
            };
            addCall("0", "default_pg", {0, 1, 2, 3}, 100);
            addCall(std::to_string(1 + rank / 2), "mesh_tp", {rank / 2 * 2, rank / 2 * 2 + 1}, 200);
            addCall(std::to_string(3 + rank % 2), "mesh_dp", {rank % 2, rank % 2 + 2}, 300);
            scratch.write(fmt::format("job/rank{}.json", rank), trace.dump());
        }
        const CliResult planned = runCli({"plan", scratch.path("job"), "-o", scratch.path("plan.json")});
        VERIFY_CONTAINS(planned.out + planned.err, "mesh_tp: 2 groups of 2 ranks");
        BenchProcess bench("--device cpu -n 2 --plan " + QString::fromStdString(scratch.path("plan.json")));
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        const Run run = bench.run();
        QCOMPARE(faultsOf(run), ""s);
        std::map<Bytes, std::string> groups;
        for (const RunRow& row : run.rows)
            groups[row.bytes] = groupsOf(row);
        QVERIFY(groups == (std::map<Bytes, std::string>{{400, ""}, {800, "0+1 2+3"}, {1200, "0+2 1+3"}}));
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
