#include "ui/common/banner.h"

#include "ui/common/layouts.h"
#include "ui/common/theme.h"

#include <QLabel>
#include <QPainter>
#include <QPushButton>

namespace ringfire::ui {

Banner::Banner()
    : m_label(new QLabel)
    , m_buttons(new QHBoxLayout)
{
    m_label->setTextFormat(Qt::PlainText);
    m_label->setWordWrap(true);
    m_label->setMinimumWidth(80);
    m_label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    layOutRow(this, {12, 6, 6, 6}, kGap, {{m_label, 1}, m_buttons});
    hide();
}

void Banner::showMessage(const QString& text, std::vector<Choice> choices)
{
    m_label->setText(text);
    clearLayout(*m_buttons);
    if (choices.empty())
        choices.push_back({tr("Close"), [] {}});
    for (const Choice& choice : choices) {
        auto* button = new QPushButton(choice.label);
        connect(button, &QPushButton::clicked, this, [this, action = choice.action] {
            hide();
            action();
        });
        m_buttons->addWidget(button);
    }
    show();
}

QString Banner::text() const
{
    return isHidden() ? QString() : m_label->text();
}

void Banner::paintEvent(QPaintEvent*)
{
    const QColor accent = colorOf(Ink::Warning);
    QPainter painter(this);
    painter.fillRect(rect(), blend(palette().color(QPalette::Base), accent, 0.12F));
    painter.fillRect(0, 0, 4, height(), accent);
}

} // namespace ringfire::ui
