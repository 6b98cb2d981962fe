#include "core/analysis/coverage/rule_suggestions.h"
#include "core/analysis/operators/tensor_text.h"
#include "core/analysis/selection/histogram.h"
#include "core/analysis/selection/rank_weights.h"
#include "core/analysis/selection/selected_stack.h"
#include "tests/support/support.h"

#include <numeric>

using namespace ringfire;
using namespace ringfire::test;

/// What is said of one box or slice.
class SelectionTest : public QObject {
    Q_OBJECT

private slots:
    void tensorsAreDescribed_data()
    {
        QTest::addColumn<QString>("shapes");
        QTest::addColumn<QString>("types");
        QTest::addColumn<QString>("text");
        QTest::newRow("one type is named once")
            << "[[8,16],[16,32]]" << R"(["c10::BFloat16","c10::BFloat16"])" << "[8×16], [16×32] bfloat16";
        QTest::newRow("numbers and options are no tensors")
            << "[[4],[],[],[2]]" << R"(["float","Scalar","","long int"])" << "[4] float32; [2] int64";
        QTest::newRow("a tensor may have no dimension") << "[[]]" << R"(["float"])" << "scalar float32";
        QTest::newRow("a list is counted") << "[[[1],[2,3]]]" << R"(["TensorList"])" << "a list of 2 tensors";
        QTest::newRow("types may be missing") << "[[8,16],[]]" << "" << "[8×16]";
        QTest::newRow("other text is shown as it is") << "[[8," << "7" << "[[8,";
    }

    void tensorsAreDescribed()
    {
        QFETCH(QString, shapes);
        QFETCH(QString, types);
        QTEST(QString::fromStdString(describeTensors(shapes.toStdString(), types.toStdString())), "text");
    }

    void aHistogramTurnsLogarithmicForLongTails()
    {
        const Histogram linear = histogramOf(std::vector<Nanos>{100, 110, 150, 200}, 2);
        QVERIFY(!linear.isLogarithmic && linear.edges == std::vector<Nanos>({100, 150, 200}));
        QVERIFY(linear.counts == std::vector<std::size_t>({2, 2}));
        const Histogram tailed = histogramOf(std::vector<Nanos>{10, 90, 200, 1000}, 2);
        QVERIFY(tailed.isLogarithmic && tailed.counts == std::vector<std::size_t>({2, 2}));
        QVERIFY(histogramOf(std::vector<Nanos>{7, 7}, 2).counts.empty());
    }

    void everyDurationFallsBetweenTheEdgesOfItsBin()
    {
        QVERIFY(holds(200, [](std::vector<Nanos> durations) {
            for (Nanos& duration : durations)
                duration &= INT64_MAX;
            std::ranges::sort(durations);
            const Histogram histogram = histogramOf(durations, 32);
            RC_PRE(!histogram.counts.empty());
            RC_ASSERT(std::ranges::is_sorted(histogram.edges));
            RC_ASSERT(std::reduce(histogram.counts.begin(), histogram.counts.end()) == durations.size());
            for (const Nanos duration : durations) {
                const std::size_t bin = histogram.binOf(duration);
                RC_ASSERT(histogram.edges[bin] <= duration && duration <= histogram.edges[bin + 1]);
            }
        }));
    }

    void aRecursiveFrameHasTheSourceLineOfItsOwnCall()
    {
        const Scene scene =
            sceneOf(loadText("main (train.py:1);call (torch/nn/m.py:9);block (model.py:5);call (torch/nn/m.py:9) 1\n"));
        const std::vector<FrameId> stack =
            scene.stackOf(scene.heaviestStack(kRootBox, scene.mix->of(kRootBox)[0].rule));
        const FrameTable& frames = scene.capture().frames;
        for (const auto& [depth, file] : {std::pair(std::size_t{1}, "train.py"s), {3, "model.py"s}}) {
            QCOMPARE(depthOfBox(scene, scene.flame->boxOf(stack, depth, frames), stack).value(), depth);
            QCOMPARE(std::string(frames[usersFrameOf(frames, stack, depth).value()].file), file);
        }
    }

    void inEveryViewABoxIsFoundInItsStackAndItsExamplePasses()
    {
        SceneRequest request = sceneOf(load(dataPath("gpu/ddp-hook"))).request;
        for (const FrameView view : {FrameView::All, FrameView::Modules, FrameView::MyCode}) {
            for (const Direction direction : {Direction::TopDown, Direction::BottomUp}) {
                request.flame.frames = view;
                request.flame.direction = direction;
                const Scene scene = buildScene(request, Progress());
                const std::size_t boxes = scene.flame->tree().size();
                RuleSet pinned = scene.rules();
                pinned.examples.clear();
                for (std::size_t index = 1; index < boxes; index += boxes / 4 + 1) {
                    const auto box = toId<BoxId>(index);
                    const auto stack = scene.stackOf(scene.heaviestStack(box, scene.mix->of(box)[0].rule));
                    QVERIFY(stack[depthOfBox(scene, box, stack).value()] == scene.flame->tree().frame(box));
                    pinned.examples.push_back(exampleOf(scene, box));
                }
                QVERIFY(failingExamples(std::make_shared<const RuleSet>(pinned)).empty());
            }
        }
    }

    void theRanksOfABoxAddUpToItsTotal()
    {
        const Scene scene = sceneOf(load(dataPath("gpu/fsdp2")));
        for (const BoxId box : {kRootBox, toId<BoxId>(1), toId<BoxId>(scene.flame->tree().size() / 2)}) {
            const auto ranks = weightsByRank(scene, box, Progress());
            QCOMPARE(ranks.size(), std::size_t{2});
            QCOMPARE(ranks[0].value() + ranks[1].value(), scene.flame->total(box));
        }
    }
};

RINGFIRE_TEST(SelectionTest);
#include "selection_test.moc"
