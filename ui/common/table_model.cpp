#include "ui/common/table_model.h"

#include "ui/common/icons.h"
#include "ui/common/strings.h"
#include "ui/common/tables.h"
#include "ui/common/theme.h"

#include <QApplication>
#include <QPalette>

#include <algorithm>

namespace ringfire::ui {
namespace {

std::size_t depthOfRow(const Table& table, std::size_t row)
{
    return table.depth ? table.depth(row) : 0;
}

/// The rows at one depth, from `first` until one that is less deep.
std::vector<std::size_t> siblingRows(const Table& table, std::size_t first, std::size_t depth)
{
    std::vector<std::size_t> rows;
    for (std::size_t row = first; row < table.rowCount && depthOfRow(table, row) >= depth; ++row) {
        if (depthOfRow(table, row) == depth)
            rows.push_back(row);
    }
    return rows;
}

QVariant tipOfLines(const std::string& text)
{
    if (text.empty())
        return {};
    QStringList lines;
    for (const std::string_view line : split(text, '\n'))
        lines << html(line);
    return QString("<qt>" + lines.join("<br>") + "</qt>");
}

QFont boldFont()
{
    QFont font;
    font.setBold(true);
    return font;
}

} // namespace

/// Rows that share a parent. Each of their indexes points at it.
struct TableModel::Branch {
    std::shared_ptr<const Table> table;
    std::vector<std::size_t> rows; ///< of the table, in the order they are shown
    Branch* parent = nullptr;
    int placeInParent = 0;
    std::map<std::size_t, Branch*> children; ///< by row of the table

    [[nodiscard]] int placeOf(std::size_t row) const
    {
        return static_cast<int>(std::ranges::find(rows, row) - rows.begin());
    }
};

TableModel::TableModel(QObject* parent)
    : QAbstractItemModel(parent)
{
    addBranch({std::make_shared<const Table>()});
}

TableModel::~TableModel() = default;

void TableModel::setTable(const Table& table, TableLook look)
{
    beginResetModel();
    m_look = std::move(look);
    Branch top{std::make_shared<const Table>(table.forPeople()), siblingRows(table, 0, 0)};
    m_branches.clear();
    addBranch(std::move(top));
    endResetModel();
}

void TableModel::clear()
{
    Table titles;
    for (const Column& column : m_branches[0]->table->columns)
        titles.columns.push_back({.title = column.title, .quantity = column.quantity, .help = column.help});
    setTable(titles);
}

TableModel::Branch& TableModel::addBranch(Branch branch) const
{
    sortRows(branch);
    return *m_branches.emplace_back(std::make_unique<Branch>(std::move(branch)));
}

TableModel::Branch& TableModel::branchOf(const QModelIndex& index)
{
    return *static_cast<Branch*>(index.internalPointer());
}

std::size_t TableModel::rowOf(const QModelIndex& index)
{
    return branchOf(index).rows[static_cast<std::size_t>(index.row())];
}

const Column* TableModel::columnOf(const QModelIndex& index)
{
    const std::vector<Column>& columns = branchOf(index).table->columns;
    return index.column() < std::ssize(columns) ? &columns[static_cast<std::size_t>(index.column())] : nullptr;
}

QModelIndex TableModel::indexOf(std::size_t row) const
{
    return index(m_branches[0]->placeOf(row), 0);
}

EvidenceLookup TableModel::evidenceOf(const QModelIndex& index)
{
    if (!index.isValid())
        return {};
    const std::shared_ptr<const Table>& table = branchOf(index).table;
    const Column* column = columnOf(index);
    const auto* evidence = column && column->evidence ? &column->evidence : &table->evidence;
    if (!*evidence)
        return {};
    return [table, evidence, row = rowOf(index)] { return (*evidence)(row); };
}

TableModel::Branch& TableModel::childrenOf(const QModelIndex& parent) const
{
    if (!parent.isValid())
        return *m_branches[0];
    Branch& above = branchOf(parent);
    const std::size_t row = rowOf(parent);
    if (const auto opened = above.children.find(row); opened != above.children.end())
        return *opened->second;
    Branch branch{.table = above.table, .parent = &above, .placeInParent = parent.row()};
    if (above.table->details) {
        branch.table = std::make_shared<const Table>(above.table->details(row).forPeople());
        branch.rows = siblingRows(*branch.table, 0, 0);
    } else {
        branch.rows = siblingRows(*branch.table, row + 1, depthOfRow(*branch.table, row) + 1);
    }
    Branch& added = addBranch(std::move(branch));
    above.children[row] = &added;
    return added;
}

QModelIndex TableModel::index(int row, int column, const QModelIndex& parent) const
{
    return hasIndex(row, column, parent) ? createIndex(row, column, &childrenOf(parent)) : QModelIndex();
}

QModelIndex TableModel::parent(const QModelIndex& index) const
{
    if (!index.isValid() || !branchOf(index).parent)
        return {};
    return createIndex(branchOf(index).placeInParent, 0, branchOf(index).parent);
}

bool TableModel::hasChildren(const QModelIndex& parent) const
{
    if (!parent.isValid())
        return !m_branches[0]->rows.empty();
    if (parent.column() > 0)
        return false;
    const Table& table = *branchOf(parent).table;
    const std::size_t row = rowOf(parent);
    if (table.details)
        return table.hasDetails(row);
    return row + 1 < table.rowCount && depthOfRow(table, row + 1) > depthOfRow(table, row);
}

int TableModel::rowCount(const QModelIndex& parent) const
{
    return hasChildren(parent) ? static_cast<int>(childrenOf(parent).rows.size()) : 0;
}

int TableModel::columnCount(const QModelIndex&) const
{
    return static_cast<int>(m_branches[0]->table->columns.size());
}

int TableModel::alignmentOf(int column) const
{
    const auto isText = [this](int at) {
        return m_branches[0]->table->columns[static_cast<std::size_t>(at)].quantity == Quantity::Text;
    };
    if (!isText(column))
        return kAlignNumber;
    if (m_look.centresTextAfterNumbers && column > 0 && !isText(column - 1))
        return Qt::AlignCenter;
    return Qt::AlignLeft | Qt::AlignVCenter;
}

QVariant TableModel::swatchOf(const Column& column, std::size_t row) const
{
    const std::string domain = column.swatch && m_look.rules ? column.swatch(row) : "";
    if (domain.empty())
        return {};
    return swatchIcon(m_look.rules->colorOf(domain, m_look.theme));
}

QVariant TableModel::data(const QModelIndex& index, int role) const
{
    constexpr std::size_t kLongestCell = 1000;
    const Column* column = index.isValid() ? columnOf(index) : nullptr;
    if (!column)
        return {};
    const std::size_t row = rowOf(index);
    if (m_look.ownData && branchOf(index).table == m_branches[0]->table) {
        if (QVariant own = m_look.ownData(row, index.column(), role); own.isValid())
            return own;
    }
    const auto hasStress = [&](Stress stress) { return column->stress && column->stress(row) == stress; };
    switch (role) {
    case Qt::DisplayRole: return qs(printable(elideMiddle(column->text(row), kLongestCell)));
    case Qt::ToolTipRole: return column->tip ? tipOfLines(column->tip(row)) : QVariant();
    case Qt::TextAlignmentRole: return alignmentOf(index.column());
    case Qt::DecorationRole: return swatchOf(*column, row);
    case Qt::FontRole: return hasStress(Stress::Strong) ? QVariant(boldFont()) : QVariant();
    case Qt::ForegroundRole:
        return hasStress(Stress::Faint) ? QVariant(QApplication::palette().placeholderText()) : QVariant();
    case ShareRole: return column->bar ? QVariant(column->bar(row)) : QVariant();
    default: return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    if (orientation != Qt::Horizontal || section < 0 || section >= columnCount())
        return {};
    const Column& column = m_branches[0]->table->columns[static_cast<std::size_t>(section)];
    switch (role) {
    case Qt::DisplayRole: return qs(printable(column.title));
    case Qt::ToolTipRole: return tipOfLines(column.help);
    case Qt::TextAlignmentRole: return alignmentOf(section);
    default: return {};
    }
}

void TableModel::sortRows(Branch& branch) const
{
    struct Keyed {
        std::size_t row;
        bool isKnown;
        std::pair<double, QString> value;
    };
    std::ranges::sort(branch.rows);
    if (m_sortColumn < 0 || m_sortColumn >= std::ssize(branch.table->columns))
        return;
    std::vector<Keyed> keyed;
    keyed.reserve(branch.rows.size());
    for (const std::size_t row : branch.rows) {
        const Cell cell = branch.table->columns[static_cast<std::size_t>(m_sortColumn)].read(row);
        const QString text = cell.number() ? QString() : qs(formatCell(cell, Quantity::Text)).toCaseFolded();
        keyed.push_back({row, cell.isKnown(), {cell.number().value_or(0), text}});
    }
    std::ranges::stable_sort(keyed, [this](const Keyed& a, const Keyed& b) {
        if (a.isKnown != b.isKnown)
            return a.isKnown;
        return m_sortOrder == Qt::AscendingOrder ? a.value < b.value : b.value < a.value;
    });
    std::ranges::transform(keyed, branch.rows.begin(), &Keyed::row);
}

void TableModel::sort(int column, Qt::SortOrder order)
{
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    const QModelIndexList held = persistentIndexList();
    std::vector<std::size_t> heldRows(static_cast<std::size_t>(held.size()));
    std::ranges::transform(held, heldRows.begin(), rowOf);

    m_sortColumn = column;
    m_sortOrder = order;
    for (const std::unique_ptr<Branch>& branch : m_branches) {
        sortRows(*branch);
        for (const auto& [row, child] : branch->children)
            child->placeInParent = branch->placeOf(row);
    }

    QModelIndexList moved;
    for (qsizetype i = 0; i < held.size(); ++i) {
        Branch& branch = branchOf(held[i]);
        const int place = branch.placeOf(heldRows[static_cast<std::size_t>(i)]);
        moved << createIndex(place, held[i].column(), &branch);
    }
    changePersistentIndexList(held, moved);
    emit layoutChanged({}, VerticalSortHint);
}

} // namespace ringfire::ui
