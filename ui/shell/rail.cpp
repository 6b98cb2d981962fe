#include "ui/shell/rail.h"

#include "core/analysis/overview/contents.h"
#include "ui/common/icons.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/style.h"
#include "ui/common/theme.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

class RailButton : public QAbstractButton {
public:
    explicit RailButton(Tab tab)
        : m_icon(kTabNames[toIndex(tab)])
    {
        setText(titleOf(tab));
        setObjectName("Rail-" + qs(m_icon));
        setCheckable(true);
        setFocusPolicy(Qt::TabFocus);
        setAttribute(Qt::WA_Hover);
    }

    /// Empty if the view lacks nothing.
    void setLack(const QString& lack)
    {
        setAccessibleDescription(lack);
        setToolTip(lack.isEmpty() ? lack : plainTip(lack.toStdString()));
        update();
    }

    [[nodiscard]] QSize sizeHint() const override
    {
        const int label = QFontMetrics(fontOf(TextStyle::Strong)).horizontalAdvance(text());
        return {kLabelLeft + label + kMargin + kTight, controlHeight() + 2};
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        const Ink fill = underMouse() ? Ink::Hover : Ink::Chrome;
        drawRounded(painter, rect(), colorOf(isChecked() ? Ink::AccentFill : fill),
                    hasFocus() ? colorOf(Ink::Accent) : Qt::transparent);
        const Ink ink = isChecked() ? Ink::Accent : Ink::Text;
        painter.setOpacity(accessibleDescription().isEmpty() || isChecked() ? 1 : 0.42);
        iconNamed(m_icon, ink).paint(&painter, kGap, (height() - kIcon) / 2, kIcon, kIcon);
        painter.setFont(fontOf(isChecked() ? TextStyle::Strong : TextStyle::Body));
        painter.setPen(colorOf(ink));
        painter.drawText(rect().adjusted(kLabelLeft, 0, 0, 0), Qt::AlignVCenter, text());
    }

private:
    static constexpr int kIcon = 16;
    static constexpr int kLabelLeft = kGap + kIcon + kGap;
    std::string_view m_icon;
};

} // namespace

QString titleOf(Tab tab)
{
    const std::array<QString, kTabNames.size()> titles{
        Rail::tr("Overview"),  Rail::tr("Flame graph"), Rail::tr("Timeline"), Rail::tr("Collectives"),
        Rail::tr("Memory"),    Rail::tr("Operators"),   Rail::tr("Steps"),    Rail::tr("Diff"),
        Rail::tr("Benchmark"), Rail::tr("Query")};
    return titles[toIndex(tab)];
}

Rail::Rail(Session& session)
    : m_session(session)
    , m_buttons(new QButtonGroup(this))
{
    setAccessibleName(tr("Views"));
    setAutoFillBackground(true);
    setBackgroundRole(QPalette::AlternateBase);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Expanding);
    auto* column = layOutColumn(this, {kGap, kGap, kGap, kGap}, 0);
    m_buttons->setExclusive(false);
    for (const Tab tab : kRailOrder) {
        if (tab == Tab::Diff) {
            column->addSpacing(kGap);
            column->addWidget(separator(Qt::Horizontal));
            column->addSpacing(kGap);
        }
        auto* button = new RailButton(tab);
        m_buttons->addButton(button, static_cast<int>(tab));
        column->addWidget(button);
    }
    column->addStretch();
    connect(m_buttons, &QButtonGroup::idClicked, this, [this](int index) {
        emit chosen(toId<Tab>(index));
        refresh();
    });
    connect(&session, &Session::viewChanged, this, &Rail::refresh);
    refresh();
}

void Rail::refresh()
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    for (QAbstractButton* button : m_buttons->buttons()) {
        const auto tab = toId<Tab>(m_buttons->id(button));
        const bool canShow = capture || tab == Tab::Benchmark;
        const QString lack = capture ? qs(whatViewLacks(tab, *capture)) : QString();
        static_cast<RailButton*>(button)->setLack(canShow ? lack : tr("Open a capture first."));
        button->setChecked(canShow && tab == m_session.view().tab);
    }
}

} // namespace ringfire::ui
