#include "ui/common/flow_layout.h"

#include <QWidget>

namespace ringfire::ui {

FlowLayout::FlowLayout(QWidget* parent)
    : QLayout(parent)
{
    setContentsMargins({});
    setSpacing(4);
}

FlowLayout::~FlowLayout()
{
    qDeleteAll(m_items);
}

QList<QRect> FlowLayout::places(int width) const
{
    const int rowHeight = minimumSize().height();
    QList<QRect> result;
    QPoint next;
    for (const QLayoutItem* item : m_items) {
        const QSize size = item->sizeHint();
        if (!item->isEmpty() && next.x() > 0 && next.x() + size.width() > width)
            next = {0, next.y() + rowHeight + spacing()};
        result << QRect(next, QSize(std::min(size.width(), width), rowHeight));
        next.rx() += item->isEmpty() ? 0 : size.width() + spacing();
    }
    return result;
}

int FlowLayout::heightForWidth(int width) const
{
    return m_items.empty() ? 0 : places(width).back().bottom() + 1;
}

QSize FlowLayout::minimumSize() const
{
    int height = 0;
    for (const QLayoutItem* item : m_items)
        height = std::max(height, item->sizeHint().height());
    return {100, height};
}

void FlowLayout::setGeometry(const QRect& rect)
{
    QLayout::setGeometry(rect);
    const QList<QRect> all = places(rect.width());
    for (qsizetype i = 0; i < all.size(); ++i)
        m_items[i]->setGeometry(all[i].translated(rect.topLeft()));
}

} // namespace ringfire::ui
