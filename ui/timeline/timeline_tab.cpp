#include "ui/timeline/timeline_tab.h"

#include "core/analysis/collectives/clocks.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/flame_parts/legend.h"
#include "ui/timeline/minimap.h"
#include "ui/timeline/note_editor.h"
#include "ui/timeline/step_strip.h"
#include "ui/timeline/timeline_path.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr const char* kRecordingATrace =
    "with torch.profiler.profile(record_shapes=True, with_stack=True) as profile:\n"
    "    train_step()\n"
    "profile.export_chrome_trace(f\"rank{rank}.json.gz\")";

} // namespace

TimelineTab::TimelineTab(Session& session, AnalysisStore& jobs)
    : m_session(session)
    , m_store(new TimelineStore(session, jobs, this))
    , m_path(new TimelinePath(session, jobs, *m_store, this))
    , m_canvas(new TimelineCanvas(session, *m_store, *m_path))
    , m_notes(new NoteEditor(session, *m_canvas))
    , m_steps(new StepStrip(*m_canvas))
    , m_density(new Segmented("Density", tr("Lines for each rank"), {tr("Tracks"), tr("Compact")}))
    , m_clocks(styledLabel("Clocks", TextStyle::Small, Ink::Warning))
    , m_nothing(new Placeholder("NoTimeline"))
    , m_pages(new QStackedWidget)
    , m_page(new QWidget)
    , m_exportAction(exportAction(*this, tr("Export the timeline…"), "timeline.png",
                                  [this](const QString& path) { exportTo(path); }))
{
    layOutColumn(m_page, {}, 0, {buildBar(), {buildPicture(), 1}});
    m_pages->addWidget(m_nothing);
    m_pages->addWidget(m_page);
    layOutColumn(this, {}, 0, {m_pages});

    for (const auto signal : {&Session::requestChanged, &Session::sceneChanged, &Session::lookChanged})
        connect(&session, signal, this, &TimelineTab::followRequest);
    connect(&session, &Session::failuresChanged, this, &TimelineTab::explainAbsence);
    connect(m_store, &TimelineStore::timelineChanged, this, &TimelineTab::showTimeline);
    connect(m_store, &TimelineStore::searchChanged, this, &View::hitsChanged);
    connect(m_store, &TimelineStore::selectionChanged, this, &View::hitsChanged);
    connect(m_store, &TimelineStore::noticed, this, &View::noticed);
    connect(m_path, &TimelinePath::noticed, this, &View::noticed);
    connect(m_path, &TimelinePath::changed, this, &TimelineTab::showPathState);
    connect(&session, &Session::viewChanged, this, &TimelineTab::showPathState);
    connect(m_canvas, &TimelineCanvas::tracksChanged, this, &TimelineTab::showChoices);
    connect(m_canvas, &TimelineCanvas::menuRequested, this, &TimelineTab::showSliceMenu);
    showTimeline();
}

QWidget* TimelineTab::buildBar()
{
    auto* bar = new ViewBar;
    m_density->describe(0, tr("Every stream and thread"));
    connect(m_density, &Segmented::chosen, this, [this](int index) { setCompact(index == 1); });
    bar->add(m_density);
    m_gaps = buildStepper("Gap", tr("GPU idle"), "I", StallKind::Gap);
    m_exposed = buildStepper("Exposed", tr("Exposed"), "E", StallKind::ExposedCollective);
    bar->add(buildPathControls());
    bar->add(m_gaps);
    bar->add(m_exposed);

    QToolButton* notes = menuButton("Notes", tr("Notes"));
    connect(notes->menu(), &QMenu::aboutToShow, this, [this, menu = notes->menu()] {
        menu->clear();
        menu->addAction(tr("Add a note…\tN"), this, &TimelineTab::addNote);
        menu->addSeparator();
        m_notes->listIn(*menu);
    });
    bar->add(notes);

    const auto addSwitch = [&](const char* name, const QString& text) {
        QAction* action = bar->options().addAction(text);
        action->setObjectName(name);
        action->setCheckable(true);
        return action;
    };
    m_counters = addSwitch("Counters", tr("Show memory and queue depth"));
    connect(m_counters, &QAction::triggered, this,
            [this](bool on) { m_session.amend([on](ViewState& view) { view.timeline.showsCounters = on; }); });
    m_align = addSwitch("AlignClocks", tr("Align the ranks' clocks"));
    connect(m_align, &QAction::triggered, m_store, &TimelineStore::alignClocks);
    return bar;
}

QWidget* TimelineTab::buildStepper(const char* name, const QString& title, const QString& key, StallKind kind)
{
    auto* stepper = new QWidget;
    auto* layout = layOutRow(stepper, {}, 0);
    layout->addSpacing(kGap);
    layout->addWidget(new QLabel(title));
    layout->addSpacing(kTight);
    const QString what = kind == StallKind::Gap ? tr("gap in the GPU's work") : tr("exposed collective");
    for (const int direction : {-1, 1}) {
        QToolButton* button = direction < 0
            ? iconButton(("Previous" + QByteArray(name)).constData(), "back",
                         tr("Previous %1 (Shift+%2)").arg(what, key))
            : iconButton(("Next" + QByteArray(name)).constData(), "forward", tr("Next %1 (%2)").arg(what, key));
        connect(button, &QToolButton::clicked, this, [this, kind, direction] {
            m_canvas->setFocus();
            stepThroughStalls(kind, direction);
        });
        layout->addWidget(button);
    }
    return stepper;
}

QWidget* TimelineTab::buildPathControls()
{
    m_pathControls = new QWidget;
    m_showsPath = textButton("ShowPath", tr("Path"));
    m_showsPath->setCheckable(true);
    m_showsPath->setToolTip(
        tr("Highlight the critical path, which is what each step waits for (K). A dashed line is an inferred wait."));
    connect(m_showsPath, &QToolButton::clicked, m_path, &TimelinePath::setShown);
    auto* layout = layOutRow(m_pathControls, {}, 0, {m_showsPath});
    layout->addSpacing(kTight);
    for (const int direction : {-1, 1}) {
        QToolButton* button = direction < 0
            ? iconButton("PreviousLeg", "back", tr("Back along the critical path (Shift+L)"))
            : iconButton("NextLeg", "forward", tr("Forward along the critical path (L)"));
        connect(button, &QToolButton::clicked, this, [this, direction] { followPath(direction); });
        layout->addWidget(button);
    }
    return m_pathControls;
}

void TimelineTab::showPathState()
{
    const bool isShown = m_session.view().timeline.showsCriticalPath;
    m_showsPath->setChecked(isShown);
    QString remark;
    if (const std::shared_ptr<const PathRoute>& route = m_path->route()) {
        remark = route->quality.isReliable()
            ? tr("The critical path is highlighted. A dashed line is an inferred wait. ")
                + qs(route->quality.describeError())
            : tr("This path is not reliable. ") + qs(printable(join(route->quality.doubts, " ")));
    } else if (isShown && m_pathControls->isEnabled()) {
        remark = tr("Finding the critical path…");
    }
    showText(*m_pathRemark, remark);
}

QWidget* TimelineTab::buildPicture()
{
    m_picture = new QWidget;
    m_clocks->setContentsMargins(kMargin, 0, kMargin, kTight);
    auto* whole = layOutRow(nullptr, {}, 0, {m_steps, {new Minimap(m_session, *m_store, *m_canvas), 1}});
    auto* legend =
        layOutColumn(nullptr, {kGap, kTight, kGap, kTight}, 0, {new Legend(m_session, Legend::Lists::AllDomains)});
    auto* layout = layOutColumn(m_picture, {}, 0);
    m_pathRemark = styledLabel("PathRemark", TextStyle::Small, Ink::Dim);
    m_pathRemark->setContentsMargins(kMargin, 0, kMargin, kTight);
    m_pathRemark->hide();
    layout->addWidget(m_clocks);
    layout->addWidget(m_pathRemark);
    layout->addLayout(whole);
    layout->addSpacing(kTight);
    layout->addWidget(separator(Qt::Horizontal));
    layout->addWidget(m_canvas, 1);
    layout->addWidget(separator(Qt::Horizontal));
    layout->addLayout(legend);
    return m_picture;
}

QList<View::Gesture> TimelineTab::gestures() const
{
    return {{tr("W, S, Ctrl+wheel"), tr("Zoom at the pointer")},
            {tr("A, D, Shift+drag"), tr("Pan")},
            {tr("Drag"), tr("Narrow every view to those times")},
            {tr("Double-click"), tr("Zoom to a slice, or edit a note")},
            {tr("Click a name"), tr("Collapse or expand a rank or a track")},
            {tr("Drag on the minimap"), tr("Move, resize or redraw the times in view")}};
}

void TimelineTab::showEvent(QShowEvent*)
{
    followRequest();
}

void TimelineTab::followRequest()
{
    if (isVisible())
        m_store->want();
}

void TimelineTab::explainAbsence()
{
    if (m_store->timeline() && m_store->timeline()->length() > 0)
        m_nothing->explain(tr("This rank has no timed events"), tr("Choose another rank, or all of them."));
    else if (m_store->timeline())
        m_nothing->explain(tr("This capture has no timed events"),
                           tr("For a timeline, open a trace from torch.profiler, an export of Nsight Systems or a "
                              "speedscope profile."),
                           kRecordingATrace);
    else if (m_session.failedTasks(Tab::Timeline).empty())
        m_nothing->explain(tr("Indexing the events…"));
    else
        m_nothing->explain(tr("The timeline could not be built"));
}

void TimelineTab::showTimeline()
{
    QStringList remarks;
    if (const auto& timeline = m_store->timeline()) {
        const auto anyRank = [&](auto has) {
            return std::ranges::any_of(timeline->capture().ranks,
                                       [&](const Rank& rank) { return rank.format.holdsAllWork && has(rank); });
        };
        m_pathControls->setEnabled(anyRank(hasTimedWork));
        m_gaps->setEnabled(anyRank([](const Rank& rank) { return !rank.streams.empty(); }));
        m_exposed->setEnabled(anyRank([](const Rank& rank) { return !rank.collectives.calls.empty(); }));
        remarks << qs(describeClockErrors(timeline->capture(), timeline->job()->matching.clocks));
        if (!remarks[0].isEmpty())
            remarks << (timeline->alignsClocks() ? tr("The tracks are aligned.") : tr("The tracks are as recorded."));
        if (!timeline->undatedRanks().empty())
            remarks << tr("The times of %1 are not wall-clock times, so they are drawn from the start of the axis.")
                           .arg(qs(describeRanks(timeline->capture(), timeline->undatedRanks())));
    }
    m_align->setEnabled(!remarks.value(0).isEmpty());
    m_clocks->setText(remarks.join(' ').trimmed());
    m_clocks->setVisible(!m_clocks->text().isEmpty());
    showChoices();
}

void TimelineTab::showChoices()
{
    const TrackLayout& tracks = m_canvas->tracks();
    const bool hasSlices = !tracks.ranks().empty();
    const bool hadFocus = isAncestorOf(QApplication::focusWidget());
    const bool turns = hasSlices != (m_pages->currentWidget() == m_page);
    explainAbsence();
    m_pages->setCurrentWidget(hasSlices ? m_page : m_nothing);
    setFocusProxy(hasSlices ? static_cast<QWidget*>(m_canvas) : m_nothing);
    if (hadFocus && turns)
        setFocus();
    m_exportAction->setEnabled(hasSlices);
    m_density->setCurrent(tracks.isCompact() ? 1 : 0);
    m_density->describe(1,
                        tracks.onlyRank()
                            ? tr("Only one rank is shown")
                            : tr("One line for each rank, with overlapped collectives along its lower edge"),
                        !tracks.onlyRank());
    m_counters->setChecked(tracks.choices().showsCounters);
    m_align->setChecked(tracks.choices().alignsClocks);
}

QString TimelineTab::hits() const
{
    const auto& search = m_store->search();
    if (!search)
        return {};
    if (search->count() == 0)
        return tr("No match");
    const QString count = qs(formatCount(search->count(), "slice"));
    const auto number = static_cast<std::int64_t>(m_store->hitNumber());
    return number > 0 ? tr("%1 of %2").arg(qs(formatCount(number)), count) : count;
}

void TimelineTab::showSliceMenu(const QPoint& position)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(m_sliceActions);
    emit sliceMenuOpening(menu, m_store->timeline()->nodeOf(*m_store->selected()));
    menu->popup(position);
}

} // namespace ringfire::ui
