#include "ui/common/labels.h"

#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QStylePainter>
#include <QTextBrowser>

namespace ringfire::ui {
namespace {

class ElidedLabel : public QLabel {
protected:
    void paintEvent(QPaintEvent*) override
    {
        const QString shown = fontMetrics().elidedText(text(), Qt::ElideRight, contentsRect().width());
        setToolTip(shown == text() ? QString() : "<qt>" + html(text().toStdString()));
        QStylePainter(this).drawItemText(contentsRect(), static_cast<int>(alignment()), palette(), isEnabled(), shown,
                                         foregroundRole());
    }
};

} // namespace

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
    palette.setColor(QPalette::WindowText, colorOf(Ink::Bad, theme));
    label.setPalette(palette);
    showText(label, text);
}

QLabel* elidedLabel(const char* objectName)
{
    auto* label = new ElidedLabel;
    label->setObjectName(objectName);
    label->setTextFormat(Qt::PlainText);
    label->setMinimumWidth(1);
    return label;
}

QString noteAfterTitle(const QString& note)
{
    return note.isEmpty() ? note : " · " + note;
}

void drawTitleAndNote(QPainter& painter, QRect rect, const QString& title, const QString& note)
{
    const auto write = [&](const QString& text, TextStyle style, Ink ink) {
        painter.setFont(fontOf(style));
        painter.setPen(colorOf(ink));
        painter.drawText(rect, Qt::AlignVCenter, painter.fontMetrics().elidedText(text, Qt::ElideRight, rect.width()));
        rect.setLeft(rect.left() + painter.fontMetrics().horizontalAdvance(text));
    };
    write(title, TextStyle::Strong, Ink::Text);
    write(noteAfterTitle(note), TextStyle::Body, Ink::Dim);
}

void setUpBrowser(QTextBrowser& browser, const QString& accessibleName)
{
    browser.setAccessibleName(accessibleName);
    browser.setOpenLinks(false);
    browser.setAcceptDrops(false);
    browser.viewport()->setAcceptDrops(false);
}

} // namespace ringfire::ui
