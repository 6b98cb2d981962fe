#include "ui/flame/flame_view.h"

#include "core/analysis/flame/module_stacks.h"
#include "core/analysis/overview/contents.h"
#include "core/load/output_file.h"
#include "core/model/frame_text.h"
#include "core/report/flame_export.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/flame/flame_bar.h"
#include "ui/flame/top_frames.h"
#include "ui/flame_parts/breadcrumb.h"
#include "ui/flame_parts/graph_export.h"
#include "ui/flame_parts/legend.h"
#include "ui/widgets/export_action.h"
#include "ui/widgets/sections.h"

#include <QtWidgets>

namespace ringfire::ui {

FlameView::FlameView(Session& session, LongestSlice& longest)
    : m_session(session)
    , m_longest(longest)
    , m_bar(new FlameBar(session))
    , m_canvas(new FlameCanvas(session))
    , m_legend(new Legend(session))
    , m_sum(styledLabel("FlameSum", TextStyle::Small, Ink::Dim))
    , m_advice(styledLabel("FlameAdvice", TextStyle::Small, Ink::Dim))
{
    auto* frames = new TopFrames(session);
    auto* lower = new QWidget;
    layOutColumn(lower, {kGap, 0, kTight, 0}, kGap, {frames});
    QSplitter* panes = splitter(Qt::Vertical, {buildGraph(), lower});
    panes->setSizes({7400, 2600});
    layOutColumn(this, {}, 0, {m_bar, {panes, 1}});
    setFocusProxy(m_canvas);
    buildShareActions();

    connect(&session, &Session::sceneChanged, this, &FlameView::refresh);
    connect(m_canvas, &BoxCanvas::selectionShown, this, &View::hitsChanged);
    connect(m_canvas, &BoxCanvas::menuRequested, this, &FlameView::showFrameMenu);
    connect(frames, &TopFrames::frameMenuOpening, this, [this](QMenu* menu, FrameId shown) {
        const FrameId frame = recordedFrameOf(m_session.scene()->capture(), shown);
        menu->addAction(tr("Show the longest in the timeline"), this, [this, frame] { m_longest.show(frame); });
        emit frameMenuOpening(menu, frame);
    });
    refresh();
}

QWidget* FlameView::buildGraph()
{
    auto* graph = new QWidget;
    // The legend's entries have padding of their own, and their swatches are to stand flush with the boxes.
    auto* outer = layOutColumn(graph, {kMargin - kTight, 0, kMargin - kTight, 0}, kTight, {m_legend});
    auto* column = layOutColumn(nullptr, {kTight, 0, kTight, 0}, 0, {{m_canvas, 1}, m_advice});
    m_sum->setWordWrap(false);
    m_sum->setMinimumWidth(0);
    auto* foot = new QHBoxLayout;
    foot->addWidget(new Breadcrumb(*m_canvas), 1);
    foot->addWidget(m_sum);
    column->addLayout(foot);
    outer->addLayout(column, 1);
    return graph;
}

void FlameView::buildShareActions()
{
    const auto write = [this](const QString& path) { exportTo(path); };
    QAction* copy = copyPictureAction(*this, [this] { return picture(); });
    const QList<FileKind> pictures{{tr("SVG picture (*.svg)"), ".svg"}, {tr("PNG picture (*.png)"), ".png"}};
    const QList<FileKind> stacks{{tr("Folded stacks (*.folded)"), ".folded"},
                                 {tr("Speedscope profile (*.speedscope.json)"), ".speedscope.json"}};
    m_shareActions = {exportAction(*this, tr("Export picture…"), "flame", write, pictures), copy,
                      exportAction(*this, tr("Export stacks…"), "flame", write, stacks)};
}

void FlameView::addActionsTo(QMenu& menu)
{
    const auto add = [&](const QString& text, const QList<QKeySequence>& keys, const std::function<void()>& run) {
        QAction* action = menu.addAction(text, this, [this, run] {
            if (m_session.scene())
                run();
        });
        action->setShortcuts(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
        m_canvas->addAction(action);
        return action;
    };
    const auto addForFrame = [&](const QString& text, const QList<QKeySequence>& keys,
                                 const std::function<void(BoxId)>& run) {
        m_frameActions << add(text, keys, [this, run] {
            if (m_session.selected())
                run(*m_session.selected());
        });
    };

    add(tr("&Next hit"), {Qt::Key_Return, Qt::Key_Enter}, [this] { stepThroughHits(1); });
    add(tr("&Previous hit"), {Qt::SHIFT | Qt::Key_Return}, [this] { stepThroughHits(-1); });
    menu.addSeparator();
    add(tr("Zoom &in"), {Qt::Key_Plus, Qt::Key_Equal}, [this] { m_canvas->zoomBy(1.6); });
    add(tr("Zoom &out"), {Qt::Key_Minus}, [this] { m_canvas->zoomBy(1 / 1.6); });
    add(tr("Zoom to &everything"), {Qt::Key_0}, [this] { m_session.zoomTo(kRootBox); });
    addForFrame(tr("&Zoom to frame"), {Qt::Key_F}, [this](BoxId box) { m_session.zoomTo(box); });
    addForFrame(tr("Show the &longest in the timeline"), {Qt::Key_T}, [this](BoxId box) { m_longest.show(box); });
    addForFrame(tr("&Copy name"), {QKeySequence::Copy},
                [this](BoxId box) { QApplication::clipboard()->setText(qs(m_session.scene()->frameOf(box).name)); });
    addForFrame(tr("Copy s&tack"), {}, [this](BoxId box) {
        const Scene& scene = *m_session.scene();
        std::vector<FrameId> stack = scene.flame->tree().stack(box);
        if (scene.flame->options().direction == Direction::BottomUp)
            std::ranges::reverse(stack);
        QApplication::clipboard()->setText(qs(writeStack(stack, scene.capture().frames)));
    });
    menu.addSeparator();
    menu.addActions(m_bar->drawingActions());
    QAction* collapse = m_bar->drawingActions().at(1);
    collapse->setShortcut(Qt::Key_R);
    collapse->setShortcutContext(Qt::WidgetShortcut);
    m_canvas->addAction(collapse);
}

void FlameView::refresh()
{
    const auto& scene = m_session.scene();
    m_sum->setText(scene ? qs(describeSum(scene->capture(), scene->request.metric, scene->request.filter)) : QString());
    showText(*m_advice, scene ? qs(scene->advice) : QString());
    for (QAction* action : std::as_const(m_shareActions))
        action->setEnabled(scene != nullptr);
}

QString FlameView::hits() const
{
    const auto& scene = m_session.scene();
    if (!scene || scene->request.search.empty())
        return {};
    const Search& search = *scene->search;
    const QString place = m_canvas->placeAmong(search.hits);
    return search.hits.empty() ? place : place + ", " + qs(formatShare(search.weight, scene->totals->total));
}

void FlameView::stepThroughHits(int direction)
{
    if (const auto& scene = m_session.scene(); scene && !scene->request.search.empty())
        m_canvas->stepThrough(scene->search->hits, direction);
}

void FlameView::showFrameMenu(const QPoint& position)
{
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(m_frameActions);
    const Scene& scene = *m_session.scene();
    if (const BoxId box = *m_session.selected(); box != kRootBox)
        emit frameMenuOpening(menu, recordedFrameOf(scene.capture(), scene.flame->tree().frame(box)));
    menu->popup(position);
}

QImage FlameView::picture()
{
    const Scene& scene = *m_session.scene();
    return titledPicture(qs(printable(scene.capture().name + ": " + scene.describe())), *m_legend, *m_canvas);
}

void FlameView::exportTo(const QString& path)
{
    if (!m_session.scene())
        return;
    const auto endsWith = [path](const char* ending) { return path.endsWith(ending, Qt::CaseInsensitive); };
    exportWith(path,
               [path, endsWith, scene = m_session.scene(), theme = m_session.look().theme, top = m_session.zoomed(),
                image = endsWith(".png") ? picture() : QImage()](Progress&) {
                   if (endsWith(".folded"))
                       exportStacks(*scene, OutputFormat::Folded, toPath(path));
                   else if (endsWith(".json"))
                       exportStacks(*scene, OutputFormat::Speedscope, toPath(path));
                   else
                       writeOutput(toPath(path), endsWith(".png") ? pngBytes(image) : flameSvg(*scene, theme, top));
               });
}

} // namespace ringfire::ui
