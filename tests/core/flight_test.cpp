#include "core/analysis/job/job_analysis.h"
#include "core/base/text.h"
#include "tests/support/synthetic_dumps.h"

using namespace ringfire;
using namespace ringfire::test;

class FlightTest : public QObject {
    Q_OBJECT

    static JobAnalysis jobAt(const Path& path) { return analyseJob(load(path), Progress()); }

private slots:
    void theWaitsOfTimedDumpsCutNoSampledStack()
    {
        const Scratch folder;
        SyntheticDumps dumps(2);
        for (int rank = 0; rank < 2; ++rank) {
            dumps.add(rank, true, {.more = fmt::format(R"(,"duration_ms":{})", 1 + 4 * rank)});
            std::filesystem::copy_file(dataPath("py-spy/speedscope.json.gz"),
                                       folder.path(fmt::format("rank{}.json.gz", rank)));
        }
        dumps.writeTo(folder);
        const auto capture = load(folder.path());
        QVERIFY(!capture->ranks[1].threads.empty());
        QCOMPARE(matchCollectives(*capture, Progress()).waitOf(*capture, {1, 0}).value(), 4'000'000);
        const Restacked split = restack(*capture, {{.splitWait = true}}, Progress());
        QCOMPARE(stacksOf(split.capture, Metric::CpuTime), stacksOf(*capture, Metric::CpuTime));
    }

    void everyRecordedFaultIsFound()
    {
        for (const auto& [name, kind] : {std::pair("skipped", "never-joined"),
                                         {"skipped-live", "never-joined"},
                                         {"op-mismatch", "op-mismatch"},
                                         {"size-mismatch", "size-mismatch"}}) {
            const Path folder = dataPath("flight") / name;
            const Json fault = readJson(folder / "expected.json")["fault"];
            const JobAnalysis job = jobAt(folder / "pickle");
            QCOMPARE(causesOf(job),
                     fmt::format("{} [{}] #{}", kind, fault["rank"].dump(), fault["collective_seq_id"].dump()));
            QCOMPARE(waitsOf(job), name == "size-mismatch"s ? ""s : "[0,2,3]>[1]"s);
            QVERIFY(job.findings[0].kind == kind && job.findings[0].headline.starts_with("Rank 1 "));
            VERIFY_CONTAINS(job.findings[0].detail, "record_flight_recorder.py:");
        }
        const JobAnalysis healthy = jobAt(dataPath("flight/healthy/pickle"));
        QVERIFY(healthy.findings.empty());
        QCOMPARE(healthy.flight->compared, 16U);
    }

    void theCommandLineReadsCompressedJson()
    {
        const Path folder = dataPath("flight/skipped-live/json");
        const Json report = runCli({"collectives", folder, "--json"}).json();
        QCOMPARE(report["counts"]["gloo:all_reduce"].get<int>(), 15);
        QCOMPARE(report["faults"][0]["ranks"].dump(), "[1]"s);
        QCOMPARE(report["flight_recorder"]["causes"][0]["sequence"].get<int>(), 13);
        QCOMPARE(report["flight_recorder"]["inferred_ranks"].dump(), "[0,1,2,3]"s);
        VERIFY_CONTAINS(runCli({"collectives", folder}).out, "Rank 1 never joined all_reduce #13");
        VERIFY_CONTAINS(stacksOf(*load(folder), Metric::Samples),
                        "group 0 (default_pg);gloo:all_reduce;[unfinished] 3");
        VERIFY_CONTAINS(stacksOf(*load(dataPath("flight/healthy/pickle")), Metric::Samples),
                        "run_rank;wrapper;barrier;gloo:barrier 4");
    }

    void dumpsWithoutNumbersAreNamedByFile()
    {
        const Scratch folder;
        for (const auto& [rank, name] : {std::pair(0, "ant"), {2, "bee"}, {1, "cat"}, {3, "dog"}})
            folder.write(name, readText(dataPath(fmt::format("flight/skipped/pickle/rank_{}", rank))));
        const JobAnalysis job = jobAt(folder.path());
        QCOMPARE(causesOf(job), "never-joined [2] #13"s);
        VERIFY_CONTAINS(job.findings[0].detail, "rank 2 stands for cat");
    }

    void publicHangsNameTheStoppedRanksAndNoOther()
    {
        REQUIRE_CORPUS();
        const Json expected = readJson(corpusPath("public/flight_recorder/expected.json"));
        for (const auto& file : expected["files"].items()) {
            const JobAnalysis job = jobAt(corpusPath("public/flight_recorder") / file.key());
            std::set<int> named;
            for (const FlightCause& cause : job.flight->causes) {
                QVERIFY(!cause.ranks.empty());
                named.insert(cause.ranks.begin(), cause.ranks.end());
            }
            QCOMPARE(Json(named).dump(), file.value()["stopped_ranks"].dump());
            QCOMPARE(job.flight->causes[0].place.call->sequence,
                     file.value()["torchfrtrace"]["first_finding"]["collective_seq_id"].get<std::int64_t>());
            VERIFY_CONTAINS(job.findings[job.flight->causes.size()].headline, "14 ranks only wait");
            QVERIFY(job.flight->ranksFromNames.empty());
        }
    }

    void aHangIsFollowedAcrossGroupsAndSends()
    {
        SyntheticDumps job(4);
        job.addGroup({0, 1});
        job.addGroup({1, 2});
        job.addToAll(true, {});
        job.add(0, false, {.group = 1});
        job.add(1, false, {.group = 2});
        job.add(2, false, peerCall("recv 2<-3"));
        QCOMPARE(causesOf(job.analyse()), "never-joined [3] #1"s);
        QCOMPARE(waitsOf(job.analyse()), "[2]>[3] [1]>[2] [0]>[1]"s);
        job.lose(3);
        QCOMPARE(causesOf(job.analyse()), "missing-dump [3] #1"s);
        QCOMPARE(Json(job.analyse().matching.missingRanks).dump(), "[3]"s);
    }

    void aRankWhoseCallsStopFinishingHasStalled()
    {
        SyntheticDumps job(3);
        for (int rank = 0; rank < 3; ++rank) {
            for (int call = 0; call < 4; ++call)
                job.add(rank, call < (rank == 2 ? 1 : 3), {});
        }
        QCOMPARE(causesOf(job.analyse()), "stalled [2] #2"s);
    }

    void aDumpThatWasOnlyWrittenEarlyIsNoFault()
    {
        SyntheticDumps job(3);
        for (int rank = 0; rank < 3; ++rank) {
            for (int call = 0; call < (rank == 2 ? 3 : 6); ++call)
                job.add(rank, rank != 2 || call == 0, {});
        }
        QCOMPARE(causesOf(job.analyse()), ""s);
        QCOMPARE(Json(job.analyse().flight->earlyDumps).dump(), "[2]"s);
    }

    void callsInDifferentOrdersAreADeadlock()
    {
        SyntheticDumps job(3);
        job.addGroup({0, 1, 2});
        for (int rank = 0; rank < 3; ++rank) {
            job.add(rank, false, {.group = rank == 1 ? 1 : 0});
            job.add(rank, false, {.group = rank == 1 ? 0 : 1});
        }
        QCOMPARE(causesOf(job.analyse()), "deadlock [1] #1"s);
        QCOMPARE(waitsOf(job.analyse()), "[0,2]>[1]"s);
    }

    void aCallThatAllJoinedBlamesNobody()
    {
        SyntheticDumps job(3);
        job.addToAll(true, {});
        job.addToAll(false, {});
        job.addToAll(false, {});
        QCOMPARE(causesOf(job.analyse()), "unfinished [] #2"s);
    }

    void whatMayDifferIsNoMismatch()
    {
        SyntheticDumps job(2);
        for (int rank = 0; rank < 2; ++rank) {
            job.add(rank, true, {.op = "all_to_all", .in = 3 + rank, .out = 6 - 5 * rank});
            job.add(rank, true, {.op = "gather", .out = rank == 0 ? 16 : 0});
            job.add(rank, false, {.op = "_broadcast_oop", .in = 3 + rank});
            job.add(rank, false, {.op = "_broadcast_oop", .sharesNumber = true});
            job.add(rank, true, {.op = "coalesced", .sharesNumber = true});
            job.add(rank, false, peerCall(rank == 0 ? "send 0->1" : "send 1->0"));
            job.add(rank, false, peerCall(rank == 0 ? "recv 0<-1" : "recv 1<-0", true));
            job.add(rank, true, peerCall("coalesced", true));
        }
        const JobAnalysis result = job.analyse();
        QVERIFY(result.findings.empty());
        QCOMPARE(result.capture->ranks[0].collectives.calls.size(), 5U);
    }

    /// Ranks in the middle of a pipeline make more batches than those at its ends.
    void batchesThatCountAsCollectivesBlameNobody()
    {
        SyntheticDumps job(3);
        for (int rank = 0; rank < 2; ++rank) {
            job.add(rank, false, peerCall(rank == 0 ? "send 0->1" : "recv 1<-0"));
            job.add(rank, true, {.op = "coalesced"});
        }
        job.addToAll(true, {});
        job.addToAll(true, {.op = "broadcast"});
        const JobAnalysis result = job.analyse();
        QVERIFY(result.findings.empty());
        VERIFY_CONTAINS(join(result.flight->notes, " "), "are not compared");
    }

    void dtypesAndSizesMustAgree()
    {
        SyntheticDumps types(3);
        SyntheticDumps splits(3);
        for (int rank = 0; rank < 3; ++rank) {
            types.add(rank, false, {.dtype = rank == 0 ? "Half" : "Float"});
            splits.add(rank, false, {.op = "all_to_all", .in = 8 + rank});
        }
        QCOMPARE(causesOf(types.analyse()), "dtype-mismatch [0] #1"s);
        QCOMPARE(causesOf(splits.analyse()), "size-mismatch [] #1"s);
        SyntheticDumps pair(2);
        pair.add(0, false, peerCall("send 0->1"));
        pair.add(1, false, peerCall("recv 1<-0", false, 9));
        QCOMPARE(causesOf(pair.analyse()), "size-mismatch [0,1] #1"s);
    }

    void ringsThatWrappedApartAreOnlyNoted()
    {
        SyntheticDumps job(3);
        job.addGroup({0, 1});
        job.addToAll(true, {.group = 1});
        for (int call = 1; call < 9; ++call)
            job.addToAll(true, {.in = call, .out = call});
        job.forget(1, 4);
        const JobAnalysis result = job.analyse();
        QCOMPARE(result.findings.size(), 1U);
        VERIFY_CONTAINS(result.findings[0].detail, "starts at collective #1 and that of rank 1 at #4");
    }

    void durationsShowAStraggler()
    {
        SyntheticDumps job(3);
        for (int rank = 0; rank < 3; ++rank) {
            for (int call = 0; call < 5; ++call)
                job.add(rank, true, {.more = rank == 1 ? R"(,"duration_ms":0.125)" : R"(,"duration_ms":0.9)"});
        }
        const JobAnalysis result = job.analyse();
        QCOMPARE(result.matching.matches[0].transfer.value_or(0), 125'000);
        VERIFY_CONTAINS(result.findings[0].headline, "Rank 1 makes the others wait");
    }

    void aThousandRanksNameTheOneThatStopped()
    {
        SyntheticDumps job(1000);
        for (int first = 0; first < 1000; first += 4)
            job.addGroup({first, first + 1, first + 2, first + 3});
        for (int rank = 0; rank < 1000; ++rank) {
            if (rank != 617)
                job.add(rank, rank / 4 != 617 / 4, {.group = 1 + rank / 4});
            if (rank / 4 != 617 / 4)
                job.add(rank, false, {});
        }
        const JobAnalysis result = job.analyse();
        QCOMPARE(causesOf(result), "never-joined [617] #1"s);
        VERIFY_CONTAINS(result.findings[1].headline, "999 ranks only wait");
    }

    void emptyDumpsOpen()
    {
        const JobAnalysis job = SyntheticDumps(2).analyse();
        QVERIFY(job.findings.empty());
        QCOMPARE(sceneOf(job.capture).totals->total, 0);
        VERIFY_CONTAINS(join(job.flight->notes, " "), "No dump has an entry");
    }

    void damageIsReported()
    {
        VERIFY_CONTAINS(errorOf([] { loadText(R"({"entries":[{"profiling_name":"nccl:all_reduce",)"); }),
                        "stops early");
        const auto odd = loadText(R"({"entries":[7,{"profiling_name":"nccl:send 9->99","collective_seq_id":1,)"
                                  R"("is_p2p":true,"input_sizes":[[-1]]}],"pg_config":{"0":{"ranks":"[0, x]"}}})");
        QCOMPARE(problemsOf(*odd), "unreadable-event:1"s);
        QCOMPARE(causesOf(analyseJob(odd, Progress())), "unfinished [] #1"s);
    }

    /// However the calls are tangled, each rank with an unfinished one is a cause or a victim, and only once a victim.
    void everyWaitingRankIsExplained()
    {
        QVERIFY(holds(60, [] {
            SyntheticDumps job(4);
            job.addGroup({0, 1});
            job.addGroup({2, 3});
            std::set<int> waiting;
            for (int left = *rc::gen::inRange(1, 10); left > 0; --left) {
                const int rank = *rc::gen::inRange(0, 4);
                const int what = *rc::gen::inRange(0, 4);
                const std::string op =
                    fmt::format(fmt::runtime(what == 2 ? "send {}->{}" : "recv {}<-{}"), rank, *rc::gen::inRange(0, 4));
                job.add(rank, false,
                        what < 2 ? SyntheticDumps::Call{.group = what * (1 + rank / 2)} : peerCall(op.c_str()));
                waiting.insert(rank);
            }
            const JobAnalysis result = job.analyse();
            for (const FlightWait& wait : result.flight->waits) {
                for (const int rank : wait.ranks)
                    RC_ASSERT(waiting.erase(rank) == 1U);
            }
            for (const FlightCause& cause : result.flight->causes) {
                for (const int rank : cause.ranks)
                    waiting.erase(rank);
            }
            RC_ASSERT(waiting.empty());
        }));
    }
};

RINGFIRE_TEST(FlightTest);
#include "flight_test.moc"
