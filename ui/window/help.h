#pragma once

class QWidget;

namespace ringfire::ui {

void showKeys(QWidget* window);
void showAbout(QWidget* window);

} // namespace ringfire::ui
