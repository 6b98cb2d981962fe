#include "core/io/bounded_text.h"

#include "core/base/text.h"

namespace ringfire {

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

std::string_view withoutTitle(std::string_view text)
{
    const std::string_view start = text.substr(0, 1024);
    const std::size_t opener = start.find_first_of("{[");
    const std::size_t line = start.find("\n{");
    const bool opensAtOnce = opener != start.npos && trimmed(start.substr(0, opener)).empty();
    return opensAtOnce || line == start.npos || contains(start, {"\0", 1}) ? text : text.substr(line + 1);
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
