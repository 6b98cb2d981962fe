#include "tests/support/synthetic_dumps.h"
#include "tests/support/synthetic_job_log.h"

using namespace ringfire;
using namespace ringfire::test;

class HangHostTest : public QObject {
    Q_OBJECT

    /// Three hosts of eight ranks. Each group has a rank on every host, and waits for the one on the second.
    static SyntheticDumps meshWithoutSecondHost(bool leavesDumps)
    {
        SyntheticDumps dumps(24);
        dumps.addToAll(true, {});
        for (int gpu = 0; gpu < 8; ++gpu) {
            dumps.addGroup({gpu, gpu + 8, gpu + 16});
            dumps.addToAll(true, {.group = gpu + 1});
            for (const int rank : {gpu, gpu + 16})
                dumps.add(rank, false, {.group = gpu + 1});
            if (!leavesDumps)
                dumps.lose(gpu + 8);
        }
        return dumps;
    }

    static void writeHangOfFifthOfMarch(const Scratch& folder)
    {
        meshWithoutSecondHost(true).writeTo(folder);
        for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
            folder.write(entry.path().filename().string(),
                         replaceAll(readText(entry.path()), "\"time_created_ns\":1", "\"time_created_ns\":1772706007"));
    }

    static Json adviceOn(const Scratch& folder)
    {
        return runCli({"advise", folder.path(), "--json"}).json()["findings"];
    }

    static std::string stackDump(int pid, std::string_view innermost, std::string_view label = {})
    {
        return replaceAll(fmt::format("@Process {0}: python train.py\n@Python v3.12.1 (/usr/bin/python3.12)\n@\n"
                                      "@Thread {0} (idle): \"MainThread\"\n@    {1}\n@    <module> (train.py:90)\n"
                                      "@Thread 99 (idle): \"Thread-1\"\n@    wait (threading.py:355)\n",
                                      pid, innermost),
                          "@", label);
    }

private slots:
    void aLostHostIsOneCause()
    {
        for (const bool leavesDumps : {false, true}) {
            const Scratch folder;
            meshWithoutSecondHost(leavesDumps).writeTo(folder);
            const std::string cause = leavesDumps ? "never-joined" : "missing-dump";
            QCOMPARE(causesOf(analyseJob(load(folder.path()), Progress())), cause + " [8,9,10,11,12,13,14,15] #2");

            folder.write("slurm-7.out",
                         logOfStart(24, 8) + "[rank9]: RuntimeError: CUDA error: unspecified launch failure\n");
            const Json findings = adviceOn(folder);
            QCOMPARE(findings.size(), 1U);
            QCOMPARE(findings[0]["hosts"].dump(), R"(["node1"])");
            VERIFY_CONTAINS(findings[0]["headline"].get<std::string>(), "Ranks 8 to 15 on node1 ");
            QCOMPARE(findings[0]["log_line"].get<std::string>(), folder.path("slurm-7.out").string() + ":49");
        }
    }

    void aHangHasItsTimeOnTheClock()
    {
        const Scratch folder;
        writeHangOfFifthOfMarch(folder);
        VERIFY_CONTAINS(adviceOn(folder)[0]["detail"].get<std::string>(), " was made at 2026-03-05 10:20:07 UTC.");
    }

    void theLogOfAnotherJobNamesNoHost()
    {
        const Scratch folder;
        writeHangOfFifthOfMarch(folder);
        folder.write("slurm-9.out",
                     logOfStart(24, 8, "later", 2) + replaceAll(logOfRootCause(9, "later1", 1), "03-05", "06-01"));
        QCOMPARE(adviceOn(folder)[0]["hosts"].dump(), "[]");
        folder.write("slurm-7.out", logOfStart(24, 8));
        QCOMPARE(adviceOn(folder)[0]["hosts"].dump(), R"(["node1"])");
        folder.write("slurm-8.out", logOfStart(24, 8, "other", 3));
        QCOMPARE(adviceOn(folder)[0]["hosts"].dump(), "[]");
    }

    void namesThatCountWithinAHostGiveNoRanks()
    {
        const Scratch folder;
        for (const int rank : {0, 1, 2, 3})
            folder.write(fmt::format("node{}/local_rank{}.txt", rank / 2, rank % 2),
                         stackDump(500 + rank, rank == 0 ? "save (train.py:31)" : "step (train.py:40)"));
        VERIFY_CONTAINS(adviceOn(folder).at(0)["headline"].get<std::string>(), "node0/local_rank0.txt is in save");
    }

    void dumpsMayDifferInTheirVersion()
    {
        const Scratch folder;
        SyntheticDumps dumps(3);
        dumps.addToAll(true, {});
        dumps.writeTo(folder);
        for (const int rank : {0, 1, 2}) {
            const std::string name = fmt::format("fr.{}.json", rank);
            const std::string_view key = rank == 0 ? "nccl_version" : "comm_lib_version";
            folder.write(
                name,
                fmt::format("{{\"{}\":\"2.{}.5\",{}", key, rank == 2 ? 26 : 27, readText(folder.path(name)).substr(1)));
        }
        const Json findings = adviceOn(folder);
        QCOMPARE(findings.at(0)["kind"].get<std::string>(), "version-mismatch");
        QCOMPARE(findings[0]["ranks"].dump(), "[2]");
    }

    void realStackDumpsShowTheOddRankInEitherForm()
    {
        for (const char* form : {"text", "json"}) {
            const Json advice = runCli({"advise", dataPath("py-spy/hang") / form, "--json"}).json();
            QCOMPARE(advice["findings"].size(), 1U);
            QCOMPARE(advice["findings"][0]["ranks"].dump(), "[2]");
            VERIFY_CONTAINS(advice["findings"][0]["frame"].get<std::string>(), "load_batch (job.py:");
            QCOMPARE(advice["logs"]["stacks"][1]["ranks"].dump(), "[0,1,3]");
        }
    }

    void stacksGetTheirRanksFromLogs()
    {
        const std::string waiting = "all_reduce (torch/distributed/distributed_c10d.py:2806)";
        const Scratch folder;
        folder.write("stacks.txt",
                     stackDump(1000, waiting, "node0: ") + stackDump(1001, waiting, "node0: ")
                         + stackDump(1002, waiting, "node1: ") + stackDump(1003, "save (train.py:31)", "node1: ")
                         + stackDump(77, "_worker_loop (torch/utils/data/_utils/worker.py:315)", "node1: "));
        QCOMPARE(adviceOn(folder).at(0)["headline"].get<std::string>(),
                 "Process 1003 on node1 is in save (train.py:31).");
        folder.write("slurm-7.out", logOfStart(4, 2));
        QCOMPARE(adviceOn(folder).at(0)["headline"].get<std::string>(), "Rank 3 on node1 is in save (train.py:31).");
    }

    void equalStacksAccuseNobody()
    {
        const Scratch folder;
        for (const int rank : {0, 1, 2})
            folder.write(fmt::format("rank{}.txt", rank), stackDump(500 + rank, "step (train.py:31)"));
        QVERIFY(adviceOn(folder).empty());
        QCOMPARE(stacksOf(*load(folder.path()), Metric::Samples),
                 "thread: MainThread;<module>;step 3\nthread: Thread-1;wait 3\n");
    }
};

RINGFIRE_TEST(HangHostTest);
#include "hang_host_test.moc"
