#include "tests/support/support.h"

#include "core/base/text.h"
#include "core/report/flame_export.h"
#include "core/rules/rule_file.h"
#include "core/rules/rule_parser.h"

#include <QCoreApplication>
#include <QProcess>
#include <fmt/core.h>

#include <fstream>

namespace ringfire::test {

Path sourcePath(std::string_view name)
{
    return std::filesystem::absolute(Path(qgetenv("RINGFIRE_SOURCE_DIR").toStdString()) / name);
}

Path dataPath(std::string_view name)
{
    return sourcePath("tests/data") / name;
}

QString cliProgram()
{
    return QCoreApplication::applicationDirPath() + "/ringfire-cli";
}

Path corpusPath(std::string_view name)
{
    const Path root = qgetenv("RINGFIRE_CORPUS").toStdString();
    return std::filesystem::is_directory(root) ? root / name : Path();
}

std::string readText(const Path& path)
{
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

Json readJson(const Path& path)
{
    return Json::parse(readText(path));
}

Path Scratch::path(std::string_view name) const
{
    const Path folder = m_folder.path().toStdString();
    return name.empty() ? folder : folder / name;
}

Path Scratch::write(std::string_view name, std::string_view content) const
{
    std::filesystem::create_directories(path(name).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
}

std::shared_ptr<const Capture> load(const Path& path, ChunkOptions chunks)
{
    Progress progress;
    const Loaded loaded = loadCaptures({path}, progress, chunks);
    if (loaded.captures.size() != 1)
        throw Error(loaded.refusals.empty() ? "several captures" : loaded.refusals[0].message());
    return loaded.captures[0];
}

std::shared_ptr<const Capture> loadText(std::string_view content, ChunkOptions chunks)
{
    return load(Scratch().write("capture", content), chunks);
}

std::shared_ptr<const RuleSet> rulesOf(std::string_view nameOrText)
{
    if (builtInText(nameOrText))
        return openRules(std::string(nameOrText)).set;
    return std::make_shared<const RuleSet>(parseRules(nameOrText, "test.toml"));
}

Scene sceneOf(const std::shared_ptr<const Capture>& capture, std::string_view rules, std::optional<Metric> metric)
{
    return buildScene({capture, rulesOf(rules), metric.value_or(metricsOf(*capture).front())}, Progress());
}

std::string stacksOf(const Capture& capture, Metric metric, const Filter& filter)
{
    const Weights weights = weigh(capture, metric, filter, Progress());
    std::vector<std::string> lines;
    for (std::size_t node = 0; node < capture.tree.size(); ++node) {
        if (weights[node] == 0)
            continue;
        std::vector<std::string> names;
        for (const FrameId frame : capture.tree.stack(toId<NodeId>(node)))
            names.emplace_back(capture.frames[frame].name);
        lines.push_back(fmt::format("{} {}\n", join(names, ";"), weights[node]));
    }
    std::ranges::sort(lines);
    return join(lines, "");
}

std::string foldedTextOf(const Scene& scene)
{
    std::string text;
    writeFolded(scene, [&](std::string_view line) { text += line; });
    return text;
}

Weight weightOf(const Scene& scene, std::string_view domain)
{
    const auto found = std::ranges::find(scene.totals->domains, domain, &DomainTotal::name);
    return found == scene.totals->domains.end() ? 0 : found->weight;
}

std::string problemsOf(const Capture& capture)
{
    std::vector<std::string> parts;
    parts.reserve(capture.problems.size());
    for (const Problem& problem : capture.problems)
        parts.push_back(fmt::format("{}:{}", problemName(problem.kind), problem.count));
    return join(parts, " ");
}

std::string errorOf(const std::function<void()>& action)
{
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "nothing was thrown";
}

namespace {

CliResult runProgram(const QString& program, const QStringList& arguments, const Path& folder = {})
{
    QProcess process;
    process.setWorkingDirectory(QString::fromStdString(folder.string()));
    process.start(program, arguments);
    if (!process.waitForFinished(120'000) || process.exitStatus() != QProcess::NormalExit)
        return {};
    return {process.exitCode(), process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

} // namespace

CliResult runCli(const std::vector<std::string>& arguments)
{
    QStringList list;
    for (const std::string& argument : arguments)
        list << QString::fromStdString(argument);
    return runProgram(cliProgram(), list);
}

CliResult runShell(const Path& folder, const std::string& line)
{
    const QString script = R"(cli() { "$0" "$@"; }; )" + QString::fromStdString(line);
    return runProgram("bash", {"-c", script, cliProgram()}, folder);
}

} // namespace ringfire::test
