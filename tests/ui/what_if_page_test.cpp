#include "tests/support/synthetic_trace.h"
#include "tests/ui/driver.h"
#include "ui/panels/inspector.h"
#include "ui/timeline/timeline_tab.h"
#include "ui/widgets/figures.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class WhatIfPageTest : public QObject {
    Q_OBJECT

    /// A step of 1,000 µs: the GPU works for 800 µs beside 400 µs of Python, and 200 µs more of Python follow a sync.
    static Path twoPaths(const Driver& app)
    {
        SyntheticTrace trace;
        trace.annotation("ProfilerStep#1", 0, 1000);
        trace.kernel("gemm", 0, 0, 800);
        trace.annotation("beside", 0, 400);
        trace.runtime("cudaDeviceSynchronize", 400, 400);
        trace.annotation("after", 800, 200);
        return app.files.write("trace.json", trace.text());
    }

    static std::string predicted(const Driver& app)
    {
        app.settle();
        return app.child<FigureRow>("Prediction").figures().at(1).value.toStdString();
    }

private slots:
    void aSliderMovesThePredictionUntilAnotherPathTakesOver()
    {
        const Driver app;
        app.drop(twoPaths(app));
        app.trigger("What if", app.menuOfBox("gemm"));
        QCOMPARE(predicted(app), "600 µs"s);
        VERIFY_CONTAINS(app.labelText("Takeover"), "through beside");
        QCOMPARE(app.labelText("ReplayError"),
                 "Predictions come from a replay of the trace, which matches the measured time exactly."s);
        app.child<QSlider>("Factor").setValue(75);
        QCOMPARE(predicted(app), "800 µs"s);
        app.child<QSlider>("Factor").setValue(0);
        QCOMPARE(predicted(app), "600 µs"s);
        app.click("RemoveChange");
        QCOMPARE(predicted(app), "1.00 ms"s);
        app.window().session().goBack();
        QCOMPARE(predicted(app), "600 µs"s);
    }

    void aChangeThatNamesNothingSaysSo()
    {
        const Driver app;
        app.drop(twoPaths(app));
        app.window().session().tryChanges({{WhatIf::Target::Frames, "<b>gone", 0.5}});
        QCOMPARE(predicted(app), "1.00 ms"s);
        VERIFY_CONTAINS(app.labelText("ChangeFault"), "\"<b>gone\" matches no frame");
    }

    void anUnreliableReplayPredictsNothing()
    {
        const Driver app;
        SyntheticTrace trace;
        trace.kernel("first", 0, 0, 100);
        trace.kernel("second", 10, 900, 100);
        app.drop(app.files.write("trace.json", trace.text()));
        app.trigger("What if", app.menuOfBox("first"));
        QCOMPARE(predicted(app), "unknown"s);
        VERIFY_CONTAINS(app.labelText("ReplayDoubts"), "not reliable");
    }

    void theInspectorGivesAFramesTimeOnThePath()
    {
        const Driver app;
        app.drop(twoPaths(app));
        app.clickBox("gemm");
        app.settle();
        VERIFY_CONTAINS(app.child<Inspector>().toPlainText().toStdString(), "800 µs of a step (80.0%)");
    }

    void keysFollowThePathAcrossTracks()
    {
        const Driver app;
        app.dropOnly(twoPaths(app));
        QCOMPARE(app.child<QWidget>("PathBar").accessibleDescription(), "CPU 200 µs, GPU compute 800 µs");
        app.click("PathInTimeline");
        app.settle();
        const auto selected = [&] {
            app.settle();
            return app.window().session().view().slice.value().name;
        };
        app.key(Qt::Key_L);
        QCOMPARE(selected(), "gemm"s);
        app.key(Qt::Key_L);
        QCOMPARE(selected(), "after"s);
        app.key(Qt::Key_L, Qt::ShiftModifier);
        QCOMPARE(selected(), "gemm"s);
        app.key(Qt::Key_K);
        QVERIFY(!app.window().session().view().timeline.showsCriticalPath);
    }

    void aFindingLeadsToItsEvidence()
    {
        const Driver app;
        app.dropOnly(writeJob(app.files, 3, [](SyntheticTrace& trace, int rank) {
            for (int start = 0; start < 4000; start += 1000) {
                const int load = rank == 1 ? 900 : 600;
                trace.annotation(fmt::format("ProfilerStep#{}", start / 1000), start, 1000);
                trace.op("<b>load</b>", start, load);
                trace.collective("allreduce", start + load + 10, 910 - load, 250'000);
                trace.runtime("cudaDeviceSynchronize", start + load + 15, 910 - load);
            }
        }));
        const QList<QLabel*> details = app.child<QWidget>("Findings").findChildren<QLabel*>("FindingDetail");
        const auto blame = std::ranges::find_if(
            details, [](const QLabel* detail) { return detail->text().contains(" in <b>load</b>, where"); });
        QVERIFY(blame != details.end());
        QTest::mouseClick((*blame)->parentWidget()->findChild<QToolButton*>("ShowMe"), Qt::LeftButton);
        app.settle();
        QTRY_COMPARE(app.selectedName(), "<b>load</b>"s);
        QVERIFY(app.shownTab() == "flame" && app.scene().request.filter.rank == 1U);
    }

    void aFindingFillsInItsChange()
    {
        const Driver app;
        app.dropOnly(sourcePath("resources/example/straggler"));
        VERIFY_CONTAINS(app.labelText("Headline"), "It could take");
        const QWidget& findings = app.child<QWidget>("Findings");
        QCOMPARE(findings.findChildren<QLabel*>("FindingHeadline").at(0)->text(), "Rank 0 waits for data.");
        const QString gain = findings.findChildren<QLabel*>("Gain").at(0)->text();
        QTest::mouseClick(findings.findChildren<QToolButton*>("TryFinding").at(0), Qt::LeftButton);
        app.settle();
        QCOMPARE(app.child<FigureRow>("Prediction").figures().at(2).value, gain);
    }
};

RINGFIRE_TEST(WhatIfPageTest);
#include "what_if_page_test.moc"
