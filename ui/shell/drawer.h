#pragma once

#include <QTimer>
#include <QWidget>

#include <optional>

class QStackedWidget;

namespace ringfire::ui {

class Segmented;

/// The inspector: one drawer at the right, with pages for the selection, the rules and changes to try.
class Drawer : public QWidget {
    Q_OBJECT
public:
    enum class Page : std::uint8_t { Selection, Rules, WhatIf };

    Drawer(QWidget* selection, QWidget* rules, QWidget* whatIf);

    /// Nothing shuts it.
    void setPage(std::optional<Page> page);
    /// Nothing while it is shut.
    [[nodiscard]] std::optional<Page> page() const;
    /// Shuts it if that page is open, and else opens that page.
    void toggle(Page wanted) { setPage(page() == wanted ? std::nullopt : std::optional(wanted)); }
    /// As setPage(), but no selection changes it until the next click.
    void hold(std::optional<Page> page);
    /// Turns to the selection. A drawer that the user has shut is held shut.
    void offerSelection();
    /// Shuts it for a while, and then opens the page that it had.
    void setAside(bool isAside);
    /// It is about to open.
    [[nodiscard]] bool isOpening() const { return m_opening.isActive(); }
    [[nodiscard]] QSize sizeHint() const override;

signals:
    void pageChanged();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    Segmented* m_tabs;
    QStackedWidget* m_pages;
    std::optional<Page> m_pageSetAside;
    bool m_isHeld = false;
    QTimer m_opening;
};

} // namespace ringfire::ui
