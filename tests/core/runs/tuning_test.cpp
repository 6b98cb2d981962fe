#include "core/runs/formats.h"
#include "core/runs/run_capture.h"
#include "core/runs/run_series.h"
#include "core/runs/tuning/tuner_file.h"
#include "tests/support/synthetic_sweep.h"
#include "tests/support/synthetic_trace.h"

using namespace ringfire;
using namespace ringfire::test;

/// The winners of sweeps over algorithms and protocols, and what a step would gain. Every time here is made up.
class TuningTest : public QObject {
    Q_OBJECT

    static std::string rulesIn(const std::string& file) { return std::string(textAfter(file, "regBuff\n")); }

    static RunRow sweptRow(Tuning tuning, double nanos, bool inGraph = false)
    {
        return {.kind = CollectiveKind::AllGather,
                .bytes = 4096,
                .captured = inGraph,
                .outOfPlace = {.nanos = nanos},
                .tuning = std::move(tuning)};
    }

    static TuningSurvey surveyOfRows(std::vector<RunRow> rows)
    {
        const Run run{.plan = {.ranks = 4}, .backend = "nccl", .rows = std::move(rows), .outcome = Outcome::Done};
        return surveyTuning(std::make_shared<const Recording>(Recording{"run", runsOf(run)}), 5, Progress());
    }

private slots:
    void eachSizeHasItsWinnerAndTheFileItsRanges()
    {
        const Scratch files;
        const Path sweep = writeTuningLogs(files);
        const Json rows = runCli({"tune", sweep, "--json", "-o", files.path("tuner.conf")}).json()["rows"];
        std::string found;
        for (const Json& row : rows)
            found += fmt::format("{} {:.2f} {};", row["algorithm"].get<std::string>(), row["gain"].get<double>(),
                                 row["wins"].dump());
        QCOMPARE(found, "Tree 0.20 true;Tree 0.50 true;Ring 0.03 false;Ring 0.25 true;"s);
        QCOMPARE(rulesIn(readText(files.path("tuner.conf"))),
                 "allreduce,1024,8192,tree,ll,0,1,2,-1,-1\n"
                 "allreduce,32769,65536,ring,simple,0,1,2,-1,-1\n"s);
        QCOMPARE(rulesIn(runCli({"tune", sweep, "--threshold", "30", "-o", "-"}).out),
                 "allreduce,2049,8192,tree,ll,0,1,2,-1,-1\n"s);
        QCOMPARE(runCli({"tune", sweep, "-o", sweep / "a.log"}).status, 1);
        VERIFY_CONTAINS(runCli({"tune", sweep / "a.log"}).err, "no size was measured with two");
        VERIFY_CONTAINS(runCli({"tune", sweep / "b.log", sweep / "c.log"}).out, "no gain is known");
    }

    void aLogWithoutMessagesGoesByItsName()
    {
        const Scratch files;
        files.write("logs/default.log", allReduceLog(2, {{1024, 100}}));
        files.write("logs/string.log", allReduceLog(2, {{1024, 100}}));
        files.write("logs/NVLS_Tree-simple.log", allReduceLog(2, {{1024, 50}}));
        const CliResult result = runCli({"tune", files.path("logs"), "-o", "-"});
        QCOMPARE(rulesIn(result.out), "allreduce,1024,1024,nvls_tree,simple,0,1,2,-1,-1\n"s);
        VERIFY_CONTAINS(result.err, "taken from the names");
        const Json compared = runCli({"compare", files.path("logs/default.log"), files.path("logs"), "--json"}).json();
        QVERIFY(compared["rows"][0]["candidate_ns"] == 100'000);
    }

    void noiseAndWrongResultsNeverWin()
    {
        QCOMPARE(surveyOfRows({sweptRow({}, 100), sweptRow({"Ring", "LL"}, 80)}).wins(), 1U);
        RunRow spread = sweptRow({}, 100);
        spread.outOfPlace.traced = Spread{70, 100, 130, 140};
        QCOMPARE(surveyOfRows({spread, sweptRow({"Ring", "LL"}, 80)}).wins(), 0U);
        QCOMPARE(
            surveyOfRows({sweptRow({}, 100), sweptRow({}, 75), sweptRow({}, 120), sweptRow({"Ring", "LL"}, 80)}).wins(),
            0U);
        RunRow wrong = sweptRow({"Ring", "LL128"}, 10);
        wrong.outOfPlace.wrong = 1;
        const TuningSurvey survey = surveyOfRows({sweptRow({}, 100), wrong, sweptRow({"Ring", "LL"}, 99)});
        QCOMPARE(survey.wins(), 0U);
        VERIFY_CONTAINS(survey.notes.at(0), "wrong results: Ring/LL128");
    }

    void aChoiceThatHungWinsNowhere()
    {
        RunRow larger = sweptRow({}, 200);
        larger.bytes *= 2;
        const Run run{.plan = {.ranks = 4},
                      .backend = "nccl",
                      .rows = {sweptRow({}, 100), larger, sweptRow({"Ring", "LL"}, 50)},
                      .outcome = Outcome::Failed};
        const TuningSurvey survey =
            surveyTuning(std::make_shared<const Recording>(Recording{"run", runsOf(run)}), 5, Progress());
        QCOMPARE(survey.wins(), 0U);
        VERIFY_CONTAINS(survey.notes.at(0), "not finishing: Ring/LL");
    }

    void aRuleIsWholeAndHarmsNoOtherLaunch()
    {
        const auto fileOf = [](std::vector<RunRow> rows) { return tunerFileOf(surveyOfRows(std::move(rows))); };
        QCOMPARE(rulesIn(fileOf({sweptRow({}, 100), sweptRow({"PAT", "Simple"}, 80)}).text()),
                 "allgather,4096,4159,pat,simple,0,-1,4,-1,-1\n"s);
        QCOMPARE(fileOf({sweptRow({}, 100), sweptRow({"Ring", ""}, 80)}).winsLeftOut, 1U);
        QCOMPARE(fileOf({sweptRow({}, 100), sweptRow({"Ring", "LL"}, 80), sweptRow({}, 50, true),
                         sweptRow({"Ring", "LL"}, 70, true)})
                     .winsLeftOut,
                 1U);
    }

    void theViewsOfARunMixNeitherChoicesNorGroups()
    {
        RunRow split = sweptRow({}, 10);
        split.groupSize = 2;
        split.groups = {{.ranks = {0, 1}}, {.ranks = {2, 3}}};
        for (const int rank : {0, 1, 2})
            split.outOfPlace.records.push_back({.rank = rank, .starts = {0}, .ends = {10}});
        const Run run{.plan = {.ranks = 4}, .rows = {sweptRow({}, 100), sweptRow({"Ring", "LL"}, 80), split}};
        const std::vector<SizeSeries> series = seriesBySize(run, false);
        QVERIFY(series.size() == 2 && series[0].points.size() == 1 && series[1].variant == ", groups of 2");
        const Capture capture = captureOfRun(run, "run", Progress());
        const auto groupOf = [&](std::size_t rank) { return capture.ranks[rank].collectives.groups.at(0).name; };
        QVERIFY(groupOf(0) == groupOf(1) && groupOf(0) != groupOf(2));
        QCOMPARE(capture.ranks[2].collectives.calls.at(0).groupSize, 2);
    }

    void compareSaysWhatTheStepWouldGain()
    {
        const Scratch files;
        const Path job = writeJob(files, 2, [](SyntheticTrace& trace, int) {
            trace.annotation("ProfilerStep#1", 0, 830);
            trace.runtime("cudaDeviceSynchronize", 530, 292);
            trace.collective("allreduce", 520, 300, 1024);
        });
        const Path sweep = writeTuningLogs(files);
        const Json found = runCli({"compare", job, sweep, "--json"}).json()["candidates"][0]["what_if"];
        // The transfer of 300 µs takes 100 with NCCL's choice, and 50 with the winner.
        QVERIFY2(found["gain_ns"] == 200'000 && found["tuned_gain_ns"] == 250'000, found.dump().c_str());
        const Json plain = runCli({"compare", sweep / "a.log", job, "--json"}).json()["candidates"][0]["what_if"];
        QVERIFY(plain["gain_ns"] == 200'000 && plain.at("tuned_gain_ns").is_null());
        VERIFY_CONTAINS(runCli({"compare", job, sweep}).out,
                        "With the fastest algorithm and protocol at each size, the ");
    }
};

RINGFIRE_TEST(TuningTest);
#include "tuning_test.moc"
