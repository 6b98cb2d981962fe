#include "core/analysis/diff/diff.h"
#include "core/base/text.h"
#include "core/report/diff_report.h"
#include "tests/support/synthetic_snapshot.h"
#include "tests/support/synthetic_trace.h"

using namespace ringfire;
using namespace ringfire::test;

class DiffTest : public QObject {
    Q_OBJECT

    static DiffRequest requestFor(const std::shared_ptr<const Capture>& base,
                                  const std::shared_ptr<const Capture>& candidate)
    {
        DiffRequest request{{{base}, {candidate}}, rulesOf("pytorch")};
        request.metric = chooseSharedMetric(request.sides, {});
        return request;
    }

    static Diff diffOfStacks(std::string_view base, std::string_view candidate)
    {
        return buildDiff(requestFor(loadText(base), loadText(candidate)), Progress());
    }

    static std::string written(const Diff& diff, Form form)
    {
        return writeReport(diffReport(std::make_shared<const Diff>(diff), 5), form);
    }

    /// "name base>candidate", for the frames whose self weight changed.
    static std::string changedSelves(const Diff& diff)
    {
        std::vector<std::string> parts;
        for (const FrameChange& row : diff.graph->mostChanged(&FrameChange::self, 100))
            parts.push_back(fmt::format("{} {}>{}", diff.frame(row.frame).name, row.self.base, row.self.candidate));
        return join(parts, ", ");
    }

    /// Each step has a kernel of 100 µs, and all-reduces of 10 µs.
    static void recordSteps(SyntheticTrace& trace, int steps, int calls = 1, int elements = 256)
    {
        for (int step = 0; step < steps; ++step) {
            const int start = 1000 * (step + 1);
            trace.annotation(fmt::format("ProfilerStep#{}", step), start, 1000);
            trace.kernel("gemm", start + 10, start + 20, 100);
            for (int call = 0; call < calls; ++call)
                trace.collective("allreduce", start + 200 + 50 * call, 10, elements);
        }
    }

    static std::shared_ptr<const Capture> steps(int count, int calls = 1, int elements = 256)
    {
        SyntheticTrace trace;
        recordSteps(trace, count, calls, elements);
        return trace.load();
    }

private slots:
    void framesMatchAcrossAddressesLinesAndInstallPaths()
    {
        const Diff diff = diffOfStacks(
            "main (/home/a/v1/train.py:10);f (/opt/lib/python3.10/site-packages/torch/x.py:5);<m at 0x7f01> 5\n",
            "main (/srv/v2/train.py:14);f (torch/x.py:9);<m at 0x55aa> 8\n");
        QCOMPARE(changedSelves(diff), "<m> 5>8"s);
        QCOMPARE(diff.graph->flame().tree().size(), std::size_t{4});
    }

    void functionsOfOneNameInOtherFilesStayApart()
    {
        QCOMPARE(changedSelves(diffOfStacks("f (a.py:1) 5\n", "f (b.py:1) 3\n")), "f 5>0, f 0>3"s);
        // Either of two could be the one that moved.
        QCOMPARE(changedSelves(diffOfStacks("f (a/m.py:1) 5\nf (b/m.py:1) 4\n", "f (c/m.py:1) 3\n")),
                 "f 5>0, f 4>0, f 0>3"s);
        QCOMPARE(changedSelves(
                     diffOfStacks("f (v1/a/m.py:1) 5\nf (v1/b/m.py:1) 4\n", "f (v2/a/m.py:1) 5\nf (v2/b/m.py:1) 6\n")),
                 "f 4>6"s);
    }

    void whatOnlyTheBaselineHasKeepsItsWidth()
    {
        const Diff diff = diffOfStacks("main;old 30\nmain;kept 10\n", "main;kept 10\n");
        const BoxId box = diff.graph->frames()[0].box;
        QCOMPARE(changedSelves(diff), "old 30>0"s);
        QCOMPARE(diff.graph->flame().total(box), Weight{30});
        VERIFY_CONTAINS(written(diff, Form::Text), "gone");
    }

    void recursionCountsOnceInEitherDirection()
    {
        DiffRequest request = requestFor(loadText("a;b;a 4\n"), loadText("a;b;a 6\na 1\n"));
        for (const Direction direction : {Direction::TopDown, Direction::BottomUp}) {
            request.flame.direction = direction;
            const Diff diff = buildDiff(request, Progress());
            QCOMPARE(changedSelves(diff), "a 4>7"s);
            QVERIFY(diff.graph->frames()[0].total == (Change{4, 7}));
        }
    }

    void unequalStepsAreComparedPerStep()
    {
        DiffRequest request = requestFor(steps(3), steps(7));
        const Diff diff = buildDiff(request, Progress());
        QVERIFY(diff.perStep && diff.total == (Change{110'000, 110'000}));
        QVERIFY(diff.graph->frames().empty() && !diff.collectives->at(0).changed());
        VERIFY_CONTAINS(written(diff, Form::Text), "3 steps and the candidate 7 steps, so figures are per step");

        request.wholeTotals = true;
        const Diff whole = buildDiff(request, Progress(), &diff);
        QVERIFY(!whole.perStep && whole.total == (Change{330'000, 770'000}));
        VERIFY_CONTAINS(whole.notes.at(0), "whole totals");
        QVERIFY(!buildDiff(requestFor(steps(3), steps(3)), Progress()).perStep);
    }

    void aTraceWithoutStepsIsNotDivided()
    {
        SyntheticTrace trace;
        trace.kernel("gemm", 10, 20, 100);
        const Diff diff = buildDiff(requestFor(trace.load(), steps(2)), Progress());
        QVERIFY(!diff.perStep && diff.total == (Change{100'000, 220'000}));
        VERIFY_CONTAINS(diff.notes.at(0), "Without steps on both sides");
    }

    void pythonIsHiddenIfOnlyOneTraceHasIt()
    {
        SyntheticTrace trace;
        trace.python("train.py(3): main", 0, 5000);
        recordSteps(trace, 2);
        DiffRequest request = requestFor(trace.load(), steps(2));
        QVERIFY(!buildDiff(request, Progress()).graph->frames().empty());
        request.flame.frames = fairFrameView(request.sides, request.metric);
        const Diff diff = buildDiff(request, Progress());
        QVERIFY(diff.graph->frames().empty());
        VERIFY_CONTAINS(diff.notes.at(0), "Only one side has Python stacks");
    }

    void collectivesChangeInNumberAndInSize()
    {
        const Diff more = buildDiff(requestFor(steps(2), steps(4, 3)), Progress());
        QVERIFY(more.collectives->at(0).calls == (CallChange{1, 3}));

        const Diff larger = buildDiff(requestFor(steps(2), steps(2, 1, 512)), Progress());
        const CollectiveChange& change = larger.collectives->at(0);
        QVERIFY(change.changed() && change.calls == (CallChange{2, 2}));
        QVERIFY(change.sizes.at(0).bytes == 1024 && change.sizes.at(0).calls == (CallChange{2, 0}));
        QVERIFY(change.sizes.at(1).bytes == 2048 && change.sizes.at(1).calls == (CallChange{0, 2}));
    }

    void aCriticalPathIsNoSumOverRanks()
    {
        const Scratch files;
        const auto job = load(writeJob(files, 3, [](SyntheticTrace& trace, int) { recordSteps(trace, 2, 1); }));
        DiffRequest request = requestFor(job, job);
        QCOMPARE(describeDiffSum(buildDiff(request, Progress())), "summed over ranks and steps"s);
        request.metric = Metric::CriticalTime;
        QCOMPARE(describeDiffSum(buildDiff(request, Progress())), "summed over steps"s);
    }

    void aRankIsComparedWithTheMeanOfAll()
    {
        const Scratch files;
        const auto job =
            load(writeJob(files, 3, [](SyntheticTrace& trace, int rank) { recordSteps(trace, 1, rank == 2 ? 4 : 1); }));
        DiffRequest request = requestFor(job, job);
        request.sides.candidate.filter.rank = 2;
        const Diff summed = buildDiff(request, Progress());
        VERIFY_CONTAINS(summed.notes.at(0), "3 ranks and the candidate 1");
        request.perRank = true;
        const Diff diff = buildDiff(request, Progress());
        QVERIFY(diff.total == (Change{120'000, 140'000}));
        QVERIFY(diff.collectives->at(0).calls == (CallChange{2, 4}));
    }

    void snapshotsHavePeaksAndNoCountOfCollectives()
    {
        const auto snapshot = [](Bytes size, std::string_view stack) {
            return SyntheticSnapshot().alloc(0, size, stack).free(0, size).load();
        };
        const auto base = snapshot(2, "grow (/a/v1/m.py:3)");
        const Diff diff = buildDiff(requestFor(base, snapshot(5, "grow (/b/v2/m.py:7)")), Progress());
        QCOMPARE(changedSelves(diff), fmt::format("grow {}>{}", 2 * kMiB, 5 * kMiB));
        QVERIFY(Json::parse(written(diff, Form::Json)).at("collectives").is_null());
        VERIFY_CONTAINS(errorOf([&] { requestFor(base, steps(1)); }), "share no metric");
    }

    void newRulesMoveDomainsAndKeepTheGraph()
    {
        const Diff before = diffOfStacks("f (/v1/m.py:1) 5\ng 1\n", "f (/v2/m.py:1) 7\ng 2\n");
        DiffRequest request = before.request;
        request.rules = rulesOf("format = 1\n[[rule]]\nid = 'f'\ndomain = 'NET'\nname.equals = 'f'\n");
        const Diff after = buildDiff(request, Progress(), &before);
        QVERIFY(after.graph == before.graph);
        QVERIFY(after.domains[0].name == "NET" && after.domains[0].weight == (Change{5, 7}));
        request.domain = "NET";
        const Diff alone = buildDiff(request, Progress(), &after);
        QCOMPARE(changedSelves(alone), "f 5>7"s);
        QVERIFY(alone.total == (Change{6, 9}));
    }

    void namesStayTextInCsvAndMarkdown()
    {
        const Diff diff = diffOfStacks("=cmd|<b>x</b> 1\n", "=cmd|<b>x</b> 2\n");
        VERIFY_CONTAINS(written(diff, Form::Csv), "frame-self,'=cmd|<b>x</b>,,1,2,samples,\n");
        VERIFY_CONTAINS(written(diff, Form::Markdown), "| =cmd\\|\\<b\\>x\\</b\\> | 1 | 2 | +1 | +100.0% |\n");
    }

    void theCommandAgreesWithSummaryAndCollectives()
    {
        const std::string job = dataPath("gpu/fsdp2");
        const Json report = runCli({"diff", job, "--base-rank", "0", "--candidate-rank", "1", "--json"}).json();
        for (const auto& [side, rank] : {std::pair("base", "0"), {"candidate", "1"}}) {
            const Json summary = runCli({"summary", job, "--rank", rank, "--json"}).json();
            QCOMPARE(report["total"][side].dump(), summary["total"].dump());
            for (const auto& domain : summary["domains"].items())
                QCOMPARE(report["domains"][domain.key()][side].dump(), domain.value().dump());
            const Json counts = runCli({"collectives", job, "--rank", rank, "--json"}).json()["counts"];
            QVERIFY(!counts.empty());
            for (const auto& count : counts.items())
                QCOMPARE(report["collectives"][count.key()][side].dump(), count.value().dump());
        }
        QCOMPARE(report["frames"].size(), std::size_t{20});
        QCOMPARE(runCli({"diff", job, job, "--json"}).json()["changed_frames"].get<int>(), 0);
        VERIFY_CONTAINS(runCli({"diff", job, dataPath("gpu/ddp-hook"), "--csv"}).out, "\ndomain,NET,,");
    }

    void theCommandRefusesWhatItCannotCompare()
    {
        const std::string job = dataPath("gpu/fsdp2");
        QCOMPARE(runCli({"diff", job}).status, 2);
        const CliResult noRank = runCli({"diff", job, "--candidate-rank", "9"});
        QCOMPARE(noRank.status, 1);
        VERIFY_CONTAINS(noRank.err, "there is no rank 9");
        const Scratch files;
        const CliResult unlike = runCli({"diff", job, files.write("stacks.folded", "a;b 1\n")});
        QCOMPARE(unlike.status, 1);
        VERIFY_CONTAINS(unlike.err, "stacks.folded has samples");
    }
};

RINGFIRE_TEST(DiffTest);
#include "diff_test.moc"
