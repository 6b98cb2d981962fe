#pragma once

#include "core/analysis/operators/operator_listing.h"
#include "ui/session/session.h"

#include <QWidget>

class QLabel;
class QStackedWidget;

namespace ringfire::ui {

class Segmented;
class TableView;

/// The kernels and the stacks of the chosen row.
class RowDetails : public QWidget {
    Q_OBJECT
public:
    explicit RowDetails(Session& session);

    void showRow(const std::shared_ptr<const OperatorListing>& listing, std::optional<std::size_t> row);

private:
    void followPage();

    Session& m_session;
    Segmented* m_pages;
    QLabel* m_figures;
    QStackedWidget* m_tables;
    TableView* m_kernels;
    TableView* m_stacks;
    BackgroundTask m_work{this};
};

} // namespace ringfire::ui
