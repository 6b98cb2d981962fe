#include "core/import/nsys/nsys_names.h"

#include "core/base/text.h"
#include "core/model/capture.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

constexpr std::string_view kSequenceMark = ", seq = ";
constexpr std::string_view kOperatorMark = ", op_id = ";
constexpr std::string_view kSizesMark = ", sizes = ";
constexpr std::string_view kInputsMark = ", input_op_ids = ";

std::optional<std::int64_t> numberAfter(std::string_view text, std::string_view mark)
{
    const std::string_view rest = textAfter(text, mark);
    return parseInteger<std::int64_t>(rest.substr(0, rest.find(',')));
}

/// Operators are in lower-case namespaces, unlike annotations such as FSDP::all_gather.
bool isOperatorName(std::string_view name)
{
    return name == "record_param_comms"
        || (contains(name, "::") && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == name.find("::"));
}

template <std::size_t Count>
std::string_view nameByCode(const std::array<std::string_view, Count>& names, std::optional<std::int64_t> code)
{
    return code >= 0 && code < static_cast<std::int64_t>(Count) ? names[code.value_or(0)] : std::string_view();
}

constexpr std::array<std::string_view, 7> kNsysMemoryKinds{"Pageable", "Pinned",        "Device",        "Array",
                                                           "Managed",  "Device Static", "Managed Static"};

/// A path as one word that no shell expands, and no program takes for an option.
std::string pathForShell(const std::filesystem::path& path)
{
    std::string text = (path.native().starts_with('-') ? "./" : "") + path.string();
    const auto isPlain = [](char c) { return isHostCharacter(c) || c == '/'; };
    if (std::ranges::all_of(text, isPlain))
        return text;
    if (printable(text) == text)
        return "'" + replaceAll(text, "'", "'\\''") + "'";
    std::string escaped = "$'";
    for (const char c : text)
        escaped += isPlain(c) ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    return escaped + "'";
}

} // namespace

NvtxName readNvtxName(std::string_view text)
{
    NvtxName read;
    const std::size_t cut = std::min({text.find(kSequenceMark), text.find(kOperatorMark), text.find(kSizesMark)});
    const std::string_view name = text.substr(0, cut);
    read.sequence = numberAfter(text, kSequenceMark);
    read.operatorId = numberAfter(text, kOperatorMark);
    read.sizes = textAfter(text, kSizesMark);
    read.sizes = read.sizes.substr(0, read.sizes.find(kInputsMark));
    const bool isEngine = contains(name, "autograd::");
    read.isAutogradNode = !isEngine && name.substr(0, name.find_last_not_of("0123456789") + 1).ends_with("Backward");

    read.frame = {name.empty() ? "[no name]" : name, {}, FrameKind::Annotation};
    if (read.sequence >= 0)
        read.frame.kind = isEngine || read.isAutogradNode ? FrameKind::Op : FrameKind::ForwardOp;
    else if (cut != std::string_view::npos && isOperatorName(name))
        read.frame.kind = FrameKind::Op;
    if (name.starts_with("ProfilerStep#"))
        read.step = numberAfter(name, "#");
    if (read.step)
        read.frame = {kStepFrame, {}, FrameKind::Annotation};
    return read;
}

std::string_view withoutApiVersion(std::string_view name)
{
    constexpr int kFirstVersion = 1000; // cuMemAlloc_v2 is a name
    const std::size_t at = name.rfind("_v");
    return at != std::string_view::npos && parseInteger<int>(name.substr(at + 2)) >= kFirstVersion ? name.substr(0, at)
                                                                                                   : name;
}

std::string memcpyName(std::optional<std::int64_t> copyKind, std::optional<std::int64_t> from,
                       std::optional<std::int64_t> to)
{
    constexpr std::array<std::string_view, 14> kDirections{"",     "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD",
                                                           "DtoA", "DtoD", "HtoH", "PtoP", "HtoD", "DtoH", "DtoD"};
    std::string name(trimmed(fmt::format("Memcpy {}", nameByCode(kDirections, copyKind))));
    const std::string_view source = nameByCode(kNsysMemoryKinds, from);
    const std::string_view target = nameByCode(kNsysMemoryKinds, to);
    return source.empty() || target.empty() ? name : fmt::format("{} ({} -> {})", name, source, target);
}

std::string memsetName(std::optional<std::int64_t> memoryKind)
{
    const std::string_view kind = nameByCode(kNsysMemoryKinds, memoryKind);
    return kind.empty() ? "Memset" : fmt::format("Memset ({})", kind);
}

bool isNsysReport(const std::filesystem::path& path, std::string_view head)
{
    return head.starts_with("NVIDIA Tegra Profiler Report") || path.extension() == ".nsys-rep"
        || path.extension() == ".qdrep";
}

std::string nsysExportCommand(const std::filesystem::path& report)
{
    std::filesystem::path database = report;
    if (report.extension() == ".nsys-rep" || report.extension() == ".qdrep")
        database.replace_extension();
    database += ".sqlite";
    return fmt::format("nsys export --type sqlite --output {} {}", pathForShell(database), pathForShell(report));
}

} // namespace ringfire
