#pragma once

#include "ui/common/background_task.h"

#include <QWidget>

namespace ringfire::ui {

/// A page of the rail. This is all that the shell knows of it.
class View : public QWidget {
    Q_OBJECT
public:
    View();

    /// A key or a gesture that is no action of a menu.
    struct Gesture {
        QString keys;
        QString meaning;
    };

    /// What Share offers here. Ctrl+E runs the first.
    [[nodiscard]] virtual QList<QAction*> shareActions() const { return {}; }
    /// For the list that `?` opens, which adds the shortcuts of the actions on the view and its children.
    [[nodiscard]] virtual QList<Gesture> gestures() const { return {}; }

    /// Whether it shows the hits of the session's search.
    [[nodiscard]] virtual bool searches() const { return false; }
    /// "3 of 12 slices", which stands in the search field. Empty while nothing is searched for.
    [[nodiscard]] virtual QString hits() const { return {}; }
    /// 1 for the next hit, -1 for the one before.
    virtual void stepThroughHits(int /*direction*/) {}

    /// Runs `write` in the background, and then reports that `path` was written, or why it was not.
    void exportWith(const QString& path, std::function<void(Progress&)> write);
    /// The same for a file whose bytes `contents` gives.
    void exportFile(const QString& path, std::function<std::string()> contents);

signals:
    void hitsChanged();
    /// For the status line.
    void noticed(const QString& text);
    void exported(const QString& path);
    void failed(const QString& message);

protected:
    [[nodiscard]] BackgroundTask& exportTask() { return m_export; }

private:
    BackgroundTask m_export{this};
};

} // namespace ringfire::ui
