#include "ui/common/layouts.h"

#include <QWidget>

#include <memory>

namespace ringfire::ui {

namespace {

template <typename Layout>
Layout* filledLayout(QWidget* owner, const QMargins& margins, int spacing, std::initializer_list<LayoutPart> parts)
{
    auto* layout = new Layout(owner);
    layout->setContentsMargins(margins);
    layout->setSpacing(spacing);
    for (const LayoutPart& part : parts) {
        if (part.widget)
            layout->addWidget(part.widget, part.stretch);
        else
            layout->addLayout(part.layout, part.stretch);
    }
    return layout;
}

} // namespace

QVBoxLayout* layOutColumn(QWidget* owner, const QMargins& margins, int spacing, std::initializer_list<LayoutPart> parts)
{
    return filledLayout<QVBoxLayout>(owner, margins, spacing, parts);
}

QHBoxLayout* layOutRow(QWidget* owner, const QMargins& margins, int spacing, std::initializer_list<LayoutPart> parts)
{
    return filledLayout<QHBoxLayout>(owner, margins, spacing, parts);
}

void clearLayout(QLayout& layout)
{
    while (const std::unique_ptr<QLayoutItem> item{layout.takeAt(0)}) {
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        }
    }
    layout.invalidate();
}

} // namespace ringfire::ui
