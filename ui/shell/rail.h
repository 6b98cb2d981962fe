#pragma once

#include "ui/session/session.h"

#include <QWidget>

class QButtonGroup;

namespace ringfire::ui {

/// From the top down. Those before Diff show the one capture that is chosen.
constexpr std::array<Tab, kTabNames.size()> kRailOrder{Tab::Overview, Tab::Flame,     Tab::Timeline, Tab::Collectives,
                                                       Tab::Memory,   Tab::Operators, Tab::Steps,    Tab::Query,
                                                       Tab::Diff,     Tab::Benchmark};

/// "Flame graph".
QString titleOf(Tab tab);

/// The views, down the left of the window. One that the capture cannot fill is dimmed, and says what to record.
class Rail : public QWidget {
    Q_OBJECT
public:
    explicit Rail(Session& session);

signals:
    void chosen(ringfire::Tab tab);

private:
    void refresh();

    Session& m_session;
    QButtonGroup* m_buttons;
};

} // namespace ringfire::ui
