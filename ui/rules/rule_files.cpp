#include "ui/rules/rule_files.h"

#include "core/base/error.h"
#include "core/io/input_file.h"
#include "core/load/output_file.h"
#include "core/rules/rule_parser.h"
#include "ui/common/banner.h"
#include "ui/common/strings.h"
#include "ui/widgets/export_action.h"

#include <QDir>
#include <QtWidgets>

namespace ringfire::ui {
namespace {

using From = RuleSource::From;

std::optional<std::string> bytesOnDisk(const std::string& path)
{
    try {
        return readWholeFile(path, limits::kRuleFileBytes);
    } catch (const Error&) {
        return std::nullopt;
    }
}

RuleSource sourceOf(From from, const std::string& origin, const std::string& text)
{
    return {from, origin, text, std::make_shared<const RuleSet>(parseRules(text, toUtf8(origin)))};
}

int askUser(QWidget* parent, const QString& question, QMessageBox::StandardButtons buttons)
{
    QMessageBox box(QMessageBox::Question, QObject::tr("Rules"), question, buttons, parent);
    box.setTextFormat(Qt::PlainText);
    return box.exec();
}

} // namespace

RuleFiles::RuleFiles(RuleStore& store, Banner& banner, QSettings& settings, QObject* parent)
    : QObject(parent)
    , m_store(store)
    , m_banner(banner)
    , m_settings(settings)
    , m_saved(store.source())
    , m_backupFolder(QFileInfo(settings.fileName()).dir().filePath("unsaved-rules"))
    , m_backup(m_backupFolder)
{
    for (QTimer* pause : {&m_diskPause, &m_backupPause}) {
        pause->setSingleShot(true);
        pause->setInterval(200);
    }
    // Neither pause starts again while it runs, so that a busy folder or steady typing cannot put it off.
    const auto begin = [](QTimer& pause) {
        return [&pause] {
            if (!pause.isActive())
                pause.start();
        };
    };
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, begin(m_diskPause));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, begin(m_diskPause));
    connect(&m_diskPause, &QTimer::timeout, this, &RuleFiles::checkDisk);
    connect(&store, &RuleStore::changed, this, &RuleFiles::stateChanged);
    connect(this, &RuleFiles::stateChanged, this, begin(m_backupPause));
    connect(&m_backupPause, &QTimer::timeout, this, &RuleFiles::backUp);
}

void RuleFiles::start(const std::optional<RuleSource>& first)
{
    if (first)
        adopt(*first);
    else if (const QByteArray last = m_settings.value("rules/last").toByteArray(); !last.isEmpty())
        open(last.toStdString());
    offerOrphan();
}

bool RuleFiles::hasFile() const
{
    return m_saved.from == From::TomlFile || m_saved.from == From::MosaicFile;
}

QString RuleFiles::title() const
{
    return qs(toUtf8(baseName(hasFile() ? m_saved.origin : m_store.source().origin)));
}

QString RuleFiles::suggestedPath(const QString& ending) const
{
    const QDir folder(m_settings.value("rules/folder", QDir::currentPath()).toString());
    return folder.filePath(QFileInfo(title()).completeBaseName() + ending);
}

bool RuleFiles::open(const std::string& nameOrPath)
{
    try {
        const RuleSource source = openRules(nameOrPath);
        if (!settle())
            return false;
        // Settling may have saved over the very file.
        adopt(source.from == From::BuiltIn ? source : openRules(source.origin));
    } catch (const Error& error) {
        emit failed(tr("The rules were not opened. %1").arg(qs(error.what())));
    }
    return true;
}

bool RuleFiles::openAsSaved(const std::string& nameOrPath, const std::optional<std::string>& editedText)
{
    if (!editedText)
        return nameOrPath.empty() || open(nameOrPath);
    if (*editedText == m_store.source().text)
        return true;
    if (!settle())
        return false;
    try {
        RuleSource base = newRules();
        try {
            base = nameOrPath.empty() ? base : openRules(nameOrPath);
        } catch (const Error&) {
            emit noticed(tr("%1 cannot be read, so the view's rules are a new set.").arg(pathText(nameOrPath)));
        }
        const bool isDraft = base.from == From::BuiltIn && *editedText != base.text;
        const RuleSource edited = isDraft ? sourceOf(From::Draft, draftNameOf(base.origin), *editedText)
                                          : sourceOf(base.from, base.origin, *editedText);
        adopt(base);
        m_store.replace(tr("take the view's edits"), edited);
        if (hasFile() && isModified()) {
            // The file may have gained much since, so saving over it asks first.
            m_replaceable.reset();
            m_banner.showMessage(
                tr("The view brought its own version of %1. Undo shows the file as it is now.").arg(title()));
        }
    } catch (const Error& error) {
        emit failed(tr("The view's rules were not opened. %1").arg(qs(error.what())));
    }
    return true;
}

void RuleFiles::openNew()
{
    if (settle())
        adopt(newRules());
}

void RuleFiles::adopt(const RuleSource& source)
{
    if (!m_orphan)
        m_banner.hide();
    tieTo(source);
    m_store.reset(m_saved);
}

void RuleFiles::tieTo(const RuleSource& source)
{
    m_saved = source;
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.empty())
        m_watcher.removePaths(watched);
    if (hasFile()) {
        const QFileInfo file(QFile::decodeName(source.origin.c_str()));
        m_saved.origin = std::filesystem::absolute(source.origin).lexically_normal();
        m_replaceable = m_seenOnDisk = bytesOnDisk(m_saved.origin);
        // Editors and git replace a file, which ends the watch on it; the folder tells of that.
        m_watcher.addPaths({file.absoluteFilePath(), file.absolutePath()});
        m_settings.setValue("rules/folder", file.absolutePath());
    }
    if (source.from != From::Draft)
        m_settings.setValue("rules/last", QByteArray::fromStdString(m_saved.origin));
}

bool RuleFiles::confirmUnapplied()
{
    emit m_store.aboutToChange();
    if (m_store.unapplied().isEmpty())
        return true;
    if (askUser(m_banner.window(), tr("%1\n\nGo on without what you typed?").arg(m_store.unapplied()),
                QMessageBox::Yes | QMessageBox::Cancel)
        != QMessageBox::Yes)
        return false;
    m_store.setUnapplied({});
    return true;
}

bool RuleFiles::save()
{
    if (!confirmUnapplied())
        return false;
    if (m_saved.from != From::TomlFile)
        return saveAs();
    if (const auto now = bytesOnDisk(m_saved.origin); now && now != m_replaceable
        && askUser(m_banner.window(), tr("%1 was changed outside Ringfire. Replace it with your version?").arg(title()),
                   QMessageBox::Yes | QMessageBox::Cancel)
            != QMessageBox::Yes)
        return false;
    return saveTo(m_saved.origin);
}

bool RuleFiles::saveAs()
{
    if (!confirmUnapplied())
        return false;
    const QString path = askWhereToSave(*m_banner.window(), tr("Save rules"), suggestedPath(".toml"));
    return !path.isEmpty() && saveTo(toPath(path));
}

bool RuleFiles::saveTo(const std::filesystem::path& path)
{
    emit m_store.aboutToChange();
    try {
        // A built-in set differs in nothing from itself, so its file only extends it.
        const RuleSource& shown = m_store.source();
        const std::string text = shown.from == From::BuiltIn ? RuleEdit(shown).result().text : shown.text;
        const RuleSource source = sourceOf(From::TomlFile, path, text);
        writeOutput(source.origin, source.text);
        tieTo(source);
    } catch (const Error& error) {
        emit failed(tr("The rules were not saved. %1").arg(qs(error.what())));
        return false;
    }
    if (!m_orphan)
        m_banner.hide();
    m_store.rename(m_saved);
    backUp();
    emit noticed(tr("Saved %1").arg(pathText(path)));
    return true;
}

void RuleFiles::exportTo(const QString& path)
{
    constexpr std::size_t kMostShown = 4;
    if (!confirmUnapplied())
        return;
    try {
        const std::vector<std::string> losses = exportRules(wholeRules(m_store.source()), toPath(path));
        emit noticed(tr("Wrote %1").arg(path));
        if (losses.empty())
            return;
        std::vector<std::string> shown = losses;
        shown.resize(std::min(shown.size(), kMostShown));
        auto* box = new QMessageBox(QMessageBox::Information, tr("Rules"),
                                    tr("%1 was written, but Mosaic's form cannot hold everything:\n\n%2")
                                        .arg(QFileInfo(path).fileName(), qs(join(shown, "\n"))),
                                    QMessageBox::Ok, m_banner.window());
        box->setTextFormat(Qt::PlainText);
        box->setAttribute(Qt::WA_DeleteOnClose);
        if (losses.size() > kMostShown)
            box->setDetailedText(qs(join(losses, "\n")));
        box->open();
    } catch (const Error& error) {
        emit failed(tr("The rules were not exported. %1").arg(qs(error.what())));
    }
}

bool RuleFiles::settle()
{
    if (!confirmUnapplied())
        return false;
    if (!isModified())
        return true;
    const int answer = askUser(m_banner.window(), tr("Save your changes to the rules %1?").arg(title()),
                               QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

bool RuleFiles::settleAndClose()
{
    if (!settle())
        return false;
    m_backupPause.stop();
    m_backup.remove();
    return true;
}

void RuleFiles::checkDisk()
{
    if (!hasFile())
        return;
    const auto now = bytesOnDisk(m_saved.origin);
    if (const QString path = QFile::decodeName(m_saved.origin.c_str()); now && !m_watcher.files().contains(path))
        m_watcher.addPath(path);
    if (m_seenOnDisk == now)
        return;
    m_seenOnDisk = now;
    try {
        const RuleSource source = openRules(m_saved.origin);
        if (!isModified() || source.text == m_store.source().text)
            return reload(source);
        m_saved.text = source.text;
        m_banner.showMessage(tr("%1 was changed outside Ringfire, and you have unsaved edits.").arg(title()),
                             {{tr("Reload"), [this, source] { reload(source); }},
                              {tr("Keep mine"), [this, now] { m_replaceable = now; }}});
    } catch (const Error& error) {
        if (!now) {
            // What is on screen is now the only copy.
            m_saved.text.clear();
            emit stateChanged();
        }
        m_banner.showMessage(now ? tr("The file changed, but was not reloaded. %1").arg(qs(error.what()))
                                 : tr("%1 is gone or cannot be read. Save to write it again.").arg(title()));
    }
    emit asked();
}

void RuleFiles::reload(const RuleSource& source)
{
    m_saved = source;
    m_replaceable = m_seenOnDisk;
    if (!m_orphan)
        m_banner.hide();
    if (isModified())
        m_store.replace(tr("reload"), source);
    emit stateChanged();
    emit noticed(tr("Reloaded %1").arg(title()));
}

void RuleFiles::backUp()
{
    try {
        if (isModified())
            m_backup.write({hasFile() ? m_saved.origin : m_store.source().origin, hasFile(), m_store.source().text,
                            m_replaceable.value_or("")});
        else
            m_backup.remove();
    } catch (const Error& error) {
        emit noticed(tr("Unsaved rules cannot be backed up: %1").arg(qs(error.what())));
    }
}

void RuleFiles::offerOrphan()
{
    m_orphan = RuleBackup::claimOrphan(m_backupFolder);
    const auto content = m_orphan ? m_orphan->read() : std::nullopt;
    if (!content)
        return;
    m_banner.showMessage(tr("Ringfire ended with unsaved edits to %1.").arg(qs(baseName(content->origin))),
                         {{tr("Restore"), [this, content] { restore(*content); }}, {tr("Discard"), [this] {
                                                                                        m_orphan->remove();
                                                                                        offerOrphan();
                                                                                    }}});
    emit asked();
}

void RuleFiles::restore(const RuleBackup::Content& content)
{
    if (!settle())
        return m_banner.show();
    try {
        RuleSource base = newRules();
        base.text.clear();
        try {
            base = content.isFile ? openRules(content.origin) : base;
        } catch (const Error&) {
            emit noticed(tr("%1 cannot be read, so the edits are restored as a new set.").arg(qs(content.origin)));
        }
        const RuleSource edited = sourceOf(base.from, content.origin, content.text);
        tieTo(base);
        m_store.reset(hasFile() ? m_saved : edited);
        const bool fileHasChanged = hasFile() && m_replaceable != content.base;
        if (hasFile()) {
            m_store.replace(tr("restore"), edited);
            m_replaceable = content.base;
        }
        if (fileHasChanged)
            m_banner.showMessage(tr("%1 has changed since these edits were made, and they lack its changes. Undo shows "
                                    "the file as it is now.")
                                     .arg(title()));
        m_backup.write(content);
        std::exchange(m_orphan, nullptr)->remove();
    } catch (const Error& error) {
        emit failed(tr("The edits were not restored, and stay in %1. %2").arg(m_backupFolder, qs(error.what())));
    }
}

} // namespace ringfire::ui
