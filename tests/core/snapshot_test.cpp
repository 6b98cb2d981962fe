#include "core/base/text.h"
#include "core/model/frame_view.h"
#include "tests/support/synthetic_snapshot.h"

using namespace ringfire;
using namespace ringfire::test;

/// The layouts of snapshots, on synthetic inputs.
class SnapshotTest : public QObject {
    Q_OBJECT

    /// As stacksOf(), in MiB.
    static std::string mibOf(const Capture& capture, Metric metric = Metric::PeakBytes, const Filter& filter = {})
    {
        const std::string stacks = stacksOf(capture, metric, filter);
        std::string text;
        for (const std::string_view line : split(trimmed(stacks), '\n')) {
            const std::size_t gap = line.rfind(' ');
            if (!line.empty())
                text += fmt::format("{} {}\n", line.substr(0, gap), *parseInteger<Bytes>(line.substr(gap + 1)) / kMiB);
        }
        return text;
    }

    static const DeviceMemory& firstDevice(const std::shared_ptr<const Capture>& capture)
    {
        return capture->ranks[0].memory.devices[0];
    }

private slots:
    void anAllocationLastsUntilItsFreeCompletes()
    {
        SyntheticSnapshot snapshot;
        snapshot.alloc(0, 4, "main;a").event("free_requested", 0, 4).alloc(4, 2, "main;b");
        snapshot.event("free_completed", 0, 4).alloc(0, 3, "main;c");
        const auto capture = snapshot.load();
        QCOMPARE(mibOf(*capture), "main;a 4\nmain;b 2\n"s);
        QCOMPARE(mibOf(*capture, Metric::AllocatedBytes), "main;a 4\nmain;b 2\nmain;c 3\n"s);
        QCOMPARE(mibOf(*capture, Metric::LiveBytes), "main;b 2\nmain;c 3\n"s);
        QCOMPARE(mibOf(*capture, Metric::LiveBytes, {.moment = 4}), "main;b 2\n"s);
        QVERIFY(metricsOf(*capture).front() == Metric::PeakBytes);
        QCOMPARE(problemsOf(*capture), ""s);
    }

    void blocksOlderThanTheHistoryCountAndSaySo()
    {
        SyntheticSnapshot snapshot;
        snapshot.alloc(100, 1).event("free_requested", 0, 8, "step (torch/optim/adam.py:3)");
        snapshot.event("free_completed", 0, 8, "some_later_allocation").alloc(0, 8, "again").free(100, 1);
        snapshot.segment(0, 64).block(8).block(16).block(2, "active_allocated", "wrapped;init").block(38, "inactive");
        const auto capture = snapshot.load();
        QCOMPARE(mibOf(*capture),
                 "[no recorded stack] 1\n"
                 "[older than the history] 16\n"
                 "[older than the history];[inferred from the stack that frees it];step 8\n"
                 "[older than the history];wrapped;init 2\n"s);
        const Scene scene = sceneOf(capture);
        QCOMPARE(weightOf(scene, "OPTIMIZER"), 8 * kMiB);
        VERIFY_CONTAINS(scene.advice, "24.0 MiB (88.9%) is older than the history");
        VERIFY_CONTAINS(scene.advice, "before the model is built");
        QCOMPARE(firstDevice(capture).staticBytes.value_or(0), 18 * kMiB);
    }

    void emptyStacksGetAdviceOnNativeFrames()
    {
        VERIFY_CONTAINS(sceneOf(SyntheticSnapshot().alloc(0, 4).load()).advice, "stacks=\"all\"");
    }

    void aBareListOfSegmentsOpens()
    {
        SyntheticSnapshot snapshot;
        snapshot.segment(0, 20).block(4, "active_allocated", "a").with("requested_size", 3 * kMiB);
        snapshot.block(2, "active_pending_free", "b").block(14, "inactive", "c");
        const auto capture = loadText(pickleOf(snapshot.json()["segments"]));
        QCOMPARE(mibOf(*capture), "a 3\nb 2\n"s);
        QCOMPARE(firstDevice(capture).reservedAt(0).value_or(0), 20 * kMiB);
    }

    void theOldLayoutHasNoAddressesOrTimes()
    {
        const auto capture = loadText(pickleOf(Json::parse(R"({
            "segments": [{"address": 4096, "total_size": 1536, "blocks": [
                {"size": 512, "state": "active_allocated"},
                {"size": 1024, "state": "active_allocated", "history": [
                    {"addr": 4608, "real_size": 1000, "frames": [{"name": "f", "filename": "a.py", "line": 3}]}]}]}],
            "device_traces": [[{"action": "alloc", "addr": 4096, "size": 8, "frames": [{"name": "g"}]}]]})")));
        QCOMPARE(stacksOf(*capture, Metric::PeakBytes), "[older than the history];f 1000\ng 8\n"s);
        QVERIFY(firstDevice(capture).times.empty());
    }

    void theDefaultDeviceIsTheFullestWithEvents()
    {
        SyntheticSnapshot snapshot;
        snapshot.on(0).segment(0, 16).block(16, "active_allocated", "idle");
        snapshot.on(2).alloc(0, 4, "two").on(3).alloc(0, 8, "three");
        const auto capture = snapshot.load();
        QCOMPARE(mibOf(*capture), "three 8\n"s);
        QCOMPARE(mibOf(*capture, Metric::PeakBytes, {.device = 2}), "two 4\n"s);
        QCOMPARE(mibOf(*capture, Metric::PeakBytes, {.device = 0}), "idle 16\n"s);
        QVERIFY(deviceNumbers(*capture) == std::vector({0, 2, 3}));
    }

    void aFolderOfRanksSumsEachRanksOwnDevice()
    {
        const Scratch scratch;
        scratch.write("rank0.pickle", SyntheticSnapshot().on(0).alloc(0, 4, "f").pickle());
        scratch.write("rank1.pickle", SyntheticSnapshot().on(1).alloc(0, 8, "f").pickle());
        scratch.write("dump.pickle", pickleOf({{"entries", Json::array()}}));
        const auto capture = load(scratch.path());
        QCOMPARE(mibOf(*capture), "f 12\n"s);
        QCOMPARE(mibOf(*capture, Metric::PeakBytes, {.rank = 1}), "f 8\n"s);
        QCOMPARE(problemsOf(*capture), "skipped-file:1"s);
    }

    void zstdIsUnwrapped()
    {
        const std::string pickle = SyntheticSnapshot().alloc(0, 4, "f").pickle();
        const std::size_t header = (pickle.size() << 3) | 1; // the last block, stored as it is
        QCOMPARE(mibOf(*loadText("\x28\xB5\x2F\xFD\x00\x50"s + static_cast<char>(header)
                                 + static_cast<char>(header >> 8) + '\0' + pickle)),
                 "f 4\n"s);
    }

    void reservedBytesAreTracedBackFromTheEnd()
    {
        SyntheticSnapshot snapshot;
        snapshot.event("segment_free", 500, 20).event("segment_map", 10, 30).event("segment_unmap", 20, 10);
        snapshot.event("segment_alloc", 600, 2);
        snapshot.segment(0, 20).with("is_expandable", true).segment(30, 10).with("is_expandable", true).segment(600, 2);
        const auto capture = snapshot.load();
        std::string reserved;
        for (Moment moment = 0; moment <= 4; ++moment)
            reserved += fmt::format("{} ", *firstDevice(capture).reservedAt(moment) / kMiB);
        QCOMPARE(reserved, "30 10 40 30 32 "s);
    }

    void badRecordsAreCountedAndTheRestKept()
    {
        SyntheticSnapshot snapshot;
        snapshot.alloc(0, 4, "kept").with("new_key", {1, nullptr}).alloc(8, -1, "negative");
        snapshot.alloc(16, 1, "nowhere").with("addr", nullptr).event("new_action", 0, 1).alloc(0, 2, "twice");
        const auto capture = snapshot.load();
        QCOMPARE(mibOf(*capture, Metric::AllocatedBytes), "kept 4\ntwice 2\n"s);
        QCOMPARE(mibOf(*capture), "kept 4\n"s);
        QCOMPARE(problemsOf(*capture), "unreadable-record:2 missing-free:1"s);
        VERIFY_CONTAINS(capture->problems[0].message(), "device 0, event 2");
    }

    void whatIsNoSnapshotIsRefused()
    {
        VERIFY_CONTAINS(errorOf([] { loadText(pickleOf({1, 2})); }), "not a memory snapshot");
        VERIFY_CONTAINS(errorOf([] { loadText(SyntheticSnapshot().pickle()); }), "the snapshot is empty");
        const std::string sharedEvents =
            "\x80\x02}X\x0d\0\0\0device_traces](](}"s + std::string(2000, '2') + 'e' + std::string(2000, '2') + "es.";
        VERIFY_CONTAINS(errorOf([&] { loadText(sharedEvents); }), "shared over and over");
    }

    void viewsFoldFramesButVerdictsDoNot()
    {
        const auto capture = SyntheticSnapshot()
                                 .alloc(0, 4,
                                        "torch::autograd::Engine::thread_main();_PyEval_EvalFrameDefault;f (a.py:1);"
                                        "at::empty();c10::cuda::CUDACachingAllocator::Native::malloc();"
                                        "torch::cuda::(anonymous namespace)::gather_with_cpp();torch::unwind::unwind()")
                                 .load();
        SceneRequest request = sceneOf(capture).request;
        for (const auto& [view, depth] :
             {std::pair(FrameView::Tidy, 3U), {FrameView::All, 7U}, {FrameView::PythonOnly, 1U}}) {
            request.flame.frames = view;
            const Scene scene = buildScene(request, Progress());
            QCOMPARE(scene.flame->deepest(kRootBox), depth);
            QCOMPARE(weightOf(scene, "BACKWARD"), 4 * kMiB);
        }
    }

    void pytorchAndMosaicOrderCommHooksDifferently_data()
    {
        QTest::addColumn<QString>("stack");
        QTest::addColumn<QString>("pytorch");
        QTest::addColumn<QString>("mosaic");
        const QString engine = "torch::autograd::Engine::evaluate_function();";
        const QString hook = "hook (torch/distributed/algorithms/ddp_comm_hooks/default_hooks.py:71);at::empty()";
        const QString allToAll = " (torchrec/distributed/comm_ops.py:900);at::empty()";
        QTest::newRow("a bucket under the engine")
            << engine + "c10d::Reducer::all_reduce_bucket()" << "BACKWARD" << "NET";
        QTest::newRow("a hook under the engine")
            << engine + "c10d::PythonCommHook::runHook();" + hook << "BACKWARD" << "NET";
        QTest::newRow("a hook without native frames") << "backward (t.py:1);" + hook << "NET" << "NET";
        QTest::newRow("TorchRec's backward all-to-all") << engine + "backward" + allToAll << "BACKWARD" << "NET";
        QTest::newRow("TorchRec's forward all-to-all") << "forward" + allToAll << "NET" << "NET";
        QTest::newRow("compiled backward code") << engine + "forward (f.py:1)" << "BACKWARD" << "ACTIVATION";
    }

    void pytorchAndMosaicOrderCommHooksDifferently()
    {
        QFETCH(QString, stack);
        const auto capture = SyntheticSnapshot().alloc(0, 4, stack.toStdString()).load();
        for (const char* rules : {"pytorch", "mosaic"})
            QTEST(QString::fromStdString(sceneOf(capture, rules).totals->domains[0].name), rules);
    }

    void memoryEventsOfATraceTakeTheStackAroundThem()
    {
        const auto memory = [](int time, int address, int bytes, int total, std::string_view name = "[memory]") {
            return fmt::format(
                R"(,{{"ph":"i","name":"{}","pid":1,"tid":1,"ts":{},"args":{{"Device Type":1,"Device Id":2,)"
                R"("Addr":{},"Bytes":{},"Total Allocated":{},"Total Reserved":5000}}}})",
                name, time, address, bytes, total);
        };
        const auto capture =
            loadText(R"([{"ph":"X","cat":"user_annotation","name":"ProfilerStep#1","pid":1,"tid":1,"ts":0,"dur":50},)"
                     R"({"ph":"X","cat":"user_annotation","name":"ProfilerStep#2","pid":1,"tid":1,"ts":50,"dur":50},)"
                     R"({"ph":"X","cat":"cpu_op","name":"op","pid":1,"tid":1,"ts":10,"dur":10})"
                     + memory(60, 16, 7, 307) + memory(20, 8, 40, 1040) + memory(30, 99, -700, 340)
                     + memory(40, 8, -40, 300) + memory(70, 0, 9000, 307, "[OutOfMemory]") + "]");
        QCOMPARE(stacksOf(*capture, Metric::PeakBytes),
                 "ProfilerStep;op 40\n[older than the history] 300\n"
                 "[older than the history];[inferred from the stack that frees it];ProfilerStep 700\n"s);
        QCOMPARE(stacksOf(*capture, Metric::PeakBytes, {.step = 2}), "ProfilerStep 7\n[older than the history] 300\n"s);
        QCOMPARE(stacksOf(*capture, Metric::AllocatedBytes, {.step = 1}), "ProfilerStep;op 40\n"s);
        QCOMPARE(firstDevice(capture).number, 2);
        QCOMPARE(firstDevice(capture).ooms.at(0).size.value_or(0), 9000);
        QVERIFY(!firstDevice(capture).ooms[0].deviceFree);
        QVERIFY(metricsOf(*capture).front() == Metric::CpuTime);
    }
};

RINGFIRE_TEST(SnapshotTest);
#include "snapshot_test.moc"
