#include "ui/widgets/sections.h"

#include "ui/common/icons.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/style.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

class InkLabel : public QLabel {
public:
    explicit InkLabel(Ink ink)
        : m_ink(ink)
    {
        takeInk();
    }

protected:
    void changeEvent(QEvent* event) override
    {
        if (event->type() == QEvent::PaletteChange && m_theme != currentTheme())
            takeInk();
        QLabel::changeEvent(event);
    }

private:
    void takeInk()
    {
        m_theme = currentTheme();
        QPalette own;
        own.setColor(QPalette::WindowText, colorOf(m_ink));
        own.setColor(QPalette::Text, colorOf(m_ink));
        setPalette(own);
    }

    Ink m_ink;
    Theme m_theme = Theme::Light;
};

/// The head of a Section. Its accessible description is the note.
class SectionHead : public QToolButton {
public:
    [[nodiscard]] QSize sizeHint() const override { return {4 * kWide, controlHeight()}; }
    [[nodiscard]] QSize minimumSizeHint() const override { return sizeHint(); }

protected:
    void paintEvent(QPaintEvent*) override
    {
        constexpr int kArrow = 16;
        QPainter painter(this);
        drawRounded(painter, rect(), underMouse() ? colorOf(Ink::Hover) : Qt::transparent,
                    hasFocus() ? colorOf(Ink::Accent) : Qt::transparent);
        iconNamed(isChecked() ? "unfolded" : "folded").paint(&painter, -2, (height() - kArrow) / 2, kArrow, kArrow);
        drawTitleAndNote(painter, rect().adjusted(kArrow, 0, 0, 0), text(), accessibleDescription());
    }
};

} // namespace

QLabel* styledLabel(const char* name, TextStyle style, Ink ink, const QString& text)
{
    auto* label = new InkLabel(ink);
    label->setObjectName(name);
    label->setTextFormat(Qt::PlainText);
    label->setFont(fontOf(style));
    label->setWordWrap(true);
    // One long word must not widen its view.
    label->setMinimumWidth(2 * kWide);
    label->setText(text);
    return label;
}

Heading::Heading(const QString& title, const QString& note)
{
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setTitle(title, note);
}

void Heading::setTitle(const QString& title, const QString& note)
{
    m_title = title;
    m_note = note;
    setAccessibleName(title + noteAfterTitle(note));
    setToolTip(note.isEmpty() ? note : plainTip(accessibleName().toStdString()));
    updateGeometry();
    update();
}

QSize Heading::sizeHint() const
{
    const int title = QFontMetrics(fontOf(TextStyle::Strong)).horizontalAdvance(m_title);
    return {title + fontMetrics().horizontalAdvance(noteAfterTitle(m_note)) + 2, rowHeight()};
}

QSize Heading::minimumSizeHint() const
{
    return {2 * kWide, rowHeight()};
}

void Heading::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    drawTitleAndNote(painter, contentsRect(), m_title, m_note);
}

Section::Section(const char* name, const QString& title, QWidget* content, bool open)
    : m_head(new SectionHead)
{
    setObjectName(name);
    m_head->setText(title);
    m_head->setCheckable(true);
    m_head->setChecked(open);
    m_head->setFocusPolicy(Qt::TabFocus);
    m_head->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    layOutColumn(this, {}, kTight, {m_head, content});
    content->setVisible(open);
    connect(m_head, &QToolButton::toggled, content, &QWidget::setVisible);
}

void Section::setNote(const QString& note)
{
    m_head->setAccessibleDescription(note);
    m_head->update();
}

void Section::setOpen(bool open)
{
    m_head->setChecked(open);
}

bool Section::isOpen() const
{
    return m_head->isChecked();
}

Card::Card(Ink border)
    : m_border(border)
{
}

void Card::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    drawRounded(painter, rect(), Qt::transparent, colorOf(m_border));
}

QWidget* separator(Qt::Orientation orientation)
{
    auto* line = new QWidget;
    line->setAutoFillBackground(true);
    line->setBackgroundRole(QPalette::Mid);
    if (orientation == Qt::Horizontal)
        line->setFixedHeight(1);
    else
        line->setFixedWidth(1);
    return line;
}

QSplitter* splitter(Qt::Orientation orientation, const QList<QWidget*>& panes)
{
    auto* split = new QSplitter(orientation);
    split->setHandleWidth(1);
    split->setChildrenCollapsible(false);
    for (QWidget* pane : panes)
        split->addWidget(pane);
    return split;
}

QScrollArea* scrolled(QWidget* content)
{
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setWidgetResizable(true);
    area->setWidget(content);
    return area;
}

} // namespace ringfire::ui
