#include "core/base/text.h"
#include "tests/core/path/path_support.h"

using namespace ringfire;
using namespace ringfire::test;

/// Each rule of the graph, on the least trace that needs it.
class DependenciesTest : public QObject {
    Q_OBJECT

private slots:
    void aSyncIsAWaitAndNoWork()
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#1", 0, 1300);
        trace.kernel("gemm", 0, 0, 1000);
        trace.op("aten::item", 10, 1000);
        trace.runtime("cudaStreamSynchronize", 10, 1000);
        trace.annotation("log", 1010, 290);
        const LastStep step(trace.load());
        QCOMPARE(step.time(), 1300);
        QCOMPARE(step.scaled("gemm", 0.5), 800);
        QCOMPARE(step.scaled("aten::item", 0), 1300);
        QCOMPARE(step.scaled("log", 0), 1010);
        QCOMPARE(step.time({{WhatIf::Target::Waits, "aten::item", 0}}), 1000);
    }

    void aBlockingCopyFollowsItsStream()
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#1", 0, 1200);
        trace.kernel("gemm", 0, 0, 1000);
        trace.copy("cudaMemcpyAsync", 10, 1090, "Memcpy DtoH (Device -> Pageable)", 1000, 100);
        QCOMPARE(LastStep(trace.load()).scaled("gemm", 0.5), 700);
    }

    void aLateStartShowsAWaitForAnotherStream()
    {
        SyntheticTrace trace;
        trace.kernel("producer", 0, 0, 1000, 7);
        trace.kernel("consumer", 5, 1002, 500, 20);
        const LastStep step(trace.load());
        QCOMPARE(step.scaled("producer", 0.5), 1002);
        const std::vector<PathStretch> path = step.path->pathOf(step.path->unchanged(), step.step);
        QCOMPARE(std::ranges::count(path, true, &PathStretch::inferred), 1);
    }

    void aWaitThatHeldNothingUpCapsTheGain()
    {
        for (const bool isRecorded : {false, true}) {
            SyntheticTrace trace;
            trace.kernel("side", 0, 0, 600, 20);
            trace.kernel("first", 0, 0, 1000, 7);
            if (isRecorded)
                trace.wait("cudaStreamWaitEvent", "Stream Wait Event", 20, 7, trace.record(10, 20));
            else
                trace.runtime("cudaStreamWaitEvent", 20, 1);
            trace.kernel("second", 30, 1000, 500, 7);
            const LastStep step(trace.load());
            QCOMPARE(step.scaled("first", 0.1), 1102);
            QCOMPARE(step.path->graph().warnings.empty(), isRecorded);
        }
    }

    void theMainThreadWaitsForAutograd()
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#1", 0, 1000);
        trace.annotation("forward", 0, 200);
        trace.op("autograd::engine::evaluate_function: MmBackward0", 210, 600, "", 2);
        trace.annotation("Optimizer.step#SGD.step", 820, 180);
        const LastStep step(trace.load());
        QCOMPARE(step.scaled("MmBackward0", 0.5), 700);
        QCOMPARE(step.scaled("forward", 0.5), 900);
    }

    void onlyTheLastRankInSetsThePace()
    {
        const Scratch files;
        const LastStep step(load(writeJob(files, 2, [](SyntheticTrace& trace, int rank) {
            const int arrival = rank == 0 ? 100 : 700;
            trace.annotation("ProfilerStep#1", 0, 750);
            trace.annotation("load", 0, arrival - 3);
            trace.collective("allreduce", arrival, 900 - arrival, 1024);
        })));
        QCOMPARE(step.topFrame(), "load on 1: 697"s);
        QCOMPARE(step.scaled("load", 0, {0}), 900);
        QCOMPARE(step.time({{WhatIf::Target::Transfers, "all_reduce", 0.5}}), 800);
        QCOMPARE(step.scaled("nccl.*Kernel", 0.5, {0}), 800);
    }

    void overlappingKernelsOfAStreamCountOnce()
    {
        SyntheticTrace trace;
        trace.kernel("first", 0, 0, 600);
        trace.kernel("second", 1, 500, 500);
        const LastStep step(trace.load());
        QCOMPARE(step.time(), 1000);
        QCOMPARE(step.scaled("first", 0.5), 700);
    }

    void aKernelThatFillsTheGpuHoldsAnotherStreamUp()
    {
        SyntheticTrace trace;
        trace.kernel("large", 0, 0, 1000, 7);
        trace.kernel("small", 5, 970, 300, 20);
        const LastStep step(trace.load());
        QVERIFY(step.quality().isReliable());
        QCOMPARE(step.scaled("large", 0.5), 800);
    }

    void aLagWithoutACauseMakesTheReplayUnreliable()
    {
        SyntheticTrace trace;
        trace.kernel("first", 0, 0, 100);
        trace.kernel("second", 10, 900, 100);
        const ReplayQuality quality = LastStep(trace.load()).quality();
        QVERIFY(!quality.isReliable());
        QCOMPARE(quality.unexplained, 798'500);
        VERIFY_CONTAINS(quality.doubts.at(0), "before second on stream 7");
    }

    void aGpuThatRunsAStepBehindKeepsItsBacklog()
    {
        SyntheticTrace trace;
        trace.kernel("gemm", 0, 400, 600);
        const LastStep step(trace.load());
        QCOMPARE(step.scaled("gemm", 0.5), 700);
        const ReplayQuality quality = step.quality();
        QVERIFY(quality.isReliable());
        VERIFY_CONTAINS(quality.remarks.at(0), "from before the recording");
    }

    void gapsInACudaGraphAreKeptAndNamed()
    {
        SyntheticTrace trace;
        trace.kernel("before", 0, 0, 100);
        trace.copy("cudaGraphLaunch", 10, 5, "Memset (Device)", 900, 100);
        const LastStep step(trace.load());
        QCOMPARE(step.topFrame(), "[unrecorded work of a CUDA graph] on 0: 800"s);
        const ReplayQuality quality = step.quality();
        QCOMPARE(quality.error, 0);
        VERIFY_CONTAINS(quality.doubts.at(0), "CUDA graph");
    }

    void mismatchedCollectivesAreACycleAndNoHang()
    {
        const Scratch files;
        const LastStep step(load(writeJob(files, 2, [](SyntheticTrace& trace, int rank) {
            trace.annotation("ProfilerStep#1", 0, 1000);
            for (int call = 0; call < 2; ++call)
                trace.collective("allreduce", 100 + 300 * call, 200, 64,
                                 fmt::format("'Process Group Name':'{}','Group size':2,'Process Group Ranks':'[0, 1]'",
                                             call ^ rank));
        })));
        VERIFY_CONTAINS(join(step.path->graph().warnings, " "), "1 cycle");
        QCOMPARE(step.time(), 1000);
    }

    void aMissingRankIsNamed()
    {
        SyntheticTrace trace(0, 2);
        trace.collective("allreduce", 100, 200, 64);
        const std::string warnings = join(LastStep(trace.load()).path->graph().warnings, " ");
        VERIFY_CONTAINS(warnings, "lacks rank 1");
        VERIFY_CONTAINS(warnings, "includes any wait");
    }
};

RINGFIRE_TEST(DependenciesTest);
#include "dependencies_test.moc"
