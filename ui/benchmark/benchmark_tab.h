#pragma once

#include "ui/benchmark/bench_job.h"
#include "ui/session/session.h"

#include <QDateTime>
#include <QDir>
#include <QWidget>

class QLabel;
class QListWidget;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace ringfire::ui {

class Banner;
class BenchForm;
class RunView;

/// Starts and stops benchmarks, and shows their runs. The history is a folder of run files, and a run that is
/// under way is shown by reading its file as it grows.
class BenchmarkTab : public QWidget {
    Q_OBJECT
public:
    BenchmarkTab(Session& session, const QString& historyFolder, QWidget* parent = nullptr);

    /// Shows a run file from anywhere.
    void showRun(const QString& path);
    [[nodiscard]] bool isProbing() const { return m_probe.isRunning(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* buildControls();
    void showDevices(const QString& complaint);
    void refreshCommand();
    void start();
    void onFinished(const QString& complaint);
    void loadShownRun();
    void listHistory();
    void showHistoryMenu(const QPoint& position);

    QDir m_history;
    BenchJob m_probe;
    QString m_probed;
    BenchJob m_bench;
    QString m_nextPath; ///< where Start would write
    QString m_runningPath;
    std::pair<QString, QString> m_complaint; ///< the path of the last run that ended, and what it said
    QString m_shownPath;
    QDateTime m_shownTime;
    QTimer m_poll;
    LatestJob m_load{this};

    QLabel* m_devices;
    BenchForm* m_form;
    QLabel* m_command;
    QPushButton* m_start;
    QPushButton* m_stop;
    QProgressBar* m_progress;
    QListWidget* m_runs;
    Banner* m_banner;
    QPlainTextEdit* m_log;
    RunView* m_view;
};

} // namespace ringfire::ui
