#pragma once

#include "core/model/run_file.h"
#include "tests/support/support.h"

#include <QProcess>

namespace ringfire::test {

/// The real ringfire-bench, writing its run into a scratch folder.
class BenchProcess {
public:
    /// `launcher`, if given, is a command that the benchmark's own is added to.
    explicit BenchProcess(const QString& arguments, const QStringList& launcher = {},
                          const QStringList& environment = {});

    static QString program();

    /// The exit status.
    int finish();
    /// Waits until the run file has a row.
    void awaitRow() const;
    [[nodiscard]] Run run() const { return readRunFile(m_scratch.path("run.json")); }
    [[nodiscard]] int pid() const { return static_cast<int>(m_process.processId()); }
    /// By rank.
    [[nodiscard]] std::vector<int> rankPids() const;
    /// Files other than the run.
    [[nodiscard]] std::ptrdiff_t leftovers() const;

    std::string out;
    std::string err;

private:
    Scratch m_scratch;
    QProcess m_process;
};

bool isAlive(int pid);

/// "0+1 2+3".
std::string groupsOf(const RunRow& row);

/// What is amiss in a run that should be whole, right, and traced without loss.
std::string faultsOf(const Run& run);

} // namespace ringfire::test
