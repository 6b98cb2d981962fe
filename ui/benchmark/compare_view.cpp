#include "ui/benchmark/compare_view.h"

#include "core/load/output_file.h"
#include "core/model/run_file.h"
#include "core/report/comparison_report.h"
#include "core/runs/replay.h"
#include "ui/benchmark/compare_charts.h"
#include "ui/benchmark/compare_words.h"
#include "ui/common/banner.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/option_box.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/session/view.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/fitted_table.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"
#include "ui/widgets/view_bar.h"

#include <QtWidgets>
#include <fmt/core.h>

#include <set>

namespace ringfire::ui {
namespace {

/// A row of the verdicts, which go candidate by candidate.
const ComparedRow& rowOfVerdict(const std::vector<Comparison>& comparisons, std::size_t row)
{
    auto comparison = comparisons.begin();
    for (; row >= comparison->rows.size(); ++comparison)
        row -= comparison->rows.size();
    return comparison->rows[row];
}

TableLook lookOfVerdicts(const std::vector<Comparison>& comparisons, const Table& table)
{
    const auto verdicts = std::ranges::find(table.columns, "verdict", &Column::key) - table.columns.begin();
    const auto colored = [comparisons, verdicts](std::size_t row, int column, int role) -> QVariant {
        constexpr std::array kInks{Ink::Good, Ink::Text, Ink::Bad, Ink::Dim}; // by SpeedVerdict
        if (role != Qt::ForegroundRole || column != verdicts)
            return {};
        return colorOf(kInks[toIndex(rowOfVerdict(comparisons, row).verdict)]);
    };
    return {.centresTextAfterNumbers = true, .ownData = colored};
}

/// Further plans go beside it, as plan-2.json and so on.
void writePlans(const Recording& recording, const std::filesystem::path& path)
{
    const std::vector<Plan> plans = plansOnGroupsFor(recording);
    std::size_t number = 1;
    for (const Plan& plan : plans) {
        std::filesystem::path target = path;
        while (&plan != plans.data() && exists(target))
            target.replace_filename(fmt::format("{}-{}{}", path.stem().string(), ++number, path.extension().string()));
        writeOutput(target, writePlan(plan));
    }
}

} // namespace

CompareView::CompareView(View& owner, CompareStore& store)
    : m_owner(owner)
    , m_store(store)
    , m_baseline(optionBox("Baseline", tr("Baseline"), 28))
    , m_candidates(menuButton("Candidates", tr("Candidates")))
    , m_kind(optionBox("CompareKind", tr("Collective to chart"), 18))
    , m_again(textButton("RunAgain", tr("Run this again here")))
    , m_allColumns(new QAction(tr("All columns"), this))
    , m_states(new QStackedWidget)
    , m_question(new Banner)
    , m_picture(new QWidget)
    , m_headline(styledLabel("CompareHeadline", TextStyle::Figure))
    , m_findings(styledLabel("CompareFindings", TextStyle::Body, Ink::Dim))
    , m_charts(new CompareCharts)
    , m_pages(new Segmented("ComparePages", tr("Table"), {tr("Verdicts"), tr("Where the time went"), tr("Notes")},
                            Segmented::Shape::Tabs))
    , m_common(elidedLabel("CompareCommon"))
    , m_tables(new QStackedWidget)
    , m_rows(new FittedTable("CompareRows", tr("Verdicts")))
    , m_split(new FittedTable("CompareSplit", tr("Where the time went")))
    , m_notes(styledLabel("CompareNotes", TextStyle::Body))
{
    auto* nothing = new Placeholder("NoBaseline");
    nothing->explain(tr("Choose a baseline, or drop one"),
                     tr("It can be a run file, the output of nccl-tests or rccl-tests, NCCL Inspector logs, or a "
                        "CollTrace dump. An open trace serves too."));
    m_states->addWidget(nothing);
    m_states->addWidget(buildResult());
    m_question->setObjectName("CompareQuestion");
    layOutColumn(this, {}, kGap, {m_question, {m_states, 1}});
    connectChoosers();
    addExports();

    connect(&store, &CompareStore::sourcesChanged, this, &CompareView::listSources);
    connect(&store, &CompareStore::sourcesChanged, this, &CompareView::showFindings);
    connect(&store, &CompareStore::resultChanged, this, &CompareView::showResult);
    listSources();
    showResult();
}

QWidget* CompareView::buildResult()
{
    m_findings->setAlignment(Qt::AlignTop);
    m_picture->setAutoFillBackground(true);
    layOutColumn(m_picture, {}, kTight, {m_headline, m_findings, {m_charts, 1}});
    // No splitter, which would not ask how high the wrapped findings are.
    auto* result = new QWidget;
    layOutColumn(result, {}, 0, {{m_picture, 3}, separator(Qt::Horizontal), {buildTables(), 2}});
    return result;
}

QWidget* CompareView::buildTables()
{
    m_notes->setAlignment(Qt::AlignTop);
    m_notes->setMargin(kGap);
    m_notes->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_common->setForegroundRole(QPalette::PlaceholderText);
    m_common->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_tables->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_tables->setMinimumHeight(4 * rowHeight());
    m_tables->addWidget(m_rows);
    m_tables->addWidget(m_split);
    m_tables->addWidget(scrolled(m_notes));
    connect(m_pages, &Segmented::chosen, this, [this](int index) { showPage(toId<Page>(index)); });
    connect(m_rows, &TableView::currentRowChanged, this, [this] {
        const std::optional<std::size_t> row = m_rows->currentRow();
        if (const auto kind = row ? rowOfVerdict(m_store.result().comparisons, *row).run->kind : std::nullopt)
            m_kind->setCurrentText(qs(collectiveName(*kind)));
    });
    auto* pane = new QWidget;
    auto* grid = new QGridLayout(pane);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addWidget(m_pages, 0, 0);
    grid->addWidget(m_common, 0, 1);
    grid->addWidget(m_tables, 1, 0, 1, 2);
    grid->setColumnStretch(1, 1);
    grid->setRowStretch(1, 1);
    return pane;
}

void CompareView::connectChoosers()
{
    connect(m_baseline, &QComboBox::activated, this,
            [this] { m_store.setBaseline(m_baseline->currentData().toInt()); });
    connect(m_candidates->menu(), &QMenu::aboutToShow, this, [this] {
        m_candidates->menu()->clear();
        for (const CompareStore::Source& source : m_store.sources()) {
            if (source.id == m_store.baseline())
                continue;
            QAction* action = m_candidates->menu()->addAction(
                buttonText(source.name.toStdString()), this,
                [this, id = source.id](bool chosen) { m_store.setCandidate(id, chosen); });
            action->setCheckable(true);
            action->setChecked(source.isCandidate);
        }
    });
    connect(m_kind, &QComboBox::currentIndexChanged, this, &CompareView::drawCharts);
    connect(m_kind, &QComboBox::textActivated, this, &CompareView::revealRowsOf);
    m_again->setToolTip(tr("Fills in the form from the baseline or, for a job, benchmarks its collectives"));
    connect(m_again, &QToolButton::clicked, this, &CompareView::runAgainWanted);
    m_allColumns->setCheckable(true);
    connect(m_allColumns, &QAction::toggled, this, &CompareView::showTables);
    // Of one width whatever they come to list, and of less where the bar is full.
    for (QComboBox* box : {m_baseline, m_kind}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        box->setMinimumContentsLength(box == m_kind ? 9 : 24);
        box->setMinimumWidth(3 * kWide);
    }
}

void CompareView::addExports()
{
    for (const auto& [what, title, file] :
         {std::tuple(Export::Csv, tr("The table as CSV…"), "comparison.csv"),
          {Export::Markdown, tr("The comparison as Markdown…"), "comparison.md"},
          {Export::Png, tr("The charts as PNG…"), "comparison.png"},
          {Export::Plan, tr("The baseline as a plan, for a cluster…"), "plan.json"}}) {
        m_exports << exportAction(*this, title, file,
                                  [this, form = what](const QString& path) { exportTo(form, path); });
    }
}

QWidget* CompareView::buildAmounts()
{
    auto* amounts = new QWidget;
    auto* form = new QFormLayout(amounts);
    form->setContentsMargins(kMargin, kGap, kMargin, kGap);
    const auto addAmount = [&](const char* name, const QString& label, const char* unit, double most) {
        auto* box = new QDoubleSpinBox;
        box->setObjectName(name);
        box->setSuffix(unit);
        box->setDecimals(1);
        box->setMaximum(most);
        box->setKeyboardTracking(false);
        form->addRow(label, box);
        return box;
    };
    QDoubleSpinBox* threshold = addAmount("Threshold", tr("Threshold"), "%", 1000);
    QDoubleSpinBox* link = addAmount("LinkSpeed", tr("Link speed"), " GB/s", 9999);
    threshold->setValue(m_store.options().thresholdPercent);
    link->setSpecialValueText(tr("unknown"));
    for (QDoubleSpinBox* box : {threshold, link}) {
        connect(box, &QDoubleSpinBox::valueChanged, this, [this, threshold, link] {
            m_store.setOptions({threshold->value(), link->value() > 0 ? std::optional(link->value()) : std::nullopt});
        });
    }
    return amounts;
}

void CompareView::addControlsTo(ViewBar& bar)
{
    for (QWidget* control : QList<QWidget*>{m_baseline, m_candidates, m_kind, m_again})
        bar.add(control);
    auto* amounts = new QWidgetAction(this);
    amounts->setDefaultWidget(buildAmounts());
    m_options = {amounts, m_allColumns};
    bar.options().addActions(m_options);
}

void CompareView::showControls(bool shown)
{
    for (QWidget* control : QList<QWidget*>{m_baseline, m_candidates, m_kind, m_again})
        control->setVisible(shown);
    for (QAction* option : std::as_const(m_options))
        option->setVisible(shown);
}

void CompareView::setTheme(Theme theme)
{
    m_theme = theme;
    drawCharts();
}

void CompareView::listSources()
{
    QList<std::pair<QString, int>> wanted{{tr("No baseline"), 0}};
    for (const CompareStore::Source& source : m_store.sources())
        wanted.emplace_back(tr("Baseline: %1").arg(source.name), source.id);
    // Rows of a live run arrive while the list may be open.
    for (int i = 0; i < wanted.size(); ++i) {
        while (i < m_baseline->count() && m_baseline->itemData(i) != wanted[i].second)
            m_baseline->removeItem(i);
        if (i == m_baseline->count())
            m_baseline->addItem(wanted[i].first, wanted[i].second);
    }
    while (m_baseline->count() > wanted.size())
        m_baseline->removeItem(m_baseline->count() - 1);
    m_baseline->setCurrentIndex(m_baseline->findData(m_store.baseline()));
    m_candidates->setEnabled(m_store.baseline() != 0 && m_store.sources().size() > 1);
}

void CompareView::showResult()
{
    const CompareStore::Result& result = m_store.result();
    m_again->setEnabled(result.base != nullptr);
    for (const Export what : {Export::Csv, Export::Markdown, Export::Png, Export::Plan})
        m_exports[static_cast<int>(what)]->setEnabled(result.base
                                                      && (what >= Export::Png || !result.comparisons.empty()));
    m_states->setCurrentIndex(result.base ? 1 : 0);
    if (result.base) {
        m_headline->setText(headlineOfComparison(result));
        // The room for them is there before the first rows are.
        m_findings->setMinimumHeight((result.base->steps ? 3 : 1) * m_findings->fontMetrics().lineSpacing() + 2);
        showFindings();
        std::vector<std::string> notes = notesOnComparison(result);
        m_pages->setLabel(static_cast<int>(Page::Notes),
                          notes.empty() ? tr("Notes") : tr("Notes (%1)").arg(notes.size()));
        notes.push_back(verdictRule(m_store.options()));
        m_notes->setText(qs(join(notes, "\n")));
        m_pages->describe(static_cast<int>(Page::Verdicts), qs(notes.back()));
    }
    showTables();
    listKinds();
    drawCharts();
    askForKind();
}

void CompareView::showFindings()
{
    if (m_store.result().base)
        m_findings->setText(findingsText(m_store.result()) + offerOfJob(m_store));
}

void CompareView::showTables()
{
    const std::vector<Comparison>& comparisons = m_store.result().comparisons;
    Table verdicts = m_allColumns->isChecked() ? verdictTable(comparisons) : briefVerdictTable(comparisons);
    verdicts.whenEmpty = "There is no candidate yet.";
    m_common->setText(qs(printable(verdicts.footnote)));
    m_rows->setTable(verdicts, lookOfVerdicts(comparisons, verdicts));
    const bool endsInRemarks = verdicts.columns.back().key == "remark";
    m_rows->fit(endsInRemarks ? QList{m_rows->header()->count() - 1} : QList<int>());
    const bool hadSplit = m_split->topRowCount() > 0;
    m_split->setTable(splitTable(comparisons), {.centresTextAfterNumbers = true});
    m_split->fit();
    const bool hasSplit = m_split->topRowCount() > 0;
    m_pages->setOptionVisible(static_cast<int>(Page::Split), hasSplit);
    showPage(hasSplit == hadSplit ? toId<Page>(m_pages->current()) : (hasSplit ? Page::Split : Page::Verdicts));
}

void CompareView::showPage(Page page)
{
    m_pages->setCurrent(static_cast<int>(page));
    m_tables->setCurrentIndex(static_cast<int>(page));
    m_common->setVisible(page == Page::Verdicts);
}

void CompareView::listKinds()
{
    const CompareStore::Result& result = m_store.result();
    std::set<std::optional<CollectiveKind>> kinds;
    for (std::size_t i = 0; result.base && i <= result.comparisons.size(); ++i) {
        for (const RecordedRun& run : (i == 0 ? result.base : result.comparisons[i - 1].candidate)->runs)
            kinds.insert(run.kind);
    }
    kinds.erase(CollectiveKind::Barrier);
    QStringList names;
    for (const std::optional<CollectiveKind>& kind : kinds)
        names << (kind ? qs(collectiveName(*kind)) : "?");
    m_kind->setEnabled(!names.empty());
    // Rows of a live run arrive while the list may be open.
    if (m_kind->property("kinds").toStringList() == names)
        return;
    const QSignalBlocker quiet(m_kind);
    // The charts stay on their collective, unless only others can be compared.
    QStringList compared;
    for (const Comparison& comparison : result.comparisons) {
        for (const ComparedRow& row : comparison.rows) {
            if (row.ratio && row.run->kind)
                compared << qs(collectiveName(*row.run->kind));
        }
    }
    const QString chosen =
        compared.empty() || compared.contains(m_kind->currentText()) ? m_kind->currentText() : compared.first();
    m_kind->setProperty("kinds", names);
    m_kind->clear();
    m_kind->addItems(names);
    m_kind->setCurrentText(chosen);
}

void CompareView::revealRowsOf(const QString& kindName)
{
    const std::optional<CollectiveKind> kind = collectiveNamed(kindName.toStdString());
    for (std::size_t row = 0; std::cmp_less(row, m_rows->topRowCount()); ++row) {
        if (rowOfVerdict(m_store.result().comparisons, row).run->kind == kind) {
            m_rows->setCurrentRow(row);
            return m_rows->scrollTo(m_rows->currentIndex(), QAbstractItemView::PositionAtTop);
        }
    }
}

void CompareView::askForKind()
{
    m_question->hide();
    for (const CompareStore::Source& source : m_store.sources()) {
        if (!source.data || (!source.isCandidate && source.id != m_store.baseline()))
            continue;
        for (const RecordedRun& run : source.data->runs) {
            if (run.possibleKinds.empty() || run.rows.empty())
                continue;
            std::vector<Banner::Choice> choices;
            choices.reserve(run.possibleKinds.size());
            for (const CollectiveKind kind : run.possibleKinds)
                choices.push_back(
                    {qs(collectiveName(kind)), [this, id = source.id, kind] { m_store.setKind(id, kind); }});
            return m_question->showMessage(tr("Which collective is in %1?").arg(source.name), std::move(choices));
        }
    }
}

void CompareView::showEvent(QShowEvent*)
{
    drawCharts();
}

void CompareView::drawCharts()
{
    // A folder with a log for each pair has very many points, and is seldom looked at here.
    if (!isVisible())
        return;
    m_charts->draw(m_store.result(), m_store.options(), collectiveNamed(m_kind->currentText().toStdString()), m_theme);
}

void CompareView::exportTo(Export what, const QString& path)
{
    if (!m_store.result().base || (what < Export::Png && m_store.result().comparisons.empty()))
        return;
    const QImage image = what == Export::Png ? m_picture->grab().toImage() : QImage();
    m_owner.exportWith(path, [what, path, image, result = m_store.result()](Progress&) {
        if (what == Export::Plan) {
            writePlans(*result.base, toPath(path));
        } else if (what == Export::Png) {
            writeOutput(toPath(path), pngBytes(image));
        } else {
            const Form form = what == Export::Csv ? Form::Csv : Form::Markdown;
            writeOutput(toPath(path), writeReport(comparisonReport(result.comparisons), form));
        }
    });
}

} // namespace ringfire::ui
