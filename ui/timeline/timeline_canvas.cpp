#include "ui/timeline/timeline_canvas.h"

#include "core/base/time_range.h"
#include "core/model/short_name.h"
#include "ui/common/strings.h"
#include "ui/timeline/timeline_path.h"

#include <QPainter>
#include <QScrollBar>

namespace ringfire::ui {

TimelineCanvas::TimelineCanvas(Session& session, TimelineStore& store, TimelinePath& path)
    : m_session(session)
    , m_store(store)
    , m_path(path)
{
    setAccessibleName(tr("Timeline"));
    setMinimumHeight(120);
    setFrameShape(QFrame::NoFrame);
    setFont(TimelinePainter::font());
    connect(&session, &Session::notesChanged, this, [this] {
        m_notes = m_session.notes();
        onTracksChanged();
    });
    connect(&session, &Session::sceneChanged, this, &TimelineCanvas::invalidate);
    connect(&session, &Session::lookChanged, this, &TimelineCanvas::invalidate);
    connect(&session, &Session::requestChanged, viewport(), qOverload<>(&QWidget::update));
    connect(&session, &Session::viewChanged, this, &TimelineCanvas::followView);
    connect(this, &ZoomCanvas::rangeChanged, this, &TimelineCanvas::recordTimes);
    connect(verticalScrollBar(), &QScrollBar::valueChanged, this, [this](int pixels) {
        if (showsTheViewsCapture())
            m_session.record([&](ViewState& view) { view.linesScrolled = static_cast<double>(pixels) / lineHeight(); });
    });
    connect(&store, &TimelineStore::timelineChanged, this, &TimelineCanvas::onTimelineChanged);
    connect(&path, &TimelinePath::changed, viewport(), qOverload<>(&QWidget::update));
    connect(&store, &TimelineStore::searchChanged, this, &TimelineCanvas::invalidate);
    // Queued, since the tab that has just been turned to may not have its size yet.
    connect(&store, &TimelineStore::revealWanted, this, &TimelineCanvas::reveal, Qt::QueuedConnection);
    connect(&store, &TimelineStore::selectionChanged, this, [this] {
        const auto& slice = m_store.selected();
        setAccessibleDescription(slice ? qs(shortName(m_store.timeline()->frameOf(*slice)) + ", "
                                            + describeRange(m_store.timeline()->rangeOf(*slice)))
                                       : QString());
        viewport()->update();
    });
}

void TimelineCanvas::onTimelineChanged()
{
    const auto& timeline = m_store.timeline();
    const std::shared_ptr<const Capture> capture = timeline ? timeline->job()->recorded : nullptr;
    const bool isNew = m_capture.lock() != capture;
    m_marks.clear();
    m_press.reset();
    m_widestName = 0;
    // The ranks of a job have the same names, so a few speak for all.
    constexpr std::size_t kRanksMeasured = 8;
    for (std::uint32_t rank = 0; capture && rank < std::min(capture->ranks.size(), kRanksMeasured); ++rank) {
        for (const TimelineTrack& track : timeline->tracksOf(rank).tracks)
            m_widestName = std::max(m_widestName, TimelinePainter::gutterFor(track.title, lineHeight()));
    }
    followChoices();
    if (isNew) {
        // Until the capture is noted, this is not recorded over the times that the view asks for.
        m_capture.reset();
        setRange(0, 1);
        verticalScrollBar()->setValue(0);
        m_capture = capture;
    }
    followView();
}

void TimelineCanvas::followChoices()
{
    const std::optional<std::size_t> rank = m_store.timeline() ? m_store.onlyRank() : std::nullopt;
    if (m_layout.follow(m_store.timeline(), rank, m_session.view().timeline))
        onTracksChanged();
}

std::span<const JobStep> TimelineCanvas::steps() const
{
    return m_layout.ranks().empty() || !m_store.timeline() ? std::span<const JobStep>()
                                                           : m_store.timeline()->steps(m_layout.onlyRank());
}

std::uint32_t TimelineCanvas::rankAtHand() const
{
    if (m_store.selected())
        return m_store.selected()->rank;
    const auto topmost = static_cast<std::size_t>(verticalScrollBar()->value() / lineHeight());
    return m_layout.lines()[std::min(topmost, m_layout.lines().size() - 1)].key.rank;
}

bool TimelineCanvas::showsTheViewsCapture() const
{
    return m_store.isCurrent() && m_capture.lock() == m_session.request().capture;
}

void TimelineCanvas::followView()
{
    // Fewer tracks scroll the view, which is then recorded.
    const double scrolled = m_session.view().linesScrolled * lineHeight();
    followChoices();
    if (!showsTheViewsCapture())
        return;
    verticalScrollBar()->setValue(qRound(std::clamp<double>(scrolled, 0, verticalScrollBar()->maximum())));
    const ViewState& view = m_session.view();
    // A slice without times is still to be revealed.
    if (!view.visibleTimes && view.slice)
        return;
    const std::span<const JobStep> shown = steps();
    if (const auto step = std::ranges::find(shown, view.step, &JobStep::number);
        !view.visibleTimes && step != shown.end())
        return zoomTo(*step);
    const TimeRange times = view.visibleTimes.value_or(TimeRange{0, m_store.timeline()->length()});
    if (times != timesInView())
        setRange(static_cast<double>(times.start) / wholeLength(),
                 static_cast<double>(lengthOf(times)) / wholeLength());
}

void TimelineCanvas::recordTimes()
{
    if (showsTheViewsCapture())
        m_session.record([&](ViewState& view) { view.visibleTimes = timesInView(); });
}

void TimelineCanvas::changeTracks(const std::function<void(TrackLayout&)>& edit)
{
    edit(m_layout);
    if (showsTheViewsCapture())
        m_session.record([&](ViewState& view) { view.timeline = m_layout.choices(); });
    onTracksChanged();
}

void TimelineCanvas::onTracksChanged()
{
    updateScrollRange();
    invalidate();
    emit tracksChanged();
}

void TimelineCanvas::toggleMark(TimeRange range)
{
    if (std::erase(m_marks, range) == 0)
        m_marks.push_back(range);
    viewport()->update();
}

double TimelineCanvas::wholeLength() const
{
    return static_cast<double>(std::max<Nanos>(m_store.timeline() ? m_store.timeline()->length() : 0, 1));
}

int TimelineCanvas::gutter() const
{
    const int digit = fontMetrics().horizontalAdvance('0');
    return std::min(std::clamp(m_widestName, 21 * digit, 34 * digit), width() * 3 / 10);
}

double TimelineCanvas::narrowestSpan() const
{
    constexpr double kFewestNanos = 20;
    return std::clamp(kFewestNanos / wholeLength(), ZoomCanvas::narrowestSpan(), 1.0);
}

int TimelineCanvas::contentHeight() const
{
    return geometryOfView().scrollTop() + static_cast<int>(m_layout.lines().size()) * lineHeight();
}

TimelineGeometry TimelineCanvas::geometryOfView() const
{
    const double start = from() * wholeLength();
    const double ratio = devicePixelRatioF();
    return {viewport()->size(),
            ratio,
            lineHeight(),
            gutter(),
            verticalScrollBar()->value(),
            !steps().empty(),
            !m_notes.empty(),
            m_layout.pinnedLines().size(),
            {static_cast<Nanos>(start), start - std::floor(start), span() * wholeLength() / (plotWidth() * ratio)}};
}

TimeRange TimelineCanvas::timesInView() const
{
    return {std::llround(from() * wholeLength()), std::llround((from() + span()) * wholeLength())};
}

void TimelineCanvas::zoomTo(TimeRange range)
{
    const double width = std::max(1.1 * static_cast<double>(lengthOf(range)) / wholeLength(), narrowestSpan());
    setRange((static_cast<double>(range.start) + static_cast<double>(lengthOf(range)) / 2) / wholeLength() - width / 2,
             width);
}

void TimelineCanvas::reveal()
{
    constexpr double kNarrowestSeen = 4;
    constexpr double kTimesWider = 12;
    const std::optional<SliceId> slice = m_store.selected();
    if (!slice)
        return;
    recordTimes();
    const TrackKey track{slice->rank, m_store.timeline()->trackNumber(*slice)};
    changeTracks([&](TrackLayout& layout) {
        // A rank's own line shows its GPUs well enough.
        if (!slice->place.onGpu && !layout.isPinned(track))
            layout.setOpen({slice->rank}, true);
        layout.setOpen(track, true);
        if (layout.isFolded(*slice))
            layout.unfold(track);
    });
    if (const auto spot = m_layout.spotOf(*slice))
        scrollTo(*spot);
    if (m_store.stall())
        return revealStall(*m_store.stall());
    const TimeRange range = m_store.timeline()->rangeOf(*slice);
    const double start = static_cast<double>(range.start) / wholeLength();
    // What lasts no time is seen at any zoom.
    const double width = static_cast<double>(lengthOf(range)) / wholeLength();
    const bool tooNarrow = width > 0 && width / span() * plotWidth() < kNarrowestSeen;
    const double wanted = tooNarrow ? std::max(kTimesWider * width, narrowestSpan()) : span();
    if (tooNarrow || start + width <= from() || start >= from() + span())
        setRange(start + std::min(width - wanted, -wanted / 10) / 2, wanted);
}

void TimelineCanvas::revealStall(const GpuStall& stall)
{
    constexpr double kLeastShare = 1.0 / 250;
    constexpr double kShareWhenZoomed = 1.0 / 12;
    const double start = static_cast<double>(stall.range.start) / wholeLength();
    const double width = static_cast<double>(lengthOf(stall.range)) / wholeLength();
    double wanted = std::max(span(), 1.25 * width);
    if (width < kLeastShare * span())
        wanted = std::max(width / kShareWhenZoomed, narrowestSpan());
    if (wanted != span() || start < from() || start + width > from() + span())
        setRange(start + (width - wanted) / 2, wanted);
}

void TimelineCanvas::scrollTo(TrackLayout::Spot spot)
{
    const TimelineGeometry geometry = geometryOfView();
    const int y = geometry.yOf(spot);
    if (!spot.pinned && (y < geometry.scrollTop() || y + lineHeight() > viewport()->height()))
        verticalScrollBar()->setValue(geometry.scroll + y - (geometry.scrollTop() + viewport()->height()) / 2);
}

void TimelineCanvas::invalidate()
{
    m_stale = true;
    viewport()->update();
}

void TimelineCanvas::resizeEvent(QResizeEvent* event)
{
    m_layout.setRoomForPinned(static_cast<std::size_t>(std::max(1, viewport()->height() * 3 / 5 / lineHeight())));
    ZoomCanvas::resizeEvent(event);
    emit tracksChanged();
}

bool TimelineCanvas::refresh()
{
    const auto& timeline = m_store.timeline();
    const auto& scene = m_session.scene();
    if (!timeline || !scene || scene->request.capture != timeline->job()->recorded)
        return false;
    if (m_stale || m_painter.picture().devicePixelRatio() != devicePixelRatioF())
        m_painter.paint({*timeline, m_layout, *scene, m_session.look(), m_store.search().get()}, geometryOfView());
    m_stale = false;
    return true;
}

void TimelineCanvas::paintEvent(QPaintEvent*)
{
    QPainter painter(viewport());
    if (!refresh())
        return painter.fillRect(viewport()->rect(), colorOf(Ink::Page));
    painter.drawImage(0, 0, m_painter.picture());
    drawOverlay(painter);
}

QRectF TimelineCanvas::rectOf(SliceId slice) const
{
    // Painting goes wrong on coordinates far beyond the screen.
    constexpr double kFar = 10'000;
    constexpr double kNarrowest = 3;
    const auto spot = m_layout.spotOf(slice);
    if (!spot)
        return {};
    const TimelineGeometry geometry = geometryOfView();
    const TimeRange range = m_store.timeline()->rangeOf(slice);
    const auto xOf = [&](Nanos time) {
        return std::round(std::clamp(geometry.xOf(time), -kFar, viewport()->width() + kFar));
    };
    const double left = xOf(range.start);
    return {left, static_cast<double>(geometry.yOf(*spot)), std::max(xOf(range.end) - left, kNarrowest),
            lineHeight() - 1.0};
}

const TimelinePainter::DrawnLine* TimelineCanvas::lineAt(const QPointF& position)
{
    if (!refresh() || position.y() < geometryOfView().tracksTop())
        return nullptr;
    const bool amongPinned = position.y() < geometryOfView().scrollTop();
    const auto line = std::ranges::find_if(m_painter.drawn(), [&](const TimelinePainter::DrawnLine& drawn) {
        return drawn.line.pinned == amongPinned && drawn.y <= position.y() && position.y() < drawn.y + lineHeight();
    });
    return line == m_painter.drawn().end() ? nullptr : &*line;
}

std::optional<SliceId> TimelineCanvas::sliceAt(const QPointF& position)
{
    const std::optional<Hit> hit = hitAt(position);
    return hit ? std::optional(hit->slice) : std::nullopt;
}

std::optional<TimelineCanvas::Hit> TimelineCanvas::hitAt(const QPointF& position)
{
    const TimelinePainter::DrawnLine* line = lineAt(position);
    if (!line || position.x() < gutter())
        return std::nullopt;
    const TimelineGeometry geometry = geometryOfView();
    const bool isLow = position.y() - line->y >= TimelinePainter::kAboveUnder * lineHeight();
    // A sliver is hard to hit, so its neighbourhood counts.
    for (const int miss : {0, -1, 1, -2, 2, -3, 3}) {
        const int column = static_cast<int>(position.x() * geometry.ratio) - geometry.toDevice(gutter()) + miss;
        if (column < 0 || column >= std::ssize(line->cells))
            continue;
        const auto at = static_cast<std::size_t>(column);
        const SliceCell& cell =
            isLow && !line->under.empty() && !line->under[at].isEmpty() ? line->under[at] : line->cells[at];
        if (cell.isEmpty())
            continue;
        const Timeline& timeline = *m_store.timeline();
        const std::uint32_t rank = line->line.key.rank;
        const SliceId slice = timeline.sliceAt(rank, cell.track, cell.row);
        if (const auto& annotations = timeline.tracksOf(rank).tracks[cell.track].annotations) {
            const Track& ran = annotations->slices;
            return Hit{slice, timeline.onAxis(rank, {ran.starts[cell.row], ran.ends[cell.row]}), true};
        }
        return Hit{slice, timeline.rangeOf(slice)};
    }
    return std::nullopt;
}

std::optional<SliceId> TimelineCanvas::firstSliceInView()
{
    if (!refresh())
        return std::nullopt;
    for (const TimelinePainter::DrawnLine& line : m_painter.drawn()) {
        if (const TrackKey key = line.line.key;
            key.track && m_store.timeline()->tracksOf(key.rank).tracks[*key.track].annotations)
            continue;
        if (const auto cell = std::ranges::find_if_not(line.cells, &SliceCell::isEmpty); cell != line.cells.end())
            return m_store.timeline()->sliceAt(line.line.key.rank, cell->track, cell->row);
    }
    return std::nullopt;
}

std::optional<TimelineCanvas::Reading> TimelineCanvas::readingAt(const QPointF& position)
{
    const TimelinePainter::DrawnLine* line = position.x() < gutter() ? nullptr : lineAt(position);
    if (!line || !line->line.key.track)
        return std::nullopt;
    const Timeline& timeline = *m_store.timeline();
    const std::uint32_t rank = line->line.key.rank;
    const std::optional<Counter>& counter = timeline.tracksOf(rank).tracks[*line->line.key.track].counter;
    if (!counter)
        return std::nullopt;
    const TimelineGeometry geometry = geometryOfView();
    const double column = std::floor(position.x() * geometry.ratio) - geometry.toDevice(gutter());
    const Weight value = counter->highestIn(Counter::timesOfColumn(timeline.onRank(rank, geometry.columns), column));
    if (value == Counter::kUnknown)
        return Reading{tr("Not recorded"), position};
    const QString figure = qs(formatWeight(value, counter->unit()));
    return Reading{(counter->unit() == Unit::Size ? tr("%1 live") : tr("%1 queued")).arg(figure),
                   {position.x(), TimelinePainter::yOfValue(*counter, value, *line, lineHeight())}};
}

const JobStep* TimelineCanvas::stepAt(const QPointF& position) const
{
    const TimelineGeometry geometry = geometryOfView();
    if (position.x() < gutter() || position.y() < lineHeight() || position.y() >= geometry.notesTop())
        return nullptr;
    const Nanos time = geometry.timeAt(position.x());
    const std::span<const JobStep> shown = steps();
    const auto after = std::ranges::upper_bound(shown, time, {}, [](const JobStep& step) { return step.range.start; });
    return after != shown.begin() && after[-1].range.contains(time) ? &after[-1] : nullptr;
}

QRectF TimelineCanvas::rectOf(const Note& note) const
{
    constexpr int kLinesOfText = 12;
    const TimelineGeometry geometry = geometryOfView();
    const double left = geometry.clampedXOf(note.times.start);
    const double right = geometry.clampedXOf(note.times.end);
    if (right < gutter() || left > viewport()->width())
        return {};
    // The text of a brief note reaches beyond its times, up to the next note.
    double reach =
        left + std::min(fontMetrics().horizontalAdvance(qs(note.text)) + 2 * kGap, kLinesOfText * lineHeight());
    for (const Note& other : m_notes) {
        if (other.times.start > note.times.start)
            reach = std::min(reach, geometry.clampedXOf(other.times.start) - 1);
    }
    return {left, static_cast<double>(geometry.notesTop()), std::max({right, reach, left + kTight}) - left,
            lineHeight() - 2.0};
}

std::optional<Note> TimelineCanvas::noteAt(const QPointF& position) const
{
    const auto note = std::find_if(m_notes.rbegin(), m_notes.rend(),
                                   [&](const Note& each) { return rectOf(each).contains(position); });
    return note == m_notes.rend() ? std::nullopt : std::optional(*note);
}

} // namespace ringfire::ui
