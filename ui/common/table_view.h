#pragma once

#include "ui/common/table_model.h"

#include <QTreeView>

namespace ringfire::ui {

/// Shows a Table.
class TableView : public QTreeView {
    Q_OBJECT
public:
    /// Widths are in characters, and one of 0 takes the room that is left.
    TableView(const char* name, const QString& accessibleName, QList<int> widths = {});

    void setTable(const Table& table, TableLook look = {});
    /// Keeps the titles, and lets go of the data.
    void clear();
    /// Gives each column the width of its contents and `padding` pixels, up to `most`.
    void fitColumns(int padding, int most = QWIDGETSIZE_MAX);

    /// Makes it as high as its header and its rows, of which at most `mostRows` are in sight.
    void fitHeightToRows(int mostRows);
    [[nodiscard]] int topRowCount() const { return m_model->rowCount(); }
    /// A number of the table, wherever sorting has put that row.
    [[nodiscard]] std::optional<std::size_t> currentRow() const;
    /// Of a row at the top level.
    void setCurrentRow(std::size_t row);

    /// A single click follows a row too.
    void followClicks();

signals:
    /// The user has activated a row of a table that has evidence.
    void followed(const ringfire::ui::EvidenceLookup& lookup);
    void currentRowChanged();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void follow(const QModelIndex& index);

    TableModel* m_model;
    QList<int> m_widths;
    QString m_whenEmpty;
};

} // namespace ringfire::ui
