#include "core/model/run_file.h"
#include "tests/ui/driver.h"
#include "ui/benchmark/bench_job.h"
#include "ui/benchmark/run_view.h"
#include "ui/common/banner.h"
#include "ui/common/line_chart.h"

#include <QSignalSpy>

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class BenchmarkTest : public QObject {
    Q_OBJECT

    static constexpr int kPatienceMs = 120'000;

    static int rowCount(const Driver& app) { return app.child<TableView>("RunRows").topRowCount(); }

    /// False if this build cannot run on CPUs.
    static bool prepare(const Driver& app, const QString& lastSize)
    {
        app.key(Qt::Key_R, Qt::ControlModifier);
        app.choose("BenchDevice", "CPU, with Gloo");
        app.type(*app.child<QComboBox>("LastSize").lineEdit(), lastSize);
        return app.labelText("Devices").find("No CPU") == std::string::npos;
    }

private slots:
    void aRunDrawsItsRowsAndStaysInTheHistory()
    {
        Driver app;
        if (!prepare(app, "16K"))
            QSKIP("This build lacks Gloo");
        VERIFY_CONTAINS(app.child<QLineEdit>("Command").text().toStdString(),
                        "ringfire-bench --device cpu --ranks 2 --op all_reduce -d float -b 1K -e 16K -f 4");
        const auto places = [&] {
            QList<QRect> all;
            for (const char* name : {"Latency", "AcrossReplays", "RunRows", "History", "Command"})
                all << QRect(app.child<QWidget>(name).mapTo(&app.window(), QPoint()), app.child<QWidget>(name).size());
            return all;
        };
        app.click("Start");
        const QList<QRect> beforeTheRows = places();
        QTRY_VERIFY_WITH_TIMEOUT(app.child<QPushButton>("Start").isEnabled(), kPatienceMs);
        app.settle();
        QCOMPARE(places(), beforeTheRows);
        QCOMPARE(app.child<LineChart>("Latency").lines().at(0).points.size(), 3);
        QCOMPARE(app.child<LineChart>("AcrossReplays").lines().at(1).points.size(), 20);

        app.restart();
        app.press("Run a benchmark");
        app.child<QListWidget>("History").setCurrentRow(0);
        app.settle();
        QCOMPARE(rowCount(app), 3);
    }

    void stoppingOrClosingKeepsTheFinishedRows()
    {
        Driver app;
        for (const bool closes : {false, true}) {
            if (!prepare(app, "256M"))
                QSKIP("This build lacks Gloo");
            app.child<QSpinBox>("Iterations").setValue(200);
            app.click("Start");
            QTRY_VERIFY_WITH_TIMEOUT(rowCount(app) > 0, kPatienceMs);
            const QString path = app.child<QListWidget>("History").currentItem()->data(Qt::UserRole).toString();
            closes ? app.restart() : app.click("Stop");
            QTRY_VERIFY_WITH_TIMEOUT(app.child<QPushButton>("Start").isEnabled(), kPatienceMs);
            const Run run = readRunFile(toPath(path));
            QVERIFY2(run.outcome == Outcome::Stopped && !run.rows.empty(), run.ending.c_str());
        }
    }

    void aMistakeInTheFormIsExplainedAndStaysText()
    {
        const Driver app;
        prepare(app, "1K; it's $(big)");
        VERIFY_CONTAINS(app.child<QLineEdit>("Command").text().toStdString(), "-e '1K; it'\\''s $(big)' -f");
        app.click("Start");
        QTRY_VERIFY(app.child<Banner>("RunBanner").text().contains("must be a size"));
        QCOMPARE(app.child<QListWidget>("History").count(), 0);
    }

    void aBrokenRunFileIsReportedOnce()
    {
        const Driver app;
        const QSignalSpy complaints(&app.window(), &MainWindow::complained);
        app.drop(app.files.write("run.json", readText(dataPath("runs/h100-two-ranks.json")).substr(0, 900)));
        QVERIFY(app.child<Banner>("Banner").text().contains("run.json"));
        QVERIFY(app.child<Banner>("RunBanner").isHidden());
        QCOMPARE(complaints.size(), 1);
    }

    void aDroppedRunFromAGpuShowsGraphBesideEager()
    {
        const Driver app;
        app.drop(dataPath("runs/h100-two-ranks.json"));
        QCOMPARE(rowCount(app), 6);
        QCOMPARE(app.child<LineChart>("Latency").lines().at(1).name, "all_reduce, float32, graph");
        QCOMPARE(app.child<LineChart>("Latency").lines().at(1).color,
                 app.child<LineChart>("Latency").lines().at(0).color);
        QCOMPARE(app.labelText("RunHeadline"), "all_reduce reaches 1.58 GB/s at 16.0 MiB."s);
        VERIFY_CONTAINS(app.labelText("RunSetup"), "H100");
        QCOMPARE(app.cellText("RunRows", {5}, 1) + ' ' + app.cellText("RunRows", {5}, 3), "float32 16.0 MiB"s);
        app.dropStacks("forward 1\n");
        QVERIFY(app.child<FlameCanvas>().isVisible());
    }
};

RINGFIRE_TEST(BenchmarkTest);
#include "benchmark_test.moc"
