#pragma once

#include "ui/session/view.h"

#include <QImage>

namespace ringfire::ui {

class BoxCanvas;

struct ExportKind {
    QString filter; ///< "PNG picture (*.png)"
    QString ending; ///< ".png"
};

/// An action that asks where to write a file of one of some kinds, and hands the path to `write`.
QAction* graphExportAction(View& view, const QString& title, const QString& stem, const QList<ExportKind>& kinds,
                           const std::function<void(const QString&)>& write);

/// A graph as it is zoomed and folded, under a title and its legend.
QImage titledPicture(const QString& title, QWidget& legend, BoxCanvas& canvas);
/// An action that puts what `picture` draws on the clipboard.
QAction* copyPictureAction(View& view, const std::function<QImage()>& picture);

} // namespace ringfire::ui
