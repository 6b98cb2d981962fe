#pragma once

#include "ui/common/flow_layout.h"
#include "ui/session/session.h"

#include <QWidget>

namespace ringfire::ui {

/// The colours with their shares and meanings. A click isolates a domain, or lights up a rule.
class Legend : public QWidget {
    Q_OBJECT
public:
    /// The colours of the flame graph, or every domain that the capture has, without shares.
    enum class Lists : std::uint8_t { Shares, AllDomains };

    explicit Legend(Session& session, Lists lists = Lists::Shares);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Entry {
        std::string name;
        std::optional<Weight> weight;
        Rgb color;
        bool chosen;
    };

    [[nodiscard]] std::vector<Entry> entries() const;
    [[nodiscard]] std::vector<Entry> allDomains() const;
    [[nodiscard]] bool listsRules() const;
    void refresh();
    void showMenu(const std::string& domain, const QPoint& position);
    void toggle(const std::string& name);

    Session& m_session;
    Lists m_lists;
    FlowLayout* m_layout;
};

} // namespace ringfire::ui
