#pragma once

#include "ui/common/strings.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QElapsedTimer>

namespace ringfire::perf {

template <typename Done>
void waitUntil(Done done)
{
    while (!done())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

inline double millisecondsOf(const QElapsedTimer& clock)
{
    return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

inline Paths pathsOf(const QStringList& arguments)
{
    Paths paths;
    std::ranges::transform(arguments, std::back_inserter(paths), ui::toPath);
    return paths;
}

/// Opens paths and waits until all is drawn. Ends the program if they give no capture.
void openAndWait(ui::MainWindow& window, const QStringList& paths);

// Each prints a line for each thing that it times: its name, then each time in ms, with tabs between.
void timeRuleEdits(ui::MainWindow& window, const QStringList& paths);
void timeFlameFrames(ui::MainWindow& window, const QStringList& paths);
/// Of a capture, or of "RANKS LANES SLICES" made in memory.
void timeTimelineFrames(ui::MainWindow& window, const QStringList& arguments);
void timeSlider(ui::MainWindow& window, const QStringList& paths);
void timeCancelling(ui::MainWindow& window, const QStringList& paths);
/// The longest that the window does not answer, and the time until all is done, for each thing that a user does.
/// Prints the milliseconds until the Overview has its headline, and until it is whole.
void timeOverview(ui::MainWindow& window, const QStringList& paths);
void timeStalls(ui::MainWindow& window, const QStringList& paths);
/// Prints nothing, and ends the program as soon as the flame graph is painted.
void paintFirst(ui::MainWindow& window, const QStringList& paths);

} // namespace ringfire::perf
