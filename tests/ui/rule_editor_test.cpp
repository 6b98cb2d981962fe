#include "core/base/text.h"
#include "core/io/atomic_file.h"
#include "tests/ui/driver.h"
#include "ui/common/banner.h"
#include "ui/common/tables.h"

#include <QAbstractItemModelTester>
#include <QSignalSpy>
#include <sys/resource.h>

#include <csignal>

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class RuleEditorTest : public QObject {
    Q_OBJECT

    static constexpr std::string_view kStacks =
        "main;engine;hook 50\nmain;engine;mm 30\nmain;log (/home/me/a/b.py:3) 20\n";
    static constexpr std::string_view kRules = R"(format = 1

# The engine.
[[rule]]
id = "engine"
domain = "BACKWARD"
name.equals = "engine" # exactly

[[rule]]
id = "hook"
domain = "NET"
name.prefix = "hook"
)";
    static constexpr std::string_view kAtFirst = "BACKWARD=80 UNKNOWN=20";
    static constexpr std::string_view kHookFirst = "NET=50 BACKWARD=30 UNKNOWN=20";

    static QTreeView& table(const Driver& app) { return app.child<QTreeView>("RuleRows"); }
    static QRect rowRect(const Driver& app, int row)
    {
        return table(app).visualRect(table(app).model()->index(row, 0));
    }
    static QWidget& domainField(const Driver& app) { return *app.child<QComboBox>("RuleDomain").lineEdit(); }

    static void clickRow(const Driver& app, int row)
    {
        QTest::mouseClick(table(app).viewport(), Qt::LeftButton, {}, rowRect(app, row).center());
        table(app).setFocus();
        app.settle();
    }

    static void dragAbove(const Driver& app, int row, int target)
    {
        const std::unique_ptr<QMimeData> data(table(app).model()->mimeData({table(app).model()->index(row, 0)}));
        const QPoint at(60, rowRect(app, target).top() + 1);
        QDragEnterEvent enter(at, Qt::MoveAction, data.get(), Qt::LeftButton, {});
        QDragMoveEvent move(at, Qt::MoveAction, data.get(), Qt::LeftButton, {});
        QDropEvent release(at, Qt::MoveAction, data.get(), Qt::LeftButton, {});
        for (QEvent* event : std::initializer_list<QEvent*>{&enter, &move, &release})
            QApplication::sendEvent(table(app).viewport(), event);
        app.settle();
    }

    static void openPage(const Driver& app)
    {
        emit app.window().rules().pageWanted();
        app.settle();
    }

    /// The ids of the rows that are not folded.
    static std::string listed(const Driver& app)
    {
        std::vector<std::string> ids;
        for (int row = 0; row < table(app).model()->rowCount(); ++row) {
            if (!table(app).isRowHidden(row, {}))
                ids.push_back(app.cellText("RuleRows", {row}));
        }
        return join(ids, " ");
    }

    static int rowOf(const Driver& app, std::string_view id)
    {
        return static_cast<int>(app.scene().rules().find(id).value());
    }

    static void openBoth(const Driver& app)
    {
        app.dropStacks(kStacks);
        app.drop(app.files.write("team.toml", kRules));
        openPage(app);
    }

private slots:
    void typingRecoloursAndKeepsZoomAndSelection()
    {
        const Driver app;
        openBoth(app);
        app.clickBox("mm");
        app.key(Qt::Key_F);
        const BoxId zoomed = app.window().session().zoomed();
        openPage(app);
        app.press("Add rule");
        app.type(*QApplication::focusWidget(), "mm");
        app.type(domainField(app), "DATA");
        QCOMPARE(app.totals(), "BACKWARD=50 DATA=30 UNKNOWN=20"s);
        QCOMPARE(app.colorOfBox("mm"), "#BEE1A0"s);
        QCOMPARE(app.selectedName(), "mm"s);
        QVERIFY(app.window().session().zoomed() == zoomed);
        QCOMPARE(app.labelText("MatchCount"), "Matches 1 frame: 30, of which it wins all"s);
        VERIFY_CONTAINS(app.cell("Matches", {0}).data(RichTextRole).toString().toStdString(), ">mm</b>");
    }

    void aBadPatternIsMarkedAndTheColoursStay()
    {
        const Driver app;
        openBoth(app);
        clickRow(app, 0);
        app.choose("Operator", "matches the regex");
        auto& patterns = app.child<QPlainTextEdit>("Patterns");
        patterns.setFocus();
        QApplication::clipboard()->setText("(?!x)");
        app.key(Qt::Key_V, Qt::ControlModifier);
        VERIFY_CONTAINS(app.labelText("PatternFault"), "no lookahead");
        QCOMPARE(patterns.extraSelections().size(), 1);
        QCOMPARE(app.totals(), std::string(kAtFirst));
        app.type(app.child<QLineEdit>("RuleNote"), "kept");
        QCOMPARE(app.scene().rules().rules[0].note, "kept"s);
        Driver::answer(QMessageBox::Cancel);
        app.trigger("Save rules");
        QCOMPARE(readText(app.files.path("team.toml")), std::string(kRules));
        app.type(patterns, ".*mm.*");
        QCOMPARE(app.labelText("PatternFault"), ""s);
        QCOMPARE(app.totals(), std::string(kHookFirst));
    }

    void aShadowedRuleMovesUpInOneClick()
    {
        const Driver app;
        openBoth(app);
        clickRow(app, 1);
        QCOMPARE(app.labelText("RuleState"), "Shadowed by engine (BACKWARD)."s);
        app.click("MoveAbove");
        QCOMPARE(app.totals(), std::string(kHookFirst));
        VERIFY_CONTAINS(app.labelText("Moved"), "50 from BACKWARD to NET");
        QCOMPARE(app.labelText("RuleState"), ""s);
    }

    void idleRulesAreFoldedAndAnEditFoldsNone()
    {
        const Driver app;
        app.dropStacks("c10d::barrier 1\nforward 2\n");
        openPage(app);
        QCOMPARE(listed(app), "c10d-op forward"s);
        const std::size_t all = app.scene().rules().rules.size();
        VERIFY_CONTAINS(app.child<QToolButton>("FoldRules").text().toStdString(),
                        fmt::format("{} rules match nothing", all - 2));
        clickRow(app, rowOf(app, "forward"));
        app.key(Qt::Key_Up, Qt::ControlModifier);
        QCOMPARE(listed(app), "forward c10d-op"s);
        app.type(app.child<QPlainTextEdit>("Patterns"), "absent");
        clickRow(app, 1);
        QCOMPARE(listed(app), "forward c10d-op"s);
        app.click("FoldRules");
        QCOMPARE(split(listed(app), ' ').size(), all);
    }

    void anotherCaptureFoldsOtherRules()
    {
        const Driver app;
        app.dropStacks("c10d::barrier 1\n");
        app.drop(app.files.write("other.folded", "forward 2\n"));
        QCOMPARE(listed(app), "forward"s);
    }

    void aRuleThatIsChosenBeforeTheCaptureStaysInSight()
    {
        const Driver app;
        app.window().resize(1280, 720);
        app.window().rules().showRule("forward");
        app.drop(dataPath("gpu/ddp-hook"));
        openPage(app);
        QTRY_VERIFY(table(app).viewport()->rect().contains(rowRect(app, rowOf(app, "forward")).center()));
    }

    void browsingUnknownStacksKeepsThePageOpen()
    {
        const Driver app;
        app.dropStacks("main;forward 50\nmain;log 30\nmain;wait 20\n");
        app.window().rules().showUnknownStacks();
        app.settle();
        app.child<TableView>("UnknownRows").setFocus();
        app.key(Qt::Key_Down);
        QCOMPARE(app.selectedName(), "wait"s);
        app.press("Make a rule");
        QCOMPARE(app.scene().rules().rules.back().describe(), "name is \"wait\""s);
    }

    void everyEditIsUndoneAndRedone()
    {
        const Driver app;
        const QAbstractItemModelTester tester(table(app).model());
        openBoth(app);
        const RuleStore& store = app.window().rules().store();
        std::vector<std::string> texts{store.source().text};
        const auto changed = [&] {
            texts.push_back(store.source().text);
            return texts.back() != texts[texts.size() - 2];
        };
        dragAbove(app, 1, 0);
        QVERIFY(changed());
        QCOMPARE(app.totals(), std::string(kHookFirst));
        clickRow(app, 0);
        app.key(Qt::Key_Space);
        QVERIFY(changed());
        QCOMPARE(app.totals(), std::string(kAtFirst));
        app.key(Qt::Key_D, Qt::ControlModifier);
        QVERIFY(changed());
        for (const char* id : {"co", "copy"})
            app.type(app.child<QLineEdit>("RuleId"), id);
        QVERIFY(changed());
        clickRow(app, 2);
        app.key(Qt::Key_Delete);
        QVERIFY(changed());
        QCOMPARE(app.totals(), "UNKNOWN=100"s);
        for (std::size_t step = texts.size() - 1; step-- > 0;) {
            app.key(Qt::Key_Z, Qt::ControlModifier);
            QCOMPARE(store.source().text, texts[step]);
        }
        QVERIFY(!app.window().rules().files().isModified());
        for (std::size_t step = 1; step < texts.size(); ++step) {
            app.key(Qt::Key_Y, Qt::ControlModifier);
            QCOMPARE(store.source().text, texts[step]);
        }
    }

    void framesBecomeRulesAndExamples()
    {
        const Driver app;
        openBoth(app);
        app.trigger("New rule: file contains \"a/b.py\"", app.menuOfBox("log"));
        app.type(domainField(app), "STATS");
        QCOMPARE(app.totals(), "BACKWARD=80 STATS=20 UNKNOWN=0"s);
        app.trigger("Pin as an example", app.menuOfBox("log"));
        QCOMPARE(app.scene().rules().examples.at(0).stack, "main;log (a/b.py:3)"s);
        QCOMPARE(app.labelText("Failing"), ""s);
        app.window().rules().showRule(qs(app.scene().rules().rules[0].id));
        app.trigger("Delete rule");
        VERIFY_CONTAINS(app.labelText("Failing"), "1 example");
        app.window().rules().showUnknownStacks();
        app.settle();
        app.press("Make a rule");
        QCOMPARE(app.totals(), "BACKWARD=80 NEW=20 UNKNOWN=0"s);
    }

    void theInspectorOpensARuleAndAMatchSelectsItsFrame()
    {
        const Driver app;
        openBoth(app);
        app.clickBox("hook");
        QTRY_VERIFY(app.child<QWidget>("LosingRules").isVisible());
        emit app.child<QTextBrowser>("LosingRules").anchorClicked(QUrl("rule:1"));
        app.settle();
        QCOMPARE(app.child<QLineEdit>("RuleId").text(), "hook");
        QCOMPARE(app.window().session().look().litRule, "hook"s);
        app.window().session().select({});
        app.child<TableView>("Matches").setFocus();
        app.key(Qt::Key_Home);
        app.key(Qt::Key_Return);
        QCOMPARE(app.selectedName(), "hook"s);
        QVERIFY(table(app).isVisible());
    }

    void colourByRuleTellsRulesOfOneDomainApart()
    {
        const Driver app;
        app.dropStacks("c10d::barrier 1\nnccl:all_reduce 1\n");
        QCOMPARE(app.colorOfBox("c10d::barrier"), app.colorOfBox("nccl:all_reduce"));
        app.trigger("Colour by rule");
        QVERIFY(app.colorOfBox("c10d::barrier") != app.colorOfBox("nccl:all_reduce"));
    }

    void domainsAreAddedRenamedAndRecoloured()
    {
        const Driver app;
        openBoth(app);
        app.press("Domains");
        app.child<QTreeWidget>("DomainRows").keyboardSearch("BACK");
        Driver::enterText("GRAD");
        app.click("RenameDomain");
        QCOMPARE(app.totals(), "GRAD=80 UNKNOWN=20"s);
        Driver::whenAsked([](QWidget& dialog) {
            dynamic_cast<QColorDialog&>(dialog).setCurrentColor(0x123456);
            dynamic_cast<QColorDialog&>(dialog).accept();
        });
        app.click("ColorDomain");
        QCOMPARE(app.colorOfBox("mm"), "#123456"s);
        Driver::enterText("MOE");
        app.click("AddDomain");
        QCOMPARE(join(app.scene().rules().domainNames(), " "), "GRAD MOE NET UNKNOWN"s);
    }

    void savingChangesOneLineAndTheSetIsRemembered()
    {
        Driver app;
        openBoth(app);
        clickRow(app, 0);
        app.type(app.child<QPlainTextEdit>("Patterns"), "mm");
        app.key(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(readText(app.files.path("team.toml")), replaceAll(kRules, "\"engine\" #", "\"mm\" #"));
        app.restart();
        app.dropStacks(kStacks);
        QCOMPARE(app.totals(), std::string(kHookFirst));
    }

    void aFullDiskLosesNeitherTheFileNorTheEdits()
    {
        Driver app;
        openBoth(app);
        dragAbove(app, 1, 0);
        QTest::qWait(500); // for the backup, whose lock file Qt writes
        const QSignalSpy complaints(&app.window(), &MainWindow::complained);
        rlimit before{};
        getrlimit(RLIMIT_FSIZE, &before);
        const rlimit noRoom{0, before.rlim_max};
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &noRoom);
        app.key(Qt::Key_S, Qt::ControlModifier);
        setrlimit(RLIMIT_FSIZE, &before);
        std::signal(SIGXFSZ, handler);
        VERIFY_CONTAINS(complaints.value(0).value(0).toString().toStdString(), "The rules were not saved");
        QCOMPARE(readText(app.files.path("team.toml")), std::string(kRules));
        QCOMPARE(app.totals(), std::string(kHookFirst));
        app.key(Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(rulesOf(readText(app.files.path("team.toml")))->rules[0].id, "hook"s);
    }

    void anEditedBuiltInSetIsSavedOrExportedAndGivesTheSameVerdicts()
    {
        const Driver app;
        app.drop(dataPath("gpu/fsdp2"));
        const std::string builtIn = app.totals();
        openPage(app);
        dragAbove(app, rowOf(app, "fsdp-step"), 0);
        const std::string edited = app.totals();
        QVERIFY(edited != builtIn);
        QCOMPARE(app.window().rules().files().title(), "pytorch-edited");
        Driver::enterText(qs(app.files.path("out.toml").string()));
        app.trigger("Export rules");
        QCOMPARE(rulesOf(readText(app.files.path("out.toml")))->extends, ""s);
        Driver::enterText(qs(app.files.path("team.toml").string()));
        app.press("Save");
        QVERIFY(!app.child<QWidget>("SaveRules").isVisible());
        QCOMPARE(readText(app.files.path("team.toml")),
                 "format = 1\nextends = \"pytorch\"\n\n[[rule]]\nreplaces = \"fsdp-step\"\nbefore = \"c10d-op\"\n"s);
        app.trigger("Use pytorch");
        QCOMPARE(app.totals(), builtIn);
        for (const char* file : {"out.toml", "team.toml"}) {
            app.drop(app.files.path(file));
            QCOMPARE(app.totals(), edited);
        }
    }

    void aBuiltInSetIsNeverSavedAsACopy()
    {
        const Driver app;
        app.dropStacks(kStacks);
        app.trigger("Use kernels");
        QVERIFY(app.window().rules().files().saveTo(app.files.path("team.toml")));
        QCOMPARE(readText(app.files.path("team.toml")),
                 "format = 1\nextends = \"kernels\"\nprecedence = \"innermost-frame\"\n"s);
        QVERIFY(app.scene().rules().rules == rulesOf("kernels")->rules);
    }

    void aMosaicProfileOpensAndExportsInOrder()
    {
        const Driver app;
        app.dropStacks(kStacks);
        app.drop(app.files.write("profile.json", R"({"z": "engine", "a": "hook"})"));
        openPage(app);
        dragAbove(app, 1, 0);
        QCOMPARE(app.totals(), "a=50 z=30 UNKNOWN=20"s);
        Driver::enterText(qs(app.files.path("out.json").string()));
        app.trigger("Export rules");
        QCOMPARE(readJson(app.files.path("out.json")).dump(), R"({"a":"hook","z":"engine"})"s);
    }

    void anOutsideChangeReloadsOrAsks()
    {
        const Driver app;
        openBoth(app);
        const Banner& banner = app.child<Banner>("RuleBanner");
        writeFileAtomically(app.files.path("team.toml"), replaceAll(kRules, "BACKWARD", "ONE"));
        QTRY_COMPARE(app.totals(), "ONE=80 UNKNOWN=20"s);
        app.files.write("team.toml", "format = ");
        QTRY_VERIFY(banner.text().contains("team.toml:1:"));
        dragAbove(app, 1, 0);
        writeFileAtomically(app.files.path("team.toml"), replaceAll(kRules, "BACKWARD", "TWO"));
        QTRY_VERIFY(banner.text().contains("unsaved edits"));
        QCOMPARE(app.totals(), "NET=50 ONE=30 UNKNOWN=20"s);
        Driver::answer(QMessageBox::Cancel);
        app.trigger("Save rules");
        VERIFY_CONTAINS(readText(app.files.path("team.toml")), "TWO");
        app.press("Reload");
        QCOMPARE(app.totals(), "TWO=80 UNKNOWN=20"s);
    }

    void restoredEditsDoNotOverwriteALaterChangeUnasked()
    {
        Driver app;
        openBoth(app);
        dragAbove(app, 1, 0);
        QTest::qWait(500); // for the backup
        app.files.write("team.toml", fmt::format("{}# later\n", kRules));
        app.restart();
        app.press("Restore");
        Driver::answer(QMessageBox::Cancel);
        app.trigger("Save rules");
        VERIFY_CONTAINS(readText(app.files.path("team.toml")), "# later");
    }

    void unsavedEditsSurviveACrashAndAreAskedAboutOnClose()
    {
        Driver app;
        openBoth(app);
        dragAbove(app, 1, 0);
        QTest::qWait(500); // for the backup
        app.restart();
        app.dropStacks(kStacks);
        QCOMPARE(app.totals(), std::string(kAtFirst));
        app.press("Restore");
        QCOMPARE(app.totals(), std::string(kHookFirst));
        Driver::answer(QMessageBox::Cancel);
        QVERIFY(!app.window().close());
        Driver::answer(QMessageBox::Save);
        QVERIFY(app.window().close());
        QCOMPARE(rulesOf(readText(app.files.path("team.toml")))->rules[0].id, "hook"s);
        app.restart();
        QCOMPARE(app.child<Banner>("RuleBanner").text(), "");
    }
};

RINGFIRE_TEST(RuleEditorTest);
#include "rule_editor_test.moc"
#include <QSignalSpy>
#include <csignal>
#include <sys/resource.h>
