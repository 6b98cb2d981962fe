#pragma once

#include "core/analysis/job/wait_grid.h"
#include "core/report/tables/mean_table.h"
#include "ui/session/analysis_store.h"
#include "ui/session/view.h"

class QComboBox;
class QLabel;
class QStackedWidget;
class QToolButton;

namespace ringfire::ui {

class BandwidthChart;
class CollectiveSummary;
class DiagnosisView;
class FittedTable;
class Heading;
class Placeholder;
class Segmented;
class TableView;
class WaitMap;

/// A job's collectives: the table, the counts, the stragglers, bandwidth by size, the map of wait, and what its
/// Flight Recorder dumps say.
class CollectivesTab : public View {
    Q_OBJECT
public:
    enum class Csv : std::uint8_t { Rows, Counts, Calls };

    CollectivesTab(Session& session, AnalysisStore& store);

    /// Writes in the background.
    void exportTo(Csv what, const QString& path);
    [[nodiscard]] QList<QAction*> shareActions() const override { return m_exports; }
    [[nodiscard]] QList<Gesture> gestures() const override;

signals:
    void replayWanted();

protected:
    void showEvent(QShowEvent* event) override;

private:
    enum class Page : std::uint8_t { Sizes, Counts, Stragglers, FlightRecorder };

    /// What a listing is worked out from.
    struct Wanted {
        std::shared_ptr<const JobAnalysis> job;
        Filter filter;
        CountGrouping grouping = CountGrouping::Op;
        bool operator==(const Wanted&) const = default;
    };

    QWidget* buildBar();
    QWidget* buildMeasurements();
    QWidget* buildTables();
    QWidget* buildPictures();
    void addExports();

    void refresh();
    void showListing(std::shared_ptr<const CollectiveListing> listing, std::shared_ptr<const CollectiveMeans> means,
                     WaitGrid grid, const Table& stragglers);
    void showSizes();
    void showCounts();
    void showStragglers(const Table& stragglers);
    /// Dumps without times have nothing to draw, and no stragglers.
    [[nodiscard]] bool isUntimed() const;
    [[nodiscard]] bool hasPage(Page page) const;
    [[nodiscard]] Page pageInForce() const;
    void followChoices();
    void turnTo(Page page);
    void showInTimeline();
    void tryCollective();

    Session& m_session;
    AnalysisStore& m_store;
    Wanted m_wanted;
    std::shared_ptr<const CollectiveListing> m_listing;
    std::shared_ptr<const CollectiveMeans> m_means;
    bool m_hasAllColumns = false;

    QStackedWidget* m_states;
    Placeholder* m_nothing;
    QStackedWidget* m_bodies;
    Segmented* m_pages;
    QComboBox* m_grouping;
    QToolButton* m_timeline;
    QToolButton* m_benchmark = nullptr;
    QToolButton* m_whatIf = nullptr;
    QAction* m_allColumns = nullptr;
    QList<QAction*> m_exports;
    CollectiveSummary* m_summary;
    Heading* m_tableHeading;
    QStackedWidget* m_tables;
    FittedTable* m_rows;
    TableView* m_counts;
    TableView* m_skew;
    QWidget* m_pictures = nullptr;
    BandwidthChart* m_chart;
    Heading* m_mapHeading;
    WaitMap* m_map;
    QLabel* m_advice;
    DiagnosisView* m_diagnosis;
    BackgroundTask m_work{this};
};

} // namespace ringfire::ui
