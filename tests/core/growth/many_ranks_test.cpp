#include "core/analysis/collectives/wait_caused.h"
#include "core/analysis/job/rank_totals.h"
#include "core/base/spread.h"
#include "tests/support/synthetic_trace.h"

#include <numeric>
#include <random>

using namespace ringfire;
using namespace ringfire::test;

/// What is held or worked out for each rank at the cost of that rank alone. The traces are synthetic.
class ManyRanksTest : public QObject {
    Q_OBJECT

    static std::string domainsOf(const Totals& totals)
    {
        std::string text = std::to_string(totals.total);
        for (const DomainTotal& domain : totals.domains)
            text += fmt::format(" {}={}", domain.name, domain.weight);
        return text;
    }

private slots:
    void aGroupKeepsItsRanksInOrder_data()
    {
        QTest::addColumn<std::vector<int>>("members");
        QTest::newRow("one rank") << std::vector{5};
        QTest::newRow("an even stride") << std::vector{3, 7, 11, 15};
        QTest::newRow("a stride that breaks and resumes") << std::vector{0, 2, 4, 5, 7};
        QTest::newRow("falling") << std::vector{9, 6, 3};
        QTest::newRow("a rank twice") << std::vector{4, 4, 5};
        QTest::newRow("the widest stride") << std::vector{0, INT32_MAX, 1};
    }

    void aGroupKeepsItsRanksInOrder()
    {
        QFETCH(const std::vector<int>, members);
        GroupRanks ranks;
        for (const int member : members)
            ranks.append(member);
        QCOMPARE(ranks.size(), members.size());
        QCOMPARE(ranks.lowest(), std::ranges::min(members));
        for (std::size_t place = 0; place < members.size(); ++place)
            QCOMPARE(ranks[place], members[place]);
        for (int rank = -1; rank < 20; ++rank) {
            const std::size_t place = std::ranges::find(members, rank) - members.begin();
            QVERIFY(ranks.placeOf(rank) == (place < members.size() ? std::optional(place) : std::nullopt));
        }
    }

    void theWorldHoldsEveryRank()
    {
        const GroupRanks world = GroupRanks::ofWorld(16'000);
        QVERIFY(world.size() == 16'000 && world[15'999] == 15'999 && world.placeOf(77) == 77U);
        QVERIFY(!world.placeOf(16'000) && !GroupRanks().placeOf(0));
    }

    void theTimeHeldByALateCallAgreesWithVisitingEachOther()
    {
        QVERIFY(holds(300, [](unsigned seed) {
            std::mt19937 random(seed);
            std::vector<WaitCaused::Call> calls(2 + random() % 12);
            for (WaitCaused::Call& call : calls)
                call = {static_cast<Nanos>(random() % 20), static_cast<Nanos>(random() % 15)};
            const WaitCaused held(calls);
            for (const WaitCaused::Call& late : calls) {
                std::vector<Nanos> times;
                for (const WaitCaused::Call& other : calls) {
                    if (&other != &late)
                        times.push_back(std::clamp<Nanos>(other.wait - late.wait, 0, other.held));
                }
                RC_ASSERT(held.sum(late.wait) == std::reduce(times.begin(), times.end()));
                RC_ASSERT(held.median(late.wait) == medianOf(times));
            }
        }));
    }

    void eachRanksTotalsAreThoseOfThatRankAlone()
    {
        const Scratch files;
        const auto capture = load(writeJob(files, 3, [](SyntheticTrace& trace, int rank) {
            trace.annotation("ProfilerStep#1", 0, 2000);
            trace.op(fmt::format("own op {}", rank), 1, 50);
            trace.kernel(fmt::format("own kernel {}", rank), 5, 10, 100 + rank);
            trace.collective("allreduce", 500, 300 - rank, 256);
            trace.kernel("gemm", 2500, 2600, 10);
        }));
        for (const Metric metric : {Metric::GpuTime, Metric::CpuTime, Metric::GpuIdle, Metric::ExposedComm}) {
            const Scene scene = sceneOf(capture, "pytorch", metric);
            const std::vector<Totals> totals = totalsByRank(scene, Progress());
            for (std::size_t rank = 0; rank < totals.size(); ++rank) {
                const Weights weights = scene.weightsFor({.rank = rank}, Progress());
                QCOMPARE(domainsOf(totals[rank]), domainsOf(sumTotals(scene.capture().tree, weights, *scene.verdicts)));
            }
        }
    }
};

RINGFIRE_TEST(ManyRanksTest);
#include "many_ranks_test.moc"
