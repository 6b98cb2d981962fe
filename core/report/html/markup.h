#pragma once

#include "core/report/overview_words.h"
#include "core/rules/palette.h"

namespace ringfire::page {

/// A piece of a page. Any string that becomes one is escaped, so a name from a capture is never markup.
class Html {
public:
    Html() = default;
    /// Very long text loses its middle.
    Html(std::string_view text);
    Html(const std::string& text);
    Html(const char* text);
    /// Only for what holds nothing of a capture, or is escaped already.
    static Html verbatim(std::string markup);

    [[nodiscard]] const std::string& markup() const { return m_markup; }
    [[nodiscard]] bool empty() const { return m_markup.empty(); }
    Html& operator+=(const Html& more);
    friend Html operator+(Html first, const Html& second) { return first += second; }

private:
    std::string m_markup;
};

/// One whose value is empty is left out. A value may have several lines.
struct Attribute {
    std::string_view name;
    std::string value;
};

Html element(std::string_view name, std::string_view classes, const Html& content,
             const std::vector<Attribute>& attributes = {});
/// Nothing if there is no content.
Html elementIfAny(std::string_view name, std::string_view classes, const Html& content);

/// A colour in each scheme.
struct Paint {
    Rgb light = 0;
    Rgb dark = 0;

    /// For an element of the class "paint".
    [[nodiscard]] std::string style() const;
    auto operator<=>(const Paint&) const = default;
};

Paint paintOfDomain(const RuleSet& rules, std::string_view domain);
/// "width:12.50%".
std::string widthStyle(double share);

Html swatch(const Paint& paint);
Html heading(const Caption& caption);
/// A line of dim prose.
Html remark(std::string_view text);
/// Says what the report leaves out.
Html omission(std::string_view text);
/// A block that opens on a click.
Html disclosure(const Caption& caption, const Html& content);
Html figureRow(const std::vector<KeyFigure>& figures);

} // namespace ringfire::page
