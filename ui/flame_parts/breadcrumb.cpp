#include "ui/flame_parts/breadcrumb.h"

#include "core/model/short_name.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/sections.h"

#include <QHBoxLayout>

namespace ringfire::ui {

Breadcrumb::Breadcrumb(BoxCanvas& canvas)
    : m_canvas(canvas)
    , m_row(new QHBoxLayout(this))
{
    setAccessibleName(tr("Zoom"));
    setFixedHeight(rowHeight());
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_row->setContentsMargins({});
    m_row->setSpacing(0);
    connect(&canvas, &BoxCanvas::zoomShown, this, [this, &canvas] { showWay(canvas.graph(), canvas.zoomed()); });
    connect(&canvas, &ZoomCanvas::rangeChanged, this, [this, &canvas] {
        if (m_isMagnified != (canvas.span() < 1))
            showWay(canvas.graph(), canvas.zoomed());
    });
    showWay(canvas.graph(), canvas.zoomed());
}

void Breadcrumb::addCrumb(const QString& text, const QString& tip, BoxId box)
{
    if (box != kRootBox) {
        QLabel* arrow = styledLabel("CrumbArrow", TextStyle::Body, Ink::Dim, "›");
        arrow->setWordWrap(false);
        m_row->addWidget(arrow);
    }
    QToolButton* button = linkButton(box == kRootBox ? "ZoomOut" : "Crumb", text);
    button->setToolTip(tip);
    button->setFixedHeight(height());
    connect(button, &QToolButton::clicked, this, [this, box] { m_canvas.zoomTo(box); });
    m_row->addWidget(button);
}

void Breadcrumb::showWay(const BoxGraph& graph, BoxId zoomed)
{
    constexpr std::size_t kMostFrames = 3;
    constexpr std::size_t kLongestName = 26;
    m_isMagnified = m_canvas.span() < 1;
    clearLayout(*m_row);
    if (!graph.flame || graph.flame->stackCount() == 0)
        return;
    if (zoomed == kRootBox && !m_isMagnified) {
        QLabel* hint = styledLabel("ZoomHint", TextStyle::Small, Ink::Dim, tr("Double-click a box to zoom to it"));
        hint->setWordWrap(false);
        return m_row->addWidget(hint);
    }
    addCrumb(tr("All"), tr("Zoom out to everything"), kRootBox);
    std::vector<BoxId> way;
    for (BoxId box = zoomed; box != kRootBox && way.size() <= kMostFrames; box = graph.flame->tree().parent(box))
        way.insert(way.begin(), box);
    for (const BoxId box : way) {
        const Frame frame = graph.frameOf(box);
        const bool standsForMore = way.size() > kMostFrames && box == way.front();
        addCrumb(standsForMore ? "…" : buttonText(elideMiddle(shortName({frame.name, {}, frame.kind}), kLongestName)),
                 plainTip(frame.name), box);
    }
    m_row->addStretch();
}

} // namespace ringfire::ui
