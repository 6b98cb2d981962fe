#pragma once

#include "core/analysis/advice/advice.h"

#include <QWidget>

class QSettings;

namespace ringfire::ui {

/// A card for each finding: what fixing it gains, what it is, and the ways to its evidence and to its change.
class FindingCards : public QWidget {
    Q_OBJECT
public:
    explicit FindingCards(const char* name);

    /// For the command that opens a source line.
    void useSettings(QSettings& settings) { m_settings = &settings; }
    void clear();
    /// A gain is shown as a share of `step`, which `period` names.
    void add(const Capture& capture, const Cause& cause, Nanos step = 0, const QString& period = {});

signals:
    void followed(const ringfire::ViewState& evidence);
    void changesWanted(const std::vector<ringfire::WhatIf>& changes);

private:
    QLayout* wordsOf(const Capture& capture, const Cause& cause);
    QLayout* linksOf(const Cause& cause);

    QSettings* m_settings = nullptr;
};

} // namespace ringfire::ui
