#include "ui/shell/examples.h"

#include "ui/common/strings.h"

#include <QCoreApplication>

namespace ringfire::ui {

std::filesystem::path installedDataFolder()
{
    return toPath(QCoreApplication::applicationDirPath()).parent_path() / "share/ringfire";
}

std::vector<BundledExample> bundledExamples()
{
    const std::filesystem::path folder = installedDataFolder() / "example";
    const QString sharedCard = QObject::tr(" Its two ranks shared one H100 and talked through a socket, so its "
                                           "communication is far slower than on a real link.");
    const QString onCpus = QObject::tr(" It was recorded on four CPU ranks with Gloo.");
    return {
        {folder / "ddp-gpu", QObject::tr("DDP on a GPU"), QObject::tr("Traces and snapshots of two ranks"),
         QObject::tr("This example is a DDP job with a compressing comm hook, and snapshots from another run of it.")
             + sharedCard},
        {folder / "fsdp2", QObject::tr("FSDP2 on a GPU"), QObject::tr("Traces of two ranks with sharded weights"),
         QObject::tr("This example is an FSDP2 job.") + sharedCard},
        {folder / "out-of-memory", QObject::tr("Out of memory"),
         QObject::tr("A GPU job that leaks memory until it fails"),
         QObject::tr("This example is the memory snapshot of a job on an H100 that keeps more memory in each step, "
                     "until it runs out.")},
        {folder / "straggler", QObject::tr("A straggler"), QObject::tr("One rank of four waits for its data"),
         QObject::tr(
             "This example is a job in which one rank has a slow data loader. Its work is simulated with sleeps.")
             + onCpus},
        {folder / "hang", QObject::tr("A hang"), QObject::tr("Flight Recorder dumps of a stuck job"),
         QObject::tr("This example is the Flight Recorder dumps of a job in which one rank skips a collective.")
             + onCpus},
    };
}

} // namespace ringfire::ui
