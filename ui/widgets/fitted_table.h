#pragma once

#include "ui/common/table_view.h"

namespace ringfire::ui {

/// A table whose columns fit their contents, and then share the width that is left. Where none is, it scrolls.
class FittedTable : public TableView {
public:
    FittedTable(const char* name, const QString& accessibleName);

    /// Call it after setTable(). Each of the `favoured` columns gets as much more as several others.
    void fit(const QList<int>& favoured = {});
    /// The same for columns of long names, which are also cut short before the table has to scroll.
    void fitNames(const QList<int>& names);
    /// For rows that arrive one by one: each column has room for its sample from the start, and so stays put.
    void fitAtLeast(const QStringList& samples);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void spread();
    void cutFavoured();

    QList<int> m_needed; ///< by column
    QList<int> m_favoured;
    bool m_cutsFavoured = false;
};

} // namespace ringfire::ui
