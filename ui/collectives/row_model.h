#pragma once

#include "core/report/collective_report.h"

#include <QAbstractTableModel>

namespace ringfire::ui {

/// The rows of a CollectiveReport.
class CollectiveRowModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Column : std::uint8_t {
        Operator,
        Size,
        Type,
        Calls,
        Time,
        Wait,
        Median,
        P95,
        Algorithm,
        Bus,
        Ranks,
        Imbalance,
        Group,
        Backend,
        Delay,
        ColumnCount
    };

    using QAbstractTableModel::QAbstractTableModel;
    void setReport(std::shared_ptr<const CollectiveReport> report);

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    std::shared_ptr<const CollectiveReport> m_report;
};

} // namespace ringfire::ui
