#include "ui/panels/call_figures.h"

#include "core/analysis/operators/tensor_text.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/panels/histogram_plot.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/text_block.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr std::size_t kDurationBins = 32;

FigureRow::Figure meanFigure(const Calls& calls, bool onGpu)
{
    return {onGpu ? CallFigures::tr("Mean on GPU") : CallFigures::tr("Mean on CPU"),
            qs(formatWeight(*calls.mean(), Unit::Time)),
            onGpu ? CallFigures::tr("How long it runs on its stream")
                  : CallFigures::tr("How long a call lasts on its thread, with all that it calls")};
}

QString countText(const Calls& calls)
{
    return qs(formatCount(calls.count));
}

QList<FigureRow::Figure> weightFigures(const Scene& scene, BoxId box)
{
    const Weight total = scene.flame->total(box);
    const Weight self = scene.flame->self(box);
    QList<FigureRow::Figure> figures{{qs(infoOf(scene.request.metric).title), qs(scene.withShare(total)),
                                      CallFigures::tr("The total, and its share of %1").arg(qs(scene.describe()))}};
    if (scene.flame->options().direction == Direction::TopDown && self != total && self != 0)
        figures.append({CallFigures::tr("Self"), qs(formatWeight(self, scene.unit())),
                        CallFigures::tr("Without the boxes below it")});
    return figures;
}

} // namespace

CallFigures::CallFigures()
    : m_figures(new FigureRow("SelectionFigures", TextStyle::Strong))
    , m_histogram(new HistogramPlot)
    , m_inputsHeading(new Heading({}))
    , m_inputs(new TextBlock("Shapes", tr("Shapes and types")))
{
    auto* layout = layOutColumn(this, {}, kTight);
    m_histogram->setContentsMargins(0, kTight, 0, kTight);
    for (QWidget* part : std::initializer_list<QWidget*>{m_figures, m_histogram, m_inputsHeading, m_inputs})
        layout->addWidget(part);
    connect(&m_task, &BackgroundTask::failed, this, [this](const QString& message) {
        m_histogram->hide();
        m_inputs->setRich(htmlDim(tr("Its calls could not be read. %1").arg(message.toHtmlEscaped())));
    });
    clear();
}

void CallFigures::clear()
{
    m_task.cancel();
    m_shown = {};
    m_figures->setFigures({});
    m_histogram->setHistogram({});
    m_histogram->hide();
    showInputs({}, false);
}

bool CallFigures::turnTo(const Scene& scene, std::optional<BoxId> box, std::optional<SliceId> slice)
{
    if (m_shown.flame.lock() == scene.flame && m_shown.box == box && m_shown.slice == slice)
        return false;
    clear();
    m_shown = {scene.flame, box, slice};
    return true;
}

void CallFigures::showBox(const std::shared_ptr<const Scene>& scene, BoxId box)
{
    if (!turnTo(*scene, box, {}))
        return;
    const bool onGpu = isGpuWork(scene->frameOf(box).kind);
    const Calls calls = callsOf(*scene, box);
    QList<FigureRow::Figure> figures = weightFigures(*scene, box);
    if (calls.count > 0)
        figures << FigureRow::Figure{tr("Calls"), countText(calls)} << meanFigure(calls, onGpu);
    m_figures->setFigures(figures);
    // Its room is kept from the start, so that nothing jumps when the durations arrive.
    m_histogram->setVisible(calls.count > 1);
    if (calls.count == 0)
        return;
    m_task.start([this, scene, box, onGpu](Progress& progress) {
        CallDetails details = callDetailsOf(*scene, box, progress);
        return [this, onGpu, histogram = histogramOf(details.durations, kDurationBins),
                inputs = std::move(details.inputs)] {
            m_histogram->setVisible(!histogram.counts.empty());
            m_histogram->setHistogram(histogram);
            showInputs(inputs, onGpu);
        };
    });
}

void CallFigures::showSlice(const std::shared_ptr<const Scene>& scene, SliceId slice)
{
    if (!turnTo(*scene, {}, slice))
        return;
    m_task.start([this, scene, slice](Progress& progress) {
        const Capture& capture = *scene->request.capture;
        const Rank& rank = capture.ranks[slice.rank];
        const Track& track = rank.trackOf(slice.place);
        const Nanos duration = track.ends[slice.place.row] - track.starts[slice.place.row];
        const CallDetails details =
            callDetailsOf(capture, scene->request.filter, track.nodes[slice.place.row], progress);
        const std::optional<CallInputs> inputs = inputsOf(capture, rank, slice.place);
        return [this, onGpu = slice.place.onGpu, duration, inputs, calls = details.calls,
                histogram = histogramOf(details.durations, kDurationBins)] {
            if (calls.count > 1)
                m_figures->setFigures(
                    {{tr("Calls with this stack"), countText(calls), tr("In the selected ranks and steps")},
                     {tr("Total"), qs(formatTime(calls.time))},
                     meanFigure(calls, onGpu)});
            m_histogram->setVisible(!histogram.counts.empty());
            const bool isInRange =
                !histogram.counts.empty() && duration >= histogram.edges.front() && duration <= histogram.edges.back();
            m_histogram->setHistogram(histogram, isInRange ? std::optional(duration) : std::nullopt);
            showInputs(inputs ? std::vector{*inputs} : std::vector<CallInputs>(), onGpu);
        };
    });
}

void CallFigures::showInputs(const std::vector<CallInputs>& inputs, bool areOperators)
{
    constexpr std::size_t kMostRows = 4;
    QString rows;
    bool hasTensors = false;
    for (const CallInputs& seen : std::span(inputs).first(std::min(inputs.size(), kMostRows))) {
        const std::string tensors = describeTensors(seen.shapes, seen.types);
        hasTensors |= !tensors.empty();
        rows += "<tr><td>" + (tensors.empty() ? htmlDim(tr("no tensors")) : html(tensors, 140)) + "</td>";
        if (inputs.size() > 1)
            rows += "<td align=right style='white-space:nowrap'>"
                + htmlDim(qs(formatCount(static_cast<std::size_t>(seen.calls.count), "call")))
                + "</td><td align=right style='white-space:nowrap'>&nbsp;" + qs(formatTime(seen.calls.time)) + "</td>";
        rows += "</tr>";
    }
    if (inputs.size() > kMostRows)
        rows += "<tr><td colspan=3>" + htmlDim(tr("and %1 more, which took less time").arg(inputs.size() - kMostRows))
            + "</td></tr>";
    m_inputsHeading->setTitle(tr("Shapes"),
                              areOperators            ? tr("of the operator that launched it")
                                  : inputs.size() > 1 ? tr("by time on the CPU")
                                                      : QString());
    m_inputsHeading->setVisible(hasTensors);
    m_inputs->setRich(hasTensors ? htmlTable(rows) : QString());
}

QString CallFigures::plainText() const
{
    QString text;
    for (const FigureRow::Figure& figure : m_figures->figures())
        text += figure.caption + ": " + figure.value + '\n';
    return (text + m_inputs->plainText()).trimmed();
}

} // namespace ringfire::ui
