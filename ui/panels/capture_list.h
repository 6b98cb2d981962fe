#pragma once

#include "ui/session/capture_store.h"
#include "ui/session/session.h"

#include <QTimer>
#include <QTreeWidget>

namespace ringfire::ui {

/// The open captures with their ranks, and a row with progress for each load.
class CaptureList : public QTreeWidget {
    Q_OBJECT
public:
    CaptureList(CaptureStore& store, Session& session, QWidget* parent = nullptr);

signals:
    void closeRequested(const std::shared_ptr<const ringfire::Capture>& capture);

protected:
    void contextMenuEvent(QContextMenuEvent* event) override;

private:
    void rebuild();
    void addCapture(const Capture& capture);
    void addLoad(const CaptureStore::Load& load);
    void followSession();
    /// Null for the row of a load.
    [[nodiscard]] std::shared_ptr<const Capture> captureOf(QTreeWidgetItem* item) const;

    CaptureStore& m_store;
    Session& m_session;
    std::vector<std::shared_ptr<const Capture>> m_listed;
    QTimer m_poll;
};

} // namespace ringfire::ui
