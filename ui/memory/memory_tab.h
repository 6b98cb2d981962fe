#pragma once

#include "ui/session/session.h"

#include <QStackedWidget>

namespace ringfire::ui {

class MemoryPanel;

/// The Memory tab: a MemoryPanel, or how to record memory if the capture has none. It costs nothing until it
/// is shown. While it is, the session weighs bytes on the rank in the chart, so that the panels around it
/// speak of the same thing.
class MemoryTab : public QStackedWidget {
    Q_OBJECT
public:
    explicit MemoryTab(Session& session, QWidget* parent = nullptr);

signals:
    void flameWanted();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void refresh();
    void weighBytes();

    Session& m_session;
    MemoryPanel* m_panel = nullptr;
    std::weak_ptr<const Capture> m_capture;
    /// What weighBytes() replaced, to put back on leaving unless the user has chosen otherwise.
    std::optional<Metric> m_metricBefore;
    std::optional<std::size_t> m_rankImposed;
};

} // namespace ringfire::ui
