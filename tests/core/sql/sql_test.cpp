#include "core/base/text.h"
#include "core/model/arguments.h"
#include "core/pack/pack_files.h"
#include "core/sql/query_examples.h"
#include "core/sql/query_report.h"
#include "core/sql/sql_export.h"
#include "tests/support/synthetic_trace.h"

#include <sqlite3.h>

#include <future>

using namespace ringfire;
using namespace ringfire::test;

class SqlTest : public QObject {
    Q_OBJECT

    static SqlInputs inputsFor(std::shared_ptr<const Capture> capture)
    {
        return {std::move(capture), rulesOf("pytorch"), builtInPeaks};
    }

    static std::shared_ptr<const QueryResult> resultOf(SqlCatalog& catalog, std::string_view query)
    {
        Progress progress;
        return std::make_shared<const QueryResult>(runQuery(catalog, query, progress));
    }

    static Json rowsOf(SqlCatalog& catalog, std::string_view query)
    {
        return Json::parse(writeReport(queryReport(resultOf(catalog, query)), Form::Json))["rows"];
    }

    /// The same from a plain SQLite file.
    static Json rowsInFile(const Path& path, const std::string& query)
    {
        sqlite3* database = nullptr;
        sqlite3_stmt* statement = nullptr;
        sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READONLY, nullptr);
        sqlite3_prepare_v2(database, query.c_str(), -1, &statement, nullptr);
        Json rows = Json::array();
        while (sqlite3_step(statement) == SQLITE_ROW) {
            Json& row = rows.emplace_back(Json::array());
            for (int column = 0; column < sqlite3_column_count(statement); ++column) {
                switch (sqlite3_column_type(statement, column)) {
                case SQLITE_INTEGER: row.push_back(sqlite3_column_int64(statement, column)); break;
                case SQLITE_FLOAT: row.push_back(sqlite3_column_double(statement, column)); break;
                case SQLITE_NULL: row.push_back(nullptr); break;
                default: row.push_back(reinterpret_cast<const char*>(sqlite3_column_text(statement, column)));
                }
            }
        }
        sqlite3_finalize(statement);
        sqlite3_close(database);
        return rows;
    }

    static Json commandJson(const std::string& command, std::string_view data)
    {
        return runCli({command, "--json", dataPath(data).string()}).json();
    }

    static SyntheticTrace smallTrace()
    {
        SyntheticTrace trace(3, 4);
        trace.annotation("ProfilerStep#7", 0, 100);
        trace.python("train.py(9): forward", 5, 60);
        trace.op("aten::mm", 10, 20, "'Input Dims':[[8, 16], [16, 4]],'Input type':['float','float'],'odd':1.5");
        trace.kernel("gemm", 15, 200, 30, 7, 0, "cudaLaunchKernel");
        trace.op("aten::relu", 40, 10);
        trace.kernel("loose", 150, 240, 5, 7, 0, "cuLaunchKernel");
        return trace;
    }

    Scratch m_files;
    std::unique_ptr<SqlCatalog> m_job;

private slots:
    void initTestCase()
    {
        m_job = std::make_unique<SqlCatalog>(inputsFor(load(dataPath("gpu/ddp-hook"))));
        exportSqlTables(*m_job, m_files.path("job.sqlite"), Progress());
    }

    void answers_data()
    {
        QTest::addColumn<QString>("query");
        QTest::addColumn<QString>("rows");
        QTest::newRow("slices nest, and have the profiler's names")
            << "SELECT name, category, ts, dur, self_dur, depth, parent_id FROM slice WHERE id < 4"
            << R"([["ProfilerStep#7","user_annotation",0,100000,40000,0,null],)"
               R"(["train.py(9): forward","python_function",5000,60000,30000,1,0],)"
               R"(["aten::mm","cpu_op",10000,20000,20000,2,1],["cudaLaunchKernel","cuda_runtime",15000,0,0,3,2]])";
        QTest::newRow("a kernel has the step, operator and shapes of its launch")
            << "SELECT name, rank, step, op_id, shapes, parent_id FROM slice WHERE cat = 'kernel'"
            << R"([["gemm",3,7,2,"[[8,16],[16,4]]",null],["loose",3,null,null,null,null]])";
        QTest::newRow("a flow leads from a launch")
            << "SELECT a.category, b.name FROM flow JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in "
               "ORDER BY 2"
            << R"([["cuda_runtime","gemm"],["cuda_driver","loose"]])";
        QTest::newRow("ancestors") << "SELECT id FROM ancestor_slice(3)" << "[[0],[1],[2]]";
        QTest::newRow("descendants") << "SELECT id FROM descendant_slice(1)" << "[[2],[3],[4]]";
        QTest::newRow("no such slice has no relatives")
            << "SELECT id FROM ancestor_slice(99) UNION SELECT id FROM descendant_slice(NULL)" << "[]";
        QTest::newRow("a stream is a thread")
            << "SELECT DISTINCT tid, thread_name, pid, process_name FROM thread_slice"
            << R"([[null,"main thread",null,"rank 3"],[7,"stream 7",0,"rank 3, GPU 0"]])";
        QTest::newRow("arguments, and items of them")
            << "SELECT EXTRACT_ARG(2, 'args.Input Dims[1]'), EXTRACT_ARG(2, 'args.Input Dims[0][1]'), "
               "EXTRACT_ARG(2, 'args.Input type[0]'), EXTRACT_ARG(2, 'args.odd')"
            << R"([["[16,4]",16,"float",1.5]])";
        QTest::newRow("a missing argument is NULL")
            << "SELECT EXTRACT_ARG(2, 'args.Input Dims[2]'), EXTRACT_ARG(2, 'args.odd[0]'), EXTRACT_ARG(2, "
               "'args.bytes'), "
               "EXTRACT_ARG(4, 'args.odd'), EXTRACT_ARG(-1, 'args.odd'), EXTRACT_ARG(NULL, NULL), EXTRACT_ARG(2, ']')"
            << "[[null,null,null,null,null,null,null]]";
        QTest::newRow("comments and a semicolon") << "-- one\nSELECT x'00ff'; -- two" << R"([["x'00ff'"]])";
    }

    void answers()
    {
        QFETCH(QString, query);
        SqlCatalog catalog(inputsFor(load(m_files.write("small.json", smallTrace().text()))));
        QTEST(QString::fromStdString(rowsOf(catalog, query.toStdString()).dump()), "rows");
    }

    void slicesAndArgumentsAreThoseOfTheFile()
    {
        const std::vector<std::string> keys{"In msg nelems", "Out msg nelems",     "Collective name", "dtype",
                                            "Group size",    "Process Group Name", "Input Dims",      "grid",
                                            "shared memory", "correlation",        "device",          "bytes"};
        const Path path = dataPath("gpu/fsdp2/rank0.json.gz");
        const Json file = runShell(m_files.path(), "gzip -dc " + absolute(path).string()).json();
        std::vector<std::string> expected;
        for (const Json& event : file["traceEvents"]) {
            const std::string category = event.value("cat", "");
            if (category != "kernel" && category != "gpu_memcpy" && category != "cpu_op")
                continue;
            Json row{event["name"], category, std::llround(event["dur"].get<double>() * 1000), event["tid"],
                     event["pid"]};
            for (const std::string& key : keys) {
                const Json value = event["args"].value(key, Json());
                row.push_back(value.is_array() ? Json(value.dump()) : value);
            }
            expected.push_back(row.dump());
        }
        std::string query = "SELECT name, category, dur, tid, pid";
        for (const std::string& key : keys)
            query += fmt::format(", EXTRACT_ARG(arg_set_id, 'args.{}')", key);
        SqlCatalog catalog(inputsFor(load(path)));
        std::vector<std::string> found;
        for (const Json& row :
             rowsOf(catalog, query + " FROM thread_slice WHERE cat IN ('kernel', 'gpu_memcpy', 'cpu_op')"))
            found.push_back(row.dump());
        std::ranges::sort(expected);
        std::ranges::sort(found);
        QVERIFY(expected.size() > 1000);
        QCOMPARE(found.size(), expected.size());
        for (std::size_t row = 0; row < found.size(); ++row)
            QCOMPARE(found[row], expected[row]);
    }

    void usualArgumentsNeedNoFile()
    {
        SyntheticTrace trace = smallTrace();
        trace.collective("allreduce", 70, 5, 1024);
        const Scratch files;
        const Path path = files.write("gone.json", trace.text());
        SqlCatalog catalog(inputsFor(load(path)));
        remove(path);
        QCOMPARE(rowsOf(catalog,
                        "SELECT EXTRACT_ARG(id, 'args.In msg nelems') AS n, EXTRACT_ARG(id, 'args.Collective name'), "
                        "EXTRACT_ARG(id, 'args.Input Dims') FROM slice WHERE category = 'kernel' AND n > 0")
                     .dump(),
                 R"([[1024,"allreduce",null]])"s);
        VERIFY_CONTAINS(errorOf([&] { resultOf(catalog, "SELECT EXTRACT_ARG(2, 'args.odd')"); }), "gone.json");
    }

    void aRecordHasTheArgumentsOfItsOwnCallInATraceAndInAPack()
    {
        SyntheticTrace trace = smallTrace();
        trace.collective("allreduce", 70, 5, 1024);
        // A call that goes through no operator, and that waits before it returns.
        trace.op("record_param_comms", 80, 10, "'Collective name':'broadcast','dtype':'Float','In msg nelems':8");
        trace.op("record_param_comms", 85, 2, "'Collective name':'wait'");
        const Scratch files;
        const Path path = files.write("trace.json", trace.text());
        Progress progress;
        writePack({.paths = {path}, .output = files.path("job.ringfire")}, progress);
        const std::string query =
            "SELECT EXTRACT_ARG(id, 'args.In msg nelems') FROM slice WHERE name = 'record_param_comms'";
        const auto packed = load(files.path("job.ringfire"));
        SqlCatalog ofPack(inputsFor(packed));
        SqlCatalog ofTrace(inputsFor(load(path)));
        SqlCatalog ofRemovedTrace(inputsFor(load(path)));
        QCOMPARE(rowsOf(ofPack, query).dump(), "[[1024],[8],[null]]"s);
        QCOMPARE(rowsOf(ofTrace, query).dump(), "[[1024],[8],[null]]"s);
        remove(path);
        QCOMPARE(rowsOf(ofRemovedTrace, query + " LIMIT 2").dump(), "[[1024],[8]]"s);

        // What the timeline shows of the same slices.
        const Rank& rank = packed->ranks[0];
        std::vector<std::string> names;
        for (EventPlace place; place.row < rank.threads[0].nodes.size(); ++place.row) {
            const Frame frame = packed->frames[packed->tree.frame(rank.threads[0].nodes[place.row])];
            const std::vector<Argument> arguments = rank.arguments->read(rank, place, frame, progress);
            if (frame.name == "record_param_comms")
                names.push_back(arguments.empty() ? "none" : arguments[0].value);
        }
        QCOMPARE(join(names, " "), "allreduce broadcast none"s);
    }

    void totalsAreThoseOfTheCommands()
    {
        const auto capture = m_job->source().inputs().capture;
        const Scene cpu = sceneOf(capture, "pytorch", Metric::CpuTime);
        const Json selfTimes = rowsOf(*m_job,
                                      "SELECT domain, sum(self_dur) FROM thread_slice WHERE process_name NOT "
                                      "LIKE '%GPU%' GROUP BY domain");
        QVERIFY(selfTimes.size() > 2);
        for (const Json& row : selfTimes)
            QCOMPARE(row[1].get<Weight>(), weightOf(cpu, row[0].get<std::string>()));

        const Json operators = commandJson("operators", "gpu/ddp-hook")["operators"];
        QCOMPARE(rowsOf(*m_job, "SELECT count(*) FROM operator")[0][0].get<std::size_t>(), operators.size());
        const Json& first = operators[0];
        QCOMPARE(rowsOf(*m_job,
                        fmt::format("SELECT count(DISTINCT op.id), sum(k.dur) FROM slice k JOIN slice op ON op.id = "
                                    "k.op_id WHERE op.name = '{}' AND k.shapes = '{}'",
                                    first["name"].get<std::string>(), first["input_dims"].dump()))[0]
                     .dump(),
                 Json({first["count"], first["gpu_ns"]}).dump());

        Json steps = Json::array();
        const Json printed = commandJson("steps", "gpu/ddp-hook");
        for (const Json& step : printed["steps"])
            steps.push_back({step["step"], step["rank"], step["gpu_kernels"]});
        QCOMPARE(rowsOf(*m_job,
                        "SELECT step, rank, count(*) FROM slice WHERE category = 'kernel' AND step NOT NULL "
                        "GROUP BY 1, 2")
                     .dump(),
                 steps.dump());
        QCOMPARE(rowsOf(*m_job, "SELECT step, rank, gpu_kernels FROM step").dump(), steps.dump());

        const Json finding = commandJson("advise", "gpu/ddp-hook")["findings"][0];
        QCOMPARE(rowsOf(*m_job, "SELECT kind, gain_ns, ranks FROM finding")[0].dump(),
                 Json({finding["kind"], finding["gain_ns"], finding["ranks"].dump()}).dump());
        QCOMPARE(rowsOf(*m_job,
                        "SELECT count(*), sum(time_ns) FROM collective JOIN slice ON id = collective.slice_id AND dur "
                        "= time_ns")
                     .dump(),
                 rowsOf(*m_job, "SELECT count(*), sum(dur) FROM slice WHERE name GLOB 'ncclDevKernel*'").dump());
    }

    void allocationsAtThePeakMakeThePeak()
    {
        const std::string_view snapshot = "gpu/leak-oom-snapshot";
        SqlCatalog catalog(inputsFor(load(dataPath(snapshot))));
        QCOMPARE(rowsOf(catalog, "SELECT sum(bytes) FROM allocation WHERE at_peak")[0][0].dump(),
                 commandJson("memory", snapshot)["peak_bytes"].dump());
        QCOMPARE(rowsOf(catalog, "SELECT count(*), sum(dur) FROM slice").dump(), "[[0,null]]"s);
    }

    void indexesChangeNoAnswer_data()
    {
        QTest::addColumn<QString>("query");
        for (const char* query : {
                 "SELECT name, count(*), sum(dur) FROM slice GROUP BY name",
                 "SELECT step, shapes, count(*) FROM slice GROUP BY step, shapes ORDER BY step DESC, shapes",
                 "SELECT DISTINCT category, depth FROM slice ORDER BY 1, 2 DESC",
                 "SELECT id, dur FROM slice ORDER BY dur DESC, id DESC LIMIT 30 OFFSET 5",
                 "SELECT name FROM slice WHERE category IN ('kernel', 'gpu_memset') AND rank = 1 ORDER BY name",
                 "SELECT DISTINCT name FROM slice WHERE depth = 3 ORDER BY name COLLATE NOCASE",
                 "SELECT count(*) FROM slice WHERE name = 'ATEN::MM' COLLATE NOCASE",
                 "SELECT count(*) FROM slice WHERE name = 'absent' OR id = '5' OR id = 6.0 OR id = 7.5 OR id = 'x'",
                 "SELECT count(*) FROM slice WHERE id > -0.5 AND id < 9.5",
                 "SELECT count(*) FROM slice WHERE id > 50 AND id < 20",
                 "SELECT count(*) FROM slice WHERE dur < 'text' AND dur >= -1e300",
                 "SELECT count(*) FROM slice WHERE parent_id < 1e300",
                 "SELECT count(*) FROM slice WHERE parent_id IS NULL",
                 "SELECT count(*) FROM slice WHERE track_id = 1 AND id BETWEEN 100 AND 5000",
                 "SELECT p.name, count(c.id) FROM slice p LEFT JOIN slice c ON c.parent_id = p.id GROUP BY 1",
                 "SELECT * FROM thread_slice WHERE id % 97 = 0 ORDER BY id",
                 "SELECT tflops, name FROM operator ORDER BY tflops DESC, name",
                 "SELECT count(*) FROM operator WHERE tflops > 1.5",
             })
            QTest::newRow(query) << query;
        QTest::newRow("a join on a range")
            << "SELECT count(*) FROM slice a JOIN slice b ON b.track_id = a.track_id AND "
               "b.ts BETWEEN a.ts AND a.ts + a.dur WHERE a.name = 'aten::linear'";
        QTest::newRow("the next slice")
            << "SELECT (SELECT b.id FROM slice b WHERE b.track_id = a.track_id AND b.ts > a.ts "
               "ORDER BY b.ts LIMIT 1) FROM slice a WHERE a.category = 'kernel' ORDER BY a.id";
    }

    /// SQLite's own tables, in the export, are the reference.
    void indexesChangeNoAnswer()
    {
        QFETCH(QString, query);
        const Json expected = rowsInFile(m_files.path("job.sqlite"), query.toStdString());
        QVERIFY(!expected.empty());
        QCOMPARE(rowsOf(*m_job, query.toStdString()).dump(), expected.dump());
    }

    void joinsSearchAndGroupsNeedNoSorting()
    {
        const auto planOf = [&](const std::string& query) {
            return rowsOf(*m_job, "EXPLAIN QUERY PLAN SELECT count(*) FROM " + query).dump();
        };
        for (const std::string column : {"id", "parent_id", "track_id", "op_id"})
            VERIFY_CONTAINS(planOf("thread CROSS JOIN slice ON slice." + column + " = utid"), " by " + column);
        for (const std::string column : {"slice_out", "slice_in"})
            VERIFY_CONTAINS(planOf("slice CROSS JOIN flow ON " + column + " = slice.id"), " by " + column);
        QVERIFY(!contains(planOf("slice WHERE dur > 5 GROUP BY name, rank"), "B-TREE"));
        VERIFY_CONTAINS(planOf("slice GROUP BY dur / 5"), "B-TREE");
    }

    void everyExampleHasRowsAndIsInTheDocs()
    {
        const std::string docs = readText(sourcePath("docs/sql.md"));
        for (const QueryExample& example : queryExamples()) {
            const CliResult result =
                runCli({"sql", "--json", std::string(example.query), dataPath("gpu/ddp-hook").string(),
                        dataPath("gpu/ddp-hook-snapshot").string()});
            QVERIFY2(result.status == 0, result.err.c_str());
            QVERIFY2(!result.json()["rows"].empty(), example.title.data());
            QVERIFY2(contains(docs, example.query), example.title.data());
        }
    }

    void everyTableOpensOnAnyCapture()
    {
        for (const char* data : {"py-spy/raw.folded.gz", "flight/skipped-live/pickle", "serving"}) {
            SqlCatalog catalog(inputsFor(load(dataPath(data))));
            exportSqlTables(catalog, m_files.path("any.sqlite"), Progress());
            const std::string query = "SELECT count(*) FROM thread_slice UNION ALL SELECT count(*) FROM collective";
            QCOMPARE(rowsInFile(m_files.path("any.sqlite"), query).dump(), rowsOf(catalog, query).dump());
        }
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("query");
        QTest::addColumn<QString>("message");
        for (const char* query : {"ATTACH 'FILE' AS other", "VACUUM INTO 'FILE'", "PRAGMA writable_schema = 1",
                                  "PRAGMA temp_store_directory = '/'", "SELECT * FROM pragma_database_list",
                                  "SELECT load_extension('FILE')", "DELETE FROM slice", "DROP TABLE slice",
                                  "UPDATE sqlite_master SET name = 'x'", "CREATE TEMP TABLE t AS SELECT 1", "BEGIN",
                                  "SELECT 1; VACUUM INTO 'FILE'"})
            QTest::newRow(query) << query << "a query can only read";
        QTest::newRow("a module") << "INCLUDE PERFETTO MODULE slices.with_context;\nSELECT 1"
                                  << "query:1:1: INCLUDE PERFETTO MODULE does not carry over";
        QTest::newRow("a span join") << "CREATE VIEW a AS SELECT 1;\nCREATE VIRTUAL TABLE j USING SPAN_JOIN(a, a)"
                                     << "query:2:30: SPAN_JOIN does not carry over";
        QTest::newRow("a column") << "SELECT 'é',\n  'é', nam FROM slice" << "query:2:8: no such column: nam";
        QTest::newRow("a table") << "SELECT * FROM sched" << "query:1:15: no such table: sched. There are slice,";
        QTest::newRow("two statements") << "SELECT 1; SELECT 2" << "query:1:11: a second statement";
        QTest::newRow("none") << " -- nothing" << "it is empty";
        QTest::newRow("no argument") << "SELECT * FROM ancestor_slice" << "the id of a slice";
        QTest::newRow("while it runs") << "SELECT json(name) FROM slice" << "query: malformed JSON";
    }

    void refuses()
    {
        QFETCH(QString, query);
        QFETCH(QString, message);
        const Scratch files;
        const std::string text = replaceAll(query.toStdString(), "FILE", files.path("other").string());
        VERIFY_CONTAINS(errorOf([&] { resultOf(*m_job, text); }), message.toStdString());
        QVERIFY(is_empty(files.path()));
    }

    void anEndlessQueryCanBeCancelled()
    {
        Progress progress;
        auto running = std::async(std::launch::async, [&] {
            runQuery(*m_job, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n",
                     progress);
        });
        QVERIFY(running.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
        progress.cancelled = true;
        QVERIFY_THROWS_EXCEPTION(Cancelled, running.get());
    }

    void idsLeadToTheirSlices()
    {
        SqlCatalog catalog(inputsFor(smallTrace().load()));
        const Table table = queryTable(resultOf(
            catalog,
            "WITH k AS (SELECT * FROM slice WHERE name = 'gemm') SELECT track_id, id AS own, op_id, parent_id FROM k"));
        QCOMPARE(table.evidence(0).value().slice.value().name, "gemm"s);
        QCOMPARE(table.columns[2].evidence(0).value().slice.value().name, "aten::mm"s);
        QVERIFY(!table.columns[3].evidence(0));
        QVERIFY(!queryTable(resultOf(catalog, "SELECT id FROM flow")).evidence);
    }

    void theCommandPrintsAndExports()
    {
        const Scratch files;
        const std::string trace = smallTrace().text();
        files.write("t.json", trace);
        const std::string query = "cli sql \"SELECT name, op_id AS op FROM slice WHERE cat = 'kernel'\" t.json";
        QCOMPARE(runShell(files.path(), query).out, "name     op\ngemm      2\nloose  NULL\n"s);
        QCOMPARE(runShell(files.path(), query + " --csv").out, "name,op\ngemm,2\nloose,\n"s);
        QCOMPARE(runShell(files.path(), query + " --json").json().dump(),
                 R"({"columns":["name","op"],"rows":[["gemm",2],["loose",null]]})"s);
        QCOMPARE(runShell(files.path(), query + " -o job.sqlite").status, 2);
        QCOMPARE(runShell(files.path(), "cli sql t.json").status, 2);
        QCOMPARE(runShell(files.path(), "cli sql 'SELECT nothing' t.json").status, 1);

        QCOMPARE(runShell(files.path(), "cli sql t.json -o job.sqlite && cli sql t.json -o job.sqlite").status, 0);
        const std::string whole = readText(files.path("job.sqlite"));
        const CliResult full = runShell(files.path(), "ulimit -f 8; cli sql t.json -o job.sqlite");
        VERIFY_CONTAINS(full.err, "job.sqlite: cannot be written");
        QVERIFY(readText(files.path("job.sqlite")) == whole);
        QCOMPARE(runShell(files.path(), "ls -A").out, "job.sqlite\nt.json\n"s);

        files.write("other.sqlite", replaceAll(whole, "RfSQ", "else"));
        VERIFY_CONTAINS(runShell(files.path(), "cli sql t.json -o other.sqlite").err, "so it was not replaced");
    }
};

RINGFIRE_TEST(SqlTest);
#include "sql_test.moc"
