#include "ui/rules/condition_row.h"

#include "core/rules/patterns.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {

ConditionRow::ConditionRow(const Condition& condition)
    : m_given(condition.patterns)
    , m_field(new QComboBox)
    , m_operator(new QComboBox)
    , m_patterns(new QPlainTextEdit(qs(join(condition.patterns, "\n"))))
    , m_remove(iconButton("RemoveCondition", "close", tr("Remove the condition")))
    , m_fault(plainLabel("PatternFault"))
{
    m_field->setObjectName("Field");
    m_field->setAccessibleName(tr("Field"));
    m_field->addItems({tr("name"), tr("file"), tr("name or file"), tr("kind"), tr("function"), tr("caller")});
    m_field->setCurrentIndex(static_cast<int>(condition.field));
    m_operator->setObjectName("Operator");
    m_operator->setAccessibleName(tr("Operator"));
    m_operator->addItems({tr("equals"), tr("starts with"), tr("contains"), tr("matches the regex")});
    m_operator->setCurrentIndex(static_cast<int>(condition.op));
    m_patterns->setObjectName("Patterns");
    m_patterns->setAccessibleName(tr("Patterns, one on each line"));
    m_patterns->setPlaceholderText(tr("One pattern on each line; any may match"));
    m_patterns->setFont(fontOf(TextStyle::Code));
    m_patterns->setWordWrapMode(QTextOption::WrapAnywhere);
    m_patterns->viewport()->setAutoFillBackground(false);
    m_patterns->document()->setDocumentMargin(kRadius);
    m_patterns->setTabChangesFocus(true);
    m_patterns->moveCursor(QTextCursor::End);
    setFocusProxy(m_patterns);

    auto* top = new QHBoxLayout;
    top->addWidget(m_field);
    top->addWidget(m_operator);
    top->addStretch();
    top->addWidget(m_remove);
    layOutColumn(this, {}, kTight, {top, m_patterns, m_fault});

    connect(m_field, &QComboBox::currentIndexChanged, this, [this](int field) {
        if (field == static_cast<int>(Field::Kind))
            m_operator->setCurrentIndex(static_cast<int>(Operator::Equals));
        emit edited();
    });
    connect(m_operator, &QComboBox::currentIndexChanged, this, &ConditionRow::edited);
    connect(m_patterns, &QPlainTextEdit::textChanged, this, &ConditionRow::edited);
    connect(m_patterns, &QPlainTextEdit::textChanged, this, &ConditionRow::fitPatterns);
    connect(m_remove, &QToolButton::clicked, this, &ConditionRow::removeRequested);
    fitPatterns();
}

void ConditionRow::resizeEvent(QResizeEvent* event)
{
    QWidget::resizeEvent(event);
    fitPatterns();
}

void ConditionRow::fitPatterns()
{
    constexpr int kMostLines = 5;
    // The field counts its own lines only once it has painted them.
    const int room = std::max(width() - 2 * kRadius - kGap, 1);
    int lines = 0;
    for (QTextBlock block = m_patterns->document()->begin(); block.isValid() && lines < kMostLines;
         block = block.next())
        lines = std::min(lines + 1 + m_patterns->fontMetrics().horizontalAdvance(block.text()) / room, kMostLines);
    m_patterns->setFixedHeight(lines * m_patterns->fontMetrics().lineSpacing() + 2 * kRadius + kTight);
}

Condition ConditionRow::condition() const
{
    Condition result{
        static_cast<Field>(m_field->currentIndex()), static_cast<Operator>(m_operator->currentIndex()), {}};
    if (!m_patterns->document()->isModified()) {
        result.patterns = m_given;
        return result;
    }
    for (const QString& line : m_patterns->toPlainText().split('\n', Qt::SkipEmptyParts))
        result.patterns.push_back(line.toStdString());
    return result;
}

bool ConditionRow::check(Theme theme)
{
    const Condition now = condition();
    QList<QTextEdit::ExtraSelection> marks;
    QString firstFault;
    for (QTextBlock line = m_patterns->document()->begin(); line.isValid(); line = line.next()) {
        const auto fault = patternFault(now.field, now.op, line.text().toStdString());
        if (!fault || line.text().isEmpty())
            continue;
        QTextEdit::ExtraSelection mark{QTextCursor(line), {}};
        mark.cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        mark.format.setBackground(blend(colorOf(Ink::Bad, theme), colorOf(Ink::Page, theme), 0.75F));
        marks << mark;
        if (firstFault.isEmpty())
            firstFault = qs(elideMiddle(*fault, 400)) + '.';
    }
    m_patterns->setExtraSelections(marks);
    m_patterns->setAccessibleDescription(firstFault);
    showFault(*m_fault, firstFault, theme);
    return marks.empty();
}

void ConditionRow::setRemovable(bool removable)
{
    m_remove->setVisible(removable);
}

} // namespace ringfire::ui
