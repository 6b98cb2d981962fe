#pragma once

#include "core/model/call_tree.h"

#include <string>

namespace ringfire {

/// Reads one frame of a written stack: `name`, `name (file:line)`, either with a suffix like ` [kernel]`.
/// The result points into `text`.
Frame parseFrame(std::string_view text);
/// The form that parseFrame() reads. Semicolons and control characters, which would break a stack's
/// line, are replaced.
std::string writeFrame(const Frame& frame);

/// Python for `train.py` and `<frozen runpy>`, and else none.
FrameKind kindImpliedBy(std::string_view file);

/// Adds a written stack (root first, frames apart by semicolons) and returns its innermost node.
NodeId addWrittenStack(std::string_view stack, FrameTable& frames, TreeBuilder& tree);
std::string writeStack(const std::vector<FrameId>& stack, const FrameTable& frames);

/// Splits the profiler's `path/file.py(123): function`. Any other text is all name.
Frame splitPythonName(std::string_view text);
/// Drops each ` at 0x7f...`, which differs from run to run.
std::string withoutAddresses(std::string_view name);
/// `file:line`, `file` or nothing.
std::string placeOf(const Frame& frame);

/// Whether a frame's name or file holds some text in either case. The text is given in lower case.
bool frameHolds(const Frame& frame, std::string_view lowered);

} // namespace ringfire
