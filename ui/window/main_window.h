#pragma once

#include "ui/rules/rule_editor.h"
#include "ui/session/capture_store.h"
#include "ui/session/event_loader.h"
#include "ui/session/longest_slice.h"
#include "ui/session/session.h"
#include "ui/window/recent_paths.h"

#include <QMainWindow>
#include <QPointer>
#include <QSettings>

class QSplitter;
class QStackedWidget;

namespace ringfire::ui {

class AnalysisStore;
class Banner;
class BenchmarkTab;
class CommandPalette;
class Drawer;
class FlameView;
class Overview;
class ScopeBar;
class StatusLine;
class TimelineTab;
class View;
class Welcome;

/// Puts the shell and the views together, and connects those that must not know each other.
class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(QSettings& settings);
    ~MainWindow() override;

    /// Opens captures, rule files, benchmark runs and saved views alike.
    void open(const Paths& paths);
    /// Applies to the next capture that opens.
    void setFirstMetric(Metric metric) { m_firstMetric = metric; }
    /// Likewise.
    void setFirstChoices(ReadChoices choices) { m_firstChoices = std::move(choices); }
    /// Shows a view, and stays on it whatever the next capture holds.
    void setFirstTab(Tab tab);
    void setTheme(Theme theme);
    /// Shows again what was shown when the window last closed.
    void restoreLastView();

    [[nodiscard]] Session& session() { return m_session; }
    [[nodiscard]] CaptureStore& captures() { return m_captures; }
    [[nodiscard]] RuleEditor& rules() { return m_rules; }
    [[nodiscard]] LongestSlice& longestSlice() { return m_longest; }
    /// No load and no background work of any view is under way.
    [[nodiscard]] bool isIdle() const;

signals:
    /// Something could not be opened, worked out or written.
    void complained(const QString& message);

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    void buildViews();
    /// In the order of Tab.
    void addView(View* view);
    void buildShell();
    void connectSearch();
    /// The one that the session is turned to, even while the welcome screen covers it.
    [[nodiscard]] View& currentView() const;
    void turnTo(Tab tab);
    void followView();
    void notice(const QString& text);
    void complain(const QString& message);

    // In main_window_inspector.cpp.
    void buildInspector();
    void connectRules();
    void connectWhatIf();
    /// For a frame of the recorded capture.
    void tryFrame(FrameId frame);
    void resetLayout();

    // In main_window_opening.cpp.
    struct SortedPaths;
    void openSorted(const SortedPaths& paths);
    void openRuns(const Paths& paths);
    void onOpened(const Paths& paths, const std::shared_ptr<const Capture>& capture);
    void closeCapture(const std::shared_ptr<const Capture>& capture);
    /// Puts a new reading of the same files in the place of the capture at hand.
    void readAgain(const ReadChoices& choices);
    void introduceExample();
    void askForRemotePath();

    // In main_window_pack.cpp.
    void addPackAction(QMenu& menu);
    void packTo(const QString& path);

    // In main_window_saved_views.cpp.
    SavedView currentSavedView();
    /// These three return false if nothing was saved, or the user called it off.
    bool askToSaveView();
    bool saveViewTo(const std::filesystem::path& path);
    bool settleNotes(const CaptureStore::Captures& closing);
    /// Drops a rank or a step that the capture no longer has, and says so.
    void fitToCapture(ViewState& view);
    void openSavedView(const SavedView& saved);
    void showSavedView(const SavedView& saved, const CaptureStore::Captures& captures);
    void keepLastView();
    [[nodiscard]] std::filesystem::path lastViewPath() const;

    // In main_window_report.cpp.
    void addReportActions(QMenu& menu);
    void askToWriteReport();
    void copyFindings();

    // In main_window_menus.cpp.
    void buildMenus();
    void buildFileMenu();
    void buildViewMenu();
    void addPreferences(QMenu& menu);
    void refreshRecent();
    void fillShareMenu();
    void showCommands();
    void showProblems();

    QSettings& m_settings;
    Session m_session;
    CaptureStore m_captures;
    EventLoader m_events{m_session, m_captures};
    RuleEditor m_rules;
    LongestSlice m_longest{m_session, this};
    RecentPaths m_recent{m_settings};
    std::map<std::string, std::vector<Note>> m_savedNotes; ///< by capture: those that a view's file holds
    std::optional<Metric> m_firstMetric;
    ReadChoices m_firstChoices;
    bool m_keepsFirstTab = false;

    std::vector<View*> m_views; ///< by Tab
    AnalysisStore* m_analysis = nullptr;
    Overview* m_overview = nullptr;
    FlameView* m_flame = nullptr;
    TimelineTab* m_timeline = nullptr;
    BenchmarkTab* m_benchmark = nullptr;

    ScopeBar* m_scope = nullptr;
    Banner* m_banner = nullptr;
    QStackedWidget* m_pages = nullptr; ///< those of the views, and then the welcome screen
    Welcome* m_welcome = nullptr;
    Drawer* m_drawer = nullptr;
    QSplitter* m_split = nullptr;
    StatusLine* m_status = nullptr;
    CommandPalette* m_commands = nullptr;
    QMenu* m_recentMenu = nullptr;
    QAction* m_saveView = nullptr;
    QAction* m_restoreView = nullptr;
    QPointer<BackgroundTask> m_reporting;
};

} // namespace ringfire::ui
