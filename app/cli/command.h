#pragma once

#include "core/analysis/flame/scene.h"
#include "core/analysis/operators/peaks.h"
#include "core/load/loader.h"
#include "core/load/output_file.h"
#include "core/rules/rule_file.h"
#include "core/table/report.h"

#include <CLI/CLI.hpp>

#include <span>

namespace ringfire::cli {

enum ExitStatus : std::uint8_t { Done = 0, Failed = 1, WrongUsage = 2, CheckFailed = 3 };

/// Ends a command whose findings are already printed.
struct CheckDidNotHold : std::exception {};

// Each adds a subcommand that runs when it is parsed, and throws an Error if it fails.
void addAdvise(CLI::App& app);
void addPath(CLI::App& app);
void addSummary(CLI::App& app);
void addExplain(CLI::App& app);
void addFlame(CLI::App& app);
void addOperators(CLI::App& app);
void addCollectives(CLI::App& app);
void addSteps(CLI::App& app);
void addMemory(CLI::App& app);
void addDiff(CLI::App& app);
void addPack(CLI::App& app);
void addReport(CLI::App& app);
void addSql(CLI::App& app);
void addRules(CLI::App& app);
void addRuns(CLI::App& app);
void addPlan(CLI::App& app);
void addCompare(CLI::App& app);
void addHosts(CLI::App& app);
void addTune(CLI::App& app);

struct OutputForm {
    bool json = false;
    bool csv = false;
    bool markdown = false;

    /// --json and --csv.
    void addTo(CLI::App& command);
    /// Those and --markdown.
    void addWithMarkdownTo(CLI::App& command);
    [[nodiscard]] Form form() const;
    void printReport(const Report& report) const;
};

void addRulesOption(CLI::App& command, std::string& rules);
/// --graphs and --step-frame.
void addReadOptions(CLI::App& command, ReadChoices& choices);
/// Takes a number from 0 up.
CLI::Validator finiteAmount();
CLI::Option* addPercentOption(CLI::App& command, const std::string& flag, std::optional<double>& percent,
                              const std::string& help);
/// Takes one of `names`.
CLI::Option* addChoiceOption(CLI::App& command, const std::string& flag, std::string& choice,
                             std::span<const std::string_view> names, const std::string& help);
/// The files and folders that a command requires.
void addPathsOption(CLI::App& command, std::vector<std::string>& paths, const std::string& help);
/// Throws an Error unless the rules have the domain of --domain.
void checkDomain(const RuleSet& rules, const std::optional<std::string>& domain);

/// --peak-tflops, --peak-gb-s and --peaks.
struct PeakOptions {
    std::optional<double> teraflops, gigabytesPerSecond;
    std::optional<std::string> file;

    void addTo(CLI::App& command);
    /// The installed ones, with these in their place.
    [[nodiscard]] Peaks peaks() const;
};

/// --device and --at.
struct MemoryOptions {
    std::string device;
    std::string at;

    /// The metric that they ask for, if any.
    [[nodiscard]] std::string impliedMetric() const;
    void addTo(CLI::App& command);
    /// Sets the filter of a request that has its capture, rank and metric.
    void applyTo(SceneRequest& request) const;
};

/// The options that choose what of a capture to look at.
struct CaptureOptions {
    std::vector<std::string> paths;
    std::string rules{kDefaultRules};
    std::string metric;
    std::optional<int> rank;
    std::optional<std::int64_t> step;
    std::optional<std::string> thread;
    std::optional<std::size_t> capture;
    MemoryOptions memory;
    ReadChoices reading;
    bool takesLogsAlone = false; ///< the command has something to say of a capture without rows

    /// The paths, --rules, --rank, --capture and the ReadChoices.
    void addTo(CLI::App& command);
    /// --metric, --step, --thread and the MemoryOptions.
    void addMetricTo(CLI::App& command);
    /// Loads the paths, and prints their problems.
    [[nodiscard]] std::shared_ptr<const Capture> load(const FileDigester& digest = {}) const;
    /// A request for the metric and the part of a capture that the options choose. It has no rules.
    [[nodiscard]] SceneRequest select(std::shared_ptr<const Capture> loaded) const;
    /// Both of those, with the rules.
    [[nodiscard]] SceneRequest open() const;
};

/// A line that rewrites itself, if there is a terminal, or lines for another program.
enum class ProgressForm : std::uint8_t { Terminal, Lines };
void runWithProgress(ProgressForm form, const std::function<void(Progress&)>& work);

/// Loads with progress on a terminal. Throws an Error if any of the paths is refused.
Loaded loadAll(const std::vector<std::string>& paths, const FileDigester& digest = {}, const ReadChoices& choices = {});
void printProblems(const Capture& capture);

/// Writes to standard output, and throws an Error if that fails.
void print(std::string_view text);
/// Writes to standard error. A result is worth more than a note, so a failure is passed over.
void printAside(std::string_view text);
void warn(std::string_view text);

/// Throws an Error if the file of -o must not or cannot be written. Call it before the work.
void checkOutputOption(const std::string& output, const std::vector<std::string>& inputs,
                       OutputFormat format = OutputFormat::Other);
/// Writes the file that checkOutputOption() has accepted, or prints the text if that is -.
void writeCheckedOutput(const std::string& output, std::string_view text);

} // namespace ringfire::cli
