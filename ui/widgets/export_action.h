#pragma once

#include <QAction>

#include <functional>

namespace ringfire::ui {

struct FileKind {
    QString filter; ///< "PNG picture (*.png)"
    QString ending; ///< ".png"
};

/// Empty if the user cancels. A name without an ending gets that of the chosen kind. Without `kinds`, the one kind is
/// that of `suggested`.
QString askWhereToSave(QWidget& parent, const QString& title, const QString& suggested, QList<FileKind> kinds = {});

/// An entry for Share, which asks where to save and then calls `write` with the path. `owner` owns it.
QAction* exportAction(QWidget& owner, const QString& title, const QString& fileName,
                      std::function<void(const QString&)> write, const QList<FileKind>& kinds = {});

/// The bytes of a PNG file. It works off the GUI thread too, and throws an Error if it cannot.
std::string pngBytes(const QImage& image);

} // namespace ringfire::ui
