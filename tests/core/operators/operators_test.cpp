#include "core/analysis/operators/operator_listing.h"
#include "core/base/text.h"
#include "tests/support/synthetic_trace.h"

#include <numeric>

using namespace ringfire;
using namespace ringfire::test;

class OperatorsTest : public QObject {
    Q_OBJECT

    /// 100 TFLOP/s in TF32, a tenth of that in FP32, and 1,000 GB/s.
    static Peaks testPeaks()
    {
        Peaks peaks;
        peaks.add("[[gpu]]\nnames = ['Card']\nfp32 = 10\ntf32 = 100\ngb_s = 1000", "test");
        return peaks;
    }

    static OperatorListing listingOf(const SyntheticTrace& trace, const Filter& filter = {},
                                     OperatorGrouping by = OperatorGrouping::Operator)
    {
        return {trace.load(), filter, by, testPeaks(), Progress()};
    }

    static SyntheticTrace traceOnCard()
    {
        SyntheticTrace trace;
        trace.nameGpu("Card");
        return trace;
    }

    static const OperatorRow& rowNamed(const OperatorListing& listing, std::string_view name)
    {
        return listing.rows.at(std::ranges::find(listing.rows, name, &OperatorRow::name) - listing.rows.begin());
    }

    static std::string squareMatrices(int size)
    {
        return fmt::format("'Input Dims':[[{0},{0}],[{0},{0}]],'Input type':['float','float']", size);
    }

    /// Of 2 GFLOP and 12 MB, unless it is given a size.
    static void multiply(SyntheticTrace& trace, int time, int duration, std::string_view kernel = "sgemm",
                         int size = 1000)
    {
        trace.op("aten::mm", time, 10, squareMatrices(size));
        trace.kernel(kernel, time + 1, time + 20, duration);
    }

private slots:
    void everyReferenceRowIsExact()
    {
        REQUIRE_CORPUS();
        const Json expected = readJson(corpusPath("public/operators/expected.json"));
        QVERIFY(!expected["entries"].empty());
        std::vector<std::string> faults;
        for (const Json& entry : expected["entries"]) {
            const Path path = entry.contains("corpus") ? corpusPath(entry["corpus"].get<std::string>())
                                                       : sourcePath(entry["path"].get<std::string>());
            const Json rows = runCli({"operators", path.string(), "--json"}).json()["operators"];
            for (const Json& wanted : entry["operators"]) {
                Json found = Json::array();
                for (const Json& row : rows) {
                    if (row["name"] == wanted["name"] && row["input_dims"] == wanted["input_dims"])
                        found.push_back({row["count"], row["gpu_ns"], row["flops"]});
                }
                if (found != Json::array({{wanted["count"], wanted["gpu_ns"], wanted["flops"]}}))
                    faults.push_back(fmt::format("{}: {} is {}", path.string(), wanted.dump(), found.dump()));
            }
        }
        QVERIFY2(faults.empty(), join(faults, "\n").c_str());
    }

    void everyGroupingHoldsAllGpuTime()
    {
        for (const char* job : {"gpu/ddp-hook", "gpu/fsdp2", "gpu/compiled", "gpu/nccl-graph"}) {
            const auto capture = load(dataPath(job));
            const Weights weights = weigh(*capture, Metric::GpuTime, {}, Progress());
            const PeakShare share = peakShareOf(*capture, {}, builtInPeaks(), Progress());
            for (const std::string_view by : kOperatorGroupingNames) {
                const OperatorListing listing(capture, {}, operatorGroupingNamed(by), builtInPeaks(), Progress());
                Nanos time = 0;
                for (const OperatorRow& row : listing.rows)
                    time += row.time;
                QCOMPARE(time, std::reduce(weights.begin(), weights.end()));
                QCOMPARE(listing.share.modelledShare(), share.modelledShare());
                QCOMPARE(listing.share.shareOfPeakFlops(), share.shareOfPeakFlops());
            }
        }
    }

    void aRowIsSetAgainstItsRoofline()
    {
        SyntheticTrace trace = traceOnCard();
        multiply(trace, 0, 300);
        multiply(trace, 1000, 500);
        trace.op("aten::relu", 2000, 10, "'Input Dims':[[1000000]],'Input type':['float']");
        trace.kernel("relu", 2001, 2020, 4);
        trace.op("mystery", 3000, 10);
        trace.kernel("mystery", 3001, 3020, 1000);
        const OperatorListing listing = listingOf(trace);
        const OperatorRow& product = listing.rows.at(0);
        QCOMPARE(product.calls.size(), 2U);
        QCOMPARE(product.teraflops(), 5.0);
        QCOMPARE(product.shareOfPeak(), 0.5);
        QCOMPARE(product.timeAboveRoofline(), 400'000);
        QCOMPARE(product.p95, 500'000);
        QCOMPARE(product.slowest.place.row, 1U);
        QVERIFY(product.bound() == Bound::Compute && product.family == OperatorFamily::MatrixProduct);
        // A cache can beat the roofline.
        const OperatorRow& relu = listing.rows.at(1);
        QCOMPARE(relu.shareOfPeak(), 2.0);
        QVERIFY(relu.bound() == Bound::Memory && relu.timeAboveRoofline() == 0 && !relu.flops);
        QVERIFY(!listing.rows.at(2).shareOfPeak() && !listing.rows.at(2).timeAboveRoofline());
        QCOMPARE(listing.share.modelledShare(), 804.0 / 1804);
        QCOMPARE(listing.share.shareOfPeakFlops(), 400.0 / 4000);
    }

    void flopsWithoutAPeakLeaveTheShareOfPeakUnknown()
    {
        SyntheticTrace trace = traceOnCard();
        multiply(trace, 0, 400);
        trace.op("aten::mm", 1000, 10, "'Input Dims':[[1000,1000],[1000,1000]],'Input type':['double','double']");
        trace.kernel("dgemm", 1001, 1020, 400);
        QVERIFY(listingOf(trace).share.teraflops() && !listingOf(trace).share.shareOfPeakFlops());
    }

    void theKernelTellsTf32()
    {
        SyntheticTrace trace = traceOnCard();
        multiply(trace, 0, 40, "cutlass_80_tensorop_s1688gemm_128x128_32x3_nn_align4");
        QVERIFY(listingOf(trace).rows.at(0).precision == Precision::Tf32);
        QCOMPARE(listingOf(trace).rows.at(0).shareOfPeak(), 0.5);
        // Each call of a row has its own peak.
        multiply(trace, 1000, 400);
        QCOMPARE(listingOf(trace).rows.size(), 1U);
        QCOMPARE(listingOf(trace).rows.at(0).shareOfPeak(), 0.5);
    }

    void workBelongsToTheInnermostOperatorButNotThroughAGraph()
    {
        SyntheticTrace trace = traceOnCard();
        trace.op("aten::mm", 0, 100, squareMatrices(10));
        trace.op("aten::copy_", 10, 10);
        trace.kernel("copy", 11, 200, 1);
        trace.kernel("sgemm", 30, 210, 2);
        trace.kernel("reduce", 40, 220, 4);
        trace.kernel("replayed", 50, 230, 8, 7, 0, "cudaGraphLaunch");
        trace.kernel("loose", 150, 240, 16);
        const OperatorListing listing = listingOf(trace);
        QCOMPARE(rowNamed(listing, "aten::copy_").time, 1000);
        QCOMPARE(rowNamed(listing, "aten::mm").time, 6000);
        QCOMPARE(rowNamed(listing, "aten::mm").calls.size(), 1U);
        QCOMPARE(rowNamed(listing, kGraphWorkName).time, 8000);
        QCOMPARE(rowNamed(listing, kNoOperatorName).time, 16'000);
        // The FLOPs of a call cannot be shared among its two kernels.
        QVERIFY(!rowNamed(listingOf(trace, {}, OperatorGrouping::Kernel), "sgemm").flops);
    }

    void replayedKernelsBringTheirOwnShapes()
    {
        SyntheticTrace trace = traceOnCard();
        multiply(trace, 0, 100);
        for (const int start : {200, 400, 600})
            trace.kernel("sgemm", 2, start, 100);
        // Launches are moved out of the operator, which leaves it in the kernels' stacks without an event.
        const auto capture = std::const_pointer_cast<Capture>(trace.load());
        Rank& rank = capture->ranks[0];
        EventArgs args = rank.argsOf({false, 0, 0});
        rank.argsPool.rows.push_back(args);
        args.continuesOperator = true;
        rank.argsPool.rows.push_back(args);
        const auto first = toId<ArgsId>(rank.argsPool.rows.size() - 2),
                   next = toId<ArgsId>(rank.argsPool.rows.size() - 1);
        rank.streams[0].args = {first, next, first, next};
        rank.streams[0].launchRows = {0, 0, 0, 0};
        const OperatorListing listing(capture, {}, OperatorGrouping::Operator, testPeaks(), Progress());
        QCOMPARE(listing.rows.size(), 1U);
        QCOMPARE(listing.rows[0].calls.size(), 2U);
        QCOMPARE(listing.rows[0].teraflops(), 10.0);
        QVERIFY(listing.rows[0].hasInferredCalls);
    }

    void aStepHasTheCallsThatItLaunched()
    {
        SyntheticTrace trace = traceOnCard();
        trace.annotation("ProfilerStep#1", 0, 1000);
        trace.annotation("ProfilerStep#2", 1000, 1000);
        multiply(trace, 985, 300);
        multiply(trace, 1500, 400);
        QCOMPARE(listingOf(trace, {.step = 1}).time, 300'000);
        QCOMPARE(listingOf(trace, {.step = 2}).share.shareOfPeakFlops(), 0.2);
        QCOMPARE(listingOf(trace, {.times = TimeSelection{{1'400'000, 1'600'000}, {0}}}).time, 400'000);
    }

    void aCopyFromTheHostHasABandwidthAndNoRoofline()
    {
        SyntheticTrace trace = traceOnCard();
        const char* shapes = "'Input Dims':[[250000],[250000],[]],'Input type':['float','float','Scalar']";
        trace.op("aten::copy_", 0, 10, shapes);
        trace.copy("cudaMemcpyAsync", 1, 2, "Memcpy HtoD (Pinned -> Device)", 20, 50, "'bytes':1000000");
        trace.op("aten::copy_", 100, 10, shapes);
        trace.copy("cudaMemcpyAsync", 101, 2, "Memcpy DtoD (Device -> Device)", 120, 4, "'bytes':1000000");
        const OperatorListing listing = listingOf(trace);
        QCOMPARE(listing.rows.at(0).bytes, 2'000'000);
        QCOMPARE(listing.rows.at(0).shareOfPeak(), 0.5);
        QCOMPARE(listing.rows.at(1).copiedBytes, 1'000'000);
        QCOMPARE(listing.rows.at(1).gigabytesPerSecond(), 20.0);
        QVERIFY(!listing.rows.at(1).shareOfPeak());
    }

    void inductorsOwnFiguresComeFirst()
    {
        SyntheticTrace trace = traceOnCard();
        trace.op("triton_red_fused_0", 0, 10,
                 "'Input Dims':[[10]],'Input type':['float'],'kernel_num_gb':1.5e-3,'kernel_flop':4000");
        trace.kernel("triton_red_fused_0", 1, 20, 3);
        const OperatorRow row = listingOf(trace).rows.at(0);
        QVERIFY(row.bytes == 1'500'000 && row.flops == 4000 && !row.isEstimate);
    }

    void aCollectiveIsListedByItsOperatorAndNotByItsRecord()
    {
        SyntheticTrace trace;
        trace.op("c10d::allreduce_", 0, 10);
        trace.op("record_param_comms", 1, 8);
        trace.kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 2, 20, 3);
        QCOMPARE(listingOf(trace).rows.at(0).name, "c10d::allreduce_"s);
    }

    void backwardCountsForItsModule()
    {
        const Json rows =
            runCli({"operators", dataPath("gpu/ddp-hook/rank0.json.gz").string(), "--by", "module", "--json"})
                .json()["operators"];
        const OperatorListing byOperator(load(dataPath("gpu/ddp-hook/rank0.json.gz")), {}, OperatorGrouping::Operator,
                                         {}, Progress());
        Nanos products = 0;
        for (const OperatorRow& row : byOperator.rows)
            products += row.family == OperatorFamily::MatrixProduct ? row.time : 0;
        Nanos inModules = 0;
        for (const Json& row : rows)
            inModules += row["tflops"].is_null() || row["name"] == kNoModuleName ? 0 : row["gpu_ns"].get<Nanos>();
        QVERIFY(products > 0 && inModules > products);
        for (const Json& row : rows)
            QVERIFY(row["name"] != kNoModuleName || row["tflops"].is_null());
    }

    void anUnknownCardHasNoPeakUnlessOneIsGiven()
    {
        const Scratch files;
        SyntheticTrace trace = traceOnCard();
        multiply(trace, 0, 400);
        const std::string path = files.write("trace.json", trace.text()).string();
        const auto run = [&](std::vector<std::string> flags) {
            flags.insert(flags.begin(), {"operators", path, "--json"});
            return runCli(flags);
        };
        const Json unknown = run({}).json();
        QVERIFY(unknown["operators"][0]["tflops"] == 5 && unknown["operators"][0]["share_of_peak"].is_null());
        VERIFY_CONTAINS(unknown["notes"].dump(), "No peak is known");
        const std::string peaks =
            files.write("peaks.toml", "[[gpu]]\nnames = ['Card']\nfp32 = 10\ngb_s = 1000").string();
        QVERIFY(run({"--peaks", peaks}).json()["operators"][0]["share_of_peak"] == 0.5);
        QVERIFY(run({"--peaks", peaks, "--peak-tflops", "20"}).json()["operators"][0]["share_of_peak"] == 0.25);
        QVERIFY(run({"--peaks", peaks, "--peak-gb-s", "30"}).json()["operators"][0]["bound"] == "memory");
        QVERIFY(run({"--peak-tflops", "20"}).json()["operators"][0]["bound"].is_null());
        QCOMPARE(run({"--peak-tflops", "0"}).status, 2);
        QCOMPARE(run({"--peaks", path}).status, 1);
    }

    void badOrMissingShapesLeaveCountsAndTimes()
    {
        const Scratch files;
        const auto reportOn = [&](const std::string& args) {
            SyntheticTrace trace = traceOnCard();
            trace.op("aten::mm", 0, 10, args);
            trace.kernel("sgemm", 1, 20, 5);
            return runCli({"operators", files.write("trace.json", trace.text()).string(), "--json"}).json();
        };
        for (const auto& [args, note] :
             {std::pair(""s, "record_shapes=True"),
              {squareMatrices(2'000'000'000), "absurd"},
              {"'Input Dims':" + std::string(500, '[') + std::string(500, ']'), "malformed"}}) {
            const Json report = reportOn(args);
            const Json& row = report["operators"][0];
            QVERIFY(row["count"] == 1 && row["gpu_ns"] == 5000 && row["flops"].is_null() && row["bytes"].is_null());
            QVERIFY(report["modelled_share"] == 0);
            VERIFY_CONTAINS(report["notes"].dump(), note);
        }
    }

    void theDiffComparesByShapeAndByStep()
    {
        const Scratch files;
        const auto write = [&](const char* name, int steps, int timeOfLarge) {
            SyntheticTrace trace = traceOnCard();
            for (int step = 0; step < steps; ++step) {
                trace.annotation(fmt::format("ProfilerStep#{}", step), 1000 * step, 1000);
                multiply(trace, 1000 * step + 10, 7, "sgemm", 10);
                multiply(trace, 1000 * step + 100, timeOfLarge);
            }
            return files.write(name, trace.text()).string();
        };
        const Json changes =
            runCli({"diff", write("a.json", 2, 300), write("b.json", 3, 500), "--json"}).json()["operators"];
        QCOMPARE(changes.size(), 1U);
        QCOMPARE(changes[0]["tensors"].get<std::string>(), "[1000×1000], [1000×1000] float32"s);
        QVERIFY(changes[0]["gpu_ns"] == Json({{"base", 300'000}, {"candidate", 500'000}}));
        QVERIFY(changes[0]["calls"] == Json({{"base", 1}, {"candidate", 1}}));
    }
};

RINGFIRE_TEST(OperatorsTest);
#include "operators_test.moc"
