#include "ui/widgets/fitted_table.h"

#include "ui/common/theme.h"

#include <QHeaderView>

#include <numeric>

namespace ringfire::ui {

FittedTable::FittedTable(const char* name, const QString& accessibleName)
    : TableView(name, accessibleName)
{
    constexpr int kRowsMeasured = 100;
    header()->setResizeContentsPrecision(kRowsMeasured);
}

void FittedTable::fit(const QList<int>& favoured)
{
    fitColumns(kGap, 16 * kWide);
    m_favoured = favoured;
    m_needed.clear();
    for (int column = 0; column < header()->count(); ++column)
        m_needed << columnWidth(column);
    spread();
}

void FittedTable::fitNames(const QList<int>& names)
{
    m_cutsFavoured = true;
    fit(names);
}

void FittedTable::fitAtLeast(const QStringList& samples)
{
    fit();
    for (int column = 0; column < std::min(samples.size(), m_needed.size()); ++column)
        m_needed[column] =
            std::max(m_needed[column], fontMetrics().horizontalAdvance(samples[column]) + kMargin + kGap);
    spread();
}

void FittedTable::resizeEvent(QResizeEvent* event)
{
    TableView::resizeEvent(event);
    if (event->size().width() != event->oldSize().width())
        spread();
}

void FittedTable::spread()
{
    constexpr int kFavour = 6;
    const int spare = std::max(0, viewport()->width() - std::reduce(m_needed.begin(), m_needed.end()));
    const auto shares = static_cast<int>(m_needed.size() + (kFavour - 1) * m_favoured.size());
    for (int column = 0; column < m_needed.size(); ++column)
        setColumnWidth(column, m_needed[column] + spare * (m_favoured.contains(column) ? kFavour : 1) / shares);
    if (m_cutsFavoured)
        cutFavoured();
}

void FittedTable::cutFavoured()
{
    constexpr int kLeastWidth = 5 * kWide;
    int excess = std::reduce(m_needed.begin(), m_needed.end()) - viewport()->width();
    QList<int> widths = m_needed;
    for (; excess > 0 && !m_favoured.empty(); --excess) {
        const int widest = std::ranges::max(m_favoured, {}, [&](int column) { return widths[column]; });
        if (widths[widest] <= kLeastWidth)
            break;
        --widths[widest];
    }
    for (const int column : std::as_const(m_favoured)) {
        if (widths[column] < m_needed[column])
            setColumnWidth(column, widths[column]);
    }
}

} // namespace ringfire::ui
