#pragma once

#include "core/rules/palette.h"

#include <QTextBrowser>

namespace ringfire::ui {

/// Rich text as high as it needs to be. Unlike a label's, it wraps inside a long name. It is laid out only once it is
/// seen, and is hidden while it has nothing to say.
class TextBlock : public QTextBrowser {
public:
    TextBlock(const char* name, const QString& accessibleName);

    void setRich(const QString& rich);
    [[nodiscard]] QString plainText() const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void applyRich();

    QString m_rich;
    bool m_isApplied = true;
};

QString plainTextOf(const QString& rich);
/// `tip` is plain text.
QString htmlLink(const QString& target, const QString& rich, const QString& tip = {});
/// The square of a table's swatch, and a space.
QString htmlSquare(Rgb color);
/// `rows` are <tr> elements.
QString htmlTable(const QString& rows);

} // namespace ringfire::ui
