#pragma once

#include "ui/rules/rule_store.h"

#include <QWidget>

class QTreeWidget;

namespace ringfire::ui {

/// The set's domains, to add, rename and recolour.
class DomainList : public QWidget {
    Q_OBJECT
public:
    DomainList(Session& session, RuleStore& store);

private:
    void refresh();
    void add();
    void rename();
    void recolor();
    [[nodiscard]] std::string chosen() const;

    Session& m_session;
    RuleStore& m_store;
    QTreeWidget* m_rows;
};

} // namespace ringfire::ui
