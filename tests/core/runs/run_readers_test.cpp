#include "core/runs/formats.h"
#include "tests/support/log_prefixes.h"
#include "tests/support/synthetic_sweep.h"

using namespace ringfire;
using namespace ringfire::test;

/// The ways in which logs of benchmarks come, and what they say of where they ran. Every log here is synthetic.
class RunReadersTest : public QObject {
    Q_OBJECT

    static std::vector<RecordedRun> runsInText(const std::string& text)
    {
        return readNcclTestsText(text, {}, Progress());
    }

    /// "4 ranks: 1024=10000 4096=20000".
    static std::string figuresOf(const RecordedRun& run)
    {
        std::string text = fmt::format("{} ranks:", run.ranks.value_or(-1));
        for (const RecordedRow& row : run.rows)
            text += fmt::format(" {}={:.0f}", row.bytes, row.time->nanos);
        return text;
    }

    static Json runsInFile(const Path& file) { return runCli({"runs", file, "--json"}).json()["runs"]; }
    static Path seed(const std::string& name) { return sourcePath("tests/fuzz/seeds/log/" + name); }

    static CliResult checkLogs(const std::string& base, const std::string& candidate)
    {
        const Scratch files;
        return runCli({"compare", files.write("a", base), files.write("b", candidate), "--json", "--fail-above", "5"});
    }

    static std::string withoutLines(const std::string& log, std::string_view from, std::string_view to)
    {
        return log.substr(0, log.find(from)) + log.substr(log.find(to));
    }

private slots:
    void theCasesOfTheCorpusHold()
    {
        REQUIRE_CORPUS();
        const Json listing = readJson(corpusPath("meaning/runs/expected.json"));
        for (const Json& each : listing["cases"]) {
            std::vector<std::string> arguments = each["args"];
            arguments[1] = corpusPath("meaning/runs/" + arguments[1]);
            arguments.emplace_back("--json");
            const Json found = runCli(arguments).json();
            for (const auto& [path, wanted] : each["expect"].items())
                QCOMPARE(arguments[1] + path + found.at(Json::json_pointer('/' + replaceAll(path, ".", "/"))).dump(),
                         arguments[1] + path + wanted.dump());
        }
    }

    void timesThatAreNotTheMeanOverRanksSaySo()
    {
        const std::string log = allReduceLog(2, {{1024, 10}});
        const std::string mean =
            "# ringfire-bench 0.1.0, nccl on 2 ranks\n" + log.substr(log.rfind("\n#", log.find("out-of-place")) + 1);
        const std::string slowest = replaceAll(mean, "2 ranks\n", "2 ranks\n# average: 3\n");
        VERIFY_CONTAINS(checkLogs(mean, slowest).err, "b: Its times are those of the slowest rank (-a 3)");
        QVERIFY(!contains(checkLogs(mean, mean).err, "Its times"));

        const auto notesOfJson = [](const std::string& option) {
            const std::string json = replaceAll("{'args':['all_reduce_perf'," + option + "],'results':[]}", "'", "\"");
            return join(readNcclTestsJson(json, {}).at(0).notes, " ");
        };
        for (const char* option : {"'-a','2'", "'-a2'", "'--average=2'"})
            VERIFY_CONTAINS(notesOfJson(option), "the fastest rank (-a 2)");
        QCOMPARE(notesOfJson("'-a','1'"), ""s);

        Run run;
        run.plan.ranks = 2;
        run.plan.average = Average::FirstRank;
        VERIFY_CONTAINS(join(runsOf(run).at(0).notes, " "), "the first rank (-a 0)");
    }

    void theSizesThatAFailedRunLacksSayWhy()
    {
        const std::string whole = allReduceLog(2, {{1024, 10}, {4096, 20}});
        const std::string shorter = allReduceLog(2, {{1024, 10}});
        const std::string failed = shorter.substr(0, shorter.find("# Out of bounds")) + "gpu7: Test NCCL failure x\n";
        QVERIFY(checkLogs(whole, failed).json()["rows"][1]["remark"] == "the candidate failed before this size");
        QVERIFY(checkLogs(whole, shorter).json()["rows"][1]["remark"]
                == "outside the sizes that the candidate measured");
    }

    void aLaunchersTagsInsideRowsChangeNothing()
    {
        const std::string log = allReduceLog(4, {{1024, 10}, {4096, 20}});
        for (const std::string tag :
             {"[1,0]<stdout>:", "[prterun-a-7@1,0]<stdout>: ", "Fri Jul 19 10:00:00 2024[1,0]<stdout>:", "[0] "}) {
            const std::string tagged = replaceAll(withPrefix(tag, log), " -1 ", " -1" + tag + ' ');
            QCOMPARE(figuresOf(runsInText(tagged).at(0)), "4 ranks: 1024=10000 4096=20000"s);
        }
    }

    void aHeaderWithoutHashesIsReadUnderAnyPrefix()
    {
        const std::string log = replaceAll(replaceAll(allReduceLog(4, {{1024, 10}}), "# ", " "), "#\n", "\n");
        for (const std::string_view prefix : kLogPrefixes) {
            const std::vector<RecordedRun> runs = runsInText(withPrefix(prefix, log));
            QVERIFY2(runs.size() == 1 && runs[0].complete == true && runs[0].kindInFile && runs[0].nodes == 1,
                     prefix.data());
            QCOMPARE(figuresOf(runs[0]), "4 ranks: 1024=10000"s);
        }
        QCOMPARE(runsInText(log + "These were in-place\n").size(), 1U);
    }

    void aShortenedListOfDevicesIsNotCounted()
    {
        const std::string log = allReduceLog(8, {{1'000'000'000, 10'000}});
        for (const auto& [from, to] : {std::pair("#  Rank 0", "#  Rank 7"),
                                       {"#  Rank 2", "#  Rank 6"},
                                       {"#  Rank 4", "#  out-of"},
                                       {"#  Rank 1", "#  out-of"}}) {
            const RecordedRun run = runsInText(withoutLines(log, from, to)).at(0);
            QCOMPARE(run.ranks, 8);
            QVERIFY(run.ranksInferred && !run.nodes && run.devices.empty());
        }
        // So many ranks do not show in the figures, which are then known only to be those of more than four.
        const std::string many = withoutLines(allReduceLog(900, {{1'000'000, 1000}}), "#  Rank 4", "#  out-of");
        QVERIFY(!runsInText(many).at(0).ranks);
    }

    void processesThatPrintAtOnceAreOneRunWithANote()
    {
        const std::string log = allReduceLog(2, {{1024, 10}, {4096, 20}});
        const std::vector<std::string_view> lines = split(log, '\n');
        for (std::size_t lead = 0; lead + 3 < lines.size(); ++lead) {
            std::string mixed;
            for (std::size_t at = 0; at < lines.size() + lead; ++at)
                mixed +=
                    fmt::format("{}\n{}\n", at < lines.size() ? lines[at] : "", at >= lead ? lines[at - lead] : "");
            const std::vector<RecordedRun> runs = runsInText(mixed);
            QVERIFY2(runs.size() == 1 && runs[0].ranks == 2 && runs[0].rows.size() == 4 && runs[0].groupCount == 2,
                     mixed.c_str());
            VERIFY_CONTAINS(join(runs[0].notes, " "), "nothing crossed the network");
        }
        const std::vector<RecordedRun> retried = runsInText(log.substr(0, log.find("  1024")) + log + log);
        QVERIFY(retried.size() == 3 && retried[0].complete == false && retried[1].groupCount == 1);
    }

    void theFirstLayoutHasMilliseconds()
    {
        const std::string rows = "8 2 float sum 0.020 0.00 0.00 0e+00 0.020 0.00 0.00 0e+00\n"
                                 "8000000 2000000 float sum 2.000 4.00 6.00 0e+00 2.000 4.00 6.00 0e+00\n";
        for (const char* titles : {"", "# bytes N type op time algbw busbw res time algbw busbw res\n"})
            QCOMPARE(figuresOf(runsInText(titles + rows).at(0)), "4 ranks: 8=20000 8000000=2000000"s);
    }

    void theReportsOfRcclTestsAreRead()
    {
        const Json csv = runsInFile(seed("rccl.csv"))[0];
        QVERIFY2(csv["ranks"] == 16 && csv["nodes"] == 2 && csv["rows"].size() == 1
                     && csv["rows"][0]["time_ns"] == 100'000 && csv["rows"][0]["wrong"] == 3,
                 csv.dump().c_str());
        const Json lines = runsInFile(seed("rccl.json"))[0];
        QVERIFY2(lines["ranks"] == 4 && lines["in_place"] == true && lines["kind"] == "all_gather",
                 lines.dump().c_str());
        const std::string text = readText(seed("rccl.csv"));
        QCOMPARE(figuresOf(readRcclReport(replaceAll(text, ",", ", "), Progress()).at(0)), "16 ranks: 1000000=100000"s);
        QVERIFY(!readRcclReport(replaceAll(text, "2,16,8,1", "1,2,2,1"), Progress()).at(0).ranks);
        const std::string cut = text.substr(0, text.find(",\"0\""));
        VERIFY_CONTAINS(errorOf([&] { readRcclReport(cut, Progress()); }), "the first at line 2");
    }

    void inspectorsFabricsAndRangesStayApart()
    {
        const Json runs = runsInFile(seed("inspector.prom"));
        QCOMPARE(runs.size(), 2U);
        // Each of 4 ranks has 1 to 2 MiB, and 45 GB/s for 100 µs are 6 MB.
        QVERIFY2(runs[0]["nodes"] == 1 && runs[0]["rows"][0]["bytes"] == 6'000'000, runs.dump().c_str());
        QVERIFY2(runs[1]["nodes"] == 4 && runs[1]["rows"][0]["bytes"] == 4 << 20
                     && runs[1]["rows"][0]["time_ns"] == 900'000,
                 runs.dump().c_str());
        const Json rows = runCli({"compare", seed("inspector.prom"), seed("inspector.prom"), "--json"}).json()["rows"];
        QVERIFY(rows.size() == 2 && rows[0]["ratio"] == 1 && rows[1]["ratio"] == 1);
    }

    void theTablesOfTheBenchmarkKeepTheirGroupsAndTuning()
    {
        const std::string table =
            "# all_reduce out-of-place in-place\n# size count type redop root time algbw busbw #wrong\n"
            "1000 250 float sum -1 1000.00 0.00 0.00 0\n";
        std::string log = "# ringfire-bench 0.1.0, nccl on 8 ranks\n# agg iters: 4\n";
        for (const char* title :
             {"# In groups of 2: tp\n# Forced to Tree/LL\n", "# Forced to LL128\n", "# Forced to Ring\n", ""})
            log += title + table;
        std::string found;
        for (const RecordedRun& run : runsInText(log))
            found += fmt::format("{} {} {};", *run.ranks, *run.aggregation, run.tuning());
        QCOMPARE(found, "2 4 Tree/LL;8 4 LL128;8 4 Ring;8 4 ;"s);
    }

    void aRunFileMayHaveItsKeysInAnyOrder()
    {
        const Scratch files;
        const Path file = dataPath("runs/h100-two-ranks.json");
        Json moved = readJson(file);
        const Json version = moved["ringfire_run"];
        moved.erase("ringfire_run");
        moved["ringfire_run"] = version;
        QCOMPARE(runsInFile(files.write("run.json", moved.dump()))[0]["rows"].dump(),
                 runsInFile(file)[0]["rows"].dump());
    }

    void aWarningIsNoFailureButFailedIs()
    {
        const std::string json =
            replaceAll("{'args':['all_reduce_perf'],'nccl_version':22809,'config':{'devices':[{'rank':0},{'rank':1}]},"
                       "'results':[{'size':64,'out_of_place':{'time':2}}],'out_of_bounds':{'count':0},"
                       "'average_bus_bandwidth':{'okay':true},'errors':['a port changed']}",
                       "'", "\"");
        QCOMPARE(checkLogs(json, json).status, 0);
        VERIFY_CONTAINS(checkLogs(json, json).err, "last warning: a port changed");
        QCOMPARE(checkLogs(json, replaceAll(json, "true", "false")).status, 3);
        const std::string log = allReduceLog(2, {{1024, 10}});
        QCOMPARE(checkLogs(log, log + "# Avg bus bandwidth    : 0.1 OK\n").status, 0);
        QCOMPARE(checkLogs(log, log + "# Avg bus bandwidth    : 0.1 FAILED\n").status, 3);
        QCOMPARE(
            checkLogs(log, replaceAll(log, "# Out of bounds values : 0 OK", "gpu7: Test CUDA failure a.cu:1")).status,
            3);
    }

    void nodesGroupsAndAggregationAreDifferences()
    {
        const auto withAggregation = [](const std::string& log, int calls) {
            return replaceAll(log, "validation", fmt::format("agg iters: {} validation", calls));
        };
        const std::string base = withAggregation(allReduceLog(2, {{1024, 10}}), 1);
        const std::string candidate =
            replaceAll(replaceAll(withAggregation(allReduceLog(2, {{1024, 10}}), 16), "gpu7 device 1", "gpu8 device 1"),
                       "#  out-of",
                       "#  Rank 2 Group 1 Pid 1 on gpu7 device 2 [0x02] Made-up GPU\n#  Rank 3 Group 1 Pid 1 on gpu8 "
                       "device 2 [0x02] Made-up GPU\n#  out-of");
        const Json report = checkLogs(base, candidate).json();
        std::string differences;
        for (const Json& each : report["candidates"][0]["differences"])
            differences += replaceAll(
                fmt::format("{} {} {};", each["what"].dump(), each["base"].dump(), each["candidate"].dump()), "\"", "");
        QCOMPARE(differences, "Nodes 1 2;Aggregation 1 16;Groups 1 2;"s);
        QCOMPARE(join(runsInText(candidate).at(0).hosts(), " "), "gpu7 gpu8"s);
    }
};

RINGFIRE_TEST(RunReadersTest);
#include "run_readers_test.moc"
