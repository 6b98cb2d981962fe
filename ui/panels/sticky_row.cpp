#include "ui/panels/sticky_row.h"

#include "ui/common/layouts.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {

StickyRow::StickyRow(QScrollArea& area, const QList<QToolButton*>& buttons)
    : m_area(area)
    , m_row(new QWidget(area.viewport()))
{
    auto* layout = layOutRow(m_row, {0, kTight, 0, kTight}, kTight);
    layout->setSizeConstraint(QLayout::SetNoConstraint);
    for (QToolButton* button : buttons) {
        // In a narrow drawer they give up padding, and stay on one line.
        button->setMinimumWidth(button->fontMetrics().horizontalAdvance(button->text()) + kGap);
        button->setSizePolicy(QSizePolicy::Maximum, QSizePolicy::Fixed);
        layout->addWidget(button);
    }
    layout->addStretch();
    setFixedHeight(m_row->sizeHint().height());
    m_row->setAutoFillBackground(true);
    m_row->hide();
    area.viewport()->installEventFilter(this);
    connect(area.verticalScrollBar(), &QScrollBar::valueChanged, this, &StickyRow::placeRow, Qt::QueuedConnection);
}

bool StickyRow::event(QEvent* event)
{
    const QEvent::Type type = event->type();
    if (type == QEvent::Move || type == QEvent::Resize || type == QEvent::Show || type == QEvent::Hide)
        QMetaObject::invokeMethod(this, &StickyRow::placeRow, Qt::QueuedConnection);
    return QWidget::event(event);
}

bool StickyRow::eventFilter(QObject*, QEvent* event)
{
    if (event->type() == QEvent::Resize)
        QMetaObject::invokeMethod(this, &StickyRow::placeRow, Qt::QueuedConnection);
    return false;
}

void StickyRow::placeRow()
{
    m_row->setVisible(isVisible());
    if (!isVisible())
        return;
    QRect place(mapTo(m_area.viewport(), QPoint()), size());
    place.moveTop(std::min(place.top(), m_area.viewport()->height() - height()));
    m_row->setGeometry(place);
    m_row->raise();
}

} // namespace ringfire::ui
