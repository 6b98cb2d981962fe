#pragma once

#include "core/analysis/diff/diff_search.h"
#include "ui/common/background_task.h"
#include "ui/session/view.h"

class QStackedWidget;

namespace ringfire::ui {

class CaptureStore;
class DiffBar;
class DiffCanvas;
class DiffLegend;
class DiffSummary;
class Placeholder;
class Segmented;
class Session;
class TableView;

/// What changed between two captures, or two ranks or steps of one. It works only while it is shown.
class DiffTab : public View {
    Q_OBJECT
public:
    DiffTab(Session& session, const CaptureStore& captures);

    /// Null while there is nothing to compare.
    [[nodiscard]] const std::shared_ptr<const Diff>& diff() const { return m_shown.diff; }
    /// Writes PNG, SVG, Markdown or else CSV, by the ending of `path`, in the background.
    void exportTo(const QString& path);

    [[nodiscard]] QList<QAction*> shareActions() const override { return m_shareActions; }
    [[nodiscard]] QList<Gesture> gestures() const override;
    [[nodiscard]] bool searches() const override { return true; }
    [[nodiscard]] QString hits() const override;
    void stepThroughHits(int direction) override;

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Shown {
        std::shared_ptr<const Diff> diff;
        std::shared_ptr<const Search> search; ///< null while nothing is searched for
        std::vector<FrameChange> bySelf;
        std::vector<FrameChange> byTotal;
    };

    static Shown compare(const DiffRequest& request, const std::string& search, const Diff* earlier,
                         const Progress& progress);
    QWidget* buildComparison();
    QWidget* buildTables();
    void buildShareActions();
    void followPage();
    void rebuild();
    void showNothing(const QString& title, const QString& text = {});
    void refresh();
    QImage picture();

    Session& m_session;
    DiffBar* m_bar;
    DiffSummary* m_summary;
    DiffLegend* m_legend;
    DiffCanvas* m_canvas;
    Placeholder* m_placeholder;
    QStackedWidget* m_body;
    Segmented* m_pages = nullptr;
    QStackedWidget* m_tables = nullptr;
    TableView* m_domains = nullptr;
    TableView* m_bySelf = nullptr;
    TableView* m_byTotal = nullptr;
    TableView* m_collectives = nullptr;
    TableView* m_operators = nullptr;
    QList<QAction*> m_shareActions;

    std::optional<std::pair<DiffRequest, std::string>> m_started; ///< with the text that is searched for
    Shown m_shown;
    BackgroundTask m_task{this};
};

} // namespace ringfire::ui
