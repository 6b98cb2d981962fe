#include "ui/shell/search_field.h"

#include "ui/common/icons.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {

SearchField::SearchField(Session& session)
    : m_hits(elidedLabel("Found"))
    , m_commands(linkButton("Commands", tr("Commands")))
    , m_clear(iconButton("ClearSearch", "close", tr("Clear the search")))
{
    setObjectName("Search");
    setAccessibleName(tr("Search"));
    setPlaceholderText(tr("Search frames"));
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setAcceptDrops(false);
    addAction(iconNamed("search", Ink::Dim), LeadingPosition);
    m_hits->setForegroundRole(QPalette::PlaceholderText);
    m_hits->setFont(fontOf(TextStyle::Small));
    m_commands->setToolTip(tr("Find any command, view, rule or frame (Ctrl+K)"));
    m_clear->setCursor(Qt::ArrowCursor);
    m_clear->setFixedSize(rowHeight() - 2, rowHeight() - 2);
    auto* row = layOutRow(this, {0, 0, 3, 0}, 0);
    row->addStretch();
    for (QWidget* part : std::initializer_list<QWidget*>{m_hits, m_clear, m_commands})
        row->addWidget(part, 0, Qt::AlignVCenter);

    connect(m_commands, &QToolButton::clicked, this, &SearchField::commandsWanted);
    connect(m_clear, &QToolButton::clicked, this, &QLineEdit::clear);
    connect(this, &QLineEdit::textChanged, this, [this, &session](const QString& text) {
        session.setSearch(text.toStdString());
        arrange();
    });
    connect(&session, &Session::viewChanged, this, [this, &session] {
        if (text() != qs(session.view().search))
            setText(qs(session.view().search));
    });
    arrange();
}

void SearchField::showHits(const QString& hits)
{
    m_hits->setText(hits);
    arrange();
}

void SearchField::arrange()
{
    const bool searches = !text().isEmpty();
    const int hits = std::min(m_hits->fontMetrics().horizontalAdvance(m_hits->text()) + 2, width() / 2);
    m_hits->setFixedWidth(hits);
    m_hits->setVisible(searches);
    m_clear->setVisible(searches);
    m_commands->setVisible(!searches);
    setTextMargins(0, 0, searches ? hits + m_clear->width() : m_commands->sizeHint().width(), 0);
}

void SearchField::takeFocus()
{
    setFocus();
    selectAll();
}

QSize SearchField::sizeHint() const
{
    return {42 * fontMetrics().horizontalAdvance('0'), controlHeight()};
}

QSize SearchField::minimumSizeHint() const
{
    return {24 * fontMetrics().horizontalAdvance('0'), controlHeight()};
}

void SearchField::resizeEvent(QResizeEvent* event)
{
    QLineEdit::resizeEvent(event);
    arrange();
}

void SearchField::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)
        return emit stepped(event->modifiers().testFlag(Qt::ShiftModifier) ? -1 : 1);
    if (event->key() != Qt::Key_Escape)
        return QLineEdit::keyPressEvent(event);
    clear();
    emit left();
}

} // namespace ringfire::ui
