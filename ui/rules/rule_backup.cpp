#include "ui/rules/rule_backup.h"

#include "core/io/atomic_file.h"
#include "ui/common/strings.h"

#include <QDir>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

namespace ringfire::ui {

RuleBackup::RuleBackup(const QString& folder)
    : RuleBackup(folder, QUuid::createUuid().toString(QUuid::Id128) + ".json")
{
}

RuleBackup::RuleBackup(const QString& folder, const QString& name)
    : m_path(QDir(folder).filePath(name))
    , m_lock(m_path + ".lock")
{
    // A lock is stale when its process is gone, and never by age.
    m_lock.setStaleLockTime(0);
}

std::unique_ptr<RuleBackup> RuleBackup::claimOrphan(const QString& folder)
{
    for (const QString& name : QDir(folder).entryList({"*.json"}, QDir::Files, QDir::Time)) {
        std::unique_ptr<RuleBackup> backup(new RuleBackup(folder, name));
        if (backup->m_lock.tryLock(0) && backup->read())
            return backup;
    }
    return nullptr;
}

void RuleBackup::write(const Content& content)
{
    QDir().mkpath(QFileInfo(m_path).path());
    if (!m_lock.isLocked())
        m_lock.tryLock(0);
    const QJsonObject json{{"format", 1},
                           {"origin", qs(content.origin)},
                           {"is_file", content.isFile},
                           {"text", qs(content.text)},
                           {"base", qs(content.base)}};
    writeFileAtomically(toPath(m_path), QJsonDocument(json).toJson().toStdString());
}

std::optional<RuleBackup::Content> RuleBackup::read() const
{
    QFile file(m_path);
    const QJsonDocument json = QJsonDocument::fromJson(file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray());
    if (!json["text"].isString())
        return std::nullopt;
    return Content{json["origin"].toString().toStdString(), json["is_file"].toBool(),
                   json["text"].toString().toStdString(), json["base"].toString().toStdString()};
}

void RuleBackup::remove()
{
    QFile::remove(m_path);
    m_lock.unlock();
}

} // namespace ringfire::ui
