// Times the real window at 1920x1080. Usage: ringfire_perf TIMING ARGUMENT...

#include "tests/perf/timings.h"
#include "ui/common/theme.h"

#include <QTemporaryDir>

using namespace ringfire;

void perf::openAndWait(ui::MainWindow& window, const QStringList& paths)
{
    window.open(pathsOf(paths));
    waitUntil([&] { return window.isIdle(); });
    if (!window.session().scene())
        qFatal("Nothing was opened");
}

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    ui::applyTheme(Theme::Light);
    const QMap<QString, void (*)(ui::MainWindow&, const QStringList&)> timings{
        {"cancel", perf::timeCancelling}, {"edits", perf::timeRuleEdits},         {"first-paint", perf::paintFirst},
        {"flame", perf::timeFlameFrames}, {"slider", perf::timeSlider},           {"stalls", perf::timeStalls},
        {"overview", perf::timeOverview}, {"timeline", perf::timeTimelineFrames},
    };
    const auto timing = timings.value(QApplication::arguments().value(1));
    if (!timing)
        qFatal("Name one of %s", qPrintable(timings.keys().join(", ")));
    const QTemporaryDir home;
    QSettings settings(home.filePath("settings.ini"), QSettings::IniFormat);
    ui::MainWindow window(settings);
    window.resize(1920, 1080);
    window.show();
    timing(window, QApplication::arguments().mid(2));
    return 0;
}
