#include "core/model/run_file.h"
#include "core/runs/comparison.h"
#include "core/runs/replay.h"
#include "tests/support/synthetic_trace.h"

#include <random>

using namespace ringfire;
using namespace ringfire::test;

/// Plans and comparisons of recordings with many sizes or runs. All of them are synthetic.
class ManySizesTest : public QObject {
    Q_OBJECT

    static constexpr int kRanks = 8;

    /// 5 µs and 100 GB/s.
    static Timing timingOf(Bytes bytes) { return {5000 + static_cast<double>(bytes) / 100}; }

    static Recording jobOf(CollectiveKind kind, const std::set<Bytes>& sizes)
    {
        RecordedRun run{.format = "trace", .kind = kind, .ranks = kRanks};
        for (const Bytes bytes : sizes)
            run.rows.push_back({.bytes = bytes, .dtype = "float", .time = timingOf(bytes), .calls = 1});
        return {"job", {run}, TracedSteps()};
    }

    static std::set<Bytes> randomSizes(std::mt19937& random, std::size_t count, Bytes least, Bytes most)
    {
        std::set<Bytes> sizes;
        while (sizes.size() < count)
            sizes.insert(std::uniform_int_distribution<Bytes>(least / 4, most / 4)(random) * 4);
        return sizes;
    }

    /// With the sizes rounded as a benchmark rounds them.
    static Recording replayOf(const Plan& plan)
    {
        RecordedRun run{.kind = plan.items[0].kind, .ranks = kRanks};
        for (const PlanItem& item : plan.items) {
            const auto bytes =
                static_cast<Bytes>(item.countFor(kRanks)) * 4 * (hasChunkPerRank(item.kind) ? kRanks : 1);
            run.rows.push_back({.bytes = bytes, .dtype = "float", .time = timingOf(bytes)});
        }
        return {"run", {run}};
    }

    static RecordedRun runOf(const std::vector<std::pair<Bytes, double>>& rows, int ranks = 2)
    {
        RecordedRun run{.kind = CollectiveKind::AllReduce, .ranks = ranks};
        for (const auto& [bytes, nanos] : rows)
            run.rows.push_back({.bytes = bytes, .time = Timing{nanos}});
        return run;
    }

    static Comparison compared(Recording base, Recording candidate)
    {
        return compareRecordings(std::make_shared<const Recording>(std::move(base)),
                                 std::make_shared<const Recording>(std::move(candidate)), {}, Progress());
    }

    /// For each row of the baseline, by size. An interpolated one has a tilde.
    static std::string candidateTimes(const RecordedRun& base, std::vector<RecordedRun> candidate)
    {
        const Comparison comparison = compared({"base", {base}}, {"candidate", std::move(candidate)});
        std::string times;
        for (const ComparedRow& row : comparison.rows) {
            if (row.row != row.base.row)
                continue;
            times += row.candidate.interpolated ? "~" : "";
            times += row.candidate.time ? fmt::format("{:.0f} ", row.candidate.time->nanos) : "none ";
        }
        return times;
    }

private slots:
    void aJobWithFewSizesKeepsThemAll()
    {
        std::mt19937 random(1);
        const std::set<Bytes> sizes = randomSizes(random, 100, 100'000, 110'000);
        const Recording job = jobOf(CollectiveKind::AllToAll, sizes);
        const Plan plan = plansFor(job)[0];
        QVERIFY(std::ranges::equal(plan.items, sizes, {}, &PlanItem::bytes));
        QCOMPARE(noteOnBuckets(job, plan), ""s);
    }

    void aBenchmarkKeepsItsManySizes()
    {
        std::mt19937 random(1);
        Recording sweep = jobOf(CollectiveKind::AllReduce, randomSizes(random, 500, 100'000, 110'000));
        for (RecordedRow& row : sweep.runs[0].rows)
            row.calls = 0;
        QCOMPARE(plansFor(sweep)[0].items.size(), std::size_t{500});
    }

    void bucketsEndAtSizesOfTheJobAndSpareOtherCollectives()
    {
        std::set<Bytes> sizes{400, 1'000'000};
        for (Bytes bytes = 10'000; bytes <= 12'500; bytes += 20)
            sizes.insert(bytes);
        Recording job = jobOf(CollectiveKind::AllToAll, sizes);
        job.runs.push_back(jobOf(CollectiveKind::AllReduce, {1000, 1004, 1008}).runs[0]);
        const Plan plan = plansFor(job)[0];
        std::map<CollectiveKind, std::vector<Bytes>> planned;
        for (const PlanItem& item : plan.items)
            planned[item.kind].push_back(item.bytes);
        QCOMPARE(planned[CollectiveKind::AllToAll],
                 (std::vector<Bytes>{400, 10'000, 11'000, 12'100, 12'500, 1'000'000}));
        QCOMPARE(planned[CollectiveKind::AllReduce], (std::vector<Bytes>{1000, 1004, 1008}));
        VERIFY_CONTAINS(noteOnBuckets(job, plan), "The job has 131 sizes");
        QVERIFY(parsePlan(writePlan(plan), "plan.json") == plan);
    }

    void aReplayOfBucketsHasATimeForEveryRow()
    {
        QVERIFY(holds(30, [](unsigned seed) {
            std::mt19937 random(seed);
            const CollectiveKind kind = seed % 2 ? CollectiveKind::AllToAll : CollectiveKind::AllReduce;
            const Recording job = jobOf(kind, randomSizes(random, 600, 4, Bytes{4096} << (random() % 20)));
            const Plan plan = plansFor(job)[0];
            RC_ASSERT(plan.items.size() < 200U);
            const Comparison comparison = compared(job, replayOf(plan));
            RC_ASSERT(comparison.rows.size() == 600U);
            for (const ComparedRow& row : comparison.rows)
                RC_ASSERT(row.ratio && std::abs(*row.ratio - 1) < 0.001);
        }));
    }

    void planSaysThatItMadeBuckets()
    {
        const Scratch files;
        const Path job = writeJob(files, 2, [](SyntheticTrace& trace, int) {
            for (int i = 0; i < 150; ++i)
                trace.collective("all_to_allv", 100 * i, 20, 10'000 + i);
        });
        const std::string said = runCli({"plan", job, "-o", files.path("plan.json")}).out;
        VERIFY_CONTAINS(said, "2 collectives on 2 ranks");
        VERIFY_CONTAINS(said, "The job has 150 sizes, so near ones share a bucket");
    }

    void repeatsPairInTurnAndThenWithTheFirst()
    {
        const RecordedRun base = runOf({{1024, 1}, {1024, 1}, {1024, 1}, {1024, 1}});
        QCOMPARE(candidateTimes(base, {runOf({{1024, 10}, {1024, 20}}), runOf({{1024, 30}})}), "10 20 30 10 "s);
    }

    void theNearestSizeOnTheSameRanksWins()
    {
        const std::vector runs{runOf({{1024, 10}}, 4), runOf({{1020, 20}, {1026, 30}}), runOf({{1022, 40}})};
        QCOMPARE(candidateTimes(runOf({{1024, 1}}), runs), "30 "s);
    }

    void bothEndsOfAnInterpolationAreOfOneRun()
    {
        const std::vector runs{runOf({{1000, 10}, {5000, 50}}), runOf({{2000, 200}, {3000, 300}}), runOf({{9000, 7}})};
        const RecordedRun base = runOf({{500, 1}, {1500, 1}, {2500, 1}, {4000, 1}, {7000, 1}});
        QCOMPARE(candidateTimes(base, runs), "none ~15 ~250 ~40 none "s);
    }
};

RINGFIRE_TEST(ManySizesTest);
#include "many_sizes_test.moc"
