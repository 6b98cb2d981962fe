#include "core/base/placement.h"
#include "core/base/text.h"
#include "core/bench/meet/socket_rendezvous.h"
#include "core/bench/record/roll_call.h"
#include "tests/support/support.h"

#include <thread>

using namespace ringfire;
using namespace ringfire::bench;
using namespace ringfire::test;

/// What the launchers' variables mean, and how ranks meet and are compared.
class LaunchTest : public QObject {
    Q_OBJECT

    /// "rank/ranks local/localRanks job@host", "none", or the refusal.
    static std::string placeBy(const std::string& settings)
    {
        std::map<std::string, std::string> variables;
        for (const std::string_view setting : split(settings, ' '))
            variables.emplace(setting.substr(0, setting.find('=')), textAfter(setting, "="));
        try {
            const auto place = findPlacement(
                [&](const char* name) { return variables.contains(name) ? variables[name].c_str() : nullptr; });
            return place ? fmt::format("{}/{} {}/{} {}@{}", place->rank, place->ranks, place->localRank,
                                       place->localRanks, place->job, place->firstHost)
                         : "none";
        } catch (const Error& error) {
            return error.what();
        }
    }

    static Hello helloFrom(const std::string& name, const std::string& slurmName, const std::string& machine,
                           const std::map<std::string, std::string>& settings = {})
    {
        const Run run{.devices = {{0, name}}, .settings = settings};
        return Hello::parse(Hello{run, "plan", {name, slurmName, "", machine, machine}}.write());
    }

private slots:
    void eachLauncherIsUnderstoodInsideTheNext()
    {
        const std::string slurm = "SLURM_PROCID=4 SLURM_STEP_NUM_TASKS=5 SLURM_LOCALID=0 SLURM_NODEID=2 SLURM_JOB_ID=7 "
                                  "SLURM_STEP_ID=1 SLURM_STEP_TASKS_PER_NODE=2(x2),1 SLURM_STEP_NODELIST=g[08-09],h1 ";
        const std::string mpi = "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=8 OMPI_COMM_WORLD_LOCAL_RANK=1 "
                                "PMIX_NAMESPACE=9 OMPI_MCA_orte_hnp_uri=8.0;tcp://10.0.0.1,10.1.0.1:399 ";
        QCOMPARE(placeBy("SLURM_PROCID=0 SLURM_LOCALID=0 RANK=3"), "none"s);
        QCOMPARE(placeBy(slurm + "PMI_RANK=4 PMI_SIZE=5"), "4/5 0/1 7.1@g08"s);
        QCOMPARE(placeBy(slurm + "RANK=4 WORLD_SIZE=5 LOCAL_RANK=0"), "4/5 0/1 7.1@g08"s);
        QCOMPARE(placeBy(slurm + mpi), "1/8 1/2 9@10.0.0.1,10.1.0.1"s);
        QCOMPARE(placeBy("OMPI_COMM_WORLD_RANK=0 OMPI_COMM_WORLD_SIZE=2 OMPI_COMM_WORLD_LOCAL_RANK=0 "
                         "PMIX_NAMESPACE=prterun-gpu-7-95@1"),
                 "0/2 0/1 prterun-gpu-7-95@1@gpu-7"s);
        QCOMPARE(placeBy(slurm + "PMI_RANK=2 PMI_SIZE=3 MPI_LOCALRANKID=0 MPI_LOCALNRANKS=2"), "2/3 0/2 @"s);
        QCOMPARE(placeBy(slurm + "RANK=1 WORLD_SIZE=2 LOCAL_RANK=1 TORCHELASTIC_RUN_ID=x MASTER_PORT=5 MASTER_ADDR=a"),
                 "1/2 1/2 x5@a"s);

        VERIFY_CONTAINS(placeBy(mpi + "RANK=0 WORLD_SIZE=1 LOCAL_RANK=0"), "two launchers disagree");
        VERIFY_CONTAINS(placeBy(mpi + "RANK=0 WORLD_SIZE=1 LOCAL_RANK=0 TORCHELASTIC_RUN_ID=x"),
                        "two launchers disagree");
        VERIFY_CONTAINS(placeBy("RANK=0 WORLD_SIZE=2"), "RANK, without LOCAL_RANK, is set");
        VERIFY_CONTAINS(placeBy("PALS_RANKID=0"), "PALS_RANKID is set by a launcher");
        VERIFY_CONTAINS(placeBy(slurm + "FLUX_TASK_RANK=1"), "FLUX_TASK_RANK is set");
        VERIFY_CONTAINS(placeBy("SLURM_PROCID=0 SLURM_STEP_NUM_TASKS=1 SLURM_LOCALID=0 PMI_RANK=0 PMI_SIZE=2"),
                        "PMI_SIZE is set");
        VERIFY_CONTAINS(placeBy("RANK=2 WORLD_SIZE=2 LOCAL_RANK=0"), "is only 2");
    }

    void slurmListsAreRead()
    {
        QCOMPARE(firstNodeOf("r[1-2]n[007,009],x"), "r1n007"s);
        for (const char* bad : {"", "a[1", "a;b", "-x", "$(id)"})
            QCOMPARE(firstNodeOf(bad), ""s);
        QCOMPARE(tasksOnNode("8(x3),4", 2), 8);
        QCOMPARE(tasksOnNode("8(x3),4", 3), 4);
        QVERIFY(!tasksOnNode("8(x3),4", 4));
    }

    void framesSurviveAnyCutAndGarbageIsRefused()
    {
        const Fields fields{"put", "", "1:a,\0b"s};
        FrameReader reader;
        std::vector<Fields> read;
        for (const char byte : frameOf(fields) + frameOf(fields)) {
            reader.append({&byte, 1});
            if (const auto frame = reader.next(100))
                read.push_back(*frame);
        }
        QVERIFY(read == std::vector({fields, fields}));
        for (const char* bad : {"GET / HTTP/1.1", "101:", "0:,", "3:9:a,", "1:ab", "00000000000"}) {
            FrameReader other;
            other.append(bad);
            VERIFY_CONTAINS(errorOf([&] { other.next(100); }), "a message between ranks");
        }
    }

    void theHubAdmitsEachRankOfItsJobOnce()
    {
        const Address address = Address::ofLocalName("ringfire-test-" + randomName());
        std::vector<Socket> listeners;
        listeners.push_back(listenAt(address));
        SocketHub hub({"ours", 2}, std::move(listeners));
        const std::jthread serving([&](const std::stop_token& stop) {
            while (!stop.stop_requested())
                hub.receive();
        });
        std::string fault;
        std::string garbage = "GET / HTTP/1.1\r\n";
        QVERIFY(sendSome(connectTo(address)->number(), garbage));
        QVERIFY(!joinHubAt(address, {"theirs", 2}, 1, fault));
        VERIFY_CONTAINS(fault, "another job");
        const auto second = joinHubAt(address, {"ours", 2}, 1, fault);
        QVERIFY2(second, fault.c_str());
        QVERIFY(!joinHubAt(address, {"ours", 2}, 1, fault));
        VERIFY_CONTAINS(fault, "a rank 1 already");
        const auto first = joinHubAt(address, {"ours", 2}, 0, fault);
        first->put("key", "value");
        QVERIFY(QTest::qWaitFor([&] { return second->peek("key") == "value"; }, 30'000));
        QVERIFY(QTest::qWaitFor([&] { return !connectTo(address); }, 30'000));
    }

    void hostsGoByTheirNodesUnlessTwoMachinesClaimOne()
    {
        Run run{{.ranks = 3}};
        RollCall call(run);
        call.add(0, helloFrom("a", "n1", "first"));
        call.add(1, helloFrom("b", "n1", "second"));
        call.add(2, helloFrom("b", "n1", "third"));
        const Start start = call.settle();
        QVERIFY(start.hosts == std::vector({0, 1, 2}) && !start.isLoopback);
        QCOMPARE(run.devices[0].host + run.devices[1].host + run.devices[2].host, "abb#2"s);
    }

    void settingsThatDifferAreNotedOrRefused()
    {
        const auto settle = [](const std::string& name) {
            Run run{{DeviceKind::Cuda, 2}};
            RollCall call(run);
            call.add(0, helloFrom("a", "", "a", {{name, "x"}, {"CUDA_VISIBLE_DEVICES", "0"}}));
            call.add(1, helloFrom("b", "", "b"));
            call.settle();
            return join(run.notes, " ");
        };
        QCOMPARE(settle("FI_PROVIDER"), "FI_PROVIDER is \"x\" on rank 0 (a), but not set on rank 1 (b)."s);
        VERIFY_CONTAINS(errorOf([&] { settle("NCCL_ALGO"); }), "NCCL would hang");
    }
};

RINGFIRE_TEST(LaunchTest);
#include "launch_test.moc"
