#include "core/base/text.h"
#include "tests/bench/bench_process.h"

#include <QStandardPaths>

using namespace ringfire;
using namespace ringfire::test;

#define REQUIRE_PROGRAM(name)                                                                                          \
    if (QStandardPaths::findExecutable(name).isEmpty())                                                                \
    QSKIP(name " is not installed")

/// Gloo under the real launchers, on hosts that share no folder. All of it is inside network namespaces.
class ClusterTest : public QObject {
    Q_OBJECT

    static constexpr int kSkipped = 77;

    /// A script in which $bench measures a little on CPUs, and `start RANK RANKS HOST FLAGS` starts one rank of it.
    struct Script {
        Scratch folder;
        int status = -1;
        std::string log;

        /// With no hosts, it runs beside Slurm.
        Script(int hosts, const std::string& text)
        {
            const std::string prelude = fmt::format(
                "cd {}; bench='{} --device cpu -n 2 -w 1'\n"
                "start() {{ on h$3 RANK=$1 WORLD_SIZE=$2 LOCAL_RANK=0 MASTER_ADDR=h1 MASTER_PORT=${{job:-1}} "
                "$bench ${{@:4}} -o run.json; }}\n",
                folder.path().string(), BenchProcess::program().toStdString());
            const QString script = QString::fromStdString(prelude + text);
            QProcess process;
            process.setProcessChannelMode(QProcess::MergedChannels);
            if (hosts > 0)
                process.start(sourcePath("tests/bench/with-hosts").c_str(),
                              {QString::number(hosts), folder.path().c_str(), script});
            else
                process.start(sourcePath("tests/support/with-cluster").c_str(), {"bash", "-c", script});
            status = process.waitForFinished(240'000) ? process.exitCode() : -1;
            log = process.readAll().toStdString();
        }

        /// Of the one host that has written it.
        [[nodiscard]] Run run(const std::string& name = "run.json") const
        {
            for (const char* host : {"", "h1/", "h2/"}) {
                if (exists(folder.path(host + name)))
                    return readRunFile(folder.path(host + name));
            }
            return {.ending = "no run was written: " + log};
        }
    };

    static std::string hostsOf(const Run& run)
    {
        std::vector<std::string> hosts;
        hosts.reserve(run.devices.size());
        for (const RunDevice& device : run.devices)
            hosts.push_back(device.host);
        return join(hosts, " ");
    }

private slots:
    void initTestCase()
    {
        BenchProcess probe("--probe");
        if (probe.finish() == 0 && contains(probe.out, "lacks Gloo"))
            QSKIP("This build lacks Gloo");
        if (const Script trial(1, "true"); trial.status == kSkipped)
            QSKIP(trial.log.c_str());
    }

    void twoAgentsOfTorchrunMeetWithNoSharedFolder()
    {
        REQUIRE_PROGRAM("torchrun");
        // That of Debian 12 fails unless it is told to redirect.
        const Script script(2, R"(
            line="torchrun --nnodes 2 --nproc_per_node 2 --rdzv_backend c10d --rdzv_endpoint h1:29400 -r 1 -t 1 --no_python"
            on h2 $line $bench -e 4K --split node -o run.json & other=$!
            on h1 $line $bench -e 4K --split node -o run.json && wait $other)");
        QVERIFY2(script.status == 0, script.log.c_str());
        QCOMPARE(faultsOf(script.run()), ""s);
        QCOMPARE(groupsOf(script.run().rows.at(0)), "0+1 2+3"s);
        VERIFY_CONTAINS(hostsOf(script.run()), "h2 h2");
    }

    void openMpiSpansHosts()
    {
        REQUIRE_PROGRAM("mpirun.openmpi");
        const Script script(3, R"(
            line="mpirun.openmpi --allow-run-as-root --bind-to none --mca plm_rsh_agent on"
            on h1 $line -H h1:2,h2:2 $bench -e 4K --split rail -o run.json &&
            on h3 $line -H h2,h1 $bench -e 4K --address h2 -o afar.json)");
        QVERIFY2(script.status == 0, script.log.c_str());
        QCOMPARE(faultsOf(script.run()), ""s);
        QCOMPARE(hostsOf(script.run()), "h1 h1 h2 h2"s);
        QCOMPARE(groupsOf(script.run().rows.at(0)), "0+2 1+3"s);
        QCOMPARE(hostsOf(script.run("afar.json")), "h2 h1"s);
    }

    void mpichSpansHostsFromOneThatTakesNoPart()
    {
        REQUIRE_PROGRAM("mpiexec.hydra");
        const Script script(3, R"(
            on h3 mpiexec.hydra -launcher rsh -launcher-exec $(command -v on) -hosts h2,h1 -ppn 2 -n 4 $bench -e 4K -o run.json &&
            on h1 mpiexec.hydra -n 3 $bench -e 4K -o local.json)");
        QVERIFY2(script.status == 0, script.log.c_str());
        QCOMPARE(faultsOf(script.run()), ""s);
        QCOMPARE(hostsOf(script.run()), "h2 h2 h1 h1"s);
        QCOMPARE(hostsOf(script.run("local.json")), "h1 h1 h1"s);
    }

    void slurmNamesItsNodesAndKeepsItsStepsApart()
    {
        const Script script(0, R"(
            srun -N 3 $bench -e 2K --split pairs -o run.json &&
            srun -N 2 --ntasks-per-node 2 $bench -e 2K -o whole.json &&
            srun -n 1 $bench -e 2K -o lone.json && {
            srun -w n1,n2 -n 2 $bench -e 2K -o first.json & other=$!
            srun -w n3,n4 -n 2 $bench -e 2K -o second.json && wait $other; })");
        if (script.status == kSkipped)
            QSKIP(script.log.c_str());
        QVERIFY2(script.status == 0 && !contains(script.log, "The ranks meet in"), script.log.c_str());
        QCOMPARE(faultsOf(script.run()), ""s);
        QCOMPARE(groupsOf(script.run().rows.at(0)), "1+2 0+1 0+2"s);
        VERIFY_CONTAINS(script.log, "n2 + n3");
        QCOMPARE(hostsOf(script.run("whole.json")), "n1 n1 n2 n2"s);
        QCOMPARE(script.run("lone.json").ranks(), 2);
        QCOMPARE(hostsOf(script.run("first.json")) + ' ' + hostsOf(script.run("second.json")), "n1 n2 n3 n4"s);
    }

    void aSlowLinkShowsAmongThePairs()
    {
        // Each way, a quarter of a MiB takes a second. That is a floor, which no load on the machine can lower.
        const Script script(4, R"(
            slow-link 2 4 2mbit
            for i in 1 2 3; do start $i 4 $((i + 1)) --split pairs -b 256K -e 256K & done
            start 0 4 1 --split pairs -b 256K -e 256K)");
        QVERIFY2(script.status == 0, script.log.c_str());
        const Run run = script.run();
        QCOMPARE(faultsOf(run), ""s);
        QCOMPARE(run.rows.at(0).groups.size(), std::size_t{6});
        const GroupResult slowest = std::ranges::max(run.rows[0].groups, {}, &GroupResult::nanos);
        QVERIFY2(slowest.ranks == std::vector({1, 3}) && slowest.nanos > 0.8e9, script.log.c_str());
        const std::string_view table = textAfter(script.log, "round  group\n");
        QVERIFY2(table.substr(0, table.find('\n')).ends_with("h2 + h4"), script.log.c_str());
    }

    void aBrokenLinkFailsItsPairAlone()
    {
        const Script script(4, R"(
            break-link 2 3
            for i in 1 2 3; do start $i 4 $((i + 1)) --split pairs -e 2K & done
            start 0 4 1 --split pairs -e 2K)");
        QVERIFY2(script.status == 1, script.log.c_str());
        const Run run = script.run();
        VERIFY_CONTAINS(run.ending,
                        fmt::format("1 group failed on {} + {}: rank ", run.devices[1].host, run.devices[2].host));
        QCOMPARE(run.rows.size(), std::size_t{2});
        for (const RunRow& row : run.rows) {
            QCOMPARE(row.groups.size(), std::size_t{6});
            for (const GroupResult& group : row.groups)
                QVERIFY(group.ranks == std::vector({1, 2}) ? !group.nanos && !group.failure.empty() : group.nanos > 0);
        }
        QVERIFY(!contains(script.log, "0 OK"));
    }

    void rankZeroListensAtItsAddressAndTurnsAwayAnotherJob()
    {
        const Script script(2, R"(
            start 0 2 1 -e 2K --address h1:2950 & first=$!
            until on h1 ss -Hltn | grep 2950; do sleep 0.1; done
            bench="timeout 6 $bench" job=2 start 1 2 2 -e 2K --address h1:2950 && exit 1
            start 1 2 2 -e 2K --address h1:2950 && wait $first)");
        QVERIFY2(script.status == 0, script.log.c_str());
        VERIFY_CONTAINS(script.log, " 10.77.0.1:2950 ");
        VERIFY_CONTAINS(script.log, "belongs to another job");
        QCOMPARE(faultsOf(script.run()), ""s);
    }

    void aHostThatKnowsItselfByLoopbackIsStillReached()
    {
        const Script script(2, R"(
            echo 127.0.1.1 h1 >h1/hosts
            start 1 2 2 -e 2K &
            unshare --mount bash -c "mount --bind h1/hosts /etc/hosts; bench='$bench'; $(declare -f start); start 0 2 1 -e 2K")");
        QVERIFY2(script.status == 0, script.log.c_str());
        QCOMPARE(faultsOf(script.run()), ""s);
    }
};

RINGFIRE_TEST(ClusterTest);
#include "cluster_test.moc"
