#include "ui/widgets/snippet.h"

#include "ui/common/layouts.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"

#include <QApplication>
#include <QClipboard>

namespace ringfire::ui {

Snippet::Snippet(const QString& code)
    : m_code(styledLabel("Code", TextStyle::Code, Ink::Text, code))
{
    m_code->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QToolButton* copy = iconButton("CopyCode", "copy", tr("Copy"));
    connect(copy, &QToolButton::clicked, this, [this] { QApplication::clipboard()->setText(m_code->text()); });
    auto* row = layOutRow(this, {kMargin, kGap, kTight, kGap}, kGap, {{m_code, 1}});
    row->addWidget(copy, 0, Qt::AlignTop);
}

void Snippet::setCode(const QString& code)
{
    m_code->setText(code);
}

} // namespace ringfire::ui
