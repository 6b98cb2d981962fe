#pragma once

#include "core/io/input_file.h"

namespace ringfire {

// For readers that hold a whole document in memory. Their Errors do not name the file.

/// All that is left of a log or of JSON. One endless line or string is refused long before `size` is reached.
std::string readBoundedText(InputFile& input, const Limit& size, const Progress& progress);

constexpr std::string_view kCodeFence = "```";
constexpr std::string_view kClosingFence = "\n```";

/// The lines that someone put above some JSON: a title, or a code fence. Empty if there are none, or no JSON follows.
std::string_view titleAboveJson(std::string_view text);
/// JSON without those lines, and without the fence that closes it. Other text is returned whole.
std::string_view withoutTitle(std::string_view text);

struct ClosedJson {
    std::string text; ///< empty if nothing was finished
    bool endsInList = false; ///< the list that it ends with may lack items
};

/// Cuts a truncated object back to its last finished member, or to the last finished item of a member that is a list,
/// and closes it.
ClosedJson closeTruncatedJson(std::string_view text);

/// Refuses JSON, valid or not, that nests too deeply to be copied or printed.
void checkJsonNesting(std::string_view text);

} // namespace ringfire
