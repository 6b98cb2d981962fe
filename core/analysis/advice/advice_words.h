#pragma once

#include "core/analysis/advice/advice.h"
#include "core/model/frame_view.h"

// What the findings of every kind say alike.

namespace ringfire {

/// A frame's short name, cut to fit a sentence.
std::string frameWords(const Capture& capture, FrameId frame);
std::string frameWords(const Capture& capture, NodeId node);

/// Sets the frame to that of a node, and the source to the user's own code around it.
void setFrameOf(Cause& cause, const Capture& capture, NodeId node);
/// Sets the ranks and their hosts.
void setRanksOf(Cause& cause, const Capture& capture, const std::vector<std::uint32_t>& indices);
/// "Rank 2", "Every rank" or, for a capture of one, "The job".
std::string subjectWords(const Capture& capture, const std::vector<std::uint32_t>& indices);
/// Whether that subject takes a verb in the singular.
bool isSingularSubject(const Capture& capture, const std::vector<std::uint32_t>& indices);

} // namespace ringfire
