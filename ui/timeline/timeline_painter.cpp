#include "ui/timeline/timeline_painter.h"

#include "core/base/parallel.h"
#include "core/base/time_range.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QPainter>

#include <cstring>

namespace ringfire::ui {
namespace {

/// The room before a track's name, in line heights, which holds its arrow.
constexpr double kRankIndent = 1.1;
constexpr double kTrackIndent = 1.6;

QFont headingFontOfTracks()
{
    QFont font = TimelinePainter::font();
    font.setWeight(fontOf(TextStyle::Strong).weight());
    return font;
}

/// A slice has room for a few letters, which must not be those that all its kin share.
Frame withoutCommonWords(Frame frame)
{
    if (const std::string_view module = moduleCalledBy(frame); !module.empty())
        return {module};
    for (const std::string_view prefix :
         {"<built-in function ", "<built-in method ", "ncclDevKernel_", "ncclKernel_"}) {
        if (!frame.name.starts_with(prefix))
            continue;
        const std::string_view rest = frame.name.substr(prefix.size());
        if (const std::string_view word = rest.substr(0, rest.find_first_of(" >(<")); !word.empty())
            return {word};
    }
    return frame;
}

double yOfShare(double share, const TimelinePainter::DrawnLine& drawn, int lineHeight)
{
    const double top = drawn.y - static_cast<double>(drawn.line.number) * lineHeight + kTight - 1;
    const double bottom = drawn.y + static_cast<double>(drawn.line.count - drawn.line.number) * lineHeight - 2;
    return bottom - share * (bottom - top);
}

} // namespace

/// One painting of the picture.
class TimelinePainter::Pass {
public:
    Pass(TimelinePainter& owner, const Subject& subject, const TimelineGeometry& geometry)
        : m_owner(owner)
        , m_subject(subject)
        , m_geometry(geometry)
        , m_paints(subject.timeline, subject.scene, subject.look, subject.search)
        , m_metrics(font())
        , m_left(std::min(geometry.toDevice(geometry.gutter), owner.m_picture.width()))
        , m_textInset((geometry.lineHeight - 1 - m_metrics.height()) / 2)
        , m_page(ink(Ink::Page))
        , m_faint(blend(QColor(ink(Ink::Border)), QColor(m_page), 0.5F).rgb())
        , m_blank(static_cast<std::size_t>(owner.m_picture.width()), m_page)
        , m_rule(m_blank.size(), m_faint)
    {
        chooseTicks();
    }

    void run()
    {
        const TrackLayout& layout = m_subject.layout;
        std::vector<DrawnLine>& drawn = m_owner.m_drawn;
        int bottom = m_geometry.scrollTop();
        for (auto line = static_cast<std::size_t>(m_geometry.scroll / m_geometry.lineHeight);
             line < layout.lines().size() && bottom < m_geometry.size.height(); ++line) {
            drawn.push_back({layout.lines()[line], m_geometry.yOf({false, line})});
            bottom = m_geometry.yOf({false, line + 1});
        }
        const std::size_t scrolling = drawn.size();
        for (std::size_t line = 0; line < layout.pinnedLines().size(); ++line)
            drawn.push_back({layout.pinnedLines()[line], m_geometry.yOf({true, line})});
        // Sampling waits mostly for memory, so a second core nearly halves it.
        parallelFor(drawn.size(), std::min(usableCores(), 2U), [&](std::size_t line) { sample(drawn[line]); });

        for (const DrawnLine& line : std::span(drawn).first(scrolling))
            drawLine(line);
        fillRows(bottom, m_geometry.size.height() + 1, m_blank);
        flushText();

        fillRows(0, m_geometry.scrollTop(), std::vector(m_blank.size(), ink(Ink::Border)));
        for (const DrawnLine& line : std::span(drawn).subspan(scrolling))
            drawLine(line);
        fillRows(0, m_geometry.tracksTop() - 1, m_blank);
        drawRuler();
        if (m_geometry.hasSteps)
            drawSteps();
        if (m_geometry.hasNotes)
            write(kMargin, m_geometry.notesTop(), QObject::tr("Notes"), m_geometry.gutter - kMargin, ink(Ink::Dim));
        flushText();
    }

private:
    [[nodiscard]] QRgb ink(Ink which) const { return colorOf(which, m_subject.look.theme).rgb(); }
    [[nodiscard]] std::size_t columnCount() const { return m_blank.size() - static_cast<std::size_t>(m_left); }

    [[nodiscard]] const TimelineTrack* trackOf(const TrackLine& line) const
    {
        return line.key.track ? &m_subject.timeline.tracksOf(line.key.rank).tracks[*line.key.track] : nullptr;
    }

    void write(double x, int lineTop, const QString& text, double room, QRgb color)
    {
        m_owner.m_labels.add(QPointF(x, lineTop + m_textInset), text, room, color);
    }

    void chooseTicks()
    {
        m_tick = tickOfAtLeast(6 * m_geometry.lineHeight * m_geometry.ratio * m_geometry.columns.width);
        const Nanos last = m_geometry.timeAt(m_geometry.size.width());
        for (Nanos time = m_geometry.columns.from / m_tick * m_tick; time <= last; time += m_tick) {
            const int x = m_geometry.toDevice(std::max(m_geometry.xOf(time), -1.0));
            if (x >= m_left && std::cmp_less(x, m_blank.size())) {
                m_ticks.push_back(time);
                m_blank[static_cast<std::size_t>(x)] = m_faint;
            }
        }
        if (m_left > 0)
            m_blank[static_cast<std::size_t>(m_left - 1)] = ink(Ink::Border);
    }

    void fillDeviceRows(int top, int bottom, const std::vector<QRgb>& pixels)
    {
        for (int y = std::max(top, 0); y < std::min(bottom, m_owner.m_picture.height()); ++y)
            std::memcpy(m_owner.m_picture.scanLine(y), pixels.data(), pixels.size() * sizeof(QRgb));
    }

    void fillRows(double top, double bottom, const std::vector<QRgb>& pixels)
    {
        fillDeviceRows(m_geometry.toDevice(top), m_geometry.toDevice(bottom), pixels);
    }

    [[nodiscard]] bool showsSlices(const TrackLine& line) const
    {
        const TimelineTrack* track = trackOf(line);
        return track ? !track->counter : !line.open;
    }

    void sample(DrawnLine& drawn) const
    {
        if (!showsSlices(drawn.line))
            return;
        const Timeline& timeline = m_subject.timeline;
        const auto& [rank, track] = drawn.line.key;
        drawn.cells.resize(columnCount());
        if (track) {
            const Columns columns = timeline.onRank(rank, m_geometry.columns);
            const TrackIndex& index = timeline.index(rank, *track);
            return drawn.line.open ? index.sampleLane(drawn.line.lane(), columns, drawn.cells)
                                   : index.sampleFlat(columns, drawn.cells);
        }
        drawn.under.resize(drawn.cells.size());
        timeline.sampleRank(rank, m_geometry.columns, drawn.cells, drawn.under);
        for (std::size_t column = 0; column < drawn.cells.size(); ++column) {
            if (drawn.cells[column].isEmpty())
                std::swap(drawn.cells[column], drawn.under[column]);
        }
    }

    [[nodiscard]] QString labelOf(const TrackLine& line, NodeId node, double room) const
    {
        const Capture& capture = m_subject.timeline.capture();
        const FrameId id = capture.tree.frame(node);
        const QString& name = m_owner.m_labels.nameOf(id, withoutCommonWords(capture.frames[id]), room);
        if (line.number > 0 || line.foldedLanes == 0)
            return name;
        return QObject::tr("%1 frames down to %2").arg(line.foldedLanes + 1).arg(name);
    }

    /// Colours `m_pixels`, and labels the slices that are wide enough if `y` is given.
    void colorCells(const TrackLine& line, const std::vector<SliceCell>& cells, std::optional<int> y)
    {
        constexpr std::size_t kNarrowestWithGap = 3;
        const bool areAnnotations = line.key.track && trackOf(line)->annotations;
        QRgb* pixels = m_pixels.data() + m_left;
        const auto leastLabelled =
            static_cast<std::size_t>((m_owner.m_labels.leastRoom() + 2 * kTight) * m_geometry.ratio);
        for (std::size_t first = 0, end = 0; first < cells.size(); first = end) {
            const SliceCell& cell = cells[first];
            for (end = first + 1; end < cells.size() && cells[end].row == cell.row && cells[end].track == cell.track;)
                ++end;
            if (cell.isEmpty())
                continue;
            const SlicePaints::Paint& paint =
                areAnnotations ? m_paints.ofAnnotation(line.key.rank, cell) : m_paints.of(line.key.rank, cell);
            std::fill(pixels + first, pixels + end, paint.fill);
            if (end - first > kNarrowestWithGap && end < cells.size() && !cells[end].isEmpty())
                pixels[end - 1] = m_page;
            if (y && end - first >= leastLabelled) {
                const double room = static_cast<double>(end - first) / m_geometry.ratio - 2 * kTight;
                write((m_left + static_cast<double>(first)) / m_geometry.ratio + kTight, *y,
                      labelOf(line, cell.node, room), room, paint.text);
            }
        }
    }

    void drawSlices(const DrawnLine& drawn, int top, int bottom)
    {
        m_pixels = m_blank;
        colorCells(drawn.line, drawn.cells, drawn.y);
        fillDeviceRows(top, bottom, m_pixels);
        if (drawn.under.empty())
            return;
        colorCells(drawn.line, drawn.under, {});
        fillDeviceRows(m_geometry.toDevice(drawn.y + kAboveUnder * m_geometry.lineHeight), bottom, m_pixels);
    }

    /// The part of a counter's area that lies in one of its lines. Each column shows its highest value.
    void drawCounter(const Counter& counter, const DrawnLine& drawn, int top, int bottom)
    {
        if (std::exchange(m_sampled, &counter) != &counter) {
            m_values.resize(columnCount());
            counter.sample(m_subject.timeline.onRank(drawn.line.key.rank, m_geometry.columns), m_values);
        }
        const auto peak = static_cast<double>(std::max<Weight>(counter.peak(), 1));
        const QRgb edge = ink(Ink::Compute);
        const QRgb area = blend(QColor(edge), QColor(m_page), 0.7F).rgb();
        const int thickness = std::max(m_geometry.toDevice(1), 1);
        fillDeviceRows(top, bottom, m_blank);
        QImage& picture = m_owner.m_picture;
        QRgb* origin = reinterpret_cast<QRgb*>(picture.bits()) + m_left;
        const auto stride = static_cast<std::ptrdiff_t>(picture.bytesPerLine() / sizeof(QRgb));
        const int first = std::max(top, 0);
        const int end = std::min(bottom, picture.height());
        std::optional<int> before;
        for (std::size_t column = 0; column < m_values.size(); ++column) {
            if (m_values[column] == Counter::kUnknown) {
                before.reset();
                continue;
            }
            const double share = static_cast<double>(m_values[column]) / peak;
            const int level = m_geometry.toDevice(yOfShare(share, drawn, m_geometry.lineHeight));
            const int edgeEnd = std::max(level, before.value_or(level)) + thickness;
            for (int y = std::max(first, std::min(level, before.value_or(level))); y < end; ++y)
                origin[y * stride + static_cast<std::ptrdiff_t>(column)] = y < edgeEnd ? edge : area;
            before = level;
        }
    }

    void drawHeadOfRank(const TrackLine& line, int y, int top, int bottom)
    {
        m_pixels.assign(m_blank.size(), ink(Ink::Chrome));
        fillDeviceRows(top, bottom, m_pixels);
        write(m_geometry.gutter + kTight, y, qs(aboutTrack(m_subject.timeline, line.key)),
              m_geometry.size.width() - m_geometry.gutter - kGap, ink(Ink::Dim));
    }

    void drawLine(const DrawnLine& drawn)
    {
        const TrackLine& line = drawn.line;
        const int y = drawn.y;
        const TimelineTrack* track = trackOf(line);
        const bool isLast = line.number + 1 == line.count;
        const int top = m_geometry.toDevice(y);
        const int bottom = m_geometry.toDevice(y + m_geometry.lineHeight) - 1;
        fillDeviceRows(bottom, bottom + 1, isLast ? m_rule : m_blank);
        if (track && track->counter)
            drawCounter(*track->counter, drawn, top, isLast ? bottom : bottom + 1);
        else if (showsSlices(line))
            drawSlices(drawn, top, bottom);
        else
            drawHeadOfRank(line, y, top, bottom);

        // The name of an open track stays in view while its lanes scroll by.
        const bool isTopmost = !line.pinned && y <= m_geometry.scrollTop();
        if (track && track->counter && line.number > 0)
            drawPeak(*track->counter, y);
        else if (line.number == 0 || isTopmost)
            drawName(line, isTopmost && !isLast && !(track && track->counter) ? m_geometry.scrollTop() : y);
    }

    void drawPeak(const Counter& counter, int y)
    {
        const double left = kTrackIndent * m_geometry.lineHeight;
        write(left, y, QObject::tr("peak %1").arg(qs(formatWeight(counter.peak(), counter.unit()))),
              m_geometry.gutter - left - kTight, ink(Ink::Dim));
    }

    void drawName(const TrackLine& line, int y)
    {
        const Timeline& timeline = m_subject.timeline;
        const double height = m_geometry.lineHeight;
        const double left = (line.key.track ? kTrackIndent : kRankIndent) * height;
        if (m_subject.layout.canOpen(line.key) && (line.key.track || !line.pinned)) {
            const double arm = height / 6;
            m_arrows << (line.open ? QPolygonF({{-arm, -arm / 2}, {0, arm / 2}, {arm, -arm / 2}})
                                   : QPolygonF({{-arm / 2, -arm}, {arm / 2, 0}, {-arm / 2, arm}}))
                            .translated(left - height * 0.45, y + (height - 1) / 2);
        }
        const TrackTitle title = titleOfTrack(timeline, line.key);
        const double room = m_geometry.gutter - left - kTight;
        if (!line.key.track)
            return m_owner.m_headings.add(QPointF(left, y + m_textInset), qs(title.name), room, ink(Ink::Text));
        QString name = qs(title.name);
        if (line.pinned && m_subject.layout.ranks().size() > 1)
            name = qs(titleOfTrack(timeline, {line.key.rank}).name) + ": " + name;
        write(left, y, name, room, ink(Ink::Text));
        if (const QString detail = ", " + qs(title.detail);
            !title.detail.empty() && m_owner.m_labels.fits(name + detail, room))
            write(left + widthOf(name), y, detail, room, ink(Ink::Dim));
    }

    /// As the LabelWriter lays it out, which is without kerning.
    [[nodiscard]] double widthOf(const QString& text) const
    {
        double width = 0;
        for (const QChar character : text)
            width += m_metrics.horizontalAdvance(character);
        return width;
    }

    void drawRuler()
    {
        m_pixels = m_blank;
        for (const Nanos time : m_ticks) {
            const double x = m_geometry.xOf(time);
            m_pixels[static_cast<std::size_t>(m_geometry.toDevice(x))] = ink(Ink::Border);
            if (const QString text = qs(formatInstant(time, m_tick));
                m_owner.m_labels.fits(text, m_geometry.size.width() - x - kTight))
                write(x + kTight, 0, text, m_geometry.size.width(), ink(Ink::Dim));
        }
        fillRows(0, m_geometry.lineHeight - 1, m_pixels);
        const Nanos inView = m_geometry.timeAt(m_geometry.size.width()) - m_geometry.timeAt(m_geometry.gutter);
        write(kMargin, 0, QObject::tr("%1 in view").arg(qs(formatTime(inView))), m_geometry.gutter - kMargin - kTight,
              ink(Ink::Dim));
    }

    void drawSteps()
    {
        const int y = m_geometry.lineHeight;
        const std::vector<JobStep>& steps = m_subject.timeline.steps(m_subject.layout.onlyRank());
        const auto startOf = [](const JobStep& step) { return step.range.start; };
        const auto columnOf = [&](Nanos time) {
            return static_cast<int>(
                std::clamp(m_geometry.columns.columnOf(time), 0.0, static_cast<double>(columnCount())));
        };
        const auto stepAt = [&](int column) {
            const auto after = std::ranges::upper_bound(steps, m_geometry.columns.timeAt(column), {}, startOf);
            return after == steps.begin() ? after : after - 1;
        };
        m_pixels = m_blank;
        // Of the steps that begin in one column, only the last is drawn.
        for (auto step = stepAt(0); step != steps.end();) {
            const int left = columnOf(step->range.start);
            if (std::cmp_greater_equal(left, columnCount()))
                break;
            const auto next = std::max(step + 1, stepAt(left + 1));
            const Nanos end = next == steps.end() ? step->range.end : std::min(step->range.end, next->range.start);
            drawStep(*step, left, columnOf(end), y);
            step = next;
        }
        fillRows(y, y + m_geometry.lineHeight - 2, m_pixels);
        write(kMargin, y, QObject::tr("Steps"), m_geometry.gutter - kMargin, ink(Ink::Dim));
    }

    void drawStep(const JobStep& step, int left, int right, int y)
    {
        const int gap = right - left > kGap ? m_geometry.toDevice(2) : 0;
        const bool isChosen = m_subject.scene.request.filter.step == step.number;
        const auto first = m_pixels.begin() + m_left;
        std::fill(first + left, first + std::max(left, right - gap), ink(isChosen ? Ink::AccentFill : Ink::Neutral));
        const double room = (right - left) / m_geometry.ratio - 2 * kTight;
        if (room < m_owner.m_labels.leastRoom() / 2)
            return;
        for (const QString& text : {captionOfStep(step), QString::number(step.number)}) {
            if (m_owner.m_labels.fits(text, room))
                return write((m_left + left) / m_geometry.ratio + kTight, y, text, room,
                             ink(isChosen ? Ink::Accent : Ink::Text));
        }
    }

    void flushText()
    {
        QPainter painter(&m_owner.m_picture);
        m_owner.m_labels.flush(painter);
        m_owner.m_headings.flush(painter);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(QColor(ink(Ink::Dim)), 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        for (const QPolygonF& arrow : std::exchange(m_arrows, {}))
            painter.drawPolyline(arrow);
    }

    TimelinePainter& m_owner;
    const Subject& m_subject;
    const TimelineGeometry& m_geometry;
    SlicePaints m_paints;
    QFontMetricsF m_metrics;
    int m_left; ///< the gutter, in device pixels
    int m_textInset;
    QRgb m_page;
    QRgb m_faint;
    std::vector<QRgb> m_blank; ///< a row of pixels without slices
    std::vector<QRgb> m_rule; ///< the row between two tracks
    std::vector<QRgb> m_pixels;
    const Counter* m_sampled = nullptr;
    std::vector<Weight> m_values; ///< of that counter, by column
    Nanos m_tick = 1;
    std::vector<Nanos> m_ticks;
    QList<QPolygonF> m_arrows;
};

QFont TimelinePainter::font()
{
    return fontOf(TextStyle::Small);
}

int TimelinePainter::gutterFor(const TrackTitle& title, int lineHeight)
{
    return static_cast<int>(kTrackIndent * lineHeight) + QFontMetrics(font()).horizontalAdvance(qs(title.text()))
        + kMargin;
}

double TimelinePainter::yOfValue(const Counter& counter, Weight value, const DrawnLine& line, int lineHeight)
{
    return yOfShare(static_cast<double>(value) / static_cast<double>(std::max<Weight>(counter.peak(), 1)), line,
                    lineHeight);
}

void TimelinePainter::paint(const Subject& subject, const TimelineGeometry& geometry)
{
    if (m_capture.lock() != subject.scene.request.capture)
        m_labels.forgetNames();
    m_capture = subject.scene.request.capture;
    m_labels.setFont(font());
    m_headings.setFont(headingFontOfTracks());
    if (const QSize size = geometry.size * geometry.ratio; m_picture.size() != size)
        m_picture = QImage(size, QImage::Format_RGB32);
    m_picture.setDevicePixelRatio(geometry.ratio);
    m_drawn.clear();
    if (!m_picture.isNull())
        Pass(*this, subject, geometry).run();
}

QString captionOfStep(const JobStep& step)
{
    const QString name = (step.inferred ? QObject::tr("Inferred step %1") : QObject::tr("Step %1")).arg(step.number);
    return step.time ? name + " · " + qs(formatTime(*step.time)) : name;
}

QString tipOfStep(const JobStep& step)
{
    const QString meaning = step.time
        ? QObject::tr("A step's time runs from the end of the previous step until its own GPU work has ended. Without "
                      "a previous step, it runs from the last rank's start.")
        : QObject::tr("It was not recorded in full on every rank, so it has no time.");
    return "<qt><b>" + captionOfStep(step) + "</b><br>"
        + QObject::tr("Its slices span %1. Click to zoom to it.").arg(qs(describeRange(step.range))) + "<br>"
        + htmlDim(meaning) + "</qt>";
}

} // namespace ringfire::ui
