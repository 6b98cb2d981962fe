#include "ui/widgets/figures.h"

#include "ui/common/flow_layout.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/widgets/sections.h"

namespace ringfire::ui {

FigureRow::FigureRow(const char* name, TextStyle style)
    : m_style(style)
    , m_layout(new FlowLayout(this))
{
    setObjectName(name);
}

void FigureRow::setFigures(const QList<Figure>& figures)
{
    if (figures == m_figures)
        return;
    m_figures = figures;
    clearLayout(*m_layout);
    for (const Figure& figure : figures) {
        auto* cell = new QWidget;
        cell->setToolTip(figure.tip.isEmpty() ? QString() : plainTip(figure.tip.toStdString()));
        auto* column =
            layOutColumn(cell, {0, 0, m_style == TextStyle::Figure ? kWide + kMargin : kMargin + kTight, 0}, 2);
        for (QLabel* label : {styledLabel("Caption", TextStyle::Body, Ink::Dim, figure.caption),
                              styledLabel("Value", m_style, figure.ink, figure.value)}) {
            label->setWordWrap(false);
            label->setMinimumWidth(0);
            column->addWidget(label);
        }
        m_layout->addWidget(cell);
        cell->show();
    }
}

} // namespace ringfire::ui
