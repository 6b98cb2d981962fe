#include "core/base/text.h"
#include "core/model/frame_text.h"
#include "tests/support/synthetic_snapshot.h"
#include "tests/support/synthetic_trace.h"

using namespace ringfire;
using namespace ringfire::test;

/// speedscope files, py-spy's files, and folders of several formats.
class FormatsTest : public QObject {
    Q_OBJECT

    /// With apostrophes for quotes, and the frames a, b and c.
    static std::string speedscope(std::string_view profiles)
    {
        return replaceAll(fmt::format("{{'profiles':[{}],'shared':{{'frames':[{{'name':'a','file':'x.py','line':3}},"
                                      "{{'name':'b (y.py:4)'}},{{'name':'c','kind':'kernel'}}]}}}}",
                                      profiles),
                          "'", "\"");
    }

    static std::string evented(std::string_view unit, std::string_view events)
    {
        std::vector<std::string> list;
        for (const std::string_view event : split(events, ' '))
            list.push_back(fmt::format("{{'type':'{}','frame':{},'at':{}}}", event[0], event[1], event.substr(3)));
        return speedscope(
            fmt::format("{{'type':'evented','unit':'{}','endValue':20,'events':[{}]}}", unit, join(list, ",")));
    }

    static std::string traceOfRank(int rank)
    {
        SyntheticTrace trace(rank, 2);
        trace.collective("allreduce", 10, 5, 4);
        return trace.text();
    }

    static std::string snapshotOf(Bytes mebibytes)
    {
        return SyntheticSnapshot().alloc(1, mebibytes, "f (a.py:1)").pickle();
    }

    static std::vector<std::shared_ptr<const Capture>> capturesIn(const std::vector<Path>& paths)
    {
        Progress progress;
        return loadCaptures(paths, progress).captures;
    }

private slots:
    void samplesInTimeBecomeSlices()
    {
        const auto capture =
            loadText(speedscope("{'type':'sampled','name':'one','unit':'seconds','startValue':1,"
                                "'samples':[[0,1],[0,1],[0,2],[],[0]],'weights':[0.01,0.01,0.01,0.01,0.01]}"));
        QCOMPARE(stacksOf(*capture, Metric::Samples), "[empty stack] 1\na 1\na;b 2\na;c 1\n"s);
        const Track& thread = capture->ranks[0].threads.at(0);
        std::string slices;
        for (std::size_t i = 0; i < thread.nodes.size(); ++i)
            slices += fmt::format("{} {}-{};", writeFrame(capture->frames[capture->tree.frame(thread.nodes[i])]),
                                  thread.starts[i] / 1'000'000, thread.ends[i] / 1'000'000);
        QCOMPARE(slices,
                 "a (x.py:3) 1000-1030;b (y.py:4) 1000-1020;c [kernel] 1020-1030;[empty stack] 1030-1040;"
                 "a (x.py:3) 1040-1050;"s);
    }

    void wholeWeightsAreKept()
    {
        const auto capture =
            loadText(speedscope("{'type':'sampled','unit':'milliseconds','samples':[[0],[1]],'weights':[3,4]},"
                                "{'type':'sampled','unit':'bytes','samples':[[0]],'weights':[99]}"));
        QCOMPARE(stacksOf(*capture, Metric::Samples), "a 3\nb 4\n"s);
        QCOMPARE(stacksOf(*capture, Metric::CpuTime), "a 3000000\nb 4000000\n"s);
        QCOMPARE(problemsOf(*capture), "skipped-file:1"s);
    }

    void eventsGiveSelfWeights()
    {
        const std::string events = "O0@0 O1@0 C1@2 O1@2 O0@3 C0@4 C1@6 C0@9";
        QCOMPARE(stacksOf(*loadText(evented("none", events)), Metric::Samples), "a 3\na;b 5\na;b;a 1\n"s);
        QCOMPARE(stacksOf(*loadText(evented("microseconds", events)), Metric::CpuTime),
                 "a 3000\na;b 5000\na;b;a 1000\n"s);
        const auto damaged = loadText(evented("nanoseconds", "C2@0 O0@0 O1@1 O7@2 C0@4 O2@3 O2@15"));
        QCOMPARE(stacksOf(*damaged, Metric::CpuTime), "a 1\na;b 3\nc 5\n"s);
        QCOMPARE(problemsOf(*damaged), "truncated:1 unreadable-event:1 bad-time:1 unmatched-begin-end:2"s);
    }

    void badSpeedscopeFilesAreReported()
    {
        const auto sampled = [](std::string_view rest) {
            return speedscope(fmt::format("{{'type':'sampled',{}}}", rest));
        };
        const auto capture = loadText(sampled("'samples':[[0],[9],[-1],null,[1],[2]],'weights':[2,1,1,1,-1,null]"));
        QCOMPARE(stacksOf(*capture, Metric::Samples), "a 2\n"s);
        QCOMPARE(problemsOf(*capture), "unreadable-event:5"s);
        VERIFY_CONTAINS(errorOf([&] { loadText(sampled("'samples':[[0]],'weights':[1,2]")); }),
                        "1 sample but 2 weights");
        VERIFY_CONTAINS(errorOf([&] { loadText(sampled("'samples':[[0]],'weights':[1e300]")); }), "2^60");
        VERIFY_CONTAINS(errorOf([&] { loadText(sampled("'samples':[]")); }), "no samples");
        VERIFY_CONTAINS(errorOf([&] { loadText(sampled("'samples':[[0]]").substr(0, 40)); }),
                        "byte 40: this speedscope file stops");
        VERIFY_CONTAINS(errorOf([&] { loadText(sampled("'x':" + std::string(2000, '['))); }), "levels of nesting");
    }

    void utf16IsRead()
    {
        std::string wide = "\xFF\xFE";
        for (const char c : evented("none", "O0@0 C0@2"))
            wide.append({c, '\0'});
        QCOMPARE(stacksOf(*loadText(wide), Metric::Samples), "a 2\n"s);
    }

    void exportStacksGetsTheNamesOfATrace()
    {
        QCOMPARE(
            stacksOf(*loadText("<built-in_method__fused_of_type_object_at_0x7f>;a.py(3):__step;nn.Module:_Net 4\n"),
                     Metric::Samples),
            "nn.Module: Net;_step;<built-in method _fused of type object> 4\n"s);
    }

    void anExportReadsBack()
    {
        const Scratch scratch;
        const Path exported = scratch.path("a.speedscope.json");
        QCOMPARE(runCli({"flame", dataPath("gpu/fsdp2"), "-o", exported}).status, 0);
        QCOMPARE(stacksOf(*load(exported), Metric::Samples), stacksOf(*load(dataPath("gpu/fsdp2")), Metric::GpuTime));
        QCOMPARE(metricsOf(*load(exported)), std::vector{Metric::Samples});
    }

    void pySpyFormatsAgree()
    {
        // Separate recordings of one job, which also waits for data, so their shares agree only roughly.
        // The counts are py-spy's own.
        const std::map<std::string, Weight> counts{{"raw.folded.gz", 507},
                                                   {"raw-native.folded.gz", 123},
                                                   {"speedscope.json.gz", 509},
                                                   {"speedscope-native.json.gz", 127}};
        for (const auto& [name, count] : counts)
            QCOMPARE(sceneOf(load(dataPath("py-spy/" + name)), "pytorch", Metric::Samples).totals->total, count);
        const Scene raw = sceneOf(load(dataPath("py-spy/raw.folded.gz")));
        for (const std::string name : {"speedscope.json.gz", "chrometrace.json.gz"}) {
            const Scene scene = sceneOf(load(dataPath("py-spy/" + name)));
            for (const char* domain : {"ACTIVATION", "BACKWARD", "OPTIMIZER", "NET"}) {
                const auto percent = [&](const Scene& of) {
                    return 100 * weightOf(of, domain) / (of.totals->total - weightOf(of, "UNKNOWN"));
                };
                QVERIFY2(percent(scene) > 0 && std::abs(percent(scene) - percent(raw)) < 10, domain);
            }
        }
        QCOMPARE(load(dataPath("py-spy/speedscope.json.gz"))->ranks[0].threads[0].label, "main thread"s);
    }

    void publicSpeedscopeFilesGiveTheirFigures()
    {
        REQUIRE_CORPUS();
        const Json files = readJson(corpusPath("public/stacks/expected.json"))["files"];
        const auto threads = load(corpusPath("public/stacks/py_spy_4_threads.speedscope.json"));
        Weight samples = 0;
        Nanos time = 0;
        for (const Json& profile : files["py_spy_4_threads.speedscope.json"]["plain"]["profiles"]) {
            samples += profile["samples"].get<Weight>();
            time += std::llround(profile["total_weight"].get<double>() * 1e9);
        }
        QCOMPARE(threads->ranks[0].threads.size(), std::size_t{4});
        QCOMPARE(sceneOf(threads, "pytorch", Metric::Samples).totals->total, samples);
        QCOMPARE(sceneOf(threads).totals->total, time);
        QCOMPARE(sceneOf(load(corpusPath("public/stacks/evented.speedscope.json"))).totals->total,
                 files["evented.speedscope.json"]["plain"]["profiles"][0]["span"].get<Weight>());
    }

    void aMixedFolderIsOneJob()
    {
        const auto traces = load(dataPath("gpu/ddp-hook"));
        const auto snapshots = load(dataPath("gpu/ddp-hook-snapshot"));
        const Scratch scratch;
        std::filesystem::copy(dataPath("gpu/ddp-hook"), scratch.path("traces"));
        std::filesystem::copy(dataPath("gpu/ddp-hook-snapshot"), scratch.path("memory"));
        scratch.write("rank1.folded", "a;b 4\n");
        const auto job = load(scratch.path());
        QCOMPARE(job->ranks.size(), std::size_t{2});
        QCOMPARE(job->ranks[1].file, scratch.path("traces/rank1.json.gz").string());
        QCOMPARE(job->ranks[1].otherFiles.size(), std::size_t{2});
        QCOMPARE(job->ranks[1].collectives.calls.size(), traces->ranks[1].collectives.calls.size());
        QCOMPARE(stacksOf(*job, Metric::GpuTime), stacksOf(*traces, Metric::GpuTime));
        QCOMPARE(stacksOf(*job, Metric::PeakBytes), stacksOf(*snapshots, Metric::PeakBytes));
        QCOMPARE(stacksOf(*job, Metric::Samples), "a;b 4\n"s);
        QCOMPARE(problemsOf(*job).find("repeated"), std::string::npos);
        for (const char* command : {"summary", "collectives", "memory"})
            QCOMPARE(runCli({command, scratch.path()}).status, 0);
    }

    void dumpsGiveTheirCollectivesOnlyWithoutTraces()
    {
        const Scratch scratch;
        const auto dumps = load(dataPath("flight/skipped/pickle"));
        for (const int rank : {0, 1, 3})
            scratch.write(fmt::format("dumps/fr.{}.pkl", rank),
                          readText(dataPath(fmt::format("flight/skipped/pickle/rank_{}", rank))));
        scratch.write("rank3.pickle", snapshotOf(1));
        const auto untraced = load(scratch.path());
        QCOMPARE(untraced->ranks.size(), std::size_t{3});
        QVERIFY(untraced->ranks[2].flight && !untraced->ranks[2].memory.devices.empty());
        QCOMPARE(untraced->ranks[2].collectives.calls.size(), dumps->ranks[3].collectives.calls.size());

        SyntheticTrace trace(0, 4);
        trace.collective("allreduce", 10, 5, 4);
        scratch.write("traces/a.json", trace.text());
        const auto traced = load(scratch.path());
        QVERIFY(traced->ranks[0].flight && traced->ranks[1].flight);
        QCOMPARE(traced->ranks[0].collectives.calls.size(), std::size_t{1});
        QVERIFY(traced->ranks[1].collectives.calls.empty());
        QCOMPARE(runCli({"collectives", scratch.path()}).status, 0);
    }

    void ranksMayLackAFormat()
    {
        const Scratch scratch;
        scratch.write("rank0.json", traceOfRank(0));
        scratch.write("rank1.pickle", snapshotOf(3));
        const auto job = load(scratch.path());
        QCOMPARE(job->ranks.size(), std::size_t{2});
        QCOMPARE(stacksOf(*job, Metric::PeakBytes), fmt::format("f {}\n", 3 * kMiB));
        VERIFY_CONTAINS(job->problems.at(0).message(), "traces of 1 of 2");
        for (const char* command : {"summary", "collectives", "memory"})
            QCOMPARE(runCli({command, scratch.path()}).status, 0);
    }

    void runsSideBySideKeepTheirFiles()
    {
        const Scratch scratch;
        scratch.write("a/traces/rank0.json", traceOfRank(0));
        scratch.write("b/memory/rank0.pickle", snapshotOf(2));
        scratch.write("b/traces/rank0.json", traceOfRank(0));
        scratch.write("c/rank0.pickle", snapshotOf(2));
        scratch.write("c/rank5.pickle", snapshotOf(2));
        const auto captures = capturesIn({scratch.path()});
        QCOMPARE(captures.size(), std::size_t{3});
        QVERIFY(captures[0]->ranks[0].otherFiles.empty());
        QCOMPARE(captures[1]->name, "b"s);
        QCOMPARE(captures[1]->ranks[0].otherFiles.size(), std::size_t{1});
    }

    void setsOfSeparatePathsJoinOnlySideBySide()
    {
        const Scratch scratch;
        const Path stacks = scratch.write("job/stacks/rank0.folded", "a 1\n");
        const auto capturesWith = [&](const char* snapshot) {
            Progress progress;
            return loadCaptures({stacks, scratch.write(snapshot, snapshotOf(1))}, progress).captures.size();
        };
        QCOMPARE(capturesWith("job/memory/rank0.pickle"), 1U);
        QCOMPARE(capturesWith("other/memory/rank0.pickle"), 2U);
    }

    void aRefusedFileIsReportedOnTheCaptureOfItsFolder()
    {
        const Scratch scratch;
        scratch.write("a/rank0.folded", "a;b 1\n");
        scratch.write("b/rank0.folded", "a;b 1\n");
        scratch.write("b/rank1.folded", "");
        Progress progress;
        const Loaded loaded = loadCaptures({scratch.path("a"), scratch.path("b")}, progress);
        QCOMPARE(problemsOf(*loaded.captures.at(0)).find("refused-file"), std::string::npos);
        VERIFY_CONTAINS(problemsOf(*loaded.captures.at(1)), "refused-file");
    }

    void aRankWithNothingToWeighIsNamed()
    {
        const Scratch scratch;
        std::filesystem::copy(dataPath("flight/skipped/pickle"), scratch.path("dumps"));
        scratch.write("rank0.folded", "a;b 1\n");
        VERIFY_CONTAINS(runCli({"summary", scratch.path(), "--rank", "2"}).err,
                        "rank 2 recorded nothing for any metric");
    }

    void glooDumpsWithoutTheCulpritDoNotRuleOutAHang()
    {
        const Scratch scratch;
        for (const std::string name : {"rank_0", "rank_2", "rank_3"})
            scratch.write(name, readText(dataPath("flight/skipped/pickle/" + name)));
        const std::string report = runCli({"collectives", scratch.path()}).out;
        VERIFY_CONTAINS(report, "cannot rule out a hang");
        QCOMPARE(report.find("none hangs"), std::string::npos);
    }

    void filesOfNoRankJoinOnlyTheirFolder()
    {
        const Scratch scratch;
        const std::vector<Path> files{scratch.write("trace.json", traceOfRank(1)),
                                      scratch.write("memory.pickle", snapshotOf(2))};
        QCOMPARE(capturesIn(files).size(), std::size_t{2});
        QCOMPARE(load(scratch.path())->ranks.size(), std::size_t{1});
        QCOMPARE(load(scratch.path())->ranks[0].number, 1);
        scratch.write("flame.folded", "a;b 1\n");
        QCOMPARE(capturesIn({scratch.path()}).size(), std::size_t{2});
    }

    void aSnapshotWinsAndMeetsTheStepsOfTheTrace()
    {
        const Scratch scratch;
        constexpr std::int64_t kEpochMicros = 1'700'000'000'000'000;
        const Json events{{{"ph", "X"},
                           {"cat", "user_annotation"},
                           {"name", "ProfilerStep#1"},
                           {"ts", kEpochMicros + 100},
                           {"dur", 100}},
                          {{"ph", "i"},
                           {"name", "[memory]"},
                           {"ts", kEpochMicros + 150},
                           {"args", {{"Addr", 8}, {"Bytes", 64}, {"Device Type", 1}, {"Device Id", 0}}}}};
        scratch.write("rank0.json", Json{{"traceEvents", events}}.dump());
        SyntheticSnapshot snapshot;
        for (const int time : {50, 150, 250})
            snapshot.alloc(time, 1, fmt::format("at{} (a.py:1)", time)).with("time_us", kEpochMicros + time);
        scratch.write("rank0.pickle", snapshot.pickle());
        QCOMPARE(stacksOf(*load(scratch.path()), Metric::AllocatedBytes, {.step = 1}), fmt::format("at150 {}\n", kMiB));
    }
};

RINGFIRE_TEST(FormatsTest);
#include "formats_test.moc"
