#include "tests/bench/bench_process.h"

#include "core/base/text.h"

#include <QCoreApplication>
#include <fmt/ranges.h>

namespace ringfire::test {

BenchProcess::BenchProcess(const QString& arguments, const QStringList& launcher, const QStringList& environment)
{
    const QString folder = QString::fromStdString(m_scratch.path());
    m_process.start("env",
                    environment + QStringList{"TMPDIR=" + folder} + launcher
                        + QStringList{program(), "-o", folder + "/run.json"} + arguments.split(' '));
}

QString BenchProcess::program()
{
    return QCoreApplication::applicationDirPath() + "/ringfire-bench";
}

int BenchProcess::finish()
{
    const bool ended = m_process.waitForFinished(240'000) || m_process.state() == QProcess::NotRunning;
    out = m_process.readAllStandardOutput().toStdString();
    err = m_process.readAllStandardError().toStdString();
    return ended && m_process.exitStatus() == QProcess::NormalExit ? m_process.exitCode() : -1;
}

void BenchProcess::awaitRow() const
{
    if (!QTest::qWaitFor([&] { return exists(m_scratch.path("run.json")) && !run().rows.empty(); }, 120'000))
        qFatal("No row has come");
}

std::vector<int> BenchProcess::rankPids() const
{
    std::map<std::string, int> byRank;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        const auto child = parseInteger<int>(entry.path().filename().string());
        try {
            if (!child || !contains(readText(entry.path() / "status"), fmt::format("\nPPid:\t{}\n", pid())))
                continue;
        } catch (const std::ios_base::failure&) {
            continue; // it has just ended
        }
        const std::string environment = readText(entry.path() / "environ");
        for (const std::string_view variable : split(environment, '\0')) {
            if (variable.starts_with("RINGFIRE_RANK=") || variable.starts_with("RANK=")
                || variable.starts_with("OMPI_COMM_WORLD_RANK="))
                byRank[std::string(variable)] = *child;
        }
    }
    std::vector<int> pids;
    pids.reserve(byRank.size());
    for (const auto& entry : byRank)
        pids.push_back(entry.second);
    return pids;
}

std::ptrdiff_t BenchProcess::leftovers() const
{
    return std::distance(std::filesystem::directory_iterator(m_scratch.path()), {})
        - (exists(m_scratch.path("run.json")) ? 1 : 0);
}

bool isAlive(int pid)
try {
    const std::string status = readText(fmt::format("/proc/{}/status", pid));
    return !status.empty() && !contains(status, "State:\tZ");
} catch (const std::ios_base::failure&) {
    return false;
}

std::string groupsOf(const RunRow& row)
{
    std::vector<std::string> groups;
    groups.reserve(row.groups.size());
    for (const GroupResult& group : row.groups)
        groups.push_back(fmt::format("{}", fmt::join(group.ranks, "+")));
    return join(groups, " ");
}

std::string faultsOf(const Run& run)
{
    if (run.outcome != Outcome::Done || run.rows.empty() || run.rows.size() + run.refused.size() != run.plannedRows)
        return fmt::format("{} of {} rows: {}", run.rows.size(), run.plannedRows, run.ending);
    for (const RunRow& row : run.rows) {
        const bool isBarrier = row.kind == CollectiveKind::Barrier;
        const bool checksInPlace = row.kind != CollectiveKind::AllToAll && row.kind != CollectiveKind::SendRecv;
        if (!isBarrier && (row.outOfPlace.wrong != 0 || (checksInPlace && row.inPlace.value().wrong != 0)))
            return row.describe() + " is wrong or unchecked";
        const Measurement& measured = row.outOfPlace;
        const bool isTraced = run.plan.aggregation == 1;
        const int recorded = isTraced ? std::min(run.ranksOf(row), 8) * run.plan.concurrent : 0;
        if (measured.nanos <= 0 || (!measured.traced && isTraced && row.groups.empty()) || measured.lost > 0
            || std::cmp_not_equal(measured.records.size(), recorded))
            return row.describe() + " lacks times";
        for (const CollectiveRecords& records : measured.records) {
            if (std::cmp_not_equal(records.starts.size(), row.perReplay * row.replays))
                return row.describe() + " lacks records";
        }
    }
    return {};
}

} // namespace ringfire::test
