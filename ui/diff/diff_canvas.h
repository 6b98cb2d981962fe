#pragma once

#include "core/analysis/diff/diff_search.h"
#include "ui/flame_parts/box_canvas.h"

namespace ringfire::ui {

/// The differential flame graph, in the colours of change. Its zoom and selection are those of ViewState::diff.
class DiffCanvas : public BoxCanvas {
    Q_OBJECT
public:
    explicit DiffCanvas(Session& session);

    /// `search` is null while nothing is searched for.
    void setDiff(std::shared_ptr<const Diff> diff, std::shared_ptr<const Search> search);
    void zoomTo(BoxId box) override;
    void select(std::optional<BoxId> box) override;

protected:
    [[nodiscard]] BoxPainter::Colouring colouring() const override;
    [[nodiscard]] QString tipOf(const Tile& tile) const override;
    [[nodiscard]] QString figuresOf(BoxId box) const override;
    [[nodiscard]] QString rootName() const override;
    [[nodiscard]] QString whenEmpty() const override;

private:
    [[nodiscard]] BoxId zoomInView() const;
    [[nodiscard]] std::optional<BoxId> selectionInView() const;
    void followView();

    std::shared_ptr<const Diff> m_diff;
    std::shared_ptr<const Search> m_search;
};

} // namespace ringfire::ui
