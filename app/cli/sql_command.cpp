#include "app/cli/command.h"
#include "core/base/text.h"
#include "core/sql/query_report.h"
#include "core/sql/sql_export.h"

namespace ringfire::cli {
namespace {

struct SqlOptions : CaptureOptions, PeakOptions, OutputForm {
    std::optional<std::string> output;

    [[nodiscard]] SqlInputs inputs() const
    {
        auto set = openRules(rules).set;
        return {load(), std::move(set), [this] { return peaks(); }};
    }
};

void writeSqlTables(const SqlOptions& options)
{
    if (*options.output == kStandardStream)
        throw CLI::ValidationError("-o", "a database cannot go to standard output. Name a file");
    const std::string& first = options.paths.front();
    if (std::error_code ignored;
        options.paths.size() > 1 && !std::filesystem::exists(first, ignored) && contains(lowerCase(first), "select "))
        throw CLI::ValidationError("-o", "it writes all tables, and takes no query. Use --csv for a query's rows");
    checkOutputOption(*options.output, options.paths, OutputFormat::SqlTables);
    SqlCatalog catalog(options.inputs());
    exportSqlTables(catalog, *options.output, Progress());
}

void printQuery(SqlOptions& options)
{
    if (options.paths.size() < 2)
        throw CLI::ValidationError("give a query and then the paths, or the paths and -o FILE");
    const std::string query = options.paths.front();
    options.paths.erase(options.paths.begin());
    SqlCatalog catalog(options.inputs());
    Progress progress;
    const auto result = std::make_shared<const QueryResult>(runQuery(catalog, query, progress));
    for (const std::string& note : result->notes)
        warn(note);
    options.printReport(queryReport(result));
}

} // namespace

void addSql(CLI::App& app)
{
    const auto options = std::make_shared<SqlOptions>();
    CLI::App* command =
        app.add_subcommand("sql", "Run an SQL query on a capture, or write its tables to an SQLite file");
    command->footer(
        "Examples:\n"
        "  ringfire-cli sql \"SELECT name, sum(dur) FROM slice GROUP BY name ORDER BY 2 DESC LIMIT 10\" traces/\n"
        "  ringfire-cli sql traces/ -o job.sqlite");
    options->takesLogsAlone = true;
    options->CaptureOptions::addTo(*command);
    command->remove_option(command->get_option("--rank"));
    command->get_option("PATH")->description("The query, unless -o is given; then files, folders or archives of ranks");
    options->PeakOptions::addTo(*command);
    options->OutputForm::addTo(*command);
    command->add_option("-o,--output", options->output, "Write all tables to an SQLite file, in place of a query")
        ->type_name("FILE")
        ->excludes("--json")
        ->excludes("--csv");
    command->callback([options] {
        if (options->output)
            writeSqlTables(*options);
        else
            printQuery(*options);
    });
}

} // namespace ringfire::cli
