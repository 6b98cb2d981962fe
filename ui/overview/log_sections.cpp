#include "ui/overview/log_sections.h"

#include "core/report/tables/log_tables.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/table_view.h"
#include "ui/common/theme.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {

LogSections::LogSections()
{
    auto* column = layOutColumn(this, {}, kGap);
    const auto add = [&](const char* name, const QString& title, const char* rowNoun, auto tableOf,
                         const QList<int>& widths) {
        auto* table = new TableView(name, title, widths);
        m_parts.push_back({tableOf, rowNoun, table, new Section("LogSection", title, table)});
        column->addWidget(m_parts.back().section);
    };
    add("StackGroups", tr("Ranks by stack"), "stack", stackGroupTable, {30, 0});
    add("LoggedTimeouts", tr("Timeouts in the logs"), "call", loggedTimeoutTable, {26, 16, 0, 22});
    add("LoggedHosts", tr("Hosts in the logs"), "host", loggedHostTable, {20, 14, 10, 0});
    add("LoggedCalls", tr("Collectives in the logs"), "size", loggedCallTable, {0, 8, 16, 11, 11});
    hide();
}

void LogSections::showJob(const std::shared_ptr<const JobAnalysis>& job)
{
    constexpr int kMostRowsInSight = 8;
    const bool hasLogs = job && job->capture->log;
    setVisible(hasLogs);
    for (const Part& part : m_parts) {
        part.table->clear();
        if (!hasLogs)
            continue;
        const Table table = part.tableOf(job);
        part.table->setTable(table, {.centresTextAfterNumbers = true});
        part.table->fitHeightToRows(kMostRowsInSight);
        part.section->setNote(qs(formatCount(table.rowCount, part.rowNoun)));
        part.section->setVisible(table.rowCount > 0);
        // Beside timed events they are only a reference.
        part.section->setOpen(!job->stepTime);
    }
}

} // namespace ringfire::ui
