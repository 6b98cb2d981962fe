#include "tests/support/synthetic_trace.h"
#include "tests/ui/driver.h"
#include "ui/operators/roofline_chart.h"
#include "ui/widgets/placeholder.h"

#include <QAbstractItemModelTester>

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class OperatorsTabTest : public QObject {
    Q_OBJECT

    /// A large product that runs twice, the second time slowly, and a small one.
    static void openProducts(const Driver& app, const char* gpu = "NVIDIA H200")
    {
        SyntheticTrace trace;
        trace.nameGpu(gpu);
        for (const auto& [time, size, duration] : {std::tuple(0, 1000, 300), {1000, 1000, 500}, {2000, 10, 5}}) {
            trace.annotation(fmt::format("ProfilerStep#{}", time / 1000), time, 1000);
            trace.op("aten::mm", time + 1, 10,
                     fmt::format("'Input Dims':[[{0},{0}],[{0},{0}]],'Input type':['float','float']", size));
            trace.kernel(fmt::format("sgemm_{}", size), time + 2, time + 20, duration);
        }
        app.drop(app.files.write("trace.json", trace.text()));
        app.window().session().showTab(Tab::Operators);
        settleAll(app);
    }

    /// A listing starts the work on its first row.
    static void settleAll(const Driver& app)
    {
        app.settle();
        app.settle();
    }

private slots:
    void aPointChoosesItsRowAndARowLeadsToItsEvidence()
    {
        const Driver app;
        openProducts(app);
        auto& rows = app.child<TableView>("OperatorRows");
        const QAbstractItemModelTester tester(rows.model());
        QCOMPARE(app.cellText("OperatorRows", {0}, 1), "[1000×1000], [1000×1000] float32"s);
        QCOMPARE(app.cellText("OperatorKernels", {0}), "sgemm_1000"s);

        auto& chart = app.child<RooflineChart>();
        QTest::mouseClick(chart.viewport(), Qt::LeftButton, {}, chart.pointOfRow(1).value_or(QPointF()).toPoint());
        settleAll(app);
        QCOMPARE(rows.currentRow(), 1U);
        QCOMPARE(app.cellText("OperatorKernels", {0}), "sgemm_10"s);

        rows.setCurrentRow(0);
        app.click("SlowestCall");
        app.settle();
        QCOMPARE(app.shownTab(), "timeline"s);
        QVERIFY(app.window().session().view().slice.value_or(WrittenSlice()).times == TimeRange(1'020'000, 1'520'000));

        app.window().session().goBack();
        settleAll(app);
        emit app.child<TableView>("OperatorStacks").activated(app.cell("OperatorStacks", {0}));
        app.settle();
        QCOMPARE(app.shownTab(), "flame"s);
        QCOMPARE(app.selectedName(), "sgemm_1000"s);
    }

    void rowsFollowTheStepAndTheGrouping()
    {
        const Driver app;
        openProducts(app);
        app.window().session().change([](ViewState& view) { view.step = 2; });
        app.window().session().change([](ViewState& view) { view.operators.grouping = "kernel"; });
        settleAll(app);
        QCOMPARE(app.child<TableView>("OperatorRows").topRowCount(), 1);
        QCOMPARE(app.cellText("OperatorRows", {0}), "sgemm_10"s);
    }

    void anUnknownCardTakesTheUsersPeaks()
    {
        const Driver app;
        openProducts(app, "AMD Radeon Graphics");
        VERIFY_CONTAINS(app.labelText("OperatorNotes"), "No peak is known");
        Driver::whenAsked([](QWidget& dialog) {
            dialog.findChild<QDoubleSpinBox*>("PeakRate")->setValue(10);
            dialog.findChild<QDoubleSpinBox*>("PeakBandwidth")->setValue(1000);
            qobject_cast<QDialog*>(&dialog)->accept();
        });
        app.click("Peaks");
        settleAll(app);
        QCOMPARE(app.labelText("OperatorNotes"), ""s);
        QCOMPARE(app.cellText("OperatorRows", {0}, 7), "50.0%"s);
    }

    void withoutGpuWorkItSaysWhatToRecord()
    {
        const Driver app;
        app.dropStacks("a;b 1\n");
        app.window().session().showTab(Tab::Operators);
        app.settle();
        QVERIFY(app.child<Placeholder>("NoOperators").text().contains("no GPU work"));
    }

    void theDiffListsOperators()
    {
        const Driver app;
        openProducts(app);
        app.window().session().showTab(Tab::Diff);
        settleAll(app);
        QCOMPARE(app.cellText("DiffOperators", {0}), "aten::mm [1000×1000], [1000×1000] float32"s);
        QCOMPARE(app.cellText("DiffOperators", {0}, 4), "gone"s);
    }
};

RINGFIRE_TEST(OperatorsTabTest);
#include "operators_tab_test.moc"
