#include "ui/flame_parts/legend.h"

#include "core/analysis/flame/domain_meanings.h"
#include "core/analysis/path/prediction.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/colors.h"

#include <QMenu>
#include <QPainter>
#include <QToolButton>

namespace ringfire::ui {
namespace {

constexpr std::size_t kMostEntries = 24;

/// A swatch, a name and a dimmed share. Its text holds the last two.
class LegendButton : public QToolButton {
public:
    LegendButton()
    {
        setCheckable(true);
        setFocusPolicy(Qt::TabFocus);
        setAttribute(Qt::WA_Hover);
    }

    void describe(const std::string& name, const std::string& share, Rgb color)
    {
        m_name = qs(printable(elideMiddle(name, 32)));
        m_share = qs(share);
        m_color = color;
        setText(buttonText((m_name + ' ' + m_share).trimmed().toStdString()));
        update();
    }

    [[nodiscard]] QSize sizeHint() const override
    {
        const QFontMetrics metrics(fontOf(TextStyle::Small));
        const int share = m_share.isEmpty() ? 0 : kTight + metrics.horizontalAdvance(m_share);
        return {kSwatch + metrics.horizontalAdvance(m_name) + share + 3 * kTight + 2, metrics.height() + kGap - 2};
    }
    [[nodiscard]] QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(hasFocus() ? QPen(colorOf(Ink::Accent)) : QPen(Qt::NoPen));
        if (isChecked() || underMouse())
            painter.setBrush(colorOf(isChecked() ? Ink::AccentFill : Ink::Hover));
        painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), kTight, kTight);
        // The outline keeps the palest fills from vanishing.
        painter.setPen(blend(m_color, colorOf(Ink::Text), 0.2F));
        painter.setBrush(QColor(m_color));
        const int top = (height() - kSwatch) / 2;
        painter.drawRoundedRect(QRectF(kTight + 0.5, top + 0.5, kSwatch - 1, kSwatch - 1), 2, 2);
        painter.setFont(fontOf(TextStyle::Small));
        const QRect words = rect().adjusted(kSwatch + 2 * kTight + 1, 0, -kTight - 1, 0);
        painter.setPen(colorOf(Ink::Text));
        painter.drawText(words, Qt::AlignVCenter | Qt::TextDontClip, m_name);
        painter.setPen(colorOf(Ink::Dim));
        painter.drawText(words, Qt::AlignVCenter | Qt::AlignRight, m_share);
    }

private:
    static constexpr int kSwatch = 10;

    QString m_name;
    QString m_share;
    Rgb m_color = 0;
};

} // namespace

Legend::Legend(Session& session, Lists lists)
    : m_session(session)
    , m_lists(lists)
    , m_layout(new FlowLayout(this))
{
    m_layout->setSpacing(0);
    setMinimumHeight(LegendButton().sizeHint().height());
    connect(&session, &Session::sceneChanged, this, &Legend::refresh);
    connect(&session, &Session::lookChanged, this, &Legend::refresh);
}

bool Legend::listsRules() const
{
    return m_lists == Lists::Shares && m_session.look().mode == ColorMode::ByRule;
}

std::vector<Legend::Entry> Legend::allDomains() const
{
    const Scene& scene = *m_session.scene();
    const Verdicts& verdicts = *scene.recordedVerdicts;
    std::vector<std::uint8_t> present(verdicts.domains().size());
    for (std::size_t node = 1; node < scene.request.capture->tree.size(); ++node)
        present[verdicts.domainOf(verdicts.winner(toId<NodeId>(node)))] = 1;
    std::vector<Entry> all;
    for (std::size_t domain = 0; domain < present.size(); ++domain) {
        const std::string& name = verdicts.domains()[domain];
        if (present[domain] != 0 && (all.size() < kMostEntries || name == kUnknownDomain))
            all.push_back(
                {name, {}, scene.rules().colorOf(name, m_session.look().theme), scene.request.isolatedDomain == name});
    }
    return all;
}

std::vector<Legend::Entry> Legend::entries() const
{
    const Scene& scene = *m_session.scene();
    const Look& look = m_session.look();
    std::vector<Entry> all;
    const auto addDomain = [&](const DomainTotal& domain) {
        all.push_back({domain.name, domain.weight, scene.rules().colorOf(domain.name, look.theme),
                       scene.request.isolatedDomain == domain.name});
    };
    if (look.mode == ColorMode::ByDomain) {
        std::for_each(scene.totals->domains.begin(), scene.totals->domains.end() - 1, addDomain);
    } else {
        const Colors colors(scene, look);
        for (RuleIndex rule = 0; rule < scene.verdicts->noRule(); ++rule) {
            if (const Weight won = scene.totals->rules[rule].won; won > 0)
                all.push_back({ruleLabel(scene, rule), won, colors.of(rule), look.litRule == ruleLabel(scene, rule)});
        }
        std::ranges::stable_sort(all, std::greater(), &Entry::weight);
    }
    all.resize(std::min(all.size(), kMostEntries));
    addDomain(scene.totals->domains.back());
    return all;
}

void Legend::showEvent(QShowEvent*)
{
    refresh();
}

void Legend::refresh()
{
    // Listing all domains takes a pass over the tree, which an edit to the rules should not wait for in vain.
    if (m_lists != Lists::Shares && !isVisible())
        return;
    const std::vector<Entry> all = !m_session.scene() ? std::vector<Entry>()
        : m_lists == Lists::Shares                    ? entries()
                                                      : allDomains();
    // Buttons are kept, so that the one with the keyboard's focus stays under it.
    while (std::cmp_less(m_layout->count(), all.size())) {
        auto* button = new LegendButton;
        connect(button, &QToolButton::clicked, this, [this, button] { toggle(button->objectName().toStdString()); });
        button->setContextMenuPolicy(Qt::CustomContextMenu);
        connect(button, &QWidget::customContextMenuRequested, this, [this, button](const QPoint& position) {
            showMenu(button->objectName().toStdString(), button->mapToGlobal(position));
        });
        m_layout->addWidget(button);
    }
    for (int i = 0; i < m_layout->count(); ++i) {
        auto* button = static_cast<LegendButton*>(m_layout->itemAt(i)->widget());
        button->setVisible(std::cmp_less(i, all.size()));
        button->setObjectName({});
        if (button->isHidden())
            continue;
        const Entry& entry = all[static_cast<std::size_t>(i)];
        const Scene& scene = *m_session.scene();
        const bool isRule = listsRules() && &entry != &all.back();
        button->setObjectName(qs(entry.name));
        button->describe(entry.name, entry.weight ? formatShare(*entry.weight, scene.totals->total) : "", entry.color);
        button->setChecked(entry.chosen);
        const std::string_view meaning = isRule ? std::string_view() : meaningOfDomain(entry.name);
        const QString click = isRule ? tr("Click to highlight its frames.") : tr("Click to see it alone.");
        button->setToolTip("<qt><nobr><b>" + html(entry.name, 80) + "</b>"
                           + (meaning.empty() ? "" : ": " + html(meaning)) + "</nobr><br>"
                           + (entry.weight ? html(scene.withShare(*entry.weight)) + "<br>" : "")
                           + htmlDim(entry.chosen ? tr("Click to see all again.") : click) + "</qt>");
    }
}

void Legend::showMenu(const std::string& domain, const QPoint& position)
{
    if (listsRules() || !hasCriticalPath(m_session.scene()->capture()))
        return;
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("What if…"), this,
                    [this, domain] { m_session.tryChanges({{WhatIf::Target::Domain, domain, kFirstFactor}}); });
    menu->popup(position);
}

void Legend::toggle(const std::string& name)
{
    if (listsRules() && name != kUnknownDomain)
        m_session.changeLook([&](Look& look) { look.litRule = look.litRule == name ? "" : name; });
    else
        m_session.change(
            [&](ViewState& view) { view.domain = view.domain == name ? std::nullopt : std::optional(name); });
}

} // namespace ringfire::ui
