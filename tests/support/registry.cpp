#include "tests/support/registry.h"

#include <QTest>

#include <filesystem>
#include <map>

namespace ringfire::test {
namespace {

auto& registeredTests()
{
    static std::map<std::string, std::unique_ptr<QObject> (*)()> tests;
    return tests;
}

} // namespace

bool registerTest(const char* sourceFile, std::unique_ptr<QObject> (*make)()) noexcept
{
    return registeredTests().emplace(std::filesystem::path(sourceFile).stem().string(), make).second;
}

int runTests(int argc, char** argv)
{
    if (argc > 1) {
        if (!registeredTests().contains(argv[1]))
            qFatal("there is no test named %s", argv[1]);
        return QTest::qExec(registeredTests()[argv[1]]().get(), argc - 1, argv + 1);
    }
    int failures = 0;
    for (const auto& [name, make] : registeredTests())
        failures += QTest::qExec(make().get(), argc, argv);
    return failures;
}

} // namespace ringfire::test
