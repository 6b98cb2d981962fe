#pragma once

#include "ui/session/view.h"

#include <QImage>

namespace ringfire::ui {

class BoxCanvas;

/// A graph as it is zoomed and folded, under a title and its legend.
QImage titledPicture(const QString& title, QWidget& legend, BoxCanvas& canvas);
/// An action that puts what `picture` draws on the clipboard.
QAction* copyPictureAction(View& view, const std::function<QImage()>& picture);

} // namespace ringfire::ui
