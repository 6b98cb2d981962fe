#include "tests/ui/driver.h"
#include "ui/common/banner.h"
#include "ui/panels/inspector.h"
#include "ui/shell/drawer.h"
#include "ui/timeline/timeline_canvas.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class SavedViewsTest : public QObject {
    Q_OBJECT

    static Path save(const Driver& app)
    {
        Path file = app.files.path("step.ringfire");
        Driver::enterText(qs(file.string()));
        app.trigger("Save view");
        return file;
    }

    static QImage pictureOf(const Driver& app, Tab tab)
    {
        if (QWidget* focused = QApplication::focusWidget())
            focused->clearFocus();
        // Nested layouts take a turn of the event loop each.
        for (int turn = 0; turn < 5; ++turn)
            app.settle();
        return app.child<QWidget>(std::string(kTabNames[toIndex(tab)]).c_str()).grab().toImage();
    }

private slots:
    void aViewFindsItsCaptureWhenOthersHaveGone()
    {
        Driver app;
        std::filesystem::copy(dataPath("gpu/ddp-hook"), app.files.path("job"));
        const Path stacks = app.files.write("job/a.folded", "main;work 1\n");
        app.dropOnly(app.files.path("job"));
        QCOMPARE(app.scene().capture().ranks.size(), 2U);
        const Path view = save(app);
        remove(stacks);
        app.restart();
        app.dropOnly(view);
        QVERIFY(app.window().session().scene());
        QCOMPARE(app.scene().capture().ranks.size(), 2U);
    }

    void eachViewReopensExactly_data()
    {
        QTest::addColumn<QString>("tab");
        for (const char* tab : {"overview", "flame", "timeline", "collectives", "memory", "diff"})
            QTest::newRow(tab) << tab;
    }

    void eachViewReopensExactly()
    {
        QFETCH(QString, tab);
        const Tab shown = tabNamed(tab.toStdString()).value();
        Driver app;
        app.drop(dataPath("gpu/nccl-graph"));
        app.drop(dataPath(shown == Tab::Memory ? "gpu/leak-oom-snapshot" : "gpu/fsdp2"));
        app.window().rules().files().open("kernels");
        app.window().session().setNotes({{{1'000'000, 2'000'000}, "Look here"}});
        app.window().session().change([&](ViewState& view) {
            view.tab = shown;
            view.rank = shown == Tab::Memory ? std::nullopt : std::optional(1);
            view.search = "nccl";
        });
        app.settle();
        for (ZoomCanvas* canvas : app.window().findChildren<ZoomCanvas*>()) {
            if (shown == Tab::Timeline && canvas->isVisible())
                canvas->setRange(0.25, 0.5);
        }
        app.click("RulesButton");
        const ViewState view = app.window().session().view();
        const QImage picture = pictureOf(app, shown);
        const Path file = save(app);

        app.settings().clear();
        app.restart();
        app.dropOnly(file);
        ViewState reopened = app.window().session().view();
        reopened.base = reopened.candidate = std::nullopt;
        QVERIFY(reopened == view);
        QCOMPARE(app.scene().rules().name, "kernels"s);
        QCOMPARE(app.window().session().notes().at(0).text, "Look here"s);
        QVERIFY(app.child<Drawer>().page() == Drawer::Page::Rules);
        QCOMPARE(pictureOf(app, shown), picture);
    }

    void aSelectedSliceComesBackInSightAndInTheInspector()
    {
        Driver app;
        app.window().resize(1280, 720);
        app.drop(dataPath("gpu/ddp-hook"));
        app.window().longestSlice().show(BoxId{1});
        app.settle();
        app.settle();
        app.child<TimelineCanvas>().verticalScrollBar()->setValue(55);
        const QString said = app.child<Inspector>().toPlainText();
        const Path file = save(app);
        app.restart();
        app.window().resize(1280, 720);
        app.dropOnly(file);
        app.settle();
        QCOMPARE(app.child<TimelineCanvas>().verticalScrollBar()->value(), 55);
        QCOMPARE(app.child<Inspector>().toPlainText().left(60), said.left(60));
    }

    void editsThatWereNotSavedComeBackAsEdits()
    {
        Driver app;
        app.dropStacks("main;log 20\n");
        app.window().rules().store().apply(
            {"add",
             [](RuleEdit& edit) { edit.insertRule(0, {"mine", "MINE", {{Field::Name, Operator::Equals, {"log"}}}}); }});
        const Path file = save(app);
        Driver other;
        other.dropOnly(file);
        QCOMPARE(other.totals(), "MINE=20 UNKNOWN=0"s);
        QVERIFY(other.window().rules().files().isModified());
    }

    void aDiffKeepsItsSidesWhateverElseIsOpen()
    {
        Driver app;
        app.drop(app.files.write("before.folded", "main 20\n"));
        app.drop(app.files.write("after.folded", "main 10\n"));
        app.press("Diff");
        const Path file = save(app);
        app.restart();
        app.drop(app.files.path("after.folded"));
        app.dropOnly(file);
        VERIFY_CONTAINS(app.window().session().view().base.value().capture, "before.folded");
    }

    void notesAreNotLostUnasked()
    {
        const Driver app;
        app.drop(dataPath("gpu/nccl-graph"));
        app.window().session().setNotes({{{1, 2}, "Look here"}});
        Driver::answer(QMessageBox::Cancel);
        app.trigger("Close capture");
        QCOMPARE(app.window().session().notes().size(), std::size_t{1});
        save(app);
        app.trigger("Close capture");
        QVERIFY(!app.window().session().scene());
    }

    void aCaptureThatHasChangedIsNamed()
    {
        Driver app;
        app.files.write("job/rank0.json.gz", readText(dataPath("gpu/nccl-graph/rank0.json.gz")));
        app.drop(app.files.path("job/"));
        const Path file = save(app);
        app.files.write("job/rank1.json.gz", readText(dataPath("gpu/nccl-graph/rank1.json.gz")));
        app.restart();
        app.dropOnly(file);
        VERIFY_CONTAINS(app.child<Banner>("Banner").text().toStdString(), "has changed since");
    }

    void theLastViewIsRestoredOnlyOnRequest()
    {
        Driver app;
        app.drop(dataPath("gpu/nccl-graph"));
        app.choose("Rank", "rank 1");
        app.window().close();
        app.restart();
        QVERIFY(!app.window().session().scene());
        app.trigger("Restore the last view");
        QVERIFY(app.scene().request.filter.rank == 1U);
    }

    void aCaptureThatIsGoneIsNamed()
    {
        Driver app;
        app.dropStacks("main;log 20\n");
        const Path file = save(app);
        remove(app.files.path("stacks.folded"));
        app.restart();
        app.dropOnly(file);
        VERIFY_CONTAINS(app.child<Banner>("Banner").text().toStdString(), "stacks.folded");
        QVERIFY(app.child<QWidget>("Welcome").isVisible());
    }

    void choicesThatTheCaptureLacksDoNoHarm()
    {
        const Driver app;
        app.dropOnly(dataPath("saved/view-1.ringfire"));
        QCOMPARE(app.shownTab(), "timeline"s);
        for (const std::string_view name : kTabNames) {
            app.window().session().showTab(tabNamed(name).value());
            app.settle();
            QCOMPARE(app.shownTab(), std::string(name));
        }
    }
};

RINGFIRE_TEST(SavedViewsTest);
#include "saved_views_test.moc"
