#pragma once

#include "core/report/html/html_report.h"
#include "core/report/html/markup.h"

namespace ringfire::page {

/// The job that a page is about.
struct Subject {
    std::shared_ptr<const Scene> scene;
    std::shared_ptr<const JobAnalysis> job;
    std::shared_ptr<const JobPath> path; ///< null without timed events
    std::shared_ptr<const Advice> advice;

    [[nodiscard]] const Filter& filter() const { return scene->request.filter; }
    [[nodiscard]] const RuleSet& rules() const { return scene->rules(); }
    /// Whether a rank is the chosen one, or holds the others up.
    [[nodiscard]] bool standsOut(std::size_t rank) const;
};

// Each is empty if the capture has nothing for it.
Html overviewSection(const Subject& subject, const Peaks& peaks, const Progress& progress);
Html flameSection(const Subject& subject, const Progress& progress);
Html stepsSection(const Subject& subject, const Progress& progress);
Html ranksSection(const Subject& subject, const Progress& progress);
Html operatorsSection(const Subject& subject, const Peaks& peaks, const Progress& progress);
Html collectivesSection(const Subject& subject, const Progress& progress);
Html memorySection(const Subject& subject, const Progress& progress);
Html hangsSection(const Subject& subject);
Html problemsSection(std::vector<Problem> problems, const RuleSet& rules);
Html diffSection(DiffRequest request, const Progress& progress);

} // namespace ringfire::page
