#include "ui/flame_parts/graph_export.h"

#include "ui/common/theme.h"
#include "ui/flame_parts/box_canvas.h"

#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QPainter>

namespace ringfire::ui {

QAction* graphExportAction(View& view, const QString& title, const QString& stem, const QList<ExportKind>& kinds,
                           const std::function<void(const QString&)>& write)
{
    auto* action = new QAction(title + "…", &view);
    QObject::connect(action, &QAction::triggered, &view, [&view, title, stem, kinds, write] {
        QFileDialog dialog(&view, title);
        dialog.setAcceptMode(QFileDialog::AcceptSave);
        QStringList filters;
        for (const ExportKind& kind : kinds)
            filters << kind.filter;
        dialog.setNameFilters(filters);
        dialog.setDefaultSuffix(kinds[0].ending);
        dialog.selectFile(stem);
        QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& filter) {
            dialog.setDefaultSuffix(kinds.value(filters.indexOf(filter)).ending);
        });
        if (dialog.exec() == QDialog::Accepted)
            write(dialog.selectedFiles().value(0));
    });
    return action;
}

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
