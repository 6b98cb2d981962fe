#include "ui/overview/path_summary.h"

#include "core/analysis/flame/evidence.h"
#include "core/report/overview_words.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/bar_parts.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {

PathSummary::PathSummary(Session& session, AnalysisStore& store)
    : m_session(session)
    , m_store(store)
    , m_heading(new Heading({}))
    , m_bar(new PartsBar("PathBar", tr("What a step waits for")))
    , m_doubts(styledLabel("PathDoubts", TextStyle::Small, Ink::Warning))
{
    QToolButton* timeline = linkButton("PathInTimeline", tr("Timeline"));
    timeline->setToolTip(tr("Highlight the critical path on the timeline"));
    QToolButton* whatIf = linkButton("OpenWhatIf", tr("What if…"));
    whatIf->setToolTip(tr("Predict what a change would gain"));
    auto* head = new QHBoxLayout;
    head->addWidget(m_heading, 1);
    head->addWidget(timeline);
    head->addWidget(whatIf);
    layOutColumn(this, {0, kGap, 0, 0}, kTight, {head, m_bar, m_doubts});
    hide();

    connect(timeline, &QToolButton::clicked, this, [this] {
        m_session.change([](ViewState& view) {
            view.tab = Tab::Timeline;
            view.timeline.showsCriticalPath = true;
        });
    });
    connect(whatIf, &QToolButton::clicked, this, [this] { m_session.tryChanges({}); });
    connect(m_bar, &PartsBar::chosen, this, [this] {
        const SceneRequest& request = m_session.request();
        m_session.showEvidence(
            flameEvidence(*request.capture, Metric::CriticalTime, Filter{.step = request.filter.step}));
    });
    session.watch(m_task, {Tab::Overview});
}

void PathSummary::refresh()
{
    const SceneRequest& request = m_session.request();
    const bool hasPath =
        request.capture && !request.filter.times && hasCriticalPath(*request.capture) && !m_store.lacksEvents();
    const std::shared_ptr<const JobPath> path = hasPath ? m_store.path() : nullptr;
    setVisible(hasPath && m_store.pathFailure().isEmpty());
    if (path && path == m_shown.first.lock() && request.filter.step == m_shown.second)
        return;
    m_shown = {path, request.filter.step};
    m_task.cancel();
    m_heading->setTitle(tr("What a step waits for"));
    m_bar->showPending(tr("Finding the critical path…"));
    m_doubts->hide();
    if (!path)
        return;
    const StepIndices steps = path->stepsNumbered(request.filter.step);
    if (steps.empty())
        return m_bar->showPending(tr("Not all ranks recorded this step completely."));
    m_task.start([this, path, steps](Progress&) {
        return [this, bound = path->boundOf(path->unchanged(), steps), quality = path->qualityOf(steps),
                count = steps.size()] { showPath(bound, quality, count); };
    });
}

void PathSummary::showPath(const PathBound& bound, const ReplayQuality& quality, std::size_t steps)
{
    const std::shared_ptr<const JobPath> path = m_shown.first.lock();
    if (!path)
        return;
    const Caption caption = pathCaption(*path, quality, steps);
    m_heading->setTitle(qs(caption.title), qs(caption.note));
    // What the replay leaves out of a step stays empty.
    m_bar->setParts(barPartsOf(bound), quality.isReliable() ? 0 : quality.measured);
    showText(*m_doubts, qs(printable(doubtsOnPath(quality))));
}

} // namespace ringfire::ui
