#pragma once

#include "core/analysis/memory/memory_growth.h"
#include "core/analysis/memory/memory_series.h"
#include "core/analysis/memory/memory_space.h"
#include "core/report/tables/live_table.h"

#include <QWidget>

class QLabel;

namespace ringfire::ui {

class FigureRow;

/// What is worked out once for a device, whatever the moment and the rules. Immutable.
struct DeviceFindings {
    DeviceFindings(const DeviceView& view, const Progress& progress);

    const DeviceMemory* device;
    std::shared_ptr<const SourceLines> lines;
    MemoryAxis axis;
    std::vector<OomDetails> ooms;
    std::vector<Growth> growth;
    std::vector<std::string> advice;
};

/// The head of the Memory view: the OOM with its figures or else the peak, and the stacks that grow.
class MemoryNotes : public QWidget {
    Q_OBJECT
public:
    MemoryNotes();

    /// Of several OOMs it shows the one at the listed moment, or else the last.
    void showFindings(const DeviceFindings& findings, const LiveListing& listing);

signals:
    /// An index into DeviceFindings::growth.
    void growthChosen(std::size_t index);
    void deviceChosen(int number);

private:
    QLabel* m_peak;
    QLabel* m_oom;
    FigureRow* m_figures;
    QLabel* m_findings;
};

/// What to record so that the view can say more. Empty if nothing.
QString adviceOnRecording(const DeviceFindings& findings);

} // namespace ringfire::ui
