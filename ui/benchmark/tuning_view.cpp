#include "ui/benchmark/tuning_view.h"

#include "core/report/runs/tuning_report.h"
#include "core/runs/tuning/tuner_file.h"
#include "ui/common/line_chart.h"
#include "ui/common/strings.h"
#include "ui/widgets/chart_legend.h"
#include "ui/widgets/fitted_table.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

ChartAxis axisOfGains()
{
    const auto percent = [](double value) { return QString::number(value, 'g', 3) + '%'; };
    return {ChartAxis::Scale::FromZero, percent, percent, 1};
}

/// Those that win somewhere come first, and so get the colours that are easiest to tell apart.
std::vector<Tuning> choicesOfSeries(const TunedSeries& series)
{
    std::vector<Tuning> choices;
    const auto add = [&](const Tuning& tuning) {
        if (std::ranges::count(choices, tuning) == 0)
            choices.push_back(tuning);
    };
    for (const TunedSize& size : series.sizes) {
        if (size.winners > 0)
            add(size.forced[0].tuning);
    }
    for (const TunedSize& size : series.sizes) {
        for (const TunedTime& forced : size.forced)
            add(forced.tuning);
    }
    return choices;
}

} // namespace

TuningView::TuningView(View& owner)
    : SweepPage(owner, "Tuning", tr("Collective"))
    , m_gains(new LineChart("TuningGains", ChartAxis::sizes(), axisOfGains()))
    , m_times(new LineChart("TuningTimes", ChartAxis::sizes(), ChartAxis::ratios()))
    , m_legend(new ChartLegend("TuningLegend"))
    , m_winners(new FittedTable("TuningWinners", tr("The winner at each size")))
{
    auto* charts = new QWidget;
    auto* grid = new QGridLayout(charts);
    grid->setContentsMargins(0, 0, 0, kGap);
    grid->setVerticalSpacing(0);
    grid->addWidget(m_gains, 0, 0);
    grid->addWidget(m_times, 0, 1);
    grid->addWidget(m_legend, 1, 0, 1, 2);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    QSplitter* panes = splitter(Qt::Vertical, {charts, m_winners});
    panes->setSizes({6000, 4000});
    setBody(panes);
    addExport(tr("The file for NCCL's tuner…"), "nccl_tuner.conf",
              [this] { return [survey = m_survey] { return tunerFileOf(*survey).text(); }; });
    addReportExports("tuning", [this] { return [survey = m_survey] { return tuningReport(survey); }; });
}

void TuningView::setSurvey(std::shared_ptr<const TuningSurvey> survey)
{
    m_survey = std::move(survey);
    std::vector<std::string> titles;
    std::ranges::transform(m_survey->series, std::back_inserter(titles), tunedSeriesTitle);
    offer(titles, 0);
}

void TuningView::showChoice(std::size_t choice)
{
    const TunedSeries& series = m_survey->series[choice];
    say(tunedSeriesHeadline(series), {winRule(*m_survey)}, tuningNotes(*m_survey));
    drawCharts(series);
    m_winners->setTable(winnerTable(m_survey, choice), {.centresTextAfterNumbers = true});
    m_winners->fit();
}

void TuningView::drawCharts(const TunedSeries& series)
{
    using Line = LineChart::Line;
    const Theme theme = currentTheme();
    const std::vector<Tuning> choices = choicesOfSeries(series);
    const QString ownName = qs(Tuning().describe());
    QList<Line> times;
    QList<Line> gains;
    QList<ChartLegend::Entry> legend;
    for (std::size_t at = 0; at < choices.size(); ++at) {
        const QString name = qs(elideMiddle(printable(choices[at].describe()), 40));
        times << Line{name, chartColor(at, theme)};
        gains << Line{name, chartColor(at, theme), LineChart::Stroke::None};
        legend << ChartLegend::Entry{name, chartColor(at, theme)};
    }
    times << Line{ownName, colorOf(Ink::Text, theme), LineChart::Stroke::Dashed, LineChart::Mark::Ring};
    gains << Line{ownName, colorOf(Ink::Text, theme), LineChart::Stroke::None, LineChart::Mark::Ring};
    legend << ChartLegend::Entry{ownName, colorOf(Ink::Text, theme), ChartLegend::Key::Ring};
    const auto lineOf = [&](const TunedTime& forced) {
        return std::ranges::find(choices, forced.tuning) - choices.begin();
    };
    for (const TunedSize& size : series.sizes) {
        const auto bytes = static_cast<double>(size.bytes);
        const double fastest = std::min(size.forced[0].time.nanos, size.own.value_or(size.forced[0].time).nanos);
        for (const TunedTime& forced : size.forced)
            times[lineOf(forced)].points << QPointF(bytes, forced.time.nanos / fastest);
        if (size.own)
            times.last().points << QPointF(bytes, size.own->nanos / fastest);
        if (size.winners > 0)
            gains[lineOf(size.forced[0])].points << QPointF(bytes, 100 * *size.gain());
        else if (size.own)
            gains.last().points << QPointF(bytes, 0);
    }
    for (QList<Line>* lines : {&times, &gains})
        lines->removeIf([](const Line& line) { return line.points.empty(); });
    m_gains->setContents({tr("The winner, and the time it saves"), {}, tr("No run leaves the choice to NCCL."), gains},
                         theme);
    m_times->setContents({tr("Time relative to the fastest"), {}, {}, times}, theme);
    m_legend->setEntries(legend);
}

} // namespace ringfire::ui
