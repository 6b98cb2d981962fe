#include "core/load/output_file.h"
#include "tests/support/support.h"
#include "tests/support/synthetic_log.h"

using namespace ringfire;
using namespace ringfire::test;

class OutputTest : public QObject {
    Q_OBJECT

private slots:
    void aForgottenNameCostsNoTrace()
    {
        const Scratch folder;
        std::filesystem::copy(dataPath("gpu/ddp-hook"), folder.path("job"));
        const CliResult result =
            runShell(folder.path(), "gunzip job/*.gz && cp job/rank0.json kept && cli plan -o job/*.json");
        QCOMPARE(result.status, 1);
        VERIFY_CONTAINS(result.err, "job/rank0.json: it holds a trace, so it was not replaced");
        QVERIFY(readText(folder.path("job/rank0.json")) == readText(folder.path("kept")));
    }

    void noInputIsReplaced()
    {
        const Scratch folder;
        const Path stacks = folder.write("stacks/rank0.folded", "a;b 1\nc;d 2\n");
        folder.write("team.toml", "format = 1\nextends = \"pytorch\"\n");
        for (const char* line :
             {"cli flame stacks/rank0.folded -o stacks/rank0.folded", "cli flame stacks -o stacks/rank0.folded",
              "ln -sf stacks/rank0.folded l.folded; cli flame stacks/rank0.folded -o l.folded",
              "cli flame - -o stacks/rank0.folded < stacks/rank0.folded",
              "cli rules export team.toml --whole -o ./team.toml"})
            VERIFY_CONTAINS(runShell(folder.path(), line).err, "it is an input too");
        folder.write("stacks/rank1.folded", "e;f 3\n");
        VERIFY_CONTAINS(runShell(folder.path(), "cli flame -o stacks/*.folded").err, "it is named like the inputs");
        QCOMPARE(readText(stacks), "a;b 1\nc;d 2\n");
    }

    void noCaptureIsReplacedByAnotherKind()
    {
        const Scratch folder;
        std::string lateLog;
        for (int step = 0; step < 100'000; ++step)
            lateLog += "the loss is fine\n";
        lateLog += readText(dataPath("logs/watchdog-timeout.log"));
        for (const std::string& content :
             {readText(dataPath("gpu/ddp-hook/rank0.json.gz")),
              readText(dataPath("gpu/leak-oom-snapshot/rank0.pickle.gz")),
              readText(sourcePath("tests/fuzz/seeds/flight/dump.json")),
              readText(sourcePath("tests/fuzz/seeds/run/run-1.json")),
              readText(sourcePath("tests/fuzz/seeds/speedscope/sampled.json")), allReduceLog(2, {{8, 1}}), lateLog,
              readText(dataPath("saved/view-1.ringfire")), "PK\x03\x04 and so on"s, "SQLite format 3\0"s,
              "main;work 12\n"s, "weights\0\0"s}) {
            const Path path = folder.write("taken", content);
            VERIFY_CONTAINS(errorOf([&] { writeOutput(path, "a,b\n"); }), "so it was not replaced");
            VERIFY_CONTAINS(errorOf([&] { checkOutput(path, OutputFormat::Speedscope); }), "so it was not replaced");
            QVERIFY(readText(path) == content);
        }
    }

    void anExportReplacesItsEarlierSelf()
    {
        const Scratch folder;
        std::filesystem::copy(dataPath("gpu/ddp-hook"), folder.path("job"));
        for (const std::string line :
             {"cli flame job -o job/a.folded", "cli flame job -o job/a.speedscope.json", "cli flame job -o job/a.svg",
              "cli plan job -o job/plan.json", "cli rules export pytorch -o job/rules.json"})
            QCOMPARE(runShell(folder.path(), fmt::format("{0} && {0}", line)).status, 0);
        QCOMPARE(runShell(folder.path(), "cli collectives job --calls --csv > a.csv; cli advise job --markdown > a.md")
                     .status,
                 0);
        for (const char* name : {"a.csv", "a.md"}) {
            writeOutput(folder.path(name), "new");
            QCOMPARE(readText(folder.path(name)), "new");
        }
    }

    void thePlaceIsCheckedBeforeLoading()
    {
        for (const char* command : {"flame", "plan"})
            VERIFY_CONTAINS(runCli({command, "no-such-input", "-o", "/no/such/folder/a.svg"}).err,
                            "a.svg: cannot be written");
    }

    void aDanglingLinkIsWrittenThrough()
    {
        const Scratch folder;
        std::filesystem::create_symlink("target.csv", folder.path("link.csv"));
        writeOutput(folder.path("link.csv"), "a,b\n");
        QVERIFY(is_symlink(folder.path("link.csv")));
        QCOMPARE(readText(folder.path("target.csv")), "a,b\n");
    }
};

RINGFIRE_TEST(OutputTest);
#include "output_test.moc"
