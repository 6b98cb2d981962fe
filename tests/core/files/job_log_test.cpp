#include "core/analysis/job/job_analysis.h"
#include "tests/support/log_prefixes.h"
#include "tests/support/support.h"
#include "tests/support/synthetic_job_log.h"

using namespace ringfire;
using namespace ringfire::test;

/// The logs here are made up.
class JobLogTest : public QObject {
    Q_OBJECT

    using Unordered = nlohmann::json;

    static JobAnalysis analyse(std::string_view log) { return analyseJob(loadText(log), Progress()); }

    /// "never-joined [2] node1", a line each.
    static std::string findingsIn(const JobAnalysis& job)
    {
        std::string lines;
        for (const LogFinding& found : job.logs.findings)
            lines += fmt::format("{} {} {}\n", found.finding.kind, Json(found.ranks).dump(), join(found.hosts, ","));
        return lines;
    }

    /// What `advise` says, in the shape of the expected values.
    static Unordered reportOn(const Path& path)
    {
        const Unordered advice = Unordered::parse(runCli({"advise", path, "--json"}).out);
        Unordered report = advice["logs"];
        report["findings"] = Unordered::object();
        for (const Unordered& finding : advice["findings"])
            report["findings"][finding["kind"]] = finding["ranks"];
        Unordered hosts = Unordered::object();
        for (const Unordered& host : report["hosts"]) {
            // torchrun names a host too, and the expected ones are from NCCL's lines alone.
            if (report["launcher_blames"].is_null())
                hosts[host["host"]] = host["ranks"];
        }
        report["hosts"] = hosts;
        for (Unordered& timeout : report["timeouts"]) {
            timeout.erase("time");
            timeout.erase("log_line");
        }
        std::sort(report["collectives"].begin(), report["collectives"].end());
        report.erase("files");
        report.erase("stacks");
        return report;
    }

private slots:
    void theExamplesGiveTheirExpectedValues()
    {
        Unordered examples = Unordered::parse(readText(dataPath("logs/expected.json")))["files"];
        QCOMPARE(examples.size(), 4U);
        for (const auto& [name, expected] : examples.items()) {
            std::sort(expected["collectives"].begin(), expected["collectives"].end());
            QCOMPARE(reportOn(dataPath("logs") / name).dump(1), expected.dump(1));
        }
    }

    void noPrefixChangesAFinding()
    {
        for (const char* name : {"gdr-off-and-sizes", "socket-fallback", "version-mismatch", "watchdog-timeout"}) {
            const std::string log = readText(dataPath(fmt::format("logs/{}.log", name)));
            const auto wordsOf = [](const JobAnalysis& job) { return findingsIn(job) + job.findings.at(0).detail; };
            const std::string expected = wordsOf(analyse(log));
            for (const std::string_view prefix : kLogPrefixes)
                QCOMPARE(std::string(prefix) + wordsOf(analyse(withPrefix(prefix, log))),
                         std::string(prefix) + expected);
            for (const char* lineEnd : {"\r\n", "\r"})
                QCOMPARE(wordsOf(analyse(replaceAll(log, "\n", lineEnd))), expected);
        }
    }

    void aRecordAtTheEndOfALongLogIsFound()
    {
        std::string log;
        for (int step = 0; step < 30'000; ++step)
            log += fmt::format("step {} loss 2.51\n", step);
        const JobAnalysis job = analyse(log + logOfTimeout(0, 5));
        QCOMPARE(job.logs.findings.at(0).line.number, 30'001U);
        VERIFY_CONTAINS(job.findings[0].detail, "at 10:20:07 on 5 March, after 600 s");
    }

    void aLineThatWasCutShowsNothingOfGpuDirect()
    {
        const LoggedPlace place{"node0", 1000};
        const std::string whole = place.info("Channel 00/0 : 0[0] -> 1[0] [send] via NET/IB/0/GDRDMA");
        for (std::size_t lost = 2; lost < 12; ++lost) {
            const std::string cut = whole.substr(0, whole.size() - lost);
            QCOMPARE(findingsIn(analyse(logOfStart(2, 1).append(cut).append(whole))), "");
        }
    }

    void outputThatSticksToAHostMakesNoOther()
    {
        const std::string stuck =
            "loss 2.5" + LoggedPlace{"node1", 1001}.info("Channel 00/0 : 1[0] -> 0[0] [send] via NET/Socket/0");
        QCOMPARE(findingsIn(analyse(logOfStart(2, 1) + stuck)), "socket-transport [1] node1\n");
        const std::string stuckToInit =
            LoggedPlace{"node0", 7}.init(0, 2) + "2.51" + LoggedPlace{"node0", 8, 1}.init(1, 2);
        QCOMPARE(loadText(stuckToInit)->log->hosts.at(1), "node0");
    }

    void theMinorityHasTheOtherVersion()
    {
        std::string log = logOfStart(3, 1);
        for (int rank = 0; rank < 3; ++rank)
            log += LoggedPlace{fmt::format("node{}", rank), 1000 + rank}.info(rank == 1 ? "NCCL version 2.26.2+cuda12"
                                                                                        : "NCCL version 2.27.7+cuda12");
        QCOMPARE(findingsIn(analyse(log)), "version-mismatch [1] node1\n");
    }

    void aLinkFaultNamesBothEndsAndExplainsTheHang()
    {
        const auto fault = [](int rank, int peer) {
            return LoggedPlace{fmt::format("node{}", rank), 1000 + rank}.warning(fmt::format(
                "NET/IB: Got completion from peer 192.0.2.{}<54862> with status=12 opcode=0 len=0 vendor err 129",
                peer));
        };
        const JobAnalysis one = analyse(logOfStart(4, 1) + fault(0, 2) + logOfTimeout(1, 7));
        QCOMPARE(findingsIn(one), "link-fault [0] node0,node2\n");
        QCOMPARE(one.findings[0].headline, "The network failed between node0 and node2.");
        QCOMPARE(analyse(logOfStart(4, 1) + fault(0, 2) + fault(3, 2)).findings[0].headline,
                 "2 network links failed, and all of them end at node2.");
    }

    void aSilentHostIsOneFinding()
    {
        std::string log = logOfStart(24, 8);
        for (int rank = 0; rank < 24; ++rank)
            log += rank / 8 == 1 ? "" : logOfTimeout(rank, 42);
        QCOMPARE(findingsIn(analyse(log)), "never-joined [8,9,10,11,12,13,14,15] node1\n");
        QCOMPARE(findingsIn(analyse(logOfTimeout(1, 42) + logOfTimeout(2, 42) + logOfTimeout(3, 42))),
                 "never-joined [0] \n");
        const std::string ofPair =
            replaceAll(logOfTimeout(4, 42) + logOfTimeout(6, 42), "GUID 0(default_pg)", "GUID 9");
        QCOMPARE(findingsIn(analyse(ofPair)), "hang [] \n");
        // Most ranks are silent in the log of one host.
        QCOMPARE(findingsIn(analyse(logOfStart(24, 8) + logOfTimeout(0, 42))), "hang [] \n");
    }

    void ranksInAnotherCallAreNamed()
    {
        const std::string log = logOfTimeout(0, 9) + logOfTimeout(1, 9, "10:20:07", "BROADCAST") + logOfTimeout(2, 9);
        QCOMPARE(findingsIn(analyse(log)), "hang [1] \n");
    }

    void olderReleasesOfTheWatchdogAreRead()
    {
        const JobAnalysis job = analyse(
            "[E ProcessGroupNCCL.cpp:475] [Rank 3] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=6, "
            "OpType=ALLREDUCE, Timeout(ms)=1800000) ran for 1800017 milliseconds before timing out.\n"
            "[E ProcessGroupNCCL.cpp:1537] [PG 0 Rank 3] Timeout at NCCL work: 6, last enqueued NCCL work: 6, last "
            "completed NCCL work: 5.\n");
        QCOMPARE(job.findings.at(0).headline, "The job hung in ALLREDUCE #6 of group 0.");
        VERIFY_CONTAINS(job.findings[0].detail, "It timed out on rank 3, after 1,800 s.");
    }

    void restartsAreNotMixed()
    {
        const auto hang = [](int absent, std::string_view clock) {
            std::string log;
            for (int rank = 0; rank < 4; ++rank)
                log += rank == absent ? "" : logOfTimeout(rank, 42, clock);
            return log;
        };
        const std::string first = logOfStart(4, 2, "old", 1) + hang(1, "10:20:07");
        const std::string second = logOfStart(4, 2, "new", 2);
        QCOMPARE(findingsIn(analyse(first + second)), "never-joined [1] old0\n");
        QCOMPARE(findingsIn(analyse(first + second + hang(2, "11:00:00"))), "never-joined [2] new1\n");
        QCOMPARE(findingsIn(analyse(hang(1, "10:20:07") + hang(2, "11:00:00"))), "never-joined [2] \n");

        const Scratch folder;
        folder.write("nccl.log", logOfStart(4, 2, "old", 1) + second);
        folder.write("stderr.log", hang(1, "10:20:07"));
        QCOMPARE(findingsIn(analyseJob(load(folder.path()), Progress())), "never-joined [1] \n");
    }

    void theNewestJobOfAFolderIsUsed()
    {
        const Scratch folder;
        folder.write("slurm-100.err", logOfTimeout(0, 42) + logOfTimeout(2, 42));
        folder.write("slurm-200.out", logOfStart(4, 2));
        const JobAnalysis job = analyseJob(load(folder.path()), Progress());
        QCOMPARE(findingsIn(job), "");
        VERIFY_CONTAINS(job.logs.remarks.at(0), "only those of job 200 are used");
    }

    void onlyTheLastCrashIsTold()
    {
        const std::string first =
            "[rank1]: ValueError: old\n" + replaceAll(logOfRootCause(1, "old0", 1), "03-05", "03-01");
        const JobAnalysis job = analyse(first + "[rank1]: KeyError: new\n" + logOfRootCause(1, "new0", 1));
        QCOMPARE(findingsIn(job), "crash [1] new0\n");
        QCOMPARE(job.logs.findings[0].line.text, "KeyError: new");
    }

    void aCrashComesBeforeWhatFollowsFromIt()
    {
        const std::string crash = logOfStart(4, 2) + "[rank3]: torch.OutOfMemoryError: CUDA out of memory.\n";
        const std::string fault =
            LoggedPlace{"node0", 1000}.warning("NET/IB: Got completion from peer 192.0.2.1<5> with status=12");
        for (const std::string& sequel : {""s, fault, logOfTimeout(0, 5)})
            QCOMPARE(findingsIn(analyse(crash + sequel)), "out-of-memory [3] node1\n");
        QCOMPARE(findingsIn(analyse(logOfStart(4, 2) + "srun: error: Node failure on node1\n" + fault)),
                 "crash [2,3] node1\n");
    }

    void timeZonesMakeNoSecondHang()
    {
        std::string log = logOfStart(4, 2);
        for (int rank = 0; rank < 4; ++rank)
            log += logOfTimeout(rank, 42, rank < 2 ? "10:20:07" : "18:20:07");
        QCOMPARE(findingsIn(analyse(log)), "hang [] \n");
    }

    void aWarningIsNeverCalledFine()
    {
        const Scratch folder;
        const Path path = folder.write(
            "a.log",
            logOfStart(2, 1) + LoggedPlace{"node0", 1000}.warning("NET/IB : mlx5_0:1 Got async event : port error"));
        const Json advice = runCli({"advise", path, "--json"}).json();
        QVERIFY(!contains(advice["checked"].dump(), "link-fault"));
        VERIFY_CONTAINS(advice["problems"].dump(), "a.log:5: NET/IB : mlx5_0:1 Got async event");
    }

    void rcclAndPluginsHaveTheirOwnWords()
    {
        const LoggedPlace place{"node0", 1000};
        const JobAnalysis job = analyse(logOfStart(2, 1) + place.info("RCCL version : 2.26.6-HEAD:64f48b6")
                                        + place.info("NET/OFI Selected Provider is tcp (found 1 nics)")
                                        + place.info("Channel 00/0 : 0[0] -> 1[0] [send] via NET/Libfabric/0"));
        QCOMPARE(job.logs.versions.at(0), "2.26.6");
        QCOMPARE(findingsIn(job), "socket-transport [0] node0\n");
    }

    void linesAreNumberedAsGrepDoes()
    {
        std::string bar;
        for (int redraw = 0; redraw < 50'000; ++redraw)
            bar += "42%|####      |\r";
        QCOMPARE(analyse("start\n" + bar + "\n" + logOfTimeout(0, 5)).logs.findings.at(0).line.number, 3U);
    }

    void groupsSideBySideGiveNoRanks()
    {
        std::string log;
        for (int rank = 0; rank < 4; ++rank) {
            const LoggedPlace place{fmt::format("node{}", rank / 2), 1000 + rank, rank % 2};
            log += place.init(rank % 2, 2, 1 + rank / 2) + place.init(rank / 2, 2, 3 + rank % 2);
        }
        const auto capture = loadText(log);
        QCOMPARE(capture->log->processes.size(), 4U);
        QVERIFY(capture->log->hosts.empty());
        const std::string untied = logOfStart(2, 2, "a", 1) + logOfStart(2, 2, "b", 2);
        QCOMPARE(findingsIn(analyse(untied + logOfRootCause(1, "a0", 1))), "crash [1] a0\n");
        QCOMPARE(loadText(untied)->log->processes.size(), 4U);
    }

    void aLogAndItsCopyCountOnce()
    {
        const Scratch folder;
        for (const char* name : {"console.log", "attempt_0/stdout.log"})
            folder.write(name, readText(dataPath("logs/gdr-off-and-sizes.log")));
        QCOMPARE(load(folder.path())->log->collectives.at(0).calls, 4);
    }

    void aCrashIsTheRankThatRaised()
    {
        const std::string log = "[rank0]: torch.distributed.DistBackendError: NCCL error, remote process exited\n"
            + logOfRootCause(0, "node0", 1) + "[rank9]: torch.OutOfMemoryError: CUDA out of memory.\n"
            + logOfRootCause(9, "node1.cluster.example", 1);
        const JobAnalysis job = analyse(log);
        QCOMPARE(findingsIn(job), "out-of-memory [9] node1\n");
        QCOMPARE(job.logs.findings[0].line.text, "torch.OutOfMemoryError: CUDA out of memory.");
        QCOMPARE(findingsIn(analyse(logOfRootCause(3, "node0", -9))), "crash [3] node0\n");
    }

    void logsJoinTheNearestJobThatTheyFit()
    {
        const Scratch folder;
        for (const char* run : {"a", "b", "c"}) {
            for (const char* rank : {"0", "1"}) {
                folder.write(fmt::format("{}/traces/rank{}.json", run, rank),
                             fmt::format(R"({{"distributedInfo":{{"rank":{},"world_size":2}},"traceEvents":[)"
                                         R"({{"ph":"X","name":"f","pid":1,"tid":1,"ts":0,"dur":9}}]}})",
                                         rank));
            }
        }
        folder.write("a/logs/slurm-1.out", logOfStart(2, 1, "a"));
        folder.write("b/slurm-2.out", logOfStart(2, 1, "b", 2));
        folder.write("c/slurm-3.out", logOfStart(8, 1, "c", 3));
        Progress progress;
        const Loaded loaded = loadCaptures({folder.path()}, progress);
        QCOMPARE(loaded.captures.size(), 4U);
        QCOMPARE(loaded.captures[0]->ranks[1].host, "a1");
        QCOMPARE(loaded.captures[1]->ranks[1].host, "b1");
        QVERIFY(!loaded.captures[2]->log);
        QVERIFY(loaded.captures[3]->holdsOnlyLogs());
    }

    void onlyAdviceAndCollectivesTakeLogsAlone()
    {
        const std::string path = dataPath("logs/gdr-off-and-sizes.log");
        VERIFY_CONTAINS(runCli({"summary", path}).err, "Use ringfire-cli advise");
        VERIFY_CONTAINS(runCli({"collectives", path}).out, "16.0 MiB");
        QCOMPARE(runCli({"advise", path, "--fail-above", "5"}).status, 0);
        QCOMPARE(runCli({"advise", dataPath("logs/watchdog-timeout.log"), "--fail-above", "5"}).status, 3);
    }
};

RINGFIRE_TEST(JobLogTest);
#include "job_log_test.moc"
