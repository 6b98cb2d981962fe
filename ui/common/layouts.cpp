#include "ui/common/layouts.h"

#include <QLayout>
#include <QWidget>

#include <memory>

namespace ringfire::ui {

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
