#pragma once

#include "core/rules/palette.h"

#include <QColor>
#include <QIcon>

namespace ringfire::ui {

/// Judged by the palette that the program started with.
Theme systemTheme();
void applyTheme(Theme theme);

QColor errorColor(Theme theme);
/// An outlined square, since the palest fills vanish against white.
QIcon swatchIcon(Rgb color);
/// `color` moved towards `target` by a share from 0 to 1.
QColor blend(const QColor& color, const QColor& target, float share);
QIcon applicationIcon();

} // namespace ringfire::ui
