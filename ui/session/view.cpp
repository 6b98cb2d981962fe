#include "ui/session/view.h"

#include "core/load/output_file.h"
#include "ui/common/strings.h"

namespace ringfire::ui {

View::View()
{
    connect(&m_export, &BackgroundTask::failed, this, &View::failed);
}

void View::exportWith(const QString& path, std::function<void(Progress&)> write)
{
    m_export.start([this, path, write = std::move(write)](Progress& progress) {
        write(progress);
        return [this, path] { emit exported(path); };
    });
}

void View::exportFile(const QString& path, std::function<std::string()> contents)
{
    exportWith(path, [path, contents = std::move(contents)](Progress&) { writeOutput(toPath(path), contents()); });
}

} // namespace ringfire::ui
