#include "core/bench/watch.h"
#include "tests/support/support.h"

#include <thread>

using namespace ringfire;
using namespace ringfire::bench;
using namespace ringfire::test;

/// The ring and the watchdog, with a clock that the test turns.
class TracerTest : public QObject {
    Q_OBJECT

    static inline std::atomic<Nanos> now = 0;
    static Nanos fakeClock() { return now; }

    static Measurement measured(const Tracer& tracer, ClockPair before = {}, ClockPair after = {1000, 1000})
    {
        Measurement measurement;
        tracer.addTo(measurement, 0, before, after);
        return measurement;
    }

private slots:
    void init() { now = 0; }

    void neighboursShareAStamp()
    {
        std::vector<std::uint64_t> words(8);
        Tracer tracer({StampRing(words)}, 2, 2, 0);
        for (std::uint64_t sequence = 0; const std::uint64_t time : {10, 14, 20, 30, 33, 40})
            StampRing(words).write(sequence++, time);
        tracer.poll(0);
        QVERIFY(tracer.waitingFor().empty());
        QVERIFY(measured(tracer).records[0].starts == (std::vector<Nanos>{10, 14, 30, 33}));
        QVERIFY(measured(tracer).records[0].ends == (std::vector<Nanos>{14, 20, 33, 40}));
    }

    void aLappedReaderCountsWhatItLost()
    {
        std::vector<std::uint64_t> words(4);
        Tracer tracer({StampRing(words)}, 5, 1, 0);
        for (std::uint64_t sequence = 0; sequence < 6; ++sequence)
            StampRing(words).write(sequence, sequence * 10);
        tracer.poll(0);
        QCOMPARE(measured(tracer).lost, 2);
        QVERIFY(measured(tracer).records[0].starts == (std::vector<Nanos>{-1, -1, 20, 30, 40}));
    }

    void theTagAndTheTimeMayWrap()
    {
        std::vector<std::uint64_t> words(2);
        const StampRing ring(words);
        ring.write(2 * (kLapTags - 1), 7);
        QVERIFY(ring.read(2 * kLapTags).state == StampRing::Reading::State::Pending);
        ring.write(2 * kLapTags, 7);
        QVERIFY(ring.read(2 * (kLapTags - 1)).state == StampRing::Reading::State::Lost);

        ring.write(0, kStampTimeMask - 1);
        ring.write(1, kStampTimeMask + 4);
        Tracer tracer({ring}, 1, 1, 0);
        tracer.poll(0);
        const CollectiveRecords records =
            measured(tracer, {kStampTimeMask - 3, 0}, {kStampTimeMask + 97, 100}).records[0];
        QCOMPARE(records.starts[0], 2);
        QCOMPARE(records.ends[0], 7);
    }

    void aStampThatRanLateIsClampedAndCounted()
    {
        std::vector<std::uint64_t> words(4);
        for (std::uint64_t sequence = 0; const std::uint64_t time : {10, 30, 25})
            StampRing(words).write(sequence++, time);
        Tracer tracer({StampRing(words)}, 2, 1, 0);
        tracer.poll(0);
        QCOMPARE(measured(tracer).clamped, 1);
        QCOMPARE(measured(tracer).records[0].ends[1], 30);
    }

    void oneStuckCollectiveIsReportedWhileAnotherKeepsCompleting()
    {
        std::vector<std::uint64_t> busy(64);
        std::vector<std::uint64_t> stuck(64);
        Watch watch(100, fakeClock);
        watch.beginTracing("all_reduce of 1 MiB", {StampRing(busy), StampRing(stuck)}, 2, 20);
        for (std::uint64_t sequence = 0; sequence < 5; ++sequence)
            StampRing(stuck).write(sequence, 1);
        std::uint64_t sequence = 0;
        for (; now <= 100; now += 10) {
            StampRing(busy).write(sequence++, 1);
            QVERIFY(!watch.poll());
        }
        StampRing(busy).write(sequence, 1);
        QCOMPARE(watch.poll().value_or(""),
                 "stuck for 110 ns in all_reduce of 1 MiB: replay 1, collective 1, communicator 1"s);
    }

    void aSlowBatchOfHealthyCollectivesIsNotStuck()
    {
        std::vector<std::uint64_t> words(64);
        std::vector<std::uint64_t> early(64);
        Watch watch(100, fakeClock);
        watch.beginTracing("it", {StampRing(words), StampRing(early)}, 9, 2);
        for (std::uint64_t sequence = 0; sequence < 10; ++sequence)
            StampRing(early).write(sequence, 1);
        for (std::uint64_t sequence = 0; sequence < 10; ++sequence, now += 90) {
            StampRing(words).write(sequence, 1);
            QVERIFY(!watch.poll());
        }
        now += 90;
        VERIFY_CONTAINS(watch.poll().value_or(""), "replay 1, which has not started");
    }

    void workWithoutStampsHasItsAllowance()
    {
        Watch watch(100, fakeClock);
        watch.begin("the untraced pass", 50);
        now = 150;
        QVERIFY(!watch.poll());
        now = 151;
        VERIFY_CONTAINS(watch.poll().value_or(""), "the untraced pass");
    }

    void aRacingWriterNeverGivesAWrongTime()
    {
        constexpr int kStamps = 50'000;
        std::vector<std::uint64_t> words(64);
        Watch watch(100, fakeClock);
        watch.beginTracing("it", {StampRing(words)}, kStamps - 1, 1);
        std::jthread reader([&](const std::stop_token& stop) {
            while (!stop.stop_requested())
                watch.poll();
        });
        for (std::uint64_t sequence = 0; sequence < kStamps; ++sequence)
            StampRing(words).write(sequence, 3 * sequence);
        const Measurement result = measured(watch.endTracing());
        const CollectiveRecords& records = result.records[0];
        QCOMPARE(std::ranges::count(records.starts, CollectiveRecords::kLost), result.lost);
        QVERIFY(result.lost <= kStamps - 64);
        for (std::size_t i = 0; i < records.starts.size(); ++i)
            QVERIFY(records.starts[i] == CollectiveRecords::kLost || std::cmp_equal(records.ends[i], 3 * i + 3));
    }
};

RINGFIRE_TEST(TracerTest);
#include "tracer_test.moc"
