#pragma once

#include "core/analysis/operators/peaks.h"

namespace ringfire::ui {

/// The installed peaks under those that the user has typed. Throws an Error if their file is faulty.
inline Peaks peaksWith(std::optional<double> teraflops, std::optional<double> gigabytesPerSecond)
{
    Peaks peaks = installedPeaks();
    peaks.teraflops = peakIfSensible(teraflops);
    peaks.gigabytesPerSecond = peakIfSensible(gigabytesPerSecond);
    return peaks;
}

} // namespace ringfire::ui
