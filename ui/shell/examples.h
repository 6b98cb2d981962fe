#pragma once

#include <QString>

#include <filesystem>
#include <vector>

namespace ringfire::ui {

/// A capture that is installed with the programs.
struct BundledExample {
    std::filesystem::path path;
    QString title;
    QString summary; ///< one line
    QString introduction; ///< how it was recorded, for the top of its Overview
};

/// The first is that of --example.
std::vector<BundledExample> bundledExamples();

/// Holds the examples and the manual. It is found from the program's own place, so that a prefix can be moved.
std::filesystem::path installedDataFolder();

} // namespace ringfire::ui
