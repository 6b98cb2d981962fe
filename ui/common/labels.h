#pragma once

#include "core/rules/palette.h"

#include <QLabel>

class QTextBrowser;

namespace ringfire::ui {

/// A label that wraps and shows markup as text. It is hidden while it has nothing to say.
QLabel* plainLabel(const char* objectName);
void showText(QLabel& label, const QString& text);
/// The same in the colour of errors.
void showFault(QLabel& label, const QString& text, Theme theme);

/// One line of plain text that ends in an ellipsis where it has too little room. Its tooltip then has all of it.
QLabel* elidedLabel(const char* objectName);

/// " · note", or nothing without one.
QString noteAfterTitle(const QString& note);
/// A title in bold with a dimmed note after it, on one line.
void drawTitleAndNote(QPainter& painter, QRect rect, const QString& title, const QString& note);

/// Leaves links to their owner, and drops to the window.
void setUpBrowser(QTextBrowser& browser, const QString& accessibleName);

} // namespace ringfire::ui
