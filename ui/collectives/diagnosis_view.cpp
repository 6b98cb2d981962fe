#include "ui/collectives/diagnosis_view.h"

#include "core/report/tables/collective_tables.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/table_view.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/figures.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

#include <set>

namespace ringfire::ui {
namespace {

QList<FigureRow::Figure> figuresOfDumps(const FlightDiagnosis& flight)
{
    std::set<int> waiting;
    for (const FlightWait& wait : flight.waits)
        waiting.insert(wait.ranks.begin(), wait.ranks.end());
    std::set<int> blamed;
    std::set<std::string> hosts;
    for (const FlightCause& cause : flight.causes) {
        blamed.insert(cause.ranks.begin(), cause.ranks.end());
        hosts.insert(cause.hosts.begin(), cause.hosts.end());
    }
    const auto ranksText = [](const std::set<int>& ranks) {
        constexpr std::size_t kMostNamed = 4;
        return qs(ranks.size() > kMostNamed ? formatCount(ranks.size(), "rank")
                                            : describeRanks({ranks.begin(), ranks.end()}));
    };
    QList<FigureRow::Figure> figures;
    if (!blamed.empty())
        figures << FigureRow::Figure{QObject::tr("At fault"), ranksText(blamed), {}, Ink::Bad};
    else if (!flight.causes.empty())
        figures << FigureRow::Figure{QObject::tr("At fault"), QObject::tr("unknown"),
                                     QObject::tr("The dumps do not show which rank is at fault")};
    if (!hosts.empty())
        figures << FigureRow::Figure{QObject::tr("On"), qs(listInWords({hosts.begin(), hosts.end()})), {}, Ink::Bad};
    if (!waiting.empty() && flight.dumps > 1)
        figures << FigureRow::Figure{QObject::tr("Waiting"), ranksText(waiting)};
    figures << FigureRow::Figure{QObject::tr("Dumps"), qs(formatCount(static_cast<std::int64_t>(flight.dumps)))};
    figures << FigureRow::Figure{QObject::tr("Collectives compared"),
                                 qs(formatCount(static_cast<std::int64_t>(flight.compared))),
                                 QObject::tr("Collectives that appear in at least two dumps")};
    return figures;
}

QString sentenceByLine(const std::string& text)
{
    static const QRegularExpression kBetweenSentences(R"((?<=\.) (?=[A-Z0-9]))");
    return qs(text).replace(kBetweenSentences, "\n");
}

QLabel* selectableLabel(const char* name, TextStyle style, Ink ink, const QString& text = {})
{
    QLabel* label = styledLabel(name, style, ink, text);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    return label;
}

} // namespace

DiagnosisView::DiagnosisView(Session& session, AnalysisStore& store)
    : m_store(store)
    , m_headline(selectableLabel("DiagnosisHeadline", TextStyle::Headline, Ink::Text))
    , m_figures(new FigureRow("DiagnosisFigures"))
    , m_cards(new QVBoxLayout)
    , m_waitsHeading(
          new Heading(tr("Who waits for whom"), tr("closest to the cause first; double-click a row for its stack")))
    , m_waits(new TableView("FlightWaits", tr("Who waits for whom"), {22, 22, 0, 18}))
    , m_notes(selectableLabel("DiagnosisNotes", TextStyle::Body, Ink::Dim))
{
    setObjectName("Diagnosis");
    m_cards->setSpacing(kGap);
    auto* column = layOutColumn(this, {kMargin, kTight, kMargin, kMargin}, kMargin, {m_headline, m_figures, m_cards});
    auto* waits = layOutColumn(nullptr, {}, 0, {m_waitsHeading, m_waits});
    column->addLayout(waits);
    column->addWidget(m_notes);
    column->addStretch();
    connect(m_waits, &TableView::followed, &session, &Session::lookUpEvidence);
}

void DiagnosisView::showJob(const std::shared_ptr<const JobAnalysis>& job)
{
    if (job && job == m_job.lock())
        return;
    m_job = job;
    m_waits->clear();
    clearLayout(*m_cards);
    if (!job || !job->flight)
        return;
    const FlightDiagnosis& flight = *job->flight;
    m_headline->setText(qs(flight.causes.empty() ? flight.allClear() : flight.causes.front().headline));
    m_figures->setFigures(figuresOfDumps(flight));
    for (const Finding& finding : flightFindings(flight)) {
        // The figures and the table tell of the victims.
        if (finding.kind != "victims")
            addCard(*job, finding);
    }
    showWaits(job);
    showText(*m_notes, qs(join(flight.notes, "\n")));
}

void DiagnosisView::addCard(const JobAnalysis& job, const Finding& finding)
{
    const std::vector<FlightCause>& causes = job.flight->causes;
    const auto cause = std::ranges::find(causes, finding.headline, &FlightCause::headline);
    const bool isCause = cause != causes.end();
    // The first cause already is the headline.
    const bool isFirstCause = isCause && cause == causes.begin();
    const QString causeTitle = causes.size() > 1 ? tr("The most likely cause") : tr("The cause");
    auto* card = new Card(isCause ? Ink::Bad : Ink::Border);
    auto* grid = new QGridLayout(card);
    grid->setContentsMargins(kMargin, kMargin, kMargin, kMargin);
    grid->setVerticalSpacing(kTight);
    grid->setColumnStretch(0, 1);
    grid->addWidget(selectableLabel("FindingHeadline", TextStyle::Strong, isCause ? Ink::Bad : Ink::Text,
                                    isFirstCause ? causeTitle : qs(finding.headline)),
                    0, 0);
    grid->addWidget(selectableLabel("FindingDetail", TextStyle::Body, isCause ? Ink::Text : Ink::Dim,
                                    sentenceByLine(finding.detail)),
                    1, 0);
    if (isCause && cause->logLine.file)
        grid->addWidget(
            selectableLabel("FindingLogLine", TextStyle::Small, Ink::Dim, qs(printable(shortQuoteOf(cause->logLine)))),
            2, 0);
    if (const std::optional<CallId> call = isCause ? rowOf(*job.capture, cause->place) : std::nullopt) {
        QToolButton* link = linkButton("ShowTheCall", tr("Show the call"));
        connect(link, &QToolButton::clicked, this, [this, id = *call] { m_store.showCall(id, id.rank); });
        grid->addWidget(link, 0, 1, 2, 1, Qt::AlignTop);
    }
    m_cards->addWidget(card);
}

void DiagnosisView::showWaits(const std::shared_ptr<const JobAnalysis>& job)
{
    constexpr int kMostRowsInSight = 32;
    const bool hasWaits = !job->flight->waits.empty() && job->flight->dumps > 1;
    m_waitsHeading->setVisible(hasWaits);
    m_waits->setVisible(hasWaits);
    m_waits->setTable(flightWaitTable(job));
    m_waits->fitHeightToRows(kMostRowsInSight);
}

} // namespace ringfire::ui
