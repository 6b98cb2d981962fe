#include "ui/overview/finding_cards.h"

#include "ui/common/icons.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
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

/// The left of a card. It is as wide on every card of a list, so that their texts line up.
QWidget* costColumn(const RankedFinding& entry, const RankedFindings& list)
{
    auto* column = new QWidget;
    auto* rows = new QVBoxLayout(column);
    rows->setContentsMargins({});
    rows->setSpacing(2);
    if (entry.cost) {
        const QString share = QObject::tr("%1 of a step").arg(qs(formatShare(*entry.cost, list.step)));
        rows->addWidget(styledLabel("Cost", TextStyle::Figure, Ink::Text, qs(formatWeight(*entry.cost, Unit::Time))));
        rows->addWidget(styledLabel("CostShare", TextStyle::Small, Ink::Dim, share));
        column->setToolTip(
            plainTip("How much of a mean step this takes up. Mending it may gain less, and costs can overlap."));
    } else {
        rows->addWidget(new FindingMark(entry.isFailure));
    }
    rows->addStretch();
    if (std::ranges::any_of(list.all, [](const RankedFinding& other) { return other.cost.has_value(); }))
        column->setFixedWidth(QFontMetrics(fontOf(TextStyle::Small)).horizontalAdvance("00.0% of a step") + kGap);
    return column;
}

} // namespace

FindingCards::FindingCards()
{
    setObjectName("Findings");
    auto* cards = new QVBoxLayout(this);
    cards->setContentsMargins({});
    cards->setSpacing(kGap);
}

void FindingCards::showFindings(std::shared_ptr<const RankedFindings> findings)
{
    if (findings == m_findings)
        return;
    m_findings = std::move(findings);
    clearLayout(*layout());
    if (!m_findings)
        return;
    for (const RankedFinding& entry : m_findings->all)
        layout()->addWidget(cardOf(entry));
}

QWidget* FindingCards::cardOf(const RankedFinding& entry)
{
    auto* words = new QVBoxLayout;
    words->setSpacing(kTight);
    for (QLabel* label :
         {styledLabel("FindingHeadline", TextStyle::Strong, Ink::Text, qs(printable(entry.finding.headline))),
          styledLabel("FindingDetail", TextStyle::Body, Ink::Dim, qs(printable(entry.finding.detail)))}) {
        label->setTextInteractionFlags(Qt::TextSelectableByMouse);
        words->addWidget(label);
    }
    words->addStretch();

    QToolButton* show = linkButton("ShowMe", tr("Show me"));
    show->setFixedHeight(fontMetrics().height() + 2);
    connect(show, &QToolButton::clicked, this, [this, evidence = entry.finding.evidence] { emit followed(evidence); });

    auto* card = new Card(entry.isFailure ? Ink::Bad : Ink::Border);
    auto* row = new QHBoxLayout(card);
    row->setContentsMargins(kMargin + 2, kMargin, kGap, kMargin);
    row->setSpacing(kMargin);
    row->addWidget(costColumn(entry, *m_findings));
    row->addLayout(words, 1);
    row->addWidget(show, 0, Qt::AlignTop);
    return card;
}

} // namespace ringfire::ui
