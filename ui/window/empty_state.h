#pragma once

#include <QWidget>

class QVBoxLayout;

namespace ringfire::ui {

/// What the window shows before a capture is open.
class EmptyState : public QWidget {
    Q_OBJECT
public:
    /// Each action becomes a button.
    explicit EmptyState(const QList<QAction*>& actions, QWidget* parent = nullptr);
    void setRecent(const QList<QAction*>& recent);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QVBoxLayout* m_recent;
};

} // namespace ringfire::ui
