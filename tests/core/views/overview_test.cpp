#include "core/analysis/job/collective_means.h"
#include "core/analysis/overview/contents.h"
#include "core/analysis/overview/job_overview.h"
#include "core/analysis/overview/mesh_grid.h"
#include "core/report/tables/collective_tables.h"
#include "tests/support/synthetic_trace.h"

#include <numeric>

using namespace ringfire;
using namespace ringfire::test;

class OverviewTest : public QObject {
    Q_OBJECT

    static JobOverview overviewOfCapture(const std::shared_ptr<const Capture>& capture, const Filter& filter = {})
    {
        return overviewOf(std::make_shared<const JobAnalysis>(analyseJob(capture, Progress())), filter, Progress());
    }

    /// Three steps of 1,000 µs. In each the GPU computes for 300 µs and 100 µs more for each rank, and then
    /// communicates for 200 µs. A kernel also runs before the first step.
    static std::shared_ptr<const Capture> steadyJob(const Scratch& files)
    {
        return load(writeJob(files, 2, [](SyntheticTrace& trace, int rank) {
            trace.kernel("warm_up", 100, 110, 700);
            for (int step = 1; step <= 3; ++step) {
                const int start = 1000 * step;
                trace.annotation(fmt::format("ProfilerStep#{}", step), start, 1000);
                trace.kernel("gemm", start + 10, start + 20, 300 + 100 * rank);
                trace.collective("allreduce", start + 600, 200, 1024);
            }
        }));
    }

private slots:
    void figuresAreOfOneStepOfOneRank()
    {
        const Scratch files;
        const auto capture = steadyJob(files);
        const JobOverview overview = overviewOfCapture(capture);
        QVERIFY(overview.headline.starts_with("A step takes 1.00 ms."));
        QCOMPARE(overview.basis(), "mean of 3 steps and 2 ranks"s);
        QVERIFY(overview.parts.of({}) == StepParts({350'000, 200'000, 0, 450'000}));
        QVERIFY(overview.parts.of(1) == StepParts({400'000, 200'000, 0, 400'000}));
        QCOMPARE(totalsInPeriod(sceneOf(capture), *overview.period, Progress()).total, Weight{550'000});

        const JobOverview one = overviewOfCapture(capture, {.rank = 0, .step = 2});
        QCOMPARE(one.headline, "Step 2 takes 1.00 ms on rank 0."s);
        QVERIFY(one.parts.of(0) == StepParts({300'000, 200'000, 0, 500'000}));
        QCOMPARE(one.basis(), ""s);
    }

    void theTimeBetweenCyclesOfTheProfilerIsLeftOut()
    {
        const Scratch files;
        const auto capture = load(writeJob(files, 2, [](SyntheticTrace& trace, int) {
            for (const int step : {1, 2, 5, 9}) {
                const int start = 1000 * step;
                trace.annotation(fmt::format("ProfilerStep#{}", step), start, 1000);
                trace.kernel("gemm", start + 10, start + 20, 300);
                trace.collective("allreduce", start + 600, 200, 1024);
            }
            trace.kernel("between", 3500, 3510, 700);
        }));
        const JobOverview overview = overviewOfCapture(capture);
        QCOMPARE(overview.period->stretches.size(), std::size_t{3});
        QVERIFY(overview.parts.of({}) == StepParts({300'000, 200'000, 0, 500'000}));
        for (const auto& [metric, time] : {std::pair(Metric::GpuTime, Weight{500'000}),
                                           {Metric::CpuTime, 1'000'000},
                                           {Metric::ExposedComm, 200'000}})
            QCOMPARE(totalsInPeriod(sceneOf(capture, "pytorch", metric), *overview.period, Progress()).total, time);
    }

    void aRankThatRecordedOtherStepsIsUnknownAndNotIdle()
    {
        const Scratch files;
        const auto capture = load(writeJob(files, 3, [](SyntheticTrace& trace, int rank) {
            const int step = rank == 2 ? 9 : 1;
            trace.annotation(fmt::format("ProfilerStep#{}", step), 1000 * step, 1000);
            trace.kernel("gemm", 1000 * step + 10, 1000 * step + 20, 600);
        }));
        const JobOverview overview = overviewOfCapture(capture);
        QVERIFY(!overview.parts.of(2) && overview.parts.of({}) == StepParts({600'000, 0, 0, 400'000}));
        QCOMPARE(overview.basis(), "mean of 2 ranks"s);
        QCOMPARE(totalsInPeriod(sceneOf(capture), *overview.period, Progress()).total, Weight{600'000});
    }

    void thePartsOfRealJobsAreAsLongAsAStep()
    {
        for (const Path& path : {dataPath("gpu/ddp-hook"), dataPath("gpu/fsdp2"), dataPath("gpu/compiled"),
                                 sourcePath("resources/example/straggler")}) {
            const JobOverview overview = overviewOfCapture(load(path));
            for (const std::optional<StepParts>& parts : overview.parts.ranks) {
                QVERIFY2(parts.has_value(), path.c_str());
                QVERIFY(std::ranges::min(*parts) >= 0);
                QCOMPARE(std::accumulate(parts->begin(), parts->end(), Nanos{0}), overview.period->length);
            }
        }
    }

    void collectivesAgreeWhenTheGpuLagsBehind()
    {
        // The GPU is still at a collective from before the steps when the first of them is launched.
        SyntheticTrace trace(0, 2);
        trace.collective("allreduce", 100, 1500, 1024);
        trace.kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 200, 1700, 100, 20);
        for (const int step : {1, 2}) {
            trace.annotation(fmt::format("ProfilerStep#{}", step), 1000 * step, 1000);
            trace.collective("allreduce", 1000 * step + 850, 100, 1024);
        }
        std::vector captures{trace.load(), load(dataPath("gpu/fsdp2"))};
        if (!corpusPath("").empty()) {
            captures.push_back(load(corpusPath("public/kineto/ddp_mi300_rccl_stacks.json.gz")));
            captures.push_back(load(corpusPath("public/kineto/dlrm_8rank")));
        }
        for (const auto& capture : captures) {
            const JobOverview overview = overviewOfCapture(capture);
            const CollectiveListing listing(overview.job, {}, CountGrouping::Op, Progress());
            const double exposed = meansOf(*overview.job, listing.rows, {}, Progress()).all.exposed.number().value();
            QVERIFY(std::abs(exposed - static_cast<double>(overview.parts.of({}).value()[1])) < 100);
        }
    }

    void aFailureComesFirst()
    {
        const JobOverview oom = overviewOfCapture(load(dataPath("gpu/leak-oom-snapshot")));
        QCOMPARE(oom.headline, "The job ran out of memory."s);
        QCOMPARE(oom.findings->failures.at(1).finding.kind, "leak"s);
        const JobOverview hang = overviewOfCapture(load(dataPath("flight/skipped-live/pickle")));
        QCOMPARE(hang.headline, hang.job->flight->causes.at(0).headline);
        QVERIFY(!overviewOfCapture(load(dataPath("flight/healthy/pickle"))).headlineIsFailure);
    }

    void aRecordingWithoutStepsSaysSo()
    {
        SyntheticTrace trace;
        trace.kernel("gemm", 0, 100, 400);
        const JobOverview overview = overviewOfCapture(trace.load());
        QVERIFY(overview.headline.starts_with("The recording lasts 500 µs, and marks no steps."));
    }

    void manyRanksAreLaidOutAsTheirMesh()
    {
        Capture capture;
        for (int number = 0; number < 32; ++number) {
            Rank& rank = capture.ranks.emplace_back(Rank{number});
            ProcessGroup tensor{.description = "mesh_tp"};
            ProcessGroup data{.description = "mesh_dp"};
            for (int peer = 0; peer < 32; ++peer) {
                if (peer / 2 == number / 2)
                    tensor.ranks.append(peer);
                if (peer % 2 == number % 2)
                    data.ranks.append(peer);
            }
            rank.collectives.groups = {tensor, data};
        }
        const MeshGrid mesh = meshGridOf(capture);
        QCOMPARE(mesh.axes, "DP across, TP down"s);
        QVERIFY(mesh.columns == 16 && mesh.rows == 2 && mesh.places[7] == MeshGrid::Place({1, 3}));

        capture.ranks[7].collectives.groups.clear();
        const MeshGrid plain = meshGridOf(capture);
        QVERIFY(plain.axes.empty() && plain.places[9] == MeshGrid::Place({1, 1}));
    }

    void aCaptureSaysWhatItHoldsAndLacks()
    {
        const auto snapshots = load(dataPath("gpu/ddp-hook-snapshot"));
        QCOMPARE(describeContents(*snapshots), "2 ranks · 2 snapshots"s);
        QVERIFY(whatViewLacks(Tab::Memory, *snapshots).empty() && !whatViewLacks(Tab::Timeline, *snapshots).empty());
        QVERIFY(firstViewOf(*snapshots) == Tab::Overview && firstViewOf(*loadText("a;b 1\n")) == Tab::Flame);
        QCOMPARE(describeProblems(loadText("a;b 1\nnot a stack\nc 2\nd 3\n")->problems), "1 file has warnings"s);
    }
};

RINGFIRE_TEST(OverviewTest);
#include "overview_test.moc"
