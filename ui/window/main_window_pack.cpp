// Share > Pack.

#include "core/pack/pack_files.h"
#include "ui/common/strings.h"
#include "ui/widgets/export_action.h"
#include "ui/window/main_window.h"

#include <QFileInfo>
#include <QtWidgets>

namespace ringfire::ui {

void MainWindow::addPackAction(QMenu& menu)
{
    const std::shared_ptr<const Capture>& capture = m_session.request().capture;
    if (!m_captures.originOf(capture))
        return;
    const QString name = withoutEndings(capture->name) + qs(kPackEnding);
    QAction* pack = menu.addAction(tr("Pack…"), this, [this, name] {
        const QString path = askWhereToSave(*this, tr("Pack the whole job into one file"), name);
        if (!path.isEmpty())
            packTo(path);
    });
    pack->setStatusTip(tr("One compact file of all that was opened with this capture"));
}

void MainWindow::packTo(const QString& path)
{
    const CaptureOrigin* origin = m_captures.originOf(m_session.request().capture);
    if (!origin)
        return;
    const PackRequest request{
        origin->paths, origin->choices, toPath(path), {}, m_captures.stampsOf(m_session.request().capture)};
    m_captures.addWork(tr("Packing %1").arg(QFileInfo(path).fileName()))
        .start([this, path, request](Progress& progress) {
            return [this, path, summary = writePack(request, progress)] {
                notice(tr("Packed %1: %2").arg(qs(summary.describe()), path));
            };
        });
}

} // namespace ringfire::ui
