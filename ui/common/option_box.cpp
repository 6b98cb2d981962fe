#include "ui/common/option_box.h"

#include <QAbstractItemView>

namespace ringfire::ui {

QComboBox* optionBox(const QString& objectName, const QString& title, int digits)
{
    auto* box = new QComboBox;
    box->setObjectName(objectName);
    box->setAccessibleName(title);
    box->setToolTip(title);
    box->setMaxVisibleItems(24);
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    box->setMaximumWidth(digits * box->fontMetrics().horizontalAdvance('0'));
    return box;
}

void showOptions(QComboBox& box, const QStringList& labels, int current)
{
    if (box.property("labels").toStringList() != labels) {
        box.setProperty("labels", labels);
        box.clear();
        box.addItems(labels);
        box.view()->setMinimumWidth(std::min(box.view()->sizeHintForColumn(0) + 24, 600));
    }
    box.setCurrentIndex(current);
    box.setVisible(!labels.empty());
}

} // namespace ringfire::ui
