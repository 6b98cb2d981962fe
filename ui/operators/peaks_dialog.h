#pragma once

#include "core/table/view_state.h"

class QWidget;

namespace ringfire::ui {

/// Asks for the user's own peaks. Nothing if they cancel.
std::optional<OperatorsChoices> askForPeaks(QWidget& parent, OperatorsChoices choices);

} // namespace ringfire::ui
