#include "ui/benchmark/bench_job.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRegularExpression>

#include <QStandardPaths>
#include <csignal>
#include <sys/prctl.h>

namespace ringfire::ui {
namespace {

/// The benchmark gives its ranks three seconds to answer, and three more to release their devices.
constexpr int kTimeToStopMs = 8000;

} // namespace

QString shellCommand(const QStringList& words)
{
    static const QRegularExpression kPlain("\\A[A-Za-z0-9_@%+=:,./-]+\\z");
    QStringList quoted;
    for (QString word : words)
        quoted << (kPlain.match(word).hasMatch() ? word : "'" + word.replace("'", "'\\''") + "'");
    return quoted.join(' ');
}

BenchJob::BenchJob(QObject* parent)
    : QObject(parent)
{
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setChildProcessModifier([] {
        std::signal(SIGHUP, SIG_DFL);
        prctl(PR_SET_PDEATHSIG, SIGHUP);
    });
    m_patience.setSingleShot(true);
    connect(&m_patience, &QTimer::timeout, &m_process, &QProcess::kill);
    connect(&m_process, &QProcess::readyRead, this, &BenchJob::readLines);
    connect(&m_process, &QProcess::finished, this, [this](int status, QProcess::ExitStatus how) {
        m_patience.stop();
        readLines();
        if (how == QProcess::CrashExit)
            m_lastMessage = tr("ringfire-bench died of signal %1.").arg(status);
        else if (m_lastMessage.isEmpty())
            m_lastMessage = tr("ringfire-bench ended with status %1. See the log.").arg(status);
        emit finished(status == 0 && how == QProcess::NormalExit ? QString() : m_lastMessage);
    });
    connect(&m_process, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart)
            emit finished(tr("%1 could not be started: %2.").arg(program(), m_process.errorString()));
    });
}

BenchJob::~BenchJob()
{
    m_process.disconnect(this);
    if (isRunning()) {
        kill(static_cast<pid_t>(m_process.processId()), SIGHUP);
        m_process.waitForFinished(kTimeToStopMs);
    }
}

QString BenchJob::program()
{
    const QString beside = QCoreApplication::applicationDirPath() + "/ringfire-bench";
    return QFileInfo(beside).isExecutable() && QStandardPaths::findExecutable("ringfire-bench") != beside
        ? beside
        : "ringfire-bench";
}

void BenchJob::start(const QStringList& arguments)
{
    m_lastMessage.clear();
    m_process.start(program(), arguments, QIODevice::ReadOnly);
}

void BenchJob::stop()
{
    m_process.terminate();
    m_patience.start(kTimeToStopMs);
}

void BenchJob::readLines()
{
    const QString prefix = "ringfire-bench: ";
    QStringList lines;
    while (m_process.canReadLine()) {
        lines << QString::fromUtf8(m_process.readLine().chopped(1));
        if (lines.last().startsWith(prefix))
            m_lastMessage = lines.last().mid(prefix.size());
    }
    if (!lines.empty())
        emit printed(lines.join('\n'));
}

} // namespace ringfire::ui
