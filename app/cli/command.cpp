#include "app/cli/command.h"

#include "core/base/memory_guard.h"
#include "core/base/text.h"
#include "core/remote/remote_copy.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <future>

namespace ringfire::cli {

void OutputForm::addTo(CLI::App& command)
{
    CLI::Option* asJson = command.add_flag("--json", json, "Print one JSON document");
    command.add_flag("--csv", csv, "Print comma-separated rows")->excludes(asJson);
}

void OutputForm::addWithMarkdownTo(CLI::App& command)
{
    addTo(command);
    command.add_flag("--markdown", markdown, "Print Markdown")->excludes("--json")->excludes("--csv");
}

Form OutputForm::form() const
{
    if (json)
        return Form::Json;
    if (csv)
        return Form::Csv;
    return markdown ? Form::Markdown : Form::Text;
}

void OutputForm::printReport(const Report& report) const
{
    print(writeReport(report, form()));
}

CLI::Validator finiteAmount()
{
    const auto check = [](const std::string& text) {
        const double value = parseReal(text).value_or(-1);
        return value >= 0 && value <= 1e9 ? "" : "must be a number from 0 up";
    };
    return {check, ""};
}

CLI::Option* addPercentOption(CLI::App& command, const std::string& flag, std::optional<double>& percent,
                              const std::string& help)
{
    return command.add_option(flag, percent, help)->check(finiteAmount())->type_name("PERCENT");
}

CLI::Option* addChoiceOption(CLI::App& command, const std::string& flag, std::string& choice,
                             std::span<const std::string_view> names, const std::string& help)
{
    const std::vector<std::string> choices(names.begin(), names.end());
    return command.add_option(flag, choice, help)->check(CLI::IsMember(choices))->type_name("");
}

void addPathsOption(CLI::App& command, std::vector<std::string>& paths, const std::string& help)
{
    command.add_option("PATH", paths, help)->required()->type_name("");
}

void runWithProgress(ProgressForm form, const std::function<void(Progress&)>& work)
{
    Progress progress;
    auto working = std::async(std::launch::async | std::launch::deferred, [&] {
        const MemoryGuard guard;
        work(progress);
    });
    const bool isWatched = form == ProgressForm::Lines || isatty(STDERR_FILENO);
    bool hasOpenLine = false;
    while (isWatched && working.wait_for(std::chrono::milliseconds(250)) == std::future_status::timeout) {
        const std::uint64_t read = progress.bytesRead;
        const std::uint64_t total = progress.bytesTotal;
        if (form == ProgressForm::Lines) {
            // If the reader has gone, this ends the process.
            printAside(fmt::format("{}{} {}\n", kProgressWord, read, total));
        } else if (total > 0 || read > 0) {
            // Before there is anything to read, ssh may be asking for a password.
            printAside(fmt::format("\rReading {} of {}\x1b[K", formatWeight(read, Unit::Size),
                                   formatWeight(total, Unit::Size)));
            hasOpenLine = true;
        }
    }
    if (hasOpenLine)
        printAside("\r\x1b[K");
    working.get();
}

Loaded loadAll(const std::vector<std::string>& paths, const FileDigester& digest, const ReadChoices& choices)
{
    Loaded loaded;
    runWithProgress(ProgressForm::Terminal, [&](Progress& progress) {
        loaded = loadCaptures({paths.begin(), paths.end()}, progress, {usableCores()}, digest, choices);
    });
    std::vector<std::string> refusals;
    refusals.reserve(loaded.refusals.size());
    for (const Problem& refusal : loaded.refusals)
        refusals.push_back(printable(refusal.file + ": " + refusal.example));
    if (!refusals.empty())
        throw Error(join(refusals, "\n  "));
    return loaded;
}

void printProblems(const Capture& capture)
{
    for (const Problem& problem : capture.problems)
        printAside(fmt::format("{}: {}\n", isDamage(problem.kind) ? "warning" : "note", problem.message()));
}

void print(std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
    if (std::ferror(stdout) != 0)
        throw Error(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

void printAside(std::string_view text)
{
    std::fwrite(text.data(), 1, text.size(), stderr);
}

void checkOutputOption(const std::string& output, const std::vector<std::string>& inputs, OutputFormat format)
{
    if (remotePathOf(output))
        warn(fmt::format("{} will be a local file: nothing is written to other hosts", printable(output)));
    if (output != kStandardStream)
        checkOutput(output, format, {inputs.begin(), inputs.end()});
}

void writeCheckedOutput(const std::string& output, std::string_view text)
{
    if (output == kStandardStream)
        print(text);
    else
        writeFileAtomically(output, text);
}

void warn(std::string_view text)
{
    printAside(fmt::format("warning: {}\n", text));
}

} // namespace ringfire::cli
