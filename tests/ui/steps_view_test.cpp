#include "tests/support/synthetic_trace.h"
#include "tests/ui/driver.h"
#include "ui/common/line_chart.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class StepsViewTest : public QObject {
    Q_OBJECT

    static void openSteps(const Driver& app, const Path& path)
    {
        app.drop(path);
        app.window().session().showTab(Tab::Steps);
        app.settle();
    }

private slots:
    void theSlowStepLeadsFromTheChartToItsStacks()
    {
        const Driver app;
        openSteps(app, dataPath("serving"));
        QCOMPARE(app.window().captures().captures().size(), std::size_t{1});
        VERIFY_CONTAINS(app.labelText("StepNotes"), "found for 40 of them, with 100% of their time");
        const auto& chart = app.child<LineChart>("TimeByBatchSize");
        const QList<QPointF> slow = chart.lines().last().points;
        QCOMPARE(slow.size(), 1);
        QCOMPARE(slow[0].x(), 6.0);
        QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, chart.pointOf(chart.placeOf(slow[0])).toPoint());
        auto& table = app.child<TableView>("StepRows");
        QCOMPARE(table.currentRow().value(), std::size_t{4});
        QTest::keyClick(&table, Qt::Key_Return);
        app.settle();
        QCOMPARE(app.shownTab(), "flame"s);
        QCOMPARE(app.window().session().view().step.value(), 4);
    }

    void aNamedFrameGivesSteps()
    {
        SyntheticTrace trace;
        for (int step = 0; step < 3; ++step)
            trace.python("train.py(9): train_step", 100'000 * step, 100'000);
        const Driver app;
        openSteps(app, app.files.write("trace.json", trace.text()));
        QVERIFY(app.child<QWidget>("NoSteps").isVisible());
        Driver::enterText("train_step");
        app.click("StepFrame");
        app.settle();
        QCOMPARE(app.window().captures().captures().size(), std::size_t{1});
        QCOMPARE(app.child<TableView>("StepRows").topRowCount(), 3);
        QCOMPARE(app.cellText("StepRows", {0}, 1), "~100 ms"s);
        VERIFY_CONTAINS(app.labelText("StepNotes"), "inferred: each starts with train_step");
    }

    void thinningKeepsTheOddStep()
    {
        SyntheticTrace trace;
        int start = 0;
        for (int step = 0; step < 5000; ++step) {
            trace.annotation("step[DECODE bs=4]", start, 50);
            start += step == 3333 ? 900 : 100 + step % 7;
        }
        const Driver app;
        openSteps(app, app.files.write("trace.json", trace.text()));
        const QList<LineChart::Line>& lines = app.child<LineChart>("TimeByStep").lines();
        QVERIFY(lines.first().points.size() <= 600);
        QCOMPARE(lines.last().points, QList<QPointF>({{3333, 900'000}}));
    }
};

RINGFIRE_TEST(StepsViewTest);
#include "steps_view_test.moc"
