#include "core/analysis/advice/advice.h"
#include "core/base/text.h"
#include "tests/support/synthetic_trace.h"

using namespace ringfire;
using namespace ringfire::test;

class AdviceTest : public QObject {
    Q_OBJECT

    static Advice adviceOf(const std::shared_ptr<const Capture>& capture, std::string_view rules = "pytorch")
    {
        const auto job = std::make_shared<const JobAnalysis>(analyseJob(capture, Progress()));
        return adviseOn(job, Verdicts(rulesOf(rules), capture->frames, capture->tree, Progress()), Progress());
    }

    /// "data-loading 4000", with each gain in microseconds, to the nearest hundred.
    static std::string gainsOf(const Advice& advice)
    {
        std::vector<std::string> gains;
        gains.reserve(advice.causes.size());
        for (const Cause& cause : advice.causes)
            gains.push_back(
                fmt::format("{} {}", cause.finding.kind, (cause.finding.gain.value_or(0) + 50'000) / 100'000 * 100));
        return join(gains, ", ");
    }

    /// Three steps of 10 ms. `record` gets the start of each.
    static SyntheticTrace stepsOf(const std::function<void(SyntheticTrace&, int start)>& record)
    {
        SyntheticTrace trace;
        for (int step = 0; step < 3; ++step) {
            trace.annotation(fmt::format("ProfilerStep#{}", step), 10'000 * step, 10'000);
            record(trace, 10'000 * step);
        }
        return trace;
    }

    /// The CPU is in `frame` for 4 ms, and then waits for 6 ms of GPU work.
    static SyntheticTrace stalledBy(std::string_view frame)
    {
        return stepsOf([&](SyntheticTrace& trace, int start) {
            trace.python(frame, start, 4000);
            trace.kernel("gemm", start + 4000, start + 4000, 5990);
            trace.runtime("cudaDeviceSynchronize", start + 4001, 5995);
        });
    }

private slots:
    void aGpuThatIsAlwaysBusyHasNoFinding()
    {
        const Advice advice = adviceOf(stepsOf([](SyntheticTrace& trace, int start) {
                                           trace.annotation("enumerate(DataLoader)#next", start + 10, 3000);
                                           trace.kernel("gemm", start + 5000, start + 5000, 10'000);
                                       }).load());
        QCOMPARE(gainsOf(advice), ""s);
        QVERIFY(std::ranges::count(advice.checked, "data-loading") == 1 && advice.predicted == 10'000'000);
        VERIFY_CONTAINS(join(advice.describeUnchecked(), "\n"),
                        "Checkpoints, recorded garbage collection: profile with with_stack=True.");
    }

    void hostWorkIsFoundByItsDomain_data()
    {
        QTest::addColumn<QString>("frame");
        QTest::addColumn<QString>("first");
        QTest::newRow("loader") << "torch/utils/data/dataloader.py(700): __next__" << "data-loading 4000";
        QTest::newRow("save") << "torch/serialization.py(900): save" << "checkpoint 4000";
        QTest::newRow("collector") << "<built-in function collect>" << "garbage-collection 4000";
        QTest::newRow("compiler") << "torch/_dynamo/convert_frame.py(1): _compile" << "compilation 4000";
    }

    void hostWorkIsFoundByItsDomain()
    {
        QFETCH(QString, frame);
        QFETCH(QString, first);
        const std::string gains = gainsOf(adviceOf(stalledBy(frame.toStdString()).load()));
        VERIFY_CONTAINS(gains, first.toStdString());
        QVERIFY2(!contains(gains, "launch-bound"), gains.c_str());
    }

    void aLoaderThatIsSlowOnAnotherRankInEachStepIsFound()
    {
        const Scratch files;
        const Advice advice = adviceOf(load(writeJob(files, 8, [](SyntheticTrace& trace, int rank) {
            for (int step = 0; step < 8; ++step) {
                const int start = 10'000 * step;
                const int arrival = start + (step == rank ? 9900 : 8500);
                trace.annotation(fmt::format("ProfilerStep#{}", step), start, 10'000);
                trace.annotation("enumerate(DataLoader)#next", start, step == rank ? 1400 : 0);
                trace.collective("allreduce", arrival, start + 9990 - arrival, 64);
                trace.runtime("cudaDeviceSynchronize", arrival + 4, start + 9991 - arrival);
            }
        })));
        VERIFY_CONTAINS(gainsOf(advice), "data-loading 1400");
    }

    void aLoadersOwnWaitIsNoSecondFinding()
    {
        const Advice advice = adviceOf(stepsOf([](SyntheticTrace& trace, int start) {
                                           trace.kernel("gemm", start, start, 5000);
                                           trace.annotation("enumerate(DataLoader)#next", start + 10, 9900);
                                           trace.runtime("cudaStreamSynchronize", start + 20, 4990);
                                           trace.runtime("cudaStreamSynchronize", start + 9950, 3);
                                       }).load());
        QCOMPARE(gainsOf(advice), "data-loading 4900"s);
    }

    void aSnapshotWithoutHistoryClearsNothing()
    {
        REQUIRE_CORPUS();
        QVERIFY(
            runCli({"advise", corpusPath("public/snapshots/no_history.pickle"), "--json"}).json()["checked"].empty());
    }

    void aTeamsOwnLoaderIsFoundOnceItHasARule()
    {
        const auto capture = stalledBy("ours/feed.py(3): fetch").load();
        QVERIFY(!contains(gainsOf(adviceOf(capture)), "data-loading"));
        const Advice advice = adviceOf(
            capture,
            "format = 1\nextends = 'pytorch'\n[[rule]]\nid = 'feed'\ndomain = 'DATA'\nfile.contains = 'ours/feed'\n");
        QCOMPARE(advice.causes.at(0).finding.kind, "data-loading"s);
        QCOMPARE(capture->frames[advice.causes[0].source.value()].name, "fetch");
    }

    void aSyncGainsTheIdleTimeAfterIt()
    {
        const Advice advice = adviceOf(stepsOf([](SyntheticTrace& trace, int start) {
                                           trace.kernel("gemm", start, start, 9200);
                                           trace.python("train.py(12): log_loss", start + 5, 9900);
                                           trace.op("aten::item", start + 10, 9200);
                                           trace.op("aten::_local_scalar_dense", start + 11, 9195);
                                           trace.runtime("cudaStreamSynchronize", start + 12, 9190);
                                       }).load());
        QVERIFY2(gainsOf(advice).starts_with("host-sync 800"), gainsOf(advice).c_str());
        QCOMPARE(advice.causes[0].frame, "aten::item"s);
        QVERIFY(advice.sites.at(0).kind == SiteKind::Sync && advice.sites[0].count == 3);
    }

    void aPageableCopyAndItsSyncAreOneSite()
    {
        const Advice advice = adviceOf(stepsOf([](SyntheticTrace& trace, int start) {
                                           trace.kernel("gemm", start, start, 9000);
                                           trace.op("aten::copy_", start + 10, 9120);
                                           trace.copy("cudaMemcpyAsync", start + 20, 9085,
                                                      "Memcpy DtoH (Device -> Pageable)", start + 9000, 100);
                                           trace.runtime("cudaStreamSynchronize", start + 9110, 10);
                                       }).load());
        QVERIFY2(gainsOf(advice).starts_with("pageable-copy 900"), gainsOf(advice).c_str());
        QVERIFY(advice.sites.size() == 1 && advice.sites[0].count == 3);
    }

    void callsOfTheDriversAllocatorAreFound()
    {
        const Advice advice = adviceOf(stepsOf([](SyntheticTrace& trace, int start) {
                                           trace.kernel("gemm", start, start, 7000);
                                           trace.runtime("cudaFree", start + 10, 8000);
                                           trace.runtime("cudaMalloc", start + 8010, 1990);
                                       }).load());
        QCOMPARE(gainsOf(advice), "allocator 3000"s);
    }

    void smallKernelsAreLaunchBound()
    {
        const Advice advice = adviceOf(stepsOf([](SyntheticTrace& trace, int start) {
                                           for (int launch = start; launch < start + 10'000; launch += 100)
                                               trace.kernel("add", launch, launch, 20);
                                       }).load());
        QCOMPARE(gainsOf(advice), "launch-bound 7900"s);
        VERIFY_CONTAINS(advice.causes[0].finding.detail, "The profiler adds");
    }

    void recomputationGainsItsKernels()
    {
        const Advice advice = adviceOf(stepsOf([](SyntheticTrace& trace, int start) {
                                           trace.python("torch/utils/checkpoint.py(1): recompute_fn", start, 20);
                                           trace.kernel("gemm", start + 1, start + 1, 3000);
                                           trace.kernel("gemm_backward", start + 30, start + 3001, 6990);
                                           trace.runtime("cudaDeviceSynchronize", start + 40, 9955);
                                       }).load());
        QCOMPARE(gainsOf(advice), "recomputation 3000"s);
    }

    void onlyExposedCommunicationGains()
    {
        for (const bool isHidden : {true, false}) {
            const Scratch files;
            const Advice advice = adviceOf(load(writeJob(files, 2, [&](SyntheticTrace& trace, int) {
                trace.annotation("ProfilerStep#1", 0, 100);
                trace.kernel("gemm", 0, 0, isHidden ? 10'000 : 7000);
                trace.collective("allreduce", 10, 9980, 1024);
            })));
            QCOMPARE(gainsOf(advice), isHidden ? ""s : "exposed-communication 3000"s);
        }
    }

    void aSlowGpuIsMadeLikeTheOthers()
    {
        const Scratch files;
        const Advice advice = adviceOf(load(writeJob(files, 4, [](SyntheticTrace& trace, int rank) {
            for (int start = 0; start < 40'000; start += 10'000) {
                const int work = rank == 2 ? 9800 : 6800;
                trace.annotation(fmt::format("ProfilerStep#{}", start / 10'000), start, 10'000);
                trace.kernel("gemm", start, start, work);
                trace.op("c10d::allreduce_", start + 10, 10);
                trace.kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", start + 12, start + work, 9900 - work);
                trace.runtime("cudaDeviceSynchronize", start + 30, 9880);
            }
        })));
        QVERIFY2(gainsOf(advice).starts_with("slow-rank 3000"), gainsOf(advice).c_str());
        QVERIFY(advice.causes[0].ranks == std::vector{2} && advice.causes[0].frame == "gemm");
    }

    void aSlowOperatorIsRaisedToTheBestOfItsKind()
    {
        const Advice advice = adviceOf(
            stepsOf([](SyntheticTrace& trace, int start) {
                const auto product = [&](int columns, int launch, int runsAt, int duration) {
                    trace.op("aten::mm", launch, 10,
                             fmt::format(
                                 "'Input Dims':[[4096,4096],[4096,{}]],'Input type':['c10::BFloat16','c10::BFloat16']",
                                 columns));
                    trace.kernel("gemm", launch + 1, runsAt, duration);
                };
                product(4096, start, start + 1, 2000);
                product(4097, start + 20, start + 2001, 7990);
                trace.runtime("cudaDeviceSynchronize", start + 40, 9955);
            }).load());
        QCOMPARE(gainsOf(advice), "slow-operator 6000"s);
        VERIFY_CONTAINS(advice.causes[0].remedy, "4097 is not a multiple of 8");
    }

    void aTritonKernelThatIsRatedByBytesIsToldInBytes()
    {
        const Advice advice = adviceOf(
            stepsOf([](SyntheticTrace& trace, int start) {
                const auto kernel = [&](int rows, int launch, int runsAt, int duration) {
                    trace.op(
                        "triton_poi_fused_add", launch, 10,
                        fmt::format("'Input Dims':[[{}]],'Input type':['float'],'kernel_num_gb':1,'kernel_flop':4000",
                                    rows));
                    trace.kernel("triton_poi_fused_add", launch + 1, runsAt, duration);
                };
                kernel(100, start, start + 1, 2000);
                kernel(200, start + 20, start + 2001, 7990);
                trace.runtime("cudaDeviceSynchronize", start + 40, 9955);
            }).load());
        VERIFY_CONTAINS(advice.causes.at(0).finding.detail, "at 125 GB/s");
        VERIFY_CONTAINS(advice.causes.at(0).finding.detail, "reaches 500 GB/s");
    }

    void aTeamsRuleInsideALoaderLeavesItsTimeToTheLoader()
    {
        const auto capture = stepsOf([](SyntheticTrace& trace, int start) {
                                 trace.annotation("enumerate(DataLoader)#next", start, 4000);
                                 trace.python("ours/feed.py(3): decode", start + 10, 3980);
                                 trace.kernel("gemm", start + 4000, start + 4000, 5990);
                                 trace.runtime("cudaDeviceSynchronize", start + 4001, 5995);
                             }).load();
        const Advice advice = adviceOf(
            capture,
            "format = 1\nextends = 'pytorch'\n[[rule]]\nid = 'd'\ndomain = 'DECODE'\nname.equals = 'decode'\n");
        VERIFY_CONTAINS(advice.causes.at(0).finding.detail, "It spends 4.00 ms of a step");
    }

    void workBeforeTheFirstKernelOfTheOnlyStepIsFound()
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#0", 0, 10'000);
        trace.python("ours/images.py(3): normalize", 0, 4000);
        trace.kernel("gemm", 4000, 4000, 5990);
        trace.runtime("cudaDeviceSynchronize", 4001, 5995);
        const Advice advice = adviceOf(trace.load());
        QCOMPARE(gainsOf(advice), "launch-bound 4000"s);
        QCOMPARE(advice.causes[0].frame, "normalize"s);
    }

    void exposedCommunicationIsNotFineByAnUnreliableReplay()
    {
        const auto advice = runCli({"advise", "--json", dataPath("gpu/ddp-hook").string()}).json();
        QVERIFY(!contains(advice["checked"].dump(), "exposed-communication"));
    }

    void aSlowLaunchIsAFinding()
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#0", 0, 10'000);
        trace.runtime("cudaLaunchKernel", 0, 4000);
        trace.kernel("gemm", 4000, 4000, 5990);
        trace.runtime("cudaDeviceSynchronize", 4001, 5995);
        const Advice advice = adviceOf(trace.load());
        QCOMPARE(advice.causes.at(0).frame, "cudaLaunchKernel"s);
        VERIFY_CONTAINS(advice.causes.at(0).remedy, "loads its kernel");
    }

    void slowRanksAreNotFineBesideAStragglerOrWithRanksMissing()
    {
        const auto adviceOnRanks = [](const std::vector<int>& ranks) {
            std::vector<std::string> words{"advise", "--json"};
            for (const int rank : ranks)
                words.push_back(sourcePath(fmt::format("resources/example/straggler/rank{}.json.gz", rank)).string());
            return runCli(words).json();
        };
        QVERIFY(!contains(adviceOnRanks({0, 1, 2, 3})["checked"].dump(), "slow-rank"));
        const auto reasons = adviceOnRanks({1, 2})["why_not_checked"];
        for (const char* kind : {"slow-rank", "pipeline-bubble"})
            QCOMPARE(reasons.at(kind).get<std::string>(), "Open the traces of all ranks together."s);
    }

    void theProductsOfOneUnalignedSizeAreOneFinding()
    {
        const Advice advice = adviceOf(
            stepsOf([](SyntheticTrace& trace, int start) {
                int launch = start;
                int runsAt = start + 1;
                const auto product = [&](std::string_view shapes, int duration) {
                    trace.op("aten::mm", launch, 10,
                             fmt::format("'Input Dims':{},'Input type':['c10::BFloat16','c10::BFloat16']", shapes));
                    trace.kernel("gemm", launch + 1, runsAt, duration);
                    launch += 20;
                    runsAt += duration;
                };
                product("[[4096,4096],[4096,4096]]", 1000);
                product("[[4096,4096],[4096,4097]]", 2500);
                product("[[4096,4097],[4097,4096]]", 2500);
                product("[[4097,4096],[4096,4096]]", 2490);
                product("[[4096,1024],[1024,8192]]", 1500);
                trace.runtime("cudaDeviceSynchronize", launch, 9895);
            }).load());
        QCOMPARE(gainsOf(advice), "slow-operator 4500, slow-operator 600"s); // bandwidth caps the second
        QCOMPARE(advice.causes[0].finding.headline, "3 matrix products with the size 4097 run slower than others."s);
        VERIFY_CONTAINS(advice.causes[0].remedy, "4097 is not a multiple of 8");
        QVERIFY(advice.causes[0].changes.size() == 3 && advice.causes[1].changes.size() == 1);
    }

    void anUnreliableReplayGivesOnlyBounds()
    {
        const Advice advice = adviceOf(stepsOf([](SyntheticTrace& trace, int start) {
                                           trace.annotation("enumerate(DataLoader)#next", start, 4000);
                                           trace.kernel("first", start + 4000, start + 4000, 100);
                                           trace.kernel("second", start + 4001, start + 9000, 990);
                                           trace.runtime("cudaDeviceSynchronize", start + 4002, 5995);
                                       }).load());
        QVERIFY(!advice.predicted && !advice.causes.empty());
        QVERIFY(std::ranges::all_of(advice.causes, &Cause::gainIsBound));
    }

    void aStallInOneStepIsARemark()
    {
        const Advice advice = adviceOf(
            stepsOf([](SyntheticTrace& trace, int start) {
                trace.python(start == 10'000 ? "torch/serialization.py(900): save" : "train.py(1): work", start, 9000);
            }).load());
        QCOMPARE(gainsOf(advice), ""s);
        QCOMPARE(advice.remarks.at(0), "Step 1 loses 9.00 ms to checkpoints, but most steps do not."s);
        QCOMPARE(std::ranges::count(advice.checked, "checkpoint"), 0);
    }

    void aFailureComesFirstAndFailsTheCheck()
    {
        const CliResult oom = runCli({"advise", dataPath("gpu/leak-oom-snapshot"), "--fail-above", "100", "--json"});
        QCOMPARE(oom.status, 3);
        QVERIFY(oom.json()["findings"][0]["kind"] == "out-of-memory" && oom.json()["step_ns"].is_null());
        const Json hang = runCli({"advise", dataPath("flight/skipped-live/pickle"), "--json"}).json()["findings"][0];
        QVERIFY(hang["kind"] == "hang" && hang["ranks"] == Json::array({1}));
    }

    void theCheckFailsOnlyAboveItsShare()
    {
        const Path job = sourcePath("resources/example/straggler");
        QCOMPARE(runCli({"advise", job, "--fail-above", "40"}).status, 3);
        QCOMPARE(runCli({"advise", job, "--fail-above", "70"}).status, 0);
    }

    void eachPlantedFaultComesFirstWithItsGain()
    {
        REQUIRE_CORPUS();
        for (const auto& job : std::filesystem::directory_iterator(corpusPath("recorded/faults"))) {
            const Json known = readJson(job.path() / "expected.json");
            const Advice advice = adviceOf(load(job.path()));
            const std::string said = job.path().filename().string() + ": " + gainsOf(advice);
            const Nanos tolerance = known["step_ns"].get<Nanos>() * 8 / 100;
            if (known["fix"].is_null()) {
                QVERIFY2(advice.causes.empty() || advice.causes[0].finding.gain < tolerance, said.c_str());
                continue;
            }
            const Cause& first = advice.causes.at(0);
            QVERIFY2(known["fix"]["kind"] == first.finding.kind && known["fix"]["ranks"] == Json(first.ranks),
                     said.c_str());
            const Nanos gain = known["fixed_step_ns"].is_null()
                ? std::llround(known["bubble_share"].get<double>() * known["step_ns"].get<double>())
                : known["step_ns"].get<Nanos>() - known["fixed_step_ns"].get<Nanos>();
            QVERIFY2(std::abs(first.finding.gain.value() - gain) <= tolerance, said.c_str());
        }
    }

    void aHiddenCauseComesNext()
    {
        REQUIRE_CORPUS();
        const Advice advice = adviceOf(load(corpusPath("recorded/faults/one-hides-another")));
        const Cause& next = advice.causes.back();
        QCOMPARE(next.finding.kind, "checkpoint"s);
        QVERIFY(next.finding.gain < 10'000'000 && next.laterGain > 130'000'000);
    }

    void realTracesGetTheirKnownAdvice()
    {
        REQUIRE_CORPUS();
        const Advice resnet = adviceOf(load(corpusPath("public/kineto/resnet50_2021.json.gz")));
        QCOMPARE(resnet.causes.at(0).finding.kind, "data-loading"s);
        QVERIFY(resnet.job->bottleneck == Bottleneck::Cpu);
        std::size_t copies = 0;
        for (const IdleSite& site : adviceOf(load(corpusPath("public/kineto/recsys_2022.json.gz"))).sites)
            copies += site.kind == SiteKind::Gap ? 0 : site.count;
        QVERIFY(copies >= 60);
    }
};

RINGFIRE_TEST(AdviceTest);
#include "advice_test.moc"
