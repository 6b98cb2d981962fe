#include "core/model/frame_text.h"

#include "core/base/limits.h"
#include "core/base/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace ringfire {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

/// The parenthesis that the last character of `text` closes.
std::size_t openingParenthesis(std::string_view text)
{
    int depth = 0;
    for (std::size_t at = text.size(); at-- > 0;) {
        depth += static_cast<int>(text[at] == ')') - static_cast<int>(text[at] == '(');
        if (depth == 0)
            return at;
    }
    return kNotFound;
}

bool looksLikeFile(std::string_view text)
{
    constexpr std::array kEndings{".py", ".so", ".pyx", ".c", ".cc", ".cpp", ".cu", ".h", ".hpp"};
    return contains(text, ".so.") || std::ranges::any_of(kEndings, [&](const char* e) { return text.ends_with(e); });
}

} // namespace

FrameKind kindImpliedBy(std::string_view file)
{
    return file.ends_with(".py") || file.starts_with('<') ? FrameKind::Python : FrameKind::None;
}

Frame parseFrame(std::string_view text)
{
    Frame frame{text, {}};
    if (const std::size_t bracket = text.rfind(" ["); bracket != kNotFound && text.ends_with(']')) {
        if (const auto kind = kindNamed(text.substr(bracket + 2, text.size() - bracket - 3))) {
            frame.kind = *kind;
            frame.name = text = text.substr(0, bracket);
        }
    }
    const std::size_t open = text.ends_with(')') ? openingParenthesis(text) : kNotFound;
    if (open != kNotFound && open > 0 && text[open - 1] == ' ') {
        const std::string_view place = text.substr(open + 1, text.size() - open - 2);
        const std::size_t colon = place.rfind(':');
        const auto line = colon == kNotFound ? std::nullopt : parseInteger<std::uint32_t>(place.substr(colon + 1));
        if (line || looksLikeFile(place)) {
            frame.name = text.substr(0, open - 1);
            frame.file = line ? place.substr(0, colon) : place;
            frame.line = line.value_or(0);
        }
    }
    if (frame.kind == FrameKind::None)
        frame.kind = kindImpliedBy(frame.file);
    return frame;
}

std::string writeFrame(const Frame& frame)
{
    std::string text(frame.name);
    if (!frame.file.empty()) {
        const bool needsLine = frame.line != 0 || !looksLikeFile(frame.file);
        text += needsLine ? fmt::format(" ({}:{})", frame.file, frame.line) : fmt::format(" ({})", frame.file);
    }
    if (frame.kind != FrameKind::None && frame.kind != kindImpliedBy(frame.file))
        text += fmt::format(" [{}]", kindName(frame.kind));
    return replaceAll(printable(text), ";", ",");
}

NodeId addWrittenStack(std::string_view stack, FrameTable& frames, TreeBuilder& tree)
{
    limits::kStackDepth.check(std::ranges::count(stack, ';'));
    NodeId node = kRootNode;
    for (const std::string_view text : split(stack, ';')) {
        if (!trimmed(text).empty())
            node = tree.child(node, frames.intern(parseFrame(withoutAddresses(trimmed(text)))));
    }
    return node;
}

std::string writeStack(const std::vector<FrameId>& stack, const FrameTable& frames)
{
    std::vector<std::string> texts;
    texts.reserve(stack.size());
    for (const FrameId frame : stack)
        texts.push_back(writeFrame(frames[frame]));
    return join(texts, ";");
}

Frame splitPythonName(std::string_view text)
{
    for (std::size_t close = text.find("): "); close != kNotFound; close = text.find("): ", close + 1)) {
        const std::size_t open = text.substr(0, close).find_last_not_of("-0123456789");
        if (open == kNotFound || text[open] != '(')
            continue;
        if (const auto line = parseInteger<std::int32_t>(text.substr(open + 1, close - open - 1))) {
            return {text.substr(close + 3), text.substr(0, open), FrameKind::Python,
                    static_cast<std::uint32_t>(std::max(*line, 0))};
        }
    }
    return {text, {}, FrameKind::Python};
}

std::string withoutAddresses(std::string_view name)
{
    constexpr std::string_view kMarker = " at 0x";
    std::string result;
    for (std::size_t at = name.find(kMarker); at != kNotFound; at = name.find(kMarker)) {
        result += name.substr(0, at);
        name.remove_prefix(
            std::min(name.find_first_not_of("0123456789abcdefABCDEF", at + kMarker.size()), name.size()));
    }
    return result += name;
}

std::string placeOf(const Frame& frame)
{
    return frame.line == 0 || frame.file.empty() ? std::string(frame.file)
                                                 : fmt::format("{}:{}", frame.file, frame.line);
}

bool frameHolds(const Frame& frame, std::string_view lowered)
{
    return contains(lowerCase(frame.name), lowered) || contains(lowerCase(frame.file), lowered);
}

} // namespace ringfire
