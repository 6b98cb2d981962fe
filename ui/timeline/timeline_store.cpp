#include "ui/timeline/timeline_store.h"

#include "core/analysis/flame/evidence.h"
#include "core/analysis/flame/view_request.h"
#include "core/base/time_range.h"
#include "core/import/common/held_arguments.h"
#include "ui/common/strings.h"

namespace ringfire::ui {

TimelineStore::TimelineStore(Session& session, AnalysisStore& jobs, QObject* parent)
    : QObject(parent)
    , m_session(session)
    , m_jobs(jobs)
{
    connect(&session, &Session::requestChanged, this, &TimelineStore::followRequest);
    connect(&session, &Session::viewChanged, this, &TimelineStore::followView);
    connect(&jobs, &AnalysisStore::changed, this, &TimelineStore::build);
    for (BackgroundTask* task : {&m_building, &m_linking, &m_searching, &m_finding})
        session.watch(*task, {Tab::Timeline});
    connect(&m_reading, &BackgroundTask::failed, this, [this](const QString& message) {
        m_argumentsNote = message;
        emit selectionChanged();
    });
}

void TimelineStore::followRequest()
{
    if (!m_capture || m_capture == m_session.request().capture)
        return;
    m_capture.reset();
    m_building.cancel();
    setSelected({});
    publish(nullptr);
}

bool TimelineStore::isCurrent() const
{
    return m_timeline && m_capture == m_session.request().capture
        && m_timeline->alignsClocks() == m_session.view().timeline.alignsClocks;
}

std::optional<std::size_t> TimelineStore::onlyRank() const
{
    return m_capture && m_capture == m_session.request().capture ? rankIndex(*m_capture, m_session.view().rank)
                                                                 : std::nullopt;
}

void TimelineStore::followView()
{
    const ViewState& view = m_session.view();
    if (view.timeline.alignsClocks != m_alignsClocks)
        build();
    if (!isCurrent())
        return;
    if (view.slice != m_written)
        setSelected(view.slice ? findSlice(*m_capture, *view.slice) : std::nullopt);
    if (m_selected && onlyRank().value_or(m_selected->rank) != m_selected->rank)
        select({});
    if (m_selected && !view.visibleTimes)
        emit revealWanted();
}

void TimelineStore::want()
{
    followRequest();
    if (m_capture != m_session.request().capture) {
        m_capture = m_session.request().capture;
        build();
    }
    refreshSearch();
}

void TimelineStore::alignClocks(bool align)
{
    if (selectedTimes())
        emit noticed(tr("The range was cleared, since the ranks have moved."));
    else if (!m_session.notes().empty())
        emit noticed(tr("The ranks have moved. Notes keep their times on the axis, and may now mark other events."));
    m_session.change([align](ViewState& view) {
        view.timeline.alignsClocks = align;
        view.range.reset();
        view.visibleTimes.reset();
    });
}

void TimelineStore::build()
{
    const std::shared_ptr<const JobAnalysis> job =
        m_capture && m_capture == m_session.request().capture ? m_jobs.job() : nullptr;
    if (!job)
        return;
    m_alignsClocks = m_session.view().timeline.alignsClocks;
    m_building.start([this, job, align = m_alignsClocks, earlier = m_timeline](Progress& progress) {
        return
            [this, built = std::make_shared<const Timeline>(job, align, progress, earlier.get())] { publish(built); };
    });
}

void TimelineStore::publish(std::shared_ptr<const Timeline> timeline)
{
    m_timeline = std::move(timeline);
    m_stall.reset();
    m_finding.cancel();
    m_searching.cancel();
    m_search.reset();
    m_searchText.clear();
    m_afterSearch = {};
    refreshSearch();
    emit timelineChanged();
    emit searchChanged();
    emit selectionChanged();
    followView();
}

void TimelineStore::select(std::optional<SliceId> slice)
{
    setSelected(slice);
    m_session.record([&](ViewState& view) {
        view.slice = m_written;
        // A slice without times would ask to be revealed.
        if (m_timeline && !view.visibleTimes)
            view.visibleTimes = TimeRange{0, m_timeline->length()};
    });
}

void TimelineStore::setSelected(std::optional<SliceId> slice)
{
    m_selected = slice;
    m_written = slice ? sliceEvidence(*m_capture, slice->rank, slice->place).slice : std::nullopt;
    m_hitNumber = 0;
    m_stall.reset();
    m_links.reset();
    m_arguments.clear();
    m_argumentsNote.clear();
    for (BackgroundTask* job : {&m_linking, &m_reading, &m_finding})
        job->cancel();
    if (slice) {
        m_linking.start([this, timeline = m_timeline, id = *slice](Progress& progress) {
            return [this, links = linksOf(*timeline, id, progress)] {
                m_links = links;
                emit selectionChanged();
            };
        });
    }
    if (slice && m_capture->ranks[slice->rank].arguments) {
        m_argumentsNote = tr("Reading them from the file…");
        m_reading.start([this, timeline = m_timeline, id = *slice](Progress& progress) {
            const Rank& rank = timeline->capture().ranks[id.rank];
            return [this, isOfPack = rank.arguments == heldArguments(),
                    read = rank.arguments->read(rank, id.place, timeline->frameOf(id), progress)] {
                m_arguments = read;
                m_argumentsNote = read.empty() ? tr("None were recorded.") : QString();
                if (isOfPack)
                    m_argumentsNote = tr("A pack keeps only some arguments.");
                emit selectionChanged();
            };
        });
    }
    emit selectionChanged();
}

void TimelineStore::show(SliceId slice)
{
    // Selected first, since two events of one track can be written alike.
    setSelected(slice);
    m_session.showEvidence(sliceEvidence(*m_capture, slice.rank, slice.place));
}

void TimelineStore::showEnclosing(std::size_t levels)
{
    if (const auto caller = m_selected ? callerOf(*m_timeline, *m_selected, levels) : std::nullopt)
        show(*caller);
    else
        emit noticed(tr("This frame has no event on the timeline."));
}

void TimelineStore::showInFlame()
{
    if (!m_selected)
        return;
    Filter filter{.rank = m_selected->rank, .times = m_session.request().filter.times};
    if (filter.times && lengthOf(overlapOf(filter.times->range, m_timeline->rangeOf(*m_selected))) == 0) {
        filter.times.reset();
        emit noticed(tr("The range was cleared, since the slice lies outside it."));
    }
    const Metric metric = m_selected->place.onGpu ? Metric::GpuTime : Metric::CpuTime;
    m_session.showEvidence(flameEvidence(*m_capture, metric, filter, m_timeline->nodeOf(*m_selected)));
}

SliceScope TimelineStore::scope() const
{
    const SceneRequest& request = m_session.request();
    const auto& scene = m_session.scene();
    Filter filter = request.filter;
    filter.rank = onlyRank();
    return SliceScope::of(filter, scene && scene->request.capture == m_capture ? scene->recordedVerdicts : nullptr,
                          request.isolatedDomain, m_session.look().litRule);
}

void TimelineStore::refreshSearch()
{
    const std::string& search = m_session.request().search;
    if (!m_timeline || m_capture != m_session.request().capture)
        return;
    SliceScope wanted = search.empty() ? SliceScope() : scope();
    if (search == m_searchText && wanted == m_searchScope)
        return;
    m_searchText = search;
    m_searchScope = std::move(wanted);
    m_hitNumber = 0;
    m_afterSearch = {};
    if (m_searchText.empty()) {
        m_searching.cancel();
        m_search.reset();
        emit searchChanged();
        return;
    }
    m_searching.start([this, timeline = m_timeline, text = m_searchText, within = m_searchScope](Progress& progress) {
        return [this, found = std::make_shared<const SliceSearch>(timeline, text, progress, within)] {
            m_search = found;
            emit searchChanged();
            if (const auto next = std::exchange(m_afterSearch, {}))
                next();
        };
    });
}

void TimelineStore::stepThroughHits(int direction, Nanos time)
{
    if (!m_searchText.empty()
        && (!m_search || m_search->text() != m_searchText || m_search->scope() != m_searchScope)) {
        m_afterSearch = [this, direction, time] { stepThroughHits(direction, time); };
        return;
    }
    if (!m_search)
        return;
    m_finding.start([this, search = m_search, from = m_selected, time, direction](Progress& progress) {
        return [this, search, hit = search->step(from, time, direction > 0, progress)] {
            if (!hit || search != m_search)
                return;
            select(hit->slice);
            m_hitNumber = hit->number;
            emit searchChanged();
            emit revealWanted();
        };
    });
}

void TimelineStore::stepThroughStalls(StallKind kind, int direction, std::uint32_t rank, TimeRange inView)
{
    // Between any two kernels lies a gap, so only those that can be seen are worth a stop.
    constexpr Nanos kGapsAcrossTheView = 200;
    if (!isCurrent())
        return;
    StallQuery query{.kind = kind,
                     .rank = rank,
                     .filter = scope().filter,
                     .shortest = kind == StallKind::Gap ? lengthOf(inView) / kGapsAcrossTheView : 1,
                     .time = direction > 0 ? inView.start : inView.end,
                     .forwards = direction > 0};
    if (m_stall && m_stall->kind == kind && lengthOf(overlapOf(m_stall->range, inView)) > 0)
        query.from = m_stall;
    else if (m_selected && inView.contains(m_timeline->rangeOf(*m_selected).start))
        query.time = m_timeline->rangeOf(*m_selected).start;
    m_finding.start([this, timeline = m_timeline, query](Progress& progress) {
        return [this, query, stall = nextStall(*timeline, query, progress)] { showStall(query, stall); };
    });
}

void TimelineStore::showStall(const StallQuery& query, const std::optional<GpuStall>& stall)
{
    if (onlyRank().value_or(query.rank) != query.rank)
        return;
    const Rank& rank = m_capture->ranks[query.rank];
    const QString name = qs(rank.label());
    const bool isGap = query.kind == StallKind::Gap;
    if (!stall) {
        if (!rank.format.holdsAllWork)
            emit noticed(tr("A benchmark run traces only its collectives, so idle and exposed time are unknown."));
        else if (isGap && rank.streams.empty())
            emit noticed(tr("No GPU work is recorded on %1.").arg(name));
        else
            emit noticed(
                (isGap ? tr("No gap was found on %1.") : tr("No exposed collective was found on %1.")).arg(name));
        return;
    }
    select(stall->slice);
    m_stall = stall;
    const QString place = tr("%L1 of %L2").arg(stall->number).arg(stall->count);
    const QString lost = qs(describeStall(*stall));
    emit noticed(isGap ? tr("Gap %1 on %2: %3. Gaps under %4 are skipped at this zoom.")
                             .arg(place, name, lost, qs(formatTime(stall->shortest)))
                       : tr("Exposed collective %1 on %2: %3.").arg(place, name, lost));
    emit revealWanted();
}

void TimelineStore::selectTimes(std::optional<TimeRange> range)
{
    m_session.change([&](ViewState& view) {
        view.range.reset();
        if (range && range->start < range->end) {
            writeTimes(*m_capture, m_timeline->selectionOf(*range), view);
            view.step.reset();
        }
    });
}

std::optional<TimeRange> TimelineStore::selectedTimes() const
{
    const std::optional<TimeSelection>& times = m_session.request().filter.times;
    return times ? std::optional(times->range) : std::nullopt;
}

} // namespace ringfire::ui
