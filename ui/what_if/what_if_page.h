#pragma once

#include "core/analysis/path/prediction.h"
#include "ui/session/analysis_store.h"

#include <QScrollArea>

class QBoxLayout;
class QLabel;
class QMenu;
class QToolButton;

namespace ringfire::ui {

class ChangeCard;
class FigureRow;
class Heading;
class PartsBar;

/// The inspector's page for changes that the user tries: the step time that they predict, and a slider for each.
class WhatIfPage : public QScrollArea {
    Q_OBJECT
public:
    WhatIfPage(Session& session, AnalysisStore& store);

    /// Gives the keyboard to the slider of the newest change.
    void focusNewest();

protected:
    void showEvent(QShowEvent* event) override;

private:
    void buildPage();
    void fillAddMenu(QMenu& menu);
    void refresh();
    void showCards();
    /// A moving slider does not cancel the replay that is under way. The newest factors are replayed when it is done.
    void predict();
    void findTakeovers();
    void showPrediction(const Prediction& prediction);
    void showAbsence(const QString& why);

    Session& m_session;
    AnalysisStore& m_store;
    std::optional<PredictionRequest> m_wanted;
    std::optional<PredictionRequest> m_predicted; ///< of the newest replay that was started
    std::optional<PredictionRequest> m_takeoversOf; ///< the same for the takeovers

    QLabel* m_absence;
    QWidget* m_details;
    FigureRow* m_figures;
    QLabel* m_doubts;
    QLabel* m_error;
    Heading* m_barHeading;
    PartsBar* m_bar;
    QLabel* m_hint;
    QBoxLayout* m_cardColumn = nullptr;
    QList<ChangeCard*> m_cards;
    QToolButton* m_copy = nullptr;
    QToolButton* m_clear = nullptr;
    BackgroundTask m_predicting{this};
    BackgroundTask m_finding{this};
};

} // namespace ringfire::ui
