#pragma once

#include "core/analysis/path/takeover.h"
#include "ui/widgets/sections.h"

namespace ringfire::ui {

class FactorSlider;

/// One change that the user is trying: what it is, its slider, and how far it pays.
class ChangeCard : public Card {
    Q_OBJECT
public:
    ChangeCard();

    void showChange(const WhatIf& change);
    /// Nothing while it is being worked out, or cannot be told.
    void showTakeover(const std::optional<Takeover>& takeover);
    /// Why the change cannot be made. Empty if it can.
    void showFault(const QString& fault);
    void focusSlider();

signals:
    void factorChosen(double factor);
    void removalWanted();

private:
    QLabel* m_title;
    QLabel* m_factor;
    FactorSlider* m_slider;
    QLabel* m_takeover;
    QLabel* m_fault;
    bool m_isSwitch = false; ///< it is either made or not
};

} // namespace ringfire::ui
