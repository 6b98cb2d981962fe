#include "ui/collectives/row_model.h"

#include "ui/common/strings.h"
#include "ui/common/tables.h"

namespace ringfire::ui {
namespace {

struct CollectiveCell {
    std::string text;
    std::optional<double> value; ///< to sort by; what is unknown is the least
};

CollectiveCell collectiveCell(const CollectiveRow& row, CollectiveRowModel::Column column)
{
    const auto time = [](std::optional<Nanos> value) { return CollectiveCell{shownTime(value), value.value_or(-1)}; };
    const auto speed = [](std::optional<double> value) {
        return CollectiveCell{shownBandwidth(value), value.value_or(-1)};
    };
    using enum CollectiveRowModel::Column;
    switch (column) {
    case Operator: return {printable(row.op)};
    case Size: return {shownBytes(row.bytes, row.bytesInferred), row.bytes.value_or(-1)};
    case Type: return {row.dtype.empty() ? "?" : printable(row.dtype)};
    case Calls: return {formatCount(std::ssize(row.calls)), row.calls.size()};
    case Time: return {shownSum(row.time, row.timedCalls, row), row.time.value_or(-1)};
    case Wait: return {shownSum(row.wait, row.splitCalls, row), row.wait.value_or(-1)};
    case Median: return time(row.duration ? std::optional(row.duration->median) : std::nullopt);
    case P95: return time(row.duration ? std::optional(row.duration->p95) : std::nullopt);
    case Algorithm: return speed(row.algorithmBandwidth);
    case Bus: return speed(row.busBandwidth);
    case Ranks: return {shownGroupSize(row), row.groupSize.value_or(-1)};
    case Imbalance: return {shownImbalance(row), row.imbalance.value_or(-1)};
    case Group: return {printable(shownGroup(row))};
    case Backend: return {shownBackend(row)};
    case Delay: return time(row.medianLaunchDelay);
    case ColumnCount: break;
    }
    return {};
}

} // namespace

void CollectiveRowModel::setReport(std::shared_ptr<const CollectiveReport> report)
{
    beginResetModel();
    m_report = std::move(report);
    endResetModel();
}

int CollectiveRowModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() || !m_report ? 0 : static_cast<int>(m_report->rows.size());
}

int CollectiveRowModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant CollectiveRowModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const CollectiveRow& row = m_report->rows[index.row()];
    const auto cell = [&] { return collectiveCell(row, static_cast<Column>(index.column())); };
    switch (role) {
    case Qt::DisplayRole: return qs(cell().text);
    case SortRole: {
        const CollectiveCell sorted = cell();
        return sorted.value ? QVariant(*sorted.value) : qs(sorted.text);
    }
    case Qt::TextAlignmentRole: return cell().value ? QVariant(kAlignNumber) : QVariant();
    case Qt::ToolTipRole: {
        const std::string text = cell().text;
        if (text == "?")
            return tr("The trace does not say.");
        if (text.starts_with('~'))
            return tr("Inferred: the call itself does not record it.");
        return index.column() == Operator || index.column() == Group ? plainTip(text) : QVariant();
    }
    case ShareRole:
        if (index.column() == Time && row.time > 0)
            return static_cast<double>(*row.time) / static_cast<double>(*m_report->rows[0].time);
        if (index.column() == Wait && row.wait > 0)
            return static_cast<double>(*row.wait) / static_cast<double>(*m_report->rows[0].time);
        return {};
    default: return {};
    }
}

QVariant CollectiveRowModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    static constexpr std::array<std::pair<const char*, const char*>, ColumnCount> kHeaders{{
        {QT_TR_NOOP("Operator"), QT_TR_NOOP("The outermost operator or, failing that, the annotation or the kernel")},
        {QT_TR_NOOP("Size"), QT_TR_NOOP("Of one call, as nccl-tests counts it")},
        {QT_TR_NOOP("Type"), QT_TR_NOOP("The dtype that is sent")},
        {QT_TR_NOOP("Calls"), QT_TR_NOOP("Summed over the chosen ranks")},
        {QT_TR_NOOP("Time"), QT_TR_NOOP("Of all the calls, on the GPU or on Gloo's thread")},
        {QT_TR_NOOP("Wait"), QT_TR_NOOP("The part of the time spent waiting for other ranks")},
        {QT_TR_NOOP("Median"), QT_TR_NOOP("Of one call, with its wait")},
        {QT_TR_NOOP("p95"), QT_TR_NOOP("The time that 95% of the calls do not exceed")},
        {QT_TR_NOOP("Alg GB/s"),
         QT_TR_NOOP("Size over the median transfer or, where the wait is unknown, the median time")},
        {QT_TR_NOOP("Bus GB/s"), QT_TR_NOOP("The same, scaled by kind and group size to compare with a link's speed")},
        {QT_TR_NOOP("Ranks"), QT_TR_NOOP("The size of the process group")},
        {QT_TR_NOOP("Imbalance"), QT_TR_NOOP("An all-to-all's largest split over its mean")},
        {QT_TR_NOOP("Group"), QT_TR_NOOP("The process group")},
        {QT_TR_NOOP("Backend"), QT_TR_NOOP("The backend and the device that the call was dispatched to")},
        {QT_TR_NOOP("Delay"), QT_TR_NOOP("The median time from launch to start")},
    }};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    return role == Qt::DisplayRole ? tr(kHeaders[section].first)
        : role == Qt::ToolTipRole  ? tr(kHeaders[section].second)
                                   : QVariant();
}

} // namespace ringfire::ui
