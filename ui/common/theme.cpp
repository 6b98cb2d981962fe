#include "ui/common/theme.h"

#include <QApplication>
#include <QPainter>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>

namespace ringfire::ui {
namespace {

/// Fusion, but with check boxes that can be seen on a dark window.
class Style final : public QProxyStyle {
public:
    Style()
        : QProxyStyle("Fusion")
    {
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override
    {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (element != PE_IndicatorCheckBox && element != PE_IndicatorItemViewItemCheck)
            return;
        painter->save();
        painter->setPen(option->palette.color(QPalette::PlaceholderText));
        painter->setBrush(Qt::NoBrush);
        painter->drawRect(option->rect.adjusted(0, 0, -1, -1));
        painter->restore();
    }
};

} // namespace

Theme systemTheme()
{
    static const Theme theme =
        QApplication::palette().color(QPalette::Window).lightness() < 128 ? Theme::Dark : Theme::Light;
    return theme;
}

void applyTheme(Theme theme)
{
    systemTheme();
    if (!dynamic_cast<Style*>(QApplication::style()))
        QApplication::setStyle(new Style);
    const auto pick = [&](Rgb light, Rgb dark) { return QColor(theme == Theme::Light ? light : dark); };
    const QColor text = pick(0x1B1D21, 0xE6E7E9);
    QPalette palette(pick(0xF7F7F8, 0x383B42), pick(0xF0F1F3, 0x282B30));
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, pick(0x9A9DA3, 0x7C8088));
    }
    palette.setColor(QPalette::Base, canvasColor(theme));
    palette.setColor(QPalette::AlternateBase, pick(0xF6F7F9, 0x222429));
    palette.setColor(QPalette::ToolTipBase, pick(0xFFFFFF, 0x33363C));
    palette.setColor(QPalette::PlaceholderText, pick(0x676B73, 0x9DA1A9));
    palette.setColor(QPalette::Highlight, pick(0xB9D3F5, 0x2F5687));
    palette.setColor(QPalette::Link, pick(0x1A5BB8, 0x7DB4FF));
    palette.setColor(QPalette::Mid, pick(0xC4C7CC, 0x4E525A));
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

QColor errorColor(Theme theme)
{
    return theme == Theme::Light ? 0xB3261E : 0xFF8A80;
}

QIcon swatchIcon(Rgb color)
{
    QPixmap pixmap(32, 32);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.fillRect(2, 2, 28, 28, QColor(0x80848C));
    painter.fillRect(4, 4, 24, 24, QColor(color));
    painter.end();
    QIcon icon(pixmap);
    icon.addPixmap(pixmap, QIcon::Selected);
    return icon;
}

QColor blend(const QColor& color, const QColor& target, float share)
{
    return QColor::fromRgbF(std::lerp(color.redF(), target.redF(), share),
                            std::lerp(color.greenF(), target.greenF(), share),
                            std::lerp(color.blueF(), target.blueF(), share));
}

QIcon applicationIcon()
{
    QPixmap pixmap(256, 256);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    int angle = 90;
    for (const auto& [domain, span] : {std::pair("NET", 130), {"ACTIVATION", 90}, {"BACKWARD", 140}}) {
        painter.setPen(QPen(QColor(*builtInColor(domain, Theme::Light)), 56, Qt::SolidLine, Qt::FlatCap));
        painter.drawArc(QRect(36, 36, 184, 184), angle * 16, (span - 6) * 16);
        angle += span;
    }
    painter.end();
    return pixmap;
}

} // namespace ringfire::ui
