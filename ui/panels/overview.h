#pragma once

#include "ui/session/session.h"

#include <QWidget>

class QLabel;
class QTreeWidget;

namespace ringfire::ui {

/// The headline figures, and each domain with its heaviest frames. Every row leads into the flame graph.
class Overview : public QWidget {
    Q_OBJECT
public:
    explicit Overview(Session& session, QWidget* parent = nullptr);

signals:
    void flameWanted();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    Session& m_session;
    QLabel* m_headline;
    QLabel* m_advice;
    QTreeWidget* m_rows;
    LatestJob m_job{this};
};

} // namespace ringfire::ui
