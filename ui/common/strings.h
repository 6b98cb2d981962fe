#pragma once

#include "core/base/text.h"
#include "core/rules/palette.h"

#include <QColor>
#include <QFile>
#include <QString>

#include <filesystem>

namespace ringfire::ui {

inline QString qs(std::string_view text)
{
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

inline std::filesystem::path toPath(const QString& path)
{
    return QFile::encodeName(path).toStdString();
}

/// For people to read. A name that is not UTF-8 does not survive it, so open no file by it.
inline QString pathText(const std::filesystem::path& path)
{
    return qs(printable(path.string()));
}

/// Users' text for a menu, tab or button, where a lone ampersand would mark a shortcut.
inline QString buttonText(std::string_view text)
{
    return qs(printable(text)).replace('&', "&&");
}

/// "trace" for "trace.json.gz". The dot in "llama-3.1-70b" starts no ending.
QString withoutEndings(std::string_view name);

/// Users' text as rich text, with its middle cut out if it has more than `most` characters.
QString html(std::string_view text, std::size_t most = 600);
/// The same with `marked` in bold, and the cuts made around it.
QString htmlMarked(std::string_view text, std::optional<TextSpan> marked, std::size_t most);
/// A tooltip that wraps, and shows markup as text.
QString plainTip(std::string_view text);
/// A square of colour, in rich text.
QString htmlSwatch(Rgb color);
QString htmlDim(const QString& rich);
/// In bold, as if gone over with a marker pen.
QString htmlStressed(const QString& rich);

} // namespace ringfire::ui
