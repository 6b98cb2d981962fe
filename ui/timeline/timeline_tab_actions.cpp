// The menu and the keys of a TimelineTab. Where Perfetto has a key for something, it is the same.
#include "ui/common/strings.h"
#include "ui/timeline/note_editor.h"
#include "ui/timeline/step_strip.h"
#include "ui/timeline/timeline_path.h"
#include "ui/timeline/timeline_tab.h"

#include <QtWidgets>

namespace ringfire::ui {

void TimelineTab::addActionsTo(QMenu& menu)
{
    const auto add = [&](const QString& text, const QList<QKeySequence>& keys, const std::function<void()>& run) {
        QAction* action = menu.addAction(text, this, [this, run] {
            if (m_canvas->isVisible())
                run();
        });
        action->setShortcuts(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
        m_canvas->addAction(action);
        return action;
    };
    const auto addForTimes = [&](const QString& text, const QKeySequence& key,
                                 const std::function<void(TimeRange)>& run) {
        m_sliceActions << add(text, {key}, [this, run] {
            if (const auto times = chosenTimes())
                run(*times);
        });
    };
    const auto addForSlice = [&](const QString& text, const QKeySequence& key,
                                 const std::function<void(SliceId)>& run) {
        m_sliceActions << add(text, {key}, [this, run] {
            if (const auto slice = m_store->selected())
                run(*slice);
        });
    };
    const auto addForTrack = [&](const QString& text, const QKeySequence& key, void (*edit)(TrackLayout&, TrackKey)) {
        addForSlice(text, key, [this, edit](SliceId slice) {
            m_canvas->changeTracks(
                [&](TrackLayout& tracks) { edit(tracks, {slice.rank, m_store->timeline()->trackNumber(slice)}); });
        });
    };

    add(tr("&Next hit"), {Qt::Key_Return, Qt::Key_Enter}, [this] { stepThroughHits(1); });
    add(tr("&Previous hit"), {Qt::SHIFT | Qt::Key_Return}, [this] { stepThroughHits(-1); });
    menu.addSeparator();
    add(tr("Zoom &in"), {Qt::Key_Plus, Qt::Key_Equal}, [this] { m_canvas->zoomBy(1.6); });
    add(tr("Zoom &out"), {Qt::Key_Minus}, [this] { m_canvas->zoomBy(1 / 1.6); });
    add(tr("Zoom to &everything"), {Qt::Key_0}, [this] { m_canvas->setRange(0, 1); });
    addForTimes(tr("&Zoom to the selection"), Qt::Key_F, [this](TimeRange times) { m_canvas->zoomTo(times); });
    add(tr("Next &step"), {Qt::Key_Greater}, [this] { m_steps->showNext(1); });
    add(tr("Previous s&tep"), {Qt::Key_Less}, [this] { m_steps->showNext(-1); });
    add(tr("Next gap, where the GPU is i&dle"), {Qt::Key_I}, [this] { stepThroughStalls(StallKind::Gap, 1); });
    add(tr("Previous gap"), {Qt::SHIFT | Qt::Key_I}, [this] { stepThroughStalls(StallKind::Gap, -1); });
    add(tr("Next exposed collecti&ve"), {Qt::Key_E}, [this] { stepThroughStalls(StallKind::ExposedCollective, 1); });
    add(tr("Previous exposed collective"), {Qt::SHIFT | Qt::Key_E},
        [this] { stepThroughStalls(StallKind::ExposedCollective, -1); });
    add(tr("Show or hide the critical path"), {Qt::Key_K}, [this] { m_showsPath->click(); });
    add(tr("Forward along the critical path"), {Qt::Key_L}, [this] { followPath(1); });
    add(tr("Back along the critical path"), {Qt::SHIFT | Qt::Key_L}, [this] { followPath(-1); });
    menu.addSeparator();
    add(tr("Next slice"), {Qt::Key_Period, Qt::Key_Right}, [this] { moveSelection(SliceStep::Next); });
    add(tr("Previous slice"), {Qt::Key_Comma, Qt::Key_Left}, [this] { moveSelection(SliceStep::Previous); });
    add(tr("Enclosing slice"), {Qt::Key_Up}, [this] { moveSelection(SliceStep::Parent); });
    add(tr("First slice inside"), {Qt::Key_Down}, [this] { moveSelection(SliceStep::Child); });
    addForSlice(tr("Go to the &GPU work"), Qt::Key_BracketRight, [this](SliceId) { followFlow(true); });
    addForSlice(tr("Go to the &launch"), Qt::Key_BracketLeft, [this](SliceId) { followFlow(false); });
    addForSlice(tr("Show in the &flame graph"), Qt::Key_G, [this](SliceId) { m_store->showInFlame(); });
    addForSlice(tr("&Copy name"), QKeySequence::Copy, [this](SliceId slice) {
        QApplication::clipboard()->setText(qs(m_store->timeline()->frameOf(slice).name));
    });
    menu.addSeparator();
    addForTimes(tr("Select the slice's ti&mes"), Qt::Key_M, [this](TimeRange times) {
        m_store->selectTimes(m_store->selectedTimes() == times ? std::nullopt : std::optional(times));
    });
    addForTimes(tr("&Keep or remove a mark"), Qt::SHIFT | Qt::Key_M,
                [this](TimeRange times) { m_canvas->toggleMark(times); });
    m_sliceActions << add(tr("Add a note…"), {Qt::Key_N}, [this] { addNote(); });
    add(tr("Clear the selection, then the range, then the zoom"), {Qt::Key_Escape}, [this] { back(); });
    menu.addSeparator();
    addForTrack(tr("Collapse or e&xpand the track"), Qt::Key_C,
                [](TrackLayout& tracks, TrackKey key) { tracks.setOpen(key, !tracks.isOpen(key)); });
    addForTrack(tr("Pin or &unpin the track"), Qt::Key_P,
                [](TrackLayout& tracks, TrackKey key) { tracks.setPinned(key, !tracks.isPinned(key)); });
    add(tr("Comp&act"), {Qt::SHIFT | Qt::Key_C}, [this] { setCompact(!m_canvas->tracks().isCompact()); });
    menu.addActions({m_counters, m_align});
}

std::optional<TimeRange> TimelineTab::chosenTimes() const
{
    if (m_store->stall())
        return m_store->stall()->range;
    return m_store->selected() ? m_store->timeline()->rangeOf(*m_store->selected()) : m_store->selectedTimes();
}

void TimelineTab::stepThroughHits(int direction)
{
    const TimeRange view = m_canvas->timesInView();
    m_store->stepThroughHits(direction, direction > 0 ? view.start : view.end);
}

void TimelineTab::stepThroughStalls(StallKind kind, int direction)
{
    m_store->stepThroughStalls(kind, direction, m_canvas->rankAtHand(), m_canvas->timesInView());
}

void TimelineTab::followPath(int direction)
{
    m_canvas->setFocus();
    if (m_pathControls->isEnabled())
        m_path->follow(direction, m_canvas->timesInView());
}

void TimelineTab::setCompact(bool compact)
{
    m_canvas->changeTracks([compact](TrackLayout& tracks) { tracks.setCompact(compact); });
    m_canvas->setFocus();
}

void TimelineTab::addNote()
{
    m_notes->add(m_store->selectedTimes().value_or(chosenTimes().value_or(m_canvas->timesInView())));
}

void TimelineTab::moveSelection(SliceStep step)
{
    const auto& selected = m_store->selected();
    if (const auto next =
            selected ? neighbourOf(*m_store->timeline(), *selected, step) : m_canvas->firstSliceInView()) {
        m_store->select(next);
        m_canvas->reveal();
    }
}

void TimelineTab::followFlow(bool toWork)
{
    const std::optional<SliceLinks>& links = m_store->links();
    if (!links)
        return;
    if (!links->flows.empty())
        return m_store->show(toWork ? links->flows[0].work : links->flows[0].launch);
    // Gloo's work has no launch, but it has a call.
    if (!links->call)
        return;
    const Collective& call = callOf(m_store->timeline()->capture(), *links->call);
    if (const auto place = toWork ? call.work : call.call)
        m_store->show({links->slice.rank, *place});
}

void TimelineTab::back()
{
    if (m_store->selected())
        m_store->select({});
    else if (m_store->selectedTimes())
        m_store->selectTimes({});
    else
        m_canvas->setRange(0, 1);
}

} // namespace ringfire::ui
