#pragma once

#include "core/analysis/overview/job_overview.h"
#include "ui/session/analysis_store.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QSettings;

namespace ringfire::ui {

class FindingCards;
class Heading;
class LogSections;
class Section;
class TableView;

/// What to fix. Failures and caveats show at once, and the causes of a slow step once their gains are worked out.
class AdviceList : public QWidget {
    Q_OBJECT
public:
    AdviceList(Session& session, AnalysisStore& store);

    void useSettings(QSettings& settings);
    /// Null empties the list.
    void showOverview(std::shared_ptr<const JobOverview> overview);
    /// Null until it is worked out.
    [[nodiscard]] const std::shared_ptr<const Advice>& advice() const { return m_advice; }

signals:
    void adviceChanged();

private:
    void showFailuresAndCaveats();
    void findAdvice();
    void showAdvice(std::shared_ptr<const Advice> advice);
    void showHeading();

    Session& m_session;
    AnalysisStore& m_store;
    std::shared_ptr<const JobOverview> m_overview;
    std::shared_ptr<const Verdicts> m_verdicts; ///< of the newest advice that was started
    std::shared_ptr<const Advice> m_advice;

    Heading* m_heading;
    FindingCards* m_failures;
    FindingCards* m_causes;
    QLabel* m_remark;
    QPushButton* m_loadEvents;
    FindingCards* m_caveats;
    LogSections* m_logs;
    TableView* m_sites;
    Section* m_siteSection;
    QLabel* m_unchecked;
    Section* m_uncheckedSection;
    BackgroundTask m_task{this};
};

} // namespace ringfire::ui
