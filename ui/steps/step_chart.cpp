#include "ui/steps/step_chart.h"

#include "core/report/tables/step_tables.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"

#include <set>

namespace ringfire::ui {
namespace {

ChartAxis axisAcrossSteps(StepChart::Across across)
{
    const std::array nouns{StepChart::tr("step"), StepChart::tr("batch size"), StepChart::tr("tokens")};
    ChartAxis axis = ChartAxis::counts(nouns.at(toIndex(across)));
    axis.showsZero = across != StepChart::Across::Step;
    return axis;
}

/// The phases in their order, then the steps without one. The slow steps come last, and so lie on top.
std::size_t seriesOfStep(const StepRow& row)
{
    if (row.isSlow)
        return kBatchPhaseNames.size() + 1;
    return row.batch.phase ? toIndex(*row.batch.phase) : kBatchPhaseNames.size();
}

LineChart::Line lineOfSteps(const StepRow& row, const StepListing& listing, Theme theme)
{
    constexpr std::array<std::size_t, 3> kPhaseColors{1, 0, 4};
    LineChart::Line line{qs(batchPhaseTitle(row.batch.phase)), colorOf(Ink::Dim, theme), LineChart::Stroke::None};
    if (row.isSlow) {
        line.name = StepChart::tr("slow step");
        line.color = colorOf(Ink::Bad, theme);
    } else if (row.batch.phase) {
        line.color = chartColor(kPhaseColors.at(toIndex(*row.batch.phase)), theme);
    } else if (listing.phases.empty()) {
        line.name = row.inferred ? StepChart::tr("inferred step") : StepChart::tr("step");
        line.color = colorOf(Ink::Accent, theme);
    }
    return line;
}

} // namespace

StepChart::StepChart(const char* name, Across across)
    : LineChart(name, axisAcrossSteps(across), ChartAxis::times(ChartAxis::Scale::FromZero))
    , m_across(across)
{
    connect(this, &LineChart::pointClicked, this,
            [this](qsizetype line, qsizetype point) { emit rowChosen(m_rows[line][point]); });
}

std::optional<QPointF> StepChart::pointOfRow(std::size_t row) const
{
    const StepRow& step = m_listing->rows[row];
    const std::array<std::optional<std::int64_t>, 3> values{step.number, step.batch.requests, step.batch.tokens};
    const std::optional<std::int64_t> x = values.at(toIndex(m_across));
    return x ? std::optional(QPointF(static_cast<double>(*x), static_cast<double>(step.time))) : std::nullopt;
}

QList<std::size_t> StepChart::rowsToDraw() const
{
    constexpr qsizetype kMostPoints = 600;
    constexpr int kFinestGrid = 1024;
    QList<std::size_t> rows;
    QPolygonF points;
    for (std::size_t row = 0; m_listing && row < m_listing->rows.size(); ++row) {
        if (const std::optional<QPointF> point = pointOfRow(row)) {
            rows << row;
            points << *point;
        }
    }
    const QRectF bounds = points.boundingRect();
    for (int cells = kFinestGrid; rows.size() > kMostPoints; cells = cells * 3 / 4) {
        std::set<std::tuple<std::size_t, int, int>> taken;
        QList<std::size_t> kept;
        for (const std::size_t row : std::as_const(rows)) {
            const QPointF at = pointOfRow(row).value_or(QPointF()) - QPointF(bounds.left(), 0);
            const auto cell = [&](double value, double extent) {
                return static_cast<int>(cells * value / (extent + 1));
            };
            if (taken
                    .emplace(seriesOfStep(m_listing->rows[row]), cell(at.x(), bounds.width()),
                             cell(at.y(), bounds.bottom()))
                    .second)
                kept << row;
        }
        rows = kept;
    }
    return rows;
}

void StepChart::showSteps(const std::shared_ptr<const StepListing>& listing, Theme theme)
{
    m_listing = listing;
    std::map<std::size_t, QList<std::size_t>> bySeries;
    for (const std::size_t row : rowsToDraw())
        bySeries[seriesOfStep(listing->rows[row])] << row;
    const std::array notes{tr("by step"), tr("by batch size"), tr("by tokens")};
    const bool inferred = listing && listing->time && listing->time->inferred;
    Contents contents{.title = inferred ? tr("Time of inferred steps") : tr("Step time"),
                      .note = notes.at(toIndex(m_across)),
                      .whenEmpty = tr("The engine's markers do not give this number.")};
    m_rows.clear();
    for (const auto& [series, rows] : bySeries) {
        Line line = lineOfSteps(listing->rows[rows.front()], *listing, theme);
        for (const std::size_t row : rows)
            line.points << pointOfRow(row).value_or(QPointF());
        contents.lines << line;
        m_rows << rows;
    }
    setContents(contents, theme);
}

void StepChart::markRow(std::optional<std::size_t> row)
{
    setChosen(m_listing && row && *row < m_listing->rows.size() ? pointOfRow(*row) : std::nullopt);
}

} // namespace ringfire::ui
