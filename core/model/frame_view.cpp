#include "core/model/frame_view.h"

#include "core/base/text.h"

#include <algorithm>

namespace ringfire {
namespace {

/// The native frames that nearly every stack has, and that so tell nothing.
bool isRecordingMachinery(const Frame& frame)
{
    constexpr auto kPrefixes = std::to_array<std::string_view>({
        // The unwinder and the allocator, at the inner end.
        "torch::unwind::",
        "torch::CapturedTraceback::",
        "gather_with_cpp",
        "torch::cuda::(anonymous namespace)::gather",
        "c10::cuda::CUDACachingAllocator::",
        "c10::hip::HIPCachingAllocator::",
        "c10::CachingDeviceAllocator::",
        "c10::intrusive_ptr<c10::StorageImpl",
        "c10::make_storage_impl",
        "c10::StorageImpl::",
        "at::detail::empty_",
        "at::native::empty_",
        // The interpreter between any two Python frames, and the dispatcher between any two operators.
        "Py",
        "_Py",
        "c10::impl::wrap_kernel_functor",
        "at::autocast::WrapFunction_",
        // The start of a process or thread, which PyTorch puts somewhere among the Python frames.
        "__libc_",
        "__clone",
        "pthread_",
    });
    return frame.kind == FrameKind::Native
        && (frame.name == "_start" || (frame.name.starts_with("at::_ops::") && contains(frame.name, "::redispatch("))
            || std::ranges::any_of(kPrefixes, [&](std::string_view p) { return frame.name.starts_with(p); }));
}

/// Whether the first part of a relative path, without ".py", names a module of Python's own or a common package.
bool isLibraryName(std::string_view name)
{
    // Names that projects often give to their own files and folders, such as "datasets", are left out.
    static const std::vector<std::string_view> kNames = split(
        "_collections_abc _distutils_hack _weakrefset abc argparse ast asyncio base64 bisect codecs collections "
        "concurrent contextlib copy copyreg ctypes dataclasses datetime dis encodings enum fnmatch functools "
        "genericpath glob gzip hashlib heapq http importlib inspect json linecache logging multiprocessing os pathlib "
        "pickle posixpath queue random re runpy selectors shutil signal socket ssl subprocess tempfile textwrap "
        "threading tokenize traceback types typing typing_extensions unittest urllib uuid warnings weakref zipfile "
        "IPython PIL accelerate aiter apex bitsandbytes click cv2 deepspeed diffusers einops fairscale fbgemm_gpu fire "
        "flash_attn flashinfer functorch huggingface_hub hydra ipykernel lightning lightning_fabric "
        "lightning_utilities megatron networkx numpy omegaconf pandas peft psutil pyarrow pytorch_lightning ray "
        "safetensors scipy sgl_kernel sglang sympy tensorboard timm tokenizers torch torchao torchaudio torchdata "
        "torchmetrics torchrec torchvision tqdm transformer_engine transformers triton trl vllm wandb xformers",
        ' ');
    return std::ranges::find(kNames, name) != kNames.end();
}

bool isUsersFile(std::string_view written)
{
    if (written.starts_with('<'))
        return written.starts_with("<stdin>") || written.starts_with("<ipython");
    const std::string file = replaceAll(written, "\\", "/");
    constexpr std::array kLibraryPlaces{"site-packages/",  "dist-packages/", "lib/python3", "/pytorch/torch/",
                                        "/python/triton/", "torchinductor_", "bin/torchrun"};
    if (file.empty() || std::ranges::any_of(kLibraryPlaces, [&](const char* place) { return contains(file, place); }))
        return false;
    return !isLibraryName(std::string_view(file).substr(0, file.find_first_of("/.")));
}

/// An operator, an annotation, GPU work or a wait for it, which is more than a wrapper around another.
bool isModelsWork(const Frame& frame)
{
    constexpr auto kWrappers =
        std::to_array<std::string_view>({"record_param_comms", "PythonSubclass", "PythonDispatchMode"});
    if (frame.kind == FrameKind::Runtime)
        return contains(frame.name, "Synchronize");
    return frame.kind != FrameKind::Python && frame.kind != FrameKind::Native && !evaluatesAutogradNode(frame)
        && std::ranges::count(kWrappers, frame.name) == 0;
}

std::string_view withoutLayerNumber(std::string_view name)
{
    const std::size_t last = name.find_last_not_of("0123456789");
    if (last == std::string_view::npos)
        return {};
    const bool isNumbered = last + 1 < name.size() && (name[last] == '_' || name[last] == '.');
    return isNumbered ? name.substr(0, last) : name;
}

} // namespace

bool isUsersCode(const Frame& frame)
{
    return frame.kind == FrameKind::Python && isUsersFile(frame.file);
}

std::optional<FrameId> usersFrameAt(const Capture& capture, NodeId node)
{
    for (; node != kRootNode; node = capture.tree.parent(node)) {
        if (isUsersCode(capture.frames[capture.tree.frame(node)]))
            return capture.tree.frame(node);
    }
    return std::nullopt;
}

bool hasUsersCode(const FrameTable& frames)
{
    std::vector<bool> isJudged(frames.files().size());
    for (const FrameTable::Row& row : frames.rows()) {
        if (row.kind != FrameKind::Python || isJudged[toIndex(row.file)])
            continue;
        if (isUsersFile(frames.files()[row.file]))
            return true;
        isJudged[toIndex(row.file)] = true;
    }
    return false;
}

std::string layerClassOf(const Frame& frame)
{
    if (const std::string_view module = moduleCalledBy(frame); !module.empty())
        return std::string(withoutLayerNumber(module));
    if (frame.kind != FrameKind::Annotation || !frame.name.starts_with("FSDP::") || !frame.name.ends_with(')'))
        return {};
    const std::size_t open = frame.name.find(" (");
    if (open == std::string_view::npos)
        return {};
    const std::string_view layer = frame.name.substr(open + 2, frame.name.size() - open - 3);
    const std::string_view list = withoutLayerNumber(layer);
    if (list == layer)
        return {};
    return std::string(frame.name.substr(0, open)) + (list.empty() ? "" : " (" + std::string(list) + ')');
}

bool evaluatesAutogradNode(const Frame& frame)
{
    return frame.name.starts_with("autograd::engine::evaluate_function");
}

bool isShown(const Frame& frame, FrameView view)
{
    // Ringfire's own frames, such as "[no recorded launch]", say what a stack lacks.
    const bool isSynthetic = frame.kind == FrameKind::None && frame.name.starts_with('[');
    switch (view) {
    case FrameView::All: return true;
    case FrameView::PythonOnly: return frame.kind == FrameKind::Python || isSynthetic;
    case FrameView::NoPython: return frame.kind != FrameKind::Python && !isRecordingMachinery(frame);
    case FrameView::Modules:
        // Synthetic frames stand in for steps and layers.
        return isModelsWork(frame) && layerClassOf(frame).empty()
            && (frame.kind != FrameKind::Annotation || frame.name != kStepFrame);
    case FrameView::MyCode: return isUsersCode(frame) || isModelsWork(frame);
    case FrameView::Tidy: break;
    }
    return !isRecordingMachinery(frame);
}

} // namespace ringfire
