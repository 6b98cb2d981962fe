#include "ui/session/session.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/flame/view_request.h"
#include "core/analysis/path/prediction.h"
#include "core/rules/rule_file.h"

#include <fmt/core.h>

namespace ringfire::ui {
namespace {

/// Keeps what does not belong to one capture.
ViewState withoutCapture(const ViewState& view)
{
    return {.tab = view.tab,
            .search = view.search,
            .flame = view.flame,
            .stacks = view.stacks,
            .foldsChains = view.foldsChains,
            .base = view.base,
            .candidate = view.candidate,
            .diff = view.diff,
            .query = view.query};
}

} // namespace

Session::Session(QObject* parent)
    : QObject(parent)
{
    m_rules = openRules(std::string(kDefaultRules)).set;
    m_request.rules = m_rules;
    for (const BackgroundTask* task : {&m_task, &m_lookup})
        connect(task, &BackgroundTask::runningChanged, this, &Session::busyChanged);
    watch(m_task, {Tab::Overview, Tab::Flame, Tab::Timeline, Tab::Memory});
    watch(m_lookup, {Tab::Overview, Tab::Collectives, Tab::Operators, Tab::Steps, Tab::Query});
}

void Session::navigate(const ViewState& next)
{
    m_waiting.reset();
    if (next == m_view)
        return;
    remember();
    apply(next);
}

ViewState Session::edited(const Edit& edit) const
{
    ViewState next = m_view;
    edit(next);
    if (m_request.capture)
        dropStaleChoices(*m_request.capture, m_view, next);
    return next;
}

void Session::change(const Edit& edit)
{
    navigate(edited(edit));
}

void Session::amend(const Edit& edit)
{
    if (m_waiting)
        edit(*m_waiting);
    else if (ViewState next = edited(edit); next != m_view)
        apply(std::move(next));
}

void Session::showTab(Tab tab)
{
    change([tab](ViewState& view) { view.tab = tab; });
}

void Session::show(const std::shared_ptr<const Capture>& capture, std::optional<std::size_t> rank,
                   std::optional<Tab> tab)
{
    const Edit choose = [&](ViewState& view) {
        view.rank = rankNumber(*capture, rank);
        view.tab = tab.value_or(view.tab);
    };
    if (capture == m_request.capture)
        return change(choose);
    ViewState next = withoutCapture(m_view);
    next.capture = keyOf(capture);
    next.metric = infoOf(metricsOf(*capture).front()).name;
    choose(next);
    navigate(next);
}

void Session::showEvidence(const ViewState& evidence)
{
    ViewState next = turnedTo(m_view, evidence);
    if (next != m_view)
        remember();
    m_zoomsToSelection = evidence.selection.has_value();
    apply(std::move(next));
}

void Session::lookUpEvidence(const std::function<std::optional<ViewState>()>& lookup)
{
    m_lookup.start([this, lookup](Progress&) {
        return [this, evidence = lookup()] {
            if (evidence)
                showEvidence(*evidence);
        };
    });
}

void Session::zoomTo(BoxId box)
{
    if (!m_scene || m_scene->request.capture != m_request.capture)
        return;
    if (box != m_zoomed)
        remember();
    m_zoomed = box;
    m_view.zoom = pathOf(box);
    emit zoomChanged();
}

void Session::tryChanges(const std::vector<WhatIf>& changes)
{
    change([&](ViewState& view) { putChangesFirst(view.whatIfs, changes); });
    emit whatIfWanted();
}

void Session::setSearch(const std::string& text)
{
    amend([&](ViewState& view) { view.search = text; });
}

void Session::setRules(std::shared_ptr<const RuleSet> rules)
{
    ViewState view = m_waiting.value_or(m_view);
    if (view.domain && std::ranges::count(rules->domainNames(), *view.domain) == 0)
        view.domain.reset();
    m_rules = std::move(rules);
    apply(std::move(view));
}

void Session::select(std::optional<BoxId> box, std::optional<ShownNodeId> stack)
{
    if (!m_scene)
        return;
    m_selected = box;
    m_selectedStack = stack;
    // While another capture is on its way, a stack of this one would mean nothing in it.
    if (m_scene->request.capture == m_request.capture)
        m_view.selection = box ? std::optional(pathOf(*box)) : std::nullopt;
    announceSelection();
}

std::string Session::keyOf(const std::shared_ptr<const Capture>& capture)
{
    for (const auto& [key, known] : m_captures) {
        if (known == capture)
            return key;
    }
    const std::string& file = capture->ranks.front().file;
    const std::string stem = file.empty() ? capture->name : file;
    std::string key = stem;
    for (int copy = 2; key.empty() || m_captures.contains(key); ++copy)
        key = fmt::format("{} ({})", stem, copy);
    m_captures[key] = capture;
    return key;
}

std::shared_ptr<const Capture> Session::captureOf(const std::string& key) const
{
    const auto found = m_captures.find(key);
    return found == m_captures.end() ? nullptr : found->second;
}

void Session::forget(const std::shared_ptr<const Capture>& capture)
{
    const std::string key = keyOf(capture);
    m_captures.erase(key);
    m_notes.erase(key);
    for (auto* steps : {&m_past, &m_future})
        std::erase_if(*steps, [&](const ViewState& step) { return step.capture == key; });
    ViewState view = m_view.capture == key ? withoutCapture(m_view) : m_view;
    const auto isClosed = [&](const std::optional<WrittenSide>& side) { return side && side->capture == key; };
    if (isClosed(view.base) || isClosed(view.candidate))
        view.base = view.candidate = std::nullopt;
    apply(std::move(view));
}

std::vector<Note> Session::notesOf(const std::string& key) const
{
    const auto found = m_notes.find(key);
    return found == m_notes.end() ? std::vector<Note>() : found->second;
}

void Session::setNotesOf(const std::string& key, std::vector<Note> notes)
{
    m_notes[key] = std::move(notes);
    emit notesChanged();
}

void Session::changeLook(const std::function<void(Look&)>& edit)
{
    const Look before = m_look;
    edit(m_look);
    if (m_look != before)
        emit lookChanged();
}

void Session::watch(BackgroundTask& task, std::vector<Tab> tabs)
{
    m_watched.push_back({&task, std::move(tabs)});
    connect(&task, &BackgroundTask::runningChanged, this, &Session::failuresChanged);
    connect(&task, &BackgroundTask::failed, this, &Session::failed);
}

std::vector<BackgroundTask*> Session::failedTasks(Tab tab) const
{
    std::vector<BackgroundTask*> tasks;
    for (const Watched& watched : m_watched) {
        if (watched.task && !watched.task->failure().isEmpty() && std::ranges::count(watched.tabs, tab) > 0)
            tasks.push_back(watched.task);
    }
    return tasks;
}

void Session::remember()
{
    if (m_request.capture)
        m_past.push_back(m_view);
    m_future.clear();
    m_zoomsToSelection = false;
}

void Session::travel(std::vector<ViewState>& from, std::vector<ViewState>& to)
{
    if (from.empty())
        return;
    if (m_request.capture)
        to.push_back(m_view);
    ViewState step = std::move(from.back());
    from.pop_back();
    m_zoomsToSelection = false;
    // The rules have a history of their own.
    apply(std::move(step));
}

void Session::resume()
{
    apply(m_waiting.value_or(m_view));
}

void Session::stopWaiting()
{
    m_waiting.reset();
    emit viewChanged();
}

void Session::replace(const std::shared_ptr<const Capture>& old, const std::shared_ptr<const Capture>& copy)
{
    m_captures[keyOf(old)] = copy;
}

void Session::apply(ViewState view)
{
    m_lookup.cancel();
    SceneRequest request = requestOf(view, captureOf(view.capture), m_rules);
    if (m_gate && !m_gate(view, request)) {
        m_waiting = std::move(view);
        return;
    }
    m_waiting.reset();
    m_selectionMoved = m_selectionMoved || m_zoomsToSelection || view.selection != m_view.selection;
    const bool turnsCapture = view.capture != m_view.capture;
    m_view = std::move(view);
    const bool needsScene = request != m_request;
    m_request = std::move(request);
    emit viewChanged();
    if (turnsCapture)
        emit notesChanged();
    if (needsScene)
        return rebuild();
    if (!m_scene || m_scene->request != m_request)
        return;
    const BoxId zoomedBefore = m_zoomed;
    findBoxes();
    if (m_zoomed != zoomedBefore)
        emit zoomChanged();
    if (m_selectionMoved)
        announceSelection();
}

void Session::rebuild()
{
    emit requestChanged();
    if (!m_request.capture) {
        m_task.cancel();
        return publish(nullptr);
    }
    m_task.start([this, request = m_request, earlier = m_scene](Progress& progress) {
        const auto scene = std::make_shared<const Scene>(buildScene(request, progress, earlier.get()));
        return [this, scene] { publish(scene); };
    });
}

void Session::publish(std::shared_ptr<const Scene> scene)
{
    if (!scene || !m_scene || scene->flame != m_scene->flame)
        m_selectedStack.reset();
    m_scene = std::move(scene);
    findBoxes();
    emit sceneChanged();
    if (m_selectionMoved && m_scene)
        announceSelection();
}

void Session::findBoxes()
{
    m_zoomed = kRootBox;
    m_selected.reset();
    if (m_selectionMoved)
        m_selectedStack.reset();
    if (!m_scene)
        return;
    if (m_view.selection) {
        const BoxId box = boxAt(*m_scene, *m_view.selection);
        if (m_zoomsToSelection) {
            m_view.selection = pathOf(box);
            m_view.zoom = pathOf(m_scene->flame->surroundingsOf(box));
        }
        if (m_scene->flame->depth(box) == m_view.selection->size())
            m_selected = box;
    }
    m_zoomsToSelection = false;
    m_zoomed = boxAt(*m_scene, m_view.zoom);
}

void Session::announceSelection()
{
    m_selectionMoved = false;
    emit selectionChanged();
    if (m_selected)
        emit boxPicked();
}

WrittenStack Session::pathOf(BoxId box) const
{
    return writeFrames(m_scene->flame->tree().stack(box), m_scene->capture().frames);
}

} // namespace ringfire::ui
