#pragma once

#include <QProcess>
#include <QTimer>

namespace ringfire::ui {

/// The command as a shell would need it.
QString shellCommand(const QStringList& words);

/// Runs ringfire-bench, in a process of its own so that no driver or GPU can take the window down. The
/// process is told to stop if the window closes or is killed.
class BenchJob : public QObject {
    Q_OBJECT
public:
    explicit BenchJob(QObject* parent = nullptr);
    ~BenchJob() override;

    /// The one beside this program, or else the one on the path.
    static QString program();

    void start(const QStringList& arguments);
    /// Asks it to stop, and kills it if it does not.
    void stop();
    [[nodiscard]] bool isRunning() const { return m_process.state() != QProcess::NotRunning; }

signals:
    /// Whole lines of either output.
    void printed(const QString& text);
    /// `complaint` is its last message if it did not end well.
    void finished(const QString& complaint);

private:
    void readLines();

    QProcess m_process;
    QTimer m_patience;
    QString m_lastMessage;
};

} // namespace ringfire::ui
