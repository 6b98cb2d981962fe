#include "ui/session/source_opener.h"

#include <QtWidgets>

namespace ringfire::ui {
namespace {

constexpr const char* kEditorCommandKey = "editor/command";
constexpr const char* kSourceFolderKey = "editor/sources";

bool hasSourceEnding(const QFileInfo& file)
{
    static const QStringList kEndings{"py", "pyi", "pyx", "c", "cc", "cpp", "cxx", "cu", "cuh", "h", "hpp"};
    return kEndings.contains(file.suffix());
}

} // namespace

QString SourceOpener::setting(const char* key) const
{
    return m_settings ? m_settings->value(key).toString() : QString();
}

QString SourceOpener::find(const QString& file, const QString& captureFolder) const
{
    constexpr int kMostLevelsUp = 3;
    QStringList candidates;
    if (QDir::isAbsolutePath(file))
        candidates << file;
    // The job may have run elsewhere, so the user's folder is tried with ever shorter tails of the path.
    if (const QString sources = setting(kSourceFolderKey); !sources.isEmpty()) {
        for (QStringList tail = file.split('/', Qt::SkipEmptyParts); !tail.empty(); tail.removeFirst())
            candidates << QDir(sources).filePath(tail.join('/'));
    }
    for (int level = 0; level <= kMostLevelsUp; ++level)
        candidates << QDir(captureFolder + QString("/..").repeated(level)).filePath(file);
    candidates << QDir::current().filePath(file);
    const auto found = std::ranges::find_if(candidates, [](const QString& path) { return QFileInfo::exists(path); });
    return found == candidates.end() ? QString() : QFileInfo(*found).canonicalFilePath();
}

std::optional<SourceOpener::Failure> SourceOpener::open(const QString& file, int line,
                                                        const QString& captureFolder) const
{
    Failure noSource{tr("%1 is not a source file, so it was not opened.").arg(file)};
    if (!hasSourceEnding(QFileInfo(file)) || file.contains(QChar::Null))
        return noSource;
    const QString path = find(file, captureFolder);
    if (path.isEmpty())
        return Failure{tr("%1 was not found on this machine.").arg(file), Failure::Cure::ChooseFolder};
    // A link may lead to anything.
    if (const QFileInfo target(path); !target.isFile() || !hasSourceEnding(target))
        return noSource;
    return launch(path, std::max(line, 1));
}

std::optional<SourceOpener::Failure> SourceOpener::launch(const QString& path, int line) const
{
    const auto needsEditor = [](const QString& message) { return Failure{message, Failure::Cure::ChooseEditor}; };
    QStringList arguments = QProcess::splitCommand(setting(kEditorCommandKey));
    if (arguments.empty()) {
        if (QFileInfo(path).isExecutable())
            return needsEditor(tr("%1 is executable, and the desktop might run it instead of opening it.").arg(path));
        if (!QDesktopServices::openUrl(QUrl::fromLocalFile(path)))
            return needsEditor(tr("The desktop has no program that opens %1.").arg(path));
        return std::nullopt;
    }
    const QString program = arguments.takeFirst();
    if (arguments.filter("{file}").empty())
        arguments << "{file}";
    // The line goes first, so that nothing is replaced inside the file's name.
    arguments.replaceInStrings("{line}", QString::number(line)).replaceInStrings("{file}", path);
    if (!QProcess::startDetached(program, arguments))
        return needsEditor(tr("The editor %1 could not be started.").arg(program));
    return std::nullopt;
}

bool SourceOpener::chooseEditor(QWidget* parent)
{
    bool accepted = false;
    const QString command =
        QInputDialog::getText(parent, tr("Editor"),
                              tr("The command that opens a file at a line, such as\n\n"
                                 "    code --goto {file}:{line}\n\n"
                                 "It runs without a shell. Leave it empty for the desktop's own choice."),
                              {}, setting(kEditorCommandKey), &accepted);
    if (accepted)
        m_settings->setValue(kEditorCommandKey, command.trimmed());
    return accepted;
}

bool SourceOpener::chooseFolder(QWidget* parent)
{
    const QString folder =
        QFileDialog::getExistingDirectory(parent, tr("Folder of the job's sources"), setting(kSourceFolderKey));
    if (!folder.isEmpty())
        m_settings->setValue(kSourceFolderKey, folder);
    return !folder.isEmpty();
}

} // namespace ringfire::ui
