#include "tests/ui/driver.h"
#include "ui/panels/histogram_plot.h"
#include "ui/panels/inspector.h"
#include "ui/widgets/sections.h"

#include <sys/stat.h>

#include <numeric>

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

/// The Selection page.
class InspectorTest : public QObject {
    Q_OBJECT

    static void select(const Driver& app, std::string_view frame)
    {
        const Scene& scene = app.scene();
        std::size_t box = 1;
        while (scene.frameOf(toId<BoxId>(box)).name != frame) {
            if (++box == scene.flame->tree().size())
                qFatal("There is no such box");
        }
        app.window().session().select(toId<BoxId>(box));
        QVERIFY(QTest::qWaitFor([&] { return app.child<Inspector>().isVisible(); }));
        app.settle();
    }

    static std::string textOf(const Driver& app, const char* block)
    {
        return app.child<QTextBrowser>(block).toPlainText().toStdString();
    }

    static void clickText(const Driver& app, const char* block, const QString& text)
    {
        auto& browser = app.child<QTextBrowser>(block);
        QTextCursor cursor = browser.document()->find(text);
        QVERIFY(browser.isVisible() && !cursor.isNull());
        cursor.setPosition(cursor.selectionStart() + 1);
        QTest::mouseClick(browser.viewport(), Qt::LeftButton, {}, browser.cursorRect(cursor).center());
        app.settle();
    }

    /// Two matrix products of 10 and 30 µs, whose kernels take 100 and 300 µs.
    static void openProducts(const Driver& app)
    {
        Json events = Json::array();
        for (const int call : {1, 3}) {
            const int start = 1000 * call;
            const auto add = [&](const char* category, const char* name, int at, int duration, const Json& args) {
                const bool onGpu = category == "kernel"s;
                events.push_back({{"ph", "X"},
                                  {"cat", category},
                                  {"name", name},
                                  {"pid", onGpu ? 0 : 9},
                                  {"tid", onGpu ? 7 : 9},
                                  {"ts", at},
                                  {"dur", duration},
                                  {"args", args}});
            };
            add("cpu_op", "aten::mm", start, 10 * call,
                {{"Input Dims", {{8 * call, 16}, {16, 4}}}, {"Input type", Json::array({"c10::Half", "c10::Half"})}});
            add("cuda_runtime", "cudaLaunchKernel", start + 1, 2, {{"correlation", call}});
            add("kernel", "gemm", start + 50, 100 * call, {{"correlation", call}, {"stream", 7}, {"device", 0}});
        }
        app.drop(app.files.write("trace.json", Json{{"traceEvents", events}}.dump()));
    }

    /// Selects a frame that `file` calls, with an editor that writes its arguments to editor.txt.
    static void selectUnder(Driver& app, const std::string& file)
    {
        const Path editor =
            app.files.write("editor", "#!/bin/sh\nprintf '%s|' \"$@\" > \"$0.part\"\nmv \"$0.part\" \"$0.txt\"\n");
        std::filesystem::permissions(editor, std::filesystem::perms::owner_all);
        app.settings().setValue("editor/command", qs(editor.string()) + " --goto {file}:{line}");
        app.dropStacks("step (" + file + ":12);aten::mm 5\n");
    }

private slots:
    void aKernelHasItsCallsAndItsOperatorsShapes()
    {
        const Driver app;
        openProducts(app);
        select(app, "gemm");
        const std::string text = app.child<Inspector>().toPlainText().toStdString();
        for (const char* part : {"GPU time: 400 µs (100%)", "Calls: 2", "Mean on GPU: 200 µs"})
            VERIFY_CONTAINS(text, part);
        QVERIFY(text.find("[24×16], [16×4] float16") < text.find("[8×16], [16×4] float16"));
        const Histogram& histogram = app.child<HistogramPlot>().histogram();
        QCOMPARE(histogram.edges.back(), Nanos{300'000});
        QCOMPARE(std::reduce(histogram.counts.begin(), histogram.counts.end()), std::size_t{2});

        select(app, "aten::mm");
        VERIFY_CONTAINS(app.child<Inspector>().toPlainText().toStdString(), "Mean on CPU: 20.0 µs");
    }

    void showInTimelineLeadsToTheLongestCallAndItsOwnShapes()
    {
        const Driver app;
        openProducts(app);
        select(app, "gemm");
        app.press("Show in timeline");
        QCOMPARE(app.shownTab(), "timeline"s);
        QTRY_COMPARE(qs(textOf(app, "Shapes")).trimmed(), "[24×16], [16×4] float16");
        VERIFY_CONTAINS(app.child<Inspector>().toPlainText().toStdString(), "Calls with this stack: 2");
        app.press("Pin as an example");
        VERIFY_CONTAINS(app.scene().rules().examples.at(0).stack, "gemm [kernel]");
    }

    void samplesHaveNoCalls()
    {
        const Driver app;
        app.dropStacks("main;work 5\n");
        select(app, "work");
        QVERIFY(!app.child<Inspector>().toPlainText().contains("Calls"));
        QVERIFY(!app.child<HistogramPlot>().isVisible() && !app.child<QWidget>("ShowInTimeline").isVisible());
    }

    void aMixedBoxExplainsAndPinsTheChosenDomain()
    {
        const Driver app;
        app.dropStacks("main;forward 3\nmain;c10d::barrier 1\n");
        select(app, "main");
        VERIFY_CONTAINS(textOf(app, "BoxDomains"), "ACTIVATION 75");
        VERIFY_CONTAINS(app.labelText("WinningRule"), "ACTIVATION");
        clickText(app, "BoxDomains", "NET");
        VERIFY_CONTAINS(app.labelText("WinningRule"), "c10d-op");
        app.press("Pin as an example");
        QVERIFY(app.scene().rules().examples == std::vector<Example>({{"main;c10d::barrier", "NET"}}));
    }

    void newRuleIsInSightHoweverLongThePageIs()
    {
        const Driver app;
        app.window().resize(1280, 720);
        std::string rules = "format = 1\n";
        for (int rule = 0; rule < 40; ++rule)
            rules += fmt::format("[[rule]]\nid = 'r{}'\ndomain = 'X'\nname.equals = 'main'\n", rule);
        app.dropStacks("main;work 5\n");
        app.drop(app.files.write("many.toml", rules));
        select(app, "work");
        QVERIFY(app.child<Inspector>().verticalScrollBar()->maximum() > 0);
        app.press("New rule");
        QCOMPARE(app.scene().rules().rules[0].describe(), "name is \"work\""s);
    }

    void theStackSelectsAndTheRanksNarrow()
    {
        const Driver app;
        app.drop(dataPath("gpu/fsdp2"));
        select(app, "c10d::allreduce_");
        for (const char* section : {"StackSection", "BoxRankSection"})
            app.child<Section>(section).setOpen(true);
        app.settle();
        clickText(app, "Stack", "ProfilerStep");
        QCOMPARE(app.selectedName(), "ProfilerStep"s);
        const std::string second = app.cellText("BoxRanks", {1}, 1);
        emit app.child<TableView>("BoxRanks").activated(app.cell("BoxRanks", {1}));
        app.settle();
        QCOMPARE(app.window().session().view().rank.value(), 1);
        VERIFY_CONTAINS(app.child<Inspector>().toPlainText().toStdString(), "GPU time: " + second);
    }

    void aSourceLineOpensAsOneArgumentWithoutAShell()
    {
        Driver app;
        const Path source = app.files.write("my $HOME `x` {line}.py", "");
        selectUnder(app, source.filename().string());
        select(app, "aten::mm");
        clickText(app, "SourceLine", ".py:12");
        QTRY_VERIFY(std::filesystem::exists(app.files.path("editor.txt")));
        QCOMPARE(readText(app.files.path("editor.txt")),
                 "--goto|" + std::filesystem::canonical(source).string() + ":12|");
    }

    void otherFilesAreNotOpened_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("message");
        QTest::newRow("one that is elsewhere") << "absent.py" << "absent.py was not found on this machine";
        QTest::newRow("one that is no source") << "run.desktop" << "is not a source file";
        QTest::newRow("a link to one that is no source") << "link.py" << "is not a source file";
        QTest::newRow("a pipe") << "pipe.py" << "is not a source file";
    }

    void otherFilesAreNotOpened()
    {
        QFETCH(QString, file);
        QFETCH(QString, message);
        Driver app;
        std::filesystem::create_symlink(app.files.write("run.desktop", ""), app.files.path("link.py"));
        QCOMPARE(mkfifo(app.files.path("pipe.py").c_str(), S_IRWXU), 0);
        selectUnder(app, file.toStdString());
        select(app, "step");
        clickText(app, "SourceLine", file);
        VERIFY_CONTAINS(textOf(app, "SourceLine"), message.toStdString());
        QVERIFY(!std::filesystem::exists(app.files.path("editor.txt")));
    }

    void anExecutableFileIsNotHandedToTheDesktop()
    {
        Driver app;
        std::filesystem::permissions(app.files.write("train.py", ""), std::filesystem::perms::owner_all);
        selectUnder(app, "train.py");
        const QString command = app.settings().value("editor/command").toString();
        app.settings().remove("editor/command");
        select(app, "step");
        clickText(app, "SourceLine", "train.py");
        VERIFY_CONTAINS(textOf(app, "SourceLine"), "is executable");
        Driver::enterText(command);
        clickText(app, "SourceLine", "Choose");
        QTRY_VERIFY(std::filesystem::exists(app.files.path("editor.txt")));
    }
};

RINGFIRE_TEST(InspectorTest);
#include "inspector_test.moc"
