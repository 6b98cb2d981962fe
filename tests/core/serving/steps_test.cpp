#include "core/analysis/metrics/step_cursor.h"
#include "core/analysis/steps/step_listing.h"
#include "core/model/arguments.h"
#include "core/saved/saved_view.h"
#include "tests/support/synthetic_trace.h"

using namespace ringfire;
using namespace ringfire::test;

/// Steps from an engine's markers, from the optimizer and from a named frame.
class StepsTest : public QObject {
    Q_OBJECT

    static Json stepsOf(const SyntheticTrace& trace, const std::vector<std::string>& flags = {})
    {
        const Scratch files;
        std::vector<std::string> arguments{"steps", files.write("trace.json", trace.text()), "--json"};
        arguments.insert(arguments.end(), flags.begin(), flags.end());
        return runCli(arguments).json();
    }

    /// One key of every step, as "[1,null]".
    static std::string columnOf(const Json& report, const char* key)
    {
        Json values = Json::array();
        for (const Json& step : report.at("steps"))
            values.push_back(step.at(key));
        return values.dump();
    }

    /// Iterations of 100 µs, whose optimizers have these names.
    static SyntheticTrace training(int iterations, const std::vector<std::string>& optimizers, int rank = 0,
                                   int ranks = 1)
    {
        SyntheticTrace trace(rank, ranks);
        for (int start = 0; start < 100 * iterations; start += 100) {
            trace.op("aten::mm", start, 20);
            trace.op("autograd::engine::evaluate_function: MmBackward0", start + 30, 20, "", 2);
            for (int i = 0; i < std::ssize(optimizers); ++i)
                trace.annotation(fmt::format("Optimizer.step#{}.step", optimizers[i]), start + 60 + 10 * i, 10);
        }
        return trace;
    }

    /// A step for each marker, whose one kernel fills the given microseconds but for the launch.
    static SyntheticTrace serving(const std::vector<std::pair<std::string, int>>& steps)
    {
        SyntheticTrace trace;
        int start = 0;
        for (const auto& [marker, length] : steps) {
            trace.annotation(marker, start, 5);
            trace.kernel("gemm", start + 1, start + 3, length - 3);
            start += length;
        }
        return trace;
    }

private slots:
    void markersSayWhatABatchIs_data()
    {
        QTest::addColumn<QString>("said");
        const auto row = [](const char* name, const char* said) { QTest::newRow(name) << said; };
        row("execute_new_3_cached_0", "prefill 3 null");
        row("execute_new_1_cached_4", "null 5 null");
        row("execute_context_2(900)_generation_0(0)", "prefill 2 900");
        row("execute_context_0(0)_generation_7(7)", "decode 7 7");
        row("execute_context_1(512)_generation_7(14)", "mixed 8 526");
        row("execute_context_0(0)_generation_0(0)", "null 0 0");
        row("execute_40_context_1(sq8sk8sqsq64sqsk64)_generation_32(sq32sk999sqsq32sqsk999)", "mixed 33 40");
        row("execute_context_1(99999999999999999999999)_generation_0(0)", "prefill 1 null");
        row("step[EXTEND bs=4 toks=1000]", "prefill 4 1000");
        row("step[SPLIT_PREFILL bs=4]", "prefill 4 null");
        row("step[DECODE bs=16]", "decode 16 16");
        row("step[TARGET_VERIFY bs=16]", "decode 16 null");
        row("step[MIXED bs=5 c_sq=100 g_sq=4 g_sk=77]", "mixed 5 104");
        row("step[DRAFT bs=2]", "null 2 null");
        row("step[DECODE toks=3]", "");
        row("execute_model", "");
    }

    void markersSayWhatABatchIs()
    {
        SyntheticTrace trace;
        trace.annotation(QTest::currentDataTag(), 0, 10);
        const Json report = stepsOf(trace);
        QString said;
        for (const Json& step : report.at("steps"))
            said += QString::fromStdString(fmt::format("{} {} {}", step.at("phase").dump(),
                                                       step.at("batch_size").dump(), step.at("tokens").dump()));
        QTEST(said.remove('"'), "said");
    }

    void workBelongsToTheStepThatLaunchedIt()
    {
        // The GPU runs a step behind, sampling follows each marker, and the last step is far the shortest.
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#7", 0, 260);
        trace.kernel("before", 1, 2, 5);
        trace.annotation("execute_context_2(900)_generation_0(0)", 10, 50);
        trace.annotation("step[EXTEND bs=2 toks=900]", 11, 40);
        trace.kernel("gemm", 20, 30, 1000);
        trace.kernel("beside", 21, 1000, 40, 8);
        trace.kernel("sample", 90, 1040, 10);
        trace.kernel("Memcpy DtoH", 95, 1050, 5);
        trace.annotation("execute_context_1(64)_generation_2(2)", 100, 50);
        trace.kernel("gemm", 110, 1055, 400);
        trace.annotation("execute_context_0(0)_generation_3(3)", 200, 50);
        trace.kernel("gemm", 255, 1455, 20);
        const Json report = stepsOf(trace);
        QCOMPARE(columnOf(report, "phase"), R"(["prefill","mixed","decode"])"s);
        QCOMPARE(columnOf(report, "gpu_kernels"), "[3,1,1]"s);
        QCOMPARE(columnOf(report, "gpu_busy_ns"), "[1025000,400000,20000]"s);
        QCOMPARE(columnOf(report, "step_ns"), "[1045000,400000,20000]"s);
        QCOMPARE(columnOf(report, "host_gap_ns"), "[null,0,0]"s);
        QCOMPARE(columnOf(stepsOf(trace, {"--step-frame", "ProfilerStep"}), "step"), "[7]"s);
        QCOMPARE(stacksOf(*trace.load(), Metric::GpuTime, {.step = 1}),
                 "ProfilerStep;execute[mixed];launch;gemm 400000\n"s);
    }

    void theHostIsNotBlamedWhileItWaits()
    {
        SyntheticTrace trace;
        trace.annotation("step[DECODE bs=1]", 0, 20);
        trace.kernel("gemm", 5, 10, 90);
        trace.runtime("cudaStreamSynchronize", 30, 100);
        trace.annotation("step[DECODE bs=1]", 150, 20);
        trace.kernel("gemm", 160, 170, 90);
        const Json report = stepsOf(trace);
        QCOMPARE(columnOf(report, "gpu_gap_ns"), "[null,70000]"s);
        QCOMPARE(columnOf(report, "host_gap_ns"), "[null,40000]"s);
    }

    void markersMergeByPhaseAndKeepTheirNumbers()
    {
        SyntheticTrace trace;
        for (int step = 0; step < 40; ++step) {
            trace.annotation(fmt::format("execute_context_0(0)_generation_{0}({0})", step + 1), 100 * step, 50);
            trace.kernel("gemm", 100 * step + 1, 100 * step + 2, 10);
        }
        const Scratch files;
        const auto capture = load(files.write("trace.json", trace.text()));
        QCOMPARE(stacksOf(*capture, Metric::GpuTime), "execute[decode];launch;gemm 400000\n"s);
        const Rank& rank = capture->ranks[0];
        Progress progress;
        const Frame frame = capture->frames[capture->tree.frame(rank.threads[0].nodes[2])];
        QCOMPARE(rank.arguments->read(rank, {false, 0, 2}, frame, progress).at(0).value,
                 "execute_context_0(0)_generation_2(2)"s);
    }

    void onlyAStepThatIsSlowForItsKindStandsOut()
    {
        const StepListing listing(load(dataPath("serving")), {}, Progress());
        QCOMPARE(listing.slowCount(), std::size_t{1});
        QVERIFY(listing.rows.at(4).isSlow);
    }

    void aStepIsComparedWithThoseOfNearlyItsSize()
    {
        const std::pair<std::string, int> usual{"step[DECODE bs=37]", 100};
        const SyntheticTrace trace = serving({usual, usual, {"step[DECODE bs=38]", 1000}, usual, usual, usual});
        QCOMPARE(columnOf(stepsOf(trace), "slow"), "[false,false,true,false,false,false]"s);
    }

    void theLastStepDoesNotHoldTheWaitForTheProfiler()
    {
        SyntheticTrace trace = serving({{"step[DECODE bs=1]", 100}, {"step[DECODE bs=1]", 100}});
        trace.runtime("cudaDeviceSynchronize", 50'000, 10);
        QCOMPARE(columnOf(stepsOf(trace), "step_ns"), "[100000,100000]"s);
    }

    void aDiffComparesLikePhases()
    {
        const Scratch files;
        const auto verdictOn = [&](const SyntheticTrace& base, const SyntheticTrace& candidate) {
            const Json diff =
                runCli({"diff", files.write("a.json", base.text()), files.write("b.json", candidate.text()), "--json"})
                    .json();
            return fmt::format("{} {}", diff.at("phase").get<std::string>(), diff.at("verdict").get<std::string>());
        };
        const std::pair<std::string, int> decode{"step[DECODE bs=1]", 100};
        const std::pair<std::string, int> prefill{"step[EXTEND bs=1 toks=90]", 500};
        const SyntheticTrace base = serving({prefill, decode, decode});
        QCOMPARE(verdictOn(base, serving({prefill, prefill, decode})), "decode same"s);
        QCOMPARE(verdictOn(base, serving({{prefill.first, 1500}, decode, decode})), "prefill slower"s);
    }

    void theOptimizerEndsAStep_data()
    {
        QTest::addColumn<QStringList>("optimizers");
        QTest::addColumn<QString>("times");
        QTest::newRow("one") << QStringList{"AdamW"} << "[100000,100000,70000]";
        QTest::newRow("two kinds") << QStringList{"Muon", "AdamW"} << "[100000,100000,80000]";
        QTest::newRow("two of a kind") << QStringList{"SGD", "SGD"} << "[100000,100000,80000]";
        QTest::newRow("none") << QStringList{} << "[]";
    }

    void theOptimizerEndsAStep()
    {
        QFETCH(QStringList, optimizers);
        std::vector<std::string> names;
        std::ranges::transform(optimizers, std::back_inserter(names), &QString::toStdString);
        QTEST(QString::fromStdString(columnOf(stepsOf(training(3, names)), "step_ns")), "times");
    }

    void inferredStepsAreMarkedAndYieldToTheProfilers()
    {
        const Scratch files;
        SyntheticTrace trace = training(3, {"AdamW"});
        const Path path = files.write("trace.json", trace.text());
        for (const char* command : {"summary", "steps"}) {
            VERIFY_CONTAINS(runCli({command, path}).out, "over 3 inferred steps");
            QVERIFY(runCli({command, path, "--json"}).json().at("steps_inferred").get<bool>());
        }
        for (const char* command : {"advise", "path"}) {
            VERIFY_CONTAINS(runCli({command, path}).out, "inferred step");
            QVERIFY(runCli({command, path, "--json"}).json().at("steps_inferred").get<bool>());
        }
        VERIFY_CONTAINS(runCli({"diff", path, path}).out, "over 3 inferred steps");
        trace.annotation("ProfilerStep#5", 0, 300);
        QCOMPARE(columnOf(stepsOf(trace), "inferred"), "[false]"s);
    }

    void ranksThatCountTheirOwnStepsNeedNotAgree()
    {
        // The second rank's recording begins an iteration later.
        const Scratch files;
        const Path job = writeJob(files, 2, [](SyntheticTrace& trace, int rank) {
            for (int iteration = rank; iteration < 5; ++iteration) {
                trace.collective("allreduce", 1000 * iteration + 10, 50, 64 << iteration);
                trace.annotation("Optimizer.step#SGD.step", 1000 * iteration + 100, 10);
            }
        });
        const Json report = runCli({"collectives", job, "--json"}).json();
        QCOMPARE(report.at("faults").dump(), "[]"s);
        QCOMPARE(report.at("problems").dump(), "[]"s);
    }

    void aNamedFrameStartsAStep()
    {
        SyntheticTrace trace;
        for (int step = 0; step < 3; ++step) {
            trace.python("train.py(9): train_step", 100 * step, 98);
            trace.annotation(fmt::format("iteration {}", step + 10), 100 * step + 1, 5);
            trace.op("aten::mm", 100 * step + 10, 80);
        }
        trace.python("train.py(20): save", 300, 5000);
        QCOMPARE(columnOf(stepsOf(trace, {"--step-frame", "train_step"}), "step_ns"), "[100000,100000,98000]"s);
        const Json report = stepsOf(trace, {"--step-frame", "iteration"});
        QCOMPARE(columnOf(report, "step_ns"), "[100000,100000,89000]"s);
        QCOMPARE(columnOf(report, "inferred"), "[true,true,true]"s);
        QCOMPARE(columnOf(report, "gpu_busy_ns"), "[null,null,null]"s);

        const Scratch files;
        const CliResult result = runCli({"summary", files.write("trace.json", trace.text()), "--step-frame", "train"});
        QCOMPARE(result.status, 1);
        VERIFY_CONTAINS(result.err, "no thread has a frame named \"train\"");
    }

    void aSavedViewKeepsHowItsTracesWereRead()
    {
        const SavedView saved{.captures = {{"1", {{"/jobs/7"}, 0, {{"/jobs/graphs"}, "train_step"}}}}};
        QVERIFY(parseSavedView(writeSavedView(saved, "/jobs"), "/jobs").captures == saved.captures);
    }

    void publicTracesGiveTheReferenceValues()
    {
        REQUIRE_CORPUS();
        const Json expected = readJson(corpusPath("public/serving/expected.json"));
        QVERIFY(!expected.at("entries").empty());
        for (const Json& entry : expected.at("entries")) {
            if (entry.at("corpus").is_null())
                continue;
            std::vector<std::string> arguments{"steps", corpusPath(entry.at("corpus").get<std::string>()), "--json"};
            if (entry.contains("capture_corpus"))
                arguments.insert(arguments.end(),
                                 {"--graphs", corpusPath(entry.at("capture_corpus").get<std::string>())});
            const Json report = runCli(arguments).json();
            for (const char* key : {"phase", "batch_size", "tokens", "gpu_kernels", "gpu_busy_ns"})
                QCOMPARE(columnOf(report, key), columnOf(entry, key));
            for (const char* key : {"graph_launches", "graph_kernels", "graph_kernels_matched", "graph_ns_by_operator"})
                QCOMPARE(report.at(key).dump(), entry.at(key).dump());
        }
    }

    void aCursorFindsTheSameStepsAsASearch()
    {
        QVERIFY(holds(200, [] {
            Rank rank;
            Nanos start = 0;
            for (std::int64_t number = *rc::gen::inRange(-5, 1); number < 0; ++number) {
                start += *rc::gen::inRange(0, 10);
                rank.steps.push_back({number, {start, start + *rc::gen::inRange(0, 12)}});
            }
            StepCursor cursor(rank);
            for (const int time : *rc::gen::container<std::vector<int>>(40, rc::gen::inRange(-5, 60)))
                RC_ASSERT(cursor.stepAt(time) == rank.stepAt(time));
        }));
    }
};

RINGFIRE_TEST(StepsTest);
#include "steps_test.moc"
