#include "ui/memory/live_pane.h"

#include "core/model/frame_text.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/option_box.h"
#include "ui/common/strings.h"
#include "ui/common/table_view.h"
#include "ui/common/theme.h"
#include "ui/flame_parts/breadcrumb.h"
#include "ui/flame_parts/flame_canvas.h"
#include "ui/session/choice_named.h"
#include "ui/widgets/segmented.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr std::string_view kLiveFlamePage = "flame";

/// Of the allocation that a row of liveTree() stands for. That of a group is its largest.
SiteId siteOfRow(const LiveListing& listing, const QModelIndex& row)
{
    std::vector<std::size_t> path;
    for (QModelIndex index = row; index.isValid(); index = index.parent())
        path.insert(path.begin(), TableModel::rowOf(index));
    const std::size_t allocation = path.size() > 1 ? path[1] : 0;
    return listing.view.device->allocations[listing.groups[path[0]].allocations[allocation]].site;
}

} // namespace

LiveGrouping liveGroupingOf(const ViewState& view)
{
    return choiceNamed(kLiveGroupingNames, view.memory.grouping, LiveGrouping::Line);
}

LivePane::LivePane(Session& session)
    : m_session(session)
    , m_switch(new Segmented("LivePages", tr("What is live"), {tr("Table"), tr("Flame graph")}))
    , m_headline(elidedLabel("MemoryHeadline"))
    , m_grouping(optionBox("Grouping", tr("Grouping"), 22))
    , m_pages(new QStackedWidget)
    , m_table(new TableView("LiveTable", tr("Live allocations"), {0, 0, 21, 15}))
{
    m_headline->setFont(fontOf(TextStyle::Strong));
    m_grouping->addItems({tr("By line"), tr("By domain"), tr("By annotation"), tr("By compile context")});
    m_table->setRootIsDecorated(true);
    QAction* copy = m_table->addAction(tr("&Copy stack"), this, &LivePane::copyRow);
    copy->setShortcut(QKeySequence::Copy);
    copy->setShortcutContext(Qt::WidgetShortcut);
    m_table->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_pages->addWidget(m_table);
    m_pages->addWidget(buildFlame());
    m_pages->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_pages->setMinimumHeight(3 * rowHeight());

    auto* bar = layOutRow(nullptr, {}, kGap, {{m_headline, 1}, m_grouping, m_switch});
    layOutColumn(this, {0, kGap, 0, 0}, 2, {bar, {m_pages, 1}});

    connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) { explainRow(rows.indexes().value(0)); });
    connect(m_switch, &Segmented::chosen, this, [this](int page) {
        m_session.change([&](ViewState& view) { view.memory.page = page == 0 ? "" : kLiveFlamePage; });
    });
    connect(m_grouping, &QComboBox::activated, this, [this](int index) {
        m_session.change([&](ViewState& view) { view.memory.grouping = kLiveGroupingNames.at(index); });
    });
    connect(&session, &Session::viewChanged, this, &LivePane::followChoices);
    followChoices();
}

QWidget* LivePane::buildFlame()
{
    auto* flame = new QWidget;
    auto* column = layOutColumn(flame, {0, kTight, 0, 0}, 2);
    m_canvas = new FlameCanvas(m_session);
    QLabel* metric = elidedLabel("MemoryFlameTitle");
    auto* crumbs = new QHBoxLayout;
    crumbs->addWidget(new Breadcrumb(*m_canvas), 1);
    crumbs->addWidget(metric);
    column->addLayout(crumbs);
    column->addWidget(m_canvas, 1);
    // It is the one metric of bytes that the headline does not speak of.
    const auto nameMetric = [this, metric] {
        const bool isAllocated = m_session.request().metric == Metric::AllocatedBytes;
        showText(*metric, isAllocated ? tr("The graph shows all bytes that were ever allocated") : QString());
    };
    connect(&m_session, &Session::requestChanged, this, nameMetric);
    nameMetric();
    return flame;
}

void LivePane::followChoices()
{
    const int page = m_session.view().memory.page == kLiveFlamePage ? 1 : 0;
    m_switch->setCurrent(page);
    if (page != m_pages->currentIndex()) {
        m_pages->setCurrentIndex(page);
        emit pageChanged();
    }
    m_grouping->setVisible(page == 0);
    m_grouping->setCurrentIndex(static_cast<int>(liveGroupingOf(m_session.view())));
}

void LivePane::showListing(std::shared_ptr<const LiveListing> listing)
{
    if (listing == m_listing && m_theme == m_session.look().theme)
        return;
    m_table->clear();
    m_listing = std::move(listing);
    m_theme = m_session.look().theme;
    if (m_listing)
        m_table->setTable(liveTree(m_listing),
                          {{m_listing->view.verdicts, &m_listing->view.verdicts->rules()}, m_theme});
}

FlameCanvas* LivePane::shownCanvas() const
{
    return m_pages->currentWidget() == m_table ? nullptr : m_canvas;
}

void LivePane::setHeadline(const QString& text)
{
    m_headline->setText(text);
}

void LivePane::reveal(SiteId site)
{
    const auto holdsSite = [&](const LiveGroup& group) {
        return std::ranges::any_of(group.allocations, [&](std::uint32_t index) {
            return m_listing->view.device->allocations[index].site == site;
        });
    };
    const auto group = std::ranges::find_if(m_listing->groups, holdsSite);
    if (group == m_listing->groups.end())
        return;
    const QModelIndex row = m_table->model()->index(static_cast<int>(group - m_listing->groups.begin()), 0);
    m_table->setCurrentIndex(row);
    m_table->expand(row);
    m_table->scrollTo(row, QAbstractItemView::PositionAtTop);
}

void LivePane::explainRow(const QModelIndex& row)
{
    const std::shared_ptr<const Scene> scene = m_session.scene();
    if (!row.isValid() || !scene || scene->request.capture != m_listing->view.capture)
        return;
    const Capture& capture = scene->capture();
    const NodeId recorded = m_listing->view.memory().nodeOf(siteOfRow(*m_listing, row));
    const ShownNodeId node = scene->shownNodeOf(recorded);
    const std::vector<FrameId> stack = scene->stackOf(node);
    // A rule is better made from the last Python frame than from the native ones beneath it.
    const auto python = std::find_if(stack.rbegin(), stack.rend(),
                                     [&](FrameId id) { return capture.frames[id].kind == FrameKind::Python; });
    const std::size_t depth =
        static_cast<std::size_t>(stack.rend() - (python == stack.rend() ? stack.rbegin() : python)) - 1;
    m_session.select(scene->flame->boxOf(stack, depth, capture.frames), node);
}

void LivePane::copyRow() const
{
    if (!m_table->currentIndex().isValid())
        return;
    std::vector<std::string> frames;
    for (const Frame& frame : m_listing->view.stackOf(siteOfRow(*m_listing, m_table->currentIndex())))
        frames.push_back(writeFrame(frame));
    QApplication::clipboard()->setText(qs(join(frames, ";")));
}

} // namespace ringfire::ui
