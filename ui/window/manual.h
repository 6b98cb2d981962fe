#pragma once

#include <QTextBrowser>

#include <filesystem>

namespace ringfire::ui {

/// Shows the Markdown pages of a folder, and follows the links between them.
class ManualBrowser : public QTextBrowser {
public:
    explicit ManualBrowser(const std::filesystem::path& folder);

    QVariant loadResource(int type, const QUrl& name) override;

private:
    [[nodiscard]] QImage fittedPicture(const QUrl& url) const;
};

/// Opens the installed manual in a window of its own, or raises that window.
void showManual(QWidget& parent);

} // namespace ringfire::ui
