#include "core/report/html/html_report.h"
#include "tests/ui/driver.h"
#include "ui/common/banner.h"
#include "ui/common/theme.h"
#include "ui/shell/scope_bar.h"
#include "ui/shell/status_line.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class WritingReportsTest : public QObject {
    Q_OBJECT

    static QAction* entryOfShare(const Driver& app, const QString& text)
    {
        QMenu& menu = app.child<ScopeBar>().shareMenu();
        emit menu.aboutToShow();
        for (QAction* action : menu.actions()) {
            if (action->text() == text)
                return action;
        }
        qFatal("Share has no entry %s", qPrintable(text));
    }

    static void startReport(const Driver& app, const Path& file, const QString& entry = "Report…")
    {
        Driver::enterText(qs(file.string()));
        entryOfShare(app, entry)->trigger();
    }

    static std::string reportFrom(const Driver& app, const QString& entry = "Report…")
    {
        startReport(app, app.files.path("report.html"), entry);
        app.settle();
        return readText(app.files.path("report.html"));
    }

private slots:
    void theReportIsThatOfTheCommandLine_data()
    {
        QTest::addColumn<QString>("capture");
        for (const char* capture : {"gpu/fsdp2", "gpu/leak-oom-snapshot", "logs/watchdog-timeout.log"})
            QTest::newRow(capture) << capture;
    }

    void theReportIsThatOfTheCommandLine()
    {
        QFETCH(QString, capture);
        const Path path = dataPath(capture.toStdString());
        Driver app;
        app.dropOnly(path);
        app.window().session().change([](ViewState& view) {
            view.search = "nccl";
            view.domain = "NET";
            view.flame.direction = Direction::BottomUp;
        });
        QVERIFY(reportFrom(app) == runCli({"report", path, "-o", "-"}).out);
    }

    void theChosenRankAndRulesHold()
    {
        const Path path = dataPath("gpu/fsdp2");
        Driver app;
        app.dropOnly(path);
        app.window().rules().files().open("kernels");
        app.window().session().change([](ViewState& view) { view.rank = 1; });
        QVERIFY(reportFrom(app) == runCli({"report", path, "--rank", "1", "--rules", "kernels", "-o", "-"}).out);
    }

    void aDiffIsAddedOnlyOnceItIsChosen()
    {
        const Path before = dataPath("gpu/ddp-hook");
        const Path after = dataPath("gpu/fsdp2");
        Driver app;
        app.drop(before);
        app.drop(after);
        app.window().session().showTab(Tab::Overview);
        QVERIFY(!contains(reportFrom(app), "<section id=\"diff\""));
        remove(app.files.path("report.html"));

        const std::string compared = runCli({"report", after, "--baseline", before, "-o", "-"}).out;
        QVERIFY(contains(compared, "<section id=\"diff\""));
        app.window().session().showTab(Tab::Diff);
        QVERIFY(reportFrom(app, "Report, with the diff…") == compared);
        remove(app.files.path("report.html"));

        app.click("DiffSwap");
        app.click("DiffSwap");
        app.window().session().showTab(Tab::Overview);
        QVERIFY(reportFrom(app, "Report, with the diff…") == compared);
    }

    void aReportCanBeCancelled()
    {
        Driver app;
        app.dropOnly(dataPath("gpu/fsdp2"));
        int complaints = 0;
        connect(&app.window(), &MainWindow::complained, this, [&] { ++complaints; });
        startReport(app, app.files.path("report.html"));
        QVERIFY(!app.window().isIdle());
        auto& status = app.child<StatusLine>();
        QCOMPARE(status.findChild<QLabel*>("Loading")->text(), "Writing report.html");
        status.findChild<QToolButton*>("CancelLoad")->click();
        QVERIFY(app.window().captures().loads().empty());
        QCOMPARE(complaints, 0);

        Progress cancelled{.cancelled = true};
        const HtmlReportRequest request{.shown = app.scene().request};
        QVERIFY_THROWS_EXCEPTION(Cancelled, writeHtmlReport(request, cancelled));
    }

    void aReportReplacesNoCapture()
    {
        Driver app;
        app.dropOnly(dataPath("gpu/fsdp2"));
        const Path stacks = app.files.write("stacks.html", "main;work 1\n");
        Driver::whenAsked([&](QWidget& asked) {
            dynamic_cast<QFileDialog&>(asked).setOption(QFileDialog::DontConfirmOverwrite);
            asked.findChild<QLineEdit*>()->setText(qs(stacks.string()));
            dynamic_cast<QDialog&>(asked).accept();
        });
        entryOfShare(app, "Report…")->trigger();
        app.settle();
        QVERIFY(app.child<Banner>("Banner").text().contains("it holds folded stacks"));
        QCOMPARE(readText(stacks), "main;work 1\n"s);
    }

    void findingsAreCopiedAsAdvisePrintsThem()
    {
        const Path path = sourcePath("resources/example/straggler");
        Driver app;
        app.dropOnly(path);
        entryOfShare(app, "Copy findings as Markdown")->trigger();
        app.settle();
        const std::string copied = QApplication::clipboard()->text().toStdString();
        QVERIFY(contains(copied, "## 1. "));
        QCOMPARE(copied, runCli({"advise", path, "--markdown"}).out);
    }

    void thePageHasTheInksOfTheWindow()
    {
        const std::string sheet = readText(sourcePath("resources/report/style.css"));
        const std::size_t dark = sheet.find("prefers-color-scheme: dark");
        const std::map<std::string, Ink> inks{{"page", Ink::Page},       {"chrome", Ink::Chrome},
                                              {"border", Ink::Border},   {"hover", Ink::Hover},
                                              {"text", Ink::Text},       {"dim", Ink::Dim},
                                              {"accent", Ink::Accent},   {"good", Ink::Good},
                                              {"warning", Ink::Warning}, {"bad", Ink::Bad},
                                              {"neutral", Ink::Neutral}, {"compute", Ink::Compute},
                                              {"copy", Ink::Copy},       {"communication", Ink::Communication},
                                              {"idle", Ink::Idle}};
        for (const auto& [name, ink] : inks) {
            for (const Theme theme : {Theme::Light, Theme::Dark}) {
                const std::string_view part = std::string_view(sheet).substr(theme == Theme::Dark ? dark : 0);
                QCOMPARE(std::string(textAfter(part, "--" + name + ": ").substr(0, 7)),
                         colorText(colorOf(ink, theme).rgb() & RGB_MASK));
            }
        }
    }
};

RINGFIRE_TEST(WritingReportsTest);
#include "writing_reports_test.moc"
