#include "core/runs/hosts/log_names.h"

#include "core/base/text.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace ringfire {
namespace {

std::string withAnyDigits(std::string text)
{
    static const RE2 kDigits(R"(\d+)", RE2::Latin1);
    RE2::GlobalReplace(&text, kDigits, R"(\\d+)");
    return text;
}

/// Matches the names that differ from a known host's only in their numbers.
std::string patternOfHosts(const std::vector<GroupSample>& samples)
{
    std::set<std::string_view> hosts;
    for (const GroupSample& sample : samples)
        hosts.insert(sample.members.begin(), sample.members.end());
    std::set<std::string> patterns;
    for (const std::string_view host : hosts)
        patterns.insert(withAnyDigits(RE2::QuoteMeta(std::string(host))));
    return '(' + join({patterns.begin(), patterns.end()}, "|") + ')';
}

struct LogName {
    std::vector<std::string> hosts; ///< sorted
    std::string rest; ///< with a slash in the place of each
};

LogName logNameOf(std::string_view file, const RE2& host)
{
    LogName name{.rest = std::string(baseName(file))};
    re2::StringPiece text(name.rest);
    for (std::string found; RE2::FindAndConsume(&text, host, &found) && !found.empty();)
        name.hosts.push_back(found);
    RE2::GlobalReplace(&name.rest, host, "/");
    std::ranges::sort(name.hosts);
    name.hosts.erase(std::unique(name.hosts.begin(), name.hosts.end()), name.hosts.end());
    return name;
}

using SamplesByKind = std::map<std::pair<std::optional<int>, std::optional<CollectiveKind>>, const GroupSample*>;

/// The logs that are named after their hosts, by the rest of their names.
class NamedLogs {
public:
    void add(const GroupSample& sample, const LogName& name)
    {
        if (name.hosts != sample.members || !sample.failure.empty())
            return;
        m_exact[name.rest].try_emplace({sample.run->ranks, sample.run->kind}, &sample);
        m_loose[withAnyDigits(name.rest)].try_emplace({sample.run->ranks, sample.run->kind}, &sample);
    }

    /// A job's id may differ, unless a number may as well be that of the ranks.
    [[nodiscard]] SamplesByKind like(const LogName& name) const
    {
        if (const auto exact = m_exact.find(name.rest); exact != m_exact.end())
            return exact->second;
        const auto loose = m_loose.find(withAnyDigits(name.rest));
        const bool isSure =
            loose != m_loose.end() && loose->second.begin()->first.first == loose->second.rbegin()->first.first;
        return isSure ? loose->second : SamplesByKind();
    }

private:
    std::map<std::string, SamplesByKind> m_exact;
    std::map<std::string, SamplesByKind> m_loose;
};

} // namespace

std::vector<NamelessFailure> namelessFailuresOf(const Recording& recording, const std::vector<GroupSample>& samples,
                                                const Progress& progress)
{
    std::vector<std::pair<std::string_view, const RecordedRun*>> nameless;
    nameless.reserve(recording.otherFiles.size());
    for (const std::string& file : recording.otherFiles)
        nameless.emplace_back(file, nullptr);
    for (const RecordedRun& run : recording.runs) {
        if (run.devices.empty() && run.rows.empty())
            nameless.emplace_back(run.file, &run);
    }
    if (nameless.empty() || samples.empty())
        return {};

    RE2::Options options(RE2::Latin1);
    options.set_longest_match(true);
    options.set_log_errors(false);
    const RE2 host(patternOfHosts(samples), options);
    NamedLogs named;
    for (const GroupSample& sample : samples) {
        progress.throwIfCancelled();
        if (host.ok() && (sample.shape == GroupShape::HostPair || sample.shape == GroupShape::Host))
            named.add(sample, logNameOf(sample.file, host));
    }
    std::vector<NamelessFailure> failures;
    for (const auto& [file, run] : nameless) {
        const LogName name = host.ok() ? logNameOf(file, host) : LogName();
        NamelessFailure failure{{.members = name.hosts, .file = file}};
        failure.sample.failure = run && run->failed ? run->ending : "Its log holds no result";
        for (const auto& [key, like] : named.like(name)) {
            if (like->members.size() == name.hosts.size() && (!run || !run->kind || run->kind == like->run->kind))
                failure.likes.push_back(like);
        }
        if (!failure.likes.empty())
            failures.push_back(std::move(failure));
    }
    return failures;
}

} // namespace ringfire
