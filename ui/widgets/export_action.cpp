#include "ui/widgets/export_action.h"

#include "core/base/error.h"

#include <QBuffer>
#include <QFileDialog>

namespace ringfire::ui {

QString askWhereToSave(QWidget& parent, const QString& title, const QString& suggested, QList<FileKind> kinds)
{
    if (kinds.empty()) {
        const QString suffix = QFileInfo(suggested).suffix();
        const QString name = suffix == "ringfire" ? QStringLiteral("Ringfire") : suffix.toUpper();
        kinds.push_back({QObject::tr("%1 file (*.%2)").arg(name, suffix), '.' + suffix});
    }
    QStringList filters;
    std::ranges::transform(kinds, std::back_inserter(filters), &FileKind::filter);
    QFileDialog dialog(&parent, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    dialog.setDefaultSuffix(kinds[0].ending);
    dialog.selectFile(suggested);
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& filter) {
        dialog.setDefaultSuffix(kinds.value(filters.indexOf(filter)).ending);
    });
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

QAction* exportAction(QWidget& owner, const QString& title, const QString& fileName,
                      std::function<void(const QString&)> write, const QList<FileKind>& kinds)
{
    auto* action = new QAction(title, &owner);
    QObject::connect(action, &QAction::triggered, &owner, [&owner, fileName, kinds, write = std::move(write)] {
        if (const QString path = askWhereToSave(owner, QObject::tr("Export"), fileName, kinds); !path.isEmpty())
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
