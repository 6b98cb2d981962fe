#include "core/report/html/html_report.h"

#include "core/analysis/overview/contents.h"
#include "core/base/text.h"
#include "core/load/report_mark.h"
#include "core/report/advice_report.h"
#include "core/report/html/sections.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

namespace ringfire {
namespace page {
namespace {

struct PageFile {
    std::string_view name;
    std::string_view text;
};

constexpr std::array<PageFile, 2> kPageFiles{{
#include "report_files.inc"
}};
constexpr std::string_view kScriptSha256 =
#include "report_script_hash.inc"
    ;

std::string_view pageFile(std::string_view name)
{
    return std::ranges::find(kPageFiles, name, &PageFile::name)->text;
}

/// It lets the page load nothing, and run only its own script.
std::string securityPolicy()
{
    std::string hash;
    for (std::size_t at = 0; at < kScriptSha256.size(); at += 2)
        hash += static_cast<char>(parseInteger<int>(kScriptSha256.substr(at, 2), 16).value());
    return fmt::format(
        "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'; base-uri 'none'; form-action 'none'",
        absl::Base64Escape(hash));
}

Subject subjectOf(const SceneRequest& shown, const KnownAnalyses& known, const Progress& progress)
{
    const SceneRequest plain{
        .capture = shown.capture, .rules = shown.rules, .metric = shown.metric, .filter = shown.filter};
    Subject subject{std::make_shared<const Scene>(buildScene(plain, progress, known.scene.get())), known.job};
    const std::shared_ptr<const Capture>& declared = subject.scene->declared;
    if (!subject.job || subject.job->capture != declared) {
        JobAnalysis job = analyseJob(declared, progress);
        job.recorded = shown.capture;
        subject.job = std::make_shared<const JobAnalysis>(std::move(job));
    }
    subject.path = known.path && &known.path->capture() == declared.get() ? known.path : subject.scene->path;
    if (!subject.path && hasCriticalPath(*declared))
        subject.path = std::make_shared<const JobPath>(declared, subject.job->matching, progress);
    subject.advice = std::make_shared<const Advice>(
        adviseOn(subject.job, subject.path.get(), *subject.scene->recordedVerdicts, progress));
    return subject;
}

struct PageSection {
    const char* id;
    const char* title;
    std::function<Html()> build;
};

std::vector<Problem> problemsOfRequest(const HtmlReportRequest& request)
{
    std::vector captures{request.shown.capture};
    if (request.diff) {
        for (const DiffSide& side : {request.diff->sides.base, request.diff->sides.candidate}) {
            if (std::ranges::count(captures, side.capture) == 0)
                captures.push_back(side.capture);
        }
    }
    std::vector<Problem> problems = request.refusals;
    for (const std::shared_ptr<const Capture>& capture : captures)
        problems.insert(problems.end(), capture->problems.begin(), capture->problems.end());
    return problems;
}

std::vector<PageSection> sectionsOfPage(const HtmlReportRequest& request, const Subject& subject,
                                        const Progress& progress)
{
    std::vector<PageSection> sections{
        {"diff", "Diff", [&] { return request.diff ? diffSection(*request.diff, progress) : Html(); }},
        {"overview", "Overview", [&] { return overviewSection(subject, request.peaks, progress); }},
        {"hangs", "Hangs and logs", [&] { return hangsSection(subject); }},
        {"flame", "Flame graph", [&] { return flameSection(subject, progress); }},
        {"steps", "Steps", [&] { return stepsSection(subject, progress); }},
        {"ranks", "Ranks", [&] { return ranksSection(subject, progress); }},
        {"operators", "Operators", [&] { return operatorsSection(subject, request.peaks, progress); }},
        {"collectives", "Collectives", [&] { return collectivesSection(subject, progress); }},
        {"memory", "Memory", [&] { return memorySection(subject, progress); }},
        {"problems", "Problems", [&] { return problemsSection(problemsOfRequest(request), subject.rules()); }}};
    // Stacks alone have little to say in an overview.
    if (firstViewOf(*request.shown.capture) == Tab::Flame && !subject.path)
        std::swap(sections[1], sections[3]);
    return sections;
}

Html pageHeader(const HtmlReportRequest& request, const Scene& scene)
{
    const Capture& capture = *request.shown.capture;
    std::vector<std::string> facts{describeContents(capture)};
    if (request.shown.filter != Filter())
        facts.push_back(scene.describe());
    if (!capture.holdsOnlyLogs())
        facts.push_back(fmt::format("the {} rules", scene.rules().name));
    Html header = element("h1", {}, capture.name) + element("span", "dim", join(facts, " · "));
    if (const std::string problems = describeProblems(problemsOfRequest(request)); !problems.empty())
        header += element("a", "warning", problems, {{"href", "#problems"}});
    return element("header", {}, header);
}

constexpr std::string_view kPageFrame = R"({mark}<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="generator" content="Ringfire {version}">
<title>{name} – Ringfire</title>
<style>{style}</style>
</head>
<body>
{header}
<nav><div>{links}</div></nav>
<main>
{sections}
<footer>Written by Ringfire {version}. ~ marks what is inferred, ≥ a lower bound, ? what is unknown, and … where a long name was cut.</footer>
</main>
<script>{script}</script>
</body>
</html>
)";

} // namespace
} // namespace page

std::string writeHtmlReport(const HtmlReportRequest& request, Progress& progress)
{
    using namespace page;
    const Subject subject = subjectOf(request.shown, request.known, progress);
    const std::vector<PageSection> sections = sectionsOfPage(request, subject, progress);
    progress.bytesRead = 0;
    progress.bytesTotal = sections.size();
    Html links;
    Html body;
    for (const PageSection& section : sections) {
        const Html content = section.build();
        progress.throwIfCancelled();
        ++progress.bytesRead;
        if (content.empty())
            continue;
        links += element("a", {}, section.title, {{"href", fmt::format("#{}", section.id)}});
        body += element("section", {}, element("h2", {}, section.title) + content, {{"id", section.id}});
    }
    return fmt::format(fmt::runtime(kPageFrame), fmt::arg("mark", kReportMark), fmt::arg("policy", securityPolicy()),
                       fmt::arg("version", RINGFIRE_VERSION),
                       fmt::arg("name", Html(request.shown.capture->name).markup()),
                       fmt::arg("style", pageFile("style")), fmt::arg("script", pageFile("script")),
                       fmt::arg("header", pageHeader(request, *subject.scene).markup()),
                       fmt::arg("links", links.markup()), fmt::arg("sections", body.markup()));
}

std::string writeFindingsAsMarkdown(const SceneRequest& shown, const KnownAnalyses& known, const Progress& progress)
{
    return writeReport(adviceReport(page::subjectOf(shown, known, progress).advice), Form::Markdown);
}

} // namespace ringfire
