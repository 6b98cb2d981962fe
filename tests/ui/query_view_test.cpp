#include "core/sql/query_examples.h"
#include "tests/ui/driver.h"

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

class QueryViewTest : public QObject {
    Q_OBJECT

    static void openQuery(const Driver& app)
    {
        app.drop(dataPath("gpu/ddp-hook"));
        app.key(Qt::Key_Q);
    }

    static QPlainTextEdit& editorOf(const Driver& app) { return app.child<QPlainTextEdit>("QueryText"); }

    static void startQuery(const Driver& app, const QString& query)
    {
        app.type(editorOf(app), query);
        QTest::keyClick(&editorOf(app), Qt::Key_Return, Qt::ControlModifier);
    }

    static void askQuery(const Driver& app, const QString& query)
    {
        startQuery(app, query);
        app.settle();
    }

    static QMenu* historyOf(const Driver& app)
    {
        QMenu* menu = app.child<QToolButton>("QueryHistory").menu();
        emit menu->aboutToShow();
        return menu;
    }

private slots:
    void aRowLeadsToItsSliceAndBackReturns()
    {
        const Driver app;
        openQuery(app);
        QCOMPARE(app.shownTab(), "query"s);
        askQuery(app, "SELECT name, dur, id FROM slice WHERE category = 'kernel' AND rank = 1 ORDER BY dur DESC");
        const std::string name = app.cellText("QueryRows", {0});
        const std::string duration = app.cellText("QueryRows", {0}, 1);
        auto& table = app.child<TableView>("QueryRows");
        table.setCurrentRow(0);
        QTest::keyClick(&table, Qt::Key_Return);
        app.settle();
        QCOMPARE(app.shownTab(), "timeline"s);
        const WrittenSlice slice = app.window().session().view().slice.value();
        QCOMPARE(slice.name, name);
        QCOMPARE(slice.rank.value(), 1);
        QCOMPARE(std::to_string(slice.times.end - slice.times.start), duration);
        app.window().session().goBack();
        app.settle();
        QCOMPARE(app.cellText("QueryRows", {0}), name);
        app.window().session().goBack();
        app.settle();
        QCOMPARE(editorOf(app).toPlainText(), qs(queryExamples().front().query));
    }

    void theFirstQuerySuitsACaptureWithoutKernels()
    {
        for (const auto& [path, table] : {std::pair(sourcePath("resources/example/straggler"), "FROM slice"),
                                          {dataPath("gpu/leak-oom-snapshot"), "FROM allocation"}}) {
            const Driver app;
            app.drop(path);
            app.window().session().showTab(Tab::Query);
            app.settle();
            VERIFY_CONTAINS(editorOf(app).toPlainText().toStdString(), table);
            QVERIFY(app.child<TableView>("QueryRows").topRowCount() > 0);
        }
    }

    void anExampleRunsAndUndoBringsBackTheDraft()
    {
        const Driver app;
        openQuery(app);
        app.type(editorOf(app), "SELECT draft");
        app.trigger("NCCL time by rank and size");
        QCOMPARE(app.cellText("QueryRows", {0}, 1), "all_reduce"s);
        QTest::keyClick(&editorOf(app), Qt::Key_Z, Qt::ControlModifier);
        QCOMPARE(editorOf(app).toPlainText(), "SELECT draft");
    }

    void aFaultIsMarkedAndOnlyWhatWorkedIsKept()
    {
        Driver app;
        openQuery(app);
        askQuery(app, "SELECT 6 * 7");
        askQuery(app, "SELECT nam FROM slice");
        VERIFY_CONTAINS(app.labelText("QueryFault"), "query:1:8: no such column: nam");
        QCOMPARE(editorOf(app).textCursor().selectedText(), "nam");
        QCOMPARE(app.child<TableView>("QueryRows").topRowCount(), 0);
        app.restart();
        openQuery(app);
        QCOMPARE(historyOf(app)->actions().first()->text(), "SELECT 6 * 7");
        app.trigger("SELECT 6", historyOf(app));
        QCOMPARE(app.cellText("QueryRows", {0}), "42"s);
    }

    void anEndlessQueryIsCancelled()
    {
        const Driver app;
        openQuery(app);
        startQuery(app, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n");
        QTest::qWait(50);
        QCOMPARE(app.labelText("QueryStatus"), "Running…"s);
        app.click("CancelQuery");
        QCOMPARE(app.labelText("QueryStatus"), "Cancelled."s);
        askQuery(app, "SELECT count(*) FROM process");
        QCOMPARE(app.cellText("QueryRows", {0}), "4"s);
    }

    void theCsvHasTheRowsThatAreNotShown()
    {
        const Driver app;
        openQuery(app);
        askQuery(app, "SELECT id FROM slice WHERE id < 12000");
        QCOMPARE(app.child<TableView>("QueryRows").topRowCount(), 10'000);
        VERIFY_CONTAINS(app.labelText("QueryStatus"), "The first 10,000 rows");
        Driver::enterText(qs(app.files.path("rows.csv").string()));
        app.trigger("Rows as CSV");
        QCOMPARE(std::ranges::count(readText(app.files.path("rows.csv")), '\n'), 12'001);
        Driver::enterText(qs(app.files.path("job.sqlite").string()));
        app.trigger("All tables as SQLite");
        QVERIFY(readText(app.files.path("job.sqlite")).starts_with("SQLite format 3"));
    }

    void theQueryFollowsToAnotherCapture()
    {
        const Driver app;
        openQuery(app);
        askQuery(app, "SELECT count(DISTINCT rank) FROM slice");
        QCOMPARE(app.cellText("QueryRows", {0}), "2"s);
        app.drop(dataPath("gpu/fsdp2/rank0.json.gz"));
        app.window().session().showTab(Tab::Query);
        app.settle();
        QCOMPARE(app.cellText("QueryRows", {0}), "1"s);
    }
};

RINGFIRE_TEST(QueryViewTest);
#include "query_view_test.moc"
