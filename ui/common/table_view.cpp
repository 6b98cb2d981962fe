#include "ui/common/table_view.h"

#include "ui/common/strings.h"
#include "ui/common/tables.h"
#include "ui/common/theme.h"

#include <QHeaderView>
#include <QPainter>

namespace ringfire::ui {
namespace {

/// Widens the column that a table is sorted by, so that the arrow does not cover its title.
void makeRoomForSortArrow(QTreeView& view)
{
    const QHeaderView& header = *view.header();
    const int column = header.sortIndicatorSection();
    if (!view.isSortingEnabled() || column < 0 || column >= header.count() || header.isSectionHidden(column))
        return;
    view.setColumnWidth(column, std::max(view.columnWidth(column), header.sectionSizeHint(column)));
}

} // namespace

TableView::TableView(const char* name, const QString& accessibleName, QList<int> widths)
    : m_model(new TableModel(this))
    , m_widths(std::move(widths))
{
    setObjectName(name);
    QTreeView::setModel(m_model);
    setUpTable(*this, accessibleName, {});
    connect(this, &QTreeView::activated, this, &TableView::follow);
    connect(selectionModel(), &QItemSelectionModel::currentRowChanged, this, &TableView::currentRowChanged);
    connect(header(), &QHeaderView::sortIndicatorChanged, this, [this] { makeRoomForSortArrow(*this); });
}

void TableView::setTable(const Table& table, TableLook look)
{
    const int columnsBefore = m_model->columnCount();
    m_whenEmpty = qs(printable(table.whenEmpty));
    m_model->setTable(table, std::move(look));
    if (m_model->columnCount() != columnsBefore)
        setColumnWidths(*this, m_widths);
}

void TableView::clear()
{
    m_whenEmpty.clear();
    m_model->clear();
}

void TableView::fitColumns(int padding, int most)
{
    for (int column = 0; column < m_model->columnCount(); ++column) {
        const int title =
            fontMetrics().horizontalAdvance(m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString());
        const int contents = std::max(title + fontMetrics().averageCharWidth() / 2, sizeHintForColumn(column));
        setColumnWidth(column, std::min(contents + padding, most));
    }
    makeRoomForSortArrow(*this);
}

void TableView::fitHeightToRows(int mostRows)
{
    setFixedHeight((std::min(topRowCount(), mostRows) + 1) * ui::rowHeight() + kGap);
}

std::optional<std::size_t> TableView::currentRow() const
{
    if (!currentIndex().isValid())
        return std::nullopt;
    return TableModel::rowOf(currentIndex());
}

void TableView::setCurrentRow(std::size_t row)
{
    setCurrentIndex(m_model->indexOf(row));
}

void TableView::followClicks()
{
    viewport()->setCursor(Qt::PointingHandCursor);
    connect(this, &QTreeView::clicked, this, &TableView::follow);
}

void TableView::follow(const QModelIndex& index)
{
    if (const EvidenceLookup lookup = TableModel::evidenceOf(index))
        emit followed(lookup);
}

void TableView::paintEvent(QPaintEvent* event)
{
    QTreeView::paintEvent(event);
    if (topRowCount() > 0)
        return;
    QPainter painter(viewport());
    painter.setPen(palette().color(QPalette::PlaceholderText));
    painter.drawText(viewport()->rect(), Qt::AlignCenter | Qt::TextWordWrap, m_whenEmpty);
}

} // namespace ringfire::ui
