#include "app/cli/command.h"
#include "core/report/rule_report.h"
#include "core/rules/rule_edit.h"
#include "core/rules/rule_parser.h"

namespace ringfire::cli {
namespace {

void addRulesList(CLI::App& rules)
{
    struct Options : OutputForm {
        std::string set;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = rules.add_subcommand("list", "The built-in sets, or the rules of one set in their order");
    command->footer("Example:\n  ringfire-cli rules list pytorch");
    command->add_option("SET,--rules", options->set, "A built-in name or a rule file")->type_name("");
    options->addTo(*command);
    command->callback([options] {
        if (!options->set.empty())
            return options->printReport(ruleSetReport(*openRules(options->set).set));
        std::vector<RuleSet> sets;
        for (const std::string& name : builtInNames())
            sets.push_back(*openRules(name).set);
        options->printReport(ruleSetsReport(std::move(sets)));
    });
}

void addRulesCheck(CLI::App& rules)
{
    struct Options : OutputForm {
        std::string file;
        std::vector<std::string> captures;
        bool strict = false;
        ReadChoices reading;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = rules.add_subcommand(
        "check", "Check a rule file and its examples; with captures, find dead and shadowed rules");
    command->footer("Exits 1 if the file is invalid, and 3 if an example fails.\n\nExample:\n  ringfire-cli rules "
                    "check team.toml traces/ --strict");
    command->add_option("FILE", options->file, "A rule file or a built-in name")->required()->type_name("");
    CLI::Option* captures =
        command->add_option("CAPTURE", options->captures, "Files or folders to try the rules on")->type_name("");
    command->add_flag("--strict", options->strict, "Exit 3 for a dead or shadowed rule too")->needs(captures);
    addReadOptions(*command, options->reading);
    options->addTo(*command);
    command->callback([options] {
        const auto set = openRules(options->file).set;
        RuleCheck check{set, failingExamples(set), {}};
        if (!options->captures.empty()) {
            const auto loaded = loadAll(options->captures, {}, options->reading).captures;
            for (const auto& capture : loaded)
                printProblems(*capture);
            check.audit = auditRules(set, loaded, Progress());
        }
        options->printReport(ruleCheckReport(check));
        if (!check.failures.empty() || (options->strict && !check.idleRules().empty()))
            throw CheckDidNotHold();
    });
}

void addRulesExport(CLI::App& rules)
{
    struct Options {
        std::string set;
        std::string output;
        bool whole = false;
    };
    const auto options = std::make_shared<Options>();
    CLI::App* command = rules.add_subcommand("export", "Write a set as TOML, or as JSON for Mosaic");
    command->footer("Example:\n  ringfire-cli rules export team.toml --whole -o all-rules.toml");
    command->add_option("SET", options->set, "A built-in name or a rule file")->required()->type_name("");
    const auto checkEnding = [](const std::string& path) -> std::string {
        const bool known = path.ends_with(".toml") || path.ends_with(".json") || path == kStandardStream;
        return known ? "" : "the name must end in .toml or .json";
    };
    command->add_option("-o,--output", options->output, "A name that ends in .toml or .json, or - to print TOML")
        ->required()
        ->check(checkEnding)
        ->type_name("OUT");
    command->add_flag("--whole", options->whole, "Write out the inherited rules too, in place of extends");
    command->callback([options] {
        const RuleSource source = openRules(options->set);
        const bool isBuiltIn = source.from == RuleSource::From::BuiltIn;
        checkOutputOption(options->output, {isBuiltIn ? "" : options->set});
        const RuleSource exported = options->whole ? wholeRules(source) : source;
        if (options->output == kStandardStream)
            return print(exported.text);
        for (const std::string& loss : exportRules(exported, options->output))
            warn(loss);
    });
}

} // namespace

void addRules(CLI::App& app)
{
    CLI::App* rules = app.add_subcommand("rules", "List, check and export rule sets");
    rules->footer("Example:\n  ringfire-cli rules check team.toml");
    rules->require_subcommand(1);
    addRulesList(*rules);
    addRulesCheck(*rules);
    addRulesExport(*rules);
}

} // namespace ringfire::cli
