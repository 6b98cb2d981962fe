#include "core/base/text.h"
#include "core/bench/numbers.h"
#include "core/bench/record/ending.h"
#include "core/bench/record/row_tally.h"
#include "core/model/run_file.h"
#include "tests/support/support.h"

using namespace ringfire;
using namespace ringfire::bench;
using namespace ringfire::test;

/// Conventions, the files of plans and runs, and how an ending is explained.
class RunTest : public QObject {
    Q_OBJECT

    static RankFate fate(RankEnding::How how, Nanos when, std::uint64_t progress, const std::string& message)
    {
        return {RankEnding::parse(RankEnding{how, when, {progress, 0}, message}.write()), {}};
    }

private slots:
    void sizesAndBandwidthsAreThoseOfNcclTests()
    {
        Plan plan{DeviceKind::Cpu, 80, {{CollectiveKind::AllGather, 32 << 20}, {CollectiveKind::AllGather, 8}}};
        QCOMPARE(rowsOf(plan, plan.items, 80).size(), std::size_t{1});
        QCOMPARE(rowsOf(plan, plan.items, 80)[0].bytes, 33'553'920);
        const RunRow row{CollectiveKind::AllReduce, DataType::Float, 1000};
        QCOMPARE(*row.busBandwidth(100, 8), 17.5);
        QVERIFY(!RunRow{CollectiveKind::Barrier}.busBandwidth(100, 8));
        QCOMPARE(parseSize("1.5M"), 1'572'864);
        QCOMPARE(parseSize(sizeText(3072)), 3072);
        for (const char* bad : {"", "M", "-1", "1X", "1e30", "nan", "1,5K"})
            QVERIFY2(!parseSize(bad), bad);
    }

    void shortFloatsHaveTheirRealBits()
    {
        for (const auto& [type, value, bits] : {std::tuple(DataType::Half, 2048, 0x6800),
                                                {DataType::Half, 3, 0x4200},
                                                {DataType::Half, 0, 0},
                                                {DataType::BFloat16, 255, 0x437F}}) {
            std::uint16_t stored = 1;
            storeNumber(type, value, reinterpret_cast<std::byte*>(&stored));
            QCOMPARE(stored, bits);
        }
    }

    void ranksAreMergedAndTheRunReadsBack()
    {
        RunRow first{CollectiveKind::Gather,
                     DataType::Half,
                     64,
                     16,
                     true,
                     2,
                     1,
                     {10, 0, {}, 1, 0, {{0, 0, 5, {0, -1}, {4, -1}}}}};
        RunRow second = first;
        second.outOfPlace = {30, 2, {}, 0, 0, {{1, 0, 5, {0, 8}, {8, 28}}}};
        Run run{
            {DeviceKind::Cuda, 2, {{CollectiveKind::Gather, 64}}}, "2026-01-01T00:00:00Z", "nccl", 1, {{0, "host"}}};
        RowTally tally({CollectiveKind::Gather}, 2, Average::Mean);
        tally.addRound({{0, 1}}, 0, {{0, first}, {1, second}});
        run.rows = {tally.row()};
        QVERIFY(run.rows[0].outOfPlace.rankNanos == std::vector<std::optional<double>>({10, 30}));
        run.overhead = {{10, 64, 500, {100, 100, 200}, {101, 103, 204}}};
        QCOMPARE(run.rows[0].outOfPlace.nanos, 20.0);
        QCOMPARE(run.rows[0].outOfPlace.wrong, 2);
        QVERIFY(run.rows[0].outOfPlace.traced == (Spread{4, 8, 20, 20}));
        QCOMPARE(run.overhead[0].cost().percent, 2.0);
        QVERIFY(parseRun(writeRun(run), "run.json") == run);
    }

    void aRowOfAThousandRanksStaysSmallAndKeepsItsSlowest()
    {
        std::map<int, RunRow> shares;
        Round all(1);
        for (int rank = 0; rank < 1024; ++rank) {
            const CollectiveRecords records{rank, 0, 5, std::vector<Nanos>(200, 1'000'000),
                                            std::vector<Nanos>(200, 2'000'000)};
            shares[rank].outOfPlace = {rank == 700 ? 9e6 : 1e6 + rank / 3.0, 0, {}, 0, 0, {records}};
            shares[rank].inPlace = shares[rank].outOfPlace;
            all[0].push_back(rank);
        }
        RowTally tally({}, 1024, Average::Most);
        tally.addRound(all, 0, shares);
        QCOMPARE(tally.row().outOfPlace.nanos, 9e6);
        QCOMPARE(tally.row().outOfPlace.records.back().rank, 700);
        QVERIFY(writeRun({.plan = {.ranks = 1024}, .rows = {tally.row()}}).size() < 100'000);
    }

    void everyPairMeetsOnceAndNoHostIsInTwoAtATime()
    {
        for (int count = 2; count <= 9; ++count) {
            std::vector<int> hosts(static_cast<std::size_t>(2 * count));
            std::ranges::generate(hosts, [&, rank = 0]() mutable { return rank++ % count; });
            const std::vector<Round> rounds = roundsOf({.split = Split::Pairs}, hosts);
            QCOMPARE(std::ssize(rounds), count - 1 + count % 2);
            std::multiset<std::pair<int, int>> met;
            for (const Round& round : rounds) {
                std::set<int> busy;
                for (const std::vector<int>& group : round) {
                    QVERIFY(group == std::vector({group[0], group[1], group[0] + count, group[1] + count}));
                    QVERIFY(busy.insert(group[0]).second && busy.insert(group[1]).second);
                    QCOMPARE(met.count(*met.emplace(group[0], group[1])), std::size_t{1});
                }
            }
            QCOMPARE(std::ssize(met), count * (count - 1) / 2);
        }
    }

    void formulasAreThoseOfNcclTests()
    {
        for (const auto& [formula, colour] :
             {std::pair("AND 0x7", 5), {"&0b11", 1}, {"or 2", 15}, {"MOD 4", 1}, {"/ 010", 1}})
            QCOMPARE(colourOf(formula, 13), colour);
        for (const char* bad : {"", "MOD 0", "DIV", "XOR 1", "rails"})
            VERIFY_CONTAINS(errorOf([&] { colourOf(bad, 1); }), "must be node, rail");
    }

    void hostsOfUnequalSizeGetRowsOfTheirOwn()
    {
        const Plan plan{.ranks = 5, .items = {{CollectiveKind::AllGather, 960}}, .split = Split::Pairs};
        std::string found;
        for (const Stage& stage : stagesOf(plan, {0, 0, 1, 1, 2}))
            found += fmt::format("row {} round {} of {}; ", stage.firstRow, stage.round, *stage.rows->at(0).groupSize);
        QCOMPARE(found, "row 0 round 0 of 4; row 1 round 1 of 3; row 1 round 2 of 3; "s);
    }

    void onlyARunThatAnEarlierReaderWouldMisreadHasANewFormat()
    {
        Run run{{DeviceKind::Cpu, 4, {{CollectiveKind::AllReduce, 8}}}};
        VERIFY_CONTAINS(writeRun(run), "\"ringfire_run\":1");
        run.plan.split = Split::Pairs;
        run.rows = {{.tuning = {"Ring", "LL"},
                     .groupSize = 2,
                     .groups = {{{0, 3}, 1, 5, 6, 0}, {{1, 2}, 1, {}, {}, {}, "no"}}}};
        run.rows[0].outOfPlace.rankNanos = {5, {}, {}, 5};
        run.refused = {{.tuning = {"PAT"}, .reason = "no"}};
        VERIFY_CONTAINS(writeRun(run), "\"ringfire_run\":2");
        QVERIFY(parseRun(writeRun(run), "run.json") == run);
        run.rows[0].groups[0].ranks[1] = 4;
        VERIFY_CONTAINS(errorOf([&] { parseRun(writeRun(run), "run.json"); }), "a rank that the run lacks");
    }

    void aBadPlanIsRefusedWithItsPlace()
    {
        const auto errorIn = [](const std::string& rest) {
            return errorOf([&] { parsePlan("{\"ringfire_plan\": " + rest, "p.json"); });
        };
        VERIFY_CONTAINS(errorIn("2}"), "p.json: format 2 is newer");
        VERIFY_CONTAINS(errorIn("1,\n]"), "line 2");
        VERIFY_CONTAINS(errorIn(R"(1, "iters": 3})"), "unknown key");
        VERIFY_CONTAINS(errorIn(R"(1, "items": [{"kind": "gather", "bytes": -4}]})"),
                        "items[0].bytes: must be a whole");
        VERIFY_CONTAINS(errorIn(R"(1, "items": [{"kind": "gossip", "bytes": 4}]})"), "kind must be one of");
        const std::string grouped = R"(1, "ranks": 4, "items": [{"kind": "gather", "bytes": 4, "grouping": "tp"}])";
        VERIFY_CONTAINS(errorIn(grouped + "}"), "no grouping is named");
        VERIFY_CONTAINS(errorIn(grouped + R"(, "groupings": [{"name": "tp", "groups": [[0, 1], [1, 2]]}]})"),
                        "rank 1 twice");
    }

    void theCauseComesBeforeItsVictims()
    {
        using enum RankEnding::How;
        QCOMPARE(diagnose({fate(Failed, 9, 5, "a peer went"), fate(Failed, 3, 5, "no memory")}).second,
                 "rank 1 failed: no memory"s);
        QCOMPARE(diagnose({fate(Stuck, 1, 5, "stuck in b"), fate(Followed, 2, 4, "a")}).second,
                 "rank 0 was stuck in b. Furthest behind: rank 1, in a"s);
        QCOMPARE(diagnose({fate(Failed, 1, 5, "a peer went"), {{}, "exited with status 3"}}).second,
                 "rank 1 exited with status 3. Then rank 0 failed: a peer went"s);
    }
};

RINGFIRE_TEST(RunTest);
#include "run_test.moc"
