#include "ui/query/query_view.h"

#include "core/load/output_file.h"
#include "core/sql/query_error.h"
#include "core/sql/query_examples.h"
#include "core/sql/query_report.h"
#include "core/sql/sql_export.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/peaks_with.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/fitted_table.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr std::size_t kQueryRowsShown = 10'000;
constexpr const char* kQueryHistoryKey = "query/history";

/// On one line, and without its comments.
QString titleOfQuery(QString query)
{
    static const QRegularExpression comments("^\\s*--.*$", QRegularExpression::MultilineOption);
    return buttonText(elideMiddle(query.remove(comments).simplified().toStdString(), 90));
}

} // namespace

SqlInputs QueryView::Subject::inputs() const
{
    return {capture, rules, std::bind_front(peaksWith, teraflops, gigabytesPerSecond)};
}

QueryView::QueryView(Session& session, QSettings& settings)
    : m_session(session)
    , m_settings(settings)
    , m_run(textButton("RunQuery", tr("Run")))
    , m_cancel(textButton("CancelQuery", tr("Cancel")))
    , m_history(menuButton("QueryHistory", tr("History")))
    , m_status(elidedLabel("QueryStatus"))
    , m_editor(new QPlainTextEdit)
    , m_fault(plainLabel("QueryFault"))
    , m_notes(styledLabel("QueryNotes", TextStyle::Small, Ink::Dim))
    , m_table(new FittedTable("QueryRows", tr("The rows of the query")))
    , m_csv(exportAction(*this, tr("Rows as CSV…"), "query.csv", [this](const QString& path) { exportCsv(path); }))
    , m_database(exportAction(*this, tr("All tables as SQLite…"), "job.sqlite",
                              [this](const QString& path) { exportDatabase(path); }))
{
    m_editor->setObjectName("QueryText");
    m_editor->setAccessibleName(tr("The query"));
    m_editor->setFont(fontOf(TextStyle::Code));
    m_editor->setPlaceholderText("SELECT name, dur, id FROM slice ORDER BY dur DESC LIMIT 10");
    m_editor->setTabChangesFocus(true);
    m_editor->setAcceptDrops(false); // a dropped capture is the window's
    m_editor->viewport()->setAcceptDrops(false);
    m_editor->installEventFilter(this);
    setFocusProxy(m_editor);

    auto* writing = new QWidget;
    layOutColumn(writing, {kMargin, 0, kMargin, kGap}, kGap, {m_editor});
    QSplitter* panes = splitter(Qt::Vertical, {writing, buildResults()});
    panes->setSizes({600, 1400});
    layOutColumn(this, {}, 0, {buildBar(), {panes, 1}});
    clearResult({});

    connect(&session, &Session::viewChanged, this, &QueryView::refresh);
    connect(&session, &Session::requestChanged, this, &QueryView::refresh);
    connect(&session, &Session::lookChanged, this,
            [this] { showFault(*m_fault, m_fault->text(), m_session.look().theme); });
    connect(m_editor, &QPlainTextEdit::textChanged, this, &QueryView::enableControls);
    for (const BackgroundTask* task : {&m_work, &exportTask()})
        connect(task, &BackgroundTask::runningChanged, this, &QueryView::enableControls);
    connect(&m_work, &BackgroundTask::failed, this, [this](const QString& message) { showFailure(message, {}); });
}

QWidget* QueryView::buildBar()
{
    m_run->setToolTip(tr("Runs the query (Ctrl+Return)"));
    connect(m_run, &QToolButton::clicked, this, [this] { run(m_editor->toPlainText()); });
    m_cancel->setToolTip(tr("Stops the query or the export that is running"));
    connect(m_cancel, &QToolButton::clicked, this, &QueryView::cancel);

    QToolButton* examples = menuButton("QueryExamples", tr("Examples"));
    for (const QueryExample& example : queryExamples())
        examples->menu()->addAction(qs(example.title), this, [this, query = qs(example.query)] { run(query); });
    examples->menu()->addSeparator();
    QMenu* columns = examples->menu()->addMenu(tr("The columns of a table"));
    for (const SqlTableInfo& table : allSqlTables()) {
        const QString name = qs(table.name);
        columns->addAction(name, this,
                           [this, name] { run("SELECT name, type FROM pragma_table_info('" + name + "')"); });
    }
    connect(m_history->menu(), &QMenu::aboutToShow, this, &QueryView::fillHistory);
    m_status->setForegroundRole(QPalette::PlaceholderText);

    auto* bar = new ViewBar;
    for (QWidget* control : {m_run, m_cancel, examples, m_history})
        bar->add(control);
    bar->add(m_status, 1);
    return bar;
}

QWidget* QueryView::buildResults()
{
    m_table->setSortingEnabled(true);
    connect(m_table, &TableView::followed, &m_session, &Session::lookUpEvidence);
    m_fault->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* results = new QWidget;
    layOutColumn(results, {kMargin, kGap, kMargin, kGap}, kGap, {m_fault, {m_table, 1}, m_notes});
    return results;
}

QList<View::Gesture> QueryView::gestures() const
{
    return {{tr("Ctrl+Return"), tr("Run the query")},
            {tr("Esc, in the query"), tr("Cancel it, or else go to the rows")},
            {tr("Double-click a row, or Return"), tr("Show its slice on the timeline")}};
}

bool QueryView::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return View::eventFilter(watched, event);
    const auto& key = static_cast<QKeyEvent&>(*event);
    const bool runs =
        (key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter) && key.modifiers().testFlag(Qt::ControlModifier);
    if (!runs && key.key() != Qt::Key_Escape)
        return false;
    event->accept();
    if (event->type() == QEvent::ShortcutOverride)
        return true;
    if (runs)
        m_run->click();
    else if (m_cancel->isEnabled())
        cancel();
    else
        m_table->setFocus();
    return true;
}

void QueryView::fillHistory()
{
    QMenu& menu = *m_history->menu();
    menu.clear();
    for (const QString& query : m_settings.value(kQueryHistoryKey).toStringList()) {
        menu.addAction(titleOfQuery(query), this, [this, query] { run(query); })
            ->setToolTip(plainTip(query.simplified().toStdString()));
    }
    menu.addSeparator();
    menu.addAction(tr("Clear the history"), this, [this] {
        m_settings.remove(kQueryHistoryKey);
        enableControls();
    });
}

void QueryView::remember(const QString& query)
{
    constexpr qsizetype kQueriesKept = 25;
    QStringList queries = m_settings.value(kQueryHistoryKey).toStringList();
    queries.removeAll(query);
    queries.prepend(query);
    m_settings.setValue(kQueryHistoryKey, queries.mid(0, kQueriesKept));
}

/// As an edit, so that Ctrl+Z brings back what was being written.
void QueryView::replaceText(const QString& query)
{
    if (query == m_editor->toPlainText())
        return;
    QTextCursor all(m_editor->document());
    all.select(QTextCursor::Document);
    all.insertText(query);
    m_editor->moveCursor(QTextCursor::Start);
}

void QueryView::run(const QString& query)
{
    replaceText(query);
    m_query = query.toStdString();
    m_session.change([this](ViewState& view) { view.query = m_query; });
    start();
    m_remembersQuery = true;
}

void QueryView::cancel()
{
    if (m_work.isRunning())
        clearResult(tr("Cancelled."));
    else
        emit noticed(tr("The export was cancelled."));
    (m_work.isRunning() ? m_work : exportTask()).cancel();
}

void QueryView::showEvent(QShowEvent*)
{
    refresh();
}

void QueryView::refresh()
{
    const ViewState& view = m_session.view();
    const Subject subject{m_session.request().capture, m_session.request().rules,
                          peakIfSensible(view.operators.peakTeraflops),
                          peakIfSensible(view.operators.peakGigabytesPerSecond)};
    // A hidden view lets go of a capture that is no longer shown.
    if (subject != m_subject) {
        m_work.cancel();
        m_subject = subject;
        m_catalog.reset();
        clearResult({});
    }
    const QueryExample& example = subject.capture ? firstExampleFor(*subject.capture) : queryExamples().front();
    const std::string query(view.query.empty() ? example.query : view.query);
    if (!isVisible() || (m_catalog && query == m_query))
        return;
    if (query != m_query)
        replaceText(qs(query));
    m_query = query;
    start();
}

void QueryView::start()
{
    if (!m_subject.capture || !m_subject.rules)
        return;
    if (!m_catalog)
        m_catalog = std::make_shared<SqlCatalog>(m_subject.inputs());
    m_remembersQuery = false;
    clearResult(tr("Running…"));
    m_work.start([this, catalog = m_catalog, query = m_query](Progress& progress) -> BackgroundTask::Publication {
        QElapsedTimer clock;
        clock.start();
        try {
            const auto result =
                std::make_shared<const QueryResult>(runQuery(*catalog, query, progress, kQueryRowsShown));
            return [this, result, table = queryTable(result), took = clock.nsecsElapsed()] {
                showResult(result, table, took);
            };
        } catch (const QueryError& error) {
            return [this, message = qs(error.what()), offset = error.offset] { showFailure(message, offset); };
        }
    });
}

void QueryView::showResult(const std::shared_ptr<const QueryResult>& result, const Table& table, Nanos took)
{
    m_result = result;
    if (m_remembersQuery)
        remember(qs(m_query));
    m_table->sortByColumn(-1, Qt::AscendingOrder);
    m_table->setTable(table);
    QList<int> texts;
    for (int column = 0; column < std::ssize(table.columns); ++column) {
        if (table.columns[column].quantity == Quantity::Text)
            texts << column;
    }
    // With many columns the table scrolls in any case, so cutting the names would gain nothing.
    constexpr std::size_t kColumnsInView = 8;
    if (table.columns.size() > kColumnsInView)
        m_table->fit(texts);
    else
        m_table->fitNames(texts);
    m_table->setSortingEnabled(!result->isCutShort); // the largest of some rows would pass for the largest of all
    const QString rows = qs(formatCount(result->rowCount(), "row"));
    m_status->setText(
        (result->isCutShort ? tr("The first %1, in %2") : tr("%1 in %2")).arg(rows, qs(formatTime(took))));
    QStringList notes{tr("A query reads all ranks and steps, whatever is chosen above.")};
    for (const std::string& note : result->notes)
        notes << qs(note);
    if (result->isCutShort)
        notes << tr("There are more rows. To get them all, use Share > Rows as CSV.");
    if (result->rowCount() > 0)
        notes << (table.evidence ? tr("Double-click a row to see its slice on the timeline.")
                                 : tr("A row leads to the timeline if it has the id of a slice."));
    showText(*m_notes, notes.join(' '));
    enableControls();
}

void QueryView::showFailure(const QString& message, std::optional<std::size_t> offset)
{
    clearResult({});
    showFault(*m_fault, message, m_session.look().theme);
    if (!offset || m_editor->toPlainText() != qs(m_query))
        return;
    QTextCursor place(m_editor->document());
    place.setPosition(static_cast<int>(qs(std::string_view(m_query).substr(0, *offset)).size()));
    place.movePosition(QTextCursor::EndOfWord, QTextCursor::KeepAnchor);
    m_editor->setTextCursor(place);
    m_editor->setFocus();
}

void QueryView::clearResult(const QString& status)
{
    m_result.reset();
    m_table->setTable({});
    m_status->setText(status);
    showText(*m_fault, {});
    showText(*m_notes, {});
    enableControls();
}

void QueryView::enableControls()
{
    m_run->setEnabled(!m_editor->toPlainText().trimmed().isEmpty());
    m_cancel->setEnabled(m_work.isRunning() || exportTask().isRunning());
    m_history->setEnabled(m_settings.contains(kQueryHistoryKey));
    m_csv->setEnabled(m_result && !exportTask().isRunning());
    m_database->setEnabled(m_subject.capture && !exportTask().isRunning());
}

// An export makes tables of its own, so that no query has to wait for it.

void QueryView::exportCsv(const QString& path)
{
    if (!m_result)
        return;
    emit noticed(tr("Writing %1…").arg(path));
    exportWith(path, [path, shown = m_result, query = m_query, inputs = m_subject.inputs()](Progress& progress) {
        SqlCatalog catalog(inputs);
        const auto all =
            shown->isCutShort ? std::make_shared<const QueryResult>(runQuery(catalog, query, progress)) : shown;
        const std::string csv = writeCsv(queryTable(all));
        progress.throwIfCancelled();
        writeOutput(toPath(path), csv);
    });
}

void QueryView::exportDatabase(const QString& path)
{
    if (!m_subject.capture)
        return;
    emit noticed(tr("Writing %1…").arg(path));
    exportWith(path, [path, inputs = m_subject.inputs()](Progress& progress) {
        SqlCatalog catalog(inputs);
        exportSqlTables(catalog, toPath(path), progress);
    });
}

} // namespace ringfire::ui
