#include "tests/support/synthetic_sweep.h"
#include "tests/ui/driver.h"
#include "ui/benchmark/compare_view.h"
#include "ui/benchmark/host_map.h"
#include "ui/common/line_chart.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class CompareTabTest : public QObject {
    Q_OBJECT

    static constexpr int kPatienceMs = 120'000;

    static int columnTitled(const QAbstractItemModel& model, const QString& title)
    {
        int column = 0;
        while (column < model.columnCount() && model.headerData(column, Qt::Horizontal) != title)
            ++column;
        return column;
    }

    static QString cells(const Driver& app, const char* title, const char* table = "CompareRows")
    {
        const int column = columnTitled(*app.child<TableView>(table).model(), title);
        QStringList texts;
        for (int row = 0; row < app.child<TableView>(table).topRowCount(); ++row)
            texts << app.cell(table, {row}, column).data().toString();
        return texts.join(',');
    }

    static bool lacksGloo(const Driver& app) { return contains(app.labelText("Devices"), "No CPU"); }

private slots:
    void aDroppedJobIsReplayedAndEachSizeIsCompared()
    {
        const Driver app;
        app.drop(sourcePath("resources/example/ddp-hook"));
        app.window().session().showTab(Tab::Collectives);
        app.settle();
        app.click("Replay");
        if (lacksGloo(app))
            QSKIP("This build lacks Gloo");
        QTRY_VERIFY_WITH_TIMEOUT(
            app.child<QListWidget>("History").count() == 1 && app.child<QPushButton>("Start").isEnabled(), kPatienceMs);
        app.settle();
        app.trigger("All columns", app.child<QWidget>("benchmark").findChild<QToolButton*>("Options")->menu());
        QCOMPARE(cells(app, "Size"), "56.8 KiB,64.4 KiB,64.5 KiB,72.9 KiB");
        QVERIFY2(!cells(app, "Verdict").contains("not") && !cells(app, "Remark").contains("interpolated"),
                 qPrintable(cells(app, "Remark")));
        QCOMPARE(cells(app, "Size", "CompareSplit"), cells(app, "Size") + ",");
        VERIFY_CONTAINS(app.labelText("CompareFindings"), "waiting for other ranks");
        VERIFY_CONTAINS(app.labelText("CompareFindings"), "If transfers took the benchmark's times");
        QCOMPARE(app.child<LineChart>("CompareLatency").lines().size(), 2);
    }

    void aDroppedFolderOfPairsLeadsToTheHeatMap()
    {
        const Driver app;
        app.window().resize(1280, 720);
        const Path folder = writePairLogs(app.files, 5, [](int a, int b) {
            return a == 0 && b == 1 ? 0 : a == 2 && b == 3 ? 10 : 40;
        });
        remove(folder / "nccl_n1_n4.log");
        app.drop(folder);
        auto& map = app.child<HostMap>();
        QVERIFY(map.isVisible());
        QCOMPARE(app.labelText("HostsHeadline"),
                 "Of 9 pairs, 1 is slow and 1 failed. 2 links are at fault, and no host."s);
        QVERIFY(cells(app, "Verdict", "HostGroups").startsWith("failed link,slow link,fine"));
        QCOMPARE(map.tipAt(map.cellAt(3, 2).center()), "n2 and n3\nSlow link\n10.0 GB/s\n25% of the usual bandwidth");
        QVERIFY(map.tipAt(map.cellAt(1, 4).center()).endsWith("Not measured"));
        const QImage picture = map.grab().toImage();
        QSet<QRgb> colors;
        for (const QRectF& cell :
             {map.cellAt(0, 1), map.cellAt(2, 3), map.cellAt(1, 4), map.cellAt(0, 2), map.cellAt(0, 0)})
            colors << picture.pixel(cell.topLeft().toPoint() + QPoint(3, 3));
        QCOMPARE(colors.size(), 5);
        QTest::mouseClick(&map, Qt::LeftButton, {}, map.cellAt(3, 2).center().toPoint());
        QCOMPARE(app.child<TableView>("HostGroups").currentRow(), 1U);

        app.drop(app.files.write("one.log", allReduceLog(4, {{1024, 10}})));
        QVERIFY(!map.isVisible() && app.child<CompareView>().isVisible());
    }

    void aSlowPairAmongManyHostsCanBePointedAtAndMagnified()
    {
        const auto sweep = std::make_shared<HostSweep>(HostSweep{.shape = GroupShape::HostPair});
        for (std::size_t first = 0; first < 400; ++first) {
            sweep->members.push_back({fmt::format("n{}", first)});
            for (std::size_t second = first + 1; second < 400; ++second)
                sweep->groups.push_back(
                    {.members = {first, second}, .nanos = first == 30 && second == 250 ? 900 : 100});
        }
        judgeSweep(*sweep, std::nullopt);
        HostMap map;
        map.resize(300, 300);
        map.setSweep(sweep);
        const QPointF near = map.cellAt(30, 250).center() + QPointF(1.5, 1.5);
        QVERIFY(map.cellAt(30, 250).width() < 1 && map.tipAt(near).startsWith("n30 and n250\nSlow link"));
        QCOMPARE(map.grab().toImage().pixelColor(map.cellAt(30, 250).center().toPoint()), map.legend()[2].color);
        const QPointF middle = map.cellAt(30, 250).center();
        QWheelEvent wheel(middle, middle, {}, {0, 1500}, {}, {}, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&map, &wheel);
        QVERIFY(map.cellAt(30, 250).width() > 10 && map.cellAt(30, 250).contains(middle));
    }

    void theFormAsksForSplitsAndSweeps()
    {
        const Driver app;
        app.window().session().showTab(Tab::Benchmark);
        app.settle();
        const auto command = [&] { return app.child<QLineEdit>("Command").text().toStdString(); };
        app.choose("BenchDevice", "GPU, with NCCL");
        app.choose("Split", "Into all pairs");
        app.choose("Sweep", "All algorithms");
        VERIFY_CONTAINS(command(), " --split pairs --algo all --proto all ");
        app.choose("BenchDevice", "CPU, with Gloo");
        app.choose("Preset", "Find a slow link");
        VERIFY_CONTAINS(command(), "--ranks 4 --op sendrecv");
        VERIFY_CONTAINS(command(), " --split pairs -o ");
    }

    void aDroppedSweepOfAlgorithmsChartsItsWinners()
    {
        const Driver app;
        app.drop(writeTuningLogs(app.files));
        const auto& chart = app.child<LineChart>("TuningGains");
        QVERIFY(chart.isVisible());
        QCOMPARE(cells(app, "Winner", "TuningWinners"), "Tree/LL,Tree/LL,NCCL's choice,Ring/Simple");
        QCOMPARE(chart.lines()[0].points[1], QPointF(4096, 50));
        app.child<QDoubleSpinBox>("Threshold").setValue(30);
        app.settle();
        QCOMPARE(cells(app, "Winner", "TuningWinners").count("NCCL"), 3);
    }

    void aLoneLogTellsItsBestBandwidthOrItsFailure()
    {
        const Driver app;
        // 1 MB in 100 µs is 10 GB/s, and the bus of four ranks carries 1.5 times that.
        app.drop(app.files.write("one.log", allReduceLog(4, {{1024, 10}, {1'000'000, 100}})));
        VERIFY_CONTAINS(app.labelText("CompareFindings"), "Its best bus bandwidth is 15.0 GB/s.");
        app.drop(dataPath("runs/failed.log"));
        QVERIFY(app.labelText("CompareFindings").starts_with("failed.log: It failed at line"));
    }

    void droppedLogsAreComparedAndExported()
    {
        const Driver app;
        app.drop(app.files.write("<b>old.log", allReduceLog(4, {{1024, 10}, {4096, 20}})));
        app.drop(app.files.write("new.log", allReduceLog(4, {{1024, 10}, {4096, 30}})));
        QCOMPARE(cells(app, "Verdict"), "same,slower");
        QCOMPARE(cells(app, "Bus GB/s"), "0.154 → 0.154,0.307 → 0.205");
        VERIFY_CONTAINS(app.labelText("CompareHeadline"), "new.log against <b>old.log");
        app.choose("Baseline", "Baseline: new.log");
        QCOMPARE(cells(app, "Verdict"), "same,faster");
        app.child<QDoubleSpinBox>("Threshold").setValue(40);
        app.child<QDoubleSpinBox>("LinkSpeed").setValue(25);
        app.settle();
        QCOMPARE(cells(app, "Verdict"), "same,same");
        QCOMPARE(app.child<LineChart>("CompareBandwidth").lines().last().points[0].y(), 25.0);
        for (const auto& [what, part] : {std::pair(CompareView::Export::Csv, ",4096,30000,"),
                                         {CompareView::Export::Markdown, "| 4.00 KiB |"},
                                         {CompareView::Export::Png, "PNG"},
                                         {CompareView::Export::Plan, "ringfire_plan"}}) {
            app.child<CompareView>().exportTo(what, qs(app.files.path("out").string()));
            app.settle();
            VERIFY_CONTAINS(readText(app.files.path("out")), part);
        }
        QVERIFY(app.child<QWidget>("benchmark").minimumSizeHint().width() < 560);
    }

    void choosingACollectiveBringsItsRowsIntoView()
    {
        const Driver app;
        const std::string reduce = allReduceLog(4, {{1024, 10}, {4096, 20}});
        const std::string log = reduce + replaceAll(reduce, "all_reduce_perf", "reduce_scatter_perf");
        app.drop(app.files.write("old.log", log));
        app.drop(app.files.write("new.log", log));
        app.choose("CompareKind", "reduce_scatter");
        QVERIFY(app.child<TableView>("CompareRows").currentRow() == 2U);
    }

    void aLoneBaselineOffersTheOpenJob()
    {
        const Driver app;
        app.drop(sourcePath("resources/example/ddp-hook"));
        app.drop(app.files.write("old.log", allReduceLog(4, {{1024, 10}})));
        VERIFY_CONTAINS(app.labelText("CompareFindings"), "choose ddp-hook under Candidates");
    }

    void doubtfulRatiosAreMarkedAndTheirRemarksCanBeRead()
    {
        const Driver app;
        app.window().resize(1280, 720);
        app.drop(app.files.write("old.log", allReduceLog(4, {{1024, 10}, {4096, 20}})));
        app.drop(app.files.write("new.log", allReduceLog(4, {{1024, 10}, {2048, 30}, {4096, 30}, {65'536, 90}})));
        const auto sizesMarked = [&](LineChart::Mark mark) {
            QList<double> sizes;
            for (const LineChart::Line& line : app.child<LineChart>("CompareRatio").lines()) {
                for (const QPointF& point : line.mark == mark ? line.points : QList<QPointF>())
                    sizes << point.x();
            }
            return sizes;
        };
        QCOMPARE(sizesMarked(LineChart::Mark::Ring), QList{2048.0});
        const QString remark = "outside the sizes that the baseline measured";
        QVERIFY2(cells(app, "Remark").endsWith(remark), qPrintable(cells(app, "Remark")));
        const auto& table = app.child<TableView>("CompareRows");
        const QRect cell = table.visualRect(app.cell("CompareRows", {3}, columnTitled(*table.model(), "Remark")));
        QVERIFY(cell.width() > table.fontMetrics().horizontalAdvance(remark)
                && cell.right() < table.viewport()->width());

        app.drop(app.files.write("wide.log", allReduceLog(8, {{1024, 15}})));
        QVERIFY(sizesMarked(LineChart::Mark::Diamond).contains(1024));
    }

    void aLogIsAskedAboutAndRunAgainOverItself()
    {
        const Driver app;
        app.drop(app.files.write("vague.log",
                                 "2048 512 float sum -1 1.00 2.05 2.05 N/A 1.00 2.05 2.05 N/A\n"
                                 "8192 2048 float sum -1 2.000 4.10 4.10 N/A 2.0 4.10 4.10 N/A\n"));
        app.press("all_reduce");
        app.press("Run this again here");
        VERIFY_CONTAINS(app.child<QLineEdit>("Command").text().toStdString(),
                        "--ranks 2 --op all_reduce -d float -b 2K -e 8K -f 4");
        if (lacksGloo(app))
            QSKIP("This build lacks Gloo");
        app.choose("BenchDevice", "CPU, with Gloo");
        app.click("Start");
        QTRY_VERIFY_WITH_TIMEOUT(app.child<QPushButton>("Start").isEnabled(), kPatienceMs);
        app.settle();
        QCOMPARE(cells(app, "Remark"), "only one side ran on GPUs,only one side ran on GPUs");
    }
};

RINGFIRE_TEST(CompareTabTest);
#include "compare_tab_test.moc"
