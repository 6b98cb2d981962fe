#include "core/io/bounded_text.h"

#include "core/base/text.h"

#include <re2/re2.h>

namespace ringfire {
namespace {

/// An object with a key, or a list of objects. A title such as "[run 2]" is neither.
bool opensJson(std::string_view text)
{
    const std::string_view start = trimmed(text);
    if (start.empty())
        return false;
    const std::string_view inside = trimmed(start.substr(1));
    return (start[0] == '{' && inside.starts_with('"')) || (start[0] == '[' && inside.starts_with('{'));
}

} // namespace

std::string readBoundedText(InputFile& input, const Limit& size, const Progress& progress)
{
    constexpr std::size_t kBlockBytes = std::size_t{256} << 10;
    std::string text;
    std::size_t unbroken = 0;
    for (std::string_view block; !(block = input.peek(kBlockBytes)).empty(); input.skip(block.size())) {
        progress.throwIfCancelled();
        // JSON may be all on one line, so a comma ends a stretch too.
        const bool hasBreak =
            block.find(',') != block.npos || block.find('\n') != block.npos || block.find('\r') != block.npos;
        unbroken = hasBreak ? 0 : unbroken + block.size();
        limits::kEventBytes.check(unbroken);
        size.check(text.size() + block.size());
        text += block;
    }
    return text;
}

std::string_view titleAboveJson(std::string_view text)
{
    constexpr std::size_t kMostTitleBytes = 4096;
    const std::string_view start = text.substr(0, kMostTitleBytes);
    std::size_t line = 0;
    while (!opensJson(start.substr(line))) {
        const std::size_t end = start.find_first_of("\r\n", line);
        if (end == start.npos)
            return {};
        line = end + 1;
    }
    const std::string_view title = start.substr(0, line);
    // A key that begins a line, or follows a comma or a brace, belongs to JSON that has lost its beginning.
    static const RE2 kKey(R"((?m)(?:^|[,{])\s*"[^"\n]*":)", RE2::Latin1);
    const bool hasKey = RE2::PartialMatch(re2::StringPiece(title.data(), title.size()), kKey);
    return hasKey || contains(title, {"\0", 1}) ? std::string_view() : title;
}

std::string_view withoutTitle(std::string_view text)
{
    const std::string_view title = titleAboveJson(text);
    const std::string_view json = text.substr(title.size());
    return contains(title, kCodeFence) ? json.substr(0, json.find(kClosingFence)) : json;
}

ClosedJson closeTruncatedJson(std::string_view text)
{
    std::string open;
    std::size_t end = 0;
    bool endsInList = false;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"') {
            quoted = !quoted;
        } else if (quoted) {
            at += c == '\\' ? 1 : 0;
        } else if (c == '[' || c == '{') {
            open += c;
        } else if ((c == ']' || c == '}') && !open.empty()) {
            open.pop_back();
            if (open == "{" || open == "{[") {
                end = at + 1;
                endsInList = open == "{[";
            }
        }
    }
    return end == 0 ? ClosedJson()
                    : ClosedJson{std::string(text.substr(0, end)) + (endsInList ? "]}" : "}"), endsInList};
}

void checkJsonNesting(std::string_view text)
{
    std::size_t depth = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"')
            quoted = !quoted;
        else if (quoted)
            at += c == '\\' ? 1 : 0;
        else if (c == '[' || c == '{')
            limits::kNesting.check(++depth);
        else if ((c == ']' || c == '}') && depth > 0)
            --depth;
    }
}

} // namespace ringfire
