#include "core/analysis/job/digesters.h"
#include "core/analysis/steps/graph_coverage.h"
#include "core/base/text.h"
#include "core/report/collective_report.h"
#include "tests/support/synthetic_trace.h"

using namespace ringfire;
using namespace ringfire::test;

/// The kernels of replayed graphs get their stacks from the capture, and never by a guess.
class GraphStacksTest : public QObject {
    Q_OBJECT

    using Kernels = std::vector<SyntheticTrace::GraphKernel>;

    /// A recording with a module for each "module:kernel", whose operator is named after the kernel.
    static void record(SyntheticTrace& trace, int start, const std::vector<std::string>& launches, int tokens = 0,
                       bool namesKernels = true)
    {
        const int length = 10 * static_cast<int>(launches.size()) + 20;
        trace.python("engine.py(3): capture", start, length);
        if (tokens > 0)
            trace.annotation(fmt::format("capture_{}_FULL", tokens), start, length);
        trace.runtime("hipStreamBeginCapture", start + 1, 1);
        int time = start + 10;
        for (const std::string& launch : launches) {
            const std::vector<std::string_view> parts = split(launch, ':');
            trace.python(fmt::format("model.py(7): {}", parts[0]), time, 8);
            trace.op(fmt::format("aten::{}", parts[1]), time + 1, 6, fmt::format("'Input Dims':[[{},4]]", tokens));
            trace.capturedLaunch(namesKernels ? parts[1] : "", time + 2);
            time += 10;
        }
        trace.runtime("hipStreamEndCapture", time + 1, 1);
    }

    static std::shared_ptr<const Capture> loadWith(const SyntheticTrace& job, const SyntheticTrace& capture)
    {
        const Scratch files;
        Progress progress;
        const ReadChoices choices{{files.write("graphs.json", capture.text())}};
        return loadCaptures({files.write("job.json", job.text())}, progress, {2}, {}, choices).captures.at(0);
    }

    /// The frames beneath the launch of each kernel, a line each.
    static std::string borrowedIn(const Capture& capture)
    {
        std::string text;
        for (const GpuTrack& stream : capture.ranks[0].streams) {
            for (const NodeId node : stream.nodes) {
                std::vector<std::string> names;
                for (const FrameId id : capture.tree.stack(node)) {
                    if (const Frame frame = capture.frames[id]; launchesGraph(frame))
                        names.clear();
                    else if (frame.kind != FrameKind::Runtime)
                        names.emplace_back(frame.name);
                }
                text += replaceAll(join(names, " "), "from graph ", "") + '\n';
            }
        }
        return text;
    }

    static std::string shapesIn(const Capture& capture)
    {
        const Rank& rank = capture.ranks[0];
        std::vector<std::string> shapes(rank.streams[0].nodes.size());
        for (std::uint32_t row = 0; row < shapes.size(); ++row)
            shapes[row] = rank.argsPool.text[rank.argsOf({true, 0, row}).shapes];
        return join(shapes, "|");
    }

    static std::int64_t matchedIn(const Capture& capture)
    {
        return graphCoverageOf(capture, {}, Progress()).matched().value().count;
    }

private slots:
    void aKernelGetsTheStackAndShapesOfItsLaunch()
    {
        SyntheticTrace capture;
        record(capture, 0, {"first:norm", "first:mm"}, 8);
        SyntheticTrace job;
        job.replay(10, 20, 5, {{"norm"}, {"mm", 7, "'grid':[2,1,1]"}});
        const auto loaded = loadWith(job, capture);
        QCOMPARE(borrowedIn(*loaded), "[capture] first aten::norm norm\n[capture] first aten::mm mm\n"s);
        QCOMPARE(shapesIn(*loaded), "[[8,4]]|[[8,4]]"s);
        const Rank& rank = loaded->ranks[0];
        QCOMPARE(rank.argsOf({true, 0, 1}).grid.value()[0], 2U);
        QVERIFY(rank.launchOf({true, 0, 1}) == EventPlace({false, 0, 0}));
        QCOMPARE(problemsOf(*loaded), "borrowed-stacks:1"s);
    }

    void laterKernelsOfOneOperatorAreToldFromItsFirst()
    {
        SyntheticTrace capture;
        capture.runtime("hipStreamBeginCapture", 0, 1);
        for (const int start : {10, 20}) {
            capture.op("aten::mm", start, 8, "'Input Dims':[[8,4],[4,4]]");
            capture.capturedLaunch("split", start + 1);
            capture.capturedLaunch("reduce", start + 3);
        }
        capture.runtime("hipStreamEndCapture", 40, 1);
        SyntheticTrace job;
        job.replay(10, 20, 5, {{"split"}, {"reduce"}, {"split"}, {"reduce"}});
        const auto loaded = loadWith(job, capture);
        for (std::uint32_t row = 0; row < 4; ++row)
            QCOMPARE(loaded->ranks[0].argsOf({true, 0, row}).continuesOperator, row % 2 == 1);
    }

    void piecewiseGraphsAreToldApartByTheirOrder()
    {
        SyntheticTrace capture;
        record(capture, 0, {"embed:gather"});
        record(capture, 100, {"first:mm"});
        record(capture, 200, {"second:mm"});
        SyntheticTrace job;
        job.annotation("execute_context_1(6)_generation_2(2)", 0, 50);
        job.replay(10, 20, 5, {{"gather"}});
        job.replay(20, 30, 5, {{"mm"}});
        job.replay(30, 40, 5, {{"mm"}});
        // The trace ends within this step, so its one piece could be either layer.
        job.annotation("execute_context_1(6)_generation_2(2)", 100, 50);
        job.replay(110, 120, 5, {{"mm"}});
        const auto loaded = loadWith(job, capture);
        QCOMPARE(borrowedIn(*loaded),
                 "[capture] embed aten::gather gather\n[capture] first aten::mm mm\n[capture] second aten::mm mm\n"
                 "[capture, shared frames] aten::mm mm\n"s);
        QCOMPARE(matchedIn(*loaded), 3);
    }

    void lostKernelsLeaveOnlyWhatIsCertain_data()
    {
        QTest::addColumn<QList<int>>("lost");
        QTest::addColumn<int>("matched");
        QTest::newRow("the last") << QList<int>{19} << 19;
        QTest::newRow("one of two that follow each other") << QList<int>{4} << 18;
        QTest::newRow("over a twentieth") << QList<int>{18, 19} << 0;
    }

    void lostKernelsLeaveOnlyWhatIsCertain()
    {
        QFETCH(QList<int>, lost);
        std::vector<std::string> launches;
        Kernels replayed;
        for (int i = 0; i < 20; ++i) {
            const std::string kernel = fmt::format("k{}", i == 5 ? 4 : i);
            launches.push_back(fmt::format("layer{}:{}", i, kernel));
            if (!lost.contains(i))
                replayed.push_back({kernel});
        }
        SyntheticTrace capture;
        record(capture, 0, launches);
        SyntheticTrace job;
        job.replay(10, 20, 5, replayed);
        QTEST(static_cast<int>(matchedIn(*loadWith(job, capture))), "matched");
    }

    void aLaunchThatRanWasNotCaptured()
    {
        SyntheticTrace trace;
        trace.runtime("hipStreamBeginCapture", 0, 1);
        trace.copy("hipLaunchKernel", 2, 1, "Memcpy DtoD", 3, 1);
        trace.capturedLaunch("mm", 5);
        trace.runtime("hipStreamEndCapture", 8, 1);
        trace.replay(10, 20, 5, {{"mm"}});
        QCOMPARE(matchedIn(*trace.load()), 1);
    }

    void theSmallestGraphThatHoldsTheTokensIsTaken()
    {
        SyntheticTrace capture;
        for (const int tokens : {32, 16, 8})
            record(capture, 1000 - 10 * tokens, {"layer:mm"}, tokens);
        SyntheticTrace job;
        for (const int tokens : {3, 8, 9, 33}) {
            job.annotation(fmt::format("step[DECODE bs={}]", tokens), 100 * tokens, 50);
            job.replay(100 * tokens + 1, 100 * tokens + 5, 5, {{"mm"}});
        }
        const auto loaded = loadWith(job, capture);
        QCOMPARE(shapesIn(*loaded), "[[8,4]]|[[8,4]]|[[16,4]]|"s);
        QCOMPARE(matchedIn(*loaded), 3);

        // A lone graph of another size has the right stacks and the wrong shapes.
        SyntheticTrace lone;
        record(lone, 0, {"layer:mm"}, 16);
        QCOMPARE(shapesIn(*loadWith(job, lone)), "||[[16,4]]|"s);
        QCOMPARE(matchedIn(*loadWith(job, lone)), 4);
    }

    void aFarLargerGraphLendsNoShapesIfASmallerOneWouldHaveDone()
    {
        SyntheticTrace capture;
        record(capture, 0, {"layer:mm"}, 256);
        record(capture, 100, {"layer:gemv"}, 8);
        SyntheticTrace job;
        job.annotation("step[DECODE bs=8]", 0, 50);
        job.replay(1, 5, 5, {{"mm"}});
        QCOMPARE(shapesIn(*loadWith(job, capture)), ""s);
    }

    void theSizeInAFilesNameCountsRequests()
    {
        const Scratch files;
        SyntheticTrace capture;
        record(capture, 0, {"layer:mm"});
        SyntheticTrace job;
        job.annotation("step[TARGET_VERIFY bs=8 g_sq=32]", 0, 50);
        job.replay(1, 5, 5, {{"mm"}});
        const auto shapesFrom = [&](const char* name) {
            Progress progress;
            const ReadChoices choices{{files.write(name, capture.text())}};
            return shapesIn(
                *loadCaptures({files.write("job.json", job.text())}, progress, {2}, {}, choices).captures.at(0));
        };
        QCOMPARE(shapesFrom("bs_8_rank0.json"), "[[0,4]]"s);
        QCOMPARE(shapesFrom("bs_32_rank0.json"), ""s);
    }

    void countsAloneAreInferredAndOnlyOnOneStream()
    {
        SyntheticTrace capture;
        record(capture, 0, {"first:norm", "first:mm"}, 0, false);
        SyntheticTrace job;
        job.replay(10, 20, 5, {{"a"}, {"b"}});
        job.replay(30, 40, 5, {{"c"}});
        job.replay(50, 60, 5, {{"d"}, {"e", 8}});
        const auto loaded = loadWith(job, capture);
        QCOMPARE(borrowedIn(*loaded),
                 "[capture, inferred] first aten::norm a\n[capture, inferred] first aten::mm b\nc\nd\ne\n"s);
        QCOMPARE(matchedIn(*loaded), 0);
    }

    void anAnnotationGoesBeforeTheCapture()
    {
        SyntheticTrace job;
        job.replay(10, 20, 5, {{"a", 7, "'graph node id':4,'annotation':'attention'"}, {"b"}});
        QCOMPARE(borrowedIn(*job.load()), "[annotation] attention a\nb\n"s);
        QCOMPARE(matchedIn(*job.load()), 1);
        SyntheticTrace capture;
        record(capture, 0, {"first:norm", "first:mm"}, 0, false);
        QCOMPARE(borrowedIn(*loadWith(job, capture)),
                 "[annotation] attention a\n[capture, inferred] first aten::mm b\n"s);
    }

    void aWrongCaptureMatchesNothingAndSaysSo()
    {
        const Scratch files;
        SyntheticTrace capture;
        record(capture, 0, {"first:rms_norm", "first:conv", "second:rms_norm", "second:conv"});
        const Path job = dataPath("serving/rank0.json");
        const CliResult result =
            runCli({"steps", "--graphs", files.write("other.json", capture.text()), job, "--json"});
        QCOMPARE(result.json().at("graph_kernels_matched").dump(), "0"s);
        VERIFY_CONTAINS(result.err, "no replay fits a graph of other.json");
        VERIFY_CONTAINS(runCli({"summary", job, "--graphs", job}).err, "no graph is captured in rank0.json");
        const CliResult absent = runCli({"summary", job, "--graphs", files.path("absent.json")});
        QCOMPARE(absent.status, 1);
        VERIFY_CONTAINS(absent.err, "absent.json");
    }

    void eachRankOfAFolderTakesItsOwnCapture()
    {
        const Scratch files;
        for (const char* run : {"a", "b"}) {
            for (int rank = 0; rank < 2; ++rank) {
                SyntheticTrace job(rank, 2);
                job.replay(10, 20, 5, {{"mm"}});
                files.write(fmt::format("{}/rank{}.json", run, rank), job.text());
                SyntheticTrace capture(rank, 2);
                record(capture, 0, {fmt::format("stage_{}{}:mm", run, rank)});
                files.write(fmt::format("{}/start/{}.json", run, rank), capture.text());
            }
        }
        Progress progress;
        const Loaded loaded = loadCaptures({files.path()}, progress);
        QCOMPARE(loaded.captures.size(), std::size_t{2});
        VERIFY_CONTAINS(stacksOf(*loaded.captures[0], Metric::GpuTime, {.rank = 1}), "stage_a1");
        VERIFY_CONTAINS(stacksOf(*loaded.captures[1], Metric::GpuTime, {.rank = 0}), "stage_b0");
    }

    void digestsAgreeWithAWholeLoad()
    {
        // Rank 1 is a straggler, so its file is read once more, and must then have the same stacks.
        const Scratch files;
        const Path job = writeJob(files, 2, [](SyntheticTrace& trace, int rank) {
            for (int start = 0; start < 6000; start += 1000) {
                trace.annotation("iteration", start, 990);
                trace.replay(start + 5, start + 10, 100 + 600 * rank, {{"mm"}});
                trace.collective("allreduce", start + 120 + 600 * rank, 650 - 600 * rank, 64);
            }
        });
        SyntheticTrace capture(0, 2);
        record(capture, 0, {"layer:mm"});
        files.write("job/capture_traces/graphs.json", capture.text());
        Progress progress;
        const auto open = [&](const FileDigester& digest) {
            return loadCaptures({job}, progress, {2}, digest, {{}, "iteration"}).captures.at(0);
        };
        const auto reportOf = [&](JobAnalysis analysis) {
            const auto shared = std::make_shared<const JobAnalysis>(std::move(analysis));
            const auto listing =
                std::make_shared<const CollectiveListing>(shared, Filter(), CountGrouping::Step, progress);
            return writeReport(collectiveReport(listing, 20), Form::Json);
        };
        const auto whole = open({});
        QCOMPARE(analyseJob(whole, progress).skew.stragglers.size(), std::size_t{1});
        JobDigester digester(0);
        QCOMPARE(reportOf(digester.job(open(std::bind_front(&JobDigester::digest, &digester)), progress)),
                 reportOf(analyseJob(whole, progress)));
        const SummaryDigester summary(Metric::GpuTime, {.step = 2});
        const std::string stacks = stacksOf(*whole, Metric::GpuTime, {.step = 2});
        VERIFY_CONTAINS(stacks, "aten::mm");
        QCOMPARE(stacksOf(*open(std::bind_front(&SummaryDigester::digest, &summary)), Metric::GpuTime, {.step = 2}),
                 stacks);
    }
};

RINGFIRE_TEST(GraphStacksTest);
#include "graph_stacks_test.moc"
