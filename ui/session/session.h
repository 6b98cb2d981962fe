#pragma once

#include "core/analysis/flame/scene.h"
#include "core/table/note.h"
#include "core/table/view_state.h"
#include "ui/common/background_task.h"

#include <QObject>
#include <QPointer>

namespace ringfire::ui {

enum class ColorMode : std::uint8_t { ByDomain, ByRule };

/// How a scene is coloured.
struct Look {
    Theme theme = Theme::Light;
    ColorMode mode = ColorMode::ByDomain;
    /// The id of the rule whose frames are lit up; empty for none.
    std::string litRule;
    bool operator==(const Look&) const = default;
};

/// What every view shares: the ViewState and its history, and the scene that is built from it.
///
/// The state and its request change at once. The scene follows from another thread, and until then views keep the
/// old one.
class Session : public QObject {
    Q_OBJECT
public:
    using Edit = std::function<void(ViewState&)>;

    explicit Session(QObject* parent = nullptr);

    [[nodiscard]] const ViewState& view() const { return m_view; }
    /// What the view means in its capture.
    [[nodiscard]] const SceneRequest& request() const { return m_request; }
    /// Null while no capture is shown.
    [[nodiscard]] const std::shared_ptr<const Scene>& scene() const { return m_scene; }
    [[nodiscard]] bool isBusy() const { return m_task.isRunning() || m_lookup.isRunning(); }

    // Each of these is one step that Back undoes.
    void navigate(const ViewState& next);
    /// To the view with an edit, less the choices that the edit leaves without meaning.
    void change(const Edit& edit);
    void showTab(Tab tab);
    /// A capture other than the one at hand starts without filters.
    void show(const std::shared_ptr<const Capture>& capture, std::optional<std::size_t> rank = {},
              std::optional<Tab> tab = {});
    /// Of a finding or a row of a table. A selected box is zoomed to until it can be read.
    void showEvidence(const ViewState& evidence);
    /// The same once `lookup` has run in the background, unless the view has changed by then.
    void lookUpEvidence(const std::function<std::optional<ViewState>()>& lookup);
    void zoomTo(BoxId box);
    /// Adds to the changes whose gain is predicted, and asks for their page.
    void tryChanges(const std::vector<WhatIf>& changes);

    // These are no steps.
    void amend(const Edit& edit);
    /// Notes what a tab has already done to itself, such as panning, so that Back can return to it. Sends no signal.
    void record(const Edit& edit) { edit(m_view); }
    void setSearch(const std::string& text);
    void setRules(std::shared_ptr<const RuleSet> rules);
    /// `stack` is the one of the box's stacks that is meant, if there is one.
    void select(std::optional<BoxId> box, std::optional<ShownNodeId> stack = {});

    /// Whether a view can be shown yet. One that cannot waits, while the old one stays, until resume() or
    /// stopWaiting().
    using Gate = std::function<bool(const ViewState&, const SceneRequest&)>;
    void setGate(Gate gate) { m_gate = std::move(gate); }
    /// Turns to the view that waits or, without one, finds the capture of the current view again.
    void resume();
    void stopWaiting();
    /// Gives the key of a capture to its copy. It shows after resume().
    void replace(const std::shared_ptr<const Capture>& old, const std::shared_ptr<const Capture>& copy);
    /// Asks for the events that are still in a pack, of one rank or of all.
    void wantEvents(std::optional<std::size_t> rank = {}) { emit eventsWanted(rank); }

    [[nodiscard]] std::optional<BoxId> selected() const { return m_selected; }
    [[nodiscard]] std::optional<ShownNodeId> selectedStack() const { return m_selectedStack; }
    [[nodiscard]] BoxId zoomed() const { return m_zoomed; }

    [[nodiscard]] bool canGoBack() const { return !m_past.empty(); }
    [[nodiscard]] bool canGoForward() const { return !m_future.empty(); }
    void goBack() { travel(m_past, m_future); }
    void goForward() { travel(m_future, m_past); }

    /// What a ViewState calls a capture: its first file, and a number if that is open twice.
    std::string keyOf(const std::shared_ptr<const Capture>& capture);
    /// Null if there is none.
    [[nodiscard]] std::shared_ptr<const Capture> captureOf(const std::string& key) const;
    /// Lets go of a capture that is being closed.
    void forget(const std::shared_ptr<const Capture>& capture);

    /// Of the capture at hand. They are no part of the history, so Back takes none away.
    [[nodiscard]] std::vector<Note> notes() const { return notesOf(m_view.capture); }
    void setNotes(std::vector<Note> notes) { setNotesOf(m_view.capture, std::move(notes)); }
    [[nodiscard]] std::vector<Note> notesOf(const std::string& key) const;
    void setNotesOf(const std::string& key, std::vector<Note> notes);

    [[nodiscard]] const Look& look() const { return m_look; }
    void changeLook(const std::function<void(Look&)>& edit);

    /// Has these tabs show it when a task fails.
    void watch(BackgroundTask& task, std::vector<Tab> tabs);
    [[nodiscard]] std::vector<BackgroundTask*> failedTasks(Tab tab) const;

signals:
    void viewChanged();
    void requestChanged();
    void sceneChanged();
    void selectionChanged();
    /// The user chose a box, as opposed to a new scene moving the selection.
    void boxPicked();
    void zoomChanged();
    void whatIfWanted();
    void eventsWanted(std::optional<std::size_t> rank);
    void lookChanged();
    /// Also when another capture comes to hand.
    void notesChanged();
    void busyChanged();
    void failuresChanged();
    /// A watched task has failed.
    void failed(const QString& message);

private:
    struct Watched {
        QPointer<BackgroundTask> task;
        std::vector<Tab> tabs;
    };

    [[nodiscard]] ViewState edited(const Edit& edit) const;
    void remember();
    void travel(std::vector<ViewState>& from, std::vector<ViewState>& to);
    void apply(ViewState view);
    void rebuild();
    void publish(std::shared_ptr<const Scene> scene);
    /// Finds the view's zoom and selection among the scene's boxes.
    void findBoxes();
    void announceSelection();
    [[nodiscard]] WrittenStack pathOf(BoxId box) const;

    ViewState m_view;
    std::vector<ViewState> m_past;
    std::vector<ViewState> m_future;
    std::map<std::string, std::shared_ptr<const Capture>> m_captures;
    std::map<std::string, std::vector<Note>> m_notes; ///< by the key of their capture

    Gate m_gate;
    std::optional<ViewState> m_waiting;
    std::shared_ptr<const RuleSet> m_rules; ///< the newest, which the request lacks while they wait

    SceneRequest m_request;
    std::shared_ptr<const Scene> m_scene;
    std::optional<BoxId> m_selected;
    std::optional<ShownNodeId> m_selectedStack;
    BoxId m_zoomed = kRootBox;
    /// A step has moved the selection, and the views are told once the scene has its box.
    bool m_selectionMoved = false;
    bool m_zoomsToSelection = false;

    Look m_look;
    std::vector<Watched> m_watched;
    BackgroundTask m_task;
    BackgroundTask m_lookup;
};

} // namespace ringfire::ui
