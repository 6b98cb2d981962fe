#pragma once

#include "core/table/report.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QVBoxLayout;

namespace ringfire::ui {

class View;
class ViewBar;

/// What the pages on hosts and on tuning share: a chooser in the bar, a headline with its findings, and exports.
class SweepPage : public QWidget {
    Q_OBJECT
public:
    void addControlsTo(ViewBar& bar);
    void showControls(bool shown);
    [[nodiscard]] const QList<QAction*>& exports() const { return m_exports; }

protected:
    /// Called when the export is asked for. What it returns runs in the background, and gives the file's contents.
    using Export = std::function<std::function<std::string()>()>;

    /// `owner` runs the exports. `name` begins those of its parts.
    SweepPage(View& owner, const QByteArray& name, const QString& chooserTitle);

    /// Shows the chosen one of the options.
    virtual void showChoice(std::size_t choice) = 0;
    /// Keeps the choice if it is still among them, and else takes `preferred`. There must be an option.
    void offer(const std::vector<std::string>& options, std::size_t preferred);
    void say(const std::string& headline, const std::vector<std::string>& findings,
             const std::vector<std::string>& notes);
    void setBody(QWidget* body);
    void addExport(const QString& title, const QString& fileName, const Export& prepare);
    /// The table as CSV, the report as Markdown, and the page as PNG. `prepare` is called as an Export is.
    void addReportExports(const QString& stem, const std::function<std::function<Report()>()>& prepare);

    void changeEvent(QEvent* event) override;

private:
    View& m_owner;
    QComboBox* m_chooser;
    QLabel* m_headline;
    QLabel* m_findings;
    QLabel* m_notes;
    QVBoxLayout* m_column;
    QList<QAction*> m_exports;
};

} // namespace ringfire::ui
