#include "ui/what_if/change_card.h"

#include "core/analysis/path/what_if_text.h"
#include "ui/common/labels.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/widgets/buttons.h"

#include <QtWidgets>

namespace ringfire::ui {

/// A percentage of the recorded time. A notch marks 100%, and a diamond the point at which another path takes over.
class FactorSlider : public QSlider {
public:
    FactorSlider()
        : QSlider(Qt::Horizontal)
    {
        setObjectName("Factor");
        setFixedHeight(controlHeight());
        setFocusPolicy(Qt::StrongFocus);
    }

    void markTakeover(std::optional<double> factor)
    {
        m_takeover = factor;
        update();
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        const double middle = height() / 2.0;
        const auto stroke = [&](double from, double to, Ink ink) {
            painter.setPen(QPen(colorOf(ink), 4, Qt::SolidLine, Qt::RoundCap));
            painter.drawLine(QPointF(xOf(from), middle), QPointF(xOf(to), middle));
        };
        const double recorded = 100;
        stroke(minimum(), maximum(), Ink::Border);
        stroke(value(), recorded, value() <= recorded ? Ink::Good : Ink::Bad);
        painter.setPen(QPen(colorOf(Ink::Dim), 2));
        painter.drawLine(QPointF(xOf(recorded), middle - 7), QPointF(xOf(recorded), middle + 7));
        if (m_takeover) {
            const QPointF at(xOf(100 * *m_takeover), middle);
            painter.setPen(colorOf(Ink::Page));
            painter.setBrush(colorOf(Ink::Warning));
            painter.drawPolygon(
                QPolygonF({at + QPointF(0, -7), at + QPointF(6, 0), at + QPointF(0, 7), at + QPointF(-6, 0)}));
        }
        painter.setPen(QPen(colorOf(Ink::Accent), 2));
        painter.setBrush(colorOf(hasFocus() ? Ink::Accent : Ink::Page));
        painter.drawEllipse(QPointF(xOf(value()), middle), kHandle - 1, kHandle - 1);
    }

    void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
    void mouseMoveEvent(QMouseEvent* event) override
    {
        if (event->buttons().testFlag(Qt::LeftButton))
            setValue(QStyle::sliderValueFromPosition(minimum(), maximum(), event->pos().x() - kHandle,
                                                     width() - 2 * kHandle));
    }
    /// The wheel scrolls the page, and must not change a figure on its way.
    void wheelEvent(QWheelEvent* event) override { event->ignore(); }

private:
    static constexpr int kHandle = 8;

    [[nodiscard]] double xOf(double percent) const { return kHandle + (width() - 2 * kHandle) * percent / maximum(); }

    std::optional<double> m_takeover;
};

ChangeCard::ChangeCard()
    : m_title(elidedLabel("ChangeTitle"))
    , m_factor(styledLabel("ChangeFactor", TextStyle::Body))
    , m_slider(new FactorSlider)
    , m_takeover(styledLabel("Takeover", TextStyle::Small, Ink::Dim))
    , m_fault(styledLabel("ChangeFault", TextStyle::Small, Ink::Bad))
{
    m_title->setFont(fontOf(TextStyle::Strong));
    m_fault->hide();
    QToolButton* remove = iconButton("RemoveChange", "close", tr("Remove this change"));
    auto* head = new QHBoxLayout;
    head->addWidget(m_title, 1);
    head->addWidget(remove);
    layOutColumn(this, {kMargin, kTight, kGap, kGap}, 0, {head, m_factor, m_slider, m_takeover, m_fault});

    connect(remove, &QToolButton::clicked, this, &ChangeCard::removalWanted);
    connect(m_slider, &QSlider::valueChanged, this, [this](int value) { emit factorChosen(value / 100.0); });
}

void ChangeCard::showChange(const WhatIf& change)
{
    constexpr int kSlowest = 200;
    m_isSwitch = change.isSwitch();
    m_title->setText(qs(printable(describeTarget(change))));
    m_factor->setText(qs(describeFactor(change)));
    const QSignalBlocker quiet(m_slider);
    m_slider->setAccessibleName(m_title->text());
    m_slider->setVisible(!m_isSwitch);
    m_slider->setRange(0, kSlowest);
    const double shown = std::clamp<double>(change.factor * 100, 0, kSlowest);
    m_slider->setValue(qRound(shown));
}

void ChangeCard::showTakeover(const std::optional<Takeover>& takeover)
{
    m_slider->markTakeover(takeover ? takeover->factor : std::nullopt);
    showText(*m_takeover, takeover && !m_isSwitch ? qs(printable(takeover->describe())) : QString());
}

void ChangeCard::showFault(const QString& fault)
{
    showText(*m_fault, fault);
}

void ChangeCard::focusSlider()
{
    m_slider->setFocus();
}

} // namespace ringfire::ui
