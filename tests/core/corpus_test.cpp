#include "core/base/text.h"
#include "tests/support/support.h"

using namespace ringfire;
using namespace ringfire::test;

/// Real captures, against figures that were worked out without Ringfire.
class CorpusTest : public QObject {
    Q_OBJECT

    template <typename Keep>
    static Weight sumWhere(const Scene& scene, Keep keep)
    {
        Weight sum = 0;
        for (std::size_t node = 0; node < scene.weights->size(); ++node)
            sum += keep(toId<NodeId>(node)) ? (*scene.weights)[node] : 0;
        return sum;
    }

    static bool isLaunched(const Capture& capture, NodeId node)
    {
        return capture.frames[capture.tree.frame(capture.tree.parent(node))].name != kNoLaunchFrame;
    }

    static bool isKernel(const Capture& capture, NodeId node)
    {
        return capture.frames[capture.tree.frame(node)].kind == FrameKind::Kernel;
    }

private slots:
    void quirksGiveTheirOutcomes()
    {
        for (const Json& quirk : readJson(dataPath("quirks/expected.json"))) {
            const std::string name = quirk["file"];
            const auto metric = metricNamed(quirk["metric"].get<std::string>());
            if (!metric)
                continue;
            if (quirk["outcome"] == "refused") {
                VERIFY_CONTAINS(errorOf([&] { load(dataPath("quirks/" + name)); }), quirk["cause"].get<std::string>());
                continue;
            }
            for (const std::size_t chunkBytes : {1, 37, 300, 1 << 18}) {
                const auto capture = load(dataPath("quirks/" + name), {2, chunkBytes});
                const bool warns = std::ranges::any_of(capture->problems, isDamage, &Problem::kind);
                QCOMPARE(fmt::format("{} {} {}", name, sceneOf(capture, "pytorch", metric).totals->total, warns),
                         fmt::format("{} {} {}", name, quirk["total"].get<Weight>(), quirk["outcome"] != "loads"));
            }
        }
    }

    void h100TracesAddUpAndAreClassified()
    {
        const Json files = readJson(dataPath("gpu/expected.json"))["files"];
        for (const auto& [name, expected] : files.items()) {
            if (!expected.contains("gpu_time_ns"))
                continue;
            const auto capture = load(dataPath("gpu/" + name));
            QCOMPARE(problemsOf(*capture), ""s);
            QCOMPARE(sceneOf(capture).totals->total, expected["gpu_time_ns"].get<Weight>());
            QCOMPARE(weightOf(sceneOf(capture, "kernels"), "NET"), expected["nccl_time_ns"].get<Weight>());
            QVERIFY2(sceneOf(capture).totals->unknown() <= expected["gpu_time_ns"].get<Weight>() / 20, name.c_str());
        }
    }

    void ncclInsideAGraphHangsUnderItsLaunch()
    {
        const std::string stacks = stacksOf(*load(dataPath("gpu/nccl-graph")), Metric::GpuTime);
        VERIFY_CONTAINS(stacks, "cudaGraphLaunch;ncclDevKernel");
        QVERIFY(!contains(stacks, kNoLaunchFrame));
    }

    void kinetoTracesMatchToTheNanosecond()
    {
        REQUIRE_CORPUS();
        const Json files = readJson(corpusPath("public/kineto/expected.json"))["files"];
        QVERIFY(!files.empty());
        for (const auto& [name, entry] : files.items()) {
            const auto capture = load(corpusPath("public/kineto/" + name));
            const auto kernel = [&](NodeId node) { return isKernel(*capture, node); };
            const auto launched = [&](NodeId node) { return isLaunched(*capture, node); };
            Weight kernels = 0;
            Weight withLaunch = 0;
            for (const GpuTrack& stream : capture->ranks[0].streams) {
                kernels += std::ranges::count_if(stream.nodes, kernel);
                withLaunch += std::ranges::count_if(stream.nodes, launched);
            }
            const Scene byKernel = sceneOf(capture, "kernels");
            const Json& plain = entry["plain"];
            QCOMPARE(fmt::format("{} {} {} {}", name, kernels, sumWhere(byKernel, kernel), withLaunch),
                     fmt::format("{} {} {} {}", name, plain["kernel_count"].dump(), plain["kernel_dur_ns"].dump(),
                                 plain["gpu_events_with_launch"].dump()));
            QVERIFY2(byKernel.totals->unknown() <= sumWhere(byKernel, kernel) / 10, name.c_str());

            // The 2020 trace has no sign of the forward pass, and the other has no CPU ops.
            if (contains(name, "2020") || contains(name, "gpu_only"))
                continue;
            const Scene scene = sceneOf(capture);
            const Weight unknown = sumWhere(scene, [&](NodeId node) {
                return launched(node) && scene.verdicts->winner(node) == scene.verdicts->noRule();
            });
            QVERIFY2(unknown <= sumWhere(scene, launched) / 20, name.c_str());
        }
    }

    void foldedFilesGiveTheirTotals()
    {
        REQUIRE_CORPUS();
        const Json files = readJson(corpusPath("public/stacks/expected.json"))["files"];
        for (const auto& [name, entry] : files.items()) {
            if (name.ends_with(".folded"))
                QCOMPARE(sceneOf(load(corpusPath("public/stacks/" + name))).totals->total,
                         entry["plain"]["total_weight"].get<Weight>());
        }
    }
};

RINGFIRE_TEST(CorpusTest);
#include "corpus_test.moc"
