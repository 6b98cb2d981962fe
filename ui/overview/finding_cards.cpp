#include "ui/overview/finding_cards.h"

#include "core/report/overview_words.h"
#include "ui/common/icons.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/source_line.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

class FindingMark : public QWidget {
public:
    explicit FindingMark(bool isFailure)
        : m_icon(isFailure ? iconNamed("warning", Ink::Bad) : iconNamed("info", Ink::Dim))
    {
        setFixedSize(kWide - kTight, kWide - kTight);
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        m_icon.paint(&painter, rect());
    }

private:
    QIcon m_icon;
};

/// The left of a card. It is as wide on every card with a gain, so that their texts line up.
QWidget* gainColumn(const Cause& cause, Nanos step, const QString& period)
{
    auto* column = new QWidget;
    auto* rows = layOutColumn(column, {}, 2);
    const std::optional<GainWords> gain = gainWordsOf(cause, step, period.toStdString());
    if (!gain) {
        rows->addWidget(new FindingMark(cause.isFailure));
        rows->addStretch();
        return column;
    }
    rows->addWidget(styledLabel("Gain", TextStyle::Figure, gain->isSure ? Ink::Good : Ink::Dim, qs(gain->amount)));
    rows->addWidget(styledLabel("GainShare", TextStyle::Small, Ink::Dim, qs(gain->note)));
    rows->addStretch();
    column->setToolTip(plainTip(gain->method));
    column->setFixedWidth(std::max(QFontMetrics(fontOf(TextStyle::Small)).horizontalAdvance("00.0% of a step"),
                                   QFontMetrics(fontOf(TextStyle::Figure)).horizontalAdvance("≤ 00.0 ms"))
                          + kGap);
    return column;
}

} // namespace

FindingCards::FindingCards(const char* name)
{
    setObjectName(name);
    layOutColumn(this, {}, kGap);
    hide();
}

void FindingCards::clear()
{
    clearLayout(*layout());
    hide();
}

void FindingCards::add(const Capture& capture, const Cause& cause, Nanos step, const QString& period)
{
    auto* card = new Card(cause.isFailure ? Ink::Bad : Ink::Border);
    layOutRow(card, {kMargin + 2, kMargin, kGap, kMargin}, kMargin,
              {gainColumn(cause, step, period), {wordsOf(capture, cause), 1}, linksOf(cause)});
    layout()->addWidget(card);
    show();
}

QLayout* FindingCards::wordsOf(const Capture& capture, const Cause& cause)
{
    auto* words = layOutColumn(nullptr, {}, kTight);
    const auto say = [&](const char* name, TextStyle style, Ink ink, const std::string& text) {
        if (text.empty())
            return;
        QLabel* label = styledLabel(name, style, ink, qs(printable(text)));
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        words->addWidget(label);
    };
    say("FindingHeadline", TextStyle::Strong, Ink::Text, cause.finding.headline);
    say("FindingDetail", TextStyle::Body, Ink::Dim, cause.finding.detail);
    if (cause.source) {
        auto* source = new SourceLine;
        source->setObjectName("FindingSource");
        if (m_settings)
            source->useSettings(*m_settings);
        words->addWidget(source);
        source->showFrame(capture, cause.source, true);
    }
    say("FindingLogLine", TextStyle::Small, Ink::Dim, shortQuoteOf(cause.logLine));
    say("FindingRemedy", TextStyle::Body, Ink::Text, cause.remedy);
    words->addStretch();
    return words;
}

QLayout* FindingCards::linksOf(const Cause& cause)
{
    auto* links = layOutColumn(nullptr, {}, kTight);
    const auto addLink = [&](const char* name, const QString& text) {
        QToolButton* link = linkButton(name, text);
        link->setFixedHeight(fontMetrics().height() + 2);
        links->addWidget(link, 0, Qt::AlignRight);
        return link;
    };
    if (cause.finding.evidence.tab != Tab::Overview) {
        connect(addLink("ShowMe", tr("Show me")), &QToolButton::clicked, this,
                [this, evidence = cause.finding.evidence] { emit followed(evidence); });
    }
    if (!cause.changes.empty()) {
        connect(addLink("TryFinding", tr("What if…")), &QToolButton::clicked, this,
                [this, changes = cause.changes] { emit changesWanted(changes); });
    }
    links->addStretch();
    return links;
}

} // namespace ringfire::ui
