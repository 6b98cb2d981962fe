#include "ui/common/labels.h"

#include "ui/common/theme.h"

#include <QTextBrowser>

namespace ringfire::ui {

QLabel* plainLabel(const char* objectName)
{
    auto* label = new QLabel;
    label->setObjectName(objectName);
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    // One long word must not widen the dock.
    label->setMinimumWidth(80);
    label->hide();
    return label;
}

void showText(QLabel& label, const QString& text)
{
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

void showFault(QLabel& label, const QString& text, Theme theme)
{
    QPalette palette;
    palette.setColor(QPalette::WindowText, errorColor(theme));
    label.setPalette(palette);
    showText(label, text);
}

void setUpBrowser(QTextBrowser& browser, const QString& accessibleName)
{
    browser.setAccessibleName(accessibleName);
    browser.setOpenLinks(false);
    browser.setAcceptDrops(false);
    browser.viewport()->setAcceptDrops(false);
}

} // namespace ringfire::ui
