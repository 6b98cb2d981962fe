#include "core/analysis/collectives/clocks.h"
#include "core/analysis/job/collective_table.h"
#include "core/analysis/job/rank_totals.h"
#include "core/analysis/timeline/longest_slice.h"
#include "core/analysis/timeline/slice_links.h"
#include "core/analysis/timeline/slice_search.h"
#include "core/base/text.h"
#include "core/base/time_range.h"
#include "core/model/run_file.h"
#include "core/runs/run_capture.h"
#include "tests/support/synthetic_trace.h"

#include <numeric>
#include <random>

using namespace ringfire;
using namespace ringfire::test;

class TimelineTest : public QObject {
    Q_OBJECT

    Progress m_progress;

    std::shared_ptr<const Timeline> timelineOf(const std::shared_ptr<const Capture>& capture, bool align = true)
    {
        return std::make_shared<const Timeline>(std::make_shared<const JobAnalysis>(analyseJob(capture, m_progress)),
                                                align, m_progress);
    }

    /// The first slice of this name, in the order of time.
    SliceId named(const std::shared_ptr<const Timeline>& timeline, const std::string& name)
    {
        return SliceSearch(timeline, name, m_progress).step({}, 0, true, m_progress).value().slice;
    }

    static Track randomTrack(unsigned seed, std::size_t count)
    {
        std::mt19937 random(seed);
        Track track;
        for (Nanos time = 1'700'000'000'000'000'000; track.starts.size() < count;) {
            time += static_cast<Nanos>(random() % 200 == 0 ? random() % 50'000 : random() % 40);
            track.starts.push_back(time);
            track.ends.push_back(time + static_cast<Nanos>(random() % 30 == 0 ? random() % 3000 : random() % 30));
            track.nodes.push_back(toId<NodeId>(track.nodes.size()));
        }
        return track;
    }

    /// Three ranks whose four all-reduces end together, but for a jitter of 1 µs and what their clocks are off.
    static Path skewedJob(const Scratch& files, const std::vector<int>& aheadBy,
                          const std::vector<std::string>& headers = {"", "", ""})
    {
        for (int rank = 0; rank < 3; ++rank) {
            SyntheticTrace trace(rank, 3);
            for (int call = 0; call < 4; ++call)
                trace.collective("allreduce", 10'000 + 1000 * call + 10 * rank + aheadBy[rank],
                                 100 - 10 * rank + (call + rank) % 2, 64);
            files.write(fmt::format("job/rank{}.json", rank), "{" + headers[rank] + trace.text().substr(1));
        }
        return files.path("job");
    }

private slots:
    void everySliceHasALaneOfItsOwn()
    {
        QVERIFY(holds(40, [&](unsigned seed, bool onGpu) {
            const Track track = randomTrack(seed, 300);
            const TrackIndex index(track, onGpu ? TrackIndex::Lanes::Packed : TrackIndex::Lanes::Nested, 0, m_progress);
            std::size_t rows = 0;
            for (std::size_t lane = 0; lane < index.laneCount(); ++lane) {
                Nanos free = 0;
                for (const std::uint32_t row : index.rowsOf(lane)) {
                    RC_ASSERT(track.starts[row] >= free);
                    RC_ASSERT(index.laneOf(row) == lane);
                    free = std::max(track.ends[row], track.starts[row] + 1);
                    ++rows;
                }
            }
            RC_ASSERT(rows == track.starts.size());
        }));
    }

    void aChainOfOverlapsTakesTwoLanesAndCalleesLieBelow()
    {
        Track chain{"", {0}, {2000}, {kRootNode}};
        for (Nanos start = 0; start < 1000; start += 10) {
            chain.starts.push_back(start);
            chain.ends.push_back(start + 12);
            chain.nodes.push_back(kRootNode);
        }
        const TrackIndex index(chain, TrackIndex::Lanes::Nested, 0, m_progress);
        QCOMPARE(index.laneCount(), 3U);
        QCOMPARE(index.rowsOf(0).size(), 1U);
    }

    void atAnyZoomCellsShowWhatIsThereAndNothingVanishes()
    {
        constexpr int kWidth = 200;
        const Track track = randomTrack(1, 6000);
        const TrackIndex index(track, TrackIndex::Lanes::Nested, 7, m_progress);
        QVERIFY(holds(150, [&](unsigned seed) {
            std::mt19937 random(seed);
            const Columns columns{track.starts[random() % 6000] - 500, 0.25,
                                  std::exp2(static_cast<double>(random() % 200) / 10 - 3)};
            const std::size_t lane = random() % 3; // the third is all in one
            std::vector<SliceCell> cells(kWidth);
            lane < 2 ? index.sampleLane(lane, columns, cells) : index.sampleFlat(columns, cells);
            for (int column = 0; column < kWidth; ++column) {
                if (const SliceCell cell = cells[column]; !cell.isEmpty()) {
                    RC_ASSERT(cell.track == 7U && cell.node == track.nodes[cell.row]);
                    RC_ASSERT(columns.columnOf(track.starts[cell.row]) < column + 3);
                    RC_ASSERT(columns.columnOf(track.ends[cell.row] + 1) > column - 2);
                }
            }
            for (const std::uint32_t row : index.rowsOf(lane % 2)) {
                const double middle = (columns.columnOf(track.starts[row]) + columns.columnOf(track.ends[row])) / 2;
                if (middle < 3 || middle > kWidth - 4)
                    continue;
                const auto near = std::span(cells).subspan(static_cast<std::size_t>(middle) - 2, 5);
                RC_ASSERT(!std::ranges::all_of(near, &SliceCell::isEmpty));
                if (lane < 2 && static_cast<double>(track.ends[row] - track.starts[row]) > 6 * columns.width)
                    RC_ASSERT(near[2].row == row);
            }
        }));
    }

    void ranksShareAnAxisByTheirBaseTimes()
    {
        const Scratch files;
        const auto timeline = timelineOf(load(skewedJob(files, {0, -5000, 0},
                                                        {"\"baseTimeNanoseconds\": 1790000000000000000,",
                                                         "\"baseTimeNanoseconds\":1790000000005000000,", ""})),
                                         false);
        QCOMPARE(timeline->shiftsAt(0)[1] - timeline->shiftsAt(0)[0], 5'000'000);
        QCOMPARE(timeline->offsets()[1], 0);
        QCOMPARE(timeline->undatedRanks(), std::vector<std::uint32_t>{2});
        QVERIFY(timeline->length() < 4'000'000);
    }

    void clocksThatDisagreeAreAlignedOnTheEndsOfCollectives()
    {
        const Scratch files;
        const auto capture = load(skewedJob(files, {0, 3000, 0}));
        const auto timeline = timelineOf(capture);
        QCOMPARE(timeline->offsets(), (std::vector<Nanos>{0, 3'000'000, 0}));
        VERIFY_CONTAINS(describeClockErrors(*capture, timeline->job()->matching.clocks),
                        "clock of rank 1 is off by 3.00 ms");
        const SliceLinks links = linksOf(*timeline, named(timeline, "ncclDev"), m_progress);
        QCOMPARE(links.peers.size(), 2U);
        for (const SliceId peer : links.peers)
            QVERIFY(std::abs(timeline->rangeOf(peer).end - timeline->rangeOf(links.slice).end) <= 1000);
        QCOMPARE(timelineOf(capture, false)->length() - timeline->length() > 2'990'000, true);
    }

    void theClockOfMostRanksIsTheRightOne()
    {
        const Scratch files;
        const std::string a = R"("host_name": "a",)";
        const std::string b = R"("host_name": "b",)";
        const auto offsets = timelineOf(load(skewedJob(files, {3000, 0, 0}, {a, b, b})))->offsets();
        QVERIFY(offsets[0] > 2'990'000 && offsets[1] == 0 && offsets[2] == 0);
    }

    void anAnnotationTakesTheLaneOfTheFramesThatEnterIt()
    {
        // A caller; __enter__ with two callees; the annotation, which begins in the last; and its own callee.
        Track track;
        track.starts = {0, 10, 11, 14, 15, 30};
        track.ends = {100, 20, 12, 18, 90, 40};
        track.nodes.resize(6);
        const TrackIndex index(track, TrackIndex::Lanes::Nested, 0, m_progress);
        std::vector<std::size_t> lanes(6);
        for (std::uint32_t row = 0; row < lanes.size(); ++row)
            lanes[row] = index.laneOf(row);
        QCOMPARE(lanes, (std::vector<std::size_t>{0, 2, 3, 3, 1, 2}));
    }

    void aPixelShowsItsLongestSlice()
    {
        Track track;
        track.starts = {0, 2, 60};
        track.ends = {1, 52, 61};
        track.nodes.resize(3);
        std::vector<SliceCell> cells(1);
        TrackIndex(track, TrackIndex::Lanes::Nested, 0, m_progress).sampleLane(0, {0, 0, 100}, cells);
        QCOMPARE(cells[0].row, 1U);
    }

    void workThatWasNeverTimedDoesNotStretchTheAxis()
    {
        QCOMPARE(timelineOf(load(dataPath("../fuzz/seeds/trace/zero-timestamp-old-categories.json")))->length(),
                 393'000);
    }

    void ranksOfOneHostKeepOneClock()
    {
        const Scratch files;
        const std::string a = R"("host_name": "a",)";
        const std::string b = R"("host_name": "b",)";
        QCOMPARE(timelineOf(load(skewedJob(files, {0, 3000, 0}, {a, a, a})))->offsets(), (std::vector<Nanos>{0, 0, 0}));
        const auto offsets = timelineOf(load(skewedJob(files, {0, -700, -700}, {a, b, b})))->offsets();
        QCOMPARE(offsets[1], offsets[2]);
        QVERIFY(std::abs(offsets[0] - 700'000) <= 1000);
    }

    void ranksThatShareAGpuAreLeftAlone()
    {
        QCOMPARE(timelineOf(load(dataPath("gpu/fsdp2")))->offsets(), std::vector<Nanos>(2));
    }

    void theEightRanksOfOneUnnamedHostAreLeftAlone()
    {
        REQUIRE_CORPUS();
        QCOMPARE(timelineOf(load(corpusPath("public/kineto/dlrm_8rank")))->offsets(), std::vector<Nanos>(8));
    }

    void rangesOfTimeAddUpToTheWhole()
    {
        const auto capture = load(dataPath("gpu/ddp-hook"));
        const auto timeline = timelineOf(capture);
        const auto within = [&](Nanos start, Nanos end) {
            Filter filter;
            filter.times = {{start, end}, timeline->shiftsAt(0)};
            return filter;
        };
        const Nanos cut = timeline->rangeOf(named(timeline, "nccl")).start + 1234;
        for (const Metric metric : {Metric::GpuTime, Metric::CpuTime, Metric::ExposedComm, Metric::GpuIdle}) {
            const Weights before = weigh(*capture, metric, within(0, cut), m_progress);
            Weights sum = weigh(*capture, metric, within(cut, timeline->length()), m_progress);
            QVERIFY(std::reduce(sum.begin(), sum.end()) > 0);
            std::ranges::transform(sum, before, sum.begin(), std::plus());
            QVERIFY(sum == weigh(*capture, metric, {}, m_progress));

            // Ranges weighed in one pass give what they give one by one.
            const TimeRange first = within(0, cut / 2).timesOn(1);
            const TimeRange second = within(cut, timeline->length()).timesOn(1);
            Weights apart(sum.size());
            for (Filter filter : {within(0, cut / 2), within(cut, timeline->length())}) {
                filter.rank = 1;
                weighRank(capture->ranks[1], metric, filter, m_progress, apart);
            }
            QVERIFY(apart == weigh(*capture, metric, {.rank = 1, .ranges = std::vector{first, second}}, m_progress));
        }
        const JobAnalysis& job = *timeline->job();
        QCOMPARE(breakdownsByRank(job, within(0, cut), m_progress)[1].whole.gpu.total()
                     + breakdownsByRank(job, within(cut, timeline->length()), m_progress)[1].whole.gpu.total(),
                 job.breakdowns[1].whole.gpu.total());
    }

    void aRangeCutsKernelsAndKeepsTheCollectivesThatRunInIt()
    {
        SyntheticTrace trace;
        trace.op("first", 0, 5);
        trace.kernel("gemm", 1, 10, 20);
        trace.collective("allreduce", 40, 30, 8);
        trace.collective("allgather", 100, 30, 8);
        const auto capture = trace.load();
        Filter filter;
        filter.times = {{25'000, 50'000}, timelineOf(capture)->shiftsAt(0)};
        VERIFY_CONTAINS(stacksOf(*capture, Metric::GpuTime, filter), "gemm 5000\n");
        QCOMPARE(callsOf(*capture, filter).size(), 1U);
        QCOMPARE(describeRange(filter.times->range), "25.0 µs from 25.00 µs"s);
        QCOMPARE(formatInstant(1'204'056'000, 50'000), "1.20405 s"s);
    }

    void aSliceLeadsToItsLaunchItsWorkAndItsNeighbours()
    {
        SyntheticTrace trace;
        trace.op("outer", 0, 50);
        trace.op("inner", 5, 10);
        trace.kernel("gemm", 6, 100, 20);
        trace.kernel("relu", 30, 110, 30);
        const auto timeline = timelineOf(trace.load());
        const SliceLinks outer = linksOf(*timeline, named(timeline, "outer"), m_progress);
        QCOMPARE(outer.self, 40'000);
        QCOMPARE(outer.launchedTime, 50'000);
        QVERIFY(outer.flows.size() == 2 && outer.flows[1].work == named(timeline, "relu"));
        const SliceLinks gemm = linksOf(*timeline, named(timeline, "gemm"), m_progress);
        QCOMPARE(timeline->rangeOf(gemm.flows.at(0).launch).start, 6000);
        QCOMPARE(describeSlice(*timeline, gemm).back().key, "Launch latency"s);
        QCOMPARE(describeSlice(*timeline, gemm).back().value, "94.0 µs"s);
        QVERIFY(callerOf(*timeline, gemm.slice, 2) == named(timeline, "inner"));
        QVERIFY(neighbourOf(*timeline, outer.slice, SliceStep::Child) == named(timeline, "inner"));
        QVERIFY(!neighbourOf(*timeline, outer.slice, SliceStep::Next));
        QCOMPARE(timeline->indexOf(gemm.slice).laneCount(), 2U);
    }

    void searchStepsThroughAllRanksInTheOrderOfTime()
    {
        const Scratch files;
        const auto timeline = timelineOf(load(skewedJob(files, {0, 0, 0})));
        const SliceSearch search(timeline, "NCCLDEV", m_progress);
        QCOMPARE(search.count(), 12U);
        std::optional<SliceId> at;
        for (std::size_t turn = 0; turn < 13; ++turn) {
            const SliceSearch::Hit hit = search.step(at, 0, true, m_progress).value();
            QCOMPARE(hit.number, turn % 12 + 1);
            QCOMPARE(hit.slice.rank, turn % 3);
            at = hit.slice;
        }
        QCOMPARE(search.step(at, 0, false, m_progress)->number, 12U);
        QVERIFY(!SliceSearch(timeline, "absent", m_progress).step({}, 0, true, m_progress));
    }

    void aBoxLeadsToItsOwnLongestSlice()
    {
        SyntheticTrace trace;
        for (const auto& [name, start, duration] :
             {std::tuple("a", 0, 100), {"f", 1, 10}, {"f", 20, 30}, {"f", 21, 5}, {"b", 200, 100}, {"f", 201, 90}})
            trace.op(name, start, duration);
        const Scene scene = sceneOf(trace.load());
        const auto startOf = [&](std::optional<SliceId> slice) {
            return scene.capture().ranks[0].threads[0].starts[slice.value().place.row];
        };
        const auto boxOf = [&](std::uint32_t row) {
            return scene.flame->follow(scene.capture().tree.stack(scene.capture().ranks[0].threads[0].nodes[row]));
        };
        QCOMPARE(startOf(longestSliceOf(scene, boxOf(1), m_progress)), 20'000);
        QCOMPARE(startOf(longestSliceOf(scene, boxOf(3), m_progress)), 21'000);
        QCOMPARE(startOf(longestSliceOf(scene, scene.flame->tree().frame(boxOf(1)), m_progress)), 201'000);
    }

    void aRunShowsEachTracedCollectiveOfEachReplay()
    {
        Run run = readRunFile(dataPath("runs/h100-two-ranks.json"));
        std::size_t stamped = 0;
        for (const RunRow& row : run.rows) {
            for (const Measurement& measurement : {row.outOfPlace, row.inPlace.value_or(Measurement())}) {
                for (const CollectiveRecords& records : measurement.records)
                    stamped += records.starts.size();
            }
        }
        run.rows[0].outOfPlace.records.at(0).starts.at(0) = CollectiveRecords::kLost;
        const auto capture = std::make_shared<const Capture>(captureOfRun(run, "run", m_progress));
        const auto timeline = timelineOf(capture);
        QCOMPARE(SliceSearch(timeline, "nccl:", m_progress).count(), stamped - 1);
        QCOMPARE(problemsOf(*capture), "bad-time:1"s);
        QCOMPARE(linksOf(*timeline, {0, {true, 0, 1}}, m_progress).peers.size(), 1U);
        QVERIFY(timeline->steps().size() > run.rows.size());
        QCOMPARE(weightOf(sceneOf(capture), "UNKNOWN"), 0);
        QVERIFY(!timeline->job()->pacingRank);
        QCOMPARE(std::ranges::count(timeline->job()->findings, "exposed", &Finding::kind), 0);
        run.rows.clear();
        VERIFY_CONTAINS(errorOf([&] { captureOfRun(run, "run", m_progress); }), "no traced collective");
    }
};

RINGFIRE_TEST(TimelineTest);
#include "timeline_test.moc"
