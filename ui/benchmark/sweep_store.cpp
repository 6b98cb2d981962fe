#include "ui/benchmark/sweep_store.h"

#include "core/runs/comparison.h"
#include "core/runs/recording_file.h"

#include <algorithm>

namespace ringfire::ui {
namespace {

/// Those who show and compare the same files say why they cannot be read.
std::shared_ptr<const Recording> recordingOrNothing(const Paths& paths, Progress& progress)
try {
    return std::make_shared<const Recording>(paths.empty() ? Recording()
                                                           : readRecording(paths, std::nullopt, progress));
} catch (const Error&) {
    return std::make_shared<const Recording>();
}

} // namespace

SweepStore::SweepStore(QObject* parent)
    : QObject(parent)
    , m_winThreshold(CompareOptions().thresholdPercent)
{
}

void SweepStore::open(const Paths& paths)
{
    m_paths = paths;
    m_work.start([this, paths, threshold = m_winThreshold](Progress& progress) {
        const std::shared_ptr<const Recording> recording = recordingOrNothing(paths, progress);
        const auto hosts = std::make_shared<const HostSurvey>(surveyHosts(recording, std::nullopt, progress));
        const auto tuning = std::make_shared<const TuningSurvey>(surveyTuning(recording, threshold, progress));
        const bool hasGroups = std::ranges::any_of(hosts->sweeps, [](const HostSweep& sweep) {
            return sweep.groups.size() > 1 || !sweep.run->groups.empty();
        });
        return [this, hosts, tuning, hasGroups] {
            m_hosts = hasGroups ? hosts : nullptr;
            m_tuning = tuning->series.empty() ? nullptr : tuning;
            emit changed();
        };
    });
}

void SweepStore::setWinThreshold(double percent)
{
    if (std::exchange(m_winThreshold, percent) != percent && m_tuning)
        open(m_paths);
}

} // namespace ringfire::ui
