#pragma once

#include "ui/common/flow_layout.h"
#include "ui/session/session.h"

#include <QWidget>

namespace ringfire::ui {

/// The colours with their shares. A click isolates a domain, or lights up a rule.
class Legend : public QWidget {
    Q_OBJECT
public:
    explicit Legend(Session& session, QWidget* parent = nullptr);

private:
    struct Entry {
        std::string name;
        Weight weight;
        Rgb color;
        bool chosen;
    };

    [[nodiscard]] std::vector<Entry> entries() const;
    void refresh();
    void toggle(const std::string& name);

    Session& m_session;
    FlowLayout* m_layout;
};

} // namespace ringfire::ui
