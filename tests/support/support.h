#pragma once

#include "core/analysis/flame/scene.h"
#include "core/load/loader.h"
#include "tests/support/registry.h"

#include <QTemporaryDir>
#include <QTest>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <iostream>

template <>
inline char* QTest::toString(const std::string& text)
{
    return qstrdup(text.c_str());
}

/// Shows the whole text when it lacks the part.
#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const std::string& wholeText(text);                                                                            \
        QVERIFY2(wholeText.find(part) != std::string::npos, wholeText.c_str());                                        \
    } while (false)

/// For tests of captures that cannot be kept in the repository. CI must not pass without them.
#define REQUIRE_CORPUS()                                                                                               \
    do {                                                                                                               \
        if (!ringfire::test::corpusPath("").empty())                                                                   \
            break;                                                                                                     \
        if (!qEnvironmentVariableIsEmpty("CI"))                                                                        \
            QFAIL("CI is set, and RINGFIRE_CORPUS does not name the corpus folder");                                   \
        QSKIP("RINGFIRE_CORPUS does not name the corpus folder");                                                      \
    } while (false)

namespace ringfire::test {

using namespace std::string_literals;
using Json = nlohmann::ordered_json;
using Path = std::filesystem::path;

/// Under the checkout, which is the folder that RINGFIRE_SOURCE_DIR names, or else the current one.
Path sourcePath(std::string_view name);
/// Under tests/data.
Path dataPath(std::string_view name);
/// Under the folder that RINGFIRE_CORPUS names; empty if there is none.
Path corpusPath(std::string_view name);

std::string readText(const Path& path);
Json readJson(const Path& path);

/// A folder that goes away with the test.
class Scratch {
public:
    [[nodiscard]] Path path(std::string_view name = {}) const;
    Path write(std::string_view name, std::string_view content) const;

private:
    QTemporaryDir m_folder;
};

/// The one capture at `path`. Throws an Error with the refusal if there is none.
std::shared_ptr<const Capture> load(const Path& path, ChunkOptions chunks = {2});
std::shared_ptr<const Capture> loadText(std::string_view content, ChunkOptions chunks = {2});

/// A built-in set, or else TOML text.
std::shared_ptr<const RuleSet> rulesOf(std::string_view nameOrText);
Scene sceneOf(const std::shared_ptr<const Capture>& capture, std::string_view rules = "pytorch",
              std::optional<Metric> metric = {});

/// Each stack that has weight as "a;b 12", by frame names alone, a line each and sorted.
std::string stacksOf(const Capture& capture, Metric metric, const Filter& filter = {});
std::string foldedTextOf(const Scene& scene);
Weight weightOf(const Scene& scene, std::string_view domain);
/// "truncated:1 bad-time:2".
std::string problemsOf(const Capture& capture);
/// The text of the Error that `action` throws.
std::string errorOf(const std::function<void()>& action);

struct CliResult {
    int status = -1;
    std::string out;
    std::string err;

    [[nodiscard]] Json json() const { return Json::parse(out); }
};
QString cliProgram();
CliResult runCli(const std::vector<std::string>& arguments);
/// Runs a line of bash in a folder, where `cli` is the program.
CliResult runShell(const Path& folder, const std::string& line);

/// Checks a RapidCheck property with a fixed seed, and prints the case that fails.
template <typename Property>
bool holds(int cases, Property property)
{
    rc::detail::TestParams parameters;
    parameters.seed = 20261225;
    parameters.maxSuccess = cases;
    rc::detail::TestListenerAdapter silent;
    const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(), parameters, silent);
    const bool passed = result.template is<rc::detail::SuccessResult>();
    if (!passed)
        rc::detail::printResultMessage(result, std::cerr);
    return passed;
}

} // namespace ringfire::test
