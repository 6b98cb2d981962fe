#include "core/runs/hosts/host_survey.h"

#include "core/base/text.h"
#include "core/runs/hosts/log_names.h"
#include "core/runs/hosts/survey_doubts.h"
#include "core/runs/run_traits.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

namespace ringfire {
namespace {

/// What a run states before its first row. Other settings are left out, for a host that has the wrong ones is a find.
auto setupOfSample(const GroupSample& sample)
{
    const RecordedRun& run = *sample.run;
    const std::string list = replaceAll(run.gpu, ", ", ",");
    const std::vector<std::string_view> gpus = split(list, ',');
    return std::tuple(sample.shape, run.ranks, sample.members.size(), run.kind, run.tuning(), run.onCpus(),
                      run.sharesGpus, std::set<std::string>(gpus.begin(), gpus.end()), run.aggregation.value_or(1));
}

auto figureOfSample(const GroupSample& sample)
{
    const RecordedRow row = sample.row ? RecordedRow{sample.row->bytes, sample.row->dtype} : RecordedRow();
    const std::string reduction = sample.row ? unusualReduction(*sample.row) : "";
    return std::tuple(row.bytes, row.dtype, reduction, sample.row && sample.row->graph == true, sample.run->inPlace);
}

using LikeSamples = std::vector<const GroupSample*>;

/// Sorts samples into those that are alike. The first of each has a time, unless none does.
class SampleSorter {
public:
    void addMeasured(const GroupSample& sample)
    {
        m_sets[setupOfSample(sample)][figureOfSample(sample)].push_back(&sample);
    }

    /// It may have ended before it said what it runs, and joins the most likely set.
    void addFailed(const GroupSample& sample)
    {
        const Setup setup = setupOfSample(sample);
        LikeSamples* likeliest = nullptr;
        for (auto& [other, sets] : m_sets) {
            const RecordedRun& run = *sets.begin()->second[0]->run;
            const bool mayBeIt =
                !sample.run->kind && std::get<GroupShape>(other) == sample.shape && run.ranks == sample.run->ranks;
            for (auto& [figure, samples] : sets) {
                if ((other == setup || mayBeIt) && (!likeliest || samples.size() > likeliest->size()))
                    likeliest = &samples;
            }
        }
        (likeliest ? *likeliest : m_sets[setup][Figure()]).push_back(&sample);
    }

    void addBeside(const GroupSample& sample, const GroupSample& like)
    {
        m_sets[setupOfSample(like)][figureOfSample(like)].push_back(&sample);
    }

    [[nodiscard]] std::vector<LikeSamples> sets() const
    {
        std::vector<LikeSamples> all;
        for (const auto& [setup, sets] : m_sets) {
            for (const auto& [figure, samples] : sets)
                all.push_back(samples);
        }
        return all;
    }

private:
    using Setup = decltype(setupOfSample(GroupSample()));
    using Figure = decltype(figureOfSample(GroupSample()));
    std::map<Setup, std::map<Figure, LikeSamples>> m_sets;
};

/// Hosts that were swept among themselves and never with the others may be another cluster. Pairs that share no host,
/// as those of a single round, stay together.
std::vector<LikeSamples> splitIntoClusters(const LikeSamples& samples)
{
    std::map<std::string_view, std::size_t> ids;
    for (const GroupSample* sample : samples) {
        for (const std::string& member : sample->members)
            ids.try_emplace(member, ids.size());
    }
    std::vector<std::size_t> leaders(ids.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leaderOf = [&](std::string_view member) {
        std::size_t id = ids.at(member);
        while (leaders[id] != id)
            id = leaders[id] = leaders[leaders[id]];
        return id;
    };
    for (const GroupSample* sample : samples) {
        const std::size_t first = leaderOf(sample->members.front());
        leaders[leaderOf(sample->members.back())] = first;
    }
    std::vector<std::size_t> sizes(ids.size());
    for (const auto& [member, id] : ids)
        ++sizes[leaderOf(member)];
    std::map<std::size_t, LikeSamples> clusters;
    for (const GroupSample* sample : samples) {
        const std::size_t leader = leaderOf(sample->members[0]);
        clusters[sizes[leader] > 2 ? leader : ids.size()].push_back(sample);
    }
    std::vector<LikeSamples> all;
    all.reserve(clusters.size());
    for (auto& [leader, cluster] : clusters)
        all.push_back(std::move(cluster));
    return all;
}

SurveyedGroup groupOfRepeats(const LikeSamples& repeats, const HostSweep& sweep)
{
    SurveyedGroup group{.name = repeats[0]->name, .file = repeats[0]->file};
    std::vector<double> times;
    std::size_t failures = 0;
    for (const GroupSample* sample : repeats) {
        if (sample->row && sweep.row && sample->row->bytes == sweep.row->bytes)
            times.push_back(sample->nanos);
        if (sample->failure.empty() || failures++ > 0)
            continue;
        group.verdict = GroupVerdict::Failed;
        group.remark = sample->failure;
        group.file = sample->file;
        group.membersInferred = !sample->run;
    }
    if (!times.empty())
        group.nanos = medianNanos(std::move(times));
    if (repeats.size() > 1)
        group.remark = failures > 0 ? fmt::format("{} of {} runs failed. {}", failures, repeats.size(), group.remark)
                                    : fmt::format("The median of {} runs", repeats.size());
    return group;
}

/// `model` says what they ran.
HostSweep sweepOfSamples(const LikeSamples& samples, const GroupSample& model)
{
    HostSweep sweep{model.run, model.failure.empty() ? model.row : nullptr, model.shape};
    std::map<std::string_view, std::size_t, decltype(&naturalLess)> places(&naturalLess);
    for (const GroupSample* sample : samples) {
        for (const std::string& member : sample->members)
            places[member];
    }
    for (auto& [name, place] : places) {
        place = sweep.members.size();
        sweep.members.push_back({std::string(name)});
    }
    std::map<std::pair<std::vector<std::size_t>, std::string_view>, LikeSamples> repeats;
    for (const GroupSample* sample : samples) {
        std::vector<std::size_t> members;
        members.reserve(sample->members.size());
        for (const std::string& member : sample->members)
            members.push_back(places.at(member));
        std::ranges::sort(members);
        repeats[{std::move(members), sample->name}].push_back(sample);
    }
    for (const auto& [key, same] : repeats)
        sweep.groups.emplace_back(groupOfRepeats(same, sweep)).members = key.first;
    return sweep;
}

/// A log's ending is its group's remark, but that of a run of many groups is nobody's.
void noteOwnEndings(HostSurvey& survey)
{
    for (const RecordedRun& run : survey.recording->runs) {
        const std::string note = fmt::format("{}: {}", baseName(run.file), run.ending);
        if (isFromRunFile(run) && !run.ending.empty() && std::ranges::count(survey.notes, note) == 0)
            survey.notes.push_back(note);
    }
}

} // namespace

std::optional<double> HostSweep::shareOf(const SurveyedGroup& group) const
{
    return usualNanos && group.nanos ? std::optional(*usualNanos / *group.nanos) : std::nullopt;
}

std::optional<double> HostSweep::busBandwidth(std::optional<double> nanos) const
{
    return row && nanos ? run->busBandwidth(row->bytes, *nanos) : std::nullopt;
}

std::size_t HostSweep::count(GroupVerdict verdict) const
{
    return static_cast<std::size_t>(std::ranges::count(groups, verdict, &SurveyedGroup::verdict));
}

std::vector<std::string> HostSweep::namesOf(const SurveyedGroup& group) const
{
    std::vector<std::string> names;
    names.reserve(group.members.size());
    for (const std::size_t member : group.members)
        names.push_back(members[member].name);
    return names;
}

std::vector<std::string> HostSurvey::membersThatAre(GroupVerdict verdict) const
{
    std::set<std::string> names;
    for (const HostSweep& sweep : sweeps) {
        for (const SurveyedMember& member : sweep.members) {
            if (member.verdict == verdict)
                names.insert(member.name);
        }
    }
    return {names.begin(), names.end()};
}

bool HostSurvey::isAllFine() const
{
    return doubts.empty() && std::ranges::all_of(sweeps, [](const HostSweep& sweep) {
               return sweep.count(GroupVerdict::Fine) == sweep.groups.size();
           });
}

bool HostSurvey::hasBrokenRun() const
{
    return std::ranges::any_of(recording->runs, [](const RecordedRun& run) {
        return run.failed || (isFromRunFile(run) && run.complete == false);
    });
}

HostSurvey surveyHosts(std::shared_ptr<const Recording> recording, std::optional<double> thresholdPercent,
                       const Progress& progress)
{
    HostSurvey survey{std::move(recording)};
    const std::vector<GroupSample> samples = groupSamplesOf(*survey.recording, survey.notes, progress);
    const std::vector<NamelessFailure> nameless = namelessFailuresOf(*survey.recording, samples, progress);
    SampleSorter sorter;
    for (const GroupSample& sample : samples) {
        progress.throwIfCancelled();
        if (sample.failure.empty())
            sorter.addMeasured(sample);
    }
    for (const GroupSample& sample : samples) {
        progress.throwIfCancelled();
        if (!sample.failure.empty())
            sorter.addFailed(sample);
    }
    for (const NamelessFailure& failure : nameless) {
        for (const GroupSample* like : failure.likes)
            sorter.addBeside(failure.sample, *like);
    }
    if (!nameless.empty())
        survey.notes.push_back(
            fmt::format("The hosts of {} that ended before naming any are taken from the file's name.",
                        formatCount(nameless.size(), "log")));
    for (const LikeSamples& set : sorter.sets()) {
        const bool isOfPairs = set[0]->shape == GroupShape::HostPair || set[0]->shape == GroupShape::GpuPair;
        for (const LikeSamples& cluster : isOfPairs ? splitIntoClusters(set) : std::vector<LikeSamples>{set}) {
            progress.throwIfCancelled();
            judgeSweep(survey.sweeps.emplace_back(sweepOfSamples(cluster, *set[0])), thresholdPercent);
        }
    }
    noteOwnEndings(survey);
    survey.doubts = doubtsOfSurvey(survey);
    return survey;
}

} // namespace ringfire
