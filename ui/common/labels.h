#pragma once

#include "core/rules/palette.h"

#include <QLabel>

namespace ringfire::ui {

/// A label that wraps and shows markup as text. It is hidden while it has nothing to say.
QLabel* plainLabel(const char* objectName);
void showText(QLabel& label, const QString& text);
/// The same in the colour of errors.
void showFault(QLabel& label, const QString& text, Theme theme);

} // namespace ringfire::ui
