#include "ui/widgets/export_action.h"

#include "core/base/error.h"

#include <QBuffer>
#include <QFileDialog>

namespace ringfire::ui {

QAction* exportAction(QWidget& owner, const QString& title, const QString& fileName,
                      std::function<void(const QString&)> write)
{
    auto* action = new QAction(title, &owner);
    QObject::connect(action, &QAction::triggered, &owner, [&owner, fileName, write = std::move(write)] {
        if (const QString path = QFileDialog::getSaveFileName(&owner, QObject::tr("Export"), fileName); !path.isEmpty())
            write(path);
    });
    return action;
}

std::string pngBytes(const QImage& image)
{
    QBuffer buffer;
    if (!image.save(&buffer, "PNG"))
        throw Error("The picture is too large for a PNG. Zoom in, or make the window smaller.");
    return buffer.data().toStdString();
}

} // namespace ringfire::ui
