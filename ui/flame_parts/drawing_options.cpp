#include "ui/flame_parts/drawing_options.h"

#include <QMenu>

namespace ringfire::ui {

QAction* addViewToggle(QMenu& menu, Session& session, const QString& text, const QString& tip,
                       const std::function<bool(const ViewState&)>& isOn, const Session::Edit& flip)
{
    QAction* action = menu.addAction(text);
    action->setToolTip(tip);
    action->setCheckable(true);
    const auto follow = [action, &session, isOn] { action->setChecked(isOn(session.view())); };
    QObject::connect(action, &QAction::triggered, &session, [&session, flip, follow] {
        session.change(flip);
        follow();
    });
    QObject::connect(&session, &Session::viewChanged, action, follow);
    follow();
    return action;
}

QList<QAction*> addDrawingOptions(QMenu& menu, Session& session)
{
    QAction* fold = addViewToggle(
        menu, session, QObject::tr("Fold &chains"),
        QObject::tr("Draw a chain of frames that each call only the next as one row"),
        [](const ViewState& view) { return view.foldsChains; },
        [](ViewState& view) {
            view.foldsChains = !view.foldsChains;
            view.unfolded.clear();
        });
    QAction* collapse = addViewToggle(
        menu, session, QObject::tr("Collapse &recursion"), QObject::tr("A frame that calls itself gets one box"),
        [](const ViewState& view) { return view.flame.collapseRecursion; },
        [](ViewState& view) { view.flame.collapseRecursion = !view.flame.collapseRecursion; });
    QAction* order = addViewToggle(
        menu, session, QObject::tr("Order siblings by n&ame"), QObject::tr("Otherwise the heaviest comes first"),
        [](const ViewState& view) { return view.flame.order == SiblingOrder::ByName; },
        [](ViewState& view) {
            view.flame.order = view.flame.order == SiblingOrder::ByName ? SiblingOrder::ByWeight : SiblingOrder::ByName;
        });
    return {fold, collapse, order};
}

} // namespace ringfire::ui
