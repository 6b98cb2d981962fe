#include "core/base/text.h"
#include "tests/bench/bench_process.h"

#include <csignal>

using namespace ringfire;
using namespace ringfire::test;

/// The real CUDA and NCCL. Ranks share GPUs, so that one is enough.
class GpuTest : public QObject {
    Q_OBJECT

    static constexpr const char* kEndless =
        "--device cuda --ranks 2 --share-gpus -b 4 -e 64M -n 10 -G 5 -d all --op all";

private slots:
    void initTestCase()
    {
        BenchProcess probe("--probe --json");
        QCOMPARE(probe.finish(), 0);
        if (const Json fault = Json::parse(probe.out)["backends"][0].at("fault"); !fault.is_null())
            QSKIP(("No GPU: " + fault.get<std::string>()).c_str());
    }

    void everyKindIsRightEagerlyAndInAGraph()
    {
        for (int ranks = 1; ranks <= 3; ++ranks) {
            BenchProcess bench(
                QString("--device cuda --ranks %1 --share-gpus --op all -b 100 -e 1M -f 10000 -n 3 -w 1 -G 2")
                    .arg(ranks));
            QVERIFY2(bench.finish() == 0, bench.err.c_str());
            QCOMPARE(faultsOf(bench.run()), ""s);
            QCOMPARE(std::ranges::count(bench.run().rows, true, &RunRow::captured), 19);
            QVERIFY(bench.run().devices[0].timerStep > 0);
        }
    }

    void everyTypeSumsOnTwoCommunicatorsAtOnce()
    {
        BenchProcess bench("--device cuda --ranks 2 --share-gpus -d all -b 64K -e 64K -n 3 -w 1 -G 2 --concurrent 2");
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        QCOMPARE(faultsOf(bench.run()), ""s);
    }

    void communicatorsMayBeMadeNonBlocking()
    {
        BenchProcess bench("--device cuda --ranks 2 --share-gpus --op all_reduce,alltoall -b 64K -e 64K -n 3 -G 2", {},
                           {"NCCL_COMM_BLOCKING=0"});
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        QCOMPARE(faultsOf(bench.run()), ""s);
    }

    void moreStampsThanTheRingHoldsAreAllRead()
    {
        BenchProcess bench("--device cuda --ranks 1 -b 32M -e 32M -G 1000 --per-graph 100");
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        QCOMPARE(faultsOf(bench.run()), ""s);
    }

    void aRankThatDiesOrStallsIsNamed()
    {
        for (const auto& [signal, cause] : {std::pair(SIGKILL, ", GPU 0 at "), {SIGSTOP, ") did not answer"}}) {
            BenchProcess bench(kEndless + QString(" --timeout 8"));
            bench.awaitRow();
            const std::vector<int> pids = bench.rankPids();
            kill(pids.at(1), signal);
            QCOMPARE(bench.finish(), 1);
            VERIFY_CONTAINS(bench.run().ending, cause);
            QVERIFY(bench.run().ending.starts_with("rank 1 ("));
            QVERIFY(std::ranges::none_of(pids, isAlive));
        }
    }

    void everyReductionAndRootIsRight()
    {
        for (const char* what : {"--op all_reduce -o all -d all", "--op all -r 2 -o max"}) {
            BenchProcess bench(QString("--device cuda --ranks 3 --share-gpus -b 64K -e 64K -n 1 -w 1 -G 0 ") + what);
            QVERIFY2(bench.finish() == 0, (bench.out + bench.err).c_str());
            QCOMPARE(faultsOf(bench.run()), ""s);
        }
    }

    void buffersComeFromEitherAllocatorAndCallsMayBeAggregated()
    {
        for (const char* how : {"--alloc cuda -m 3", "--alloc nccl -R 1", "-R 2"}) {
            BenchProcess bench(
                QString("--device cuda --ranks 2 --share-gpus --op all_reduce,alltoall -b 1M -e 1M -n 2 -G 2 ") + how);
            QVERIFY2(bench.finish() == 0, bench.err.c_str());
            QCOMPARE(faultsOf(bench.run()), ""s);
        }
    }

    void allPairsAreMeasuredInRounds()
    {
        BenchProcess bench("--device cuda --ranks 4 --share-gpus --split pairs -b 64K -e 64K -n 2 -G 2");
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        QCOMPARE(faultsOf(bench.run()), ""s);
        QCOMPARE(groupsOf(bench.run().rows.at(1)), "0+3 1+2 0+1 2+3 0+2 1+3"s);
    }

    void whatNcclRefusesIsRecordedAndTheSweepGoesOn()
    {
        BenchProcess bench(
            "--device cuda --ranks 2 --share-gpus --op all_reduce,all_gather --algo Tree,Ring --proto LL,Simple "
            "-b 64K -e 64K -n 2 -G 1");
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        const Run run = bench.run();
        QCOMPARE(faultsOf(run), ""s);
        QCOMPARE(run.refused.size(), std::size_t{4});
        for (const RefusedRow& row : run.refused)
            QVERIFY(row.kind == CollectiveKind::AllGather && row.tuning.algorithm == "Tree");
    }

    void aSlowRowGetsFewerReplays()
    {
        BenchProcess bench("--device cuda --ranks 1 -b 4G -e 4G --row-time 0.01");
        QVERIFY2(bench.finish() == 0, bench.err.c_str());
        QCOMPARE(faultsOf(bench.run()), ""s);
        QCOMPARE(bench.run().rows.at(1).replays, 1);
    }

    void whatDoesNotFitIsRefused()
    {
        BenchProcess large("--device cuda --ranks 1 -b 1T");
        QCOMPARE(large.finish(), 1);
        VERIFY_CONTAINS(large.err, ") failed: the largest size does not fit");
        BenchProcess many("--device cuda --ranks 200");
        QCOMPARE(many.finish(), 1);
        VERIFY_CONTAINS(many.err, "200 ranks need a GPU each");
    }
};

RINGFIRE_TEST(GpuTest);
#include "gpu_test.moc"
