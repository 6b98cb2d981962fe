// Times a what-if slider, from its move to the end of the repaint that shows the new prediction.

#include "tests/perf/timings.h"

#include <QSlider>
#include <fmt/core.h>

namespace ringfire::perf {

void timeSlider(ui::MainWindow& window, const QStringList& paths)
{
    openAndWait(window, paths);
    // Each scales thousands of slices on every rank, which is the most that a replay has to do.
    for (const WhatIf& change :
         {WhatIf{WhatIf::Target::Domain, "BACKWARD", 0.5}, WhatIf{WhatIf::Target::Frames, "^aten::", 0.5}}) {
        window.session().change([](ViewState& view) { view.whatIfs.clear(); });
        window.session().tryChanges({change});
        waitUntil([&] { return window.isIdle(); });
        QSlider* slider = window.findChildren<QSlider*>("Factor").last();
        fmt::print("{}", change.pattern);
        for (int percent = 0; percent < 42; percent += 2) {
            QElapsedTimer clock;
            clock.start();
            slider->setValue(percent);
            waitUntil([&] { return window.isIdle(); });
            window.repaint();
            fmt::print("\t{:.1f}", millisecondsOf(clock));
        }
        fmt::print("\n");
    }
}

} // namespace ringfire::perf
