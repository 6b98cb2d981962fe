#include "ui/flame/top_frames.h"

#include "core/report/tables/scene_tables.h"
#include "ui/common/strings.h"

#include <QtWidgets>

namespace ringfire::ui {

TopFrames::TopFrames(Session& session)
    : TableView("TopFrames", tr("Top frames"), {0, 19, 14, 7, 8, 8, 7})
    , m_session(session)
{
    constexpr int kSelfColumn = 5;
    sortByColumn(kSelfColumn, Qt::DescendingOrder);
    setSortingEnabled(true);
    connect(&session, &Session::sceneChanged, this, &TopFrames::refresh);
    connect(&session, &Session::lookChanged, this, &TopFrames::refresh);
    connect(&session, &Session::selectionChanged, this, &TopFrames::followSelection);
    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this, [this](const QItemSelection& chosen) {
        if (!m_following && !chosen.empty())
            m_session.select(
                (*m_session.scene()->frameTotals)[m_frames[TableModel::rowOf(chosen[0].topLeft())]].heaviestBox);
    });
    connect(this, &QTreeView::activated, this, [this] { m_session.zoomTo(m_session.selected().value_or(kRootBox)); });
}

void TopFrames::refresh()
{
    const int scroll = verticalScrollBar()->value();
    const std::shared_ptr<const Scene>& scene = m_session.scene();
    if (scene) {
        m_frames = topFramesOf(*scene);
        setTable(topFrameTable(scene, m_frames), {scene->request.rules, m_session.look().theme});
    } else {
        m_frames.clear();
        clear();
    }
    followSelection();
    verticalScrollBar()->setValue(scroll);
}

void TopFrames::followSelection()
{
    const QScopedValueRollback following(m_following, true);
    const auto box = m_session.selected();
    if (!box)
        return setCurrentIndex({});
    const FrameId frame = m_session.scene()->flame->tree().frame(*box);
    // The heaviest frames stay in sight, wherever the selected one is listed.
    setAutoScroll(false);
    setCurrentRow(static_cast<std::size_t>(std::ranges::find(m_frames, frame) - m_frames.begin()));
    setAutoScroll(true);
}

void TopFrames::contextMenuEvent(QContextMenuEvent* event)
{
    if (!currentIndex().isValid())
        return;
    const FrameId frame = m_frames[*currentRow()];
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addAction(tr("Copy name"), [name = qs(m_session.scene()->capture().frames[frame].name)] {
        QApplication::clipboard()->setText(name);
    });
    emit frameMenuOpening(menu, frame);
    menu->popup(event->globalPos());
}

} // namespace ringfire::ui
