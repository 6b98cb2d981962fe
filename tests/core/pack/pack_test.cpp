#include "core/analysis/flame/box_calls.h"
#include "core/analysis/flame/stored_events.h"
#include "core/analysis/job/digesters.h"
#include "core/analysis/job/rank_totals.h"
#include "core/analysis/overview/job_overview.h"
#include "core/import/pack/piece_codec.h"
#include "core/model/arguments.h"
#include "core/pack/pack_files.h"
#include "core/remote/remote_path.h"
#include "tests/support/plain_pieces.h"
#include "tests/support/support.h"

using namespace ringfire;
using namespace ringfire::test;

namespace {

Path packOf(const Path& source, const Scratch& scratch)
{
    Progress progress;
    writePack({.paths = {source}, .output = scratch.path("job.ringfire")}, progress);
    return scratch.path("job.ringfire");
}

std::shared_ptr<const Capture> digestsOf(const Path& pack)
{
    Progress progress;
    return loadCaptures({pack}, progress, {2}, [](ImportedFile&, const Progress&) {}).captures.at(0);
}

/// What the Overview, the flame graph and the inspector say of a capture.
std::string figuresOf(const std::shared_ptr<const Capture>& capture, Metric metric, const Filter& filter)
{
    const Progress progress;
    const Scene scene =
        buildScene({.capture = capture, .rules = rulesOf("pytorch"), .metric = metric, .filter = filter}, progress);
    const auto job = std::make_shared<const JobAnalysis>(analyseJob(capture, progress));
    const JobOverview overview = overviewOf(job, filter, progress);
    std::string text = overview.headline + foldedTextOf(scene);
    for (const KeyFigure& figure : overview.figures)
        text += figure.value;
    for (const Finding& finding : job->findings)
        text += finding.headline + finding.detail;
    for (const DomainTotal& domain : totalsInPeriod(scene, overview.period.value(), progress).domains)
        text += fmt::format(" {}", domain.weight);
    for (const Totals& totals : totalsByRank(scene, progress))
        text += fmt::format(" {}", totals.total);
    for (const Calls& calls : *scene.nodeCalls)
        text += fmt::format(" {}:{}", calls.count, calls.time);
    for (const CallInputs& inputs : callDetailsOf(scene, toId<BoxId>(scene.flame->tree().size() - 1), progress).inputs)
        text += fmt::format(" {} {}", inputs.shapes, inputs.calls.time);
    return text;
}

/// Every column of a pack, decompressed.
std::string plainBytesOf(const Path& path)
{
    const PackReader pack(localSource(path));
    std::string all;
    for (SectionId section = 0; section <= 2 * std::ssize(pack.contents().files); ++section) {
        for (const auto& [column, pieces] : pack.piecesOf(section)) {
            for (const std::string& piece : pieces)
                all += plainPieceOf(piece);
        }
    }
    return all;
}

} // namespace

class PackTest : public QObject {
    Q_OBJECT
private slots:
    void integersSurviveTheirEncoding()
    {
        QVERIFY(holds(200, [](std::vector<std::int64_t> integers, bool rises) {
            integers.insert(integers.end(), {INT64_MIN, INT64_MAX, 0});
            if (rises)
                std::ranges::sort(integers);
            std::vector<std::int64_t> decoded(integers.size());
            pack::decodeIntegers(pack::encodeIntegers(integers), decoded);
            RC_ASSERT(decoded == integers);
        }));
    }

    void aColumnOfSeveralPiecesComesBackInOrder()
    {
        std::string events;
        for (std::size_t row = 0; row < pack::kPieceValues + 100; ++row)
            events += fmt::format(R"({{"ph":"X","cat":"cpu_op","name":"f","pid":1,"tid":{},"ts":{},"dur":{}}},)",
                                  row % 3, 10 * row, row % 7);
        const Scratch scratch;
        const Path trace = scratch.write("trace.json", '[' + events.substr(0, events.size() - 1) + ']');
        const auto before = load(trace);
        const auto after = load(packOf(trace, scratch));
        for (std::size_t thread = 0; thread < 3; ++thread) {
            QVERIFY(before->ranks[0].threads[thread].starts == after->ranks[0].threads.at(thread).starts);
            QVERIFY(before->ranks[0].threads[thread].ends == after->ranks[0].threads.at(thread).ends);
        }
    }

    void digestsAnswerAsTheEventsDo()
    {
        const Scratch scratch;
        const auto whole = load(dataPath("gpu/ddp-hook"));
        const auto digests = digestsOf(packOf(dataPath("gpu/ddp-hook"), scratch));
        QCOMPARE(storedRanksOf(*digests), (RankIndices{0, 1}));
        QVERIFY(digests->ranks[0].threads[0].starts.empty());
        Progress progress;
        const auto mixed = withRestoredEvents(digests, {1}, progress);
        QCOMPARE(storedRanksOf(*mixed), RankIndices{0});
        const std::int64_t step = stepNumbers(*whole).front();
        for (const auto& [metric, filter] : {std::pair(Metric::GpuTime, Filter()),
                                             {Metric::CpuTime, {.rank = 1}},
                                             {Metric::GpuIdle, {.step = step}}}) {
            const std::string wanted = figuresOf(whole, metric, filter);
            QCOMPARE(figuresOf(digests, metric, filter), wanted);
            QCOMPARE(figuresOf(mixed, metric, filter), wanted);
        }
    }

    /// If this fails after a change to an analysis, raise kDigestRevision.
    void oldDigestsAreStillRightOrAreNotUsed()
    {
        Progress progress;
        const FileDigester keep = [](ImportedFile&, const Progress&) {};
        const auto captures = loadCaptures({dataPath("saved/pack-1.ringfire")}, progress, {2}, keep).captures;
        const auto old = std::ranges::find(captures, "nccl-graph", &Capture::name);
        QVERIFY(old != captures.end());
        QCOMPARE(storedRanksOf(**old).size(), kDigestRevision == 1 ? 2U : 0U);
        const auto whole = withRestoredEvents(*old, storedRanksOf(**old), progress);
        for (const Metric metric : {Metric::GpuTime, Metric::CpuTime, Metric::ExposedComm, Metric::GpuIdle})
            QCOMPARE(figuresOf(*old, metric, {}), figuresOf(whole, metric, {}));
    }

    void theChosenArgumentsAreKeptAndNoEnvironment()
    {
        const Scratch scratch;
        scratch.write("job/rank0.json", R"({"env": {"TOKEN": "secret"}, "traceEvents": [
            {"ph": "X", "cat": "cpu_op", "name": "aten::mm", "pid": 1, "tid": 1, "ts": 1, "dur": 5,
             "args": {"Input Dims": [[8, 16]], "HOME": "secret"}}]})");
        scratch.write("job/rank0.log",
                      "export TOKEN=secret\n"
                      "node1:7:7 [0] NCCL INFO NCCL_IB_HCA set by environment to secret\n"
                      "node1:7:7 [0] NCCL INFO Using network Socket\n");
        const Path path = packOf(scratch.path("job"), scratch);
        const std::string bytes = plainBytesOf(path);
        VERIFY_CONTAINS(bytes, "Socket");
        QVERIFY(!contains(bytes, "secret") && !contains(bytes, scratch.path().string()));
        const auto capture = load(path);
        const Rank& rank = capture->ranks[0];
        Progress progress;
        QCOMPARE(rank.arguments->read(rank, {}, {}, progress), (std::vector<Argument>{{"Input Dims", "[[8,16]]"}}));
    }

    void aHostIsNeverAnOptionOrCode()
    {
        for (const char* text : {"-oProxyCommand=x:y", "a b:c", "a;b:c", "$(x):y", "me@-x:y", "a/b:c", "s3://b", ":x"})
            QVERIFY2(!parseRemotePath(text), text);
        QCOMPARE(parseRemotePath("me@login-1.example:a:b")->path, "a:b"s);
        QCOMPARE(parseRemotePath("me@[::1]:/a")->host, "me@[::1]"s);
    }
};

RINGFIRE_TEST(PackTest);
#include "pack_test.moc"
