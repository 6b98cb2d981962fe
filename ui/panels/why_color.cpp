#include "ui/panels/why_color.h"

#include "core/model/short_name.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/panels/stack_html.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/text_block.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

QString htmlDomainSquare(const Scene& scene, std::string_view domain)
{
    return htmlSquare(scene.rules().colorOf(domain, currentTheme()));
}

QString htmlDomainShares(const Scene& scene, const Explanation& why, const Mix& domains)
{
    constexpr std::size_t kPerRow = 2;
    if (domains.size() < 2)
        return {};
    Weight total = 0;
    for (const RuleWeight& part : domains)
        total += part.weight;
    QString rows;
    for (std::size_t i = 0; i < domains.size(); ++i) {
        const std::string& name = scene.verdicts->domainName(domains[i].rule);
        const QString tip =
            WhyColor::tr("%1. Click to see why.").arg(qs(formatWeight(domains[i].weight, scene.unit())));
        const bool isChosen = name == why.domain;
        const QString label = isChosen ? "<b>" + html(name, 16) + "</b>"
                                       : htmlLink(QString("domain:%1").arg(domains[i].rule), html(name, 16), tip);
        rows += QString("%1<td width='50%' %2>%3 %4</td>")
                    .arg(i % kPerRow == 0 ? "<tr>" : "",
                         isChosen ? "bgcolor='" + colorOf(Ink::AccentFill).name() + "'" : "",
                         htmlDomainSquare(scene, name) + label, htmlDim(html(formatShare(domains[i].weight, total))));
    }
    return htmlTable(rows);
}

QString htmlWinner(const Scene& scene, const Explanation& why)
{
    const QString domain = htmlDomainSquare(scene, why.domain) + "<b>" + html(why.domain, 30) + "</b>";
    if (why.matches.empty())
        return WhyColor::tr("%1: no rule matches any frame").arg(domain);
    const RuleIndex rule = why.matches[0].rule;
    return WhyColor::tr("%1, by rule %2, %3").arg(domain, QString::number(rule + 1), htmlRuleLink(scene, rule));
}

QString htmlWinningMatch(const Scene& scene, const Explanation& why)
{
    constexpr std::size_t kLongestConditions = 70;
    if (why.matches.empty())
        return {};
    const Explanation::Match& match = why.matches[0];
    const QString frame =
        htmlDim(WhyColor::tr("It matched")) + " " + htmlFrameLink(scene, why, match.depth, match.rule);
    // Half of a long pattern says nothing. The winner's tooltip has all of it.
    const std::string conditions = scene.rules().rules[match.rule].describe();
    const QString reason = conditions.size() <= kLongestConditions
        ? WhyColor::tr("It matches frames whose %1.").arg(html(conditions))
        : WhyColor::tr("It is %1.").arg(html(match.reason));
    return htmlTable("<tr><td>" + frame + "</td></tr><tr><td>" + htmlDim(reason) + "</td></tr>");
}

QString winnerTip(const Scene& scene, const Explanation::Match& match)
{
    const Rule& rule = scene.rules().rules[match.rule];
    return "<qt>"
        + WhyColor::tr("It is %1.<br>It matches frames whose %2.").arg(html(match.reason), html(rule.describe()))
        + (rule.note.empty() ? QString() : "<br><i>" + html(rule.note) + "</i>") + "</qt>";
}

QString htmlLosers(const Scene& scene, const Explanation& why)
{
    if (why.matches.size() < 2)
        return {};
    QString rows;
    for (const Explanation::Match& match : std::span(why.matches).subspan(1)) {
        const Frame frame = scene.capture().frames[why.stack[match.depth]];
        const std::string& domain = scene.verdicts->domainName(match.rule);
        const QString tip = WhyColor::tr("It matched %1, and lost: %2.").arg(qs(shortName(frame)), qs(match.reason));
        rows += QString("<tr><td width='8%'>%1</td><td>%2</td><td width='38%'>%3</td></tr>")
                    .arg(htmlDim(QString::number(match.rule + 1)), htmlRuleLink(scene, match.rule, tip),
                         htmlDomainSquare(scene, domain) + html(domain, 14));
    }
    const QString caption = scene.rules().precedence == Precedence::FirstRule
        ? WhyColor::tr("These match too, but come later in the list")
        : WhyColor::tr("These match too, but on an outer frame or later in the list");
    return htmlTable("<tr><td colspan=3>" + htmlDim(caption) + "</td></tr>" + rows);
}

} // namespace

WhyColor::WhyColor()
    : m_heading(new Heading({}))
    , m_domains(new TextBlock("BoxDomains", tr("Domains of the box")))
    , m_winner(styledLabel("WinningRule", TextStyle::Body))
    , m_match(new TextBlock("WinningMatch", tr("What the winning rule matched")))
    , m_losers(new TextBlock("LosingRules", tr("Rules that match and lose")))
{
    m_winner->setTextFormat(Qt::RichText);
    m_winner->setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
    m_winner->setFocusPolicy(Qt::TabFocus);
    auto* card = new Card;
    layOutColumn(card, {kMargin, kGap, kMargin, kGap}, kTight / 2, {m_winner, m_match});
    layOutColumn(this, {}, kGap, {m_heading, m_domains, card, m_losers});

    connect(m_winner, &QLabel::linkActivated, this, [this](const QString& link) { emit linkFollowed(QUrl(link)); });
    for (const TextBlock* block : {m_domains, m_match, m_losers})
        connect(block, &QTextBrowser::anchorClicked, this, &WhyColor::linkFollowed);
}

void WhyColor::showVerdict(const Scene& scene, const Explanation& why, const Mix& domains, const QString& note)
{
    m_heading->setTitle(tr("Why this colour"), note);
    m_domains->setRich(htmlDomainShares(scene, why, domains));
    m_winner->setText(htmlWinner(scene, why));
    m_winner->setToolTip(why.matches.empty() ? QString() : winnerTip(scene, why.matches[0]));
    m_match->setRich(htmlWinningMatch(scene, why));
    m_losers->setRich(htmlLosers(scene, why));
}

QString WhyColor::plainText() const
{
    QStringList parts{m_heading->accessibleName(), m_domains->plainText(), plainTextOf(m_winner->text()),
                      m_match->plainText(), m_losers->plainText()};
    parts.removeAll(QString());
    return parts.join('\n');
}

} // namespace ringfire::ui
