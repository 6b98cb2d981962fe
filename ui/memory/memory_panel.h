#pragma once

#include "ui/memory/memory_notes.h"
#include "ui/session/session.h"

#include <QWidget>

class QActionGroup;
class QComboBox;
class QLabel;
class QMenu;
class QToolButton;

namespace ringfire::ui {

class ChartLegend;
class LivePane;
class MemoryChart;
class Segmented;

/// One device of one rank: its chart and findings, and what is live at the session's moment.
class MemoryPanel : public QWidget {
    Q_OBJECT
public:
    explicit MemoryPanel(Session& session);

    /// Shows a view of the session's scene.
    void showDevice(const DeviceView& view);
    /// Lets go of the capture.
    void clear();

    /// Null until it is worked out.
    [[nodiscard]] const std::shared_ptr<const LiveListing>& listing() const { return m_listing; }
    /// The chart and its legend.
    [[nodiscard]] QImage picture() const;
    [[nodiscard]] LivePane& livePane() const { return *m_live; }

private:
    enum class Landmark : std::uint8_t { Peak, Oom, End };

    QWidget* buildBar();
    void addFrameChoices(QMenu& menu);
    void fitControlsToDevice();
    /// The scene's, on the rank that is shown.
    [[nodiscard]] Filter filter() const;
    /// Of the chosen step or range, or else of the whole history.
    [[nodiscard]] Moment peak() const;
    [[nodiscard]] MemoryAxis axis() const;

    void followChoices();
    void list();
    void present();
    void presentChart();
    void presentLegend();
    /// What depends on the chosen step or range.
    void presentPart();

    void pick(Moment moment);
    void pickLandmark(Landmark landmark);
    void chooseDevice(int number);
    void recordZoom(std::optional<AxisRange> range);
    /// Takes the metric and the rank of the chart along to the flame graph.
    void showInFlame();
    void showGrowth(std::size_t index);
    void revealWantedSite();

    Session& m_session;
    DeviceView m_view;
    Moment m_moment = 0;
    std::optional<SiteId> m_wantedSite; ///< to select once the table has it
    std::shared_ptr<const DeviceFindings> m_findings;
    std::shared_ptr<const LiveListing> m_listing;

    Segmented* m_landmarks;
    Segmented* m_axis;
    QComboBox* m_device;
    QToolButton* m_zoomOut;
    QLabel* m_hint;
    QActionGroup* m_frames;
    MemoryNotes* m_notes;
    QWidget* m_picture;
    MemoryChart* m_chart;
    ChartLegend* m_legend;
    LivePane* m_live;
    QLabel* m_advice;
    BackgroundTask m_task{this};
};

} // namespace ringfire::ui
