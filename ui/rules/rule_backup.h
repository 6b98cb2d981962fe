#pragma once

#include <QLockFile>
#include <QString>

#include <memory>
#include <optional>
#include <string>

namespace ringfire::ui {

/// A copy of one window's unsaved rules. It is locked while that window lives, so one that can be
/// claimed was left by a crash.
class RuleBackup {
public:
    struct Content {
        std::string origin; ///< the file or the draft that was being edited
        bool isFile = false;
        std::string text;
        std::string base; ///< the text that the edits started from
    };

    explicit RuleBackup(const QString& folder);
    /// Claims the newest backup that no running window holds.
    static std::unique_ptr<RuleBackup> claimOrphan(const QString& folder);

    void write(const Content& content);
    [[nodiscard]] std::optional<Content> read() const;
    void remove();

private:
    RuleBackup(const QString& folder, const QString& name);

    QString m_path;
    QLockFile m_lock;
};

} // namespace ringfire::ui
