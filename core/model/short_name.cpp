#include "core/model/short_name.h"

#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <cxxabi.h>
#include <memory>

namespace ringfire {
namespace {

constexpr std::string_view kAnonymous = "(anonymous namespace)";
constexpr std::string_view kUnnamedScope = "<unnamed>"; ///< the same, as Nsight Systems writes it

std::string_view lastComponents(std::string_view qualified, int count)
{
    std::size_t start = qualified.size() + 2;
    for (; count > 0; --count) {
        const std::size_t mark = start < 3 ? std::string_view::npos : qualified.rfind("::", start - 3);
        if (mark == std::string_view::npos)
            return qualified;
        start = mark + 2;
    }
    return qualified.substr(start);
}

/// The text between the `<` that `text` starts with and its partner.
std::string_view templateArguments(std::string_view text)
{
    int depth = 0;
    for (std::size_t at = 0; text.starts_with('<') && at < text.size(); ++at) {
        depth += static_cast<int>(text[at] == '<') - static_cast<int>(text[at] == '>');
        if (depth == 0)
            return text.substr(1, at - 1);
    }
    return text.starts_with('<') ? text.substr(1) : std::string_view();
}

/// Whether a word in a template's arguments is one that many kernels share.
bool isCommonplace(std::string_view word)
{
    constexpr std::array<std::string_view, 39> kWords{"Array",
                                                      "array",
                                                      "BFloat16",
                                                      "Half",
                                                      "__half",
                                                      "__nv_bfloat16",
                                                      "__hip_bfloat16",
                                                      "TensorIterator",
                                                      "TensorIteratorBase",
                                                      "BinaryFunctor",
                                                      "AUnaryFunctor",
                                                      "BUnaryFunctor",
                                                      "ReduceOp",
                                                      "func_wrapper_t",
                                                      "TensorListMetadata",
                                                      "TensorListScalarListMetadata",
                                                      "FusedOptimizerTensorListMetadata",
                                                      "OpaqueType",
                                                      "OffsetCalculator",
                                                      "TrivialOffsetCalculator",
                                                      "LoadWithCast",
                                                      "LoadWithoutCast",
                                                      "StoreWithCast",
                                                      "StoreWithoutCast",
                                                      "unsigned",
                                                      "signed",
                                                      "float",
                                                      "double",
                                                      "short",
                                                      "const",
                                                      "false",
                                                      "lambda",
                                                      "decltype",
                                                      "operator",
                                                      "anonymous",
                                                      "namespace",
                                                      "tuple",
                                                      "complex",
                                                      "_Float16"};
    return word.size() < 5 || isDigit(word[0]) || word.ends_with("_t") || word.starts_with("gpu_kernel")
        || std::ranges::count(kWords, word) > 0;
}

std::string_view tellingArgument(std::string_view arguments)
{
    for (std::size_t at = 0; at < arguments.size(); ++at) {
        const std::size_t start = at;
        while (at < arguments.size() && isWordCharacter(arguments[at]))
            ++at;
        const std::string_view word = arguments.substr(start, at - start);
        const bool isCast = start > 0 && arguments[start - 1] == '(' && arguments.substr(at).starts_with(')');
        if (!isCommonplace(word) && !isCast && !arguments.substr(at).starts_with("::"))
            return word;
    }
    return {};
}

std::string shortKernelName(std::string_view full)
{
    const std::string_view qualified = functionName(full);
    const std::string_view name = lastComponents(qualified, 1);
    const std::string_view argument =
        tellingArgument(templateArguments(full.substr(qualified.data() + qualified.size() - full.data())));
    if (argument.empty())
        return std::string(name);
    const bool isWrapper =
        name == "Kernel" || name == "Kernel2" || name == "kernel" || name == "device_kernel" || name == "kentry";
    return isWrapper ? std::string(argument) : fmt::format("{}<{}>", name, argument);
}

} // namespace

std::string demangled(std::string_view name)
{
    // The demangler recurses, and some symbols expand exponentially.
    constexpr std::size_t kLongestSymbol = 4096;
    std::string text(name);
    if (!name.starts_with("_Z") || name.size() > kLongestSymbol)
        return text;
    // Older demanglers do not know the 16-bit float types; "Dh" is the older spelling of a half.
    for (const std::string& symbol : {text, replaceAll(replaceAll(name, "DF16b", "Dh"), "DF16_", "Dh")}) {
        const std::unique_ptr<char, decltype(&std::free)> plain(
            abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
        if (plain)
            return plain.get();
    }
    return text;
}

std::string_view functionName(std::string_view name)
{
    const std::size_t lastScope = name.rfind("::");
    std::size_t start = 0;
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (name.substr(at).starts_with(kAnonymous)) {
            at += kAnonymous.size() - 1;
        } else if (name.substr(at).starts_with(kUnnamedScope)) {
            at += kUnnamedScope.size() - 1;
        } else if (name[at] == ' ') {
            const bool scopeFollows = lastScope != name.npos && lastScope > at;
            const bool endsReturnType = name.substr(at).starts_with(" (")
                ? name.substr(at).starts_with(" (anonymous")
                : name.substr(start, at - start) == "void" || scopeFollows || name.ends_with(')');
            start = endsReturnType ? at + 1 : start;
        } else if (name[at] == '(' || name[at] == '<') {
            // A template that ends before a space, outside all parentheses, is the return type.
            const std::size_t end = name[at] == '<' ? at + templateArguments(name.substr(at)).size() + 2 : name.size();
            const std::size_t next = std::min(name.find_first_of(" (<", end), name.size());
            if (next + 1 >= name.size() || name[next] != ' ' || name[next + 1] == '[')
                return at > start ? trimmed(name.substr(start, at - start)) : name;
            at = next;
            start = next + 1;
        }
    }
    return start < name.size() ? name.substr(start) : name;
}

std::string shortName(const Frame& frame)
{
    if (frame.kind == FrameKind::Kernel)
        return printable(shortKernelName(demangled(frame.name)));
    if (frame.kind == FrameKind::Native)
        return printable(
            replaceAll(lastComponents(functionName(demangled(frame.name)), 2), "(anonymous namespace)::", ""));
    std::string name(frame.name);
    if (constexpr std::string_view kEngine = "autograd::engine::"; name.starts_with(kEngine))
        name.erase(0, kEngine.size());
    if (!frame.file.empty())
        name += fmt::format("  {}{}", baseName(frame.file), frame.line == 0 ? "" : ":" + std::to_string(frame.line));
    return printable(name);
}

} // namespace ringfire
