#include "ui/widgets/segmented.h"

#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/style.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

class SegmentButton : public QAbstractButton {
public:
    explicit SegmentButton(Segmented::Shape shape)
        : m_shape(shape)
    {
        setCheckable(true);
        setFocusPolicy(Qt::TabFocus);
        setAttribute(Qt::WA_Hover);
    }

    [[nodiscard]] QSize sizeHint() const override
    {
        // As wide as it is when chosen, so that choosing moves nothing.
        const int width = QFontMetrics(fontOf(TextStyle::Strong)).horizontalAdvance(text());
        return {width + 2 * (kGap + 2), controlHeight() + (m_shape == Segmented::Shape::Tabs ? kGap : 0)};
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        const bool isHovered = underMouse() && isEnabled();
        if (m_shape == Segmented::Shape::Joined)
            paintShareOfFrame(painter, isChecked() ? Ink::AccentFill : (isHovered ? Ink::Hover : Ink::Page));
        else if (isChecked() || isHovered)
            painter.fillRect(kGap, height() - 2, width() - 2 * kGap, 2,
                             colorOf(isChecked() ? Ink::Accent : Ink::Border));
        if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange))
            drawRounded(painter, rect(), Qt::transparent, colorOf(Ink::Accent));
        painter.setFont(fontOf(isChecked() ? TextStyle::Strong : TextStyle::Body));
        painter.setPen(isChecked() ? colorOf(Ink::Accent) : palette().color(QPalette::ButtonText));
        painter.drawText(rect(), Qt::AlignCenter,
                         painter.fontMetrics().elidedText(text(), Qt::ElideRight, width() - 2));
    }

private:
    /// The frame goes around all segments, and each paints the part that lies on it.
    void paintShareOfFrame(QPainter& painter, Ink fill) const
    {
        drawRounded(painter, parentWidget()->rect().translated(-pos()), colorOf(fill), colorOf(Ink::Border));
    }

    Segmented::Shape m_shape;
};

} // namespace

Segmented::Segmented(const char* name, const QString& accessibleName, const QStringList& labels, Shape shape)
    : m_group(new QButtonGroup(this))
{
    setObjectName(name);
    setAccessibleName(accessibleName);
    setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
    auto* row = layOutRow(this, {}, 0);
    for (const QString& label : labels) {
        auto* button = new SegmentButton(shape);
        button->setText(label);
        m_group->addButton(button, row->count());
        row->addWidget(button);
    }
    setCurrent(0);
    connect(m_group, &QButtonGroup::idClicked, this, &Segmented::chosen);
}

void Segmented::setCurrent(int index)
{
    m_group->setExclusive(false);
    for (QAbstractButton* button : m_group->buttons())
        button->setChecked(m_group->id(button) == index);
    m_group->setExclusive(true);
}

int Segmented::current() const
{
    return m_group->checkedId();
}

void Segmented::setLabel(int index, const QString& label)
{
    m_group->button(index)->setText(label);
}

void Segmented::describe(int index, const QString& tip, bool enabled)
{
    m_group->button(index)->setToolTip(tip.isEmpty() ? tip : plainTip(tip.toStdString()));
    m_group->button(index)->setEnabled(enabled);
}

void Segmented::setOptionVisible(int index, bool visible)
{
    m_group->button(index)->setVisible(visible);
}

} // namespace ringfire::ui
