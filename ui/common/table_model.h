#pragma once

#include "core/rules/rule_set.h"
#include "core/table/table.h"

#include <QAbstractItemModel>

namespace ringfire::ui {

/// Works out where a row leads. It owns all that it reads, and may have to decode a rank of a pack, so it is run off
/// the GUI thread.
using EvidenceLookup = std::function<std::optional<ViewState>()>;

/// What a Table leaves to the window.
struct TableLook {
    std::shared_ptr<const RuleSet> rules; ///< for the colours of swatches
    Theme theme = Theme::Light;
    /// For columns that just fit their contents, where text would touch the number to its left.
    bool centresTextAfterNumbers = false;
    /// Answers a role before the model does, for the rows of the table itself.
    std::function<QVariant(std::size_t row, int column, int role)> ownData;
};

/// The columns of a Table that have a title. It reads a cell only when it is asked for it, and a row's children only
/// when they are opened. Sorting is by value, with the unknown last in either order, and outlasts the table.
class TableModel : public QAbstractItemModel {
    Q_OBJECT
public:
    explicit TableModel(QObject* parent = nullptr);
    ~TableModel() override;

    void setTable(const Table& table, TableLook look = {});
    /// Keeps the titles, and lets go of the data.
    void clear();

    /// The number of a row in the table, or in the details that it belongs to.
    [[nodiscard]] static std::size_t rowOf(const QModelIndex& index);
    /// Of a row at the top level. Invalid if there is none such.
    [[nodiscard]] QModelIndex indexOf(std::size_t row) const;
    /// Null if the table leads nowhere.
    [[nodiscard]] static EvidenceLookup evidenceOf(const QModelIndex& index);

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex& index) const override;
    [[nodiscard]] bool hasChildren(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    struct Branch;

    static Branch& branchOf(const QModelIndex& index);
    /// Null for a column that some details lack.
    static const Column* columnOf(const QModelIndex& index);
    Branch& childrenOf(const QModelIndex& parent) const;
    Branch& addBranch(Branch branch) const;
    void sortRows(Branch& branch) const;
    [[nodiscard]] int alignmentOf(int column) const;
    [[nodiscard]] QVariant swatchOf(const Column& column, std::size_t row) const;

    mutable std::vector<std::unique_ptr<Branch>> m_branches; ///< those opened so far, the top level first
    TableLook m_look;
    int m_sortColumn = -1;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

} // namespace ringfire::ui
