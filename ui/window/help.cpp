#include "ui/window/help.h"

#include <QtWidgets>

namespace ringfire::ui {

void showKeys(QWidget* window)
{
    QString rows;
    const auto add = [&](const QString& keys, const QString& what) {
        rows += "<tr><td align=right><b>" + keys.toHtmlEscaped() + "</b>&nbsp;&nbsp;</td><td>" + what.toHtmlEscaped()
            + "</td></tr>";
    };
    add(QObject::tr("Click, double-click"), QObject::tr("Select a frame or a slice, zoom to it"));
    add(QObject::tr("Drag"), QObject::tr("Select times on the timeline"));
    add(QObject::tr("/"), QObject::tr("Search"));
    add(QObject::tr("W S, Ctrl+wheel"), QObject::tr("Zoom at the pointer"));
    add(QObject::tr("A D, Shift+drag"), QObject::tr("Pan"));
    add(QObject::tr("Arrows"), QObject::tr("Parent, child, siblings"));
    add(QObject::tr("Esc"), QObject::tr("Clear the selection, then the zoom"));
    for (const QAction* title : window->findChild<QMenuBar*>()->actions()) {
        rows += "<tr><td></td><td><h4>" + title->text().remove('&') + "</h4></td></tr>";
        for (const QAction* action : title->menu()->actions()) {
            if (!action->shortcut().isEmpty())
                add(action->shortcut().toString(QKeySequence::NativeText), action->text().remove('&').remove("…"));
        }
    }
    auto* dialog = new QDialog(window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Mouse and keys"));
    auto* text = new QTextBrowser;
    text->setHtml(
        QObject::tr("<p>Single keys act while the flame graph, the timeline or the table of rules has the focus.</p>")
        + "<table cellpadding=2>" + rows + "</table>");
    (new QVBoxLayout(dialog))->addWidget(text);
    dialog->resize(480, 680);
    dialog->show();
}

void showAbout(QWidget* window)
{
    QMessageBox::about(
        window, QObject::tr("About Ringfire"),
        QObject::tr(
            "<h3>Ringfire %1</h3><p>Flame graphs of distributed PyTorch jobs, coloured by domain.</p>"
            "<p>The source is under the Apache License 2.0. This program links Qt Charts, and so is distributed under "
            "the GNU General Public License, version 3, with no warranty.</p>")
            .arg(RINGFIRE_VERSION));
}

} // namespace ringfire::ui
