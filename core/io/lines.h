#pragma once

#include "core/io/input_file.h"

#include <functional>

namespace ringfire {

/// Gets a line without its end, and its number from 1.
using LineVisitor = std::function<void(std::string_view line, std::uint64_t number)>;

/// Visits the lines of some text. A lone carriage return, with which a progress bar redraws itself, parts a line
/// into pieces of one number. Returns the number of the line that would come next.
std::uint64_t forEachLine(std::string_view text, const LineVisitor& visit, std::uint64_t firstNumber = 1);
/// The same for the rest of a file, of which only one block is in memory at a time.
void forEachLine(InputFile& input, const Limit& size, const LineVisitor& visit);

/// Whether a file's first bytes may be text.
bool looksLikeText(std::string_view head);
/// Without a terminal's colours, and with plain spaces for the unbreakable ones of a web page.
std::string withoutDecoration(std::string_view line);
bool hasDecoration(std::string_view line);

} // namespace ringfire
