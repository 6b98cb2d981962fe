#include "core/analysis/flame/evidence.h"
#include "core/analysis/flame/view_request.h"
#include "core/analysis/timeline/slice_links.h"
#include "core/table/view_json.h"
#include "tests/support/support.h"

using namespace ringfire;
using namespace ringfire::test;

class ViewStateTest : public QObject {
    Q_OBJECT

private slots:
    void everyFieldSurvivesJson()
    {
        const ViewState full{.capture = "a \"b\"/rank0.json",
                             .tab = Tab::Memory,
                             .metric = "live-bytes",
                             .search = "<é>",
                             .rank = 3,
                             .device = -1,
                             .step = 12,
                             .track = "stream 7",
                             .domain = "NET",
                             .range = TimeRange{5, INT64_MAX},
                             .rangeShifts = {{0, -1'700'000'000'000'000'001}, {3, 9}},
                             .visibleTimes = TimeRange{1, 2},
                             .slice = WrittenSlice{3, "main thread", "aten::mm", {7, 8}},
                             .zoom = {"main (t.py:1)"},
                             .selection = WrittenStack{},
                             .flame = {Direction::BottomUp, SiblingOrder::ByName, FrameView::NoPython, true},
                             .stacks = {true, true},
                             .moment = 512,
                             .base = WrittenSide{"a", 0, 1, 2},
                             .candidate = WrittenSide{"b"}};
        for (const ViewState& view : {full, ViewState()})
            QVERIFY(viewFromJson(Json::parse(viewToJson(view).dump())) == view);
        QVERIFY(viewFromJson(Json::object()) == ViewState());
    }

    void aWrongValueIsNamed()
    {
        VERIFY_CONTAINS(errorOf([] { viewFromJson({{"tab", "nope"}}); }), R"("tab" cannot be "nope")");
        VERIFY_CONTAINS(errorOf([] { viewFromJson({{"rank", "3"}}); }), R"("rank" has a value that is no whole)");
        VERIFY_CONTAINS(errorOf([] { viewFromJson({{"domain", 3}}); }), R"("domain" has a value of the wrong type)");
    }

    void evidenceMeansTheSameOnceACaptureIsOpenedAgain()
    {
        const auto first = load(dataPath("gpu/ddp-hook"));
        const auto again = load(dataPath("gpu/ddp-hook/rank1.json.gz"));
        const EventPlace place{true, 0, 5};
        const NodeId node = first->ranks[1].trackOf(place).nodes[place.row];

        const ViewState view = flameEvidence(*first, Metric::GpuTime, 1, node);
        const Scene scene = buildScene(requestOf(view, again, rulesOf("pytorch")), Progress());
        const BoxId box = boxAt(scene, view.selection.value());
        QCOMPARE(scene.flame->depth(box), first->tree.stack(node).size());
        QVERIFY(scene.frameOf(box).name == first->frames[first->tree.frame(node)].name);
        QVERIFY(findSlice(*again, sliceEvidence(*first, 1, place).slice.value()) == (SliceId{0, place}));
    }

    void whatACaptureLacksIsLeftOut()
    {
        const auto capture = load(dataPath("gpu/nccl-graph"));
        const ViewState view{.metric = "samples", .rank = 9, .domain = "MINE", .range = TimeRange{0, 5}, .moment = 3};
        QVERIFY(requestOf(view, capture, rulesOf("pytorch")).filter == Filter());
        QVERIFY(requestOf(view, capture, rulesOf("pytorch")).metric == Metric::GpuTime);
        QVERIFY(!requestOf(view, capture, rulesOf("pytorch")).isolatedDomain);
    }

    void everyRecordedNodeKeepsItsStackInTheShownTree()
    {
        const auto capture = load(dataPath("gpu/fsdp2"));
        const Scene scene = buildScene(requestOf({.stacks = {true, true}}, capture, rulesOf("pytorch")), Progress());
        QVERIFY(scene.capture().tree.size() > capture->tree.size());
        for (std::size_t index = 0; index < capture->tree.size(); ++index) {
            const auto node = toId<NodeId>(index);
            QVERIFY(scene.stackOf(scene.shownNodeOf(node)) == capture->tree.stack(node));
        }
    }
};

RINGFIRE_TEST(ViewStateTest);
#include "view_state_test.moc"
