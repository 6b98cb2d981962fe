#include "ui/widgets/text_block.h"

#include "ui/common/icons.h"
#include "ui/common/labels.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {

TextBlock::TextBlock(const char* name, const QString& accessibleName)
{
    setObjectName(name);
    setUpBrowser(*this, accessibleName);
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    viewport()->setAutoFillBackground(false);
    document()->setDocumentMargin(0);
    document()->setDefaultStyleSheet(QString("td { padding: %1px %2px %1px 0 }").arg(kTight / 2).arg(kTight));
    connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            [this](const QSizeF& size) { setFixedHeight(qCeil(size.height())); });
    hide();
}

void TextBlock::setRich(const QString& rich)
{
    if (rich == m_rich)
        return;
    m_rich = rich;
    m_isApplied = false;
    setVisible(!rich.isEmpty());
    if (isVisible())
        applyRich();
}

void TextBlock::showEvent(QShowEvent* event)
{
    QTextBrowser::showEvent(event);
    applyRich();
}

void TextBlock::applyRich()
{
    if (std::exchange(m_isApplied, true))
        return;
    setHtml(m_rich);
    setFixedHeight(qCeil(document()->size().height()));
}

QString TextBlock::plainText() const
{
    return plainTextOf(m_rich);
}

QString plainTextOf(const QString& rich)
{
    return QTextDocumentFragment::fromHtml(rich).toPlainText().remove(QChar::ObjectReplacementCharacter).trimmed();
}

QString htmlLink(const QString& target, const QString& rich, const QString& tip)
{
    const QString title = tip.isEmpty() ? tip : plainTip(tip.toStdString()).toHtmlEscaped();
    return QString("<a href=\"%1\" title=\"%2\" style='text-decoration:none;color:%3'>%4</a>")
        .arg(target, title, colorOf(Ink::Accent).name(), rich);
}

QString htmlSquare(Rgb color)
{
    constexpr int kSide = 16;
    static std::map<std::pair<Rgb, Theme>, QString> known;
    QString& image = known[{color, currentTheme()}];
    if (image.isEmpty()) {
        QBuffer png;
        swatchIcon(color).pixmap(QSize(kSide, kSide), 2).save(&png, "PNG");
        image = QString("<img width=%1 height=%1 style='vertical-align:middle' src='data:image/png;base64,%2'>&nbsp;")
                    .arg(QString::number(kSide), QString::fromLatin1(png.data().toBase64()));
    }
    return image;
}

QString htmlTable(const QString& rows)
{
    return rows.isEmpty() ? rows : "<table cellspacing=0 cellpadding=0 width='100%'>" + rows + "</table>";
}

} // namespace ringfire::ui
