#include "core/analysis/job/job_analysis.h"
#include "tests/support/synthetic_dumps.h"
#include "tests/support/synthetic_snapshot.h"

using namespace ringfire;
using namespace ringfire::test;

class TruncationTest : public QObject {
    Q_OBJECT

    static std::string contentOf(const Path& path) { return readWholeFile(path, {"bytes", SIZE_MAX}); }

    static Bytes peakOf(const Capture& capture) { return std::ranges::max(capture.ranks[0].memory.devices[0].live); }

private slots:
    void aSnapshotCutAnywhereGivesALowerBound()
    {
        for (const char* name : {"quirks/protocol5-new-keys.pickle", "gpu/leak-oom-snapshot/rank0.pickle.gz"}) {
            const std::string whole = contentOf(dataPath(name));
            const Bytes truePeak = peakOf(*loadText(whole));
            Bytes lastPeak = 0;
            for (std::size_t length = 2; length < whole.size(); length += 1 + whole.size() / 150) {
                std::shared_ptr<const Capture> capture;
                const std::string refusal = errorOf([&] { capture = loadText(whole.substr(0, length)); });
                if (!capture) {
                    VERIFY_CONTAINS(refusal, fmt::format("byte {}: the pickle is truncated", length));
                    QVERIFY(length < whole.size() * 9 / 10);
                    continue;
                }
                QCOMPARE(problemsOf(*capture), "truncated:1");
                lastPeak = peakOf(*capture);
                QVERIFY(lastPeak <= truePeak);
            }
            QCOMPARE(lastPeak, truePeak);
        }
    }

    void blocksOfTheLostPartAreNotTakenForOld()
    {
        SyntheticSnapshot snapshot;
        snapshot.alloc(0, 50, "a").free(0, 50).alloc(100, 8, "b").alloc(108, 2, "last_frame");
        snapshot.segment(100, 10).block(8, "active_allocated", "b").block(2, "active_allocated", "c");
        const std::string whole = snapshot.pickle();
        const auto capture = loadText(whole.substr(0, whole.find("last_frame")));
        QCOMPARE(peakOf(*capture), 50 * kMiB);
        QVERIFY(capture->ranks[0].memory.devices[0].reserved.empty());
        VERIFY_CONTAINS(capture->problems[0].message(), "the true peak may be higher");
        const Scratch folder;
        const Path path = folder.write("cut.pickle", whole.substr(0, whole.find("last_frame")));
        VERIFY_CONTAINS(runCli({"advise", path}).out, "Running out of memory, leaks: a snapshot is truncated");
    }

    void aCutDumpGivesItsCallsAndBlamesNobodyFalsely()
    {
        for (const char* form : {"pickle", "json"}) {
            const Scratch folder;
            std::vector<Path> dumps;
            for (const auto& entry : std::filesystem::directory_iterator(dataPath("flight/skipped-live") / form))
                dumps.push_back(folder.write(entry.path().stem().string(), contentOf(entry.path())));
            std::ranges::sort(dumps);
            const std::size_t allCalls = load(dumps[2])->ranks[0].collectives.calls.size();
            const std::string whole = readText(dumps[2]);
            folder.write(dumps[2].filename().string(), whole.substr(0, whole.size() * 2 / 3));

            const JobAnalysis job = analyseJob(load(folder.path()), Progress());
            QCOMPARE(problemsOf(*job.capture), "truncated:1");
            const std::size_t savedCalls = job.capture->ranks[2].collectives.calls.size();
            QVERIFY(savedCalls > 0 && savedCalls < allCalls);
            QCOMPARE(causesOf(job), "never-joined [1] #13");
            QVERIFY(job.matching.faults.empty());
            QCOMPARE(std::ranges::count(job.findings, "Rank 2 left no complete dump here.", &Finding::headline), 1);
            VERIFY_CONTAINS(analyseJob(load(dumps[2]), Progress()).flight->allClear(), "No dump is complete");
        }
    }
};

RINGFIRE_TEST(TruncationTest);
#include "truncation_test.moc"
