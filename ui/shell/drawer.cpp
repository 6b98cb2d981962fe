#include "ui/shell/drawer.h"

#include "core/base/ids.h"
#include "ui/common/layouts.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/sections.h"
#include "ui/widgets/segmented.h"

#include <QtWidgets>

namespace ringfire::ui {

Drawer::Drawer(QWidget* selection, QWidget* rules, QWidget* whatIf)
    : m_tabs(new Segmented("InspectorPage", tr("Inspector"), {tr("Selection"), tr("Rules"), tr("What if")},
                           Segmented::Shape::Tabs))
    , m_pages(new QStackedWidget)
{
    setObjectName("Drawer");
    setMinimumWidth(40 * fontMetrics().horizontalAdvance('0'));
    m_pages->addWidget(selection);
    m_pages->addWidget(rules);
    m_pages->addWidget(whatIf);
    QToolButton* shut = iconButton("ShutInspector", "close", tr("Close the inspector (Ctrl+I)"));
    auto* head = new QHBoxLayout;
    head->setContentsMargins(kTight, kGap - 1, kGap, 0);
    head->addWidget(m_tabs);
    head->addStretch();
    head->addWidget(shut);
    layOutColumn(this, {}, 0, {head, separator(Qt::Horizontal), {m_pages, 1}});

    connect(m_tabs, &Segmented::chosen, this, [this](int index) { setPage(toId<Page>(index)); });
    connect(shut, &QToolButton::clicked, this, [this] { setPage({}); });

    // Opening moves the picture, which must wait for the second half of a double click.
    m_opening.setSingleShot(true);
    m_opening.setInterval(250);
    connect(&m_opening, &QTimer::timeout, this, [this] { setPage(Page::Selection); });
    qApp->installEventFilter(this);
    hide();
}

void Drawer::offerSelection()
{
    // The lists of the Rules page select boxes too, and must not be turned away from for it.
    const bool isFromRules =
        page() == Page::Rules && m_pages->currentWidget()->isAncestorOf(QApplication::focusWidget());
    if (m_isHeld || isFromRules)
        return;
    if (page())
        setPage(Page::Selection);
    else
        m_opening.start();
}

void Drawer::setAside(bool isAside)
{
    if (isAside) {
        m_pageSetAside = page() ? page() : m_pageSetAside;
        setPage({});
    } else if (const std::optional<Page> kept = std::exchange(m_pageSetAside, {}); kept && !page()) {
        setPage(kept);
    }
}

void Drawer::hold(std::optional<Page> page)
{
    setPage(page);
    m_isHeld = true;
}

bool Drawer::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::MouseButtonPress)
        m_isHeld = false;
    return false;
}

void Drawer::setPage(std::optional<Page> page)
{
    m_opening.stop();
    m_isHeld = !page;
    if (page == this->page())
        return;
    if (page) {
        m_tabs->setCurrent(static_cast<int>(*page));
        m_pages->setCurrentIndex(static_cast<int>(*page));
    }
    setVisible(page.has_value());
    emit pageChanged();
}

std::optional<Drawer::Page> Drawer::page() const
{
    return isHidden() ? std::nullopt : std::optional(toId<Page>(m_pages->currentIndex()));
}

QSize Drawer::sizeHint() const
{
    return {46 * fontMetrics().horizontalAdvance('0'), 0};
}

} // namespace ringfire::ui
