#pragma once

#include <QFrame>

#include <functional>

class QLabel;
class QHBoxLayout;

namespace ringfire::ui {

/// A message above a view, which stays until it is closed and blocks nothing.
class Banner : public QFrame {
public:
    struct Choice {
        QString label;
        std::function<void()> action;
    };

    Banner();
    /// Without choices it offers Close. Taking any choice hides it.
    void showMessage(const QString& text, std::vector<Choice> choices = {});
    [[nodiscard]] QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QLabel* m_label;
    QHBoxLayout* m_buttons;
};

} // namespace ringfire::ui
