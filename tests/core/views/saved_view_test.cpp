#include "core/saved/saved_view.h"
#include "tests/support/support.h"

using namespace ringfire;
using namespace ringfire::test;

class SavedViewTest : public QObject {
    Q_OBJECT

    static SavedView sample() { return readSavedView(dataPath("saved/view-1.ringfire")); }

private slots:
    void formatOneOpensWhole()
    {
        const SavedView saved = sample();
        QCOMPARE(saved.captures.size(), std::size_t{2});
        QVERIFY(equivalent(saved.captures[0].origin.paths.at(0), dataPath("gpu/fsdp2")));
        QVERIFY(saved.captures[0].notes == std::vector<Note>({{{1'000'000, 3'000'000}, "The first all-gather"}}));
        QVERIFY(equivalent(saved.runs.at(0), dataPath("saved/run-1.json")));
        QCOMPARE(saved.builtInRules + ' ' + saved.inspector, "kernels rules"s);
        // Whatever the sample says of the view, writing it says again.
        const Json written = Json::parse(writeSavedView(saved, "/"))["view"];
        Json both = written;
        both.merge_patch(readJson(dataPath("saved/view-1.ringfire"))["view"]);
        QVERIFY2(both == written, Json::diff(written, both).dump().c_str());
    }

    void itFindsItsCapturesWhetherItMovesAloneOrWithThem()
    {
        const Scratch files;
        const Path trace = files.write("first/caf\xE9/trace.folded", "a 1\n");
        const SavedView saved{.captures = {{"1", {{trace}}}}, .editedRules = "name = \"mine\"\n"};
        saveView(saved, files.path("first/step.ringfire"));
        QVERIFY(readSavedView(files.path("first/step.ringfire")) == saved);

        const Path alone = files.write("elsewhere/step.ringfire", readText(files.path("first/step.ringfire")));
        QVERIFY(readSavedView(alone) == saved);
        rename(files.path("first"), files.path("second"));
        QVERIFY(readSavedView(files.path("second/step.ringfire")).captures[0].origin.paths[0]
                == files.path("second/caf\xE9/trace.folded"));
        // Qt cannot name such a folder to remove it.
        remove_all(files.path("second"));
    }

    void aFileAsAnEditorSavesItIsTheSameView()
    {
        const Scratch files;
        const std::string text = writeSavedView(sample(), files.path());
        std::string windows = "\xEF\xBB\xBF";
        for (const char character : text)
            windows += character == '\n' ? "\r\n"s : std::string(1, character);
        QVERIFY(looksLikeSavedView(files.write("view.txt", windows)));
        QVERIFY(readSavedView(files.path("view.txt")) == sample());
    }

    void aBadFileNamesItselfAndTheCause_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("cause");
        QTest::newRow("newer") << "{'ringfire_view': 2}" << "Use a newer release";
        QTest::newRow("cut short") << "{'ringfire_view': 1,\n'captures': [" << "line 2";
        QTest::newRow("no view") << "[]" << "not a saved view";
        QTest::newRow("no captures") << "{'ringfire_view': 1, 'view': {}}" << "captures";
        QTest::newRow("unknown tab") << "{'ringfire_view': 1, 'captures': [], 'view': {'tab': 'x'}}" << "tab";
        QTest::newRow("backward range")
            << "{'ringfire_view': 1, 'captures': [], 'view': {'range': {'start_ns': 5, 'end_ns': 1}}}"
            << "not a valid range";
        for (const char* number : {"1e65", "4294967297", "1.5"}) {
            const QString view = "{'ringfire_view': 1, 'captures': [], 'view': {%1}}";
            QTest::addRow("rank %s", number) << view.arg("'rank': %1").arg(number) << "\"rank\" has a value";
            QTest::addRow("shift of rank %s", number)
                << view.arg("'range_shifts': [[%1, 0]]").arg(number) << "range_shifts";
        }
        QTest::newRow("negative index")
            << "{'ringfire_view': 1, 'captures': [{'key': '1', 'paths': [], 'index': -1}], 'view': {}}" << "index";
    }

    void aBadFileNamesItselfAndTheCause()
    {
        QFETCH(QString, text);
        QFETCH(QString, cause);
        const Scratch files;
        const std::string error =
            errorOf([&] { readSavedView(files.write("bad.ringfire", text.replace('\'', '"').toStdString())); });
        VERIFY_CONTAINS(error, "bad.ringfire");
        VERIFY_CONTAINS(error, cause.toStdString());
    }

    void savingReplacesNoCapture()
    {
        const Scratch files;
        const Path trace = files.write("rank0.json", "[]");
        VERIFY_CONTAINS(errorOf([&] { saveView(sample(), trace); }), "was not replaced");
        QCOMPARE(readText(trace), "[]"s);
    }
};

RINGFIRE_TEST(SavedViewTest);
#include "saved_view_test.moc"
