#include "tests/support/synthetic_trace.h"
#include "tests/ui/driver.h"
#include "ui/collectives/bandwidth_chart.h"
#include "ui/collectives/collectives_tab.h"
#include "ui/collectives/wait_map.h"
#include "ui/common/line_chart.h"
#include "ui/overview/rank_table.h"
#include "ui/widgets/placeholder.h"

#include <QAbstractItemModelTester>
#include <QHeaderView>

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class CollectivesTabTest : public QObject {
    Q_OBJECT

    enum SizeColumn : std::uint8_t { Operator = 0, Size = 3, Calls = 4, Exposed = 5, Wait = 7, Bus = 8 };

    /// Three ranks and four steps. Rank 1 loads slowly before each all-reduce of 1 MB, which takes 10 µs.
    static void openSlowJob(const Driver& app, const char* view)
    {
        app.drop(writeJob(app.files, 3, [](SyntheticTrace& trace, int rank) {
            for (int start = 0; start < 4000; start += 1000) {
                const int delay = rank == 1 ? 300 : 0;
                trace.annotation(fmt::format("ProfilerStep#{}", start / 1000), start, 1000);
                trace.op("<b>load</b>", start + 1, 50 + delay);
                trace.collective("allreduce", start + 100 + delay, 310 - delay, 250'000);
                trace.collective("allgather", start + 600, 5, 64);
            }
        }));
        show(app, view);
    }

    static void show(const Driver& app, const char* view)
    {
        app.window().session().showTab(tabNamed(view).value());
        app.settle();
    }

    static std::string cellOf(const Driver& app, int row, int column)
    {
        return app.child<QTreeView>("CollectiveRows").model()->index(row, column).data().toString().toStdString();
    }

    static void activate(const Driver& app, QTreeView& view, const QModelIndex& index)
    {
        view.setCurrentIndex(index);
        QTest::keyClick(&view, Qt::Key_Return);
        app.settle();
        QCoreApplication::processEvents();
    }

private slots:
    void dumpsOpenOnTheirDiagnosis()
    {
        const Driver app;
        app.drop(dataPath("flight/skipped-live/pickle"));
        show(app, "collectives");
        QVERIFY(!app.child<BandwidthChart>().isVisible());
        VERIFY_CONTAINS(app.labelText("DiagnosisHeadline"), "Rank 1 never joined all_reduce #13");
        QCOMPARE(app.cellText("FlightWaits", {0}) + " for " + app.cellText("FlightWaits", {0}, 1),
                 "ranks 0, 2 and 3 for rank 1"s);
        app.press("Show the call");
        QCoreApplication::processEvents();
        QCOMPARE(app.shownTab(), "flame"s);
        QCOMPARE(app.selectedName(), "[unfinished]"s);

        openSlowJob(app, "collectives");
        QVERIFY(app.child<QTreeView>("CollectiveRows").isVisible() && app.child<BandwidthChart>().isVisible());
    }

    void theTableFollowsRankAndStep()
    {
        const Driver app;
        const QAbstractItemModelTester tester(app.child<QTreeView>("CollectiveRows").model());
        openSlowJob(app, "collectives");
        QCOMPARE(cellOf(app, 0, Operator) + cellOf(app, 0, Calls) + ' ' + cellOf(app, 0, Wait) + ' '
                     + cellOf(app, 0, Bus),
                 "c10d.allreduce_1 200 µs 133"s);
        QCOMPARE(app.labelText("CollectiveHeadline"), "215 µs of communication is exposed in a step."s);
        VERIFY_CONTAINS(app.labelText("CollectiveVerdict"), "Rank 1 makes the others wait");
        app.window().session().change([](ViewState& view) {
            view.rank = 2;
            view.step = 1;
        });
        app.settle();
        QCOMPARE(cellOf(app, 0, Calls) + ' ' + cellOf(app, 0, Wait), "1 300 µs"s);
        app.child<QTreeView>("CollectiveRows").sortByColumn(Size, Qt::AscendingOrder);
        QCOMPARE(cellOf(app, 0, Size), "~768 B"s);
    }

    void rareColumnsAreOptional()
    {
        const Driver app;
        openSlowJob(app, "collectives");
        const QHeaderView& header = *app.child<QTreeView>("CollectiveRows").header();
        const auto titles = [&] {
            QStringList all;
            for (int column = 0; column < header.count(); ++column)
                all << header.model()->headerData(column, Qt::Horizontal).toString();
            return all.join(',');
        };
        QCOMPARE(titles(), "Operator,Group,Type,Size,Calls,Exposed,Time,Wait,Bus GB/s");
        QCOMPARE(header.sortIndicatorSection(), int{Exposed});
        QVERIFY(header.sectionSize(Exposed) >= header.sectionSizeHint(Exposed));
        app.trigger("All columns", app.child<CollectivesTab>().findChild<QToolButton*>("Options")->menu());
        QVERIFY(titles().contains("Launch latency") && app.window().session().view().collectives.showsAllColumns);
        app.key(Qt::Key_Left, Qt::AltModifier);
        QVERIFY(!titles().contains("Launch latency"));
    }

    void choicesThatAreSetBeforeTheDataAreFollowed()
    {
        const Driver app;
        openSlowJob(app, "flame");
        app.window().session().change([](ViewState& view) {
            view.tab = Tab::Collectives;
            view.collectives = {.page = "counts", .grouping = "step"};
        });
        app.settle();
        QVERIFY(app.child<QTreeView>("CollectiveCounts").isVisible());
        QCOMPARE(app.cellText("CollectiveCounts", {3}), "step 3"s);
        app.press("Stragglers (1)");
        QCOMPARE(app.window().session().view().collectives.page, "stragglers"s);
        app.key(Qt::Key_Left, Qt::AltModifier);
        QVERIFY(app.child<QTreeView>("CollectiveCounts").isVisible());
    }

    void aRowLeadsToItsStack()
    {
        const Driver app;
        openSlowJob(app, "collectives");
        app.window().session().change([](ViewState& view) { view.metric = "cpu-time"; });
        auto& rows = app.child<QTreeView>("CollectiveRows");
        activate(app, rows, rows.model()->index(1, 0));
        QCOMPARE(app.shownTab(), "flame"s);
        const std::vector<FrameId> stack = app.scene().flame->tree().stack(app.window().session().selected().value());
        QCOMPARE(std::string(app.scene().capture().frames[stack.at(1)].name), "c10d::allgather_"s);
        VERIFY_CONTAINS(app.selectedName(), "ncclDevKernel");
    }

    void theChartHasAPointForEachRow()
    {
        const Driver app;
        openSlowJob(app, "collectives");
        auto& chart = app.child<LineChart>("BandwidthBySize");
        QMap<QString, QList<QPointF>> points;
        for (const LineChart::Line& line : chart.lines())
            points[line.name] = line.points;
        QCOMPARE(points["all_gather"].at(0).x(), 3 * 256);
        QCOMPARE(std::lround(points["all_reduce"].at(0).y()), 133);
        QTest::mouseClick(chart.viewport(), Qt::LeftButton, {},
                          chart.pointOf(chart.placeOf(points["all_gather"][0])).toPoint());
        QCOMPARE(app.child<QTreeView>("CollectiveRows").currentIndex().data().toString(), "c10d.allgather_");
    }

    void theMapShowsWhoWaitsAndLeadsThere()
    {
        const Driver app;
        openSlowJob(app, "collectives");
        auto& map = app.child<WaitMap>();
        const QImage picture = map.grab().toImage().scaled(map.size());
        const auto lightness = [&](std::size_t rank) {
            return picture.pixelColor(map.rectOf(rank, 2).topLeft() + QPoint(3, 3)).lightness();
        };
        QVERIFY(lightness(0) == lightness(2) && std::abs(lightness(0) - lightness(1)) > 80);
        QTest::keyClick(&map, Qt::Key_Down);
        VERIFY_CONTAINS(map.accessibleDescription().toStdString(), "rank 1 arrives last in all_reduce");
        QTest::mouseClick(&map, Qt::LeftButton, {}, map.rectOf(2, 2).center());
        app.settle();
        QVERIFY(app.shownTab() == "flame" && app.scene().request.filter.rank == 2U);
    }

    void countsAndCallsExportAsCsv()
    {
        const Driver app;
        app.drop(dataPath("gpu/fsdp2"));
        show(app, "collectives");
        app.press("Counts");
        app.choose("CountBy", "By module");
        auto& counts = app.child<QTreeView>("CollectiveCounts");
        QVERIFY(counts.isVisible());
        QCOMPARE(app.cellText("CollectiveCounts", {0}) + app.cellText("CollectiveCounts", {0}, 1), "Global36"s);
        for (const auto& [what, start] : {std::pair(CollectivesTab::Csv::Rows, "op,kind,"),
                                          {CollectivesTab::Csv::Counts, "0,Global,false,36,"},
                                          {CollectivesTab::Csv::Calls, "rank,step,"}}) {
            app.child<CollectivesTab>().exportTo(what, qs(app.files.path("out.csv").string()));
            app.settle();
            VERIFY_CONTAINS(readText(app.files.path("out.csv")), start);
        }
    }

    void saysWhatIsMissingAndLetsGoOfAClosedCapture()
    {
        const Driver app;
        app.drop(dataPath("gpu/nccl-graph"));
        show(app, "collectives");
        QCOMPARE(cellOf(app, 0, Size), "?"s);
        VERIFY_CONTAINS(app.labelText("CollectiveAdvice"), "CUDA graph");
        const std::weak_ptr capture = app.window().session().request().capture;
        show(app, "overview");
        app.trigger("Close capture");
        app.settle();
        QTRY_VERIFY(capture.expired());
        app.dropStacks("a;b 1");
        show(app, "collectives");
        VERIFY_CONTAINS(app.child<Placeholder>("NoCollectives").text().toStdString(), "holds no collectives");
    }

    void aRanksIdleTimeLeadsToItsFlameGraph()
    {
        const Driver app;
        openSlowJob(app, "overview");
        app.press("Every rank and step");
        auto& ranks = app.child<RankTable>();
        QCOMPARE(app.cellText("RankTable", {1, 2}, RankTable::Idle), "985 µs"s);
        ranks.expandAll();
        activate(app, ranks, ranks.model()->index(2, RankTable::Idle, ranks.model()->index(1, 0)));
        QCOMPARE(app.scene().describe(), "GPU idle, rank 1, step 2"s);
        QCOMPARE(app.scene().totals->total, 985'000);
    }

    void theFlameGraphShowsLayersAndWait()
    {
        const Driver app;
        app.drop(dataPath("gpu/ddp-hook"));
        const std::string totals = app.totals();
        app.trigger("Backward by layer");
        app.trigger("Split wait and transfer");
        QCOMPARE(app.totals(), totals);
        const std::string stacks = stacksOf(app.scene().capture(), Metric::GpuTime);
        VERIFY_CONTAINS(stacks, "[Linear_0];autograd::engine::evaluate_function: AddmmBackward0");
        app.clickBox("[transfer]");
        QCOMPARE(app.selectedName(), "[transfer]"s);
        VERIFY_CONTAINS(stacks, ";[wait] ");
    }
};

RINGFIRE_TEST(CollectivesTabTest);
#include "collectives_tab_test.moc"
