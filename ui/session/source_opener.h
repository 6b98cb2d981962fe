#pragma once

#include <QCoreApplication>
#include <QStringList>

class QSettings;
class QWidget;

namespace ringfire::ui {

/// Opens a line of a source file in the user's editor.
///
/// A capture may come from anyone, and can name any file. So only a regular file with the ending of source code is
/// opened, and its name never reaches a shell or the place of a program.
class SourceOpener {
    Q_DECLARE_TR_FUNCTIONS(SourceOpener)
public:
    /// They hold the editor's command and the folder of the sources.
    void useSettings(QSettings& settings) { m_settings = &settings; }
    [[nodiscard]] bool hasSettings() const { return m_settings != nullptr; }

    struct Failure {
        enum class Cure : std::uint8_t { None, ChooseFolder, ChooseEditor };
        QString message;
        Cure cure = Cure::None;
    };
    /// A relative `file` is looked for in the folder of the sources, from `captureFolder` upwards, and in the current
    /// folder. `line` is 0 if it is unknown.
    [[nodiscard]] std::optional<Failure> open(const QString& file, int line, const QString& captureFolder) const;

    // Each asks the user, and returns false if they cancel.
    bool chooseEditor(QWidget* parent);
    bool chooseFolder(QWidget* parent);

private:
    [[nodiscard]] QString setting(const char* key) const;
    /// Empty if there is none.
    [[nodiscard]] QString find(const QString& file, const QString& captureFolder) const;
    [[nodiscard]] std::optional<Failure> launch(const QString& path, int line) const;

    QSettings* m_settings = nullptr;
};

} // namespace ringfire::ui
