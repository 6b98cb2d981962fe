#include "ui/operators/row_details.h"

#include "core/report/tables/operator_tables.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/table_view.h"
#include "ui/common/theme.h"
#include "ui/session/choice_named.h"
#include "ui/widgets/segmented.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

/// As OperatorsChoices::page spells them. The first is the default.
constexpr std::array<std::string_view, 2> kRowDetailPages{"", "stacks"};

} // namespace

RowDetails::RowDetails(Session& session)
    : m_session(session)
    , m_pages(new Segmented("OperatorPages", tr("Parts of the chosen row"), {tr("Kernels"), tr("Stacks")},
                            Segmented::Shape::Tabs))
    , m_figures(elidedLabel("OperatorRowFigures"))
    , m_tables(new QStackedWidget)
    , m_kernels(new TableView("OperatorKernels", tr("Kernels of the chosen row"), {0, 11, 10, 8, 6, 9}))
    , m_stacks(new TableView("OperatorStacks", tr("Stacks of the chosen row"), {0, 7, 9}))
{
    m_pages->describe(0, tr("Double-click one to see its longest run in the timeline."));
    m_pages->describe(1, tr("Double-click one to see it in the flame graph."));
    for (TableView* table : {m_kernels, m_stacks}) {
        connect(table, &TableView::followed, &session, &Session::lookUpEvidence);
        m_tables->addWidget(table);
    }
    auto* head = layOutRow(nullptr, {}, kMargin, {m_pages, {m_figures, 1}});
    layOutColumn(this, {}, 0, {head, {m_tables, 1}});
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

    connect(m_pages, &Segmented::chosen, this, [this](int index) {
        m_session.amend([index](ViewState& view) { view.operators.page = kRowDetailPages.at(index); });
    });
    connect(&session, &Session::viewChanged, this, &RowDetails::followPage);
    session.watch(m_work, {Tab::Operators});
    followPage();
}

void RowDetails::followPage()
{
    const int index = choiceNamed(kRowDetailPages, m_session.view().operators.page, 0);
    m_pages->setCurrent(index);
    m_tables->setCurrentIndex(index);
}

void RowDetails::showRow(const std::shared_ptr<const OperatorListing>& listing, std::optional<std::size_t> row)
{
    m_kernels->clear();
    m_stacks->clear();
    if (!listing || !row) {
        m_figures->clear();
        return m_work.cancel();
    }
    m_figures->setText(qs(printable(describeOneCall(listing->rows[*row]))));
    m_work.start([this, listing, index = *row](Progress& progress) {
        const OperatorRow& chosen = listing->rows[index];
        return [this, kernels = launchTable(listing, launchesOfRow(*listing->capture, chosen, progress)),
                stacks = workStackTable(listing, stacksOfRow(*listing->capture, chosen, progress))] {
            m_kernels->setTable(kernels);
            m_stacks->setTable(stacks);
        };
    });
}

} // namespace ringfire::ui
