#include "tests/support/synthetic_trace.h"
#include "tests/ui/driver.h"
#include "ui/diff/diff_canvas.h"
#include "ui/diff/diff_tab.h"
#include "ui/widgets/figures.h"
#include "ui/widgets/placeholder.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class DiffTabTest : public QObject {
    Q_OBJECT

    static void showDiff(const Driver& app)
    {
        app.window().session().showTab(Tab::Diff);
        app.settle();
    }

    static void openPair(const Driver& app)
    {
        app.drop(app.files.write("before.folded", "main;old 30\nmain;kept 20\nmain;<i>hook</i> 10\n"));
        app.drop(app.files.write("after.folded", "main;kept 20\nmain;<i>hook</i> 50\n"));
        showDiff(app);
    }

    static QRectF boxRect(const Driver& app, std::string_view name)
    {
        const Diff& diff = *app.child<DiffTab>().diff();
        const BoxTree& tree = diff.graph->flame().tree();
        for (std::size_t box = 0; box < tree.size(); ++box) {
            if (diff.frame(tree.frame(toId<BoxId>(box))).name == name)
                return app.child<DiffCanvas>().rectOf(toId<BoxId>(box));
        }
        return {};
    }

    /// Red less green: positive for magenta.
    static int warmthOf(const Driver& app, std::string_view name)
    {
        const QImage image = app.child<DiffCanvas>().viewport()->grab().toImage();
        const QPointF corner = boxRect(app, name).topLeft() + QPointF(2, 2);
        const QColor color = image.pixelColor((corner * image.devicePixelRatio()).toPoint());
        return color.red() - color.green();
    }

    static std::string firstRow(const Driver& app, const char* table)
    {
        return join({app.cellText(table, {0}), app.cellText(table, {0}, 1), app.cellText(table, {0}, 2)}, " ");
    }

    static void activateFirstRow(const Driver& app, const char* name)
    {
        auto& table = app.child<TableView>(name);
        table.setCurrentRow(0);
        QTest::keyClick(&table, Qt::Key_Return);
        app.settle();
    }

    /// Chooses an entry of the menu of one of the bar's buttons.
    static void pick(const Driver& app, const char* button, const QString& text)
    {
        QMenu* menu = app.child<DiffTab>().findChild<QToolButton*>(button)->menu();
        menu->popup({});
        for (QMenu* part : menu->findChildren<QMenu*>() + QList<QMenu*>{menu}) {
            if (std::ranges::count(part->actions(), text, &QAction::text) > 0) {
                menu->hide();
                return app.trigger(text, part);
            }
        }
        QFAIL(qPrintable(text));
    }

    static std::string figuresOf(const Driver& app)
    {
        QStringList parts;
        for (const FigureRow::Figure& figure : app.child<FigureRow>("DiffFigures").figures())
            parts << figure.caption + ": " + figure.value;
        return parts.join("; ").toStdString();
    }

private slots:
    void itLeadsWithTheTimeOfAStep()
    {
        const Driver app;
        for (const int length : {1000, 700}) {
            SyntheticTrace trace;
            for (int step = 0; step < 3; ++step)
                trace.annotation(fmt::format("ProfilerStep#{}", step), length * step, length);
            app.drop(app.files.write(fmt::format("run{}.json", length), trace.text()));
        }
        showDiff(app);
        QCOMPARE(app.labelText("DiffHeadline"), "Faster: a step takes 700 µs, and took 1.00 ms."s);
        VERIFY_CONTAINS(figuresOf(app), "Change: -300 µs (-30.0%)");
    }

    void theSearchStartsAtTheLargestChange()
    {
        const Driver app;
        openPair(app);
        app.window().session().setSearch("K");
        app.settle();
        auto& view = app.child<DiffTab>();
        QCOMPARE(view.hits(), "2 hits");
        QVERIFY(warmthOf(app, "old") > -50);
        QCOMPARE(app.child<TableView>("DiffSelf").topRowCount(), 1);
        view.stepThroughHits(1);
        QCOMPARE(view.hits(), "1 of 2");
        QCOMPARE(app.window().session().view().diff.selection.value().back(), "<i>hook</i>"s);
    }

    void backRestoresItsChoices()
    {
        const Driver app;
        openPair(app);
        QTest::mouseDClick(app.child<DiffCanvas>().viewport(), Qt::LeftButton, {},
                           boxRect(app, "old").center().toPoint());
        app.press("Frames (self)");
        const ViewState zoomed = app.window().session().view();
        QVERIFY(boxRect(app, "kept").isEmpty());
        app.window().session().goBack();
        app.settle();
        QVERIFY(!boxRect(app, "kept").isEmpty());

        pick(app, "Options", "Bottom up");
        app.window().session().navigate(zoomed);
        app.settle();
        QVERIFY(boxRect(app, "kept").isEmpty() && !boxRect(app, "old").isEmpty());
        QVERIFY(app.child<TableView>("DiffSelf").isVisible());
    }

    void lessIsGreenAndMoreIsMagenta()
    {
        const Driver app;
        openPair(app);
        QCOMPARE(app.labelText("DiffHeadline"), "Samples: 60 to 70, +10 (+16.7%)"s);
        for (const Theme theme : {Theme::Light, Theme::Dark}) {
            app.window().setTheme(theme);
            QVERIFY(warmthOf(app, "old") < -50 && warmthOf(app, "<i>hook</i>") > 50);
            QVERIFY(std::abs(warmthOf(app, "kept")) < 10);
        }
        app.click("DiffSwap");
        QVERIFY(warmthOf(app, "old") > 50);
        QCOMPARE(firstRow(app, "DiffSelf"), "<i>hook</i> 50 10"s);
        QVERIFY(app.child<DiffTab>().minimumSizeHint().width() <= 600);
    }

    void tooltipsShowBothSidesAndNoMarkup()
    {
        const Driver app;
        openPair(app);
        const std::string tip = app.child<DiffCanvas>().tipAt(boxRect(app, "<i>hook</i>").center()).text.toStdString();
        VERIFY_CONTAINS(tip, "&lt;i&gt;hook");
        VERIFY_CONTAINS(tip, "+40");
    }

    void newRulesChangeTheDomainsAndKeepTheZoom()
    {
        const Driver app;
        openPair(app);
        auto& canvas = app.child<DiffCanvas>();
        const auto fillsTheView = [&](const char* name) {
            return boxRect(app, name).width() > canvas.viewport()->width() - 3;
        };
        QTest::mouseDClick(canvas.viewport(), Qt::LeftButton, {}, boxRect(app, "old").center().toPoint());
        QVERIFY(fillsTheView("old"));
        app.drop(
            app.files.write("team.toml", "format = 1\n[[rule]]\nid = 'h'\ndomain = 'NET'\nname.contains = 'hook'\n"));
        QCOMPARE(firstRow(app, "DiffDomains"), "NET 10 50"s);
        app.window().rules().store().choose("h");
        app.type(*app.child<QComboBox>("RuleDomain").lineEdit(), "DATA");
        QCOMPARE(firstRow(app, "DiffDomains"), "DATA 10 50"s);
        QVERIFY(fillsTheView("old"));

        activateFirstRow(app, "DiffSelf");
        QVERIFY(fillsTheView("<i>hook</i>"));
        app.press("All");
        QVERIFY(!boxRect(app, "kept").isEmpty());
        activateFirstRow(app, "DiffDomains");
        QVERIFY(boxRect(app, "kept").isEmpty());
        app.click("DiffDomain");
        QVERIFY(!boxRect(app, "kept").isEmpty());
    }

    void ranksAndStepsOfOneCaptureAreCompared()
    {
        const Driver app;
        app.drop(writeJob(app.files, 2, [](SyntheticTrace& trace, int rank) {
            for (int step = 1; step <= 2; ++step) {
                trace.annotation(fmt::format("ProfilerStep#{}", step), 1000 * step, 1000);
                trace.collective("allreduce", 1000 * step + 100, 100 * step + 10 * rank, 64);
            }
        }));
        showDiff(app);
        VERIFY_CONTAINS(figuresOf(app), "GPU time, total: 300 µs to 320 µs");
        pick(app, "Candidate", "step 2");
        VERIFY_CONTAINS(figuresOf(app), "GPU time per step: 150 µs to 210 µs");
        VERIFY_CONTAINS(app.labelText("DiffNotes"), "per step");
        QCOMPARE(firstRow(app, "DiffCollectives"), "c10d.allreduce_ 1 1"s);
        pick(app, "Options", "Whole totals");
        QCOMPARE(firstRow(app, "DiffCollectives"), "c10d.allreduce_ 2 1"s);
    }

    void itSaysWhyThereIsNothingToCompare()
    {
        const Driver app;
        app.dropStacks("a 1\n");
        showDiff(app);
        VERIFY_CONTAINS(app.child<Placeholder>("DiffPlaceholder").text().toStdString(), "Open another capture");
        app.drop(dataPath("gpu/compiled"));
        VERIFY_CONTAINS(app.child<Placeholder>("DiffPlaceholder").text().toStdString(), "share no metric");
        QVERIFY(!app.child<DiffTab>().shareActions().front()->isEnabled());
    }

    void aClosedCaptureIsLetGo()
    {
        const Driver app;
        openPair(app);
        const std::weak_ptr<const Capture> closed = app.window().captures().captures().back();
        app.window().session().showTab(Tab::Flame);
        app.trigger("Close capture");
        QTRY_VERIFY(closed.expired());
    }

    void exportsHoldWhatIsShown()
    {
        const Driver app;
        openPair(app);
        for (const auto& [name, part] : {std::pair("d.csv", "frame-self,old,,30,0,samples"),
                                         {"d.md", "| old | 30 | 0 |"},
                                         {"d.svg", "old\n30 to 0 (gone)"},
                                         {"d.png", "PNG"}}) {
            app.child<DiffTab>().exportTo(qs(app.files.path(name).string()));
            app.settle();
            VERIFY_CONTAINS(readText(app.files.path(name)), part);
        }
        app.child<DiffTab>().exportTo(qs(app.files.path("missing/d.csv").string()));
        app.settle();
        QVERIFY(app.child<QWidget>("Banner").isVisible());
    }
};

RINGFIRE_TEST(DiffTabTest);
#include "diff_tab_test.moc"
