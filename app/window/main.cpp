#include "core/base/memory_guard.h"
#include "core/load/output_file.h"
#include "core/rules/rule_file.h"
#include "ui/common/strings.h"
#include "ui/common/theme.h"
#include "ui/shell/examples.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTimer>

#include <csignal>
#include <cstdio>

using namespace ringfire;
using namespace ringfire::ui;

namespace {

class WrongUsage : public Error {
public:
    explicit WrongUsage(const QString& message)
        : Error(message.toLatin1().toStdString() + "\nRun with --help for more information.")
    {
    }
};

/// The command line is parsed as Latin-1, which keeps every byte of a name that is not UTF-8.
std::string bytesOf(const QString& argument)
{
    return argument.toLatin1().toStdString();
}

QStringList viewNames()
{
    QStringList names;
    for (const std::string_view name : kTabNames)
        names << qs(name);
    return names;
}

QStringList metricNames()
{
    QStringList names;
    for (const MetricInfo& info : allMetrics())
        names << qs(info.name);
    return names;
}

void parseOptions(QCommandLineParser& parser, const QStringList& arguments)
{
    parser.addPositionalArgument("PATH", "Captures, folders of ranks, benchmark runs, a rule file, or a saved view.",
                                 "[PATH...]");
    parser.addOptions({
        {{"h", "help"}, "Show this help."},
        {"version", "Show the version."},
        {"rules", "pytorch, kernels, mosaic, or a rule file. The default is the last used.", "SET"},
        {"rule", "Open a rule in the editor, and highlight its frames.", "ID"},
        {"metric", metricNames().join(", ") + '.', "METRIC"},
        {"view", viewNames().join(", ") + '.', "VIEW"},
        {"graphs", "A trace of the capture of CUDA graphs, or a folder of them.", "TRACE"},
        {"step-frame", "A step starts with each call of this frame.", "NAME"},
        {"search", "Search the flame graph, and select the heaviest hit.", "TEXT"},
        {"select", "The same, but end the search afterwards.", "TEXT"},
        {"example", "Open a bundled example."},
        {"restore", "Show again what was shown when the window last closed."},
        {"screenshot", "Save the window as a PNG once all is painted, and exit.", "OUT.png"},
        {"size", "The window's size, such as 1600x1000.", "WxH"},
        {"theme", "light, dark.", "THEME"},
    });
    if (!parser.parse(arguments))
        throw WrongUsage(parser.errorText());
    for (const auto& [option, allowed] :
         {std::pair("metric", metricNames()), {"view", viewNames()}, {"theme", {"light", "dark"}}}) {
        if (parser.isSet(option) && !allowed.contains(parser.value(option)))
            throw WrongUsage(QString("--%1 must be one of %2.").arg(option, allowed.join(", ")));
    }
    if (parser.isSet("size")
        && !QRegularExpression(R"(^[1-9]\d{2,3}x[1-9]\d{2,3}$)").match(parser.value("size")).hasMatch())
        throw WrongUsage("--size must be like 1600x1000, each from 100 to 9999.");
}

void applyOptions(const QCommandLineParser& parser, MainWindow& window)
{
    if (parser.isSet("theme"))
        window.setTheme(parser.value("theme") == "dark" ? Theme::Dark : Theme::Light);
    if (parser.isSet("size") || parser.isSet("screenshot")) {
        const QStringList size = (parser.isSet("size") ? parser.value("size") : "1600x1000").split('x');
        window.resize(size[0].toInt(), size[1].toInt());
    }
    window.rules().files().start(parser.isSet("rules") ? std::optional(openRules(bytesOf(parser.value("rules"))))
                                                       : std::nullopt);
    if (parser.isSet("rule")) {
        const std::string id = bytesOf(parser.value("rule"));
        if (!window.rules().store().set().find(id))
            throw WrongUsage("--rule names no rule of the set. See ringfire-cli rules list.");
        window.rules().store().choose(id);
    }
    if (parser.isSet("metric"))
        window.setFirstMetric(*metricNamed(parser.value("metric").toStdString()));

    if (const bool searches = parser.isSet("search"); searches || parser.isSet("select")) {
        Session* session = &window.session();
        session->setSearch(toUtf8(bytesOf(parser.value(searches ? "search" : "select"))));
        const bool onTimeline = parser.value("view") == "timeline";
        const auto selectHit = [session, searches, onTimeline, &window] {
            // The diff has boxes of its own.
            if (session->view().tab != Tab::Diff && session->scene() && !session->scene()->search->hits.empty()) {
                session->select(session->scene()->search->hits[0]);
                if (onTimeline)
                    window.longestSlice().show(*session->selected());
            }
            if (!searches)
                session->setSearch({});
        };
        QObject::connect(session, &Session::sceneChanged, session, selectHit, Qt::SingleShotConnection);
    }
    Paths paths;
    std::ranges::transform(parser.positionalArguments(), std::back_inserter(paths), bytesOf);
    if (parser.isSet("example"))
        paths.push_back(bundledExamples().front().path);
    std::optional<Tab> tab = tabNamed(parser.value("view").toStdString());
    const auto isSet = [&](const char* option) { return parser.isSet(option); };
    if (!tab && std::ranges::any_of(std::array{"metric", "search", "select", "rule"}, isSet))
        tab = Tab::Flame;
    if (tab && paths.empty())
        window.session().showTab(*tab);
    else if (tab)
        window.setFirstTab(*tab);
    ReadChoices choices{{}, toUtf8(bytesOf(parser.value("step-frame")))};
    for (const QString& path : parser.values("graphs"))
        choices.graphs.push_back(std::filesystem::current_path() / bytesOf(path));
    if (!paths.empty())
        window.setFirstChoices(choices);
    window.open(paths);
    if (parser.isSet("restore"))
        window.restoreLastView();
}

void saveScreenshot(MainWindow& window, const std::filesystem::path& path)
{
    // One result can start more work, and layouts settle a turn after their content.
    QEventLoop loop;
    QTimer poll;
    int idleTurns = 0;
    QObject::connect(&poll, &QTimer::timeout, [&] {
        idleTurns = window.isIdle() ? idleTurns + 1 : 0;
        if (idleTurns == 5)
            loop.quit();
    });
    poll.start(30);
    loop.exec();
    QBuffer png;
    window.grab().save(&png, "PNG");
    writeOutput(path, png.data().toStdString());
}

int run(int argc, char** argv)
{
    QCommandLineParser parser;
    {
        // Help and usage errors need no display.
        const QCoreApplication console(argc, argv);
        QStringList arguments;
        for (const char* argument : std::span(argv, static_cast<std::size_t>(argc)))
            arguments << QString::fromLatin1(argument);
        parseOptions(parser, arguments);
        if (parser.isSet("help") || parser.isSet("version")) {
            const QString help = parser.helpText() + "\nExample:\n  ringfire traces/ --rules team.toml";
            std::puts(parser.isSet("help") ? qUtf8Printable(help) : "ringfire " RINGFIRE_VERSION);
            return 0;
        }
    }
    const bool screenshot = parser.isSet("screenshot");
    if (screenshot)
        checkOutput(bytesOf(parser.value("screenshot")));
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty)) {
        if (!screenshot)
            throw Error("there is no display. Use ringfire-cli summary, or --screenshot OUT.png");
        qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    if (screenshot) // Without a screen, Qt warns of much that does not matter to a picture.
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
            if (type != QtWarningMsg)
                std::fprintf(stderr, "%s\n", qUtf8Printable(message));
        });
    const QApplication application(argc, argv);
    QApplication::setApplicationName("ringfire");
    // Widgets take their sizes from the theme's font as they are made.
    applyTheme(systemTheme());

    // A screenshot neither depends on the user's settings nor changes them.
    const QTemporaryDir scratch;
    const auto settings = screenshot
        ? std::make_unique<QSettings>(scratch.filePath("settings.ini"), QSettings::IniFormat)
        : std::make_unique<QSettings>("ringfire", "ringfire");
    MainWindow window(*settings);
    bool complained = false;
    QObject::connect(&window, &MainWindow::complained, [&](const QString& message) {
        complained = true;
        std::fprintf(stderr, "%s\n", qUtf8Printable(message));
    });
    applyOptions(parser, window);
    window.show();
    if (!screenshot)
        return QApplication::exec();
    saveScreenshot(window, bytesOf(parser.value("screenshot")));
    return complained ? 1 : 0;
}

} // namespace

int main(int argc, char** argv)
{
    // Past `ulimit -f`, a write then fails as on a full disk, and does not end the process.
    std::signal(SIGXFSZ, SIG_IGN);
    removeScratchFilesOnSignals();
    fitHeapToAddressSpace();
    try {
        checkMemoryBudget();
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return dynamic_cast<const WrongUsage*>(&error) ? 2 : 1;
    }
}
