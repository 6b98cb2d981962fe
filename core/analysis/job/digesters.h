#pragma once

#include "core/analysis/job/job_analysis.h"
#include "core/analysis/metrics/declared_communication.h"
#include "core/import/common/importer.h"
#include "core/io/source.h"

#include <map>
#include <mutex>

// For a report that is made once. A digester's digest() goes to loadCaptures(), and replaces the events of each file
// with a RankDigest of what the report needs. The capture that results is good for that report alone.
// A file from a pack comes with a digest, which they keep if it will do.

namespace ringfire {

bool canDigest(const ImportedFile& file);
/// What a pack keeps beside a file's events: all that is asked of a whole rank, under any rules that declare nothing.
RankDigest fullDigestOf(ImportedFile& file, const Progress& progress);

/// For buildScene() with one metric and filter, and no StackOptions.
class SummaryDigester {
public:
    /// Without a metric, for the capture's default. The filter's rank may be chosen later.
    SummaryDigester(std::optional<Metric> metric, Filter filter, Declarations declarations = {});

    void digest(ImportedFile& file, const Progress& progress) const;

private:
    std::optional<Metric> m_metric;
    Filter m_filter;
    Declarations m_declarations;
};

/// For analyseJob().
class JobDigester {
public:
    static constexpr std::size_t kSparedEvents = 2'000'000;

    /// Files stay whole until they hold `sparedEvents`, so that a small job is never read twice.
    explicit JobDigester(std::size_t sparedEvents = kSparedEvents, Declarations declarations = {});

    void digest(ImportedFile& file, const Progress& progress);
    /// What analyseJob() would make of the whole capture, with the declared kernels. It reads the files of stragglers
    /// and some of their peers again, one at a time, and throws an Error if one has changed.
    [[nodiscard]] JobAnalysis job(const std::shared_ptr<const Capture>& capture, const Progress& progress) const;

private:
    struct DigestedFile {
        std::shared_ptr<const Source> source;
        FileStamp stamp;
        ImportOptions options;
    };

    std::mutex m_mutex;
    std::size_t m_sparedEvents;
    Declarations m_declarations;
    std::map<std::string, DigestedFile> m_files; ///< by name
};

} // namespace ringfire
