#include "ui/benchmark/host_map.h"

#include "core/report/runs/hosts_report.h"
#include "core/report/runs_report.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QtWidgets>

#include <algorithm>
#include <cmath>

namespace ringfire::ui {
namespace {

constexpr double kLargestMapCell = 72;
constexpr double kSmallestFaultMark = 5;
/// Smaller cells have no gaps between them, and nothing in them.
constexpr double kSmallestPartedCell = 8;

/// The stronger, the nearer to the usual bandwidth. `level` runs from 0, where slow begins, to 1.
QColor finePairColor(double level)
{
    // On a dark page, a faint blue would look like the grey of a pair that was not measured.
    const double faintest = currentTheme() == Theme::Dark ? 0.52 : 0.32;
    return blend(colorOf(Ink::Page), colorOf(Ink::Communication),
                 static_cast<float>(faintest + 0.26 * std::clamp(level, 0.0, 1.0)));
}

QColor slowPairColor()
{
    return colorOf(Ink::Warning, Theme::Dark);
}

QColor failedPairColor()
{
    return blend(colorOf(Ink::Bad, Theme::Light), colorOf(Ink::Bad), 0.3F);
}

QColor colorOfPair(const HostSweep& sweep, const SurveyedGroup* pair)
{
    if (!pair)
        return colorOf(Ink::Neutral);
    if (pair->verdict == GroupVerdict::Fine)
        return finePairColor((sweep.shareOf(*pair).value_or(1) - sweep.slowShare) / (1 - sweep.slowShare));
    return pair->verdict == GroupVerdict::Slow ? slowPairColor() : failedPairColor();
}

QStringList withoutCommonStart(const std::vector<SurveyedMember>& members)
{
    QStringList names;
    for (const SurveyedMember& member : members)
        names << qs(printable(member.name));
    qsizetype common = names[0].size();
    for (const QString& name : std::as_const(names)) {
        const auto differs = std::mismatch(name.begin(), name.end(), names[0].cbegin(), names[0].cend()).first;
        common = std::min({common, static_cast<qsizetype>(differs - name.begin()), name.size() - 1});
    }
    // A number stays whole, and so does a word.
    const auto continues = [&](qsizetype at) {
        return names[0][at - 1].isLetterOrNumber() && names[0][at - 1].isDigit() == names[0][at].isDigit();
    };
    while (common > 0 && continues(common))
        --common;
    for (QString& name : names)
        name.remove(0, common);
    return names;
}

} // namespace

HostMap::HostMap()
{
    setObjectName("HostMap");
    setAccessibleName(tr("The bandwidth of each pair"));
    setFont(fontOf(TextStyle::Small));
    setMinimumSize(8 * kWide, 6 * kWide);
}

void HostMap::setSweep(std::shared_ptr<const HostSweep> sweep)
{
    if (!sweep || !m_sweep || sweep->members.size() != m_sweep->members.size())
        m_magnification = 1;
    m_sweep = std::move(sweep);
    m_chosen.reset();
    m_faults.clear();
    if (m_sweep) {
        m_shortNames = withoutCommonStart(m_sweep->members);
        m_faults = worstGroupsFirst(*m_sweep);
        m_faults.resize(m_faults.size() - m_sweep->count(GroupVerdict::Fine));
        std::ranges::stable_sort(m_faults, {}, [this](std::size_t pair) { return m_sweep->groups[pair].verdict; });
    }
    arrange();
}

void HostMap::setChosen(std::optional<std::size_t> pair)
{
    m_chosen = pair;
    if (pair) {
        const std::vector<std::size_t>& ends = m_sweep->groups[*pair].members;
        const QPointF middle = cellAt(ends[0], ends[1]).center();
        if (!m_square.contains(middle) && !m_square.contains(cellAt(ends[1], ends[0]).center()))
            moveTo(m_corner + (middle - m_square.center()) / cellSize());
    }
    update();
}

QList<ChartLegend::Entry> HostMap::legend() const
{
    return {{tr("usual"), finePairColor(1)},
            {tr("nearly slow"), finePairColor(0)},
            {tr("slow"), slowPairColor()},
            {tr("failed"), failedPairColor()},
            {tr("not measured"), colorOf(Ink::Neutral)}};
}

void HostMap::arrange()
{
    if (!m_sweep)
        return update();
    QFont stressed = font();
    stressed.setWeight(QFont::DemiBold);
    const QFontMetrics metrics(stressed);
    int longest = 0;
    int longestShort = 0;
    for (std::size_t member = 0; member < m_sweep->members.size(); ++member) {
        longest = std::max(longest, metrics.horizontalAdvance(qs(printable(m_sweep->members[member].name))));
        longestShort = std::max(longestShort, metrics.horizontalAdvance(m_shortNames[static_cast<qsizetype>(member)]));
    }
    const double left = std::min(longest + kTight, width() / 3) + kGap;
    const auto count = static_cast<double>(m_sweep->members.size());
    const auto squareBelow = [&](double top) {
        const double side =
            std::max(1.0, std::min({width() - left - kGap, height() - top - kTight, count * kLargestMapCell}));
        return QRectF(left, top, side, side);
    };
    m_square = squareBelow(metrics.height() + kTight);
    m_turnsNames = longestShort + kTight > m_square.width() / count;
    if (m_turnsNames)
        m_square = squareBelow(std::min(longestShort + kTight, height() / 4) + kGap);
    moveTo(m_corner);
}

void HostMap::moveTo(const QPointF& corner)
{
    const double most = static_cast<double>(m_sweep->members.size()) * (1 - 1 / m_magnification);
    m_corner = {std::clamp(corner.x(), 0.0, most), std::clamp(corner.y(), 0.0, most)};
    update();
}

double HostMap::cellSize() const
{
    return m_square.width() * m_magnification / static_cast<double>(m_sweep->members.size());
}

HostMap::Place HostMap::inView(double corner) const
{
    const auto end = static_cast<std::size_t>(std::ceil(corner + m_square.width() / cellSize()));
    return {static_cast<std::size_t>(corner), std::min(end, m_sweep->members.size())};
}

QRectF HostMap::cellAt(std::size_t row, std::size_t column) const
{
    const QPointF place(static_cast<double>(column), static_cast<double>(row));
    return {m_square.topLeft() + (place - m_corner) * cellSize(), QSizeF(cellSize(), cellSize())};
}

QRectF HostMap::markAt(std::size_t row, std::size_t column) const
{
    const double more = std::max(0.0, kSmallestFaultMark - cellSize()) / 2;
    return cellAt(row, column).adjusted(-more, -more, more, more);
}

std::optional<std::size_t> HostMap::pairAt(const Place& place) const
{
    const auto endsOf = [](const SurveyedGroup& pair) { return Place(pair.members[0], pair.members[1]); };
    const Place ends = std::minmax(place.first, place.second);
    const auto found = std::ranges::lower_bound(m_sweep->groups, ends, {}, endsOf);
    if (found == m_sweep->groups.end() || endsOf(*found) != ends)
        return std::nullopt;
    return static_cast<std::size_t>(found - m_sweep->groups.begin());
}

std::optional<HostMap::Place> HostMap::placeAt(const QPointF& position) const
{
    if (!m_sweep || !m_square.contains(position))
        return std::nullopt;
    const QPointF cells = m_corner + (position - m_square.topLeft()) / cellSize();
    const std::size_t last = m_sweep->members.size() - 1;
    Place place(std::min(static_cast<std::size_t>(cells.y()), last),
                std::min(static_cast<std::size_t>(cells.x()), last));
    double nearest = std::numeric_limits<double>::max();
    for (const std::size_t fault : m_faults) {
        const std::vector<std::size_t>& ends = m_sweep->groups[fault].members;
        for (const Place& cell : {Place(ends[0], ends[1]), Place(ends[1], ends[0])}) {
            const QRectF mark = markAt(cell.first, cell.second);
            if (const double distance = (mark.center() - position).manhattanLength();
                mark.contains(position) && distance < nearest) {
                nearest = distance;
                place = cell;
            }
        }
    }
    return place.first == place.second ? std::nullopt : std::optional(place);
}

QString HostMap::tipAt(const QPointF& position) const
{
    const std::optional<Place> place = placeAt(position);
    if (!place)
        return {};
    const std::optional<std::size_t> found = pairAt(*place);
    if (!found)
        return tr("%1 and %2\nNot measured")
            .arg(qs(m_sweep->members[place->first].name), qs(m_sweep->members[place->second].name));
    const SurveyedGroup& pair = m_sweep->groups[*found];
    QStringList lines{qs(groupTitle(*m_sweep, pair)), qs(withCapital(groupVerdictText(*m_sweep, pair)))};
    if (const std::optional<double> bandwidth = m_sweep->busBandwidth(pair.nanos))
        lines << qs(bandwidthText(*bandwidth) + " GB/s");
    if (const std::optional<double> share = m_sweep->shareOf(pair))
        lines << tr("%1% of the usual bandwidth").arg(qRound(*share * 100));
    lines << qs(pair.remark);
    lines.removeAll({});
    return lines.join('\n');
}

bool HostMap::event(QEvent* event)
{
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const QString tip = tipAt(help->pos());
    QToolTip::showText(help->globalPos(), tip.isEmpty() ? tip : plainTip(tip.toStdString()), this,
                       QRect(help->pos(), QSize(1, 1)));
    return true;
}

void HostMap::paintEvent(QPaintEvent*)
{
    if (!m_sweep)
        return;
    QPainter painter(this);
    drawNames(painter, Qt::Vertical);
    drawNames(painter, Qt::Horizontal);
    painter.setFont(font());
    painter.setClipRect(m_square);
    drawCells(painter);
    if (!m_chosen)
        return;
    const std::vector<std::size_t>& ends = m_sweep->groups[*m_chosen].members;
    const double more = cellSize() < kSmallestPartedCell ? kTight : -1;
    painter.setPen(QPen(colorOf(Ink::Text), 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    for (const QRectF& cell : {markAt(ends[0], ends[1]), markAt(ends[1], ends[0])})
        painter.drawRect(cell.adjusted(-more, -more, more, more));
}

void HostMap::drawCells(QPainter& painter) const
{
    const auto [top, bottom] = inView(m_corner.y());
    const auto [left, right] = inView(m_corner.x());
    if (cellSize() >= kSmallestPartedCell) {
        for (std::size_t row = top; row < bottom; ++row) {
            for (std::size_t column = left; column < right; ++column) {
                const std::optional<std::size_t> pair = pairAt({row, column});
                if (row != column)
                    drawCell(painter, cellAt(row, column), pair ? &m_sweep->groups[*pair] : nullptr);
            }
        }
        return;
    }
    // A pixel for each cell, or for several if there are more than the screen has.
    const std::size_t count = m_sweep->members.size();
    const int side = static_cast<int>(std::min<std::size_t>(count, 2048));
    const auto pixelOf = [&](std::size_t member) {
        return static_cast<int>(member * static_cast<std::size_t>(side) / count);
    };
    QImage image(side, side, QImage::Format_RGB32);
    image.fill(colorOfPair(*m_sweep, nullptr));
    for (int pixel = 0; pixel < side; ++pixel)
        image.setPixel(pixel, pixel, colorOf(Ink::Page).rgb());
    for (const SurveyedGroup& pair : m_sweep->groups) {
        const QRgb color = colorOfPair(*m_sweep, &pair).rgb();
        image.setPixel(pixelOf(pair.members[0]), pixelOf(pair.members[1]), color);
        image.setPixel(pixelOf(pair.members[1]), pixelOf(pair.members[0]), color);
    }
    painter.drawImage(cellAt(0, 0) | cellAt(count - 1, count - 1), image);
    for (const std::size_t fault : m_faults) {
        const SurveyedGroup& pair = m_sweep->groups[fault];
        painter.fillRect(markAt(pair.members[0], pair.members[1]), colorOfPair(*m_sweep, &pair));
        painter.fillRect(markAt(pair.members[1], pair.members[0]), colorOfPair(*m_sweep, &pair));
    }
}

void HostMap::drawCell(QPainter& painter, const QRectF& cell, const SurveyedGroup* pair) const
{
    const QRect face(cell.topLeft().toPoint(), cell.bottomRight().toPoint() - QPoint(2, 2));
    painter.fillRect(face, colorOfPair(*m_sweep, pair));
    if (!pair)
        return painter.fillRect(QRect(face.center(), QSize(2, 2)), colorOf(Ink::Dim));
    if (pair->verdict == GroupVerdict::Failed) {
        const double arm = std::min(face.width() / 4.0, 6.0);
        const QPointF middle = QRectF(face).center();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(colorOf(Ink::Page, Theme::Light), 1.5));
        painter.drawLine(middle - QPointF(arm, arm), middle + QPointF(arm, arm));
        painter.drawLine(middle - QPointF(arm, -arm), middle + QPointF(arm, -arm));
        painter.setRenderHint(QPainter::Antialiasing, false);
    } else if (cellSize() >= fontMetrics().horizontalAdvance("0.000") + kTight) {
        painter.setPen(pair->verdict == GroupVerdict::Slow ? colorOf(Ink::Text, Theme::Light) : colorOf(Ink::Text));
        painter.drawText(face, Qt::AlignCenter, qs(bandwidthText(m_sweep->busBandwidth(pair->nanos).value_or(0))));
    }
}

/// Where not all have room, those of the chosen pair and of members at fault come first.
void HostMap::drawNames(QPainter& painter, Qt::Orientation side) const
{
    const bool isRow = side == Qt::Vertical;
    const auto [first, end] = inView(isRow ? m_corner.y() : m_corner.x());
    const double line = fontMetrics().height();
    std::vector<std::size_t> wanted = m_chosen ? m_sweep->groups[*m_chosen].members : std::vector<std::size_t>();
    const std::size_t chosen = wanted.size();
    for (std::size_t member = first; member < end; ++member) {
        if (m_sweep->members[member].verdict != GroupVerdict::Fine)
            wanted.push_back(member);
    }
    const auto stride = static_cast<std::size_t>(std::ceil(line / cellSize()));
    for (std::size_t member = (first + stride - 1) / stride * stride; member < end; member += stride)
        wanted.push_back(member);

    QList<double> taken;
    for (std::size_t at = 0; at < wanted.size(); ++at) {
        const SurveyedMember& member = m_sweep->members[wanted[at]];
        const QPointF middle = cellAt(wanted[at], wanted[at]).center();
        const double place = isRow ? middle.y() : middle.x();
        const bool isInView =
            m_square.contains(isRow ? QPointF(m_square.left(), place) : QPointF(place, m_square.top()));
        if (!isInView
            || std::ranges::any_of(taken, [&](double other) { return std::abs(other - place) < line - 0.01; }))
            continue;
        taken << place;
        QFont weighted = font();
        const bool isStressed = at < chosen || member.verdict != GroupVerdict::Fine;
        weighted.setWeight(isStressed ? QFont::DemiBold : QFont::Normal);
        painter.setFont(weighted);
        painter.setPen(
            colorOf(std::array{at < chosen ? Ink::Text : Ink::Dim, Ink::Warning, Ink::Bad}[toIndex(member.verdict)]));
        const QString name = isRow ? qs(printable(member.name)) : m_shortNames[static_cast<qsizetype>(wanted[at])];
        const double room = (isRow ? m_square.left() : m_square.top()) - kTight;
        const QString fitted = painter.fontMetrics().elidedText(name, Qt::ElideLeft, static_cast<int>(room));
        if (isRow) {
            painter.drawText(QRectF(0, place - line / 2, room, line), Qt::AlignRight | Qt::AlignVCenter, fitted);
        } else if (m_turnsNames) {
            painter.setTransform(QTransform().translate(place, room).rotate(-90));
            painter.drawText(QRectF(0, -line / 2, room, line), Qt::AlignVCenter, fitted);
            painter.resetTransform();
        } else {
            painter.drawText(QRectF(place - cellSize() / 2, 0, cellSize(), room), Qt::AlignCenter, name);
        }
    }
}

void HostMap::resizeEvent(QResizeEvent*)
{
    arrange();
}

void HostMap::wheelEvent(QWheelEvent* event)
{
    if (!m_sweep)
        return event->ignore();
    const QPointF offset = event->position() - m_square.topLeft();
    const QPointF held = m_corner + offset / cellSize();
    const double most = std::max(1.0, m_magnification * kLargestMapCell / cellSize());
    m_magnification = std::clamp(m_magnification * std::pow(1.3, event->angleDelta().y() / 120.0), 1.0, most);
    moveTo(held - offset / cellSize());
}

void HostMap::mousePressEvent(QMouseEvent* event)
{
    m_grip = event->position();
    const std::optional<Place> place = placeAt(event->position());
    if (const std::optional<std::size_t> pair = place ? pairAt(*place) : std::nullopt)
        emit pairClicked(*pair);
}

void HostMap::mouseMoveEvent(QMouseEvent* event)
{
    if (m_sweep)
        moveTo(m_corner + (std::exchange(m_grip, event->position()) - event->position()) / cellSize());
}

void HostMap::mouseDoubleClickEvent(QMouseEvent*)
{
    m_magnification = 1;
    arrange();
}

} // namespace ringfire::ui
