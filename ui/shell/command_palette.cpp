#include "ui/shell/command_palette.h"

#include "core/analysis/flame/evidence.h"
#include "core/model/short_name.h"
#include "ui/common/layouts.h"
#include "ui/common/strings.h"
#include "ui/common/tables.h"
#include "ui/common/theme.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr std::size_t kMostCommandsListed = 60;
constexpr std::size_t kMostFramesListed = 30;

/// Lower is better: the start of the name, then anywhere in it, then every word somewhere. Nothing for no match.
std::optional<int> closenessOf(const CommandPalette::Command& command, const QString& text)
{
    if (command.name.startsWith(text, Qt::CaseInsensitive))
        return 0;
    if (command.name.contains(text, Qt::CaseInsensitive))
        return 1;
    const QString all = command.group + ' ' + command.name;
    const auto occurs = [&](const QString& word) { return all.contains(word, Qt::CaseInsensitive); };
    return std::ranges::all_of(text.split(' ', Qt::SkipEmptyParts), occurs) ? std::optional(2) : std::nullopt;
}

/// Without the marks of mnemonics.
QString plainLabelOf(const QAction& action)
{
    static const QRegularExpression mark("&(.)");
    return action.text().section('\t', 0, 0).replace(mark, "\\1");
}

} // namespace

std::vector<CommandPalette::Command> CommandPalette::commandsOf(const QMenu& menu, const QString& group)
{
    std::vector<Command> commands;
    std::vector<std::pair<const QMenu*, QString>> menus{{&menu, group}};
    for (std::size_t next = 0; next < menus.size(); ++next) {
        const auto [current, title] = menus[next];
        for (QAction* action : current->actions()) {
            if (action->isSeparator() || !action->isEnabled() || !action->isVisible())
                continue;
            if (action->menu()) {
                menus.emplace_back(action->menu(), plainLabelOf(*action));
                continue;
            }
            const QString keys =
                action->shortcut().toString(QKeySequence::NativeText) + action->text().section('\t', 1);
            commands.push_back({plainLabelOf(*action), title, keys, [alive = QPointer(action)] {
                                    if (alive)
                                        alive->trigger();
                                }});
        }
    }
    return commands;
}

CommandPalette::CommandPalette(Session& session, QWidget* window)
    : QFrame(window, Qt::Popup)
    , m_session(session)
    , m_field(new QLineEdit)
    , m_rows(new QTreeWidget)
{
    m_field->setObjectName("CommandField");
    m_field->setAccessibleName(tr("Command"));
    m_field->setPlaceholderText(tr("Type a command, a view, a rank, a rule or a frame"));
    m_field->installEventFilter(this);
    m_rows->setObjectName("CommandRows");
    m_rows->setColumnCount(3);
    m_rows->setHeaderHidden(true);
    m_rows->setFocusPolicy(Qt::NoFocus);
    setUpTable(*m_rows, tr("Commands"), {0, 14, 14});
    layOutColumn(this, {kGap, kGap, kGap, kGap}, kGap, {m_field, m_rows});
    connect(m_field, &QLineEdit::textChanged, this, [this](const QString& text) { find(text.trimmed()); });
    connect(m_rows, &QTreeWidget::itemClicked, this, &CommandPalette::runCurrent);
}

void CommandPalette::open(std::vector<Command> commands)
{
    m_commands = std::move(commands);
    m_field->clear();
    find({});
    const QWidget& window = *parentWidget();
    resize(QSize(80 * fontMetrics().horizontalAdvance('0'), 16 * rowHeight()).boundedTo(window.size() * 0.8));
    move(window.mapToGlobal(QPoint((window.width() - width()) / 2, 3 * controlHeight())));
    show();
    m_field->setFocus();
}

void CommandPalette::find(const QString& text)
{
    std::multimap<int, const Command*> found;
    for (const Command& command : m_commands) {
        if (const std::optional<int> closeness = closenessOf(command, text))
            found.emplace(*closeness, &command);
    }
    m_listed.clear();
    m_rows->clear();
    for (const auto& [closeness, command] : found) {
        if (m_listed.size() < kMostCommandsListed)
            list(*command);
    }
    findFrames(text);
}

void CommandPalette::findFrames(const QString& text)
{
    const std::shared_ptr<const Scene> scene = m_session.scene();
    if (!scene || text.isEmpty())
        return m_task.cancel();
    m_task.start([this, scene, text = text.toStdString()](const Progress& progress) {
        const FrameTotals& totals = *scene->frameTotals;
        std::vector<FrameId> frames = Search(text, scene->capture().frames, *scene->flame, totals, progress).topFrames;
        std::ranges::stable_sort(frames, std::greater(), [&](FrameId frame) { return totals[frame].total; });
        frames.resize(std::min(frames.size(), kMostFramesListed));
        return [this, scene, frames] {
            for (const FrameId frame : frames) {
                const FrameTotal& total = (*scene->frameTotals)[frame];
                const auto select = [this, scene, box = total.heaviestBox] {
                    if (m_session.scene() != scene)
                        return;
                    m_session.select(box);
                    m_session.showTab(Tab::Flame);
                };
                list({qs(printable(elideMiddle(shortName(scene->capture().frames[frame]), 200))), tr("Frame"),
                      qs(formatWeight(total.total, scene->unit())), select});
            }
        };
    });
}

void CommandPalette::list(const Command& command)
{
    m_listed.push_back(command);
    auto* row = new QTreeWidgetItem(m_rows, {command.name, command.group, command.hint});
    row->setForeground(1, colorOf(Ink::Dim));
    row->setForeground(2, colorOf(Ink::Dim));
    row->setTextAlignment(2, Qt::AlignRight | Qt::AlignVCenter);
    if (!m_rows->currentItem())
        m_rows->setCurrentItem(row);
}

void CommandPalette::runCurrent()
{
    if (!m_rows->currentItem())
        return;
    const std::function<void()> run = m_listed[static_cast<std::size_t>(m_rows->currentIndex().row())].run;
    hide();
    run();
}

bool CommandPalette::eventFilter(QObject*, QEvent* event)
{
    if (event->type() != QEvent::KeyPress)
        return false;
    switch (static_cast<QKeyEvent*>(event)->key()) {
    case Qt::Key_Up:
    case Qt::Key_Down:
    case Qt::Key_PageUp:
    case Qt::Key_PageDown: QApplication::sendEvent(m_rows, event); return true;
    case Qt::Key_Return:
    case Qt::Key_Enter: runCurrent(); return true;
    default: return false;
    }
}

void CommandPalette::paintEvent(QPaintEvent*)
{
    QStyleOption frame;
    frame.initFrom(this);
    QStylePainter(this).drawPrimitive(QStyle::PE_PanelMenu, frame);
}

void CommandPalette::hideEvent(QHideEvent*)
{
    // The commands of frames hold on to their scene.
    m_task.cancel();
    m_listed.clear();
    m_rows->clear();
}

} // namespace ringfire::ui
