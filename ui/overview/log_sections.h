#pragma once

#include "core/analysis/job/job_analysis.h"
#include "core/table/table.h"

#include <QWidget>

namespace ringfire::ui {

class Section;
class TableView;

/// What logs and stack dumps say, as a section for each table that has rows.
class LogSections : public QWidget {
public:
    LogSections();

    /// Null empties it.
    void showJob(const std::shared_ptr<const JobAnalysis>& job);

private:
    struct Part {
        Table (*tableOf)(const std::shared_ptr<const JobAnalysis>&);
        const char* rowNoun;
        TableView* table;
        Section* section;
    };

    std::vector<Part> m_parts;
};

} // namespace ringfire::ui
