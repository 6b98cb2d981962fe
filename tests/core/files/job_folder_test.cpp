#include "core/analysis/job/job_analysis.h"
#include "core/base/text.h"
#include "tests/support/synthetic_dumps.h"
#include "tests/support/synthetic_log.h"

#include <unistd.h>

using namespace ringfire;
using namespace ringfire::test;

class JobFolderTest : public QObject {
    Q_OBJECT

    static void copyJob(const Scratch& folder) { std::filesystem::copy(dataPath("gpu/ddp-hook"), folder.path("job")); }

    static std::string messagesOf(const Capture& capture)
    {
        std::string messages;
        for (const Problem& problem : capture.problems)
            messages += problem.message() + '\n';
        return messages;
    }

private slots:
    void aTrainingLogIsNoCapture()
    {
        for (const char* line :
             {"\033[1;32mINFO\033[0m step 100 loss 2.51\n", "Epoch 1; step 100; loss 2.51\n", "Epoch 1; step 100\n"}) {
            const Scratch folder;
            copyJob(folder);
            folder.write("job/log.txt", line);
            const auto capture = load(folder.path("job"));
            QCOMPARE(capture->ranks.size(), 2U);
            QCOMPARE(problemsOf(*capture), "skipped-file:1");
        }
    }

    void theRichestCaptureIsTheDefault()
    {
        const Scratch folder;
        copyJob(folder);
        const CliResult alone = runShell(folder.path(), "cli summary job --csv");
        QCOMPARE(runShell(folder.path(), "cli flame job -o job/flame.folded && cli flame job -o job/a.speedscope.json")
                     .status,
                 0);
        const CliResult beside = runShell(folder.path(), "cli summary job --csv");
        QCOMPARE(beside.out, alone.out);
        VERIFY_CONTAINS(beside.err, "This is number 3, which holds the most");
        VERIFY_CONTAINS(runShell(folder.path(), "cli summary job --capture 2").out, "flame.folded");
    }

    void linksAreFollowedWithoutLooping()
    {
        const Scratch folder;
        std::vector<Path> dumps;
        for (const auto& entry : std::filesystem::directory_iterator(dataPath("flight/skipped/pickle")))
            dumps.push_back(entry.path());
        std::ranges::sort(dumps);
        for (std::size_t rank = 0; rank < dumps.size(); ++rank)
            folder.write((rank % 2 == 0 ? "fd/node0/" : "elsewhere/") + dumps[rank].filename().string(),
                         readText(dumps[rank]));
        std::filesystem::create_directory_symlink("../elsewhere", folder.path("fd/node1"));
        std::filesystem::create_directory_symlink("node0", folder.path("fd/latest"));
        std::filesystem::create_symlink("rank_0", folder.path("fd/node0/last"));
        std::filesystem::create_directory_symlink("..", folder.path("fd/up"));
        std::filesystem::create_directory_symlink("../fd", folder.path("elsewhere/back"));
        const auto capture = load(folder.path("fd"));
        QCOMPARE(problemsOf(*capture), "");
        QCOMPARE(causesOf(analyseJob(capture, Progress())), "never-joined [1] #13");
        VERIFY_CONTAINS(capture->ranks[0].file, "/node0/");
    }

    void whatCannotBeReadIsNamed()
    {
        const Scratch folder;
        copyJob(folder);
        std::filesystem::create_symlink("gone", folder.path("job/node1"));
        std::filesystem::create_symlink("self", folder.path("job/self"));
        const std::string messages = messagesOf(*load(folder.path("job")));
        VERIFY_CONTAINS(messages, "node1: not opened: the link to gone cannot be followed");
        VERIFY_CONTAINS(messages, "self: not opened: the link to self cannot be followed");

        std::filesystem::create_directory(folder.path("links"));
        std::filesystem::create_symlink("gone", folder.path("links/node1"));
        const CliResult onlyLinks = runCli({"summary", folder.path("links")});
        VERIFY_CONTAINS(onlyLinks.err, "the link to gone cannot be followed");
        QVERIFY(!contains(onlyLinks.err, "empty"));
    }

    void aForbiddenFolderIsNamed()
    {
        const Scratch folder;
        copyJob(folder);
        folder.write("job/node1/rank2.json", "{}");
        std::filesystem::permissions(folder.path("job/node1"), std::filesystem::perms::none);
        // Root may read anything, unless it gives that up.
        const std::string asUser = ::geteuid() == 0 ? "setpriv --bounding-set=-dac_override,-dac_read_search " : "";
        const CliResult inside = runShell(folder.path(), asUser + R"("$0" summary job)");
        const CliResult named = runShell(folder.path(), asUser + R"("$0" summary job/node1)");
        std::filesystem::permissions(folder.path("job/node1"), std::filesystem::perms::owner_all);
        if (contains(inside.err, "setpriv"))
            QSKIP("This process cannot give up its right to read every folder");
        VERIFY_CONTAINS(inside.err, "warning: job/node1: not opened: the folder cannot be read: Permission denied");
        VERIFY_CONTAINS(named.err, "job/node1: the folder cannot be read: Permission denied");
    }

    void onlyAnEmptyRankIsAWarning()
    {
        const Scratch folder;
        copyJob(folder);
        for (const char* name : {"job/slurm-123.err", "job/_SUCCESS", "job/rank0.lock"})
            folder.write(name, "");
        QCOMPARE(problemsOf(*load(folder.path("job"))), "");
        folder.write("job/rank2.json.gz", "");
        QVERIFY(messagesOf(*load(folder.path("job"))).ends_with("rank2.json.gz: not opened: the file is empty\n"));
    }

    void aFileThatIsNoCaptureGetsItsOwnNextStep()
    {
        const Scratch folder;
        const auto refusalOf = [&](const char* name, const std::string& content) {
            return runCli({"summary", folder.write(name, content).string()}).err;
        };
        std::string log;
        for (int step = 0; step < 10'000; ++step)
            log += "the loss is fine\n";
        VERIFY_CONTAINS(refusalOf("fine.log", log), "holds no capture");
        log += "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.\n";
        VERIFY_CONTAINS(refusalOf("oom.log", log), "_record_memory_history()");
        VERIFY_CONTAINS(refusalOf("team.toml", "format = 1\nextends = \"pytorch\"\n"), "--rules");
        VERIFY_CONTAINS(refusalOf("view.ringfire", readText(dataPath("saved/view-1.ringfire"))), "a saved view");
        VERIFY_CONTAINS(refusalOf("stacks.txt", ""), "export_stacks()");
        QVERIFY(refusalOf("rank0.pickle", "").ends_with("the file is empty\n"));
        const std::string tables = folder.path("tables.db").string();
        QCOMPARE(runCli({"sql", "-o", tables, dataPath("gpu/ddp-hook").string()}).status, 0);
        VERIFY_CONTAINS(runCli({"summary", tables}).err, "sql -o");
    }

    void theOnlyCaptureOfAFolderHasItsName()
    {
        const Scratch folder;
        const Path file = folder.write("before/worker0.folded", "a;b 1\n");
        QCOMPARE(load(folder.path("before"))->name, "before"s);
        QCOMPARE(load(file)->name, "worker0.folded"s);
        folder.write("before/worker0-again.folded", "a;b 2\n");
        const std::string listed = runCli({"summary", folder.path("before").string(), "--capture", "9"}).err;
        VERIFY_CONTAINS(listed, "worker0.folded");
        VERIFY_CONTAINS(listed, "worker0-again.folded");
    }

    void aPointerOfGitLfsIsNamed()
    {
        const Scratch folder;
        const Path path =
            folder.write("rank0.json", "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n");
        for (const char* command : {"summary", "runs"})
            VERIFY_CONTAINS(runCli({command, path}).err, "this is a Git LFS pointer");
    }

    void wholeNumbersMayHaveAPoint()
    {
        const auto trace = [](std::string_view point) {
            return replaceAll(
                R"({"distributedInfo":{"rank":3@},"traceEvents":[)"
                R"({"ph":"X","cat":"cpu_op","name":"op","pid":1@,"tid":1,"ts":0@,"dur":9@},)"
                R"({"ph":"X","cat":"cuda_runtime","name":"launch","pid":1,"tid":1@,"ts":1,"dur":2,"args":{"correlation":35@}},)"
                R"({"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":4,"dur":5,"args":{"correlation":35@}}]})",
                "@", point);
        };
        const auto capture = loadText(trace(".0"));
        QCOMPARE(stacksOf(*capture, Metric::GpuTime), stacksOf(*loadText(trace("")), Metric::GpuTime));
        VERIFY_CONTAINS(stacksOf(*capture, Metric::GpuTime), "op;");
        QCOMPARE(capture->ranks[0].number, 3);
    }

    void pipesAreReadLikeFiles()
    {
        const Scratch folder;
        copyJob(folder);
        folder.write("a.log", allReduceLog(2, {{1024, 10}}));
        const auto outputOf = [&](const std::string& line) { return runShell(folder.path(), line).out; };
        const std::string summary = outputOf("cli summary job/rank0.json.gz --csv");
        QVERIFY(!summary.empty());
        QCOMPARE(outputOf("cat job/rank0.json.gz | cli summary - --csv"), summary);
        VERIFY_CONTAINS(outputOf("cat a.log | cli runs /dev/stdin"), "all_reduce on 2 ranks");
        VERIFY_CONTAINS(outputOf("cli compare <(cat a.log) a.log"), "same");
        QCOMPARE(outputOf("cli plan job -o -"), outputOf("cli plan job -o plan.json >/dev/null; cat plan.json"));
        QCOMPARE(outputOf("cli flame job -o -"), outputOf("cli flame job -o a.folded; cat a.folded"));
        QVERIFY(!exists(folder.path("-")));
    }

    void aResultNeedsNoStandardError()
    {
        const Scratch folder;
        copyJob(folder);
        folder.write("job/notes.md", "Text that gets a note.\n");
        for (const char* redirection : {"2>&-", "2>/dev/full"}) {
            const CliResult result = runShell(folder.path(), "cli summary job "s + redirection);
            QCOMPARE(result.status, 0);
            VERIFY_CONTAINS(result.out, "2 ranks");
        }
    }
};

RINGFIRE_TEST(JobFolderTest);
#include "job_folder_test.moc"
