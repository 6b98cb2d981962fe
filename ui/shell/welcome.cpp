#include "ui/shell/welcome.h"

#include "ui/common/icons.h"
#include "ui/common/layouts.h"
#include "ui/common/style.h"
#include "ui/common/theme.h"
#include "ui/shell/load_progress.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/snippet.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr const char* kRecordingSnippet = R"(from torch.profiler import profile, schedule, tensorboard_trace_handler

with profile(schedule=schedule(wait=1, warmup=1, active=3, repeat=1), with_stack=True,
             record_shapes=True, on_trace_ready=tensorboard_trace_handler("traces")) as profiler:
    for batch in loader:
        train_step(batch)
        profiler.step())";

/// An action's text as a link, and its status tip dimmed beside it.
class WelcomeEntry : public QAbstractButton {
public:
    explicit WelcomeEntry(QAction* action)
        : m_note(action->statusTip())
    {
        setText(action->text());
        setToolTip(action->toolTip().startsWith("<qt>") ? action->toolTip() : QString());
        setCursor(Qt::PointingHandCursor);
        setAttribute(Qt::WA_Hover);
        setFocusPolicy(Qt::TabFocus);
        setFixedHeight(controlHeight());
        connect(this, &QAbstractButton::clicked, action, &QAction::trigger);
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        drawRounded(painter, rect(), colorOf(underMouse() ? Ink::Hover : Ink::Page),
                    hasFocus() ? colorOf(Ink::Accent) : Qt::transparent);
        const QString name = fontMetrics().elidedText(text(), Qt::ElideMiddle, width() * 3 / 5, Qt::TextShowMnemonic);
        QRect room = rect().adjusted(kGap, 0, -kGap, 0);
        QRect taken;
        painter.setPen(colorOf(Ink::Accent));
        painter.drawText(room, Qt::AlignVCenter | Qt::TextHideMnemonic, name, &taken);
        room.setLeft(std::max(taken.right() + kMargin, 17 * fontMetrics().horizontalAdvance('0')));
        painter.setPen(colorOf(Ink::Dim));
        painter.drawText(room, Qt::AlignVCenter, fontMetrics().elidedText(m_note, Qt::ElideMiddle, room.width()));
    }

private:
    QString m_note;
};

class DropTarget : public QWidget {
protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(blend(colorOf(Ink::Border), colorOf(Ink::Dim), 0.4F), 1.5, Qt::DashLine));
        painter.setBrush(colorOf(Ink::Chrome));
        painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), kMargin, kMargin);
    }
};

QWidget* dropTarget(const CaptureStore& captures, const QList<QAction*>& actions)
{
    constexpr int kLogoSize = 56;
    auto* logo = new QLabel;
    logo->setPixmap(applicationIcon().pixmap(QSize(kLogoSize, kLogoSize), qApp->devicePixelRatio()));

    auto* buttons = new QWidget;
    auto* row = layOutRow(buttons, {}, kGap);
    for (QAction* action : actions) {
        QToolButton* button = textButton("WelcomeButton", action->text().remove('&'));
        QObject::connect(button, &QToolButton::clicked, action, &QAction::trigger);
        row->addWidget(button);
    }
    row->addStretch();
    auto* progress = new LoadProgress(captures);
    buttons->setFixedHeight(controlHeight());
    progress->setFixedHeight(controlHeight());
    QObject::connect(&captures, &CaptureStore::changed, buttons,
                     [&captures, buttons] { buttons->setVisible(captures.loads().empty()); });

    auto* words = new QVBoxLayout;
    words->addWidget(styledLabel("WelcomeTitle", TextStyle::Headline, Ink::Text,
                                 Welcome::tr("Drop a capture, or a folder of ranks")));
    words->addWidget(styledLabel(
        "WelcomeFormats", TextStyle::Body, Ink::Dim,
        Welcome::tr("Ringfire opens PyTorch traces, memory snapshots and Flight Recorder dumps, Nsight Systems "
                    "exports, py-spy and speedscope profiles, nccl-tests logs, rule files and saved views.")));
    words->addSpacing(kTight);
    words->addWidget(buttons);
    words->addWidget(progress);

    auto* target = new DropTarget;
    auto* layout = layOutRow(target, {kWide + kGap, kWide, kWide, kWide}, kWide);
    layout->addWidget(logo, 0, Qt::AlignVCenter);
    layout->addLayout(words, 1);
    return target;
}

Heading* indentedHeading(const QString& title, const QString& note = {})
{
    auto* heading = new Heading(title, note);
    heading->setContentsMargins(kGap, 0, 0, 0);
    return heading;
}

/// Returns the layout that takes its entries.
QVBoxLayout* addWelcomeList(QHBoxLayout& lists, const QString& title)
{
    auto* entries = new QVBoxLayout;
    auto* column = layOutColumn(nullptr, {}, 0, {indentedHeading(title), entries});
    column->addStretch();
    lists.addLayout(column, 1);
    return entries;
}

} // namespace

Welcome::Welcome(const CaptureStore& captures, const Ways& ways)
{
    setObjectName("Welcome");
    auto* lists = layOutRow(nullptr, {}, kWide);
    QVBoxLayout* examples = addWelcomeList(*lists, tr("Examples"));
    for (QAction* example : ways.examples)
        examples->addWidget(new WelcomeEntry(example));
    m_recent = addWelcomeList(*lists, tr("Recent"));

    auto* middle = new QWidget;
    middle->setMaximumWidth(112 * fontMetrics().horizontalAdvance('0'));
    auto* column = new QVBoxLayout(middle);
    column->setSpacing(kTight);
    column->addStretch(2);
    column->addWidget(dropTarget(captures, ways.buttons));
    column->addSpacing(kMargin);
    column->addLayout(lists);
    column->addSpacing(kMargin);
    column->addWidget(
        indentedHeading(tr("Record your own job"), tr("run this on every rank, then drop the folder here")));
    column->addWidget(new Snippet(kRecordingSnippet));
    column->addStretch(3);

    auto* page = new QWidget;
    auto* row = new QHBoxLayout(page);
    row->addStretch();
    row->addWidget(middle, 1);
    row->addStretch();
    (new QStackedLayout(this))->addWidget(scrolled(page));
}

void Welcome::setRecent(const QList<QAction*>& recent)
{
    constexpr qsizetype kMostShown = 5;
    clearLayout(*m_recent);
    for (QAction* action : recent.mid(0, kMostShown))
        m_recent->addWidget(new WelcomeEntry(action));
    if (recent.empty()) {
        QLabel* none = styledLabel("NoRecent", TextStyle::Body, Ink::Dim, tr("What you open will be listed here."));
        none->setContentsMargins(kGap, kTight, 0, 0);
        m_recent->addWidget(none);
    }
}

} // namespace ringfire::ui
