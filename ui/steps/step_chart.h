#pragma once

#include "core/analysis/steps/step_listing.h"
#include "ui/common/line_chart.h"

namespace ringfire::ui {

/// The time of each step, with a colour for each phase and one for the slow steps.
class StepChart : public LineChart {
    Q_OBJECT
public:
    enum class Across : std::uint8_t { Step, BatchSize, Tokens };

    StepChart(const char* name, Across across);

    void showSteps(const std::shared_ptr<const StepListing>& listing, Theme theme);
    /// An index into the listing's rows.
    void markRow(std::optional<std::size_t> row);

signals:
    void rowChosen(std::size_t row);

private:
    [[nodiscard]] std::optional<QPointF> pointOfRow(std::size_t row) const;
    /// Too many points paint slowly, so of those that would hide each other only one is kept.
    [[nodiscard]] QList<std::size_t> rowsToDraw() const;

    Across m_across;
    std::shared_ptr<const StepListing> m_listing;
    QList<QList<std::size_t>> m_rows; ///< by line and point
};

} // namespace ringfire::ui
