// Times how long the window keeps a user waiting: for its first picture, and for an answer while it works.

#include "tests/perf/timings.h"
#include "ui/overview/overview.h"

#include <QLabel>
#include <QTimer>
#include <fmt/core.h>

namespace ringfire::perf {
namespace {

/// A stall is a gap between the beats of a timer on the window's thread.
void watchForStalls(ui::MainWindow& window, const QString& name, const std::function<void()>& act)
{
    constexpr int kQuietBeats = 5;
    QElapsedTimer whole;
    QElapsedTimer sinceBeat;
    double longest = 0;
    int idleBeats = 0;
    QTimer beat;
    beat.setTimerType(Qt::PreciseTimer);
    QObject::connect(&beat, &QTimer::timeout, [&] {
        longest = std::max(longest, millisecondsOf(sinceBeat));
        idleBeats = window.isIdle() ? idleBeats + 1 : 0;
        sinceBeat.start();
    });
    whole.start();
    sinceBeat.start();
    beat.start(4);
    act();
    waitUntil([&] { return idleBeats >= kQuietBeats; });
    fmt::print("{}\t{:.0f}\t{:.0f}\n", name.toStdString(), longest, millisecondsOf(whole));
}

} // namespace

void paintFirst(ui::MainWindow& window, const QStringList& paths)
{
    QObject::connect(&window, &ui::MainWindow::complained, [] { qFatal("Nothing was opened"); });
    window.setFirstTab(Tab::Flame);
    window.open(pathsOf(paths));
    waitUntil([&] { return window.session().scene() != nullptr; });
    window.repaint();
    std::_Exit(0);
}

void timeOverview(ui::MainWindow& window, const QStringList& paths)
{
    QObject::connect(&window, &ui::MainWindow::complained, [] { qFatal("Nothing was opened"); });
    QElapsedTimer timer;
    timer.start();
    window.open(pathsOf(paths));
    const auto* headline = window.findChild<ui::Overview*>()->findChild<QLabel*>("Headline");
    waitUntil([&] { return !headline->text().isEmpty(); });
    fmt::print("{:.0f}\n", millisecondsOf(timer));
    waitUntil([&] { return window.isIdle(); });
    window.repaint();
    fmt::print("{:.0f}\n", millisecondsOf(timer));
    std::fflush(stdout);
    std::_Exit(0);
}

void timeStalls(ui::MainWindow& window, const QStringList& paths)
{
    QApplication::processEvents();
    watchForStalls(window, "opening", [&] { openAndWait(window, paths); });
    for (const std::string_view name : kTabNames) {
        const QString view = QString::fromUtf8(name);
        watchForStalls(window, view + ": showing", [&] { window.session().showTab(tabNamed(name).value()); });
        if (view == "diff" || view == "benchmark")
            continue;
        for (const std::optional<int> rank : {std::optional(1), {}})
            watchForStalls(window, view + (rank ? ": one rank" : ": all ranks"),
                           [&] { window.session().change([&](ViewState& state) { state.rank = rank; }); });
    }
    window.session().showTab(Tab::Timeline);
    watchForStalls(window, "timeline: a rule edit",
                   [&] { window.rules().store().apply({"move", [](RuleEdit& edit) { edit.moveRule(0, 20); }}); });
    watchForStalls(window, "timeline: a search", [&] { window.session().setSearch("nccl"); });
}

} // namespace ringfire::perf
