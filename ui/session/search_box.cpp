#include "ui/session/search_box.h"

#include "ui/common/strings.h"

#include <QApplication>
#include <QShortcut>

namespace ringfire::ui {

SearchBox::SearchBox(Session& session, QWidget* canvas)
{
    setAccessibleName(tr("Search"));
    setPlaceholderText(tr("Search names and files"));
    setClearButtonEnabled(true);
    setFixedWidth(24 * fontMetrics().horizontalAdvance('0'));
    connect(this, &QLineEdit::textChanged, this,
            [&session](const QString& text) { session.setSearch(text.toStdString()); });
    connect(&session, &Session::requestChanged, this, [this, &session] {
        if (text() != qs(session.request().search))
            setText(qs(session.request().search));
    });
    connect(this, &QLineEdit::returnPressed, this,
            [this] { emit stepped(QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier) ? -1 : 1); });
    connect(new QShortcut(Qt::Key_Escape, this, nullptr, nullptr, Qt::WidgetShortcut), &QShortcut::activated, this,
            [this, canvas] {
                clear();
                canvas->setFocus();
            });
    connect(new QShortcut(Qt::Key_Slash, canvas, nullptr, nullptr, Qt::WidgetShortcut), &QShortcut::activated, this,
            &SearchBox::takeFocus);
}

void SearchBox::takeFocus()
{
    setFocus();
    selectAll();
}

} // namespace ringfire::ui
