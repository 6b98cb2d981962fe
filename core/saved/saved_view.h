#pragma once

#include "core/base/paths.h"
#include "core/import/common/read_choices.h"
#include "core/table/note.h"
#include "core/table/view_state.h"

namespace ringfire {

/// Where a capture came from.
struct CaptureOrigin {
    Paths paths; ///< all that were opened together
    std::size_t index = 0; ///< among the captures that they gave
    ReadChoices choices;
    bool operator==(const CaptureOrigin&) const = default;
};

struct SavedCapture {
    std::string key; ///< what the view calls it
    CaptureOrigin origin;
    std::vector<Note> notes;
    /// These tell whether the files are still the same. With no ranks, that is not known.
    std::size_t ranks = 0;
    std::size_t events = 0;
    bool operator==(const SavedCapture&) const = default;
};

/// All that it takes to show a view again. It refers to its files, and holds none of their data.
struct SavedView {
    std::vector<SavedCapture> captures;
    Paths runs; ///< of the Benchmark view
    std::string builtInRules; ///< the name of the set, unless it is a file
    std::filesystem::path ruleFile;
    std::optional<std::string> editedRules; ///< the whole text, if it had edits that were not saved
    bool colorsByRule = false;
    std::string litRule;
    std::string inspector; ///< "selection", "rules", or empty if it is shut
    ViewState view;
    bool operator==(const SavedView&) const = default;
};

constexpr int kSavedViewVersion = 1;
constexpr std::string_view kSavedViewEnding = ".ringfire";

/// Each path is written both whole and from `folder`, so that the file can move alone or with its captures.
std::string writeSavedView(const SavedView& saved, const std::filesystem::path& folder);
/// Takes the path from `folder` where only that one exists. Throws an Error that does not name the view's file.
SavedView parseSavedView(std::string_view text, const std::filesystem::path& folder);

bool looksLikeSavedView(const std::filesystem::path& path);
/// These two throw an Error that names the file. Saving replaces no file but a saved view.
SavedView readSavedView(const std::filesystem::path& path);
void saveView(const SavedView& saved, const std::filesystem::path& path);

/// The view with each capture's key replaced.
ViewState withCaptureKeys(ViewState view, const std::map<std::string, std::string>& newKeys);

} // namespace ringfire
