#include "ui/session/capture_store.h"

#include "core/analysis/flame/stored_events.h"
#include "core/analysis/overview/contents.h"
#include "core/remote/remote_path.h"
#include "core/runs/recording_file.h"
#include "ui/common/strings.h"

#include <QDir>

#include <ranges>

namespace ringfire::ui {

namespace {

Loaded loadForWindow(const std::vector<SourceSet>& sets, const ReadChoices& choices, std::size_t mostEventsAtOnce,
                     Progress& progress)
{
    const FileDigester keepDigest = [](ImportedFile&, const Progress&) {};
    Loaded loaded = loadSources(sets, progress, {usableCores()}, keepDigest, choices);
    for (std::shared_ptr<const Capture>& capture : loaded.captures) {
        if (eventCountOf(*capture) <= mostEventsAtOnce)
            capture = withRestoredEvents(capture, storedRanksOf(*capture), progress);
    }
    return loaded;
}

/// A log may go on growing, and is then still of the same job.
FileStamps stampsOfRanks(const Capture& capture, const FileStamps& all)
{
    FileStamps own;
    const auto keep = [&](const std::string& file) {
        if (const auto stamp = all.find(file); stamp != all.end() && !capture.holdsOnlyLogs())
            own.insert(*stamp);
    };
    for (const Rank& rank : capture.ranks) {
        keep(rank.file);
        std::ranges::for_each(rank.otherFiles, keep);
    }
    return own;
}

} // namespace

BackgroundTask& CaptureStore::addLoad(const Paths& paths)
{
    return addWork(paths.size() == 1 ? tr("Opening %1").arg(QDir(pathText(paths[0])).dirName())
                                     : tr("Opening %1 files").arg(paths.size()));
}

BackgroundTask& CaptureStore::addWork(const QString& activity, bool countsBytes)
{
    auto* job = new BackgroundTask(this);
    m_loads.push_back({activity, job, countsBytes});
    connect(job, &BackgroundTask::failed, this, &CaptureStore::refused);
    connect(job, &BackgroundTask::runningChanged, this, [this, job] {
        // The job object stays, for deleting it would wait for a cancelled thread to unwind.
        if (!job->isRunning())
            std::erase_if(m_loads, [&](const Load& load) { return load.job == job; });
        emit changed();
    });
    return *job;
}

void CaptureStore::open(const Paths& paths, const ReadChoices& choices)
{
    if (paths.empty())
        return;
    addLoad(paths).start(
        [this, paths, choices, most = m_mostEventsAtOnce](Progress& progress) -> BackgroundTask::Publication {
            const std::vector<SourceSet> sets = sourcesAtEach(paths, progress);
            if (remotePathOf(paths[0]) && holdsRecordedRuns(sets[0], progress))
                return [this, paths] { emit foundRuns(paths); };
            return [this, paths, choices, loaded = loadForWindow(sets, choices, most, progress)] {
                m_refusals.clear();
                adopt({paths, 0, choices}, loaded);
                if (!loaded.captures.empty())
                    emit opened(paths, loaded.captures[loaded.richest]);
                reportRefusals();
            };
        });
}

void CaptureStore::reopen(const std::vector<CaptureOrigin>& origins, const std::function<void(const Captures&)>& done)
{
    std::vector<CaptureOrigin> wanted; // the first capture of each load
    for (const CaptureOrigin& origin : origins) {
        const CaptureOrigin first{origin.paths, 0, origin.choices};
        if (!captureFrom(origin) && std::ranges::count(wanted, first) == 0)
            wanted.push_back(first);
    }
    const auto finish = [this, origins, done] {
        Captures found;
        for (const CaptureOrigin& origin : origins)
            found.push_back(captureFrom(origin));
        done(found);
    };
    if (wanted.empty())
        return finish();
    addLoad(wanted.front().paths).start([this, wanted, finish, most = m_mostEventsAtOnce](Progress& progress) {
        std::vector<std::pair<CaptureOrigin, Loaded>> loads;
        loads.reserve(wanted.size());
        for (const CaptureOrigin& origin : wanted)
            loads.emplace_back(origin,
                               loadForWindow(sourcesAtEach(origin.paths, progress), origin.choices, most, progress));
        return [this, loads, finish] {
            m_refusals.clear();
            for (const auto& [origin, loaded] : loads)
                adopt(origin, loaded);
            finish();
            reportRefusals();
        };
    });
}

void CaptureStore::adopt(CaptureOrigin origin, const Loaded& loaded)
{
    m_refusals.insert(m_refusals.end(), loaded.refusals.begin(), loaded.refusals.end());
    for (std::size_t index = 0; index < loaded.captures.size(); ++index) {
        m_captures.push_back(loaded.captures[index]);
        origin.index = index;
        m_origins[m_captures.back().get()] = origin;
        m_stamps[m_captures.back().get()] = stampsOfRanks(*m_captures.back(), loaded.stamps);
    }
}

const CaptureOrigin* CaptureStore::originOf(const std::shared_ptr<const Capture>& capture) const
{
    const auto found = m_origins.find(capture.get());
    return found == m_origins.end() ? nullptr : &found->second;
}

FileStamps CaptureStore::stampsOf(const std::shared_ptr<const Capture>& capture) const
{
    const auto found = m_stamps.find(capture.get());
    return found == m_stamps.end() ? FileStamps() : found->second;
}

std::shared_ptr<const Capture> CaptureStore::captureFrom(const CaptureOrigin& origin) const
{
    for (const auto& capture : m_captures | std::views::reverse) {
        if (const CaptureOrigin* own = originOf(capture); own && *own == origin)
            return capture;
    }
    return nullptr;
}

std::shared_ptr<const Capture> CaptureStore::captureSavedAs(const SavedCapture& saved,
                                                            const std::shared_ptr<const Capture>& atItsPlace) const
{
    const auto fits = [&](const std::shared_ptr<const Capture>& capture) {
        const CaptureOrigin* origin = originOf(capture);
        return origin && origin->paths == saved.origin.paths && origin->choices == saved.origin.choices
            && capture->ranks.size() == saved.ranks && eventCountOf(*capture) == saved.events;
    };
    if (fits(atItsPlace) || std::ranges::count_if(m_captures, fits) != 1)
        return atItsPlace;
    return *std::ranges::find_if(m_captures, fits);
}

std::vector<Problem> CaptureStore::problemsBeside(const Capture* capture) const
{
    std::vector<Problem> problems = m_refusals;
    if (capture)
        problems.insert(problems.end(), capture->problems.begin(), capture->problems.end());
    std::ranges::stable_partition(problems, isDamage, &Problem::kind);
    return problems;
}

void CaptureStore::reportRefusals()
{
    if (m_refusals.empty())
        return;
    QString message =
        tr("%1 was not opened: %2.").arg(qs(printable(m_refusals[0].file)), qs(printable(m_refusals[0].example)));
    if (m_refusals.size() > 1)
        message +=
            tr(" %1 more could not be opened; click the problems in the status line.").arg(m_refusals.size() - 1);
    emit refused(message);
}

void CaptureStore::add(const std::shared_ptr<const Capture>& capture)
{
    if (std::ranges::count(m_captures, capture) == 0)
        m_captures.push_back(capture);
    emit changed();
}

void CaptureStore::replace(const std::shared_ptr<const Capture>& old, const std::shared_ptr<const Capture>& copy)
{
    if (auto origin = m_origins.extract(old.get()))
        m_origins[copy.get()] = std::move(origin.mapped());
    if (auto stamps = m_stamps.extract(old.get()))
        m_stamps[copy.get()] = std::move(stamps.mapped());
    std::ranges::replace(m_captures, std::shared_ptr(old), copy);
}

void CaptureStore::close(const std::shared_ptr<const Capture>& capture)
{
    m_origins.erase(capture.get());
    m_stamps.erase(capture.get());
    std::erase(m_captures, std::shared_ptr(capture));
    emit changed();
}

} // namespace ringfire::ui
