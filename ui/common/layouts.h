#pragma once

class QLayout;

namespace ringfire::ui {

/// Takes every item out. The widgets are deleted once control is back in the event loop.
void clearLayout(QLayout& layout);

} // namespace ringfire::ui
