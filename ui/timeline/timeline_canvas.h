#pragma once

#include "ui/common/theme.h"
#include "ui/common/zoom_canvas.h"
#include "ui/timeline/timeline_painter.h"
#include "ui/timeline/timeline_store.h"

namespace ringfire::ui {

class TimelinePath;

/// The tracks of all ranks under one ruler: it pans, zooms, and selects slices and times.
class TimelineCanvas : public ZoomCanvas {
    Q_OBJECT
public:
    TimelineCanvas(Session& session, TimelineStore& store, TimelinePath& path);

    [[nodiscard]] TimeRange timesInView() const;
    /// Fills the view with these times and a margin.
    void zoomTo(TimeRange range);
    /// With the GPU work that was launched in it.
    void zoomTo(const JobStep& step) { zoomTo(TimeRange{step.range.start, step.finish}); }
    /// Opens the selected slice's track, and moves no more than it takes to see the slice well.
    void reveal();
    /// The one that was chosen, or that of the selected slice, or else the topmost in view. There must be one.
    [[nodiscard]] std::uint32_t rankAtHand() const;
    /// Of the ranks that are shown.
    [[nodiscard]] std::span<const JobStep> steps() const;
    [[nodiscard]] const std::vector<Note>& notes() const { return m_notes; }

    [[nodiscard]] const TrackLayout& tracks() const { return m_layout; }
    /// Also writes the result into the view.
    void changeTracks(const std::function<void(TrackLayout&)>& edit);
    /// Keeps a range on the ruler, or removes it if it is there.
    void toggleMark(TimeRange range);
    [[nodiscard]] const std::vector<TimeRange>& marks() const { return m_marks; }

    /// Where a slice is in the viewport, which may be outside it. Empty if no line shows it.
    [[nodiscard]] QRectF rectOf(SliceId slice) const;
    [[nodiscard]] QRectF rectOf(const Note& note) const;
    std::optional<SliceId> sliceAt(const QPointF& position);
    /// The one nearest the top left corner.
    std::optional<SliceId> firstSliceInView();
    Tip tipAt(const QPointF& position) override;
    [[nodiscard]] TimelineGeometry geometryOfView() const;

signals:
    /// Or the room that they have.
    void tracksChanged();
    void noteOpened(const ringfire::Note& note);
    void noteMenuRequested(const ringfire::Note& note, const QPoint& globalPosition);
    /// On the selected slice.
    void menuRequested(const QPoint& globalPosition);

protected:
    void invalidate() override;
    [[nodiscard]] int contentHeight() const override;
    [[nodiscard]] int lineHeight() const override { return fontMetrics().height() + 5; }
    [[nodiscard]] int gutter() const override;
    [[nodiscard]] double narrowestSpan() const override;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    // In timeline_canvas_input.cpp.
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    /// A slice as some line shows it.
    struct Hit {
        SliceId slice;
        TimeRange range;
        bool isProjected = false; ///< it stands above a stream, and its range is that of its GPU work
    };
    /// The value of a counter.
    struct Reading {
        QString text;
        QPointF point;
    };

    void onTimelineChanged();
    void followChoices();
    void onTracksChanged();
    void revealStall(const GpuStall& stall);
    [[nodiscard]] bool showsTheViewsCapture() const;
    void followView();
    void recordTimes();
    /// False if there is nothing to draw.
    bool refresh();
    [[nodiscard]] double wholeLength() const;
    void scrollTo(TrackLayout::Spot spot);
    const TimelinePainter::DrawnLine* lineAt(const QPointF& position);
    std::optional<Hit> hitAt(const QPointF& position);
    std::optional<Reading> readingAt(const QPointF& position);
    [[nodiscard]] const JobStep* stepAt(const QPointF& position) const;
    [[nodiscard]] std::optional<Note> noteAt(const QPointF& position) const;
    [[nodiscard]] QString tipOfSlice(const Hit& hit) const;
    [[nodiscard]] QRectF pinButtonOf(const TimelinePainter::DrawnLine& line) const;
    [[nodiscard]] TimeRange draggedTimes(double x) const;
    void click(const QPointF& position);
    void clickName(const QPointF& position);
    void showTrackMenu(TrackKey key, const QPoint& position);

    // In timeline_canvas_overlay.cpp.
    void drawOverlay(QPainter& painter);
    void drawTimes(QPainter& painter, TimeRange range, bool isMark) const;
    void drawStall(QPainter& painter, const GpuStall& stall) const;
    void drawNotes(QPainter& painter) const;
    void drawReading(QPainter& painter, const Reading& reading) const;
    /// A label on the ruler, at least as wide as `area`.
    void drawFlag(QPainter& painter, const QRectF& area, const QString& text, Ink fill, Ink ink) const;
    void drawLinks(QPainter& painter) const;
    void drawPinButton(QPainter& painter);
    /// The parts in view of a slice, and of its projections above streams.
    [[nodiscard]] QList<QRectF> visibleRectsOf(SliceId slice) const;

    // In timeline_canvas_path.cpp.
    void drawPath(QPainter& painter) const;
    /// The top and bottom of each track in view, and of each closed rank.
    [[nodiscard]] std::map<TrackKey, QRectF> bandsInView() const;

    Session& m_session;
    TimelineStore& m_store;
    TimelinePath& m_path;
    std::weak_ptr<const Capture> m_capture;
    TrackLayout m_layout;
    TimelinePainter m_painter;
    bool m_stale = true;
    int m_widestName = 0;
    std::vector<TimeRange> m_marks;
    std::vector<Note> m_notes;

    struct Press {
        double x = 0;
        Nanos time = 0;
        bool dragged = false;
    };
    std::optional<Press> m_press;
    // What the last click met. It can zoom or open the inspector, and so move that from under the pointer.
    std::optional<Note> m_clickedNote;
    std::optional<Hit> m_clickedSlice;
};

} // namespace ringfire::ui
