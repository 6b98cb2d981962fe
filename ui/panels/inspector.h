#pragma once

#include "core/rules/explain.h"
#include "ui/session/session.h"

#include <QTextBrowser>

namespace ringfire::ui {

/// "Why this colour": for each domain of the selected box, its heaviest stack and every rule that matches it.
class Inspector : public QTextBrowser {
    Q_OBJECT
public:
    explicit Inspector(Session& session, QWidget* parent = nullptr);

signals:
    void ruleChosen(const QString& id);
    void newRuleRequested(ringfire::FrameId frame);
    void pinRequested();

private:
    void refresh();
    void follow(const QUrl& link);
    [[nodiscard]] QString heading(NodeId box) const;
    [[nodiscard]] QString verdict(std::size_t part, Weight weight, Weight total) const;
    [[nodiscard]] QString stack(std::size_t part) const;
    [[nodiscard]] QString frameLink(std::size_t part, std::size_t depth, std::optional<RuleIndex> markedBy) const;
    [[nodiscard]] QString ruleLink(RuleIndex rule) const;

    Session& m_session;
    std::vector<Explanation> m_explanations;
    std::size_t m_openPart = 0; ///< whose stack is listed
};

} // namespace ringfire::ui
