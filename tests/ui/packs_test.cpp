#include "core/analysis/flame/stored_events.h"
#include "core/pack/pack_files.h"
#include "tests/ui/driver.h"
#include "ui/common/banner.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

namespace {

/// Opens a job as if its pack were too large to load at once.
void dropDigests(const Driver& app, const char* job)
{
    Progress progress;
    writePack({.paths = {dataPath(job)}, .output = app.files.path("job.ringfire")}, progress);
    app.window().captures().setMostEventsAtOnce(0);
    app.dropOnly(app.files.path("job.ringfire"));
}

void sharePack(const Driver& app, const Path& path)
{
    QMenu& share = *app.child<QToolButton>("Share").menu();
    emit share.aboutToShow();
    Driver::whenAsked([&](QWidget& dialog) {
        dialog.findChild<QLineEdit*>()->setText(qs(path.string()));
        static_cast<QDialog&>(dialog).accept();
    });
    app.trigger("Pack", &share);
}

RankIndices ranksStillPacked(const Driver& app)
{
    return storedRanksOf(*app.window().session().request().capture);
}

void changeAndSettle(const Driver& app, const Session::Edit& edit)
{
    app.window().session().change(edit);
    // Loading the events ends before the work of the view begins.
    app.settle();
    app.settle();
}

} // namespace

class PacksTest : public QObject {
    Q_OBJECT

private slots:
    void shareWritesAPackThatOpensLikeItsFiles()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/fsdp2"));
        const std::string headline = app.labelText("Headline");
        const std::string totals = app.totals();
        const Path path = app.files.path("job.ringfire");
        sharePack(app, path);
        app.dropOnly(path);
        QVERIFY(app.scene().capture().ranks[0].file.starts_with(path.string()));
        QCOMPARE(app.labelText("Headline"), headline);
        QCOMPARE(app.totals(), totals);
    }

    void filesThatHaveChangedSinceTheyWereOpenedAreNotPacked()
    {
        const Driver app;
        app.dropOnly(app.files.write("stacks.folded", "main;work 1\n"));
        app.files.write("stacks.folded", "main;other work 2\n");
        sharePack(app, app.files.path("job.ringfire"));
        VERIFY_CONTAINS(app.child<Banner>("Banner").text().toStdString(), "has changed or gone since it was opened");
        QVERIFY(!exists(app.files.path("job.ringfire")));
    }

    void eventsLoadOnlyForTheRanksInView()
    {
        const Driver app;
        dropDigests(app, "gpu/ddp-hook");
        QCOMPARE(app.shownTab(), "overview"s);
        VERIFY_CONTAINS(app.labelText("Headline"), "A step takes 30.4 ms");
        for (const Tab tab : {Tab::Flame, Tab::Collectives, Tab::Steps})
            changeAndSettle(app, [tab](ViewState& view) { view.tab = tab; });
        QCOMPARE(ranksStillPacked(app), (RankIndices{0, 1}));

        changeAndSettle(app, [](ViewState& view) {
            view.rank = 1;
            view.tab = Tab::Timeline;
        });
        QCOMPARE(app.shownTab(), "timeline"s);
        QCOMPARE(ranksStillPacked(app), RankIndices{0});
        changeAndSettle(app, [](ViewState& view) { view.rank.reset(); });
        QCOMPARE(ranksStillPacked(app), RankIndices());
        QCOMPARE(app.window().captures().captures().size(), 1U);
        QVERIFY(app.child<Banner>("Banner").isHidden());
    }

    void gainsFollowOnceAllEventsAreAskedFor()
    {
        const Driver app;
        app.dropOnly(dataPath("gpu/fsdp2"));
        const std::string wanted = app.labelText("Headline") + app.labelText("Remark");
        dropDigests(app, "gpu/fsdp2");
        VERIFY_CONTAINS(app.labelText("Remark"), "without its events");
        app.click("LoadEvents");
        app.settle();
        QCOMPARE(app.labelText("Headline") + app.labelText("Remark"), wanted);
        QVERIFY(app.child<QPushButton>("LoadEvents").isHidden());
    }

    void theEvidenceOfAPackedRankIsLookedUpInTheBackground()
    {
        const Driver app;
        dropDigests(app, "gpu/fsdp2");
        changeAndSettle(app, [](ViewState& view) { view.tab = Tab::Collectives; });
        Session& session = app.window().session();

        app.child<QToolButton>("CollectiveTimeline").click();
        QVERIFY(session.isBusy() && app.window().captures().loads().empty());
        // Whoever has gone elsewhere meanwhile stays there.
        changeAndSettle(app, [](ViewState& view) { view.tab = Tab::Steps; });
        QCOMPARE(app.shownTab(), "steps"s);

        changeAndSettle(app, [](ViewState& view) { view.tab = Tab::Collectives; });
        app.click("CollectiveTimeline");
        QTRY_COMPARE(app.shownTab(), "timeline"s);
        QVERIFY(session.view().slice.has_value());
    }

    void aCancelledLoadLeavesTheViewAsItWas()
    {
        const Driver app;
        dropDigests(app, "gpu/fsdp2");
        app.window().session().showTab(Tab::Operators);
        app.window().captures().loads().at(0).job->cancel();
        app.settle();
        QCOMPARE(app.shownTab(), "overview"s);
        changeAndSettle(app, [](ViewState& view) { view.tab = Tab::Operators; });
        QCOMPARE(app.shownTab(), "operators"s);
    }

    void aRemotePathNeedsItsHost()
    {
        const Driver app;
        Driver::enterText("/scratch/traces");
        app.trigger("Open remote");
        VERIFY_CONTAINS(app.child<Banner>("Banner").text().toStdString(), "write it as HOST:PATH");
    }
};

RINGFIRE_TEST(PacksTest);
#include "packs_test.moc"
