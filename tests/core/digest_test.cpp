#include "core/analysis/job/digesters.h"
#include "core/report/collective_report.h"
#include "core/report/summary.h"
#include "tests/support/synthetic_trace.h"

using namespace ringfire;
using namespace ringfire::test;

/// Reports from ranks that were digested as they loaded, against those from whole captures.
class DigestTest : public QObject {
    Q_OBJECT

    using Captures = std::vector<std::shared_ptr<const Capture>>;

    static Captures capturesAt(const Path& path, const FileDigester& digest = {})
    {
        Progress progress;
        return loadCaptures({path}, progress, {2}, digest).captures;
    }

    static std::size_t longestTrack(const Capture& capture)
    {
        std::size_t rows = 0;
        for (const Rank& rank : capture.ranks) {
            for (const Track& thread : rank.threads)
                rows = std::max(rows, thread.starts.size());
            for (const Track& stream : rank.streams)
                rows = std::max(rows, stream.starts.size());
        }
        return rows;
    }

    static std::string allFormsOf(JobAnalysis job)
    {
        const auto listing = std::make_shared<const CollectiveListing>(
            std::make_shared<const JobAnalysis>(std::move(job)), Filter(), CountGrouping::Step, Progress());
        const Report report = collectiveReport(listing, 100);
        return writeReport(report, Form::Text) + writeReport(report, Form::Json)
            + writeCsv(collectiveCallTable(listing));
    }

    /// Without a metric, the default. The whole capture is the first at `path`.
    static void compareSummaries(const Path& path, const std::shared_ptr<const Capture>& whole,
                                 std::optional<Metric> metric, const Filter& filter)
    {
        SummaryDigester digester(metric, {{}, filter.track, filter.step});
        SceneRequest request{whole, rulesOf("pytorch"), metric.value_or(metricsOf(*whole).front()), filter};
        const Scene expected = buildScene(request, Progress());
        request.capture = capturesAt(path, std::bind_front(&SummaryDigester::digest, &digester)).at(0);
        const Scene scene = buildScene(request, Progress());
        // The critical path needs every event.
        QCOMPARE(longestTrack(*request.capture) == 0, metric != Metric::CriticalTime);
        QVERIFY(metricsOf(*request.capture) == metricsOf(*whole));
        QVERIFY(*scene.weights == *expected.weights);
        for (const Form form : {Form::Text, Form::Json}) {
            QCOMPARE(writeReport(summaryReport(std::make_shared<const Scene>(scene)), form),
                     writeReport(summaryReport(std::make_shared<const Scene>(expected)), form));
        }
    }

    /// Every third rank spends longer in an operator of its own before each collective.
    static Path writeSlowJob(const Scratch& files, int ranks)
    {
        return writeJob(files, ranks, [](SyntheticTrace& trace, int rank) {
            for (int start = 0; start < 4000; start += 1000) {
                const int work = rank % 3 == 2 ? 500 : 100;
                trace.op(fmt::format("work{}", rank % 3 == 2 ? rank : 0), start, work);
                trace.collective("allreduce", start + work + 10, 700 - work, 8);
            }
        });
    }

    static void addJobs()
    {
        QTest::addColumn<QString>("path");
        for (const char* name : {"ddp-hook", "fsdp2", "nccl-graph"})
            QTest::newRow(name) << QString(dataPath("gpu/"s + name).c_str());
        for (const char* name : {"recorded/straggler/slow-rank", "public/kineto/dlrm_8rank", "recorded/cpu-memory"}) {
            if (!corpusPath("").empty())
                QTest::newRow(name) << QString(corpusPath(name).c_str());
        }
    }

private slots:
    void summariesAreTheSame_data() { addJobs(); }
    void summariesAreTheSame()
    {
        QFETCH(QString, path);
        const auto whole = capturesAt(path.toStdString()).at(0);
        compareSummaries(path.toStdString(), whole, {}, {});
        Filter narrow{whole->ranks.size() - 1, "main thread"};
        if (const auto steps = stepNumbers(*whole); !steps.empty())
            narrow.step = steps.back();
        for (const Metric metric : metricsOf(*whole)) {
            compareSummaries(path.toStdString(), whole, metric, {});
            compareSummaries(path.toStdString(), whole, metric, narrow);
        }
    }

    void collectivesAreTheSame_data() { addJobs(); }
    void collectivesAreTheSame()
    {
        QFETCH(QString, path);
        JobDigester digester(0);
        const auto digested = capturesAt(path.toStdString(), std::bind_front(&JobDigester::digest, &digester)).at(0);
        QCOMPARE(longestTrack(*digested), 0U);
        QCOMPARE(allFormsOf(digester.job(digested, Progress())),
                 allFormsOf(analyseJob(capturesAt(path.toStdString()).at(0), Progress())));
    }

    void aDigestRefusesWhatItWasNotMadeFor()
    {
        const SummaryDigester digester(Metric::GpuTime, {});
        const auto digested =
            capturesAt(dataPath("gpu/fsdp2"), std::bind_front(&SummaryDigester::digest, &digester)).at(0);
        VERIFY_CONTAINS(errorOf([&] { weigh(*digested, Metric::CpuTime, {}, Progress()); }), "were not kept");
        VERIFY_CONTAINS(errorOf([&] { weigh(*digested, Metric::GpuTime, {.step = 1}, Progress()); }), "were not kept");
        VERIFY_CONTAINS(errorOf([&] { analyseJob(digested, Progress()); }), "were not kept");
    }

    void otherFormatsJoinADigestedRank()
    {
        const Scratch files;
        for (const char* file : {"gpu/ddp-hook/rank0.json.gz", "gpu/ddp-hook/rank1.json.gz",
                                 "gpu/ddp-hook-snapshot/rank0.pickle.gz", "flight/healthy/pickle/rank_1"})
            std::filesystem::copy_file(dataPath(file), files.path(Path(file).filename().string()));
        const auto whole = capturesAt(files.path()).at(0);
        QVERIFY(!whole->ranks[0].otherFiles.empty());
        for (const Metric metric : metricsOf(*whole))
            compareSummaries(files.path(), whole, metric, {});
        JobDigester digester(0);
        const auto digested = capturesAt(files.path(), std::bind_front(&JobDigester::digest, &digester)).at(0);
        QCOMPARE(allFormsOf(digester.job(digested, Progress())), allFormsOf(analyseJob(whole, Progress())));
    }

    void stragglersAreReadAgain()
    {
        const Scratch files;
        const Path path = writeSlowJob(files, 24);
        const std::string expected = allFormsOf(analyseJob(load(path), Progress()));
        for (const std::size_t spared : {0, 100}) {
            JobDigester digester(spared);
            const auto digested = capturesAt(path, std::bind_front(&JobDigester::digest, &digester)).at(0);
            const JobAnalysis job = digester.job(digested, Progress());
            QCOMPARE(job.skew.stragglers.size(), 8U);
            for (const Straggler& straggler : job.skew.stragglers) {
                const ExcessFrame& frame = straggler.meanwhile.at(0);
                QCOMPARE(std::string(digested->frames[digested->tree.frame(frame.node)].name),
                         fmt::format("work{}", straggler.rank));
                QCOMPARE(frame.own, 4 * 500'000);
                QCOMPARE(straggler.waitCaused, 4 * 16 * 400'000);
            }
            QCOMPARE(allFormsOf(job), expected);
        }
    }

    void aFileThatChangedIsNamed()
    {
        const Scratch files;
        JobDigester digester(0);
        const auto digested =
            capturesAt(writeSlowJob(files, 3), std::bind_front(&JobDigester::digest, &digester)).at(0);
        std::filesystem::resize_file(digested->ranks[2].file, 200);
        VERIFY_CONTAINS(errorOf([&] { (void)digester.job(digested, Progress()); }),
                        digested->ranks[2].file + ": it changed");
    }

    void capturesLoadedTogetherKeepTheirOwnStacksAndLines()
    {
        const Scratch files;
        files.write("a.folded", "main (m.py:1);left (m.py:5) 1\nmain (m.py:1);right (m.py:7) 2\n");
        files.write("b.folded", "main (m.py:2);right (m.py:7) 3\nmain (m.py:2);other (m.py:9) 4\n");
        const auto listing = [](const Capture& capture) {
            std::string text;
            for (std::size_t node = 1; node < capture.tree.size(); ++node) {
                const FrameId frame = capture.tree.frame(toId<NodeId>(node));
                text +=
                    fmt::format("{} {}:{} ", toIndex(frame), capture.frames[frame].name, capture.frames[frame].line);
            }
            return text;
        };
        const Captures captures = capturesAt(files.path());
        QCOMPARE(listing(*captures.at(0)), "1 main:1 2 left:5 3 right:7 "s);
        QCOMPARE(listing(*captures.at(1)), "1 main:2 2 right:7 3 other:9 "s);
    }
};

RINGFIRE_TEST(DigestTest);
#include "digest_test.moc"
