#pragma once

#include <QObject>

#include <functional>
#include <memory>

namespace ringfire::test {

bool registerTest(const char* sourceFile, std::unique_ptr<QObject> (*make)()) noexcept;

/// Runs the test named by the first argument, which is its file's name without the ending, or else all.
/// Further arguments go to Qt Test.
int runTests(int argc, char** argv);

} // namespace ringfire::test

/// Lets many test classes share one executable.
#define RINGFIRE_TEST(Class)                                                                                           \
    const bool registered##Class =                                                                                     \
        ringfire::test::registerTest(__FILE__, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); })
