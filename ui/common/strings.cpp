#include "ui/common/strings.h"

#include <QApplication>
#include <QPalette>
#include <QRegularExpression>

namespace ringfire::ui {

QString withoutEndings(std::string_view name)
{
    static const QRegularExpression kEndings(R"((\.[A-Za-z]\w*)+$)");
    return qs(name).remove(kEndings);
}

QString html(std::string_view text, std::size_t most)
{
    return qs(elideMiddle(printable(text), most)).toHtmlEscaped();
}

QString htmlMarked(std::string_view text, std::optional<TextSpan> marked, std::size_t most)
{
    if (!marked)
        return html(text, most);
    const auto room = static_cast<qsizetype>(most / 3);
    QString before = qs(printable(text.substr(0, marked->start)));
    QString after = qs(printable(text.substr(marked->start + marked->length)));
    const qsizetype spare = std::max<qsizetype>(0, room - before.size());
    if (before.size() > room)
        before = "…" + before.right(room);
    if (after.size() > room + spare)
        after = after.left(room + spare) + "…";
    return before.toHtmlEscaped() + htmlStressed(html(text.substr(marked->start, marked->length), most))
        + after.toHtmlEscaped();
}

QString htmlStressed(const QString& rich)
{
    return "<b style='background-color:rgba(250,200,40,0.3);color:"
        + QApplication::palette().color(QPalette::Text).name() + "'>" + rich + "</b>";
}

QString plainTip(std::string_view text)
{
    return "<qt>" + html(text) + "</qt>";
}

QString htmlSwatch(Rgb color)
{
    return QString("<span style='background-color:%1'>&nbsp;&nbsp;&nbsp;</span>").arg(QColor(color).name());
}

QString htmlDim(const QString& rich)
{
    return "<span style='color:" + QApplication::palette().color(QPalette::PlaceholderText).name() + "'>" + rich
        + "</span>";
}

} // namespace ringfire::ui
