#include "ui/benchmark/compare_store.h"

#include "core/remote/remote_path.h"
#include "core/runs/benchmark_transfers.h"
#include "core/runs/recording_file.h"
#include "ui/common/strings.h"

#include <QDir>

#include <algorithm>

namespace ringfire::ui {
namespace {

/// Null for a run that has written nothing yet.
std::shared_ptr<const Recording> readSource(const CompareStore::Source& source, Progress& progress)
{
    std::vector<std::filesystem::path> paths;
    for (const std::filesystem::path& path : source.paths) {
        if (std::error_code absent; exists(path, absent) || remotePathOf(path))
            paths.push_back(path);
    }
    const std::shared_ptr<const Capture> capture = source.capture.lock();
    if (!capture && paths.empty())
        return nullptr;
    Recording recording = capture ? recordingOf(capture, progress) : readRecording(paths, source.kind, progress);
    recording.name = printable(source.name.toStdString());
    return std::make_shared<const Recording>(std::move(recording));
}

/// The traces of the side that is a job. Null if neither is, or if its capture has been closed.
std::shared_ptr<const Capture> tracesOf(const Comparison& comparison, const std::vector<CompareStore::Source>& sources)
{
    const Recording* job = comparison.job();
    if (!job)
        return nullptr;
    const auto source = std::ranges::find(sources, job, [](const auto& each) { return each.data.get(); });
    return job->capture ? job->capture : source->capture.lock();
}

} // namespace

CompareStore::CompareStore(Session& session, QObject* parent)
    : QObject(parent)
    , m_session(session)
{
    connect(&session, &Session::requestChanged, this, &CompareStore::offerCapture);
    connect(&m_work, &BackgroundTask::failed, this, &CompareStore::failed);
}

CompareStore::Source* CompareStore::find(int id)
{
    const auto found = std::ranges::find(m_sources, id, &Source::id);
    return found == m_sources.end() ? nullptr : &*found;
}

CompareStore::Source& CompareStore::sourceAt(const Paths& paths, const QString& name)
{
    const auto found = std::ranges::find(m_sources, paths, &Source::paths);
    Source& source = found == m_sources.end() ? m_sources.emplace_back(Source{++m_lastId, name, paths}) : *found;
    source.data.reset();
    return source;
}

void CompareStore::offerCapture()
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    // It would keep a capture that is closed in memory.
    if (m_path && &m_path->capture() != capture.get())
        m_path.reset();
    if (capture
        && std::ranges::any_of(m_sources, [&](const Source& source) { return source.capture.lock() == capture; }))
        return;
    std::erase_if(m_sources, [](const Source& source) { return source.paths.empty() && !source.isKept; });
    if (capture
        && std::ranges::any_of(capture->ranks, [](const Rank& rank) { return !rank.collectives.calls.empty(); }))
        m_sources.push_back({++m_lastId, qs(capture->name), {}, capture});
    emit sourcesChanged();
}

void CompareStore::open(const std::filesystem::path& path)
{
    QString name = QDir(pathText(path)).dirName();
    if (std::ranges::count(m_sources, name, &Source::name) > 0)
        name = QDir::cleanPath(pathText(path)).section('/', -2);
    Source& source = sourceAt({path}, name);
    source.isKept = true;
    source.isCandidate = true;
    m_baseline = m_baseline == 0 ? source.id : m_baseline;
    refresh();
}

void CompareStore::follow(const QStringList& files, const QString& name)
{
    Paths paths;
    std::ranges::transform(files, std::back_inserter(paths), toPath);
    std::erase_if(m_sources, [&](const Source& source) {
        return !source.paths.empty() && !source.isKept && source.paths != paths;
    });
    if (!paths.empty()) {
        const int known = m_lastId;
        Source& source = sourceAt(paths, name);
        source.isCandidate = source.isCandidate || source.id > known;
    }
    refresh();
}

void CompareStore::setBaseline(int id)
{
    if (Source* last = find(m_baseline))
        last->isCandidate = id != 0;
    if (Source* next = find(id))
        next->isKept = true;
    m_baseline = id;
    refresh();
}

bool CompareStore::startFromCapture()
{
    const auto found = std::ranges::find_if(m_sources, [&](const Source& source) {
        return m_session.request().capture && source.capture.lock() == m_session.request().capture;
    });
    if (found == m_sources.end())
        return false;
    for (Source& source : m_sources)
        source.isCandidate = false;
    m_baseline = 0;
    setBaseline(found->id);
    return true;
}

void CompareStore::setCandidate(int id, bool chosen)
{
    if (Source* source = find(id)) {
        source->isCandidate = chosen;
        source->isKept = source->isKept || chosen;
    }
    refresh();
}

void CompareStore::setKind(int id, CollectiveKind kind)
{
    if (Source* source = find(id)) {
        source->kind = kind;
        source->data.reset();
    }
    refresh();
}

void CompareStore::setOptions(const CompareOptions& options)
{
    m_options = options;
    refresh();
}

void CompareStore::refresh()
{
    std::vector<Source> used;
    if (const Source* base = find(m_baseline)) {
        used.push_back(*base);
        std::ranges::copy_if(m_sources, std::back_inserter(used),
                             [&](const Source& source) { return source.isCandidate && source.id != m_baseline; });
    }
    m_work.start([this, sources = std::move(used), options = m_options,
                  path = m_path](Progress& progress) mutable -> BackgroundTask::Publication {
        Result result;
        for (Source& source : sources) {
            try {
                source.data = source.data ? source.data : readSource(source, progress);
            } catch (const Error& error) {
                return [this, id = source.id, message = qs(error.what())] {
                    std::erase_if(m_sources, [&](const Source& known) { return known.id == id; });
                    m_baseline = m_baseline == id ? 0 : m_baseline;
                    refresh();
                    emit failed(message);
                };
            }
            if (&source == sources.data())
                result.base = source.data;
            else if (result.base && source.data)
                result.comparisons.push_back(compareRecordings(result.base, source.data, options, progress));
        }
        for (Comparison& comparison : result.comparisons) {
            if (const std::shared_ptr<const Capture> job = tracesOf(comparison, sources))
                predictStep(comparison, job, path, progress);
        }
        return [this, read = std::move(sources), landed = std::move(result), found = std::move(path)] {
            m_path = found && &found->capture() == m_session.request().capture.get() ? found : nullptr;
            for (const Source& source : read) {
                if (Source* known = find(source.id))
                    known->data = source.data;
            }
            m_result = landed;
            emit resultChanged();
        };
    });
    emit sourcesChanged();
}

} // namespace ringfire::ui
