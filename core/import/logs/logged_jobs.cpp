#include "core/import/logs/logged_jobs.h"

#include "core/base/text.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <chrono>

namespace ringfire {
namespace {

using LogFiles = std::vector<const LogRecords*>;

/// As Slurm and PBS name their files: slurm-12.out, train-81234.err, train.o81234. A short number may be a rank's.
std::optional<std::int64_t> jobIdInName(const std::string& file)
{
    static const RE2 kSlurm(R"(^slurm[-_.]?(\d{1,12})(?:\D|$))", RE2::Latin1);
    static const RE2 kEnding(R"((?:^|[-_.])(\d{5,12})\.(?:out|err)(?:\.\w+)?$)", RE2::Latin1);
    static const RE2 kPbs(R"(\.[oe](\d{2,12})$)", RE2::Latin1);
    const std::string name(baseName(file));
    std::int64_t id = 0;
    const bool hasId = RE2::PartialMatch(name, kSlurm, &id) || RE2::PartialMatch(name, kEnding, &id)
        || RE2::PartialMatch(name, kPbs, &id);
    return hasId ? std::optional(id) : std::nullopt;
}

LogTime dayOfYearAt(Nanos sinceEpoch)
{
    using namespace std::chrono;
    const year_month_day date(floor<days>(sys_time<nanoseconds>(nanoseconds(sinceEpoch))));
    constexpr int kNoon = 12 * 3600;
    return {static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), kNoon};
}

/// How likely it is that a job ran when a capture was recorded.
enum class TimeFit : std::uint8_t { Elsewhen, Unknown, Near };

TimeFit timeFitOf(const LogFiles& files, std::optional<Nanos> recordedAt)
{
    // Logs name no time zone, and a job may fail long after it was traced.
    constexpr std::int64_t kNearSeconds = std::int64_t{3} * 86'400;
    if (!recordedAt)
        return TimeFit::Unknown;
    const LogTime day = dayOfYearAt(*recordedAt);
    TimeFit fit = TimeFit::Unknown;
    const auto weigh = [&](const auto& records) {
        for (const auto& record : records) {
            if (record.time && fit != TimeFit::Near)
                fit = record.time->secondsFrom(day) <= kNearSeconds ? TimeFit::Near : TimeFit::Elsewhen;
        }
    };
    for (const LogRecords* file : files) {
        weigh(file->timeouts);
        weigh(file->exits);
    }
    return fit;
}

/// Files of one run that are named by pid look like those of jobs.
bool shareCommunicators(const std::map<std::int64_t, LogFiles>& jobs)
{
    std::map<std::string_view, std::int64_t> jobsById;
    for (const auto& [job, files] : jobs) {
        for (const LogRecords* file : files) {
            for (const ProcessRecords& process : file->processes) {
                for (const auto& [address, communicator] : process.communicators) {
                    if (!communicator.id.empty() && jobsById.try_emplace(communicator.id, job).first->second != job)
                        return true;
                }
            }
        }
    }
    return false;
}

} // namespace

ChosenLogs chooseJob(const LogFiles& files, std::optional<Nanos> recordedAt)
{
    std::map<std::int64_t, LogFiles> jobs;
    for (const LogRecords* file : files) {
        if (const std::optional<std::int64_t> id = jobIdInName(*file->file))
            jobs[*id].push_back(file);
    }
    if (jobs.size() < 2 || shareCommunicators(jobs))
        return {files, {}, timeFitOf(files, recordedAt) == TimeFit::Elsewhen};

    const auto order = [&](const auto& job) { return std::pair(timeFitOf(job.second, recordedAt), job.first); };
    const auto [fit, chosenId] = order(*std::ranges::max_element(jobs, {}, order));
    ChosenLogs chosen{.isOfAnotherTime = fit == TimeFit::Elsewhen};
    for (const LogRecords* file : files) {
        if (jobIdInName(*file->file).value_or(chosenId) == chosenId)
            chosen.files.push_back(file);
    }
    for (const auto& job : jobs) {
        if (recordedAt && job.first != chosenId && order(job).first == fit)
            chosen.rivals.push_back(job.second);
    }
    chosen.note = fmt::format(
        "The logs come from {} jobs, and only those of job {} are used. For another job, give only its files.",
        jobs.size(), chosenId);
    return chosen;
}

} // namespace ringfire
