#include "tests/ui/driver.h"
#include "ui/common/banner.h"
#include "ui/shell/command_palette.h"
#include "ui/shell/drawer.h"
#include "ui/shell/examples.h"
#include "ui/widgets/buttons.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

/// What surrounds the views, and how few clicks lead from a dropped capture to an answer.
class ShellTest : public QObject {
    Q_OBJECT

    static constexpr std::string_view kStacks = "main;backward;c10d::allreduce_ 50\nmain;forward;mm 30\nmain;log 20\n";

    static std::string widestBoxOf(const Driver& app, std::string_view domain)
    {
        const Scene& scene = app.scene();
        std::pair<double, std::string> widest;
        for (std::size_t index = 1; index < scene.flame->tree().size(); ++index) {
            const auto box = toId<BoxId>(index);
            const QRectF rect = app.child<FlameCanvas>().rectOf(box);
            const Mix mix = byDomain(scene.mix->of(box), *scene.verdicts);
            if (mix.size() == 1 && scene.verdicts->domainName(mix[0].rule) == domain && rect.width() > widest.first)
                widest = {rect.width(), std::string(scene.frameOf(box).name)};
        }
        return widest.second;
    }

    static void runCommand(const Driver& app, const QString& text)
    {
        app.key(Qt::Key_K, Qt::ControlModifier);
        auto& field = app.child<QLineEdit>("CommandField");
        QTest::keyClicks(&field, text);
        QVERIFY(QTest::qWaitFor([&] { return app.window().isIdle(); }));
        QTest::keyClick(&field, Qt::Key_Return);
        app.settle();
    }

private slots:
    void stepTimeTakesNoClick()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/ddp-hook"));
        const Nanos median = runCli({"summary", dataPath("gpu/ddp-hook"), "--json"}).json()["step_ns"];
        VERIFY_CONTAINS(app.labelText("Headline"), "A step takes " + formatWeight(median, Unit::Time));
    }

    void anOomTakesNoClick()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/leak-oom-snapshot"));
        QCOMPARE(app.labelText("Headline"), "The job ran out of memory."s);
        app.press("Show me");
        QCOMPARE(app.shownTab(), "memory"s);
        QVERIFY(app.scene().request.filter.moment
                == app.scene().capture().ranks[0].memory.devices[0].ooms.at(0).moment);
    }

    void findingsTakeTheWidthThatNoBarsNeed()
    {
        const Driver app;
        app.trigger("A hang");
        QCOMPARE(app.shownTab(), "overview"s);
        QVERIFY(app.child<QWidget>("Failures").width() > app.child<QWidget>("overview").width() * 9 / 10);
    }

    void theInspectorStepsAsideForADiffAndABenchmark()
    {
        const Driver app;
        app.dropStacks(kStacks);
        app.child<Drawer>().setPage(Drawer::Page::Selection);
        for (const char* view : {"Diff", "Benchmark"}) {
            app.press(view);
            QVERIFY(!app.child<Drawer>().page());
        }
        app.press("Flame graph");
        QVERIFY(app.child<Drawer>().page() == Drawer::Page::Selection);

        app.press("Diff");
        app.child<Drawer>().setPage(Drawer::Page::Rules);
        for (const char* view : {"Flame graph", "Benchmark", "Diff"})
            app.press(view);
        QVERIFY(app.child<Drawer>().page() == Drawer::Page::Rules);
    }

    void theRuleBehindAFrameTakesTwoClicks()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/fsdp2"));
        app.press("Flame graph");
        app.clickBox(widestBoxOf(app, "NET"));
        VERIFY_CONTAINS(app.labelText("WinningRule"), "NET");
        const Mix mix = app.scene().mix->of(*app.window().session().selected());
        VERIFY_CONTAINS(app.labelText("WinningRule"), app.scene().rules().rules[mix[0].rule].id);
    }

    void aNewRuleIsSavedInFiveClicks()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/fsdp2"));
        app.press("Flame graph");
        app.clickBox(widestBoxOf(app, "NET"));
        app.press("New rule");
        app.type(*QApplication::focusWidget(), "MINE");
        const Path file = app.files.path("team.toml");
        Driver::enterText(qs(file.string()));
        app.press("Save");
        QVERIFY(weightOf(sceneOf(app.scene().request.capture, readText(file)), "MINE") > 0);
        QCOMPARE(runCli({"rules", "check", file, dataPath("gpu/fsdp2"), "--strict"}).status, 0);
        QCOMPARE(app.child<QToolButton>("RulesButton").text(), "Rules: team.toml");
    }

    void theViewGetsTheRoom()
    {
        const Driver app;
        app.drop(dataPath("gpu/fsdp2"));
        const auto shareOfWindow = [&] {
            const QSize view = app.child<QWidget>("flame").size();
            return view.width() * view.height() / (1600.0 * 1000);
        };
        QCOMPARE(app.window().size(), QSize(1600, 1000));
        QVERIFY(shareOfWindow() >= 0.7);
        app.click("RulesButton");
        QVERIFY(app.child<Drawer>().page() == Drawer::Page::Rules && shareOfWindow() >= 0.5);
        app.press("Benchmark");
        QVERIFY(!app.child<Drawer>().page());
        app.press("Flame graph");
        app.click("RulesButton");
        QVERIFY(!app.child<Drawer>().page());
    }

    void aShutDrawerStaysShutUntilTheNextClick()
    {
        const Driver app;
        app.dropStacks(kStacks);
        app.clickBox("backward");
        QVERIFY(app.child<Drawer>().page() == Drawer::Page::Selection);
        app.key(Qt::Key_I, Qt::ControlModifier);
        app.key(Qt::Key_Right);
        QVERIFY(app.selectedName() == "forward" && !app.child<Drawer>().page());
        app.clickBox("log");
        QVERIFY(app.child<Drawer>().page() == Drawer::Page::Selection);
    }

    void aFilterHasAChipThatRemovesIt()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/fsdp2"));
        auto& rows = app.child<TableView>("OverviewRows");
        const std::string domain = app.cellText("OverviewRows", {0});
        QTest::mouseClick(rows.viewport(), Qt::LeftButton, {}, rows.visualRect(app.cell("OverviewRows", {0})).center());
        app.settle();
        QCOMPARE(app.shownTab(), "flame"s);
        QCOMPARE(app.scene().flame->total(kRootBox), weightOf(app.scene(), domain));
        app.press("Only " + qs(domain));
        QCOMPARE(app.scene().flame->total(kRootBox), app.scene().totals->total);
    }

    void theRailSaysWhatAViewLacks()
    {
        const Driver app;
        app.dropStacks(kStacks);
        QVERIFY(app.child<QAbstractButton>("Rail-flame").toolTip().isEmpty());
        VERIFY_CONTAINS(app.child<QAbstractButton>("Rail-memory").toolTip().toStdString(), "_record_memory_history");
    }

    void typingFindsAnyCommandViewRankRuleOrFrame()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/fsdp2"));
        runCommand(app, "collect");
        QCOMPARE(app.shownTab(), "collectives"s);
        runCommand(app, "timeline");
        for (const QAction* action : app.child<QWidget>("timeline").findChild<ZoomCanvas*>()->actions())
            QVERIFY2(action->isEnabled(), qPrintable(action->text()));
        runCommand(app, "rank 1");
        QVERIFY(app.scene().request.filter.rank == 1U);
        runCommand(app, "theme dark");
        QVERIFY(app.window().session().look().theme == Theme::Dark);
        runCommand(app, "c10d-op");
        QVERIFY(app.child<Drawer>().page() == Drawer::Page::Rules);
        QCOMPARE(app.window().session().look().litRule, "c10d-op"s);
        runCommand(app, "ncclDevKernel_ReduceScatter");
        QCOMPARE(app.shownTab(), "flame"s);
        VERIFY_CONTAINS(app.selectedName(), "ncclDevKernel_ReduceScatter");
    }

    void keysStayUnambiguousAfterAMenu()
    {
        const Driver app;
        app.dropStacks(kStacks);
        app.clickBox("mm");
        QTest::failOnWarning(QRegularExpression("Ambiguous"));
        for (QWidget* focused : std::initializer_list<QWidget*>{app.window().menuBar(), &app.child<FlameCanvas>()}) {
            for (const QKeyCombination keys : {QKeyCombination(Qt::Key_F), {Qt::Key_Return}, Qt::CTRL | Qt::Key_C}) {
                focused->setFocus();
                QTest::keyClick(app.window().windowHandle(), keys.key(), keys.keyboardModifiers());
                if (QWidget* menu = QApplication::activePopupWidget())
                    menu->close();
                app.settle();
            }
        }
        QCOMPARE(QApplication::clipboard()->text(), "mm");
    }

    void theStatusLineLeadsToRepairsAndUnknownStacks()
    {
        const Driver app;
        app.dropStacks(fmt::format("{}no count\n", kStacks));
        app.press("80.0% classified");
        QVERIFY(app.child<Drawer>().page() == Drawer::Page::Rules);
        app.press("1 file has warnings");
        QCOMPARE(app.cellText("ProblemRows", {0}), "unreadable-line"s);
    }

    void everyExampleOpensAndSaysWhatItIs()
    {
        const Driver app;
        for (const BundledExample& example : bundledExamples()) {
            app.trigger(example.title);
            QCOMPARE(app.child<Banner>("Banner").text(), "");
            VERIFY_CONTAINS(app.labelText("Introduction"), example.introduction.toStdString());
            QVERIFY(!app.labelText("Headline").empty());
        }
        QCOMPARE(app.window().captures().captures().size(), bundledExamples().size());
        app.dropOnly(dataPath("gpu/compiled"));
        QCOMPARE(app.labelText("Introduction"), ""s);
    }

    void aPathThatIsNotUtf8Opens()
    {
        Driver app;
        app.dropOnly(app.files.write("caf\xE9/r\xE9sum\xE9.folded", kStacks));
        QCOMPARE(app.totals(), "NET=50 ACTIVATION=30 UNKNOWN=20"s);
        app.dropOnly(app.files.write("caf\xE9/r\xE8gles.toml",
                                     "format = 1\n[[rule]]\nid = 'all'\ndomain = 'ALL'\nname.contains = 'main'\n"));
        QCOMPARE(app.totals(), "ALL=100 UNKNOWN=0"s);
        app.restart();
        app.trigger(qs(printable("r\xE9sum\xE9.folded")));
        QCOMPARE(app.totals(), "ALL=100 UNKNOWN=0"s);
        remove_all(app.files.path("caf\xE9"));
    }

    void settingsOfTheDockedWindowStillHold()
    {
        Driver app;
        const Path stacks = app.files.write("old.folded", kStacks);
        app.settings().setValue("recent", QVariantList{QStringList{qs(stacks.string())}});
        app.settings().setValue("theme", "dark");
        app.settings().setValue("window/docks", QMainWindow().saveState());
        app.restart();
        app.trigger("old.folded");
        QCOMPARE(app.colorOfBox("mm"), "#E19B05"s);
    }
};

RINGFIRE_TEST(ShellTest);
#include "shell_test.moc"
