#include "core/analysis/collectives/collective_match.h"
#include "core/base/text.h"
#include "core/model/arguments.h"
#include "tests/support/memory_source.h"
#include "tests/support/synthetic_snapshot.h"

#include <QProcess>
#include <sqlite3.h>

using namespace ringfire;
using namespace ringfire::test;

class NsysTest : public QObject {
    Q_OBJECT

    static constexpr std::string_view kSchema = R"(
        CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL
            (start, end, globalPid, deviceId, streamId, correlationId, demangledName, gridX, gridY, gridZ);
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
        CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text, textId);
        INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'gemm'),
            (3, 'ncclDevKernel_AllReduce_Sum_f32_RING_LL(args)'), (4, 'registered');)";

    static std::int64_t threadId(std::int64_t pid, std::int64_t tid)
    {
        return (std::int64_t{1} << 48) | (pid << 24) | tid;
    }

    /// Launched at `time` from the main thread, and run 100 ns later.
    static std::string kernel(int pid, int device, int time, int duration, int name = 2)
    {
        return fmt::format("INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES ({0}, {0} + 2, {1}, {0}, 1);"
                           "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES ({0} + 100, {0} + 100 + {2}, {3}, {4}, 7, "
                           "{0}, {5}, {2}, 2, 1);",
                           time, threadId(pid, pid), duration, threadId(pid, 0), device, name);
    }

    static std::string range(int pid, int start, std::string_view end, std::string_view text, int type = 59)
    {
        return fmt::format("INSERT INTO NVTX_EVENTS VALUES ({}, {}, {}, {}, '{}', NULL);", start, end, type,
                           threadId(pid, pid), text);
    }

    static std::string session(std::string_view host, Nanos start)
    {
        return fmt::format(
            "CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT {} AS utcEpochNs;"
            "CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value); INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES "
            "('DeviceEnvironment', 'TOKEN=hunter2'), ('Hostname', '{}');",
            start, host);
    }

    static std::string database(const std::string& sql, std::string_view schema = kSchema)
    {
        sqlite3* connection = nullptr;
        sqlite3_open(":memory:", &connection);
        const std::unique_ptr<sqlite3, int (*)(sqlite3*)> closing(connection, sqlite3_close);
        if (sqlite3_exec(connection, (std::string(schema) + sql).c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
            throw std::logic_error(sqlite3_errmsg(connection));
        sqlite3_int64 size = 0;
        const std::unique_ptr<unsigned char, void (*)(void*)> bytes(sqlite3_serialize(connection, "main", &size, 0),
                                                                    sqlite3_free);
        return {bytes.get(), bytes.get() + size};
    }

    static std::string argumentsOf(const Capture& capture, EventPlace place)
    {
        const Rank& rank = capture.ranks[0];
        Progress progress;
        std::string text;
        for (const Argument& argument : rank.arguments->read(
                 rank, place, capture.frames[capture.tree.frame(rank.trackOf(place).nodes[place.row])], progress))
            text += argument.key + "=" + argument.value + ";";
        return text;
    }

private slots:
    void workHangsUnderItsLaunchAndRanges()
    {
        const auto capture = loadText(database(
            range(9, 0, "90", "ProfilerStep#3, op_id = 1") + range(9, 1, "50", "epoch", 60)
            + range(9, 5, "20", "aten::mm, seq = 4, op_id = 2, sizes = [[2, 3]], input_op_ids = [(1,0)]")
            + range(9, 25, "40", "aten::mm, seq = 5, op_id = 3") + range(9, 6, "NULL", "a mark", 34)
            + range(9, 55, "NULL", "never ends") + kernel(9, 0, 30, 7) + kernel(9, 0, 10, 5)
            + fmt::format("INSERT INTO NVTX_EVENTS VALUES (58, 70, 59, {0}, NULL, 4);"
                          "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (60, 61, {0}, 77, 1);"
                          "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT 200 AS start, 203 AS end, {1} AS "
                          "globalPid, 0 AS deviceId, "
                          "8 AS streamId, 77 AS correlationId, 64 AS bytes, 1 AS copyKind, 1 AS srcKind, 2 AS dstKind;"
                          "CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS SELECT 300 AS start, 301 AS end, {1} AS "
                          "globalPid, 8 AS streamId;",
                          threadId(9, 9), threadId(9, 0))));
        QCOMPARE(stacksOf(*capture, Metric::GpuTime),
                 "ProfilerStep;epoch;aten::mm;cudaLaunchKernel;gemm 12\n"
                 "ProfilerStep;never ends;registered;cudaLaunchKernel;Memcpy HtoD (Pinned -> Device) 3\n"
                 "[no recorded launch];Memset 1\n"s);
        QCOMPARE(problemsOf(*capture), ""s);
        QCOMPARE(capture->ranks[0].steps.at(0).number, 3);
        QCOMPARE(capture->ranks[0].threads[0].label, "main thread"s);
        QCOMPARE(weightOf(sceneOf(capture), "ACTIVATION"), 12);
        QCOMPARE(argumentsOf(*capture, {true, 0, 0}), "grid=[5, 2, 1];device=0;stream=7;"s);
        QCOMPARE(argumentsOf(*capture, {true, 0, 1}), "grid=[7, 2, 1];device=0;stream=7;"s);
        QCOMPARE(argumentsOf(*capture, {true, 1, 0}), "bytes=64;device=0;stream=8;"s);
        QCOMPARE(argumentsOf(*capture, {false, 0, 2}), "sizes=[[2, 3]];"s);
        QCOMPARE(argumentsOf(*capture, {false, 0, 0}), ""s);
    }

    void anExportWithNoPathGivesShapesAndWaitsForTheLatestRecord()
    {
        // The event is recorded after the first kernel, after the second, and once more after the wait.
        const std::string waits = fmt::format(
            "CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (globalPid, deviceId, streamId, correlationId, eventId);"
            "INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES ({0}, 0, 7, 11, 5), ({0}, 0, 7, 21, 5),"
            "({0}, 0, 7, 41, 5), ({0}, 0, 7, 31, 6);"
            "CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT 35 AS start, {0} AS globalPid, 0 AS deviceId,"
            "8 AS streamId, 35 AS correlationId, 2 AS syncType, 5 AS eventId;"
            "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (500, 501, {0}, 0, 8, 50, 2, 1, 1, 1);",
            threadId(9, 0));
        const std::string events = kernel(9, 0, 10, 5) + kernel(9, 0, 20, 6) + kernel(9, 0, 30, 7)
            + range(9, 5, "20", "aten::mm, op_id = 2, sizes = [[2, 3], [3, 4]]");
        const auto capture = loadSet({memorySource("job.tar/a.sqlite", database(events + waits))});
        const Rank& rank = capture->ranks[0];
        QVERIFY(rank.recordsWaits);
        QVERIFY(rank.edges == (std::vector<Edge>{{{true, 0, 1}, {true, 1, 0}, EdgeKind::StreamWait}}));
        QVERIFY(rank.argsOf({true, 0, 1}).grid == (LaunchShape{6, 2, 1}));
        QVERIFY(!rank.argsOf({true, 0, 1}).sharedMemory);
        QCOMPARE(std::string(rank.argsPool.text[rank.argsOf({false, 0, 0}).shapes]), "[[2,3],[3,4]]"s);
    }

    void eachProcessIsARankInTheOrderOfItsGpu()
    {
        // Both use the same correlation id.
        const auto capture = loadText(
            database(session("gpu7", 1'700'000'000'000'000'000) + range(20, 0, "50", "nccl:all_reduce, op_id = 1")
                     + kernel(20, 1, 10, 5, 3) + kernel(21, 0, 10, 8, 3) + range(22, 0, "5", "loader")));
        QCOMPARE(capture->ranks.size(), std::size_t{2});
        QCOMPARE(capture->ranks[1].number, 1);
        QCOMPARE(capture->ranks[1].host, "gpu7"s);
        QCOMPARE(capture->ranks[1].clockBase, 1'700'000'000'000'000'000);
        QVERIFY(stacksOf(*capture, Metric::GpuTime, {.rank = 0}).starts_with("cudaLaunchKernel;nccl"));
        QVERIFY(stacksOf(*capture, Metric::GpuTime, {.rank = 1}).starts_with("nccl:all_reduce;cudaLaunchKernel;nccl"));
        for (const Rank& rank : capture->ranks) {
            QCOMPARE(rank.collectives.calls.size(), std::size_t{1});
            QCOMPARE(rank.collectives.calls[0].kind, CollectiveKind::AllReduce);
            QCOMPARE(rank.collectives.calls[0].duration, rank.number == 0 ? 8 : 5);
            QVERIFY(!rank.collectives.calls[0].bytes);
        }
        QCOMPARE(problemsOf(*capture), "skipped-file:1"s);
    }

    void collectivesAtTheEndsAreNotMatched()
    {
        std::string sql = range(21, 900, "910", "nccl:all_reduce");
        for (const int time : {200, 400, 600}) {
            sql += kernel(20, 0, time - 200, 30, 3) + range(21, time, std::to_string(time + 9), "nccl:all_reduce")
                + kernel(21, 1, time + 1, 10, 3);
        }
        const Matching matching = matchCollectives(*loadText(database(sql)), Progress());
        QVERIFY(matching.faults.empty());
        QCOMPARE(matching.matches.size(), std::size_t{2});
        QCOMPARE(matching.matches[0].calls[0].index, 1U);
        QCOMPARE(matching.matches[0].calls[1].index, 0U);
    }

    void exportsAreOneJobOnlyIfTheyRanTogether()
    {
        const Scratch scratch;
        const std::string two = kernel(20, 0, 10, 50) + kernel(21, 1, 10, 50);
        scratch.write("nodes/a.sqlite", database(session("a", 1000) + two));
        scratch.write("nodes/b.sqlite", database(session("b", 1010) + two));
        const auto job = load(scratch.path("nodes"));
        QCOMPARE(job->ranks.size(), std::size_t{4});
        QCOMPARE(job->ranks[2].host, "b"s);
        scratch.write("runs/a.sqlite", database(session("a", 1000) + two));
        scratch.write("runs/b.sqlite", database(session("a", 9000) + two + kernel(22, 2, 10, 5)));
        Progress progress;
        const Loaded runs = loadCaptures({scratch.path("runs")}, progress);
        QCOMPARE(runs.captures.size(), std::size_t{2});
        QCOMPARE(runs.captures[0]->ranks.size(), std::size_t{2});
        QCOMPARE(runs.captures[1]->name, "b.sqlite"s);
    }

    void aSnapshotIsMovedToTheClockOfTheExport()
    {
        constexpr std::int64_t kEpochMicros = 1'700'000'000'000'000;
        const Scratch scratch;
        scratch.write("rank0.sqlite",
                      database(session("a", kEpochMicros * 1000) + range(9, 100'000, "200000", "ProfilerStep#1")));
        SyntheticSnapshot snapshot;
        for (const int time : {50, 150, 250})
            snapshot.alloc(time, 1, fmt::format("at{} (a.py:1)", time)).with("time_us", kEpochMicros + time);
        scratch.write("rank0.pickle", snapshot.pickle());
        QCOMPARE(stacksOf(*load(scratch.path()), Metric::AllocatedBytes, {.step = 1}), fmt::format("at150 {}\n", kMiB));
    }

    void theEnvironmentIsNeverShown()
    {
        const Scratch scratch;
        const std::string path =
            scratch.write("a.sqlite",
                          database(session("gpu7", 5) + kernel(9, 0, 10, 5, 3)
                                   + "INSERT INTO StringIds VALUES (90, 'TOKEN=hunter2');"
                                     "CREATE TABLE META_DATA_CAPTURE AS SELECT 'PROCESS_0:ENVIRONMENT_VARIABLE' AS "
                                     "name, 'TOKEN=hunter2' AS value;"));
        const auto capture = load(path);
        std::string shown = capture->ranks[0].host + argumentsOf(*capture, {true, 0, 0});
        for (std::size_t i = 0; i < capture->frames.size(); ++i)
            shown += capture->frames[toId<FrameId>(i)].name;
        for (const char* command : {"summary", "collectives"}) {
            const CliResult result = runCli({command, path, "--json"});
            QCOMPARE(result.status, 0);
            shown += result.out + result.err;
        }
        for (const char* name : {"a.svg", "a.speedscope.json"}) {
            QCOMPARE(runCli({"flame", path, "-o", scratch.path(name)}).status, 0);
            shown += readText(scratch.path(name));
        }
        QVERIFY(!contains(shown, "hunter2"));
    }

    void viewsAndGeneratedColumnsAreNotRun()
    {
        const auto capture = loadText(
            database(kernel(9, 0, 10, 5)
                     + "CREATE VIEW CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT 1 AS start, 9 AS end;"
                       "ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL ADD COLUMN bytes GENERATED ALWAYS AS (start * 2);"));
        QCOMPARE(stacksOf(*capture, Metric::GpuTime), "cudaLaunchKernel;gemm 5\n"s);
        QVERIFY(!contains(argumentsOf(*capture, {true, 0, 0}), "bytes"));
    }

    void oddPathsAndCompressedFilesOpenAndLeaveNothing()
    {
        const Scratch scratch;
        const Path path = scratch.write("a b?mode=rwc#%41'.db", database(kernel(9, 0, 10, 5)));
        QCOMPARE(sceneOf(load(path)).totals->total, 5);
        QCOMPARE(QProcess::execute("gzip", {QString::fromStdString(path)}), 0);
        QCOMPARE(sceneOf(load(scratch.path())).totals->total, 5);
        QCOMPARE(std::ranges::distance(std::filesystem::directory_iterator(scratch.path())), 1);
    }

    void badRowsAndFilesAreReported()
    {
        const std::string good = kernel(9, 0, 10, 5);
        const auto capture = loadText(database(good + kernel(9, 0, 20, -1)
                                               + "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end) VALUES ('x', 1), "
                                                 "(-9223372036854775807, 9223372036854775807);"));
        QCOMPARE(problemsOf(*capture), "bad-time:2 negative-duration:1"s);
        QCOMPARE(sceneOf(capture).totals->total, 5);
        VERIFY_CONTAINS(errorOf([&] { loadText(database(good).substr(0, 5000)); }), "database cannot be read");
        VERIFY_CONTAINS(errorOf([&] { loadText(database("")); }), "--trace=cuda,nvtx");
        VERIFY_CONTAINS(errorOf([&] { loadText(database("", "CREATE TABLE t (a);")); }), "not an export of Nsight");
    }

    void aReportGetsItsCommand()
    {
        const Scratch scratch;
        const std::string folder = scratch.path().string() + (scratch.path().has_filename() ? "/" : "");
        const std::string command = fmt::format(
            "nsys export --type sqlite --output '{0}it'\\''s. $x.sqlite' '{0}it'\\''s. $x.nsys-rep' ", folder);
        VERIFY_CONTAINS(errorOf([&] { load(scratch.write("it's. $x.nsys-rep", "\x01\x02")); }), command);
        scratch.write("a.folded", "a;b 1\n");
        VERIFY_CONTAINS(load(scratch.path())->problems.at(0).message(), command);
        VERIFY_CONTAINS(errorOf([&] { load(scratch.write("a\nb.qdrep", "\x01")); }), "a\\012b.qdrep' ");
    }

    void publicExportsGiveTheirFigures()
    {
        REQUIRE_CORPUS();
        const Json files = readJson(corpusPath("public/nsys/expected.json"))["files"];
        for (const auto& [name, entry] : files.items()) {
            const auto capture = load(corpusPath("public/nsys/" + name));
            std::map<std::string, std::int64_t> found;
            for (const Rank& rank : capture->ranks) {
                for (const Track& thread : rank.threads) {
                    for (const NodeId node : thread.nodes)
                        ++found[capture->frames[capture->tree.frame(node)].kind == FrameKind::Runtime ? "runtime_count"
                                                                                                      : "nvtx_count"];
                }
                for (const GpuTrack& stream : rank.streams) {
                    QCOMPARE(rank.number, stream.device);
                    for (std::size_t i = 0; i < stream.nodes.size(); ++i) {
                        const std::string kind(kindName(capture->frames[capture->tree.frame(stream.nodes[i])].kind));
                        ++found[kind + "_count"];
                        if (kind == "kernel") {
                            found["kernel_dur_ns"] += stream.ends[i] - stream.starts[i];
                            found["kernels_with_launch"] += stream.launchThreads[i] == GpuTrack::kNoThread ? 0 : 1;
                        }
                    }
                }
                for (const Collective& call : rank.collectives.calls) {
                    found["nccl_kernel_count"] += call.work ? 1 : 0;
                    found["nccl_kernel_dur_ns"] += call.duration.value_or(0);
                }
            }
            QVERIFY(found.size() >= 7);
            for (const auto& [key, value] : found)
                QCOMPARE(fmt::format("{} {}", key, value), fmt::format("{} {}", key, entry["plain"][key].dump()));
        }
    }
};

RINGFIRE_TEST(NsysTest);
#include "nsys_test.moc"
