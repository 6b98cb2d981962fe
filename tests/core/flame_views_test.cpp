#include "core/analysis/flame/box_calls.h"
#include "core/analysis/flame/box_labels.h"
#include "core/analysis/flame/domain_meanings.h"
#include "core/analysis/flame/flame_layout.h"
#include "core/analysis/flame/module_stacks.h"
#include "core/analysis/flame/view_request.h"
#include "core/base/text.h"
#include "core/model/frame_view.h"
#include "core/report/diff_svg.h"
#include "core/report/flame_export.h"
#include "core/report/graph_svg.h"
#include "tests/support/synthetic_trace.h"

using namespace ringfire;
using namespace ringfire::test;

class FlameViewsTest : public QObject {
    Q_OBJECT

    static Scene changed(const Scene& scene, const std::function<void(SceneRequest&)>& change)
    {
        SceneRequest request = scene.request;
        change(request);
        return buildScene(request, Progress(), &scene);
    }

    static Scene showing(const Scene& scene, FrameView view)
    {
        return changed(scene, [view](SceneRequest& r) { r.flame.frames = view; });
    }

    /// Each tile but the root as "row:name", or as "row:first..last" if it is folded.
    static std::string tilesOf(const Scene& scene, const Folds& folds = {})
    {
        std::vector<std::string> parts;
        const auto whole = static_cast<double>(scene.flame->total(kRootBox));
        for (const Tile& tile : layOut(*scene.flame, {0, whole, 10'000}, folds)) {
            if (tile.box != kRootBox)
                parts.push_back(fmt::format("{}:{}{}", tile.row, scene.frameOf(tile.box).name,
                                            tile.isFolded ? ".."s.append(scene.frameOf(tile.chain->last).name) : ""));
        }
        return join(parts, " ");
    }

    static BoxId boxNamed(const Scene& scene, std::string_view name, int skipped = 0)
    {
        for (std::size_t box = 1; box < scene.flame->tree().size(); ++box) {
            if (scene.frameOf(toId<BoxId>(box)).name == name && skipped-- == 0)
                return toId<BoxId>(box);
        }
        throw Error("no box is named " + std::string(name));
    }

    static Folds allFolded() { return Folds(std::vector<BoxId>()); }

    /// Two steps, each with two calls of aten::mm, whose kernels take 10 µs and 30 µs.
    static Scene twoStepsOfProducts()
    {
        SyntheticTrace trace;
        for (int step = 1; step <= 2; ++step) {
            trace.annotation(fmt::format("ProfilerStep#{}", step), 1000 * step, 1000);
            for (const auto& [offset, size] : {std::pair(100, 10), {300, 30}}) {
                const int start = 1000 * step + offset;
                trace.op("aten::mm", start, 8, fmt::format("'Input Dims':[[{},4]],'Input type':['float']", size));
                trace.kernel("gemm", start + 2, start + 20, size);
            }
        }
        return sceneOf(trace.load());
    }

    /// Two blocks of two linear layers each, and a backward pass on a thread of its own.
    static Scene aSmallModel()
    {
        SyntheticTrace trace;
        trace.python("train.py(3): main", 0, 2000);
        trace.annotation("ProfilerStep#1", 10, 1900);
        for (int block = 0; block < 2; ++block) {
            trace.python(fmt::format("nn.Module: Block_{}", block), 100 + 400 * block, 300);
            trace.python("torch/nn/modules/module.py(9): _call_impl", 101 + 400 * block, 290);
            for (int layer = 0; layer < 2; ++layer) {
                const int start = 110 + 400 * block + 100 * layer;
                trace.python(fmt::format("nn.Module: Linear_{}", 2 * block + layer), start, 50);
                trace.op("aten::mm", start + 5, 20);
            }
        }
        trace.op("autograd::engine::evaluate_function: MmBackward0", 1200, 40, "", 2);
        trace.op("MmBackward0", 1205, 30, "", 2);
        return sceneOf(trace.load(), "pytorch", Metric::CpuTime);
    }

private slots:
    void chainsFold_data()
    {
        QTest::addColumn<QString>("stacks");
        QTest::addColumn<QString>("tiles");
        QTest::newRow("a run takes one row") << "a;b;c;d;e 9" << "1:a..c 2:d 3:e";
        QTest::newRow("two frames are no run") << "a;b;d;e 9" << "1:a 2:b 3:d 4:e";
        QTest::newRow("own weight ends a run") << "a;b;c;d;e;f 9\na;b 1" << "1:a 2:b 3:c 4:d 5:e 6:f";
        QTest::newRow("a run ends at a fork") << "a;b;c;x;y 5\na;b;c;v;w 4" << "1:a..c 2:x 3:y 2:v 3:w";
        QTest::newRow("a sliver does not end it") << "a;b;c;d;e 999\na;s 1\nz 500" << "1:a..c 2:d 3:e 1:z";
        QTest::newRow("nor does weight too small to see") << "z 9000\na;b;c;d;e 98\na 2" << "1:z 1:a..c 2:d 3:e";
        QTest::newRow("runs nest") << "a;b;c;d;e;f;x;y 5\na;b;c;z 4" << "1:a..c 2:d..f 3:x 4:y 2:z";
        QTest::newRow("operators and kernels stay")
            << "a;b;c;mm [op];addmm [op];launch [runtime];gemm [kernel] 1" << "1:a..c 2:mm 3:addmm 4:launch 5:gemm";
        QTest::newRow("a module starts its own run")
            << "a;b;nn.Module: M_0;c;d;x;y 1" << "1:a 2:b 3:nn.Module: M_0..d 4:x 5:y";
    }

    void chainsFold()
    {
        QFETCH(QString, stacks);
        const Scene scene = sceneOf(loadText(stacks.toStdString() + '\n'));
        QTEST(QString::fromStdString(tilesOf(scene, allFolded())), "tiles");
    }

    void anOpenChainGivesEachFrameARow()
    {
        const Scene scene = sceneOf(loadText("a;b;c;d;e 999\na;s 1\n"));
        QCOMPARE(tilesOf(scene, Folds({boxNamed(scene, "a")})), "1:a 2:b 3:c 4:d 5:e 2:s"s);
        for (const char* hidden : {"a", "b", "c", "s"}) {
            QCOMPARE(chainsOver(*scene.flame, boxNamed(scene, hidden)).size(), std::size_t{1});
            QCOMPARE(allFolded().rowOf(*scene.flame, boxNamed(scene, hidden)), std::size_t{1});
        }
        QVERIFY(chainsOver(*scene.flame, boxNamed(scene, "d")).empty());
        QCOMPARE(allFolded().endRow(*scene.flame, kRootBox), std::size_t{4});
    }

    void theRowsOfRealGraphsAreThoseOfTheirLayout()
    {
        for (const char* name : {"gpu/ddp-hook", "gpu/ddp-hook-snapshot"}) {
            for (const Direction direction : {Direction::TopDown, Direction::BottomUp}) {
                const Scene scene =
                    changed(sceneOf(load(dataPath(name))), [&](SceneRequest& r) { r.flame.direction = direction; });
                const Flame& flame = *scene.flame;
                const std::vector<Tile> tiles =
                    layOut(flame, {0, static_cast<double>(flame.total(kRootBox)), 1600}, allFolded());
                QVERIFY(std::ranges::any_of(tiles, &Tile::isFolded));
                for (const Tile& tile : tiles)
                    QCOMPARE(allFolded().rowOf(flame, tile.box), tile.row);
                QVERIFY(std::ranges::max(tiles, {}, &Tile::row).row < allFolded().endRow(flame, kRootBox));
            }
        }
    }

    void modulesMergesLayersAndPutsBackwardUnderItsStep()
    {
        const Scene scene = showing(aSmallModel(), FrameView::Modules);
        QCOMPARE(tilesOf(scene), "1:ProfilerStep 2:Block × 2 3:Linear × 2 4:aten::mm 2:backward 3:MmBackward0"s);
        QCOMPARE(callsOf(scene, boxNamed(scene, "Linear × 2")).count, 4);
        QCOMPARE(callsOf(scene, boxNamed(scene, "backward")).mean(), std::nullopt);
        const FrameId merged = scene.flame->tree().frame(boxNamed(scene, "Block × 2"));
        VERIFY_CONTAINS(std::string(scene.capture().frames[recordedFrameOf(scene.capture(), merged)].name),
                        "nn.Module: Block_");
    }

    void layersThatDifferInNumberGetNoCount()
    {
        SyntheticTrace trace;
        for (const auto& [name, start, duration] : {std::tuple("Block_0", 0, 100),
                                                    {"Linear_0", 10, 20},
                                                    {"Linear_1", 40, 20},
                                                    {"Block_1", 200, 100},
                                                    {"Linear_2", 210, 20}})
            trace.python("nn.Module: "s + name, start, duration);
        QCOMPARE(tilesOf(showing(sceneOf(trace.load()), FrameView::Modules)), "1:Block × 2 2:Linear"s);
    }

    void aLayerThatSomeParentsOrRanksLackGetsNoCount()
    {
        SyntheticTrace trace;
        for (const auto& [name, start, duration] :
             {std::tuple("Block_0", 0, 100), {"Expert_0", 10, 20}, {"Expert_1", 40, 20}, {"Block_1", 200, 100}})
            trace.python("nn.Module: "s + name, start, duration);
        QCOMPARE(tilesOf(showing(sceneOf(trace.load()), FrameView::Modules)), "1:Block × 2 2:Expert"s);

        const Scratch files;
        const Path stages = writeJob(files, 2, [](SyntheticTrace& stage, int rank) {
            for (int block = 0; block < 2 + rank; ++block)
                stage.python(fmt::format("nn.Module: Block_{}", block), 200 * block, 100);
        });
        QCOMPARE(tilesOf(showing(sceneOf(load(stages)), FrameView::Modules)), "1:Block"s);
    }

    void myCodeHidesLibraries()
    {
        QCOMPARE(tilesOf(showing(aSmallModel(), FrameView::MyCode)), "1:main 2:ProfilerStep 3:aten::mm 1:MmBackward0"s);
    }

    void aWaitForTheGpuKeepsItsBox()
    {
        const Scene scene =
            sceneOf(loadText("f (a.py);cudaDeviceSynchronize [runtime] 5\nf (a.py);cudaMalloc [runtime] 1\n"));
        QCOMPARE(tilesOf(showing(scene, FrameView::MyCode)), "1:f 2:cudaDeviceSynchronize"s);
    }

    void noViewChangesADomain()
    {
        for (const char* name : {"gpu/ddp-hook", "gpu/fsdp2", "frameworks/reentrant-stacks.json.gz"}) {
            const auto capture = load(dataPath(name));
            for (const Metric metric : metricsOf(*capture)) {
                const Scene plain = sceneOf(capture, "pytorch", metric);
                for (const FrameView view : {FrameView::Modules, FrameView::MyCode}) {
                    const Scene scene = showing(plain, view);
                    QCOMPARE(scene.flame->total(kRootBox), plain.totals->total);
                    for (const DomainTotal& domain : plain.totals->domains)
                        QCOMPARE(weightOf(scene, domain.name), domain.weight);
                }
            }
        }
    }

    void backwardStandsUnderTheLayersOfItsForwardPass()
    {
        const Scene scene = showing(sceneOf(load(dataPath("gpu/ddp-hook"))), FrameView::Modules);
        const BoxId box =
            boxAt(scene, {"ProfilerStep", "backward", "DistributedDataParallel", "Sequential", "Block × 2"});
        QCOMPARE(scene.flame->depth(box), std::size_t{5});
        const Scene again = sceneOf(loadText(foldedTextOf(scene)));
        for (const DomainTotal& domain : scene.totals->domains)
            QCOMPARE(weightOf(again, domain.name), domain.weight);
    }

    void aViewThatCannotBeFilledShowsAllFrames()
    {
        const auto capture = loadText("a;b 1\n");
        for (const FrameView view : {FrameView::Modules, FrameView::MyCode, FrameView::PythonOnly}) {
            QVERIFY(!whyNoFrameView(*capture, Metric::Samples, view).empty());
            QVERIFY(requestOf({.flame = {.frames = view}}, capture, rulesOf("pytorch")).flame.frames
                    == FrameView::Tidy);
        }
    }

    void knowsTheUsersCode_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<bool>("isUsers");
        for (const char* file : {"train.py", "/home/a/torch_jobs/train.py", "models/llama.py", "<ipython-input-3>"})
            QTest::newRow(file) << file << true;
        for (const char* file : {"torch/nn/modules/module.py", "/v/lib/python3.12/site-packages/rare/a.py",
                                 "threading.py", "/usr/lib/python3.11/runpy.py", "<frozen runpy>",
                                 "/tmp/torchinductor_a/b/c.py", "C:\\py\\Lib\\site-packages\\x.py"})
            QTest::newRow(file) << file << false;
    }

    void knowsTheUsersCode()
    {
        QFETCH(QString, file);
        QTEST(isUsersCode({"f", file.toStdString(), FrameKind::Python}), "isUsers");
    }

    void callsFollowTheFilter()
    {
        const Scene scene = twoStepsOfProducts();
        const Calls kernels = callsOf(scene, boxNamed(scene, "gemm"));
        QCOMPARE(kernels.count, 4);
        QCOMPARE(kernels.mean(), 20'000);
        QCOMPARE(callsOf(scene, boxNamed(scene, "aten::mm")).mean(), 8'000);
        const Scene second = changed(scene, [](SceneRequest& r) { r.filter.step = 2; });
        for (const auto& [name, count] : {std::pair("gemm", 2), {"aten::mm", 2}, {"ProfilerStep", 1}}) {
            const BoxId box = boxNamed(second, name);
            QCOMPARE(callsOf(second, box).count, count);
            QCOMPARE((*second.frameCalls)[toIndex(second.flame->tree().frame(box))].count, count);
        }
        const Scene up = changed(scene, [](SceneRequest& r) { r.flame.direction = Direction::BottomUp; });
        QCOMPARE(callsOf(up, boxNamed(up, "gemm")).count, 4);
        QCOMPARE(callsOf(up, boxNamed(up, "ProfilerStep")).count, 2);
    }

    void aKernelHasTheShapesOfItsOperator()
    {
        const Scene scene = twoStepsOfProducts();
        const CallDetails details = callDetailsOf(scene, boxNamed(scene, "gemm"), Progress());
        QCOMPARE(details.durations, (std::vector<Nanos>{10'000, 10'000, 30'000, 30'000}));
        QCOMPARE(details.inputs.size(), std::size_t{2});
        QCOMPARE(details.inputs[0].shapes + details.inputs[0].types, "[[30,4]][\"float\"]"s);
        QCOMPARE(details.inputs[0].calls.time, 60'000);
    }

    void eachLevelOfRecursionHasItsOwnCalls()
    {
        SyntheticTrace trace;
        for (const auto& [start, duration] : {std::pair(0, 100), {10, 20}, {50, 20}})
            trace.op("f", start, duration);
        const Scene scene = sceneOf(trace.load());
        QCOMPARE(callsOf(scene, boxNamed(scene, "f")).count, 1);
        QCOMPARE(callsOf(scene, boxNamed(scene, "f", 1)).count, 2);
        const Scene collapsed = changed(scene, [](SceneRequest& r) { r.flame.collapseRecursion = true; });
        QCOMPARE(callsOf(collapsed, boxNamed(collapsed, "f")).time, 100'000);
    }

    void aSplitCollectiveIsStillOneCall()
    {
        const Scene whole = sceneOf(load(dataPath("gpu/ddp-hook")));
        const Scene split = changed(whole, [](SceneRequest& r) { r.stacks.splitWait = true; });
        const BoxId kernel = split.flame->tree().parent(boxNamed(split, "[transfer]"));
        const Calls expected = callsOf(whole, whole.flame->follow(split.flame->tree().stack(kernel)));
        QVERIFY(expected.count > 0);
        QCOMPARE(callsOf(split, kernel).count, expected.count);
        QCOMPARE(callsOf(split, kernel).time, expected.time);
    }

    void samplesHaveNoCalls()
    {
        const Scene scene = sceneOf(loadText("a 5\n"));
        QCOMPARE(callsOf(scene, BoxId{1}).mean(), std::nullopt);
    }

    void labelsKeepWhatTellsThemApart()
    {
        const auto told = [](std::string_view a, std::string_view b, std::size_t room) {
            return join(tellApart(std::array{BoxLabel{a, a, room}, BoxLabel{b, b, room}}), "|");
        };
        QCOMPARE(told("aten::_foreach_addcdiv_", "aten::_foreach_addcmul_", 10), "…addcdiv_|…addcmul_"s);
        QCOMPARE(told("aten::_foreach_addcdiv_", "aten::_foreach_addcmul_", 30), "|"s);
        QCOMPARE(told("aten::linear_backward", "ncclDevKernel_AllReduce", 10), "|"s);
        const std::array twins{BoxLabel{"reduce_kernel", "void reduce_kernel<128, float>(int)", 30},
                               BoxLabel{"reduce_kernel", "void reduce_kernel<512, float>(int)", 30}};
        QCOMPARE(join(tellApart(twins), "|"), "reduce_kernel…128|reduce_kernel…512"s);
        for (std::size_t room = 0; room < 30; ++room)
            QVERIFY(isUtf8(told("ääääääääääéaäääääääää", "ääääääääääèaäääääääää", room)));
    }

    void aBoxLeavesOutTheProfilersWords()
    {
        QCOMPARE(boxNameOf({"nn.Module: Linear_3", {}, FrameKind::Python}), "Linear_3"s);
        QCOMPARE(boxNameOf({"<built-in method item of Tensor object>", {}, FrameKind::Python}), "item (built-in)"s);
        QCOMPARE(boxNameOf({"<built-in function len>", {}, FrameKind::Python}), "len (built-in)"s);
    }

    void aMixedBoxIsNeutralInAnSvg()
    {
        const std::string svg = flameSvg(sceneOf(loadText("main;forward 3\nmain;backward 5\n")));
        const auto fillOf = [&](const std::string& name) {
            return svg.substr(svg.find('#', svg.find("<title>" + name)), 7);
        };
        QCOMPARE(fillOf("main"), colorText(neutralFill(Theme::Light)));
        QCOMPARE(fillOf("backward"), colorText(*builtInColor("BACKWARD", Theme::Light)));
    }

    void everyBuiltInDomainHasAMeaning()
    {
        for (const char* set : {"pytorch", "kernels"}) {
            for (const std::string& domain : rulesOf(set)->domainNames())
                QVERIFY2(!meaningOfDomain(domain).empty(), domain.c_str());
        }
        QVERIFY(meaningOfDomain("MINE").empty());
    }

    void noShadeOfChangeIsCloseToADomain()
    {
        const auto distance = [](Rgb a, Rgb b) {
            const auto apart = [&](int shift) {
                return static_cast<int>(a >> shift & 0xFF) - static_cast<int>(b >> shift & 0xFF);
            };
            return std::hypot(apart(16), apart(8), apart(0));
        };
        for (const Theme theme : {Theme::Light, Theme::Dark}) {
            for (const ChangeShade& shade : changeShades(theme)) {
                for (const std::string& domain : builtInDomains()) {
                    QVERIFY2(shade.color == neutralFill(theme)
                                 || distance(shade.color, *builtInColor(domain, theme)) > 35,
                             (colorText(shade.color) + ' ' + domain).c_str());
                }
            }
        }
    }
};

RINGFIRE_TEST(FlameViewsTest);
#include "flame_views_test.moc"
