// Times rule edits in the real window, from applying one to the end of the repaint that shows it.
// Usage: ringfire_perf CAPTURE. Prints a line for each kind of edit: its name, then each time in ms.

#include "ui/common/strings.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QTemporaryDir>
#include <fmt/core.h>

using namespace ringfire;
using namespace ringfire::ui;

namespace {

template <typename Done>
void waitUntil(Done done)
{
    while (!done())
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
}

void timeEdits(MainWindow& window, std::string_view name, const std::function<void(RuleEdit&, int)>& change)
{
    fmt::print("{}", name);
    RuleStore& store = window.rules().store();
    for (int round = 0; round < 21; ++round) {
        waitUntil([&] { return window.isIdle(); });
        const auto before = window.session().scene();
        QElapsedTimer clock;
        clock.start();
        const QString fault = store.tryStep({"edit", [&](RuleEdit& edit) { change(edit, round); }, "timed"});
        if (!fault.isEmpty() || !window.session().isBusy())
            qFatal("The edit changed nothing. %s", qPrintable(fault));
        waitUntil([&] { return window.session().scene() != before; });
        window.repaint();
        fmt::print("\t{:.1f}", static_cast<double>(clock.nsecsElapsed()) / 1e6);
    }
    fmt::print("\n");
}

} // namespace

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    const QTemporaryDir home;
    QSettings settings(home.filePath("settings.ini"), QSettings::IniFormat);
    MainWindow window(settings);
    window.resize(1920, 1080);
    window.show();
    window.open(QApplication::arguments().mid(1));
    waitUntil([&] { return window.isIdle(); });
    if (!window.session().scene())
        return 1;
    const Capture& capture = window.session().scene()->capture();
    fmt::print("{} frames, {} nodes\n", capture.frames.size(), capture.tree.size());

    const auto rule = [](Operator op, std::vector<std::string> patterns) {
        return Rule{"timed", "MINE", {{Field::Any, op, std::move(patterns)}}};
    };
    RuleStore& store = window.rules().store();
    store.apply({"add", [&](RuleEdit& edit) { edit.insertRule(0, rule(Operator::Contains, {"x"})); }});
    store.choose("timed");
    QApplication::processEvents();
    window.repaint();
    timeEdits(window, "contains", [&](RuleEdit& edit, int round) {
        edit.replaceRule(0, rule(Operator::Contains, {fmt::format("layer{}", round)}));
    });
    timeEdits(window, "regex .*word.*", [&](RuleEdit& edit, int round) {
        edit.replaceRule(0, rule(Operator::Regex, {fmt::format(".*layer{}.*", round)}));
    });
    timeEdits(window, "100 patterns .*word.*", [&](RuleEdit& edit, int round) {
        std::vector<std::string> patterns(100);
        for (std::size_t i = 0; i < patterns.size(); ++i)
            patterns[i] = fmt::format(".*layer{}_{}.*", i, round);
        edit.replaceRule(0, rule(Operator::Regex, patterns));
    });
    const auto reorder = [](RuleEdit& edit, int round) { edit.moveRule(round % 2 ? 20 : 0, round % 2 ? 0 : 20); };
    timeEdits(window, "reorder", reorder);
    window.session().change([](SceneRequest& request) { request.isolatedDomain = "UNKNOWN"; });
    timeEdits(window, "contains, UNKNOWN isolated", [&](RuleEdit& edit, int round) {
        edit.replaceRule(20, rule(Operator::Contains, {fmt::format("layer{}_", round)}));
    });
    return 0;
}
