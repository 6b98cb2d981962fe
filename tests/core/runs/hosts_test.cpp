#include "core/runs/formats.h"
#include "core/runs/hosts/host_survey.h"
#include "tests/support/synthetic_sweep.h"

#include <random>

using namespace ringfire;
using namespace ringfire::test;

/// Slow hosts and links. But for the corpus, every sweep is synthetic.
class HostsTest : public QObject {
    Q_OBJECT

    using PairSpeed = std::function<double(int, int)>;

    /// A run of --split pairs with one rank on each host, or with all on one. A speed of 0 fails.
    static Run pairsRun(int ranks, const PairSpeed& speed, bool onOneHost = false)
    {
        Run run{.plan = {.ranks = ranks, .split = Split::Pairs}, .backend = "nccl", .outcome = Outcome::Done};
        RunRow row{.bytes = 1'000'000'000, .outOfPlace = {.nanos = 1e8}, .groupSize = 2};
        for (int first = 0; first < ranks; ++first) {
            run.devices.push_back(
                {.rank = first, .host = fmt::format("n{}", onOneHost ? 0 : first), .gpu = onOneHost ? first : 0});
            for (int second = first + 1; second < ranks; ++second) {
                const double gigabytes = speed(first, second);
                row.groups.push_back(gigabytes > 0 ? GroupResult{.ranks = {first, second}, .nanos = 1e9 / gigabytes}
                                                   : GroupResult{.ranks = {first, second}, .failure = "it timed out"});
            }
        }
        run.rows = {row};
        return run;
    }

    /// "slow n1 | n0+n2 slow link": the members at fault, and the pairs that they do not explain.
    static std::string faultsIn(const Run& run)
    {
        const HostSurvey survey =
            surveyHosts(std::make_shared<const Recording>(Recording{"run", runsOf(run)}), {}, Progress());
        const HostSweep& sweep = survey.sweeps.at(0);
        std::vector<std::string> faults;
        for (const SurveyedMember& member : sweep.members) {
            if (member.verdict != GroupVerdict::Fine)
                faults.push_back(fmt::format("{} {}", kGroupVerdictNames[toIndex(member.verdict)], member.name));
        }
        for (const SurveyedGroup& pair : sweep.groups) {
            if (pair.verdict != GroupVerdict::Fine && pair.cause != PairCause::Member)
                faults.push_back(fmt::format("{} {}{}", join(sweep.namesOf(pair), "+"),
                                             kGroupVerdictNames[toIndex(pair.verdict)],
                                             pair.cause == PairCause::Link ? " link" : ""));
        }
        return join(faults, " | ");
    }

    /// About 40 GB/s times `share`, with normal noise of this deviation on a scale of powers.
    static PairSpeed noisy(unsigned seed, double deviation, const PairSpeed& share)
    {
        return [random = std::mt19937(seed), noise = std::lognormal_distribution<>(0, deviation),
                share](int first, int second) mutable { return 40 * noise(random) * share(first, second); };
    }

    static std::string pairsThatAre(const Json& report, const char* verdict, const char* kind)
    {
        Json pairs = Json::array();
        for (const Json& pair : report["pairs"]) {
            if (pair["verdict"] == verdict && pair["kind"] == kind)
                pairs.push_back(pair["hosts"]);
        }
        return pairs.dump();
    }

    static std::string plainPairs(const Json& report, const char* verdict)
    {
        return replaceAll(pairsThatAre(report, verdict, "all_reduce"), "\"", "");
    }

private slots:
    void theRealSweepHasItsSlowAndFailedPairs()
    {
        REQUIRE_CORPUS();
        const Json expected = readJson(corpusPath("runs/pairwise/expected.json"));
        const Json report = runCli({"hosts", corpusPath("runs/pairwise/h100x17_one_gpu_each.tar.gz"), "--json"}).json();
        for (const char* verdict : {"slow", "failed"})
            QCOMPARE(pairsThatAre(report, verdict, "alltoall"), expected[verdict].dump());
        QVERIFY(report["slow_hosts"].empty() && report["failed_hosts"].empty());
    }

    void whatTheVerdictsCannotSeeIsNoAllClear()
    {
        const auto doubtsOn = [](const Path& folder) {
            const CliResult result = runCli({"hosts", folder, "--json", "--strict"});
            return fmt::format("{} {}", result.status, result.json()["doubts"].dump());
        };
        const Scratch files;
        const Path folder = writePairLogs(files, 5, [](int, int) { return 40; });
        QCOMPARE(doubtsOn(folder), "0 []"s);

        const std::string log = pairLog("n0", "n9", 40);
        const Path cut =
            files.write("pairs/slurm-7.out", log.substr(0, log.find("#  Rank")) + "n9: Test CUDA failure x\n");
        VERIFY_CONTAINS(doubtsOn(folder), "3 [\"One run ended before saying where all its ranks ran");
        remove(cut);

        for (const char* partner : {"n0", "n1", "n2"})
            files.write(fmt::format("pairs/{}-odd.log", partner),
                        replaceAll(pairLog(partner, "odd", 1), "float", "half"));
        VERIFY_CONTAINS(doubtsOn(folder), "3 [\"The pairs of odd differ");

        const Scratch halves;
        VERIFY_CONTAINS(doubtsOn(writePairLogs(halves, 10, [](int, int second) { return second < 5 ? 40 : 20; })),
                        "10 of 45 have over 1.5 times the usual bandwidth");
    }

    void aFailedPairInOurOwnTableFailsAComparison()
    {
        const Scratch files;
        const std::string log = allReduceLog(2, {{1024, 100}});
        const std::string table =
            "# ringfire-bench 0.1.0, nccl on 2 ranks\n{}" + log.substr(log.rfind("\n#", log.find("out-of-place")) + 1);
        const Path good = files.write("good.log", replaceAll(table, "{}", ""));
        const Path bad = files.write("bad.log", replaceAll(table, "{}", "# Failed on a + b: it was stuck\n"));
        QCOMPARE(runCli({"compare", good, good, "--fail-above", "10"}).status, 0);
        QCOMPARE(runCli({"compare", good, bad, "--fail-above", "10"}).status, 3);
    }

    void noiseIsNoFault()
    {
        for (unsigned seed = 0; seed < 30; ++seed) {
            for (const auto& [hosts, deviation] : {std::pair(3, 0.1), {4, 0.03}, {8, 0.03}, {32, 0.03}, {32, 0.15}})
                QCOMPARE(faultsIn(pairsRun(hosts, noisy(seed, deviation, [](int, int) { return 1; }))), ""s);
        }
    }

    void aLinkIsToldFromAHost()
    {
        for (unsigned seed = 0; seed < 10; ++seed) {
            for (const int hosts : {3, 4, 5, 8, 32}) {
                const double slow = hosts == 3 ? 0.4 : 0.55;
                const auto faults = [&](const PairSpeed& share) {
                    return faultsIn(pairsRun(hosts, noisy(seed, 0.015, share)));
                };
                QCOMPARE(faults([=](int a, int b) { return a == 0 && b == 2 ? slow : 1; }), "n0+n2 slow link"s);
                QCOMPARE(faults([=](int a, int b) { return a == 1 || b == 1 ? slow : 1; }), "slow n1"s);
                QCOMPARE(faults([](int a, int b) { return a == 1 || b == 1 ? 0 : 1; }), "failed n1"s);
                QCOMPARE(faults([](int a, int b) { return a == 0 && b == 2 ? 0 : 1; }), "n0+n2 failed link"s);
            }
        }
    }

    void severalFaultsAreEachNamed()
    {
        const auto share = [](int a, int b) {
            if (a == 9 || b == 9)
                return 0.0;
            return a == 1 || b == 1 || a == 2 || b == 2 || (a == 4 && b == 6) ? 0.3 : 1;
        };
        QCOMPARE(faultsIn(pairsRun(10, noisy(1, 0.02, share))), "slow n1 | slow n2 | failed n9 | n4+n6 slow link"s);
    }

    void aFabricThatIsSlowEverywhereBlamesNoHost()
    {
        std::mt19937 random(5);
        int slow = 0;
        const std::string faults =
            faultsIn(pairsRun(20, [&](int, int) { return random() % 5 < 3 ? (++slow, 10) : 40; }));
        QCOMPARE(static_cast<int>(std::ranges::count(faults, '+')), slow);
        QVERIFY2(!contains(faults, "slow n"), faults.c_str());
        QVERIFY(!contains(faultsIn(pairsRun(4, [](int, int) { return 0; })), "failed n"));
    }

    void oneMachineGoesGpuByGpu()
    {
        QCOMPARE(faultsIn(pairsRun(4, [](int, int b) { return b == 3 ? 20 : 200; }, true)), "slow n0 GPU 3"s);
        // Each process of nccl-tests numbers the GPUs that it sees from 0.
        const Scratch files;
        for (const auto& [first, second] : {std::pair('a', 'b'), {'a', 'c'}, {'b', 'c'}})
            files.write(fmt::format("logs/{}{}.log", first, second),
                        replaceAll(replaceAll(pairLog("n0", "n0", second == 'c' ? 20 : 200), "0x00",
                                              fmt::format("0x{}0", first)),
                                   "device 0 [0x01", fmt::format("device 1 [0x{}0", second)));
        QCOMPARE(runCli({"hosts", files.path("logs"), "--json"}).json()["slow_hosts"].dump(), "[\"n0 GPU 0xc0\"]"s);
    }

    void aPairOfASlowHostNamesThatHost()
    {
        const Scratch files;
        const Path folder = writePairLogs(files, 5, [](int, int second) { return second == 4 ? 4 : 40; });
        VERIFY_CONTAINS(runCli({"hosts", folder}).out, "n4 is at fault");
    }

    void tooFewHostsSayThatTheyCannotTell()
    {
        const Scratch files;
        const Path one = files.write("round/a.log", pairLog("n0", "n1", 3));
        VERIFY_CONTAINS(runCli({"hosts", one}).out, "nothing to compare it with");
        QVERIFY(runCli({"hosts", one, "--json"}).json()["pairs"][0].at("share_of_usual").is_null());
        files.write("round/b.log", pairLog("n2", "n3", 40));
        files.write("round/c.log", pairLog("n4", "n5", 40));
        const CliResult round = runCli({"hosts", files.path("round"), "--strict"});
        VERIFY_CONTAINS(round.out, "1 is slow. For 1 pair the sweep cannot tell a host from a link.");
        QCOMPARE(round.status, 3);
    }

    void onlyLikeIsComparedWithLike()
    {
        const Scratch files;
        const Path folder = writePairLogs(files, 4, [](int, int) { return 10; });
        files.write("pairs/forced.log", forcedLog("Tree", "LL", pairLog("n0", "n1", 1)));
        files.write("pairs/kind.log", replaceAll(pairLog("n0", "n1", 1), "all_reduce_perf", "sendrecv_perf"));
        files.write("pairs/gpu.log", replaceAll(pairLog("n0", "n1", 1), "Made-up", "Older"));
        files.write("pairs/size.log", replaceAll(allReduceLog(2, {{1024, 50}}), "gpu7 device 1", "n1 device 0"));
        for (const auto& [first, second] : {std::pair("m0", "m1"), {"m0", "m2"}, {"m1", "m2"}})
            files.write(fmt::format("pairs/{}{}.log", first, second), pairLog(first, second, 90));
        const CliResult result = runCli({"hosts", folder, "--strict", "--json"});
        QCOMPARE(result.status, 0);
        QCOMPARE(result.json()["sweeps"].size(), 6U);
    }

    void aDeadHostIsFoundInTheNamesOfItsLogs()
    {
        const Scratch files;
        const Path folder = writePairLogs(files, 3, [](int, int) { return 10; });
        files.write("pairs/nccl_n0_n17.log", "");
        files.write("pairs/nccl_n1_n17.log", "srun: error: Unable to create step\n");
        files.write("pairs/nccl_n17_n2.log",
                    "# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1 minBytes 8\n");
        files.write("pairs/nccl_n0_n1.err", "");
        files.write("pairs/nccl_n0_notes.log", "");
        const Json report = runCli({"hosts", folder, "--json"}).json();
        QCOMPARE(plainPairs(report, "failed"), "[[n0,n17],[n1,n17],[n17,n2]]"s);
        QCOMPARE(report["failed_hosts"].dump(), "[\"n17\"]"s);
    }

    void logsGiveEachPairItsFigureAndVerdict()
    {
        const Scratch files;
        const Path folder = writePairLogs(files, 5, [](int a, int b) {
            return a == 0 && b == 1 ? 0 : a == 2 && b == 3 ? 20 : a == 3 ? 36 : 40;
        });
        const Json report = runCli({"hosts", folder, "--json"}).json();
        QCOMPARE(plainPairs(report, "failed") + plainPairs(report, "slow"), "[[n0,n1]][[n2,n3]]"s);
        QVERIFY(report["pairs"][0].at("busbw_gb_s").is_null() && report["pairs"][1]["busbw_gb_s"] == 40);
        QCOMPARE(plainPairs(runCli({"hosts", folder, "--json", "--threshold", "5"}).json(), "slow"),
                 "[[n2,n3],[n3,n4]]"s);
        VERIFY_CONTAINS(runCli({"hosts", folder, "--csv"}).out, "n2;n3\",,0,all_reduce,2,1000000000,50000000,20");
        VERIFY_CONTAINS(runCli({"hosts", dataPath("gpu/ddp-hook")}).err, "these are traces");
    }

    void hostsThatRanAloneAreComparedToo()
    {
        const Scratch files;
        for (int host = 0; host < 4; ++host)
            files.write(fmt::format("nodes/{}.log", host),
                        replaceAll(allReduceLog(8, {{1'000'000'000, host == 2 ? 20'000 : 4000}}), "gpu7",
                                   fmt::format("n{}", host)));
        const Json report = runCli({"hosts", files.path("nodes"), "--json"}).json();
        QCOMPARE(report["slow_hosts"].dump(), "[\"n2\"]"s);
        QVERIFY(report["pairs"].empty() && report["groups"].size() == 4);
    }
};

RINGFIRE_TEST(HostsTest);
#include "hosts_test.moc"
