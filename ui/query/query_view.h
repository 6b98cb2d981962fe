#pragma once

#include "core/sql/sql_query.h"
#include "ui/session/session.h"
#include "ui/session/view.h"

class QLabel;
class QPlainTextEdit;
class QSettings;
class QToolButton;

namespace ringfire::ui {

class FittedTable;

/// An SQL query above its rows.
class QueryView : public View {
    Q_OBJECT
public:
    /// The settings keep the history.
    QueryView(Session& session, QSettings& settings);

    [[nodiscard]] QList<QAction*> shareActions() const override { return {m_csv, m_database}; }
    [[nodiscard]] QList<Gesture> gestures() const override;

protected:
    void showEvent(QShowEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    /// All that the tables depend on.
    struct Subject {
        std::shared_ptr<const Capture> capture;
        std::shared_ptr<const RuleSet> rules;
        std::optional<double> teraflops, gigabytesPerSecond;

        [[nodiscard]] SqlInputs inputs() const;
        bool operator==(const Subject&) const = default;
    };

    QWidget* buildBar();
    QWidget* buildResults();
    void fillHistory();
    void remember(const QString& query);
    void replaceText(const QString& query);
    void run(const QString& query);
    void cancel();
    void refresh();
    void start();
    void showResult(const std::shared_ptr<const QueryResult>& result, const Table& table, Nanos took);
    void showFailure(const QString& message, std::optional<std::size_t> offset);
    void clearResult(const QString& status);
    void enableControls();
    void exportCsv(const QString& path);
    void exportDatabase(const QString& path);

    Session& m_session;
    QSettings& m_settings;
    Subject m_subject;
    std::shared_ptr<SqlCatalog> m_catalog; ///< null until the subject has been asked something
    std::string m_query; ///< the last that was started
    bool m_remembersQuery = false; ///< the user asked for it just now
    std::shared_ptr<const QueryResult> m_result;

    QToolButton* m_run;
    QToolButton* m_cancel;
    QToolButton* m_history;
    QLabel* m_status;
    QPlainTextEdit* m_editor;
    QLabel* m_fault;
    QLabel* m_notes;
    FittedTable* m_table;
    QAction* m_csv;
    QAction* m_database;
    BackgroundTask m_work{this};
};

} // namespace ringfire::ui
