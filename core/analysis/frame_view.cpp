#include "core/analysis/frame_view.h"

#include <algorithm>

namespace ringfire {
namespace {

/// The frames that recording a native stack itself puts at its inner end, and those of the interpreter,
/// which stand between any two Python frames.
bool isRecordingMachinery(const Frame& frame)
{
    constexpr std::array<std::string_view, 9> kPrefixes{"torch::unwind::",
                                                        "torch::CapturedTraceback::",
                                                        "gather_with_cpp",
                                                        "torch::cuda::(anonymous namespace)::gather",
                                                        "c10::cuda::CUDACachingAllocator::",
                                                        "c10::hip::HIPCachingAllocator::",
                                                        "c10::CachingDeviceAllocator::",
                                                        "Py",
                                                        "_Py"};
    return frame.kind == FrameKind::Native
        && std::ranges::any_of(kPrefixes, [&](std::string_view p) { return frame.name.starts_with(p); });
}

} // namespace

bool isShown(const Frame& frame, FrameView view)
{
    // Ringfire's own frames, such as "[no recorded launch]", say what a stack lacks.
    const bool isRemark = frame.kind == FrameKind::None && frame.name.starts_with('[');
    switch (view) {
    case FrameView::All: return true;
    case FrameView::PythonOnly: return frame.kind == FrameKind::Python || isRemark;
    case FrameView::NoPython: return frame.kind != FrameKind::Python && !isRecordingMachinery(frame);
    case FrameView::Tidy: break;
    }
    return !isRecordingMachinery(frame);
}

} // namespace ringfire
