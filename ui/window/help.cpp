#include "ui/window/help.h"

#include <QtWidgets>

namespace ringfire::ui {

namespace {

QString keyRow(const QString& keys, const QString& meaning)
{
    return "<tr><td align=right style='white-space:nowrap'><b>" + keys.toHtmlEscaped() + "</b>&nbsp;&nbsp;</td><td>"
        + meaning.toHtmlEscaped() + "</td></tr>";
}

QString keyRowsOf(const QList<QAction*>& actions)
{
    QString rows;
    for (const QAction* action : actions) {
        if (!action->shortcut().isEmpty())
            rows += keyRow(
                QKeySequence::listToString(action->shortcuts(), QKeySequence::NativeText).replace("; ", "  or  "),
                action->text().remove('&').remove("…"));
    }
    return rows;
}

QString keyGroup(const QString& title, const QString& rows)
{
    return rows.isEmpty()
        ? rows
        : "<tr><td></td><td><h4 style='margin-top:8px'>" + title.toHtmlEscaped() + "</h4></td></tr>" + rows;
}

} // namespace

void showKeys(QMainWindow& window, const View& view, const QString& title)
{
    QString own;
    for (const View::Gesture& gesture : view.gestures())
        own += keyRow(gesture.keys, gesture.meaning);
    QList<QAction*> actions = view.actions();
    for (const QWidget* child : view.findChildren<QWidget*>()) {
        for (QAction* action : child->actions()) {
            if (!actions.contains(action))
                actions << action;
        }
    }
    QString anywhere;
    for (const QAction* menu : window.menuBar()->actions())
        anywhere += keyRowsOf(menu->menu()->actions());

    auto* dialog = new QDialog(&window);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(QObject::tr("Mouse and keys"));
    auto* text = new QTextBrowser;
    text->setObjectName("Keys");
    text->setFrameShape(QFrame::NoFrame);
    text->setHtml("<table cellpadding=2>" + keyGroup(title, own + keyRowsOf(actions))
                  + keyGroup(QObject::tr("Anywhere"), anywhere) + "</table>");
    (new QVBoxLayout(dialog))->addWidget(text);
    dialog->resize(QSize(560, 760).boundedTo(window.size() * 0.9));
    dialog->show();
}

void showAbout(QWidget* window)
{
    QMessageBox::about(
        window, QObject::tr("About Ringfire"),
        QObject::tr(
            "<h3>Ringfire %1</h3><p>What to fix in a distributed PyTorch job, and what it would gain.</p>"
            "<p>The source is under the Apache License 2.0. This program links Qt Charts, and so is distributed under "
            "the GNU General Public License, version 3, with no warranty.</p>")
            .arg(RINGFIRE_VERSION));
}

} // namespace ringfire::ui
