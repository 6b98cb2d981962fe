#pragma once

#include "core/load/loader.h"
#include "core/saved/saved_view.h"
#include "ui/common/background_task.h"

namespace ringfire::ui {

/// The open captures, and the loads that are under way.
class CaptureStore : public QObject {
    Q_OBJECT
public:
    struct Load {
        QString activity; ///< "Opening traces"
        BackgroundTask* job;
        bool countsBytes; ///< otherwise its progress is only a share
    };

    using QObject::QObject;

    /// Starts one load of all the paths, so that they can be ranks of one capture.
    void open(const Paths& paths, const ReadChoices& choices = {});
    using Captures = std::vector<std::shared_ptr<const Capture>>;
    /// Loads those that are not open, and gives `done` a capture for each origin, or null where there is none.
    void reopen(const std::vector<CaptureOrigin>& origins, const std::function<void(const Captures&)>& done);
    /// A task that shows as a load for as long as it runs, with its progress and a way to cancel it.
    BackgroundTask& addWork(const QString& activity, bool countsBytes = true);
    /// Puts a copy in the place of a capture, under the same origin. Sends no signal.
    void replace(const std::shared_ptr<const Capture>& old, const std::shared_ptr<const Capture>& copy);
    /// A pack with more opens as digests, and gets its events when they are needed.
    void setMostEventsAtOnce(std::size_t events) { m_mostEventsAtOnce = events; }
    /// One that was made, not loaded.
    void add(const std::shared_ptr<const Capture>& capture);
    void close(const std::shared_ptr<const Capture>& capture);

    [[nodiscard]] const std::vector<std::shared_ptr<const Capture>>& captures() const { return m_captures; }
    /// Null for one that was made.
    [[nodiscard]] const CaptureOrigin* originOf(const std::shared_ptr<const Capture>& capture) const;
    /// Of its ranks' files, as they were when it was loaded.
    [[nodiscard]] FileStamps stampsOf(const std::shared_ptr<const Capture>& capture) const;
    /// The capture that a view was saved on. Files that have come or gone since may have moved it among those of its
    /// paths, so one of its size wins over `atItsPlace`, which may be null.
    [[nodiscard]] std::shared_ptr<const Capture> captureSavedAs(const SavedCapture& saved,
                                                                const std::shared_ptr<const Capture>& atItsPlace) const;
    [[nodiscard]] const std::vector<Load>& loads() const { return m_loads; }
    /// The refusals of the last load and the problems of a capture, which may be null. Damage comes first.
    [[nodiscard]] std::vector<Problem> problemsBeside(const Capture* capture) const;

signals:
    void changed();
    /// `richest` is the one to show, of the captures that the paths gave.
    void opened(const ringfire::Paths& paths, const std::shared_ptr<const ringfire::Capture>& richest);
    /// A path on another host has turned out to hold recorded runs.
    void foundRuns(const ringfire::Paths& paths);
    void refused(const QString& message);

private:
    BackgroundTask& addLoad(const Paths& paths);
    void adopt(CaptureOrigin origin, const Loaded& loaded);
    void reportRefusals();
    /// The newest. Null if none is open.
    [[nodiscard]] std::shared_ptr<const Capture> captureFrom(const CaptureOrigin& origin) const;

    std::vector<std::shared_ptr<const Capture>> m_captures;
    std::map<const Capture*, CaptureOrigin> m_origins;
    std::map<const Capture*, FileStamps> m_stamps;
    std::vector<Load> m_loads;
    std::vector<Problem> m_refusals;
    std::size_t m_mostEventsAtOnce = 5'000'000;
};

} // namespace ringfire::ui
