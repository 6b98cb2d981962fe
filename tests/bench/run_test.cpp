#include "core/base/text.h"
#include "core/bench/numbers.h"
#include "core/bench/recorder.h"
#include "core/bench/runner.h"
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
        QCOMPARE(rowsOf(plan).size(), std::size_t{1});
        QCOMPARE(rowsOf(plan)[0].bytes, 33'553'920);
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
        run.rows = {mergeRows({first, second})};
        run.overhead = {{10, 64, 500, {100, 100, 200}, {101, 103, 204}}};
        QCOMPARE(run.rows[0].outOfPlace.nanos, 20.0);
        QCOMPARE(run.rows[0].outOfPlace.wrong, 2);
        QVERIFY(run.rows[0].outOfPlace.traced == (Spread{4, 8, 20, 20}));
        QCOMPARE(run.overhead[0].cost().percent, 2.0);
        QVERIFY(parseRun(writeRun(run), "run.json") == run);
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
