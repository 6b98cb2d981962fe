#pragma once

#include "ui/flame_parts/box_canvas.h"

namespace ringfire::ui {

/// The flame graph of the session's scene, in the colours of its domains or rules.
class FlameCanvas : public BoxCanvas {
    Q_OBJECT
public:
    explicit FlameCanvas(Session& session);

    void zoomTo(BoxId box) override { session().zoomTo(box); }
    void select(std::optional<BoxId> box) override { session().select(box); }

protected:
    [[nodiscard]] BoxPainter::Colouring colouring() const override;
    [[nodiscard]] QString tipOf(const Tile& tile) const override;
    [[nodiscard]] QString figuresOf(BoxId box) const override;
    [[nodiscard]] QString rootName() const override;
    [[nodiscard]] QString whenEmpty() const override;
    void leave() override;

private:
    void followScene();

    /// The session's own may be newer than the boxes, while it tells its listeners one after another.
    std::shared_ptr<const Scene> m_scene;
};

} // namespace ringfire::ui
