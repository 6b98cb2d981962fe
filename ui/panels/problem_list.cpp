#include "ui/panels/problem_list.h"

#include "ui/common/strings.h"
#include "ui/common/tables.h"

namespace ringfire::ui {

ProblemList::ProblemList(CaptureStore& store, Session& session, QWidget* parent)
    : QTreeWidget(parent)
    , m_store(store)
    , m_session(session)
{
    setHeaderLabels({tr("Kind"), tr("File"), tr("Count"), tr("First at"), tr("What was done")});
    setUpTable(*this, tr("Problems"), {19, 18, 6, 13, 0});
    setTextElideMode(Qt::ElideRight);
    connect(&store, &CaptureStore::changed, this, &ProblemList::rebuild);
    connect(&session, &Session::requestChanged, this, [this] {
        if (m_shown.lock() != m_session.request().capture)
            rebuild();
    });
    rebuild();
}

void ProblemList::rebuild()
{
    clear();
    const auto& capture = m_session.request().capture;
    m_shown = capture;
    std::vector<Problem> problems = m_store.refusals();
    if (capture)
        problems.insert(problems.end(), capture->problems.begin(), capture->problems.end());
    std::ranges::stable_partition(problems, isDamage, &Problem::kind);
    for (const Problem& problem : problems) {
        auto* item = new QTreeWidgetItem(this,
                                         {qs(problemName(problem.kind)), qs(printable(baseName(problem.file))),
                                          qs(formatCount(static_cast<Weight>(problem.count))), qs(problem.first.text()),
                                          qs(problem.explanation())});
        item->setIcon(0,
                      style()->standardIcon(isDamage(problem.kind) ? QStyle::SP_MessageBoxWarning
                                                                   : QStyle::SP_MessageBoxInformation));
        item->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
        for (int column = 0; column < columnCount(); ++column)
            item->setToolTip(column, plainTip(problem.message()));
    }
    setWindowTitle(problems.empty() ? tr("Problems") : tr("Problems (%1)").arg(problems.size()));
}

} // namespace ringfire::ui
