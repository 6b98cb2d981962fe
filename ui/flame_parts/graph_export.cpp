#include "ui/flame_parts/graph_export.h"

#include "ui/common/theme.h"
#include "ui/flame_parts/box_canvas.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QPainter>

namespace ringfire::ui {

QImage titledPicture(const QString& title, QWidget& legend, BoxCanvas& canvas)
{
    const QImage graph = canvas.picture();
    const QSize size = graph.deviceIndependentSize().toSize();
    const int width = std::max(size.width(), legend.width());
    const QFont font = fontOf(TextStyle::Strong);
    const QRect titleRect = QFontMetrics(font).boundingRect({kMargin, kMargin, width, 0}, Qt::TextWordWrap, title);
    const int legendTop = titleRect.bottom() + kGap;
    const int graphTop = legendTop + legend.height() + kTight;
    QImage image(QSize(width + 2 * kMargin, graphTop + size.height() + kMargin) * graph.devicePixelRatio(),
                 QImage::Format_RGB32);
    if (image.isNull())
        return image;
    image.setDevicePixelRatio(graph.devicePixelRatio());
    image.fill(colorOf(Ink::Page));
    QPainter painter(&image);
    painter.setFont(font);
    painter.setPen(colorOf(Ink::Text));
    painter.drawText(QRect(kMargin, kMargin, width, titleRect.height()), Qt::TextWordWrap, title);
    legend.render(&painter, {kMargin, legendTop}, {}, QWidget::DrawChildren);
    painter.drawImage(kMargin, graphTop, graph);
    return image;
}

QAction* copyPictureAction(View& view, const std::function<QImage()>& picture)
{
    auto* action = new QAction(View::tr("Copy picture"), &view);
    QObject::connect(action, &QAction::triggered, &view, [&view, picture] {
        QApplication::clipboard()->setImage(picture());
        emit view.noticed(View::tr("The picture is on the clipboard."));
    });
    return action;
}

} // namespace ringfire::ui
