#include "core/analysis/job/step_time.h"
#include "core/analysis/path/takeover.h"
#include "core/analysis/path/what_if_text.h"
#include "tests/core/path/path_support.h"
#include "tests/support/simulated_job.h"

#include <numeric>

using namespace ringfire;
using namespace ringfire::test;

class WhatIfTest : public QObject {
    Q_OBJECT

    static const std::vector<LastStep>& variedJobs()
    {
        static const std::vector<LastStep> jobs = [] {
            std::vector<LastStep> all;
            for (const Path& path : {dataPath("gpu/ddp-hook"), dataPath("gpu/fsdp2"), dataPath("gpu/nccl-graph"),
                                     sourcePath("resources/example/straggler")})
                all.emplace_back(load(path));
            all.emplace_back(SimulatedJob{.replicas = 2, .stages = 2, .tensorRanks = 2, .jitterPermille = 80}.load());
            return all;
        }();
        return jobs;
    }

    /// A few changes of any kind, each with a factor of at most `mostPercent`.
    static std::vector<WhatIf> anyChanges(const Capture& capture, int leastPercent, int mostPercent)
    {
        using Target = WhatIf::Target;
        std::vector<WhatIf> changes(*rc::gen::inRange<std::size_t>(1, 4));
        for (WhatIf& change : changes) {
            const auto pick = [](auto from, auto to) { return *rc::gen::resize(100, rc::gen::inRange(from, to)); };
            change.target = *rc::gen::element(Target::Frames, Target::FramesWithGpuWork, Target::Transfers,
                                              Target::Work, Target::Launching);
            if (change.target == Target::Frames || change.target == Target::FramesWithGpuWork)
                change.pattern = patternOfFrame(
                    capture.frames[capture.tree.frame(toId<NodeId>(pick(std::size_t{1}, capture.tree.size())))]);
            change.factor = pick(leastPercent, mostPercent + 1) / 100.0;
            if (*rc::gen::arbitrary<bool>())
                change.ranks = {capture.ranks[pick(std::size_t{0}, capture.ranks.size())].number.value_or(0)};
        }
        return changes;
    }

    /// The GPU works for 1,000 µs, beside 400 µs of Python.
    static SyntheticTrace kernelBesidePython()
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#1", 0, 400);
        trace.annotation("forward", 0, 10);
        trace.kernel("gemm", 0, 0, 1000);
        trace.python("train.py(7): log", 10, 390);
        return trace;
    }

private slots:
    void aFactorOfOneChangesNothing()
    {
        for (const LastStep& job : variedJobs()) {
            QVERIFY(holds(8, [&] {
                const GraphReplay replay = job.replay(anyChanges(job.path->capture(), 100, 100));
                RC_ASSERT(!replay.shortensAnything() && !replay.lengthensAnything());
                RC_ASSERT(job.path->rangeOf(replay, job.step) == job.path->rangeOf(job.path->unchanged(), job.step));
            }));
        }
    }

    void noSpeedUpSlowsAStep()
    {
        for (const LastStep& job : variedJobs()) {
            QVERIFY(holds(20, [&] {
                const GraphReplay replay = job.replay(anyChanges(job.path->capture(), 0, 100));
                for (const std::size_t step : job.path->stepsNumbered({})) {
                    const PointId finish = job.path->graph().steps[step].finish;
                    RC_ASSERT(replay.timeOf(finish) <= job.path->unchanged().timeOf(finish));
                    RC_ASSERT(job.path->gainOf(replay, {step}) >= 0);
                }
            }));
        }
    }

    void thePartsOfAPathAddUp()
    {
        for (const LastStep& job : variedJobs()) {
            QVERIFY(holds(15, [&] {
                const GraphReplay replay = job.replay(anyChanges(job.path->capture(), 0, 300));
                for (const std::size_t step : job.path->stepsNumbered({})) {
                    const std::vector<PathStretch> path = job.path->pathOf(replay, step);
                    const PathBound bound = boundOf(path);
                    Nanos byFrame = 0;
                    for (const PathFrame& frame : framesOnPath(replay, path))
                        byFrame += frame.time;
                    RC_ASSERT(std::reduce(bound.begin(), bound.end()) == lengthOf(job.path->rangeOf(replay, step)));
                    RC_ASSERT(byFrame == lengthOf(job.path->rangeOf(replay, step)));
                }
            }));
        }
    }

    void aStepIsMeasuredAsEverywhereElse()
    {
        for (const LastStep& job : variedJobs()) {
            if (const std::optional<StepTime> time = stepTimeOf(job.path->capture(), {}, Progress()))
                QCOMPARE(job.path->qualityOf(job.path->stepsNumbered({})).measured, time->median);
        }
    }

    void criticalTimeIsAsLongAsTheSteps()
    {
        for (const LastStep& job : variedJobs()) {
            Nanos whole = 0;
            for (const std::size_t step : job.path->stepsNumbered({}))
                whole += lengthOf(job.path->rangeOf(job.path->unchanged(), step));
            QCOMPARE(sceneOf(job.path->graph().capture, "pytorch", Metric::CriticalTime).totals->total, whole);
        }
    }

    void theDiffWorksOnThePath()
    {
        const Scratch files;
        SyntheticTrace faster;
        faster.annotation("ProfilerStep#1", 0, 400);
        faster.kernel("gemm", 0, 0, 700);
        const Json diff = runCli({"diff", files.write("a.json", kernelBesidePython().text()),
                                  files.write("b.json", faster.text()), "--metric", "critical-time", "--json"})
                              .json();
        QCOMPARE(diff["total"]["base"].get<Nanos>() - diff["total"]["candidate"].get<Nanos>(), 300'000);
    }

    void aSliceScalesItsKernelsOnlyIfAsked()
    {
        const LastStep step(kernelBesidePython().load());
        QCOMPARE(step.scaled("forward", 0.5), 1000);
        QCOMPARE(step.time({{WhatIf::Target::FramesWithGpuWork, "forward", 0.5}}), 500);
        QCOMPARE(step.scaled(R"(train\.py\(7\): log)", 4), 1570);
    }

    void anotherPathTakesOver()
    {
        const LastStep step(kernelBesidePython().load());
        const Takeover takeover =
            findTakeover(*step.path, {}, {WhatIf::Target::Frames, "gemm"}, nullptr, {step.step}, Progress());
        QVERIFY2(std::abs(takeover.factor.value() - 0.4) < 0.015, takeover.describe().c_str());
        QCOMPARE(takeover.mostGain, 600'000);
        VERIFY_CONTAINS(takeover.next, "log");
        QCOMPARE(
            findTakeover(*step.path, {}, {WhatIf::Target::Frames, "log"}, nullptr, {step.step}, Progress()).mostGain,
            0);
    }

    void aBacklogIsWorkedOffOnlyOnce()
    {
        SyntheticTrace trace;
        for (int step = 0; step < 3; ++step) {
            trace.annotation(fmt::format("ProfilerStep#{}", step), 1000 * step, 1000);
            trace.kernel(step == 0 ? "warm_up" : "gemm", 1000 * step, step == 0 ? 0 : 2000 + 2000 * step,
                         step == 0 ? 4000 : 2000);
        }
        const LastStep job(trace.load());
        QCOMPARE(job.scaled("gemm", 0.25), 500);
        QCOMPARE(job.path->gainOf(job.replay({{WhatIf::Target::Frames, "gemm", 0.25}}), {job.step}), 1'000'000);
    }

    void aWaitForEarlierWorkIsNoWorkOfTheCpu()
    {
        SyntheticTrace trace;
        trace.kernel("earlier", 0, 10, 2000);
        trace.annotation("ProfilerStep#1", 10, 2500);
        trace.runtime("cudaDeviceSynchronize", 11, 2000);
        trace.kernel("gemm", 2020, 2020, 4000);
        const LastStep job(trace.load());
        const Nanos sustained =
            job.path->sustainedTimeOf(job.replay({{WhatIf::Target::Frames, "gemm", 0.25}}), job.step);
        QCOMPARE((sustained + 50'000) / 100'000, 10); // 1 ms, and not the 2.5 ms of the step's slice
    }

    void aLongStepOfTheCpuBetweenShortOnesDoesNotCapTheGain()
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#0", 0, 100);
        trace.annotation("ProfilerStep#1", 100, 100);
        trace.annotation("ProfilerStep#2", 200, 2800);
        for (int step = 0; step < 3; ++step)
            trace.kernel(step == 2 ? "gemm" : "other", 100 * step, 4000 * step, 4000);
        const LastStep job(trace.load());
        QCOMPARE(job.path->gainOf(job.replay({{WhatIf::Target::Frames, "gemm", 0.5}}), {job.step}), 2'000'000);
    }

    void aChangeToBackwardReachesTheAutogradThread()
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#1", 0, 1000);
        trace.annotation("backward", 200, 620);
        trace.op("autograd::engine::evaluate_function: MmBackward0", 210, 600, "", 2);
        const LastStep step(trace.load());
        QCOMPARE(step.scaled("^backward$", 0.5), 1000);
        QCOMPARE(step.time({{WhatIf::Target::FramesWithGpuWork, "^backward$", 0.5}}), 700);
    }

    void badChangesAreRefused_data()
    {
        QTest::addColumn<QStringList>("flags");
        QTest::addColumn<QString>("message");
        QTest::newRow("no match") << QStringList{"--scale", "Gemm=0.5"} << "matches no frame";
        QTest::newRow("negative") << QStringList{"--scale", "gemm=-1"} << "must be a number from 0";
        QTest::newRow("no number") << QStringList{"--scale", "gemm=half"} << "\"half\" must be a number";
        QTest::newRow("nan") << QStringList{"--scale-transfer", "nan"} << "must be a number";
        QTest::newRow("no factor") << QStringList{"--scale", "gemm"} << "an equals sign";
        QTest::newRow("bad pattern") << QStringList{"--scale", "gemm(=2"} << "cannot be used";
        QTest::newRow("no domain") << QStringList{"--scale-domain", "NOPE=0"} << "no domain";
        QTest::newRow("no rank") << QStringList{"--scale", "gemm=0", "--on-ranks", "3"} << "no rank 3";
        QTest::newRow("no rank of one change") << QStringList{"--scale-work", "0.5@3"} << "no rank 3";
        QTest::newRow("no step") << QStringList{"--step", "9"} << "no step 9";
        QTest::newRow("overflow") << QStringList{"--scale", "g=1e6", "--scale", "e=1e6", "--scale", "m=1e6"}
                                  << "decades";
    }

    void badChangesAreRefused()
    {
        QFETCH(QStringList, flags);
        QFETCH(QString, message);
        const Scratch files;
        std::vector<std::string> arguments{"path", files.write("trace.json", kernelBesidePython().text())};
        for (const QString& flag : flags)
            arguments.push_back(flag.toStdString());
        const CliResult result = runCli(arguments);
        QVERIFY(result.status != 0 && result.out.empty());
        VERIFY_CONTAINS(result.err, message.toStdString());
    }

    void transfersTakeTheBenchmarksTime()
    {
        const Scratch files;
        const Path job = writeJob(files, 2, [](SyntheticTrace& trace, int) {
            trace.annotation("ProfilerStep#1", 0, 200);
            trace.collective("allreduce", 100, 900, 1024);
        });
        const auto logOf = [&](int ranks) {
            std::string log = "# Collective test starting: all_reduce_perf\n";
            for (int rank = 0; rank < ranks; ++rank)
                log += fmt::format("#  Rank  {0} Group  0 Pid 1{0} on node device  {0} [0x1{0}] NVIDIA H100\n", rank);
            return files.write("run.log",
                               log
                                   + "#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n"
                                     "  4096 1024 float sum -1 300.0 0.01 0.01 0 300.0 0.01 0.01 0\n");
        };
        QCOMPARE(runCli({"path", job, "--transfers-from", logOf(2), "--json"}).json()["predicted_ns"].get<Nanos>(),
                 400'000);
        VERIFY_CONTAINS(runCli({"path", job, "--transfers-from", logOf(4)}).err, "2 ranks against 4");
    }

    void flagsStayTextInAShell()
    {
        QCOMPARE(flagsOf({{WhatIf::Target::Frames, "it's $(x)", 0.5, {1, 2}}}), R"(--scale 'it'\''s $(x)=0.5@1,2')"s);
    }

    void everyKnownChangeIsPredicted()
    {
        REQUIRE_CORPUS();
        const Json cases = readJson(corpusPath("what-if/expected.json"))["cases"];
        QVERIFY(!cases.empty());
        for (const Json& known : cases) {
            std::vector<std::string> arguments = known["args"];
            arguments[0] = corpusPath("what-if") / arguments[0];
            arguments.insert(arguments.begin(), "path");
            const Json found = runCli(arguments).json();
            const auto isNear = [&](const char* key, const char* truth) {
                return std::abs(found[key].get<double>() / known[truth].get<double>() - 1)
                    <= known["tolerance"].get<double>();
            };
            QVERIFY2(isNear("predicted_ns", "true_ns") && isNear("measured_ns", "measured_ns")
                         && isNear("replayed_ns", "measured_ns"),
                     known["name"].dump().c_str());
        }
    }

    void aSleepingRankLeadsEveryStep()
    {
        REQUIRE_CORPUS();
        LastStep job(load(corpusPath("recorded/straggler/slow-rank")));
        for (const std::size_t step : job.path->stepsNumbered({})) {
            job.step = step;
            VERIFY_CONTAINS(job.topFrame(), "<built-in function sleep> on 2: 15");
        }
    }

    void realCudaGraphsAreMendedOrExplained()
    {
        REQUIRE_CORPUS();
        const auto qualityOf = [](const char* name) {
            return LastStep(load(corpusPath("public/kineto") / name)).quality();
        };
        const ReplayQuality vllm = qualityOf("vllm_decode_graph.json.gz");
        QVERIFY(vllm.isReliable() && vllm.error < vllm.measured / 100);
        const ReplayQuality recsys = qualityOf("recsys_cuda_graphs.json.gz");
        QVERIFY(!recsys.isReliable() && recsys.error < recsys.measured / 20 && recsys.unrecorded > recsys.measured / 3);
        QVERIFY(!qualityOf("sglang_decode_graph.json.gz").isReliable());
    }
};

RINGFIRE_TEST(WhatIfTest);
#include "what_if_test.moc"
