#pragma once

#include "core/model/frames.h"

#include <QColor>
#include <QFont>
#include <QList>
#include <QPointF>
#include <QRawFont>

#include <map>

class QPainter;

namespace ringfire::ui {

/// Writes the labels of many boxes. Shaping and eliding a thousand strings takes Qt several frames' time, so Latin
/// text is laid out from a table of glyphs instead, and drawn in one run for each colour.
class LabelWriter {
public:
    void setFont(const QFont& font);
    /// Narrower boxes get no label.
    [[nodiscard]] double leastRoom() const { return 4 * m_glyphs['n'].advance; }
    [[nodiscard]] bool fits(const QString& text, double room) const;

    /// A frame's short name, with its file if there is room. Names are kept by id until forgetNames().
    const QString& nameOf(FrameId id, const Frame& frame, double room);
    void forgetNames() { m_names.clear(); }

    /// Cuts out the middle of text that is too wide.
    void add(const QPointF& topLeft, const QString& text, double room, QRgb color);
    /// Draws all that was added.
    void flush(QPainter& painter);

private:
    struct Glyph {
        quint32 index = 0;
        double advance = 0;
    };
    struct Batch {
        QList<quint32> glyphs;
        QList<QPointF> positions;
        QList<std::pair<QPointF, QString>> shaped; ///< text that the table cannot spell
    };
    struct Names {
        QString whole;
        QString bare;
    };

    /// Null if the table lacks it.
    [[nodiscard]] const Glyph* glyphOf(QChar character) const;

    QFont m_font;
    QRawFont m_raw;
    double m_ascent = 0;
    std::array<Glyph, 256> m_glyphs;
    Glyph m_ellipsis;
    std::map<QRgb, Batch> m_batches;
    absl::flat_hash_map<FrameId, Names> m_names;
};

} // namespace ringfire::ui
