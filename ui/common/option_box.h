#pragma once

#include <QComboBox>

namespace ringfire::ui {

/// A chooser whose options come and go with the capture. Its width is at most `digits` digits.
QComboBox* optionBox(const QString& objectName, const QString& title, int digits);

/// Lists `labels`, or hides the box if there are none. A list that has not changed is left alone, so that an
/// open popup stays open.
void showOptions(QComboBox& box, const QStringList& labels, int current);

} // namespace ringfire::ui
