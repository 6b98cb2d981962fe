#pragma once

#include "ui/session/session.h"
#include "ui/session/view.h"

class QStackedWidget;

namespace ringfire::ui {

class FlameCanvas;
class MemoryPanel;
class Placeholder;

/// The Memory view: a MemoryPanel, or how to record memory if the capture has none. It costs nothing until it
/// is shown.
class MemoryTab : public View {
    Q_OBJECT
public:
    enum class Export : std::uint8_t { Picture, Csv };

    explicit MemoryTab(Session& session);

    /// Writes in the background.
    void exportTo(Export what, const QString& path);
    [[nodiscard]] QList<QAction*> shareActions() const override { return m_exports; }
    [[nodiscard]] QList<Gesture> gestures() const override;
    /// Only the flame graph does.
    [[nodiscard]] bool searches() const override { return shownCanvas() != nullptr; }
    [[nodiscard]] QString hits() const override;
    void stepThroughHits(int direction) override;

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] FlameCanvas* shownCanvas() const;
    void refresh();
    void explainAbsence(const Scene& scene);
    void showPage(QWidget* page);

    Session& m_session;
    QStackedWidget* m_pages;
    Placeholder* m_nothing;
    MemoryPanel* m_panel = nullptr;
    std::weak_ptr<const Capture> m_capture;
    QList<QAction*> m_exports;
};

} // namespace ringfire::ui
