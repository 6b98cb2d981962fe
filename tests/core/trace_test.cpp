#include "core/base/text.h"
#include "core/io/json_text.h"
#include "tests/support/support.h"

#include <random>

using namespace ringfire;
using namespace ringfire::test;

/// Reading traces: stacks, times, damage and folders. The traces here are synthetic.
class TraceTest : public QObject {
    Q_OBJECT

    static std::string event(std::string_view category, std::string_view name, int start, int duration,
                             std::string_view arguments = {}, int thread = 1)
    {
        return fmt::format(R"({{"ph":"X","cat":"{}","name":"{}","pid":1,"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
                           category, name, thread, start, duration, arguments);
    }

    static std::string trace(const std::vector<std::string>& events, std::string_view header = {},
                             std::string_view separator = ",\n")
    {
        return fmt::format(R"({{{}"traceEvents":[{}]}})", header, join(events, separator));
    }

    static std::string rankTrace(int rank)
    {
        return trace({event("cpu_op", "op", 0, rank + 1)}, fmt::format(R"("distributedInfo":{{"rank":{}}},)", rank));
    }

    static std::string stackOfRow(const Capture& capture, std::size_t row)
    {
        std::vector<std::string> names;
        for (const FrameId frame : capture.tree.stack(capture.ranks[0].threads[0].nodes[row]))
            names.emplace_back(capture.frames[frame].name);
        return join(names, ";");
    }

    static std::vector<std::string> randomEvents(std::mt19937& random)
    {
        const std::array names{"a", "b}, {", "q\\\"ph\\\": ", "é]", "c"};
        const auto below = [&](unsigned end) { return static_cast<int>(random() % end); };
        std::vector<std::string> events;
        for (int i = 0; i < 25; ++i) {
            const std::string link = fmt::format(R"("correlation":{},"shape":[{{"x":1}},{{"y":[]}}])", i + 1);
            events.push_back(
                event("cpu_op", names[random() % names.size()], below(200), 1 + below(60), {}, 1 + below(2)));
            events.push_back(event("cuda_runtime", "launch", below(200), 1, link));
            events.push_back(event("kernel", names[random() % names.size()], 300 + below(99), 1 + below(9), link, 7));
        }
        return events;
    }

    static std::string everything(const Capture& capture)
    {
        return stacksOf(capture, Metric::CpuTime) + stacksOf(capture, Metric::GpuTime) + problemsOf(capture);
    }

private slots:
    void timesAreExactNanoseconds()
    {
        QCOMPARE(parseMicroseconds("1735689600123456.789"), Nanos{1735689600123456789});
        QCOMPARE(parseMicroseconds("0.001"), Nanos{1});
        QCOMPARE(parseMicroseconds("1.5e3"), Nanos{1'500'000});
        QCOMPARE(parseMicroseconds("-2.25"), Nanos{-2250});
        for (const char* bad : {"", "nan", "inf", "1e300", "12x", "99999999999999999999"})
            QVERIFY2(!parseMicroseconds(bad), bad);
    }

    void kernelsHangUnderTheirLaunch()
    {
        const auto capture = loadText(trace({
            event("user_annotation", "phase", 0, 100),
            event("cpu_op", "mm", 10, 20),
            event("cuda_runtime", "cudaLaunchKernel", 12, 2, R"("correlation":5)"),
            event("cuda_runtime", "cudaGraphLaunch", 50, 2, R"("correlation":6)"),
            event("kernel", "gemm", 500, 7, R"("correlation":5)", 7),
            event("kernel", "first", 510, 3, R"("correlation":6)", 7),
            event("gpu_memcpy", "second", 520, 4, R"("correlation":6)", 7),
            event("kernel", "orphan", 530, 9, R"("correlation":99)", 7),
            event("gpu_user_annotation", "phase", 500, 40, {}, 7),
        }));
        QCOMPARE(stacksOf(*capture, Metric::GpuTime),
                 "[no recorded launch];orphan 9000\n"
                 "phase;cudaGraphLaunch;first 3000\n"
                 "phase;cudaGraphLaunch;second 4000\n"
                 "phase;mm;cudaLaunchKernel;gemm 7000\n"s);
    }

    void cpuTimeIsSelfTime()
    {
        const auto capture = loadText(trace({event("cpu_op", "outer", 0, 10), event("cpu_op", "inner", 2, 3)}));
        QCOMPARE(stacksOf(*capture, Metric::CpuTime), "outer 7000\nouter;inner 3000\n"s);
    }

    void aRunawayPythonFrameEndsWithItsCaller()
    {
        const auto capture = loadText(trace({
            event("python_function", "a.py(1): caller", 0, 10, R"("Python id":1,"Python parent id":null)"),
            event("python_function", "a.py(5): runaway", 2, 1000, R"("Python id":2,"Python parent id":1)"),
            event("cpu_op", "later", 50, 5),
        }));
        QCOMPARE(stacksOf(*capture, Metric::CpuTime), "caller 2000\ncaller;runaway 8000\nlater 5000\n"s);
        QCOMPARE(problemsOf(*capture), "clipped-python-frame:1"s);
    }

    void overlappingAnnotationsCountNoTimeTwice()
    {
        const auto capture =
            loadText(trace({event("user_annotation", "a", 0, 10), event("user_annotation", "b", 5, 10)}));
        QCOMPARE(sceneOf(capture).totals->total, Weight{15'000});
    }

    void callersAreTheEventsThatLastToTheEnd()
    {
        QVERIFY(holds(100, [](unsigned seed) {
            std::mt19937 random(seed);
            std::vector<TimeRange> ranges;
            std::vector<std::string> events;
            for (int i = 0; i < 18; ++i) {
                const int start = i * 5;
                const int length = 1 + static_cast<int>(random() % 100);
                ranges.push_back({start, start + length});
                events.push_back(event("user_annotation", std::to_string(i), start, length));
            }
            const auto capture = loadText(trace(events));
            for (std::size_t row = 0; row < ranges.size(); ++row) {
                std::vector<std::string> callers;
                for (std::size_t other = 0; other <= row; ++other) {
                    if (ranges[other].end >= ranges[row].end)
                        callers.push_back(std::to_string(other));
                }
                RC_ASSERT(stackOfRow(*capture, row) == join(callers, ";"));
            }
        }));
    }

    void ofManyRequestsInFlightTheShortestAreCallers()
    {
        // The first request outlasts none and none outlasts the last, so the 38 between them are staggered. So is the
        // step, since request 0 ends within it.
        std::vector<std::string> events{event("user_annotation", "serve", 0, 5000)};
        for (int i = 0; i < 40; ++i)
            events.push_back(event("user_annotation", std::to_string(i), 10 + i * 10, 1000));
        events.push_back(event("user_annotation", "step", 205, 810));
        events.push_back(event("cpu_op", "op", 500, 5));
        const auto capture = loadText(trace(events));
        QCOMPARE(stackOfRow(*capture, 42), "serve;0;step;24;25;26;27;28;29;30;31;32;33;34;35;36;37;38;39;op"s);
        QCOMPARE(stackOfRow(*capture, 2), "serve;1"s);
        QCOMPARE(sceneOf(capture).totals->total, Weight{5'000'000});
    }

    void anEndClosesItsNamesakeOrElseTheInnermost()
    {
        std::vector<std::string> marks;
        for (const std::string_view mark : {"Ba", "Bb", "Ba", "Bc", "Eb", "Ea", "Ex", "Ea"})
            marks.push_back(fmt::format(R"({{"ph":"{}","cat":"user_annotation","name":"{}","pid":1,"tid":1,"ts":{}}})",
                                        mark[0], mark[1], marks.size()));
        const auto capture = loadText(trace(marks));
        QCOMPARE(capture->ranks[0].threads[0].ends, (std::vector<Nanos>{7000, 4000, 5000, 6000}));
    }

    void pythonFramesAcrossTwoStepsAllStayCallers()
    {
        std::vector<std::string> events{event("user_annotation", "first", 0, 100),
                                        event("user_annotation", "second", 110, 1000), event("cpu_op", "op", 120, 5)};
        std::string frames;
        for (int i = 0; i < 30; ++i) {
            events.push_back(event("python_function", fmt::format("a.py(1): f{}", i), 10 + i, 200 - 2 * i));
            frames += fmt::format("f{};", i);
        }
        QCOMPARE(stackOfRow(*loadText(trace(events)), 32), frames + "second;op");
    }

    void gpuWorkBelongsToTheStepThatLaunchedIt()
    {
        const auto capture = loadText(trace({
            event("user_annotation", "ProfilerStep#1", 0, 10),
            event("user_annotation", "ProfilerStep#2", 10, 10),
            event("cuda_runtime", "launch", 8, 1, R"("correlation":1)"),
            event("kernel", "late", 15, 2, R"("correlation":1)", 7),
        }));
        QCOMPARE(stacksOf(*capture, Metric::GpuTime, {.step = 1}), "ProfilerStep;launch;late 2000\n"s);
        QCOMPARE(stacksOf(*capture, Metric::GpuTime, {.step = 2}), ""s);
    }

    void chunksThreadsOrderAndLayoutChangeNothing()
    {
        QVERIFY(holds(40, [](unsigned seed) {
            std::mt19937 random(seed);
            std::vector<std::string> events = randomEvents(random);
            const std::string plain = everything(*loadText(trace(events), {1}));
            std::ranges::shuffle(events, random);
            const std::string text = seed % 2 ? Json::parse(trace(events)).dump(2) : trace(events, {}, ",");
            RC_ASSERT(everything(*loadText(text, {1 + seed % 4, 1 + random() % 900})) == plain);
        }));
    }

    void unescapedQuotesLoseNoEvent()
    {
        const std::array faults{R"("text":"say "hi" twice")", "\"text\":\"6\" nail\"", R"("path":"C:\users\x")",
                                R"("speed":inf)", R"("empty": ,"next":1)"};
        QVERIFY(holds(40, [&](unsigned seed) {
            std::mt19937 random(seed);
            std::vector<std::string> events = randomEvents(random);
            const std::size_t place = random() % events.size();
            events.insert(events.begin() + static_cast<std::ptrdiff_t>(place), event("cpu_op", "hurt", 900, 5));
            const std::string sound = stacksOf(*loadText(trace(events)), Metric::CpuTime);
            events[place] = event("cpu_op", "hurt", 900, 5, faults[random() % faults.size()]);
            RC_ASSERT(stacksOf(*loadText(trace(events), {2, 1 + random() % 2000}), Metric::CpuTime) == sound);
        }));
    }

    void aCutKeepsEveryWholeEvent()
    {
        const std::vector events{event("kernel", "a", 0, 1), event("kernel", "b", 1, 1), event("kernel", "c", 2, 1)};
        const std::string text = trace(events);
        for (std::size_t size = text.find(events[1]); size < text.size() - 1; ++size) {
            const std::string cut = text.substr(0, size);
            const auto capture = loadText(cut, {2, 64});
            const auto whole = std::ranges::count_if(events, [&](const std::string& e) { return contains(cut, e); });
            QCOMPARE(sceneOf(capture).totals->total, Weight{1000} * whole);
            QCOMPARE(problemsOf(*capture), "truncated:1"s);
        }
    }

    void zstdAndUtf16AreToldByContent()
    {
        const std::string text = trace({event("cpu_op", "op", 0, 1)});
        // A zstd frame of one raw block.
        const std::size_t block = text.size() << 3 | 1;
        const std::string zstd = "\x28\xB5\x2F\xFD\x20"s + static_cast<char>(text.size())
            + static_cast<char>(block & 0xFF) + static_cast<char>(block >> 8) + '\0' + text;
        std::string utf16 = "\xFF\xFE";
        for (const char c : text)
            utf16 += {c, '\0'};
        for (const std::string& content : {zstd, utf16})
            QCOMPARE(stacksOf(*loadText(content), Metric::CpuTime), "op 1000\n"s);
    }

    void aFolderMayRepeatAFileThatWasNamedBefore()
    {
        const Scratch scratch;
        const Path file = scratch.write("job/a.folded", "main;work 3\n");
        scratch.write("job/README", "Notes");
        Progress progress;
        const Loaded loaded = loadCaptures({file, scratch.path("job")}, progress);
        QVERIFY(loaded.refusals.empty());
        QCOMPARE(loaded.captures.size(), 1U);
        QCOMPARE(stacksOf(*loaded.captures[0], Metric::Samples), "main;work 3\n"s);
        QCOMPARE(problemsOf(*loaded.captures[0]), "skipped-file:1"s);
    }

    void refusalsNameTheFileAndTheCause()
    {
        const Scratch scratch;
        VERIFY_CONTAINS(errorOf([&] { load(scratch.write("other.json", R"({"a":1})")); }), "other.json");
        VERIFY_CONTAINS(errorOf([&] { load(scratch.path("other.json")); }), "no traceEvents");
        VERIFY_CONTAINS(errorOf([&] { load(scratch.path("absent.json")); }), "absent.json");
        VERIFY_CONTAINS(errorOf([&] { loadText(trace({})); }), "no timed event");
    }

    void ranksComeFromTheTraceAndThenFromItsName()
    {
        const Scratch scratch;
        scratch.write("rank0.json", rankTrace(3));
        scratch.write("worker_rank10.json", trace({event("cpu_op", "op", 0, 1)}));
        scratch.write("notes.txt", "Run on Tuesday.");
        const auto capture = load(scratch.path());
        QCOMPARE(capture->ranks.size(), std::size_t{2});
        QCOMPARE(capture->ranks[0].number, 3);
        QCOMPARE(capture->ranks[1].number, 10);
        QCOMPARE(stacksOf(*capture, Metric::CpuTime), "op 5000\n"s);
        QCOMPARE(stacksOf(*capture, Metric::CpuTime, {.rank = 0}), "op 4000\n"s);
        QCOMPARE(problemsOf(*capture), "skipped-file:1"s);
    }

    void bareNumbersAreRanksOnlyFromZero()
    {
        const Scratch scratch;
        const std::string text = trace({event("cpu_op", "op", 0, 1)});
        for (const char* name :
             {"steps/trace_5.json", "steps/trace_10.json", "ranks/trace_0.json", "ranks/trace_1.json"})
            scratch.write(name, text);
        QCOMPARE(errorOf([&] { load(scratch.path("steps")); }), "several captures"s);
        QCOMPARE(load(scratch.path("ranks"))->ranks.size(), std::size_t{2});
        scratch.write("odd/rank0.json", text);
        scratch.write("odd/rank1.json", trace({event("user_annotation", "ProfilerStep#7", 0, 1)}));
        QCOMPARE(problemsOf(*load(scratch.path("odd"))), "mismatched-ranks:1"s);
    }

    void twoFilesOfOneRankAreNeverSummed()
    {
        const Scratch scratch;
        Progress progress;
        const Loaded loaded =
            loadCaptures({scratch.write("a.json", rankTrace(0)), scratch.write("b.json", rankTrace(0))}, progress);
        QCOMPARE(loaded.captures.size(), std::size_t{2});
        QCOMPARE(stacksOf(*loaded.captures[0], Metric::CpuTime), "op 1000\n"s);
        VERIFY_CONTAINS(problemsOf(*loaded.captures[0]) + problemsOf(*loaded.captures[1]), "repeated-rank");
    }

    void cancellingLeavesNoCapture()
    {
        Progress progress;
        progress.cancelled = true;
        QVERIFY_THROWS_EXCEPTION(Cancelled, loadCaptures({dataPath("gpu/ddp-hook")}, progress));
    }
};

RINGFIRE_TEST(TraceTest);
#include "trace_test.moc"
