#pragma once

#include "core/base/paths.h"
#include "ui/benchmark/bench_job.h"
#include "ui/session/session.h"
#include "ui/session/view.h"

#include <QDateTime>
#include <QDir>

class QLabel;
class QLineEdit;
class QListWidget;
class QPlainTextEdit;
class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace ringfire {
struct Plan;
struct Run;
} // namespace ringfire

namespace ringfire::ui {

class CaptureStore;
class Banner;
class BenchForm;
class CompareStore;
class CompareView;
class HostsView;
class RunView;
class Segmented;
class SweepStore;
class TuningView;

/// Starts and stops benchmarks, and shows their runs. The history is a folder of run files, and a run that is
/// under way is shown by reading its file as it grows.
class BenchmarkTab : public View {
    Q_OBJECT
public:
    BenchmarkTab(Session& session, CaptureStore& captures, const QString& historyFolder);

    /// Recorded runs of any format, for comparing. A lone run file is also shown, and a sweep leads to its own page.
    void openRecordings(const Paths& paths);
    /// The run that is shown or, while runs are compared, those. The baseline comes first.
    [[nodiscard]] Paths shownRecordings() const;
    /// Benchmarks the collectives of the session's capture, and compares it with them.
    void replayCapture();
    /// Makes a capture of the run that is shown.
    void showRunInTimeline();
    [[nodiscard]] bool isProbing() const { return m_probe.isRunning(); }
    [[nodiscard]] QList<QAction*> shareActions() const override;
    [[nodiscard]] QList<Gesture> gestures() const override;

signals:
    /// A run that is not under way has been read.
    void runOpened();

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class Page : std::uint8_t { Run, Compare, Hosts, Tuning };

    // In benchmark_tab_layout.cpp.
    QWidget* buildControls();
    QWidget* buildResults();
    QWidget* buildCommand();
    void addExports();
    void showPage(Page page);
    void showCommand(const QStringList& arguments);
    /// Of a run that is under way. Without a plan yet, `planned` is 0.
    void showProgress(std::size_t rows, std::size_t planned);

    void showDevices(const QString& complaint);
    void refreshCommand();
    /// A name in the history that no file has, and none of `taken`.
    [[nodiscard]] QString freshRunPath(const QString& summary, const QStringList& taken = {}) const;
    static QString runTitle(const QString& path);
    void start();
    /// The last argument is the run file.
    void launch(const QStringList& arguments);
    void showRun(const QString& path);
    void onFinished(const QString& complaint);
    void loadShownRun();
    void listHistory();
    void showOnTimeline(const std::shared_ptr<const Capture>& capture);
    void showHistoryMenu(const QPoint& position);

    // In benchmark_tab_compare.cpp.
    void connectComparison();
    void runAgainIfReady();
    void startReplay(const std::vector<Plan>& plans);
    void compareShownRun();
    void showSweeps();

    Session& m_session;
    CaptureStore& m_captures;
    QDir m_history;
    BenchJob m_probe;
    QString m_probed;
    int m_gpus = 0;
    BenchJob m_bench;
    bool m_runsAgain = false; ///< once the baseline is read and the devices are known
    QList<QStringList> m_queue; ///< the runs of a replay that are still to start
    QStringList m_replayPaths;
    QString m_nextPath; ///< where Start would write
    QString m_runningPath;
    std::pair<QString, QString> m_complaint; ///< the path of the last run that ended, and what it said
    QString m_shownPath;
    QDateTime m_shownTime;
    QTimer m_poll;
    BackgroundTask m_load{this};
    BackgroundTask m_conversion{this};
    std::pair<std::weak_ptr<const Run>, std::weak_ptr<const Capture>> m_converted;

    QLabel* m_devices;
    BenchForm* m_form;
    QLineEdit* m_command;
    QPushButton* m_start;
    QPushButton* m_stop;
    QProgressBar* m_progress;
    QLabel* m_progressText;
    QListWidget* m_runs;
    Banner* m_banner;
    QPlainTextEdit* m_log;
    RunView* m_view;
    CompareStore* m_store;
    CompareView* m_compare;
    SweepStore* m_sweeps;
    HostsView* m_hosts;
    TuningView* m_tuning;
    QList<Page> m_awaitedPages; ///< the first of these that comes to have contents is shown
    Segmented* m_pages;
    QWidget* m_options = nullptr; ///< the bar's button
    QStackedWidget* m_views;
    QList<QAction*> m_runExports;
};

} // namespace ringfire::ui
