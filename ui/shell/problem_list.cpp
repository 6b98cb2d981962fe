#include "ui/shell/problem_list.h"

#include "core/report/summary.h"
#include "ui/common/icons.h"

namespace ringfire::ui {

ProblemList::ProblemList(CaptureStore& store, Session& session)
    : TableView("ProblemRows", tr("Problems"), {21, 20, 6, 14, 0})
    , m_store(store)
    , m_session(session)
{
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
    const auto& capture = m_session.request().capture;
    m_shown = capture;
    const std::vector<Problem> problems = m_store.problemsBeside(capture.get());
    const auto icon = [this, problems](std::size_t row, int column, int role) -> QVariant {
        if (column > 0 || role != Qt::DecorationRole)
            return {};
        return isDamage(problems[row].kind) ? iconNamed("warning", Ink::Warning) : iconNamed("info", Ink::Dim);
    };
    setTable(problemTable(problems).select({"Kind", "File", "Count", "First at", "What was done"}), {.ownData = icon});
}

} // namespace ringfire::ui
