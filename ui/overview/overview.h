#pragma once

#include "core/analysis/overview/job_overview.h"
#include "ui/session/analysis_store.h"
#include "ui/session/view.h"

class QBoxLayout;
class QLabel;
class QSettings;
class QStackedLayout;

namespace ringfire::ui {

class AdviceList;
class DomainBars;
class FigureRow;
class Heading;
class PartsBar;
class PathSummary;
class Placeholder;
class RankBars;
class RankTable;
class Section;

/// The first screen: how long a step takes, what it waits for, what to fix, and the ranks. All of it leads to its
/// evidence.
class Overview : public View {
    Q_OBJECT
public:
    Overview(Session& session, AnalysisStore& store);

    /// For the command that opens a source line.
    void useSettings(QSettings& settings);
    /// A few words above the headline, on what a bundled example is. Empty for none.
    void setIntroduction(const QString& text);

protected:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QWidget* buildPage();
    QLayout* buildColumns();
    /// Side by side if there is the width for both, and the right one has more than a remark.
    void arrangeColumns();
    void refresh();
    /// What needs no pass over the events of a pack.
    void showDigestsFirst(const std::shared_ptr<const JobAnalysis>& job, const Filter& filter);
    void showOverview(const std::shared_ptr<const JobOverview>& overview);
    void showHeadline();
    void showDomains(const std::shared_ptr<const Scene>& scene, const Totals& totals);
    void showPart(StepPart part);
    /// What is on the screen belongs to the view as it is now.
    [[nodiscard]] bool isUpToDate() const;

    Session& m_session;
    AnalysisStore& m_store;
    std::shared_ptr<const JobOverview> m_overview;
    std::optional<double> m_peakTeraflops; ///< the user's own, which its figures were made with

    QStackedLayout* m_pages;
    Placeholder* m_waiting;
    QWidget* m_introduction = nullptr;
    QLabel* m_introductionText;
    QLabel* m_headline;
    FigureRow* m_figures;
    PathSummary* m_path;
    Heading* m_barHeading;
    PartsBar* m_bar;
    QBoxLayout* m_columns = nullptr;
    AdviceList* m_findings;
    Heading* m_ranksHeading;
    RankBars* m_ranks;
    Heading* m_domainsHeading;
    DomainBars* m_domains;
    QLabel* m_advice;
    RankTable* m_rankTable;
    Section* m_rankSection;
    BackgroundTask m_task{this};
};

} // namespace ringfire::ui
