#pragma once

#include "core/analysis/flame_layout.h"
#include "ui/session/colors.h"

#include <QFont>
#include <QImage>
#include <QStaticText>

namespace ringfire::ui {

/// Draws tiles, and keeps the labels it has cut to size.
class FlamePainter {
public:
    struct Canvas {
        QSize size; ///< in logical pixels
        qreal ratio = 1;
        int scroll = 0; ///< how far above the picture the first row starts
        QFont font;
    };

    static int rowHeight(const QFont& font);
    /// A tile's rectangle in logical pixels, without the gap to its neighbours.
    static QRectF rectOf(const Tile& tile, const Canvas& canvas);
    static std::optional<Tile> tileAt(const std::vector<Tile>& tiles, const QPointF& position, const Canvas& canvas);

    QImage paint(const Scene& scene, const Look& look, const std::vector<Tile>& tiles, const Canvas& canvas);

private:
    const QStaticText& label(const Scene& scene, const Tile& tile, int width);

    std::weak_ptr<const Capture> m_capture;
    QFont m_font;
    std::map<FrameId, QString> m_names;
    std::map<std::pair<FrameId, int>, QStaticText> m_labels;
    QStaticText m_oneOff;
};

/// The rich text of a tile's tooltip.
QString tileTip(const Scene& scene, const Look& look, const Tile& tile);

} // namespace ringfire::ui
