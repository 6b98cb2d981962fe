#include "core/analysis/memory/memory_advice.h"
#include "core/analysis/memory/memory_growth.h"
#include "core/analysis/memory/memory_live.h"
#include "core/analysis/memory/memory_series.h"
#include "tests/support/synthetic_snapshot.h"

using namespace ringfire;
using namespace ringfire::test;

/// Inputs are synthetic unless they come from tests/data/gpu.
class MemoryAnalysisTest : public QObject {
    Q_OBJECT

    static DeviceView viewOf(const std::shared_ptr<const Capture>& capture)
    {
        return mostPressed(deviceViews(capture, sceneOf(capture).verdicts, {}));
    }

    static std::string groupsAtPeak(const SyntheticSnapshot& snapshot, LiveGrouping grouping)
    {
        const DeviceView view = viewOf(snapshot.load());
        std::string text;
        for (const LiveGroup& group : liveGroups(view, SourceLines(view), view.device->peak, grouping, Progress()))
            text += fmt::format("{}: {}\n", group.label, group.describeSizes());
        return text;
    }

    static std::string growthOf(const SyntheticSnapshot& snapshot)
    {
        const DeviceView view = viewOf(snapshot.load());
        std::string text;
        for (const Growth& growth : findGrowth(view, Progress()))
            text += fmt::format("{} {}\n", SourceLines(view).label(growth.site), growth.describe());
        return text;
    }

    static std::string oomOf(const SyntheticSnapshot& snapshot)
    {
        const DeviceView view = viewOf(snapshot.load());
        const OomDetails details = oomDetails(*view.device, Progress()).at(0);
        return details.describe() + ". " + adviceOnOom(*view.device, details);
    }

private slots:
    void groupsByTheInnermostLineOfOwnCode()
    {
        const std::string torch = ";linear (/v/lib/python3.12/site-packages/torch/nn/functional.py:9);at::empty()";
        SyntheticSnapshot snapshot;
        for (int layer = 0; layer < 24; ++layer)
            snapshot.alloc(64 * layer, 64, fmt::format("main (/w/t.py:{});forward (/w/model.py:10){}", layer, torch));
        snapshot.alloc(2000, 32, "forward (/w/model.py:11)" + torch);
        snapshot.alloc(3000, 16,
                       "_run (/usr/lib/python3.12/threading.py:1);load (/v/site-packages/hf/io.py:7)" + torch);
        snapshot.alloc(4000, 8, "torch::autograd::generated::MmBackward0::apply(list&&);at::_ops::mm::call()");
        snapshot.free(5000, 4, "forward (/w/model.py:10)");
        snapshot.alloc(6000, 1).free(6000, 1);
        QCOMPARE(groupsAtPeak(snapshot, LiveGrouping::Line),
                 "model.py:10 in forward: 24 × 64.0 MiB\nmodel.py:11 in forward: 1 × 32.0 MiB\n"
                 "io.py:7 in load: 1 × 16.0 MiB\nMmBackward0: 1 × 8.00 MiB\n"
                 "[older, inferred] freed at model.py:10 in forward: 1 × 4.00 MiB\n"s);
    }

    void groupsByDomainAnnotationAndContext()
    {
        SyntheticSnapshot snapshot;
        snapshot.alloc(0, 1, "setup").with("compile_context", "N/A").annotate("START", "outer");
        snapshot.annotate("START", "inner").alloc(1, 8, "forward").with("compile_context", "region 0/0");
        snapshot.annotate("END", "inner").alloc(9, 4, "forward").alloc(13, 2, "forward");
        QCOMPARE(groupsAtPeak(snapshot, LiveGrouping::Domain),
                 "ACTIVATION: 1 × 8.00 MiB + 1 × 4.00 MiB + 1 more\nUNKNOWN: 1 × 1.00 MiB\n"s);
        QCOMPARE(groupsAtPeak(snapshot, LiveGrouping::Annotation),
                 "inner: 1 × 8.00 MiB\nouter: 1 × 4.00 MiB + 1 × 2.00 MiB\n[no annotation]: 1 × 1.00 MiB\n"s);
        QVERIFY(
            groupsAtPeak(snapshot, LiveGrouping::CompileContext).starts_with("region 0/0: 1 × 8.00 MiB\n[no compile"));
    }

    void anOomIsMeasuredAsItWasThen()
    {
        SyntheticSnapshot snapshot;
        snapshot.alloc(0, 10).alloc(16, 4).oom(12, 3).free(16, 4).event("segment_free", 20, 8);
        snapshot.segment(0, 20).block(10).block(10, "inactive");
        QCOMPARE(
            oomOf(snapshot),
            "requested 12.0 MiB. Free on the device: 3.00 MiB. Reserved but unused: 14.0 MiB. Largest free block: "
            "8.00 MiB. Memory is fragmented: enough was unused, but not in one block. Try PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."s);
    }

    void mappedPiecesJoinAndPrivatePoolsStandApart()
    {
        SyntheticSnapshot snapshot;
        snapshot.event("segment_map", 0, 4).event("segment_map", 4, 4).alloc(0, 2).oom(12, 0);
        snapshot.segment(0, 8).with("is_expandable", true).block(2).segment(100, 50).with("segment_pool_id", {0, 1});
        VERIFY_CONTAINS(oomOf(snapshot),
                        "unused: 56.0 MiB (50.0 MiB of it in private pools). Largest free block: 6.00 MiB. The unused "
                        "memory is in private pools");
    }

    void whatAnOomDoesNotSayStaysUnknown()
    {
        QCOMPARE(oomOf(SyntheticSnapshot().oom(12, 0).with("device_free", nullptr)),
                 "requested 12.0 MiB. Free on the device: unknown. Reserved but unused: unknown. Largest free block: "
                 "unknown. "s);
    }

    void callsOutALeakButNotWarmUpOrChurn()
    {
        for (const bool annotated : {true, false}) {
            SyntheticSnapshot snapshot;
            for (int step = 0; step < 6; ++step) {
                if (annotated)
                    snapshot.annotate("START", fmt::format("step {}", step));
                snapshot.alloc(0, 50, "forward (m.py:1)").alloc(100 + step, 1, "log (m.py:2)").free(0, 50);
                if (step == 0)
                    snapshot.alloc(200, 30, "init_state (m.py:3)");
                if (step > 0)
                    snapshot.free(300, 9);
                snapshot.alloc(300, 9, "last_batch (m.py:4)");
            }
            QCOMPARE(growthOf(snapshot),
                     annotated ? "m.py:2 in log grew by 4.00 MiB, in 4 of 4 steps\n"s
                               : "m.py:2 in log grew by 5.00 MiB, in 5 of 5 iterations of a loop\n"s);
        }
    }

    void theLayersOfOnePassAreNoLeak()
    {
        SyntheticSnapshot snapshot;
        for (int layer = 0; layer < 12; ++layer) {
            snapshot.alloc(layer, 1, "forward (m.py:1)");
            for (int op = 0; op < 5; ++op)
                snapshot.alloc(100, 1, "forward (m.py:2)").free(100, 1);
        }
        for (int layer = 0; layer < 12; ++layer)
            snapshot.free(layer, 1);
        QCOMPARE(growthOf(snapshot), ""s);
    }

    void seriesAddUpAndKeepThePeakAtAnyZoom()
    {
        const DeviceView view = viewOf(load(dataPath("gpu/leak-oom-snapshot")));
        const DeviceMemory& device = *view.device;
        QVERIFY(holds(60, [&] {
            const MemoryAxis axis = *rc::gen::element(MemoryAxis::Time, MemoryAxis::Events);
            const double peak = positionOf(device, axis, device.peak);
            const AxisRange range{peak * *rc::gen::inRange(0, 101) / 100, wholeRange(device, axis).to};
            const MemorySeries series = memorySeries(view, axis, range, *rc::gen::inRange(1, 500), Progress());
            RC_ASSERT(std::ranges::count(series.moments, device.peak) > 0);
            for (std::size_t column = 0; column < series.moments.size(); ++column) {
                Bytes sum = 0;
                for (const MemorySeries::Layer& layer : series.layers)
                    sum += layer.bytes[column];
                RC_ASSERT(sum == device.live[series.moments[column]]);
                RC_ASSERT(sum <= series.reserved[column]);
            }
        }));
    }

    void annotationsBecomeNestedBands()
    {
        SyntheticSnapshot snapshot;
        snapshot.alloc(0, 1).annotate("END", "began earlier").alloc(1, 1).annotate("START", "never ends").alloc(2, 1);
        snapshot.annotate("START", "inner").alloc(3, 1).annotate("END", "inner").alloc(4, 1);
        const DeviceView view = viewOf(snapshot.load());
        std::string bands;
        for (const auto& band : memorySeries(view, MemoryAxis::Events, {0, 6}, 100, Progress()).bands)
            bands +=
                fmt::format("{} {}-{} row {}\n", band.annotation->name, band.range.from, band.range.to, band.depth);
        QCOMPARE(bands, "began earlier 0-1 row 0\nnever ends 2-6 row 0\ninner 3-4 row 1\n"s);
    }
};

RINGFIRE_TEST(MemoryAnalysisTest);
#include "memory_analysis_test.moc"
