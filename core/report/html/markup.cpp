#include "core/report/html/markup.h"

#include "core/base/text.h"

#include <fmt/core.h>

namespace ringfire::page {
namespace {

constexpr std::size_t kLongestProse = 2000;

std::string escapedForHtml(std::string_view text)
{
    std::string out = printable(text);
    for (const auto& [from, to] : {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
        out = replaceAll(out, from, to);
    return out;
}

std::string attributeText(const Attribute& attribute)
{
    if (attribute.value.empty())
        return {};
    const std::string value = elideMiddle(attribute.value, kLongestProse);
    std::vector<std::string> lines;
    for (const std::string_view line : split(value, '\n'))
        lines.push_back(escapedForHtml(line));
    return fmt::format(" {}=\"{}\"", attribute.name, join(lines, "&#10;"));
}

Html captionWords(const Caption& caption)
{
    return Html(caption.title) + elementIfAny("span", "note", caption.note.empty() ? "" : " · " + caption.note);
}

} // namespace

Html::Html(std::string_view text)
    : m_markup(escapedForHtml(elideMiddle(text, kLongestProse)))
{
}

Html::Html(const std::string& text)
    : Html(std::string_view(text))
{
}

Html::Html(const char* text)
    : Html(std::string_view(text))
{
}

Html Html::verbatim(std::string markup)
{
    Html html;
    html.m_markup = std::move(markup);
    return html;
}

Html& Html::operator+=(const Html& more)
{
    m_markup += more.m_markup;
    return *this;
}

Html element(std::string_view name, std::string_view classes, const Html& content,
             const std::vector<Attribute>& attributes)
{
    std::string listed = attributeText({"class", std::string(classes)});
    for (const Attribute& attribute : attributes)
        listed += attributeText(attribute);
    return Html::verbatim(fmt::format("<{0}{1}>{2}</{0}>", name, listed, content.markup()));
}

Html elementIfAny(std::string_view name, std::string_view classes, const Html& content)
{
    return content.empty() ? Html() : element(name, classes, content);
}

std::string Paint::style() const
{
    return fmt::format("--light:{};--dark:{};", colorText(light), colorText(dark));
}

Paint paintOfDomain(const RuleSet& rules, std::string_view domain)
{
    return {rules.colorOf(domain, Theme::Light), rules.colorOf(domain, Theme::Dark)};
}

std::string widthStyle(double share)
{
    return fmt::format("width:{:.2f}%", 100 * std::clamp(share, 0.0, 1.0));
}

Html swatch(const Paint& paint)
{
    return element("i", "swatch paint", {}, {{"style", paint.style()}});
}

Html heading(const Caption& caption)
{
    return element("h3", {}, captionWords(caption));
}

Html remark(std::string_view text)
{
    return elementIfAny("p", "dim", text);
}

Html omission(std::string_view text)
{
    return elementIfAny("p", "cut", text);
}

Html disclosure(const Caption& caption, const Html& content)
{
    return element("details", {}, element("summary", {}, captionWords(caption)) + content);
}

Html figureRow(const std::vector<KeyFigure>& figures)
{
    Html row;
    for (const KeyFigure& figure : figures)
        row += element("div", {}, element("dt", {}, figure.caption) + element("dd", {}, figure.value),
                       {{"title", figure.method}});
    return elementIfAny("dl", "figures", row);
}

} // namespace ringfire::page
