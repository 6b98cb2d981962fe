#include "tests/ui/driver.h"
#include "ui/benchmark/benchmark_tab.h"

#include <random>

using namespace ringfire;
using namespace ringfire::test;
using namespace ringfire::ui;

namespace {

/// Clicks, drags, types and drops at random, often while the window is still at work. It accepts no dialog and starts
/// no program, so it writes nothing outside its own folders.
class Monkey {
public:
    Monkey(const Driver& app, unsigned seed)
        : m_app(app)
        , m_random(seed)
    {
        // A dialog or a menu may run an event loop of its own, which only a timer can end.
        QObject::connect(&m_dismissal, &QTimer::timeout, [] {
            if (QWidget* popup = QApplication::activePopupWidget())
                popup->close();
            else if (auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget()))
                dialog->reject();
        });
        m_dismissal.start(150);
    }

    void act()
    {
        const std::size_t kind = below(100);
        if (kind < 2 || !m_app.window().session().request().capture)
            openSomething();
        else if (kind < 40)
            useMouse();
        else if (kind < 55)
            useControl();
        else if (kind < 68)
            triggerSomeAction();
        else
            pressSomeKey();
        QApplication::processEvents();
        QApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
        if (below(4) == 0)
            settle();
    }

    void settle() const
    {
        if (QWidget* popup = QApplication::activePopupWidget())
            popup->close();
        qDeleteAll(m_app.window().findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
        m_app.settle();
    }

private:
    std::size_t below(std::size_t count) { return m_random() % count; }

    template <typename List>
    auto anyOf(const List& list)
    {
        return *std::next(std::begin(list),
                          static_cast<std::ptrdiff_t>(below(static_cast<std::size_t>(std::size(list)))));
    }

    /// What starts a benchmark or an editor, or ends the window.
    static bool isOffLimits(const QObject* object)
    {
        if (object->objectName() == "SourceLine")
            return true;
        for (; object; object = object->parent()) {
            if (qobject_cast<const BenchmarkTab*>(object) || qobject_cast<const QMenuBar*>(object))
                return true;
        }
        return false;
    }

    template <typename Widget>
    QList<Widget*> inReach() const
    {
        QList<Widget*> widgets = m_app.window().centralWidget()->findChildren<Widget*>();
        widgets.removeIf(
            [](const QWidget* widget) { return !widget->isVisible() || !widget->isEnabled() || isOffLimits(widget); });
        return widgets;
    }

    void openSomething()
    {
        constexpr std::array kFiles{"gpu/nccl-graph",
                                    "gpu/compiled",
                                    "gpu/fsdp2",
                                    "gpu/leak-oom-snapshot",
                                    "flight/skipped/pickle",
                                    "py-spy/raw.folded",
                                    "saved/view-1.ringfire",
                                    "quirks/no-trace-events.json",
                                    "saved/pack-1.ringfire",
                                    "saved/run-1.json"};
        m_app.window().open({dataPath(anyOf(kFiles))});
        settle();
    }

    void useMouse()
    {
        QWidget* window = m_app.window().centralWidget();
        const auto anywhere = [&](const QWidget& widget) {
            return QPoint(static_cast<int>(below(std::max(widget.width(), 1))),
                          static_cast<int>(below(std::max(widget.height(), 1))));
        };
        const QPoint inWindow = anywhere(*window);
        const QPointer<QWidget> target = window->childAt(inWindow);
        if (!target || isOffLimits(target))
            return;
        const QPoint at = target->mapFrom(window, inWindow);
        const QPoint onScreen = target->mapToGlobal(at);
        const Qt::KeyboardModifiers keys =
            anyOf(std::array{Qt::NoModifier, Qt::NoModifier, Qt::ShiftModifier, Qt::ControlModifier});
        QContextMenuEvent menu(QContextMenuEvent::Mouse, at, onScreen);
        QHelpEvent tip(QEvent::ToolTip, at, onScreen);
        QWheelEvent wheel(at, onScreen, {}, {0, below(2) == 0 ? 360 : -360}, {}, keys, Qt::NoScrollPhase, false);
        const std::size_t gesture = below(8);
        if (gesture < 3) {
            QApplication::sendEvent(target, std::array<QEvent*, 3>{&menu, &tip, &wheel}[gesture]);
            return chooseFromOpenMenu();
        }
        if (gesture == 3)
            return QTest::mouseDClick(target, Qt::LeftButton, {}, at);
        const QPoint to = gesture == 4 ? anywhere(*target) : at;
        QTest::mousePress(target, Qt::LeftButton, keys, at);
        if (!target)
            return;
        QMouseEvent move(QEvent::MouseMove, to, target->mapToGlobal(to), Qt::NoButton, Qt::LeftButton, keys);
        QApplication::sendEvent(target, &move);
        QTest::mouseRelease(target, Qt::LeftButton, keys, to);
    }

    void chooseFromOpenMenu()
    {
        auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
        if (!menu || menu->isEmpty())
            return;
        QAction* action = anyOf(menu->actions());
        menu->hide();
        action->trigger();
    }

    void useControl()
    {
        if (const QList<QComboBox*> boxes = inReach<QComboBox>(); !boxes.empty() && below(3) == 0)
            return QTest::keyClick(anyOf(boxes), below(2) == 0 ? Qt::Key_Up : Qt::Key_Down);
        if (below(5) == 0)
            return QTest::keyClicks(anyOf(inReach<QLineEdit>()), anyOf(std::array{"a", "nccl", "(", "<b>", " "}));
        anyOf(inReach<QAbstractButton>())->click();
    }

    void triggerSomeAction()
    {
        QList<QMenu*> menus;
        for (const QAction* title : m_app.window().menuBar()->actions())
            menus << title->menu();
        for (const QToolButton* button : inReach<QToolButton>()) {
            if (button->menu())
                menus << button->menu();
        }
        QMenu* menu = anyOf(menus);
        emit menu->aboutToShow();
        if (menu->isEmpty())
            return;
        QAction* action = anyOf(menu->actions());
        if (action->isEnabled() && !action->menu() && action->text() != "&Quit")
            action->trigger();
    }

    void pressSomeKey()
    {
        constexpr std::array kKeys{Qt::Key_1,      Qt::Key_2,      Qt::Key_2,      Qt::Key_3,    Qt::Key_3,
                                   Qt::Key_4,      Qt::Key_5,      Qt::Key_6,      Qt::Key_0,    Qt::Key_W,
                                   Qt::Key_S,      Qt::Key_A,      Qt::Key_D,      Qt::Key_F,    Qt::Key_T,
                                   Qt::Key_R,      Qt::Key_M,      Qt::Key_N,      Qt::Key_G,    Qt::Key_E,
                                   Qt::Key_P,      Qt::Key_Up,     Qt::Key_Down,   Qt::Key_Left, Qt::Key_Right,
                                   Qt::Key_Return, Qt::Key_Escape, Qt::Key_Delete, Qt::Key_Tab,  Qt::Key_Space};
        if (const QWidget* focused = QApplication::focusWidget(); focused && isOffLimits(focused))
            return m_app.window().session().showTab(Tab::Flame);
        const Qt::Key key = anyOf(kKeys);
        const bool travels = (key == Qt::Key_Left || key == Qt::Key_Right) && below(2) == 0;
        QTest::keyClick(m_app.window().windowHandle(), key, travels ? Qt::AltModifier : Qt::NoModifier);
    }

    const Driver& m_app;
    std::mt19937 m_random;
    QTimer m_dismissal;
};

} // namespace

/// RINGFIRE_MONKEY_SEED and RINGFIRE_MONKEY_ACTS ask for another run, or a longer one.
class MonkeyTest : public QObject {
    Q_OBJECT

private slots:
    void theWindowStaysConsistent()
    {
        const int acts = qEnvironmentVariable("RINGFIRE_MONKEY_ACTS", "500").toInt();
        QTest::failOnWarning(QRegularExpression("Ambiguous|QPainter|QObject|QLayout|QAbstractItem|QModelIndex"));
        const Driver app;
        app.window().resize(1280, 720);
        app.window().captures().setMostEventsAtOnce(0);
        Monkey monkey(app, qEnvironmentVariable("RINGFIRE_MONKEY_SEED", "1").toUInt());
        Session& session = app.window().session();
        for (int act = 1; act <= acts; ++act) {
            monkey.act();
            if (act % 25 != 0)
                continue;
            monkey.settle();
            if (!session.request().capture)
                continue;
            QCOMPARE(app.shownTab(), std::string(kTabNames[toIndex(session.view().tab)]));
            QVERIFY(app.scene().request == session.request());
            QCOMPARE(app.scene().totals->total, buildScene(session.request(), Progress()).totals->total);
            QCOMPARE(app.window().size(), QSize(1280, 720));
        }
    }
};

RINGFIRE_TEST(MonkeyTest);
#include "monkey_test.moc"
