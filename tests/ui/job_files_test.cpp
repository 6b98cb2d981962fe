#include "tests/ui/driver.h"
#include "ui/common/banner.h"
#include "ui/widgets/figures.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class JobFilesTest : public QObject {
    Q_OBJECT

private slots:
    void aLogOpensOnItsFinding()
    {
        Driver app;
        app.dropOnly(dataPath("logs/watchdog-timeout.log"));
        QCOMPARE(app.shownTab(), "overview"s);
        VERIFY_CONTAINS(app.labelText("Headline"), "Rank 2 never joined ALLREDUCE #42");
        VERIFY_CONTAINS(app.labelText("FindingLogLine"), "watchdog-timeout.log:12: Received a dump signal");

        app.dropOnly(dataPath("logs/gdr-off-and-sizes.log"));
        VERIFY_CONTAINS(app.labelText("FindingHeadline"), "Ranks 2 and 3 on node-b use the network without GPUDirect");
        QCOMPARE(app.cellText("LoggedHosts", {1}, 0), "node-b"s);
        QCOMPARE(app.cellText("LoggedCalls", {0}, 3), "16.0 MiB"s);
        for (const Tab tab :
             {Tab::Flame, Tab::Timeline, Tab::Collectives, Tab::Memory, Tab::Operators, Tab::Steps, Tab::Diff}) {
            app.window().session().showTab(tab);
            app.settle();
            QCOMPARE(app.child<Banner>("Banner").text(), "");
        }
    }

    void stackDumpsShowTheOddRank()
    {
        Driver app;
        app.dropOnly(dataPath("py-spy/hang/text"));
        VERIFY_CONTAINS(app.labelText("Headline"), "Rank 2 is in load_batch (job.py:");
        QCOMPARE(app.cellText("StackGroups", {1}, 0), "ranks 0, 1 and 3"s);
    }

    void anArchiveOpensByADrop()
    {
        Driver app;
        const Path archive = app.files.path("job.tgz");
        QCOMPARE(runShell(dataPath("gpu"), fmt::format("tar czf '{}' ddp-hook", archive.string())).status, 0);
        app.dropOnly(archive);
        QCOMPARE(app.scene().capture().ranks.size(), 2U);
    }

    void aNameWithoutAnEndingGetsThatOfItsKind()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/ddp-hook"));
        app.press("Steps");
        Driver::enterText(qs(app.files.path("steps").string()));
        app.trigger("Steps as CSV");
        QVERIFY(exists(app.files.path("steps.csv")));
        QCOMPARE(withoutEndings("llama-3.1-70b.pt.trace.json"), "llama-3.1-70b");
    }

    void anExportReplacesNoCapture()
    {
        Driver app;
        const std::string trace = readText(dataPath("gpu/ddp-hook/rank0.json.gz"));
        const Path path = app.files.write("rank0.json.gz", trace);
        app.dropOnly(path);
        app.window().session().showTab(Tab::Steps);
        app.settle();
        // The user has said yes to replacing it.
        Driver::whenAsked([&](QWidget& dialog) {
            auto& files = dynamic_cast<QFileDialog&>(dialog);
            files.setOption(QFileDialog::DontConfirmOverwrite);
            files.findChild<QLineEdit*>()->setText(qs(path.string()));
            static_cast<QDialog&>(files).accept();
        });
        app.trigger("Steps as CSV");
        VERIFY_CONTAINS(app.child<Banner>("Banner").text().toStdString(), "it holds a trace, so it was not replaced");
        QVERIFY(readText(path) == trace);
    }

    void anAbsurdPeakOfASavedViewIsPassedOver()
    {
        Driver app;
        app.dropOnly(dataPath("gpu/ddp-hook"));
        const QList<FigureRow::Figure> before = app.child<FigureRow>("KeyFigures").figures();
        QVERIFY(std::ranges::count(before, QString("Of peak FLOP/s"), &FigureRow::Figure::caption) == 1);
        app.window().session().change([](ViewState& view) { view.operators.peakTeraflops = 0; });
        app.window().session().showTab(Tab::Flame);
        app.window().session().showTab(Tab::Overview);
        app.settle();
        QVERIFY(app.child<FigureRow>("KeyFigures").figures() == before);
    }
};

RINGFIRE_TEST(JobFilesTest);
#include "job_files_test.moc"
