#include "ui/what_if/what_if_page.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/path/what_if_text.h"
#include "ui/common/flow_layout.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/bar_parts.h"
#include "ui/what_if/change_card.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/figures.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

QList<FigureRow::Figure> figuresOfPrediction(const Prediction& prediction, const QString& subject)
{
    const auto time = [](Nanos nanos) { return qs(formatTime(nanos)); };
    const ReplayQuality& quality = prediction.quality;
    const FigureRow::Figure now{subject, time(quality.measured), WhatIfPage::tr("As it was recorded.")};
    if (!quality.isReliable())
        return {now, {WhatIfPage::tr("Predicted"), WhatIfPage::tr("unknown"), {}, Ink::Dim}};
    const Nanos gain = prediction.gain;
    const Ink ink = gain == 0 ? Ink::Text : gain > 0 ? Ink::Good : Ink::Bad;
    const QString sign = gain == 0 ? "" : gain > 0 ? "−" : "+";
    return {
        now,
        {WhatIfPage::tr("Predicted"), time(prediction.predicted()),
         WhatIfPage::tr("The recorded time minus the gain that the replay predicts for these changes.")},
        {WhatIfPage::tr("Change"), gain == 0 ? WhatIfPage::tr("none") : sign + time(std::abs(gain)),
         WhatIfPage::tr("%1 of the step.").arg(qs(formatShare(std::abs(gain), std::max<Nanos>(quality.measured, 1)))),
         ink}};
}

} // namespace

WhatIfPage::WhatIfPage(Session& session, AnalysisStore& store)
    : m_session(session)
    , m_store(store)
    , m_absence(styledLabel("WhatIfAbsence", TextStyle::Body, Ink::Dim))
    , m_details(new QWidget)
    , m_figures(new FigureRow("Prediction"))
    , m_doubts(styledLabel("ReplayDoubts", TextStyle::Body, Ink::Warning))
    , m_error(styledLabel("ReplayError", TextStyle::Small, Ink::Dim))
    , m_barHeading(new Heading({}))
    , m_bar(new PartsBar("PredictedPath", tr("The critical path with the changes")))
    , m_hint(styledLabel("WhatIfHint", TextStyle::Body, Ink::Dim,
                         tr("Add a change to see what it would gain. To change one frame, right-click it and choose "
                            "What if…")))
{
    setObjectName("WhatIfPage");
    setAccessibleName(tr("What if"));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setWidgetResizable(true);
    buildPage();
    for (const auto signal : {&Session::viewChanged, &Session::sceneChanged})
        connect(&session, signal, this, &WhatIfPage::refresh);
    connect(&store, &AnalysisStore::changed, this, &WhatIfPage::refresh);
    connect(&store, &AnalysisStore::pathChanged, this, &WhatIfPage::refresh);
    connect(&m_predicting, &BackgroundTask::failed, this, &WhatIfPage::showAbsence);
}

void WhatIfPage::buildPage()
{
    QToolButton* add = menuButton("AddChange", tr("Add a change"));
    connect(add->menu(), &QMenu::aboutToShow, this, [this, menu = add->menu()] { fillAddMenu(*menu); });
    m_copy = textButton("CopyWhatIf", tr("Copy as flags"));
    m_copy->setToolTip(tr("Copy these changes as flags of ringfire-cli path"));
    connect(m_copy, &QToolButton::clicked, this,
            [this] { QApplication::clipboard()->setText(qs(flagsOf(m_session.view().whatIfs))); });
    m_clear = textButton("ClearChanges", tr("Remove all"));
    connect(m_clear, &QToolButton::clicked, this,
            [this] { m_session.change([](ViewState& view) { view.whatIfs.clear(); }); });
    auto* buttons = new QWidget;
    auto* row = new FlowLayout(buttons);
    for (QToolButton* button : {add, m_copy, m_clear})
        row->addWidget(button);

    layOutColumn(m_details, {}, kTight, {m_figures, m_doubts, m_error, m_barHeading, m_bar});
    m_cardColumn = new QVBoxLayout;
    m_cardColumn->setSpacing(kGap);

    auto* page = new QWidget;
    auto* column = layOutColumn(page, {kMargin, kMargin, kMargin, kMargin}, kGap,
                                {m_absence, m_details, buttons, m_hint, m_cardColumn});
    column->addStretch(1);
    setWidget(page);
}

void WhatIfPage::fillAddMenu(QMenu& menu)
{
    qDeleteAll(menu.findChildren<QMenu*>(Qt::FindDirectChildrenOnly));
    menu.clear();
    if (!m_wanted)
        return;
    const auto offer = [this](QMenu& within, const std::string& text, const WhatIf& change) {
        within.addAction(buttonText(text), this, [this, change] { m_session.tryChanges({change}); });
    };
    const Capture& capture = m_wanted->path->capture();
    QMenu* domains = menu.addMenu(tr("A domain"));
    for (const std::string& domain : domainsIn(capture, *m_wanted->verdicts))
        offer(*domains, domain, {WhatIf::Target::Domain, domain, kFirstFactor});
    QMenu* collectives = menu.addMenu(tr("A collective"));
    const std::vector<std::string> names = collectivesIn(m_wanted->path->graph());
    offer(*collectives, tr("Every transfer").toStdString(), {WhatIf::Target::Transfers, "", kFirstFactor});
    for (const std::string& name : names)
        offer(*collectives, name, {WhatIf::Target::Transfers, name, kFirstFactor});
    collectives->setEnabled(!m_wanted->path->graph().transfers.empty());
    QMenu* ranks = menu.addMenu(tr("A rank"));
    for (std::size_t rank = 0; capture.ranks.size() > 1 && rank < capture.ranks.size(); ++rank)
        offer(*ranks, capture.ranks[rank].label(),
              {WhatIf::Target::Work, "", kFirstFactor, {rankNumber(capture, rank).value_or(0)}});
    ranks->setEnabled(!ranks->isEmpty());
}

void WhatIfPage::showEvent(QShowEvent* event)
{
    QScrollArea::showEvent(event);
    refresh();
}

void WhatIfPage::focusNewest()
{
    if (!m_cards.empty())
        m_cards.front()->focusSlider();
}

void WhatIfPage::refresh()
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    if (m_wanted && (!isVisible() || !m_store.job() || m_wanted->path != m_store.path())) {
        m_predicting.cancel();
        m_finding.cancel();
        m_wanted = m_predicted = m_takeoversOf = std::nullopt;
    }
    if (!isVisible())
        return;
    showCards();
    if (!capture || !hasCriticalPath(*capture))
        return showAbsence(tr("A prediction needs a trace from torch.profiler or Nsight Systems."));
    if (m_store.lacksEvents())
        return showAbsence(
            tr("A prediction needs every rank's events, which are still in the pack. Load them from the Overview."));
    const std::shared_ptr<const JobPath> path = m_store.path();
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    if (!path || !scene || scene->request.capture != capture)
        return showAbsence(m_store.pathFailure().isEmpty() ? tr("Finding the critical path…") : m_store.pathFailure());
    m_wanted = PredictionRequest{path, scene->recordedVerdicts, m_session.view().step, m_session.view().whatIfs};
    predict();
    findTakeovers();
}

void WhatIfPage::showCards()
{
    const std::vector<WhatIf>& changes = m_session.view().whatIfs;
    while (m_cards.size() > std::ssize(changes)) {
        m_cards.last()->hide();
        m_cards.takeLast()->deleteLater();
    }
    while (m_cards.size() < std::ssize(changes)) {
        auto* card = new ChangeCard;
        const qsizetype index = m_cards.size();
        connect(card, &ChangeCard::factorChosen, this, [this, index](double factor) {
            m_session.amend([&](ViewState& view) { view.whatIfs.at(static_cast<std::size_t>(index)).factor = factor; });
        });
        connect(card, &ChangeCard::removalWanted, this, [this, index] {
            m_session.change([&](ViewState& view) { view.whatIfs.erase(view.whatIfs.begin() + index); });
        });
        m_cards << card;
        m_cardColumn->addWidget(card);
    }
    for (qsizetype i = 0; i < m_cards.size(); ++i)
        m_cards[i]->showChange(changes[static_cast<std::size_t>(i)]);
    m_hint->setVisible(changes.empty());
    m_copy->setEnabled(!changes.empty());
    m_clear->setEnabled(!changes.empty());
}

void WhatIfPage::predict()
{
    if (m_predicting.isRunning() || m_predicted == m_wanted)
        return;
    m_predicted = m_wanted;
    m_predicting.start([this, request = *m_wanted](Progress& progress) {
        return [this, request, prediction = ringfire::predict(request, progress)] {
            if (m_wanted && request.differsOnlyInFactors(*m_wanted))
                showPrediction(prediction);
            refresh();
        };
    });
}

void WhatIfPage::findTakeovers()
{
    // A lone change has the same takeover wherever its own slider stands.
    const bool isAlike = m_takeoversOf && m_takeoversOf->differsOnlyInFactors(*m_wanted);
    if (m_takeoversOf == m_wanted || (isAlike && m_wanted->changes.size() == 1))
        return;
    // They take many replays, which must not hold up the figure that follows the slider.
    if (isAlike && m_predicting.isRunning())
        return;
    for (ChangeCard* card : isAlike ? QList<ChangeCard*>() : m_cards)
        card->showTakeover({});
    m_takeoversOf = m_wanted;
    m_finding.start([this, request = *m_wanted](Progress& progress) {
        return [this, takeovers = takeoversOf(request, progress)] {
            for (qsizetype i = 0; i < std::min<qsizetype>(m_cards.size(), std::ssize(takeovers)); ++i)
                m_cards[i]->showTakeover(takeovers[static_cast<std::size_t>(i)]);
        };
    });
}

void WhatIfPage::showPrediction(const Prediction& prediction)
{
    if (prediction.steps == 0)
        return showAbsence(tr("Not all ranks recorded this step completely. Choose another."));
    m_absence->hide();
    m_details->show();
    const ReplayQuality& quality = prediction.quality;
    const QString subject = m_wanted->step ? tr("Step %1").arg(*m_wanted->step)
        : prediction.steps > 1             ? tr("Median step")
        : prediction.hasSteps              ? tr("Step")
                                           : tr("Recording");
    m_figures->setFigures(figuresOfPrediction(prediction, subject));
    showText(*m_doubts,
             quality.isReliable() ? QString()
                                  : tr("The replay is not reliable. ") + qs(printable(join(quality.doubts, " "))));
    m_error->setText((qs(quality.describeError()) + ' ' + qs(printable(join(quality.remarks, " ")))).trimmed());
    m_error->setToolTip(plainTip(join(m_wanted->path->graph().warnings, "\n\n")));
    m_barHeading->setTitle(quality.isReliable() ? tr("What the step would wait for") : tr("What the replay waits for"),
                           prediction.steps > 1 ? tr("mean") : QString());
    m_bar->setParts(barPartsOf(prediction.bound), quality.replayed);
    for (qsizetype i = 0; i < std::min<qsizetype>(m_cards.size(), std::ssize(prediction.faults)); ++i)
        m_cards[i]->showFault(qs(prediction.faults[static_cast<std::size_t>(i)]));
}

void WhatIfPage::showAbsence(const QString& why)
{
    showText(*m_absence, why);
    m_details->hide();
}

} // namespace ringfire::ui
