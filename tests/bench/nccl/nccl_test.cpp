#include "core/base/text.h"
#include "core/bench/meet/socket_rendezvous.h"
#include "core/bench/nccl/kernels.h"
#include "core/bench/nccl/nccl_backend.h"
#include "core/bench/rank.h"
#include "core/bench/record/recorder.h"
#include "tests/bench/bench_process.h"
#include "tests/bench/nccl/stand_in.h"

using namespace ringfire;
using namespace ringfire::bench;
using namespace ringfire::test;

/// The NCCL backend's own code, on the stand-in.
class NcclTest : public QObject {
    Q_OBJECT

    static Plan planOf(int ranks, std::vector<CollectiveKind> kinds = {CollectiveKind::AllReduce})
    {
        return {DeviceKind::Cuda, ranks, Sweep{std::move(kinds), {DataType::Float}, 200, 20'000, 100}.items(), 3, 1, 2};
    }

    static std::vector<CollectiveKind> allKinds()
    {
        std::vector<CollectiveKind> kinds(kCollectiveNames.size());
        std::ranges::transform(kCollectiveNames, kinds.begin(), [](auto name) { return *collectiveNamed(name); });
        return kinds;
    }

    static Run runOn(const Plan& plan, const stand_in::Switches& switches = {}, int version = 22809)
    {
        stand_in::resetWorld(switches);
        SocketHub hub({"", *plan.ranks}, {});
        Recorder recorder(plan, hub, {{}, [](const std::string&) {}});
        Probe found{DeviceKind::Cuda, "nccl"};
        for (int gpu = 0; gpu < 8; ++gpu)
            found.gpus.push_back({"Stand-in", fmt::format("0000:{:02x}:00.0", gpu), Bytes{2} << 30});
        std::vector<std::jthread> ranks;
        ranks.reserve(static_cast<std::size_t>(*plan.ranks));
        for (int rank = 0; rank < *plan.ranks; ++rank) {
            ranks.emplace_back([&, rank, own = hub.admit(rank)] {
                RankWork(plan, {rank, *plan.ranks, rank, *plan.ranks}, found, *own, [&](const Membership& membership) {
                    return std::make_unique<NcclBackend>(membership, stand_in::api(version));
                }).live();
            });
        }
        return recorder.record([](auto&) { return std::string(); });
    }

    /// What the stand-in objects to when a rank does `misdeed` during a capture.
    static std::string offenceOf(const std::function<void(cudaStream_t, ncclComm_t, float*)>& misdeed)
    {
        stand_in::resetWorld();
        std::jthread([&] {
            cudaSetDevice(0);
            const auto stream = makeHandle<CudaStream>("", cudaStreamCreateWithFlags, cudaStreamNonBlocking);
            const auto memory = makeHandle<GpuMemory>("", [](void** out) { return cudaMalloc(out, 64); });
            auto* data = static_cast<float*>(memory.get());
            ncclUniqueId id{};
            ncclComm_t comm = nullptr;
            stand_in::api().getUniqueId(&id);
            stand_in::api().commInitRankConfig(&comm, 1, id, 0, nullptr);
            stand_in::api().allReduce(data, data, 1, ncclFloat, ncclSum, comm, stream.get());
            cudaStreamQuery(stream.get());
            cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeThreadLocal);
            misdeed(stream.get(), comm, data);
            cudaGraph_t graph = nullptr;
            cudaStreamEndCapture(stream.get(), &graph);
            CudaGraph(graph).reset();
            stand_in::api().commDestroy(comm);
        }).join();
        return stand_in::world().offences();
    }

private slots:
    void cleanup()
    {
        if (QTest::currentTestFunction() == "theStandInIsStrict"s)
            return;
        QCOMPARE(stand_in::world().offences(), ""s);
        QCOMPARE(stand_in::world().liveObjects.load(), 0);
    }

    void everyKindIsRightEagerlyAndInAGraph()
    {
        for (const int ranks : {1, 3}) {
            const Run run = runOn(planOf(ranks, allKinds()));
            QCOMPARE(faultsOf(run), ""s);
            QCOMPARE(std::ranges::count(run.rows, true, &RunRow::captured), 19);
            QCOMPARE(run.devices.back().busId, fmt::format("0000:{:02x}:00.0", ranks - 1));
            // For each graph row and placement: a check, a traced and an untraced graph, each after a first launch.
            QCOMPARE(stand_in::world().graphLaunches.load(), ranks * 37 * (2 + 3 + 3));
            QCOMPARE(stand_in::world().aborts.load(), 0);
        }
    }

    void communicatorsOverlapOrTakeTurns()
    {
        Plan plan = planOf(2, {CollectiveKind::ReduceScatter, CollectiveKind::AllToAll});
        plan.concurrent = 3;
        QCOMPARE(faultsOf(runOn(plan)), ""s);
        QCOMPARE(stand_in::world().offences(), ""s);
        plan.stampsInLine = true;
        const Run old = runOn(plan, {}, 22105);
        QCOMPARE(faultsOf(old), ""s);
        VERIFY_CONTAINS(old.notes.back(), "took turns");
    }

    void callsThatAreInProgressAreWaitedFor()
    {
        QCOMPARE(faultsOf(runOn(planOf(2, {CollectiveKind::AllGather, CollectiveKind::Gather}), {.nonBlocking = true})),
                 ""s);
    }

    void aWrongElementIsCounted()
    {
        const Run run = runOn(planOf(2), {.corruptFrom = 0});
        QVERIFY(run.outcome == Outcome::Wrong);
        QCOMPARE(run.rows.at(0).outOfPlace.wrong, 1);
    }

    void aHangInsideAReplayIsNamedAndAborted()
    {
        // An eager placement takes 16 collectives. The graph's warm-up, checks, first launch and barrier take 7.
        Plan plan = planOf(2);
        plan.timeoutSeconds = 2;
        const Run run = runOn(plan, {.hangFrom = 2 * 16 + 7 + 4});
        QCOMPARE(run.rows.size(), std::size_t{1});
        VERIFY_CONTAINS(run.ending, "in all_reduce of 200 B (float), graph: replay 1, collective 1, communicator 0");
        QCOMPARE(stand_in::world().aborts.load(), 2);
    }

    void failuresNameTheirRank()
    {
        VERIFY_CONTAINS(runOn(planOf(3), {.failFrom = 42}).ending, ", GPU 2 at 0000:02:00.0) failed: NCCL's");
        QCOMPARE(stand_in::world().offences(), ""s);
        VERIFY_CONTAINS(runOn(planOf(2), {.freeBytes = 1000}).ending, "does not fit");
    }

    void everyReductionAndRootIsRight()
    {
        Plan plan = planOf(3);
        using enum Reduction;
        plan.items =
            Sweep{allKinds(), {DataType::Int8, DataType::BFloat16}, 200, 200, 2, 0, {Prod, Max, Min, Avg}, {2}}.items();
        plan.replays = 0;
        QCOMPARE(faultsOf(runOn(plan)), ""s);
        plan.items = Sweep{.first = 200, .last = 200, .reductions = {Avg}}.items();
        QVERIFY(runOn(plan, {.corruptFrom = 0}).outcome == Outcome::Wrong);
    }

    void buffersFromNcclAreRegisteredAndReleased()
    {
        Plan plan = planOf(2);
        plan.concurrent = 2;
        plan.allocator = Allocator::Nccl;
        for (const Registration registration : {Registration::Local, Registration::Symmetric}) {
            plan.registration = registration;
            QCOMPARE(faultsOf(runOn(plan)), ""s);
            QVERIFY(stand_in::world().ncclBuffers == 4 && stand_in::world().registrations == 4);
            cleanup();
        }
    }

    void defaultsFollowTheVersionOfNccl()
    {
        const auto resolveOn = [](Plan plan, int version) {
            plan.replays.reset();
            return resolve(plan, {.device = DeviceKind::Cuda, .devices = {"GPU"}, .ncclVersion = version});
        };
        Plan plan = planOf(1);
        QVERIFY(resolveOn(plan, 21805).allocator == Allocator::Cuda
                && resolveOn(plan, 21903).allocator == Allocator::Nccl);
        QCOMPARE(resolveOn(plan, 22809).rowSeconds, 1.0);
        plan.algorithms = {"Tree"};
        VERIFY_CONTAINS(errorOf([&] { resolveOn(plan, 22304); }), "needs NCCL 2.24");
    }

    void aggregatedCallsGoOutAsOne()
    {
        Plan plan = planOf(2, {CollectiveKind::AllReduce, CollectiveKind::AllToAll});
        plan.aggregation = 3;
        QCOMPARE(faultsOf(runOn(plan, {.nonBlocking = true})), ""s);
    }

    void rowsKeepToTheirTimeAndToTheMemory()
    {
        Plan plan = planOf(2);
        plan.rowSeconds = 1e-9;
        plan.items.push_back({CollectiveKind::AllReduce, Bytes{1} << 30});
        const Run run = runOn(plan);
        QCOMPARE(faultsOf(run), ""s);
        QCOMPARE(std::ranges::count(run.rows, 1, &RunRow::replays), 4);
        VERIFY_CONTAINS(join(run.notes, " "), "room for no more than 448 MiB: 1 size");
    }

    void aRefusedAlgorithmIsRecordedAndTheSweepGoesOn()
    {
        Plan plan = planOf(2, {CollectiveKind::AllGather, CollectiveKind::AllReduce, CollectiveKind::AllToAll});
        plan.algorithms = {"Tree", "Ring"};
        plan.protocols = {"LL"};
        const Run run = runOn(plan);
        QCOMPARE(faultsOf(run), ""s);
        QVERIFY(run.rows.size() == 12 + 3 * 4 && run.refused.size() == 4);
        QVERIFY(run.refused[0].kind == CollectiveKind::AllGather && run.refused[0].tuning == Tuning({"Tree", "LL"}));
        QCOMPARE(
            join({stand_in::world().tunings.begin(), stand_in::world().tunings.end()}, ","),
            " ,allgather:Ring allgather:LL,allgather:Tree allgather:LL,allreduce:Ring allreduce:LL,allreduce:Tree allreduce:LL"s);
    }

    void aPairThatHangsIsAbortedAndTheOthersGoOn()
    {
        Plan plan = planOf(4);
        plan.split = Split::Pairs;
        plan.timeoutSeconds = 8;
        const Run run = runOn(plan, {.brokenLink = {1, 2}});
        VERIFY_CONTAINS(run.ending, "1 group failed on ranks 1, 2 of ");
        QCOMPARE(run.rows.size(), std::size_t{4});
        for (const RunRow& row : run.rows) {
            QCOMPARE(groupsOf(row), "0+3 1+2 0+1 2+3 0+2 1+3"s);
            VERIFY_CONTAINS(row.groups[1].failure, "was stuck for");
            QCOMPARE(std::ranges::count(row.groups, 0, &GroupResult::wrong), 5);
        }
        QCOMPARE(stand_in::world().aborts.load(), 2);
    }

    void theStandInIsStrict()
    {
        const NcclApi nccl = stand_in::api();
        VERIFY_CONTAINS(offenceOf([](cudaStream_t stream, auto, auto) { cudaStreamQuery(stream); }), "synchronising");
        VERIFY_CONTAINS(offenceOf([](auto...) {
                            void* memory = nullptr;
                            cudaMalloc(&memory, 1);
                        }),
                        "allocating");
        VERIFY_CONTAINS(offenceOf([](cudaStream_t stream, auto, float* data) {
                            const auto side =
                                makeHandle<CudaStream>("", cudaStreamCreateWithFlags, cudaStreamNonBlocking);
                            const auto event = makeHandle<CudaEvent>("", cudaEventCreateWithFlags, 0);
                            cudaEventRecord(event.get(), stream);
                            cudaStreamWaitEvent(side.get(), event.get(), 0);
                            cudaMemsetAsync(data, 0, 4, side.get());
                            cudaGraph_t graph = nullptr;
                            cudaStreamEndCapture(stream, &graph);
                        }),
                        "unjoined fork");
        VERIFY_CONTAINS(offenceOf([&](cudaStream_t stream, auto, float* data) {
                            nccl.groupStart();
                            launchStamp(stream, {nullptr, reinterpret_cast<std::uint32_t*>(data), 0, 1});
                            nccl.groupEnd();
                        }),
                        "stamping inside a group");
        VERIFY_CONTAINS(offenceOf([&](cudaStream_t stream, ncclComm_t comm, float* data) {
                            nccl.allReduce(data, data, 1, ncclFloat, ncclSum, comm, stream);
                            nccl.commFinalize(comm);
                        }),
                        "before its graphs");
        VERIFY_CONTAINS(offenceOf([&](cudaStream_t stream, ncclComm_t comm, float* data) {
                            nccl.allReduce(data, data, 2, ncclFloat, ncclSum, comm, stream);
                        }),
                        "first used during capture");
    }
};

RINGFIRE_TEST(NcclTest);
#include "nccl_test.moc"
