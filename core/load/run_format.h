#pragma once

#include "core/base/progress.h"
#include "core/io/source.h"

namespace ringfire {

/// Those after Capture are recorded runs of collectives.
enum class RunFormat : std::uint8_t { None, Capture, Own, Text, Json, Inspector, CollTrace, Rccl, Metrics };

/// By a file's first bytes.
RunFormat runFormatOf(std::string_view head);
/// By its first MiB or, for the text of nccl-tests, which NCCL's messages may precede, by any part. None if it cannot
/// be read, for the loader of captures says why. A pipe is not used up.
RunFormat runFormatOfFile(const std::shared_ptr<const Source>& source, const Progress& progress);

} // namespace ringfire
